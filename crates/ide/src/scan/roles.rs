//! Finds the role of each name in a statement.
//!
//! `%x` may be a type, a value or a label. Where it stands tells which: a type is due after `=`, a comma or an opening
//! bracket, and once one is read, a value is.

use std::ops::Range;

use phiddle_ir::Opcode;
use phiddle_text::Tok;

use super::mentions::{Mention, Role};
use super::statement::{Kind, Statement, closes, opens};

impl Statement<'_> {
    fn mention(&mut self, index: usize, (role, is_definition): (Role, bool), ty: Range<usize>) {
        self.mentions.push(Mention { token: self.tokens[index], index, role, is_definition, ty });
    }

    /// Whether `word` stands `back` tokens before the one at `at`.
    fn follows(&self, at: usize, back: usize, word: &[u8]) -> bool {
        at >= back && self.word(at - back) == word
    }

    /// Whether a comma just before `at` parts a function from one of its labels.
    fn wants_foreign_label(&self, at: usize) -> bool {
        self.follows(at, 4, b"blockaddress") || self.follows(at, 3, b"uselistorder_bb")
    }

    /// What the token at `at`, which is part of no type, names, and whether it defines that.
    fn role(&self, at: usize) -> Option<(Role, bool)> {
        let is_header = self.is_header();
        let is_assigned = at == 0 && self.tok(1) == Tok::Equal;
        Some(match self.tok(at) {
            Tok::Label | Tok::LabelId if at == 0 => (Role::Label, true),
            Tok::Local | Tok::LocalId => match () {
                _ if is_assigned => (if self.word(2) == b"type" { Role::Type } else { Role::Value }, true),
                _ if self.wants_foreign_label(at) => (Role::ForeignLabel, false),
                _ if self.follows(at, 1, b"label") => (Role::Label, false),
                _ if self.kind == Kind::Inst(Opcode::Phi) && self.follows(at, 1, b",") => (Role::Label, false),
                _ => (Role::Value, is_header),
            },
            Tok::Global | Tok::GlobalId => (Role::Global, is_assigned || is_header && self.defined().is_none()),
            Tok::Comdat => (Role::Comdat, is_assigned),
            Tok::MdId => (Role::Node, is_assigned),
            Tok::GroupId => (Role::Group, self.follows(at, 1, b"attributes")),
            _ => return None,
        })
    }

    pub(super) fn find_mentions(&mut self) {
        let (is_header, is_phi) = (self.is_header(), self.kind == Kind::Inst(Opcode::Phi));
        let shares_type = matches!(self.kind, Kind::Inst(op)
            if op.is_int_binary() || op.is_float_binary() || matches!(op, Opcode::ICmp | Opcode::FCmp | Opcode::Phi));
        let (mut at, mut type_is_due, mut ty, mut outer) = (0, self.tok(1) != Tok::Equal, 0..0, Vec::new());
        while at < self.tokens.len() {
            let kind = self.tok(at);
            let may_be_type = type_is_due || matches!(kind, Tok::Word | Tok::IntType);
            if may_be_type && let Some(end) = self.type_end(at) {
                for index in at..end {
                    if matches!(self.tok(index), Tok::Local | Tok::LocalId) {
                        self.mention(index, (Role::Type, false), 0..0);
                    }
                }
                // What is wrapped as metadata has a type of its own.
                (type_is_due, ty, at) = (self.word(at) == b"metadata" && !is_header, at..end, end);
                continue;
            }
            match kind {
                Tok::Equal => type_is_due = true,
                Tok::Comma => {
                    type_is_due = !self.wants_foreign_label(at + 1) && (!shares_type || outer.len() > is_phi.into());
                }
                Tok::Word if matches!(self.word(at), b"to" | b"catch" | b"filter") => type_is_due = true,
                Tok::Word if matches!(self.word(at), b"within" | b"from") => (type_is_due, ty) = (false, 0..0),
                Tok::Bang => type_is_due = false,
                _ if opens(kind) => {
                    outer.push((type_is_due, ty.clone()));
                    let opens_packed = kind == Tok::Less && self.tok(at + 1) == Tok::LBrace;
                    type_is_due = !(opens_packed || is_phi && outer.len() == 1);
                }
                _ if closes(kind) => (type_is_due, ty) = outer.pop().unwrap_or((false, 0..0)),
                _ => self.role(at).into_iter().for_each(|role| self.mention(at, role, ty.clone())),
            }
            at += 1;
        }
    }
}
