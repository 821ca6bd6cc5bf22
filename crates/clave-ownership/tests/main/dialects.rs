//! Another dialect's operations take part through their operand constraints.

use std::any::Any;

use clave_ir::{Builder, Effects, OpDefinition, OpInfo, Opcode, Operator, Type};
use clave_ownership::{Constraint, OperandConstraints, OwnOp, OwnType, verify};

use crate::module::{check, guaranteed, reference};

/// Borrows a table and consumes an entry, and gives a view of the entry inside the table.
struct Insert(OpInfo, &'static [&'static (dyn Any + Sync)]);

impl OpDefinition for Insert {
    fn info(&self) -> &OpInfo {
        &self.0
    }

    fn interfaces(&self) -> &[&(dyn Any + Sync)] {
        self.1
    }
}

const ROW: OpInfo = OpInfo { mlir: "table.insert", effects: Effects::WRITE, ..OpInfo::PURE };
static CONSTRAINTS: OperandConstraints =
    OperandConstraints(
        |_, _, index| if index == 0 { Constraint::INSPECT } else { Constraint::CONSUME },
    );
static ANSWERING: Insert = Insert(ROW, &[&CONSTRAINTS]);
static SILENT: Insert = Insert(ROW, &[]);

/// The faults when the insertion is followed by these operations on the table (0), the entry (1) or
/// the view (2).
fn faults(insert: &'static Insert, rest: &[(OwnOp, usize)]) -> Vec<&'static str> {
    let signature = Type::function(&[reference(); 2], &[], false);
    let mut builder = Builder::new(Operator::new(Opcode::Function).with_subject(signature));
    let region = builder.add_regions(builder.root(), 1).get(0);
    let block = builder.append_new_block(region);
    let [table, entry] = [(); 2].map(|()| builder.add_argument(block, reference()));
    let op = builder.append(block, Opcode::of(insert), &[table, entry], &[guaranteed(reference())]);
    let values = [table, entry, builder.result(op)];
    for &(op, index) in rest {
        let result = (op == OwnOp::Unowned).then(|| OwnType::Unowned(reference()).into());
        builder.append(block, op, &[values[index]], result.as_slice());
    }
    builder.append(block, Opcode::Return, &[], &[]);
    check(&builder.finish(), verify).unwrap().iter().map(|fault| fault.code).collect()
}

#[test]
fn an_operation_consumes_and_borrows_as_it_says() {
    assert!(faults(&ANSWERING, &[(OwnOp::Unowned, 2), (OwnOp::Destroy, 0)]).is_empty());
    assert_eq!(faults(&ANSWERING, &[]), ["clave::own::leak"]);
    assert_eq!(
        faults(&ANSWERING, &[(OwnOp::Destroy, 1), (OwnOp::Destroy, 0)]),
        ["clave::own::double_consume"]
    );
    assert_eq!(
        faults(&ANSWERING, &[(OwnOp::Destroy, 0), (OwnOp::Unowned, 2)]),
        ["clave::own::consumed_while_borrowed"]
    );
}

#[test]
fn an_operation_that_says_nothing_takes_only_trivial_values() {
    assert_eq!(faults(&SILENT, &[(OwnOp::Destroy, 0)]), ["clave::own::incompatible_operand"; 2]);
}
