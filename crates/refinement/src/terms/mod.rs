//! Formulas over bit-vectors. Equal formulas are one term, and each is simplified as it is made, so what two functions
//! have in common cancels before any solver sees it. A truth value is a term of one bit.

mod polynomial;

use std::cell::RefCell;

use num_bigint::BigInt;
use phiddle_interpreter::semantics::rules::Domain;
use phiddle_interpreter::semantics::{Number, int};
use phiddle_ir::{IntPredicate, Opcode};
use rustc_hash::FxHashMap;

use self::polynomial::Polynomials;

/// A handle to a formula. Its operands have smaller handles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Term(pub u32);

pub(crate) const FALSE: Term = Term(0);
pub(crate) const TRUE: Term = Term(1);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    /// A number from 0 up to 2^width.
    Number(BigInt),
    /// A function about which nothing is known but its name; with no operands, a variable.
    Unknown(u32, Vec<Term>),
    /// A variable for one use of a value that may be `undef`.
    Sample(Sample),
    /// Never `sdiv` or `srem`.
    Binary(Opcode, [Term; 2]),
    Equal([Term; 2]),
    /// As unsigned numbers.
    Below([Term; 2]),
    Choice([Term; 3]),
    /// The bits from this position on.
    Slice(Term, u32),
    /// The high bits, and the low ones.
    Join([Term; 2]),
}

impl Node {
    pub fn operands(&self) -> &[Term] {
        match self {
            Node::Number(_) | Node::Sample(_) => &[],
            Node::Unknown(_, operands) => operands,
            Node::Binary(_, pair) | Node::Equal(pair) | Node::Below(pair) | Node::Join(pair) => pair,
            Node::Choice(operands) => operands,
            Node::Slice(whole, _) => std::slice::from_ref(whole),
        }
    }
}

/// One member of a set of values: what one use of a value that may be `undef` observes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Sample {
    pub role: Role,
    /// A fixed member of the set, which also identifies the set.
    pub representative: Term,
    /// Whether the set has every value of its width, as the constant `undef` has. Otherwise it is an unknown set.
    pub is_unconstrained: bool,
    /// Tells the independent samples of one set apart.
    pub index: u32,
}

/// Which function a [`Sample`] belongs to, and so how it is quantified.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Role {
    /// The source may pick any value that suits the proof.
    Source,
    /// The proof must hold for every value. Each number is an independent copy.
    Target(u32),
}

#[derive(Default)]
struct Store {
    nodes: Vec<(Node, u32)>,
    /// For each term, whether a [`Node::Sample`] occurs in it.
    has_sample: Vec<bool>,
    handles: FxHashMap<(Node, u32), Term>,
    /// The number of each unknown function, by its name and the widths of its result and operands.
    names: FxHashMap<(String, Vec<u32>), u32>,
}

pub(crate) struct Terms {
    store: RefCell<Store>,
    pub polynomials: RefCell<Polynomials>,
    /// The result of each call of [`Self::apply`], since the second function repeats most calls of the first.
    applications: RefCell<FxHashMap<(Opcode, Term, Term), Term>>,
    /// Likewise for [`Self::equal`].
    equalities: RefCell<FxHashMap<(Term, Term), Term>>,
    /// How many rules are being applied, one inside the other.
    depth: std::cell::Cell<u32>,
}

impl Default for Terms {
    fn default() -> Self {
        let terms = Terms {
            store: RefCell::default(),
            polynomials: RefCell::default(),
            applications: RefCell::default(),
            equalities: RefCell::default(),
            depth: 0.into(),
        };
        assert_eq!([terms.int(1, 0), terms.int(1, 1)], [FALSE, TRUE]);
        terms
    }
}

impl Terms {
    pub fn count(&self) -> usize {
        self.store.borrow().nodes.len()
    }

    pub fn node(&self, term: Term) -> Node {
        self.store.borrow().nodes[term.0 as usize].0.clone()
    }

    pub fn width(&self, term: Term) -> u32 {
        self.store.borrow().nodes[term.0 as usize].1
    }

