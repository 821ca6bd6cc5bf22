//! Random sequences of every kind of edit. After each, the editor must agree with a model and with
//! a recount.

use clave_ir::{
    Attr, Block, BlockPosition, Body, Builder, Depth, Edge, EditError, Editor, Mapping, Op, Opcode,
    OperationState, Operator, Position, Region, Stage, Symbol, Trace, Traits, Type, Value, name,
};
use fastrand::Rng;

use super::model::{Layout, check_order, check_uses, live_ops, live_values};

#[test]
fn random_edits_keep_use_lists_predecessors_and_order_exact() {
    for seed in 0..150 {
        let mut run = Run::new(seed);
        for _ in 0..120 {
            run.ensure_block();
            let before = Body::clone(&run.editor);
            let revision = run.editor.revision();
            if run.step().is_err() {
                assert!(
                    *run.editor == before && run.editor.revision() == revision,
                    "a refusal changed the body"
                );
            }
            check_order(&run.editor, &run.layout);
            check_uses(&run.editor);
        }
    }
}

struct Run {
    rng: Rng,
    /// The first body. Each of its operations is marked with its own index, and copies keep the
    /// mark.
    source: Body,
    /// Leads from the body that the current edit started with to the source.
    trace: Option<Trace>,
    editor: Editor,
    layout: Layout,
}

fn source_body() -> Body {
    let mut builder = Builder::new(Opcode::Function);
    let region = builder.add_regions(builder.root(), 1).get(0);
    for _ in 0..3 {
        let block = builder.append_new_block(region);
        let mut value = builder.add_argument(block, Type::I32);
        for _ in 0..3 {
            let operator = Operator::new(Opcode::Add)
                .with_attribute(name!("mark"), Attr::int(builder.op_count() as i64));
            let op = builder.append(block, operator, &[value, value], &[Type::I32]);
            value = builder.result(op);
        }
        let jump = builder.append(block, Opcode::Jump, &[], &[]);
        let edge = builder.add_edges(jump, [block]).get(0);
        builder.set_edge_arguments(edge, &[value]);
    }
    builder.finish()
}

impl Run {
    fn new(seed: u64) -> Self {
        let source = source_body();
        let editor = Editor::new(source.clone());
        let layout = Layout::of(&source);
        Self { rng: Rng::with_seed(seed), source, trace: None, editor, layout }
    }

    fn ensure_block(&mut self) {
        if self.layout.ops.is_empty() {
            let at = BlockPosition::End(self.editor.regions(self.editor.root()).get(0));
            self.layout.place_block(self.editor.create_block(at), at);
        }
    }

    fn step(&mut self) -> Result<(), EditError> {
        match self.rng.usize(..16) {
            0..4 => self.build(),
            4..8 => self.relocate(),
            8..10 => self.rewire(),
            10 => self.remove(),
            11 => self.copy(),
            12 | 13 => self.change_blocks(),
            14 => self.change_arguments(),
            _ => self.finish(),
        }
    }

    /// Any handle, so that erased operations and the root come up too.
    fn any_op(&mut self) -> Op {
        Op::from_u32(self.rng.u32(..self.editor.op_count() as u32))
    }

    fn placed_op(&mut self) -> Result<Op, EditError> {
        self.rng
            .choice(self.layout.ops.values().flatten().copied().collect::<Vec<_>>())
            .ok_or(EditError::Root)
    }

    fn block(&mut self) -> Block {
        *self.rng.choice(self.layout.ops.keys()).unwrap()
    }

    fn region(&mut self) -> Region {
        *self.rng.choice(self.layout.blocks.keys()).unwrap()
    }

    fn edge(&mut self) -> Result<Edge, EditError> {
        let edges: Vec<_> =
            self.layout.ops.values().flatten().flat_map(|&op| self.editor.edges(op)).collect();
        self.rng.choice(edges).ok_or(EditError::Root)
    }

    fn values(&mut self) -> Vec<Value> {
        let live = live_values(&self.editor);
        (0..self.rng.usize(..4)).filter_map(|_| self.rng.choice(&live).copied()).collect()
    }

    fn position(&mut self) -> Position {
        let op = self.any_op();
        let block = self.block();
        let positions = [
            Position::Before(op),
            Position::After(op),
            Position::Decorating(op),
            Position::Start(block),
            Position::End(block),
        ];
        positions[self.rng.usize(..positions.len())]
    }

