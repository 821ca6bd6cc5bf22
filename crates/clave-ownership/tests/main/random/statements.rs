//! The random code within a block.
//!
//! Every object has a number, a mutable link and an immutable one.

use clave_ir::{Attr, Constant, Name, Opcode, Operator, Type, Value};
use clave_ownership::{Kind, OwnOp, OwnType, key};

use super::generator::{Aliasing, Generator, Live};
use crate::module::{guaranteed, reference, symbol};

const MUTABLE: i64 = 1;
const IMMUTABLE: i64 = 2;

pub fn optional() -> Type {
    OwnType::Optional(reference()).into()
}

pub fn pair() -> Type {
    OwnType::Tuple([reference(), optional()].into_iter().collect()).into()
}

impl Generator {
    /// Up to `most` statements, with regions nested up to `depth` deep.
    pub fn statements(&mut self, most: usize, depth: usize) {
        for _ in 0..self.random.usize(..=most) {
            let ty = [reference(), reference(), optional(), pair()][self.random.usize(..4)];
            match self.random.u8(..20) {
                0..3 => _ = self.copy(ty),
                3..6 => self.end_one(),
                6 => _ = self.borrow(ty),
                7 => self.forward(OwnOp::Move, ty, &[ty]),
                8 => self.forward(OwnOp::Destructure, pair(), &[reference(), optional()]),
                9 => self.forward(OwnOp::Some, reference(), &[optional()]),
                10 => {
                    let tuple = self.borrow(pair());
                    let field = self.emit(
                        OwnOp::Extract.with_properties(&[indexed(0)]),
                        &[tuple],
                        &[guaranteed(reference())],
                    )[0];
                    self.track(field, false, &[tuple]);
                }
                11..14 => self.load(),
                14 => self.store(),
                15 => {
                    let object = self.take(reference());
                    self.call("consume", object);
                }
                16..18 => {
                    let object = self.borrow(reference());
                    let callee = ["show", "show", "unlink"][self.random.usize(..3)];
                    self.call(callee, object);
                    self.end_often(object);
                }
                18 => self.link_copy(),
                _ if depth > 0 => self.structured(depth - 1),
                _ => {}
            }
        }
    }

    fn forward(&mut self, op: OwnOp, ty: Type, results: &[Type]) {
        let operand = if op == OwnOp::Move { self.take(ty) } else { self.forwardable(ty) };
        let types: Vec<Type> =
            results.iter().map(|&result| self.forwarded(operand, result)).collect();
        for result in self.emit(op, &[operand], &types) {
            self.track_forwarded(result, &[operand]);
        }
    }

    fn load(&mut self) {
        let object = self.borrow(reference());
        let index = self.random.i64(MUTABLE..=IMMUTABLE);
        let address = self.field(object, index);
        if self.random.u8(..3) == 0 && (index == IMMUTABLE || self.aliasing == Aliasing::Reckless) {
            let scope = self.emit(OwnOp::LoadBorrow, &[address], &[guaranteed(optional())])[0];
            self.track(scope, true, &[object]);
        } else {
            let copy = self.emit(OwnOp::LoadCopy, &[address], &[optional()])[0];
            self.track(copy, true, &[]);
            self.end_often(object);
        }
    }

    fn store(&mut self) {
        let value = self.take(optional());
        let object = self.borrow(reference());
        let address = self.field(object, MUTABLE);
        if self.random.bool() {
            self.emit(OwnOp::StoreAssign, &[value, address], &[]);
        } else {
            let old = self.emit(OwnOp::LoadTake, &[address], &[optional()])[0];
            self.emit(OwnOp::StoreInit, &[value, address], &[]);
            self.track(old, true, &[]);
        }
        self.end_often(object);
    }

    /// Puts a copy into a new object, and soon after ends the original.
    fn link_copy(&mut self) {
        let original = self.take(optional());
        let other = self.take(optional());
        let copy = self.emit(OwnOp::Copy, &[original], &[optional()])[0];
        let object = self.allocate([copy, other]);
        self.track(object, true, &[]);
        self.statements(2, 0);
        self.emit(OwnOp::Destroy, &[original], &[]);
    }

