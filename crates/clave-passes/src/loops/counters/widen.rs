//! Widens loop counters to the width of an address, so that using one as an index takes no
//! extension.
//!
//! A counter qualifies when it steps by a constant and promises not to wrap. Extending it then
//! commutes with stepping, and where the narrow one would have been poison, the wide one may be
//! anything.

use clave_ir::{
    Constant, DataLayout, Editor, Flags, Op, Opcode, Operator, Position, Predicate, Type, Value,
};

use crate::loops::{Carried, SimpleLoop};

/// The most values that are followed from one counter.
const MOST_INDICES: usize = 32;

/// Widens the counters of `subject` that are extended.
pub(super) fn widen_counters(editor: &mut Editor, subject: &SimpleLoop<'_>, layout: DataLayout) {
    let width = layout.index_width(0);
    if !layout.is_native_width(width) {
        return;
    }
    for carried in subject.carried(editor) {
        if editor.type_of(carried.current).int_width().is_some_and(|own| own < width) {
            sink_extensions(editor, subject, carried, Type::int(width));
        }
    }
    for index in 0..editor.arguments(subject.header).len() {
        if let Some(carried) = subject.as_carried(editor, editor.arguments(subject.header)[index])
            && let Some(counter) = Counter::of(editor, carried, Type::int(width))
        {
            Widening { subject, counter }.run(editor);
        }
    }
}

/// Extends the counter itself where an index that is computed from it is extended, as in
/// `sext(row + 2 * i)`. Each step must promise not to wrap, and have an invariant as its other
/// operand.
fn sink_extensions(editor: &mut Editor, subject: &SimpleLoop<'_>, carried: Carried, wide: Type) {
    let Some(step) = editor.defining_op(carried.next) else { return };
    if !editor.operator(step).flags.contains(Flags::NO_SIGNED_WRAP) {
        return;
    }
    let is_link = |editor: &Editor, op: Op, source: Value| {
        let operator = editor.operator(op);
        let is_other =
            |&operand: &Value| operand != source && subject.is_invariant(editor, operand);
        matches!(operator.opcode, Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl)
            && operator.flags.contains(Flags::NO_SIGNED_WRAP)
            && editor.block_of(op).is_some_and(|block| subject.contains(block))
            && editor.operands(op).iter().any(is_other)
            && (operator.opcode != Opcode::Shl || editor.operands(op)[0] == source)
    };
    let mut indices: Vec<Value> = vec![carried.current, carried.next];
    let mut done = 0;
    while done < indices.len() && indices.len() < MOST_INDICES {
        let source = indices[done];
        done += 1;
        let links = editor.users(source).filter(|&op| op != step && is_link(editor, op, source));
        indices.extend(links.take(MOST_INDICES).map(|op| editor.result(op)));
    }
    // The users come first, since each hands its extension down to its operand.
    for &index in indices[2..].iter().rev() {
        let is_extension = |&op: &Op| {
            let operator = editor.operator(op);
            let keeps_sign = operator.flags.contains(Flags::NON_NEGATIVE);
            (operator.opcode == Opcode::SExt || operator.opcode == Opcode::ZExt && keeps_sign)
                && editor.type_of(editor.result(op)) == wide
        };
        let extensions: Vec<Op> = editor.users(index).filter(is_extension).collect();
        let Some(op) = editor.defining_op(index) else { continue };
        if extensions.is_empty() {
            continue;
        }
        let mut operands = editor.operands(op).to_vec();
        for operand in &mut operands {
            let is_invariant = subject.is_invariant(editor, *operand);
            let at = if is_invariant { subject.preheader_end(editor) } else { op };
            *operand = extend(editor, at, Opcode::SExt, *operand, wide);
        }
        let operator = Operator { flags: Flags::NO_SIGNED_WRAP, ..*editor.operator(op) };
        let wide_index = editor.compute(Position::Before(op), operator, &operands, wide);
        for extension in extensions {
            editor.replace_with_value(extension, wide_index);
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
    fn of(editor: &Editor, carried: Carried, wide: Type) -> Option<Self> {
        let Carried { current, start, next } = carried;
        let step = editor.defining_op(next)?;
        if editor.opcode(step) != Opcode::Add || editor.operands(step)[0] != current {
            return None;
        }
        let stride = editor.as_int(editor.operands(step)[1])?;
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
    subject: &'a SimpleLoop<'a>,
    counter: Counter,
}

impl Widening<'_> {
    fn run(&self, editor: &mut Editor) {
        let Counter { current, start, step, wide, .. } = self.counter;
        let header = self.subject.header;
        let next = editor.result(step);
        let start = self.extend(editor, start);
        let stride = self.extend(editor, editor.operands(step)[1]);
        let wide_current = editor.add_bare_argument(header, wide);
        editor.name_like(wide_current, current);
        let wide_next = self.add(editor, step, wide_current, stride);
        editor.push_edge_argument(self.subject.entry, start);
        editor.push_edge_argument(self.subject.back, wide_next);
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
        let truncation = Operator::new(Opcode::Trunc).with_flags(self.counter.promise());
        let truncated = editor.compute(at, truncation, &[wide], editor.type_of(narrow));
        editor.replace_all_uses(narrow, truncated);
    }

    /// Widens a comparison or an extended sum of the counter, which is its operand at `index`, and
    /// an invariant.
    fn widen_binary(&self, editor: &mut Editor, op: Op, index: usize, wide: Value) {
        let operator = *editor.operator(op);
        let other = editor.operands(op)[1 - index];
        let is_inside = editor.block_of(op).is_some_and(|block| self.subject.contains(block));
        if !is_inside || !self.subject.is_invariant(editor, other) {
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
                for extension in extensions {
                    editor.replace_with_value(extension, wide_sum);
                }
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
        extend(editor, self.subject.preheader_end(editor), extension, value, wide)
    }
}

fn extend(editor: &mut Editor, before: Op, extension: Opcode, value: Value, wide: Type) -> Value {
    match editor.as_int(value).zip(wide.int_width()) {
        Some((int, width)) if extension == Opcode::SExt => {
            editor.constant(Constant::int(wide, int.resize_signed(width)))
        }
        Some((int, width)) => editor.constant(Constant::int(wide, int.resize_unsigned(width))),
        None => editor.compute(Position::Before(before), extension, &[value], wide),
    }
}
