//! The loops report: scalar evolution and dependence analysis, formatted as the protocol's plain data.

mod dependences;
mod notation;

use std::cell::RefCell;

use phiddle_analysis::loop_access::{self, AccessAddress, LoopAccess, LoopAccessInfo, Sampler, do_overlap};
use phiddle_analysis::scev::{Atom, ExitLimit, Factor, INFINITY, Poly, ScalarEvolution, ScevExpr};
use phiddle_analysis::{FunctionView, Location};
use phiddle_ir::{BlockId, InstId, Opcode, SecondaryMap, Value};
use phiddle_protocol::Key;
use phiddle_protocol::loops::{Access, Loop, Monotonicity, Nests, Plot, Point, Reading, Recurrence, Witness};
use phiddle_text::Printer;

use self::notation::Notation;

/// How many iterations are plotted.
const PLOTTED: i128 = 48;
/// The value that a plot assumes for a symbol that is not set.
const ASSUMED: i128 = 8;

/// Reports on the loops of one verified function.
pub struct LoopReporter<'a> {
    info: LoopAccessInfo<'a>,
    printer: RefCell<Printer<'a>>,
    /// The loops, each followed by those inside it.
    headers: Vec<BlockId>,
}

impl<'a> LoopReporter<'a> {
    /// Analyses a function for the runs in which some integers, named with their sigils, have the given values. Names
    /// that it lacks, and values that a loop computes, are ignored.
    pub fn new(view: FunctionView<'a>, known_values: &[(String, i128)]) -> Self {
        let (body, mut printer) = (view.body, Printer::new(view.ctx, view.module));
        printer.enter(view.function, body);
        let setting = |value| {
            let name = view.ctx.types.is_int(view.type_of(value)).then(|| printer.value_text(value))?;
            Some((value, known_values.iter().find(|setting| setting.0 == name)?.1))
        };
        let known_values = body.locals().filter(|_| !known_values.is_empty()).filter_map(setting).collect();
        let info = LoopAccessInfo::new(ScalarEvolution::new(view, known_values));
        let loops = &info.evolution.algebra.loops;
        let mut inner = SecondaryMap::<BlockId, Vec<BlockId>>::new();
        let (mut pending, mut headers) = (Vec::new(), Vec::new());
        for &header in body.layout.iter().rev().filter(|&&block| loops.is_header(block)) {
            loops.parent(header).map_or(&mut pending, |parent| &mut inner[parent]).push(header);
        }
        while let Some(header) = pending.pop() {
            headers.push(header);
            pending.append(&mut inner[header]);
        }
        Self { info, printer: RefCell::new(printer), headers }
    }

    fn name(&self, value: impl Into<Value>) -> String {
        self.printer.borrow_mut().value_text(value.into())
    }

    fn write(&self, write: impl FnOnce(&Notation<'_>) -> String) -> String {
        write(&Notation { algebra: &self.info.evolution.algebra, name: &|value| self.name(value) })
    }

    /// The addresses of the accesses in loops.
    fn iter_addresses(&self) -> impl Iterator<Item = &AccessAddress> {
        self.info.accesses.iter().filter(|access| access.header.is_some()).filter_map(|access| access.address.as_ref())
    }

    /// Describes every loop, access and dependence.
    pub fn report(&mut self) -> Nests {
        let loops = self.headers.clone().into_iter().map(|header| self.describe_loop(header)).collect();
        let mut indices = SecondaryMap::<BlockId, usize>::new();
        self.headers.iter().enumerate().for_each(|(index, &header)| indices[header] = index);
        let accesses = self.info.accesses.iter().map(|access| self.describe_access(access, &indices)).collect();
        let body = self.info.evolution.view.body;
        let stores_variable = |access: &LoopAccess| {
            access.header.is_some()
                && access.address.is_some()
                && body[access.inst].op == Opcode::Store
                && body.operands(access.inst)[1].as_inst().is_some_and(|it| body[it].op == Opcode::Alloca)
        };
        let needs_ssa = self.info.accesses.iter().any(stores_variable)
            && self.headers.iter().all(|&it| body.phis(it).next().is_none());
        let found = self.info.find_dependences();
        let dependences = found.pairs.iter().map(|pair| self.describe_dependence(pair)).collect();
        let notes = found.limitations.iter().map(ToString::to_string).collect();
        let symbols = self.symbols().into_iter().map(|symbol| self.name(symbol)).collect();
        Nests { loops, accesses, dependences, symbols, needs_ssa, notes }
    }

    fn symbols_of<'p>(&self, polys: impl Iterator<Item = &'p Poly>) -> Vec<Value> {
        let atoms = polys.flat_map(|poly| self.info.evolution.algebra.atoms(poly));
        let values = atoms.filter_map(|atom| if let Atom::Value(value, _) = *atom.1 { Some(value) } else { None });
        let mut symbols: Vec<_> = values.filter(|&value| self.info.evolution.is_symbol(value)).collect();
        symbols.sort_unstable();
        symbols.dedup();
        symbols
    }

