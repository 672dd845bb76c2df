//! Global variables, functions, aliases and ifuncs.

use std::rc::Rc;

use cranelift_entity::entity_impl;

use crate::keywords;
use crate::{Align, Attachment, AttrList, AttrSet, Body, ConstId, List, Name, Span, Symbol, TypeId};

/// A handle to a global's name. A module may or may not define it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "global");

keywords! {
    /// How a global is linked.
    #[derive(Default)]
    pub enum Linkage {
        #[default] External = "external", Private = "private", Internal = "internal",
        AvailableExternally = "available_externally", LinkOnce = "linkonce", LinkOnceOdr = "linkonce_odr",
        Weak = "weak", WeakOdr = "weak_odr", Common = "common", Appending = "appending", ExternWeak = "extern_weak",
    }
}

impl Linkage {
    /// Whether other modules cannot see the global.
    pub fn is_local(self) -> bool {
        matches!(self, Linkage::Private | Linkage::Internal)
    }

    /// Whether a declaration may have it.
    pub fn suits_declaration(self) -> bool {
        matches!(self, Linkage::External | Linkage::ExternWeak)
    }

    /// Whether the linker may put a definition that behaves differently in this one's place.
    pub fn is_interposable(self) -> bool {
        matches!(self, Linkage::Weak | Linkage::LinkOnce | Linkage::Common | Linkage::ExternWeak)
    }
}

keywords! {
    /// Whether a symbol from outside the linkage unit may replace this one at run time.
    pub enum Preemption { Local = "dso_local", Preemptable = "dso_preemptable" }
}

keywords! {
    /// Who can see a symbol in a shared library.
    #[derive(Default)]
    pub enum Visibility { #[default] Default = "default", Hidden = "hidden", Protected = "protected" }
}

keywords! {
    /// Which way a symbol crosses the edge of a DLL.
    pub enum DllStorage { Import = "dllimport", Export = "dllexport" }
}

keywords! {
    /// How a thread-local variable is found.
    pub enum TlsModel {
        /// : `thread_local` with no model.
        General = "", LocalDynamic = "localdynamic", InitialExec = "initialexec", LocalExec = "localexec",
    }
}

keywords! {
    /// Where a global's address does not matter.
    pub enum UnnamedAddr { Global = "unnamed_addr", Local = "local_unnamed_addr" }
}

keywords! {
    /// What sanitizers do with a variable.
    pub enum Sanitizer {
        NoAddress = "no_sanitize_address", NoHwAddress = "no_sanitize_hwaddress", MemTag = "sanitize_memtag",
        AddressDynInit = "sanitize_address_dyninit",
    }
}

/// A calling convention, by LLVM's number for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CallConv(pub u32);

macro_rules! conventions {
    ($($number:literal $text:literal,)*) => {
        impl CallConv {
            /// Every convention that has a name.
            pub const NAMES: &[&str] = &[$($text),*];

            /// The convention with this name.
            #[inline]
            pub fn from_name(word: &[u8]) -> Option<CallConv> {
                $(if word == $text.as_bytes() { return Some(CallConv($number)); })*
                None
            }

            /// Its name, if it has one; otherwise it is written `cc N`.
            pub fn name(self) -> Option<&'static str> {
                match self.0 {
                    $($number => Some($text),)*
                    _ => None,
                }
            }
        }
    };
}

