//! One function at one step, printed: all that a diff or a graph needs, with no tie to the module that it came from.

use std::ops::Range;

use phiddle_analysis::{BranchProbabilityInfo, Cfg, Frequencies, ProbabilitySource, Traces};
use phiddle_driver::{FunctionVersion, block_key, inst_key, key_of};
use phiddle_ir::{BlockId, Body, Opcode};
use phiddle_protocol::Key;
use phiddle_text::{LineKind, Piece, Printer};
use rustc_hash::FxHashMap;

/// A line of a function.
pub struct Line {
    /// What it prints, and which of that thing's lines it is. This is its identity.
    pub id: (LineKind, u32),
    /// Its text.
    pub text: String,
    /// Its tokens, without the spaces between them.
    pub pieces: Vec<Piece>,
}

impl Line {
    /// The instruction or block that it prints.
    pub fn key(&self) -> Option<Key> {
        match self.id.0 {
            LineKind::Inst(inst) | LineKind::More(inst) => Some(inst_key(inst)),
            LineKind::Label(block) => Some(block_key(block)),
            LineKind::Header | LineKind::Close => None,
        }
    }
}

/// A basic block.
pub struct Block {
    pub key: Key,
    pub name: String,
    /// The lines of its instructions.
    pub lines: Range<usize>,
    pub reachable: bool,
    /// The number of its trace, from 1, unless it is alone in that.
    pub trace: Option<usize>,
    /// The name of the block that it is a copy of.
    pub original: Option<String>,
    /// Why its edges have their odds, if it has a choice.
    pub reason: Option<String>,
}

/// All the ways from one block to another, as one edge.
pub struct Edge {
    pub from: usize,
    pub to: usize,
    /// When it is taken.
    pub label: String,
    /// How often, if its source has a choice.
    pub probability: Option<f64>,
    /// Whether the IR says so, and not only a heuristic.
    pub is_stated: bool,
    /// Whether a trace runs along it.
    pub trace: bool,
}

/// A printed function. The default is one that does not exist.
#[derive(Default)]
pub struct Snapshot {
    /// Its name, without the `@`.
    pub name: String,
    /// Its lines, from the header to the closing brace.
    pub lines: Vec<Line>,
    /// Its blocks, in the order of the text.
    pub blocks: Vec<Block>,
    /// Its edges, by source block.
    pub edges: Vec<Edge>,
    /// What passes made, each with what it was made from.
    pub origins: Vec<(Key, Key)>,
    /// The share of the edges taken that do not lead to the next block of the text.
    pub jumps: Option<f64>,
    places: FxHashMap<Key, usize>,
}

/// The local that a token names.
pub fn named(piece: &Piece) -> Option<Key> {
    key_of(piece.value?)
}

