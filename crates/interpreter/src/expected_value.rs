//! A value that a user typed, for comparison with another such value or with the result of a run.

use phiddle_ir::{Context, Type, TypeId};

use crate::semantics::float;
use crate::value_parser::{Element, Literal, Overflow, parse_value};
use crate::{Interpreter, Scalar, TypeLayouts};

/// A parsed value. Numbers compare by their bits, except that all NaNs are equal, since LLVM does not fix their bits.
#[derive(Clone)]
pub struct ExpectedValue {
    elements: Vec<Element>,
}

impl ExpectedValue {
    /// Parses `text` as a value of type `ty`. A pointer is `null`, or a global with an optional offset: `@table + 4`.
    pub fn parse(ctx: &Context, layouts: &mut TypeLayouts, ty: TypeId, text: &str) -> Result<Self, String> {
        Ok(Self { elements: parse_value(ctx, layouts, (ty, text), Overflow::Error)? })
    }

    /// The text of each pointer in the value, other than `null`, `undef` and `poison`.
    pub fn get_addresses(&self) -> impl Iterator<Item = &str> {
        self.elements.iter().filter_map(|element| match &element.1 {
            Literal::Address(text) => Some(text.as_str()),
            Literal::Scalars(_) => None,
        })
    }

    /// Whether any number in the value is a NaN.
    pub fn has_nan(&self, ctx: &Context) -> bool {
        self.elements.iter().any(|(ty, literal)| matches!(literal, Literal::Scalars(limbs) if is_nan(ctx, *ty, limbs)))
    }

    /// Whether `other`, which has the same type, is the same value.
    pub fn is_equal(&self, ctx: &Context, other: &Self) -> bool {
        self.elements.iter().zip(&other.elements).all(|((ty, left), (_, right))| match (left, right) {
            (Literal::Scalars(left), Literal::Scalars(right)) => is_same_number(ctx, *ty, left, right),
            (Literal::Address(left), Literal::Address(right)) => normalize_address(left) == normalize_address(right),
            _ => false,
        })
    }

    /// Whether the entry function of `interpreter`, whose return type is this value's type, has returned this value.
    pub fn is_result_of(&self, ctx: &Context, interpreter: &Interpreter) -> bool {
        let mut remaining = interpreter.get_result();
        self.elements.iter().all(|(ty, literal)| match literal {
            Literal::Scalars(expected) => {
                remaining.split_off(..expected.len()).is_some_and(|actual| is_same_number(ctx, *ty, expected, actual))
            }
            Literal::Address(expected) => remaining.split_off(..1).is_some_and(|actual| {
                normalize_address(&interpreter.show_number(ctx, *ty, actual)) == normalize_address(expected)
            }),
        })
    }
}

fn is_same_number(ctx: &Context, ty: TypeId, left: &[Scalar], right: &[Scalar]) -> bool {
    let get_state = |limb: &Scalar| (limb.bits & !limb.unknown, limb.unknown, limb.is_poison());
    left.iter().map(get_state).eq(right.iter().map(get_state)) || is_nan(ctx, ty, left) && is_nan(ctx, ty, right)
}

fn is_nan(ctx: &Context, ty: TypeId, limbs: &[Scalar]) -> bool {
    match ctx.types[ty] {
        Type::Float(kind) if limbs.iter().all(|limb| limb.unknown == 0) => {
            float::class(kind, float::join_limbs(kind, limbs)) & float::NAN_CLASSES != 0
        }
        _ => false,
    }
}

/// `text` without spaces, a zero offset, and the arrow with which a run prints a pointer.
fn normalize_address(text: &str) -> String {
    let compact: String = text.chars().filter(|&c| c != '→' && !c.is_whitespace()).collect();
    compact.strip_suffix("+0").unwrap_or(&compact).to_owned()
}