conventions! {
    0 "ccc", 8 "fastcc", 9 "coldcc", 10 "ghccc", 13 "anyregcc", 14 "preserve_mostcc", 15 "preserve_allcc",
    16 "swiftcc", 17 "cxx_fast_tlscc", 18 "tailcc", 19 "cfguard_checkcc", 20 "swifttailcc", 21 "preserve_nonecc",
    64 "x86_stdcallcc", 65 "x86_fastcallcc", 66 "arm_apcscc", 67 "arm_aapcscc", 68 "arm_aapcs_vfpcc",
    69 "msp430_intrcc", 70 "x86_thiscallcc", 71 "ptx_kernel", 72 "ptx_device", 75 "spir_func", 76 "spir_kernel",
    77 "intel_ocl_bicc", 78 "x86_64_sysvcc", 79 "win64cc", 80 "x86_vectorcallcc", 81 "hhvmcc", 82 "hhvm_ccc",
    83 "x86_intrcc", 84 "avr_intrcc", 85 "avr_signalcc", 87 "amdgpu_vs", 88 "amdgpu_gs", 89 "amdgpu_ps",
    90 "amdgpu_cs", 91 "amdgpu_kernel", 92 "x86_regcallcc", 93 "amdgpu_hs", 95 "amdgpu_ls", 96 "amdgpu_es",
    97 "aarch64_vector_pcs", 98 "aarch64_sve_vector_pcs", 100 "amdgpu_gfx",
    102 "aarch64_sme_preservemost_from_x0", 103 "aarch64_sme_preservemost_from_x2", 104 "amdgpu_cs_chain",
    105 "amdgpu_cs_chain_preserve", 106 "m68k_rtdcc", 107 "graalcc", 110 "riscv_vector_cc",
    111 "aarch64_sme_preservemost_from_x1", 124 "amdgpu_gfx_whole_wave", 125 "cheriot_compartmentcallcc",
    126 "cheriot_compartmentcalleecc", 127 "cheriot_librarycallcc",
}

/// Something that is named with `@`.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Global {
    pub name: Name,
    /// The type of what is at its address; for a function, the function type.
    pub ty: TypeId,
    pub kind: GlobalKind,
    pub linkage: Linkage,
    pub preemption: Option<Preemption>,
    pub visibility: Visibility,
    pub dll_storage: Option<DllStorage>,
    pub thread_local: Option<TlsModel>,
    pub unnamed_addr: Option<UnnamedAddr>,
    pub address_space: u32,
    pub section: Option<Symbol>,
    pub partition: Option<Symbol>,
    pub comdat: Option<Symbol>,
    pub align: Option<Align>,
    pub attachments: List<Attachment>,
    /// Its text, less a function's body.
    pub span: Span,
    /// Its name in that text.
    pub name_span: Span,
}

/// What kind of global it is.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub enum GlobalKind {
    /// Its definition could not be read.
    #[default]
    Invalid,
    Variable(Variable),
    Function(Function),
    /// Another name for this address.
    Alias(ConstId),
    /// A function that this resolver picks at load time.
    IFunc(ConstId),
}

/// What only a global variable has.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Variable {
    pub is_constant: bool,
    pub externally_initialized: bool,
    /// `None` in a declaration.
    pub initializer: Option<ConstId>,
    pub code_model: Option<Symbol>,
    pub sanitizers: Vec<Sanitizer>,
    pub attrs: AttrSet,
}

/// What only a function has.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Function {
    pub convention: CallConv,
    pub attrs: AttrList,
    /// `prefalign(N)`
    pub preferred_align: Option<Align>,
    pub gc: Option<Symbol>,
    pub prefix: Option<ConstId>,
    pub prologue: Option<ConstId>,
    pub personality: Option<ConstId>,
    /// `None` in a declaration. Steps of a pipeline share a body that they leave alone.
    pub body: Option<Rc<Body>>,
    /// Whether a mistake in its header has been reported, so that its type and attributes are not to be trusted.
    pub is_broken: bool,
}

impl Global {
    /// The function, if it is one.
    pub fn function(&self) -> Option<&Function> {
        match &self.kind {
            GlobalKind::Function(function) => Some(function),
            _ => None,
        }
    }

    /// The variable, if it is one.
    pub fn variable(&self) -> Option<&Variable> {
        match &self.kind {
            GlobalKind::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    /// The body, if it is a function definition.
    pub fn body(&self) -> Option<&Rc<Body>> {
        self.function()?.body.as_ref()
    }

    /// Whether it is defined elsewhere.
    pub fn is_declaration(&self) -> bool {
        match &self.kind {
            GlobalKind::Variable(variable) => variable.initializer.is_none(),
            GlobalKind::Function(function) => function.body.is_none(),
            _ => false,
        }
    }
}
