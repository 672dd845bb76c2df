//! The words that may stand at the caret. The editor narrows them down as more is typed.

use phiddle_ir::{Flags, FloatKind, FloatPredicate, IntPredicate, Name, Opcode, Ordering, RmwOp, TypeId, Value};
use phiddle_text::{Tok, is_name_byte, line_start};

use super::walker::{Function, StatementWalker};
use super::{Editor, glossary};
use crate::scan::{Kind, Role, Scanner, Statement};

/// The words that may stand at the caret.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completions {
    /// Where the word being typed starts, with its sigil.
    pub from: u32,
    /// The candidates, the likeliest first.
    pub options: Vec<Completion>,
}

/// One candidate of [`Completions`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    /// The text to insert.
    pub label: String,
    /// Its type or purpose.
    pub detail: String,
}

const TOP_LEVEL: &[&str] = &["define", "declare", "attributes", "target", "source_filename"];
const GLOBALS: &[&str] = &["global", "constant", "private", "internal", "external", "unnamed_addr", "alias"];
const TYPES: &[&str] = &["i1", "i8", "i16", "i32", "i64", "ptr", "void", "label"];
const CONSTANTS: &[&str] = &["poison", "undef", "zeroinitializer"];

impl<'a> Editor<'a> {
    /// What may be typed at `offset`. In a comment or a string, nothing.
    pub fn complete(&self, offset: u32) -> Completions {
        let before = &self.text[..self.text.len().min(offset as usize)];
        let stem = before.len() - before.iter().rev().take_while(|&&byte| is_name_byte(byte)).count();
        let sigil = before[..stem].last().copied().filter(|byte| b"%@!#".contains(byte));
        let from = (stem - usize::from(sigil.is_some())) as u32;
        let line = &before[line_start(before, from) as usize..from as usize];
        let mut parts = line.split(|&byte| byte == b'"');
        if parts.clone().count().is_multiple_of(2) || parts.by_ref().step_by(2).any(|code| code.contains(&b';')) {
            return Completions { from, options: Vec::new() };
        }
        // With a name put at the caret, the scanner says what could stand there.
        let probe = [line, b"%probe"].concat();
        let (mut scanner, mut statement) = (Scanner::new(&probe, 0), Statement::default());
        while let Some(next) = scanner.statement() {
            statement = next.clone();
        }
        let function = self.function_around(from);
        let options = match sigil {
            Some(b'%') => self.locals(&statement, function.as_ref()),
            Some(b'@') => self.globals(),
            Some(sigil) => explained(None, glossary::entries().map(|it| it.0).filter(|it| it.as_bytes()[0] == sigil)),
            None => words(&statement, function.is_some()),
        };
        Completions { from, options }
    }

    /// The function whose body holds `offset`.
    fn function_around(&self, offset: u32) -> Option<Function<'a>> {
        let (mut walk, mut around) = (StatementWalker::towards(self.text, offset), None);
        while let Some((statement, function)) = walk.step().filter(|step| step.0.span().end <= offset) {
            if matches!(statement.kind, Kind::Define | Kind::Declare | Kind::Close) {
                around = function.filter(|_| statement.tok(statement.tokens.len() - 1) == Tok::LBrace).cloned();
            }
        }
        around
    }

    fn locals(&self, probe: &Statement, function: Option<&Function>) -> Vec<Completion> {
        let Some(mention) = probe.mentions.last().filter(|_| probe.tokens.len() > 1) else { return Vec::new() };
        if mention.role == Role::Type {
            let names = self.module.info.types.iter().map(|&id| self.spell("%", self.ctx.types.named[id].name));
            return names.map(|label| Completion { label, detail: "type".to_owned() }).collect();
        }
        let Some(body) = function.and_then(|function| self.body(&function.key)) else { return Vec::new() };
        let fits = |ty: TypeId| (ty == TypeId::LABEL) == (mention.role != Role::Value);
        // A half-typed line may open a block or a value that has no name.
        let is_written = |&local: &Value| body.name_of(local) != Name::NONE && !body.span_of(local).is_empty();
        let option = |local| {
            let ty = Some(body.type_of(self.ctx, local)).filter(|&ty| fits(ty))?;
            Some(Completion {
                label: self.spell("%", body.name_of(local)),
                detail: self.type_text(ty).unwrap_or_default(),
            })
        };
        let mut options: Vec<_> = body.locals().filter(is_written).filter_map(option).collect();
        let wanted = probe.written(mention.ty.clone());
        options.sort_by_key(|option| option.detail != wanted);
        options
    }

    fn globals(&self) -> Vec<Completion> {
        let option =
            |name, ty| Completion { label: self.spell("@", name), detail: self.type_text(ty).unwrap_or_default() };
        self.module.globals().map(|(_, global)| option(global.name, global.ty)).collect()
    }
}

