//! Replaces the scalars of a tree with its vectors.

use clave_ir::{Align, Constant, Editor, Op, Opcode, Operator, Predicate, Type, Value};
use smallvec::SmallVec;

use super::cost::{Fates, is_splat};
use super::seeds::Seed;
use super::tree::{Id, Kind, Tree};
use crate::Environment;
use crate::loops::Emitter;
use crate::rewrite::erase_if_unused;
use crate::vectorize::lanes::{is_number, vector_of};

pub(super) fn emit(
    editor: &mut Editor,
    tree: &Tree,
    seed: &Seed,
    fates: &Fates,
    environment: &dyn Environment,
) {
    let mut packing =
        Packing { editor, environment, tree, vectors: vec![None; tree.bundles.len()] };
    // An argument's inputs may depend on it, so they come after all else.
    for id in 0..tree.bundles.len() {
        packing.vector(id);
    }
    for bundle in &tree.bundles {
        let Kind::Arguments { inputs, .. } = &bundle.kind else { continue };
        for &(edge, input) in inputs {
            let vector = packing.vector(input);
            packing.editor.push_edge_argument(edge, vector);
        }
    }
    let mut leftovers = packing.replace_seed(seed);
    for id in 0..tree.bundles.len() {
        packing.extract_lanes(id, fates);
    }
    for bundle in tree.bundles.iter().filter(|it| !matches!(it.kind, Kind::Gather(_))) {
        if let Kind::Arguments { block, .. } = bundle.kind {
            editor.retain_arguments(block, |_, argument| !fates.contains_key(&argument));
        }
        for value in bundle.scalars.iter().filter(|value| fates.contains_key(value)) {
            if let Some(op) = editor.defining_op(*value) {
                leftovers.extend(editor.operands(op));
                editor.discard(op);
            }
        }
    }
    for value in leftovers {
        erase_if_unused(editor, value, environment);
    }
}

struct Packing<'a> {
    editor: &'a mut Editor,
    environment: &'a dyn Environment,
    tree: &'a Tree,
    vectors: Vec<Option<Value>>,
}

impl Packing<'_> {
    fn vector(&mut self, id: Id) -> Value {
        if let Some(vector) = self.vectors[id] {
            return vector;
        }
        let scalars = &self.tree.bundles[id].scalars;
        let ty = vector_of(self.editor.type_of(scalars[0]), scalars.len() as u32);
        let vector = match &self.tree.bundles[id].kind {
            &Kind::Gather(user) => gather(&mut self.before(user), scalars),
            Kind::Load { last, lowest, order } => {
                let operator =
                    Operator::new(Opcode::Load).with_align(alignment(self.editor, *lowest));
                let address = self.editor.operands(*lowest)[0];
                let mut emitter = self.before(*last);
                let load = emitter.create(operator, &[address], &[ty]);
                let loaded = emitter.editor.result(load);
                if order.is_sorted() {
                    loaded
                } else {
                    emitter.permute(loaded, order.iter().copied().map(Some))
                }
            }
            Kind::Compute { last, operation, operands } => {
                let operands: SmallVec<[Value; 3]> =
                    operands.iter().map(|&it| self.vector(it)).collect();
                self.before(*last).apply(*operation, &operands, ty)
            }
            &Kind::Arguments { block, .. } => self.editor.add_bare_argument(block, ty),
        };
        self.vectors[id] = Some(vector);
        vector
    }

    /// Returns the values that may have lost their last use.
    fn replace_seed(&mut self, seed: &Seed) -> Vec<Value> {
        let vector = self.vector(0);
        let mut emitter = self.before(self.tree.end);
        match seed {
            Seed::Stores(stores) => {
                let operator =
                    Operator::new(Opcode::Store).with_align(alignment(emitter.editor, stores[0]));
                emitter.create(operator, &[vector, emitter.editor.operands(stores[0])[1]], &[]);
            }
            Seed::Sum { root, operator, others, .. } => {
                let mut total = if emitter.editor.type_of(vector).scalar() == Type::I1 {
                    reduce_mask(&mut emitter, operator.opcode, vector)
                } else {
                    emitter.reduce(*operator, vector)
                };
                for &other in others {
                    total =
                        emitter.compute(*operator, &[total, other], emitter.editor.type_of(total));
                }
                emitter.editor.replace_all_uses(emitter.editor.result(*root), total);
            }
        }
        let mut operands = Vec::new();
        for &op in seed.ops() {
            operands.extend(self.editor.operands(op));
            self.editor.discard(op);
        }
        operands
    }

    fn extract_lanes(&mut self, id: Id, fates: &Fates) {
        let bundle = &self.tree.bundles[id];
        let place = match bundle.kind {
            Kind::Load { last, .. } | Kind::Compute { last, .. } => Some(last),
            Kind::Arguments { block, .. } => self.editor.first_op(block),
            Kind::Gather(_) => None,
        };
        let Some(place) = place else { return };
        let vector = self.vector(id);
        for (lane, &scalar) in (0..).zip(&bundle.scalars) {
            if fates.get(&scalar) == Some(&true) {
                let extracted = self.before(place).lane(vector, lane);
                // A debug record may stand before the vector, and then loses the value.
                let uses: Vec<_> = self.editor.uses(scalar).collect();
                for slot in uses {
                    self.editor.set_use(slot, extracted);
                }
            }
        }
    }

    fn before(&mut self, op: Op) -> Emitter<'_> {
        Emitter::before(self.editor, self.environment, op)
    }
}

/// Whether all lanes of `mask` are set, for `And`, or else whether any is.
fn reduce_mask(emitter: &mut Emitter<'_>, opcode: Opcode, mask: Value) -> Value {
    let ty = Type::int(emitter.editor.type_of(mask).member_count().unwrap_or(1) as u32);
    let bits = emitter.compute(Opcode::Bitcast, &[mask], ty);
    let (predicate, other) =
        if opcode == Opcode::And { (Predicate::Eq, -1) } else { (Predicate::Ne, 0) };
    let other = emitter.editor.integer(ty, other);
    emitter.compare(bits, predicate, other)
}

fn gather(emitter: &mut Emitter<'_>, scalars: &[Value]) -> Value {
    if is_splat(scalars) {
        return emitter.splat(scalars[0], scalars.len() as u32);
    }
    let ty = emitter.editor.type_of(scalars[0]);
    let number =
        |editor: &Editor, value| editor.as_constant(value).filter(|it| is_number(it)).cloned();
    let constants =
        scalars.iter().map(|&value| number(emitter.editor, value).unwrap_or(Constant::poison(ty)));
    let mut vector = emitter.constant_vector(constants.collect());
    for (lane, &scalar) in (0..).zip(scalars) {
        if number(emitter.editor, scalar).is_none() {
            vector = emitter.with_lane(vector, lane, scalar);
        }
    }
    vector
}

fn alignment(editor: &Editor, access: Op) -> Align {
    editor.operator(access).align.unwrap_or(Align::ONE)
}
