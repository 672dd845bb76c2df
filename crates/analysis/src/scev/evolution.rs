//! Scalar evolution: the form of each value, found on demand and remembered.
//!
//! A phi of a loop's header is first taken for an unknown, and the value that comes round to it is worked out in terms
//! of that. If the difference is the same in every iteration, or is itself a recurrence, the phi is its sum (van
//! Engelen, "Efficient Symbolic Analysis for Optimizing Compilers", 2001). All that was worked out on the way is then
//! forgotten.

use std::rc::Rc;

use phiddle_ir::{BlockId, InstId, Opcode, SecondaryMap, Type, Value};
use rustc_hash::FxHashMap;

use super::algebra::Algebra;
use super::exit_limit::BackedgeTakenInfo;
use super::loop_summaries::LoopSummaries;
use super::poly::{Factor, Poly};
use super::range::Range;
use crate::{Cfg, Dominators, FunctionView, Loop, Loops};

/// How long a chain of values is followed at once, and how many forms are worked out for each instruction, on average.
const MAX_DEPTH: u32 = 40;
const FUEL: usize = 40;
/// Out of how many loops a value is followed to its use.
const MAX_LEFT: usize = 32;

/// An integer of at most 64 bits; or a pointer, as an offset from another.
#[derive(Clone)]
pub struct ScevExpr {
    /// The width in bits.
    pub width: u32,
    /// The value, read as signed.
    pub signed: Poly,
    /// The value, read as unsigned.
    pub unsigned: Poly,
    /// Where the signed reading lies.
    pub(crate) range: Range,
    /// The pointer that an offset counts from; `None` for an integer.
    pub base: Option<Value>,
    /// Whether every step from the base was `inbounds`, so that the offset is less than an object's size.
    pub(crate) is_in_object: bool,
}

impl ScevExpr {
    /// The signed or the unsigned polynomial.
    pub fn reading(&self, is_signed: bool) -> &Poly {
        if is_signed { &self.signed } else { &self.unsigned }
    }
}

/// A key of the cache, in the log from which speculative results are rolled back.
pub(crate) enum CacheEntry {
    Expr(Value),
    TripCount(BlockId),
}

/// The expressions and trip counts of one verified function.
pub struct ScalarEvolution<'a> {
    /// The function.
    pub view: FunctionView<'a>,
    pub(crate) cfg: Cfg,
    /// The atoms of all expressions.
    pub algebra: Algebra,
    /// Each loop's blocks and exits. There are none if the loops nest too deeply to list them.
    pub(crate) loop_bodies: Option<SecondaryMap<BlockId, Loop>>,
    pub(crate) summaries: LoopSummaries,
    /// The integers whose values are assumed.
    pub known_values: FxHashMap<Value, i128>,
    pub(crate) trail: Vec<CacheEntry>,
    exprs: FxHashMap<Value, Rc<ScevExpr>>,
    pub(crate) depth: u32,
    fuel: usize,
}

impl<'a> ScalarEvolution<'a> {
    /// Analyses `view` for the runs in which `known_values` hold. Those that a loop defines are ignored.
    pub fn new(view: FunctionView<'a>, mut known_values: FxHashMap<Value, i128>) -> Self {
        let cfg = Cfg::new(view.body);
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        let is_outside = |value: &Value| value.as_inst().is_none_or(|inst| loops.depth(view.body[inst].block) == 0);
        known_values.retain(|value, _| is_outside(value));
        let fuel = FUEL * (view.body.insts.len() + 1000);
        let (loop_bodies, summaries) =
            (loops.spelled_out(&cfg, fuel), LoopSummaries::new(view, &cfg, &dominators, &loops));
        let (trail, exprs, algebra) = (Vec::new(), FxHashMap::default(), Algebra::new(dominators, loops));
        let mut evolution =
            Self { view, cfg, algebra, loop_bodies, summaries, known_values, trail, exprs, depth: 0, fuel };
        // In this order each loop's count is known before its values are looked at, and operands before their users.
        let blocks = evolution.cfg.rpo();
        let last = blocks.iter().rposition(|&block| evolution.algebra.loops.depth(block) > 0);
        for block in Vec::from(&blocks[..last.map_or(0, |last| last + 1)]) {
            if evolution.algebra.loops.is_header(block) {
                evolution.get_backedge_taken_info(block);
            }
            for &inst in &view.body[block].insts {
                evolution.get_expr(inst.into());
            }
        }
        evolution
    }

