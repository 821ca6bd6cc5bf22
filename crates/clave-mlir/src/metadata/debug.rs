//! Turns the `#llvm.di_*` attributes into LLVM's debug nodes.
//!
//! An attribute cannot hold itself, so a recursive one has a `recId` that a stand-in further in
//! repeats. Such nodes become a [cycle](node::cycle), found as in Tarjan's algorithm: each node
//! takes a slot when it is entered, and the slots from there on are closed when it is left and none
//! of them refers to an earlier one.

use clave_ir::{Attr, AttrKind, Attributes, Name, limits, name, node};
use rustc_hash::FxHashMap;

use super::{Record, Term};

/// Each attribute after `di_`, LLVM's node, and the fields that LLVM needs even if they are empty.
#[rustfmt::skip]
static KINDS: &[(&str, &str, &[&str])] = &[
    ("basic_type", "DIBasicType", &[]),
    ("common_block", "DICommonBlock", &[]),
    ("compile_unit", "DICompileUnit", &["id", "file", "sourceLanguage"]),
    ("composite_type", "DICompositeType", &["tag"]),
    ("derived_type", "DIDerivedType", &["tag"]),
    ("file", "DIFile", &[]),
    ("generic_subrange", "DIGenericSubrange", &[]),
    ("global_variable", "DIGlobalVariable", &["type"]),
    ("global_variable_expression", "DIGlobalVariableExpression", &["var"]),
    ("imported_entity", "DIImportedEntity", &["tag", "scope"]),
    ("label", "DILabel", &["scope"]),
    ("lexical_block", "DILexicalBlock", &["scope"]),
    ("lexical_block_file", "DILexicalBlockFile", &["scope"]),
    ("local_variable", "DILocalVariable", &["scope"]),
    ("module", "DIModule", &["name"]),
    ("namespace", "DINamespace", &[]),
    ("string_type", "DIStringType", &[]),
    ("subprogram", "DISubprogram", &[]),
    ("subrange", "DISubrange", &[]),
    ("subroutine_type", "DISubroutineType", &[]),
];

/// The fields that LLVM calls something else.
static RENAMED: &[(&str, &str)] = &[
    ("alignInBits", "align"),
    ("callingConvention", "cc"),
    ("compileUnit", "unit"),
    ("decl", "declaration"),
    ("isDefined", "isDefinition"),
    ("isLocalToUnit", "isLocal"),
    ("offsetInBits", "offset"),
    ("sizeInBits", "size"),
    ("sourceLanguage", "language"),
    ("stringLengthExp", "stringLengthExpression"),
    ("stringLocationExp", "stringLocationExpression"),
    ("subprogramFlags", "spFlags"),
];

/// The kind of the record in a field that leaves its name out.
static IMPLIED: &[(&str, &str)] = &[
    ("allocated", "di_expression"),
    ("associated", "di_expression"),
    ("compileUnit", "di_compile_unit"),
    ("dataLocation", "di_expression"),
    ("decl", "di_global_variable"),
    ("expr", "di_expression"),
    ("file", "di_file"),
    ("rank", "di_expression"),
    ("stringLengthExp", "di_expression"),
    ("stringLocationExp", "di_expression"),
    ("type", "di_subroutine_type"),
    ("var", "di_global_variable"),
];

const LISTS: [&str; 4] = ["annotations", "elements", "retainedNodes", "types"];

/// The debug node that `attr` stands for, unless it is none or is malformed.
pub fn debug_node(attr: Attr) -> Option<Attr> {
    Translator::default().closed(attr)
}

