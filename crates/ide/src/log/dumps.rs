//! Splitting a log into its dumps, and finding the functions in each. Nothing here reads more than lines.

use phiddle_ir::Span;
use phiddle_text::{Lexer, Tok};
use rustc_hash::{FxHashMap, FxHashSet};

use super::remarks::LogRemark;
use crate::lines::{Line, lines};

/// What starts a function in the diff of a module or of part of the call graph. LLVM 22 does not put its name there.
pub(super) const SECTION: &[u8] = b"*** IR for function ";

/// When a dump was printed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum DumpPoint {
    Start,
    Before,
    After,
}

/// What stands under a header.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    /// No IR, because the pass changed nothing.
    Unchanged,
    /// No IR, because the pass deleted what it ran on, or the log is cut off.
    Absent,
    /// No IR, because an option excludes the pass or the function.
    Filtered,
    /// Whole functions.
    Functions,
    /// A whole module, so a function that it lacks is gone.
    Module(Span),
    /// A loop's preheader, blocks and exits.
    Loop(Span),
    /// Blocks, each line marked with a space, `-` or `+`. If there are several functions, [`SECTION`] starts each.
    Diff(Span),
    /// Machine code: the function has left LLVM IR.
    Machine,
}

/// A header and what follows it.
pub(super) struct Dump {
    pub moment: DumpPoint,
    pub pass: String,
    /// The functions that the pass ran on. Empty for the whole module.
    pub subjects: Vec<String>,
    /// The header of the loop that the pass ran on, with its `%`. It is empty if the block has no name.
    pub loop_name: Option<String>,
    /// Whether the pass deleted or restructured what it ran on.
    pub is_invalidated: bool,
    /// Whether the pass changed the parameters of a subject, and so its callers.
    pub changes_callers: bool,
    /// The remarks that were printed while the pass ran.
    pub remarks: Vec<LogRemark>,
    pub content: Content,
    pub definitions: Vec<Definition>,
}

/// A function in a dump.
pub(super) struct Definition {
    pub name: String,
    /// From `define` to the closing brace, or to where the log is cut off.
    pub span: Span,
    /// What follows `; Function Attrs:` on the line before.
    pub attributes: Span,
}

/// `text` in parts, without the numbers of metadata nodes and attribute groups.
fn split_at_numbers(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let parts = text.split(|byte| matches!(byte, b'!' | b'#'));
    parts.map(|part| &part[part.iter().take_while(|byte| byte.is_ascii_digit()).count()..])
}

impl Definition {
    /// Whether the two differ at most in the numbers of metadata nodes and attribute groups.
    pub(super) fn is_same(&self, other: &Self, log: &[u8]) -> bool {
        let [own, others] = [self, other].map(|it| &log[it.span.range()]);
        log[self.attributes.range()] == log[other.attributes.range()]
            && (own == others || split_at_numbers(own).eq(split_at_numbers(others)))
    }

    /// LLVM indents an instruction by two spaces, and debug records and continuation lines by more.
    pub(super) fn count_instructions(&self, log: &[u8]) -> u32 {
        let is_instruction = |line: &Line| matches!(line.text, [b' ', b' ', b'%' | b'a'..=b'z', ..]);
        lines(&log[self.span.range()]).filter(is_instruction).count() as u32
    }

    /// The header, from the opening parenthesis to the last closing one.
    fn get_parameters<'a>(&self, log: &'a [u8]) -> Option<&'a [u8]> {
        let header = lines(&log[self.span.range()]).next()?.text;
        header.get(memchr::memchr(b'@', header)?..memchr::memrchr(b')', header)?)
    }
}

/// What stands between the stars of a header.
fn title(line: &[u8]) -> Option<&[u8]> {
    let title = line.trim_ascii_start();
    let title = title.strip_prefix(b"; ").or(title.strip_prefix(b"# ")).unwrap_or(title).strip_prefix(b"*** IR ")?;
    let title = &title[..memchr::memmem::rfind(title, b" ***")?];
    [&b"Dump "[..], b"Pass ", b"Deleted "].iter().any(|word| title.starts_with(word)).then_some(title)
}

