//! Loops and conditions that carry tensors.

use super::{Builder, Shape, Tensor};

impl Builder {
    /// Runs `inner` in a region. What that defines goes out of scope after it.
    fn region(&mut self, inner: impl FnOnce(&mut Self)) {
        let tensors = self.tensors.len();
        let bits = self.bits.len();
        self.depth += 1;
        inner(self);
        self.depth -= 1;
        self.tensors.truncate(tensors);
        self.bits.truncate(bits);
    }

    /// What a region gives for `tensor`: that itself, that with changes, or any other.
    fn successor(&mut self, tensor: &Tensor) -> Tensor {
        match self.random.usize(..5) {
            0 => tensor.clone(),
            1 => self.update(tensor),
            2 => self.update_part(tensor),
            _ => self.tensor_of(tensor.shape),
        }
    }

    pub(super) fn for_loop(&mut self, first: &Tensor) {
        let second = self.any_tensor();
        let [counter, one, other, result, last] = [(); 5].map(|()| self.name());
        let start = self.bit();
        let end = if self.random.usize(..4) == 0 { "%c1" } else { "%c2" };
        let types = format!("{}, {}", first.shape, second.shape);
        self.line(format_args!(
            "{result}, {last} = scf.for {counter} = {start} to {end} step %c1 \
             iter_args({one} = {first}, {other} = {second}) -> ({types}) {{"
        ));
        self.region(|builder| {
            builder.bits.push(counter);
            let carried = [builder.admit(one, first.shape), builder.admit(other, second.shape)];
            builder.statements(3);
            let [one, other] = carried.map(|tensor| builder.successor(&tensor));
            builder.line(format_args!("scf.yield {one}, {other} : {types}"));
        });
        self.line("}");
        self.admit(result, first.shape);
        self.admit(last, second.shape);
    }

    pub(super) fn condition(&mut self, tensor: &Tensor) {
        let shape = tensor.shape;
        let element = self.element(tensor);
        let is_odd = self.value(format_args!("arith.trunci {element} : i32 to i1"));
        if self.random.usize(..4) == 0 {
            let other = self.tensor_of(shape);
            self.define(shape, format_args!("arith.select {is_odd}, {tensor}, {other} : {shape}"));
            return;
        }
        let result = self.value(format_args!("scf.if {is_odd} -> {shape} {{"));
        for end in ["} else {", "}"] {
            self.region(|builder| {
                builder.statements(2);
                let next = builder.successor(tensor);
                builder.line(format_args!("scf.yield {next} : {shape}"));
            });
            self.line(end);
        }
        self.admit(result, shape);
    }

    pub(super) fn while_loop(&mut self, tensor: &Tensor) {
        let shape = tensor.shape;
        let [rounds, result, tested, waiting, counter, carried] = [(); 6].map(|()| self.name());
        let types = format!("index, {shape}");
        self.line(format_args!(
            "{rounds}, {result} = scf.while ({tested} = %c0, {waiting} = {tensor}) : ({types}) -> ({types}) {{"
        ));
        let goes_on = self.value(format_args!("arith.cmpi ult, {tested}, %c2 : index"));
        self.line(format_args!("scf.condition({goes_on}) {tested}, {waiting} : {types}"));
        self.line(format_args!("}} do {{\n^bb0({counter}: index, {carried}: {shape}):"));
        self.region(|builder| {
            let later = builder.value(format_args!("arith.addi {counter}, %c1 : index"));
            builder.bits.push(counter);
            let carried = builder.admit(carried, shape);
            builder.statements(2);
            let next = builder.successor(&carried);
            builder.line(format_args!("scf.yield {later}, {next} : {types}"));
        });
        self.line("}");
        self.admit(result, shape);
    }

    /// Each of two rounds updates every other row, and sees no row of the other.
    pub(super) fn parallel_loop(&mut self, tensor: &Tensor) {
        let shape = tensor.shape;
        if shape.0 < 4 {
            return;
        }
        let part = Shape(2, shape.1);
        let [counter, name] = [(); 2].map(|()| self.name());
        let shared = Tensor { name, shape };
        let result = self.value(format_args!(
            "scf.forall ({counter}) in (2) shared_outs({shared} = {tensor}) -> {shape} {{"
        ));
        self.region(|builder| {
            let slice = format!("[{counter}, 0] [2, {}] [2, 1]", shape.1);
            let rows = builder.extract(&shared, &slice, part);
            let rows = builder.update(&rows);
            builder.line(format_args!(
                "scf.forall.in_parallel {{ tensor.parallel_insert_slice {rows} into {shared}{slice} : {part} into {shape} }}"
            ));
        });
        self.line("}");
        self.admit(result, shape);
    }
}