    fn limits(&self, header: BlockId) -> impl Iterator<Item = &ExitLimit> {
        self.info.evolution.get_cached_backedge_taken_info(header).into_iter().flat_map(|count| &count.limits)
    }

    fn symbols(&self) -> Vec<Value> {
        let counts = self.headers.iter().flat_map(|&header| self.limits(header)).map(|limit| &limit.count);
        let mut symbols = self.symbols_of(counts.chain(self.iter_addresses().map(|site| &site.expr.signed)));
        symbols.extend(self.info.evolution.known_values.keys());
        symbols.sort_unstable();
        symbols
    }

    fn describe_loop(&mut self, header: BlockId) -> Loop {
        let phis = self.info.evolution.view.body.phis(header);
        let exprs: Vec<_> = phis.filter_map(|phi| Some((phi, self.info.evolution.get_expr(phi.into())?))).collect();
        let algebra = &self.info.evolution.algebra;
        let recurrence = |(phi, expr): &(InstId, std::rc::Rc<ScevExpr>)| {
            let (name, offset) = (self.name(*phi), self.write(|notation| notation.expr(expr)));
            let expression = match expr.base {
                Some(base) if base != (*phi).into() => format!("({} + {offset})", self.name(base)),
                Some(_) => return None,
                None => offset,
            };
            (expression != name).then_some(Recurrence { key: Key::Inst(phi.as_u32()), name, expression })
        };
        let width = self.limits(header).map(|limit| limit.width).max().unwrap_or(64);
        let count = |count: &Poly| {
            count.as_constant().map_or_else(|| self.write(|it| it.poly(count, width)), |it| it.to_string())
        };
        Loop {
            key: Key::Block(header.as_u32()),
            header: self.name(header),
            depth: algebra.loops.depth(header),
            backedges: self
                .info
                .evolution
                .get_cached_backedge_taken_info(header)
                .and_then(|it| it.exact.as_ref())
                .map(count),
            most_backedges: Some(algebra.get_max_iteration(header, header))
                .filter(|&it| it < INFINITY)
                .map(|it| it.to_string()),
            recurrences: exprs.iter().filter_map(recurrence).collect(),
        }
    }

    fn describe_access(&self, access: &LoopAccess, loop_indices: &SecondaryMap<BlockId, usize>) -> Access {
        let (view, inst, address) = (self.info.evolution.view, access.inst, access.address.as_ref());
        let location = Location::of(view, inst);
        let base = address.and_then(|address| address.expr.base).or(location.map(|location| location.pointer));
        let text = self.printer.borrow_mut().inst_text(inst);
        Access {
            key: Key::Inst(inst.as_u32()),
            text,
            is_store: view.body[inst].op == Opcode::Store,
            size: location.and_then(|location| location.size),
            in_loop: access.header.map(|header| loop_indices[header]),
            base: base.map(|base| self.name(base)).unwrap_or_default(),
            expression: address.map_or("0".to_owned(), |address| self.write(|notation| notation.expr(&address.expr))),
            signed: self.describe_monotonicity(access, true),
            unsigned: self.describe_monotonicity(access, false),
        }
    }

