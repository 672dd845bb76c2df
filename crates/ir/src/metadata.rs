//! Metadata, stored compactly: every node is a run of eight-byte fields in one pool.

use std::ops::Index;

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};

use crate::{ConstId, List, MdKind, Symbol, Text};

/// A handle to an [`MdNode`]. Nodes are not uniqued: equal nodes may have different handles.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MdId(u32);
entity_impl!(MdId, "md");

/// An element of a tuple, or the value of a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Md {
    /// `null`
    Null,
    /// Another node.
    Node(MdId),
    /// A string.
    String(Text),
    /// A constant with its type.
    Const(ConstId),
    /// A plain number that fits 32 bits.
    Int(u32),
    /// Anything else, as written: a larger or negative number, `true`, a DWARF name, a set of flags.
    Word(Symbol),
}

/// A value with the position of its name in [`MdKind::fields`]; in a tuple, that position means nothing.
#[derive(Clone, Copy, Debug)]
pub struct MdField {
    /// Which field it is.
    pub key: u8,
    tag: u8,
    payload: u32,
}

const _: () = assert!(size_of::<MdField>() == 8);

impl MdField {
    /// A field with this value.
    #[inline]
    pub fn new(key: u8, value: Md) -> Self {
        let (tag, payload) = match value {
            Md::Null => (0, 0),
            Md::Node(node) => (1, node.as_u32()),
            Md::String(text) => (2, text.as_u32()),
            Md::Const(constant) => (3, constant.as_u32()),
            Md::Int(int) => (4, int),
            Md::Word(word) => (5, word.as_u32()),
        };
        Self { key, tag, payload }
    }

    /// Its value.
    #[inline]
    pub fn value(self) -> Md {
        let index = self.payload as usize;
        match self.tag {
            1 => Md::Node(MdId::new(index)),
            2 => Md::String(Text::new(index)),
            3 => Md::Const(ConstId::new(index)),
            4 => Md::Int(self.payload),
            5 => Md::Word(Symbol::new(index)),
            _ => Md::Null,
        }
    }
}

/// A metadata node.
#[derive(Clone, Copy, Debug)]
pub struct MdNode {
    /// What kind of node it is.
    pub kind: MdKind,
    /// Whether it is `distinct`.
    pub distinct: bool,
    /// Whether it is referred to as `!N`. Otherwise it is written out where it is used.
    pub numbered: bool,
    /// Its `N`.
    pub number: u32,
    /// Its fields.
    pub fields: List<MdField>,
    /// Where a numbered node is defined in the text; while it is [`MdKind::Missing`], where it was first used.
    pub offset: u32,
}

impl MdNode {
    /// A node that is written out where it is used.
    pub fn inline(kind: MdKind, fields: List<MdField>) -> Self {
        Self { kind, distinct: false, numbered: false, number: 0, fields, offset: 0 }
    }
}

/// `!kind !node`, on an instruction or a global.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attachment {
    /// What follows the first `!`.
    pub kind: Symbol,
    /// The node.
    pub node: MdId,
}

/// All metadata.
#[derive(Default)]
pub struct Metadata {
    /// The nodes.
    pub nodes: PrimaryMap<MdId, MdNode>,
    fields: Vec<MdField>,
    attachments: Vec<Attachment>,
}

impl Index<MdId> for Metadata {
    type Output = MdNode;

    #[inline]
    fn index(&self, id: MdId) -> &MdNode {
        &self.nodes[id]
    }
}

impl Metadata {
    /// Stores the fields of a node.
    pub fn add_fields(&mut self, fields: &[MdField]) -> List<MdField> {
        List::push(&mut self.fields, fields)
    }

    /// A new tuple, written out where it is used.
    pub fn tuple(&mut self, elements: &[Md]) -> MdId {
        let start = self.fields.len();
        self.fields.extend(elements.iter().map(|&element| MdField::new(0, element)));
        self.nodes.push(MdNode::inline(MdKind::Tuple, List::of(start..self.fields.len())))
    }

    /// A node's fields, in the order written.
    #[inline]
    pub fn fields(&self, id: MdId) -> &[MdField] {
        &self.fields[self.nodes[id].fields.range()]
    }

    /// A node's values, in the order written.
    pub fn elements(&self, id: MdId) -> impl ExactSizeIterator<Item = Md> + DoubleEndedIterator + Clone + '_ {
        self.fields(id).iter().map(|field| field.value())
    }

    /// The value of the field with this name, if it is written.
    #[inline(always)]
    pub fn field(&self, id: MdId, name: &str) -> Option<Md> {
        self.find_field(id, crate::md_schema::hash_field_name(name))
    }

    #[inline]
    fn find_field(&self, id: MdId, name_hash: u64) -> Option<Md> {
        let specs = self.nodes[id].kind.fields();
        let is_named = |field: &&MdField| specs.get(field.key as usize).is_some_and(|spec| spec.name_hash == name_hash);
        self.fields(id).iter().find(is_named).map(|field| field.value())
    }

    /// The node in the field with this name.
    pub fn node_field(&self, id: MdId, name: &str) -> Option<MdId> {
        match self.field(id, name)? {
            Md::Node(node) => Some(node),
            _ => None,
        }
    }

    /// Stores a list of attachments.
    pub fn add_attachments(&mut self, attachments: &[Attachment]) -> List<Attachment> {
        List::push(&mut self.attachments, attachments)
    }

    /// The attachments in a list.
    #[inline]
    pub fn attachments(&self, list: List<Attachment>) -> &[Attachment] {
        &self.attachments[list.range()]
    }

    /// The node attached as `kind`. Of several, the last counts.
    #[inline]
    pub fn attached(&self, list: List<Attachment>, kind: Symbol) -> Option<MdId> {
        self.attachments(list).iter().rfind(|attachment| attachment.kind == kind).map(|attachment| attachment.node)
    }

    /// The attachments of `list` whose kind is wanted.
    pub fn filtered(&mut self, list: List<Attachment>, wanted: impl Fn(Symbol) -> bool) -> List<Attachment> {
        let kept: Vec<_> = self.attachments(list).iter().copied().filter(|a| wanted(a.kind)).collect();
        if kept.len() == list.len() { list } else { self.add_attachments(&kept) }
    }

    /// `list`, with `node` attached as `kind` in place of what was.
    pub fn with(&mut self, list: List<Attachment>, kind: Symbol, node: MdId) -> List<Attachment> {
        let mut all = self.attachments(list).to_vec();
        match all.iter_mut().rfind(|attachment| attachment.kind == kind) {
            Some(attachment) => attachment.node = node,
            None => all.push(Attachment { kind, node }),
        }
        self.add_attachments(&all)
    }
}
