//! The texts that one function has in a log, gathered into one module, so that they share their types and constants.
//!
//! A dump numbers metadata and attribute groups afresh and does not print them, so references to those are dropped.

use phiddle_ir::{Body, Context, Name, Span};
use phiddle_text::{Edit, Lexer, Tok, apply_edits};
use rustc_hash::{FxHashMap, FxHashSet};

use super::dumps::{Definition, SECTION};
use crate::lines::lines;
use crate::repair::Repair;
use crate::scan::{Key, Kind, Role, Scanner, each_statement};

/// The distinct texts of a function, each a whole definition under a name of its own.
pub(super) struct Versions<'a> {
    log: &'a [u8],
    function: &'a str,
    numbers: FxHashMap<Vec<u8>, usize>,
    module: Vec<u8>,
    /// The last whole version, which a diff applies to.
    last: Vec<u8>,
    /// The function's name as it is written.
    name: Key<'static>,
}

/// What starts the names that are made up here. No real name does.
const MARK: &str = "\n";

/// The name of a version.
pub(super) fn alias(version: usize) -> String {
    format!("{MARK}{version}")
}

/// A version's body, with the numbers that a loop's dump has out of order made numbers again.
pub(super) fn unmarked(ctx: &Context, body: &Body) -> Body {
    let number = |name: Name| ctx.symbols.lossy(name.symbol()?).strip_prefix(MARK)?.parse().ok();
    let mut body = body.clone();
    let params = body.params.iter_mut().map(|param| &mut param.name);
    let blocks = body.blocks.values_mut().map(|block| &mut block.name);
    for name in params.chain(blocks).chain(body.insts.values_mut().map(|inst| &mut inst.name)) {
        *name = number(*name).map_or(*name, Name::numbered);
    }
    body
}

impl<'a> Versions<'a> {
    pub(super) fn new(log: &'a [u8], function: &'a str) -> Self {
        let name = Key::Word(function.as_bytes().to_vec().into());
        Self { log, function, numbers: FxHashMap::default(), module: Vec::new(), last: Vec::new(), name }
    }

    /// The version in a whole definition. The comment that lists its attributes takes the place of their group.
    pub(super) fn whole(&mut self, definition: &Definition) -> usize {
        let (text, mut edits) = (&self.log[definition.span.range()], Vec::new());
        for mention in Scanner::new(text, 0).statement().into_iter().flat_map(|header| &header.mentions) {
            match (mention.role, Key::of(mention.token, text)) {
                (Role::Global, Key::Number(number)) if mention.is_definition => self.name = Key::Number(number),
                (Role::Group, _) if edits.is_empty() => {
                    let attributes = String::from_utf8_lossy(&self.log[definition.attributes.range()]);
                    edits.push(Edit::new(mention.token.span, attributes));
                }
                _ => {}
            }
        }
        self.add_function(&apply_edits(text, &edits))
    }

    /// The version whose definition is `text`.
    pub(super) fn add_function(&mut self, text: &[u8]) -> usize {
        self.last = text.to_vec();
        self.add(self.last.clone())
    }

    /// The text of the last version that is a function.
    pub(super) fn get_last_text(&self) -> &[u8] {
        &self.last
    }

    /// Whether that version refers to the global `name`.
    pub(super) fn mentions_global(&self, name: &str) -> bool {
        Lexer::new(&self.last).any(|token| token.kind == Tok::Global && *token.content(&self.last) == *name.as_bytes())
    }

    /// The version that has only the blocks of a loop. An exit is printed once for each edge to it.
    pub(super) fn excerpt(&mut self, blocks: Span) -> usize {
        let lines: Vec<_> =
            lines(&self.log[blocks.range()]).map(|line| line.text).filter(|line| !line.starts_with(b";")).collect();
        let mut seen = FxHashSet::default();
        let blocks = lines.split(|line| line.is_empty()).filter(|block| seen.insert(block.first()));
        self.add(blocks.flatten().copied().collect::<Vec<_>>().join(&b'\n'))
    }

