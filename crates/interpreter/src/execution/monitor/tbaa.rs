//! Type-based alias analysis (LangRef, "`tbaa` Metadata").
//!
//! Each byte remembers the access type of the store that last wrote it. A load of a type that cannot alias that one is
//! undefined behaviour. A store may change the type, as C permits for allocated memory.

use phiddle_ir::{Context, Inst, Md, MdId};
use rustc_hash::FxHashMap;

/// How many ancestors of a type are followed.
const MAX_DEPTH: usize = 64;

/// The index of an access type in a [`TypeTable`]. [`UNTYPED`] aliases every type.
pub(crate) type AccessType = u16;
pub(crate) const UNTYPED: AccessType = 0;

/// The scalar type descriptors that the compiled code names, and their ancestors.
#[derive(Clone, Default)]
pub(in crate::execution) struct TypeTable {
    /// The parent and the name of the type `n`, at position `n - 1`. The parent of a root is [`UNTYPED`].
    types: Vec<(AccessType, Vec<u8>)>,
    /// Equal descriptors are one type, since LLVM uniques metadata.
    by_content: FxHashMap<(AccessType, Vec<u8>), AccessType>,
    by_node: FxHashMap<MdId, AccessType>,
}

/// The `!tbaa` access tag of `inst`.
pub(in crate::execution) fn find_tag(ctx: &Context, inst: &Inst) -> Option<MdId> {
    let attachments = ctx.metadata.attachments(inst.attachments);
    attachments.iter().rfind(|attachment| &ctx.symbols[attachment.kind] == b"tbaa").map(|attachment| attachment.node)
}

impl TypeTable {
    /// The access type of the load or store `inst`.
    pub fn intern_access_type(&mut self, ctx: &Context, inst: &Inst) -> AccessType {
        let Some(tag) = find_tag(ctx, inst) else { return UNTYPED };
        let mut elements = ctx.metadata.elements(tag);
        let descriptor = match (elements.next(), elements.next()) {
            (Some(Md::Node(_)), Some(Md::Node(access_type))) => access_type,
            // In the oldest format the tag is the descriptor itself.
            _ => tag,
        };
        let ty = self.intern_descriptor(ctx, descriptor, MAX_DEPTH).unwrap_or(UNTYPED);
        // Clang's `char` is an ancestor of all its other types, so byte buffers need no record of types.
        if self.get_name(ty) == "omnipotent char" { UNTYPED } else { ty }
    }

    fn intern_descriptor(&mut self, ctx: &Context, node: MdId, depth: usize) -> Option<AccessType> {
        if let Some(&ty) = self.by_node.get(&node) {
            return Some(ty);
        }
        let mut elements = ctx.metadata.elements(node);
        let (name, parent) = match (elements.next(), elements.next(), elements.next()) {
            (Some(Md::String(name)), Some(Md::Node(parent)), _) => (name, Some(parent)),
            // The format with sizes: parent, size, name.
            (Some(Md::Node(parent)), Some(Md::Const(_)), Some(Md::String(name))) => (name, Some(parent)),
            (Some(Md::String(name)), None, _) => (name, None),
            _ => return None,
        };
        let parent = match parent {
            Some(parent) => self.intern_descriptor(ctx, parent, depth.checked_sub(1)?)?,
            None => UNTYPED,
        };
        let (content, next) = ((parent, ctx.symbols[name].to_vec()), AccessType::try_from(self.types.len() + 1).ok()?);
        let ty = *self.by_content.entry(content.clone()).or_insert(next);
        self.types.extend((ty == next).then_some(content));
        self.by_node.insert(node, ty);
        Some(ty)
    }

    fn get_entry(&self, ty: AccessType) -> Option<&(AccessType, Vec<u8>)> {
        self.types.get(usize::from(ty).wrapping_sub(1))
    }

    pub fn get_name(&self, ty: AccessType) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self.get_entry(ty).map_or(&[][..], |entry| &entry.1))
    }

    /// `ty`, and then its ancestors up to its root.
    fn iter_ancestors(&self, ty: AccessType) -> impl Iterator<Item = AccessType> {
        let parent = |&ty: &AccessType| Some(self.get_entry(ty)?.0).filter(|&parent| parent != UNTYPED);
        std::iter::successors(Some(ty), parent).take(MAX_DEPTH + 1)
    }

    #[inline(never)]
    fn are_related(&self, a: AccessType, b: AccessType) -> bool {
        self.iter_ancestors(a).any(|ty| ty == b)
            || self.iter_ancestors(b).any(|ty| ty == a)
            || self.iter_ancestors(a).last() != self.iter_ancestors(b).last()
    }

    /// The first of the types `stored` that a load of the type `loaded` may not read.
    #[inline(always)]
    pub fn find_conflict(&self, loaded: AccessType, stored: &[AccessType]) -> Option<AccessType> {
        if loaded == UNTYPED || stored.iter().fold(0, |difference, &ty| difference | (ty ^ loaded)) == 0 {
            return None;
        }
        stored.iter().copied().find(|&ty| ty != UNTYPED && ty != loaded && !self.are_related(loaded, ty))
    }
}
