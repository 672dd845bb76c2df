//! The instructions that allocate, load, store and copy, and the bytes that a value has in memory.

use phiddle_ir::{Detail, Flags, InstId, Opcode, TypeId};

use super::choices::Freedom;
use super::env::{BLOCK_BITS, Kind, Object};
use super::memory::{Byte, Change, Event, WIDTH_BITS};
use super::{Encoded, Encoder, Lane, lane_types, unsupported};
use crate::module_diff::list_mentioned_globals;
use crate::terms::{FALSE, TRUE, Term};

/// How many bytes an access or a known constant may have, and how deep copies of copies are followed.
const MAX_BYTES: u64 = 512;
const MAX_COPIES: usize = 8;

/// The offset in bytes of a number or a vector, and the types of its lanes.
type Leaf = (u64, Vec<TypeId>);

impl Encoder<'_> {
    fn record(&mut self, pointer: Term, length: Term, change: Change) {
        self.encoded.log.push(Event { when: self.here, pointer, length, change });
    }

    /// Records what the small constants that the function names hold.
    pub(super) fn load_constants(&mut self) {
        let scope = self.scope;
        for id in list_mentioned_globals(scope.ctx, scope.body) {
            let content = scope.module.global(id).and_then(|global| scope.get_constant_value(global));
            let Some(content) = content.filter(|&it| {
                scope.ctx.constants.operands(it).iter().all(|&part| scope.ctx.constants[part].kind.is_plain())
            }) else {
                continue;
            };
            let known = self.constant(content).and_then(|lanes| self.as_bytes(scope.ctx.constants[content].ty, &lanes));
            if let Some((bytes, pointer)) =
                known.ok().filter(|bytes| !bytes.is_empty()).zip(self.env.global(scope, id).ok())
            {
                self.record(pointer, self.t.int(self.env.word, bytes.len()), Change::Initial(bytes));
            }
        }
    }

    pub(super) fn allocate(&mut self, id: InstId) -> Encoded<Term> {
        let (scope, inst) = (self.scope, &self.scope.body[id]);
        let Detail::Alloca { ty, align } = inst.detail else { return unsupported("this `alloca`") };
        let count = scope.body.operands(id).first().map_or(Some(1), |&count| scope.ctx.as_unsigned(count));
        let size =
            scope.size(ty).zip(count).and_then(|(size, count)| Some((size.stride().checked_mul(count)?, size.align)));
        let Some((size, natural)) = size.filter(|_| inst.ty == TypeId::PTR && inst.flags == Flags::NONE) else {
            return unsupported("an `alloca` of variable size");
        };
        let object =
            Object { size: Some(size), align: align.map_or(natural, |align| align.bytes()), ..Object::default() };
        // Variables that others can see are paired by their order. So are all that a simulation keeps in memory.
        let (kind, name) = match self.plan.is_none() && self.aliasing.is_private(id.into()) {
            true => (Kind::Private, format!("{id} {size} {}", object.align)),
            false => (Kind::Escaped, format!("{} {size} {}", self.escaped, object.align)),
        };
        self.escaped += u32::from(kind == Kind::Escaped);
        let pointer = self.env.object(kind, &name, Some(object))?;
        if self.started.contains(&id.into()) && !self.env.is_resumed {
            self.set_life(pointer, false);
        }
        Ok(pointer)
    }

    pub(super) fn set_life(&mut self, pointer: Term, starts: bool) {
        self.record(pointer, self.env.size(self.env.block(pointer)), Change::Life(starts));
    }

    /// Makes the behaviour undefined unless instruction `id` may make an access, and gives its pointer.
    fn touch(&mut self, id: InstId, lane: Lane, (length, align): (Term, u64), writes: bool) -> Term {
        let (t, env, pointer) = (self.t, self.env, self.env.get_representative(lane.bits));
        let block = env.block(pointer);
        // A load from a stack object outside its lifetime gives poison. What a copy from it gives is not encoded.
        let has_lifetimes = self.plan.is_none_or(|plan| plan.has_lifetimes);
        let is_copy_in_target = self.is_target() && has_lifetimes && self.scope.body[id].op != Opcode::Load;
        let may_be_dead = if writes || is_copy_in_target { FALSE } else { env.is_at_least(Kind::Escaped, block) };
        let is_valid = t.all([
            t.not(env.is_ill_defined(lane)),
            env.holds(pointer, length),
            env.is_aligned(pointer, align),
            t.or(may_be_dead, env.is_alive(&self.encoded.log, block)),
            if writes { t.not(env.is_constant(block)) } else { TRUE },
        ]);
        self.undefined_if(t.not(t.or(t.is(length, 0), is_valid)));
        if !writes {
            self.encoded.reads.push((self.here, pointer, length));
        }
        self.record_tags(id, pointer, length, writes);
        pointer
    }

    /// The bytes that a type takes, and each number or vector in it.
    fn leaves(&mut self, ty: TypeId) -> Encoded<(u64, Vec<Leaf>)> {
        // This refuses the lanes that have no encoding, such as pointers into other address spaces.
        self.env.widths(self.scope.ctx, ty)?;
        let shape = self.layouts.of(self.scope.ctx, ty).ok().filter(|it| it.bytes <= MAX_BYTES);
        let Some((shape, types)) = shape.zip(lane_types(self.scope.ctx, ty)) else {
            return unsupported("an access of this size");
        };
        let mut types = types.into_iter();
        Ok((
            shape.bytes,
            shape.leaves.iter().map(|leaf| (leaf.offset, types.by_ref().take(leaf.lanes).collect())).collect(),
        ))
    }

    fn as_bytes(&mut self, ty: TypeId, lanes: &[Lane]) -> Encoded<Vec<Byte>> {
        let (t, env, (size, leaves)) = (self.t, self.env, self.leaves(ty)?);
        let (mut bytes, mut rest) = (vec![env.undefined_byte(); size as usize], lanes);
        for (offset, types) in leaves {
            let own = rest.split_off(..types.len()).unwrap_or_default();
            let image: Vec<_> = if types[0] == TypeId::PTR {
                let part = |lane: Lane, at: u32| {
                    let number = env.any_lane(
                        None,
                        "pointer as number",
                        (TypeId::I8, 8),
                        &[lane.bits, t.int(3, at)],
                        Kind::Private,
                    );
                    Byte {
                        number: Lane { undef: lane.undef, ..number }.poisoned(t, lane.poison),
                        pointer: Lane { bits: t.join(t.int(3, at), lane.bits), ..lane },
                        partial_width: t.int(WIDTH_BITS, 0),
                    }
                };
                own.iter().flat_map(|&lane| (0..env.word / 8).map(move |at| part(lane, at))).collect()
            } else {
                let width = own.iter().map(|lane| t.width(lane.bits)).sum::<u32>();
                let mut parts = own.to_vec();
                if !width.is_multiple_of(8) {
                    let whole = self.recut(own, &[width], env.is_big_endian)[0];
                    let padding = self.choose(Freedom::Unspecified, t.int(8 - width % 8, 0));
                    // The padding is not `undef` even where the value is.
                    let whole = self.expand_undef(whole);
                    parts = vec![Lane { bits: t.join(padding, whole.bits), ..whole }];
                }
                // A byte is poison as a whole, which would spread the poison of one lane to its neighbours.
                let shares_bytes = own.len() > 1 && !t.width(own[0].bits).is_multiple_of(8);
                if shares_bytes && own.iter().any(|lane| lane.poison != own[0].poison) {
                    return unsupported("storing a vector whose lanes share bytes");
                }
                let partial_width = t.int(WIDTH_BITS, if width.is_multiple_of(8) { 0 } else { width });
                self.recut(&parts, &vec![8; width.div_ceil(8) as usize], env.is_big_endian)
                    .into_iter()
                    .map(|it| Byte { partial_width, ..env.number_byte(it) })
                    .collect()
            };
            bytes[offset as usize..][..image.len()].copy_from_slice(&image);
        }
        Ok(bytes)
    }

    fn as_value(&mut self, ty: TypeId, bytes: &[Byte]) -> Encoded<Vec<Lane>> {
        let (t, env, mut lanes) = (self.t, self.env, Vec::new());
        for (offset, types) in self.leaves(ty)?.1 {
            let bytes = &bytes[offset as usize..];
            let Some(lane_width) = self.scope.ctx.types.scalar_bits(types[0]) else {
                lanes.extend(bytes.chunks(env.word as usize / 8).take(types.len()).map(|bytes| self.as_pointer(bytes)));
                continue;
            };
            let width = lane_width * types.len() as u32;
            let mut parts: Vec<_> = bytes[..width.div_ceil(8) as usize].iter().map(|byte| byte.number).collect();
            if !width.is_multiple_of(8) {
                let whole = self.recut(&parts, &[width.next_multiple_of(8)], env.is_big_endian)[0];
                let low = t.slice(whole.bits, 0, width);
                let is_own = t.all(bytes[..parts.len()].iter().map(|byte| t.is(byte.partial_width, width)));
                let representative = env.get_representative(low);
                let other = Some(self.choose(Freedom::Unspecified, representative)).filter(|&it| it != representative);
                parts = vec![Lane { bits: t.choose(is_own, low, other.unwrap_or(low)), ..whole }];
            }
            lanes.extend(self.recut(&parts, &vec![lane_width; types.len()], env.is_big_endian));
        }
        Ok(lanes)
    }

    fn as_pointer(&self, bytes: &[Byte]) -> Lane {
        let (t, width) = (self.t, BLOCK_BITS + self.env.word);
        if bytes.iter().all(|byte| byte.number == Lane::plain(t.int(8, 0))) {
            return Lane::plain(t.int(width, 0));
        }
        let (bits, undefs) = (t.slice(bytes[0].pointer.bits, 0, width), bytes.iter().map(|byte| byte.pointer.undef));
        let undef = if self.is_target() { t.any(undefs) } else { t.all(undefs) };
        let is_whole =
            t.all(bytes.iter().enumerate().map(|(at, byte)| t.equal(byte.pointer.bits, t.join(t.int(3, at), bits))));
        let parts: Vec<_> = bytes.iter().map(|byte| byte.pointer.bits).collect();
        let mixed = self.env.any_lane(None, "mixed pointer", (TypeId::PTR, width), &parts, Kind::Private);
        let lane = Lane::choose(t, t.or(is_whole, undef), Lane { bits, poison: FALSE, undef }, mixed);
        lane.poisoned(t, t.any(bytes.iter().map(|byte| byte.pointer.poison)))
    }

    /// Notes the samples in a value that is stored in the `length` bytes at `pointer`.
    fn record_stored_samples(&mut self, lanes: &[Lane], pointer: Term, length: Term) {
        let (t, env) = (self.t, self.env);
        for sample in t.collect_samples(lanes.iter().flat_map(|lane| lane.get_terms())) {
            let first = *self.stored_samples.entry(sample).or_insert((pointer, length));
            if first != (pointer, length) && t.equal(env.block(first.0), env.block(pointer)) != FALSE {
                self.scattered_samples.insert(sample);
            }
        }
    }

    /// Makes the `bytes` of one load independent, if they may come from different uses of one value that may be `undef`.
    fn separate_loaded_samples(&self, bytes: &mut [Byte]) {
        let mut lanes: Vec<_> = bytes.iter().map(|byte| byte.number).collect();
        let is_transfer = |event: &Event| matches!(event.change, Change::Copy(_) | Change::Fill(_));
        let has_transfer = self.encoded.log.iter().any(is_transfer);
        let samples = self.t.collect_samples(lanes.iter().flat_map(|lane| lane.get_terms()));
        if samples.iter().any(|sample| has_transfer || self.scattered_samples.contains(sample)) {
            self.separate_samples(lanes.chunks_mut(1), false);
            bytes.iter_mut().zip(lanes).for_each(|(byte, lane)| byte.number = lane);
        }
    }

    /// A `load` or a `store`.
    pub(super) fn access(&mut self, id: InstId) -> Encoded<Vec<Lane>> {
        let (t, env, inst, operands) = (self.t, self.env, &self.scope.body[id], self.scope.body.operands(id));
        let access = inst.access().filter(|access| access.ordering.is_none() && inst.flags == Flags::NONE);
        let Some(access) = access else { return unsupported("atomic and volatile accesses") };
        let (writes, address) = (inst.op == Opcode::Store, operands[operands.len() - 1]);
        self.check_access_attrs(address, writes)?;
        let ty = if writes { self.scope.type_of(operands[0]) } else { inst.ty };
        let (size, natural) = (self.leaves(ty)?.0, self.scope.size(ty).map_or(1, |size| size.align));
        let (pointer, length) = (self.lane(address)?, t.int(env.word, size));
        let pointer = self.touch(id, pointer, (length, access.align.map_or(natural, |align| align.bytes())), writes);
        let block = env.block(pointer);
        if writes {
            let lanes = self.value(operands[0])?;
            let bytes = self.as_bytes(ty, &lanes)?;
            if env.is_at_least(Kind::Private, block) != TRUE {
                let widths = bytes.iter().filter_map(|byte| u32::try_from(t.value(byte.partial_width)?).ok());
                self.encoded.partial_byte_widths.extend(widths.filter(|&width| width > 0));
            }
            self.record_stored_samples(&lanes, pointer, length);
            self.record(pointer, length, Change::Bytes(bytes));
            return Ok(Vec::new());
        }
        let read =
            |offset| env.read(self.get_role(), &self.encoded.log, env.advanced(pointer, t.int(env.word, offset)));
        let mut bytes: Vec<_> = (0..size).map(read).collect();
        self.separate_loaded_samples(&mut bytes);
        let has_lifetimes =
            env.has_initial_lifetimes || self.encoded.log.iter().any(|event| matches!(event.change, Change::Life(_)));
        let is_local = if has_lifetimes { env.is_at_least(Kind::Escaped, block) } else { FALSE };
        let is_dead = t.and(is_local, t.not(env.is_alive(&self.encoded.log, block)));
        let lanes = self.as_value(ty, &bytes)?.into_iter().map(|lane| lane.poisoned(t, is_dead)).collect();
        self.apply_metadata(id, lanes)
    }

    /// `memcpy`, `memmove` or `memset`.
    pub(super) fn move_bytes(&mut self, id: InstId, stem: &str, [to, from, length]: [Lane; 3]) -> Encoded<()> {
        let (t, env, length) = (self.t, self.env, self.require_well_defined(length));
        let copy_count = self.encoded.log.iter().filter(|it| matches!(it.change, Change::Copy(_))).count();
        let is_too_long = t.width(length) > env.word && t.value(length).is_none_or(|it| it.bits() > env.word.into());
        if is_too_long || copy_count >= MAX_COPIES {
            return unsupported("so many copies, or such a length");
        }
        let length = t.resized(length, env.word, false);
        let target = self.touch(id, to, (length, 1), true);
        if stem.starts_with("memset") {
            self.record(target, length, Change::Fill(env.number_byte(from)));
            return Ok(());
        }
        let source = self.touch(id, from, (length, 1), false);
        if stem.starts_with("memcpy") {
            let overlaps = t.or(env.distance(target, source, length).1, env.distance(source, target, length).1);
            self.undefined_if(t.and(overlaps, t.not(t.equal(target, source))));
        }
        self.record(target, length, Change::Copy(source));
        Ok(())
    }
}
