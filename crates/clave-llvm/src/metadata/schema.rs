//! The fields of each kind of specialized node.

use std::sync::LazyLock;

use super::dwarf::Family;

/// What a field holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Content {
    /// Any metadata, or `null`.
    Node,
    /// Any metadata.
    Present,
    String,
    /// A string that is not empty.
    Name,
    Bool,
    /// A number up to this limit.
    Unsigned(u64),
    /// A number with a sign.
    Signed,
    /// An integer of any size.
    Integer,
    /// An integer or any metadata.
    Bound,
    /// Like [`Bound`](Self::Bound), but not negative.
    Size,
    /// Like [`Bound`](Self::Bound), but at least -1.
    Count,
    Keyword(Family),
    /// Keywords with `|` between them.
    Set(Family),
    /// Metadata between braces.
    Operands,
}

pub(crate) struct Field {
    pub name: &'static str,
    pub content: Content,
    /// The number that it has when it is left out. Without one, being absent means something else
    /// than any number or string.
    pub default: Option<u64>,
}

pub(crate) struct Schema {
    pub kind: Kind,
    pub name: &'static str,
    /// The fields, in the order in which LLVM prints them.
    pub fields: Vec<Field>,
    /// A bit for each field that must be there.
    pub required: u64,
}

macro_rules! kinds {
    ($($kind:ident $name:literal $fields:literal)*) => {
        /// The kind of a node.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub(crate) enum Kind {
            $($kind,)*
            Tuple,
        }

        const KINDS: &[(Kind, &str, &str)] = &[$((Kind::$kind, $name, $fields)),*];
    };
}

// A field is `name`, which holds a node, or `name:content`. A leading `*` makes it required. The
// default is 0, or what follows `=`, where `none` says that there is none.
kinds! {
    Location "!DILocation" "line:u32=none column:u16 *scope:present inlinedAt isImplicitCode:bool atomGroup:u64 atomRank:u8"
    LocalVariable "!DILocalVariable"
        "name:string arg:u16 *scope:present file line:u32 type flags:flags align:u32 annotations"
    LexicalBlock "!DILexicalBlock" "*scope:present file line:u32 column:u16"
    Subprogram "!DISubprogram"
        "name:string linkageName:string scope file line:u32 type isLocal:bool isDefinition:bool scopeLine:u32 \
         containingType virtuality:virtuality virtualIndex:u32 thisAdjustment:signed flags:flags spFlags:spflags=none \
         isOptimized:bool unit templateParams declaration retainedNodes thrownTypes annotations targetFuncName:string \
         keyInstructions:bool"
    DerivedType "!DIDerivedType"
        "*tag:tag name:string scope file line:u32 *baseType size:size align:u32 offset:size flags:flags extraData \
         dwarfAddressSpace:u32=none annotations ptrAuthKey:u3=none ptrAuthIsAddressDiscriminated:bool \
         ptrAuthExtraDiscriminator:u16 ptrAuthIsaPointer:bool ptrAuthAuthenticatesNullValues:bool"
    LexicalBlockFile "!DILexicalBlockFile" "*scope:present file *discriminator:u32"
    SubroutineType "!DISubroutineType" "flags:flags cc:convention *types"
    CompositeType "!DICompositeType"
        "*tag:tag name:string scope file line:u32 baseType size:size align:u32 offset:size num_extra_inhabitants:u32 \
         flags:flags elements runtimeLang:language vtableHolder templateParams identifier:string discriminator \
         dataLocation associated allocated rank:bound annotations specification enumKind:enumkind=none bitStride"
    Expression "!DIExpression" ""
    GlobalVariable "!DIGlobalVariable"
        "name:name linkageName:string scope file line:u32 type isLocal:bool isDefinition:bool=1 declaration \
         templateParams align:u32 annotations"
    GlobalVariableExpression "!DIGlobalVariableExpression" "*var *expr"
    TemplateType "!DITemplateTypeParameter" "name:string *type defaulted:bool"
    TemplateValue "!DITemplateValueParameter" "tag:tag=48 name:string type defaulted:bool *value"
    AssignId "!DIAssignID" ""
    Namespace "!DINamespace" "name:string *scope exportSymbols:bool"
    Enumerator "!DIEnumerator" "*name:string *value:integer isUnsigned:bool"
    ImportedEntity "!DIImportedEntity" "*tag:tag name:string *scope entity file line:u32 elements"
    Subrange "!DISubrange" "count:count lowerBound:bound upperBound:bound stride:bound"
    GenericSubrange "!DIGenericSubrange" "count:bound lowerBound:bound upperBound:bound stride:bound"
    BasicType "!DIBasicType"
        "tag:tag=36 name:string scope file line:u32 size:size align:u32 dataSize:u32 encoding:encoding \
         num_extra_inhabitants:u32 flags:flags"
    FixedPointType "!DIFixedPointType"
        "tag:tag=36 name:string scope file line:u32 size:size align:u32 encoding:encoding flags:flags \
         kind:fixedpoint factor:signed numerator:integer denominator:integer"
    StringType "!DIStringType"
        "tag:tag=18 name:string stringLength stringLengthExpression stringLocationExpression size:size align:u32 \
         encoding:encoding"
    SubrangeType "!DISubrangeType"
        "name:string scope file line:u32 size:size align:u32 flags:flags baseType lowerBound:bound upperBound:bound \
         stride:bound bias:bound"
    File "!DIFile" "*filename:string *directory:string checksumkind:checksum checksum:string source:string=none"
    CompileUnit "!DICompileUnit"
        "language:language sourceLanguageName:languagename sourceLanguageVersion:u32 *file:present producer:string \
         isOptimized:bool flags:string runtimeVersion:u32 splitDebugFilename:string emissionKind:emission enums \
         retainedTypes globals imports macros dwoId:u64 splitDebugInlining:bool=1 debugInfoForProfiling:bool \
         nameTableKind:nametable rangesBaseAddress:bool sysroot:string sdk:string dialect:dialect"
    Label "!DILabel"
        "*scope:present *name:string *file *line:u32 column:u16 isArtificial:bool coroSuspendIdx:u32=none"
    CommonBlock "!DICommonBlock" "*scope declaration name:string file line:u32"
    Module "!DIModule"
        "*scope *name:string configMacros:string includePath:string apinotes:string file line:u32 isDecl:bool"
    Macro "!DIMacro" "*type:macro line:u32 *name:string value:string"
    MacroFile "!DIMacroFile" "type:macro=3 line:u32 *file nodes"
    Property "!DIObjCProperty" "name:string file line:u32 setter:string getter:string attributes:u32 type"
    Generic "!GenericDINode" "*tag:tag header:string operands:operands"
}

