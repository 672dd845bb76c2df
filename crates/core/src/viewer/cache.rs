//! Makes the [`View`] for a query, keeping whatever the last one had that still holds.

use std::rc::Rc;

use phiddle_driver::{FunctionVersion, PassHistory, Violations};
use phiddle_ir::{Body, Context};
use phiddle_protocol::{
    DiffOptions, GraphMap, Key, Overlay, Pick, Picture, Query, Selection, Side, Sources, Summary, View,
};
use phiddle_render::listing::{self, ListingRow};
use phiddle_render::{Comparison, DiagnosticMarkers, Drawing, GraphOverlay, Snapshot};
use phiddle_text::LineKind;

use super::problems;
use super::selection::{self, EditedFunction};
use super::text::Text;

/// The optional parts of a view. They are function pointers, so that a binary links only those that it passes in.
pub struct ViewTools {
    /// Analyses a function for its graph.
    pub create_overlay: fn(FunctionVersion<'_>, Overlay) -> Rc<dyn GraphOverlay>,
    /// Describes the ABI violations of a line.
    pub describe_violations: fn(&Violations, &Context, LineKind) -> String,
    /// Gives a function's name in its source language.
    pub demangle: fn(&str) -> Option<String>,
}

/// What is costly to make, from the last view.
#[derive(Default)]
pub struct ViewCache {
    /// The bodies that were printed. Holding them keeps their addresses from being used again.
    printed: Vec<(Rc<Body>, bool, Rc<Snapshot>)>,
    /// What the listings and the right graph show.
    comparison: Rc<Comparison>,
    /// What the left graph shows. While the text has errors, the rest may still show the last result.
    left: Rc<Comparison>,
    /// Whether `comparison` is the work of passes, and so worth keeping while they cannot run.
    is_result: bool,
    drawings: [Option<(Drawing, Rc<GraphMap>)>; 2],
    /// The overlay of each graph that is open.
    analyses: [Option<Rc<dyn GraphOverlay>>; 2],
}

impl ViewCache {
    /// Forgets the last result, which says nothing of another text.
    pub fn forget_result(&mut self) {
        self.is_result = false;
    }

