//! The mechanics of replacing a call with a copy of its callee. Which calls deserve that is decided
//! elsewhere.
//!
//! Inlining splits the call's block and moves what follows the call. A pass that inlines many calls
//! takes them from the last to the first, so that nothing moves twice.

mod attributes;
mod features;
mod scopes;
mod stack;
mod strict;
mod unwinding;

use clave_ir::lower::lowered_signature;
use clave_ir::{
    Block, BlockPosition, Body, Declaration, Editor, Flags, Mapping, Op, Opcode, Operator,
    Position, Spelling, Stage, Symbol, Traits, Type, TypeKind, Value, key, name,
};
pub(super) use scopes::Scopes;
use smallvec::SmallVec;

use crate::Environment;
use crate::analysis::alias::is_about_scopes;
use crate::analysis::{Behavior, Facts, Intrinsic};

/// A function with one of its bodies.
pub(super) type Callee<'a> = (Symbol, Stage, &'a Body);

/// A direct call of a defined function, which nothing in the call or in the callee's header keeps
/// from being inlined.
pub(super) struct Site {
    pub call: Op,
    pub symbol: Symbol,
    /// What the call and the callee's header say, together.
    pub facts: Facts,
    /// Whether the call's block must stay the only one of its region.
    confined: bool,
    header: Operator,
}

impl Site {
    /// `op` as a site, if it is one and `wanted` accepts its facts.
    pub(super) fn of(
        body: &Body,
        op: Op,
        wanted: Facts,
        environment: &dyn Environment,
    ) -> Option<Self> {
        if !matches!(body.opcode(op), Opcode::Call | Opcode::Invoke) {
            return None;
        }
        let call = body.as_call(op)?;
        let symbol = call.symbol?;
        let header =
            environment.declaration(symbol).filter(|callee: &Declaration| callee.defined)?.operator;
        let at_site = Behavior::of_attributes(call.operator.attributes).facts;
        let mut facts = at_site | Behavior::of_attributes(header.attributes).facts;
        if at_site.contains(Facts::ALWAYS_INLINE) && !at_site.contains(Facts::NO_INLINE) {
            facts -= Facts::NO_INLINE;
        }
        if !facts.contains(wanted)
            || facts.contains(Facts::NO_INLINE)
            || symbol == environment.current()
        {
            return None;
        }
        let parent = body.parent_op(op)?;
        let confined = parent != body.root() && body.opcode(parent) != Opcode::ExecuteRegion;
        let possible = is_plain_call(body, op, &header, environment)
            && body.opcode(body.root()) == Opcode::Function
            && body
                .ancestors(parent)
                .all(|outer| outer == body.root() || body.opcode(outer).is(Traits::STRUCTURED))
            && attributes::are_compatible(
                body.operator(body.root()).attributes,
                header.attributes,
                facts.contains(Facts::ALWAYS_INLINE),
            );
        possible.then_some(Self { call: op, symbol, facts, confined, header })
    }

    /// Whether `callee`, which is [inlinable](crate::analysis::is_inlinable), can stand here.
    pub(super) fn accepts(&self, caller: &Body, callee: &Body) -> bool {
        let has_room = !self.confined || sole_block(callee).is_some();

        has_room
            // Only one of the two may have been lowered.
            && callee.operator(callee.root()).subject == caller.operator(self.call).subject
            && !(self.changes_features(caller) && passes_vectors(callee))
    }

    /// Whether the callee's code would be compiled for another instruction set in `caller`.
    pub(super) fn changes_features(&self, caller: &Body) -> bool {
        features::differ(
            caller.operator(caller.root()).attributes.of_function(),
            self.header.attributes.of_function(),
        )
    }
}

