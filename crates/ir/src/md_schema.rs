//! The kinds of metadata node, and the fields of each (LangRef, "Specialized Metadata Nodes").

use crate::keywords;

/// A family of names that a field may take instead of a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Vocabulary {
    Tag,
    Encoding,
    Language,
    LanguageName,
    LanguageDialect,
    Convention,
    Virtuality,
    MacroKind,
    EnumKind,
    Operation,
    EmissionKind,
    NameTableKind,
    FixedPointKind,
    ChecksumKind,
    Flag,
    SubprogramFlag,
}

/// What a field may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldType {
    /// Any metadata, or `null`.
    Ref,
    /// Any metadata but `null`.
    NonNull,
    /// A string in quotes.
    String,
    /// A string that is not empty.
    NonEmpty,
    /// `true` or `false`.
    Bool,
    /// A number of at most this many bits.
    Unsigned(u32),
    /// A signed number of at most this many bits.
    Signed(u32),
    /// Any integer.
    Integer,
    /// A signed 64-bit number, or metadata.
    SignedOrRef,
    /// An unsigned 64-bit number, or metadata.
    UnsignedOrRef,
    /// A number from -1 up, or metadata.
    Count,
    /// A name, or a number up to this limit.
    Named(Vocabulary, u32),
    /// Names or numbers joined by `|`.
    Flags(Vocabulary),
    /// Metadata in braces.
    List,
}

/// A field of a specialised node.
#[derive(Clone, Copy, Debug)]
pub struct FieldSpec {
    /// Its name.
    pub name: &'static str,
    /// What it may hold.
    pub ty: FieldType,
    /// Whether it must be written.
    pub required: bool,
    pub(crate) name_hash: u64,
    /// The first eight bytes of the name and its colon, and the mask of those that exist.
    label_prefix: (u64, u64),
}

impl FieldSpec {
    const fn new(name: &'static str, ty: FieldType, required: bool) -> Self {
        let (mut prefix, mut mask, mut index) = ([0; 8], [0; 8], 0);
        while index < 8 && index <= name.len() {
            (prefix[index], mask[index]) = (if index < name.len() { name.as_bytes()[index] } else { b':' }, u8::MAX);
            index += 1;
        }
        let label_prefix = (u64::from_le_bytes(prefix), u64::from_le_bytes(mask));
        Self { name, ty, required, name_hash: hash_field_name(name), label_prefix }
    }

    /// Whether `text`, whose first eight bytes are `head`, starts with this field's name and a colon.
    #[inline]
    pub fn is_label_of(&self, head: [u8; 8], text: &[u8]) -> bool {
        u64::from_le_bytes(head) & self.label_prefix.1 == self.label_prefix.0
            && (self.name.len() < 8
                || text.strip_prefix(self.name.as_bytes()).is_some_and(|rest| rest.starts_with(b":")))
    }
}

/// FNV-1a. For a literal, it is folded at compile time, so finding a field by name compares one word.
#[inline(always)]
pub(crate) const fn hash_field_name(name: &str) -> u64 {
    let (mut hash, mut index) = (0xcbf2_9ce4_8422_2325_u64, 0);
    while index < name.len() {
        hash = (hash ^ name.as_bytes()[index] as u64).wrapping_mul(0x0100_0000_01b3);
        index += 1;
    }
    hash
}