fn look_up(table: &[(&str, &'static str)], key: Name) -> Option<&'static str> {
    table.iter().find(|row| row.0.as_bytes() == key.bytes()).map(|row| row.1)
}

#[derive(Clone, Copy)]
enum Operand {
    Closed(Attr),
    /// The node in a slot, with the earliest slot that it leads to.
    Open {
        slot: usize,
        earliest: usize,
    },
}

#[derive(Default)]
pub(super) struct Translator {
    slots: Vec<Attr>,
    /// The slot of each `recId` that is being translated, from the outermost.
    recursions: Vec<(Attr, usize)>,
    closed: FxHashMap<Attr, Attr>,
    /// The open nodes, by their attribute and the slot of the innermost recursion around them.
    open: FxHashMap<(Attr, usize), Operand>,
    depth: usize,
}

impl Translator {
    pub(super) fn closed(&mut self, attr: Attr) -> Option<Attr> {
        let node = self.operand(&Term::Mention(attr), "");
        self.slots.clear();
        self.recursions.clear();
        self.depth = 0;
        if let Operand::Closed(node) = node? { Some(node) } else { None }
    }

    fn operand(&mut self, term: &Term, implied: &str) -> Option<Operand> {
        if let Some(number) = term.number() {
            return Some(Operand::Closed(Attr::int(number)));
        }
        let Term::Mention(attr) = *term else { return self.record(&term.record()?, implied) };
        if let Some(&known) = self.closed.get(&attr) {
            return Some(Operand::Closed(known));
        }
        let key = (attr, self.recursions.last().map_or(0, |recursion| recursion.1));
        if let Some(&known) = self.open.get(&key) {
            return Some(known);
        }
        let operand = self.record(&Record::of(attr)?, implied)?;
        match operand {
            Operand::Closed(node) => drop(self.closed.insert(attr, node)),
            Operand::Open { .. } => drop(self.open.insert(key, operand)),
        }
        Some(operand)
    }

    fn record(&mut self, record: &Record, implied: &str) -> Option<Operand> {
        let name = record.name.text();
        let name = if name.is_empty() { implied } else { &name }.strip_prefix("di_")?;
        let leaf = match name {
            "null_type" => Attr::UNIT,
            "expression" => expression(record)?,
            "annotation" => {
                Attr::list(&[string(record.get("name")?)?, string(record.get("value")?)?])
            }
            "file" => file(record.at(0)?.text()?.bytes(), record.at(1)?.text()?.bytes()),
            _ if record.is_set("isRecSelf") => {
                let id = record.get("recId")?.identity()?;
                let &(_, slot) = self.recursions.iter().rfind(|recursion| recursion.0 == id)?;
                return Some(Operand::Open { slot, earliest: slot });
            }
            _ => return self.specialized(record, name),
        };
        Some(Operand::Closed(leaf))
    }

    fn specialized(&mut self, record: &Record, name: &str) -> Option<Operand> {
        let &(_, kind, required) = KINDS.iter().find(|row| row.0 == name)?;
        if required.iter().any(|field| record.get(field).is_none()) {
            return None;
        }
        let mut entered = self.enter()?;
        let recursion = record.get("recId").and_then(Term::identity);
        self.recursions.extend(recursion.map(|id| (id, entered.slot)));
        let mut fields = defaults(name);
        for values in record.fields.chunk_by(|left, right| left.0 == right.0) {
            let key = values[0].0;
            if !matches!(key.bytes(), b"id" | b"recId" | b"isRecSelf") {
                let value = self.field(key, values)?;
                fields =
                    fields.with(look_up(RENAMED, key).map_or(key, Name::new), entered.link(value));
            }
        }
        // MLIR has no flags for a member, and LLVM takes a static one only with this.
        if name == "derived_type" && fields.get(name!("tag")) == Some(Attr::text("DW_TAG_variable"))
        {
            fields = fields.with(name!("flags"), Attr::text("DIFlagStaticMember"));
        }
        if recursion.is_some() {
            self.recursions.pop();
        }
        let mut node = node::specialized(Name::new(kind), fields);
        let is_definition = fields.get(name!("unit")).is_some() || name == "compile_unit";
        // A cycle needs one distinct node, or else LLVM could not tell it from an equal one.
        if is_definition || recursion.is_some() && name != "subprogram" || name == "global_variable"
        {
            let id = record.get("id").and_then(Term::identity);
            node = node::distinct(id.or(recursion).unwrap_or(Attr::UNIT), node);
        }
        Some(self.leave(entered, node))
    }

    fn field(&mut self, key: Name, values: &[(Name, Term)]) -> Option<Operand> {
        if LISTS.contains(&&*key.text()) {
            let mut entered = self.enter()?;
            let mut items = Vec::new();
            for (_, value) in values {
                items.push(entered.link(self.operand(value, "")?));
            }
            return Some(self.leave(entered, Attr::list(&items)));
        }
        let value = &values[0].1;
        let closed = match (key.bytes(), value) {
            (b"flags", _) => flags("DIFlag", value)?,
            (b"subprogramFlags", _) => flags("DISPFlag", value)?,
            (b"emissionKind", Term::Word(word)) => Attr::text(match word.bytes() {
                b"None" => &b"NoDebug"[..],
                b"Full" => b"FullDebug",
                other => other,
            }),
            (_, Term::Word(word)) if value.number().is_none() => Attr::text(word.bytes()),
            (_, Term::String(_)) => string(value)?,
            _ => return self.operand(value, look_up(IMPLIED, key).unwrap_or("")),
        };
        Some(Operand::Closed(closed))
    }

    fn enter(&mut self) -> Option<Entered> {
        // Aliases add to the depth of what is written in place.
        if self.depth >= 4 * limits::NESTING {
            return None;
        }
        self.depth += 1;
        self.slots.push(Attr::UNIT);
        Some(Entered { slot: self.slots.len() - 1, earliest: None })
    }

    fn leave(&mut self, Entered { slot, earliest }: Entered, node: Attr) -> Operand {
        self.depth -= 1;
        self.slots[slot] = node;
        let closed = match earliest {
            Some(earliest) if earliest < slot => return Operand::Open { slot, earliest },
            Some(_) => {
                self.open.retain(|key, _| key.1 < slot);
                node::cycle(&self.slots[slot..])
            }
            None => node,
        };
        self.slots.truncate(slot);
        Operand::Closed(closed)
    }
}

/// A node whose operands are being translated.
struct Entered {
    slot: usize,
    /// The earliest slot that those lead to.
    earliest: Option<usize>,
}

impl Entered {
    fn link(&mut self, operand: Operand) -> Attr {
        match operand {
            Operand::Closed(node) => node,
            Operand::Open { slot, earliest } => {
                self.earliest = Some(self.earliest.map_or(earliest, |known| known.min(earliest)));
                node::sibling(slot as i64 - self.slot as i64)
            }
        }
    }
}

/// The fields whose default in LLVM is not MLIR's, or that LLVM cannot leave out.
fn defaults(name: &str) -> Attributes {
    let field = |key, value| Attributes::new(&[(Name::new(key), value)]);
    match name {
        "global_variable" => field("isDefinition", Attr::int(0)),
        "global_variable_expression" => field("expr", expression_of(&[])),
        "label" => field("name", Attr::string("")),
        "subprogram" => field("spFlags", Attr::int(0)),
        _ => Attributes::EMPTY,
    }
}

fn string(term: &Term) -> Option<Attr> {
    Some(Attr::string(term.text()?.bytes()))
}

fn flags(prefix: &str, term: &Term) -> Option<Attr> {
    let words = term.text()?.text();
    let words: Vec<String> =
        words.split('|').map(|word| format!("{prefix}{}", word.trim())).collect();
    Some(Attr::text(words.join("|")))
}

pub(super) fn file(name: &[u8], directory: &[u8]) -> Attr {
    let fields =
        [(name!("filename"), Attr::string(name)), (name!("directory"), Attr::string(directory))];
    node::specialized(name!("DIFile"), Attributes::new(&fields))
}

fn expression(record: &Record) -> Option<Attr> {
    let mut elements = Vec::new();
    for operation in record.at(0).map_or(&[][..], Term::items) {
        let Term::Record(operation) = operation else {
            elements.push(Attr::text(operation.text()?.bytes()));
            continue;
        };
        elements.push(Attr::text(operation.name.bytes()));
        for (_, argument) in &operation.fields {
            elements.push(match argument.number() {
                Some(number) => Attr::int(number),
                None => Attr::text(argument.text()?.bytes()),
            });
        }
    }
    Some(expression_of(&elements))
}

fn expression_of(elements: &[Attr]) -> Attr {
    Attr::new(AttrKind::Tagged(name!("DIExpression"), elements))
}
