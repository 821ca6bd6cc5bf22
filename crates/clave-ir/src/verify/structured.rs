//! The rules of structured control flow: what each region receives, and what it hands back.

use super::{Check, Verifier, counted};
use crate::{Block, Diagnostic, Op, Opcode, Region, Traits, Type, Value};

impl Verifier<'_> {
    pub(super) fn check_structured(&self, op: Op) -> Check {
        let body = self.body;
        let regions = self.body.regions(op);
        match body.opcode(op) {
            Opcode::If => {
                self.expect_type(op, self.operands::<1>(op)?[0], Type::I1)?;
                self.check_arm(op, regions.get(0))?;
                if body.first_block(regions.get(1)).is_some() {
                    return self.check_arm(op, regions.get(1));
                }
                self.require(
                    body.results(op).is_empty(),
                    "clave::region",
                    op,
                    "has results, so it needs an `else`",
                )
            }
            Opcode::IndexSwitch => {
                self.expect_type(op, self.leading_operands::<1>(op)?.0[0], Type::INDEX)?;
                self.expect_distinct_cases(op)?;
                for region in regions {
                    self.check_arm(op, region)?;
                }
                Ok(())
            }
            Opcode::ExecuteRegion => {
                self.operands::<0>(op)?;
                let entry = body.first_block(regions.get(0));
                let entry = entry.ok_or_else(|| {
                    self.fault("clave::region", op, "needs a block in its region")
                })?;
                self.expect_arguments(op, entry, [].into_iter())
            }
            Opcode::For => self.check_for(op),
            Opcode::While => {
                let before = self.block_ending_in(op, regions.get(0), Opcode::Condition)?;
                self.expect_arguments(op, before, self.types(body.operands(op)))?;
                self.expect_arguments(
                    op,
                    self.block_ending_in(op, regions.get(1), Opcode::Yield)?,
                    self.result_types(op),
                )
            }
            _ => self.check_exit(op),
        }
    }

    fn check_arm(&self, op: Op, region: Region) -> Check {
        self.expect_arguments(op, self.block_ending_in(op, region, Opcode::Yield)?, [].into_iter())
    }

    fn check_for(&self, op: Op) -> Check {
        let ([lower, upper, step], initial) = self.leading_operands(op)?;
        let counter = self.body.type_of(lower);
        if !counter.is_int() {
            return Err(self.wrong_operand(op, lower, "an integer or an index"));
        }
        self.expect_types(op, &[upper, step], counter)?;
        self.expect_count(op, "result", self.body.results(op).len(), initial.len())?;
        for (&value, ty) in initial.iter().zip(self.result_types(op)) {
            self.expect_type(op, value, ty)?;
        }
        let block = self.block_ending_in(op, self.body.regions(op).get(0), Opcode::Yield)?;
        let expected = (0..initial.len() + 1)
            .map(|at| at.checked_sub(1).map_or(counter, |at| self.body.type_of(initial[at])));
        self.expect_arguments(op, block, expected)
    }

    /// Checks a `Yield` or `Condition` against its parent.
    fn check_exit(&self, op: Op) -> Check {
        let body = self.body;
        let operands = self.body.operands(op);
        self.expect_results(op, &[])?;
        let parent = body.parent_op(op).unwrap_or(op);
        match (body.opcode(op), body.opcode(parent)) {
            (_, Opcode::Dialect(_)) => Ok(()),
            (Opcode::Condition, Opcode::While) => {
                let ([condition], values) = self.leading_operands(op)?;
                self.expect_type(op, condition, Type::I1)?;
                self.expect_handed(op, values, parent, self.result_types(parent))
            }
            (Opcode::Condition, _) => {
                Err(self.fault("clave::parent", op, "must stand directly in an `scf.while`"))
            }
            (_, Opcode::While) => {
                self.expect_handed(op, operands, parent, self.types(body.operands(parent)))
            }
            (_, opcode) if opcode.is(Traits::STRUCTURED) => {
                self.expect_handed(op, operands, parent, self.result_types(parent))
            }
            _ => Err(self.fault(
                "clave::parent",
                op,
                "must stand directly in a loop, a condition or a region of `scf`",
            )),
        }
    }

    /// The one block of a region of `op`, which must end in `expected`.
    pub fn block_ending_in(
        &self,
        op: Op,
        region: Region,
        expected: Opcode,
    ) -> Result<Block, Diagnostic> {
        let block = self.single_block(op, region)?;
        match self.body.terminator(block) {
            Some(last) if self.body.opcode(last) != expected => {
                let complaint = format!("needs this region to end in `{}`", expected.name());
                Err(self.fault("clave::terminator", op, complaint).at(last, "it ends here"))
            }
            _ => Ok(block),
        }
    }

    /// Checks that the entry `block` of a region takes what `op` gives it.
    pub fn expect_arguments(
        &self,
        op: Op,
        block: Block,
        expected: impl ExactSizeIterator<Item = Type>,
    ) -> Check {
        let arguments = self.body.arguments(block);
        if arguments.len() != expected.len() {
            let complaint = format!(
                "gives its region {}, but it takes {}",
                counted(expected.len(), "value"),
                arguments.len()
            );
            return Err(self
                .fault("clave::arity", op, complaint)
                .at(block, "the region starts here"));
        }
        let Some((&argument, ty)) =
            arguments.iter().zip(expected).find(|pair| self.body.type_of(*pair.0) != pair.1)
        else {
            return Ok(());
        };
        let complaint =
            format!("gives {} a value of the type {}", self.describe(argument), self.quoted(ty));
        let defined = format!("defined as {}", self.quoted(self.body.type_of(argument)));
        Err(self.fault("clave::type", op, complaint).at(argument, defined))
    }

    fn types(&self, values: &[Value]) -> impl ExactSizeIterator<Item = Type> {
        values.iter().map(|&value| self.body.type_of(value))
    }

    fn result_types(&self, op: Op) -> impl ExactSizeIterator<Item = Type> {
        self.body.results(op).iter().map(|result| self.body.type_of(result))
    }
}
