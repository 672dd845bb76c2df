//! IR to text, laid out as LLVM prints it.
//!
//! The output is ASCII, and LLVM reads it as it read the input. Globals keep their order, and attribute groups,
//! metadata and values their numbers. Comments are not kept.

mod constant;
mod global;
mod inst;
mod lines;
mod metadata;
mod numbering;

use std::fmt::Write;

use phiddle_ir::{Body, ConstId, Context, GlobalId, InstId, Module, Name, Symbol, TypeId, Value, ValueKind};
use rustc_hash::FxHashMap;

pub use self::lines::{Line, LineKind, Piece};
use self::numbering::Numbering;
use crate::Source;
use crate::lexer::is_name_byte;

/// Writes to the printer's text, which cannot fail.
macro_rules! put {
    ($printer:expr, $($format:tt)*) => {{
        let _ = std::fmt::Write::write_fmt(&mut $printer.out, format_args!($($format)*));
    }};
}
use put;

/// Prints a module or parts of it.
pub struct Printer<'a> {
    ctx: &'a Context,
    module: Option<&'a Module>,
    /// The text that broken IR was read from.
    source: Option<&'a Source>,
    /// The function that has been entered.
    function: Option<(GlobalId, &'a Body)>,
    numbering: Numbering,
    /// For each function with a numbered block whose address is taken, how those blocks are printed.
    block_names: FxHashMap<GlobalId, FxHashMap<Name, Name>>,
    out: String,
    marks: Option<lines::PrintAnnotations>,
}

fn push_escaped(out: &mut String, bytes: &[u8], is_plain: impl Fn(usize, u8) -> bool) {
    for (index, &byte) in bytes.iter().enumerate() {
        if is_plain(index, byte) {
            out.push(byte.into());
        } else {
            let _ = write!(out, "\\{byte:02X}");
        }
    }
}

fn push_quoted(out: &mut String, bytes: &[u8]) {
    out.push('"');
    let is_plain = |byte| matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\';
    match plain_text(bytes, is_plain) {
        Some(text) => out.push_str(text),
        None => push_escaped(out, bytes, |_, byte| is_plain(byte)),
    }
    out.push('"');
}

/// Most of a module is numbers, and `write!` takes several times as long over each.
fn push_number(out: &mut String, mut number: u64) {
    let (mut digits, mut start) = ([0; 20], 20);
    while number > 0 || start == digits.len() {
        start -= 1;
        digits[start] = (number % 10) as u8;
        number /= 10;
    }
    digits[start..].iter().for_each(|digit| out.push(char::from(b'0' | digit & 15)));
}

/// The bytes as text, if each is plain. Copying them at once is far quicker than one by one.
fn plain_text(bytes: &[u8], is_plain: impl Fn(u8) -> bool) -> Option<&str> {
    bytes.iter().fold(true, |all, &byte| all & is_plain(byte)).then(|| str::from_utf8(bytes).ok())?
}

fn push_word(out: &mut String, word: &[u8]) {
    match plain_text(word, is_name_byte) {
        Some(text) if word.first().is_some_and(|first| !first.is_ascii_digit()) => out.push_str(text),
        _ => push_quoted(out, word),
    }
}

fn push_name(out: &mut String, ctx: &Context, sigil: &str, name: Name) {
    out.push_str(sigil);
    match name.number() {
        Some(number) => push_number(out, number.into()),
        None => push_word(out, &ctx.symbols[name.symbol().unwrap_or_default()]),
    }
}

/// A name that is in no context yet, in quotes if it needs them.
pub fn spell_word(word: &[u8]) -> String {
    let mut spelt = String::new();
    push_word(&mut spelt, word);
    spelt
}

/// A name after its sigil, in quotes if it needs them.
pub fn spell_name(ctx: &Context, sigil: &str, name: Name) -> String {
    let mut spelt = String::new();
    push_name(&mut spelt, ctx, sigil, name);
    spelt
}

