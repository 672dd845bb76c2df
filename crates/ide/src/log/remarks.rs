//! LLVM's optimization remarks, as `clang -Rpass` and `opt -pass-remarks` print them.

use phiddle_ir::{Body, InstId, LineColumn, Opcode};

/// What a remark reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RemarkKind {
    /// A change.
    Passed,
    /// An optimization that was not made.
    Missed,
    /// A reason.
    Analysis,
    /// `opt` does not print the kind.
    Unspecified,
}

/// One remark.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogRemark {
    /// What it reports.
    pub kind: RemarkKind,
    /// The source file; empty if unknown.
    pub file: String,
    /// The position in that file.
    pub position: LineColumn,
    /// The text.
    pub message: String,
}

/// Splits `file:line:column` at the end of `text`.
fn split_location(text: &str) -> Option<(&str, LineColumn)> {
    let (rest, column) = text.rsplit_once(':')?;
    let (file, line) = rest.rsplit_once(':')?;
    Some((file, LineColumn { line: line.parse().ok()?, column: column.parse().ok()? }))
}

/// Splits off the option, such as `[-Rpass=inline]`, that ends a remark of Clang.
fn split_kind(text: &str) -> (&str, RemarkKind) {
    match text.rsplit_once(" [-Rpass") {
        Some((message, option)) if option.starts_with("-missed") => (message, RemarkKind::Missed),
        Some((message, option)) if option.starts_with("-analysis") => (message, RemarkKind::Analysis),
        Some((message, _)) => (message, RemarkKind::Passed),
        None => (text, RemarkKind::Unspecified),
    }
}

impl LogRemark {
    /// Appends `line` if it is the remark's second line, which only the remark on an unsafe dependence has.
    pub fn append_line(&mut self, line: &[u8]) -> bool {
        let is_continuation = self.message.ends_with("into a separate loop")
            && line.first().is_some_and(u8::is_ascii_uppercase)
            && memchr::memmem::find(line, b" dependence").is_some();
        if is_continuation {
            let line = String::from_utf8_lossy(line.trim_ascii_end());
            let (text, kind) = split_kind(&line);
            (self.message, self.kind) = (format!("{}. {text}", self.message), kind);
        }
        is_continuation
    }

    /// The remark in `line`, which is `remark: FILE:LINE:COLUMN: TEXT` or `FILE:LINE:COLUMN: remark: TEXT`.
    pub fn parse(line: &[u8]) -> Option<Self> {
        let is_ir = line.first().is_none_or(|first| b" \t!@%;".contains(first));
        memchr::memmem::find(line, b"remark: ").filter(|_| !is_ir)?;
        let line = String::from_utf8_lossy(line.trim_ascii_end());
        let (location, text) = match line.strip_prefix("remark: ") {
            Some(rest) => rest.split_once(": ").filter(|it| split_location(it.0).is_some()).unwrap_or(("", rest)),
            None => line.split_once(": remark: ")?,
        };
        let (file, position) = split_location(location).filter(|it| it.1.line > 0).unwrap_or_default();
        let (message, kind) = split_kind(text);
        Some(Self { kind, file: file.to_owned(), position, message: message.to_owned() })
    }

    /// The instruction of `body` that the remark is most likely about, given the position of each.
    pub fn find_inst(&self, body: &Body, get_position: impl Fn(InstId) -> Option<LineColumn>) -> Option<InstId> {
        let is_about_loop = self.message.to_ascii_lowercase().contains("loop");
        let get_rank = |inst: InstId| {
            let position = get_position(inst).filter(|it| it.line > 0 && it.line == self.position.line)?;
            let is_likely = match body[inst].op {
                Opcode::Call | Opcode::Invoke | Opcode::Load | Opcode::Store => true,
                op => op.is_terminator() && is_about_loop,
            };
            Some((position.column != self.position.column, !is_likely))
        };
        let candidates = body.inst_ids().filter(|&inst| !body[inst].op.is_debug_record());
        candidates.filter_map(|inst| Some((get_rank(inst)?, inst))).min_by_key(|it| it.0).map(|it| it.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn remarks_of_clang_and_opt_are_parsed() {
        use RemarkKind::*;
        for (line, expected) in [
            ("a.c:4:3: remark: not vectorized: x [-Rpass-analysis=v]\r", (Analysis, "a.c", 4, "not vectorized: x")),
            (r"remark: C:\a.c:5:21: inlined [-Rpass=inline]", (Passed, r"C:\a.c", 5, "inlined")),
            ("remark: <unknown>:0:0: hoisting load", (Unspecified, "", 0, "hoisting load")),
            ("remark: not inlined: cost [-Rpass-missed=inline]", (Missed, "", 0, "not inlined: cost")),
        ] {
            let remark = LogRemark::parse(line.as_bytes()).unwrap();
            assert_eq!((remark.kind, &*remark.file, remark.position.line, &*remark.message), expected);
        }
        let mut remark = LogRemark::parse(b"remark: a.c:2:1: unsafe: isolate them into a separate loop").unwrap();
        assert!(!remark.append_line(b"OptDisable: running pass gvn on f"));
        assert!(remark.append_line(b"Backward loop carried data dependence. [-Rpass-analysis=loop-vectorize]"));
        assert!(remark.kind == Analysis && remark.message.ends_with("loop. Backward loop carried data dependence."));
        assert_eq!(LogRemark::parse(b"@s = constant [12 x i8] c\"a: remark: b\""), None);
    }
}
