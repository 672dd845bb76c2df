//! Deciding a formula: each term becomes a circuit, and each gate a few clauses for the SAT solver (Tseitin, 1968).
//! Equal gates are one gate, and gates on constants vanish.

use batsat::{Callbacks, Lit, Solver, SolverInterface, SolverOpts, lbool};
use num_bigint::BigInt;
use phiddle_ir::Opcode;
use rustc_hash::FxHashMap;

use crate::deadline::Deadline;
use crate::reasons::ProofError;
use crate::terms::{Node, Term, Terms};

const MAX_GATES: usize = 1_500_000;
/// How many bits all the terms may have together. Most need no gate of their own.
const MAX_BITS: usize = 20_000_000;

/// How many pairs of uses of unknown functions are compared.
const MAX_PAIRS: usize = 30_000;

pub(crate) enum SatResult {
    Unsat,
    /// It holds when the terms that were asked for have these values.
    Sat(Vec<BigInt>),
    Unknown(ProofError),
}

impl Callbacks for Deadline<'_> {
    fn stop(&self) -> bool {
        self.has_passed()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Gate {
    And(Lit, Lit),
    Xor(Lit, Lit),
    Choice(Lit, Lit, Lit),
    Majority(Lit, Lit, Lit),
}

struct Circuit<'a> {
    solver: Solver<Deadline<'a>>,
    gates: FxHashMap<Gate, Lit>,
    yes: Lit,
    clause: Vec<Lit>,
}

/// The terms that these are made of, in order.
fn reachable(terms: &Terms, roots: &[Term]) -> Vec<Term> {
    let mut is_needed = vec![false; terms.count()];
    roots.iter().for_each(|root| is_needed[root.0 as usize] = true);
    let mut found = Vec::new();
    for term in (0..terms.count() as u32).rev().map(Term) {
        if is_needed[term.0 as usize] {
            terms.node(term).operands().iter().for_each(|operand| is_needed[operand.0 as usize] = true);
            found.push(term);
        }
    }
    found.reverse();
    found
}

/// That each unknown function gives equal results for equal operands (Ackermann, 1954).
fn consistency(terms: &Terms, goal: Term) -> Term {
    let mut uses: Vec<_> = reachable(terms, &[goal])
        .into_iter()
        .filter_map(|term| match terms.node(term) {
            Node::Unknown(name, operands) => Some((name, operands, term)),
            _ => None,
        })
        .collect();
    uses.sort_unstable();
    let pairs = uses
        .chunk_by(|a, b| a.0 == b.0)
        .flat_map(|all| (0..all.len()).flat_map(move |at| all[..at].iter().map(move |it| (it, &all[at]))));
    terms.all(pairs.take(MAX_PAIRS).map(|(a, b)| {
        terms.implies(terms.all(a.1.iter().zip(&b.1).map(|(&x, &y)| terms.equal(x, y))), terms.equal(a.2, b.2))
    }))
}

/// Whether a truth value can be true.
pub(crate) fn solve(terms: &Terms, goal: Term, outputs: &[Term], should_stop: &dyn Fn() -> bool) -> SatResult {
    let goal = terms.and(goal, consistency(terms, goal));
    let mut solver = Solver::new(SolverOpts::default(), Deadline::new(should_stop));
    let yes = Lit::new(solver.new_var_default(), true);
    let mut circuit = Circuit { solver, gates: FxHashMap::default(), yes, clause: Vec::new() };
    circuit.add(&[yes]);
    let (mut bits, mut bit_count) = (vec![Vec::new(); terms.count()], 0);
    for term in reachable(terms, &[outputs, &[goal]].concat()) {
        let (node, width) = (terms.node(term), terms.width(term) as usize);
        let is_square = matches!(node, Node::Binary(Opcode::Mul | Opcode::UDiv | Opcode::URem, _));
        bit_count += width;
        let gates = circuit.solver.num_vars() as usize + if is_square { width * width } else { 0 };
        if gates > MAX_GATES || bit_count > MAX_BITS {
            return SatResult::Unknown(ProofError::FormulaTooLarge);
        }
        bits[term.0 as usize] = circuit.word(&node, width, &|operand| &bits[operand.0 as usize]);
        if circuit.solver.cb().has_passed() {
            return SatResult::Unknown(ProofError::SolverTimeout);
        }
    }
    circuit.add(&bits[goal.0 as usize]);
    let number = |circuit: &Circuit<'_>, term: &Term| {
        bits[term.0 as usize]
            .iter()
            .rev()
            .fold(BigInt::ZERO, |high, &bit| high << 1 | BigInt::from(circuit.solver.value_lit(bit) == lbool::TRUE))
    };
    match circuit.solver.solve_limited(&[]) {
        answer if answer == lbool::FALSE => SatResult::Unsat,
        answer if answer == lbool::TRUE => SatResult::Sat(outputs.iter().map(|term| number(&circuit, term)).collect()),
        _ => SatResult::Unknown(ProofError::SolverTimeout),
    }
}