macro_rules! schema {
    (@required !) => { true };
    (@required =) => { false };
    ($($(#[$doc:meta])* $variant:ident $text:literal { $($name:tt $mark:tt $ty:expr),* $(,)? })*) => {
        keywords! {
            /// The kind of a metadata node.
            pub enum MdKind { $($(#[$doc])* $variant = $text),* }
        }

        impl MdKind {
            /// The fields that a node of this kind may have, in the order in which LLVM prints them.
            pub fn fields(self) -> &'static [FieldSpec] {
                use FieldType::*;
                const FIELDS: &[&[FieldSpec]] =
                    &[$(&[$(FieldSpec::new(stringify!($name), $ty, schema!(@required $mark))),*]),*];
                FIELDS[self as usize]
            }
        }
    };
}

const U8: FieldType = FieldType::Unsigned(8);
const U16: FieldType = FieldType::Unsigned(16);
const U32: FieldType = FieldType::Unsigned(32);
const U64: FieldType = FieldType::Unsigned(64);
const TAG: FieldType = FieldType::Named(Vocabulary::Tag, 0xffff);
const ENCODING: FieldType = FieldType::Named(Vocabulary::Encoding, 0xff);
const LANGUAGE: FieldType = FieldType::Named(Vocabulary::Language, 0xffff);
const MACRO: FieldType = FieldType::Named(Vocabulary::MacroKind, 0xff);
const FLAGS: FieldType = FieldType::Flags(Vocabulary::Flag);

// `!` marks a field that is required, `=` one that is optional.
schema! {
    /// : used but not defined.
    Missing "<missing>" {}
    /// : its definition could not be read.
    Invalid "<invalid>" {}
    /// : a string that is passed as an operand.
    Operand "<operand>" {}
    Tuple "<tuple>" {}
    Expression "DIExpression" {}
    ArgList "DIArgList" {}
    AssignId "DIAssignID" {}
    Location "DILocation" {
        line = U32, column = U16, scope ! NonNull, inlinedAt = Ref, isImplicitCode = Bool, atomGroup = U64,
        atomRank = U8,
    }
    Generic "GenericDINode" { tag ! TAG, header = String, operands = List }
    Subrange "DISubrange" { count = Count, lowerBound = SignedOrRef, upperBound = SignedOrRef, stride = SignedOrRef }
    GenericSubrange "DIGenericSubrange" {
        count = SignedOrRef, lowerBound = SignedOrRef, upperBound = SignedOrRef, stride = SignedOrRef,
    }
    SubrangeType "DISubrangeType" {
        name = String, scope = Ref, file = Ref, line = U32, size = UnsignedOrRef, align = U32, flags = FLAGS,
        baseType = Ref, lowerBound = SignedOrRef, upperBound = SignedOrRef, stride = SignedOrRef, bias = SignedOrRef,
    }
    Enumerator "DIEnumerator" { name ! String, value ! Integer, isUnsigned = Bool }
    BasicType "DIBasicType" {
        tag = TAG, name = String, size = UnsignedOrRef, align = U32, dataSize = U32, encoding = ENCODING,
        num_extra_inhabitants = U32, flags = FLAGS, scope = Ref, file = Ref, line = U32,
    }
    FixedPointType "DIFixedPointType" {
        tag = TAG, name = String, size = UnsignedOrRef, align = U32, encoding = ENCODING, flags = FLAGS,
        kind = Named(Vocabulary::FixedPointKind, 2), factor = Signed(64), numerator = Integer, denominator = Integer,
        scope = Ref, file = Ref, line = U32,
    }
    StringType "DIStringType" {
        tag = TAG, name = String, stringLength = Ref, stringLengthExpression = Ref, stringLocationExpression = Ref,
        size = UnsignedOrRef, align = U32, encoding = ENCODING,
    }
    DerivedType "DIDerivedType" {
        tag ! TAG, name = String, scope = Ref, file = Ref, line = U32, baseType ! Ref, size = UnsignedOrRef,
        align = U32, offset = UnsignedOrRef, flags = FLAGS, extraData = Ref, dwarfAddressSpace = U32,
        annotations = Ref, ptrAuthKey = Unsigned(3), ptrAuthIsAddressDiscriminated = Bool,
        ptrAuthExtraDiscriminator = U16, ptrAuthIsaPointer = Bool, ptrAuthAuthenticatesNullValues = Bool,
    }
    CompositeType "DICompositeType" {
        tag ! TAG, name = String, scope = Ref, file = Ref, line = U32, baseType = Ref, size = UnsignedOrRef,
        align = U32, offset = UnsignedOrRef, num_extra_inhabitants = U32, flags = FLAGS, elements = Ref,
        runtimeLang = LANGUAGE, vtableHolder = Ref, templateParams = Ref, identifier = String, discriminator = Ref,
        dataLocation = Ref, associated = Ref, allocated = Ref, rank = SignedOrRef, annotations = Ref,
        specification = Ref, enumKind = Named(Vocabulary::EnumKind, 1), bitStride = Ref,
    }
    SubroutineType "DISubroutineType" { flags = FLAGS, cc = Named(Vocabulary::Convention, 0xff), types ! Ref }
    File "DIFile" {
        filename ! String, directory ! String, checksumkind = Named(Vocabulary::ChecksumKind, 0), checksum = String,
        source = String,
    }
    CompileUnit "DICompileUnit" {
        language = LANGUAGE, sourceLanguageName = Named(Vocabulary::LanguageName, 0xffff),
        sourceLanguageVersion = U32, file ! NonNull, producer = String, isOptimized = Bool, flags = String,
        runtimeVersion = U32, splitDebugFilename = String, emissionKind = Named(Vocabulary::EmissionKind, 3),
        enums = Ref, retainedTypes = Ref, globals = Ref, imports = Ref, macros = Ref, dwoId = U64,
        splitDebugInlining = Bool, debugInfoForProfiling = Bool, nameTableKind = Named(Vocabulary::NameTableKind, 3),
        rangesBaseAddress = Bool, sysroot = String, sdk = String, dialect = Named(Vocabulary::LanguageDialect, 2),
    }
    Subprogram "DISubprogram" {
        name = String, linkageName = String, scope = Ref, file = Ref, line = U32, type = Ref, scopeLine = U32,
        containingType = Ref, virtualIndex = U32, thisAdjustment = Signed(32), flags = FLAGS,
        spFlags = Flags(Vocabulary::SubprogramFlag), unit = Ref, templateParams = Ref, declaration = Ref,
        retainedNodes = Ref, thrownTypes = Ref, annotations = Ref, targetFuncName = String, keyInstructions = Bool,
        isLocal = Bool, isDefinition = Bool, isOptimized = Bool, virtuality = Named(Vocabulary::Virtuality, 2),
    }
    LexicalBlock "DILexicalBlock" { scope ! NonNull, file = Ref, line = U32, column = U16 }
    LexicalBlockFile "DILexicalBlockFile" { scope ! NonNull, file = Ref, discriminator ! U32 }
    CommonBlock "DICommonBlock" { scope ! Ref, declaration = Ref, name = String, file = Ref, line = U32 }
    Namespace "DINamespace" { name = String, scope ! Ref, exportSymbols = Bool }
    Macro "DIMacro" { type ! MACRO, line = U32, name ! String, value = String }
    MacroFile "DIMacroFile" { type = MACRO, line = U32, file ! Ref, nodes = Ref }
    Module "DIModule" {
        scope ! Ref, name ! String, configMacros = String, includePath = String, apinotes = String, file = Ref,
        line = U32, isDecl = Bool,
    }
    TemplateTypeParameter "DITemplateTypeParameter" { name = String, type ! Ref, defaulted = Bool }
    TemplateValueParameter "DITemplateValueParameter" {
        tag = TAG, name = String, type = Ref, defaulted = Bool, value ! Ref,
    }
    GlobalVariable "DIGlobalVariable" {
        name = NonEmpty, linkageName = String, scope = Ref, file = Ref, line = U32, type = Ref, isLocal = Bool,
        isDefinition = Bool, declaration = Ref, templateParams = Ref, align = U32, annotations = Ref,
    }
    LocalVariable "DILocalVariable" {
        name = String, arg = U16, scope ! NonNull, file = Ref, line = U32, type = Ref, flags = FLAGS, align = U32,
        annotations = Ref,
    }
    Label "DILabel" {
        scope ! NonNull, name ! String, file ! Ref, line ! U32, column = U16, isArtificial = Bool,
        coroSuspendIdx = U32,
    }
    GlobalVariableExpression "DIGlobalVariableExpression" { var ! Ref, expr ! Ref }
    ObjCProperty "DIObjCProperty" {
        name = String, file = Ref, line = U32, setter = String, getter = String, attributes = U32, type = Ref,
    }
    ImportedEntity "DIImportedEntity" {
        tag ! TAG, name = String, scope ! Ref, entity = Ref, file = Ref, line = U32, elements = Ref,
    }
}
