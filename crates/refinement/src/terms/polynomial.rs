//! Terms that are equal as polynomials are one term. A solver that works on bits is hopeless at seeing that
//! `(x + y) * z` is `x * z + y * z`, so such identities are found here, by multiplying out.

use std::collections::BTreeMap;
use std::rc::Rc;

use num_bigint::BigInt;
use phiddle_interpreter::semantics::Number;
use phiddle_ir::Opcode;
use rustc_hash::FxHashMap;

use super::{Term, Terms};

const MAX_PRODUCTS: usize = 12;
const MAX_FACTORS: usize = 6;

/// The coefficient of each product of terms. None is 0.
type Sum = BTreeMap<Vec<Term>, BigInt>;

#[derive(Default)]
pub(crate) struct Polynomials {
    of_term: FxHashMap<Term, Rc<Sum>>,
    terms: FxHashMap<(Rc<Sum>, u32), Term>,
}

fn collect(width: u32, products: impl Iterator<Item = (Vec<Term>, BigInt)>) -> Sum {
    let mut sum = Sum::new();
    for (factors, coefficient) in products {
        let total = sum.entry(factors).or_default();
        *total = (&*total + coefficient).wrap(width);
    }
    sum.retain(|_, coefficient| *coefficient != BigInt::ZERO);
    sum
}

impl Terms {
    fn sum_of(&self, term: Term) -> Rc<Sum> {
        let own = || self.value(term).map_or((vec![term], 1.into()), |number| (Vec::new(), number));
        let known = self.polynomials.borrow().of_term.get(&term).cloned();
        known.unwrap_or_else(|| Rc::new(collect(self.width(term), [own()].into_iter())))
    }

    fn multiplied_out(&self, op: Opcode, [a, b]: [Term; 2]) -> Option<Sum> {
        let (width, known) = (self.width(a), self.value(b));
        let scaled = |term, by: BigInt| (*self.sum_of(term)).clone().into_iter().map(move |it| (it.0, it.1 * &by));
        let sum = match op {
            Opcode::Add | Opcode::Sub => {
                collect(width, scaled(a, 1.into()).chain(scaled(b, if op == Opcode::Add { 1 } else { -1 }.into())))
            }
            Opcode::Xor if width > 1 && known == Some(BigInt::ones(width)) => {
                collect(width, scaled(a, (-1).into()).chain(scaled(b, 1.into())))
            }
            Opcode::Shl => {
                collect(width, scaled(a, BigInt::from(1) << known.filter(|by| by.clamped() < width.into())?.clamped()))
            }
            Opcode::Mul => {
                let products = scaled(a, 1.into()).flat_map(|(own, by)| {
                    scaled(b, by).map(move |(mut factors, coefficient)| {
                        factors.extend(&own);
                        factors.sort_unstable();
                        (factors, coefficient)
                    })
                });
                collect(width, products)
            }
            _ => return None,
        };
        (sum.len() <= MAX_PRODUCTS && sum.keys().all(|factors| factors.len() <= MAX_FACTORS)).then_some(sum)
    }

    /// A term that is known to equal `a op b`; or else the one that `make` gives.
    pub fn by_sum(&self, op: Opcode, operands: [Term; 2], make: impl FnOnce() -> Term) -> Term {
        let Some(sum) = self.multiplied_out(op, operands) else { return make() };
        let key = (Rc::new(sum), self.width(operands[0]));
        match key.0.iter().map(|product| (&product.0[..], product.1)).collect::<Vec<_>>()[..] {
            [] => return self.int(key.1, 0),
            [([], number)] => return self.int(key.1, number.clone()),
            [(&[only], one)] if *one == 1.into() => return only,
            _ => {}
        }
        let known = self.polynomials.borrow().terms.get(&key).copied();
        known.unwrap_or_else(|| {
            let (term, polynomials) = (make(), &mut *self.polynomials.borrow_mut());
            polynomials.of_term.insert(term, key.0.clone());
            *polynomials.terms.entry(key).or_insert(term)
        })
    }

    /// Whether two terms are sure to differ, as `x + 1` and `x + 2` do.
    pub fn differ_by_constant(&self, a: Term, b: Term) -> bool {
        self.multiplied_out(Opcode::Sub, [a, b]).is_some_and(|sum| sum.len() == 1 && sum.contains_key(&Vec::new()))
    }
}
