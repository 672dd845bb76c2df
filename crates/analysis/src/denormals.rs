//! How a function treats subnormal floating-point numbers (LangRef, `denormal_fpenv` and `"denormal-fp-math"`).

use phiddle_ir::{AttrKind, AttrValue, FloatKind};

use crate::FunctionView;

/// What happens to a subnormal operand or result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DenormalKind {
    /// It is kept.
    #[default]
    Ieee,
    /// It becomes a zero of the same sign.
    PreserveSign,
    /// It becomes +0.0.
    PositiveZero,
    /// The floating-point environment decides at run time.
    Dynamic,
}

/// The treatment of the subnormal numbers of one format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DenormalMode {
    /// For results, which may be flushed.
    pub output: DenormalKind,
    /// For operands, which must be flushed.
    pub input: DenormalKind,
}

impl DenormalMode {
    /// The mode in the low four bits of the argument of `denormal_fpenv`.
    fn decode(bits: u64) -> Self {
        use DenormalKind::*;
        let [output, input] =
            [bits, bits >> 2].map(|bits| [Ieee, PreserveSign, PositiveZero, Dynamic][bits as usize & 3]);
        Self { output, input }
    }

    /// Parses `output[,input]`. An unknown word is taken as `dynamic`.
    fn parse(text: &[u8]) -> Self {
        let mut kinds = text.split(|&byte| byte == b',').map(|word| match word {
            b"" | b"ieee" => DenormalKind::Ieee,
            b"preserve-sign" => DenormalKind::PreserveSign,
            b"positive-zero" => DenormalKind::PositiveZero,
            _ => DenormalKind::Dynamic,
        });
        let output = kinds.next().unwrap_or_default();
        Self { output, input: kinds.next().unwrap_or(output) }
    }
}

/// A function's modes for all formats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DenormalEnvironment {
    default: DenormalMode,
    float: DenormalMode,
}

impl DenormalEnvironment {
    /// The environment that the attributes of `scope`'s function declare.
    pub fn of(scope: FunctionView<'_>) -> Self {
        let FunctionView { ctx, module, function, .. } = scope;
        let attrs = module.global(function).and_then(|global| global.function()).map(|it| it.attrs.function);
        let (mut default, mut float) = (DenormalMode::default(), None);
        for attr in module.function_attrs(ctx, attrs.unwrap_or_default()) {
            if let (AttrKind::DenormalFpEnv, AttrValue::Args(modes, _)) = (attr.kind, attr.value) {
                (default, float) = (DenormalMode::decode(modes), Some(DenormalMode::decode(modes >> 4)));
            } else if let AttrValue::Pair(key, value) = attr.value {
                match &ctx.symbols[key] {
                    b"denormal-fp-math" => default = DenormalMode::parse(&ctx.symbols[value]),
                    b"denormal-fp-math-f32" => float = Some(DenormalMode::parse(&ctx.symbols[value])),
                    _ => {}
                }
            }
        }
        Self { default, float: float.unwrap_or(default) }
    }

    /// Whether subnormal numbers of every format are kept.
    pub fn is_ieee(self) -> bool {
        self == Self::default()
    }

    /// The mode for numbers of the format `kind`.
    pub fn get_mode(self, kind: FloatKind) -> DenormalMode {
        if kind == FloatKind::Float { self.float } else { self.default }
    }
}
