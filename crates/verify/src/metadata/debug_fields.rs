//! Reading the fields of a node of debug information.

use phiddle_ir::{Md, MdId, MdKind, MdKind::*};

use super::Nodes;

/// The tags that the rules tell apart, with their numbers.
const TAGS: [(&str, u32); 33] = [
    ("null", 0),
    ("array_type", 1),
    ("class_type", 2),
    ("enumeration_type", 4),
    ("imported_declaration", 8),
    ("member", 13),
    ("pointer_type", 15),
    ("reference_type", 16),
    ("string_type", 18),
    ("structure_type", 19),
    ("typedef", 22),
    ("union_type", 23),
    ("variant", 25),
    ("inheritance", 28),
    ("ptr_to_member_type", 31),
    ("set_type", 32),
    ("base_type", 36),
    ("const_type", 38),
    ("friend", 42),
    ("namelist", 43),
    ("template_value_parameter", 48),
    ("variant_part", 51),
    ("variable", 52),
    ("volatile_type", 53),
    ("restrict_type", 55),
    ("imported_module", 58),
    ("unspecified_type", 59),
    ("rvalue_reference_type", 66),
    ("template_alias", 67),
    ("atomic_type", 71),
    ("immutable_type", 75),
    ("GNU_template_template_param", 0x4106),
    ("GNU_template_parameter_pack", 0x4107),
];

/// Reads the fields of a node of debug information. The accessors are inlined, so that a name is hashed at compile time.
#[derive(Clone, Copy)]
pub(super) struct DebugNode<'a> {
    pub nodes: Nodes<'a>,
    pub id: MdId,
}

impl<'a> DebugNode<'a> {
    pub fn get_kind(self) -> MdKind {
        self.nodes.0.metadata[self.id].kind
    }

    /// The value of a field, unless it is absent or `null`.
    #[inline(always)]
    pub fn get(self, field: &str) -> Option<Md> {
        self.nodes.0.metadata.field(self.id, field).filter(|&value| value != Md::Null)
    }

    #[inline(always)]
    pub fn has(self, field: &str) -> bool {
        self.get(field).is_some()
    }

    #[inline(always)]
    pub fn get_node(self, field: &str) -> Option<Self> {
        Some(Self { id: self.nodes.node(self.get(field)?)?, ..self })
    }

    /// The text of a field that is a string, a name or a set of flags.
    #[inline(always)]
    pub fn get_text(self, field: &str) -> &'a [u8] {
        match self.get(field) {
            Some(Md::Word(word)) => &self.nodes.0.symbols[word],
            Some(Md::String(text)) => &self.nodes.0.symbols[text],
            _ => &[],
        }
    }

    #[inline(always)]
    pub fn get_number(self, field: &str) -> u64 {
        self.get(field).and_then(|value| self.nodes.read_literal(value)).unwrap_or(0)
    }

    #[inline(always)]
    pub fn is_nonzero(self, field: &str) -> bool {
        self.get(field).is_some_and(|value| value != Md::Int(0))
    }

    /// Its tag without `DW_TAG_`; empty if the default applies.
    pub fn get_tag(self) -> &'a str {
        match self.get("tag") {
            Some(Md::Int(0x4300)) => "LLVM_ptrauth_type",
            Some(Md::Int(number)) => TAGS.iter().find(|tag| tag.1 == number).map_or("unknown", |tag| tag.0),
            _ => self.get_text("tag").get(b"DW_TAG_".len()..).and_then(|name| str::from_utf8(name).ok()).unwrap_or(""),
        }
    }

    /// Whether the flags in `field` include the one with this name and bit.
    #[inline(always)]
    pub fn has_flag(self, field: &str, name: &str, bit: u32) -> bool {
        let has_bit = |number: u32| number >> bit & 1 == 1;
        let is_match = |flag: &[u8]| {
            flag == name.as_bytes()
                || flag.first().is_some_and(u8::is_ascii_digit)
                    && String::from_utf8_lossy(flag).parse().is_ok_and(has_bit)
        };
        match self.get(field) {
            Some(Md::Int(number)) => has_bit(number),
            Some(Md::Word(flags)) => {
                let (flags, mut start) = (&self.nodes.0.symbols[flags], 0);
                let mut ends = memchr::memchr_iter(b'|', flags).chain([flags.len()]);
                ends.any(|end| is_match(flags[std::mem::replace(&mut start, end + 1)..end].trim_ascii()))
            }
            _ => false,
        }
    }

    /// Whether a subprogram or a global variable is a definition.
    pub fn is_definition(self) -> bool {
        if self.has("spFlags") {
            self.has_flag("spFlags", "DISPFlagDefinition", 3)
        } else {
            self.get_text("isDefinition") != b"false"
        }
    }

    pub fn list_elements(self, field: &str) -> impl Iterator<Item = Self> {
        let elements = self.get_node(field).into_iter().flat_map(move |list| self.nodes.0.metadata.elements(list.id));
        elements.filter_map(move |element| Some(Self { id: self.nodes.node(element)?, ..self }))
    }

    /// The subprogram that a local scope is in.
    pub fn find_subprogram(self) -> Option<Self> {
        // Scopes may form a cycle, which the slower of two walkers detects.
        let (mut scope, mut slow) = (self, self);
        for step in 0usize.. {
            match scope.get_kind() {
                Subprogram => return Some(scope),
                LexicalBlock | LexicalBlockFile => {
                    scope = scope.get_node("scope").filter(|parent| parent.id != slow.id)?
                }
                _ => break,
            }
            if step % 2 == 1 {
                slow = slow.get_node("scope")?;
            }
        }
        None
    }

    /// The size in bits of a variable's type, past typedefs and qualifiers, if it is known.
    pub fn find_variable_size(self) -> Option<u64> {
        let get_base = |ty: &Self| ty.get_node("baseType").filter(|_| ty.get_kind() == DerivedType);
        std::iter::successors(self.get_node("type"), get_base)
            .take(64)
            .map(|ty| ty.get_number("size"))
            .find(|&size| size > 0)
    }
}