    /// The version on the new side of a diff. Of its functions, ours is the one whose old side is the last version.
    pub(super) fn patched(&mut self, diff: Span) -> Option<usize> {
        let diff: Vec<_> = lines(&self.log[diff.range()]).map(|line| line.text).collect();
        let last: Vec<_> = lines(&self.last).map(|line| line.text).collect();
        let [header, blocks @ .., _] = &last[..] else { return None };
        let (is_alone, ours) = (!diff[0].starts_with(SECTION), outline(blocks.iter().copied()));
        let sections = diff.split(|line| line.starts_with(SECTION));
        let candidates: Vec<_> = sections.filter(|section| is_alone || outline(side(section, b'+')) == ours).collect();
        let [section] = candidates[..] else { return None };
        self.last =
            [*header].into_iter().chain(side(section, b'-')).chain([&b"}"[..]]).collect::<Vec<_>>().join(&b'\n');
        Some(self.add(self.last.clone()))
    }

    fn add(&mut self, text: Vec<u8>) -> usize {
        if let Some(&version) = self.numbers.get(&text) {
            return version;
        }
        let mut repair = Repair::new(&text);
        repair.drop_dangling_references();
        let next = self.numbers.len();
        let version = *self.numbers.entry(repair.text().to_vec()).or_insert_with(|| {
            repair.complete_functions(self.function, MARK);
            let mut scanner = Scanner::new(repair.text(), 0);
            let header = scanner.statement().filter(|header| header.kind == Kind::Define);
            if let Some(name) = header.and_then(|header| header.defined()) {
                let alias = Key::Word(alias(next).into_bytes().into());
                self.module.extend(apply_edits(repair.text(), &[Edit::new(name.token.span, format!("@{alias}"))]));
                self.module.push(b'\n');
            }
            next
        });
        self.numbers.insert(text, version);
        version
    }

    /// The module: every version, the lines of `preamble` that they need, and last a declaration of the function.
    pub(super) fn into_module(self, preamble: &[Span]) -> Vec<u8> {
        let mut text = needed_lines(self.log, preamble, &self.module);
        text.extend(self.module);
        text.extend(format!("declare void @{}()\n", self.name).as_bytes());
        let mut repair = Repair::new(&text);
        repair.complete_module();
        repair.text().to_vec()
    }
}

/// The lines of a diff that do not have the mark `other`, without their own.
fn side<'a>(diff: &[&'a [u8]], other: u8) -> impl Iterator<Item = &'a [u8]> {
    diff.iter().filter_map(move |line| line.split_first().filter(|parts| *parts.0 != other).map(|parts| parts.1))
}

/// Lines without their order or their numbers, neither of which a diff keeps.
fn outline<'a>(lines: impl Iterator<Item = &'a [u8]>) -> Vec<Vec<u8>> {
    let letters = |line: &[u8]| line.iter().copied().filter(u8::is_ascii_alphabetic).collect::<Vec<_>>();
    let mut outline: Vec<_> = lines.map(letters).filter(|line| !line.is_empty()).collect();
    outline.sort_unstable();
    outline
}

fn types_in<'a>(text: &'a [u8], types: &mut Vec<Key<'a>>) {
    each_statement(text, |statement| {
        types.extend(statement.mentions.iter().filter(|it| it.role == Role::Type).map(|it| statement.key(it)));
    });
}

/// The target, and the definitions of the types that `code` uses, directly or not.
fn needed_lines(log: &[u8], preamble: &[Span], code: &[u8]) -> Vec<u8> {
    let (mut definitions, mut needed, mut targets) = (FxHashMap::default(), Vec::new(), FxHashSet::default());
    for &span in preamble {
        let line = &log[span.range()];
        let head = &line[..memchr::memmem::find(line, b" = ").unwrap_or(line.len())];
        if head.starts_with(b"target ") {
            needed.extend(targets.insert(head).then_some(span));
        } else if let Some(name) = Lexer::new(head).next() {
            definitions.entry(Key::of(name, head)).or_insert(span);
        }
    }
    let mut pending = Vec::new();
    types_in(code, &mut pending);
    while let Some(name) = pending.pop() {
        if let Some(span) = definitions.remove(&name) {
            needed.push(span);
            types_in(&log[span.range()], &mut pending);
        }
    }
    needed.sort_unstable();
    needed.iter().flat_map(|span| log[span.range()].iter().chain(b"\n")).copied().collect()
}
