//! Joins compiled items into a program, and prints those that need LLVM as a module of their own.
//!
//! A local symbol that both sides use becomes hidden, under a name that nothing else has.

use clave_ir::format::{Assembly, Entry};
use clave_ir::machine::{Program, ProgramItem};
use clave_ir::{
    Attr, Body, Builder, Constant, ConstantKind, Declaration, Diagnostic, Linkage, Name, Opcode,
    Operator, Substitution, Symbol, Type, TypeKind, key,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::division::{Division, Fallback, Part};
use super::lines;
use crate::emit::printing::{Subset, assemble, assemble_subset};
use crate::link::{Module, form};
use crate::optimize::Db;
use crate::read::{initializer, kept, name_of};

/// The machine code of a module.
pub struct Machined<'a> {
    /// What the code generator has compiled.
    pub program: Program<'a>,
    /// The rest, for LLVM to compile. The two must be linked.
    pub rest: Option<&'a Assembly<'a>>,
    /// Why there is a rest.
    pub refusals: Vec<Refusal>,
    /// The local symbols that have been made visible to the other side, by their new names.
    pub promoted: Vec<Name>,
}

/// Something that the code generator cannot compile.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Refusal {
    /// The name of its item, unless it is a part of the module as a whole.
    pub item: Option<String>,
    /// What it is, as a noun phrase.
    pub construct: String,
}

/// Gives the machine code of `module` to `write`.
pub(crate) fn link_program<T>(
    db: &dyn Db,
    module: Module,
    fallback: Fallback,
    write: impl FnOnce(&Machined<'_>) -> Result<T, Diagnostic>,
) -> Result<T, Diagnostic> {
    let division = Division::new(db, module, fallback);
    let mut program = Program { target: form(db, module).machine.target(), items: Vec::new() };
    let refusals = division.refusals();
    if division.is_whole() {
        return assemble(db, module, |rest| {
            write(&Machined { program, rest: Some(rest), refusals, promoted: Vec::new() })
        });
    }
    let Crossings { used_by_rest, names } = division.crossings(db, module);
    let mut subset = Vec::new();
    let mut promoted = Vec::new();
    for (part, &is_foreign) in division.parts.iter().zip(&division.is_foreign) {
        let symbol = part.entry.symbol;
        let mut entry = part.entry;
        let mut declaration = part.outcome.declaration;
        if let Some(&name) = names.get(&symbol) {
            entry = Entry { name, number: None, ..entry };
            declaration.operator = hidden(declaration.operator);
            promoted.push(name);
        }
        // Each side must know which of its own items are to be kept.
        let code = if is_foreign && !part.is_used_list() {
            None
        } else {
            part.outcome.code.as_ref().ok().and_then(Option::as_ref)
        };
        let has_lines = part.made.is_none() && code.is_some_and(|code| !code.ops.is_empty());
        let lines = if has_lines { lines(db, part.version).as_ref() } else { None };
        program.items.push(ProgramItem { symbol, name: entry.name, declaration, code, lines });
        if is_foreign {
            let body = part.body(db);
            let body = if names.contains_key(&symbol) { hide(body) } else { body.clone() };
            subset.push(Subset {
                version: part.version,
                entry,
                body,
                is_traced: part.made.is_none(),
            });
        } else if part.is_used_list() {
            if let Some(body) = narrow(part.body(db), |member| division.gives_away(member)) {
                subset.push(Subset { version: part.version, entry, body, is_traced: false });
            }
        } else if used_by_rest.contains(&symbol) {
            subset.push(Subset {
                version: part.version,
                entry,
                body: declare(declaration),
                is_traced: false,
            });
        }
    }
    if subset.is_empty() && division.module_construct.is_none() {
        return write(&Machined { program, rest: None, refusals, promoted });
    }
    assemble_subset(db, module, &subset, |rest| {
        write(&Machined { program, rest: Some(rest), refusals, promoted })
    })
}

/// What the two sides need of each other.
#[derive(Default)]
struct Crossings {
    used_by_rest: FxHashSet<Symbol>,
    /// The new name of each local symbol that both use.
    names: FxHashMap<Symbol, Name>,
}

impl<'db> Division<'db> {
    fn refusals(&self) -> Vec<Refusal> {
        let of_part = |part: &Part<'_>| {
            Some(Refusal {
                item: Some(name_of(part.entry)),
                construct: part.refusal()?.construct.clone(),
            })
        };
        let of_module = self
            .module_construct
            .map(|construct| Refusal { item: None, construct: construct.to_owned() });
        of_module.into_iter().chain(self.parts.iter().filter_map(of_part)).collect()
    }

    fn crossings(&self, db: &'db dyn Db, module: Module) -> Crossings {
        let mut crossings = Crossings::default();
        if !self.is_foreign.contains(&true) {
            return crossings;
        }
        let mut used_by_program = FxHashSet::default();
        // Inline assembly may name these, so they keep their names.
        let mut pinned = FxHashSet::default();
        let has_assembly = self
            .parts
            .iter()
            .filter_map(Part::refusal)
            .any(|refusal| refusal.construct.contains("assembly"));
        for (part, &is_foreign) in self.parts.iter().zip(&self.is_foreign) {
            let users = if is_foreign { &mut crossings.used_by_rest } else { &mut used_by_program };
            match part.made {
                Some(body) => users.extend(body.symbols()),
                None => users.extend(part.version.mentions(db)),
            }
            if has_assembly && part.is_used_list() {
                pinned.extend(part.version.mentions(db).iter().copied());
            }
        }
        crossings.used_by_rest.extend(&pinned);
        crossings.used_by_rest.extend(module.files(db).iter().flat_map(|&file| kept(db, file)));
        for (part, &is_foreign) in self.parts.iter().zip(&self.is_foreign) {
            let symbol = part.entry.symbol;
            let other_side = if is_foreign { &used_by_program } else { &crossings.used_by_rest };
            if !part.outcome.declaration.linkage().is_local() || !other_side.contains(&symbol) {
                continue;
            }
            let mut name = part.entry.name;
            if symbol.tag() != 0 && !pinned.contains(&symbol) {
                name = Name::new(
                    [symbol.stem().bytes(), format!(".shared.{:x}", symbol.tag()).as_bytes()]
                        .concat(),
                );
            }
            crossings.names.insert(symbol, name);
        }
        crossings
    }
}

