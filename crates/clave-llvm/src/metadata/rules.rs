//! What metadata must mean, beyond its syntax.
//!
//! LLVM drops faulty debug information with a warning. It fails only on what is left after that,
//! which is what other named metadata reaches, so only those nodes are checked here. A compiler's
//! output has none.

use clave_ir::{Diagnostic, Span};
use rustc_hash::FxHashSet;

use super::Kind::{self, *};
use super::dwarf::{self, Family};
use super::{FLAGS, Node, Operand};
use crate::syntax::spelling::show;
use crate::syntax::{code, fault};
use crate::tables::FileTables;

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

const NO_PAIR: &str = "a requirement must be a pair of a flag's key and a value";

pub(crate) fn check(tables: &FileTables) -> Vec<Diagnostic> {
    let rules = Rules(tables);
    let mut verdicts = Vec::new();
    for name in ["!llvm.ident", "!llvm.commandline"] {
        verdicts.extend(rules.members(name).map(|entry| one_string(name, &entry)));
    }
    let mut keys = FxHashSet::default();
    verdicts.extend(rules.members(FLAGS).map(|flag| rules.module_flag(&flag, &mut keys)));
    verdicts.extend(rules.lasting_nodes().iter().map(|node| rules.node(node)));
    verdicts.into_iter().filter_map(Result::err).map(|error| *error).collect()
}

fn require(holds: bool, span: Span, message: &str) -> Verdict {
    if holds { Ok(()) } else { Err(fault(code::METADATA, span, message)) }
}

fn one_string(name: &str, entry: &Node<'_>) -> Verdict {
    let holds = matches!(entry.operands[..], [Operand::String(_)]);
    require(holds, entry.span, &format!("each entry of `{name}` must hold one string"))
}

struct Rules<'a>(&'a FileTables);

impl<'a> Rules<'a> {
    /// The nodes in the named metadata called `name`.
    fn members(&self, name: &'a str) -> impl Iterator<Item = Node<'a>> {
        self.0.metadata.operands_of(name).filter_map(|member| self.0.follow(member))
    }

    /// Like [`require`], at the operand of `node` at `index`.
    fn require_at(&self, holds: bool, node: &Node<'_>, index: usize, message: &str) -> Verdict {
        if holds {
            return Ok(());
        }
        require(false, self.0.metadata.operand_span(node, index), message)
    }

    fn module_flag(&self, flag: &Node<'a>, keys: &mut FxHashSet<Vec<u8>>) -> Verdict {
        let [behavior, key, value] = &flag.operands[..] else {
            return require(false, flag.span, "a module flag has a behavior, a key and a value");
        };
        let of_behavior = |holds, message: &str| self.require_at(holds, flag, 0, message);
        let of_key = |holds, message: &str| self.require_at(holds, flag, 1, message);
        let of_value = |holds, message: &str| self.require_at(holds, flag, 2, message);
        let behavior = behavior.signed().unwrap_or(0);
        let is_known = (1..=8).contains(&behavior);
        of_behavior(is_known, "the behavior of a module flag must be an integer from 1 to 8")?;
        of_key(key.string().is_some(), "the key of a module flag must be a string")?;
        let name = key.string().unwrap_or_default();
        let tuple = self.0.follow(value).filter(|node| node.kind == Tuple);
        match behavior {
            3 if let Some(pair) = &tuple => return self.requirement(pair),
            3 => return of_value(false, NO_PAIR),
            5 | 6 => of_value(tuple.is_some(), "a flag that is appended to must hold a tuple")?,
            7 => of_value(value.signed().is_some(), "this flag must hold an integer")?,
            8 => of_value(value.signed() >= Some(0), "this flag must hold an unsigned integer")?,
            _ => {}
        }
        let is_new = keys.insert(name.to_vec());
        of_key(is_new, &format!("the module flag `{}` is set twice", show(name)))?;
        match name {
            b"wchar_size" | b"SemanticInterposition" => {
                of_value(value.signed().is_some(), "this flag must hold an integer")
            }
            b"CG Profile" if let Some(edges) = &tuple => self.call_graph_profile(edges),
            _ => Ok(()),
        }
    }

    fn call_graph_profile(&self, edges: &Node<'a>) -> Verdict {
        let is_function = |part: &Operand<'_>| match part {
            Operand::Constant(constant) => !constant.symbols().is_empty(),
            _ => *part == Operand::Null,
        };
        for (index, edge) in edges.operands.iter().enumerate() {
            let parts = self.0.follow(edge).map_or_else(Vec::new, |edge| edge.operands);
            let holds = matches!(&parts[..], [from, to, count]
                if is_function(from) && is_function(to) && count.signed().is_some());
            let message = "an edge of the call graph profile has two functions and a count";
            self.require_at(holds, edges, index, message)?;
        }
        Ok(())
    }

