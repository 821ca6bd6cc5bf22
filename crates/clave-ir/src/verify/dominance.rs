//! Checks that each value is defined wherever it is used.
//!
//! The sweep goes in the order of the text, so within a block a definition comes first exactly if
//! it has been passed. For each open region it knows the block that it is in, which is where a
//! nested use counts as standing.

use std::collections::VecDeque;

use cranelift_entity::{EntityRef, SecondaryMap};
use fixedbitset::FixedBitSet;

use super::{Check, Terms, Verifier};
use crate::{Block, Body, Definition, Diagnostic, Edge, Op, Opcode, Place, Region, Type, Value};

/// The most blocks that a message lists on a path.
const LONGEST_PATH: usize = 4;

/// What the sweep has passed, and which regions it is in.
pub(super) struct Scopes {
    passed: FixedBitSet,
    regions: Vec<Option<Scope>>,
    nesting: Nesting,
}

#[derive(Clone, Copy)]
struct Scope {
    block: Option<Block>,
    depth: u32,
    is_graph: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Nesting {
    block: Option<Block>,
    depth: u32,
    /// The innermost isolated operation, and the depth of its regions.
    isolation: Option<(Op, u32)>,
}

enum Fault {
    OutOfScope,
    Isolated(Op),
    Early,
    Bypassed { definition: Block, block: Block },
    Unwound { invoke: Op },
}

impl Scopes {
    pub(super) fn new(body: &Body) -> Self {
        let passed = FixedBitSet::with_capacity(body.op_count());
        Self { passed, regions: vec![None; body.region_count()], nesting: Nesting::default() }
    }

    pub(super) fn is_inside(&self) -> bool {
        self.nesting.depth > 0
    }

    #[inline]
    pub(super) fn pass(&mut self, op: Op) {
        self.passed.insert(op.index());
    }

    /// Opens `region`, and gives what [`leave`](Self::leave) needs.
    pub(super) fn enter(
        &mut self,
        region: Region,
        is_graph: bool,
        isolated: Option<Op>,
    ) -> Nesting {
        let outer = self.nesting;
        let depth = self.nesting.depth + 1;
        self.regions[region.index()] = Some(Scope { block: None, depth, is_graph });
        self.nesting = Nesting {
            block: None,
            depth,
            isolation: isolated.map(|op| (op, depth)).or(outer.isolation),
        };
        outer
    }

    pub(super) fn move_to(&mut self, region: Region, block: Block) {
        self.nesting.block = Some(block);
        if let Some(scope) = &mut self.regions[region.index()] {
            scope.block = Some(block);
        }
    }

    pub(super) fn leave(&mut self, region: Region, outer: Nesting) {
        self.regions[region.index()] = None;
        self.nesting = outer;
    }

    #[inline]
    pub(super) fn check_uses(&self, verifier: &Verifier<'_>, op: Op) -> Check {
        let body = verifier.body;
        // A value that is wrapped as metadata is only mentioned.
        let is_wrapped = |index: usize| {
            let parameter = index
                .checked_sub(1)
                .and_then(|index| body.operator(op).subject.parameters().get(index));
            parameter == Some(&Type::METADATA)
        };
        for (index, &value) in body.operands(op).iter().enumerate() {
            if let Some(fault) = self.fault(verifier, value, None)
                && !is_wrapped(index)
            {
                return Err(verifier.explain(fault, value, op, Place::Operand(op, value)));
            }
        }
        for edge in body.edges(op) {
            for (&value, &argument) in
                body.edge_arguments(edge).iter().zip(body.arguments(body.edge_target(edge)))
            {
                if let Some(fault) = self.fault(verifier, value, Some(edge)) {
                    return Err(verifier.explain(
                        fault,
                        value,
                        op,
                        Place::Incoming(op, argument, value),
                    ));
                }
            }
        }
        Ok(())
    }