    fn describe_monotonicity(&self, access: &LoopAccess, is_signed: bool) -> Reading {
        let unknown = Reading { verdict: Monotonicity::Unknown, blame: None, why: None, witness: None };
        let (factor, witness) = match self.info.get_monotonicity(access, is_signed) {
            loop_access::Monotonicity::Invariant => return Reading { verdict: Monotonicity::Invariant, ..unknown },
            loop_access::Monotonicity::Monotonic => return Reading { verdict: Monotonicity::Monotonic, ..unknown },
            loop_access::Monotonicity::Unknown { factor, witness } => (factor, witness),
        };
        let Some(address) = &access.address else {
            return Reading { why: Some("the address is beyond this analysis's limits".to_owned()), ..unknown };
        };
        let witness = witness.map(|it| Witness {
            header: self.name(it.header),
            iterations: it.samples.map(|sample| sample.0.to_string()),
            offsets: it.samples.map(|sample| sample.1.to_string()),
        });
        let (blame, why) = self.blame(address, factor, "it is not known to be monotonic");
        Reading { blame: Some(blame), why: Some(why), witness, ..unknown }
    }

    /// The subexpression to blame, and what is wrong with it.
    fn blame(&self, site: &AccessAddress, blame: Option<Factor>, otherwise: &str) -> (String, String) {
        let Some(factor @ Factor::Atom(id)) = blame else {
            return (self.write(|it| it.expr(&site.expr)), otherwise.to_owned());
        };
        let (algebra, body) = (&self.info.evolution.algebra, self.info.evolution.view.body);
        // A value that is not understood is the deeper cause, if one is inside.
        let mut atoms = algebra.atoms(&factor.into()).into_iter().filter(|atom| site.varies_with(algebra, atom.0));
        let erratic = atoms.find_map(|atom| if let Atom::Value(value, _) = *atom.1 { value.as_inst() } else { None });
        let why = match (erratic, &*algebra.atom(id)) {
            (Some(inst), _) if body[inst].op == Opcode::Load => {
                format!("`{}` is loaded in each iteration", self.name(inst))
            }
            (Some(inst), _) => format!("`{}` changes in the loop, and follows no recurrence", self.name(inst)),
            (_, Atom::Wrap { width, is_signed, .. }) => {
                format!("it may wrap as {} {width}-bit number", if *is_signed { "a signed" } else { "an unsigned" })
            }
            (_, Atom::Remainder(..)) => "a remainder starts again from 0".to_owned(),
            _ => otherwise.to_owned(),
        };
        (self.write(|notation| notation.factor(factor, site.expr.width)), why)
    }

    /// The offsets of the access at this position in [`Nests::accesses`].
    pub fn plot(&self, access: usize) -> Plot {
        let site = self.info.accesses.get(access).and_then(|access| access.address.as_ref());
        let Some((site, &header)) = site.and_then(|site| Some((site, site.headers.first()?))) else {
            return Plot::default();
        };
        let evolution = &self.info.evolution;
        let sampler =
            Sampler { evolution, site, header, value: &|value| evolution.is_symbol(value).then_some(ASSUMED) };
        let sample =
            |iteration| Some((iteration, [sampler.offset(iteration, true)?, sampler.offset(iteration, false)?]));
        let samples: Vec<_> = sampler.iterations(PLOTTED, 3).into_iter().map_while(sample).collect();
        let point = |&(iteration, offsets): &(i128, [i128; 2])| Point {
            iteration: iteration.to_string(),
            offsets: offsets.map(|offset| offset.to_string()),
            wraps: [true, false].map(|is_signed| sampler.wraps(iteration, is_signed)),
            collides: samples
                .iter()
                .any(|it| it.0 != iteration && do_overlap([it.1[0], offsets[0]], [site.size.unwrap_or(1); 2])),
        };
        let symbols = self.symbols_of(self.limits(header).map(|limit| &limit.count).chain([&site.expr.signed]));
        Plot {
            points: samples.iter().map(point).collect(),
            is_whole: sampler.last().is_some_and(|last| samples.last().map_or(last < 0, |sample| sample.0 == last)),
            assumed: symbols.into_iter().map(|symbol| format!("{} = {ASSUMED}", self.name(symbol))).collect(),
        }
    }
}
