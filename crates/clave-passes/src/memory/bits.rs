//! Values as the bytes that they are in memory: reading a part of one as another type, and
//! overwriting a part.

use clave_ir::{
    Constant, DataLayout, Editor, Int, Opcode, Operator, Position, Type, TypeKind, Value,
};
use smallvec::SmallVec;

use crate::analysis::is_well_defined;

/// The largest value that is handled as one integer, in bytes.
const LARGEST: u64 = 128;

/// Whether values of type `ty` can be turned into an integer and back.
pub(super) fn is_plain_data(ty: Type, layout: DataLayout) -> bool {
    let convertible = match ty.kind() {
        TypeKind::Int(_) | TypeKind::Float(_) => true,
        TypeKind::Pointer(space) => layout.is_integral(space),
        TypeKind::Vector { element, .. } => {
            !element.is_pointer()
                && layout.bit_size(element).is_some_and(|bits| bits >= 8 && bits.is_power_of_two())
        }
        _ => false,
    };
    convertible && layout.store_size(ty).is_some_and(|size| size <= LARGEST)
}

/// The integer type of `size` bytes.
pub(super) fn integer_of(size: u64) -> Type {
    Type::int(size as u32 * 8)
}

/// Creates the operations that take [plain data](is_plain_data) apart and put it together. Offsets
/// are in bytes, as in memory.
pub(super) struct Bits<'a> {
    pub editor: &'a mut Editor,
    pub at: Position,
    pub layout: DataLayout,
}