    /// The view of `history` that `query` asks for. `caret` is the byte offset of the query's caret.
    pub fn build_view(
        &mut self,
        history: PassHistory<'_>,
        text: &Text,
        query: &Query,
        caret: Option<u32>,
        tools: Option<&ViewTools>,
    ) -> View {
        let diagnostics = history.diagnostics;
        let (stale, halted) = self.compare(&history);
        let written = history.input.map(|version| EditedFunction { version, offsets: &text.offsets });
        let rewritten = history.target.map(|version| EditedFunction { version, offsets: &text.offsets });
        let edited = EditedFunction::find(&history, &text.offsets, caret);
        let caret_keys = caret.and_then(|caret| edited?.find_keys_at(caret));
        let key = match query.pick {
            Some(Pick::Key(key)) => Some(key),
            _ => caret_keys.map(|[key, _]| key),
        };

        let sides = [&self.left.sides[0], &self.left.sides[1]].map(Rc::as_ref);
        let mut selection = key.map(|key| selection::select(key, sides)).unwrap_or_default();
        selection.caret_line = caret_keys.map(|[_, line]| line);
        edited.inspect(|edited| edited.locate(&mut selection));
        let shown = listing::fold(&self.comparison, &query.diff, selection.key.filter(|_| !stale));
        if stale {
            selection.blocks[Side::After as usize] = None;
        } else {
            selection.row = self.row_of(&selection, &shown);
            [selection.creating_step, selection.removing_step] =
                selection.key.map_or([None; 2], |key| history.find_lifetime(key));
        }

        let markers = history
            .input
            .map(|it| DiagnosticMarkers::new(diagnostics, it.source, it.function, &self.left.sides[0], key));
        let markers = markers.unwrap_or_default();
        let at_input = [history.range.before == 0 || history.halted.is_some(), history.range.after == 0];
        self.update_overlays([history.sides[0], history.sides[1].filter(|_| !stale)], query, tools);
        let steps = if history.halted.is_some() { [0, 0] } else { [history.range.before, history.range.after] };
        let violations = steps.map(|step| history.violations.get(step as usize).filter(|_| !stale));
        let describe_violations = |side: usize, line: &phiddle_render::Line| {
            let describe =
                || Some((tools?.describe_violations)(violations[side]?, &history.input?.source.ctx, line.id.0));
            describe().unwrap_or_default()
        };
        let diff = listing::window(&self.comparison, &shown, query.rows, query.diff.attributes, &describe_violations);
        let [(before_map, before_picture), (after_map, after_picture)] = Side::BOTH.map(|side| {
            let mut markers = if at_input[side as usize] { markers.clone() } else { DiagnosticMarkers::default() };
            violations[side as usize].inspect(|violations| markers.mark(violations.keys()));
            self.graph(side, markers, query, selection.key)
        });

        let (errors, warnings) = problems::counts(diagnostics);
        let demangled = tools.and_then(|tools| (tools.demangle)(history.function.as_ref()?));
        let in_editor = [written.filter(|_| at_input[0]), rewritten].into_iter().zip(Side::BOTH);
        let mut line_marks: Vec<_> =
            in_editor.filter_map(|(it, side)| Some(it?.line_marks(&self.left, side))).flatten().collect();
        line_marks.sort_by_cached_key(|mark| mark.at);
        let violations = history.violations.iter().map(|step| step.count).collect();
        let problems = problems::listed(diagnostics, text, history.input.map(|it| (it.source, it.function)));
        let PassHistory { function, range: stage, steps, remarks, note, skipped, is_log: log, is_pair: pair, .. } =
            history;
        View {
            summary: Rc::new(Summary {
                errors,
                warnings,
                guessed: text.has_guess_marker(),
                log,
                pair,
                violations,
                function,
                demangled,
                stage,
                halted,
                note,
                skipped,
            }),
            steps: Rc::new(steps),
            problems: Rc::new(problems),
            remarks: Rc::new(remarks),
            diff: Rc::new(diff),
            sources: Rc::new(if query.sources {
                Sources(Side::BOTH.map(|side| self.source(side)))
            } else {
                Sources::default()
            }),
            line_marks: Rc::new(line_marks),
            selection: Rc::new(selection),
            before_map,
            after_map,
            before_picture,
            after_picture,
            run: Rc::default(),
            nests: Rc::default(),
            focus: Rc::default(),
            search: Rc::default(),
            interleaving: Rc::default(),
            pending_invocation: Rc::default(),
            source: Rc::default(),
        }
    }

    /// Brings the comparisons up to date. Returns whether the right side is an earlier result, and why it is no new one.
    fn compare(&mut self, history: &PassHistory<'_>) -> (bool, Option<String>) {
        let earlier = std::mem::take(&mut self.printed);
        let sides =
            history.sides.map(|version| version.map(|version| self.print(version, &earlier)).unwrap_or_default());
        if !sides.iter().zip(&self.left.sides).all(|(new, old)| Rc::ptr_eq(new, old)) {
            self.left = Rc::new(Comparison::new(sides, history.has_separate_modules));
        }
        let same_function = history.function.iter().all(|name| self.comparison.sides.iter().any(|it| it.name == *name));
        if let Some(why) = history.halted.as_ref().filter(|_| self.is_result && same_function) {
            return (true, Some(format!("{why} This is their last result.")));
        }
        self.comparison = self.left.clone();
        self.is_result = history.halted.is_none() && history.range.after > 0 && !history.is_log;
        (false, history.halted.clone())
    }

