//! How each instruction is written.

use phiddle_ir::Opcode;

/// An instruction with this opcode, to show its form.
pub fn example(op: Opcode) -> Option<String> {
    use Opcode::*;
    let operands = match op {
        Ret => "i32 %x",
        Br => "i1 %condition, label %then, label %else",
        Switch => "i32 %x, label %default [ i32 0, label %zero  i32 1, label %one ]",
        IndirectBr => "ptr %address, [label %a, label %b]",
        Invoke => "i32 @f(i32 %x) to label %next unwind label %pad",
        CallBr => "void asm \"\", \"!i\"() to label %next [label %other]",
        Resume => "{ ptr, i32 } %exception",
        CatchSwitch => "within none [label %handler] unwind to caller",
        CatchRet => "from %pad to label %next",
        CleanupRet => "from %pad unwind to caller",
        CatchPad => "within %dispatch [ptr null]",
        CleanupPad => "within none []",
        LandingPad => "{ ptr, i32 } cleanup",
        FNeg => "double %x",
        Trunc => "i64 %x to i32",
        ZExt | SExt => "i32 %x to i64",
        FpTrunc => "double %x to float",
        FpExt => "float %x to double",
        FpToUi | FpToSi => "double %x to i32",
        UiToFp | SiToFp => "i32 %x to double",
        PtrToInt | PtrToAddr => "ptr %p to i64",
        IntToPtr => "i64 %x to ptr",
        BitCast => "float %x to i32",
        AddrSpaceCast => "ptr %p to ptr addrspace(1)",
        Alloca => "i32",
        Load => "i32, ptr %p",
        Store => "i32 %x, ptr %p",
        Fence => "seq_cst",
        CmpXchg => "ptr %p, i32 %expected, i32 %new seq_cst seq_cst",
        AtomicRmw => "add ptr %p, i32 1 seq_cst",
        GetElementPtr => "i32, ptr %p, i64 %index",
        ExtractElement => "<4 x i32> %v, i32 0",
        InsertElement => "<4 x i32> %v, i32 %x, i32 0",
        ShuffleVector => "<2 x i32> %a, <2 x i32> %b, <2 x i32> <i32 0, i32 2>",
        ExtractValue => "{ i32, i1 } %pair, 0",
        InsertValue => "{ i32, i1 } %pair, i32 %x, 0",
        ICmp => "slt i32 %a, %b",
        FCmp => "olt double %a, %b",
        Phi => "i32 [ 0, %entry ], [ %next, %loop ]",
        Select => "i1 %condition, i32 %a, i32 %b",
        Freeze => "i32 %x",
        Call => "i32 @f(i32 %x, ptr %p)",
        VaArg => "ptr %list, i32",
        Unreachable => return Some(op.name().into()),
        _ if op.is_int_binary() => "i32 %a, %b",
        _ if op.is_float_binary() => "double %a, %b",
        _ => return None,
    };
    let has_result = matches!(op, Invoke | CatchSwitch) || !op.is_terminator() && !matches!(op, Store | Fence);
    Some(format!("{}{op} {operands}", if has_result { "%r = " } else { "" }))
}
