//! Tags for type-based alias analysis (LangRef, "'tbaa' Metadata").

use phiddle_ir::{EntitySet, Md, MdId, TypeId};
use phiddle_text::typing::RuleResult;
use rustc_hash::FxHashMap;

use super::Nodes;

/// What is known of the nodes that describe types.
#[derive(Default)]
pub(super) struct Types {
    /// Those that lead to a root.
    scalars: EntitySet<MdId>,
    /// The layout of each type, in the format without and with sizes; `None` if the node is malformed.
    layouts: FxHashMap<(MdId, bool), Option<Layout>>,
}

/// What a type holds.
struct Layout {
    /// Types, each with its offset, in order. A scalar holds its parent at offset 0.
    fields: Vec<(MdId, u64)>,
    /// The integer type of the offsets, if any is written.
    offset_type: Option<TypeId>,
}

impl Layout {
    fn read(nodes: Nodes<'_>, ty: MdId, has_sizes: bool) -> Option<Self> {
        let elements = nodes.list(ty);
        let entries = match elements[..] {
            [Md::String(_), Md::Node(parent)] | [Md::Node(parent), Md::Const(_), _]
                if has_sizes == (elements.len() == 3) =>
            {
                return Some(Self { fields: vec![(parent, 0)], offset_type: None });
            }
            [_, Md::Const(_), _, ref entries @ ..] if has_sizes => entries,
            [Md::String(_), ref entries @ ..] if !has_sizes => entries,
            _ => return None,
        };
        let offset_type = nodes.ty(*entries.get(1)?);
        let read_field = |entry: &[Md]| match *entry {
            [Md::Node(field), offset] | [Md::Node(field), offset, Md::Const(_)] if has_sizes == (entry.len() == 3) => {
                Some((field, nodes.int(offset).filter(|_| nodes.ty(offset) == offset_type)?))
            }
            _ => None,
        };
        let fields: Vec<_> = entries.chunks(2 + usize::from(has_sizes)).map(read_field).collect::<Option<_>>()?;
        fields.is_sorted_by_key(|field| field.1).then_some(Self { fields, offset_type })
    }
}

/// Checks a tag on an instruction, where the oldest form, a scalar type, is allowed too.
pub(super) fn check_attached_tag(nodes: Nodes<'_>, tag: MdId, types: &mut Types) -> RuleResult {
    let (parent, flags) = match nodes.list(tag)[..] {
        [Md::String(_), Md::Node(parent), ref flags @ ..] => (parent, flags.to_vec()),
        _ => return check_tag(nodes, tag, types),
    };
    let is_scalar = !nodes.is_whole(parent) || is_rooted(nodes, parent, &mut types.scalars);
    ensure!(
        is_scalar && are_valid_flags(nodes, &flags),
        Metadata,
        "a `!tbaa` tag is a base type, an access type and an offset"
    );
    Ok(())
}

/// Whether what ends a tag is nothing, or the flag that says whether the memory is constant.
fn are_valid_flags(nodes: Nodes<'_>, flags: &[Md]) -> bool {
    flags.len() <= 1 && flags.iter().all(|&flag| nodes.int(flag).is_some_and(|flag| flag <= 1))
}

pub(super) fn check_tag(nodes: Nodes<'_>, tag: MdId, Types { scalars, layouts }: &mut Types) -> RuleResult {
    let elements = nodes.list(tag);
    let parts = match elements[..] {
        [Md::Node(base), Md::Node(access), offset, ..] => nodes.int(offset).map(|offset| (base, access, offset)),
        _ => None,
    };
    ensure!(parts.is_some(), Metadata, "a `!tbaa` tag is a base type, an access type and an offset");
    let Some((base, access, mut offset)) = parts else { return Ok(()) };
    // In the format with sizes, a type starts with its parent instead of its name.
    let has_sizes = matches!(nodes.list(access)[..], [Md::Node(_), _, _, ..]);
    let has_size = !has_sizes || matches!(elements.get(3), Some(Md::Const(_)));
    ensure!(
        has_size && are_valid_flags(nodes, &elements[3 + usize::from(has_sizes)..]),
        Metadata,
        "after its offset, a `!tbaa` tag has only a size if its types do, and a flag of 0 or 1"
    );
    let is_root = |ty: MdId| nodes.0.metadata.fields(ty).len() < 2;
    ensure!(
        has_sizes || !is_root(access) && is_rooted(nodes, access, scalars),
        Metadata,
        "the access type of a `!tbaa` tag must be a scalar type"
    );
    let (mut inside, mut has_seen_access) = (base, false);
    // A longer path is a cycle.
    for _ in 0..nodes.0.metadata.nodes.len() {
        if !nodes.is_whole(inside) || has_seen_access && (has_sizes || is_root(inside)) {
            return Ok(());
        }
        if is_root(inside) {
            break;
        }
        let layout = layouts.entry((inside, has_sizes)).or_insert_with(|| Layout::read(nodes, inside, has_sizes));
        ensure!(
            layout.is_some(),
            Metadata,
            "a type in `!tbaa` has a name, and then types with increasing offsets of one integer type"
        );
        let Some(Layout { fields, offset_type }) = layout else { break };
        ensure!(
            offset_type.is_none() || *offset_type == nodes.ty(elements[2]),
            Metadata,
            "the offset of a `!tbaa` tag has the integer type of the offsets in its base type"
        );
        if nodes.is_equal(Md::Node(inside), Md::Node(access)) {
            ensure!(offset == 0, Metadata, "the offset of this `!tbaa` tag falls inside a scalar");
            has_seen_access = true;
        }
        let Some(&(field, start)) = fields[..fields.partition_point(|field| field.1 <= offset)].last() else { break };
        (inside, offset) = (field, offset - start);
    }
    ensure!(
        has_seen_access,
        Metadata,
        "the base type of this `!tbaa` tag does not hold its access type at that offset"
    );
    Ok(())
}

/// Whether a node is a root, or a scalar type whose parents lead to one.
fn is_rooted(nodes: Nodes<'_>, mut node: MdId, known: &mut EntitySet<MdId>) -> bool {
    let mut path = Vec::new();
    while !known.contains(node) && nodes.0.metadata.fields(node).len() >= 2 {
        path.push(node);
        node = match nodes.list(node)[..] {
            _ if path.len() > nodes.0.metadata.nodes.len() => return false,
            [Md::String(_), Md::Node(parent)] => parent,
            [Md::String(_), Md::Node(parent), offset] if nodes.int(offset) == Some(0) => parent,
            _ => return false,
        };
    }
    for node in path {
        known.insert(node);
    }
    true
}