/// The functions in `sum`, `(even, odd)`, `loop %body in function sum` or `[module]`.
fn subjects(unit: &str) -> Vec<String> {
    if let Some(group) = unit.strip_prefix('(').and_then(|unit| unit.strip_suffix(')')) {
        return group.split(", ").map(str::to_owned).collect();
    }
    let in_function = unit.strip_prefix("loop ").and_then(|unit| unit.split_once(" in function "));
    Some(in_function.map_or(unit, |parts| parts.1))
        .filter(|name| !matches!(*name, "" | "[module]"))
        .map(str::to_owned)
        .into_iter()
        .collect()
}

/// Whether `pass` only runs other passes.
fn is_pass_manager(pass: &str) -> bool {
    ["PassManager", "PassAdaptor", "RepeatedPass", "InlinerWrapperPass"].iter().any(|word| pass.contains(word))
}

impl Dump {
    pub(super) fn find_definition(&self, function: &str) -> Option<&Definition> {
        self.definitions.iter().find(|definition| definition.name == function)
    }

    /// Whether the pass ran on `function`, or on the whole module.
    pub(super) fn may_change(&self, function: &str) -> bool {
        self.subjects.is_empty() || self.subjects.iter().any(|subject| subject == function)
    }

    /// The dump that a header opens, unless that only says that a pass was skipped.
    fn open(title: &str) -> Option<Dump> {
        let openings = [
            ("Dump At Start", DumpPoint::Start),
            ("Dump Before ", DumpPoint::Before),
            ("Dump After ", DumpPoint::After),
        ];
        let invalidating_pass = title.strip_prefix("Pass ").and_then(|rest| rest.strip_suffix(" invalidated"));
        let (rest, moment) = match invalidating_pass.filter(|pass| !is_pass_manager(pass)) {
            Some(pass) => (pass, DumpPoint::After),
            None => openings.iter().find_map(|&(words, moment)| Some((title.strip_prefix(words)?, moment)))?,
        };
        let is_invalidated = invalidating_pass.is_some() || rest.ends_with(" (invalidated)");
        let endings = [(" omitted because no change", Content::Unchanged), (" filtered out", Content::Filtered)];
        let (rest, content) = (endings.iter().find_map(|&(words, content)| Some((rest.strip_suffix(words)?, content))))
            .unwrap_or((rest.trim_end_matches(" (invalidated)"), Content::Absent));
        let (pass, unit) = rest.split_once(" on ").unwrap_or((rest, ""));
        Some(Dump {
            moment,
            pass: pass.to_owned(),
            subjects: subjects(unit),
            loop_name: get_loop_name(unit),
            is_invalidated,
            changes_callers: false,
            remarks: Vec::new(),
            content,
            definitions: Vec::new(),
        })
    }
}

/// The `%body` in `loop %body in function sum`.
fn get_loop_name(unit: &str) -> Option<String> {
    let (name, _) = unit.strip_prefix("loop ")?.split_once(" in function ")?;
    Some(if name.ends_with("<unnamed loop>") { "" } else { name }.to_owned())
}

/// Whether a line outside a function can be part of a printed module.
fn is_module_line(line: &[u8]) -> bool {
    let keywords = ["define ", "declare ", "attributes ", "source_filename", "target ", "module ", "uselistorder"];
    matches!(line, [] | [b';' | b'@' | b'%' | b'!' | b'$' | b'^', ..])
        || keywords.iter().any(|keyword| line.starts_with(keyword.as_bytes()))
}

/// The first global that a line names.
fn defined_name(line: &[u8]) -> Option<String> {
    let name = Lexer::new(line).find(|token| matches!(token.kind, Tok::Global | Tok::GlobalId))?;
    Some(String::from_utf8_lossy(&name.content(line)).into_owned())
}