    /// What is wrong with using `value` here, or on an edge that leaves here.
    #[inline]
    fn fault(&self, verifier: &Verifier<'_>, value: Value, edge: Option<Edge>) -> Option<Fault> {
        let body = verifier.body;
        let tree = verifier.dominators;
        let (source, definition) = match body.definition(value) {
            Definition::Constant(_) => return None,
            // The root stands in a module, where order means nothing.
            Definition::Result(op) if op == body.root() => return None,
            Definition::Result(op) => (Some(op), body.block_of(op)),
            Definition::Argument(block, _) => (None, Some(block)),
            Definition::Removed => (None, None),
        };
        let is_passed = source.is_none_or(|op| self.passed.contains(op.index()));
        if is_passed && definition == self.nesting.block {
            return None;
        }
        let scope = definition.and_then(|block| self.regions[body.region_of(block)?.index()]);
        let (Some(definition), Some(Scope { block: Some(block), depth, is_graph })) =
            (definition, scope)
        else {
            return Some(Fault::OutOfScope);
        };
        if let Some((op, _)) = self.nesting.isolation.filter(|isolation| isolation.1 > depth) {
            return Some(Fault::Isolated(op));
        }
        if is_graph || !self.nesting.block.is_some_and(|block| tree.is_reachable(block)) {
            return None;
        }
        let leaves_source = edge.is_some_and(|edge| Some(body.edge_source(edge)) == source);
        if definition == block && !is_passed && !leaves_source {
            return Some(Fault::Early);
        }
        if !tree.dominates(definition, block) {
            return Some(Fault::Bypassed { definition, block });
        }
        let invoke = source.filter(|&op| body.opcode(op) == Opcode::Invoke)?;
        let normal = body.edges(invoke).first()?;
        if edge == Some(normal) || tree.edge_dominates(body, normal, block) {
            return None;
        }
        Some(Fault::Unwound { invoke })
    }
}

impl Verifier<'_> {
    #[cold]
    fn explain(&self, fault: Fault, value: Value, user: Op, place: Place) -> Diagnostic {
        let error = |complaint: &str, used: &str, defined: &str| {
            let error = Diagnostic::error(
                "clave::dominance",
                format!("{} {complaint}", self.describe(value)),
            );
            self.with_definition(error.at(place, used), value, defined)
        };
        let merge = match self.names.terms() {
            Terms::Llvm => "a phi",
            Terms::Mlir => "a block argument",
        };
        match fault {
            Fault::OutOfScope => {
                error("is used outside the region that defines it", "used here", "defined here")
                    .help("hand the value out of its region as a result")
            }
            Fault::Isolated(op) => {
                let complaint =
                    format!("is defined outside the `{}` that uses it", self.op_name(op));
                error(&complaint, "used here", "defined here")
                    .help("pass the value in as an argument")
            }
            Fault::Early
                if self.body.defining_op(value).is_some_and(|op| self.body.is_within(user, op)) =>
            {
                error("is used in its own definition", "used here", "defined here")
                    .help(format!("to use the value of an earlier iteration, carry it in {merge}"))
            }
            Fault::Early => error("is used before it is defined", "used here", "defined later")
                .help("move the definition above the use"),
            Fault::Bypassed { definition, block } => {
                let defined = self.names.block(definition);
                let used = self.names.block(block);
                let use_label = format!("used in `{used}`");
                let definition_label = format!("defined in `{defined}`");
                let path = self.spell_path(&self.path_around(definition, block));
                error("is used where it may not be defined", &use_label, &definition_label).help(
                    format!("{path} without passing `{defined}`; merge the value with {merge}"),
                )
            }
            Fault::Unwound { invoke } => {
                let normal =
                    self.names.block(self.body.edge_target(self.body.edges(invoke).get(0)));
                error(
                    "is used where its call may have unwound",
                    "used here",
                    "defined only if the call returns",
                )
                .help(format!("use it only where the edge to `{normal}` must have been taken"))
            }
        }
    }

    /// A shortest path from the entry of the region to `goal` that does not pass `avoided`.
    fn path_around(&self, avoided: Block, goal: Block) -> Vec<Block> {
        let body = self.body;
        let entry = body.region_of(goal).and_then(|region| body.first_block(region));
        let mut came_from: SecondaryMap<Block, Option<Block>> = SecondaryMap::new();
        let mut pending = VecDeque::from_iter(entry);
        while let Some(block) = pending.pop_front() {
            for next in
                body.successors(block).filter(|&next| next != avoided && Some(next) != entry)
            {
                if came_from[next].is_none() {
                    came_from[next] = Some(block);
                    pending.push_back(next);
                }
            }
        }
        let mut path: Vec<Block> =
            std::iter::successors(Some(goal), |&block| came_from[block]).collect();
        path.reverse();
        path
    }

    fn spell_path(&self, path: &[Block]) -> String {
        let name = |&block: &Block| format!("`{}`", self.names.block(block));
        let [first, between @ .., last] = path else {
            return format!("{} is entered", path.iter().map(name).collect::<String>());
        };
        let mut steps: Vec<String> = between.iter().take(LONGEST_PATH).map(name).collect();
        if between.len() > LONGEST_PATH {
            steps.push(format!("and {} more", between.len() - LONGEST_PATH));
        }
        let through = if steps.is_empty() {
            String::new()
        } else {
            format!(" (through {})", steps.join(", "))
        };
        format!("{} reaches {}{through}", name(first), name(last))
    }
}
