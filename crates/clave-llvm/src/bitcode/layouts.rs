//! The record of each kind of metadata node, as one table for reading and writing.

use std::sync::LazyLock;

use clave_ir::{Constant, Int, Type};

use super::codes::metadata::{DISTINCT_TUPLE, EXPRESSION, TUPLE};
use super::numbers::{decode_wide, encode_wide};
use super::operands::Operands;
use crate::Version;
use crate::metadata::{Content, Field, Kind, Node, Operand};
use crate::version::Feature;

/// For each kind: its code, the bits that its header always has, the bit that says that its sizes
/// are metadata, and its columns. The header is the first operand, whose lowest bit is `distinct`.
///
/// A column is a field, which is written as its content suggests, or `field:codec`. `@21` names the
/// first version that has the columns after it.
#[rustfmt::skip]
const LAYOUTS: [(Kind, u32, u64, u64, &str); 32] = [
    (Kind::Location, 7, 0, 0,
        "line column scope:present inlinedAt isImplicitCode @21 atomGroup atomRank"),
    (Kind::Generic, 12, 0, 0, "tag tag:zero header operands:rest"),
    (Kind::Subrange, 13, 4, 0, "count lowerBound upperBound stride"),
    (Kind::Enumerator, 14, 4, 0, "isUnsigned:header value:width name value:words"),
    (Kind::BasicType, 15, 0, 2,
        "tag name size align encoding flags @20 num_extra_inhabitants @22 dataSize \
         @23 file line scope"),
    (Kind::File, 16, 0, 0, "filename directory checksumkind checksum source:trailing"),
    (Kind::DerivedType, 17, 0, 2,
        "tag name file line scope baseType size align offset flags extraData \
         dwarfAddressSpace:plus-one annotations @19 ptrAuthKey:signing"),
    (Kind::CompositeType, 18, 2, 4,
        "tag name file line scope baseType size align offset flags elements runtimeLang \
         vtableHolder templateParams identifier discriminator dataLocation associated allocated \
         rank annotations @20 num_extra_inhabitants specification @21 enumKind:or-32-ones bitStride"),
    (Kind::SubroutineType, 19, 2, 0, "flags types cc"),
    (Kind::CompileUnit, 20, 0, 0,
        "language:language file producer isOptimized flags runtimeVersion splitDebugFilename \
         emissionKind enums retainedTypes file:zero globals imports dwoId macros \
         splitDebugInlining debugInfoForProfiling nameTableKind rangesBaseAddress sysroot sdk \
         @22 sourceLanguageVersion @23 dialect"),
    (Kind::Subprogram, 21, 6, 0,
        "scope name linkageName file line type scopeLine containingType spFlags virtualIndex flags \
         unit templateParams declaration retainedNodes thisAdjustment thrownTypes annotations \
         targetFuncName @21 keyInstructions"),
    (Kind::LexicalBlock, 22, 0, 0, "scope file line column"),
    (Kind::LexicalBlockFile, 23, 0, 0, "scope file discriminator"),
    (Kind::Namespace, 24, 0, 0, "exportSymbols:header scope name"),
    (Kind::TemplateType, 25, 0, 0, "name type defaulted"),
    (Kind::TemplateValue, 26, 0, 0, "tag name type defaulted value"),
    (Kind::GlobalVariable, 27, 4, 0,
        "scope name linkageName file line type isLocal isDefinition declaration templateParams \
         align annotations"),
    (Kind::LocalVariable, 28, 2, 0, "scope name file line type arg flags align annotations"),
    (Kind::Expression, EXPRESSION, 6, 0, ""),
    (Kind::Property, 30, 0, 0, "name file line setter getter attributes type"),
    (Kind::ImportedEntity, 31, 0, 0, "tag scope entity line name file elements"),
    (Kind::Module, 32, 0, 0, "file scope name configMacros includePath apinotes line isDecl"),
    (Kind::Macro, 33, 0, 0, "type line name value"),
    (Kind::MacroFile, 34, 0, 0, "type line file nodes"),
    (Kind::GlobalVariableExpression, 37, 0, 0, "var expr"),
    (Kind::Label, 40, 0, 0,
        "scope name file line @21 isArtificial:header column coroSuspendIdx:or-64-ones"),
    (Kind::StringType, 41, 0, 2,
        "tag name stringLength stringLengthExpression stringLocationExpression size align encoding"),
    (Kind::CommonBlock, 44, 0, 0, "scope declaration name file line"),
    (Kind::GenericSubrange, 45, 0, 0, "count lowerBound upperBound stride"),
    (Kind::AssignId, 47, 0, 0, ""),
    (Kind::SubrangeType, 48, 0, 2,
        "name file line scope size align flags baseType lowerBound upperBound stride bias"),
    (Kind::FixedPointType, 49, 0, 2,
        "tag name size align encoding flags kind factor numerator:wide denominator:wide \
         @23 file line scope"),
];

