//! Declaring the functions, variables and comdats that a fragment uses, and telling apart those that demangling has
//! given one name.

use std::collections::hash_map::Entry;
use std::ops::Range;

use phiddle_ir::{CallConv, Span};
use phiddle_text::{Edit, Tok, spell_word};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Repair;
use super::dangling::delete;
use super::spelling::DefinedNames;
use crate::scan::{Key, Kind, Mention, Role, Statement, each_statement};

/// Renames the later of two definitions of a function, and of two globals whose names are in quotes. Two constructors
/// of a class demangle alike, and so do the instances of a generic Rust function.
pub(super) fn separate_twins(repair: &mut Repair) {
    let text = repair.text();
    let (mut seen, mut edits, mut notes) = (FxHashMap::<_, (Kind, u32)>::default(), Vec::new(), Vec::new());
    each_statement(text, |statement| {
        let Some(name) = statement.defined().filter(|it| matches!(it.token.kind, Tok::Global | Tok::Comdat)) else {
            return;
        };
        let (kind, count) = seen.entry((name.role, statement.key(name))).or_insert((statement.kind, 0));
        *count += 1;
        let is_quoted = statement.word(name.index).ends_with(b"\"");
        if *count == 1 || !is_quoted && (*kind, statement.kind) != (Kind::Define, Kind::Define) {
            return;
        }
        let (span, old) = (name.token.span, statement.written(name.index..name.index + 1));
        if name.role == Role::Comdat {
            notes.push((span, format!("The comdats named `{old}` are merged")));
            return edits.push(delete(text, statement.span()));
        }
        let new = spell_word(&[&name.token.content(text)[..], format!(".{count}").as_bytes()].concat());
        notes.push((span, format!("This redefines `{old}`, so it is renamed `@{new}`; all uses refer to the first")));
        edits.push(Edit::new(span, format!("@{new}")));
    });
    notes.into_iter().for_each(|(span, message)| repair.assume(span, message));
    repair.patch.apply(edits);
}

/// What one use says of a global, from the least telling to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    Address,
    Access,
    ThreadLocal,
    Call,
}

/// A declaration, and what it rests on.
struct Guess {
    span: Span,
    evidence: Evidence,
    line: String,
}

/// The result and the parameters of the function that a call assumes.
fn signature(statement: &Statement, callee: &Mention, args: &[Range<usize>]) -> (String, String) {
    let ty = callee.ty.clone();
    let mut depth = 0;
    let list = ty.clone().rfind(|&at| {
        depth += i32::from(statement.tok(at) == Tok::RParen) - i32::from(statement.tok(at) == Tok::LParen);
        depth == 0
    });
    let list = list.filter(|&open| statement.tok(open) == Tok::LParen);
    match list.filter(|&open| open > ty.start && !matches!(statement.word(open - 1), b"addrspace" | b"target")) {
        Some(open) => (statement.written(ty.start..open).into(), statement.written(open..ty.end).into()),
        None => {
            let params: Vec<_> =
                args.iter().filter_map(|arg| Some(statement.written(statement.leading_type(arg)?))).collect();
            (statement.written(ty).into(), format!("({})", params.join(", ")))
        }
    }
}

/// The calling convention of a call and a space, if one is written.
fn convention(statement: &Statement, callee: &Mention) -> String {
    let written = |at| match statement.word(at) {
        b"cc" => Some(statement.written(at..at + 2)),
        word => CallConv::from_name(word).map(|_| statement.written(at..at + 1)),
    };
    (0..callee.ty.start).find_map(written).map_or_else(String::new, |words| format!("{words} "))
}

/// ` addrspace(N)`, if the type of a use has one.
fn address_space(statement: &Statement, mention: &Mention) -> String {
    let end = mention.ty.end - usize::from(mention.ty.end > 0 && statement.tok(mention.ty.end - 1) == Tok::Star);
    let start = end.checked_sub(4).filter(|&start| statement.word(start) == b"addrspace");
    start.map_or_else(String::new, |start| format!(" {}", statement.written(start..end)))
}

