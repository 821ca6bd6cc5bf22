//! Jumps and branches.

use clave_ir::{Edge, Op, Opcode};
use cranelift_codegen::ir::{self, BlockArg, InstBuilder};

use super::Translator;
use super::intrinsics::TRAP;
use crate::unsupported::Result;

impl Translator<'_> {
    /// The target of `edge`, and the arguments that it gets.
    pub(super) fn destination(&mut self, edge: Edge) -> Result<(ir::Block, Vec<BlockArg>)> {
        let target = self.block_for(self.body.edge_target(edge))?;
        let mut arguments = Vec::new();
        for &argument in self.body.edge_arguments(edge) {
            arguments.extend(self.get(argument)?.into_iter().map(BlockArg::Value));
        }
        Ok((target, arguments))
    }

    pub(super) fn jump(&mut self, edge: Edge) -> Result<()> {
        let (target, arguments) = self.destination(edge)?;
        self.ins().jump(target, &arguments);
        Ok(())
    }

    pub(super) fn branch(&mut self, op: Op) -> Result<()> {
        let edges = self.body.edges(op);
        match self.body.opcode(op) {
            Opcode::Jump => return self.jump(edges.get(0)),
            Opcode::Unreachable => {
                self.ins().trap(TRAP);
                return Ok(());
            }
            _ => {}
        }
        // Cranelift lays the second target out first.
        let is_swapped = self.order.goes_first(self.body, edges.get(0), edges.get(1));
        let taken = edges.get(usize::from(is_swapped));
        let next = edges.get(usize::from(!is_swapped));
        let mut detours = Vec::new();
        let (taken_block, taken_arguments) = self.destination_or_detour(taken, &mut detours)?;
        let (next_block, next_arguments) = self.destination_or_detour(next, &mut detours)?;
        let condition = self.condition(self.body.operands(op)[0], !is_swapped)?;
        self.ins().brif(condition, taken_block, &taken_arguments, next_block, &next_arguments);
        self.finish_detours(detours)
    }

    /// An edge whose arguments have to be made gets a block for that, so that the other edges do
    /// not pay for them.
    fn destination_or_detour(
        &mut self,
        edge: Edge,
        detours: &mut Vec<(ir::Block, Edge)>,
    ) -> Result<(ir::Block, Vec<BlockArg>)> {
        let body = self.body;
        if body.edge_arguments(edge).iter().all(|&argument| body.as_constant(argument).is_none()) {
            return self.destination(edge);
        }
        let detour = self.dfg().make_block();
        detours.push((detour, edge));
        Ok((detour, Vec::new()))
    }

    /// Fills each block with the jump along its edge.
    pub(super) fn finish_detours(&mut self, detours: Vec<(ir::Block, Edge)>) -> Result<()> {
        let is_cold = self.is_in_cold_block();
        for (detour, edge) in detours {
            self.start(detour, is_cold || self.order.is_cold(self.body.edge_target(edge)));
            self.jump(edge)?;
        }
        Ok(())
    }
}
