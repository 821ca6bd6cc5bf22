//! The sweep over a body, and the rules for blocks, edges and decorations.

use super::dominance::Scopes;
use super::{Check, Verifier, counted};
use crate::{Block, Diagnostic, Edge, Op, OpDefinition, Opcode, Place, Region, Traits};

type Defined = Vec<(Op, &'static dyn OpDefinition)>;

/// Checks the rules of every body, and lists the operations that a dialect has further rules for.
pub(super) fn sweep(verifier: &mut Verifier<'_>) -> Defined {
    let root = verifier.body.root();
    let mut sweep = Sweep { scopes: Scopes::new(verifier.body), verifier, defined: Vec::new() };
    sweep.op(root);
    sweep.defined
}

struct Sweep<'a, 'b> {
    verifier: &'a mut Verifier<'b>,
    scopes: Scopes,
    defined: Defined,
}

impl Sweep<'_, '_> {
    /// It recurses as deep as regions are nested, which [`crate::limits::NESTING`] bounds.
    fn op(&mut self, op: Op) {
        let body = self.verifier.body;
        let check = self.check_op(op);
        self.verifier.record(check);
        if let Some(definition) = body.opcode(op).definition() {
            self.defined.push((op, definition));
        }
        for region in body.regions(op) {
            self.region(op, region);
        }
        self.scopes.pass(op);
        for decoration in body.decorations(op) {
            let is_decoration = body.opcode(decoration).is(Traits::DECORATION | Traits::UNKNOWN);
            let complaint = "is no decoration, so it must stand in a block";
            self.verifier.record(self.verifier.require(
                is_decoration,
                "clave::decoration",
                decoration,
                complaint,
            ));
            self.op(decoration);
        }
    }

    fn check_op(&self, op: Op) -> Check {
        let verifier = &*self.verifier;
        let body = self.verifier.body;
        verifier.check_operation(op)?;
        for edge in body.edges(op) {
            verifier.check_edge(edge)?;
        }
        // The root's decorations speak of the item as a whole, parameters included.
        if body.opcode(op).is(Traits::WEAK) || !self.scopes.is_inside() {
            return Ok(());
        }
        self.scopes.check_uses(verifier, op)
    }

    fn region(&mut self, owner: Op, region: Region) {
        let body = self.verifier.body;
        let Some(entry) = body.first_block(region) else { return };
        let opcode = body.opcode(owner);
        let is_single = body.next_block(entry).is_none();
        let is_graph = opcode.is(Traits::GRAPH) || opcode.is(Traits::UNKNOWN) && is_single;
        if is_graph {
            self.verifier.record(self.verifier.single_block(owner, region).map(drop));
        }
        let isolated = if opcode.is(Traits::ISOLATED) { Some(owner) } else { None };
        let outer = self.scopes.enter(region, is_graph, isolated);
        for block in body.blocks(region) {
            self.scopes.move_to(region, block);
            for op in body.ops(block) {
                if self.verifier.has_enough() {
                    return;
                }
                self.verifier.record(self.verifier.check_placement(op));
                self.op(op);
            }
            if !is_graph {
                self.verifier.record(self.verifier.check_terminated(block));
            }
        }
        self.scopes.leave(region, outer);
    }
}

impl Verifier<'_> {
    #[inline]
    fn check_placement(&self, op: Op) -> Check {
        let opcode = self.body.opcode(op);
        self.require(
            !opcode.is(Traits::DECORATION),
            "clave::decoration",
            op,
            "must be attached to an operation",
        )?;
        match self.body.next_op(op) {
            Some(next) if opcode.is(Traits::TERMINATOR) || !self.body.edges(op).is_empty() => {
                Err(self
                    .fault("clave::terminator", op, "ends its block, so nothing may follow it")
                    .at(next, "this follows it")
                    .help("start a new block here, or remove what follows"))
            }
            _ => Ok(()),
        }
    }

    fn check_terminated(&self, block: Block) -> Check {
        let last = self.body.terminator(block);
        let ends = |op| self.body.opcode(op).is(Traits::TERMINATOR | Traits::UNKNOWN);
        let ended_early =
            || self.body.ops(block).any(|op| self.body.opcode(op).is(Traits::TERMINATOR));
        if last.is_some_and(ends) || ended_early() {
            return Ok(());
        }
        let error = Diagnostic::error(
            "clave::terminator",
            format!("`{}` has no terminator", self.names.block(block)),
        );
        let error = match last {
            Some(last) => error.at(last, "this is its last operation"),
            None => error.at(block, "it is empty"),
        };
        Err(error.help("end it with a branch or a return"))
    }

    fn check_edge(&self, edge: Edge) -> Check {
        let body = self.body;
        let op = body.edge_source(edge);
        let target = body.edge_target(edge);
        let region = body.block_of(op).and_then(|block| body.region_of(block));
        let complain = |complaint: &str| {
            let complaint = format!("leads to `{}`, {complaint}", self.names.block(target));
            self.fault("clave::edge", op, complaint).at(target, "the target")
        };
        if region.is_none() || body.region_of(target) != region {
            return Err(complain("which is in another region"));
        }
        if body.is_entry(target) {
            return Err(complain("but nothing may lead to an entry block")
                .help("put a new entry block before it"));
        }
        // Nothing says which operands of an unknown operation go to which successor.
        if body.opcode(op).is(Traits::UNKNOWN) {
            return Ok(());
        }
        let values = body.edge_arguments(edge);
        let arguments = body.arguments(target);
        if values.len() != arguments.len() {
            let takes = counted(arguments.len(), "argument");
            return Err(complain(&format!("which takes {takes}, and gives it {}", values.len())));
        }
        let mut pairs = values.iter().zip(arguments);
        let Some((&value, &argument)) =
            pairs.find(|pair| body.type_of(*pair.0) != body.type_of(*pair.1))
        else {
            return Ok(());
        };
        let found = self.quoted(body.type_of(value));
        let expected = self.quoted(body.type_of(argument));
        let given = self.describe(value);
        let taken = self.describe(argument);
        Err(Diagnostic::error(
            "clave::type",
            format!("{given} has the type {found}, but {taken} needs {expected}"),
        )
        .at(Place::Incoming(op, argument, value), format!("this is {found}"))
        .at(argument, format!("defined as {expected}")))
    }

    /// The block of a region of `op` that must have exactly one.
    pub fn single_block(&self, op: Op, region: Region) -> Result<Block, Diagnostic> {
        let mut blocks = self.body.blocks(region);
        let first = blocks
            .next()
            .ok_or_else(|| self.fault("clave::region", op, "needs a block in this region"))?;
        match blocks.next() {
            Some(second) => Err(self
                .fault("clave::region", op, "takes one block in a region")
                .at(second, "a second")),
            None => Ok(first),
        }
    }

    /// Checks how many edges and regions a built-in operation has.
    #[inline]
    pub(super) fn check_children(&self, op: Op) -> Check {
        let edges = self.body.edges(op).len();
        let regions = self.body.regions(op).len();
        let (expected_edges, expected_regions) = match self.body.opcode(op) {
            Opcode::Dialect(_) => return Ok(()),
            Opcode::Jump | Opcode::CatchReturn => (1, 0),
            Opcode::Branch | Opcode::Invoke => (2, 0),
            Opcode::Switch => (self.body.operands(op).len(), 0),
            Opcode::CallBranch | Opcode::CatchSwitch => (edges.max(1), 0),
            Opcode::CleanupReturn => (edges.min(1), 0),
            Opcode::IndirectBranch => (edges, 0),
            Opcode::Function | Opcode::Module | Opcode::For | Opcode::ExecuteRegion => (0, 1),
            Opcode::If | Opcode::While => (0, 2),
            Opcode::IndexSwitch => (0, self.body.operands(op).len()),
            Opcode::Global | Opcode::Alias => (0, regions.min(1)),
            _ => (0, 0),
        };
        self.expect_count(op, "successor", edges, expected_edges)?;
        self.expect_count(op, "region", regions, expected_regions)
    }
}
