//! Statements that access, copy, pass and release objects.

use clave_ir::{
    Attr, Attributes, Constant, Flags, Op, Opcode, Operator, Type, TypeKind, Value, key, name,
};

use super::{Callee, GLOBALS, Writer, aligned, symbol, words};

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Object {
    address: Value,
    /// Which of two types it has, for the tags of its accesses.
    kind: bool,
    /// Whether it is passed only as `noalias`, so that no other pointer to it exists.
    is_private: bool,
    has_markers: bool,
}

impl Writer<'_> {
    pub(super) fn declare_objects(&mut self, parameters: [Value; 2]) {
        let shared =
            |address, kind| Object { address, kind, is_private: false, has_markers: false };
        self.objects.push(Object {
            is_private: self.own.is_exclusive,
            ..shared(parameters[0], self.own.kinds[0])
        });
        self.objects.push(shared(parameters[1], self.own.kinds[1]));
        for (name, kind) in GLOBALS.into_iter().zip([false, true]) {
            let address = self.builder.constant(Constant::symbol(symbol(name)));
            self.objects.push(shared(address, kind));
        }
        for _ in 0..self.random.u8(..3) {
            let object = self.new_object();
            self.initialize(object);
            self.objects.push(object);
        }
    }

    /// A slot that has come to life.
    fn new_object(&mut self) -> Object {
        let size = self.style.object_size;
        let ty = self
            .random
            .choice([Type::array(Type::I8, size), Type::array(Type::F64, size / 8)])
            .unwrap();
        let object = Object {
            address: self.slot(ty, 8),
            kind: self.random.bool(),
            is_private: self.random.u8(..3) == 0,
            has_markers: self.random.bool(),
        };
        self.mark("start", object);
        object
    }

    fn mark(&mut self, word: &str, object: Object) {
        if object.has_markers {
            self.call(
                &format!("llvm.lifetime.{word}.p0"),
                &[object.address],
                &[],
                Attributes::EMPTY,
            );
        }
    }

    fn initialize(&mut self, object: Object) {
        let size = self.style.object_size;
        let source = match self.random.u8(..6) {
            0 | 1 if self.style.has_poison => return,
            0..3 => return self.fill(object.address, size),
            3 => self.builder.constant(Constant::symbol(symbol("fixed"))),
            _ => self.object().address,
        };
        self.transfer("memcpy.p0.p0", object.address, source, size);
    }

    /// An object that is alive, and more likely a recent one.
    fn object(&mut self) -> Object {
        let count = self.objects.len();
        self.objects[self.random.usize(..count).max(self.random.usize(..count))]
    }

    /// An object that lives for a few statements, and is often copied at its end.
    pub(super) fn temporary(&mut self) {
        let size = self.style.object_size;
        let release =
            self.random.choice([None, None, None, None, Some("free"), Some("_ZdlPv")]).unwrap();
        let object = match release {
            Some(release) => self.allocate(if release == "free" { "malloc" } else { "obtain" }),
            None => self.new_object(),
        };
        self.initialize(object);
        self.objects.push(object);
        self.few_statements();
        if self.random.bool() {
            self.call_function();
        }
        self.objects.pop();
        if self.random.bool() {
            let destination = self.object();
            if self.random.u8(..4) == 0 {
                self.mark("start", destination);
            }
            self.transfer("memcpy.p0.p0", destination.address, object.address, size);
        }
        match release {
            Some(release) => self.release(release, object),
            None => self.mark("end", object),
        }
    }

    /// Frees `object` between two looks at the global that a replaced `operator delete` changes.
    fn release(&mut self, release: &str, object: Object) {
        let global = self.builder.constant(Constant::symbol(symbol(GLOBALS[0])));
        let before = self.fetch(global);
        self.observe(before);
        let attributes = Attributes::EMPTY.with(key::FUNCTION_ATTRIBUTES, words(&["nounwind"]));
        self.call(release, &[object.address], &[], attributes);
        let after = self.fetch(global);
        self.observe(after);
    }

    fn allocate(&mut self, allocator: &str) -> Object {
        let size = self.integer(Type::I64, self.style.object_size as i64);
        let fresh = Attr::list(&[words(&["noalias"]).into()]);
        let call = self.call(
            allocator,
            &[size],
            &[Type::PTR],
            Attributes::EMPTY.with(key::RESULT_ATTRIBUTES, fresh),
        );
        Object {
            address: self.builder.result(call),
            kind: self.random.bool(),
            is_private: self.random.bool(),
            has_markers: false,
        }
    }

    pub(super) fn access(&mut self) {
        let ty = self.stored_type();
        match self.random.u8(..12) {
            0..4 => {
                let value = self.content(ty);
                self.store(value);
            }
            4 | 5 => {
                let value = self.load(ty);
                self.store(value);
            }
            6..8 => {
                let value = self.load(ty);
                self.observe(value);
            }
            8 => self.call_function(),
            _ => {
                let size = self.random.choice([2, 4, 8, self.style.object_size]).unwrap();
                let [destination, source] = [(); 2].map(|()| self.place(size).1);
                if self.random.u8(..4) == 0 {
                    return self.fill(destination, size);
                }
                if self.style.has_poison && self.random.bool() {
                    // Poison that no pass can see: a sum that overflows for every number but zero.
                    let sum = Operator::new(Opcode::Add).with_flags(Flags::NO_UNSIGNED_WRAP);
                    let operands = [self.expression(Type::I8, 0), self.integer(Type::I8, -1)];
                    let byte = self.compute(sum, &operands, Type::I8);
                    self.builder.append(
                        self.block,
                        aligned(Opcode::Store.into(), 1),
                        &[byte, source],
                        &[],
                    );
                }
                // Equal or apart is all that they can be.
                let name = self.random.choice(["memcpy.p0.p0", "memmove.p0.p0"]).unwrap();
                self.transfer(name, destination, source, size);
            }
        }
    }

    fn stored_type(&mut self) -> Type {
        let vector =
            |element, length| Type::new(TypeKind::Vector { element, length, scalable: false });
        let rare = [
            Type::F64,
            vector(Type::I32, 2),
            vector(Type::I16, 4),
            Type::structure(&[Type::I32; 2]),
        ];
        let rare = self.random.choice(rare).unwrap();
        self.random
            .choice([Type::I8, Type::I16, Type::I32, Type::I32, Type::I32, Type::I64, rare])
            .unwrap()
    }

    /// An object, and the address of one of its elements of `size` bytes.
    fn place(&mut self, size: u64) -> (Object, Value) {
        let object = self.object();
        let mut base = object.address;
        let other = self.object();
        if other.kind == object.kind && self.random.u8(..12) == 0 {
            let condition = self.condition();
            base = self.compute(Opcode::Select, &[condition, base, other.address], Type::PTR);
        }
        let count = self.style.object_size / size;
        let index = match self.counters.last() {
            Some(&(counter, limit)) if limit <= count && self.random.u8(..4) != 0 => {
                self.fetch(counter)
            }
            _ if self.random.u8(..10) == 0 => {
                let operands =
                    [self.expression(Type::I32, 0), self.integer(Type::I32, count as i64)];
                self.compute(Opcode::URem, &operands, Type::I32)
            }
            _ => match self.random.u64(..count.min(4)) {
                0 => return (object, base),
                index => self.integer(Type::I32, index as i64),
            },
        };
        let index = self.resize(index, Type::I64);
        let step = Operator::new(Opcode::GetElementPtr)
            .with_subject(Type::array(Type::I8, size))
            .with_flags(Flags::IN_BOUNDS);
        (object, self.compute(step, &[base, index], Type::PTR))
    }

    /// A load or store of `ty`, and its address.
    fn accessor(&mut self, opcode: Opcode, ty: Type) -> (Operator, Value) {
        let size = ty.int_width().map_or(8, |width| u64::from(width / 8));
        let (object, address) = self.place(size);
        let mut operator = aligned(opcode.into(), size);
        if self.style.has_tags && self.random.u8(..6) != 0 {
            operator =
                operator.with_attribute(key::TBAA, tag(if object.kind { "int" } else { "float" }));
        }
        if self.random.u8(..40) == 0 {
            operator.flags = Flags::VOLATILE;
        }
        (operator, address)
    }

    pub(super) fn load(&mut self, ty: Type) -> Value {
        let (mut operator, address) = self.accessor(Opcode::Load, ty);
        if !self.style.has_poison && self.random.bool() {
            operator = operator.with_attribute(name!("!noundef"), Attr::list(&[]));
        }
        self.compute(operator, &[address], ty)
    }

    pub(super) fn store(&mut self, value: Value) {
        let (operator, address) = self.accessor(Opcode::Store, self.builder.type_of(value));
        self.builder.append(self.block, operator, &[value, address], &[]);
    }

    fn fill(&mut self, destination: Value, size: u64) {
        let byte = self.expression(Type::I8, 0);
        self.transfer("memset.p0", destination, byte, size);
    }

    fn transfer(&mut self, name: &str, destination: Value, source: Value, size: u64) {
        let arguments =
            [destination, source, self.integer(Type::I64, size as i64), self.integer(Type::I1, 0)];
        let align =
            Attr::from(Attributes::EMPTY.with(name!("align"), Attr::int(size.min(8) as i64)));
        let pointers = if name == "memset.p0" { 1 } else { 2 };
        let attributes =
            Attributes::EMPTY.with(key::ARGUMENT_ATTRIBUTES, Attr::list(&[align; 2][..pointers]));
        self.call(&format!("llvm.{name}.i64"), &arguments, &[], attributes);
    }

    /// Calls an earlier function, if there are objects that suit it.
    fn call_function(&mut self) {
        let Some(&callee) = self.random.choice(self.callees) else { return };
        let Some(first) = self.argument(callee, 0) else { return };
        let Some(second) = self.argument(callee, 1) else { return };
        let arguments = [first, second, self.small(Type::I32)];
        let call =
            self.call(&callee.symbol.stem().text(), &arguments, &[Type::I32], Attributes::EMPTY);
        self.maybe_catch(call);
        let variable = self.variable();
        self.assign(variable, self.builder.result(call));
    }

    /// The latest object that `callee` can take at `index`.
    fn argument(&mut self, callee: Callee, index: usize) -> Option<Value> {
        let suits = |object: &&Object| {
            object.is_private == (index == 0 && callee.is_exclusive)
                && (!self.style.has_tags || object.kind == callee.kinds[index])
        };
        let skipped = self.random.usize(..=index);
        Some(self.objects.iter().rev().filter(suits).nth(skipped)?.address)
    }

    /// Calls a function that the program only declares.
    pub(super) fn meet_outside(&mut self) {
        let object = self.object();
        let by_address = Attr::from(
            Attributes::EMPTY
                .with(name!("captures"), Attr::text("address"))
                .with(name!("readnone"), Attr::UNIT),
        );
        let by_address =
            Attributes::EMPTY.with(key::ARGUMENT_ATTRIBUTES, Attr::list(&[by_address]));
        let call: Op = match self.random.u8(..8) {
            0 | 1 if !object.is_private => {
                self.call("keep", &[object.address], &[], Attributes::EMPTY)
            }
            2 => self.call("keep_address", &[object.address], &[], by_address),
            3 => self.call("is_kept", &[object.address], &[], by_address),
            4 => {
                let condition = self.condition();
                self.call("may_throw", &[condition], &[], Attributes::EMPTY)
            }
            5 => return self.fail_to_allocate(),
            _ => self.call("meddle", &[], &[], Attributes::EMPTY),
        };
        self.maybe_catch(call);
    }

    /// Looks at `errno` after a `malloc` that fails.
    fn fail_to_allocate(&mut self) {
        let errno = self.builder.constant(Constant::symbol(symbol("errno")));
        let zero = self.integer(Type::I32, 0);
        self.assign(errno, zero);
        let size = self.integer(Type::I64, i64::MAX);
        let call = self.call("malloc", &[size], &[Type::PTR], Attributes::EMPTY);
        let said = self.fetch(errno);
        self.observe(said);
        self.observe(self.builder.result(call));
    }
}

/// The tag of a scalar type called `name`.
fn tag(name: &str) -> Attr {
    let zero = Attr::from(&Constant::integer(Type::I64, 0));
    let root = Attr::list(&[Attr::string("root")]);
    let character = Attr::list(&[Attr::string("char"), root, zero]);
    let scalar = Attr::list(&[Attr::string(name), character, zero]);
    Attr::list(&[scalar, scalar, zero])
}