    /// An `scf.if`, `scf.for` or `scf.while` that carries some values.
    fn structured(&mut self, depth: usize) {
        let types = self.merged_types();
        let opcode = [Opcode::If, Opcode::For, Opcode::While][self.random.usize(..3)];
        let mut operands = match opcode {
            Opcode::If => vec![self.choice()],
            Opcode::For => [0, self.random.i64(0..3), 1]
                .map(|bound| self.builder.constant(Constant::integer(Type::INDEX, bound)))
                .into(),
            _ => Vec::new(),
        };
        if opcode != Opcode::If {
            operands.extend(self.hand_on(&types));
        }
        let op = self.builder.append(self.block, opcode, &operands, &types);
        let outer = self.block;
        let live = self.live.clone();
        for (index, region) in self
            .builder
            .add_regions(op, if opcode == Opcode::For { 1 } else { 2 })
            .iter()
            .enumerate()
        {
            self.block = self.builder.append_new_block(region);
            self.live = live.iter().map(|live| Live { is_pinned: true, ..live.clone() }).collect();
            if opcode == Opcode::For {
                self.builder.add_argument(self.block, Type::INDEX);
            }
            if opcode != Opcode::If {
                let arguments: Vec<Value> =
                    types.iter().map(|&ty| self.builder.add_argument(self.block, ty)).collect();
                self.receive(&arguments, false);
            }
            self.statements(4, depth);
            let is_test = opcode == Opcode::While && index == 0;
            let mut handed = Vec::from_iter(is_test.then(|| self.choice()));
            handed.extend(self.hand_on(&types));
            self.end_unpinned();
            self.emit(if is_test { Opcode::Condition } else { Opcode::Yield }, &handed, &[]);
        }
        (self.block, self.live) = (outer, live);
        self.receive(&Vec::from_iter(self.builder.results(op)), false);
    }

    /// An owned value that is no longer tracked, since the caller consumes it.
    pub fn take(&mut self, ty: Type) -> Value {
        let found = self
            .pick(|this, live| this.builder.type_of(live.value) == ty && this.can_end(live.value));
        let value = match found {
            Some(value) if self.random.u8(..3) > 0 => value,
            _ => self.copy(ty),
        };
        self.forget(value);
        value
    }

    /// An owned or guaranteed operand for a forwarding operation.
    pub fn forwardable(&mut self, ty: Type) -> Value {
        if self.random.u8(..3) == 0 { self.borrow(ty) } else { self.take(ty) }
    }

    pub fn forwarded(&self, operand: Value, result: Type) -> Type {
        if Kind::of(&self.builder, operand) == Kind::Guaranteed {
            guaranteed(result)
        } else {
            result
        }
    }

    pub fn track_forwarded(&mut self, result: Value, operands: &[Value]) {
        let is_owned = Kind::of(&self.builder, result) == Kind::Owned;
        self.track(result, is_owned, if is_owned { &[] } else { operands });
    }

    /// A tracked copy, or a new value if there is nothing to copy.
    fn copy(&mut self, ty: Type) -> Value {
        let value = match self.usable(ty) {
            Some(original) if self.random.u8(..5) > 0 => {
                self.emit(OwnOp::Copy, &[original], &[ty])[0]
            }
            _ if ty == reference() => {
                let links = [(); 2].map(|()| match self.usable(optional()) {
                    Some(link) => self.emit(OwnOp::Copy, &[link], &[optional()])[0],
                    None => self.emit(OwnOp::None, &[], &[optional()])[0],
                });
                self.allocate(links)
            }
            _ if ty == optional() => {
                let payload = self.take(reference());
                self.emit(OwnOp::Some, &[payload], &[ty])[0]
            }
            _ => {
                let fields = [self.take(reference()), self.take(optional())];
                self.emit(OwnOp::Tuple, &fields, &[ty])[0]
            }
        };
        self.track(value, true, &[]);
        value
    }

