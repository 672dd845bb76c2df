//! Calls. The callee is not looked into: the nth call of a run gives an unknown result, may write or free whatever it
//! can reach, and may never return. All of that is the same on both sides, which must therefore make the same calls.

use phiddle_analysis::Effects;
use phiddle_ir::{AttrKind, AttrList, ConstKind, Flags, InstId, Opcode};
use phiddle_text::Printer;

use super::attrs::UnencodedAttrs;
use super::env::Kind;
use super::memory::{Change, Event};
use super::{Encoded, Encoder, Lane, unsupported};
use crate::classify::{IntrinsicClass, classify_intrinsic, contains_word, has_byval_param};
use crate::terms::{FALSE, Role, Sample, TRUE, Term};

const MAX_CALLS: usize = 200;

/// The operand bundles of `llvm.assume` that only add undefined behaviour, so that the source's can be ignored.
const ASSUME_BUNDLES: &str =
    "align cold dereferenceable dereferenceable_or_null ignore nonnull noundef separate_storage";

pub(super) struct Call {
    pub when: Term,
    /// How many calls came before it.
    pub number: Term,
    /// Its type and convention, and the text of an intrinsic's name or of assembly.
    pub signature: String,
    /// The arguments, and then the callee unless that is in `signature`.
    pub operands: Vec<Lane>,
    pub attrs: UnencodedAttrs,
    pub effects: Effects,
    /// How many events the memory log had before it.
    pub log_length: usize,
}

