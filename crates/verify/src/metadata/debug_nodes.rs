//! The rules for one node of debug information (LangRef, "Specialized Metadata Nodes").

use std::sync::LazyLock;

use phiddle_ir::{Feature, FieldType, Md, MdKind, MdKind::*};
use phiddle_text::typing::RuleResult;

use super::debug_fields::DebugNode;
use super::expression;

/// A set of node kinds.
#[derive(Clone, Copy)]
pub(super) struct KindSet(u64);

impl KindSet {
    const fn of(mut kinds: &[MdKind]) -> Self {
        let mut bits = 0;
        while let [kind, rest @ ..] = kinds {
            (bits, kinds) = (bits | 1 << *kind as u8, rest);
        }
        Self(bits)
    }

    const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn contains(self, kind: MdKind) -> bool {
        self.0 & 1 << kind as u8 != 0
    }
}

const TYPES: KindSet =
    KindSet::of(&[BasicType, DerivedType, CompositeType, SubroutineType, StringType, SubrangeType, FixedPointType]);
pub(super) const LOCAL_SCOPES: KindSet = KindSet::of(&[Subprogram, LexicalBlock, LexicalBlockFile]);
const SCOPES: KindSet =
    TYPES.union(LOCAL_SCOPES).union(KindSet::of(&[File, CompileUnit, Namespace, Module, CommonBlock]));
/// In such a set, `Operand` stands for a constant.
const CONSTANT: KindSet = KindSet::of(&[Operand]);
const COMPUTED: KindSet = KindSet::of(&[LocalVariable, GlobalVariable, Expression]);
const TEMPLATE_PARAMETERS: KindSet = KindSet::of(&[TemplateTypeParameter, TemplateValueParameter]);
/// The kinds that have a DWARF tag.
const TAGGED: KindSet = KindSet(
    !KindSet::of(&[
        Operand,
        Tuple,
        Expression,
        ArgList,
        AssignId,
        Location,
        Macro,
        MacroFile,
        GlobalVariableExpression,
    ])
    .0,
);

/// What a field may hold besides `null` and a number, and for a list what its elements may be.
fn get_field_rule(kind: MdKind, field: &str) -> Option<FieldRule> {
    let list_of = |elements| Some((KindSet::of(&[Tuple]), Some(elements)));
    let allowed = match (kind, field) {
        (Module | CommonBlock | ImportedEntity | LexicalBlock | LexicalBlockFile, "file") => return None,
        (_, "file") => KindSet::of(&[File]),
        (Location | LocalVariable | Label | LexicalBlock | LexicalBlockFile, "scope") => LOCAL_SCOPES,
        (Module, "scope") | (Macro | MacroFile, "type") | (ImportedEntity, "elements") => return None,
        (_, "scope") => SCOPES,
        (Location, "inlinedAt") => KindSet::of(&[Location]),
        (Subprogram, "type") => KindSet::of(&[SubroutineType]),
        (Subprogram, "unit") => KindSet::of(&[CompileUnit]),
        (Subprogram, "declaration") => KindSet::of(&[Subprogram]),
        (GlobalVariable, "declaration") | (CompositeType, "discriminator") => KindSet::of(&[DerivedType]),
        (CommonBlock, "declaration") => KindSet::of(&[GlobalVariable]),
        (LocalVariable, "type") => KindSet(TYPES.0 & !KindSet::of(&[SubroutineType]).0),
        (_, "type" | "baseType" | "containingType" | "vtableHolder") => TYPES,
        (ImportedEntity, "entity") => TAGGED,
        (BasicType | FixedPointType, "size") => CONSTANT,
        (DerivedType | CompositeType | SubrangeType, "size") | (Subrange, _) | (SubrangeType, "stride" | "bias") => {
            COMPUTED.union(CONSTANT)
        }
        (SubrangeType, "lowerBound" | "upperBound") => COMPUTED.union(CONSTANT).union(KindSet::of(&[DerivedType])),
        (GenericSubrange, _) => COMPUTED,
        (GlobalVariableExpression, "var") => KindSet::of(&[GlobalVariable]),
        (GlobalVariableExpression, "expr") => KindSet::of(&[Expression]),
        (_, "elements") => return list_of(KindSet(u64::MAX)),
        (Subprogram | CompositeType, "templateParams") => return list_of(TEMPLATE_PARAMETERS),
        (_, "types" | "thrownTypes") => return list_of(TYPES),
        (_, "retainedNodes") => {
            return list_of(TYPES.union(KindSet::of(&[
                LocalVariable,
                Label,
                ImportedEntity,
                GlobalVariableExpression,
            ])));
        }
        (_, "nodes" | "macros") => return list_of(KindSet::of(&[Macro, MacroFile])),
        (_, "enums") => return list_of(KindSet::of(&[CompositeType])),
        (_, "retainedTypes") => return list_of(TYPES.union(KindSet::of(&[Subprogram]))),
        (_, "globals") => return list_of(KindSet::of(&[GlobalVariableExpression])),
        (_, "imports") => return list_of(KindSet::of(&[ImportedEntity])),
        _ => return None,
    };
    Some((allowed, None))
}

