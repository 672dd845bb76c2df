//! Making a whole function of instructions that lack its header, its end, or both.
//!
//! Values that come from outside become parameters, and blocks that are only named become stubs. A function that has
//! both its ends is left alone: a name that is undefined there is a mistake, and no gap in the paste.

use std::collections::BTreeMap;

use phiddle_ir::{Opcode, Span};
use phiddle_text::{Edit, Tok, Token, line_end, line_start, list, spell_word};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Repair;
use super::fragment::{FunctionFragment, Target, UndefinedName, find_piece};
use super::spelling::DefinedNames;
use crate::scan::{Key, Kind, Role, Statement};

/// Gives the function that lacks one an end and a header, in which it is called `name`.
pub(super) fn complete(repair: &mut Repair, name: &str, prefix: &str) {
    let text = repair.text().to_vec();
    let Some(fragment) = find_piece(&text) else { return };
    let frame = Frame::new(&fragment, prefix, repair.checks_spelling);
    let opening = match &fragment.header {
        Some(header) => frame.add_params(repair, header),
        None => Some(frame.open(repair, &spell_word(name.as_bytes()))),
    };
    let mut edits: Vec<_> = opening.into_iter().chain([frame.close(repair)]).collect();
    for absent in frame.params.iter().chain(&frame.feeder).chain(&frame.stubs) {
        let name = frame.speller.spell(&absent.key);
        repair.assume(
            absent.span,
            match &absent.ty {
                Some(ty) => format!("`%{name}` is undefined, and becomes a parameter of type `{ty}`"),
                None => format!("The block `%{name}` is undefined, and becomes a stub"),
            },
        );
    }
    edits.extend(frame.drop_lifetimes(repair));
    edits.extend(frame.renames(repair));
    repair.patch.apply(edits);
}

/// Spells locals. LLVM wants numbers to rise through a function, so one that would not becomes a word.
struct LocalNamer<'p, 'a> {
    prefix: &'p str,
    taken: FxHashSet<Key<'a>>,
    renamed: BTreeMap<u64, String>,
    /// The least number that may come next.
    next: u64,
}

impl LocalNamer<'_, '_> {
    fn fresh(&mut self, stem: &str) -> String {
        let mut names = std::iter::once(stem.to_owned()).chain((1..).map(|count| format!("{stem}.{count}")));
        let free = names.find(|name| self.taken.insert(Key::Word(name.clone().into_bytes().into())));
        spell_word(free.unwrap_or_default().as_bytes())
    }

    /// Takes note of the next definition in the function, whose number must stay under `limit`.
    fn define(&mut self, key: &Key, limit: u64) {
        match *key {
            Key::Number(number) if (self.next..limit).contains(&number) => self.next = number + 1,
            Key::Number(number) if !self.renamed.contains_key(&number) => {
                let name = self.fresh(&format!("{}{number}", self.prefix));
                self.renamed.insert(number, name);
            }
            _ => {}
        }
    }

    fn spell(&self, key: &Key) -> String {
        key.number().and_then(|number| self.renamed.get(&number).cloned()).unwrap_or_else(|| key.to_string())
    }
}

/// What is added around a piece.
struct Frame<'p, 'a> {
    fragment: &'p FunctionFragment<'a>,
    speller: LocalNamer<'p, 'a>,
    params: Vec<UndefinedName<'a>>,
    /// The label of a new entry block, if something leads to the block that would come first.
    entry: Option<String>,
    /// The stub that comes before the piece, because a phi in the piece's first block names it.
    feeder: Option<UndefinedName<'a>>,
    /// The label of the piece's first block.
    start: String,
    stubs: Vec<UndefinedName<'a>>,
    edges: FxHashMap<Key<'a>, Vec<Target<'a>>>,
    /// The result of the `landingpad` in each stub that needs one.
    pads: FxHashMap<Key<'a>, String>,
}

/// Which of the absent blocks the piece starts in the middle of: the one that phis say leads where the piece's first
/// block does.
fn lost_label(
    fragment: &FunctionFragment,
    edges: &FxHashMap<Key, Vec<Target>>,
    stubs: &[UndefinedName],
) -> Option<usize> {
    let (None, [.., jump]) = fragment.blocks().next().filter(|_| fragment.header.is_none())? else { return None };
    let labels = jump.mentions.iter().filter(|it| it.role == Role::Label && jump.kind != Kind::Inst(Opcode::Phi));
    let targets: FxHashSet<Key> = labels.map(|label| jump.key(label)).collect();
    let fits = |stub: &UndefinedName| {
        let leads_there = |target: &Target| target.label.as_ref().is_some_and(|label| targets.contains(label));
        edges.get(&stub.key).filter(|edges| edges.iter().all(leads_there)).map(Vec::len)
    };
    stubs.iter().enumerate().filter_map(|(place, stub)| Some((fits(stub)?, place))).max().map(|best| best.1)
}

