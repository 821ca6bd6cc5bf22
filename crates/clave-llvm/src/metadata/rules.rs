//! What metadata must mean, beyond its syntax.
//!
//! LLVM drops faulty debug information with a warning. It fails only on what is left after that,
//! which is what other named metadata reaches, so only those nodes are checked here. A compiler's
//! output has none.

use clave_ir::{Diagnostic, Span};
use rustc_hash::FxHashSet;

use super::Kind::{self, *};
use super::{Metadata, View, dwarf};
use crate::syntax::spelling::show;
use crate::syntax::{code, fault};

type Verdict = Result<(), Box<Diagnostic>>;

const TYPES: &[Kind] = &[
    BasicType,
    DerivedType,
    CompositeType,
    SubroutineType,
    StringType,
    SubrangeType,
    FixedPointType,
];
const LOCAL_SCOPES: &[Kind] = &[Subprogram, LexicalBlock, LexicalBlockFile];
const OUTER_SCOPES: &[Kind] = &[File, CompileUnit, Namespace, Module, CommonBlock];
const BOUNDS: &[Kind] = &[LocalVariable, GlobalVariable, Expression, DerivedType];

pub(crate) fn check(metadata: &Metadata, diagnostics: &mut Vec<Diagnostic>) {
    let rules = Rules(metadata);
    let mut verdicts = Vec::new();
    for name in ["!llvm.ident", "!llvm.commandline"] {
        verdicts.extend(metadata.operands_of(name).map(|entry| rules.one_string(name, entry)));
    }
    let mut keys = FxHashSet::default();
    verdicts.extend(
        metadata.operands_of("!llvm.module.flags").map(|flag| rules.module_flag(flag, &mut keys)),
    );
    verdicts.extend(
        rules.lasting_nodes().into_iter().map(|(node, distinct)| rules.node(node, distinct)),
    );
    diagnostics.extend(verdicts.into_iter().filter_map(Result::err).map(|error| *error));
}

fn require(holds: bool, span: Span, message: &str) -> Verdict {
    if holds { Ok(()) } else { Err(fault(code::METADATA, span, message)) }
}

struct Rules<'a>(&'a Metadata);

impl<'a> Rules<'a> {
    fn one_string(&self, name: &str, entry: View<'a>) -> Verdict {
        let entry = self.0.resolve(entry);
        let operands: Vec<_> = entry.operands().collect();
        let holds = matches!(operands[..], [only] if only.string().is_some());
        require(holds, entry.span, &format!("each entry of `{name}` must hold one string"))
    }

    fn module_flag(&self, flag: View<'a>, keys: &mut FxHashSet<&'a [u8]>) -> Verdict {
        let flag = self.0.resolve(flag);
        let [behavior, key, value] = flag.operands().collect::<Vec<_>>()[..] else {
            return require(false, flag.span, "a module flag has a behavior, a key and a value");
        };
        let number = behavior.integer().filter(|number| (1..=8).contains(number));
        require(
            number.is_some(),
            behavior.span,
            "the behavior of a module flag must be an integer from 1 to 8",
        )?;
        require(key.string().is_some(), key.span, "the key of a module flag must be a string")?;
        let name = key.string().unwrap_or_default();
        let node = self.0.resolve(value);
        let is_tuple = node.kind() == Some(Tuple);
        match number {
            Some(3) => return self.requirement(node),
            Some(5 | 6) => {
                require(is_tuple, value.span, "a flag that is appended to must hold a tuple")?
            }
            Some(7) => {
                require(value.integer().is_some(), value.span, "this flag must hold an integer")?
            }
            Some(8) => require(
                value.integer() >= Some(0),
                value.span,
                "this flag must hold an unsigned integer",
            )?,
            _ => {}
        }
        require(
            keys.insert(name),
            key.span,
            &format!("the module flag `{}` is set twice", show(name)),
        )?;
        match name {
            b"wchar_size" | b"SemanticInterposition" => {
                require(value.integer().is_some(), value.span, "this flag must hold an integer")
            }
            b"CG Profile" => node.operands().try_for_each(|edge| {
                let parts: Vec<_> = self.0.resolve(edge).operands().collect();
                let is_function = |part: View<'_>| part.is_null() || part.bytes().contains(&b'@');
                let holds = matches!(parts[..], [from, to, count]
                    if is_function(from) && is_function(to) && count.bytes().starts_with(b"i"));
                require(
                    holds,
                    edge.span,
                    "an edge of the call graph profile has two functions and a count",
                )
            }),
            _ => Ok(()),
        }
    }