/// Whether the call passes its arguments as the callee takes them, and means no more than running
/// the callee.
fn is_plain_call(body: &Body, op: Op, header: &Operator, environment: &dyn Environment) -> bool {
    let operator = body.operator(op);
    let convention = |operator: &Operator| operator.attributes.get(key::CONVENTION);
    let is_plain_argument = |(index, &ty): (usize, &Type)| {
        let given = operator.attributes.of_argument(index);
        let taken = header.attributes.of_argument(index);
        let special = [name!("inalloca"), name!("preallocated"), name!("swifterror")];
        let copied = taken.get(name!("byval"));
        !special.into_iter().any(|word| given.has(word) || taken.has(word))
            && (given.get(name!("byval")).is_none() || copied.is_some())
            && (copied.is_none() || ty == Type::PTR && operator.spelling == Spelling::Default)
    };
    let lands_on_pad = |edge| {
        body.first_op(body.edge_target(edge))
            .is_some_and(|pad| body.opcode(pad) == Opcode::LandingPad)
    };
    // The header is as it was read, and lowering moves the arguments that its attributes speak of.
    let is_lowered_alike = || {
        let is_bare = |index| header.attributes.of_argument(index).is_empty();
        (0..header.subject.parameters().len()).all(is_bare)
            && lowered_signature(header.subject, environment) == operator.subject
    };
    header.opcode == Opcode::Function
        && (header.subject == operator.subject || is_lowered_alike())
        && convention(header) == convention(operator)
        && !operator.flags.intersects(Flags::MUST_TAIL | Flags::BUNDLES)
        && header.subject.parameters().iter().enumerate().all(is_plain_argument)
        && body.edges(op).iter().skip(1).all(lands_on_pad)
}

/// How a vector is passed depends on the target features of the function that makes the call.
fn passes_vectors(body: &Body) -> bool {
    let is_wide = |value| holds_vector(body.type_of(value));
    body.all_ops()
        .filter(|&op| body.opcode(op).is(Traits::CALL) && Intrinsic::of(body, op).is_none())
        .any(|op| body.operands(op).iter().copied().chain(body.results(op)).any(is_wide))
}

fn holds_vector(ty: Type) -> bool {
    match ty.structural_kind() {
        TypeKind::Struct { fields, .. } => fields.iter().any(|&field| holds_vector(field)),
        TypeKind::Array { element, .. } => holds_vector(element),
        _ => ty.is_vector(),
    }
}

/// The block of a function that has only one, and returns from it.
fn sole_block(body: &Body) -> Option<Block> {
    let returns =
        |block| body.terminator(block).is_some_and(|last| body.opcode(last) == Opcode::Return);
    body.entry().filter(|&entry| body.next_block(entry).is_none() && returns(entry))
}

/// Replaces the call at `site` with a copy of `callee`, which the site [accepts](Site::accepts).
///
/// With `scopes`, which only a call that runs at most once may have, what `noalias` says is kept.
/// Returns the callee's calls, each with its copy, in the order of the text.
pub(super) fn inline_call(
    editor: &mut Editor,
    site: &Site,
    callee: Callee<'_>,
    scopes: Option<&mut Scopes>,
    environment: &dyn Environment,
) -> Vec<(Op, Op)> {
    let call = site.call;
    let body = callee.2;
    let block = editor.block_of(call).expect("a call stands in a block");
    let originals: Vec<Block> = body.child_blocks(body.root()).collect();
    let mut mapping = Mapping::default();
    mapping.values.reserve(body.value_count());
    mapping.ops.reserve(body.op_count());
    let copies = stack::map_parameters(editor, call, body, &mut mapping, environment);
    let blocks =
        editor.import_blocks(callee, call, &originals, BlockPosition::After(block), &mut mapping);
    let last_ops = blocks.iter().filter_map(|&block| editor.terminator(block));
    let returns: Vec<Op> = last_ops.filter(|&op| editor.opcode(op) == Opcode::Return).collect();

    let keeps_tail_calls = editor.operator(call).flags.contains(Flags::TAIL) && copies.is_empty();
    let mut calls = Vec::new();
    for original in body.all_ops() {
        let copy = mapping.ops[&original];
        adapt(editor, copy, keeps_tail_calls);
        if !editor.is_erased(copy) && editor.opcode(copy).is(Traits::CALL) {
            calls.push((original, copy));
        }
    }
    if let Some(scopes) = scopes {
        scopes.assign(editor, site.symbol, body, &mapping, environment);
    }
    let is_strict =
        |body: &Body| body.operator(body.root()).attributes.of_function().has(name!("strictfp"));
    if is_strict(editor) && !is_strict(body) {
        for original in body.all_ops() {
            strict::constrain(editor, mapping.ops[&original]);
        }
    }
    stack::adopt_frame(
        editor,
        &stack::Frame {
            callee: body,
            mapping: &mapping,
            entry: blocks[0],
            returns: &returns,
            copies: &copies,
        },
        environment,
    );
    attributes::merge(editor, body.operator(body.root()).attributes);
    if editor.opcode(call) == Opcode::Invoke {
        unwinding::redirect(editor, call, &blocks, environment);
    }
    splice(editor, call, blocks[0], &returns);
    calls
}

