//! A function with all that its instructions refer to.

use phiddle_ir::{AttrKind, AttrValue, Body, Call, ConstKind, Context, GlobalId, Intrinsic, Module, TypeId, Value};

/// One version of a function in its module.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct FunctionView<'a> {
    pub ctx: &'a Context,
    pub module: &'a Module,
    pub function: GlobalId,
    pub body: &'a Body,
}

impl FunctionView<'_> {
    /// The type of a value.
    pub fn type_of(&self, value: Value) -> TypeId {
        self.body.type_of(self.ctx, value)
    }

    /// The constant that is in every lane.
    pub fn get_splat(&self, value: Value) -> Option<ConstKind> {
        let constants = &self.ctx.constants;
        let lanes = constants.operands(value.as_const()?);
        match constants[value.as_const()?].kind {
            ConstKind::Splat(_) | ConstKind::Aggregate(_) => {
                lanes.first().filter(|&first| lanes.iter().all(|lane| lane == first)).map(|&lane| constants[lane].kind)
            }
            kind => Some(kind),
        }
    }

    /// The integer that is in every lane, read as signed. A null pointer counts as 0.
    pub fn get_splat_int(&self, value: Value) -> Option<i64> {
        match self.get_splat(value)? {
            ConstKind::Int(number) => Some(number),
            ConstKind::Zero | ConstKind::Null => Some(0),
            _ => None,
        }
    }

    /// The width of an integer's lanes.
    pub fn get_lane_width(&self, value: Value) -> Option<u32> {
        let types = &self.ctx.types;
        types.int_bits(types.scalar(self.type_of(value)))
    }

    /// The argument of an attribute of the function, if it has that attribute.
    pub fn function_attr(&self, kind: AttrKind) -> Option<AttrValue> {
        let function = self.module.global(self.function)?.function()?;
        self.module.function_attr(self.ctx, function.attrs.function, kind)
    }

    /// The argument of an attribute of a parameter, if it has that attribute.
    pub fn param_attr(&self, index: usize, kind: AttrKind) -> Option<AttrValue> {
        let function = self.module.global(self.function)?.function()?;
        self.ctx.attr(self.ctx.param_attrs(&function.attrs, index), kind)
    }

    /// Whether `call` names an `llvm.` function that is not in this build's table, so that its attributes are unknown.
    pub fn is_unknown_intrinsic(&self, call: Call<'_>) -> bool {
        self.ctx
            .intrinsic_name(call.callee)
            .is_some_and(|name| str::from_utf8(name).ok().and_then(Intrinsic::find).is_none())
    }

    /// How many bytes a store of this type writes, unless that depends on `vscale`.
    pub fn stored_size(&self, ty: TypeId) -> Option<u64> {
        Some(self.size(ty)?.stored())
    }

    /// The size and alignment of a type, unless it has none or they depend on `vscale`.
    pub fn size(&self, ty: TypeId) -> Option<phiddle_ir::Size> {
        self.module.info.data_layout.size(&self.ctx.types, ty).filter(|_| !self.ctx.types.traits(ty).is_scalable)
    }
}