    fn requirement(&self, pair: View<'a>) -> Verdict {
        let parts: Vec<_> = pair.operands().collect();
        let holds = matches!(parts[..], [key, _] if key.string().is_some());
        require(holds, pair.span, "a requirement must be a pair of a flag's key and a value")?;
        let is_met = self.0.operands_of("!llvm.module.flags").any(|flag| {
            let flag: Vec<_> = self.0.resolve(flag).operands().collect();
            let spelled = |view| self.0.resolve(view).scanner().tokens().map(|token| token.1);
            matches!(flag[..], [_, key, value]
                if key.string() == parts[0].string() && spelled(value).eq(spelled(parts[1])))
        });
        require(is_met, pair.span, "no module flag has this key and value")
    }

    /// The nodes that would be left if all debug information were dropped, and whether each is
    /// distinct.
    fn lasting_nodes(&self) -> Vec<(View<'a>, bool)> {
        let metadata = self.0;
        let lasts = |name: &[u8]| !name.starts_with(b"!llvm.dbg.") && name != b"!llvm.gcov";
        let roots = metadata.named.iter().filter(|named| lasts(&metadata.text[named.name.range()]));
        let mut found: Vec<_> = roots.map(|named| (metadata.view(named.operands), false)).collect();
        let mut seen = FxHashSet::default();
        let mut done = 0;
        while let Some(&(view, _)) = found.get(done) {
            let is_tuple = view.kind() == Some(Tuple);
            let values =
                view.fields().map(|field| field.1).chain(view.operands().filter(|_| is_tuple));
            for value in values {
                match value.reference().and_then(|number| metadata.node(number)) {
                    Some(node) if seen.insert(node.number) => {
                        found.push((metadata.body(node), node.distinct))
                    }
                    None if value.kind().is_some() => found.push((value, false)),
                    _ => {}
                }
            }
            done += 1;
        }
        found
    }

    fn is_among(&self, value: View<'a>, kinds: &[Kind]) -> bool {
        self.0.resolve(value).kind().is_some_and(|kind| kinds.contains(&kind))
    }

    fn node(&self, node: View<'a>, distinct: bool) -> Verdict {
        let Some(kind) = node.kind().filter(|&kind| kind != Tuple) else { return Ok(()) };
        if kind == Expression {
            return require(
                is_valid_expression(node),
                node.span,
                "this expression is not well formed",
            );
        }
        for (name, value) in node.fields().filter(|field| !field.1.is_null()) {
            let message = format!("this cannot be the `{}` of a `{}`", show(name), kind.name());
            require(self.suits(kind, name, value), value.span, &message)?;
        }
        match self.combination_fault(kind, node, distinct) {
            Some(message) => require(false, node.scanner().next_span(), message),
            None => Ok(()),
        }
    }