/// The kinds that a field may hold, and, for a list, the kinds of its elements.
type FieldRule = (KindSet, Option<KindSet>);

/// [`get_field_rule`] by kind and field index, since a large module has a million fields.
static FIELD_RULES: LazyLock<Vec<Vec<Option<FieldRule>>>> = LazyLock::new(|| {
    let get_rules = |&kind: &MdKind| {
        let get_rule =
            |spec: &phiddle_ir::FieldSpec| get_field_rule(kind, spec.name).filter(|_| spec.ty != FieldType::String);
        kind.fields().iter().map(get_rule).collect()
    };
    MdKind::ALL.iter().map(get_rules).collect()
});

impl DebugNode<'_> {
    fn check_fields(self) -> RuleResult {
        let (metadata, kind) = (&self.nodes.0.metadata, self.get_kind());
        let is_in = |kinds: KindSet, value| match value {
            Md::Node(node) => kinds.contains(metadata[node].kind) || metadata[node].kind <= Invalid,
            Md::Const(_) => kinds.contains(Operand),
            Md::String(_) => kinds.0 == u64::MAX,
            _ => true,
        };
        let rules = &FIELD_RULES[kind as usize];
        for field in metadata.fields(self.id) {
            let Some(&Some((allowed, elements))) = rules.get(usize::from(field.key)) else { continue };
            if elements.is_none() && is_in(allowed, field.value()) {
                continue;
            }
            let name = kind.fields()[usize::from(field.key)].name;
            let is_unchecked = || {
                kind == SubrangeType
                    && matches!(name, "scope" | "file")
                    && self.nodes.0.dialect.accepts(Feature::LaxDebugInfo)
            };
            ensure!(
                is_in(allowed, field.value()) || is_unchecked(),
                DebugInfo,
                "`{name}:` of a `!{kind}` cannot be that kind of metadata"
            );
            if let (Some(allowed), Md::Node(list)) = (elements, field.value()) {
                let is_valid = |element| is_in(allowed, element) && (element != Md::Null || name == "types");
                ensure!(
                    metadata.elements(list).all(is_valid),
                    DebugInfo,
                    "`{name}:` of a `!{kind}` lists `null`, or metadata of a wrong kind"
                );
            }
        }
        Ok(())
    }

    fn require(self, holds: bool, expected: &str) -> RuleResult {
        ensure!(holds, DebugInfo, "this `!{}` needs {expected}", self.get_kind());
        Ok(())
    }

    fn require_tag(self, is_allowed: impl Fn(&str) -> bool) -> RuleResult {
        let tag = self.get_tag();
        ensure!(
            tag.is_empty() || is_allowed(tag),
            DebugInfo,
            "a `!{}` cannot have the tag `DW_TAG_{tag}`",
            self.get_kind()
        );
        Ok(())
    }

    fn check_reference_flags(self) -> RuleResult {
        let has_both =
            |first, second, bit| self.has_flag("flags", first, bit) && self.has_flag("flags", second, bit + 1);
        let has_conflict = has_both("DIFlagLValueReference", "DIFlagRValueReference", 13)
            || has_both("DIFlagTypePassByValue", "DIFlagTypePassByReference", 22);
        self.require(!has_conflict, "flags that do not contradict each other")
    }

    /// Checks the node, whose direct operands could be read.
    pub fn check(self) -> RuleResult {
        self.check_fields()?;
        let has_line_without_file = || self.is_nonzero("line") && !self.has("file");
        match self.get_kind() {
            Location | LexicalBlock | LexicalBlockFile => {
                let is_declaration = |scope: Self| scope.get_kind() == Subprogram && !scope.is_definition();
                self.require(!self.get_node("scope").is_some_and(is_declaration), "a scope that is a definition")?;
                self.require(
                    self.get_kind() != LexicalBlock || self.is_nonzero("line") || !self.is_nonzero("column"),
                    "a line beside its column",
                )
            }
            Generic => self.require_tag(|tag| tag != "null"),
            Subrange | GenericSubrange => {
                self.require(!self.has("count") || !self.has("upperBound"), "`count:` or `upperBound:`, not both")?;
                self.require(
                    self.get_kind() == Subrange || self.has("lowerBound") && self.has("stride"),
                    "`lowerBound:` and `stride:`",
                )
            }
            BasicType => self.require_tag(|tag| matches!(tag, "base_type" | "unspecified_type" | "string_type")),
            FixedPointType => {
                self.require_tag(|tag| tag == "base_type")?;
                self.require(
                    self.get_text("encoding").ends_with(b"signed_fixed")
                        || matches!(self.get_number("encoding"), 13 | 14),
                    "a fixed-point encoding",
                )?;
                let is_rational = self.get_text("kind") == b"Rational" || self.get_number("kind") == 2;
                let unused: &[&str] = if is_rational { &["factor"] } else { &["numerator", "denominator"] };
                let is_zero = |field: &&str| !self.is_nonzero(field) || self.get_text(field) == b"0";
                self.require(unused.iter().all(is_zero), "a factor or a fraction, as its kind says")
            }
            StringType => self.require_tag(|tag| tag == "string_type"),
            DerivedType => self.check_derived_type(),
            CompositeType => self.check_composite_type(),
            SubroutineType => self.check_reference_flags(),
            File => {
                let digit_count = match self.get_text("checksumkind") {
                    b"" => return Ok(()),
                    b"CSK_MD5" => 32,
                    b"CSK_SHA1" => 40,
                    _ => 64,
                };
                let checksum = self.get_text("checksum");
                self.require(
                    checksum.len() == digit_count && checksum.iter().all(u8::is_ascii_hexdigit),
                    "as many hexadecimal digits as its kind of checksum has",
                )
            }
            CompileUnit => self.check_compile_unit(),
            Subprogram => {
                self.require(!has_line_without_file(), "a file beside its line")?;
                self.check_subprogram()
            }
            Macro => {
                let is_definition = matches!(self.get_text("type"), b"DW_MACINFO_define" | b"DW_MACINFO_undef")
                    || matches!(self.get_number("type"), 1 | 2);
                self.require(
                    is_definition && !self.get_text("name").is_empty(),
                    "a name, and the type `DW_MACINFO_define` or `DW_MACINFO_undef`",
                )
            }
            MacroFile => self.require(
                !self.has("type") || self.get_text("type") == b"DW_MACINFO_start_file" || self.get_number("type") == 3,
                "the type `DW_MACINFO_start_file`",
            ),
            Module => self.require(!self.get_text("name").is_empty(), "a name"),
            TemplateValueParameter => {
                self.require_tag(|tag| tag == "template_value_parameter" || tag.starts_with("GNU_template_"))
            }
            GlobalVariable => self.require(self.has("type") || !self.is_definition(), "a type"),
            GlobalVariableExpression => {
                self.require(self.has("var"), "a variable")?;
                self.get_node("var")
                    .zip(self.get_node("expr"))
                    .map_or(Ok(()), |(variable, it)| expression::check_fragment(variable, it.id))
            }
            ImportedEntity => self.require_tag(|tag| matches!(tag, "imported_module" | "imported_declaration")),
            Expression => expression::check_operations(self.nodes, self.id),
            _ => Ok(()),
        }
    }

    fn check_derived_type(self) -> RuleResult {
        let (tag, extra) = (self.get_tag(), self.get_node("extraData"));
        let is_pointer = matches!(tag, "pointer_type" | "reference_type" | "rvalue_reference_type");
        self.require_tag(|tag| match tag {
            "member" | "typedef" | "const_type" | "volatile_type" | "restrict_type" | "atomic_type"
            | "immutable_type" => true,
            "inheritance" | "ptr_to_member_type" | "friend" | "set_type" | "template_alias" | "LLVM_ptrauth_type" => {
                true
            }
            "variable" => self.has_flag("flags", "DIFlagStaticMember", 12),
            _ => is_pointer,
        })?;
        let is_extra_valid = match tag {
            "ptr_to_member_type" => extra.map_or(!self.has("extraData"), |ty| TYPES.contains(ty.get_kind())),
            "template_alias" => extra.map_or(!self.has("extraData"), |list| list.get_kind() == Tuple),
            "member" | "inheritance" | "variable" => extra.is_none_or(|extra| {
                extra.get_kind() == ObjCProperty
                    || extra.get_kind() == Tuple && matches!(self.nodes.list(extra.id)[..], [Md::Const(_)])
            }),
            _ => true,
        };
        self.require(is_extra_valid, "the kind of `extraData:` that its tag has")?;
        let is_ordinal = |base: Self| match base.get_kind() {
            BasicType => {
                let encoding = base.get_text("encoding").get(b"DW_ATE_".len()..).unwrap_or_default();
                matches!(encoding, b"signed" | b"unsigned" | b"signed_char" | b"unsigned_char" | b"boolean")
                    || matches!(base.get_number("encoding"), 2 | 5..=8)
            }
            kind => kind == SubrangeType || kind == CompositeType && base.get_tag() == "enumeration_type",
        };
        self.require(
            tag != "set_type" || self.get_node("baseType").is_none_or(is_ordinal),
            "an integer, subrange or enumeration as its base type",
        )?;
        self.require(
            is_pointer || !self.has("dwarfAddressSpace"),
            "to be a pointer or a reference to have `dwarfAddressSpace:`",
        )
    }

    fn check_composite_type(self) -> RuleResult {
        let tag = self.get_tag();
        self.require_tag(|tag| {
            matches!(
                tag,
                "array_type"
                    | "structure_type"
                    | "union_type"
                    | "enumeration_type"
                    | "class_type"
                    | "variant_part"
                    | "variant"
                    | "namelist"
            )
        })?;
        self.check_reference_flags()?;
        self.require(
            !self.has_flag("flags", "DIFlagReservedBit4", 4),
            "flags without the removed `DIFlagBlockByrefStruct`",
        )?;
        if self.has_flag("flags", "DIFlagVector", 11) {
            let kinds: Vec<_> = self.list_elements("elements").map(Self::get_kind).collect();
            self.require(
                matches!(kinds[..], [Subrange | SubrangeType]),
                "one subrange as its elements, being a vector",
            )?;
        }
        self.require(
            tag == "variant_part" || !self.has("discriminator"),
            "to be a variant part to have `discriminator:`",
        )?;
        if tag == "array_type" {
            return self.require(self.has("baseType"), "a base type, being an array");
        }
        let has_array_field = ["dataLocation", "associated", "allocated", "rank"].iter().any(|field| self.has(field));
        self.require(!has_array_field, "to be an array to have `dataLocation:`, `associated:`, `allocated:` or `rank:`")
    }

    fn check_compile_unit(self) -> RuleResult {
        self.require(
            self.get_node("file").is_none_or(|file| !file.get_text("filename").is_empty()),
            "a file with a name",
        )?;
        self.require(
            self.list_elements("enums").all(|ty| ty.get_tag() == "enumeration_type"),
            "only enumerations in `enums:`",
        )?;
        let is_definition = |retained: Self| retained.get_kind() == Subprogram && retained.is_definition();
        self.require(
            !self.list_elements("retainedTypes").any(is_definition),
            "no function definition in `retainedTypes:`",
        )?;
        let is_local =
            |entity: Self| entity.get_node("scope").is_some_and(|scope| LOCAL_SCOPES.contains(scope.get_kind()));
        let variables = self.list_elements("globals").filter_map(|global| global.get_node("var"));
        let has_local = variables.chain(self.list_elements("imports")).chain(self.list_elements("enums")).any(is_local);
        self.require(
            !has_local || self.nodes.0.dialect.accepts(Feature::LaxDebugInfo),
            "lists without function-local entities",
        )
    }

    fn check_subprogram(self) -> RuleResult {
        let dialect = &self.nodes.0.dialect;
        self.require(
            self.get_node("declaration").is_none_or(|it| !it.is_definition()),
            "a `declaration:` that is not a definition",
        )?;
        let mut arguments = rustc_hash::FxHashMap::default();
        for retained in self.list_elements("retainedNodes") {
            let entity = retained.get_node("var").unwrap_or(retained);
            let is_global = entity.get_kind() == GlobalVariable;
            self.require(
                !is_global || dialect.accepts(Feature::RetainedGlobalOrType),
                "no global variable in `retainedNodes:`",
            )?;
            self.require(
                !TYPES.contains(entity.get_kind()) || dialect.accepts(Feature::RetainedGlobalOrType),
                "no type in `retainedNodes:`",
            )?;
            let owner = entity.get_node("scope").and_then(Self::find_subprogram);
            self.require(owner.is_some_and(|owner| owner.id == self.id), "only its own locals in `retainedNodes:`")?;
            let is_repeated = entity.is_nonzero("arg")
                && *arguments.entry(entity.get_number("arg")).or_insert(entity.id) != entity.id;
            self.require(
                !is_repeated || dialect.accepts(Feature::LaxDebugInfo),
                "one variable for each `arg:` in `retainedNodes:`",
            )?;
        }
        self.check_reference_flags()?;
        if self.is_definition() {
            return self.require(self.has("unit"), "`unit:`, being a definition");
        }
        let has_definition_field =
            self.has("unit") || self.has("declaration") || self.has_flag("flags", "DIFlagAllCallsDescribed", 29);
        self.require(
            !has_definition_field,
            "to be a definition to have `unit:`, `declaration:` or `DIFlagAllCallsDescribed`",
        )
    }
}
