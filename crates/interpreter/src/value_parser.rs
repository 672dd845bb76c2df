//! Parses a value that a user typed, given its type: an argument of a run, or the result that a lesson expects.
//!
//! It accepts LLVM's syntax for constants, in which every type may be omitted, and the flat list `{1, 2.5}`.

use num_bigint::BigInt;
use phiddle_ir::{ConstKind, Context, FloatKind, Type, TypeId};
use phiddle_text::{Printer, count, unescape};
use phiddle_verify::Document;

use crate::semantics::{Number, float};
use crate::value::mask;
use crate::{Cause, Origin, Scalar, TypeLayouts};

/// The deepest nesting of brackets that is parsed. A flat list works at any depth.
const MAX_DEPTH: u32 = 32;
const MAX_DIGITS: usize = 20_000;

/// One number or pointer of a value, with its type.
pub(crate) type Element = (TypeId, Literal);

/// The value of one number or pointer.
#[derive(Clone)]
pub(crate) enum Literal {
    Scalars(Vec<Scalar>),
    /// The text of a pointer that is not null, `undef` or poison. Only an interpreter can resolve it.
    Address(String),
}

/// What becomes of a decimal number that is too large for its floating-point type.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Overflow {
    ToInfinity,
    Error,
}

/// The elements of the value of type `ty` that `text` denotes, or an error message.
pub(crate) fn parse_value(
    ctx: &Context,
    layouts: &mut TypeLayouts,
    (ty, text): (TypeId, &str),
    overflow: Overflow,
) -> Result<Vec<Element>, String> {
    layouts
        .of(ctx, ty)
        .map_err(|_| format!("a value of the type `{}` is not supported", Printer::type_text(ctx, ty)))?;
    ValueParser { ctx, layouts, overflow }.parse(ty, text, MAX_DEPTH)
}

/// Splits `list` at the commas that are outside brackets and quotes. Empty items are dropped.
pub fn split_list(list: &str) -> Vec<&str> {
    let (mut depth, mut is_quoted) = (0, false);
    let items = list.split(|c| {
        is_quoted ^= c == '"';
        depth += i32::from(!is_quoted) * (i32::from("[{<".contains(c)) - i32::from("]}>".contains(c)));
        c == ',' && depth == 0 && !is_quoted
    });
    items.map(str::trim).filter(|item| !item.is_empty()).collect()
}

/// The items of `list`, with all its brackets ignored.
pub(crate) fn split_flat_list(list: &str) -> impl Iterator<Item = &str> {
    list.split(|c: char| ",{}<>[]".contains(c) || c.is_whitespace()).filter(|item| !item.is_empty())
}

struct ValueParser<'a> {
    ctx: &'a Context,
    layouts: &'a TypeLayouts,
    overflow: Overflow,
}

