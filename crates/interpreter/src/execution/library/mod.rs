//! The functions that a module may declare and call: intrinsics with effects, and a small C library.
//!
//! A program reads only the input that it is fed, and writes only into a buffer.

mod assumptions;
mod control;
mod ctype;
mod intrinsics;
mod maths;
mod printf;
mod strings;
mod varargs;

use std::collections::VecDeque;

use phiddle_ir::{AttrKind, AttrList, Context, GlobalId, Inst, Type, TypeId};
use phiddle_text::Printer;
use rustc_hash::FxHashMap;

pub(super) use self::control::Control;
use super::atomics::Atomic;
use super::{ExecResult, Halt, Interpreter, Stream, Termination, halt};
use crate::Scalar;
use crate::memory::Kind;
use crate::semantics::Operand;
use crate::value::has_undefined_bits;
use crate::value::mask;

/// The C functions, by their parameters: `p` a pointer, `i` an integer, `.` any more.
const FUNCTIONS: [(&str, &str); 19] = [
    ("", "abort getchar __ctype_b_loc __ctype_toupper_loc __ctype_tolower_loc"),
    ("i", "malloc exit _exit _Exit putchar abs labs llabs"),
    ("i", "toupper tolower isalpha isdigit isxdigit isalnum isspace isblank isupper islower"),
    ("i", "isprint isgraph iscntrl ispunct"),
    ("p", "free puts strlen strdup atoi atol fflush getc fgetc setjmp _setjmp"),
    ("ii", "calloc aligned_alloc"),
    ("ip", "putc fputc"),
    ("pi", "realloc strchr strrchr strnlen"),
    ("pi", "sigsetjmp __sigsetjmp longjmp _longjmp siglongjmp __longjmp_chk"),
    ("pp", "strcmp strcpy stpcpy strcat strstr strspn strcspn strpbrk fputs vprintf"),
    ("pii", "memset memchr"),
    ("ppi", "memcpy memmove memcmp bcmp strncmp strncpy strncat"),
    ("ppp", "vfprintf vsprintf"),
    ("piip", "fwrite qsort"),
    ("pipp", "vsnprintf"),
    ("ppip", "__assert_fail"),
    ("p.", "printf"),
    ("pip.", "snprintf"),
    ("pp.", "fprintf sprintf"),
];

const STREAMS: [&str; 3] = ["stdin", "stdout", "stderr"];

/// What a declared function is.
#[derive(Clone, Copy)]
enum Builtin {
    Intrinsic(&'static str),
    /// Its name and its parameters.
    C(&'static str, &'static str),
    Atomic(Atomic),
    Other,
}

/// A program's input and output, and what is known of its declarations.
#[derive(Clone, Default)]
pub(super) struct Io {
    input: VecDeque<u8>,
    is_input_over: bool,
    output: Vec<(Stream, Vec<u8>)>,
    printed: u64,
    builtins: FxHashMap<GlobalId, Builtin>,
    /// The cached result of [`Interpreter::has_linked_library`].
    has_linked_library: Option<bool>,
    /// The addresses of the library's own tables.
    tables: FxHashMap<&'static str, u64>,
    /// By the index of an object that holds variadic arguments: the offset and the type of each.
    variadic_types: FxHashMap<usize, Vec<(u64, TypeId)>>,
}

fn look_up(name: &str) -> Builtin {
    let in_c = FUNCTIONS.iter().find_map(|row| Some(Builtin::C(row.1.split(' ').find(|&known| known == name)?, row.0)));
    let intrinsic = phiddle_verify::intrinsic_stem(name).map(Builtin::Intrinsic);
    Atomic::named(name).map(Builtin::Atomic).or(intrinsic).or(in_c).unwrap_or(Builtin::Other)
}

impl Interpreter {
    /// Adds to the program's input. With `is_last`, the input ends there.
    pub fn feed(&mut self, bytes: &[u8], is_last: bool) {
        self.io.input.extend(bytes);
        self.io.is_input_over = is_last;
    }

    /// What the program has printed, in order.
    pub fn output(&self) -> &[(Stream, Vec<u8>)] {
        &self.io.output
    }

    /// Takes what the program has printed.
    pub fn take_output(&mut self) -> Vec<(Stream, Vec<u8>)> {
        std::mem::take(&mut self.io.output)
    }

