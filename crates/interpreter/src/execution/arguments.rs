//! The arguments that a person types for the first function.

use phiddle_ir::{Context, FloatKind, GlobalId, TypeId};
use phiddle_text::{Printer, count};

use super::Interpreter;
use crate::Scalar;
use crate::memory::Kind;
use crate::value_parser::{Literal, Overflow, parse_value, split_flat_list};

const TOO_LARGE: &str = "the arguments exceed the memory limit";

impl Interpreter {
    /// Whether a function is C's `main`, with `argc` and `argv`.
    pub fn takes_argv(ctx: &Context, module: &phiddle_ir::Module, function: GlobalId) -> bool {
        let types: Vec<TypeId> =
            module.body(function).iter().flat_map(|body| &body.params).map(|param| param.ty).collect();
        ctx.global_name(function) == b"main"
            && matches!(types[..], [TypeId::I32, TypeId::PTR] | [TypeId::I32, TypeId::PTR, TypeId::PTR])
    }

    pub(super) fn entry_arguments(&mut self, ctx: &Context, entry: GlobalId) -> Result<Vec<Scalar>, String> {
        let (texts, name) = (self.options.arguments.clone(), self.global_name(ctx, entry));
        let types: Vec<TypeId> =
            self.module.body(entry).iter().flat_map(|body| &body.params).map(|param| param.ty).collect();
        if Self::takes_argv(ctx, &self.module, entry) {
            let mut list = ["main".to_owned()]
                .iter()
                .chain(&texts)
                .map(|text| self.string(text))
                .collect::<Result<Vec<_>, _>>()?;
            list.push(Scalar::known(0));
            let (argc, argv) = (list.len() as u64 - 1, self.buffer(ctx, TypeId::PTR, &list)?);
            let environment = self.buffer(ctx, TypeId::PTR, &[Scalar::known(0)])?;
            return Ok([Scalar::known(argc), argv, environment][..types.len()].to_vec());
        }
        if texts.len() != types.len() {
            let listed: Vec<_> = types.iter().map(|&ty| Printer::type_text(ctx, ty)).collect();
            return Err(format!(
                "`{name}({})` takes {}, and {} given",
                listed.join(", "),
                count(types.len(), "argument"),
                if texts.len() == 1 { "1 is".into() } else { format!("{} are", texts.len()) }
            ));
        }
        let mut values: Vec<Vec<Scalar>> = Vec::new();
        for (text, &ty) in texts.iter().zip(&types) {
            // `=1` is the same as the first argument.
            let earlier = text.trim().strip_prefix('=').and_then(|number| number.parse::<usize>().ok()?.checked_sub(1));
            let same = earlier.filter(|&at| at < values.len() && types[at] == ty).map(|at| values[at].clone());
            values.push(same.map_or_else(|| self.parse_argument(ctx, ty, text), Ok)?);
        }
        Ok(values.concat())
    }

    fn string(&mut self, text: &str) -> Result<Scalar, String> {
        let address = self.allocate_bytes(&[text.as_bytes(), b"\0"].concat(), Kind::Runtime("an argument"));
        address.map(Scalar::known).map_err(|_| TOO_LARGE.into())
    }

    /// A pointer to a new array with these elements.
    fn buffer(&mut self, ctx: &Context, ty: TypeId, elements: &[Scalar]) -> Result<Scalar, String> {
        let mut fill = || -> super::ExecResult<u64> {
            let (stride, scalars) = (self.layouts.stride(ctx, ty)?, self.layouts.of(ctx, ty)?.scalars);
            let id = self.allocate(stride * (elements.len() / scalars) as u64, 64, Kind::Runtime("an argument"))?;
            elements
                .chunks(scalars)
                .enumerate()
                .try_for_each(|(index, element)| self.write(ctx, (id, index * stride as usize), (ty, element)))?;
            Ok(self.memory.objects[id].start)
        };
        fill().map(Scalar::known).map_err(|_| TOO_LARGE.into())
    }

    fn parse_argument(&mut self, ctx: &Context, ty: TypeId, text: &str) -> Result<Vec<Scalar>, String> {
        let mut scalars = Vec::new();
        for (_, literal) in parse_value(ctx, &mut self.layouts, (ty, text), Overflow::ToInfinity)? {
            match literal {
                Literal::Scalars(limbs) => scalars.extend(limbs),
                Literal::Address(text) => scalars.push(self.allocate_argument(ctx, &text)?),
            }
        }
        Ok(scalars)
    }

    /// A pointer to the new object that `text` describes: `zeros`, an array such as `i32[1, 2]`, or else a C string.
    fn allocate_argument(&mut self, ctx: &Context, text: &str) -> Result<Scalar, String> {
        let element_types =
            [TypeId::I8, TypeId::I16, TypeId::I32, TypeId::I64, FloatKind::Float.ty(), FloatKind::Double.ty()];
        let find_type = |name: &str| element_types.into_iter().find(|&ty| Printer::type_text(ctx, ty) == name.trim());
        let array = text.strip_suffix(']').and_then(|text| text.split_once('['));
        match array.and_then(|(element, list)| Some((find_type(element)?, list))) {
            _ if text == "zeros" => self.buffer(ctx, TypeId::I64, &[Scalar::known(0); 32]),
            Some((element, list)) => {
                let elements = split_flat_list(list).map(|item| self.parse_argument(ctx, element, item));
                let elements = elements.collect::<Result<Vec<_>, _>>()?;
                self.buffer(ctx, element, &elements.concat())
            }
            None => self.string(text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(text)),
        }
    }
}