impl ValueParser<'_> {
    /// `ty` must have a shape. `depth` is the number of nested brackets that are still allowed.
    fn parse(&self, ty: TypeId, text: &str, depth: u32) -> Result<Vec<Element>, String> {
        let type_text = Printer::type_text(self.ctx, ty);
        let text = strip_type(text.trim(), &type_text);
        let fill = match text {
            "zeroinitializer" => Some(None),
            "null" if self.ctx.types.is_ptr(ty) => Some(None),
            "poison" => Some(Some(Cause::Poison)),
            "undef" => Some(Some(Cause::Undef)),
            _ => None,
        };
        if let Some(cause) = fill {
            return Ok(self.get_element_types(ty).into_iter().map(|ty| (ty, self.fill(ty, cause))).collect());
        }
        let bits = match self.ctx.types[ty] {
            Type::Ptr(_) => return Ok(vec![(ty, Literal::Address(text.to_owned()))]),
            Type::Void if text == "void" => return Ok(Vec::new()),
            Type::Void | Type::Label | Type::Metadata | Type::Token => None,
            Type::Int(width) | Type::Byte(width) => parse_integer(text, width),
            Type::Float(kind) => parse_float(text, kind, self.overflow).map(BigInt::from),
            _ => return self.parse_aggregate(ty, text, depth),
        };
        let excerpt = || text.chars().take(40).collect::<String>();
        let bits = bits.ok_or_else(|| format!("`{}` is not a value of the type `{type_text}`", excerpt()))?;
        let limbs: Vec<u64> = match self.ctx.types[ty] {
            Type::Byte(_) => crate::literal::split_bytes(&bits).collect(),
            _ => bits.limbs().collect(),
        };
        let limbs = limbs.into_iter().chain(std::iter::repeat(0)).take(self.get_limb_widths(ty).len());
        Ok(vec![(ty, Literal::Scalars(limbs.map(Scalar::known).collect()))])
    }

    fn parse_aggregate(&self, ty: TypeId, text: &str, depth: u32) -> Result<Vec<Element>, String> {
        let nested = self.parse_nested(ty, text, depth);
        if let Some(Ok(elements)) = nested {
            return Ok(elements);
        }
        let (element_types, items) = (self.get_element_types(ty), Vec::from_iter(split_flat_list(text)));
        if element_types.len() == items.len() {
            return self.parse_members(element_types.into_iter().zip(items), depth);
        }
        nested.unwrap_or_else(|| {
            let type_text = Printer::type_text(self.ctx, ty);
            Err(format!("a `{type_text}` takes {}, as in `{{1, 2}}`", count(element_types.len(), "number")))
        })
    }

    /// Parses `text` as one item for each member of `ty`. `None` if it has another number of items.
    fn parse_nested(&self, ty: TypeId, text: &str, depth: u32) -> Option<Result<Vec<Element>, String>> {
        let (member_types, depth) = (self.ctx.types.contained(ty), depth.checked_sub(1)?);
        let member_count = match self.ctx.types[ty] {
            Type::Array { len, .. } => usize::try_from(len).ok()?,
            Type::Vector { len, .. } => len as usize,
            _ => member_types.len(),
        };
        let strip = |open: &str, close: &str| text.strip_prefix(open)?.trim_start().strip_suffix(close);
        if let Some(lane) = strip("splat", ")").filter(|_| self.ctx.types.lanes(ty).is_some()) {
            let lane = self.parse(member_types[0], lane.strip_prefix('(')?, depth);
            return Some(lane.map(|lane| vec![lane; member_count].concat()));
        }
        if let Some(string) = text.strip_prefix("c\"").and_then(|rest| rest.strip_suffix('"')) {
            let bytes = unescape(string.as_bytes());
            let to_element = |&byte: &u8| (TypeId::I8, Literal::Scalars(vec![Scalar::known(byte.into())]));
            let has_type = member_types == [TypeId::I8] && bytes.len() == member_count;
            return has_type.then(|| Ok(bytes.iter().map(to_element).collect()));
        }
        let is_packed = self.ctx.types.fields(ty).is_some_and(|fields| fields.1);
        let list = (strip("<{", "}>").filter(|_| is_packed))
            .or_else(|| [("{", "}"), ("[", "]"), ("<", ">")].into_iter().find_map(|pair| strip(pair.0, pair.1)))?;
        let items = split_list(list);
        let members = member_types.iter().copied().cycle();
        (items.len() == member_count).then(|| self.parse_members(members.zip(items), depth))
    }

    fn parse_members<'t>(
        &self,
        members: impl Iterator<Item = (TypeId, &'t str)>,
        depth: u32,
    ) -> Result<Vec<Element>, String> {
        Ok(members.map(|(ty, text)| self.parse(ty, text, depth)).collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// The number or pointer of type `ty` whose bits are all unknown because of `cause`, or all zero without one.
    fn fill(&self, ty: TypeId, cause: Option<Cause>) -> Literal {
        let make_limb = |width| match cause {
            Some(cause) => Scalar { bits: 0, unknown: mask(width), origin: Origin::default().because(cause) },
            None => Scalar::default(),
        };
        Literal::Scalars(self.get_limb_widths(ty).into_iter().map(make_limb).collect())
    }

    fn get_limb_widths(&self, ty: TypeId) -> Vec<u32> {
        self.layouts.leaf(self.ctx, ty).map(|leaf| leaf.widths().collect()).unwrap_or_default()
    }

    /// The type of each number and pointer in a value of type `ty`.
    fn get_element_types(&self, ty: TypeId) -> Vec<TypeId> {
        let (mut element_types, mut stack) = (Vec::new(), vec![ty]);
        while let Some(ty) = stack.pop() {
            match self.ctx.types[ty] {
                Type::Array { element, .. } if self.layouts.stride(self.ctx, element) == Ok(0) => {}
                Type::Array { len, element } => stack.extend(std::iter::repeat_n(element, len as usize)),
                Type::Vector { len, element, .. } => element_types.extend(std::iter::repeat_n(element, len as usize)),
                Type::Int(_) | Type::Byte(_) | Type::Float(_) | Type::Ptr(_) => element_types.push(ty),
                _ => stack.extend(self.ctx.types.contained(ty).iter().rev()),
            }
        }
        element_types
    }
}

/// `text` without a leading `type_text`, if a value follows that. Spaces inside the type are ignored.
fn strip_type<'t>(text: &'t str, type_text: &str) -> &'t str {
    let mut symbols = type_text.chars().filter(|symbol| !symbol.is_whitespace());
    let rest = symbols.try_fold(text, |rest, symbol| rest.trim_start().strip_prefix(symbol));
    let is_separated = |rest: &&str| rest.starts_with(char::is_whitespace) || type_text.ends_with(['}', ']', '>']);
    rest.filter(is_separated).map(str::trim_start).filter(|rest| !rest.is_empty()).unwrap_or(text)
}

