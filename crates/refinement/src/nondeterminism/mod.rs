//! When two runs that differ show that a rewrite is wrong.
//!
//! The interpreter takes one of the ways that a program allows, and does not check every promise. So a difference
//! counts only if each instruction, flag, attribute and piece of metadata that the source executed is listed here as
//! having one outcome, and as checked or evidently kept.

mod assumptions;

use phiddle_analysis::FunctionView;
use phiddle_interpreter::{Interpreter, Termination};
use phiddle_ir::{ConstKind, Detail, EntitySet, Flags, FloatKind, InstId, Opcode, Type, TypeId, Value};
use rustc_hash::FxHashSet;

use crate::classify::{
    AttrClass, IntrinsicClass, classify_attr, classify_intrinsic, contains_word, get_header_attrs, has_known_flags,
    list_attrs,
};
use crate::encode::lane_types;
use crate::execution::Execution;
use crate::reasons::Ambiguity;

/// The operations of `atomicrmw` that have one result.
const EXACT_RMW_OPS: &str = "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat";

/// What else is known of a pair of runs.
#[derive(Clone, Copy)]
pub(crate) struct RunConditions {
    /// Whether two arguments are one pointer.
    pub has_shared_buffer: bool,
    pub has_two_layouts: bool,
    /// Whether the source returned, and did not end the program.
    pub has_returned: bool,
    pub has_stub_calls: bool,
    pub is_difference_in_memory: bool,
}

/// The functions that a run entered.
pub(crate) struct ExecutedCode<'a> {
    entry: FunctionView<'a>,
    functions: Vec<ExecutedFunction<'a>>,
}

struct ExecutedFunction<'a> {
    scope: FunctionView<'a>,
    /// The instructions of the blocks that the run entered.
    insts: Vec<InstId>,
    /// See [`find_plain_variables`].
    plain_variables: FxHashSet<Value>,
}

/// The types of an instruction's result and operands.
fn list_types(scope: FunctionView<'_>, inst: InstId) -> impl Iterator<Item = TypeId> {
    scope.body.operands(inst).iter().map(move |&operand| scope.type_of(operand)).chain([scope.body[inst].ty])
}

fn has_lane(scope: FunctionView<'_>, ty: TypeId, is_match: impl Fn(Type) -> bool) -> bool {
    lane_types(scope.ctx, ty).is_none_or(|lanes| lanes.iter().any(|&lane| is_match(scope.ctx.types[lane])))
}

fn holds_pointer(scope: FunctionView<'_>, ty: TypeId) -> bool {
    has_lane(scope, ty, |lane| matches!(lane, Type::Ptr(_)))
}

fn holds_float(scope: FunctionView<'_>, ty: TypeId) -> bool {
    has_lane(scope, ty, |lane| matches!(lane, Type::Float(_)))
}

/// The `alloca`s that are only loaded and stored as their own types, as `clang -O0` makes for variables.
fn find_plain_variables(scope: FunctionView<'_>) -> FxHashSet<Value> {
    let body = scope.body;
    let mut variables: FxHashSet<Value> =
        body.inst_ids().filter(|&it| body[it].op == Opcode::Alloca).map(Value::from).collect();
    for user in body.inst_ids().filter(|&it| !body[it].op.is_debug_record() && !body.is_lifetime_marker(scope.ctx, it))
    {
        for (index, operand) in body.operands(user).iter().enumerate() {
            let accessed_type = match (body[user].op, index) {
                (Opcode::Load, 0) => body[user].ty,
                (Opcode::Store, 1) => scope.type_of(body.operands(user)[0]),
                _ => TypeId::VOID,
            };
            if !matches!(operand.as_inst().map(|it| body[it].detail), Some(Detail::Alloca { ty, .. }) if ty == accessed_type)
            {
                variables.remove(operand);
            }
        }
    }
    variables
}

/// What keeps the interpreter from running an instruction exactly, on either side.
fn find_unmodelled_construct(scope: FunctionView<'_>, id: InstId) -> Option<Ambiguity> {
    use FloatKind::*;
    let (ctx, inst) = (scope.ctx, &scope.body[id]);
    let is_unmodelled =
        |lane| !matches!(lane, Type::Int(_) | Type::Ptr(0) | Type::Float(Half | BFloat | Float | Double | Quad));
    let is_partial = |lane| matches!(lane, Type::Int(width) if width % 8 != 0);
    let has_unmodelled_attr = scope.body.call(id).is_some_and(|call| {
        list_attrs(scope, call.site.attrs)
            .any(|it| matches!(classify_attr(ctx, it.1), AttrClass::Unsupported | AttrClass::FloatMode))
    });
    if !has_known_flags(inst)
        || has_unmodelled_attr
        || list_types(scope, id).any(|ty| has_lane(scope, ty, is_unmodelled))
    {
        return Some(Ambiguity::Unmodelled);
    }
    let is_access = matches!(inst.op, Opcode::Load | Opcode::Store);
    (is_access && list_types(scope, id).any(|ty| has_lane(scope, ty, is_partial))).then_some(Ambiguity::PartialBytes)
}

