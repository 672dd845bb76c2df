//! The entries of a ThinLTO summary (LangRef, "ThinLTO Summary"). They are checked against a grammar, and kept as text.

use phiddle_ir::{Feature, Linkage, Span};
use rustc_hash::FxHashSet;

use super::{ParseResult, Parser};
use crate::{Code, Tok, list};

/// The grammar of a value.
#[derive(Clone, Copy)]
enum Grammar {
    Unsigned(u64),
    Text,
    /// The name of a global that is declared above.
    GlobalName,
    LinkageName,
    Words(&'static [&'static str]),
    /// `[low, high]`
    Range,
    /// `^N`, which is not looked up.
    ModuleReference,
    /// `^N` of another entry, after any `readonly` or `writeonly`.
    Reference,
    /// A reference, or else the other shape.
    ReferenceOr(&'static Grammar),
    /// `key: value`, for one of the keys.
    Keyed(&'static [(&'static str, Grammar)]),
    /// In parentheses: the required values in order, and then any number of the repeated one.
    Tuple(&'static [Grammar], Option<&'static Grammar>),
    /// In parentheses: one or more values.
    List(&'static Grammar),
}

use Grammar::*;

/// `Keyed`, from `key: shape` pairs.
macro_rules! keyed {
    ($($($key:ident)|+: $shape:expr),* $(,)?) => { Keyed(&[$($((stringify!($key), $shape)),+),*]) };
}

const U32: Grammar = Unsigned(u32::MAX as u64);
const U64: Grammar = Unsigned(u64::MAX);
const NULLABLE: Grammar = ReferenceOr(&Words(&["null"]));
const MODULE: Grammar = keyed!(module: ModuleReference);
const FLAGS: Grammar = keyed!(flags: List(&keyed!(
    linkage: LinkageName,
    visibility: Words(&["default", "hidden", "protected"]),
    importType: Words(&["definition", "declaration"]),
    notEligibleToImport | live | dsoLocal | canAutoHide | noRenameOnPromotion: U64,
)));
const OFFSET: Grammar = keyed!(offset: U64);
const VIRTUAL_FUNCTION: Grammar = keyed!(vFuncId: Tuple(&[ReferenceOr(&keyed!(guid: U64)), OFFSET], None));
const ALLOCATION_TYPE: Grammar = Words(&["none", "notcold", "cold", "hot"]);
const STACK_IDS: Grammar = keyed!(stackIds: Tuple(&[], Some(&U64)));
const CALLEE: Grammar = keyed!(callee: Reference);
const PARAM: [Grammar; 2] = [keyed!(param: U64), keyed!(offset: Range)];

const FUNCTION: Grammar = Tuple(
    &[MODULE, FLAGS, keyed!(insts: U32)],
    Some(&keyed!(
        funcFlags: List(&keyed!(
            readNone | readOnly | noRecurse | returnDoesNotAlias | noInline | alwaysInline | noUnwind | mayThrow
                | hasUnknownCall | mustBeUnreachable: U64
        )),
        calls: List(&Tuple(&[CALLEE], Some(&keyed!(
            hotness: Words(&["unknown", "cold", "none", "hot", "critical"]), relbf: U32, tail: U64
        )))),
        typeIdInfo: List(&keyed!(
            typeTests: List(&ReferenceOr(&U64)),
            typeTestAssumeVCalls | typeCheckedLoadVCalls: List(&VIRTUAL_FUNCTION),
            typeTestAssumeConstVCalls | typeCheckedLoadConstVCalls:
                List(&Tuple(&[VIRTUAL_FUNCTION], Some(&keyed!(args: List(&U64))))),
        )),
        refs: List(&Reference),
        params: List(&Tuple(&PARAM, Some(&keyed!(calls: List(&Tuple(&[CALLEE, PARAM[0], PARAM[1]], None)))))),
        allocs: List(&Tuple(&[
            keyed!(versions: List(&ALLOCATION_TYPE)),
            keyed!(memProf: List(&Tuple(&[keyed!(type: ALLOCATION_TYPE), STACK_IDS], None))),
        ], None)),
        callsites: List(&Tuple(&[keyed!(callee: NULLABLE), keyed!(clones: List(&U32)), STACK_IDS], None)),
    )),
);

const VARIABLE: Grammar = Tuple(
    &[MODULE, FLAGS, keyed!(varFlags: List(&keyed!(readonly | writeonly | constant | vcall_visibility: U64)))],
    Some(&keyed!(vTableFuncs: List(&Tuple(&[keyed!(virtFunc: Reference), OFFSET], None)), refs: List(&Reference))),
);

const TYPE_TEST_RESOLUTION: Grammar = Tuple(
    &[
        keyed!(kind: Words(&["unknown", "unsat", "byteArray", "inline", "single", "allOnes"])),
        keyed!(sizeM1BitWidth: U32),
    ],
    Some(&keyed!(alignLog2 | sizeM1 | inlineBits: U64, bitMask: U32)),
);

