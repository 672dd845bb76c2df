//! The parser: bytes go straight to IR, with one token of lookahead and no syntax tree.
//!
//! A mistake whose meaning is plain is reported, and reading goes on as if it were mended. Any other stops the
//! statement ([`Reported`]), and [`recovery`] finds the next. What a stopped statement would have defined still gets
//! defined, with the unknown type, so that nothing is reported as a consequence.

mod attrs;
mod body;
mod call;
mod constant;
mod expression;
mod float_literal;
mod function;
mod global;
mod inst;
mod locals;
mod memory;
mod metadata;
mod module;
mod names;
mod recovery;
mod resolve;
mod suggestions;
mod summary;
mod tokens;
mod types;
mod use_list;

use phiddle_ir::{
    Attachment, Attr, AttrSet, Body, ConstId, Context, GlobalId, MdField, Module, ModuleInfo, Span, TypeId,
};

pub(crate) use self::names::{NameUse, Names, StableNames, Target};
use crate::{Diagnostic, FeatureUse, Lexer, Token};

/// The statement cannot be read on. Its diagnostic has been given.
pub(crate) struct Reported;

type ParseResult<T> = Result<T, Reported>;

/// How deep types, constants and metadata may nest.
const MAX_DEPTH: u32 = 256;

/// How many errors are listed for one function, and for the rest of the module.
const MAX_ERRORS: usize = 100;

/// What reading one stretch of the text turned up.
#[derive(Default)]
pub(crate) struct ParseOutput {
    pub diagnostics: Vec<Diagnostic>,
    /// Uses of names outside the function that were not defined, or not as used, when they were read.
    pub mentions: Vec<NameUse>,
    pub features: Vec<FeatureUse>,
}

/// A function's body in the text.
pub(crate) struct BodyRange {
    pub function: GlobalId,
    /// From just after the opening brace to just before the closing one.
    pub inside: Span,
    /// Whether it can be read again alone.
    pub stands_alone: bool,
    pub findings: ParseOutput,
}

/// Stacks for the elements of lists that are being read.
#[derive(Default)]
struct Scratch {
    types: Vec<TypeId>,
    constants: Vec<ConstId>,
    fields: Vec<MdField>,
    attrs: Vec<Attr>,
    attr_sets: Vec<AttrSet>,
    attachments: Vec<Attachment>,
    bytes: Vec<u8>,
}

pub(crate) struct Parser<'a> {
    text: &'a [u8],
    lexer: Lexer<'a>,
    token: Token,
    /// The end of the token before.
    last_end: u32,
    /// The type that was read last, with its text.
    last_type: (TypeId, Span),
    depth: u32,
    /// Whether the current statement has an error, or rests on something that has one.
    broken: bool,
    /// Whether the comma before an instruction's attachments has been taken.
    ate_comma: bool,
    /// Whether a `"clang.arc.attachedcall"` bundle is being read, whose operand may be an intrinsic.
    is_in_attached_call: bool,
    ctx: &'a mut Context,
    module: &'a mut Module,
    names: &'a mut Names,
    /// The module's own, while that is being read.
    info: ModuleInfo,
    /// The function being read. It is copied out when it is complete, so that its vectors are allocated once.
    body: Body,
    locals: locals::Locals,
    scratch: Scratch,
    findings: ParseOutput,
    regions: Vec<BodyRange>,
    use_counts: use_list::UseCounts,
    summary: summary::SummaryIds,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a [u8], ctx: &'a mut Context, module: &'a mut Module, names: &'a mut Names) -> Self {
        Self {
            text,
            lexer: Lexer::new(text),
            token: Token::default(),
            last_end: 0,
            last_type: Default::default(),
            depth: 0,
            broken: false,
            ate_comma: false,
            is_in_attached_call: false,
            info: ModuleInfo { data_layout: module.info.data_layout.clone(), ..ModuleInfo::default() },
            ctx,
            module,
            names,
            body: Body::default(),
            locals: locals::Locals::default(),
            scratch: Scratch::default(),
            findings: ParseOutput::default(),
            regions: Vec::new(),
            use_counts: Default::default(),
            summary: Default::default(),
        }
    }
}