impl Encoder<'_> {
    pub(super) fn call(&mut self, id: InstId) -> Encoded<Vec<Lane>> {
        let (scope, ctx, intrinsic) = (self.scope, self.scope.ctx, classify_intrinsic(self.scope, id));
        let Some(call) = scope.body.call(id) else { return unsupported("this call") };
        let class = intrinsic.map(|it| it.0);
        match class {
            Some(IntrinsicClass::NoOp) => return Ok(Vec::new()),
            Some(IntrinsicClass::Unsupported) => {
                let name = String::from_utf8_lossy(ctx.intrinsic_name(call.callee).unwrap_or_default());
                return unsupported(&format!("`llvm.{name}`"));
            }
            _ => {}
        }
        let may_ignore = class == Some(IntrinsicClass::Assume) && !self.is_target();
        let is_ignored = |tag| may_ignore && contains_word(ASSUME_BUNDLES, &ctx.symbols.lossy(tag));
        if !ctx.bundles[call.site.bundles].iter().all(|bundle| is_ignored(bundle.tag)) {
            return unsupported("operand bundles");
        }
        let callee = ctx.as_global(call.callee).and_then(|it| scope.module.global(it)).filter(|_| class.is_none());
        let declared = match callee.and_then(|global| Some((global.ty, global.function()?))) {
            Some((ty, function)) if ty == call.site.ty && function.convention == call.site.convention => function.attrs,
            Some(_) => return unsupported("a call whose type or calling convention is not its callee's"),
            None => AttrList::default(),
        };
        let mut attrs = UnencodedAttrs::default();
        [call.site.attrs, declared].into_iter().try_for_each(|list| attrs.add(scope, list, false))?;
        let mut values = Vec::new();
        for (index, &argument) in call.args.iter().enumerate() {
            let sets = [&call.site.attrs, &declared].map(|list| ctx.param_attrs(list, index));
            values.push(
                self.value(argument).and_then(|lanes| self.apply_attrs(&sets, (scope.type_of(argument), lanes)))?,
            );
        }
        let result = match intrinsic {
            Some((IntrinsicClass::Trap | IntrinsicClass::Uninterpreted, _)) | None => {
                self.call_opaque(id, values.concat(), attrs).and_then(|result| self.relaxed(id, result))?
            }
            Some((class, stem)) => {
                self.check_intrinsic_attrs(class, call.site.attrs)?;
                self.call_intrinsic(id, (class, stem), &values)?
            }
        };
        let result = self.apply_metadata(id, result)?;
        self.apply_attrs(&[call.site.attrs.result, declared.result], (scope.body[id].ty, result))
    }

    /// The result of an intrinsic whose meaning is encoded.
    fn call_intrinsic(
        &mut self,
        id: InstId,
        (class, stem): (IntrinsicClass, &str),
        values: &[Vec<Lane>],
    ) -> Encoded<Vec<Lane>> {
        let (t, scope, inst) = (self.t, self.scope, &self.scope.body[id]);
        let args = scope.body.call(id).map_or(&[][..], |call| call.args);
        let accesses_memory = matches!(class, IntrinsicClass::Lifetime | IntrinsicClass::Transfer);
        if accesses_memory && self.is_target() && inst.flags.intersects(Flags::TAIL | Flags::MUSTTAIL) {
            if has_byval_param(scope) {
                return unsupported("a `tail` call that may access a `byval` parameter");
            }
            for (pointer, _) in values.iter().zip(args).filter(|it| scope.ctx.types.is_ptr(scope.type_of(*it.1))) {
                self.undefined_if(self.env.is_at_least(Kind::Escaped, self.env.block(pointer[0].bits)));
            }
        }
        match (class, values) {
            (IntrinsicClass::Identity, [value, ..]) => return self.relaxed(id, value.clone()),
            (IntrinsicClass::Assume, [condition]) => {
                let holds = self.require_well_defined(condition[0]);
                self.undefined_if(t.not(holds));
            }
            (IntrinsicClass::Lifetime, [.., pointer]) if pointer[0].poison == TRUE => {}
            (IntrinsicClass::Lifetime, [.., pointer]) => {
                if args[args.len() - 1].as_inst().is_none_or(|it| scope.body[it].op != Opcode::Alloca) {
                    return unsupported("a lifetime marker on anything but an `alloca`");
                }
                self.set_life(pointer[0].bits, stem == "lifetime.start");
            }
            (IntrinsicClass::Transfer, [to, from, length, is_volatile]) if is_volatile[0].bits == FALSE => {
                self.check_access_attrs(args[0], true)?;
                if !stem.starts_with("memset") {
                    self.check_access_attrs(args[1], false)?;
                }
                self.move_bytes(id, stem, [to[0], from[0], length[0]])?;
            }
            (IntrinsicClass::Transfer, _) => return unsupported("atomic and volatile accesses"),
            (IntrinsicClass::Integer, _) => {
                let width = self.env.widths(scope.ctx, inst.ty)?.first().copied();
                let result = width.and_then(|width| self.intrinsic(stem, values, width));
                return result.map_or_else(|| unsupported(&format!("`llvm.{stem}`")), Ok);
            }
            (IntrinsicClass::ExactFloat | IntrinsicClass::InexactFloat, [_, ..]) => {
                return self.floating(inst, (stem, class == IntrinsicClass::ExactFloat), args, values);
            }
            _ => return unsupported(&format!("`llvm.{stem}`")),
        }
        Ok(Vec::new())
    }

    /// A call whose callee is unknown.
    fn call_opaque(&mut self, id: InstId, mut operands: Vec<Lane>, mut attrs: UnencodedAttrs) -> Encoded<Vec<Lane>> {
        let (t, env, scope, inst) = (self.t, self.env, self.scope, &self.scope.body[id]);
        let Some(call) = scope.body.call(id).filter(|_| self.encoded.calls.len() < MAX_CALLS) else {
            return unsupported("so many calls");
        };
        let types = call.args.iter().map(|&arg| scope.type_of(arg)).chain([call.site.ty]);
        let types: Vec<_> = types.map(|ty| Printer::type_text(scope.ctx, ty)).collect();
        let intrinsic = classify_intrinsic(scope, id);
        let mut signature = format!("{types:?} {:?} {:?}", call.site.convention, intrinsic.map(|it| it.1));
        match call.callee.as_const().map(|it| (it, scope.ctx.constants[it].kind)) {
            Some((assembly, ConstKind::InlineAsm { .. })) => signature += &Printer::constant_text(scope.ctx, assembly),
            _ if intrinsic.is_some() => {}
            _ => {
                let callee = self.lane(call.callee)?;
                operands.push(Lane::plain(self.require_well_defined(callee)));
            }
        }
        // Which threads execute a convergent call together depends on the branches before it.
        if attrs.is_convergent && inst.block != scope.body.layout[0] {
            return unsupported("a `convergent` call outside the entry block");
        }
        // `tail` promises that the callee does not access this function's frame.
        if inst.flags.intersects(Flags::TAIL | Flags::MUSTTAIL) && (self.escaped > 0 || has_byval_param(scope)) {
            attrs.promises.insert("`tail`".to_owned());
        }
        let markers = inst.flags & (Flags::MUSTTAIL | Flags::NOTAIL | Flags::FAST.without(Flags::NNAN | Flags::NINF));
        attrs.interface.extend((markers != Flags::NONE).then(|| format!("{markers:?}")));
        let effects = match intrinsic {
            Some((IntrinsicClass::Trap, _)) => Effects { reads: true, may_not_return: true, ..Effects::default() },
            Some((class, _)) => self.check_intrinsic_attrs(class, call.site.attrs).map(|()| Effects::default())?,
            None => {
                let effects = Effects::of(scope, id);
                Effects { reads: effects.reads || attrs.has_byval, ..effects }
            }
        };
        let never_returns =
            intrinsic.is_none() && scope.module.call_attr(scope.ctx, call, AttrKind::NoReturn).is_some();
        if effects.is_removable() && !effects.reads && !never_returns {
            let name = format!("{signature} {:?} {:?}", attrs.promises, attrs.interface);
            return self.call_pure(id, name, &operands, effects.may_trap);
        }
        let (when, number, log_length) = (self.here, self.encoded.call_count, self.encoded.log.len());
        self.encoded.calls.push(Call { when, number, signature, operands, attrs, effects, log_length });
        self.encoded.call_count = t.apply(Opcode::Add, number, t.resized(when, t.width(number), false));
        let change = Change::Call { number, reads: effects.reads };
        self.encoded.log.extend(effects.writes.then_some(Event { when, pointer: FALSE, length: FALSE, change }));
        let stops = match intrinsic {
            Some(_) => TRUE,
            None if effects.may_stop() => t.unknown("stops", 1, &[number]),
            None => FALSE,
        };
        self.here = t.and(when, t.not(stops));
        if never_returns {
            self.undefined_if(TRUE);
        }
        env.any_value(Some(self.get_role()), "result", (scope.ctx, inst.ty), &[number], Kind::Private)
    }

    /// A call that may be deleted or moved, so that its result depends on its operands and its own choices alone.
    fn call_pure(&mut self, id: InstId, mut name: String, operands: &[Lane], may_trap: bool) -> Encoded<Vec<Lane>> {
        let (t, env) = (self.t, self.env);
        let get_bits = |lane: Lane| {
            let flags = t.join(lane.poison, t.and(lane.undef, t.not(lane.poison)));
            t.join(flags, t.choose(t.or(lane.poison, lane.undef), t.int(t.width(lane.bits), 0), lane.bits))
        };
        let operands: Vec<_> = operands.iter().map(|&lane| get_bits(lane)).collect();
        // The callee gets the whole set that an operand ranges over, so that set becomes part of the function's name.
        let (mut cache, rename) = (Default::default(), |it| t.make_sample(Sample { role: Role::Target(0), ..it }));
        for (index, &operand) in operands.iter().enumerate().filter(|it| t.has_sample(*it.1)) {
            name += &format!(" {index}:{}", t.substitute(operand, &mut cache, &rename).0);
        }
        let representatives: Vec<_> = operands.iter().map(|&it| env.get_representative(it)).collect();
        let operands = self.append_seed(&name, &representatives);
        self.undefined_if(if may_trap { t.unknown(&name, 1, &operands) } else { FALSE });
        let ty = (self.scope.ctx, self.scope.body[id].ty);
        env.any_value(Some(self.get_role()), &name, ty, &operands, Kind::Private)
    }
}