    fn requirement(&self, pair: &Node<'a>) -> Verdict {
        let [key @ Operand::String(_), wanted] = &pair.operands[..] else {
            return require(false, pair.span, NO_PAIR);
        };
        let is_wanted = |value: &Operand<'_>| {
            value == wanted
                || self
                    .0
                    .content(value)
                    .is_some_and(|content| Some(content) == self.0.content(wanted))
        };
        let is_met = self.members(FLAGS).any(|flag| {
            matches!(&flag.operands[..], [_, name, value] if name == key && is_wanted(value))
        });
        require(is_met, pair.span, "no module flag has this key and value")
    }

    /// The nodes that would be left if all debug information were dropped.
    fn lasting_nodes(&self) -> Vec<Node<'a>> {
        let lasts = |name: &[u8]| !name.starts_with(b"!llvm.dbg.") && name != b"!llvm.gcov";
        let roots = self.0.metadata.named.iter().filter(|named| lasts(named.name.bytes()));
        let mut found: Vec<_> = roots.map(|named| Node::tuple(named.operands.clone())).collect();
        let mut seen = FxHashSet::default();
        let mut done = 0;
        while let Some(node) = found.get(done) {
            let is_new = |operand: &&Operand<'_>| {
                operand.reference().is_none_or(|number| seen.insert(number))
            };
            let new = node.operands.iter().filter(is_new);
            let new: Vec<_> = new.filter_map(|operand| self.0.follow(operand)).collect();
            found.extend(new);
            done += 1;
        }
        found
    }

    fn is_among(&self, value: &Operand<'_>, kinds: &[Kind]) -> bool {
        self.0.metadata.kind_of(value).is_some_and(|kind| kinds.contains(&kind))
    }

    fn node(&self, node: &Node<'a>) -> Verdict {
        if node.kind == Expression {
            let is_valid = is_valid_expression(&node.elements());
            return require(is_valid, node.span, "this expression is not well formed");
        }
        for (index, field) in node.kind.fields().iter().enumerate() {
            let value = &node.operands[index];
            let suits = *value == Operand::Null || self.suits(node.kind, field.name, value);
            let message =
                format!("this cannot be the `{}` of a `{}`", field.name, node.kind.name());
            self.require_at(suits, node, index, &message)?;
        }
        match self.combination_fault(node) {
            Some(message) => require(false, self.0.metadata.kind_span(node), message),
            None => Ok(()),
        }
    }

    /// Whether `value` is the kind of thing that the field holds.
    fn suits(&self, kind: Kind, field: &str, value: &Operand<'a>) -> bool {
        let is = |kinds: &[Kind]| self.is_among(value, kinds);
        let all = |kinds: &[Kind]| {
            let suits = |item: &Operand<'_>| {
                self.is_among(item, kinds) || kind == SubroutineType && *item == Operand::Null
            };
            is(&[Tuple]) && self.0.follow(value).is_some_and(|list| list.operands.iter().all(suits))
        };
        match (kind, field) {
            (_, "tag") => is_allowed_tag(kind, value.signed().unwrap_or(0) as u64),
            (Module | CommonBlock, "file") | (Module, "scope") => true,
            (_, "file") => is(&[File]),
            (Location | LocalVariable | Label | LexicalBlock | LexicalBlockFile, "scope") => {
                is(LOCAL_SCOPES)
            }
            (_, "scope") => is(TYPES) || is(LOCAL_SCOPES) || is(OUTER_SCOPES),
            (_, "inlinedAt") => is(&[Location]),
            (Subprogram, "type") => is(&[SubroutineType]),
            (Macro | MacroFile, "type") => true,
            (_, "type" | "baseType" | "containingType" | "vtableHolder") => is(TYPES),
            (_, "types" | "thrownTypes") => all(TYPES),
            (_, "unit") => is(&[CompileUnit]),
            (Subprogram, "declaration") => {
                is(&[Subprogram])
                    && self.0.follow(value).is_some_and(|other| !other.is_definition())
            }
            (GlobalVariable, "declaration") => is(&[DerivedType]),
            (_, "var") => is(&[GlobalVariable]),
            (_, "expr") => is(&[Expression]),
            (_, "templateParams") => all(&[TemplateType, TemplateValue]),
            (_, "retainedNodes") => all(&[LocalVariable, Label, ImportedEntity]),
            (_, "enums") => all(&[CompositeType]),
            (_, "globals") => all(&[GlobalVariableExpression]),
            (_, "imports") => all(&[ImportedEntity]),
            (_, "macros" | "nodes") => all(&[Macro, MacroFile]),
            (_, "elements" | "retainedTypes") => is(&[Tuple]),
            (_, "count" | "lowerBound" | "upperBound" | "stride") => {
                matches!(value, Operand::Integer(_) | Operand::Constant(_)) || is(BOUNDS)
            }
            _ => true,
        }
    }

    /// What is wrong with the fields of `node` taken together.
    fn combination_fault(&self, node: &Node<'a>) -> Option<&'static str> {
        let has = |field| node.has(field);
        let tag_is =
            |tags: &[&str]| tags.iter().any(|tag| node.is("tag", &format!("DW_TAG_{tag}")));
        let inner = |field| self.0.follow(node.get(field));
        let elements = || inner("elements").map_or_else(Vec::new, |list| list.operands);
        let array_fields = ["dataLocation", "associated", "allocated", "rank"];
        Some(match node.kind {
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
            Subprogram if node.distinct && node.is_definition() && !has("unit") => {
                "a subprogram's definition needs a `unit`"
            }
            Subprogram if !node.is_definition() && has("unit") => {
                "a subprogram's declaration cannot have a `unit`"
            }
            Subprogram if !has("file") && node.integer("line") > Some(0) => {
                "a subprogram with a `line` needs a `file`"
            }
            GlobalVariable if !has("type") && node.integer("isDefinition") != Some(0) => {
                "a global variable needs a `type`"
            }
            Subprogram if !node.is_definition() && node.is("flags", "DIFlagAllCallsDescribed") => {
                "only a definition can have `DIFlagAllCallsDescribed`"
            }
            Location
                if inner("scope")
                    .is_some_and(|scope| scope.kind == Subprogram && !scope.is_definition()) =>
            {
                "a location cannot be in a subprogram's declaration"
            }
            LocalVariable if self.is_among(node.get("type"), &[SubroutineType]) => {
                "a variable cannot be a function"
            }
            CompositeType if elements().contains(&Operand::Null) => "`elements` cannot hold `null`",
            CompositeType
                if node.is("flags", "DIFlagVector")
                    && !matches!(&elements()[..], [only] if self.is_among(only, &[Subrange])) =>
            {
                "a vector needs exactly one subrange in `elements`"
            }
            Macro
                if !node.is("type", "DW_MACINFO_define")
                    && !node.is("type", "DW_MACINFO_undef") =>
            {
                "a macro must be a `DW_MACINFO_define` or a `DW_MACINFO_undef`"
            }
            File if !is_valid_checksum(node) => {
                "the checksum must have the hexadecimal digits of its kind"
            }
            CompileUnit
                if inner("file").is_some_and(|file| file.kind == File && !file.has("filename")) =>
            {
                "a compile unit's file needs a name"
            }
            GlobalVariableExpression if !has("var") => "this needs a variable",
            _ => return None,
        })
    }
}