impl Snapshot {
    /// Prints a function.
    pub fn new(version: FunctionVersion<'_>) -> Self {
        let FunctionVersion { source, function, body, .. } = version;
        let (ctx, cfg) = (&source.ctx, Cfg::new(body));
        let mut printer = Printer::of_source(source).with_module(version.module);
        printer.enter(function, body);
        let mut snapshot = Self { name: ctx.symbols.plain(ctx.global_names[function]).into_owned(), ..Self::default() };
        for &block in &body.layout {
            let (key, name) = (block_key(block), ctx.symbols.plain(printer.local_name(block.into())).into_owned());
            snapshot.places.insert(key, snapshot.blocks.len());
            snapshot.blocks.push(Block {
                key,
                name,
                lines: 0..0,
                reachable: body.flow_is_broken || cfg.is_reachable(block),
                trace: None,
                original: body[block].origin.map(|origin| ctx.symbols.plain(body[origin].name).into_owned()),
                reason: None,
            });
            snapshot.origins.extend(body[block].origin.map(|origin| (key, block_key(origin))));
        }
        snapshot.origins.extend(body.origins.iter().map(|&(made, origin)| (inst_key(made), inst_key(origin))));
        printer.function_lines().into_iter().for_each(|line| snapshot.add_line(body, line));

        let probability = version.is_verified.then(|| BranchProbabilityInfo::new(ctx, version.module, body, &cfg));
        let traces = probability.as_ref().map(|probability| Traces::new(&cfg, probability)).unwrap_or_default();
        for (trace, number) in traces.iter().filter(|trace| trace.len() > 1).zip(1..) {
            trace.iter().for_each(|&block| snapshot.blocks[snapshot.places[&block_key(block)]].trace = Some(number));
        }
        let branching = probability.as_ref().filter(|_| body.layout.len() > 1);
        snapshot.jumps = branching
            .map(|probability| Frequencies::new(&cfg, probability).jump_share(&cfg, probability, &body.layout));
        for (from, &block) in body.layout.iter().enumerate() {
            let chances =
                probability.as_ref().filter(|_| cfg.succs(block).iter().any(|&other| other != cfg.succs(block)[0]));
            let is_stated = chances.is_some_and(|probability| {
                probability.is_weighted(block) || probability.reason(block) == ProbabilitySource::Expect
            });
            snapshot.blocks[from].reason = chances.map(|probability| probability.reason(block).to_string());
            let mut merged = FxHashMap::default();
            for (index, &target) in cfg.succs(block).iter().enumerate() {
                let Some(&to) = snapshot.places.get(&block_key(target)) else { continue };
                let at = *merged.entry(to).or_insert_with(|| {
                    let trace = traces.next(block) == Some(target);
                    snapshot.edges.push(Edge { from, to, label: String::new(), probability: None, is_stated, trace });
                    snapshot.edges.len() - 1
                });
                let (edge, label) = (&mut snapshot.edges[at], condition(&mut printer, body, block, index));
                edge.label.extend([if edge.label.is_empty() || label.is_empty() { "" } else { ", " }, &label]);
                edge.probability =
                    chances.map(|probability| edge.probability.unwrap_or(0.0) + probability.edges(block)[index]);
            }
        }
        snapshot
    }

    fn add_line(&mut self, body: &Body, line: phiddle_text::Line) {
        let at = self.lines.len();
        let mut part = 0;
        if let LineKind::Inst(inst) | LineKind::More(inst) = line.kind {
            part = self.lines.last().filter(|last| last.key() == Some(inst_key(inst))).map_or(0, |last| last.id.1 + 1);
            if let Some(&block) = self.places.get(&block_key(body[inst].block)) {
                let lines = &mut self.blocks[block].lines;
                *lines = if lines.end == 0 { at..at + 1 } else { lines.start..at + 1 };
            }
        }
        let phiddle_text::Line { kind, text, mut pieces } = line;
        pieces.retain(|piece| text.as_bytes()[piece.span.start as usize] != b' ');
        self.lines.push(Line { id: (kind, part), text, pieces });
    }

    /// The block with this identity.
    pub fn block(&self, key: Key) -> Option<&Block> {
        self.places.get(&key).map(|&place| &self.blocks[place])
    }

    /// The block that is, or holds, what has this identity.
    pub fn holder(&self, key: Key) -> Option<&Block> {
        let holds = |block: &&Block| self.lines[block.lines.clone()].iter().any(|line| line.key() == Some(key));
        self.block(key).or_else(|| self.blocks.iter().find(holds))
    }

    /// The function as IR.
    pub fn text(&self) -> String {
        self.lines.iter().flat_map(|line| [&line.text, "\n"]).collect()
    }
}

/// When a block's edge number `index` is taken.
fn condition(printer: &mut Printer<'_>, body: &Body, block: BlockId, index: usize) -> String {
    let Some(terminator) = body.terminator(block) else { return String::new() };
    match (body[terminator].op, index) {
        (Opcode::Br, 0 | 1) if body.two_way(terminator).is_some() => ["T", "F"][index].to_owned(),
        (Opcode::Switch, 0) => "default".to_owned(),
        (Opcode::Switch, _) => {
            body.cases(terminator).get(index - 1).map(|case| printer.value_text(case[0])).unwrap_or_default()
        }
        (Opcode::Invoke, 1) => "unwind".to_owned(),
        _ => String::new(),
    }
}
