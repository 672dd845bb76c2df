//! Logs of LLVM's own passes, as `-print-after-all`, `-print-changed` and their kin print them, read as pipelines.
//!
//! Opening a log only finds its dumps. The IR is read for one function at a time, by [`Log::build_history`].

mod dumps;
mod function_dumps;
mod function_text;
mod history;
mod loop_matching;
mod messages;
mod module_dumps;
mod remarks;
mod splice;
mod timeline;
mod versions;

use rustc_hash::FxHashMap;

use self::dumps::{Content, Definition, Dumps};
pub use self::history::{Coverage, History, LogStep};
pub use self::remarks::{LogRemark, RemarkKind};

/// A log of passes.
pub struct Log {
    /// The text, without colours and the compiler's messages.
    text: Vec<u8>,
    dumps: Dumps,
    functions: Vec<LogFunction>,
}

/// A function that a log prints. Finding these reads no IR.
pub struct LogFunction {
    /// Its name, without `@` or quotes.
    pub name: String,
    /// Whether the log prints it in more than one way.
    pub is_changed: bool,
    /// The number of instructions in its first whole dump, if it has one.
    pub instruction_count: Option<u32>,
}

impl Log {
    /// The log in `text`, if that has a dump of some function under a header.
    pub fn parse(text: &[u8]) -> Option<Log> {
        memchr::memmem::find(text, b"*** IR Dump ")?;
        let (text, remarks) = messages::extract_remarks(text);
        let dumps = Dumps::new(&text, remarks);
        let functions = list_functions(&text, &dumps);
        (!functions.is_empty()).then_some(Log { text, dumps, functions })
    }

    /// The functions, in the order in which they are first printed. There is at least one.
    pub fn get_functions(&self) -> &[LogFunction] {
        &self.functions
    }

    /// Whether every dump of IR is a whole module, as with `-print-module-scope`.
    pub fn has_module_scope(&self) -> bool {
        let is_part = |content| matches!(content, Content::Functions | Content::Loop(_) | Content::Diff(_));
        !self.dumps.dumps.iter().any(|dump| is_part(dump.content))
    }

    /// Whether a dump may refer to metadata.
    pub fn has_metadata(&self) -> bool {
        memchr::memmem::find(&self.text, b" !").is_some()
    }

    /// The steps of one of [`Log::get_functions`].
    pub fn build_history(&self, function: &str) -> Option<History> {
        match self.has_module_scope() {
            true => module_dumps::build_history(&self.text, &self.dumps, function),
            false => function_dumps::build_history(&self.text, &self.dumps, function),
        }
    }
}

fn list_functions(text: &[u8], dumps: &Dumps) -> Vec<LogFunction> {
    let mut functions = Vec::new();
    let mut known = FxHashMap::<&str, (usize, Option<&Definition>)>::default();
    for dump in &dumps.dumps {
        let is_partial = matches!(dump.content, Content::Loop(_) | Content::Diff(_));
        let subjects = dump.subjects.iter().filter(|_| is_partial).map(|name| (name, None));
        for (name, definition) in dump.definitions.iter().map(|it| (&it.name, Some(it))).chain(subjects) {
            if matches!(dump.content, Content::Diff(_)) && !known.contains_key(&**name) {
                continue;
            }
            let (index, first) = known.entry(name).or_insert_with(|| {
                functions.push(LogFunction { name: name.clone(), is_changed: false, instruction_count: None });
                (functions.len() - 1, None)
            });
            let function = &mut functions[*index];
            match (*first, definition) {
                (None, Some(definition)) => {
                    (*first, function.instruction_count) =
                        (Some(definition), Some(definition.count_instructions(text)));
                }
                (Some(first), Some(definition)) => {
                    function.is_changed = function.is_changed || !first.is_same(definition, text);
                }
                (_, None) => {
                    function.is_changed |= dumps.prints_changes_only || matches!(dump.content, Content::Diff(_))
                }
            }
        }
        if dump.is_invalidated && dump.loop_name.is_some() {
            for (index, _) in dump.subjects.iter().filter_map(|name| known.get(&**name)) {
                functions[*index].is_changed = true;
            }
        }
    }
    functions
}