/// The fields that share one operand, each with its lowest bit and its width.
const SIGNING: [(&str, u32, u32); 5] = [
    ("ptrAuthKey", 0, 4),
    ("ptrAuthIsAddressDiscriminated", 4, 1),
    ("ptrAuthExtraDiscriminator", 5, 16),
    ("ptrAuthIsaPointer", 21, 1),
    ("ptrAuthAuthenticatesNullValues", 22, 1),
];

/// Marks a `language` that is a `sourceLanguageName`.
const IS_LANGUAGE_NAME: u64 = 1 << 63;

/// How a field is written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Codec {
    /// As itself, up to this limit.
    Number(u64),
    /// As one more than the number of some metadata, or zero for `null`.
    Metadata,
    /// The same, for a string.
    String,
    /// A string, which ends the record early if it is absent.
    Trailing,
    /// As the number of some metadata.
    Present,
    /// As a number or as metadata, as the header says.
    Size,
    /// As one more than itself, or zero if it is absent.
    PlusOne,
    /// As itself, or this if it is absent.
    Or(u64),
    /// As the second bit of the header.
    Header,
    /// An operand that is no longer used.
    Zero,
    /// The width of an integer, whose words end the record.
    Width,
    Words,
    /// The number of an integer's words and its width, then the words.
    Wide,
    /// Any number of metadata.
    Rest,
    /// See [`SIGNING`].
    Signing,
    /// See [`IS_LANGUAGE_NAME`].
    Language,
}

struct Column {
    field: usize,
    codec: Codec,
    since: Version,
}

struct Layout {
    kind: Kind,
    code: u32,
    header: u64,
    sizes_are_metadata: u64,
    columns: Vec<Column>,
}

/// The layouts by their kinds.
static BY_KIND: LazyLock<Vec<Layout>> = LazyLock::new(|| {
    let mut layouts: Vec<_> = LAYOUTS.iter().map(layout).collect();
    layouts.sort_by_key(|layout| layout.kind as usize);
    layouts
});

fn layout(row: &(Kind, u32, u64, u64, &str)) -> Layout {
    let &(kind, code, header, sizes_are_metadata, words) = row;
    let mut since = Version::OLDEST;
    let mut columns = Vec::new();
    for word in words.split_whitespace() {
        if let Some(version) = word.strip_prefix('@') {
            since = Version(version.parse().expect("a version is a number"));
            continue;
        }
        let (name, codec) = word.split_once(':').unwrap_or((word, ""));
        let field = kind.field_index(name).expect("a layout names the fields of its schema");
        columns.push(Column { field, codec: Codec::named(codec, &kind.fields()[field]), since });
    }
    Layout { kind, code, header, sizes_are_metadata, columns }
}

impl Codec {
    fn named(name: &str, field: &Field) -> Self {
        match (name, field.content) {
            ("trailing", _) => Self::Trailing,
            ("present", _) => Self::Present,
            ("plus-one", _) => Self::PlusOne,
            ("or-32-ones", _) => Self::Or(u32::MAX.into()),
            ("or-64-ones", _) => Self::Or(u64::MAX),
            ("header", _) => Self::Header,
            ("zero", _) => Self::Zero,
            ("width", _) => Self::Width,
            ("words", _) => Self::Words,
            ("wide", _) => Self::Wide,
            ("rest", _) => Self::Rest,
            ("signing", _) => Self::Signing,
            ("language", _) => Self::Language,
            (_, Content::Node | Content::Present | Content::Bound | Content::Count) => {
                Self::Metadata
            }
            (_, Content::String | Content::Name) => Self::String,
            (_, Content::Size) => Self::Size,
            (_, Content::Bool) => Self::Number(1),
            (_, Content::Unsigned(limit)) => Self::Number(limit),
            (_, Content::Keyword(_) | Content::Set(_)) => Self::Number(u32::MAX.into()),
            (_, Content::Signed | Content::Integer | Content::Operands) => Self::Number(u64::MAX),
        }
    }
}

