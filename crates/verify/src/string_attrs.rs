//! The string attributes of functions and calls that LLVM checks (LangRef, "Function Attributes").

use std::borrow::Cow;

use phiddle_ir::{AttrKind, AttrSet, AttrValue, CallConv, Context, Feature, Module, Signature};
use phiddle_text::list;
use phiddle_text::typing::RuleResult;

const BOOLEAN: &[&str] = &["true", "false", ""];

/// The string attributes that take one of a few values.
const STRING_VALUES: [(&str, &[&str]); 15] = [
    ("frame-pointer", &["all", "non-leaf", "none", "reserved", "non-leaf-no-reserve"]),
    ("sign-return-address", &["none", "all", "non-leaf"]),
    ("sign-return-address-key", &["a_key", "b_key"]),
    ("branch-target-enforcement", BOOLEAN),
    ("branch-protection-pauth-lr", BOOLEAN),
    ("guarded-control-stack", BOOLEAN),
    ("less-precise-fpmad", BOOLEAN),
    ("no-inline-line-tables", BOOLEAN),
    ("no-jump-tables", BOOLEAN),
    ("no-signed-zeros-fp-math", BOOLEAN),
    ("profile-sample-accurate", BOOLEAN),
    ("use-sample-profile", BOOLEAN),
    ("loader-replaceable", BOOLEAN),
    ("marked_for_windows_hot_patching", BOOLEAN),
    ("allow_direct_access_in_hot_patch_function", BOOLEAN),
];

/// Of each of these sets of string attributes, a function has at most one.
const STRING_RIVALS: [&[&str]; 3] = [
    &["aarch64_pstate_sm_enabled", "aarch64_pstate_sm_compatible"],
    &[
        "aarch64_new_za",
        "aarch64_in_za",
        "aarch64_out_za",
        "aarch64_inout_za",
        "aarch64_preserves_za",
        "aarch64_za_state_agnostic",
    ],
    &[
        "aarch64_new_zt0",
        "aarch64_in_zt0",
        "aarch64_out_zt0",
        "aarch64_inout_zt0",
        "aarch64_preserves_zt0",
        "aarch64_za_state_agnostic",
    ],
];

fn list_strings<'a>(ctx: &'a Context, module: &'a Module, set: AttrSet) -> impl Iterator<Item = (&'a [u8], &'a [u8])> {
    module.function_attrs(ctx, set).filter_map(|attr| match attr.value {
        AttrValue::Pair(key, value) => Some((&ctx.symbols[key], &ctx.symbols[value])),
        _ => None,
    })
}

/// The value of the string attribute `key`. Of several, the last counts.
pub(crate) fn find_string<'a>(ctx: &'a Context, module: &'a Module, set: AttrSet, key: &str) -> Option<Cow<'a, str>> {
    list_strings(ctx, module, set)
        .filter(|pair| pair.0 == key.as_bytes())
        .last()
        .map(|pair| String::from_utf8_lossy(pair.1))
}

/// Checks the string attributes in `set`, as far as they do not depend on a function type.
pub(crate) fn check_values(ctx: &Context, module: &Module, set: AttrSet) -> RuleResult {
    for (key, value) in list_strings(ctx, module, set) {
        check_value(ctx, &String::from_utf8_lossy(key), &String::from_utf8_lossy(value))?;
    }
    let has = |key: &str| find_string(ctx, module, set, key).is_some();
    ensure!(
        !has("sign-return-address-key") || has("sign-return-address"),
        Attribute lacking Attribute,
        "`\"sign-return-address-key\"` needs `\"sign-return-address\"`"
    );
    let has_aarch64_key = list_strings(ctx, module, set).any(|pair| pair.0.starts_with(b"aarch64_"));
    for rivals in STRING_RIVALS.iter().filter(|_| has_aarch64_key) {
        let present: Vec<_> = rivals.iter().filter(|rival| has(rival)).collect();
        ensure!(present.len() < 2, Attribute, "{} are incompatible", list(&present, "and"));
    }
    Ok(())
}

/// Checks the string attributes of a parameter or a result, where only those that are booleans have a rule.
pub(crate) fn check_booleans(ctx: &Context, module: &Module, set: AttrSet) -> RuleResult {
    let is_boolean = |key: &[u8]| STRING_VALUES.iter().any(|entry| entry.0.as_bytes() == key && entry.1 == BOOLEAN);
    let mut booleans = list_strings(ctx, module, set).filter(|pair| is_boolean(pair.0));
    booleans
        .try_for_each(|(key, value)| check_value(ctx, &String::from_utf8_lossy(key), &String::from_utf8_lossy(value)))
}

