//! One analysis of one function, as sets of blocks and values. The graph, its legend and the command line all show
//! those same sets.

pub mod constants;
pub mod highlights;
pub mod json;
mod legend;
mod report;
pub mod sets;

use std::rc::Rc;

use phiddle_analysis::{Cfg, Dominators, Frontiers, Liveness, Loop, Loops, PostDominators, Users};
use phiddle_driver::FunctionVersion;
use phiddle_ir::{BlockId, Body, InstId, SecondaryMap, Value};
use phiddle_protocol::Overlay;
use phiddle_text::{Printer, spell_name};
use rustc_hash::FxHashMap;

use self::constants::Constants;

/// The most steps that an analysis whose answer can be quadratic may take while the user types.
const PAGE_LIMIT: usize = 1_000_000;
/// The same on the command line.
const COMMAND_LIMIT: usize = 20_000_000;

/// What an overlay rests on.
enum AnalysisResult {
    /// With each block's children in the tree.
    Dominators(Dominators, SecondaryMap<BlockId, Vec<BlockId>>),
    /// With the control dependences, unless there are too many.
    PostDominators(Box<PostDominators>, Option<Frontiers>),
    Frontiers(Dominators, Frontiers),
    Loops(Loops, SecondaryMap<BlockId, Loop>),
    Liveness(Liveness),
    Uses(Users),
    Constants(Constants),
    /// There are none, for this reason.
    Unknown(&'static str),
}

/// A block, a parameter or an instruction.
struct Local {
    /// Its place in the text.
    place: usize,
    /// Its name with no sigil or quotes; or nothing.
    plain: String,
    /// A value's name with its `%`, a block's without, or else an instruction's opcode.
    shown: String,
}

/// An analysis of a function, with no tie to the module that it came from.
pub struct AnalysisOverlay {
    pub(crate) overlay: Overlay,
    pub(crate) body: Rc<Body>,
    /// Whether the module was valid, which an edit to another function can change.
    pub(crate) is_verified: bool,
    cfg: Cfg,
    locals: FxHashMap<Value, Local>,
    /// For the command line's def-use chains: the text of each instruction.
    texts: SecondaryMap<InstId, String>,
    result: AnalysisResult,
}

impl AnalysisResult {
    fn new(version: FunctionVersion<'_>, overlay: Overlay, cfg: &Cfg, limit: usize) -> Option<Self> {
        let body = &**version.body;
        Some(match overlay {
            _ if body.flow_is_broken => Self::Unknown("An error leaves some edge unknown. Fix it to see the analysis."),
            Overlay::Liveness | Overlay::DefUse if body.inst_ids().any(|inst| body[inst].is_broken()) => {
                Self::Unknown("An error leaves some operand unknown. Fix it to see the analysis.")
            }
            Overlay::Dominators | Overlay::DominatorTree => {
                let (dominators, mut children) = (Dominators::new(cfg), SecondaryMap::<_, Vec<_>>::new());
                for &block in &body.layout {
                    dominators.idom(block).inspect(|&idom| children[idom].push(block));
                }
                Self::Dominators(dominators, children)
            }
            Overlay::PostDominators => {
                let post = Box::new(PostDominators::new(body, cfg));
                let dependences = post.control_dependences(limit);
                Self::PostDominators(post, dependences)
            }
            Overlay::Frontiers => {
                let dominators = Dominators::new(cfg);
                let frontiers = Frontiers::new(cfg, &dominators, limit)?;
                Self::Frontiers(dominators, frontiers)
            }
            Overlay::Loops => {
                let loops = Loops::new(cfg, &Dominators::new(cfg));
                let spelled_out = loops.spelled_out(cfg, limit)?;
                Self::Loops(loops, spelled_out)
            }
            Overlay::Liveness => Self::Liveness(Liveness::new(body, cfg, limit)?),
            Overlay::DefUse => Self::Uses(Users::new(body)),
            Overlay::Sccp => match version.constants {
                Some(rounds) => Self::Constants(Constants::new(&version.source.ctx, body, rounds)),
                None => Self::Unknown("Constants are propagated only in a verified module."),
            },
        })
    }
}

impl AnalysisOverlay {
    /// Analyses a function for a graph that is updated while the user types.
    pub fn for_page(version: FunctionVersion<'_>, overlay: Overlay) -> Self {
        Self::new(version, overlay, PAGE_LIMIT)
    }