/// Each word with the first sentence of its meaning.
fn explained<'w>(opcode: Option<Opcode>, words: impl IntoIterator<Item = &'w str>) -> Vec<Completion> {
    let gist = |word| {
        glossary::meaning(opcode, word)?.split(". ").next().map(|gist| gist.trim_end_matches('.').replace('`', ""))
    };
    words
        .into_iter()
        .map(|word| Completion { label: word.to_owned(), detail: gist(word).unwrap_or_default() })
        .collect()
}

/// The keywords that may take the place of the probe, which is the statement's last token.
fn words(probe: &Statement, is_in_body: bool) -> Vec<Completion> {
    let at = probe.tokens.len().saturating_sub(1);
    let op = if let Kind::Inst(op) = probe.kind { Some(op) } else { None };
    let mut words: Vec<&str> = Vec::new();
    let types = TYPES.iter().copied().chain(FloatKind::ALL.iter().map(|kind| kind.name()));
    match (op, probe.mentions.last()) {
        (None, _) if is_in_body && at == probe.opcode_index() => {
            let opcodes = Opcode::ALL.iter().map(|op| op.name());
            words.extend(opcodes.filter(|name| !name.starts_with(['<', '#'])).chain(["tail"]));
        }
        (None, _) if at == 0 => words.extend(TOP_LEVEL),
        (None, _) if at == 2 && probe.tok(1) == Tok::Equal && probe.word(0).starts_with(b"%") => words.push("type"),
        (_, Some(probe_name)) if probe_name.role == Role::Type => {
            if probe.word(0).starts_with(b"@") && probe.mentions[0].is_definition {
                words.extend(GLOBALS);
            }
            if let Some(op) =
                op.filter(|_| probe.tokens[probe.opcode_index()..at].iter().all(|it| it.kind == Tok::Word))
            {
                words.extend(
                    modifiers(op).into_iter().filter(|word| !(0..at).any(|it| probe.word(it) == word.as_bytes())),
                );
            }
            let is_memory = matches!(op, Some(Opcode::Load | Opcode::Store | Opcode::Alloca));
            words.extend((is_memory && probe.tok(at - 1) == Tok::Comma).then_some("align"));
            words.extend(types);
        }
        // An operand is complete already.
        (_, Some(operand)) if operand.ty.end != at && !matches!(probe.tok(at - 1), Tok::Comma | Tok::LBracket) => {
            match op {
                Some(op) if op.is_cast() || op == Opcode::Invoke => words.push("to"),
                Some(Opcode::Load | Opcode::Store | Opcode::CmpXchg | Opcode::AtomicRmw) => {
                    words.extend(Ordering::ALL.iter().map(|ordering| ordering.name()));
                }
                _ => {}
            }
        }
        (_, Some(operand)) if operand.role == Role::Value => {
            match &*probe.written(operand.ty.clone()) {
                "i1" => words.extend(["true", "false"]),
                "ptr" => words.push("null"),
                _ => {}
            }
            words.extend(CONSTANTS);
        }
        _ => {}
    }
    explained(op, words)
}

/// What may stand between an opcode and its first type.
fn modifiers(op: Opcode) -> Vec<&'static str> {
    let mut words: Vec<_> = match op {
        Opcode::ICmp => IntPredicate::ALL.iter().map(|predicate| predicate.name()).collect(),
        Opcode::FCmp => FloatPredicate::ALL.iter().map(|predicate| predicate.name()).collect(),
        Opcode::AtomicRmw => RmwOp::ALL.iter().map(|operation| operation.name()).collect(),
        Opcode::Fence => Ordering::ALL.iter().map(|ordering| ordering.name()).collect(),
        Opcode::Load | Opcode::Store => vec!["volatile", "atomic"],
        Opcode::CmpXchg => vec!["weak", "volatile"],
        _ => Vec::new(),
    };
    words.extend(Flags::WORDS.iter().filter(|word| op.allowed_flags().contains(word.0)).map(|word| word.1));
    words.extend(op.allowed_flags().contains(Flags::FAST).then_some("fast"));
    words
}