    pub fn has_sample(&self, term: Term) -> bool {
        self.store.borrow().has_sample[term.0 as usize]
    }

    pub fn make(&self, node: Node, width: u32) -> Term {
        let Store { nodes, has_sample, handles, .. } = &mut *self.store.borrow_mut();
        *handles.entry((node, width)).or_insert_with_key(|key| {
            let inherits = key.0.operands().iter().any(|operand| has_sample[operand.0 as usize]);
            has_sample.push(inherits || matches!(key.0, Node::Sample(_)));
            nodes.push(key.clone());
            Term(nodes.len() as u32 - 1)
        })
    }

    /// Applies a rule that makes other terms, unless that has gone so deep that the stack is at risk.
    fn rule(&self, apply: impl FnOnce() -> Option<Term>) -> Option<Term> {
        self.depth.set(self.depth.get() + 1);
        let result = (self.depth.get() < 48).then(apply).flatten();
        self.depth.set(self.depth.get() - 1);
        result
    }

    pub fn int(&self, width: u32, value: impl Into<BigInt>) -> Term {
        self.make(Node::Number(value.into().wrap(width)), width)
    }

    pub fn value(&self, term: Term) -> Option<BigInt> {
        match &self.store.borrow().nodes[term.0 as usize].0 {
            Node::Number(number) => Some(number.clone()),
            _ => None,
        }
    }

    /// The same name, width and operands give the same term.
    pub fn unknown(&self, name: &str, width: u32, operands: &[Term]) -> Term {
        let widths = [width].into_iter().chain(operands.iter().map(|&operand| self.width(operand)));
        let full = (name.to_owned(), widths.collect());
        let next = self.store.borrow().names.len() as u32;
        let tag = *self.store.borrow_mut().names.entry(full).or_insert(next);
        self.make(Node::Unknown(tag, operands.to_vec()), width)
    }

    pub fn not(&self, a: Term) -> Term {
        let width = self.width(a);
        self.apply(Opcode::Xor, a, if width == 1 { TRUE } else { self.int(width, -1) })
    }

    /// The term that this is the complement of.
    fn complemented(&self, a: Term) -> Option<Term> {
        match self.node(a) {
            Node::Binary(Opcode::Xor, [inner, ones]) if self.value(ones) == Some(BigInt::ones(self.width(a))) => {
                Some(inner)
            }
            _ => None,
        }
    }

    pub fn and(&self, a: Term, b: Term) -> Term {
        self.apply(Opcode::And, a, b)
    }

    pub fn or(&self, a: Term, b: Term) -> Term {
        self.apply(Opcode::Or, a, b)
    }

    pub fn implies(&self, a: Term, b: Term) -> Term {
        self.or(self.not(a), b)
    }

    pub fn all(&self, terms: impl IntoIterator<Item = Term>) -> Term {
        terms.into_iter().fold(TRUE, |sum, term| self.and(sum, term))
    }

    pub fn any(&self, terms: impl IntoIterator<Item = Term>) -> Term {
        terms.into_iter().fold(FALSE, |sum, term| self.or(sum, term))
    }

    /// `a op number`.
    pub fn with(&self, op: Opcode, a: Term, number: impl Into<BigInt>) -> Term {
        self.apply(op, a, self.int(self.width(a), number))
    }

    pub fn apply(&self, op: Opcode, a: Term, b: Term) -> Term {
        use Opcode::*;
        match (op, a, b) {
            (And, other, TRUE) | (And, TRUE, other) | (Or, other, FALSE) | (Or, FALSE, other) => return other,
            (And, _, FALSE) | (And, FALSE, _) | (Xor, TRUE, TRUE) => return FALSE,
            (Or, _, TRUE) | (Or, TRUE, _) | (Xor, FALSE, TRUE) => return TRUE,
            _ => {}
        }
        if let Some(&known) = self.applications.borrow().get(&(op, a, b)) {
            return known;
        }
        let result = self.simplify_binary(op, a, b);
        self.applications.borrow_mut().insert((op, a, b), result);
        result
    }