/// Whether a line can be part of a printed block. Other messages share the stream with the dumps.
fn is_block_line(line: &[u8]) -> bool {
    let is_label = || Lexer::new(line).next().is_some_and(|token| matches!(token.kind, Tok::Label | Tok::LabelId));
    match line {
        [] | [b';' | b'\t', ..] | [b' ', b' ', ..] => true,
        _ => {
            is_label() && line.split(|&byte| byte == b';').next().is_some_and(|it| it.trim_ascii_end().ends_with(b":"))
        }
    }
}

/// The dumps of a log, and the lines that define types or describe the target.
#[derive(Default)]
pub(super) struct Dumps {
    pub dumps: Vec<Dump>,
    pub preamble: Vec<Span>,
    /// Whether a pass that changes nothing prints no IR.
    pub prints_changes_only: bool,
    /// Whether every pass that ran has a header.
    pub lists_every_pass: bool,
    /// Whether lines still belong to the last dump, and to its last definition.
    in_dump: bool,
    in_definition: bool,
    attributes: Span,
}

impl Dumps {
    /// The dumps in `text`. Each of `remarks` has its offset in `text`, and goes to the next pass that ends.
    pub(super) fn new(text: &[u8], remarks: Vec<(u32, LogRemark)>) -> Self {
        let (mut dumps, mut remarks) = (Self::default(), remarks.into_iter().peekable());
        let mut has_comment_headers = false;
        for line in lines(text) {
            let Some(title) = title(line.text) else {
                if dumps.in_dump {
                    dumps.read(line);
                }
                continue;
            };
            let dump = Dump::open(&String::from_utf8_lossy(title));
            (dumps.in_dump, dumps.in_definition) = (dump.is_some(), false);
            let Some(mut dump) = dump else { continue };
            has_comment_headers |= line.text.starts_with(b";");
            // With module scope, the code generator's passes name their function after the stars.
            let scope = memchr::memmem::rfind(line.text, b"*** (function: ").map(|start| &line.text[start + 15..]);
            dump.subjects
                .extend(scope.and_then(|it| it.strip_suffix(b")")).map(|it| String::from_utf8_lossy(it).into()));
            let mut seen = FxHashSet::default();
            while let Some((_, remark)) = remarks.next_if(|it| it.0 <= line.start && dump.moment == DumpPoint::After) {
                if seen.insert((
                    remark.file.clone(),
                    remark.position.line,
                    remark.position.column,
                    remark.message.clone(),
                )) {
                    dump.remarks.push(remark);
                }
            }
            dumps.dumps.push(dump);
        }
        let is_verbose = dumps.dumps.iter().any(|it| it.moment == DumpPoint::Start || it.content == Content::Unchanged);
        // No option that selects passes is likely to name both of those that prepare a loop pipeline.
        let prints_all = dumps.dumps.windows(2).any(|it| it[0].pass == "LoopSimplifyPass" && it[1].pass == "LCSSAPass");
        dumps.prints_changes_only = is_verbose || !has_comment_headers;
        dumps.lists_every_pass = is_verbose || (has_comment_headers && prints_all);
        dumps.attribute_loops();
        dumps.attribute_invalidations();
        dumps.find_changed_parameters(text);
        dumps
    }

    /// The dumps before the first in which `function` is machine code.
    pub(super) fn iter_before_lowering(&self, function: &str) -> impl Iterator<Item = &Dump> {
        self.dumps.iter().take_while(move |dump| dump.content != Content::Machine || dump.subjects != [function])
    }