    fn print(&mut self, version: FunctionVersion<'_>, earlier: &[(Rc<Body>, bool, Rc<Snapshot>)]) -> Rc<Snapshot> {
        let mut known = self.printed.iter().chain(earlier);
        let found =
            known.find(|(body, is_verified, _)| Rc::ptr_eq(body, version.body) && *is_verified == version.is_verified);
        let snapshot = found.map_or_else(|| Rc::new(Snapshot::new(version)), |found| found.2.clone());
        self.printed.push((version.body.clone(), version.is_verified, snapshot.clone()));
        snapshot
    }

    fn row_of(&self, selection: &Selection, shown: &[ListingRow]) -> Option<u32> {
        let key = selection.key?;
        let defines =
            |row: &ListingRow| matches!(row, &ListingRow::Lines(lines) if self.comparison.key(lines) == Some(key));
        // A parameter, or an entry block without a label, is defined by the header.
        Some(shown.iter().position(defines).unwrap_or(0) as u32)
    }

    /// The first row of the diff that defines one of `keys` and is not folded, and on each side the block of the first that it has.
    pub fn locate_keys(&self, keys: &[Key], options: &DiffOptions) -> (Option<u32>, [Option<Key>; 2]) {
        let is_listed = |lines| self.comparison.key(lines).is_some_and(|key| keys.contains(&key));
        let defines = |row: &ListingRow| matches!(row, &ListingRow::Lines(lines) if is_listed(lines));
        let row = listing::fold(&self.comparison, options, None).iter().position(defines);
        let find_block = |side: &Rc<Snapshot>| keys.iter().find_map(|&key| Some(side.holder(key)?.key));
        (row.map(|row| row as u32), self.comparison.sides.each_ref().map(find_block))
    }

    /// Brings the overlays up to date. An earlier result has none, since its module is gone.
    fn update_overlays(
        &mut self,
        versions: [Option<FunctionVersion<'_>>; 2],
        query: &Query,
        tools: Option<&ViewTools>,
    ) {
        let earlier = std::mem::take(&mut self.analyses);
        for (side, version) in versions.into_iter().enumerate().filter(|&(side, _)| query.windows[side].is_some()) {
            self.analyses[side] = version.zip(query.overlay).zip(tools).map(|((version, overlay), tools)| {
                let kept = self.analyses.iter().chain(&earlier).flatten().find(|it| it.is_for(version, overlay));
                kept.cloned().unwrap_or_else(|| (tools.create_overlay)(version, overlay))
            });
        }
    }

    /// A graph is laid out only while its pane is open. A run's heat or an overlay takes the place of the traces.
    fn graph(
        &mut self,
        side: Side,
        markers: DiagnosticMarkers,
        query: &Query,
        selected: Option<Key>,
    ) -> (Rc<GraphMap>, Rc<Picture>) {
        let Some(window) = query.windows[side as usize] else {
            self.drawings[side as usize] = None;
            return Default::default();
        };
        let comparison = [&self.left, &self.comparison][side as usize];
        let (slot, analysis) = (&mut self.drawings[side as usize], self.analyses[side as usize].clone());
        let (drawing, map) = match slot.take() {
            Some(kept) if kept.0.shows(comparison, &markers, analysis.as_ref(), query.hides_instructions) => {
                slot.insert(kept)
            }
            earlier => {
                let drawing = Drawing::new(
                    comparison.clone(),
                    side,
                    markers,
                    analysis,
                    query.hides_instructions,
                    earlier.map(|earlier| earlier.0),
                );
                let map = Rc::new(drawing.map());
                slot.insert((drawing, map))
            }
        };
        drawing.focus(query.round, selected);
        (map.clone(), Rc::new(drawing.picture(window, query.traces && query.run.is_none())))
    }

    /// The function as a side's listing shows it, with nothing folded.
    pub fn source(&self, side: Side) -> String {
        self.comparison.sides[side as usize].text()
    }

    /// The two versions of the function that the listings show.
    pub fn get_comparison(&self) -> &Comparison {
        &self.comparison
    }

    /// The graph that a side shows.
    pub fn drawing(&self, side: Side) -> Option<&Drawing> {
        self.drawings[side as usize].as_ref().map(|(drawing, _)| drawing)
    }
}
