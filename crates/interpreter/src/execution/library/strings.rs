//! `string.h`. Every byte that one of its functions looks at must be there and, but for `memcmp`, be known.

use phiddle_ir::{Context, TypeId};

use super::super::access::{Action, ObjectOffset};
use super::super::{ExecResult, Interpreter};
use crate::Scalar;
use crate::memory::Kind;
use crate::semantics::Number;
use crate::value::worst;

impl Interpreter {
    /// The bytes from `pointer` to the end of its object, unchecked.
    fn get_remaining_bytes(&self, pointer: Scalar) -> &[u8] {
        let object = self.memory.at(pointer.bits);
        object.offset(pointer.bits, 0).map_or(&[][..], |offset| &object.bits[offset..])
    }

    /// Bytes from a pointer on, up to the first at which `stop` holds, or `limit` of them; without that last one.
    fn scan(
        &mut self,
        ctx: &Context,
        pointer: Scalar,
        limit: u64,
        name: &str,
        mut stop: impl FnMut(usize, u8) -> bool,
    ) -> ExecResult<Vec<u8>> {
        let rest = self.get_remaining_bytes(pointer);
        let len = rest
            .iter()
            .take(limit.try_into().unwrap_or(usize::MAX))
            .enumerate()
            .take_while(|&(index, &byte)| !stop(index, byte))
            .count();
        let bytes = rest[..len].to_vec();
        self.look_at(ctx, pointer, limit.min(len as u64 + 1), name)?;
        Ok(bytes)
    }

    /// Where the `len` bytes at `pointer` are, which the function `name` reads.
    pub(super) fn locate_bytes(
        &mut self,
        ctx: &Context,
        pointer: Scalar,
        len: u64,
        name: &str,
    ) -> ExecResult<Option<ObjectOffset>> {
        if len == 0 { Ok(None) } else { self.locate(ctx, pointer, len, Action(&format!("reading by `{name}`"), false)) }
    }

    /// Checks that bytes are there and known, and tells where they are.
    fn look_at(&mut self, ctx: &Context, pointer: Scalar, len: u64, name: &str) -> ExecResult<Option<ObjectOffset>> {
        let spot = self.locate_bytes(ctx, pointer, len, name)?;
        if let Some((id, offset)) = spot
            && let Some(at) = (0..len as usize).position(|at| self.memory.objects[id].byte(offset + at).unknown != 0)
        {
            let origin = self.memory.objects[id].byte(offset + at).origin;
            self.require_known(&[Scalar { bits: 0, unknown: 1, origin }], &format!("`{name}` reads"))?;
        }
        Ok(spot)
    }

    pub(super) fn known_bytes(&mut self, ctx: &Context, pointer: Scalar, len: u64, name: &str) -> ExecResult<Vec<u8>> {
        let spot = self.look_at(ctx, pointer, len, name)?;
        Ok(spot.map_or(Vec::new(), |(id, offset)| self.memory.objects[id].bits[offset..][..len as usize].to_vec()))
    }

    /// A string, without its zero.
    pub(super) fn c_string(&mut self, ctx: &Context, pointer: Scalar, name: &str) -> ExecResult<Vec<u8>> {
        self.c_string_within(ctx, pointer, u64::MAX, name)
    }

    pub(super) fn c_string_within(
        &mut self,
        ctx: &Context,
        pointer: Scalar,
        limit: u64,
        name: &str,
    ) -> ExecResult<Vec<u8>> {
        self.scan(ctx, pointer, limit, name, |_, byte| byte == 0)
    }

    pub(super) fn put_bytes(&mut self, ctx: &Context, pointer: Scalar, bytes: &[u8], name: &str) -> ExecResult {
        let action = format!("writing by `{name}`");
        if !bytes.is_empty()
            && let Some((id, offset)) = self.locate(ctx, pointer, bytes.len() as u64, Action(&action, true))?
        {
            self.memory.objects[id].write(offset, bytes);
        }
        Ok(())
    }

    /// `memcmp` or `bcmp`. Undefined bits that can decide the comparison make the result undefined.
    pub(super) fn compare_memory(
        &mut self,
        ctx: &Context,
        (name, ty): (&str, TypeId),
        values: &[Scalar],
    ) -> ExecResult<Vec<Scalar>> {
        let len = values[2].bits;
        let spots = self.locate_bytes(ctx, values[0], len, name)?.zip(self.locate_bytes(ctx, values[1], len, name)?);
        let (mut difference, mut taint, mut is_unequal) = (0, None, false);
        for (a, b, at) in spots.into_iter().flat_map(|(a, b)| (0..len as usize).map(move |at| (a, b, at))) {
            let [a, b] = [a, b].map(|(id, offset)| self.memory.objects[id].byte(offset + at));
            taint = worst([taint, (a.unknown != 0).then_some(a.origin), (b.unknown != 0).then_some(b.origin)]);
            difference = if difference == 0 { u64::from(a.bits).wrapping_sub(b.bits.into()) } else { difference };
            is_unequal = (a.bits ^ b.bits) & !(a.unknown | b.unknown) != 0;
            if is_unequal {
                break;
            }
        }
        let mut result = self.result(ctx, ty, difference)?;
        if let (Some(taint), [scalar]) = (taint, &mut result[..]) {
            self.layouts.of(ctx, ty)?.taint(taint, std::slice::from_mut(scalar));
            // Only the sign is undefined if a later byte certainly differs.
            if is_unequal && !taint.is_poison() {
                (scalar.bits, scalar.unknown) = (scalar.bits | 1, scalar.unknown & !1);
            }
        }
        Ok(result)
    }