    fn read(&mut self, line: Line) {
        let Some(dump) = self.dumps.last_mut() else { return };
        let (text, span) = (line.text, line.span());
        let attributes = std::mem::take(&mut self.attributes);
        if let Content::Module(module) = &mut dump.content {
            if !self.in_definition && !is_module_line(text) {
                self.in_dump = false;
                return;
            }
            module.end = span.end;
        }
        match (&mut dump.content, dump.definitions.last_mut()) {
            (_, Some(definition)) if self.in_definition => {
                definition.span.end = span.end;
                self.in_definition = !text.starts_with(b"}");
            }
            (Content::Loop(blocks), _) if is_block_line(text) => blocks.end = span.end,
            (Content::Diff(blocks), _) if is_diff_line(text) => blocks.end = span.end,
            (Content::Loop(_) | Content::Diff(_) | Content::Machine | Content::Unchanged | Content::Filtered, _) => {
                self.in_dump = false;
            }
            (content, _) if text.starts_with(b"define ") => {
                let Some(name) = defined_name(text) else { return };
                if *content == Content::Absent {
                    *content = Content::Functions;
                }
                dump.definitions.push(Definition { name, span, attributes });
                self.in_definition = true;
            }
            (content @ Content::Absent, _) => {
                if text.starts_with(b"; ModuleID") || text.starts_with(b"source_filename") {
                    *content = Content::Module(span);
                } else if text.starts_with(b"; Preheader:") || text.starts_with(b"; Loop:") {
                    *content = Content::Loop(span);
                } else if !text.is_empty() && is_diff_line(text) {
                    *content = Content::Diff(span);
                } else if let Some(rest) = text.strip_prefix(b"# Machine code for function ") {
                    let name = &rest[..memchr::memmem::rfind(rest, b":").unwrap_or(rest.len())];
                    (*content, dump.subjects) = (Content::Machine, vec![String::from_utf8_lossy(name).into_owned()]);
                }
            }
            (Content::Module(_), _) if text.starts_with(b"%") || text.starts_with(b"target ") => {
                self.preamble.push(span)
            }
            _ => {}
        }
        if let Some(list) = text.strip_prefix(b"; Function Attrs: ") {
            self.attributes = Span::new(span.end - list.len() as u32, span.end);
        }
    }

    /// `-print-changed` does not say what a pass invalidated. A loop is in the function of the header before, and a part of
    /// the call graph is visited again by the next pass.
    fn attribute_invalidations(&mut self) {
        for index in 1..self.dumps.len() {
            let (dump, previous) = (&self.dumps[index], &self.dumps[index - 1]);
            if !dump.is_invalidated || !dump.subjects.is_empty() || dump.content != Content::Absent {
                continue;
            }
            let is_on_loop = previous.loop_name.is_some() || previous.pass == "LCSSAPass";
            let neighbour = if is_on_loop { previous } else { self.dumps.get(index + 1).unwrap_or(previous) };
            // The header before may be about the previous loop, so it does not give this one's name.
            let subjects = neighbour.subjects.clone();
            self.dumps[index].subjects = subjects;
            self.dumps[index].loop_name = is_on_loop.then(String::new);
        }
    }

    fn find_changed_parameters(&mut self, text: &[u8]) {
        let mut known = FxHashMap::default();
        for dump in self.dumps.iter_mut().filter(|dump| dump.content == Content::Functions) {
            for definition in &dump.definitions {
                let parameters = definition.get_parameters(text);
                let is_changed = known.insert(&definition.name, parameters).is_none_or(|old| old != parameters);
                dump.changes_callers |= is_changed && dump.pass == "ArgumentPromotionPass";
            }
        }
    }

    /// The code generator's loop passes do not say which function they are in: it is the one printed last.
    fn attribute_loops(&mut self) {
        let mut current = None;
        for dump in &mut self.dumps {
            match (dump.content, &dump.definitions[..]) {
                (Content::Functions, [only]) => current = Some(only.name.clone()),
                (Content::Loop(_), _) if dump.subjects.is_empty() => dump.subjects.extend(current.clone()),
                _ => {}
            }
        }
    }
}

fn is_diff_line(line: &[u8]) -> bool {
    match line {
        [] | [b'+' | b'-', ..] => true,
        [b' ', kept @ ..] => is_block_line(kept),
        _ => line.starts_with(SECTION),
    }
}
