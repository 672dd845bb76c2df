//! What attributes, metadata and fast-math flags require of a value.

use num_bigint::BigInt;
use phiddle_ir::{Attr, AttrKind, AttrValue, Body, ConstId, Context, Flags, Inst, InstId, Md, Opcode, Type, TypeId};
use phiddle_text::count;

use super::{ExecResult, Interpreter};
use crate::memory::Kind;
use crate::semantics::{Number, bytes, float};
use crate::type_layout::Leaf;
use crate::value::has_undefined_bits;
use crate::{Cause, Scalar};

/// A requirement on a value. A violation of one of the first four makes poison, and of the others is undefined behaviour.
#[derive(Clone, Debug)]
pub(super) enum Constraint {
    NonNull,
    Align(u64),
    /// Half-open ranges, which may wrap.
    Range(Vec<[ConstId; 2]>),
    /// The excluded classes, as a mask of `llvm.is.fpclass`, and the cause to give the poison.
    NoFpClass(u64, Cause),
    NoUndef,
    Dereferenceable {
        byte_count: u64,
        may_be_null: bool,
    },
}

impl Constraint {
    pub fn from_attr(attr: &Attr) -> Option<Self> {
        Some(match (attr.kind, attr.value) {
            (AttrKind::NonNull, _) => Self::NonNull,
            (AttrKind::NoUndef, _) => Self::NoUndef,
            (AttrKind::Align, AttrValue::Int(align)) => Self::Align(align),
            (AttrKind::Range, AttrValue::Range(low, high)) => Self::Range(vec![[low, high]]),
            (AttrKind::NoFpClass, AttrValue::Args(classes, _)) => Self::NoFpClass(classes, Cause::ExcludedClass),
            (kind @ (AttrKind::Dereferenceable | AttrKind::DereferenceableOrNull), AttrValue::Int(byte_count)) => {
                Self::Dereferenceable { byte_count, may_be_null: kind != AttrKind::Dereferenceable }
            }
            _ => return None,
        })
    }

    /// The constraints of `nnan` and `ninf`, if `flags` has them.
    pub fn from_flags(flags: Flags) -> impl Iterator<Item = Self> {
        [(Flags::NNAN, float::NAN_CLASSES, Cause::NotANumber), (Flags::NINF, float::INFINITE_CLASSES, Cause::Infinite)]
            .into_iter()
            .filter(move |row| flags.contains(row.0))
            .map(|(_, classes, cause)| Self::NoFpClass(classes, cause))
    }

    /// The constraints that the metadata of `inst` puts on its result.
    pub fn from_metadata(ctx: &Context, inst: &Inst) -> impl Iterator<Item = Self> {
        let (op, ty) = (inst.op, ctx.types.scalar(inst.ty));
        ctx.metadata.attachments(inst.attachments).iter().filter_map(move |attachment| {
            let elements = ctx.metadata.elements(attachment.node);
            let constants = elements.filter_map(|element| if let Md::Const(it) = element { Some(it) } else { None });
            let number = constants.clone().next().and_then(|first| ctx.as_unsigned(first.into()));
            Some(match &ctx.symbols[attachment.kind] {
                b"range" if ctx.types.is_int(ty) && (op == Opcode::Load || op.is_call()) => {
                    Self::Range(constants.collect::<Vec<_>>().as_chunks().0.to_vec())
                }
                kind @ (b"dereferenceable" | b"dereferenceable_or_null") if ctx.types.is_ptr(inst.ty) => {
                    Self::Dereferenceable { byte_count: number?, may_be_null: kind.ends_with(b"null") }
                }
                _ if op != Opcode::Load => return None,
                b"nonnull" => Self::NonNull,
                b"align" => Self::Align(number?),
                b"nofpclass" => Self::NoFpClass(number?, Cause::ExcludedClass),
                b"noundef" => Self::NoUndef,
                _ => return None,
            })
        })
    }

    /// Whether a fully defined value can violate it.
    pub fn affects_defined_values(&self) -> bool {
        !matches!(self, Self::NoUndef)
    }
}

/// Whether the metadata of the instruction `inst` constrains its result.
pub(super) fn has_constraints(ctx: &Context, body: &Body, inst: InstId) -> bool {
    Constraint::from_metadata(ctx, &body[inst]).next().is_some()
}

/// Whether the integer with the words `limbs` lies in one of `ranges`.
fn is_in_ranges(ctx: &Context, ranges: &[[ConstId; 2]], width: u32, limbs: &[Scalar]) -> bool {
    if let [limb] = limbs {
        let bounds = |range: &[ConstId; 2]| range.map(|bound| ctx.as_unsigned(bound.into()).unwrap_or(0));
        return ranges.iter().map(bounds).any(|[low, high]| limb.bits.wrapping_sub(low) < high.wrapping_sub(low));
    }
    let number = BigInt::from_limbs(limbs.iter().map(|limb| limb.bits));
    let bounds = |range: &[ConstId; 2]| range.map(|bound| ctx.constants.as_big_int(bound).unwrap_or_default());
    ranges.iter().map(bounds).any(|[low, high]| (&number - &low).wrap(width) < (high - low).wrap(width))
}