/// Takes from a copied operation what held only in the callee.
fn adapt(editor: &mut Editor, op: Op, keeps_tail_calls: bool) {
    // Scopes and assignment ids have an identity, which two copies must not share.
    if Intrinsic::of(editor, op) == Some(Intrinsic::NoAliasScope) {
        return editor.discard(op);
    }
    let mut operator = *editor.operator(op);
    let is_unique = |key| is_about_scopes(key) || key == name!("!DIAssignID");
    if operator.attributes.entries().iter().any(|entry| is_unique(entry.0)) {
        operator.attributes = operator.attributes.filter(|key, _| !is_unique(key));
    }
    operator.flags.set(Flags::TAIL, keeps_tail_calls && operator.flags.contains(Flags::TAIL));
    editor.set_operator(op, operator);
    let assignments =
        editor.decorations(op).filter(|&record| editor.opcode(record) == Opcode::DebugAssign);
    for record in assignments.collect::<SmallVec<[Op; 2]>>() {
        let assignment = *editor.operator(record);
        let operands = editor.operands(record).to_vec();
        let attributes =
            assignment.attributes.filter(|key, _| key == key::VARIABLE || key == key::EXPRESSION);
        editor.set_operator(
            record,
            Operator { opcode: Opcode::DebugValue, attributes, ..assignment },
        );
        editor.set_operands(record, &operands[..operands.len() - 1]);
    }
}

/// Leads control from `call` into the copy at `entry`, and from `returns` to what follows the call.
fn splice(editor: &mut Editor, call: Op, entry: Block, returns: &[Op]) {
    let block = editor.block_of(call).expect("a call stands in a block");
    if let Some(normal) = editor.edges(call).first() {
        let target = editor.edge_target(normal);
        let arguments = editor.edge_arguments(normal).to_vec();
        editor.jump(block, target, &arguments);
    }
    let rest = editor.next_op(call).expect("a block ends in a terminator");
    let results: SmallVec<[Value; 2]> = match *returns {
        [only] => {
            let exit = editor.block_of(only).expect("a return stands in a block");
            if exit != entry {
                editor.move_tail(rest, exit);
            }
            editor.operands(only).into()
        }
        _ => join_returns(editor, call, rest, returns),
    };
    let mut previous = call;
    while let Some(op) = editor.first_op(entry) {
        editor.move_with_decorations(op, Position::After(previous));
        previous = op;
    }
    editor.discard_block(entry);
    editor.replace_with_values(call, &results);
    for &op in returns.iter() {
        editor.discard(op);
    }
}

/// Moves `rest` and all after it to a block that each of `returns` jumps to. Gives that block's
/// arguments.
fn join_returns(editor: &mut Editor, call: Op, rest: Op, returns: &[Op]) -> SmallVec<[Value; 2]> {
    let join = editor.split_block(rest);
    if let Some(last) = returns.last().and_then(|&last| editor.block_of(last)) {
        editor.place_block(join, BlockPosition::After(last));
    }
    let mut arguments = SmallVec::new();
    for result in editor.results(call) {
        let argument = editor.add_bare_argument(join, editor.type_of(result));
        editor.name_like(argument, result);
        arguments.push(argument);
    }
    for &op in returns {
        let values: SmallVec<[Value; 2]> = editor.operands(op).into();
        editor.jump(editor.block_of(op).expect("a return stands in a block"), join, &values);
    }
    arguments
}