    fn allocate(&mut self, links: [Value; 2]) -> Value {
        let number = self.builder.constant(Constant::integer(Type::I64, self.random.i64(..)));
        let operator =
            OwnOp::Alloc.with_properties(&[(key::destructor(), symbol("finalize").into())]);
        self.emit(operator, &[number, links[0], links[1]], &[reference()])[0]
    }

    /// A tracked guaranteed value.
    fn borrow(&mut self, ty: Type) -> Value {
        let base = self.usable(ty).unwrap_or_else(|| self.copy(ty));
        if self.builder.type_of(base) != ty && self.random.bool() {
            return base;
        }
        let scope = self.emit(OwnOp::BeginBorrow, &[base], &[guaranteed(ty)])[0];
        self.track(scope, true, &[base]);
        scope
    }

    fn field(&mut self, object: Value, index: i64) -> Value {
        let layout =
            Type::from(OwnType::Tuple([Type::I64, optional(), optional()].into_iter().collect()));
        let mut properties = vec![indexed(index), (key::layout(), layout.into())];
        properties.extend((index == IMMUTABLE).then(|| (key::immutable(), Attr::UNIT)));
        let operator = OwnOp::Field.with_properties(&properties);
        self.emit(operator, &[object], &[OwnType::Address(optional()).into()])[0]
    }

    fn call(&mut self, name: &str, argument: Value) {
        let callee = self.builder.constant(Constant::symbol(symbol(name)));
        let signature = Type::function(&[self.builder.type_of(argument)], &[], false);
        self.emit(Operator::new(Opcode::Call).with_subject(signature), &[callee, argument], &[]);
    }

    fn end_one(&mut self) {
        if let Some(value) = self.pick(|this, live| this.can_end(live.value)) {
            self.end(value);
        }
    }

    fn end_often(&mut self, value: Value) {
        if self.can_end(value) && self.random.u8(..4) > 0 {
            self.end(value);
        }
    }

    pub fn end_unpinned(&mut self) {
        while self.live.iter().any(|live| self.can_end(live.value)) {
            self.end_one();
        }
    }

    fn end(&mut self, value: Value) {
        let op = if Kind::of(&self.builder, value) == Kind::Owned {
            OwnOp::Destroy
        } else {
            OwnOp::EndBorrow
        };
        self.emit(op, &[value], &[]);
        self.forget(value);
    }

    fn can_end(&self, value: Value) -> bool {
        self.live.iter().any(|live| live.value == value && live.is_lifetime && !live.is_pinned)
            && !self
                .live
                .iter()
                .any(|live| live.bases.contains(&value) && (live.is_lifetime || live.is_pinned))
    }

    fn usable(&mut self, ty: Type) -> Option<Value> {
        self.pick(|this, live| [ty, guaranteed(ty)].contains(&this.builder.type_of(live.value)))
    }

    fn pick(&mut self, fits: impl Fn(&Self, &Live) -> bool) -> Option<Value> {
        let values: Vec<Value> =
            self.live.iter().filter(|live| fits(self, live)).map(|live| live.value).collect();
        self.random.choice(values)
    }

    pub fn track(&mut self, value: Value, is_lifetime: bool, direct_bases: &[Value]) {
        let inherited = self
            .live
            .iter()
            .filter(|live| direct_bases.contains(&live.value))
            .flat_map(|live| &live.bases);
        let bases = inherited.chain(direct_bases).copied().collect();
        if Kind::of(&self.builder, value) != Kind::Trivial {
            self.live.push(Live { value, is_lifetime, bases, blocks: None, is_pinned: false });
        }
    }

    fn forget(&mut self, value: Value) {
        self.live.retain(|live| live.value != value && !live.bases.contains(&value));
    }

    pub fn emit(
        &mut self,
        operator: impl Into<Operator>,
        operands: &[Value],
        results: &[Type],
    ) -> Vec<Value> {
        let op = self.builder.append(self.block, operator, operands, results);
        self.builder.results(op).iter().collect()
    }
}

fn indexed(index: i64) -> (Name, Attr) {
    (key::index(), Attr::from(&Constant::integer(Type::I64, index)))
}
