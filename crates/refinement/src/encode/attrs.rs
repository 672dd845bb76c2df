//! Attributes. Those that constrain one value are encoded. The others are only compared: the target may make no
//! promise that the source does not, and both must have the same interface.

use std::collections::BTreeSet;

use phiddle_analysis::{Effects, FunctionView};
use phiddle_ir::{Attr, AttrKind, AttrList, AttrSet, AttrValue, ConstId, Opcode, TypeId, Value};

use super::{Encoded, Encoder, Lane, floats, lane, lane_types, unsupported};
use crate::access_attrs::{find_forbidding_attr, list_pointer_bases};
use crate::classify::{
    AttrClass, AttrPosition, IntrinsicClass, classify_attr, classify_intrinsic, format_attr, get_header_attrs,
    list_attrs,
};
use crate::cut_points::CutPlacement;
use crate::terms::{FALSE, TRUE, Term};

/// The attributes of a function or a call that are not encoded, in a form that compares between modules.
#[derive(Default)]
pub(super) struct UnencodedAttrs {
    pub promises: BTreeSet<String>,
    pub interface: BTreeSet<String>,
    /// Whether a promise limits what may be read.
    pub limits_reads: bool,
    /// Whether a promise is about what is done with a value, as `captures` is.
    pub follows_values: bool,
    pub is_convergent: bool,
    pub has_byval: bool,
}

impl UnencodedAttrs {
    /// An attribute that keeps `target` from refining these.
    pub fn find_mismatch<'a>(&'a self, target: &'a UnencodedAttrs) -> Option<&'a String> {
        let added = target.promises.difference(&self.promises);
        added.chain(target.interface.symmetric_difference(&self.interface)).next()
    }

    /// With `is_inert`, the function touches no memory and calls nothing, so it keeps most promises by itself.
    pub fn add(&mut self, scope: FunctionView<'_>, list: AttrList, is_inert: bool) -> Encoded<()> {
        use AttrKind::*;
        for (position, attr) in list_attrs(scope, list) {
            let has = |kind| match position {
                AttrPosition::Param(index) => scope.ctx.attr(scope.ctx.param_attrs(&list, index), kind).is_some(),
                _ => false,
            };
            let is_about_accesses = position == AttrPosition::Function
                || position != AttrPosition::Result && matches!(attr.kind, ReadNone | ReadOnly | WriteOnly | NoAlias);
            let text = || format_attr(scope, position, attr);
            self.is_convergent |= attr.kind == Convergent;
            self.has_byval |= attr.kind == ByVal;
            match classify_attr(scope.ctx, attr) {
                AttrClass::Unsupported => return unsupported(&text()),
                // Beside `byval`, it is the alignment of the copy.
                AttrClass::Value if attr.kind == Align && has(ByVal) => _ = self.interface.insert(text()),
                AttrClass::Interface | AttrClass::FloatMode => _ = self.interface.insert(text()),
                AttrClass::Hint | AttrClass::Value => {}
                AttrClass::Promise if attr.kind == NoReturn => {}
                AttrClass::Control if is_inert => {}
                AttrClass::Memory if is_inert && is_about_accesses => {}
                class => {
                    self.limits_reads |= class == AttrClass::Memory && !matches!(attr.kind, Captures | NoCapture);
                    self.follows_values |= class == AttrClass::Memory || position != AttrPosition::Function;
                    self.promises.insert(text());
                }
            }
        }
        Ok(())
    }
}

/// Whether the function of `scope`, or a call in it, has a promise about what is done with a value.
pub(crate) fn has_value_promises(scope: FunctionView<'_>) -> bool {
    let calls = scope.body.inst_ids().filter(|&inst| classify_intrinsic(scope, inst).is_none());
    let call_lists = calls.filter_map(|inst| scope.body.call(inst)).flat_map(|call| {
        let callee = scope.ctx.as_global(call.callee).and_then(|it| scope.module.global(it)?.function());
        [call.site.attrs, callee.map(|it| it.attrs).unwrap_or_default()]
    });
    call_lists.chain([get_header_attrs(scope)]).any(|list| {
        let mut attrs = UnencodedAttrs::default();
        attrs.add(scope, list, false).is_err() || attrs.follows_values
    })
}

