//! Replaces a switch that only picks constants with a computation or a table.
//!
//! Its cases must lead to one join, directly or through empty blocks. The value less the smallest
//! case is an index, and one test of its range keeps the way to the default. Gaps between the
//! cases get the default's constants. If it has none, a mask of bits tells them apart.

mod column;

use clave_ir::{
    Block, BlockPosition, Constant, Edge, Editor, Op, Opcode, Operator, Position, Predicate,
    Spelling, Type, Value, key, name,
};
use column::Column;

use crate::Environment;
use crate::analysis::{Bits, only_op};
use crate::rewrite::remove_unreachable_blocks;

const FEWEST_CASES: usize = 3;
/// How many cases a table in memory must have for each 100 entries.
const DENSITY: usize = 25;
/// The most entries of a table.
const LONGEST_TABLE: usize = 4096;

/// Runs the pass.
pub fn switches_to_lookups(editor: &mut Editor, environment: &dyn Environment) {
    let is_candidate = |&op: &Op| {
        editor.opcode(op) == Opcode::Switch
            && editor.operands(op).len() > FEWEST_CASES
            && editor.operator(op).spelling == Spelling::Default
    };
    let terminators =
        editor.child_blocks(editor.root()).filter_map(|block| editor.terminator(block));
    let switches: Vec<Op> = terminators.filter(is_candidate).collect();
    if switches.is_empty() || !environment.writes_llvm() {
        return;
    }
    let revision = editor.revision();
    for switch in switches {
        if let Some(lookup) = Lookup::plan(editor, switch, environment) {
            lookup.replace(editor, switch, environment);
        }
    }
    if editor.revision() != revision {
        remove_unreachable_blocks(editor);
    }
}

struct Lookup {
    join: Block,
    smallest: Bits,
    length: usize,
    /// How to get each argument of the join.
    columns: Vec<Column>,
    /// A bit for each index that is a case, if the others must go to the default.
    cases: Option<u64>,
    has_default: bool,
}

impl Lookup {
    fn plan(editor: &Editor, switch: Op, environment: &dyn Environment) -> Option<Self> {
        let edges = editor.edges(switch);
        let cases: Vec<Bits> = editor.operands(switch)[1..]
            .iter()
            .map(|&case| Bits::of(editor, case))
            .collect::<Option<_>>()?;
        let smallest = *cases.iter().min_by_key(|case| case.signed())?;
        let span = cases.iter().map(|&case| (case - smallest).unsigned()).max()?;
        if span >= LONGEST_TABLE as u128
            || smallest.width() > 64
            || editor.operator(switch).attributes.has(key::LOOP)
        {
            return None;
        }
        let length = span as usize + 1;
        let join = editor.edge_target(onward(editor, edges.get(1)));
        let row =
            |edge| Some(onward(editor, edge)).filter(|&last| editor.edge_target(last) == join);
        let has_default = editor
            .first_op(editor.edge_target(edges.get(0)))
            .is_none_or(|op| editor.opcode(op) != Opcode::Unreachable);
        let is_constant = |&edge: &Edge| {
            editor
                .edge_arguments(edge)
                .iter()
                .zip(editor.edge_arguments(onward(editor, edges.get(1))))
                .all(|(value, usual)| {
                    value == usual
                        || editor.as_constant(*value).is_some()
                            && editor.as_constant(*usual).is_some()
                })
        };
        let filler = row(edges.get(0)).filter(is_constant);
        let mut rows = vec![filler; length];
        let mut mask = 0;
        for (&case, edge) in cases.iter().zip(edges.iter().skip(1)) {
            let index = (case - smallest).unsigned() as usize;
            rows[index] = Some(row(edge)?);
            mask |= 1_u64.unbounded_shl(index as u32);
        }
        let needs_mask = has_default && rows.contains(&None);
        let function = editor.operator(editor.root()).attributes.of_function();
        let forbids_tables = function
            .get(name!("\"no-jump-tables"))
            .and_then(|value| value.as_name())
            .is_some_and(|value| value.bytes() == b"true");
        let allows_memory = 100 * cases.len() >= DENSITY * length && !forbids_tables;
        let column = |index: usize| {
            let entries: Vec<Option<Value>> =
                rows.iter().map(|row| Some(editor.edge_arguments((*row)?)[index])).collect();
            Column::of(editor, &entries, allows_memory, environment)
        };
        let columns: Vec<Column> =
            (0..editor.arguments(join).len()).map(column).collect::<Option<_>>()?;
        // A back end tests bits by itself, when all that differs is whether there is a case.
        if needs_mask && length > 64
            || columns.iter().all(|column| matches!(column, Column::Same(_)))
        {
            return None;
        }
        Some(Self {
            join,
            smallest,
            length,
            columns,
            cases: needs_mask.then_some(mask),
            has_default,
        })
    }