    /// `atoi` or `atol`, with a result of `width` bits.
    pub(super) fn parse_integer(&mut self, ctx: &Context, name: &str, pointer: Scalar, width: u32) -> ExecResult<u64> {
        let text = self.c_string(ctx, pointer, name)?;
        let text = &text[text.iter().take_while(|byte| matches!(byte, b' ' | b'\t'..=b'\r')).count()..];
        let digits = text.strip_prefix(b"-").or(text.strip_prefix(b"+")).unwrap_or(text);
        let digits = digits.iter().take_while(|byte| byte.is_ascii_digit());
        let magnitude = digits.fold(0, |number: i128, digit| (number * 10 + i128::from(digit - b'0')).min(1 << 64));
        let number = if text.starts_with(b"-") { -magnitude } else { magnitude };
        if !number.fits(width, true) {
            self.undefined(|| format!("`{name}` of a number that its result cannot represent"), None)?;
        }
        Ok(number.clamp(i64::MIN.into(), i64::MAX.into()) as u64)
    }

    pub(super) fn string_function(&mut self, ctx: &Context, name: &str, values: &[Scalar]) -> ExecResult<u64> {
        let (first, second) = (values[0], values[values.len().min(2) - 1]);
        let limit = if values.len() == 3 { values[2].bits } else { u64::MAX };
        let found = |position: Option<usize>| position.map_or(0, |position| first.bits + position as u64);
        Ok(match name {
            "memcpy" | "memmove" => {
                self.copy(ctx, &format!("`{name}`"), [first, second], limit, name == "memmove").map(|()| first.bits)?
            }
            "memset" => self.fill(ctx, first, second, limit).map(|()| first.bits)?,
            "strcmp" | "strncmp" => {
                // The arrays of `strncmp` need no terminator if they differ before their ends.
                let [a, b] = [first, second].map(|pointer| self.get_remaining_bytes(pointer));
                let common = a.iter().zip(b).take(limit.try_into().unwrap_or(usize::MAX));
                let common = common.take_while(|pair| pair.0 == pair.1 && *pair.0 != 0).count() as u64;
                let limit = if name == "strncmp" { limit.min(common + 1) } else { limit };
                let (a, b) =
                    (self.c_string_within(ctx, first, limit, name)?, self.c_string_within(ctx, second, limit, name)?);
                let differs = a.iter().chain(&[0]).zip(b.iter().chain(&[0])).find(|pair| pair.0 != pair.1);
                differs.map_or(0, |(&a, &b)| u64::from(a).wrapping_sub(b.into()))
            }
            "memchr" => found(
                Some(self.scan(ctx, first, limit, name, |_, byte| byte == second.bits as u8)?.len())
                    .filter(|&len| (len as u64) < limit),
            ),
            "strnlen" => self.c_string_within(ctx, first, second.bits, name)?.len() as u64,
            "strcpy" | "stpcpy" | "strncpy" | "strcat" | "strncat" => {
                let mut text = self.c_string_within(ctx, second, limit, name)?;
                let (len, skipped) = (
                    text.len() as u64,
                    if name.ends_with("cat") { self.c_string(ctx, first, name)?.len() as u64 } else { 0 },
                );
                text.extend((name != "strncpy").then_some(0));
                let (target, read_len) = (first.add_offset(skipped), limit.min(len + 1));
                let written_len = if name == "strncpy" { limit } else { len + 1 };
                if target.bits < second.bits.saturating_add(read_len)
                    && second.bits < target.bits.saturating_add(written_len)
                    && limit > 0
                {
                    self.undefined(|| format!("`{name}` with overlapping source and destination"), None)?;
                }
                self.put_bytes(ctx, target, &text, name)?;
                self.fill(
                    ctx,
                    first.add_offset(len),
                    Scalar::known(0),
                    if name == "strncpy" { limit - len } else { 0 },
                )?;
                first.bits.wrapping_add(if name == "stpcpy" { len } else { 0 })
            }
            _ => {
                let mut text = self.c_string(ctx, first, name)?;
                let other = if matches!(name, "strstr" | "strspn" | "strcspn" | "strpbrk") {
                    self.c_string(ctx, second, name)?
                } else {
                    Vec::new()
                };
                let run = |is_in: bool| text.iter().take_while(|byte| other.contains(byte) == is_in).count();
                match name {
                    "strlen" => text.len() as u64,
                    "strstr" => found(memchr::memmem::find(&text, &other)),
                    "strspn" | "strcspn" => run(name == "strspn") as u64,
                    "strpbrk" => found(Some(run(false)).filter(|&len| len < text.len())),
                    _ => {
                        text.push(0);
                        match name {
                            "strchr" => found(memchr::memchr(second.bits as u8, &text)),
                            "strrchr" => found(memchr::memrchr(second.bits as u8, &text)),
                            _ => self.allocate_bytes(&text, Kind::Heap)?,
                        }
                    }
                }
            }
        })
    }
}
