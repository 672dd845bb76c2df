//! The rules for all that stands outside the bodies of functions.

use phiddle_ir::{
    Attachment, AttrKind, AttrList, AttrValue, CallConv, ConstId, ConstKind, Flags, Global, GlobalId, GlobalKind,
    Linkage, List, Opcode, Symbol, Type, TypeId, Variable, Visibility,
};
use phiddle_text::Code;
use phiddle_transform::ReferencedGlobals;

use super::types::ONE_ADDRESS_SPACE;
use super::{BrokenRule, Pnacl, RuleResult, Subject, Violation, ViolationSite, rule};

pub(super) const NO_METADATA: &str = "Metadata changes with every release of LLVM";
pub(super) const NO_ASSEMBLY: &str = "Assembly is for one processor";
pub(super) const NO_EXCEPTIONS: &str = "Unwinding the stack depends on the platform";
const NO_LINKER: &str = "A program is linked already, and complete";
const NO_PLACEMENT: &str = "Where things lie in memory is for the translator to choose";

impl Pnacl<'_> {
    /// The violations of the module, its variables and its functions' headers.
    pub fn outside_bodies(&self) -> Vec<Violation> {
        let (info, mut found) = (&self.module.info, Vec::new());
        let mut report = |place, rule| found.push(Violation { place, code: Code::AbiPnacl, rule });
        let bits = info.data_layout.pointer_bits(0);
        if info.data_layout_text.is_some_and(|text| text != Symbol::EMPTY) && bits != 32 {
            let why = "The width of a pointer is built into every size and offset, so compile for a 32-bit target";
            let wide = rule("needs pointers of 32 bits, not {}", why).of(Subject::Number(bits.into()));
            report(ViolationSite::Line("target datalayout"), wide);
        }
        if info.asm.iter().any(|line| line.text != Symbol::EMPTY) {
            report(ViolationSite::Line("module asm"), rule("allows no `module asm`", NO_ASSEMBLY));
        }
        let entry = self.module.globals().find(|&(id, global)| self.is_entry(id, global)).map(|(id, _)| id);
        if entry.is_none() {
            let message = "needs an external function `@_start` or variable `@__pnacl_pso_root`";
            let entry_rule = rule(message, "The loader looks for one entry point");
            let effect = "exports a `@_start` that the module defines, or adds one that calls `@main`";
            let is_defined =
                |name: &&str| self.module.find(self.ctx, name).and_then(|id| self.module.body(id)).is_some();
            let pass =
                ["_start", "main", "__main_void", "__main_argc_argv"].iter().any(is_defined).then_some("internalize");
            report(ViolationSite::Module, BrokenRule { effect, ..entry_rule.by(pass) });
        }
        let used = ReferencedGlobals::of_module(self.ctx, self.module).globals;
        for (id, global) in self.module.globals() {
            let faults = self.global(id, global, entry == Some(id), used.contains(id));
            faults.into_iter().for_each(|rule| report(ViolationSite::Global(id), rule));
        }
        for (index, named) in info.named_metadata.iter().enumerate() {
            // LLVM drops debug information whose version the module's flags do not give.
            let name = &self.ctx.symbols[named.name];
            if !(self.debug_info && (name.starts_with(b"llvm.dbg.") || name == b"llvm.module.flags")) {
                report(ViolationSite::NamedMetadata(index), metadata(named.name));
            }
        }
        found
    }

    fn is_entry(&self, id: GlobalId, global: &Global) -> bool {
        let is_named = match global.kind {
            GlobalKind::Function(_) => self.ctx.global_name(id) == b"_start",
            GlobalKind::Variable(_) => self.ctx.global_name(id) == b"__pnacl_pso_root",
            _ => false,
        };
        is_named && !global.linkage.is_local()
    }

    fn global(&self, id: GlobalId, global: &Global, is_entry: bool, is_used: bool) -> Vec<BrokenRule> {
        if let Some(judged) = self.as_a_whole(id, global, is_used) {
            return judged.err().into_iter().collect();
        }
        let no = |word, why| rule("allows no `{}`", why).word(word);
        let linkage = match global.linkage {
            Linkage::Internal => Ok(()),
            Linkage::External => {
                let exported = rule("allows one external symbol, and `{}` is another", NO_LINKER);
                exported.of(Subject::Global(id)).by("internalize").unless(is_entry)
            }
            other => Err(rule("allows no `{}` linkage", NO_LINKER).word(other.name()).by("internalize")),
        };
        let stripped = |word, why, is_absent| no(word, why).by("strip-attributes").unless(is_absent);
        let tls = no("thread_local", "Each platform finds a thread's variables in its own way").by("expand-tls");
        let unnamed_addr = global.unnamed_addr.map(|word| word.name());
        let mut judged = vec![
            linkage,
            no(global.visibility.name(), NO_LINKER).by("internalize").unless(global.visibility == Visibility::Default),
            ONE_ADDRESS_SPACE.of(Subject::Number(global.address_space.into())).unless(global.address_space == 0),
            tls.unless(global.thread_local.is_none()),
            stripped("section", NO_PLACEMENT, global.section.is_none()),
            stripped("partition", NO_PLACEMENT, global.partition.is_none()),
            stripped("comdat", NO_LINKER, global.comdat.is_none()),
            stripped(global.dll_storage.map_or("", |word| word.name()), NO_LINKER, global.dll_storage.is_none()),
            stripped(unnamed_addr.unwrap_or_default(), "Constants have been merged already", unnamed_addr.is_none()),
        ];
        match &global.kind {
            GlobalKind::Variable(variable) => judged.extend([
                stripped("externally_initialized", NO_LINKER, !variable.externally_initialized),
                self.initializer(id, variable),
            ]),
            GlobalKind::Function(function) => judged.extend([
                stripped("gc", "There is no garbage collector", function.gc.is_none()),
                stripped("align", NO_PLACEMENT, global.align.is_none()),
                no("personality", NO_EXCEPTIONS).by("lower-invoke").unless(function.personality.is_none()),
                no("prefix", NO_ASSEMBLY).unless(function.prefix.is_none()),
                no("prologue", NO_ASSEMBLY).unless(function.prologue.is_none()),
                convention(function.convention),
                self.attributes(&function.attrs, false),
                self.signature(global.ty),
            ]),
            _ => {}
        }
        judged.into_iter().filter_map(Result::err).chain(self.attachments(global.attachments)).collect()
    }

    /// The verdict on a global whose parts do not matter, since it must go altogether or is an intrinsic.
    fn as_a_whole(&self, id: GlobalId, global: &Global, is_used: bool) -> Option<RuleResult> {
        let name = self.ctx.global_name(id);
        let found = match (&global.kind, name) {
            (GlobalKind::Alias(_), _) => rule("allows no alias, such as `{}`", NO_LINKER).by("resolve-aliases"),
            (GlobalKind::IFunc(_), _) => rule("allows no ifunc, such as `{}`", NO_LINKER),
            (GlobalKind::Variable(_), b"llvm.global_ctors" | b"llvm.global_dtors") => {
                rule("allows no `{}`", "The program runs its own constructors and destructors").by("expand-ctors")
            }
            (GlobalKind::Variable(_), b"llvm.used" | b"llvm.compiler.used" | b"llvm.global.annotations") => {
                rule("allows no `{}`", NO_LINKER).by("global-cleanup")
            }
            _ if !global.is_declaration() => return None,
            (GlobalKind::Function(_), _) if name.starts_with(b"llvm.") => {
                let judged = self.intrinsic(id, global.ty).map(drop);
                return Some(judged.map_err(|rule| if is_used { rule } else { rule.by("strip-dead-prototypes") }));
            }
            _ => rule("needs a definition of `{}`", NO_LINKER).by(match name {
                _ if global.linkage == Linkage::ExternWeak => Some("global-cleanup"),
                _ if !is_used => Some("strip-dead-prototypes"),
                b"setjmp" | b"longjmp" | b"memcpy" | b"memmove" | b"memset" => Some("rewrite-library-calls"),
                _ => None,
            }),
        };
        Some(Err(found.of(Subject::Global(id))))
    }

    fn initializer(&self, id: GlobalId, variable: &Variable) -> RuleResult {
        let constants = &self.ctx.constants;
        let is_flat = variable.initializer.is_some_and(|value| match self.ctx.types[constants[value].ty] {
            Type::Struct { packed: true, .. } => {
                let pieces = constants.operands(value);
                pieces.len() >= 2 && pieces.iter().all(|&piece| self.is_piece(piece))
            }
            _ => self.is_piece(value),
        });
        let why = "A loader copies bytes and adds addresses, and need know nothing of types";
        let nested = rule("needs `{}` initialised with plain bytes and addresses", why);
        nested.of(Subject::Global(id)).by("flatten-globals").unless(is_flat)
    }

    /// Whether it is an array of bytes, or an address with or without an offset.
    fn is_piece(&self, piece: ConstId) -> bool {
        let constants = &self.ctx.constants;
        let is_int = |part: &ConstId| constants.as_int(*part).is_some();
        let is_address = |part: ConstId| match (constants[part].kind, constants.operands(part)) {
            (ConstKind::Expr { op: Opcode::PtrToInt, .. }, &[global]) => {
                constants[part].ty == TypeId::I32 && self.is_plain_global(global.into())
            }
            _ => false,
        };
        let is_bytes = matches!(self.ctx.types[constants[piece].ty], Type::Array { element: TypeId::I8, .. });
        match (constants[piece].kind, constants.operands(piece)) {
            (ConstKind::Bytes(_) | ConstKind::Zero | ConstKind::Aggregate(_), bytes) => {
                is_bytes && bytes.iter().all(is_int)
            }
            (ConstKind::Expr { op: Opcode::Add, flags: Flags::NONE, .. }, [base, offset]) => {
                is_address(*base) && is_int(offset)
            }
            _ => is_address(piece),
        }
    }

    /// Judges the attributes of a function or a call. The alignment of a memory intrinsic's pointers is one of them.
    pub(super) fn attributes(&self, list: &AttrList, is_memory_intrinsic: bool) -> RuleResult {
        let ctx = self.ctx;
        let sets = ctx.attr_lists[list.params].iter().chain([&list.result]);
        let mut first = None;
        for attr in sets.flat_map(|&set| &ctx.attrs[set]).chain(self.module.function_attrs(ctx, list.function)) {
            match (attr.kind, attr.value) {
                (AttrKind::ByVal | AttrKind::SRet, _) => {
                    let why = "Each processor passes structs in its own way";
                    return Err(rule("allows no `{}`", why).word(attr.kind.name()).by("expand-byval"));
                }
                (AttrKind::Align, AttrValue::Int(bytes)) if is_memory_intrinsic => {
                    super::insts::misaligned(bytes).unless(bytes == 1)?;
                }
                (_, AttrValue::Pair(key, _)) => first = first.or(Some(Subject::Symbol(key))),
                (kind, _) => first = first.or(Some(Subject::Word(kind.name()))),
            }
        }
        let why = "Attributes are promises to an optimiser, and one that is broken makes processors differ";
        let found = rule("allows no attribute, such as `{}`", why).by("strip-attributes");
        first.map_or(Ok(()), |subject| Err(found.of(subject)))
    }

    pub(super) fn attachments(&self, list: List<Attachment>) -> impl Iterator<Item = BrokenRule> {
        let kinds = self.ctx.metadata.attachments(list).iter().map(|attachment| attachment.kind);
        kinds.filter(|&kind| !(self.debug_info && kind == Symbol::DBG)).map(metadata)
    }
}

fn metadata(name: Symbol) -> BrokenRule {
    rule("allows no metadata, such as `!{}`", NO_METADATA).of(Subject::Symbol(name)).by("strip-metadata")
}

pub(super) fn convention(convention: CallConv) -> RuleResult {
    let other = rule("allows only the C calling convention", "Other conventions differ among processors");
    other.by("strip-attributes").unless(convention == CallConv::default())
}
