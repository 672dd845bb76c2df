//! LLVM's intrinsics: the names, signatures and attributes of every supported version.
//!
//! `tools/intrinsics.py` generates the two tables. Each has rows sorted by name, an empty line, and then definitions,
//! which the rows refer to by index. A row is the name without `llvm.`, the index of its attributes, and its signatures.
//! A signature is `=INDEX`, or `~INDEX` if LLVM upgrades it while reading, after the versions that accept it, joined by
//! `+`, unless all do. Attributes are those of the function, the result and each parameter, separated by `|`.

use std::sync::LazyLock;

use crate::{Attr, AttrKind, AttrList, AttrSet, AttrValue, Lists, LlvmVersion, Symbol, Symbols};

/// The first component of the name of a target intrinsic.
const TARGET_PREFIXES: &str = "aarch64 amdgcn arm avr bpf dx hexagon loongarch mips nvvm ppc r600 riscv s390 spv ve wasm \
                               x86 xcore";

struct Table {
    rows: Vec<&'static str>,
    definitions: Vec<&'static str>,
}

impl Table {
    fn parse(text: &'static str) -> Self {
        let mut lines = text.lines();
        Self { rows: lines.by_ref().take_while(|line| !line.is_empty()).collect(), definitions: lines.collect() }
    }

    fn get_definition(&self, index: &str) -> &'static str {
        index.parse().ok().and_then(|index: usize| self.definitions.get(index)).copied().unwrap_or_default()
    }
}

static GENERIC: LazyLock<Table> = LazyLock::new(|| Table::parse(include_str!("generic.txt")));
static TARGET: LazyLock<Table> =
    LazyLock::new(|| Table::parse(if crate::IS_FULL_BUILD { include_str!("target.txt") } else { "" }));

/// Whether `name`, given without `llvm.`, starts with the prefix of a target.
pub fn is_target_intrinsic(name: &[u8]) -> bool {
    let prefix = name.split(|&byte| byte == b'.').next();
    TARGET_PREFIXES.split(' ').any(|target| Some(target.as_bytes()) == prefix)
}

fn get_table(name: &str) -> &'static Table {
    if is_target_intrinsic(name.as_bytes()) { &TARGET } else { &GENERIC }
}

fn get_row_name(row: &'static str) -> &'static str {
    row.split(' ').next().unwrap_or_default()
}

/// A row of the tables.
#[derive(Clone, Copy)]
pub struct Intrinsic {
    /// The name, without `llvm.` and without type suffixes.
    pub name: &'static str,
    row: &'static str,
    table: &'static Table,
}

/// One of the types that an intrinsic may be called with.
#[derive(Clone, Copy)]
pub struct IntrinsicSignature {
    /// The type patterns: results, `<-`, parameters.
    pub patterns: &'static str,
    /// Whether LLVM upgrades a call of this type to the current signature.
    pub is_legacy: bool,
    /// The versions that accept it, joined by `+`; empty if all do.
    pub versions: &'static str,
}

impl IntrinsicSignature {
    /// Whether `version` accepts the signature.
    pub fn is_in(&self, version: LlvmVersion) -> bool {
        self.versions.is_empty() || self.versions.split('+').any(|name| name == version.name())
    }

    /// Whether the name may be followed by type suffixes.
    pub fn is_overloaded(&self) -> bool {
        self.patterns.contains(':')
    }
}

impl Intrinsic {
    /// The intrinsics whose name is `name` or a prefix of it that ends before a dot, the longest first.
    pub fn find_prefixes(name: &str) -> impl Iterator<Item = Intrinsic> {
        /// No name in the tables is as long.
        const MAX_NAME_LENGTH: usize = 200;
        let table = get_table(name);
        let ends = [name.len()].into_iter().chain(name.rmatch_indices('.').map(|dot| dot.0));
        ends.filter(|&end| end < MAX_NAME_LENGTH).filter_map(move |end| {
            let row = table.rows[table.rows.binary_search_by(|row| get_row_name(row).cmp(&name[..end])).ok()?];
            Some(Intrinsic { name: get_row_name(row), row, table })
        })
    }

    /// The intrinsic that `name`, given without `llvm.`, refers to in some version.
    pub fn find(name: &str) -> Option<Intrinsic> {
        let intrinsic = Self::find_prefixes(name).next()?;
        (intrinsic.name == name || intrinsic.list_signatures().any(|it| it.is_overloaded())).then_some(intrinsic)
    }

    /// The names in the table that `name` would be in.
    pub fn list_sibling_names(name: &str) -> impl Iterator<Item = &'static str> + use<> {
        get_table(name).rows.iter().copied().map(get_row_name)
    }

    /// Its signatures, the current ones first.
    pub fn list_signatures(self) -> impl Iterator<Item = IntrinsicSignature> {
        self.row.split(' ').skip(2).filter_map(move |entry| {
            let (versions, index) = entry.split_once(['=', '~'])?;
            let patterns = self.table.get_definition(index);
            Some(IntrinsicSignature { patterns, is_legacy: entry.contains('~'), versions })
        })
    }

    /// Its attributes, and the number of parameters that they are for.
    pub(crate) fn intern_attrs(
        self,
        symbols: &mut Symbols,
        sets: &mut Lists<Attr>,
        lists: &mut Lists<AttrSet>,
    ) -> (AttrList, usize) {
        let text = self.table.get_definition(self.row.split(' ').nth(1).unwrap_or_default());
        let mut intern_set = |words: &str| {
            let parse_attr = |word: &str| {
                let (name, argument) = word.split_at(word.find(['=', '(']).unwrap_or(word.len()));
                let value = match argument.strip_prefix('=') {
                    Some(meaning) => AttrValue::Args(meaning.parse().ok()?, Symbol::EMPTY),
                    None if argument.is_empty() => AttrValue::None,
                    None => AttrValue::Args(0, symbols.intern(argument.as_bytes())),
                };
                Some(Attr { kind: AttrKind::from_name(name.as_bytes())?, value })
            };
            let attrs: Vec<Attr> = words.split(' ').filter_map(parse_attr).collect();
            sets.intern(&attrs)
        };
        let sets: Vec<AttrSet> = text.split('|').map(&mut intern_set).collect();
        let [function, result, ref params @ ..] = sets[..] else { return Default::default() };
        (AttrList { function, result, params: lists.intern(params) }, params.len())
    }
}