    fn replace(&self, editor: &mut Editor, switch: Op, environment: &dyn Environment) {
        let selector = editor.operands(switch)[0];
        let ty = editor.type_of(selector);
        let default = editor.edges(switch).get(0);
        let block = editor.edge_source_block(default);
        let default = (editor.edge_target(default), editor.edge_arguments(default).to_vec());
        let mut code = Code { editor, block, model: switch };
        code.editor.place(switch, Position::Detached);
        code.editor.set_successors(switch, &[]);
        let mut index = selector;
        if self.smallest != 0 {
            let smallest = code.editor.constant(Constant::int(ty, self.smallest.into()));
            index = code.compute(Opcode::Sub, &[selector, smallest], ty);
        }
        if self.has_default && (self.length as u128) < 1 << self.smallest.width() {
            let length = code.editor.integer(ty, self.length as i64);
            let is_inside =
                code.compute(Operator::compare(Predicate::Ult), &[index, length], Type::I1);
            code.go_on_if(is_inside, default.0, &default.1);
        }
        if let Some(mask) = self.cases {
            let is_case = column::bit_field(&mut code, mask, index, Type::I1);
            code.go_on_if(is_case, default.0, &default.1);
        }
        let values: Vec<Value> = self
            .columns
            .iter()
            .map(|column| column.read(&mut code, index, environment.layout()))
            .collect();
        let jump = code.editor.jump(code.block, self.join, &values);
        editor.locate_like(jump, switch);
        editor.discard(switch);
    }
}

/// `edge`, or the one after it if its target only jumps on.
fn onward(editor: &Editor, edge: Edge) -> Edge {
    let target = editor.edge_target(edge);
    let is_passage = |&jump: &Op| {
        editor.opcode(jump) == Opcode::Jump
            && editor.arguments(target).is_empty()
            && !editor.operator(jump).attributes.has(key::LOOP)
    };
    only_op(editor, target).filter(is_passage).map_or(edge, |jump| editor.edges(jump).get(0))
}

/// Appends the code that stands for the switch `model`.
struct Code<'a> {
    editor: &'a mut Editor,
    block: Block,
    model: Op,
}

impl Code<'_> {
    fn compute(&mut self, operator: impl Into<Operator>, operands: &[Value], ty: Type) -> Value {
        let op = self.editor.create_like(
            self.model,
            Position::End(self.block),
            operator,
            operands,
            &[ty],
        );
        self.editor.result(op)
    }

    /// The unsigned `value` in the type `ty`.
    fn resize(&mut self, value: Value, ty: Type) -> Value {
        match self.editor.type_of(value).int_width().cmp(&ty.int_width()) {
            std::cmp::Ordering::Less => self.compute(Opcode::ZExt, &[value], ty),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.compute(Opcode::Trunc, &[value], ty),
        }
    }

    /// Ends the block with a branch to a new one, or else to `other`.
    fn go_on_if(&mut self, condition: Value, other: Block, arguments: &[Value]) {
        let next = self.editor.create_block(BlockPosition::After(self.block));
        let branch = self.editor.create_like(
            self.model,
            Position::End(self.block),
            Opcode::Branch,
            &[condition],
            &[],
        );
        self.editor.set_successors(branch, &[(next, &[]), (other, arguments)]);
        self.block = next;
    }
}