/// Why an instruction of the source may have another outcome than the one that the interpreter gave it.
fn find_open_outcome(function: &ExecutedFunction<'_>, id: InstId, conditions: RunConditions) -> Option<Ambiguity> {
    use Opcode::*;
    let scope = function.scope;
    let (ctx, inst, operands) = (scope.ctx, &scope.body[id], scope.body.operands(id));
    let is_fixed_constant = |part| match ctx.constants[part].kind {
        ConstKind::Gep { flags, .. } => !flags.contains(Flags::IN_RANGE),
        ConstKind::Undef | ConstKind::Poison | ConstKind::Aggregate(_) | ConstKind::Bytes(_) | ConstKind::Splat(_) => {
            true
        }
        kind => kind.is_plain(),
    };
    if !operands
        .iter()
        .filter_map(|it| it.as_const())
        .flat_map(|it| ctx.constants.written_parts(it))
        .all(is_fixed_constant)
    {
        return Some(Ambiguity::UnsupportedConstant);
    }
    if inst.flags.intersects(Flags::FAST.without(Flags::NNAN | Flags::NINF) | Flags::WEAK) {
        return Some(Ambiguity::SeveralResults);
    }
    let is_null = |operand: &Value| operand.as_const().is_some_and(|it| ctx.constants.is_zero(it));
    let is_nested_pointer = |ty| !ctx.types.is_ptr(ty) && holds_pointer(scope, ty);
    let value_type = operands.first().map_or(TypeId::VOID, |&operand| scope.type_of(operand));
    match (inst.op, inst.detail) {
        (Alloca | Load | Store | CmpXchg | AtomicRmw | GetElementPtr | BitCast, _) if conditions.has_two_layouts => {
            Some(Ambiguity::DataLayouts)
        }
        (PtrToInt | PtrToAddr | IntToPtr | AddrSpaceCast, _) => Some(Ambiguity::AddressDependence),
        (_, Detail::ICmp(predicate)) if holds_pointer(scope, value_type) => {
            let is_null_test = operands.iter().any(is_null) && !predicate.is_signed() && inst.flags == Flags::NONE;
            (!is_null_test).then_some(Ambiguity::AddressComparison)
        }
        (Store, _) if ctx.types.is_aggregate(value_type) => Some(Ambiguity::StoredPadding),
        (Store, _) => (holds_pointer(scope, value_type) && !function.plain_variables.contains(&operands[1]))
            .then_some(Ambiguity::StoredAddress),
        (CmpXchg | AtomicRmw, Detail::Access(access)) => {
            let is_exact = access.rmw.is_none_or(|op| contains_word(EXACT_RMW_OPS, op.name()));
            (!is_exact || !ctx.types.is_int(scope.type_of(operands[1]))).then_some(Ambiguity::SeveralResults)
        }
        (Ret | Call | Invoke, _) if list_types(scope, id).any(is_nested_pointer) => Some(Ambiguity::NestedAddress),
        (Call | Invoke, _) => match classify_intrinsic(scope, id) {
            Some((IntrinsicClass::Uninterpreted, "threadlocal.address" | "vector.reverse")) => None,
            Some((IntrinsicClass::InexactFloat | IntrinsicClass::Uninterpreted | IntrinsicClass::Unsupported, _)) => {
                Some(Ambiguity::SeveralResults)
            }
            _ => None,
        },
        (Ret | Br | Switch | Unreachable | Phi | Select | Freeze | ICmp | FCmp | FNeg | Alloca | Load | Fence, _)
        | (Trunc | ZExt | SExt | FpTrunc | FpExt | FpToUi | FpToSi | UiToFp | SiToFp | BitCast | GetElementPtr, _)
        | (ExtractElement | InsertElement | ShuffleVector | ExtractValue | InsertValue, _) => None,
        (op, _) => (!op.is_int_binary() && !op.is_float_binary()).then_some(Ambiguity::Unmodelled),
    }
}

/// Whether an instruction lets the sign or the payload of a NaN among its operands affect anything but a NaN.
fn reveals_nan_bits(function: &ExecutedFunction<'_>, id: InstId) -> bool {
    let scope = function.scope;
    let (op, operands) = (scope.body[id].op, scope.body.operands(id));
    let reveals = match (op, classify_intrinsic(scope, id)) {
        (_, Some((_, stem))) => matches!(stem, "copysign" | "is.fpclass"),
        (Opcode::Call | Opcode::Invoke, _) => {
            scope.ctx.as_global(operands[0]).is_none_or(|it| scope.module.body(it).is_none())
        }
        _ => matches!(op, Opcode::BitCast | Opcode::Store),
    };
    reveals
        && operands.iter().any(|&operand| holds_float(scope, scope.type_of(operand)))
        && !(op == Opcode::Store && function.plain_variables.contains(&operands[1]))
}