    /// Forgets all that was learnt since the trail had this length.
    pub(crate) fn forget(&mut self, mark: usize) {
        for entry in self.trail.drain(mark..) {
            match entry {
                CacheEntry::Expr(value) => drop(self.exprs.remove(&value)),
                CacheEntry::TripCount(header) => self.algebra.counts[header] = None,
            }
        }
    }

    fn remember(&mut self, value: Value, expr: Rc<ScevExpr>) -> Rc<ScevExpr> {
        self.trail.push(CacheEntry::Expr(value));
        self.exprs.insert(value, expr.clone());
        expr
    }

    /// The width of an integer, or of a pointer's offsets, if that is at most 64.
    pub(crate) fn width(&self, value: Value) -> Option<u32> {
        let width = match self.view.ctx.types[self.view.type_of(value)] {
            Type::Int(bits) => bits,
            Type::Ptr(space) => self.view.module.info.data_layout.index_bits(space),
            _ => return None,
        };
        (1..=64).contains(&width).then_some(width)
    }

    /// The cached result of [`Self::get_backedge_taken_info`]. Every loop has one once `new` has returned.
    pub fn get_cached_backedge_taken_info(&self, header: BlockId) -> Option<&BackedgeTakenInfo> {
        self.algebra.counts[header].as_deref()
    }

    /// Whether `value` is an integer that is defined outside all loops, and so can be one of the known values.
    pub fn is_symbol(&self, value: Value) -> bool {
        let is_outside = self.block_of(value).is_none_or(|block| self.algebra.loops.depth(block) == 0);
        value.is_local() && is_outside && self.view.ctx.types.is_int(self.view.type_of(value))
    }

    pub(crate) fn block_of(&self, value: Value) -> Option<BlockId> {
        value.as_inst().map(|inst| self.view.body[inst].block)
    }

    /// The form of an integer or a pointer, where it is computed.
    pub fn get_expr(&mut self, value: Value) -> Option<Rc<ScevExpr>> {
        if let Some(known) = self.exprs.get(&value) {
            return Some(known.clone());
        }
        let (width, at) = (self.width(value)?, self.block_of(value).unwrap_or(self.view.body.layout[0]));
        if let Some(number) = self.known_values.get(&value).copied().or(self.view.ctx.as_int(value).map(i128::from)) {
            return Some(Rc::new(Self::constant(number, width)));
        }
        if self.depth >= MAX_DEPTH || self.fuel == 0 || !self.cfg.is_reachable(at) {
            return self.opaque(value).map(Rc::new);
        }
        (self.depth, self.fuel) = (self.depth + 1, self.fuel - 1);
        let expr = match value.as_inst() {
            Some(phi) if self.view.body[phi].op == Opcode::Phi => self.phi(phi, width),
            _ => self.operation(value, width, at),
        };
        self.depth -= 1;
        let expr = Rc::new(expr.or_else(|| self.opaque(value))?);
        Some(self.remember(value, expr))
    }

    /// The form of a value where it is used, which may be after a loop that it is in.
    pub fn get_expr_at(&mut self, value: Value, at: BlockId) -> Option<Rc<ScevExpr>> {
        let mut expr = self.get_expr(value)?;
        let Some(home) = self.block_of(value) else { return Some(expr) };
        let loops = &self.algebra.loops;
        let left: Vec<_> =
            loops.around(home).take_while(|&header| !loops.contains(header, at)).take(MAX_LEFT + 1).collect();
        if left.len() > MAX_LEFT {
            return self.opaque(value).map(Rc::new);
        }
        for header in left {
            if self.algebra.varies(&expr.signed, header) || self.algebra.varies(&expr.unsigned, header) {
                let Some(last) = self.after(&expr, header, at) else { return self.opaque(value).map(Rc::new) };
                expr = Rc::new(last);
            }
        }
        Some(expr)
    }

    fn after(&mut self, expr: &ScevExpr, header: BlockId, at: BlockId) -> Option<ScevExpr> {
        let last = self.get_backedge_taken_info(header)?.exact.clone()?;
        let [signed, unsigned] =
            [&expr.signed, &expr.unsigned].map(|it| self.algebra.substitute(it, header, &last, at));
        Some(ScevExpr { signed: signed?, unsigned: unsigned?, ..*expr })
    }

