//! Widens loop counters to the width of an address, so that using one as an index takes no
//! extension.
//!
//! A counter qualifies when it steps by a constant and promises not to wrap. Extending it then
//! commutes with stepping, and where the narrow one would have been poison, the wide one may be
//! anything.

use clave_ir::{
    Constant, Edge, Editor, Flags, Op, Opcode, Operator, Position, Predicate, Type, Value,
};

use super::form::Forest;
use crate::Environment;
use crate::analysis::Loop;

/// Runs the pass.
pub fn widen_counters(editor: &mut Editor, environment: &dyn Environment) {
    let width = environment.layout().index_width(0);
    if !environment.layout().is_native_width(width) {
        return;
    }
    let Some(forest) = Forest::prepare(editor, |_, _, _| false) else { return };
    for each in forest.examined() {
        let Some((entry, back)) = forest.entry(editor, each).zip(forest.back_edge(editor, each))
        else {
            continue;
        };
        for index in 0..editor.arguments(forest.loops.header(each)).len() {
            if let Some(counter) = Counter::at(editor, (entry, back), index, Type::int(width)) {
                Widening { forest: &forest, of: each, entry, counter }.run(editor, back);
            }
        }
    }
}

/// An argument of a loop's header that steps by a constant.
#[derive(Clone, Copy)]
struct Counter {
    current: Value,
    start: Value,
    step: Op,
    wide: Type,
    /// `SExt` or `ZExt`.
    extension: Opcode,
    /// Whether it starts at zero or above and only grows, so that both extensions agree.
    non_negative: bool,
}

impl Counter {
    fn at(editor: &Editor, (entry, back): (Edge, Edge), index: usize, wide: Type) -> Option<Self> {
        let current = editor.arguments(editor.edge_target(entry))[index];
        let start = editor.edge_arguments(entry)[index];
        let step = editor
            .defining_op(editor.edge_arguments(back)[index])
            .filter(|&op| editor.opcode(op) == Opcode::Add)?;
        let stride = editor
            .as_int(editor.operands(step)[1])
            .filter(|_| editor.operands(step)[0] == current)?;
        let flags = editor.operator(step).flags;
        let non_negative = flags.contains(Flags::NO_SIGNED_WRAP)
            && !stride.is_negative()
            && editor.as_int(start).is_some_and(|start| !start.is_negative());
        let counter = |extension| Self { current, start, step, wide, extension, non_negative };
        [Opcode::SExt, Opcode::ZExt].map(counter).into_iter().find(|counter| {
            let mut users = editor.users(current).chain(editor.users(editor.result(step)));
            flags.contains(counter.promise())
                && users.any(|user| counter.is_extended_by(editor, user))
        })
    }

    fn promise(&self) -> Flags {
        if self.extension == Opcode::SExt { Flags::NO_SIGNED_WRAP } else { Flags::NO_UNSIGNED_WRAP }
    }

    fn is_extended_by(&self, editor: &Editor, op: Op) -> bool {
        let operator = editor.operator(op);
        let agrees = self.non_negative || operator.flags.contains(Flags::NON_NEGATIVE);
        (operator.opcode == self.extension || operator.opcode == Opcode::ZExt && agrees)
            && editor.type_of(editor.result(op)) == self.wide
    }
}

struct Widening<'a> {
    forest: &'a Forest,
    of: Loop,
    entry: Edge,
    counter: Counter,
}

impl Widening<'_> {
    fn run(&self, editor: &mut Editor, back: Edge) {
        let Counter { current, start, step, wide, .. } = self.counter;
        let header = editor.edge_target(self.entry);
        let next = editor.result(step);
        let start = self.extend(editor, start);
        let stride = self.extend(editor, editor.operands(step)[1]);
        let wide_current = editor.add_bare_argument(header, wide);
        editor.name_like(wide_current, current);
        let wide_next = self.add(editor, step, wide_current, stride);
        editor.push_edge_argument(self.entry, start);
        editor.push_edge_argument(back, wide_next);
        self.replace(editor, next, wide_next, Position::Before(step));
        editor.discard(step);
        self.replace(editor, current, wide_current, Position::Start(header));
    }

    /// Moves the uses of `narrow` over to `wide`, or else to a truncation of it at `at`.
    fn replace(&self, editor: &mut Editor, narrow: Value, wide: Value, at: Position) {
        for user in editor.users(narrow).collect::<Vec<_>>() {
            if editor.is_erased(user) {
                continue;
            }
            if self.counter.is_extended_by(editor, user) {
                editor.replace_with_value(user, wide);
            } else if let [first, second] = *editor.operands(user)
                && first != second
            {
                self.widen_binary(editor, user, usize::from(first != narrow), wide);
            }
        }
        let truncated = editor.compute(at, Opcode::Trunc, &[wide], editor.type_of(narrow));
        editor.replace_all_uses(narrow, truncated);
    }

    /// Widens a comparison or an extended sum of the counter, which is its operand at `index`, and
    /// an invariant.
    fn widen_binary(&self, editor: &mut Editor, op: Op, index: usize, wide: Value) {
        let operator = *editor.operator(op);
        let other = editor.operands(op)[1 - index];
        let is_inside =
            editor.block_of(op).is_some_and(|block| self.forest.loops.contains(self.of, block));
        if !is_inside || !self.forest.is_invariant(editor, self.of, other) {
            return;
        }
        let keeps_order = self.counter.extension == Opcode::SExt
            || !operator.predicate.is_some_and(Predicate::is_signed);
        if operator.opcode == Opcode::IntCompare && keeps_order {
            let other = self.extend(editor, other);
            editor.set_operand(op, index, wide);
            editor.set_operand(op, 1 - index, other);
            editor.set_operator(op, Operator { flags: Flags::empty(), ..operator });
        } else if operator.opcode == Opcode::Add && operator.flags.contains(self.counter.promise())
        {
            let sum = Counter { non_negative: false, ..self.counter };
            let extensions: Vec<Op> = editor
                .users(editor.result(op))
                .filter(|&user| sum.is_extended_by(editor, user))
                .collect();
            if !extensions.is_empty() {
                let other = self.extend(editor, other);
                let wide_sum = self.add(editor, op, wide, other);
                extensions
                    .into_iter()
                    .for_each(|extension| editor.replace_with_value(extension, wide_sum));
            }
        }
    }

    fn add(&self, editor: &mut Editor, model: Op, first: Value, second: Value) -> Value {
        let operator = Operator { flags: self.counter.promise(), ..*editor.operator(model) };
        editor.compute(Position::Before(model), operator, &[first, second], self.counter.wide)
    }

    /// An invariant, extended in the preheader.
    fn extend(&self, editor: &mut Editor, value: Value) -> Value {
        let Counter { wide, extension, .. } = self.counter;
        match editor.as_int(value).zip(wide.int_width()) {
            Some((int, width)) if extension == Opcode::SExt => {
                editor.constant(Constant::int(wide, int.resize_signed(width)))
            }
            Some((int, width)) => editor.constant(Constant::int(wide, int.resize_unsigned(width))),
            None => editor.compute(
                Position::Before(editor.edge_source(self.entry)),
                extension,
                &[value],
                wide,
            ),
        }
    }
}