impl<'p, 'a> Frame<'p, 'a> {
    fn new(fragment: &'p FunctionFragment<'a>, prefix: &'p str, checks_spelling: bool) -> Self {
        let (mut params, mut stubs): (Vec<_>, Vec<_>) =
            fragment.absentees().into_iter().partition(|it| it.ty.is_some());
        for (role, absentees) in [(Role::Value, &mut params), (Role::Label, &mut stubs)] {
            let definitions =
                fragment.locals().filter(|(_, it)| checks_spelling && it.is_definition && it.role == role);
            let mut defined = DefinedNames::new(role, definitions.map(|(statement, it)| statement.key(it)));
            absentees.retain(|absent| !defined.has_close_name(&absent.key, |_| true));
        }
        params.sort_by_key(|param| param.key.number().unwrap_or(u64::MAX));
        let (written_label, is_bare, edges) = (fragment.first_label(), fragment.header.is_none(), fragment.phi_edges());
        let lost_label = lost_label(fragment, &edges, &stubs).map(|place| stubs.remove(place));
        let feeds = |stub: &UndefinedName| {
            edges.get(&stub.key).is_some_and(|targets| targets.iter().any(|it| it.label == written_label))
        };
        let first_label = written_label.clone().or(lost_label.map(|lost| lost.key));
        let feeder = stubs.iter().position(|stub| is_bare && feeds(stub));
        let feeder = feeder.map(|place| stubs.remove(place));
        let mut jumps =
            fragment.locals().filter(|(it, mention)| it.kind != Kind::Inst(Opcode::Phi) && !mention.is_definition);
        let is_entered = is_bare && jumps.any(|(statement, mention)| Some(statement.key(mention)) == first_label);

        let taken = fragment.locals().map(|(statement, mention)| statement.key(mention)).collect();
        let mut speller = LocalNamer { prefix, taken, renamed: BTreeMap::new(), next: 0 };
        let definitions =
            || first_label.clone().filter(|_| written_label.is_none()).into_iter().chain(fragment.definitions());
        let limit = if is_bare { definitions().find_map(|key| key.number()).unwrap_or(u64::MAX) } else { 0 };
        params.iter().chain(&feeder).for_each(|absent| speller.define(&absent.key, limit));
        let rest = definitions().chain(stubs.iter().map(|stub| stub.key.clone()));
        rest.for_each(|key| speller.define(&key, u64::MAX));
        let start = match first_label.or(fragment.entry_number().map(Key::Number)) {
            Some(label) => speller.spell(&label),
            None => speller.fresh("start"),
        };
        let entry = feeder
            .as_ref()
            .map_or(is_entered, |feeder| feeder.is_jumped_to || edges[&feeder.key].iter().any(|it| it.is_pad))
            .then(|| speller.fresh("entry"));
        let pads = feeder.iter().chain(&stubs).filter(|stub| stub.is_pad);
        let pads = pads.map(|stub| (stub.key.clone(), speller.fresh(&format!("caught.{}", stub.key)))).collect();
        Self { fragment, speller, params, entry, feeder, start, stubs, edges, pads }
    }

    fn param_list(&self) -> String {
        let spell = |param: &UndefinedName| Some(format!("{} %{}", param.ty.as_ref()?, self.speller.spell(&param.key)));
        self.params.iter().filter_map(spell).collect::<Vec<_>>().join(", ")
    }

    /// A terminator for a block, with an edge for each phi entry that names it. A landing pad is only unwound to.
    fn jump_from(&self, block: &Key<'a>) -> Option<String> {
        let name =
            |target: &Target| target.label.as_ref().map_or_else(|| self.start.clone(), |it| self.speller.spell(it));
        let label = |target: &Target| format!("label %{}", name(target));
        Some(match &self.edges.get(block)?[..] {
            [pad] if pad.is_pad => {
                format!("invoke void @llvm.donothing() to label %{} unwind {}", self.speller.spell(block), label(pad))
            }
            [next, pad] | [pad, next] if pad.is_pad => {
                format!("invoke void @llvm.donothing() to {} unwind {}", label(next), label(pad))
            }
            [only] => format!("br {}", label(only)),
            several => format!("indirectbr ptr poison, [{}]", several.iter().map(label).collect::<Vec<_>>().join(", ")),
        })
    }

    fn stub(&self, stub: &UndefinedName<'a>) -> String {
        let name = self.speller.spell(&stub.key);
        let pad = self
            .pads
            .get(&stub.key)
            .map_or_else(String::new, |it| format!("  %{it} = landingpad {{ ptr, i32 }} cleanup\n"));
        format!("{name}:\n{pad}  {}\n", self.jump_from(&stub.key).as_deref().unwrap_or("unreachable"))
    }

