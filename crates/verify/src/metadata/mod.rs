//! The rules for metadata. A mistake in a node is reported at the node, however many instructions use it.

mod attachments;
mod debug_fields;
mod debug_info;
mod debug_nodes;
mod expression;
mod globals;
mod profile;
mod tbaa;

use phiddle_ir::{Context, EntitySet, InstId, Md, MdId, MdKind, PackedOption, SecondaryMap, Span, Symbol, TypeId};
use phiddle_text::typing::{RuleResult, RuleViolation};
use rustc_hash::FxHashSet;

pub(crate) use self::attachments::{check_location_kind, is_scope_list};
pub(crate) use self::debug_info::{
    check_function_debug_info, check_module_debug_info, check_reachable, format_warning, list_named,
};
pub(crate) use self::globals::check_global;
use crate::function::{FunctionContext, FunctionDiagnostics};

/// A verdict that may blame a node's definition, by its stored span.
pub(crate) type NodeResult = Result<(), (Option<Span>, Box<RuleViolation>)>;

/// What has been found to be in order.
#[derive(Default)]
pub(crate) struct Memo {
    /// Nodes as attachments of a kind, on a value of a type where that matters.
    attachments: FxHashSet<(Symbol, MdId, TypeId)>,
    /// Nodes, with all that they lead to.
    reached: EntitySet<MdId>,
    tbaa_types: tbaa::Types,
    loop_hints: EntitySet<MdId>,
    /// Whether the module's debug information has the version that LLVM keeps.
    has_debug_info: Option<bool>,
    /// The subprogram that a location or a scope was found to be in.
    location_owners: SecondaryMap<MdId, PackedOption<MdId>>,
}

impl Memo {
    /// Checks a tag of type-based alias analysis.
    pub fn check_tbaa_tag(&mut self, nodes: Nodes<'_>, tag: MdId) -> RuleResult {
        tbaa::check_tag(nodes, tag, &mut self.tbaa_types)
    }
}

/// Reads the elements of nodes.
#[derive(Clone, Copy)]
pub(crate) struct Nodes<'a>(pub &'a Context);

impl<'a> Nodes<'a> {
    /// Whether a node and those right below it are defined and could be read.
    pub fn is_whole(self, node: MdId) -> bool {
        let is_read = |node: MdId| self.0.metadata[node].kind > MdKind::Invalid;
        is_read(node) && self.0.metadata.elements(node).filter_map(|element| self.node(element)).all(is_read)
    }

    pub fn list(self, node: MdId) -> Vec<Md> {
        self.0.metadata.elements(node).collect()
    }

    pub fn node(self, element: Md) -> Option<MdId> {
        if let Md::Node(node) = element { Some(node) } else { None }
    }

    pub fn string(self, element: Md) -> Option<&'a [u8]> {
        if let Md::String(text) = element { Some(&self.0.symbols[text]) } else { None }
    }

    /// The value of an integer constant; all ones if it is too large.
    pub fn int(self, element: Md) -> Option<u64> {
        let Md::Const(constant) = element else { return None };
        self.0.as_unsigned(constant.into()).or_else(|| self.0.constants.as_big_int(constant).map(|_| u64::MAX))
    }

    /// The value of a plain number in a specialised node, unless it is negative.
    pub fn read_literal(self, element: Md) -> Option<u64> {
        match element {
            Md::Int(number) => Some(number.into()),
            Md::Word(word) => self.0.symbols.lossy(word).parse().ok(),
            _ => None,
        }
    }

    /// Whether two elements are one metadata in LLVM, which merges equal nodes unless they are `distinct`.
    pub fn is_equal(self, first: Md, second: Md) -> bool {
        const MAX_COMPARISONS: usize = 10_000;
        let (metadata, mut pending) = (&self.0.metadata, vec![(first, second)]);
        for _ in 0..MAX_COMPARISONS {
            match pending.pop() {
                None => break,
                Some((first, second)) if first == second => {}
                Some((Md::String(first), Md::String(second))) if self.0.symbols[first] == self.0.symbols[second] => {}
                Some((Md::Node(first), Md::Node(second))) => {
                    let get_shape = |node: MdId| (metadata[node].kind, metadata[node].fields.len());
                    if metadata[first].distinct || metadata[second].distinct || get_shape(first) != get_shape(second) {
                        return false;
                    }
                    pending.extend(metadata.elements(first).zip(metadata.elements(second)));
                }
                Some(_) => return false,
            }
        }
        true
    }

    /// The type of a constant.
    pub fn ty(self, element: Md) -> Option<TypeId> {
        if let Md::Const(constant) = element { Some(self.0.constants[constant].ty) } else { None }
    }

    /// The number in a node's definition.
    pub fn span(self, node: MdId) -> Option<Span> {
        let node = &self.0.metadata[node];
        node.numbered.then(|| Span::new(node.offset, node.offset + 2 + node.number.checked_ilog10().unwrap_or(0)))
    }
}

#[inline]
pub(crate) fn check_attachments(
    scope: &FunctionContext<'_>,
    id: InstId,
    memo: &mut Memo,
    report: &mut FunctionDiagnostics,
) {
    let metadata = &scope.ctx.metadata;
    let is_location =
        |it: &&phiddle_ir::Attachment| it.kind == Symbol::DBG && metadata[it.node].kind == MdKind::Location;
    for attachment in metadata.attachments(scope.body[id].attachments).iter().filter(|it| !is_location(it)) {
        if let Err((span, violation)) = attachments::check(scope, id, *attachment, memo) {
            match span {
                Some(span) => {
                    scope
                        .emit(violation.code, id, scope.outer_span(span), violation.message, report)
                        .help(violation.help);
                }
                None => scope.report_violation(id, *violation, report),
            }
            return;
        }
    }
}