    fn simplify_binary(&self, op: Opcode, mut a: Term, mut b: Term) -> Term {
        use Opcode::*;
        let width = self.width(a);
        if op.is_commutative() && (self.value(a).is_some(), a) > (self.value(b).is_some(), b) {
            (a, b) = (b, a);
        }
        let (known, zero) = (self.value(b), self.int(width, 0));
        if let Some((a, b)) = self.value(a).zip(known.clone()) {
            return self.int(width, int::numbers().binary(op, width, &a, &b));
        }
        let (is_ones, are_opposite) =
            (known == Some(BigInt::ones(width)), self.complemented(a) == Some(b) || self.complemented(b) == Some(a));
        let power = known.as_ref().filter(|it| it.magnitude().count_ones() == 1).map(|it| it.bits() as u32 - 1);
        let amount = known.as_ref().map(|it| (it.clamped() % u64::from(width)) as u32);
        let simpler = self.rule(|| {
            Some(match (op, self.node(a)) {
                (Add | Sub | Or | Xor | Shl | LShr | AShr, _) if b == zero => a,
                (And | Mul, _) if b == zero => zero,
                (And, _) if is_ones || a == b => a,
                (Or, _) if is_ones || a == b => b,
                (And, _) if are_opposite => zero,
                (Or | Xor, _) if are_opposite => self.int(width, -1),
                (Xor, _) if a == b => zero,
                (Add | Sub, _) if width == 1 => self.apply(Xor, a, b),
                (And | Or | Xor, Node::Binary(inner, [x, y]))
                    if inner == op && known.is_some() && self.value(y).is_some() =>
                {
                    self.apply(op, x, self.apply(op, y, b))
                }
                (UDiv, _) if let Some(power) = power => self.with(LShr, a, power),
                (UDiv, _) if let Some(by) = self.exponent(b) => self.apply(LShr, a, by),
                (URem, _) if power.is_some() || self.exponent(b).is_some() => self.and(a, self.with(Sub, b, 1)),
                (LShr | AShr, _) if let Some(by) = amount => {
                    self.resized(self.slice(a, by, width - by), width, op == AShr)
                }
                _ => return None,
            })
        });
        match op {
            SDiv | SRem => self.divide_signed(op, a, b),
            _ => simpler.unwrap_or_else(|| self.by_sum(op, [a, b], || self.make(Node::Binary(op, [a, b]), width))),
        }
    }

    /// `n`, if the term is `1 << n`. Where that shift is too far, its result does not matter.
    fn exponent(&self, term: Term) -> Option<Term> {
        let Node::Binary(Opcode::Shl, [one, by]) = self.node(term) else { return None };
        (self.value(one) == Some(1.into())).then_some(by)
    }

    fn divide_signed(&self, op: Opcode, a: Term, b: Term) -> Term {
        let negate_if = |sign, x| self.choose(sign, self.apply(Opcode::Sub, self.int(self.width(x), 0), x), x);
        let [x, y] = [a, b].map(|it| negate_if(self.sign(it), it));
        match op {
            Opcode::SDiv => {
                negate_if(self.apply(Opcode::Xor, self.sign(a), self.sign(b)), self.apply(Opcode::UDiv, x, y))
            }
            _ => negate_if(self.sign(a), self.apply(Opcode::URem, x, y)),
        }
    }

    pub fn sign(&self, a: Term) -> Term {
        self.slice(a, self.width(a) - 1, 1)
    }