/// The kind of node that a record with this `code` holds.
#[inline]
pub(crate) fn kind_of(code: u32) -> Option<Kind> {
    const KINDS: [Option<Kind>; 64] = {
        let mut kinds = [None; 64];
        kinds[TUPLE as usize] = Some(Kind::Tuple);
        kinds[DISTINCT_TUPLE as usize] = Some(Kind::Tuple);
        let mut row = 0;
        while row < LAYOUTS.len() {
            kinds[LAYOUTS[row].1 as usize] = Some(LAYOUTS[row].0);
            row += 1;
        }
        kinds
    };
    *KINDS.get(code as usize)?
}

/// The node in a record, unless that is damaged. `resolve` gives the metadata that has a number.
pub(crate) fn decode<'a>(
    code: u32,
    operands: &[u64],
    resolve: impl Fn(u64) -> Option<Operand<'a>>,
) -> Option<Node<'a>> {
    let nullable = |number: u64| number.checked_sub(1).map_or(Some(Operand::Null), &resolve);
    let tuple = |numbers: &[u64]| {
        let mut operands = Vec::with_capacity(numbers.len());
        for &number in numbers {
            operands.push(nullable(number)?);
        }
        Some(Node::tuple(operands))
    };
    let Some(layout) = BY_KIND.get(kind_of(code)? as usize) else {
        return Some(Node { distinct: code == DISTINCT_TUPLE, ..tuple(operands)? });
    };
    let mut operands = Operands(operands);
    let header = operands.optional()?;
    if header & layout.header != layout.header {
        return None;
    }
    let mut node = Node::new(layout.kind, header & 1 == 1);
    if layout.kind == Kind::Expression {
        node.operands.extend(operands.rest().iter().copied().map(Operand::Integer));
    }
    let mut width = 0;
    for &Column { field, codec, .. } in &layout.columns {
        node.operands[field] = match codec {
            Codec::Header => Operand::Integer(header >> 1 & 1),
            Codec::Words => wide_integer(width, operands.rest()),
            Codec::Rest => tuple(operands.rest())?.into(),
            // Older versions have fewer columns.
            _ if operands.is_empty() => continue,
            Codec::Width => {
                width = operands.width().ok()?;
                continue;
            }
            Codec::Wide => {
                let sizes = operands.optional()?;
                let width = Operands(&[sizes & u64::from(u32::MAX)]).width().ok()?;
                wide_integer(width, operands.take(sizes >> 32).ok()?)
            }
            _ => match (codec, operands.optional()?) {
                (Codec::Number(limit), number) if number <= limit => Operand::Integer(number),
                (Codec::Size, size) if header & layout.sizes_are_metadata == 0 => {
                    Operand::Integer(size)
                }
                (Codec::Metadata | Codec::Size, number) => nullable(number)?,
                (Codec::String | Codec::Trailing, number) => match nullable(number)? {
                    string @ (Operand::Null | Operand::String(_)) => string,
                    _ => return None,
                },
                (Codec::Present, number) => resolve(number)?,
                (Codec::Zero, _) | (Codec::PlusOne | Codec::Signing, 0) => continue,
                (Codec::PlusOne, number) => Operand::Integer(number - 1),
                (Codec::Or(absent), number) if number == absent => continue,
                (Codec::Language, name) if name & IS_LANGUAGE_NAME != 0 => {
                    node.set("sourceLanguageName", Operand::Integer(name & !IS_LANGUAGE_NAME));
                    continue;
                }
                (Codec::Or(_) | Codec::Language, number) => Operand::Integer(number),
                (Codec::Signing, bits) => {
                    for (name, lowest, width) in SIGNING {
                        node.set(name, Operand::Integer(bits >> lowest & ((1 << width) - 1)));
                    }
                    continue;
                }
                _ => return None,
            },
        };
    }
    operands.is_empty().then_some(node)
}

