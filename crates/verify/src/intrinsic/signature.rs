//! Matching a function type against the signatures of an intrinsic.
//!
//! A signature is the results, `<-`, and the parameters, with commas between types. Each type is one of these patterns:
//!
//! | Pattern | Matches |
//! |---|---|
//! | `i32`, `<4 x float>`, … | that type |
//! | `SHAPE:ELEMENT` | an overloaded type: `any`, `vector` or `scalar`, of `any`, `int`, `float` or `ptr`. They count from 0 |
//! | `same:N`, `element:N` | overloaded type `N`, or its element |
//! | `wide:N`, `narrow:N`, `bits:N` | type `N` with elements of twice or half the width, or with integers of their width |
//! | `halves:N`, `quarters:N` | type `N` with each element split into two or four |
//! | `lanes:N:T` | `T`, in as many lanes as type `N` has |
//! | `part:N:COUNT` | one of `COUNT` equal parts of vector type `N` |
//! | `pointers:N` | a pointer for each lane of type `N`. It counts as an overloaded type |
//! | `...` | variadic arguments |
//!
//! `#` after a parameter means that its argument must be a literal, and `#LOW..HIGH` that it must be in that range.
//! `legacy.txt` has the signatures of earlier releases that LLVM upgrades, and that the generated tables lack.

use std::ops::Range;

use phiddle_ir::{Context, FloatKind, Intrinsic, IntrinsicSignature, Signature, Type, TypeId};
use phiddle_text::Printer;

/// An intrinsic with one of its signatures.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    pub name: &'static str,
    pub signature: IntrinsicSignature,
}

/// The prefixes that LLVM replaces in a name while reading.
const RENAMED_PREFIXES: [(&str, &str); 3] = [
    ("experimental.vector.reduce.v2.", "vector.reduce."),
    ("experimental.vector.", "vector."),
    ("experimental.step", "step"),
];

/// The signatures, in any version, for a name that may end in type suffixes. The current ones come first.
pub(super) fn find_candidates(name: &str) -> Vec<Candidate> {
    let renamed = RENAMED_PREFIXES.iter().find_map(|(old, new)| Some(format!("{new}{}", name.strip_prefix(old)?)));
    let name = renamed.as_deref().filter(|_| Intrinsic::find(name).is_none()).unwrap_or(name);
    let intrinsic = Intrinsic::find(name);
    let current = intrinsic
        .into_iter()
        .flat_map(|it| it.list_signatures().map(move |signature| Candidate { name: it.name, signature }));
    let legacy = include_str!("legacy.txt").lines().filter_map(|line| {
        let (stem, entry) = line.split_once(' ')?;
        let suffix = name.strip_prefix(stem)?;
        let (versions, patterns) = entry.split_once('~')?;
        let signature = IntrinsicSignature { patterns, is_legacy: true, versions };
        let is_named = match intrinsic {
            Some(intrinsic) => intrinsic.name == stem,
            None => suffix.is_empty() || suffix.starts_with('.') && signature.is_overloaded(),
        };
        is_named.then_some(Candidate { name: stem, signature })
    });
    current.chain(legacy).collect()
}

/// A pattern without what follows `#`, split at its colons.
fn split_pattern(pattern: &str) -> [&str; 3] {
    let mut words = pattern.split('#').next().unwrap_or_default().split(':');
    [(); 3].map(|()| words.next().unwrap_or_default())
}

fn is_overload(pattern: &str) -> bool {
    matches!(split_pattern(pattern)[0], "any" | "vector" | "scalar" | "pointers")
}

/// Whether the element type `part` is `whole` at `1 / divisor` of its width.
fn is_fraction(part: Type, whole: Type, divisor: u32) -> bool {
    match (part, whole) {
        (Type::Int(part), Type::Int(whole)) => part * divisor == whole,
        (Type::Float(part), Type::Float(whole)) => part != FloatKind::BFloat && part.bits() * divisor == whole.bits(),
        _ => false,
    }
}

