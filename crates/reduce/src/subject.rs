//! The smallest module so far, with what the reductions need to know about it.

use std::cell::OnceCell;

use phiddle_interpreter::{InstLocation, Interpreter};
use phiddle_ir::{BlockId, Body, FloatKind, GlobalId, Span, TypeId, Value};
use phiddle_text::spell_name;
use phiddle_verify::Document;

use crate::alignment::align_instructions;
use crate::edit::{Edit, EditSet, contains_offset};
use crate::outline::{Outline, is_name};

const LONG_RUN_STEPS: u64 = 20_000;

/// What a test has found out about a module that has the fault.
#[derive(Default)]
pub struct Evidence {
    /// The offsets of the culprits. No reduction may remove them.
    pub anchors: Vec<u32>,
    /// The functions that are called from outside.
    pub entry_functions: Vec<GlobalId>,
    /// The functions of the source, each with its counterpart in the target.
    pub function_pairs: Vec<[GlobalId; 2]>,
    /// The finished run that shows the fault; for a pair, that of the source and that of the target.
    pub runs: Vec<Interpreter>,
    /// The faulting instruction, and then the calls that led to it.
    pub stack: Vec<InstLocation>,
    /// Whether a new null pointer could be mistaken for the fault.
    pub forbids_null: bool,
}

/// The instructions that a reduction works on.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// All of them. In a pair, only those that both functions have, which are edited together.
    Module,
    /// Those of the function at this depth of [`Evidence::stack`].
    Frame(usize),
    /// Those of a pair, each without its counterpart.
    OneSide,
}

/// Whether the edge goes to a block that is not later in the text.
pub fn is_back_edge(body: &Body, from: BlockId, to: BlockId) -> bool {
    body[to].span.start <= body[from].span.start
}

pub struct Subject {
    pub document: Document,
    pub outline: Outline,
    pub evidence: Evidence,
    reachable_entities: OnceCell<Vec<bool>>,
}

impl Subject {
    pub fn new(document: Document, evidence: Evidence) -> Self {
        Self { outline: Outline::new(document.text()), document, evidence, reachable_entities: OnceCell::new() }
    }

    /// What each accepted candidate must lower, so that the search ends. A name weighs more than a constant, and
    /// a back edge more than another edge.
    pub fn measure_size(&self) -> (usize, usize) {
        let tokens = &self.outline.tokens;
        let count_back_edges = |body: &Body| {
            body.layout
                .iter()
                .flat_map(|&from| body.successors(from).filter(move |&to| is_back_edge(body, from, to)))
                .count()
        };
        let back_edge_count: usize = self.document.module().bodies().map(|it| count_back_edges(it.1)).sum();
        (
            tokens.len() + tokens.iter().filter(|token| is_name(token.kind)).count() + back_edge_count,
            self.document.text().len(),
        )
    }

    pub fn get_text(&self, span: Span) -> &[u8] {
        &self.document.text()[span.range()]
    }

    /// The text of the token at `index`; empty after the last token.
    pub fn get_token_text(&self, index: usize) -> &[u8] {
        self.outline.tokens.get(index).map_or(&[], |token| self.get_text(token.span))
    }

    pub fn get_body(&self, function: GlobalId) -> &Body {
        self.document.module().body(function).expect("reductions list only functions that are defined")
    }

    pub fn has_anchor(&self, span: Span) -> bool {
        self.evidence.anchors.iter().any(|&anchor| contains_offset(span, anchor))
    }

    pub fn spell_global(&self, global: GlobalId) -> String {
        spell_name(self.document.ctx(), "@", self.document.ctx().global_names[global])
    }

    pub fn spell_local(&self, body: &Body, value: Value) -> String {
        spell_name(self.document.ctx(), "%", body.name_of(value))
    }

    /// The functions in `scope`.
    pub fn list_functions(&self, scope: Scope) -> Vec<GlobalId> {
        match scope {
            Scope::Module => self.document.module().bodies().map(|body| body.0).collect(),
            Scope::Frame(depth) => self.evidence.stack.get(depth).map(|frame| frame.function).into_iter().collect(),
            Scope::OneSide => self.evidence.function_pairs.concat(),
        }
    }

