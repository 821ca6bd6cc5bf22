//! Stands in for the module around a function that a test has built.

use clave_ir::verify::{Verifier, Vocabulary};
use clave_ir::{
    Body, Cfg, Diagnostic, DominatorTree, Name, Op, Opcode, Operator, Symbol, Type, key,
};
use clave_ownership::OwnType;
use clave_passes::Alone;

/// Names nothing.
struct Module;

pub fn symbol(name: &str) -> Symbol {
    Symbol::external(Name::new(name))
}

pub fn reference() -> Type {
    OwnType::Ref.into()
}

pub fn guaranteed(ty: Type) -> Type {
    OwnType::Guaranteed(ty).into()
}

/// Which field an `own.extract` or `own.field` picks.
pub fn field_index(body: &Body, op: Op) -> usize {
    let properties = body.operator(op).attributes.get(key::PROPERTIES).unwrap().entries();
    properties.get(clave_ownership::key::index()).unwrap().as_int().unwrap() as usize
}

/// The faults that `rules` finds in `body`, or `Err` with those of the IR's own verifier.
pub fn check(
    body: &Body,
    rules: impl FnOnce(&mut Verifier<'_>),
) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
    let dominators = DominatorTree::new(Cfg::new(body));
    let mut is_well_formed = false;
    let faults = Verifier::new(body, &dominators, &surroundings(), &Module).run(|verifier| {
        is_well_formed = true;
        rules(verifier);
    });
    if is_well_formed { Ok(faults) } else { Err(faults) }
}

/// A rough listing, for the message of a failed test.
pub fn listing(body: &Body) -> String {
    let mut text = String::new();
    for block in body.all_blocks() {
        text += &format!("{block}{:?}:\n", body.arguments(block));
        for op in body.ops(block) {
            let results: Vec<_> = body.results(op).iter().collect();
            let edges: Vec<_> = body
                .edges(op)
                .iter()
                .map(|edge| (body.edge_target(edge), body.edge_arguments(edge)))
                .collect();
            let regions: Vec<_> = body.child_blocks(op).collect();
            text += &format!(
                "  {op}: {results:?} = {} {:?} {edges:?} {regions:?}\n",
                body.opcode(op).name(),
                body.operands(op)
            );
        }
    }
    text
}

/// The module around the function under test, in which every other function is like `finalize`.
pub fn surroundings() -> Alone {
    let signature = Type::function(&[guaranteed(reference())], &[], false);
    Alone {
        callee: Some(Operator::new(Opcode::Function).with_subject(signature)),
        ..Alone::default()
    }
}

impl Vocabulary for Module {}