    /// Analyses a function, unless that takes more than `limit` steps.
    fn new(version: FunctionVersion<'_>, overlay: Overlay, limit: usize) -> Self {
        let (ctx, body, cfg) = (&version.source.ctx, version.body.clone(), Cfg::new(version.body));
        let result = AnalysisResult::new(version, overlay, &cfg, limit)
            .unwrap_or(AnalysisResult::Unknown("This function's sets are too large to list."));
        let mut printer = Printer::of_source(version.source).with_module(version.module);
        printer.enter(version.function, version.body);
        let mut locals = FxHashMap::default();
        let of_values =
            matches!(result, AnalysisResult::Liveness(_) | AnalysisResult::Uses(_) | AnalysisResult::Constants(_));
        let in_blocks = body.layout.iter().flat_map(|&block| {
            let insts = body[block].insts.iter().filter(|_| of_values);
            std::iter::once(Value::from(block)).chain(insts.map(|&inst| inst.into()))
        });
        for (place, value) in (0..body.params.len()).map(Value::param).chain(in_blocks).enumerate() {
            let name = printer.local_name(value);
            let (plain, shown) = match value.as_inst().filter(|&inst| body[inst].ty == phiddle_ir::TypeId::VOID) {
                Some(inst) => (String::new(), body[inst].op.name().to_owned()),
                None => {
                    let sigil = if value.as_block().is_some() { "" } else { "%" };
                    (ctx.symbols.plain(name).into_owned(), spell_name(ctx, sigil, name))
                }
            };
            locals.insert(value, Local { place, plain, shown });
        }
        Self { overlay, body, is_verified: version.is_verified, cfg, locals, texts: SecondaryMap::new(), result }
    }

    /// Analyses a function for a command, which prints all of the result.
    pub fn for_report(version: FunctionVersion<'_>, overlay: Overlay) -> Self {
        let mut analysis = Self::new(version, overlay, COMMAND_LIMIT);
        if let AnalysisResult::Uses(_) = analysis.result {
            let mut printer = Printer::of_source(version.source).with_module(version.module);
            printer.enter(version.function, version.body);
            for inst in version.body.inst_ids() {
                // A phi or a switch may have thousands of operands, and is printed for each.
                let text = printer.inst_text(inst);
                analysis.texts[inst] = crate::markup::truncate(text.trim().lines().next().unwrap_or_default(), 100);
            }
        }
        analysis
    }

    /// Why there is no answer, if there is none.
    pub fn get_error(&self) -> Option<&'static str> {
        if let AnalysisResult::Unknown(why) = self.result { Some(why) } else { None }
    }

    /// The number of the last round, if the analysis goes by rounds.
    fn rounds(&self) -> Option<u32> {
        match &self.result {
            AnalysisResult::Liveness(liveness) => Some(liveness.rounds()),
            AnalysisResult::Constants(constants) => Some(constants.rounds),
            _ => None,
        }
    }

    pub(crate) fn constants(&self) -> Option<&Constants> {
        if let AnalysisResult::Constants(constants) = &self.result { Some(constants) } else { None }
    }

    /// Whether the dominator tree replaces the graph.
    pub(crate) fn is_tree(&self) -> bool {
        matches!((&self.result, self.overlay), (AnalysisResult::Dominators(..), Overlay::DominatorTree))
    }

    /// Each block's parent and the block, if a tree replaces the graph.
    pub(crate) fn tree(&self) -> Option<Vec<[BlockId; 2]>> {
        let AnalysisResult::Dominators(dominators, _) = &self.result else { return None };
        self.is_tree().then(|| self.blocks().iter().filter_map(|&it| Some([dominators.idom(it)?, it])).collect())
    }

    /// The blocks, in the order of the text.
    pub(crate) fn blocks(&self) -> &[BlockId] {
        &self.body.layout
    }

    /// What a block, a value or an instruction is called.
    pub(crate) fn name(&self, value: Value) -> &str {
        self.locals.get(&value).map_or("?", |local| &local.shown)
    }

    /// The parameters and results, in the order of the text.
    fn values(&self) -> impl Iterator<Item = Value> {
        self.body.locals().filter(|value| value.as_block().is_none())
    }

    /// The block that is, or defines, a local. Parameters belong to the entry.
    pub(crate) fn home(&self, value: Value) -> Option<BlockId> {
        value.as_block().or(value.as_inst().map(|inst| self.body[inst].block)).or(self.cfg.entry())
    }
}