fn is_allowed_tag(kind: Kind, tag: u64) -> bool {
    let allowed = match kind {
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
        _ => return true,
    };
    let name = Family::Tag.word(tag).and_then(|word| word.strip_prefix("DW_TAG_"));
    name.is_none_or(|name| allowed.split(' ').any(|allowed| allowed == name))
}

fn is_valid_checksum(file: &Node<'_>) -> bool {
    let Some(digits) = file.get("checksum").string() else { return true };
    let lengths = [("CSK_MD5", 32), ("CSK_SHA1", 40), ("CSK_SHA256", 64)];
    let has_length = lengths
        .iter()
        .all(|&(kind, length)| !file.is("checksumkind", kind) || digits.len() == length);
    has_length && digits.iter().all(u8::is_ascii_hexdigit)
}

/// Whether each operator has its operands and stands where it may.
fn is_valid_expression(elements: &[u64]) -> bool {
    let word = |operator: &u64| Family::Operator.word(*operator);
    let mut rest = elements;
    while let [operator, after @ ..] = rest {
        // An operator of some other version has operands that are not known here.
        let Some(operator) = word(operator) else { return *operator > 2 };
        let Some(next) = after.get(dwarf::operand_count(operator)..) else { return false };
        let is_first = rest.len() == elements.len() || word(&elements[0]) == Some("DW_OP_LLVM_arg");
        let stands_well = match operator {
            "DW_OP_LLVM_fragment" => next.is_empty(),
            "DW_OP_stack_value" => {
                next.first().is_none_or(|next| word(next) == Some("DW_OP_LLVM_fragment"))
            }
            "DW_OP_swap" => elements.len() > 1,
            "DW_OP_LLVM_entry_value" => is_first && after[0] == 1,
            _ => true,
        };
        if !stands_well {
            return false;
        }
        rest = next;
    }
    true
}