    pub fn equal(&self, a: Term, b: Term) -> Term {
        if a == b {
            return TRUE;
        }
        if let Some(&known) = self.equalities.borrow().get(&(a, b)) {
            return known;
        }
        let simpler = self.rule(|| match (self.node(a), self.node(b)) {
            (Node::Number(_), Node::Number(_)) => Some(FALSE),
            // A condition and its negation must give the same term, or an inverted branch would need the solver.
            _ if let Some((a, b)) = self.complemented(a).zip(self.complemented(b)) => Some(self.equal(a, b)),
            _ if self.width(a) == 1 => Some(self.not(self.apply(Opcode::Xor, a, b))),
            _ if self.differ_by_constant(a, b) => Some(FALSE),
            _ => {
                let [[a_high, a_low], [b_high, b_low]] = self.halves(a, b)?;
                Some(self.and(self.equal(a_high, b_high), self.equal(a_low, b_low)))
            }
        });
        let result = simpler.unwrap_or_else(|| self.make(Node::Equal([a.min(b), a.max(b)]), 1));
        self.equalities.borrow_mut().insert((a, b), result);
        result
    }

    pub fn is(&self, a: Term, number: impl Into<BigInt>) -> Term {
        self.equal(a, self.int(self.width(a), number))
    }

    /// Both terms in two parts, if that is how they are made.
    fn halves(&self, a: Term, b: Term) -> Option<[[Term; 2]; 2]> {
        let low = match (self.node(a), self.node(b)) {
            (Node::Join([_, x]), Node::Join([_, y])) if self.width(x) == self.width(y) => x,
            (Node::Join([_, low]), Node::Number(_)) | (Node::Number(_), Node::Join([_, low])) => low,
            _ => return None,
        };
        let cut = self.width(low);
        Some([a, b].map(|whole| [self.slice(whole, cut, self.width(whole) - cut), self.slice(whole, 0, cut)]))
    }

    pub fn below(&self, a: Term, b: Term) -> Term {
        match (self.value(a), self.value(b)) {
            (Some(a), Some(b)) => self.int(1, u8::from(a < b)),
            (_, bound) if a == b || bound == Some(BigInt::ZERO) => FALSE,
            _ => self.make(Node::Below([a, b]), 1),
        }
    }

    pub fn choose(&self, condition: Term, yes: Term, no: Term) -> Term {
        match (condition, yes, no) {
            (FALSE, ..) => return no,
            _ if condition == TRUE || yes == no => return yes,
            (_, TRUE, _) => return self.or(condition, no),
            (_, _, FALSE) => return self.and(condition, yes),
            _ => {}
        }
        let simpler = self.rule(|| match self.complemented(condition) {
            Some(opposite) => Some(self.choose(opposite, no, yes)),
            None => self
                .halves(yes, no)
                .map(|[a, b]| self.join(self.choose(condition, a[0], b[0]), self.choose(condition, a[1], b[1]))),
        });
        simpler.unwrap_or_else(|| self.make(Node::Choice([condition, yes, no]), self.width(yes)))
    }

    /// `width` bits, from the one at `start`.
    pub fn slice(&self, whole: Term, start: u32, width: u32) -> Term {
        if width == self.width(whole) {
            return whole;
        }
        let simpler = self.rule(|| match self.node(whole) {
            Node::Number(number) => Some(self.int(width, number >> start)),
            Node::Slice(inner, own) => Some(self.slice(inner, own + start, width)),
            Node::Join([high, low]) => Some(match self.width(low) {
                cut if start >= cut => self.slice(high, start - cut, width),
                cut if start + width <= cut => self.slice(low, start, width),
                cut => self.join(self.slice(high, 0, start + width - cut), self.slice(low, start, cut - start)),
            }),
            // The low bits of a product depend only on the low bits of its factors.
            Node::Binary(Opcode::Mul, [a, b]) if start == 0 => {
                Some(self.apply(Opcode::Mul, self.slice(a, 0, width), self.slice(b, 0, width)))
            }
            _ => None,
        });
        simpler.unwrap_or_else(|| self.make(Node::Slice(whole, start), width))
    }

    pub fn join(&self, high: Term, low: Term) -> Term {
        let (cut, width) = (self.width(low), self.width(high) + self.width(low));
        let position = |part| if let Node::Slice(whole, start) = self.node(part) { (whole, start) } else { (part, 0) };
        let ((upper, from), (lower, start)) = (position(high), position(low));
        match self.value(high).zip(self.value(low)) {
            Some((high, low)) => self.int(width, high << cut | low),
            None if upper == lower && from == start + cut => self.slice(lower, start, width),
            None => self.make(Node::Join([high, low]), width),
        }
    }

