//! The history of a function in a log whose dumps are functions, loops and diffs.

use std::rc::Rc;

use phiddle_ir::{Global, Module, Span};
use phiddle_text::{Diagnostic, Source};
use rustc_hash::{FxHashMap, FxHashSet};

use super::dumps::{Content, Dump, DumpPoint, Dumps};
use super::function_text::{FunctionText, LoopText};
use super::history::History;
use super::splice::{Splice, splice_loop};
use super::timeline::{DumpView, build_steps, view_empty_dump};
use super::versions::{Versions, alias, unmarked};

/// The version of a function that is deleted.
const DELETED: usize = usize::MAX;

/// Finds what each dump shows of a function.
struct DumpReader<'a> {
    log: &'a [u8],
    dumps: &'a Dumps,
    function: &'a str,
    versions: Versions<'a>,
    /// The last version that is a function.
    current: Option<usize>,
    /// Whether that version may differ from the function that LLVM has.
    is_outdated: bool,
    /// A version and its blocks, kept for the next loop.
    parsed: Option<(usize, FunctionText)>,
    /// The last dump, if it is of a loop.
    last_loop: Option<&'a [u8]>,
}

impl DumpReader<'_> {
    fn view_whole(&mut self, version: usize) -> DumpView {
        DumpView::Whole { version, is_changed: self.current.replace(version) != Some(version) }
    }

    /// What `dump` shows. `later` holds the dumps after it.
    fn read_dump(&mut self, dump: &Dump, later: &[&Dump]) -> Option<DumpView> {
        let view = self.view_dump(dump, later)?;
        self.last_loop.take_if(|_| !matches!(dump.content, Content::Loop(_)));
        self.is_outdated = match view {
            DumpView::Whole { .. } => false,
            DumpView::Same | DumpView::Spliced { is_exact: true, .. } => self.is_outdated,
            _ => true,
        };
        Some(view)
    }

    fn view_dump(&mut self, dump: &Dump, later: &[&Dump]) -> Option<DumpView> {
        if let Some(definition) = dump.find_definition(self.function) {
            let version = self.versions.whole(definition);
            return Some(self.view_whole(version));
        }
        let is_defined = self.current.is_some_and(|version| version != DELETED);
        match dump.content {
            Content::Loop(blocks) if dump.subjects == [self.function] => Some(self.view_loop(dump, blocks, later)),
            _ if !is_defined => None,
            Content::Module(_) => Some(self.view_whole(DELETED)),
            Content::Diff(diff) if dump.may_change(self.function) => {
                Some(self.versions.patched(diff).map_or(DumpView::Hidden, |version| self.view_whole(version)))
            }
            _ if dump.changes_callers && dump.subjects.iter().any(|it| self.versions.mentions_global(it)) => {
                Some(DumpView::Hidden)
            }
            _ => view_empty_dump(dump, self.function),
        }
    }

    fn view_loop(&mut self, dump: &Dump, blocks: Span, later: &[&Dump]) -> DumpView {
        let text = &self.log[blocks.range()];
        // With `-print-after-all`, most dumps of a loop repeat the one before.
        if self.last_loop.replace(text) == Some(text) && self.current.is_some() && self.dumps.lists_every_pass {
            return DumpView::Same;
        }
        let splice = self.current.filter(|&version| version != DELETED).and_then(|version| {
            if self.parsed.as_ref().is_none_or(|parsed| parsed.0 != version) {
                self.parsed = Some((version, FunctionText::parse(self.versions.get_last_text())?));
            }
            let (_, function) = self.parsed.as_ref()?;
            splice_loop(function, &LoopText::parse(text, function)?, self.is_outdated)
        });
        let Some(splice) = splice else {
            self.current = None;
            return DumpView::Excerpt(self.versions.excerpt(blocks));
        };
        if splice.is_unchanged && self.dumps.lists_every_pass {
            return DumpView::Same;
        }
        let is_exact = splice.is_consistent
            && self.dumps.lists_every_pass
            && dump.moment == DumpPoint::After
            && self.is_confirmed(dump, &splice, later);
        let version = self.versions.add_function(&splice.function.print());
        (self.current, self.parsed) = (Some(version), Some((version, splice.function)));
        DumpView::Spliced { version, header: splice.header, is_exact, has_same_graph: splice.has_same_graph }
    }

    /// Whether each instruction outside the loop that the pass could have changed is the same in the next whole dump.
    fn is_confirmed(&self, dump: &Dump, splice: &Splice, later: &[&Dump]) -> bool {
        let at_risk = match &*dump.pass {
            // It moves instructions only to the preheader and the exits.
            "LICMPass" | "LNICMPass" => return true,
            // They may also drop the flags of a value that they reuse, and delete one that they leave unused.
            "IndVarSimplifyPass" | "LoopIdiomRecognizePass" | "LoopInstSimplifyPass" => &splice.operand_hashes,
            _ => &splice.outside_hashes,
        };
        let next = later.iter().find_map(|dump| dump.find_definition(self.function));
        let next = next.and_then(|it| FunctionText::parse(&self.log[it.span.range()]));
        let mut counts = FxHashMap::<u64, usize>::default();
        next.iter()
            .flat_map(FunctionText::iter_instructions)
            .for_each(|it| *counts.entry(it.get_hash()).or_default() += 1);
        at_risk
            .iter()
            .all(|hash| counts.get_mut(hash).is_some_and(|count| count.checked_sub(1).map(|it| *count = it).is_some()))
    }
}

pub(super) fn build_history(log: &[u8], dumps: &Dumps, name: &str) -> Option<History> {
    let versions = Versions::new(log, name);
    let mut reader = DumpReader {
        log,
        dumps,
        function: name,
        versions,
        current: None,
        is_outdated: false,
        parsed: None,
        last_loop: None,
    };
    let in_ir: Vec<_> = dumps.iter_before_lowering(name).collect();
    let view = |(index, &dump)| Some((dump, reader.read_dump(dump, &in_ir[index + 1..])?));
    let views: Vec<_> = in_ir.iter().enumerate().filter_map(view).collect();

    // The source holds each version as a function of its own, and the declarations that all of them share.
    let source = Source::new(reader.versions.into_module(&dumps.preamble));
    let (ctx, mut declarations, mut printed) = (&source.ctx, Module::default(), FxHashMap::default());
    declarations.info = source.module().info.clone();
    for (id, global) in source.module().globals() {
        match global.body() {
            Some(body) => drop(printed.insert(ctx.global_name(id), (id, global, body))),
            None => declarations.define(id, global.clone()),
        }
    }
    let function = declarations.find(ctx, name)?;
    let (mut errors, mut seen) = (source.diagnostics(), FxHashSet::default());
    errors.retain(|it| it.is_error() && seen.insert(source.function_at(it.span.start)));
    let steps = build_steps(dumps, name, &views, |version| {
        let mut module = declarations.clone();
        let Some(&(id, global, body)) = printed.get(alias(version).as_bytes()) else {
            return (module, (version != DELETED).then(|| "the function cannot be read".to_owned()));
        };
        module.define(function, Global { name: ctx.global_names[function], ..global.clone() });
        module.set_body(function, Rc::new(unmarked(ctx, body)));
        let applies = |error: &&Diagnostic| source.function_at(error.span.start).is_none_or(|it| it == id);
        (module, errors.iter().find(applies).map(|error| error.message.clone()))
    });
    (!steps.is_empty()).then_some(History { source, function, steps })
}
