//! The stable ABI of Portable Native Client: a small subset of IR, with 32-bit pointers.
//!
//! The rules read no text, so they judge what a pass made as well as what was written. A [`Violation`] is put into
//! words only when it is shown, since most are merely counted.

mod globals;
mod i1;
mod insts;
mod intrinsics;
mod types;

use phiddle_ir::{Body, Context, GlobalId, InstId, Module, Span, Symbol, TypeId};
use phiddle_text::{Code, Diagnostic, LineIndex, Printer, Site, Source, line_end, spell_name};

pub use self::i1::i1_violations;
pub(crate) use self::types::is_legal_vector;

/// The rules of the ABI, for one module.
#[derive(Clone, Copy)]
pub struct Pnacl<'a> {
    /// What the module refers to.
    pub ctx: &'a Context,
    /// A module that has passed the verifier.
    pub module: &'a Module,
    /// Whether `!dbg`, debug records and the metadata that goes with them are admitted.
    pub debug_info: bool,
}

/// What breaks a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ViolationSite {
    /// The module as a whole.
    Module,
    /// The first line that starts with these words.
    Line(&'static str),
    /// The named metadata at this position.
    NamedMetadata(usize),
    /// A variable, an alias, or the header of a function.
    Global(GlobalId),
    /// An instruction of a function.
    Inst(GlobalId, InstId),
}

/// One broken rule.
#[derive(Clone, Copy, Debug)]
pub struct Violation {
    /// What breaks it.
    pub place: ViolationSite,
    code: Code,
    rule: BrokenRule,
}

/// What stands for `{}` in a message.
#[derive(Clone, Copy, Debug)]
enum Subject {
    Word(&'static str),
    Type(TypeId),
    Global(GlobalId),
    Symbol(Symbol),
    Number(u64),
}

#[derive(Clone, Copy, Debug)]
struct BrokenRule {
    /// What follows "the ABI".
    message: &'static str,
    subject: Subject,
    why: &'static str,
    pass: Option<&'static str>,
    /// What the pass does about it.
    effect: &'static str,
}

type RuleResult = Result<(), BrokenRule>;

const fn rule(message: &'static str, why: &'static str) -> BrokenRule {
    BrokenRule { message, subject: Subject::Word(""), why, pass: None, effect: "removes this" }
}

impl BrokenRule {
    fn of(self, subject: Subject) -> Self {
        Self { subject, ..self }
    }

    fn word(self, word: &'static str) -> Self {
        self.of(Subject::Word(word))
    }

    fn by(self, pass: impl Into<Option<&'static str>>) -> Self {
        Self { pass: pass.into(), ..self }
    }

    fn unless(self, is_kept: bool) -> RuleResult {
        if is_kept { Ok(()) } else { Err(self) }
    }
}

impl Pnacl<'_> {
    /// Every violation: those outside bodies, and then those of each body.
    pub fn violations(&self) -> Vec<Violation> {
        let mut found = self.outside_bodies();
        self.module.bodies().for_each(|(function, body)| found.append(&mut self.in_body(function, body)));
        found
    }

    /// The violations in a body: the first of each instruction, and one for each forbidden attachment.
    pub fn in_body(&self, function: GlobalId, body: &Body) -> Vec<Violation> {
        let faults = |inst| {
            let faults = self.inst(body, inst).err().into_iter().chain(self.attachments(body[inst].attachments));
            faults.map(move |rule| Violation { place: ViolationSite::Inst(function, inst), code: Code::AbiPnacl, rule })
        };
        body.inst_ids().flat_map(faults).collect()
    }
}

impl Violation {
    /// The pass that removes it, if one does.
    pub fn pass(&self) -> Option<&'static str> {
        self.rule.pass
    }

    /// What is wrong.
    pub fn message(&self, ctx: &Context) -> String {
        let subject = match self.rule.subject {
            Subject::Word(word) => word.to_owned(),
            Subject::Type(ty) => Printer::type_text(ctx, ty),
            Subject::Global(global) => spell_name(ctx, "@", ctx.global_names[global]),
            Subject::Symbol(symbol) => phiddle_text::spell_word(&ctx.symbols[symbol]),
            Subject::Number(number) => number.to_string(),
        };
        format!("the ABI {}", self.rule.message.replace("{}", &subject))
    }

    /// The reason for the rule, and the pass that removes the violation.
    pub fn help(&self) -> String {
        match self.rule.pass {
            Some(pass) => format!("{}. The pass `{pass}` {}.", self.rule.why, self.rule.effect),
            None => format!("{}. No pass removes this.", self.rule.why),
        }
    }

    /// The violation as an error in the text that its module was read from.
    pub fn diagnostic(&self, source: &Source) -> Diagnostic {
        let (module, text, mut site) = (source.module(), source.text(), Site::default());
        let span = match self.place {
            ViolationSite::Module => None,
            ViolationSite::Line(start) => line_starting(text, start),
            ViolationSite::NamedMetadata(index) => {
                module.info.named_metadata.get(index).map(|named| source.span(named.span))
            }
            ViolationSite::Global(id) => module.global(id).map(|global| {
                site.function = global.body().map(|_| id);
                source.span(global.name_span)
            }),
            ViolationSite::Inst(function, inst) => module.body(function).map(|body| {
                (site.function, site.block, site.inst) = (Some(function), Some(body[inst].block), Some(inst));
                source.body_span(function, body[inst].span)
            }),
        };
        let span = span.unwrap_or_else(|| Span::new(0, line_end(text, 0)));
        let error = Diagnostic::new(self.code, span, self.message(&source.ctx));
        Diagnostic { help: self.help(), site, ..error }
    }
}

fn line_starting(text: &[u8], start: &str) -> Option<Span> {
    let lines = LineIndex::new(text);
    let mut spans = (1..=lines.line(text.len() as u32)).map(|line| lines.span(line));
    let span = spans.find(|span| text[span.range()].trim_ascii_start().starts_with(start.as_bytes()))?;
    Some(Span::new(span.start, line_end(text, span.start)))
}