/// The array `list` with only the symbols that are `wanted`, if it has any.
fn narrow(list: &Body, wanted: impl Fn(Symbol) -> bool) -> Option<Body> {
    let array = initializer(list)?;
    let members = (0..).map_while(|index| array.member(index));
    let members: Vec<_> =
        members.filter(|member| member.as_symbol().is_some_and(&wanted)).collect();
    let ty = Type::array(members.first()?.ty, members.len() as u64);
    let mut builder = Builder::new(list.operator(list.root()).with_subject(ty));
    let array = builder.constant(Constant { ty, kind: ConstantKind::Aggregate(members.into()) });
    builder.set_operands(builder.root(), &[array]);
    Some(builder.finish())
}

/// The header of a local symbol, made visible to other objects of the same link.
fn hidden(mut root: Operator) -> Operator {
    root.attributes = root.attributes.without(key::LINKAGE);
    root.with_attribute(key::VISIBILITY, Attr::text("hidden"))
}

/// `body` with a [hidden] root, and with the same handles.
fn hide(body: &Body) -> Body {
    struct Hiding(Operator);

    impl Substitution for Hiding {
        type Error = std::convert::Infallible;

        fn operator(&mut self, operator: Operator) -> Result<Operator, Self::Error> {
            Ok(if operator == self.0 { hidden(operator) } else { operator })
        }
    }

    let Ok(hidden) = body.substituted(&mut Hiding(*body.operator(body.root())));
    hidden
}

/// The declaration of what has this header.
fn declare(header: Declaration) -> Body {
    const KEPT: [Name; 8] = [
        key::FUNCTION_ATTRIBUTES,
        key::ARGUMENT_ATTRIBUTES,
        key::RESULT_ATTRIBUTES,
        key::CONVENTION,
        key::VISIBILITY,
        key::DSO_LOCAL,
        key::ADDRESS_SPACE,
        key::THREAD_LOCAL,
    ];
    let is_weak = header.linkage() == Linkage::ExternWeak;
    let is_function = matches!(header.operator.subject.kind(), TypeKind::Function { .. });
    let root = Operator {
        opcode: if is_function { Opcode::Function } else { Opcode::Global },
        attributes: header
            .operator
            .attributes
            .filter(|key, _| KEPT.contains(&key) || (is_weak && key == key::LINKAGE)),
        ..header.operator
    };
    let mut builder = Builder::new(root);
    if is_function {
        builder.add_regions(builder.root(), 1);
    }
    builder.finish()
}