/// The bits of an integer that fits in `width` bits as a signed or an unsigned number.
fn parse_integer(text: &str, width: u32) -> Option<BigInt> {
    let (is_negative, digits) = text.strip_prefix('-').map_or((false, text), |digits| (true, digits));
    let prefixes = [("0x", 16), ("0X", 16), ("u0x", 16), ("0b", 2)];
    let prefixed = prefixes.into_iter().find_map(|(prefix, radix)| Some((digits.strip_prefix(prefix)?, radix)));
    let (digits, radix) = prefixed.unwrap_or_else(|| match digits.split_once('.') {
        Some((whole, fraction)) if fraction.bytes().all(|digit| digit == b'0') => (whole, 10),
        _ => (digits, 10),
    });
    let magnitude = match digits {
        "true" | "false" => BigInt::from(digits == "true"),
        _ if digits.len() > MAX_DIGITS => return None,
        _ => BigInt::parse_bytes(digits.as_bytes(), radix)?,
    };
    let number = if is_negative { -magnitude } else { magnitude };
    (number.fits(width, true) || number.fits(width, false)).then(|| number.wrap(width))
}

/// The bits of a decimal number, `inf`, `nan`, or any floating-point literal of LLVM.
fn parse_float(text: &str, kind: FloatKind, overflow: Overflow) -> Option<u128> {
    if text.len() > MAX_DIGITS || !text.chars().all(|c| c.is_ascii_alphanumeric() || "+-.()".contains(c)) {
        return None;
    }
    if let Some(bits) = float::parse_decimal(kind, text) {
        let limbs = [bits as u64, (bits >> 64) as u64].map(Scalar::known);
        let is_infinite = float::class(kind, float::join_limbs(kind, &limbs)) & float::INFINITE_CLASSES != 0;
        let has_overflowed = is_infinite && text.contains(|c: char| c.is_ascii_digit());
        return (!has_overflowed || overflow == Overflow::ToInfinity).then_some(bits);
    }
    let document = Document::new(format!("@x = global {kind} {text}"));
    let initializer = document.verified()?.module().globals().next()?.1.variable()?.initializer?;
    match document.ctx().constants[initializer].kind {
        ConstKind::Float([low, high]) => Some(u128::from(high) << 64 | u128::from(low)),
        _ => None,
    }
}
