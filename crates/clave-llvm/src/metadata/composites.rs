//! What tells whether two composite debug types are the same, and how a debugger looks one up.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use super::{Kind, Node, Operand};
use crate::tables::FileTables;

/// Scopes that nest deeper than this are taken for a cycle.
const DEEPEST_SCOPE: usize = 64;

/// The tags of the types that may be declared in one compile unit and defined in another.
const DECLARABLE: [&str; 3] = ["DW_TAG_structure_type", "DW_TAG_class_type", "DW_TAG_union_type"];

/// A composite type that has an identifier or a name.
pub(crate) struct Composite {
    pub number: u32,
    pub is_definition: bool,
    pub has_identifier: bool,
    /// A hash of its identifier, or else of its name, its size and where it is written.
    pub identity: u128,
    /// A hash of the name that a debugger finds it by, with those of its scopes.
    pub name: Option<u128>,
    /// Whether it has no identifier and is not written in a header.
    pub is_private: bool,
}

/// The composite types of a file, in order.
pub(crate) fn composites(tables: &FileTables) -> Vec<Composite> {
    let Some(unit) = tables.compile_units().next().and_then(|number| tables.node(number)) else {
        return Vec::new();
    };
    let source = file_name(tables, &unit);
    let mut names = Names { tables, known: FxHashMap::default() };
    let mut found = Vec::new();
    for number in tables.metadata.numbers_of(Kind::CompositeType) {
        let Some(node) = tables.node(number) else { continue };
        let is_declarable = DECLARABLE.iter().any(|tag| node.is("tag", tag))
            && !node.is("flags", "DIFlagNameIsSimplified");
        let name = if is_declarable { names.of_node(&node, 0) } else { None };
        let is_definition = !node.is("flags", "DIFlagFwdDecl");
        let mut composite = Composite {
            number,
            is_definition,
            has_identifier: true,
            identity: 0,
            name,
            is_private: false,
        };
        if let Some(identifier) = node.get("identifier").string() {
            composite.identity = xxh3_128(identifier);
        } else if let Some(name) = name {
            let file = file_name(tables, &node);
            let mut hasher = Xxh3::new();
            hasher.update(&name.to_le_bytes());
            hasher.update(&file);
            for field in ["line", "size"] {
                hasher.update(&node.integer(field).unwrap_or(0).to_le_bytes());
            }
            composite.has_identifier = false;
            composite.identity = hasher.digest128();
            composite.is_private = file == source;
        } else {
            continue;
        }
        found.push(composite);
    }
    found
}

/// The last component of the name of the file that `node` is written in.
fn file_name(tables: &FileTables, node: &Node<'_>) -> Vec<u8> {
    let Some(file) = tables.follow(node.get("file")) else { return Vec::new() };
    let path = file.get("filename").string().unwrap_or_default();
    path.rsplit(|byte| b"/\\".contains(byte)).next().unwrap_or_default().to_vec()
}

struct Names<'a> {
    tables: &'a FileTables,
    known: FxHashMap<u32, Option<u128>>,
}

impl Names<'_> {
    /// The hash for a type or a namespace, unless it or a scope around it has no name.
    fn of_node(&mut self, node: &Node<'_>, depth: usize) -> Option<u128> {
        let name = node.get("name").string().filter(|name| !name.is_empty())?;
        let outer = match *node.get("scope") {
            Operand::Null => 0,
            Operand::Node(scope) if depth < DEEPEST_SCOPE => self.of_scope(scope, depth + 1)?,
            _ => return None,
        };
        Some(xxh3_128(&[&outer.to_le_bytes(), name].concat()))
    }

    fn of_scope(&mut self, number: u32, depth: usize) -> Option<u128> {
        if let Some(&known) = self.known.get(&number) {
            return known;
        }
        let node = self.tables.node(number)?;
        let hash = match node.kind {
            Kind::File | Kind::CompileUnit => Some(0),
            Kind::Namespace | Kind::CompositeType => self.of_node(&node, depth),
            _ => None,
        };
        self.known.insert(number, hash);
        hash
    }
}