    fn build(&mut self) -> Result<(), EditError> {
        let opcode =
            [Opcode::Add, Opcode::Jump, Opcode::If, Opcode::DebugValue][self.rng.usize(..4)];
        let state = OperationState::new(opcode).operands(self.values());
        let moved = self.region();
        let first = self.block();
        let state = match opcode {
            Opcode::Add => state.results(vec![Type::I32; self.rng.usize(..3)]),
            Opcode::Jump => {
                state.successor(first, self.values()).successor(self.block(), self.values())
            }
            Opcode::If if self.rng.u8(..8) == 0 => state.new_region().moved_region(moved),
            Opcode::If => state.new_region(),
            _ => state,
        };
        let op = self.editor.build(&state)?;
        for (index, region) in self.editor.regions(op).iter().enumerate() {
            let blocks =
                if index == 1 { self.layout.blocks.insert(moved, Vec::new()) } else { None };
            self.layout.blocks.insert(region, blocks.unwrap_or_default());
        }
        self.settle(op);
        Ok(())
    }

    /// Tries a few places for a detached operation.
    fn settle(&mut self, op: Op) {
        for _ in 0..4 {
            let at = self.position();
            if self.editor.insert(op, at).is_ok() {
                return self.layout.place(op, at);
            }
        }
    }

    fn relocate(&mut self) -> Result<(), EditError> {
        let op = self.any_op();
        let at = if self.rng.u8(..12) == 0 { Position::Detached } else { self.position() };
        let records = self.records();
        if self.rng.bool() { self.editor.insert(op, at) } else { self.editor.move_to(op, at) }?;
        self.layout.place(op, at);
        assert_eq!(self.records(), records);
        Ok(())
    }

    fn records(&self) -> usize {
        live_ops(&self.editor)
            .into_iter()
            .filter(|&op| self.editor.opcode(op).is(Traits::DECORATION))
            .count()
    }

    fn rewire(&mut self) -> Result<(), EditError> {
        let op = self.any_op();
        let index = self.rng.usize(..3);
        let block = self.block();
        let values = self.values();
        let any_value = Value::from_u32(self.rng.u32(..=self.editor.value_count() as u32));
        match (self.rng.usize(..9), &values[..]) {
            (0, _) => self.editor.replace_operand(op, index, any_value)?,
            (1, _) => self.editor.replace_operands(op, index..self.rng.usize(..4), &values)?,
            (2, _) => self.editor.replace_successor(op, index, block, &values)?,
            (3, _) => {
                let op = self.placed_op()?;
                self.editor.replace_successors(op, &vec![(block, &values[..]); index])?;
            }
            (4, _) => self.editor.drop_all_references(op)?,
            (5, _) => self.editor.drop_all_defined_uses(op)?,
            (6, &[old, new, ..]) => self.editor.replace_all_uses(old, new),
            (7, &[old, new, ..]) => self.editor.replace_uses_if(old, new, |_, _| self.rng.bool()),
            (_, &[value, ..]) => self.editor.replace_with_undef(value),
            _ => {}
        }
        Ok(())
    }

    fn remove(&mut self) -> Result<(), EditError> {
        let op = self.any_op();
        let other = self.any_op();
        if self.rng.bool() {
            self.editor.erase(op)?;
        } else {
            let takes_place = self.editor.is_detached(other);
            self.editor.replace_op(op, other)?;
            if takes_place {
                self.layout.place(other, Position::After(op));
            }
        }
        self.layout.erase(&self.editor, op);
        Ok(())
    }

    fn copy(&mut self) -> Result<(), EditError> {
        let op = self.any_op();
        let mut mapping = Mapping::default();
        if self.editor.op_count() > 150 {
            return Ok(());
        }
        if self.rng.u8(..4) == 0 {
            let call = self.placed_op()?;
            let at = BlockPosition::End(self.region());
            let callee = (Symbol::external(name!("callee")), Stage::Source, &self.source);
            for block in
                self.editor.import_blocks(callee, call, &self.source.all_blocks(), at, &mut mapping)
            {
                self.layout.place_block(block, at);
            }
            self.adopt(&Layout::of(&self.source), &mapping);
            return Ok(());
        }
        let depth = if self.rng.u8(..4) == 0 { Depth::WithoutRegions } else { Depth::Deep };
        let copy = self.editor.duplicate(op, depth, &mut mapping)?;
        self.adopt(&self.layout.clone(), &mapping);
        let editor = &self.editor;
        for (&old, &new) in &mapping.ops {
            assert!(editor.inputs(old).map(|value| mapping.value(value)).eq(editor.inputs(new)));
            let targets = |op| editor.edges(op).iter().map(|edge| editor.edge_target(edge));
            assert!(targets(old).map(|block| mapping.block(block)).eq(targets(new)));
            assert!(
                editor
                    .decorations(old)
                    .map(|decoration| mapping.ops[&decoration])
                    .eq(editor.decorations(new))
            );
            for (old, new) in editor.regions(old).iter().zip(editor.regions(new)) {
                let blocks = self.layout.blocks[&old]
                    .iter()
                    .filter_map(|block| mapping.blocks.get(block).copied());
                self.layout.blocks.insert(new, blocks.collect());
            }
        }
        self.settle(copy);
        Ok(())
    }