    fn add_params(&self, repair: &mut Repair, header: &Statement) -> Option<Edit> {
        repair.assume(header.span(), "This function is truncated, and is closed where the text ends");
        let open = header.defined().filter(|_| !self.params.is_empty())?.index + 1;
        Some(match header.params().last() {
            Some((last, _)) => Edit::insert(header.span_of(last).end, format!(", {}", self.param_list())),
            None => {
                let comma = if header.tok(open + 1) == Tok::Dots { ", " } else { "" };
                Edit::insert(header.tokens.get(open)?.span.end, self.param_list() + comma)
            }
        })
    }

    fn open(&self, repair: &mut Repair, name: &str) -> Edit {
        let (statements, result) = (&self.fragment.statements, self.fragment.result().unwrap_or("void".to_owned()));
        let handles = |op: Opcode| op.is_eh_pad() || matches!(op, Opcode::Resume | Opcode::Invoke);
        let unwinds = |it: &Statement| matches!(it.kind, Kind::Inst(op) if handles(op));
        let personality = if statements.iter().any(unwinds) { " personality ptr @__gxx_personality_v0" } else { "" };
        let mut head = format!("define {result} @{name}({}){personality} {{\n", self.param_list());
        let next = self.feeder.as_ref().map_or_else(|| self.start.clone(), |feeder| self.speller.spell(&feeder.key));
        head.extend(self.entry.iter().map(|entry| format!("{entry}:\n  br label %{next}\n")));
        head.extend(self.feeder.iter().map(|feeder| self.stub(feeder)));
        head.extend(self.fragment.first_label().is_none().then(|| format!("{}:\n", self.start)));
        let first = statements[0].span();
        repair.assume(first, format!("These instructions are the body of a function, `@{name}`"));
        let indent = Span::new(line_start(repair.text(), first.start), first.start);
        Edit::insert(
            if repair.text()[indent.range()].trim_ascii().is_empty() { indent.start } else { indent.end },
            head,
        )
    }

    fn close(&self, repair: &mut Repair) -> Edit {
        let last = &self.fragment.statements[self.fragment.statements.len() - 1];
        let mut tail = String::new();
        if !matches!(last.kind, Kind::Inst(op) if op.is_terminator()) {
            let is_void =
                self.fragment.header.is_none() && self.fragment.result().is_none_or(|result| result == "void");
            let label = self.fragment.blocks().last().and_then(|block| block.0);
            let jump = label.and_then(|label| self.jump_from(&label));
            let ending = jump.as_deref().unwrap_or(if is_void { "ret void" } else { "unreachable" });
            repair.assume(last.span(), format!("The last block ends here, with `{ending}`"));
            tail = format!("  {ending}\n");
        }
        tail.extend(self.stubs.iter().map(|stub| self.stub(stub)));
        match self.fragment.close {
            Some(close) => Edit::insert(close.start, tail),
            None => Edit::insert(line_end(repair.text(), last.span().end), format!("\n{tail}}}")),
        }
    }

    /// A lifetime marker needs an `alloca`, and the one that it had is now a parameter.
    fn drop_lifetimes(&self, repair: &mut Repair) -> Vec<Edit> {
        let params: FxHashSet<&Key> = self.params.iter().map(|param| &param.key).collect();
        let is_orphan = |statement: &&Statement| {
            statement.call().is_some_and(|call| statement.word(call.0.index).starts_with(b"@llvm.lifetime."))
                && statement.mentions.iter().any(|it| it.role == Role::Value && params.contains(&statement.key(it)))
        };
        let edits: Vec<_> =
            self.fragment.statements.iter().filter(is_orphan).map(|it| Edit::insert(it.span().start, "; ")).collect();
        edits
            .first()
            .inspect(|first| repair.assume(first.span, "Lifetime markers whose `alloca` is undefined become comments"));
        edits
    }

    fn renames(&self, repair: &mut Repair) -> Vec<Edit> {
        let rename = |token: Token| match (token.kind, self.speller.renamed.get(&token.value)?) {
            (Tok::LocalId, name) => Some(Edit::new(token.span, format!("%{name}"))),
            (Tok::LabelId, name) => Some(Edit::new(token.span, format!("{name}:"))),
            _ => None,
        };
        let edits: Vec<_> = self.fragment.locals().filter_map(|(_, mention)| rename(mention.token)).collect();
        if let Some(first) = edits.first() {
            let names = list(self.speller.renamed.keys().map(|number| format!("%{number}")), "and");
            repair.assume(
                first.span,
                format!(
                    "Value numbers must increase through a function, so `{}` is put in {names}",
                    self.speller.prefix
                ),
            );
        }
        edits
    }
}
