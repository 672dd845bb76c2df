//! The locals that take a number without its being written: a parameter that is only a type, a block with no label,
//! and a result with no `%x =`.

use phiddle_ir::Opcode;
use phiddle_text::{Edit, Tok, Token, line_start};

use super::walker::{Function, StatementWalker};
use crate::scan::{Key, Kind, Statement};

#[derive(Clone, Copy)]
enum LocalKind {
    Param,
    Block,
    Result,
}

pub(super) struct Unnamed {
    pub number: u64,
    /// Where its name would stand.
    pub offset: u32,
    sort: LocalKind,
}

impl Unnamed {
    /// The edit that writes a name for it.
    pub(super) fn name(&self, text: &[u8], name: &Key) -> Edit {
        let line = line_start(text, self.offset);
        match self.sort {
            LocalKind::Param => Edit::insert(self.offset, format!(" %{name}")),
            LocalKind::Result => Edit::insert(self.offset, format!("%{name} = ")),
            LocalKind::Block if text[line as usize..self.offset as usize].trim_ascii().is_empty() => {
                Edit::insert(line, format!("{name}:\n"))
            }
            LocalKind::Block => Edit::insert(self.offset, format!("{name}: ")),
        }
    }
}

fn has_result(statement: &Statement, op: Opcode) -> bool {
    if op.is_call() {
        let ty = statement.leading_type(&(0..statement.tokens.len()));
        return ty.is_some_and(|ty| statement.word(ty.start) != b"void" || statement.tok(ty.end - 1) == Tok::Star);
    }
    op == Opcode::CatchSwitch
        || !(op.is_terminator() || op.is_debug_record() || matches!(op, Opcode::Store | Opcode::Fence))
}

/// The unnamed locals of a function, in order.
pub(super) fn unnamed_locals(text: &[u8], function: &Function) -> Vec<Unnamed> {
    let (mut walk, mut found, mut next, mut block_is_due) =
        (StatementWalker::new(text, function.start), Vec::new(), 0u64, true);
    // Takes note of a local, given its token if its name is written.
    let mut count = |name: Option<Token>, offset, sort| match name {
        Some(name) if matches!(name.kind, Tok::LocalId | Tok::LabelId) => next = name.value.saturating_add(1),
        Some(_) => {}
        None => {
            found.push(Unnamed { number: next, offset, sort });
            next = next.saturating_add(1);
        }
    };
    while let Some((statement, _)) = walk.step().filter(|step| step.1 == Some(function)) {
        let (name, start) = (statement.defined().map(|name| name.token), statement.span().start);
        match statement.kind {
            Kind::Define | Kind::Declare => {
                for (param, name) in statement.params() {
                    count(name, statement.span_of(param).end, LocalKind::Param);
                }
            }
            Kind::Label => {
                count(name, start, LocalKind::Block);
                block_is_due = false;
            }
            Kind::Inst(op) => {
                if std::mem::replace(&mut block_is_due, op.is_terminator()) {
                    count(None, start, LocalKind::Block);
                }
                if has_result(statement, op) {
                    count(name, start, LocalKind::Result);
                }
            }
            Kind::Close | Kind::Other => {}
        }
    }
    found
}
