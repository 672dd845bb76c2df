//! Inputs to try: the edges of each type, the constants that the functions mention, and seeded random ones.

use num_bigint::BigInt;
use phiddle_analysis::FunctionView;
use phiddle_interpreter::Interpreter;
use phiddle_interpreter::semantics::{Number, float};
use phiddle_ir::{AttrKind, AttrValue, Context, Type, TypeId};

use crate::encode::lane_types;

/// A pointer to memory whose words differ from each other.
pub(crate) const BUFFER: &str = "i32[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16]";

/// The size of the smallest buffer that an input has, which is [`BUFFER`].
pub(crate) const MIN_BUFFER_BYTES: u64 = 64;

const FLOATS: [f64; 12] =
    [0.0, -0.0, 1.0, -1.0, f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 0.1, 2.5, -1e10, 1e-40, 3e38];

/// The text of the integer or the floating-point number with these bits.
pub(crate) fn number_text(ctx: &Context, ty: TypeId, bits: &BigInt) -> String {
    match ctx.types[ty] {
        Type::Int(1) => (!Number::is_zero(bits)).to_string(),
        Type::Int(width) => bits.clone().wrap(width).signed(width).to_string(),
        Type::Float(kind) => format!("{:?}", float::to_f64(kind, bits.try_into().unwrap_or(0))),
        _ => "null".to_owned(),
    }
}

/// The text of a value with these lanes.
pub(crate) fn joined(ctx: &Context, ty: TypeId, lanes: Vec<String>) -> String {
    match (ctx.types.lanes(ty), ctx.types.is_aggregate(ty)) {
        (Some(_), _) => format!("<{}>", lanes.join(", ")),
        (_, true) => format!("{{{}}}", lanes.join(", ")),
        _ => lanes.concat(),
    }
}

pub(crate) struct Inputs<'a> {
    scope: FunctionView<'a>,
    random: fastrand::Rng,
    constants: Vec<i64>,
}

impl<'a> Inputs<'a> {
    pub fn new(scopes: [FunctionView<'a>; 2]) -> Self {
        let constants = |scope: FunctionView<'a>| {
            scope.body.operand_pool.iter().filter_map(move |&operand| scope.ctx.as_int(operand))
        };
        Self {
            scope: scopes[0],
            random: fastrand::Rng::with_seed(1),
            constants: scopes.into_iter().flat_map(constants).collect(),
        }
    }

    pub fn next(&mut self) -> Vec<String> {
        let FunctionView { ctx, module, function, body } = self.scope;
        let count = if Interpreter::takes_argv(ctx, module, function) { 0 } else { body.params.len() };
        // Small numbers throughout keep loops short and indices in bounds.
        let is_tame = self.random.u8(..3) == 0;
        let argument = |index: usize| match lane_types(ctx, body.params[index].ty).unwrap_or_default()[..] {
            [ty] if ctx.types.is_ptr(body.params[index].ty) => self.pointer(index, ty),
            ref lanes => joined(ctx, body.params[index].ty, lanes.iter().map(|&ty| self.lane(ty, is_tame)).collect()),
        };
        (0..count).map(argument).collect()
    }

    fn pointer(&mut self, index: usize, ty: TypeId) -> String {
        let earlier = self.scope.body.params[..index].iter().position(|param| param.ty == ty);
        match (self.random.u8(..16), earlier) {
            (0, _) => "null".to_owned(),
            (1, _) => "poison".to_owned(),
            (2..5, Some(earlier)) => format!("={}", earlier + 1),
            (5..8, _) => "zeros".to_owned(),
            (8..12, _) => {
                format!("i8[{}]", (0..256).map(|_| self.random.i8(..).to_string()).collect::<Vec<_>>().join(", "))
            }
            _ => format!("i32[{}]", (0..64).map(|_| self.random.i8(-4..12).to_string()).collect::<Vec<_>>().join(", ")),
        }
    }

    fn lane(&mut self, ty: TypeId, is_tame: bool) -> String {
        let (ctx, random) = (self.scope.ctx, &mut self.random);
        let width = match ctx.types[ty] {
            _ if !is_tame && random.u8(..24) == 0 => return "poison".to_owned(),
            Type::Int(width) => width,
            Type::Float(_) if random.bool() => return format!("{:?}", FLOATS[random.usize(..FLOATS.len())]),
            Type::Float(_) => return format!("{:?}", f64::from(random.i32(..)) / f64::from(random.u16(1..))),
            _ => return "null".to_owned(),
        };
        let near = match random.u8(..6) {
            _ if is_tame => BigInt::from(random.u8(1..10)),
            0 | 1 => BigInt::ZERO,
            2 => BigInt::from(1) << (width - 1),
            3 if !self.constants.is_empty() => self.constants[random.usize(..self.constants.len())].into(),
            4 => BigInt::from(1) << random.u32(..width),
            _ => BigInt::from_limbs((0..width.min(4096).div_ceil(64)).map(|_| random.u64(..))),
        };
        number_text(ctx, ty, &(near + random.i8(-1..=1)).wrap(width))
    }
}

/// Whether one argument is the same pointer as another.
pub(crate) fn has_shared_buffer(arguments: &[String]) -> bool {
    arguments.iter().any(|argument| argument.starts_with('='))
}

/// How many bytes the attributes of parameter `index` promise at its address, if any.
pub(crate) fn get_required_bytes(scope: FunctionView<'_>, index: usize) -> Option<u64> {
    use AttrKind::*;
    let get_bytes = |kind| match scope.param_attr(index, kind)? {
        AttrValue::Int(byte_count) => Some(byte_count),
        AttrValue::Type(ty) => Some(scope.size(ty).map_or(u64::MAX, |size| size.stride())),
        _ => Some(u64::MAX),
    };
    [Dereferenceable, DereferenceableOrNull, ByRef, ByVal, SRet].into_iter().filter_map(get_bytes).max()
}

/// Whether `arguments` keep the promises of the parameters that the interpreter does not check.
pub(crate) fn are_allowed(scope: FunctionView<'_>, arguments: &[String]) -> bool {
    use AttrKind::*;
    let is_shared = has_shared_buffer(arguments);
    arguments.iter().enumerate().all(|(index, argument)| {
        let is_exclusive = [NoAlias, ByVal, SRet].into_iter().any(|kind| scope.param_attr(index, kind).is_some());
        let is_buffer = argument.ends_with(']') || argument == "zeros";
        !(is_shared && is_exclusive) && (is_buffer || get_required_bytes(scope, index).is_none())
    })
}