impl Bits<'_> {
    /// What a load of `ty` gives at `offset` into a stored `whole`.
    pub fn extract(&mut self, whole: Value, offset: u64, ty: Type) -> Value {
        let whole_type = self.editor.type_of(whole);
        if whole_type == ty {
            return whole;
        }
        if self.is_undefined(whole) {
            return self.editor.undef(ty);
        }
        if let Some(lane) = self.lane(whole_type, offset, ty) {
            let element = self.emit(Opcode::ExtractElement, &[whole, lane], whole_type.scalar());
            return self.extract(element, 0, ty);
        }
        if !whole_type.is_pointer()
            && !ty.is_pointer()
            && self.layout.bit_size(whole_type) == self.layout.bit_size(ty)
        {
            return self.emit(Opcode::Bitcast, &[whole], ty);
        }
        let integer = self.integer(whole);
        let shifted = self.shift(Opcode::LShr, integer, self.bit_position(whole_type, offset, ty));
        self.typed(shifted, ty)
    }

    /// What `whole` becomes in memory when `part` is stored at `offset` into it.
    pub fn insert(&mut self, whole: Value, offset: u64, part: Value) -> Value {
        let whole_type = self.editor.type_of(whole);
        let part_type = self.editor.type_of(part);

        if self.is_undefined(part) {
            return whole;
        }
        if let Some(lane) = self.lane(whole_type, offset, part_type) {
            let element = self.extract(part, 0, whole_type.scalar());
            return self.emit(Opcode::InsertElement, &[whole, element, lane], whole_type);
        }
        // Poison in either must not spread to the other.
        let part = self.freeze(part);
        let whole = self.freeze(whole);
        let integer = self.integer(whole);
        let ty = self.editor.type_of(integer);
        let width = self.width(whole_type);
        let hole = Int::ones(self.width(part_type)).resize_unsigned(width);
        let mask = hole.shift_left(self.bit_position(whole_type, offset, part_type)).complement();
        let mask = self.editor.constant(Constant::int(ty, mask));
        let kept = self.emit(Opcode::And, &[integer, mask], ty);
        let combined = self.fill_in(kept, offset, part);
        self.typed(combined, whole_type)
    }

    /// Like [`insert`](Self::insert), into an integer whose bits are zero where the part goes.
    pub fn fill_in(&mut self, whole: Value, offset: u64, part: Value) -> Value {
        let ty = self.editor.type_of(whole);
        let part_type = self.editor.type_of(part);
        let integer = self.integer(part);
        let widened = self.resize(integer, ty);
        let placed = self.shift(Opcode::Shl, widened, self.bit_position(ty, offset, part_type));
        if self.editor.as_int(whole).is_some_and(Int::is_zero) {
            return placed;
        }
        self.emit(Opcode::Or, &[whole, placed], ty)
    }

    /// What a load of `ty` gives from memory that is filled with `byte`.
    pub fn splat(&mut self, byte: Value, ty: Type) -> Value {
        if self.editor.as_int(byte).is_some_and(Int::is_zero) {
            return self.editor.constant(Constant::zero(ty));
        }
        let width = self.width(ty);
        let mut integer = self.resize(byte, Type::int(width));
        if width > 8 {
            let (ones, _) = Int::ones(width)
                .divide_unsigned(&Int::from_u64(width, 0xff))
                .expect("0xff is not zero");
            let ones = self.editor.constant(Constant::int(Type::int(width), ones));
            integer = self.emit(Opcode::Mul, &[integer, ones], Type::int(width));
        }
        self.typed(integer, ty)
    }

    /// `value`, or some defined value where it is poison.
    pub fn freeze(&mut self, value: Value) -> Value {
        if is_well_defined(self.editor, value) {
            return value;
        }
        self.emit(Opcode::Freeze, &[value], self.editor.type_of(value))
    }

    fn is_undefined(&self, value: Value) -> bool {
        self.editor.as_constant(value).is_some_and(Constant::is_undefined)
    }

    /// The number of bits that a store of `ty` writes.
    fn width(&self, ty: Type) -> u32 {
        self.layout.store_size(ty).expect("plain data has a size") as u32 * 8
    }

    /// The index of the lane of `vector` that a `part` at `offset` covers exactly.
    fn lane(&mut self, vector: Type, offset: u64, part: Type) -> Option<Value> {
        let size = u64::from(self.width(part) / 8);
        let is_lane = vector.is_vector() && self.width(vector.scalar()) == self.width(part);
        (is_lane && offset.is_multiple_of(size))
            .then(|| self.editor.integer(Type::I64, (offset / size) as i64))
    }

    /// Where the lowest bit of a `part` at `offset` lies in the integer of `whole`.
    fn bit_position(&self, whole: Type, offset: u64, part: Type) -> u32 {
        let start = offset as u32 * 8;
        if self.layout.is_big_endian() {
            self.width(whole) - self.width(part) - start
        } else {
            start
        }
    }

    /// `value` as an integer of all the bytes that storing it writes.
    fn integer(&mut self, value: Value) -> Value {
        let ty = self.editor.type_of(value);
        let integer = Type::int(self.width(ty));
        match ty.kind() {
            TypeKind::Int(_) => self.resize(value, integer),
            TypeKind::Pointer(_) => self.emit(Opcode::PointerToInt, &[value], integer),
            // Poison in one lane must not spread to the others.
            TypeKind::Vector { .. } => {
                let frozen = self.freeze(value);
                self.emit(Opcode::Bitcast, &[frozen], integer)
            }
            _ => self.emit(Opcode::Bitcast, &[value], integer),
        }
    }

    /// The low bits of `integer` as a value of type `ty`.
    fn typed(&mut self, integer: Value, ty: Type) -> Value {
        if ty.is_int() {
            return self.resize(integer, ty);
        }
        let exact = self.resize(integer, Type::int(self.width(ty)));
        self.emit(
            if ty.is_pointer() { Opcode::IntToPointer } else { Opcode::Bitcast },
            &[exact],
            ty,
        )
    }

    fn resize(&mut self, integer: Value, ty: Type) -> Value {
        match self.editor.type_of(integer).int_width().cmp(&ty.int_width()) {
            std::cmp::Ordering::Less => self.emit(Opcode::ZExt, &[integer], ty),
            std::cmp::Ordering::Equal => integer,
            std::cmp::Ordering::Greater => self.emit(Opcode::Trunc, &[integer], ty),
        }
    }

    fn shift(&mut self, opcode: Opcode, integer: Value, amount: u32) -> Value {
        if amount == 0 {
            return integer;
        }
        let ty = self.editor.type_of(integer);
        let amount = self.editor.integer(ty, amount.into());
        self.emit(opcode, &[integer, amount], ty)
    }

    fn emit(&mut self, opcode: Opcode, operands: &[Value], ty: Type) -> Value {
        let constants: Option<SmallVec<[&Constant; 3]>> =
            operands.iter().map(|&operand| self.editor.as_constant(operand)).collect();
        match constants.and_then(|constants| {
            clave_ir::eval(&Operator::new(opcode), &constants, ty, self.layout)
        }) {
            Some(constant) => self.editor.constant(constant),
            None => self.editor.compute(self.at, opcode, operands, ty),
        }
    }
}
