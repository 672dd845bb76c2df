//! The data layout string (LangRef, "Data Layout"), and the sizes and alignments that follow from it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use cranelift_entity::EntityRef;

use crate::{Type, TypeId, Types};

/// The size and alignment of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// The bits in a value. A scalable vector counts with `vscale` at 1. Saturates.
    pub bits: u64,
    /// The ABI alignment, in bytes.
    pub align: u64,
}

impl Size {
    /// The bytes that a store writes.
    pub fn stored(self) -> u64 {
        self.bits.div_ceil(8)
    }

    /// The bytes from one element of an array to the next.
    pub fn stride(self) -> u64 {
        round_up(self.stored(), self.align)
    }
}

fn round_up(bytes: u64, align: u64) -> u64 {
    bytes.checked_next_multiple_of(align).unwrap_or(u64::MAX)
}

#[derive(Clone, Copy, Debug)]
struct Pointer {
    size: Size,
    index_bits: u32,
}

/// How a target lays values out in memory.
#[derive(Clone, Debug)]
pub struct DataLayout {
    /// Whether the most significant byte comes first.
    pub big_endian: bool,
    /// The address space of functions.
    pub program_space: u32,
    /// The address space of `alloca`.
    pub alloca_space: u32,
    /// The address space that globals are put in by default.
    pub global_space: u32,
    pointers: BTreeMap<u32, Pointer>,
    /// The alignment in bytes of each `i`, `f` and `v` of a given width.
    alignments: BTreeMap<(u8, u64), u64>,
    aggregate_align: u64,
    /// `ve`: a vector that has no alignment of its own has that of its element.
    aligns_vectors_as_elements: bool,
    /// The address spaces that have a name, as in `p1(global)`.
    space_names: Vec<(String, u32)>,
    /// What has been worked out so far. Clones share it, so they cost nothing however many types there are.
    sizes: Rc<RefCell<Vec<Option<Option<Size>>>>>,
    offsets: Rc<RefCell<rustc_hash::FxHashMap<TypeId, Rc<[u64]>>>>,
}

impl Default for DataLayout {
    fn default() -> Self {
        let ints = [(1, 1), (8, 1), (16, 2), (32, 4), (64, 4)];
        Self {
            big_endian: false,
            program_space: 0,
            alloca_space: 0,
            global_space: 0,
            pointers: [(0, Pointer { size: Size { bits: 64, align: 8 }, index_bits: 64 })].into(),
            alignments: ints.into_iter().map(|(bits, align)| ((b'i', bits), align)).collect(),
            aggregate_align: 1,
            aligns_vectors_as_elements: false,
            space_names: Vec::new(),
            sizes: Rc::default(),
            offsets: Rc::default(),
        }
    }
}

fn number(text: &str, bits: u32, what: &str) -> Result<u32, String> {
    let digits = text.bytes().all(|byte| byte.is_ascii_digit());
    let value = text.parse::<u32>().ok().filter(|&value| digits && u64::from(value) < 1 << bits);
    value.ok_or_else(|| format!("{what} must be a number of at most {bits} bits"))
}

fn width(text: &str) -> Result<u32, String> {
    Some(number(text, 24, "a size")?).filter(|&bits| bits > 0).ok_or_else(|| "a size cannot be zero".into())
}

/// An alignment that is written in bits, in bytes.
fn alignment(text: &str, may_be_zero: bool) -> Result<u64, String> {
    match number(text, 16, "an alignment")? {
        0 if may_be_zero => Ok(1),
        bits if bits >= 8 && bits.is_power_of_two() => Ok(u64::from(bits / 8)),
        _ => Err("an alignment is given in bits, and must be 8 times a power of two".into()),
    }
}

/// The ABI alignment of `abi[:preferred]`.
fn alignments(parts: &[&str], may_be_zero: bool) -> Result<u64, String> {
    let abi = alignment(parts[0], may_be_zero)?;
    match parts.get(1).map(|preferred| alignment(preferred, false)).transpose()? {
        Some(preferred) if preferred < abi => Err("the preferred alignment is less than the ABI alignment".into()),
        _ => Ok(abi),
    }
}