impl Kind {
    /// The kind that is written as `name`, with its sigil.
    pub fn named(name: &[u8]) -> Option<Self> {
        KINDS.iter().find(|row| row.1.as_bytes() == name).map(|row| row.0)
    }

    /// How it is written, with its sigil.
    pub fn name(self) -> &'static str {
        KINDS.get(self as usize).map_or("!{}", |row| row.1)
    }

    /// Its fields. A tuple and an expression have none.
    #[inline]
    pub fn fields(self) -> &'static [Field] {
        schemas().get(self as usize).map_or(&[], |schema| &schema.fields)
    }

    /// The position of the field called `name`.
    #[inline]
    pub fn field_index(self, name: &str) -> Option<usize> {
        self.fields().iter().position(|field| field.name == name)
    }

    /// Whether text must have the field at `index`.
    pub fn requires(self, index: usize) -> bool {
        schemas().get(self as usize).is_some_and(|schema| schema.required >> index & 1 == 1)
    }
}

/// The schemas, the most common first.
pub(crate) fn schemas() -> &'static [Schema] {
    static SCHEMAS: LazyLock<Vec<Schema>> = LazyLock::new(|| KINDS.iter().map(schema).collect());
    &SCHEMAS
}

fn schema(&(kind, name, fields): &(Kind, &'static str, &'static str)) -> Schema {
    let required = fields
        .split_whitespace()
        .enumerate()
        .map(|(index, text)| u64::from(text.starts_with('*')) << index);
    Schema {
        kind,
        name,
        fields: fields.split_whitespace().map(field).collect(),
        required: required.sum(),
    }
}

fn field(text: &'static str) -> Field {
    let text = text.trim_start_matches('*');
    let (text, default) = text.split_once('=').unwrap_or((text, "0"));
    let (name, content) = text.split_once(':').unwrap_or((text, "node"));
    let content = match content {
        "node" => Content::Node,
        "present" => Content::Present,
        "string" => Content::String,
        "name" => Content::Name,
        "bool" => Content::Bool,
        "u3" => Content::Unsigned(7),
        "u8" => Content::Unsigned(u8::MAX.into()),
        "u16" => Content::Unsigned(u16::MAX.into()),
        "u32" => Content::Unsigned(u32::MAX.into()),
        "u64" => Content::Unsigned(u64::MAX),
        "signed" => Content::Signed,
        "integer" => Content::Integer,
        "bound" => Content::Bound,
        "size" => Content::Size,
        "count" => Content::Count,
        "operands" => Content::Operands,
        "flags" => Content::Set(Family::Flag),
        "spflags" => Content::Set(Family::SubprogramFlag),
        "tag" => Content::Keyword(Family::Tag),
        "encoding" => Content::Keyword(Family::Encoding),
        "language" => Content::Keyword(Family::Language),
        "languagename" => Content::Keyword(Family::LanguageName),
        "dialect" => Content::Keyword(Family::Dialect),
        "convention" => Content::Keyword(Family::Convention),
        "virtuality" => Content::Keyword(Family::Virtuality),
        "macro" => Content::Keyword(Family::Macro),
        "enumkind" => Content::Keyword(Family::EnumKind),
        "emission" => Content::Keyword(Family::Emission),
        "nametable" => Content::Keyword(Family::NameTable),
        "fixedpoint" => Content::Keyword(Family::FixedPoint),
        "checksum" => Content::Keyword(Family::Checksum),
        _ => unreachable!("the table names only the contents above"),
    };
    let has_default = !matches!(content, Content::Bound | Content::Count);
    Field { name, content, default: if has_default { default.parse().ok() } else { None } }
}