impl<'a> Printer<'a> {
    /// A printer for a module and its parts.
    pub fn new(ctx: &'a Context, module: &'a Module) -> Self {
        Self { module: Some(module), ..Self::bare(ctx) }
    }

    /// A printer for the module of a source. What is broken in it is shown as it is written.
    pub fn of_source(source: &'a Source) -> Self {
        Self { source: Some(source), ..Self::new(&source.ctx, source.module()) }
    }

    /// The same printer for another version of its module.
    pub fn with_module(self, module: &'a Module) -> Self {
        Self { module: Some(module), ..self }
    }

    fn bare(ctx: &'a Context) -> Self {
        let (numbering, block_names) = Default::default();
        Self {
            ctx,
            module: None,
            source: None,
            function: None,
            numbering,
            block_names,
            out: String::new(),
            marks: None,
        }
    }

    fn text_of(&mut self, print: impl FnOnce(&mut Self)) -> String {
        print(self);
        std::mem::take(&mut self.out)
    }

    /// A type.
    pub fn type_text(ctx: &Context, ty: TypeId) -> String {
        Printer::bare(ctx).text_of(|printer| printer.ty(ty))
    }

    /// A constant, without its type.
    pub fn constant_text(ctx: &Context, constant: ConstId) -> String {
        Printer::bare(ctx).text_of(|printer| printer.constant(constant))
    }

    /// An attribute, as it is written in a group.
    pub fn attr_text(ctx: &Context, attr: &phiddle_ir::Attr) -> String {
        Printer::bare(ctx).text_of(|printer| printer.attr(attr, true))
    }

    /// The whole module.
    pub fn module_text(&mut self) -> String {
        self.text_of(Self::module)
    }

    /// Makes `body` the function whose parts are printed next. It may be a later version than the module has.
    pub fn enter(&mut self, function: GlobalId, body: &'a Body) -> &mut Self {
        self.function = Some((function, body));
        self.numbering.compute(body);
        self
    }

    /// The function that has been entered.
    pub fn function_text(&mut self) -> String {
        self.text_of(Self::function)
    }

    /// An instruction of the function that has been entered.
    pub fn inst_text(&mut self, inst: InstId) -> String {
        self.text_of(|printer| printer.inst(inst))
    }

    /// A value of the function that has been entered, or a constant, without its type.
    pub fn value_text(&mut self, value: Value) -> String {
        self.text_of(|printer| printer.value(value))
    }

    /// The name or number that a local of the function that has been entered is printed with.
    pub fn local_name(&self, value: Value) -> Name {
        self.numbering.name(value)
    }

    fn body(&self) -> &'a Body {
        self.function.expect("a function has been entered").1
    }

    fn text(&mut self, text: &str) {
        self.out.push_str(text);
    }

    /// A word and the space after it.
    fn word(&mut self, word: &str) {
        self.out.push_str(word);
        self.out.push(' ');
    }

    /// A number and what stands before it.
    fn number(&mut self, before: &str, number: impl Into<u64>) {
        self.out.push_str(before);
        push_number(&mut self.out, number.into());
    }

    fn name(&mut self, sigil: &str, name: Name) {
        push_name(&mut self.out, self.ctx, sigil, name);
    }

    fn quoted(&mut self, symbol: Symbol) {
        push_quoted(&mut self.out, &self.ctx.symbols[symbol]);
    }

    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut print: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.text(", ");
            }
            print(self, item);
        }
    }

    fn value(&mut self, value: Value) {
        match value.kind() {
            ValueKind::Const(constant) => self.naming(value, |printer| printer.constant(constant)),
            ValueKind::Metadata(node) => self.node(node),
            ValueKind::Missing => self.text("<missing>"),
            ValueKind::Inst(inst) if self.body()[inst].op == phiddle_ir::Opcode::AsMetadata => self.wrapper(inst),
            _ => self.naming(value, |printer| printer.name("%", printer.numbering.name(value))),
        }
    }

    fn typed(&mut self, value: Value) {
        self.ty(self.body().type_of(self.ctx, value));
        self.text(" ");
        self.value(value);
    }
}
