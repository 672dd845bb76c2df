//! The wording that the command line and the page share.

use super::{Access, Conflict, Dependence, Loop, Monotonicity, Nests, Reading, Witness};

/// The value that a user gave to a symbol, or what is wrong with it.
pub fn parse_setting(text: &str) -> Result<i128, String> {
    text.trim().parse().map_err(|_| format!("`{text}` is not an integer"))
}

impl Nests {
    /// What [`Nests::needs_ssa`] means.
    pub const IN_MEMORY: &str = "The loops keep their variables in memory.";

    /// For each loop, the positions of the accesses whose innermost loop it is.
    pub fn accesses_by_loop(&self) -> Vec<Vec<usize>> {
        let mut lists = vec![Vec::new(); self.loops.len()];
        for (index, access) in self.accesses.iter().enumerate() {
            access.in_loop.into_iter().for_each(|place| lists[place].push(index));
        }
        lists
    }
}

impl Loop {
    /// How often it goes round.
    pub fn count(&self) -> String {
        let exact = self.backedges.as_deref().unwrap_or("unknown");
        // A count is derived under the conditions that guard the loop, so a negative one contradicts them.
        if exact.parse::<i128>().is_ok_and(|count| count < 0) {
            return "never entered".to_owned();
        }
        let most = self.most_backedges.as_ref().filter(|&most| most != exact);
        format!("backedge-taken count {exact}{}", most.map(|most| format!(", at most {most}")).unwrap_or_default())
    }
}

impl Access {
    /// Both readings with their names, in the order of [`Point::offsets`](super::Point::offsets).
    pub fn readings(&self) -> [(&'static str, &Reading); 2] {
        [("signed", &self.signed), ("unsigned", &self.unsigned)]
    }
}

impl Reading {
    /// The verdict in a word or two. A witness settles an unknown one.
    pub fn headline(&self) -> &'static str {
        match self.verdict {
            Monotonicity::Invariant => "invariant",
            Monotonicity::Monotonic => "monotonic",
            Monotonicity::Unknown if self.witness.is_some() => "not monotonic",
            Monotonicity::Unknown => "unknown",
        }
    }

    /// The witness, as a clause.
    pub fn turn(&self) -> Option<String> {
        let Witness { header, iterations: [i, j, k], offsets: [a, b, c] } = self.witness.as_ref()?;
        Some(format!("iterations {i}, {j} and {k} of {header} give {a}, {b} and {c}"))
    }

    /// What stands in the way of a proof.
    pub fn obstacle(&self) -> Option<String> {
        let blame = self.blame.as_ref().map(|blame| format!("`{blame}`: "));
        Some(blame.unwrap_or_default() + self.why.as_ref()?)
    }
}

impl Dependence {
    /// The distance, or else the direction, in each loop.
    pub fn vector(&self) -> String {
        let levels: Vec<_> = self.levels.iter().map(|it| it.distance.as_deref().unwrap_or(&it.direction)).collect();
        format!("[{}]", levels.join(" "))
    }

    /// The answer.
    pub fn headline(&self) -> String {
        match self.answer {
            Conflict::Independent => "independent".to_owned(),
            Conflict::Dependent => format!("{} dependence {}", self.kind, self.vector()),
            Conflict::MayDepend => format!("may depend ({}) {}", self.kind, self.vector()),
        }
    }

    /// The reason, and the test that gave it.
    pub fn grounds(&self) -> String {
        format!("{}{}", self.reason, self.test.as_ref().map(|test| format!(" ({test})")).unwrap_or_default())
    }

    /// Two iterations that do collide.
    pub fn evidence(&self) -> Option<String> {
        Some(format!("in fact {}", self.collision.as_ref()?))
    }

    /// What the unguarded test concludes, with its warning.
    pub fn unsound(&self) -> Option<String> {
        Some(format!("unsound, with wrapping ignored: {}", self.unguarded.as_ref()?))
    }
}