    /// Whether `value` is the kind of thing that the field holds.
    fn suits(&self, kind: Kind, field: &[u8], value: View<'a>) -> bool {
        let is = |kinds: &[Kind]| self.is_among(value, kinds);
        let all = |kinds: &[Kind]| {
            let mut operands = self.0.resolve(value).operands();
            is(&[Tuple])
                && operands.all(|item| {
                    self.is_among(item, kinds) || kind == SubroutineType && item.is_null()
                })
        };
        match (kind, field) {
            (_, b"tag") => allowed_tags(kind).is_none_or(|tags| {
                value
                    .bytes()
                    .strip_prefix(b"DW_TAG_")
                    .is_none_or(|tag| tags.split(' ').any(|ok| ok.as_bytes() == tag))
            }),
            (Module | CommonBlock, b"file") | (Module, b"scope") => true,
            (_, b"file") => is(&[File]),
            (Location | LocalVariable | Label | LexicalBlock | LexicalBlockFile, b"scope") => {
                is(LOCAL_SCOPES)
            }

            (_, b"scope") => is(TYPES) || is(LOCAL_SCOPES) || is(OUTER_SCOPES),
            (_, b"inlinedAt") => is(&[Location]),
            (Subprogram, b"type") => is(&[SubroutineType]),
            (Macro | MacroFile, b"type") => true,
            (_, b"type" | b"baseType" | b"containingType" | b"vtableHolder") => is(TYPES),
            (_, b"types" | b"thrownTypes") => all(TYPES),
            (_, b"unit") => is(&[CompileUnit]),
            (Subprogram, b"declaration") => {
                is(&[Subprogram]) && !self.0.resolve(value).is_definition()
            }
            (GlobalVariable, b"declaration") => is(&[DerivedType]),
            (_, b"var") => is(&[GlobalVariable]),
            (_, b"expr") => is(&[Expression]),
            (_, b"templateParams") => all(&[TemplateType, TemplateValue]),
            (_, b"retainedNodes") => all(&[LocalVariable, Label, ImportedEntity]),
            (_, b"enums") => all(&[CompositeType]),
            (_, b"globals") => all(&[GlobalVariableExpression]),
            (_, b"imports") => all(&[ImportedEntity]),
            (_, b"macros" | b"nodes") => all(&[Macro, MacroFile]),
            (_, b"elements" | b"retainedTypes") => is(&[Tuple]),
            (_, b"count" | b"lowerBound" | b"upperBound" | b"stride") => {
                !value.bytes().starts_with(b"!") || is(BOUNDS)
            }
            _ => true,
        }
    }

    /// What is wrong with the fields of `node` taken together.
    fn combination_fault(
        &self,
        kind: Kind,
        node: View<'a>,
        distinct: bool,
    ) -> Option<&'static str> {
        let has = |field| node.field(field).is_some();
        let tag_is =
            |tags: &[&str]| tags.iter().any(|tag| node.is("tag", &format!("DW_TAG_{tag}")));
        let inner = |field| node.field(field).map(|value| self.0.resolve(value));
        let elements = || inner("elements").into_iter().flat_map(View::operands);
        let array_fields = ["dataLocation", "associated", "allocated", "rank"];
        Some(match kind {
            DerivedType
                if has("dwarfAddressSpace")
                    && !tag_is(&["pointer_type", "reference_type", "rvalue_reference_type"]) =>
            {
                "only pointers and references can have a `dwarfAddressSpace`"
            }
            CompositeType if array_fields.into_iter().any(has) && !tag_is(&["array_type"]) => {
                "only an array can have `dataLocation`, `associated`, `allocated` or `rank`"
            }
            CompositeType if has("discriminator") && !tag_is(&["variant_part"]) => {
                "only a variant part can have a `discriminator`"
            }
            CompositeType if tag_is(&["array_type"]) && !has("baseType") => {
                "an array needs a `baseType`"
            }
            CompositeType if node.is("flags", "DIFlagReservedBit4") => {
                "`DIFlagReservedBit4` is no longer supported"
            }
            _ if node.is("flags", "DIFlagLValueReference")
                && node.is("flags", "DIFlagRValueReference") =>
            {
                "a reference cannot be both an lvalue and an rvalue"
            }
            _ if node.is("flags", "DIFlagTypePassByValue")
                && node.is("flags", "DIFlagTypePassByReference") =>
            {
                "a type cannot be passed both by value and by reference"
            }
            Subrange | GenericSubrange if has("count") && has("upperBound") => {
                "a subrange cannot have both `count` and `upperBound`"
            }
            GenericSubrange if !has("lowerBound") || !has("stride") => {
                "a generic subrange needs `lowerBound` and `stride`"
            }
            Subprogram if distinct && node.is_definition() && !has("unit") => {
                "a subprogram's definition needs a `unit`"
            }
            Subprogram if !node.is_definition() && has("unit") => {
                "a subprogram's declaration cannot have a `unit`"
            }
            Subprogram if !has("file") && node.field("line").and_then(View::integer) > Some(0) => {
                "a subprogram with a `line` needs a `file`"
            }
            GlobalVariable if !has("type") && !node.is("isDefinition", "false") => {
                "a global variable needs a `type`"
            }
            Subprogram if !node.is_definition() && node.is("flags", "DIFlagAllCallsDescribed") => {
                "only a definition can have `DIFlagAllCallsDescribed`"
            }
            Location
                if inner("scope").is_some_and(|scope| {
                    scope.kind() == Some(Subprogram) && !scope.is_definition()
                }) =>
            {
                "a location cannot be in a subprogram's declaration"
            }
            LocalVariable if inner("type").and_then(View::kind) == Some(SubroutineType) => {
                "a variable cannot be a function"
            }
            CompositeType if elements().any(View::is_null) => "`elements` cannot hold `null`",
            CompositeType
                if node.is("flags", "DIFlagVector")
                    && !elements()
                        .map(|element| self.0.resolve(element).kind())
                        .eq([Some(Subrange)]) =>
            {
                "a vector needs exactly one subrange in `elements`"
            }
            Macro
                if !node.is("type", "DW_MACINFO_define")
                    && !node.is("type", "DW_MACINFO_undef")
                    && node.field("type")?.integer().is_none() =>
            {
                "a macro must be a `DW_MACINFO_define` or a `DW_MACINFO_undef`"
            }
            File if !is_valid_checksum(node) => {
                "the checksum must have the hexadecimal digits of its kind"
            }
            CompileUnit if inner("file")?.field("filename")?.bytes() == b"\"\"" => {
                "a compile unit's file needs a name"
            }
            GlobalVariableExpression if !has("var") => "this needs a variable",
            _ => return None,
        })
    }
}