impl<'a> ExecutedCode<'a> {
    pub fn new(entry: FunctionView<'a>, interpreter: &Interpreter) -> Self {
        let list_insts = |function| {
            let body = entry.module.body(function)?;
            let (scope, mut entered) = (FunctionView { function, body, ..entry }, EntitySet::new());
            let taken = interpreter.edges(function).into_iter().filter(|edge| edge.count > 0).map(|edge| edge.to);
            let blocks = body.layout.first().copied().into_iter().chain(taken).filter(|&block| entered.insert(block));
            let is_debug_info = |inst: InstId| {
                body[inst].op.is_debug_record()
                    || classify_intrinsic(scope, inst).is_some_and(|it| it.0 == IntrinsicClass::NoOp)
            };
            let insts = blocks.flat_map(|block| body[block].insts.iter().copied()).filter(|&it| !is_debug_info(it));
            Some(ExecutedFunction { scope, insts: insts.collect(), plain_variables: find_plain_variables(scope) })
        };
        Self { entry, functions: interpreter.get_executed_functions().filter_map(list_insts).collect() }
    }

    fn iter_insts(&self) -> impl Iterator<Item = (FunctionView<'a>, InstId)> {
        self.functions.iter().flat_map(|function| function.insts.iter().map(|&inst| (function.scope, inst)))
    }

    /// Whether it has floating-point arithmetic, which chooses the bits of any NaN that it gives.
    pub fn computes_floats(&self) -> bool {
        self.iter_insts().any(|(scope, id)| {
            let op = scope.body[id].op;
            let is_arithmetic = op.is_float_binary()
                || matches!(op, Opcode::FpExt | Opcode::FpTrunc)
                || classify_intrinsic(scope, id).is_some_and(|it| !matches!(it.1, "fabs" | "copysign"));
            is_arithmetic && holds_float(scope, scope.body[id].ty)
        })
    }

    fn find_unmodelled_code(&self) -> Option<Ambiguity> {
        let layout = &self.entry.module.info.data_layout;
        let is_unmodelled = |&ExecutedFunction { scope, .. }: &ExecutedFunction<'_>| {
            let mut classes = list_attrs(scope, get_header_attrs(scope)).map(|it| classify_attr(scope.ctx, it.1));
            let has_prologue = scope.module.global(scope.function).and_then(|it| it.function()?.prologue).is_some();
            has_prologue || classes.any(|class| matches!(class, AttrClass::Unsupported | AttrClass::FloatMode))
        };
        let is_odd_layout = layout.pointer_bits(0) > 64 || layout.pointer_bits(0) != layout.index_bits(0);
        let has_pointer = |(scope, inst)| list_types(scope, inst).any(|ty| holds_pointer(scope, ty));
        if self.functions.iter().any(is_unmodelled) || is_odd_layout && self.iter_insts().any(has_pointer) {
            return Some(Ambiguity::Unmodelled);
        }
        self.iter_insts().find_map(|(scope, inst)| find_unmodelled_construct(scope, inst))
    }

    /// For the source: what may let it behave otherwise than it did in this run.
    pub fn find_nondeterminism(&self, conditions: RunConditions) -> Option<Ambiguity> {
        let insts =
            || self.functions.iter().flat_map(|function| function.insts.iter().map(move |&inst| (function, inst)));
        let shows_nan = || self.computes_floats() && insts().any(|it| reveals_nan_bits(it.0, it.1));
        self.find_unmodelled_code()
            .or_else(|| insts().find_map(|(function, inst)| find_open_outcome(function, inst, conditions)))
            .or_else(|| shows_nan().then_some(Ambiguity::NanBits))
            .or_else(|| self.has_unchecked_assumption(conditions).then_some(Ambiguity::UncheckedAssumption))
    }

    /// For the target: why what it did in `execution` may not be something that it can really do.
    pub fn find_inexact_behaviour(&self, execution: &Execution) -> Option<Ambiguity> {
        let fault = execution.interpreter.reports().last().filter(|_| execution.end == Termination::Undefined);
        let fault = fault.and_then(|report| report.stack.first()).and_then(|location| {
            let body = self.entry.module.body(location.function)?;
            Some((FunctionView { function: location.function, body, ..self.entry }, location.inst))
        });
        let is_library_call = |scope: FunctionView<'_>, inst| {
            let callee = scope.body.call(inst).and_then(|call| scope.ctx.as_global(call.callee));
            callee.is_some_and(|it| {
                phiddle_interpreter::is_library_function(&String::from_utf8_lossy(scope.ctx.global_name(it)))
            }) && classify_intrinsic(scope, inst).is_none()
        };
        match fault {
            _ if execution.observation.blames_undef => Some(Ambiguity::UndefinedBits),
            // LLVM lets such calls have any pointers where they access no bytes, and C does not.
            Some((scope, inst)) if is_library_call(scope, inst) => Some(Ambiguity::LibraryPrecondition),
            Some((scope, inst)) if scope.body[inst].flags.contains(Flags::VOLATILE) => Some(Ambiguity::VolatileAccess),
            _ => self.find_unmodelled_code(),
        }
    }
}
