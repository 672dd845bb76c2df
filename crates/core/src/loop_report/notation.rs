//! Polynomials in the notation of LLVM's scalar evolution.

use phiddle_analysis::scev::{Algebra, Atom, Factor, Poly, Range, ScevExpr, Term};
use phiddle_ir::Value;

pub(crate) struct Notation<'a> {
    pub algebra: &'a Algebra,
    pub name: &'a dyn Fn(Value) -> String,
}

fn join_operands(parts: Vec<String>, operator: &str) -> String {
    if parts.len() == 1 { parts.concat() } else { format!("({})", parts.join(operator)) }
}

impl Notation<'_> {
    /// An integer or a pointer's offset, with the flags that its two readings bear out.
    pub fn expr(&self, expr: &ScevExpr) -> String {
        let is_exact = |reading: &Poly| self.algebra.innermost(reading).is_some();
        let rises = expr.unsigned.terms().iter().all(|term| term.1 >= 0);
        let flags = [(is_exact(&expr.unsigned) && rises, "<nuw>"), (is_exact(&expr.signed), "<nsw>")];
        self.flagged(
            &expr.signed,
            expr.width,
            &flags.iter().filter(|flag| flag.0).map(|flag| flag.1).collect::<String>(),
        )
    }

    pub fn poly(&self, poly: &Poly, width: u32) -> String {
        self.flagged(poly, width, "")
    }

    fn flagged(&self, poly: &Poly, width: u32, flags: &str) -> String {
        let poly = &self.algebra.modular(poly, width).unwrap_or_else(|| poly.clone());
        let Some(header) = self.algebra.innermost(poly) else { return self.sum(poly, width, None) };
        let (irregular, regular) = poly.partition(|factors| {
            factors.iter().any(|&it| matches!(it, Factor::Atom(_)) && self.algebra.changes(it, header))
        });
        let flags = if irregular.terms().is_empty() { flags } else { "" };
        let entry = |(index, entry): (usize, &Poly)| self.flagged(entry, width, if index == 0 { flags } else { "" });
        let entries: Vec<_> = regular.chain(header).iter().enumerate().map(entry).collect();
        let chain = match &entries[..] {
            [only] => (!regular.terms().is_empty()).then(|| only.clone()),
            _ => Some(format!("{{{}}}{flags}<{}>", entries.join(",+,"), (self.name)(header.into()))),
        };
        self.sum(&irregular, width, chain)
    }

    fn sum(&self, poly: &Poly, width: u32, last: Option<String>) -> String {
        let product = |(factors, coefficient): &Term| {
            let number = (*coefficient != 1 || factors.is_empty()).then(|| number(*coefficient, width));
            join_operands(
                number.into_iter().chain(factors.iter().map(|&factor| self.factor(factor, width))).collect(),
                " * ",
            )
        };
        let terms: Vec<_> = poly.terms().iter().map(product).chain(last).collect();
        if terms.is_empty() { number(0, width) } else { join_operands(terms, " + ") }
    }

    pub fn factor(&self, factor: Factor, width: u32) -> String {
        let Factor::Atom(id) = factor else { return self.poly(&factor.into(), width) };
        let resized = |text: String, own: u32, is_signed: bool| match own.cmp(&width) {
            std::cmp::Ordering::Equal => text,
            std::cmp::Ordering::Greater => format!("(trunc i{own} {text} to i{width})"),
            std::cmp::Ordering::Less => {
                format!("({} i{own} {text} to i{width})", if is_signed { "sext" } else { "zext" })
            }
        };
        let atom = self.algebra.atom(id);
        // A quotient of wider numbers is not the quotient of their low bits.
        let atoms = atom.parts().into_iter().flat_map(|part| self.algebra.atoms(part));
        let wide = atoms.map(|inner| if let Atom::Value(_, own) = *inner.1 { own } else { 0 }).fold(width, u32::max);
        let pair = |a, operator: &str, b| format!("({} {operator} {})", self.poly(a, wide), self.poly(b, wide));
        match &*atom {
            Atom::Value(value, own) => resized((self.name)(*value), *own, true),
            Atom::Wrap { of, width: own, is_signed } => resized(self.poly(of, *own), *own, *is_signed),
            Atom::Quotient(a, b) => resized(pair(a, "/u", b), wide, false),
            Atom::Remainder(a, b) => {
                let text =
                    format!("(({} * {}) + {})", self.poly(&b.negated(), wide), pair(a, "/u", b), self.poly(a, wide));
                resized(text, wide, false)
            }
            Atom::Extreme { of: [a, b], is_max, is_signed } => resized(
                pair(a, ["umin", "umax", "smin", "smax"][usize::from(*is_max) + 2 * usize::from(*is_signed)], b),
                wide,
                true,
            ),
        }
    }
}

fn number(value: i128, width: u32) -> String {
    if width == 1 { (value & 1 == 1).to_string() } else { Range::of_type(width, true).wrap(value).to_string() }
}