impl Interpreter {
    /// Applies `constraints` to `value`. `subject` names the value in a report, as in "argument".
    pub(super) fn apply_constraints(
        &mut self,
        ctx: &Context,
        constraints: &[Constraint],
        (ty, value): (TypeId, &mut [Scalar]),
        subject: &str,
    ) -> ExecResult {
        for constraint in constraints {
            match *constraint {
                Constraint::NonNull => {
                    self.poison_lanes(ctx, (ty, value), Cause::ConstraintViolated, |_, it| it[0].bits == 0)?
                }
                Constraint::Align(align) => {
                    self.poison_lanes(ctx, (ty, value), Cause::ConstraintViolated, |_, it| {
                        !it[0].bits.is_multiple_of(align)
                    })?;
                }
                Constraint::Range(ref ranges) => {
                    self.charge_scalars(2 * ranges.len() * value.len());
                    let is_outside = |width, lane: &[Scalar]| !is_in_ranges(ctx, ranges, width, lane);
                    self.poison_lanes(ctx, (ty, value), Cause::ConstraintViolated, is_outside)?;
                }
                Constraint::NoFpClass(classes, cause) => {
                    if let Some(kind) = float::find_format(ctx, ty) {
                        let is_excluded =
                            |_, lane: &[Scalar]| float::class(kind, float::join_limbs(kind, lane)) & classes != 0;
                        self.poison_lanes(ctx, (ty, value), cause, is_excluded)?;
                    }
                }
                Constraint::NoUndef | Constraint::Dereferenceable { .. } => {}
            }
        }
        let is_defined = value.iter().all(|scalar| scalar.unknown == 0);
        for constraint in constraints {
            match *constraint {
                Constraint::NoUndef if !is_defined => {
                    let action = match subject {
                        "load" => "`load` with `!noundef` reads".into(),
                        _ => format!("a `noundef` {subject} is"),
                    };
                    self.require_known(value, &action)?;
                }
                Constraint::Dereferenceable { .. } if !is_defined => {
                    self.require_known(value, &format!("a `dereferenceable` {subject} is"))?;
                }
                Constraint::Dereferenceable { byte_count, may_be_null } if !(may_be_null && value[0].bits == 0) => {
                    self.require_dereferenceable(ctx, (ty, value[0]), byte_count, subject)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Makes poison of each defined lane of `value` for which `is_violation`, given its width and its words, is true.
    fn poison_lanes(
        &mut self,
        ctx: &Context,
        (ty, value): (TypeId, &mut [Scalar]),
        cause: Cause,
        is_violation: impl Fn(u32, &[Scalar]) -> bool,
    ) -> ExecResult {
        let element = float::find_format(ctx, ty).map_or(ty, |kind| kind.ty());
        let leaf = Leaf { lanes: 1, ..self.layouts.leaf(ctx, element)? };
        // Undefined bits could violate the constraint, and are taken not to.
        self.observation.has_chosen |= has_undefined_bits(value);
        for lane in value.chunks_mut(leaf.limbs()) {
            if lane.iter().all(|limb| limb.unknown == 0) && is_violation(leaf.width, lane) {
                bytes::taint(leaf, self.here().because(cause), lane);
            }
        }
        Ok(())
    }

    /// Reports unless `byte_count` bytes at `pointer` can be loaded without undefined behaviour.
    pub(super) fn require_dereferenceable(
        &mut self,
        ctx: &Context,
        (ty, pointer): (TypeId, Scalar),
        byte_count: u64,
        subject: &str,
    ) -> ExecResult {
        let id = self.memory.find_owner(pointer.bits);
        let object = &self.memory.objects[id];
        let is_own = pointer.get_provenance().get_stray_object().is_none_or(|base| base == id);
        let is_dereferenceable = match object.kind {
            Kind::External(_) | Kind::Function(_) => true,
            // The library's `FILE` objects have no content here.
            Kind::Runtime(_) if object.size == 0 => true,
            Kind::Nothing => self.is_null_valid(ctx, ty),
            _ => is_own && object.spans(pointer.bits, byte_count) && (object.is_alive || self.is_dormant(id)),
        };
        if is_dereferenceable || byte_count == 0 {
            return Ok(());
        }
        self.undefined_by(|interpreter| {
            let (reason, blame) = interpreter.explain_invalid_access(ctx, pointer, byte_count, "load");
            let size = count(byte_count, "byte");
            (format!("a `dereferenceable` {subject} does not point to {size} of live memory: {reason}"), blame)
        })
    }

    /// Whether the address 0 of the pointer type `ty` may hold an object in the current function.
    pub(super) fn is_null_valid(&self, ctx: &Context, ty: TypeId) -> bool {
        let function = self.location_at(self.pc).map(|place| self.attrs_of(place.function).function);
        !matches!(ctx.types[ctx.types.scalar(ty)], Type::Ptr(0))
            || function.is_some_and(|set| self.module.function_attr(ctx, set, AttrKind::NullPointerIsValid).is_some())
    }
}