/// The guesses of one statement.
struct Guesser<'s, 'a> {
    statement: &'s Statement<'a>,
    call: Option<(&'s Mention, Vec<Range<usize>>)>,
    access: Option<(Range<usize>, usize)>,
}

impl Guesser<'_, '_> {
    fn guess(&self, mention: &Mention) -> (Evidence, String) {
        let (statement, name) = (self.statement, self.statement.key(mention));
        let variable =
            |words, ty: &str| format!("@{name} = external{words}{} global {ty}", address_space(statement, mention));
        match &self.call {
            Some((callee, args)) if callee.index == mention.index => {
                let (result, params) = signature(statement, callee, args);
                (Evidence::Call, format!("declare {}{result} @{name}{params}", convention(statement, callee)))
            }
            Some((callee, _)) if statement.word(callee.index).starts_with(b"@llvm.threadlocal.address") => {
                (Evidence::ThreadLocal, variable(" thread_local", "i8"))
            }
            _ if statement.word(mention.ty.start.wrapping_sub(1)) == b"personality" => {
                (Evidence::Call, format!("declare i32 @{name}(...)"))
            }
            _ => match &self.access {
                Some((ty, at)) if *at == mention.index => {
                    (Evidence::Access, variable("", &statement.written(ty.clone())))
                }
                _ => (Evidence::Address, variable("", "i8")),
            },
        }
    }
}

/// The result and the parameters of the function that `header` defines, as [`signature`] spells them.
fn get_header_signature(header: &Statement) -> Option<(String, String)> {
    let params: Vec<_> =
        header.params().filter_map(|(item, _)| Some(header.written(header.leading_type(&item)?))).collect();
    Some((header.written(header.defined()?.ty.clone()).into(), format!("({})", params.join(", "))))
}

/// The globals and comdats that `text` uses and does not define, and that are likely misspellings of names in `defined`.
fn find_misspelt<'a>(text: &'a [u8], defined: &FxHashSet<(Role, Key<'a>)>) -> FxHashSet<(Role, Key<'a>)> {
    let list_names = |role| DefinedNames::new(role, defined.iter().filter(|it| it.0 == role).map(|it| it.1.clone()));
    let (mut globals, mut comdats) = (list_names(Role::Global), list_names(Role::Comdat));
    let (mut misspelt, mut seen) = (FxHashSet::default(), FxHashSet::default());
    // The current function with its signature, and the values that it has defined so far.
    let (mut function, mut locals) = (None, FxHashSet::default());
    each_statement(text, |statement| {
        if matches!(statement.kind, Kind::Define | Kind::Close) {
            locals = FxHashSet::default();
            function = statement.defined().map(|name| statement.key(name)).zip(get_header_signature(statement));
        }
        for mention in statement.mentions.iter().filter(|it| matches!(it.role, Role::Global | Role::Comdat)) {
            let name = (mention.role, statement.key(mention));
            if defined.contains(&name) || !seen.insert(name.clone()) {
                continue;
            }
            let call = statement.call().filter(|call| call.0.index == mention.index);
            let called_as = call.map(|(callee, args)| signature(statement, callee, &args));
            // A function often calls one with a similar name, as `sinf` does `sin`, or `bound` does `bound_z`. A recursive
            // call has the function's own type.
            let is_variant = |own: &Key| name.1.to_string().starts_with(&format!("{own}_"));
            let is_candidate = |key: &Key| {
                function
                    .as_ref()
                    .is_none_or(|own| own.0 != *key || Some(&own.1) == called_as.as_ref() && !is_variant(key))
            };
            let names = if mention.role == Role::Global { &mut globals } else { &mut comdats };
            let has_wrong_sigil = called_as.is_none() && name.1.number().is_none() && locals.contains(&name.1);
            if has_wrong_sigil || names.has_close_name(&name.1, is_candidate) {
                misspelt.insert(name);
            }
        }
        let values = statement.mentions.iter().filter(|it| it.role == Role::Value && it.is_definition);
        locals.extend(values.filter(|_| statement.kind != Kind::Declare).map(|it| statement.key(it)));
    });
    misspelt
}

pub(super) fn declare(repair: &mut Repair) {
    let text = repair.text();
    let mut defined = FxHashSet::default();
    each_statement(text, |statement| defined.extend(statement.defined().map(|it| (it.role, statement.key(it)))));
    if repair.checks_spelling {
        // These get no declaration, so that the parser reports them.
        let misspelt = find_misspelt(text, &defined);
        defined.extend(misspelt);
    }
    let mut guesses = FxHashMap::<(Role, Key), Guess>::default();
    let mut offer = |name, guess: Guess| match guesses.entry(name) {
        Entry::Occupied(old) if old.get().evidence >= guess.evidence => {}
        entry => drop(entry.insert_entry(guess)),
    };
    each_statement(text, |statement| {
        let guesser = Guesser { statement, call: statement.call(), access: statement.access() };
        let used = |role| statement.mentions.iter().filter(move |mention| mention.role == role);
        // Intrinsics need no declaration.
        for mention in used(Role::Global).filter(|it| !statement.word(it.index).starts_with(b"@llvm.")) {
            if let Some(name) = Some((Role::Global, statement.key(mention))).filter(|name| !defined.contains(name)) {
                let (evidence, line) = guesser.guess(mention);
                offer(name, Guess { span: mention.token.span, evidence, line });
            }
        }
        let comdats = used(Role::Comdat).map(|it| (statement.key(it), it.token.span)).chain(statement.own_comdat());
        for (key, span) in comdats.filter(|(key, _)| !defined.contains(&(Role::Comdat, key.clone()))) {
            let line = format!("${key} = comdat any");
            offer((Role::Comdat, key), Guess { span, evidence: Evidence::Address, line });
        }
    });
    // Numbered globals must come in order.
    let mut guesses: Vec<_> = guesses.into_iter().map(|((_, key), guess)| (key.number(), guess)).collect();
    guesses.sort_by_key(|(number, guess)| (*number, guess.span));
    let mut lines = String::from(if text.ends_with(b"\n") { "\n" } else { "\n\n" });
    let end = text.len() as u32;
    for (_, guess) in &guesses {
        repair.assume(guess.span, format!("This is declared from its use, as `{}`", guess.line));
        lines.extend([&guess.line, "\n"]);
    }
    if !guesses.is_empty() {
        repair.patch.apply(vec![Edit::insert(end, lines)]);
    }
}