fn wide_integer(width: u32, words: &[u64]) -> Operand<'static> {
    Operand::Constant(Box::new(Constant::int(
        Type::int(width.max(1)),
        decode_wide(width.max(1), words),
    )))
}

/// Appends the operands of the record for `node`, and gives its code. `id` gives the number of some
/// metadata, in which an `Integer` stands for an `i64`. It is never asked for `null`.
pub(crate) fn encode(
    node: &Node<'_>,
    version: Version,
    id: &mut dyn FnMut(&Operand<'_>) -> u64,
    operands: &mut Vec<u64>,
) -> u32 {
    let mut nullable = |operand: &Operand<'_>| match operand {
        Operand::Null => 0,
        _ => id(operand) + 1,
    };
    let Some(layout) = BY_KIND.get(node.kind as usize) else {
        operands.extend(node.operands.iter().map(nullable));
        return if node.distinct { DISTINCT_TUPLE } else { TUPLE };
    };
    let header = operands.len();
    operands.push(layout.header | u64::from(node.distinct));
    if node.kind == Kind::Expression {
        operands.extend(node.elements());
    }
    let sizes_are_metadata =
        version.has(Feature::SizesAsMetadata) && has_varying_size(layout, node);
    if sizes_are_metadata {
        operands[header] |= layout.sizes_are_metadata;
    }
    for &Column { field, codec, since } in &layout.columns {
        if since > version {
            break;
        }
        let operand = &node.operands[field];
        let written = operand.signed().map(i64::cast_unsigned);
        let number = written.or(node.kind.fields()[field].default).unwrap_or(0);
        match codec {
            Codec::String if operand.string() == Some(b"") => operands.push(0),
            Codec::Trailing if *operand == Operand::Null => {}
            Codec::Metadata | Codec::String | Codec::Trailing => operands.push(nullable(operand)),
            Codec::Size if sizes_are_metadata => operands.push(nullable(operand)),
            Codec::Number(_) | Codec::Size => operands.push(number),
            Codec::Present => operands.push(nullable(operand).saturating_sub(1)),
            Codec::PlusOne => operands.push(written.map_or(0, |number| number + 1)),
            Codec::Or(absent) => operands.push(written.unwrap_or(absent)),
            Codec::Header => operands[header] |= number << 1,
            Codec::Zero => operands.push(0),
            Codec::Width => operands.push(integer_of(operand).width().into()),
            Codec::Words => drop(encode_wide(&integer_of(operand), operands)),
            Codec::Wide => {
                let integer = integer_of(operand);
                let sizes = operands.len();
                operands.push(integer.width().into());
                operands[sizes] |= encode_wide(&integer, operands) << 32;
            }
            Codec::Rest => {
                if let Operand::Inline(tuple) = operand {
                    operands.extend(tuple.operands.iter().map(&mut nullable));
                }
            }
            Codec::Signing if written.is_none() => operands.push(0),
            Codec::Signing => {
                let part = |(name, lowest, _)| node.integer(name).unwrap_or(0) << lowest;
                operands.push(SIGNING.into_iter().map(part).sum());
            }
            Codec::Language => {
                let name = node.get("sourceLanguageName").signed();
                operands.push(name.map_or(number, |name| name as u64 | IS_LANGUAGE_NAME));
            }
        }
    }
    layout.code
}

/// Whether some size or offset of `node` is more than a number.
fn has_varying_size(layout: &Layout, node: &Node<'_>) -> bool {
    let mut sizes = layout.columns.iter().filter(|column| column.codec == Codec::Size);
    sizes.any(|column| {
        let size = &node.operands[column.field];
        *size != Operand::Null && size.signed().is_none()
    })
}

fn integer_of(operand: &Operand<'_>) -> Int {
    match operand {
        Operand::Constant(constant) if let Some(integer) = constant.as_int() => integer.clone(),
        _ => Int::from_i64(64, operand.signed().unwrap_or(0)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_but_the_tuple_has_a_layout() {
        let kinds: Vec<_> = BY_KIND.iter().map(|layout| layout.kind as usize).collect();
        assert_eq!(kinds, Vec::from_iter(0..Kind::Tuple as usize));
    }
}