    pub(crate) fn constant(number: i128, width: u32) -> ScevExpr {
        let [signed, unsigned] = [true, false].map(|is_signed| Range::of_type(width, is_signed).wrap(number));
        let range = Range::only(signed);
        ScevExpr { width, signed: signed.into(), unsigned: unsigned.into(), range, base: None, is_in_object: true }
    }

    /// A value in terms of itself.
    fn opaque(&mut self, value: Value) -> Option<ScevExpr> {
        if self.view.ctx.types.is_ptr(self.view.type_of(value)) {
            return Some(ScevExpr { base: Some(value), ..Self::constant(0, self.width(value)?) });
        }
        self.unknown(value)
    }

    /// A value as a number about which nothing is known.
    pub(crate) fn unknown(&mut self, value: Value) -> Option<ScevExpr> {
        let width = self.width(value)?;
        let signed = self.algebra.value(value, width, self.block_of(value));
        self.number(width, [Ok(signed.clone()), Err(signed)], Range::ALL, self.view.body.layout[0])
    }

    /// The number with these readings, the signed one first. Each is exact (`Ok`), or right only in its low bits.
    pub(crate) fn number(
        &mut self,
        width: u32,
        readings: [Result<Poly, Poly>; 2],
        range: Range,
        at: BlockId,
    ) -> Option<ScevExpr> {
        let ([signed, unsigned], window) = (readings, Range::of_type(width, true));
        let (signed, range) = match signed {
            Ok(exact) => (exact, range),
            Err(exact) if window.holds(range) => (exact, range),
            Err(bits) => (self.algebra.wrap(&bits, width, true, at)?, window),
        };
        let range = range.meet(window).meet(self.algebra.interval(&signed, at));
        let unsigned = match unsigned {
            _ if range.least >= 0 => signed.clone(),
            Ok(exact) => exact,
            Err(bits) => self.algebra.wrap(&bits, width, false, at)?,
        };
        Some(ScevExpr { width, signed, unsigned, range, base: None, is_in_object: false })
    }

    fn phi(&mut self, phi: InstId, width: u32) -> Option<ScevExpr> {
        let (body, header) = (self.view.body, self.view.body[phi].block);
        // What comes from outside the loop, and what comes round.
        let mut sides: [Option<(Value, BlockId)>; 2] = [None; 2];
        for &[value, from] in body.incoming(phi) {
            let from = from.as_block()?;
            let side = &mut sides[usize::from(self.algebra.loops.contains(header, from))];
            if self.cfg.is_reachable(from) && side.get_or_insert((value, from)).0 != value {
                return None;
            }
        }
        let start = self.get_expr_at(sides[0]?.0, header)?;
        let Some((next, latch)) = sides[1] else { return Some((*start).clone()) };

        let (mark, own) = (self.trail.len(), Rc::new(self.opaque(phi.into())?));
        self.remember(phi.into(), own.clone());
        let next = self.get_expr_at(next, latch);
        self.forget(mark);
        let next = next.filter(|next| next.base == own.base)?;

        let algebra = &self.algebra;
        let sum = |start: &Poly, step: Poly| {
            let is_steady = |factor| matches!(factor, Factor::Choose(..)) || !algebra.changes(factor, header);
            step.factors().all(is_steady).then(|| start.plus(&step.summed(header)?))?
        };
        let step = |is_signed| next.reading(is_signed).minus(own.reading(is_signed));
        let is_in_object = start.is_in_object && next.is_in_object;
        let exact = |is_signed| {
            (own.base.is_none() || is_signed && is_in_object)
                .then(|| sum(start.reading(is_signed), step(is_signed)?))?
        };
        let bits = |is_signed| sum(start.reading(is_signed), algebra.modular(&step(true)?, width)?);
        let [signed, unsigned] = [true, false].map(|it| exact(it).map(Ok).or_else(|| bits(it).map(Err)));
        let expr = self.number(width, [signed?, unsigned?], Range::ALL, header)?;
        Some(ScevExpr { base: start.base, is_in_object, ..expr })
    }
}