fn parse_unsigned(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

fn check_value(ctx: &Context, key: &str, value: &str) -> RuleResult {
    let is_replaced = || ctx.dialect.accepts(Feature::UncheckedFpMathString);
    let (holds, expected) = match key {
        "patchable-function-entry" | "patchable-function-prefix" | "warn-stack-size" => {
            (parse_unsigned(value).is_some(), "a non-negative number")
        }
        "denormal-fp-math" | "denormal-fp-math-f32" => {
            let is_mode = |mode| matches!(mode, "" | "ieee" | "preserve-sign" | "positive-zero" | "dynamic");
            (
                value.splitn(2, ',').all(is_mode) || is_replaced(),
                "`ieee`, `preserve-sign`, `positive-zero` or `dynamic`",
            )
        }
        "no-infs-fp-math" | "no-nans-fp-math" => (BOOLEAN.contains(&value) || is_replaced(), "`true` or `false`"),
        "patchable-function-entry-section" | "alloc-variant-zeroed" => (!value.is_empty(), "a name"),
        "target-features" => (
            value.is_empty() || value.split(',').all(|feature| feature.starts_with(['+', '-'])),
            "features that each start with `+` or `-`",
        ),
        _ => {
            let allowed = STRING_VALUES.iter().find(|entry| entry.0 == key).map(|entry| entry.1);
            ensure!(
                allowed.is_none_or(|allowed| allowed.contains(&value)),
                Attribute,
                "`\"{key}\"` takes {}",
                list(allowed.unwrap_or_default().iter().filter(|word| !word.is_empty()), "or")
            );
            return Ok(());
        }
    };
    ensure!(holds, Attribute, "`\"{key}\"` takes {expected}");
    Ok(())
}

/// Checks the string attributes in `set` that refer to the parameters of `signature`, or to other functions.
pub(crate) fn check_references(
    ctx: &Context,
    module: &Module,
    set: AttrSet,
    signature: Signature,
    convention: CallConv,
) -> RuleResult {
    let is_lax = || ctx.dialect.accepts(Feature::LaxFunctionAttribute);
    for (key, value) in list_strings(ctx, module, set) {
        match key {
            b"modular-format" => {
                let text = String::from_utf8_lossy(value);
                let parts: Vec<&str> = text.split(',').collect();
                let parse_index =
                    |position: usize, max| parse_unsigned(parts[position]).filter(|&index| index as usize <= max);
                ensure!(
                    parts.len() >= 5
                        && parse_index(2, signature.params.len() + usize::from(signature.variadic))
                            .is_some_and(|index| index > 0 || ctx.dialect.accepts(Feature::FormatWithoutArguments)),
                    Attribute,
                    "`\"modular-format\"` takes a format type, the indices of the format and of the first argument, a function and a name"
                );
                let is_complete =
                    parse_index(1, signature.params.len()).is_some_and(|index| index > 0) && !parts[3..5].contains(&"");
                ensure!(
                    is_complete || is_lax(),
                    Attribute,
                    "`\"modular-format\"` needs the index of a parameter, from 1, and names that are not empty"
                );
            }
            b"alloc-variant-zeroed" => {
                let variant = module.find(ctx, &String::from_utf8_lossy(value)).and_then(|id| module.global(id));
                let Some((ty, function)) =
                    variant.and_then(|it| Some((it.ty, it.function().filter(|it| !it.is_broken)?)))
                else {
                    continue;
                };
                let [own_family, family] =
                    [set, function.attrs.function].map(|set| find_string(ctx, module, set, "alloc-family"));
                let kind = module.function_attr(ctx, function.attrs.function, AttrKind::AllocKind);
                ensure!(
                    own_family.is_none_or(|own| Some(own) == family)
                        && matches!(kind, Some(AttrValue::Args(bits, _)) if bits & 16 != 0)
                        && ctx.types.signature(ty) == Some(signature)
                        && (function.convention == convention || is_lax()),
                    Attribute,
                    "`\"alloc-variant-zeroed\"` names a function of the same type, convention and family whose `allockind` has `zeroed`"
                );
            }
            b"vector-function-abi-variant" => ensure!(
                is_vector_variant(&String::from_utf8_lossy(value), signature.params.len()),
                Attribute,
                "`\"vector-function-abi-variant\"` takes a name in the vector function ABI, with a token for each parameter"
            ),
            _ => {}
        }
    }
    Ok(())
}

/// Whether `name` has the form `_ZGV ISA MASK LENGTH PARAMETERS _ SCALAR [(VECTOR)]`, for `param_count` parameters.
fn is_vector_variant(name: &str, param_count: usize) -> bool {
    let count_params = || {
        let rest = name.strip_prefix("_ZGV")?;
        let (is_internal, rest) = rest.strip_prefix("_LLVM_").map_or((false, rest.get(1..)), |rest| (true, Some(rest)));
        let (tokens, target) = rest?.strip_prefix(['M', 'N'])?.split_once('_')?;
        let has_length = tokens.starts_with(|c| matches!(c, 'x' | '1'..='9'));
        let has_target = !target.is_empty() && !target.starts_with('(') && (!is_internal || target.contains('('));
        let is_known = tokens.get(1..)?.chars().all(|c| c.is_ascii_digit() || "vulRLUsna".contains(c));
        (has_length && has_target && is_known).then(|| tokens.matches(['v', 'u', 'l', 'R', 'L', 'U']).count())
    };
    count_params().is_some_and(|count| count > 0 && count == param_count)
}