fn allowed_tags(kind: Kind) -> Option<&'static str> {
    Some(match kind {
        BasicType => "base_type unspecified_type string_type",
        StringType => "string_type",
        DerivedType => {
            "typedef pointer_type ptr_to_member_type reference_type rvalue_reference_type const_type immutable_type \
             volatile_type restrict_type atomic_type LLVM_ptrauth_type member variable inheritance friend set_type \
             template_alias"
        }
        CompositeType => {
            "array_type structure_type union_type enumeration_type class_type variant_part variant namelist"
        }
        TemplateValue => {
            "template_value_parameter GNU_template_template_param GNU_template_parameter_pack"
        }
        ImportedEntity => "imported_module imported_declaration",
        _ => return None,
    })
}

fn is_valid_checksum(file: View<'_>) -> bool {
    let Some(digits) =
        file.field("checksum").and_then(|checksum| checksum.scanner().raw_string().ok())
    else {
        return true;
    };
    let lengths = [("CSK_MD5", 32), ("CSK_SHA1", 40), ("CSK_SHA256", 64)];
    let has_length = lengths
        .iter()
        .all(|&(kind, length)| !file.is("checksumkind", kind) || digits.len() == length);
    has_length && digits.iter().all(u8::is_ascii_hexdigit)
}

/// Whether each operator has its operands and stands where it may.
fn is_valid_expression(expression: View<'_>) -> bool {
    let elements: Vec<_> = expression.operands().map(View::bytes).collect();
    let mut rest = &elements[..];
    while let [operator, after @ ..] = rest {
        let Some(next) = after.get(dwarf::operand_count(operator)..) else { return false };
        let is_first = rest.len() == elements.len() || elements[0] == b"DW_OP_LLVM_arg";
        let stands_well = match *operator {
            b"DW_OP_LLVM_fragment" => next.is_empty(),
            b"DW_OP_stack_value" => next.first().is_none_or(|&next| next == b"DW_OP_LLVM_fragment"),
            b"DW_OP_swap" => elements.len() > 1,
            b"DW_OP_LLVM_entry_value" => is_first && after[0] == b"1",
            b"0" | b"1" | b"2" => false,
            // An operator that is written as a number has operands that are not known here.
            [b'0'..=b'9', ..] => return true,
            _ => true,
        };
        if !stands_well {
            return false;
        }
        rest = next;
    }
    true
}
