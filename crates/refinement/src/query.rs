//! The claim that the target refines the source, as one formula.
//!
//! It must hold for every input and every choice that the target makes, for *some* choice that the source makes. A SAT
//! solver cannot search for both, so a few natural choices for the source are tried, and the claim is that one suits.

use num_bigint::BigInt;
use phiddle_analysis::FunctionView;
use phiddle_interpreter::semantics::Number;
use phiddle_ir::Param;

use crate::bitblast::{SatResult, solve};
use crate::deadline::Deadline;
use crate::encode::{ChoiceStrategy, Comparison, EncodedFunction, SymbolicEnv, lane_types};
use crate::inputs::{BUFFER, joined, number_text};
use crate::reasons::ProofError;
use crate::terms::{FALSE, Role, TRUE, Term, Terms};

pub(crate) enum QueryResult {
    Valid,
    /// The claim fails for these arguments, or else for some state of memory or some result of a call.
    Counterexample(Vec<String>),
    /// The encoding or the solver gave up, for this reason.
    Unknown(ProofError),
}

pub(crate) struct RefinementQuery<'a> {
    terms: Terms,
    source: FunctionView<'a>,
    /// When the claim does not hold.
    failure: Term,
    /// For each lane of each argument: its bits, whether it is poison, and whether it has several values.
    argument_lanes: Vec<[Term; 3]>,
}

impl<'a> RefinementQuery<'a> {
    /// The claim, or what the encoding does not support.
    pub fn new(
        [source, target]: [FunctionView<'a>; 2],
        has_undef_inputs: bool,
        should_stop: &dyn Fn() -> bool,
    ) -> Result<Self, ProofError> {
        let terms = Terms::default();
        let env = &SymbolicEnv::new(&terms, source, has_undef_inputs, Deadline::new(should_stop))?;
        let (target, mut failure) = (&EncodedFunction::new(env, target, ChoiceStrategy::Universal)?, TRUE);
        let strategies = [
            ChoiceStrategy::Mirror(target),
            ChoiceStrategy::Constant(target, 0),
            ChoiceStrategy::Constant(target, -1),
            ChoiceStrategy::Result(target),
        ];
        for (attempt, strategy) in (0..).zip(strategies) {
            let source = &EncodedFunction::new(env, source, strategy)?;
            let refinement = Comparison { env, source, target, attempt }.encode_refinement()?;
            failure = terms.and(failure, env.instantiate_failure(refinement, target, attempt)?);
            if failure == FALSE || !source.depends_on_strategy() {
                break;
            }
        }
        let samples = terms.collect_samples([failure]);
        let lanes = env.arguments(Role::Target(0))?.concat().into_iter();
        let argument_lanes = lanes.map(|lane| {
            let own = terms.collect_samples([lane.bits]).first().map(|sample| sample.representative);
            let uses = samples.iter().filter(|sample| Some(sample.representative) == own);
            let varies = terms.any(uses.map(|&it| terms.not(terms.equal(terms.make_sample(it), it.representative))));
            [env.get_representative(lane.bits), lane.poison, varies]
        });
        let (argument_lanes, failure) = (argument_lanes.collect(), terms.and(failure, env.facts()));
        env.check_budget()?;
        Ok(Self { terms, source, failure, argument_lanes })
    }

    /// Whether simplification has proved it.
    pub fn is_trivially_valid(&self) -> bool {
        self.failure == FALSE
    }

    pub fn solve(&self, should_stop: &dyn Fn() -> bool) -> QueryResult {
        if self.is_trivially_valid() {
            return QueryResult::Valid;
        }
        match solve(&self.terms, self.failure, self.argument_lanes.as_flattened(), should_stop) {
            SatResult::Unsat => QueryResult::Valid,
            SatResult::Sat(values) => QueryResult::Counterexample(self.format_arguments(&values)),
            SatResult::Unknown(reason) => QueryResult::Unknown(reason),
        }
    }

    /// The arguments of a model, as a run takes them.
    fn format_arguments(&self, values: &[BigInt]) -> Vec<String> {
        let (ctx, mut lanes, mut earlier) = (self.source.ctx, values.as_chunks().0.iter(), Vec::new());
        let format_argument = |param: &Param| {
            let types = lane_types(ctx, param.ty).unwrap_or_default();
            let own: Vec<_> = lanes.by_ref().take(types.len()).collect();
            let same =
                earlier.iter().position(|it| *it == (param.ty, own.clone())).filter(|_| ctx.types.is_ptr(param.ty));
            let format_lane = |(&ty, [bits, poison, varies]): (_, &&[BigInt; 3])| match same {
                _ if !Number::is_zero(poison) => "poison".to_owned(),
                _ if !Number::is_zero(varies) => "undef".to_owned(),
                _ if !ctx.types.is_ptr(ty) => number_text(ctx, ty, bits),
                _ if Number::is_zero(bits) => "null".to_owned(),
                Some(index) => format!("={}", index + 1),
                None if ctx.types.is_ptr(param.ty) => BUFFER.to_owned(),
                None => "zeros".to_owned(),
            };
            let texts: Vec<_> = types.iter().zip(&own).map(format_lane).collect();
            earlier.push((param.ty, own));
            joined(ctx, param.ty, texts)
        };
        self.source.body.params.iter().map(format_argument).collect()
    }
}