    /// Whether the module defines an allocator or a function of the C library. A compiler takes the state of those to be
    /// inaccessible, and that stays in its attributes when the library is linked in.
    pub(super) fn has_linked_library(&mut self, ctx: &Context) -> bool {
        let is_library = |id: GlobalId| {
            let name = String::from_utf8_lossy(ctx.global_name(id));
            matches!(look_up(&name), Builtin::C(..))
                || ["_Znw", "_Zna", "__rust_alloc"].iter().any(|part| name.contains(part))
                || self.module.function_attr(ctx, self.attrs_of(id).function, AttrKind::AllocKind).is_some()
        };
        let found = self.io.has_linked_library.unwrap_or_else(|| self.module.bodies().any(|(id, _)| is_library(id)));
        *self.io.has_linked_library.insert(found)
    }

    /// Forgets what was printed, and the library's tables: they belong to a run that is not the next one's past.
    pub(super) fn forget_output(&mut self) {
        self.io.printed = 0;
        self.io.tables.clear();
    }

    pub(super) fn print(&mut self, stream: Stream, bytes: &[u8]) -> ExecResult {
        let room = self.options.limits.output - self.io.printed;
        let kept = &bytes[..bytes.len().min(room.try_into().unwrap_or(usize::MAX))];
        self.io.printed += kept.len() as u64;
        match self.io.output.last_mut().filter(|last| last.0 == stream) {
            Some(last) => last.1.extend_from_slice(kept),
            None => self.io.output.push((stream, kept.to_vec())),
        }
        if kept.len() < bytes.len() {
            halt(Termination::Limit(format!("the run printed more than {} bytes", self.io.printed)))
        } else {
            Ok(())
        }
    }

    /// Prints for a function of the C library.
    fn write_stream(&mut self, stream: Stream, bytes: &[u8]) -> ExecResult {
        if bytes.is_empty() {
            return Ok(());
        }
        self.check_output()?;
        self.print(stream, bytes)
    }

    /// The address of `stdout` or its like, if that is what this variable is.
    pub(super) fn stream_variable(&mut self, ctx: &Context, id: GlobalId) -> ExecResult<Option<u64>> {
        let Some(name) = STREAMS.into_iter().find(|name| name.as_bytes() == ctx.global_name(id)) else {
            return Ok(None);
        };
        let file = self.allocate_bytes(&[], Kind::Runtime(name))?;
        let variable = self.allocate(8, 8, Kind::Global(id))?;
        self.write(ctx, (variable, 0), (TypeId::PTR, &[Scalar::known(file)]))?;
        Ok(Some(self.memory.objects[variable].start))
    }

    /// The stream that a `FILE *` is; nothing for the input.
    fn stream(&mut self, file: Scalar, is_input: bool) -> ExecResult<Stream> {
        match (self.memory.at(file.bits).kind, is_input) {
            (Kind::Runtime("stdout"), false) | (Kind::Runtime("stdin"), true) => Ok(Stream::Out),
            (Kind::Runtime("stderr"), false) => Ok(Stream::Error),
            _ => self.report_fatal_ub(|| "invalid stream argument".into(), file.taint()),
        }
    }

