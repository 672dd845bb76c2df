//! What is known of the word under the pointer.

use phiddle_analysis::Cfg;
use phiddle_ir::{BlockId, Body, EntitySet, GlobalKind, Opcode, RmwOp, Span, ValueKind};
use phiddle_text::{Tok, count, list};

use super::names::{CaretToken, NamedEntity};
use super::{Editor, glossary};
use crate::lines::lines;
use crate::scan::{Kind, Role};

/// How much of a definition is shown.
const LONGEST_CODE: usize = 400;

/// What is known of a word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    /// The word.
    pub span: Span,
    /// Text for a fixed-width font: the definition of a name, and a table of offsets. Empty for other words.
    pub code: String,
    /// Prose. Code stands between backticks.
    pub text: String,
}

impl<'a> Editor<'a> {
    /// What is known of the word at `offset`.
    pub fn hover(&self, offset: u32) -> Option<Hover> {
        self.hover_word(offset).or_else(|| self.hover_brackets(offset))
    }

    fn hover_word(&self, offset: u32) -> Option<Hover> {
        let place = self.place(offset)?;
        let (statement, index) = (&place.statement, place.index);
        let span = statement.tokens[index].span;
        let ty = statement.type_end(index).and_then(|end| self.read_type(statement, index..end, 0));
        let Some(subject) = self.subject(&place) else {
            let gep = (statement.word(index) == b"getelementptr").then(|| self.gep_layout(statement, index));
            let (code, text) = match (gep.flatten(), describe_word(&place)?) {
                (Some((table, sum)), meaning) => (table, format!("{sum} `getelementptr`: {meaning}")),
                (None, meaning) => (String::new(), meaning + &ty.map(|ty| self.size_sentence(ty)).unwrap_or_default()),
            };
            return Some(Hover { span, code, text });
        };
        let mut code = self.definition_of(&subject).map(|definition| self.excerpt(definition.statement));
        let text = match subject.role {
            Role::Value => self.describe_local(&subject),
            Role::Global => self.describe_global(&subject),
            Role::Type => self.read_type(statement, index..index + 1, 0).map(|ty| {
                if let (Some(code), Some(table)) = (&mut code, self.field_table(ty)) {
                    code.extend(["\n\n", &table]);
                }
                let what = self.struct_sentence(ty);
                what.unwrap_or("An opaque struct: its fields are not known here.".to_owned()) + &self.size_sentence(ty)
            }),
            _ => None,
        };
        (code.is_some() || text.is_some()).then(|| Hover {
            span,
            code: code.unwrap_or_default(),
            text: text.unwrap_or_default(),
        })
    }

    fn excerpt(&self, span: Span) -> String {
        let written = &self.text[span.range()];
        let shown = lines(&written[..written.len().min(LONGEST_CODE)]).map(|line| String::from_utf8_lossy(line.text));
        let shown = shown.collect::<Vec<_>>().join("\n");
        if written.len() > LONGEST_CODE { shown + "…" } else { shown.trim_end_matches('{').trim_end().to_owned() }
    }

    fn describe_local(&self, subject: &NamedEntity) -> Option<String> {
        let (body, name) = (self.body(&subject.owner.as_ref()?.key)?, self.name(&subject.key)?);
        let local = body.locals().find(|&local| body.name_of(local) == name)?;
        let uses = body.inst_ids().flat_map(|inst| body.operands(inst)).filter(|&&operand| operand == local).count();
        let uses = if uses == 0 { "no uses".to_owned() } else { count(uses, "use") };
        let typed =
            self.type_text(body.type_of(self.ctx, local)).map_or_else(String::new, |ty| format!(" of type `{ty}`"));
        Some(match local.kind() {
            ValueKind::Block(block) => self.describe_block(body, block),
            ValueKind::Param(index) => format!("Parameter {}{typed}, with {uses}.", index + 1),
            _ => {
                let inst = &body[local.as_inst()?];
                let meaning =
                    glossary::meaning(None, inst.op.name()).map(|meaning| format!(" `{}`: {meaning}", inst.op));
                let block = self.spell("%", body[inst.block].name);
                format!("A value{typed}, defined in `{block}`, with {uses}.{}", meaning.unwrap_or_default())
            }
        })
    }

    fn describe_block(&self, body: &Body, block: BlockId) -> String {
        let cfg = Cfg::new(body);
        let names = |blocks: &[BlockId]| {
            let mut seen = EntitySet::new();
            list(blocks.iter().filter(|&&it| seen.insert(it)).map(|&it| self.spell("%", body[it].name)), "and")
        };
        let from = match cfg.preds(block) {
            _ if cfg.entry() == Some(block) => "The entry block.".to_owned(),
            [] => "A block with no predecessors.".to_owned(),
            preds => format!("Predecessors: {}.", names(preds)),
        };
        if cfg.succs(block).is_empty() { from } else { format!("{from} Successors: {}.", names(cfg.succs(block))) }
    }

    fn describe_global(&self, subject: &NamedEntity) -> Option<String> {
        let global = self.module.global(self.global(&subject.key)?)?;
        let what = match &global.kind {
            GlobalKind::Function(_) => "a function",
            GlobalKind::Variable(variable) if variable.is_constant => "a constant",
            GlobalKind::Variable(_) => "a variable",
            GlobalKind::Alias(_) => "an alias",
            GlobalKind::IFunc(_) => "an ifunc",
            GlobalKind::Invalid => return None,
        };
        let home = match self.ctx.symbols[global.name.symbol().unwrap_or_default()].starts_with(b"llvm.") {
            true if global.function().is_some() => ", which is an intrinsic",
            _ if global.is_declaration() => ", which is defined elsewhere",
            _ => "",
        };
        Some(format!("The address of {what} of type `{}`{home}.", self.type_text(global.ty)?))
    }
}

fn describe_word(CaretToken { statement, index, .. }: &CaretToken) -> Option<String> {
    let (token, word) = (statement.tokens[*index], statement.written(*index..index + 1));
    let opcode = if let Kind::Inst(opcode) = statement.kind { Some(opcode) } else { None };
    match token.kind {
        Tok::IntType => Some(format!(
            "An integer of {}. Instructions, not types, are signed or unsigned.",
            count(token.value, "bit")
        )),
        Tok::Float => {
            let bits = u64::from_str_radix(word.strip_prefix("0x")?, 16).ok()?;
            Some(format!("{:?}, written as the bits of a `double`.", f64::from_bits(bits)))
        }
        // The operation of `atomicrmw` is spelt like an opcode, and has none of its flags.
        Tok::Word if opcode == Some(Opcode::AtomicRmw) && RmwOp::from_name(word.as_bytes()).is_some() => {
            glossary::meaning(None, "atomicrmw").map(str::to_owned)
        }
        _ => glossary::meaning(opcode, &word).map(str::to_owned),
    }
}
