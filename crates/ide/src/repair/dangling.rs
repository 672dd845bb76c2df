//! Dropping references to metadata and attribute groups that were not pasted. They only describe the code, and what
//! they said cannot be guessed.

use std::ops::Range;

use phiddle_ir::Span;
use phiddle_text::{Edit, Tok, list};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Repair;
use crate::scan::{Kind, Mention, Role, Statement, each_statement};

/// The nodes and groups that can stay.
#[derive(Default)]
struct CompleteNodes(FxHashSet<(Role, u64)>);

impl CompleteNodes {
    /// A node that refers to a missing one, however indirectly, is as good as missing.
    fn new(text: &[u8]) -> Self {
        let (mut whole, mut users) = (Self::default(), FxHashMap::<u64, Vec<u64>>::default());
        each_statement(text, |statement| {
            let Some(defined) = statement.defined().filter(|it| matches!(it.role, Role::Node | Role::Group)) else {
                return;
            };
            whole.0.insert((defined.role, defined.token.value));
            for used in statement.mentions.iter().filter(|it| it.role == Role::Node && defined.role == Role::Node) {
                users.entry(used.token.value).or_default().push(defined.token.value);
            }
        });
        let mut missing: Vec<u64> =
            users.keys().copied().filter(|&node| !whole.0.contains(&(Role::Node, node))).collect();
        while let Some(node) = missing.pop() {
            missing
                .extend(users.remove(&node).into_iter().flatten().filter(|&user| whole.0.remove(&(Role::Node, user))));
        }
        whole
    }

    fn lacks(&self, mention: &Mention) -> bool {
        matches!(mention.role, Role::Node | Role::Group) && !self.0.contains(&(mention.role, mention.token.value))
    }
}

/// The edit that deletes a statement, with its line if it has that to itself.
pub(super) fn delete(text: &[u8], span: Span) -> Edit {
    let blanks = text[..span.start as usize].iter().rev().take_while(|byte| b" \t".contains(byte)).count() as u32;
    let start = span.start - blanks;
    let ending = [&b"\r\n"[..], b"\n", b"\r"].into_iter().find(|ending| text[span.end as usize..].starts_with(ending));
    let is_alone = start == 0 || b"\r\n".contains(&text[start as usize - 1]);
    Edit::new(Span::new(start, span.end + ending.filter(|_| is_alone).map_or(0, |ending| ending.len() as u32)), "")
}

/// What one kind of removal took.
#[derive(Default)]
struct Removed {
    first: Option<Span>,
    names: Vec<String>,
    seen: FxHashSet<String>,
}

impl Removed {
    fn add(&mut self, statement: &Statement, index: usize) {
        self.first.get_or_insert(statement.tokens[index].span);
        let name = statement.written(index..index + 1);
        if !self.seen.contains(&*name) {
            self.seen.insert(name.to_string());
            self.names.push(name.into_owned());
        }
    }
}

/// The tokens of each attachment: any comma, the kind, and the node.
fn attachments(statement: &Statement) -> Vec<(usize, Range<usize>)> {
    let (mut found, mut at) = (Vec::new(), 1);
    while at < statement.tokens.len() {
        let end = match [0, 1, 2].map(|ahead| statement.tok(at + ahead)) {
            [Tok::MdName, Tok::MdId, _] => at + 2,
            [Tok::MdName, Tok::Bang, Tok::LBrace] | [Tok::MdName, Tok::MdName, Tok::LParen] => {
                statement.group_end(at + 2)
            }
            _ => {
                at += 1;
                continue;
            }
        };
        found.push((at, at - usize::from(statement.tok(at - 1) == Tok::Comma)..end));
        at = end;
    }
    found
}

pub(super) fn drop_references(repair: &mut Repair) {
    let text = repair.text();
    let whole = CompleteNodes::new(text);
    let (mut edits, [mut groups, mut kinds, mut statements]) = (Vec::new(), <[Removed; 3]>::default());
    each_statement(text, |statement| {
        let lacking = || statement.mentions.iter().filter(|mention| whole.lacks(mention));
        if lacking().next().is_none() {
            return;
        }
        let after = |index: usize| statement.tokens[index.saturating_sub(1)].span.end;
        let nodes: Vec<usize> = lacking().filter(|it| it.role == Role::Node).map(|it| it.index).collect();
        let count = |tokens: &Range<usize>| {
            nodes.partition_point(|&index| index < tokens.end) - nodes.partition_point(|&index| index < tokens.start)
        };
        let attached: Vec<_> = attachments(statement).into_iter().filter(|it| count(&it.1) > 0).collect();
        let is_operand = attached.iter().map(|it| count(&it.1)).sum::<usize>() < nodes.len();
        let has_result = matches!(statement.kind, Kind::Inst(_)) && statement.defined().is_some();
        if is_operand && !has_result {
            statements.add(statement, statement.call().map_or(0, |call| call.0.index));
            return edits.push(delete(text, statement.span()));
        }
        for (kind, tokens) in attached {
            kinds.add(statement, kind);
            edits.push(Edit::new(Span::new(after(tokens.start), after(tokens.end)), ""));
        }
        for group in lacking().filter(|mention| mention.role == Role::Group) {
            groups.add(statement, group.index);
            let start = if group.index == 0 { group.token.span.start } else { after(group.index) };
            edits.push(Edit::new(Span::new(start, group.token.span.end), ""));
        }
    });
    let reports = [
        (groups, "Undefined attribute groups are assumed to be empty"),
        (kinds, "Attachments of undefined metadata are dropped"),
        (statements, "Lines that refer to undefined metadata are dropped"),
    ];
    for (removed, what) in reports {
        removed.first.inspect(|&span| repair.assume(span, format!("{what}: {}", list(&removed.names, "and"))));
    }
    repair.patch.apply(edits);
}