    /// Calls a function that the module only declares, and gives its result unless control has gone elsewhere.
    pub(super) fn call_library(
        &mut self,
        ctx: &Context,
        id: GlobalId,
        inst: &Inst,
        arguments: &[Operand<'_>],
        attrs: &AttrList,
    ) -> ExecResult<Option<Vec<Scalar>>> {
        let builtin =
            *self.io.builtins.entry(id).or_insert_with(|| look_up(&String::from_utf8_lossy(ctx.global_name(id))));
        self.observation.has_chosen |= match builtin {
            Builtin::C(name, _) => {
                !(name.ends_with("printf")
                    || name.contains("put")
                    || matches!(name, "strlen" | "memcpy" | "memset" | "abs"))
            }
            Builtin::Intrinsic("objectsize" | "is.constant") => true,
            // Some value of undefined bits would give poison.
            Builtin::Intrinsic("abs" | "ctlz" | "cttz" | "sshl.sat" | "ushl.sat") => {
                arguments.iter().any(|argument| has_undefined_bits(argument.1))
            }
            _ => false,
        };
        let computed = match builtin {
            Builtin::Intrinsic(name) => match self.effect(ctx, name, arguments)? {
                Some(bits) => Some(self.result(ctx, inst.ty, bits)?),
                None => self.compute_in_mode(ctx, (inst, name), arguments).ok(),
            },
            Builtin::Atomic(atomic) => Some(self.call_atomic(ctx, (id, atomic), inst.ty, arguments)?),
            Builtin::C(name, params) => return self.call_c(ctx, (name, params), inst.ty, arguments, attrs),
            Builtin::Other if let Some(result) = self.stand_in(ctx, id, inst, arguments)? => Some(result),
            Builtin::Other => {
                self.observation.has_chosen = true;
                self.maths(ctx, &String::from_utf8_lossy(ctx.global_name(id)), inst, arguments)?
            }
        };
        match computed {
            None => halt(Termination::Unsupported(format!("the function `{}`", self.global_name(ctx, id)))),
            result => Ok(result),
        }
    }

    /// Calls one of the [`FUNCTIONS`].
    fn call_c(
        &mut self,
        ctx: &Context,
        (name, params): (&'static str, &str),
        result: TypeId,
        arguments: &[Operand<'_>],
        attrs: &AttrList,
    ) -> ExecResult<Option<Vec<Scalar>>> {
        let kind = |ty| match ctx.types[ty] {
            Type::Ptr(_) => 'p',
            Type::Int(..=64) => 'i',
            _ => '?',
        };
        let (kinds, fixed) = (arguments.iter().map(|argument| kind(argument.0)), params.trim_end_matches('.'));
        let suits = kinds.take(if fixed == params { usize::MAX } else { fixed.len() }).eq(fixed.chars());
        if !suits || result != TypeId::VOID && kind(result) == '?' {
            let given: Vec<_> = arguments.iter().map(|argument| Printer::type_text(ctx, argument.0)).collect();
            let (result, given) = (Printer::type_text(ctx, result), given.join(", "));
            return self.report_fatal_ub(|| format!("mismatched call: C's `{name}` is not `{result} ({given})`"), None);
        }
        let values: Vec<Scalar> = arguments[..fixed.len()].iter().map(|argument| argument.1[0]).collect();
        self.require_known(&values, &format!("`{name}` is given"))?;
        let bits = match name {
            "memcmp" | "bcmp" => return self.compare_memory(ctx, (name, result), &values).map(Some),
            "exit" | "_exit" | "_Exit" => {
                self.pending_calls.retain(|_| name == "exit");
                return self.exit(ctx, values[0].bits as i32).map(|()| None);
            }
            _ if self.move_control(ctx, name, &values)? => return Ok(None),
            _ if name.ends_with("printf") => self.printf(ctx, (name, result), arguments, &values, attrs)?,
            _ => {
                let first_width = arguments.first().and_then(|first| ctx.types.int_bits(first.0));
                self.c_function(
                    ctx,
                    name,
                    &values,
                    [first_width, ctx.types.int_bits(result)].map(|width| width.unwrap_or(64)),
                )?
            }
        };
        let mut value = self.result(ctx, result, bits)?;
        if let ([first, ..], [scalar]) = (&values[..], &mut value[..]) {
            // A result that points into the object of the first argument is based on that argument.
            if ctx.types.is_ptr(result) && self.memory.id_at(scalar.bits) == self.memory.id_at(first.bits) {
                *scalar = scalar.with_provenance(first.get_provenance());
            }
        }
        Ok(Some(value))
    }

    /// A value with these bits in each of its numbers.
    pub(super) fn result(&mut self, ctx: &Context, ty: TypeId, bits: u64) -> ExecResult<Vec<Scalar>> {
        let shape = self.layouts.of(ctx, ty)?;
        Ok(shape.leaves.iter().flat_map(|leaf| leaf.widths()).map(|width| Scalar::known(bits & mask(width))).collect())
    }

    fn c_function(
        &mut self,
        ctx: &Context,
        name: &'static str,
        values: &[Scalar],
        [first_width, result_width]: [u32; 2],
    ) -> ExecResult<u64> {
        let bits = |index: usize| values[index].bits;
        Ok(match name {
            "abort" => return halt(Termination::Aborted("the program called `abort`".into())),
            "__assert_fail" => {
                let [condition, file] = [self.c_string(ctx, values[0], name)?, self.c_string(ctx, values[1], name)?]
                    .map(|text| String::from_utf8_lossy(&text).into_owned());
                return halt(Termination::Aborted(format!("the assertion `{condition}` failed at {file}:{}", bits(2))));
            }
            "malloc" => self.heap(Some(bits(0)), 16)?,
            "aligned_alloc" if bits(0).is_power_of_two() => self.heap(Some(bits(1)), bits(0))?,
            "aligned_alloc" => 0,
            "calloc" => {
                let address = self.heap(bits(0).checked_mul(bits(1)), 16)?;
                self.fill(
                    ctx,
                    Scalar::known(address),
                    Scalar::known(0),
                    if address == 0 { 0 } else { bits(0) * bits(1) },
                )?;
                address
            }
            "free" | "realloc" => {
                let old = self.block_to_free(ctx, name, values[0])?;
                // As in the GNU C library, `realloc` to the size 0 frees.
                let only_frees = name == "free" || bits(1) == 0 && old.is_some();
                let new = if only_frees { 0 } else { self.heap(Some(bits(1)), 16)? };
                if let Some(old) = old.filter(|_| only_frees || new != 0) {
                    if new != 0 {
                        self.memory.copy(
                            (self.memory.id_at(new), 0),
                            (old, 0),
                            self.memory.objects[old].size.min(bits(1)) as usize,
                        );
                    }
                    self.memory.free(old, self.here());
                }
                new
            }
            "putchar" | "putc" | "fputc" => {
                let stream = values.get(1).map_or(Ok(Stream::Out), |&file| self.stream(file, false))?;
                self.write_stream(stream, &[bits(0) as u8]).map(|()| bits(0) & 0xff)?
            }
            "puts" | "fputs" => {
                let stream = values.get(1).map_or(Ok(Stream::Out), |&file| self.stream(file, false))?;
                let mut text = self.c_string(ctx, values[0], name)?;
                text.extend((name == "puts").then_some(b'\n'));
                self.write_stream(stream, &text).map(|()| if name == "puts" { text.len() as u64 } else { 1 })?
            }
            "fwrite" => {
                // Padding and other undefined bytes may be written.
                let (stream, len) = (self.stream(values[3], false)?, bits(1).saturating_mul(bits(2)));
                let spot = self.locate_bytes(ctx, values[0], len, name)?;
                let bytes = spot.map(|(id, offset)| self.memory.objects[id].bits[offset..][..len as usize].to_vec());
                self.write_stream(stream, &bytes.unwrap_or_default()).map(|()| if len == 0 { 0 } else { bits(2) })?
            }
            "fflush" => 0,
            "getchar" | "getc" | "fgetc" => {
                values.first().map(|&file| self.stream(file, true)).transpose()?;
                match self.io.input.pop_front() {
                    None if !self.io.is_input_over => return Err(Box::new(Halt(None))),
                    byte => byte.map_or(u64::MAX, u64::from),
                }
            }
            "abs" | "labs" | "llabs" => {
                if bits(0) == 1 << (first_width - 1) {
                    self.undefined(|| format!("signed overflow: `{name}` of the minimum value"), None)?;
                }
                ((bits(0) << (64 - first_width)) as i64 >> (64 - first_width)).unsigned_abs()
            }
            _ if name.starts_with("__ctype_") => self.ctype_table(ctx, name)?,
            "atoi" | "atol" => self.parse_integer(ctx, name, values[0], result_width)?,
            _ if let Some(result) = ctype::apply(name, bits(0)) => result,
            _ => self.string_function(ctx, name, values)?,
        })
    }

    /// A new block; null for a size that no interpreter could give.
    fn heap(&mut self, size: Option<u64>, align: u64) -> ExecResult<u64> {
        match size.filter(|&size| size <= mask(self.layouts.layout.pointer_bits(0)) / 2) {
            Some(size) => self.allocate(size, align, Kind::Heap).map(|id| self.memory.objects[id].start),
            None => Ok(0),
        }
    }

    /// The block that starts at an address. Any other address but null is reported.
    fn block_to_free(&mut self, ctx: &Context, name: &str, pointer: Scalar) -> ExecResult<Option<usize>> {
        let (address, base) = (pointer.bits, pointer.get_provenance().get_stray_object());
        let object = self.memory.at(address);
        let is_block = object.kind == Kind::Heap && object.start == address && base.is_none();
        let is_stale = self.memory.find_owner(address) != self.memory.id_at(address);
        if is_block && object.is_alive || address == 0 {
            return Ok((address != 0).then(|| self.memory.id_at(address)));
        }
        self.undefined_by(|interpreter| {
            match base.map_or(interpreter.memory.at(address), |id| &interpreter.memory.objects[id]) {
                _ if is_stale => (format!("double free: `{name}` of freed memory"), None),
                object if is_block => {
                    (format!("double free: `{name}` of freed memory"), Some((object.freed, "freed here".into())))
                }
                object => (
                    format!(
                        "invalid free: `{name}` of a pointer into {}, which `malloc` did not return",
                        interpreter.object_name(ctx, object)
                    ),
                    None,
                ),
            }
        })?;
        Ok(None)
    }
}
