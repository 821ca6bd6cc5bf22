//! One long function of the `own` dialect, for timing the ownership verifier.

/// The size that the verifier is meant to handle with ease.
pub const OPERATIONS: usize = 100_000;
/// How many operations each [`step`] costs, with the end of its long lifetime.
const OPERATIONS_PER_STEP: usize = 10;
const GUARANTEED: &str = "!own.guaranteed<!own.ref>";

/// A valid function of about `operations` operations.
///
/// Each step has a short lifetime that ends on two paths, and a copy that lives until the
/// function's end. A verifier that walks each lifetime block by block is quadratic on those copies.
pub fn function(operations: usize) -> String {
    let count = operations / OPERATIONS_PER_STEP;
    let steps: String = (0..count).map(step).collect();
    let ends: String =
        (0..count).map(|index| format!("  own.destroy %kept{index} : !own.ref\n")).collect();
    format!("func.func @run(%object: {GUARANTEED}, %condition: i1) {{\n{steps}{ends}  return\n}}\n")
}

fn step(index: usize) -> String {
    format!(
        "  %kept{index} = own.copy %object : {GUARANTEED}
  %brief{index} = own.copy %kept{index} : !own.ref
  %borrowed{index} = own.begin_borrow %brief{index} : !own.ref
  own.end_borrow %borrowed{index} : {GUARANTEED}
  cf.cond_br %condition, ^left{index}, ^right{index}
^left{index}:
  own.destroy %brief{index} : !own.ref
  cf.br ^join{index}
^right{index}:
  own.destroy %brief{index} : !own.ref
  cf.br ^join{index}
^join{index}:\n"
    )
}
