//! The data model for LLVM IR.
//!
//! A [`Context`] interns what never changes (names, types, constants, attributes, metadata) and only grows. A
//! [`Module`] lists globals, and shares each function's [`Body`] with its clones. The model can hold broken IR: whether
//! a module is valid is the verifier's business.
//!
//! Handles are never reused, so a [`BlockId`] or [`InstId`] names the same thing before and after a pass.

mod attr;
mod body;
mod build_kind;
mod constant;
mod context;
mod data_layout;
mod debug_location;
mod dialect;
mod entities;
mod global;
mod inst;
mod intern;
mod intrinsic;
mod keyword;
mod md_schema;
mod metadata;
mod module;
mod name;
mod namer;
mod opcode;
mod span;
mod types;
mod value;

pub use attr::{Attr, AttrForm, AttrKind, AttrList, AttrPlace, AttrSet, AttrValue};
pub use body::{Block, Body, Call, Param};
pub use build_kind::{IS_FULL_BUILD, is_build_sufficient, require_full_build};
pub use constant::{AsmFlags, Const, ConstId, ConstKind, Constants};
pub use context::Context;
pub use data_layout::{DataLayout, Size};
pub use debug_location::{DebugLocation, LineColumn, strip_directories};
pub use dialect::{Dialect, Feature, LlvmVersion};
pub use entities::{BlockId, CallId, InstId};
pub use global::*;
pub use inst::{Access, Align, Bundle, CallSite, Detail, Inst};
pub use intern::{List, Lists};
pub use intrinsic::{Intrinsic, IntrinsicSignature, is_target_intrinsic};
pub use md_schema::{FieldSpec, FieldType, MdKind, Vocabulary};
pub use metadata::{Attachment, Md, MdField, MdId, MdNode, Metadata};
pub use module::{AttrGroup, Comdat, ComdatKind, Module, ModuleAsm, ModuleInfo, NamedMetadata};
pub use name::{Name, Symbol, Symbols, Text};
pub use namer::Namer;
pub use opcode::{Flags, FloatPredicate, IntPredicate, Opcode, Ordering, RmwOp};
pub use span::Span;
pub use types::{FloatKind, NamedType, NamedTypeId, Signature, Traits, Type, TypeId, Types};
pub use value::{Value, ValueKind};

pub use cranelift_entity::packed_option::PackedOption;
pub use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap};
