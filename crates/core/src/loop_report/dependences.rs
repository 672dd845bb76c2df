//! Formatting a dependence.

use phiddle_analysis::loop_access::{Collision, Dependence, DependenceKind, DependenceTest, Level, Obstacle, Solution};
use phiddle_ir::BlockId;
use phiddle_protocol::loops::{self, Conflict};

use super::LoopReporter;

impl LoopReporter<'_> {
    pub(super) fn describe_dependence(&self, dependence: &Dependence) -> loops::Dependence {
        let &Dependence { source, sink, kind, ref result, .. } = dependence;
        let (answer, reason) = match result {
            Ok(solution) => {
                let (answer, reason) = match (solution.is_independent(), solution.test) {
                    (true, DependenceTest::Gcd) => (Conflict::Independent, "the strides step over each other's bytes"),
                    (true, _) => (Conflict::Independent, "no two iterations give overlapping offsets"),
                    _ if solution.is_exact => (Conflict::Dependent, "the offsets overlap"),
                    _ => (Conflict::MayDepend, "the ranges of the offsets overlap"),
                };
                (answer, reason.to_owned())
            }
            Err(obstacle) => (Conflict::MayDepend, self.describe_obstacle([source, sink], obstacle)),
        };
        let kind = match kind {
            DependenceKind::Flow => "flow",
            DependenceKind::Anti => "anti",
            DependenceKind::Output => "output",
        };
        let describe_level = |&(header, level): &(BlockId, Level)| loops::Level {
            header: self.name(header),
            direction: ["", "<", "=", "<=", ">", "<>", ">=", "*"][usize::from(level.directions)].to_owned(),
            distance: (level.distance.least == level.distance.most).then(|| level.distance.least.to_string()),
        };
        let describe_unguarded = |solution: &Solution| {
            let verdict = if solution.is_independent() { "independent" } else { "dependent" };
            format!("{verdict}, by the {} test", get_test_name(solution.test))
        };
        let describe_collision = |Collision { iterations: [first, second], offset }: &Collision| {
            format!("iterations {first} and {second} both touch byte {offset}")
        };
        loops::Dependence {
            source,
            sink,
            kind: kind.to_owned(),
            answer,
            test: result.as_ref().ok().map(|solution| get_test_name(solution.test).to_owned()),
            reason,
            levels: dependence.levels.iter().map(describe_level).collect(),
            unguarded: dependence.unguarded.as_ref().map(describe_unguarded),
            collision: dependence.collision.as_ref().map(describe_collision),
        }
    }

    fn describe_obstacle(&self, accesses: [usize; 2], obstacle: &Obstacle) -> String {
        let addresses =
            accesses.map(|index| self.info.accesses[index].address.as_ref().expect("only addresses are paired"));
        match *obstacle {
            Obstacle::DifferentBases([a, b]) => {
                format!("`{}` and `{}` may alias: they may point into the same object", self.name(a), self.name(b))
            }
            Obstacle::VaryingBase(base) => format!("the base `{}` changes in the loop", self.name(base)),
            Obstacle::Irreducible => "an irreducible cycle may repeat them".to_owned(),
            Obstacle::NotLinear(side, factor) => {
                let (blame, why) = self.blame(addresses[side], factor, "it is not linear");
                format!("no dependence test applies to `{blame}`: {why}")
            }
            Obstacle::UnknownSize => "the size of an access depends on `vscale`".to_owned(),
            Obstacle::MayStraddleWrap => "an access may straddle the point at which offsets wrap".to_owned(),
            Obstacle::Symbolic(test, ref unknown) => {
                let unknown = self.write(|it| it.poly(unknown, addresses[0].expr.width));
                format!("the {} test needs to know `{unknown}`", get_test_name(test))
            }
        }
    }
}

fn get_test_name(test: DependenceTest) -> &'static str {
    match test {
        DependenceTest::Ziv => "ZIV",
        DependenceTest::StrongSiv => "strong SIV",
        DependenceTest::WeakSiv => "weak SIV",
        DependenceTest::Rdiv => "RDIV",
        DependenceTest::Gcd => "GCD",
        DependenceTest::Banerjee => "Banerjee",
    }
}
