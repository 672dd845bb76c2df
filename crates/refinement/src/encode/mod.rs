//! What a function with no loop does, or one acyclic segment of any function, as formulas over its inputs.
//!
//! Where the encoding is not exact it errs on one side: the source is taken to allow less than it does, and the target
//! to do more. Whatever it does not list is refused, with the reason.

mod accesses;
mod attrs;
mod calls;
mod choices;
mod env;
mod floats;
mod lane;
mod memory;
mod metadata;
mod operations;
mod refinement;
mod segment;
mod undef;
mod values;

use std::collections::BTreeSet;

use phiddle_analysis::{Aliasing, Cfg, FunctionView};
use phiddle_interpreter::TypeLayouts;
use phiddle_ir::{BlockId, InstId, Opcode, SecondaryMap, Value};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::attrs::has_value_promises;
use self::calls::Call;
pub(crate) use self::choices::ChoiceStrategy;
use self::choices::{Choice, Freedom};
pub(crate) use self::env::SymbolicEnv;
pub(crate) use self::lane::{Lane, lane_types};
use self::memory::Event;
pub(crate) use self::refinement::{Comparison, Transition};
pub(crate) use self::segment::{InitialValue, Segment, SegmentExit, SlotValues};
use crate::classify::classify_intrinsic;
use crate::cut_points::{CutPlan, list_back_edges};
use crate::reasons::ProofError;
use crate::terms::{FALSE, Role, Sample, TRUE, Term, Terms};

/// A result, or why the encoding does not support something.
type Encoded<T> = Result<T, ProofError>;

fn unsupported<T>(what: &str) -> Encoded<T> {
    Err(ProofError::Unsupported(what.to_owned()))
}

/// What a function does.
pub(crate) struct EncodedFunction {
    /// When its behaviour is undefined, and when it returns.
    pub undefined: Term,
    returns: Term,
    result: Vec<Lane>,
    /// What happens to memory, in an order that every run follows.
    log: Vec<Event>,
    /// When it reads what its caller can see: the pointer and the number of bytes.
    reads: Vec<(Term, Term, Term)>,
    calls: Vec<Call>,
    /// How many of those it makes.
    call_count: Term,
    /// The attributes of its header that are not encoded.
    attrs: attrs::UnencodedAttrs,
    tagged_accesses: Vec<metadata::TaggedAccess>,
    /// The width of each value that is no whole bytes, and that it stores where others may load it.
    partial_byte_widths: BTreeSet<u32>,
    choices: Vec<Choice>,
}

struct Encoder<'a> {
    t: &'a Terms,
    env: &'a SymbolicEnv<'a>,
    scope: FunctionView<'a>,
    aliasing: &'a Aliasing<'a>,
    /// The cut points, if only a segment is encoded.
    plan: Option<&'a CutPlan<'a>>,
    /// What the promotable `alloca`s of `plan` hold.
    contents: SlotValues,
    layouts: TypeLayouts,
    /// The variables that have an `llvm.lifetime.start`.
    started: &'a FxHashSet<Value>,
    strategy: ChoiceStrategy<'a>,
    params: Vec<Vec<Lane>>,
    values: SecondaryMap<InstId, Vec<Lane>>,
    /// When control takes each edge, and when it gets to the instruction at hand.
    edges: FxHashMap<(BlockId, BlockId), Term>,
    here: Term,
    /// How many of its variables others may see.
    escaped: u32,
    /// Where each sample was first stored, and the samples that were also stored at other offsets of such an object.
    stored_samples: FxHashMap<Sample, (Term, Term)>,
    scattered_samples: FxHashSet<Sample>,
    encoded: EncodedFunction,
}

impl EncodedFunction {
    pub fn new(env: &SymbolicEnv<'_>, scope: FunctionView<'_>, strategy: ChoiceStrategy<'_>) -> Encoded<Self> {
        let (t, cfg) = (env.t, Cfg::new(scope.body));
        if !list_back_edges(&cfg).is_empty() {
            return unsupported("loops");
        }
        let starts = scope
            .body
            .inst_ids()
            .filter(|&inst| classify_intrinsic(scope, inst).is_some_and(|it| it.1 == "lifetime.start"));
        let started = starts.filter_map(|inst| scope.body.call(inst)?.args.last().copied()).collect();
        let aliasing = Aliasing::new(scope, &cfg);
        let mut encoder = Encoder::new(env, scope, (&aliasing, &started), strategy);
        encoder.enter()?;
        for &block in cfg.rpo() {
            let entrances = cfg.preds(block).iter().filter_map(|&pred| encoder.edges.get(&(pred, block)).copied());
            encoder.here = if Some(block) == cfg.entry() { TRUE } else { t.any(entrances) };
            for &inst in &scope.body[block].insts {
                encoder.values[inst] = encoder.inst(inst)?;
                env.check_budget()?;
            }
        }
        Ok(encoder.encoded)
    }

