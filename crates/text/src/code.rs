//! The stable codes of diagnostics. Each has an entry in the reference, which the verifier's crate holds.

use phiddle_ir::keywords;

keywords! {
    /// How bad a diagnostic is.
    pub enum Severity { Error = "error", Warning = "warning", Note = "note" }
}

keywords! {
    /// What kind of mistake a diagnostic reports. Errors come first, then warnings, then notes.
    pub enum Code {
        NotIr = "not-ir", StrayText = "stray-text", Syntax = "syntax", Limit = "limit",
        OldSyntax = "old-syntax", RemovedExpression = "removed-expression",
        UnknownInstruction = "unknown-instruction", UnknownType = "unknown-type", MissingType = "missing-type",
        UndefinedValue = "undefined-value", UndefinedLabel = "undefined-label", UndefinedName = "undefined-name",
        Fragment = "fragment", Redefinition = "redefinition", Numbering = "numbering", VoidResult = "void-result",
        TypeMismatch = "type-mismatch", InvalidType = "invalid-type", UnsizedType = "unsized-type",
        InvalidConstant = "invalid-constant", InexactFloat = "inexact-float", StringLength = "string-length",
        InvalidOperand = "invalid-operand", InvalidCast = "invalid-cast", InvalidIndex = "invalid-index",
        InvalidFlag = "invalid-flag", Alignment = "alignment",
        MissingTerminator = "missing-terminator", EntryBranch = "entry-branch", Dominance = "dominance",
        SelfReference = "self-reference", PhiPosition = "phi-position", PhiEdges = "phi-edges",
        Switch = "switch", ReturnType = "return-type", CallArguments = "call-arguments",
        Atomic = "atomic", Exceptions = "exceptions", TailCall = "tail-call", Intrinsic = "intrinsic",
        InlineAsm = "inline-asm", OperandBundle = "operand-bundle", Convergence = "convergence",
        CallingConvention = "calling-convention", Attribute = "attribute", Linkage = "linkage", Global = "global",
        Metadata = "metadata", DebugInfo = "debug-info", DataLayout = "data-layout",
        UseListOrder = "use-list-order", Summary = "summary", VersionMismatch = "version-mismatch",
        AbiI1 = "abi-i1", AbiPnacl = "abi-pnacl",

        CallSignature = "call-signature", HiddenBlock = "hidden-block", LiteralOverflow = "literal-overflow",
        StringEscape = "string-escape", UnterminatedString = "unterminated-string",
        UndefinedResult = "undefined-result", BadAccess = "bad-access", DanglingPointer = "dangling-pointer",
        UnknownIntrinsic = "unknown-intrinsic", DroppedDebugInfo = "dropped-debug-info",

        LlvmVersion = "llvm-version", Assumption = "assumption",
    }
}

impl Code {
    /// How bad a diagnostic with this code is.
    pub fn severity(self) -> Severity {
        match self {
            code if code < Code::CallSignature => Severity::Error,
            code if code < Code::LlvmVersion => Severity::Warning,
            _ => Severity::Note,
        }
    }
}

/// Whether all diagnostics with this code and one fix are shown as one.
pub(crate) fn is_merged(code: Code) -> bool {
    matches!(code, Code::OldSyntax | Code::StrayText | Code::UnknownType)
}