impl Encoder<'_> {
    /// Encodes the header: the attributes of the function, and its parameters.
    pub(super) fn enter(&mut self) -> Encoded<()> {
        let (scope, attrs) = (self.scope, get_header_attrs(self.scope));
        let function = scope.module.global(scope.function).and_then(|global| global.function());
        if function.is_some_and(|it| it.gc.is_some() || it.prefix.is_some() || it.prologue.is_some()) {
            return unsupported("`gc`, `prefix` and `prologue`");
        }
        let is_inert = |inst| match classify_intrinsic(scope, inst) {
            Some((class, _)) => !matches!(class, IntrinsicClass::Transfer | IntrinsicClass::Trap),
            None => {
                let effects = Effects::of(scope, inst);
                !(effects.reads || effects.writes || effects.may_stop() || scope.body[inst].op.is_call())
            }
        };
        // A loop can break `willreturn` and `mustprogress` without any effect.
        self.encoded.attrs.add(scope, attrs, self.plan.is_none() && scope.body.inst_ids().all(is_inert))?;
        let convention = function.map(|it| it.convention).filter(|it| it.0 != 0);
        self.encoded.attrs.interface.extend(convention.map(|it| match it.name() {
            Some(name) => format!("`{name}`"),
            None => format!("`cc {}`", it.0),
        }));
        if self.plan.is_none_or(|plan| plan.placement != CutPlacement::Branches) {
            self.load_constants();
        }
        for (index, lanes) in self.env.arguments(self.get_role())?.into_iter().enumerate() {
            let lanes =
                self.apply_attrs(&[scope.ctx.param_attrs(&attrs, index)], (scope.body.params[index].ty, lanes))?;
            self.params.push(lanes);
        }
        Ok(())
    }

    pub(super) fn leave(&mut self, value: Option<Value>) -> Encoded<()> {
        let lanes = value.map_or(Ok(Vec::new()), |value| self.value(value))?;
        let ty = value.map_or(TypeId::VOID, |value| self.scope.type_of(value));
        let lanes = self.apply_attrs(&[get_header_attrs(self.scope).result], (ty, lanes))?;
        if self.scope.function_attr(AttrKind::NoReturn).is_some() {
            self.undefined_if(TRUE);
        }
        self.encoded.result = lane::merge(self.t, self.here, lanes, std::mem::take(&mut self.encoded.result));
        self.encoded.returns = self.t.or(self.encoded.returns, self.here);
        Ok(())
    }

    /// Refuses a call of an intrinsic in the target whose `attrs` promise what the intrinsic may not keep.
    pub(super) fn check_intrinsic_attrs(&self, class: IntrinsicClass, attrs: AttrList) -> Encoded<()> {
        use IntrinsicClass::*;
        let is_pure = !matches!(class, Assume | Lifetime | Transfer | Trap);
        let is_kept = |&(position, attr): &(AttrPosition, &Attr)| match classify_attr(self.scope.ctx, attr) {
            AttrClass::Hint | AttrClass::Value | AttrClass::Control => true,
            AttrClass::Memory if class == Transfer => match (attr.kind, position) {
                (AttrKind::Captures | AttrKind::NoCapture, _) => true,
                (kind, AttrPosition::Param(1)) => kind == AttrKind::ReadOnly || !self.is_target(),
                (kind, position) => {
                    (kind, position) == (AttrKind::WriteOnly, AttrPosition::Param(0)) || !self.is_target()
                }
            },
            AttrClass::Memory => is_pure && position == AttrPosition::Function || !self.is_target(),
            AttrClass::Promise => !self.is_target(),
            AttrClass::Interface => attr.kind == AttrKind::String,
            AttrClass::FloatMode | AttrClass::Unsupported => false,
        };
        match list_attrs(self.scope, attrs).find(|it| !is_kept(it)) {
            Some((position, attr)) => {
                unsupported(&format!("{} in a call of an intrinsic", format_attr(self.scope, position, attr)))
            }
            None => Ok(()),
        }
    }

    /// Refuses an access of the target through `pointer` that its own header may forbid. That the source accesses the
    /// same bytes is not enough, since it may do so through another pointer, or ignore what it reads.
    pub(super) fn check_access_attrs(&self, pointer: Value, writes: bool) -> Encoded<()> {
        let scope = self.scope;
        let bases = if self.is_target() { list_pointer_bases(scope, self.aliasing, pointer) } else { Vec::new() };
        match bases.into_iter().find_map(|base| find_forbidding_attr(scope, base, writes)) {
            Some((position, attr)) => {
                unsupported(&format!("an access that {} may forbid", format_attr(scope, position, attr)))
            }
            None => Ok(()),
        }
    }

    /// Makes poison of each lane for which `holds` is false, as it may be for some value of `undef`.
    pub(super) fn require(&self, lanes: &mut [Lane], holds: impl Fn(Term) -> Term) {
        for lane in lanes {
            let sampled = self.expand_undef(*lane);
            match holds(sampled.bits) {
                TRUE => {}
                condition => *lane = sampled.poisoned(self.t, self.t.not(condition)),
            }
        }
    }

    pub(super) fn require_range(&mut self, lanes: &mut [Lane], bounds: &[ConstId]) -> Encoded<()> {
        let (t, env) = (self.t, self.env);
        let bound = |&bound: &ConstId| env.check_budget().and_then(|()| Ok(self.lane(bound.into())?.bits));
        let bounds = bounds.iter().map(bound).collect::<Encoded<Vec<_>>>()?;
        let is_in =
            |bits, &[low, high]: &[Term; 2]| t.below(t.apply(Opcode::Sub, bits, low), t.apply(Opcode::Sub, high, low));
        let pairs = || bounds.as_chunks().0.iter().take_while(|_| !env.is_spent());
        self.require(lanes, |bits| t.any(pairs().map(|pair| is_in(bits, pair))));
        Ok(())
    }

    /// Makes the behaviour undefined unless `byte_count` bytes can be loaded from `lane`, or it is an allowed null.
    pub(super) fn require_dereferenceable(&mut self, lane: &mut Lane, byte_count: u64, allows_null: bool) {
        let (t, env, pointer) = (self.t, self.env, self.require_well_defined(*lane));
        let fits = byte_count.checked_shr(env.word).unwrap_or(0) == 0;
        let is_inside = if fits { env.holds(pointer, t.int(env.word, byte_count)) } else { FALSE };
        // A stack object can be loaded from outside its lifetime too.
        let block = env.block(pointer);
        let is_alive = t.or(env.is_at_least(super::env::Kind::Escaped, block), env.is_alive(&self.encoded.log, block));
        // The attribute of a parameter holds at the entry. By a cut point, a call may have freed the object.
        let is_parameter = self.params.len() < self.scope.body.params.len();
        let is_alive = if is_parameter && env.is_resumed { TRUE } else { is_alive };
        let is_null = if allows_null { t.is(env.address(pointer), 0) } else { FALSE };
        self.undefined_if(t.not(t.or(t.and(is_inside, is_alive), is_null)));
        *lane = Lane::plain(pointer);
    }

    /// Applies the attributes that `sets` give one value of type `ty`. Poison from one set counts for `noundef` in any.
    pub(super) fn apply_attrs(&mut self, sets: &[AttrSet], (ty, mut lanes): (TypeId, Vec<Lane>)) -> Encoded<Vec<Lane>> {
        let (t, env, ctx) = (self.t, self.env, self.scope.ctx);
        let attrs = || sets.iter().flat_map(|&set| &ctx.attrs[set]);
        let is_copied = attrs().any(|attr| attr.kind == AttrKind::ByVal);
        for attr in attrs() {
            match (attr.kind, attr.value) {
                (AttrKind::NonNull, _) => self.require(&mut lanes, |bits| t.not(t.is(env.address(bits), 0))),
                (AttrKind::Align, AttrValue::Int(align)) if !is_copied => {
                    self.require(&mut lanes, |bits| env.is_aligned(bits, align));
                }
                (AttrKind::Range, AttrValue::Range(low, high)) => self.require_range(&mut lanes, &[low, high])?,
                (AttrKind::NoFpClass, AttrValue::Args(mask, _)) => {
                    for (lane, lane_type) in lanes.chunks_mut(1).zip(lane_types(ctx, ty).unwrap_or_default()) {
                        let Some(kind) = self.get_format(lane_type)? else { return unsupported("this `nofpclass`") };
                        self.require(lane, |bits| t.not(floats::is_in_class(t, kind, bits, mask)));
                    }
                }
                _ => {}
            }
        }
        for attr in attrs() {
            for lane in &mut lanes {
                match (attr.kind, attr.value) {
                    (AttrKind::NoUndef, _) => *lane = Lane::plain(self.require_well_defined(*lane)),
                    (AttrKind::Dereferenceable | AttrKind::DereferenceableOrNull, AttrValue::Int(byte_count)) => {
                        self.require_dereferenceable(lane, byte_count, attr.kind != AttrKind::Dereferenceable);
                    }
                    _ => {}
                }
            }
        }
        Ok(lanes)
    }
}
