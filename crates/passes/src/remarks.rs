//! Optimization remarks: what a pass applied or missed, and the formatting of the values that they name.

use phiddle_analysis::FunctionView;
use phiddle_ir::{Body, Context, GlobalId, InstId, TypeId, Value};
use phiddle_text::{Printer, spell_name};
use rustc_hash::FxHashMap;

/// What a pass did, or why it did nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    /// Whether it reports a change.
    pub changed: bool,
    /// The instruction that it is about, which is in the function before the pass, after it, or both. Without one, it
    /// is about the whole function.
    pub inst: Option<InstId>,
    /// The words. Code stands between backticks.
    pub message: String,
}

/// What a pass did with one global.
#[derive(Clone, Debug, Default)]
pub struct PassResult {
    /// Whether it changed. A function then has a new body; otherwise the module still shares the old one.
    pub changed: bool,
    /// Whether the pass did not even look, because the function is marked `optnone`.
    pub is_skipped: bool,
    /// What the pass said, in the order of the function.
    pub remarks: Vec<Remark>,
}

/// The remarks of a function pass. Formatting costs more than most passes do, so messages are built only on demand.
pub struct Remarks {
    pub(crate) list: Vec<Remark>,
    /// Whether anyone will read them.
    pub are_wanted: bool,
}

impl Remarks {
    /// Reports a change.
    pub fn emit_applied(&mut self, inst: impl Into<Option<InstId>>, message: impl FnOnce() -> String) {
        self.list.extend(self.are_wanted.then(|| Remark::applied(inst, message())));
    }

    /// Says why something is left as it is.
    pub fn emit_missed(&mut self, inst: impl Into<Option<InstId>>, message: impl FnOnce() -> String) {
        self.list.extend(self.are_wanted.then(|| Remark::missed(inst, message())));
    }

    /// Emits `message` as a missed remark about the function, if there is no remark yet.
    pub fn emit_fallback(&mut self, message: &str) {
        if self.list.is_empty() {
            self.emit_missed(None, || message.to_owned());
        }
    }
}

impl std::ops::Deref for Remarks {
    type Target = Vec<Remark>;

    fn deref(&self) -> &Vec<Remark> {
        &self.list
    }
}

impl std::ops::DerefMut for Remarks {
    fn deref_mut(&mut self) -> &mut Vec<Remark> {
        &mut self.list
    }
}

impl Remark {
    pub(crate) fn applied(inst: impl Into<Option<InstId>>, message: String) -> Self {
        Self { changed: true, inst: inst.into(), message }
    }

    pub(crate) fn missed(inst: impl Into<Option<InstId>>, message: impl Into<String>) -> Self {
        Self { changed: false, inst: inst.into(), message: message.into() }
    }
}

/// The results of a module pass, for each global in the order of its first remark.
pub(crate) struct ModuleResults {
    pub list: Vec<(GlobalId, PassResult)>,
    indices: FxHashMap<GlobalId, usize>,
    with_remarks: bool,
}

impl ModuleResults {
    pub fn new(with_remarks: bool) -> Self {
        Self { list: Vec::new(), indices: FxHashMap::default(), with_remarks }
    }

    pub fn get(&self, global: GlobalId) -> Option<&PassResult> {
        self.indices.get(&global).map(|&index| &self.list[index].1)
    }

    pub fn emit(&mut self, global: GlobalId, inst: Option<InstId>, changed: bool, message: impl FnOnce() -> String) {
        let index = *self.indices.entry(global).or_insert_with(|| {
            self.list.push((global, PassResult::default()));
            self.list.len() - 1
        });
        let result = &mut self.list[index].1;
        result.changed |= changed;
        result.remarks.extend(self.with_remarks.then(|| Remark { changed, inst, message: message() }));
    }
}

/// The name of `global`, as a remark gives it.
pub fn quote_global(ctx: &Context, global: GlobalId) -> String {
    format!("`{}`", spell_name(ctx, "@", ctx.global_names[global]))
}

/// A value as a remark gives it.
pub fn quoted(ctx: &Context, body: &Body, value: impl Into<Value>) -> String {
    let value = value.into();
    match value.as_const() {
        Some(constant) => format!("`{}`", Printer::constant_text(ctx, constant)),
        None => format!("`{}`", spell_name(ctx, "%", body.name_of(value))),
    }
}

/// An instruction as a remark gives it: by its name, or else by what it does.
pub fn subject(scope: FunctionView<'_>, inst: InstId) -> String {
    match scope.body.call(inst) {
        _ if scope.body[inst].ty != TypeId::VOID => quoted(scope.ctx, scope.body, inst),
        Some(call) if scope.ctx.as_global(call.callee).is_some() => {
            format!("the call of {}", quoted(scope.ctx, scope.body, call.callee))
        }
        _ => format!("the `{}`", scope.body[inst].op),
    }
}

/// A probability over one half, never rounded to certainty or to an even chance.
pub(crate) fn percent(probability: f64) -> String {
    match (probability * 100.0).round() as u32 {
        100 if probability < 1.0 => "over 99%".to_owned(),
        50 => "just over 50%".to_owned(),
        whole => format!("{whole}%"),
    }
}