impl Circuit<'_> {
    fn add(&mut self, clause: &[Lit]) {
        self.clause.clear();
        self.clause.extend_from_slice(clause);
        self.solver.add_clause_reuse(&mut self.clause);
    }

    fn fresh(&mut self) -> Lit {
        Lit::new(self.solver.new_var_default(), true)
    }

    fn gate(&mut self, gate: Gate) -> Lit {
        if let Some(&known) = self.gates.get(&gate) {
            return known;
        }
        // Past the deadline no circuit is solved, and a wide product would take seconds to finish.
        if self.solver.cb().has_passed() {
            return self.yes;
        }
        let out = self.fresh();
        let clauses: &[&[Lit]] = match gate {
            Gate::And(a, b) => &[&[!out, a], &[!out, b], &[out, !a, !b]],
            Gate::Xor(a, b) => &[&[!out, a, b], &[!out, !a, !b], &[out, !a, b], &[out, a, !b]],
            Gate::Choice(c, a, b) => {
                &[&[!c, !a, out], &[!c, a, !out], &[c, !b, out], &[c, b, !out], &[!a, !b, out], &[a, b, !out]]
            }
            Gate::Majority(a, b, c) => {
                &[&[!a, !b, out], &[!a, !c, out], &[!b, !c, out], &[a, b, !out], &[a, c, !out], &[b, c, !out]]
            }
        };
        clauses.iter().for_each(|clause| self.add(clause));
        self.gates.insert(gate, out);
        out
    }

    /// The constant is the first variable, so after sorting it is the first operand.
    fn and(&mut self, a: Lit, b: Lit) -> Lit {
        match (a.min(b), a.max(b)) {
            (a, b) if a == self.yes || a == b => b,
            (a, b) if a == !self.yes || a == !b => !self.yes,
            (a, b) => self.gate(Gate::And(a, b)),
        }
    }

    fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        let [x, y] = [a, b].map(|it| Lit::new(it.var(), true));
        let plain = match (x.min(y), x.max(y)) {
            (x, y) if x == y => !self.yes,
            (x, y) if x == self.yes => !y,
            (x, y) => self.gate(Gate::Xor(x, y)),
        };
        if a.sign() == b.sign() { plain } else { !plain }
    }

    fn choose(&mut self, condition: Lit, yes: Lit, no: Lit) -> Lit {
        match () {
            () if condition == self.yes || yes == no => yes,
            () if !condition.sign() => self.choose(!condition, no, yes),
            () if yes == self.yes || yes == condition => self.or(condition, no),
            () if yes == !self.yes || yes == !condition => self.and(!condition, no),
            () if no == self.yes || no == !condition => self.or(!condition, yes),
            () if no == !self.yes || no == condition => self.and(condition, yes),
            () if yes == !no => self.xor(condition, no),
            () => self.gate(Gate::Choice(condition, yes, no)),
        }
    }

    fn majority(&mut self, mut inputs: [Lit; 3]) -> Lit {
        inputs.sort_unstable();
        match inputs {
            [a, b, c] if a.var() == b.var() => {
                if a == b {
                    a
                } else {
                    c
                }
            }
            [a, b, c] if b.var() == c.var() => {
                if b == c {
                    b
                } else {
                    a
                }
            }
            [a, b, c] if !a.sign() => !self.majority([!a, !b, !c]),
            [a, b, c] if a == self.yes => self.or(b, c),
            [a, b, c] => self.gate(Gate::Majority(a, b, c)),
        }
    }

    /// The sum, with the carry out as one more bit; or the difference, with whether it is not negative.
    fn sum(&mut self, a: &[Lit], b: &[Lit], subtracts: bool) -> Vec<Lit> {
        let (mut bits, mut carry) = (Vec::with_capacity(a.len() + 1), if subtracts { self.yes } else { !self.yes });
        for (&a, b) in a.iter().zip(b.iter().map(|&b| if subtracts { !b } else { b })) {
            let half = self.xor(a, b);
            bits.push(self.xor(half, carry));
            carry = self.majority([a, b, carry]);
        }
        bits.push(carry);
        bits
    }

    fn each(&mut self, a: &[Lit], b: &[Lit], mut gate: impl FnMut(&mut Self, Lit, Lit) -> Lit) -> Vec<Lit> {
        a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect()
    }

    fn word<'b>(&mut self, node: &Node, width: usize, bits: &dyn Fn(Term) -> &'b [Lit]) -> Vec<Lit> {
        let (yes, no) = (self.yes, !self.yes);
        let mut word = match *node {
            Node::Number(ref number) => (0..width).map(|bit| if number.bit(bit as u64) { yes } else { no }).collect(),
            Node::Unknown(..) | Node::Sample(_) => (0..width).map(|_| self.fresh()).collect(),
            Node::Slice(whole, start) => bits(whole)[start as usize..].to_vec(),
            Node::Join([high, low]) => [bits(low), bits(high)].concat(),
            Node::Choice([condition, a, b]) => {
                self.each(bits(a), bits(b), |it, a, b| it.choose(bits(condition)[0], a, b))
            }
            Node::Equal([a, b]) => vec![
                self.each(bits(a), bits(b), Self::xor).into_iter().fold(yes, |all, differs| self.and(all, !differs)),
            ],
            Node::Below([a, b]) => {
                vec![!bits(a).iter().zip(bits(b)).fold(yes, |carry, (&a, &b)| self.majority([a, !b, carry]))]
            }
            Node::Binary(op, operands) => self.binary(op, bits(operands[0]), bits(operands[1])),
        };
        word.truncate(width);
        word
    }

    fn binary(&mut self, op: Opcode, a: &[Lit], b: &[Lit]) -> Vec<Lit> {
        let (width, no) = (a.len(), !self.yes);
        match op {
            Opcode::And => self.each(a, b, Self::and),
            Opcode::Or => self.each(a, b, Self::or),
            Opcode::Xor => self.each(a, b, Self::xor),
            Opcode::Add | Opcode::Sub => self.sum(a, b, op == Opcode::Sub),
            Opcode::Mul => self.product(a, b),
            // Only the low bits of the amount matter, since a shift that is too far may give anything.
            Opcode::Shl | Opcode::LShr | Opcode::AShr => {
                (0..).take_while(|stage| 1 << stage < width).fold(a.to_vec(), |word, stage| {
                    let source = |at: usize| {
                        if op == Opcode::Shl { at.checked_sub(1 << stage) } else { Some(at + (1 << stage)) }
                    };
                    let kind_limit = if op == Opcode::AShr { a[width - 1] } else { no };
                    let moved: Vec<_> = (0..width)
                        .map(|at| source(at).and_then(|at| word.get(at).copied()).unwrap_or(kind_limit))
                        .collect();
                    self.each(&moved, &word, |it, moved, kept| it.choose(b[stage], moved, kept))
                })
            }
            _ => {
                let (mut quotient, mut remainder) = (vec![no; width], Vec::new());
                for place in (0..width).rev() {
                    remainder.insert(0, a[place]);
                    let difference = self.sum(&remainder, b, true);
                    let is_larger = b[remainder.len()..].iter().rev().fold(no, |any, &bit| self.or(any, bit));
                    quotient[place] = self.and(difference[remainder.len()], !is_larger);
                    remainder =
                        self.each(&difference, &remainder, |it, less, kept| it.choose(quotient[place], less, kept));
                }
                if op == Opcode::UDiv { quotient } else { remainder }
            }
        }
    }

    /// A row for each bit of `b`. A run of ones in a constant takes two rows, as 0111 is 1000 − 0001.
    fn product(&mut self, a: &[Lit], b: &[Lit]) -> Vec<Lit> {
        let (mut total, mut factor, yes) = (vec![!self.yes; a.len()], b.to_vec(), self.yes);
        let is_constant = b.iter().all(|bit| bit.var() == yes.var());
        for place in 0..a.len() {
            let run = if is_constant { factor[place..].iter().take_while(|&&bit| bit == yes).count() } else { 0 };
            if factor[place] != !yes {
                let row: Vec<_> = a[..a.len() - place].iter().map(|&bit| self.and(bit, factor[place])).collect();
                let sum = self.sum(&total[place..], &row, run > 2);
                total[place..].copy_from_slice(&sum[..row.len()]);
            }
            if run > 2 {
                factor[place..place + run].fill(!yes);
                factor.get_mut(place + run).into_iter().for_each(|next| *next = yes);
            }
        }
        total
    }
}