    /// The parts side by side, the lowest first.
    pub fn join_all(&self, parts: impl IntoIterator<Item = Term>) -> Term {
        parts.into_iter().reduce(|low, high| self.join(high, low)).unwrap_or(FALSE)
    }

    pub fn resized(&self, a: Term, width: u32, is_signed: bool) -> Term {
        let Some(more @ 1..) = width.checked_sub(self.width(a)) else { return self.slice(a, 0, width) };
        let zeros = self.int(more, 0);
        self.join(if is_signed { self.choose(self.sign(a), self.int(more, -1), zeros) } else { zeros }, a)
    }
}

impl Domain for &Terms {
    type Word = Term;
    type Truth = Term;

    fn number(self, width: u32, value: i64) -> Term {
        self.int(width, value)
    }

    fn binary(self, op: Opcode, _: u32, a: &Term, b: &Term) -> Term {
        self.apply(op, *a, *b)
    }

    fn overflows(self, op: Opcode, is_signed: bool, width: u32, &a: &Term, &b: &Term) -> Term {
        let (result, differ) = (self.apply(op, a, b), |x, y| self.apply(Opcode::Xor, self.sign(x), self.sign(y)));
        match (op, is_signed) {
            // The order of two handles may depend on whose samples they have, and must not show in the term.
            (Opcode::Add, false) if self.has_sample(a) || self.has_sample(b) => {
                self.below(result, if self.has_sample(a) { a } else { b })
            }
            (Opcode::Add, false) => self.below(result, a.min(b)),
            (Opcode::Sub, false) => self.below(a, b),
            (Opcode::Add, true) => self.and(differ(result, a), differ(result, b)),
            (Opcode::Sub, true) => self.and(differ(result, a), differ(a, b)),
            _ => {
                let [a, b] = [a, b].map(|it| self.resized(it, 2 * width, is_signed));
                let high = self.slice(self.apply(op, a, b), width, width);
                self.not(self.equal(high, self.slice(self.resized(result, 2 * width, is_signed), width, width)))
            }
        }
    }

    fn compare(self, predicate: IntPredicate, width: u32, &a: &Term, &b: &Term) -> Term {
        if predicate == IntPredicate::Slt && self.value(b) == Some(BigInt::ZERO) {
            return self.sign(a);
        }
        let [x, y] = [a, b].map(|it| self.with(Opcode::Xor, it, BigInt::from(predicate.is_signed()) << (width - 1)));
        match predicate.outcomes() {
            1 => self.below(x, y),
            2 => self.equal(a, b),
            4 => self.below(y, x),
            _ => self.not(self.compare(predicate.negated(), width, &a, &b)),
        }
    }

    fn resize(self, _: u32, to: u32, is_signed: bool, a: &Term) -> Term {
        self.resized(*a, to, is_signed)
    }

    fn select(self, condition: Term, yes: Term, no: Term) -> Term {
        self.choose(condition, yes, no)
    }

    fn both(self, a: Term, b: Term) -> Term {
        self.and(a, b)
    }

    fn count_ones(self, width: u32, &a: &Term) -> Term {
        let mut counts: Vec<_> = (0..width).map(|bit| self.slice(a, bit, 1)).collect();
        while counts.len() > 1 {
            let wider = self.width(counts[0]) + 1;
            let sum = |pair: &[Term]| {
                pair.iter()
                    .fold(self.int(wider, 0), |sum, &it| self.apply(Opcode::Add, sum, self.resized(it, wider, false)))
            };
            counts = counts.chunks(2).map(sum).collect();
        }
        self.resized(counts[0], width, false)
    }

    fn reverse(self, unit: u32, width: u32, &a: &Term) -> Term {
        self.join_all((0..width / unit).rev().map(|index| self.slice(a, index * unit, unit)))
    }
}
