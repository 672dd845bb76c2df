//! The names that debug information may use for numbers.

use phiddle_ir::Vocabulary;

/// For each prefix, the names that follow it: those of DWARF 5 and its vendors, and LLVM's own.
const NAMES: &str = include_str!("dwarf.txt");

/// Every name of a vocabulary.
pub(crate) fn names(vocabulary: Vocabulary) -> impl Iterator<Item = String> {
    let (prefix, rest) = parts(vocabulary);
    rest.map(move |name| format!("{prefix}{name}"))
}

/// Whether a vocabulary has this name.
pub(crate) fn has(vocabulary: Vocabulary, word: &[u8]) -> bool {
    let (prefix, mut rest) = parts(vocabulary);
    word.strip_prefix(prefix.as_bytes()).is_some_and(|word| rest.any(|name| name.as_bytes() == word))
}

fn parts(vocabulary: Vocabulary) -> (&'static str, impl Iterator<Item = &'static str>) {
    let listed = |prefix| (prefix, NAMES.split_once(&format!("{prefix}:")).map_or("", |found| found.1));
    let (prefix, names) = match vocabulary {
        Vocabulary::Tag => listed("DW_TAG_"),
        Vocabulary::Encoding => listed("DW_ATE_"),
        Vocabulary::Language => listed("DW_LANG_"),
        Vocabulary::LanguageName => listed("DW_LNAME_"),
        Vocabulary::LanguageDialect => ("DW_LLVM_LANG_DIALECT_", "simt tile"),
        Vocabulary::Convention => listed("DW_CC_"),
        Vocabulary::Virtuality => listed("DW_VIRTUALITY_"),
        Vocabulary::MacroKind => listed("DW_MACINFO_"),
        Vocabulary::EnumKind => listed("DW_APPLE_ENUM_KIND_"),
        Vocabulary::Operation => listed("DW_OP_"),
        Vocabulary::ChecksumKind => listed("CSK_"),
        Vocabulary::Flag => listed("DIFlag"),
        Vocabulary::SubprogramFlag => listed("DISPFlag"),
        Vocabulary::EmissionKind => ("", "NoDebug FullDebug LineTablesOnly DebugDirectivesOnly"),
        Vocabulary::NameTableKind => ("", "Default GNU Apple None"),
        Vocabulary::FixedPointKind => ("", "Binary Decimal Rational"),
    };
    (prefix, names.split_ascii_whitespace().take_while(|name| !name.ends_with(':')))
}