const DEVIRTUALIZATION: Grammar = Tuple(
    &[keyed!(kind: Words(&["indir", "singleImpl", "branchFunnel"]))],
    Some(&keyed!(singleImplName: Text, resByArg: List(&keyed!(
        args: List(&U64),
        byArg: Tuple(
            &[keyed!(kind: Words(&["indir", "uniformRetVal", "uniqueRetVal", "virtualConstProp"]))],
            Some(&keyed!(info: U64, byte | bit: U32)),
        ),
    )))),
);

const ENTRY: Grammar = keyed!(
    gv: Tuple(&[keyed!(name: GlobalName, guid: U64)], Some(&keyed!(summaries: List(&keyed!(
        function: FUNCTION, variable: VARIABLE, alias: Tuple(&[MODULE, FLAGS, keyed!(aliasee: NULLABLE)], None)
    ))))),
    module: Tuple(&[keyed!(path: Text), keyed!(hash: Tuple(&[U32; 5], None))], None),
    typeid: Tuple(&[keyed!(name: Text), keyed!(summary: Tuple(
        &[keyed!(typeTestRes: TYPE_TEST_RESOLUTION)],
        Some(&keyed!(wpdResolutions: List(&Tuple(&[OFFSET, keyed!(wpdRes: DEVIRTUALIZATION)], None)))),
    ))], None),
    typeidCompatibleVTable: Tuple(&[keyed!(name: Text), keyed!(summary: List(&Tuple(&[OFFSET, Reference], None)))], None),
    flags | blockcount: U64,
);

/// The `^N` that are defined and used.
#[derive(Default)]
pub(super) struct SummaryIds {
    defined: FxHashSet<u64>,
    used: Vec<(u64, Span)>,
}

impl Parser<'_> {
    pub(super) fn parse_summary_entry(&mut self) -> ParseResult<()> {
        let start = self.start();
        if !self.ahead().nth(1).is_some_and(|key| *key.content(self.text) == *b"module") {
            self.summary.defined.insert(self.token.value);
        }
        self.bump();
        self.expect(Tok::Equal)?;
        self.parse_shape(ENTRY)?;
        self.info.summary.push(self.ctx.symbols.intern(&self.text[self.since(start).range()]));
        Ok(())
    }

    pub(super) fn check_summary_references(&mut self) {
        if let Some(&(id, span)) = self.summary.used.iter().find(|used| !self.summary.defined.contains(&used.0)) {
            self.report(Code::Summary, span, format!("no summary of a global or a type is numbered `^{id}`"));
        }
    }

    fn parse_shape(&mut self, shape: Grammar) -> ParseResult<()> {
        let span = self.token.span;
        match shape {
            Unsigned(max) => drop(self.unsigned(max)?),
            Text => drop(self.string()?),
            GlobalName => {
                let name = self.string_symbol()?;
                if self.names.global(name.into()).is_none_or(|id| self.module.global(id).is_none()) {
                    self.error(Code::Summary, span, format!("no global above is named {}", self.quote(span)));
                }
            }
            LinkageName => drop(self.eat_keyword(Linkage::from_name).ok_or_else(|| self.expected("a linkage"))?),
            Words(words) => drop(self.choice(words)?),
            Range => {
                self.expect(Tok::LBracket)?;
                self.signed_pair()?;
                self.expect(Tok::RBracket)?;
            }
            ReferenceOr(&other) if !self.at(Tok::SummaryId) => self.parse_shape(other)?,
            ModuleReference | Reference | ReferenceOr(_) => {
                if !matches!(shape, ModuleReference) {
                    let _has_access_flag = self.eat_word("readonly") || self.eat_word("writeonly");
                    self.summary.used.extend(self.at(Tok::SummaryId).then_some((self.token.value, self.token.span)));
                }
                if !self.eat(Tok::SummaryId) {
                    return Err(self.expected("a summary entry, such as `^0`"));
                }
            }
            Keyed(entries) => {
                let Some(&(key, value)) = entries.iter().find(|entry| self.eat_key(&[entry.0]).is_some()) else {
                    return Err(self.expected(&list(entries.iter().map(|entry| format!("{}:", entry.0)), "or")));
                };
                if key == "noRenameOnPromotion" {
                    self.record_feature(Feature::SummaryRenameFlag, span, None);
                }
                self.parse_shape(value)?;
            }
            List(element) => self.parse_tuple(std::slice::from_ref(element), Some(element))?,
            Tuple(required, repeated) => self.parse_tuple(required, repeated)?,
        }
        Ok(())
    }

    fn parse_tuple(&mut self, required: &[Grammar], repeated: Option<&Grammar>) -> ParseResult<()> {
        self.expect(Tok::LParen)?;
        for (index, &shape) in required.iter().chain(repeated.into_iter().cycle()).enumerate() {
            if index >= required.len() && self.at(Tok::RParen) {
                break;
            }
            if index > 0 {
                self.expect(Tok::Comma)?;
            }
            self.parse_shape(shape)?;
        }
        self.expect(Tok::RParen)
    }
}