    /// Gives each copied block the copies of its original's operations.
    fn adopt(&mut self, originals: &Layout, mapping: &Mapping) {
        for (old, &new) in &mapping.blocks {
            self.layout
                .ops
                .insert(new, originals.ops[old].iter().map(|op| mapping.ops[op]).collect());
        }
    }

    fn change_blocks(&mut self) -> Result<(), EditError> {
        let block = self.block();
        let other = self.block();
        let positions = [
            BlockPosition::Before(other),
            BlockPosition::After(other),
            BlockPosition::End(self.region()),
        ];
        let at = positions[self.rng.usize(..3)];
        match self.rng.usize(..6) {
            0 if self.editor.region_of(block) == self.editor.region_of(other) => {
                let at = positions[self.rng.usize(..2)];
                self.editor.place_block(block, at);
                self.layout.place_block(block, at);
            }
            1 => {
                let first = self.placed_op()?;
                let head = self.editor.block_of(first).unwrap();
                let tail = self.editor.split_block(first);
                self.layout.place_block(tail, BlockPosition::After(head));
                let moved: Vec<Op> =
                    self.layout.ops[&head].iter().copied().skip_while(|&op| op != first).collect();
                for op in moved {
                    self.layout.place(op, Position::End(tail));
                }
            }
            2 => {
                let edge = self.edge()?;
                let middle = self.editor.split_edge(edge);
                self.layout
                    .place_block(middle, BlockPosition::After(self.editor.edge_source_block(edge)));
                self.layout.place(self.editor.terminator(middle).unwrap(), Position::End(middle));
            }
            3 if self.editor.ops(block).all(|op| self.editor.regions(op).is_empty())
                && block != other =>
            {
                let incoming: Vec<Edge> = self.editor.incoming(block).collect();
                for edge in incoming {
                    self.editor.redirect(edge, other, &[]);
                }
                self.editor.discard_block(block);
                self.layout.erase_block(&self.editor, block);
            }
            _ => self.layout.place_block(self.editor.create_block(at), at),
        }
        Ok(())
    }

    fn change_arguments(&mut self) -> Result<(), EditError> {
        let edge = self.edge()?;
        let values = self.values();
        let block = self.editor.edge_target(edge);
        let mut expected = self.editor.edge_arguments(edge).to_vec();
        match self.rng.usize(..3) {
            0 => {
                self.editor.retain_arguments(block, |_, _| self.rng.bool());
                return Ok(());
            }
            1 => {
                for &value in &values {
                    self.editor.push_edge_argument(edge, value);
                }
                expected.extend(values);
            }
            _ => {
                self.editor
                    .add_argument(block, Type::I32, |editor, _| editor.integer(Type::I32, 7));
                expected.push(self.editor.integer(Type::I32, 7));
            }
        }
        assert_eq!(self.editor.edge_arguments(edge), expected);
        Ok(())
    }

    /// Ends the edit and starts another on its result.
    fn finish(&mut self) -> Result<(), EditError> {
        let (body, trace) = self.editor.try_finish()?;
        let shape = |body: &Body| -> Vec<_> {
            let describe =
                |op| (*body.operator(op), body.inputs(op).count(), body.decorations(op).count());
            body.all_ops().map(describe).collect()
        };
        assert_eq!(shape(&body), shape(&self.editor));
        assert!(Editor::new(body.clone()).finish().0 == body, "finishing twice changed the body");
        let trace = trace.after(self.trace.as_ref(), |_| None);
        for op in body.all_ops() {
            if let Some(mark) =
                body.operator(op).attributes.get(name!("mark")).and_then(Attr::as_int)
            {
                assert_eq!(trace.ops[op].handle(), Some(Op::from_u32(mark as u32)));
            }
            assert!(trace.ops[op].frame() <= trace.frames.len());
        }
        assert!(trace.frames.iter().enumerate().all(|(index, frame)| frame.call.frame() <= index));
        (self.trace, self.layout, self.editor) =
            (Some(trace), Layout::of(&body), Editor::new(body));
        Ok(())
    }
}