    /// Whether another [`ChoiceStrategy`] would give another encoding.
    pub fn depends_on_strategy(&self) -> bool {
        self.choices.iter().any(|choice| choice.freedom == Freedom::Any)
    }
}

impl<'a> Encoder<'a> {
    fn new(
        env: &'a SymbolicEnv<'a>,
        scope: FunctionView<'a>,
        (aliasing, started): (&'a Aliasing<'a>, &'a FxHashSet<Value>),
        strategy: ChoiceStrategy<'a>,
    ) -> Self {
        let (result, log, reads, calls, attrs, tagged_accesses, partial_byte_widths, choices) = Default::default();
        let encoded = EncodedFunction {
            undefined: FALSE,
            returns: FALSE,
            result,
            log,
            reads,
            calls,
            call_count: env.t.int(16, 0),
            attrs,
            tagged_accesses,
            partial_byte_widths,
            choices,
        };
        Encoder {
            t: env.t,
            env,
            scope,
            aliasing,
            plan: None,
            contents: SlotValues::default(),
            layouts: TypeLayouts::new(scope.module.info.data_layout.clone()),
            started,
            strategy,
            params: Vec::new(),
            values: SecondaryMap::new(),
            edges: FxHashMap::default(),
            here: TRUE,
            escaped: 0,
            stored_samples: FxHashMap::default(),
            scattered_samples: FxHashSet::default(),
            encoded,
        }
    }

    fn is_target(&self) -> bool {
        matches!(self.strategy, ChoiceStrategy::Universal)
    }

    fn get_role(&self) -> Role {
        if self.is_target() { Role::Target(0) } else { self.env.source_role }
    }

    fn undefined_if(&mut self, condition: Term) {
        self.encoded.undefined = self.t.or(self.encoded.undefined, self.t.and(self.here, condition));
    }

    fn inst(&mut self, id: InstId) -> Encoded<Vec<Lane>> {
        let (t, body, op) = (self.t, self.scope.body, self.scope.body[id].op);
        let (block, operands) = (body[id].block, body.operands(id));
        let mut ways: Vec<(Term, Value)> = Vec::new();
        if op.is_debug_record() {
            return Ok(Vec::new());
        }
        self.check_annotations(id)?;
        if let Some(lanes) = self.encode_promoted(id)? {
            return Ok(lanes);
        }
        match op {
            Opcode::Phi => return self.phi(id),
            Opcode::Unreachable => self.undefined_if(TRUE),
            Opcode::Ret => self.leave(operands.first().copied())?,
            Opcode::Br if operands.len() == 1 => ways.push((TRUE, operands[0])),
            Opcode::Br => {
                let condition = self.lane(operands[0]).map(|lane| self.require_well_defined(lane))?;
                ways.extend([(condition, operands[1]), (t.not(condition), operands[2])]);
            }
            Opcode::Switch => {
                let value = self.lane(operands[0]).map(|lane| self.require_well_defined(lane))?;
                for &[case, target] in body.cases(id) {
                    self.env.check_budget()?;
                    ways.push((t.equal(value, self.lane(case)?.bits), target));
                }
                ways.push((t.not(t.any(ways.iter().map(|way| way.0))), operands[1]));
            }
            _ => return self.operation(id),
        }
        for (condition, target) in ways.into_iter().filter_map(|way| Some((way.0, way.1.as_block()?))) {
            self.env.check_budget()?;
            let edge = self.edges.entry((block, target)).or_insert(FALSE);
            *edge = t.or(*edge, t.and(self.here, condition));
        }
        Ok(Vec::new())
    }

    fn phi(&mut self, id: InstId) -> Encoded<Vec<Lane>> {
        let (body, mut merged) = (self.scope.body, Vec::new());
        for &[value, from] in body.incoming(id) {
            if let Some(&taken) = from.as_block().and_then(|from| self.edges.get(&(from, body[id].block))) {
                self.env.check_budget()?;
                merged = lane::merge(self.t, taken, self.value(value)?, merged);
            }
        }
        self.relaxed(id, merged)
    }
}
