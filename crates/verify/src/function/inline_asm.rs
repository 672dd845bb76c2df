//! An inline assembly's constraints must describe its call (LangRef, "Inline Asm Constraint String").

use phiddle_ir::{AttrKind, Call, InstId, Opcode, Signature, TypeId};
use phiddle_text::count;
use phiddle_text::typing::RuleResult;

use super::FunctionContext;

/// What a constraint describes, in the order in which they must be listed.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Role {
    Output,
    Input,
    Label,
    Clobber,
}

/// A constraint's role, and whether its operand is in memory; nothing if it is malformed.
fn parse(constraint: &[u8], earlier: &[(Role, bool)], tied_outputs: &mut Vec<usize>) -> Option<(Role, bool)> {
    let (role, rest) = match constraint {
        [b'~', rest @ ..] => {
            (Role::Clobber, Some(rest).filter(|rest| rest.first().is_none_or(|&first| first == b'{'))?)
        }
        [b'=', rest @ ..] => (Role::Output, rest),
        [b'!', rest @ ..] => (Role::Label, rest),
        rest => (Role::Input, rest),
    };
    let (is_indirect, rest) = rest.strip_prefix(b"*").map_or((false, rest), |rest| (true, rest));
    let (modifiers, mut codes) = rest.split_at(rest.iter().take_while(|byte| b"&%#*".contains(byte)).count());
    let is_allowed =
        |modifier: &u8| *modifier == b'&' && role == Role::Output || *modifier == b'%' && role != Role::Clobber;
    (modifiers.iter().all(is_allowed) && modifiers.windows(2).all(|pair| pair[0] != pair[1]) && !codes.is_empty())
        .then_some(())?;
    let earlier_ties = tied_outputs.len();
    while let [first, ..] = codes {
        let length = match first {
            b'{' => codes.iter().position(|&byte| byte == b'}')? + 1,
            b'0'..=b'9' => {
                let digits = codes.iter().take_while(|byte| byte.is_ascii_digit()).count();
                let index: usize = str::from_utf8(&codes[..digits]).ok()?.parse().ok()?;
                // Each alternative, after a `|`, may tie the output anew.
                let is_free = constraint.contains(&b'|') || !tied_outputs[..earlier_ties].contains(&index);
                tied_outputs.push(index);
                (earlier.get(index)?.0 == Role::Output && role == Role::Input && is_free).then_some(digits)?
            }
            b'^' => 3,
            b'@' => 2 + usize::from(codes.get(1)?.wrapping_sub(b'0')),
            _ => 1,
        };
        codes = codes.get(length..).unwrap_or_default();
    }
    Some((role, is_indirect))
}

impl FunctionContext<'_> {
    pub(super) fn check_asm(&self, id: InstId, call: Call<'_>, signature: Signature, text: &[u8]) -> RuleResult {
        let (ctx, mut constraints, mut tied_outputs) = (self.ctx, Vec::new(), Vec::new());
        for constraint in text.split(|&byte| byte == b',').filter(|_| !text.is_empty()) {
            let parsed = parse(constraint, &constraints, &mut tied_outputs);
            ensure!(parsed.is_some(), InlineAsm[0], "the constraint `{}` is malformed", constraint.escape_ascii());
            constraints.extend(parsed);
        }
        let rank = |role: Role| if role == Role::Label { Role::Input } else { role };
        ensure!(
            constraints.is_sorted_by(|a, b| rank(a.0) <= rank(b.0)),
            InlineAsm[0],
            "constraints list outputs first, then inputs, then clobbers"
        );
        let outputs = constraints.iter().filter(|&&constraint| constraint == (Role::Output, false)).count();
        let gives = match ctx.types.fields(signature.result) {
            Some((fields, _)) if fields.len() >= 2 => fields.len(),
            Some(_) => usize::MAX,
            None => usize::from(signature.result != TypeId::VOID),
        };
        ensure!(
            outputs == gives || outputs == 1 && gives == 0,
            InlineAsm[0],
            "the constraints have {}, which the result's type does not match",
            count(outputs, "output");
            "No output gives `void`, one gives its type, and more give a struct."
        );
        let inputs: Vec<bool> =
            constraints.iter().filter(|c| c.0 == Role::Input || **c == (Role::Output, true)).map(|c| c.1).collect();
        ensure!(
            inputs.len() == signature.params.len() && !signature.variadic,
            InlineAsm[0],
            "the constraints take {}, but the call has {}",
            count(inputs.len(), "argument"),
            call.args.len()
        );
        for (index, (&is_indirect, &ty)) in inputs.iter().zip(&ctx.types.lists[signature.params]).enumerate() {
            let has_type = ctx.attr(ctx.param_attrs(&call.site.attrs, index), AttrKind::ElementType).is_some();
            ensure!(
                has_type == is_indirect && (!is_indirect || ctx.types.is_ptr(ty)),
                InlineAsm[index + 1],
                "an argument is a pointer with `elementtype` exactly if its constraint has `*`"
            );
        }
        let labels = constraints.iter().filter(|constraint| constraint.0 == Role::Label).count();
        let targets = if self.body[id].op == Opcode::CallBr {
            self.cfg.succs(self.block_of(id)).len().saturating_sub(1)
        } else {
            0
        };
        ensure!(
            labels == targets,
            InlineAsm[0],
            "the constraints have {}, but there are {targets} indirect targets",
            count(labels, "label");
            "Each label in the brackets of a `callbr` needs a `!i` constraint."
        );
        Ok(())
    }
}