fn matches_pattern(ctx: &Context, pattern: &str, ty: TypeId, overloads: &[TypeId]) -> bool {
    let (types, [kind, first, second]) = (&ctx.types, split_pattern(pattern));
    let other = first.parse().ok().and_then(|index: usize| overloads.get(index)).copied().unwrap_or(TypeId::UNKNOWN);
    let (scalar, lanes, other_scalar, other_lanes) =
        (types.scalar(ty), types.lanes(ty), types.scalar(other), types.lanes(other));
    let scale =
        |lanes: Option<(u32, bool)>, factor| lanes.map(|(len, scalable)| (u32::saturating_mul(len, factor), scalable));
    match kind {
        "any" | "vector" | "scalar" => {
            (kind == "any" || lanes.is_some() == (kind == "vector"))
                && matches!(
                    (first, types[scalar]),
                    ("any", _) | ("int", Type::Int(_)) | ("float", Type::Float(_)) | ("ptr", Type::Ptr(_))
                )
        }
        "same" => ty == other,
        "element" => other_lanes.is_some() && ty == other_scalar,
        "wide" => lanes == other_lanes && is_fraction(types[other_scalar], types[scalar], 2),
        "narrow" => lanes == other_lanes && is_fraction(types[scalar], types[other_scalar], 2),
        "halves" | "quarters" => {
            let factor = if kind == "halves" { 2 } else { 4 };
            lanes.is_some()
                && lanes == scale(other_lanes, factor)
                && is_fraction(types[scalar], types[other_scalar], factor)
        }
        "bits" => {
            lanes.is_some()
                && lanes == other_lanes
                && types.is_int(scalar)
                && types.int_bits(scalar) == types.scalar_bits(other_scalar)
        }
        "lanes" => lanes == other_lanes && Printer::type_text(ctx, scalar) == second,
        "pointers" => lanes.is_some() && lanes == other_lanes && types.is_ptr(scalar),
        "part" => lanes.is_some() && scalar == other_scalar && scale(lanes, second.parse().unwrap_or(1)) == other_lanes,
        exact => Printer::type_text(ctx, ty) == exact,
    }
}

impl Candidate {
    /// The patterns of the results and of the parameters, with any `...`.
    fn split_lists(&self) -> [impl Iterator<Item = &'static str> + Clone + use<>; 2] {
        let (results, params) = self.signature.patterns.split_once("<-").unwrap_or_default();
        [results, params].map(|list| list.split_terminator(','))
    }

    /// A bit for each of the first 64 parameters whose argument must be a literal.
    pub(super) fn get_immediate_mask(&self) -> u64 {
        let [_, params] = self.split_lists();
        params.take(64).enumerate().map(|(index, pattern)| u64::from(pattern.contains('#')) << index).sum()
    }

    /// The range that the literal argument at `index` must be in.
    pub(super) fn get_immediate_range(&self, index: usize) -> Option<Range<i64>> {
        let [_, mut params] = self.split_lists();
        let (low, high) = params.nth(index)?.split_once('#')?.1.split_once("..")?;
        Some(low.parse().ok()?..high.parse().ok()?)
    }

    pub(super) fn matches(&self, ctx: &Context, signature: Signature) -> bool {
        let (types, [results, params]) = (&ctx.types, self.split_lists());
        let params = params.filter(|&pattern| pattern != "...");
        let (result_count, param_types) = (results.clone().count(), &types.lists[signature.params]);
        let result_types = match (result_count, types[signature.result]) {
            (0, Type::Void) => &[][..],
            (1, _) => std::slice::from_ref(&signature.result),
            (2.., Type::Struct { .. } | Type::Named(_)) => types.contained(signature.result),
            _ => return false,
        };
        let is_variadic = self.signature.patterns.ends_with("...");
        if (result_types.len(), param_types.len(), signature.variadic)
            != (result_count, params.clone().count(), is_variadic)
        {
            return false;
        }
        let pairs: Vec<(&str, &TypeId)> = results.zip(result_types).chain(params.zip(param_types)).collect();
        let overloads: Vec<TypeId> = pairs.iter().filter(|pair| is_overload(pair.0)).map(|pair| *pair.1).collect();
        pairs.iter().all(|&(pattern, &ty)| matches_pattern(ctx, pattern, ty, &overloads))
    }

    /// The signature for people, with a letter for each overloaded type.
    pub(super) fn describe(&self) -> String {
        let (mut clauses, get_letter) = (Vec::new(), |index: usize| char::from(b"TUVWXYZABCDEFG"[index % 14]));
        let mut spell = |pattern: &str| {
            let [kind, first, second] = split_pattern(pattern);
            let other = get_letter(first.parse().unwrap_or(0));
            let meaning = match (kind, first) {
                ("same", _) => return other.to_string(),
                ("lanes", _) => return format!("{second} per lane of {other}"),
                ("pointers", _) => format!("a pointer per lane of `{other}`"),
                ("vector", "any") => "a vector".into(),
                ("vector", _) => format!("a vector of `{first}`"),
                ("any" | "scalar", "int") => "an integer type".into(),
                ("any" | "scalar", "float") => "a floating-point type".into(),
                ("any" | "scalar", "ptr") => "a pointer".into(),
                ("any" | "scalar", _) => "any type".into(),
                (exact, "") => return exact.into(),
                _ => return format!("{kind} of {other}"),
            };
            let letter = get_letter(clauses.len());
            clauses.push(format!(", `{letter}` {meaning}"));
            letter.to_string()
        };
        let [results, params] = self.split_lists().map(|list| list.map(&mut spell).collect::<Vec<_>>());
        let result = match &results[..] {
            [] => "void".into(),
            [only] => only.clone(),
            fields => format!("{{ {} }}", fields.join(", ")),
        };
        format!("`{result} ({})`{}", params.join(", "), clauses.concat().replacen(", ", ", with ", 1))
    }
}
