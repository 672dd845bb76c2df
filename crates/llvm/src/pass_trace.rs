//! What LLVM prints during a pipeline under the options of [`crate::optimize`]: a line for each pass that it runs or
//! skips, its remarks, and the module after each change.

use std::ops::Range;

use phiddle_ide::LogRemark;

/// One run of a pass.
#[derive(Clone, Debug, Default)]
pub struct PassRun {
    /// The pass, as a pipeline names it.
    pub name: String,
    /// What it ran on: `[module]`, `f`, `(f, g)` or `loop %header in function f`.
    pub unit: String,
    /// Whether it was switched off.
    pub is_skipped: bool,
    /// Its remarks.
    pub remarks: Vec<LogRemark>,
    /// The module after it, in the tool's standard error, if it was printed.
    pub(crate) dump: Option<Range<usize>>,
}

/// The passes that cannot be switched off, and so print no line of their own, by the names of their classes.
const REQUIRED_PASSES: [(&str, &str); 7] = [
    ("AlwaysInlinerPass", "always-inline"),
    ("AllocTokenPass", "alloc-token"),
    ("CoroCleanupPass", "coro-cleanup"),
    ("CoroEarlyPass", "coro-early"),
    ("CoroElidePass", "coro-elide"),
    ("CoroSplitPass", "coro-split"),
    ("EntryExitInstrumenterPass", "ee-instrument"),
];

impl PassRun {
    /// The header of the loop that it ran on, with its `%`, if that has a name.
    pub fn get_loop_header(&self) -> Option<&str> {
        Some(self.unit.strip_prefix("loop ")?.split_once(" in function ")?.0)
            .filter(|header| *header != "%<unnamed loop>")
    }

    /// Whether it ran on the whole module.
    pub fn is_on_module(&self) -> bool {
        self.unit == "[module]"
    }

    /// The functions that it ran on, unless it ran on the module.
    pub fn list_functions(&self) -> impl Iterator<Item = &str> {
        let unit = self.unit.rsplit_once(" in function ").map_or(&*self.unit, |parts| parts.1);
        let group = unit.strip_prefix('(').and_then(|unit| unit.strip_suffix(')')).unwrap_or(unit);
        group.split(", ").filter(|_| !self.is_on_module())
    }

    /// Whether it only manages other passes or their analyses.
    pub fn is_adaptor(&self) -> bool {
        self.name.starts_with("inliner-") || self.name.starts_with("InvalidateAnalysisPass")
    }
}

/// The pass in `OptDisable: running pass NAME on UNIT` or `BISECT: NOT running pass (7) NAME on UNIT`.
fn parse_gate_line(line: &str) -> Option<PassRun> {
    let rest = line.strip_prefix("OptDisable: ").or_else(|| line.strip_prefix("BISECT: "))?;
    let (is_skipped, rest) = rest.strip_prefix("NOT ").map_or((false, rest), |rest| (true, rest));
    let rest = rest.strip_prefix("running pass ")?;
    let rest = rest.strip_prefix('(').and_then(|rest| rest.split_once(") ")).map_or(rest, |parts| parts.1);
    let (name, unit) = rest.split_once(" on ")?;
    Some(PassRun { name: name.to_owned(), unit: unit.to_owned(), is_skipped, ..PassRun::default() })
}

/// The class and the unit in `*** IR Dump After CLASS on UNIT ***`.
fn parse_dump_header(line: &str) -> Option<(&str, &str)> {
    line.trim_start_matches("; ").strip_prefix("*** IR Dump After ")?.strip_suffix(" ***")?.split_once(" on ")
}

/// Whether `line`, which is outside any function, is not IR.
fn is_message(line: &str) -> bool {
    let first_word = line.split(' ').next().unwrap_or_default();
    first_word.ends_with(':') || first_word == "***" || first_word.starts_with(|c: char| c.is_ascii_digit())
}

/// The passes in `stderr`, in order. Remarks before the first pass's line get a run without a name.
pub(crate) fn parse_trace(stderr: &str) -> Vec<PassRun> {
    let (mut runs, mut offset) = (Vec::<PassRun>::new(), 0);
    let (mut is_in_dump, mut is_in_function) = (false, false);
    for line in stderr.split_inclusive('\n') {
        offset += line.len();
        let line = line.trim_end_matches(['\r', '\n']);
        if is_in_function {
            is_in_function = line != "}";
        } else if let Some((class, unit)) = parse_dump_header(line) {
            let required = REQUIRED_PASSES.iter().find(|pass| pass.0 == class).map(|pass| pass.1);
            if required.is_some() || runs.is_empty() {
                let is_own = |remark: &mut LogRemark| remark.message.contains("cost=always");
                let remarks = runs.last_mut().map(|last| last.remarks.extract_if(.., is_own).collect());
                let (name, unit) = (required.unwrap_or(class).to_owned(), unit.to_owned());
                runs.push(PassRun { name, unit, remarks: remarks.unwrap_or_default(), ..PassRun::default() });
            }
            runs.last_mut().into_iter().for_each(|run| run.dump = Some(offset..offset));
            is_in_dump = true;
        } else if is_in_dump && !is_message(line) {
            is_in_function = line.starts_with("define ");
        } else {
            is_in_dump = false;
            runs.extend(parse_gate_line(line));
            if let Some(last) = runs.last_mut().and_then(|run| run.remarks.last_mut()) {
                last.append_line(line.as_bytes());
            }
            if let Some(remark) = LogRemark::parse(line.as_bytes()) {
                match runs.last_mut() {
                    Some(run) => run.remarks.push(remark),
                    None => runs.push(PassRun { remarks: vec![remark], ..PassRun::default() }),
                }
            }
        }
        if let Some(dump) = runs.last_mut().and_then(|run| run.dump.as_mut()).filter(|_| is_in_dump) {
            dump.end = offset;
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dumps_and_remarks_belong_to_their_passes() {
        let module = "define void @f() {\nremark: ; preds\n  ret void\n}\n\n!0 = !{}\n";
        let stderr = format!(
            "OptDisable: NOT running pass gvn on f\nremark: a:1:2: 'g' inlined with (cost=always)\n\
             *** IR Dump After AlwaysInlinerPass on [module] ***\n{module}\
             BISECT: running pass (9) loop-deletion on loop %h in function f\nremark: a:3:1: Loop deleted\n\
             ; *** IR Dump After LoopDeletionPass on loop %h in function f (invalidated) ***\n{module}1 warning generated.\n"
        );
        let runs = parse_trace(&stderr);
        let summarize =
            |it: &PassRun| (it.name.clone(), it.is_skipped, it.remarks.len(), it.dump.clone().map(|it| &stderr[it]));
        let expected = [
            ("gvn", true, 0, None),
            ("always-inline", false, 1, Some(module)),
            ("loop-deletion", false, 1, Some(module)),
        ];
        assert_eq!(Vec::from_iter(runs.iter().map(summarize)), expected.map(|it| (it.0.to_owned(), it.1, it.2, it.3)));
        assert_eq!((runs[2].get_loop_header(), runs[2].list_functions().next()), (Some("%h"), Some("f")));
    }
}