impl DataLayout {
    /// Reads a data layout string. An error gives the part at fault and says why.
    pub fn parse(text: &str) -> Result<DataLayout, (&str, String)> {
        let mut layout = DataLayout::default();
        for spec in text.split('-').filter(|_| !text.is_empty()) {
            layout.apply(spec).map_err(|why| (spec, why))?;
        }
        Ok(layout)
    }

    fn apply(&mut self, spec: &str) -> Result<(), String> {
        let form = |form: &str| Err(format!("it must have the form `{form}`"));
        let space = |text| number(text, 24, "an address space");
        if let Some(spaces) = spec.strip_prefix("ni") {
            let Some(spaces) = spaces.strip_prefix(':') else { return form("ni:<address space>") };
            return spaces.split(':').try_for_each(|text| match space(text)? {
                0 => Err("address space 0 cannot be non-integral".into()),
                _ => Ok(()),
            });
        }
        let Some((letter, rest)) = spec.split_at_checked(1) else { return Err("a part is empty or unknown".into()) };
        let parts: Vec<&str> = rest.split(':').collect();
        match (letter, parts.len()) {
            ("e" | "E", _) if rest.is_empty() => self.big_endian = letter == "E",
            ("e" | "E", _) => return form(letter),
            ("v", _) if rest == "e" => self.aligns_vectors_as_elements = true,
            ("i" | "f" | "v", 2..=3) => {
                let (bits, align) = (width(parts[0])?, alignments(&parts[1..], false)?);
                if letter == "i" && bits == 8 && align != 1 {
                    return Err("i8 must be aligned to 8 bits".into());
                }
                self.alignments.insert((letter.as_bytes()[0], bits.into()), align);
            }
            ("i" | "f" | "v", _) => return form(&format!("{letter}<size>:<abi>[:<preferred>]")),
            ("a", 2..=3) if parts[0].bytes().all(|digit| digit == b'0') => {
                self.aggregate_align = alignments(&parts[1..], true)?;
            }
            ("a", _) => return form("a:<abi>[:<preferred>]"),
            ("p", 3..=5) => {
                let number = self.parse_pointer_space(parts[0])?;
                let (bits, align) = (width(parts[1])?, alignments(&parts[2..], false)?);
                let index_bits = parts.get(4).map_or(Ok(bits), |text| width(text))?;
                if index_bits > bits {
                    return Err("the index is wider than the pointer".into());
                }
                self.pointers.insert(number, Pointer { size: Size { bits: bits.into(), align }, index_bits });
            }
            ("p", _) => return form("p[<space>]:<size>:<abi>[:<preferred>[:<index size>]]"),
            ("n", _) => parts.iter().try_for_each(|text| width(text).map(drop))?,
            ("S", _) => drop(alignment(rest, false)?),
            ("F", _) => match rest.strip_prefix(['i', 'n']) {
                Some(align) => drop(alignment(align, false)?),
                None => return form("Fi<abi>` or `Fn<abi>"),
            },
            ("P", _) => self.program_space = space(rest)?,
            ("A", _) => self.alloca_space = space(rest)?,
            ("G", _) => self.global_space = space(rest)?,
            ("m", _) if matches!(parts[..], ["", "e" | "l" | "o" | "m" | "w" | "x" | "a"]) => {}
            ("m", _) => return form("m:<e, l, o, m, w, x or a>"),
            ("s", _) => {}
            _ => return Err(format!("no part starts with `{letter}`")),
        }
        Ok(())
    }

    /// Reads the flags, the number and the name of the address space that follow `p`, and returns the number.
    fn parse_pointer_space(&mut self, text: &str) -> Result<u32, String> {
        let (flags, rest) = text.split_at(text.bytes().take_while(|flag| b"uezo".contains(flag)).count());
        let (digits, name) = rest.strip_suffix(')').and_then(|rest| rest.split_once('(')).unzip();
        let digits = digits.unwrap_or(rest);
        let space = if digits.is_empty() { 0 } else { number(digits, 24, "an address space")? };
        if space == 0 && flags.contains(['u', 'e']) {
            return Err("address space 0 cannot be unstable or have external state".into());
        }
        if flags.contains('z') && flags.contains('o') {
            return Err("the null pointer is all zeros or all ones, not both".into());
        }
        if let Some(name) = name.filter(|name| !name.is_empty()) {
            if matches!(name, "A" | "G" | "P") || self.find_named_space(name).is_some() {
                return Err(format!("the address space name `{name}` is already defined"));
            }
            self.space_names.push((name.into(), space));
        }
        Ok(space)
    }