    /// The instructions in `scope`, in groups that must get the same edit.
    pub fn list_groups(&self, scope: Scope) -> Vec<Vec<InstLocation>> {
        let mut groups = Vec::new();
        for function in self.list_functions(scope) {
            match self.evidence.function_pairs.iter().find(|pair| scope != Scope::OneSide && pair.contains(&function)) {
                Some(&[source, target]) if source == function => {
                    let aligned = align_instructions([source, target].map(|it| self.get_body(it)));
                    groups.extend(aligned.into_iter().map(|[first, second]| {
                        vec![InstLocation { function, inst: first }, InstLocation { function: target, inst: second }]
                    }));
                }
                Some(_) => {}
                None => {
                    groups.extend(self.get_body(function).inst_ids().map(|inst| vec![InstLocation { function, inst }]))
                }
            }
        }
        groups
    }

    /// Whether running takes most of a test's time.
    pub fn has_long_run(&self) -> bool {
        !self.evidence.stack.is_empty() && self.evidence.runs.iter().any(|run| run.steps() > LONG_RUN_STEPS)
    }

    /// The first run that entered `function`.
    pub fn find_run(&self, function: GlobalId) -> Option<&Interpreter> {
        self.evidence.runs.iter().find(|run| run.has_entered(function))
    }

    /// A constant to use for `value`: the last value that it had in the run, or else zero. It is never poison or `undef`.
    pub fn spell_substitute(&self, function: GlobalId, value: Value) -> String {
        let ty = self.get_body(function).type_of(self.document.ctx(), value);
        self.spell_constant(ty, self.find_run(function).and_then(|run| run.get_last_bits(function, value)))
    }

    /// The constant of type `ty` with these `bits`. A pointer is null unless that is forbidden.
    pub fn spell_constant(&self, ty: TypeId, bits: Option<u64>) -> String {
        let (types, known) = (&self.document.ctx().types, bits.unwrap_or(0));
        match (types.int_bits(ty), self.evidence.entry_functions.first()) {
            (Some(1), _) => (known != 0).to_string(),
            (Some(width @ 2..=64), _) => ((known as i64) << (64 - width) >> (64 - width)).to_string(),
            (Some(_), _) => known.to_string(),
            (_, Some(&entry)) if types.is_ptr(ty) && self.evidence.forbids_null && bits != Some(0) => {
                self.spell_global(entry)
            }
            _ if types.is_ptr(ty) => "null".to_owned(),
            _ if known != 0 && ty == FloatKind::Double.ty() => format!("0x{known:016X}"),
            _ if known != 0 && ty == FloatKind::Float.ty() => {
                format!("0x{:016X}", f64::from(f32::from_bits(known as u32)).to_bits())
            }
            _ if ty == FloatKind::Double.ty() || ty == FloatKind::Float.ty() => "0.0".to_owned(),
            _ => "zeroinitializer".to_owned(),
        }
    }

    /// The entities that hold an anchor or an entry function.
    pub fn list_required_entities(&self) -> Vec<usize> {
        let entry_functions = self.evidence.entry_functions.iter().filter_map(|&it| self.document.module().global(it));
        let offsets = entry_functions.map(|global| global.name_span.start).chain(self.evidence.anchors.iter().copied());
        offsets.filter_map(|offset| self.outline.find_entity_at(offset)).collect()
    }

    /// `edits`, and the deletion of each entity that they leave without a reference.
    pub fn add_garbage_collection(&self, edits: EditSet) -> EditSet {
        let entities = &self.outline.entities;
        let mark_reachable = |edits: &EditSet| {
            let mut roots = self.list_required_entities();
            roots.extend((0..entities.len()).filter(|&index| !entities[index].is_referenced));
            self.outline.mark_reachable(roots, edits)
        };
        let before = self.reachable_entities.get_or_init(|| mark_reachable(&EditSet::new(Vec::new())));
        let after = mark_reachable(&edits);
        let garbage = (0..entities.len()).filter(|&index| before[index] && !after[index]);
        edits.extend(garbage.map(|index| Edit::delete(entities[index].span)).collect())
    }
}