    /// The address space that `addrspace("name")` refers to.
    pub fn find_named_space(&self, name: &str) -> Option<u32> {
        match name {
            "A" => Some(self.alloca_space),
            "G" => Some(self.global_space),
            "P" => Some(self.program_space),
            _ => self.space_names.iter().find(|entry| entry.0 == name).map(|entry| entry.1),
        }
    }

    fn pointer(&self, space: u32) -> Pointer {
        *self.pointers.get(&space).unwrap_or(&self.pointers[&0])
    }

    /// The width of a pointer into this address space.
    pub fn pointer_bits(&self, space: u32) -> u32 {
        self.pointer(space).size.bits as u32
    }

    /// The width of the offsets that index pointers in this address space.
    pub fn index_bits(&self, space: u32) -> u32 {
        self.pointer(space).index_bits
    }

    /// The offset of each field of a struct.
    pub fn offsets(&self, types: &Types, ty: TypeId) -> Option<Rc<[u64]>> {
        if let Some(known) = self.offsets.borrow().get(&ty) {
            return Some(known.clone());
        }
        let ((fields, packed), mut end) = (types.fields(ty)?, 0);
        let offset = |&field: &TypeId| {
            let size = self.size(types, field)?;
            let start = place(end, size, packed);
            end = start.saturating_add(size.stride());
            Some(start)
        };
        let offsets = fields.iter().map(offset).collect::<Option<_>>()?;
        Some(self.offsets.borrow_mut().entry(ty).or_insert(offsets).clone())
    }

    /// The size of a type, if it has one that the layout decides.
    pub fn size(&self, types: &Types, ty: TypeId) -> Option<Size> {
        types.fold(ty, &mut self.sizes.borrow_mut(), |ty, known| {
            let size_of = |inner: TypeId| known[inner.index()].flatten();
            let natural = |letter, bits: u64| {
                let align = self.alignments.get(&(letter, bits)).copied();
                Some(Size { bits, align: align.unwrap_or(bits.div_ceil(8).next_power_of_two()) })
            };
            match types[ty] {
                Type::Int(bits) | Type::Byte(bits) => {
                    let wider = self.alignments.range((b'i', bits.into())..(b'i', u64::MAX)).next();
                    let widest = self.alignments.range((b'i', 0)..(b'i', u64::MAX)).next_back();
                    Some(Size { bits: bits.into(), align: *wider.or(widest)?.1 })
                }
                Type::Float(kind) => natural(b'f', kind.bits().into()),
                Type::Ptr(space) => Some(self.pointer(space).size),
                Type::Amx => Some(Size { bits: 8192, align: 64 }),
                Type::Vector { len, element, .. } => {
                    let (element, len) = (size_of(element)?, u64::from(len));
                    let bits = element.bits * len;
                    let is_default = !self.alignments.contains_key(&(b'v', bits));
                    if self.aligns_vectors_as_elements && is_default {
                        Some(Size { bits, ..element })
                    } else {
                        natural(b'v', bits)
                    }
                }
                Type::Array { len, element } => {
                    let element = size_of(element)?;
                    Some(Size { bits: element.stride().saturating_mul(len).saturating_mul(8), align: element.align })
                }
                _ => {
                    let (fields, packed) = types.fields(ty)?;
                    let (mut end, mut align) = (0, 1);
                    for &field in fields {
                        let field = size_of(field)?;
                        end = place(end, field, packed).saturating_add(field.stride());
                        align = if packed { 1 } else { align.max(field.align) };
                    }
                    let bits = round_up(end, align).saturating_mul(8);
                    Some(Size { bits, align: if packed { 1 } else { align.max(self.aggregate_align) } })
                }
            }
        })
    }
}

/// The offset of a field that follows `end` bytes of others.
fn place(end: u64, field: Size, packed: bool) -> u64 {
    if packed { end } else { round_up(end, field.align) }
}
