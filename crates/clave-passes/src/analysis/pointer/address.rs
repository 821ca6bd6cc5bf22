//! Pointers as sums: a base, a constant, and a few scaled variables.

use clave_ir::{
    Align, Body, Constant, ConstantKind, DataLayout, Flags, Int, Op, Opcode, Symbol, Type,
    TypeKind, Value,
};

/// How many steps of address arithmetic are looked through.
const POINTER_DEPTH: usize = 12;
/// How many steps of an index's arithmetic are looked through.
const INDEX_DEPTH: usize = 4;

/// What an [`Address`] counts from.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Base {
    /// A pointer or buffer that is not taken apart any further.
    Value(Value),
    /// A global or function.
    Symbol(Symbol),
}

/// How a variable is brought to the width of an offset.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Extension {
    /// It has that width.
    None,
    /// It is filled with its sign.
    Signed,
    /// It is filled with zeros.
    Unsigned,
}

/// A variable part of an [`Address`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Term {
    /// An integer.
    pub value: Value,
    /// How it is widened.
    pub extension: Extension,
    /// What it is then multiplied by.
    pub scale: i32,
}

/// `base + offset + terms`, in bytes, wrapping at the width of an offset.
///
/// Equal addresses are the same pointer, as long as no value in them is computed anew between the
/// two.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Address {
    /// What it counts from.
    pub base: Base,
    /// The constant part.
    pub offset: i64,
    /// The variable parts, in the order of their values. Empty places come last.
    pub terms: [Option<Term>; 2],
}

impl Address {
    /// The base itself.
    pub fn at(base: Base) -> Self {
        Self { base, offset: 0, terms: [None; 2] }
    }

    /// Takes `pointer` apart.
    pub fn of(body: &Body, pointer: Value, layout: DataLayout) -> Self {
        Self::at(Base::Value(pointer)).expanded(body, layout)
    }

    /// The offset from the base, if it has no variable part.
    #[inline]
    pub fn constant(&self) -> Option<i64> {
        self.terms[0].is_none().then_some(self.offset)
    }

    /// How far this address lies past `other`, if that is a constant.
    #[inline]
    pub fn distance_from(&self, other: &Self) -> Option<i64> {
        (self.base == other.base && self.terms == other.terms)
            .then(|| self.offset.wrapping_sub(other.offset))
    }

    /// The variable parts.
    pub fn terms(&self) -> impl Iterator<Item = Term> {
        self.terms.into_iter().flatten()
    }

    /// The values that the address is computed from.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        let base = if let Base::Value(value) = self.base { Some(value) } else { None };
        base.into_iter().chain(self.terms().map(|term| term.value))
    }

    /// The alignment of the address, given that of its base.
    pub fn align(&self, base: Align) -> Align {
        self.terms().fold(base.at_offset(self.offset as u64), |align, term| {
            align.at_offset(term.scale as u64)
        })
    }

    /// The address with each of its values replaced, and taken apart again.
    pub fn substitute(
        &self,
        body: &Body,
        layout: DataLayout,
        replace: impl Fn(Value) -> Value,
    ) -> Option<Self> {
        let base = if let Base::Value(value) = self.base {
            Base::Value(replace(value))
        } else {
            self.base
        };
        let mut address = Self { offset: self.offset, ..Self::at(base) };
        for term in self.terms() {
            address.add_index(body, replace(term.value), term.extension, term.scale.into())?;
        }
        Some(address.expanded(body, layout))
    }

    /// The position of an element in a buffer, counted in elements. There is none if that takes a
    /// dynamic stride.
    pub fn of_element(body: &Body, buffer: Value, indices: &[Value]) -> Option<Self> {
        let TypeKind::MemRef { shape, layout: None, .. } = body.type_of(buffer).kind() else {
            return None;
        };
        let mut address = Self::at(Base::Value(buffer));
        let mut stride = Some(1i64);
        for (&index, &extent) in indices.iter().zip(shape).rev() {
            address.add_index(body, index, Extension::None, stride?)?;
            stride = extent.and_then(|extent| stride?.checked_mul(extent.try_into().ok()?));
        }
        Some(address)
    }

    /// Moves the arithmetic that computes the base into the offset and the terms.
    fn expanded(mut self, body: &Body, layout: DataLayout) -> Self {
        for _ in 0..POINTER_DEPTH {
            let Base::Value(pointer) = self.base else { break };
            let step = match body.defining_op(pointer) {
                Some(op) if body.opcode(op) == Opcode::GetElementPtr => {
                    self.through(body, op, layout)
                }
                Some(_) => None,
                None => body
                    .as_constant(pointer)
                    .and_then(|constant| self.onto_constant(constant, layout)),
            };
            match step {
                Some(address) => self = address,
                None => break,
            }
        }
        self
    }

    fn through(mut self, body: &Body, op: Op, layout: DataLayout) -> Option<Self> {
        let (&base, indices) = body.operands(op).split_first()?;
        let width = layout.index_width(body.type_of(body.result(op)).address_space()?);
        let mut cursor = Cursor::new(body.operator(op).subject, layout);
        for &index in indices {
            match cursor.step(body.as_int(index))? {
                Step::Bytes(bytes) => self.offset = self.offset.checked_add(bytes)?,
                Step::Scaled(scale) => {
                    let extension = match body.type_of(index).int_width()?.cmp(&width) {
                        std::cmp::Ordering::Less => Extension::Signed,
                        std::cmp::Ordering::Equal => Extension::None,
                        std::cmp::Ordering::Greater => return None,
                    };
                    self.add_index(body, index, extension, scale)?;
                }
            }
        }
        is_moderate(self.offset, width).then_some(Self { base: Base::Value(base), ..self })
    }

    fn onto_constant(mut self, mut constant: &Constant, layout: DataLayout) -> Option<Self> {
        let width = layout.index_width(constant.ty.address_space()?);
        while let ConstantKind::Expression(expression) = &constant.kind
            && expression.operator.opcode == Opcode::GetElementPtr
        {
            let (base, indices) = expression.operands.split_first()?;
            let offset = constant_offset(
                expression.operator.subject,
                indices.iter().map(Constant::as_int),
                layout,
            )?;
            self.offset = self.offset.checked_add(offset)?;
            constant = base;
        }
        is_moderate(self.offset, width)
            .then_some(Self { base: Base::Symbol(constant.as_symbol()?), ..self })
    }

    /// Adds `scale` times the widened `index`. Arithmetic on the index is looked through where it
    /// commutes with widening.
    fn add_index(
        &mut self,
        body: &Body,
        mut index: Value,
        mut extension: Extension,
        mut scale: i64,
    ) -> Option<()> {
        let number = |value, extension| match extension {
            Extension::Unsigned => body.as_int(value)?.to_u64()?.try_into().ok(),
            _ => body.as_int(value)?.to_i64(),
        };
        for _ in 0..INDEX_DEPTH {
            let Some(op) = body.defining_op(index) else { break };
            let operator = body.operator(op);
            let commutes = match extension {
                Extension::None => true,
                Extension::Signed => operator.flags.contains(Flags::NO_SIGNED_WRAP),
                Extension::Unsigned => operator.flags.contains(Flags::NO_UNSIGNED_WRAP),
            };
            let operands = body.operands(op);
            let constant = operands.get(1).and_then(|&right| number(right, extension));
            match (operator.opcode, constant) {
                (Opcode::SExt, _) if extension != Extension::Unsigned => {
                    extension = Extension::Signed
                }
                (Opcode::ZExt, _) => extension = Extension::Unsigned,
                (Opcode::Add, Some(addend)) if commutes => self.add_product(addend, scale)?,
                (Opcode::Or, Some(addend)) if operator.flags.contains(Flags::DISJOINT) => {
                    self.add_product(addend, scale)?;
                }
                (Opcode::Sub, Some(subtrahend)) if commutes => {
                    self.add_product(subtrahend.checked_neg()?, scale)?
                }
                (Opcode::Mul, Some(factor)) if commutes => scale = scale.checked_mul(factor)?,
                (Opcode::Shl, Some(amount @ 0..31)) if commutes => {
                    scale = scale.checked_mul(1 << amount)?
                }
                _ => break,
            }
            index = operands[0];
        }
        match number(index, extension) {
            Some(number) => self.add_product(number, scale),
            // Each use of an undefined constant is another number.
            None if body.as_constant(index).is_some() => None,
            None => self.add_term(Term { value: index, extension, scale: scale.try_into().ok()? }),
        }
    }

    fn add_product(&mut self, number: i64, scale: i64) -> Option<()> {
        self.offset = self.offset.checked_add(number.checked_mul(scale)?)?;
        Some(())
    }

    fn add_term(&mut self, term: Term) -> Option<()> {
        let fits = |other: Term| (other.value, other.extension) == (term.value, term.extension);
        let place = self.terms.iter_mut().find(|place| place.is_none_or(fits))?;
        let scale = place.map_or(0, |old| old.scale).checked_add(term.scale)?;
        *place = (scale != 0).then_some(Term { scale, ..term });
        if self.terms[1]
            .is_some_and(|second| self.terms[0].is_none_or(|first| second.value < first.value))
        {
            self.terms.swap(0, 1);
        }
        Some(())
    }
}

/// Whether sums and differences of such offsets cannot wrap at `width` bits.
fn is_moderate(offset: i64, width: u32) -> bool {
    offset.unsigned_abs() >> width.clamp(3, 64).saturating_sub(3) == 0
}

/// The number of bytes that `getelementptr` adds for these indices into `subject`, if all are
/// constants.
pub fn constant_offset<'a>(
    subject: Type,
    mut indices: impl Iterator<Item = Option<&'a Int>>,
    layout: DataLayout,
) -> Option<i64> {
    let mut cursor = Cursor::new(subject, layout);
    indices.try_fold(0i64, |offset, index| match cursor.step(index)? {
        Step::Bytes(bytes) => offset.checked_add(bytes),
        Step::Scaled(_) => None,
    })
}

/// Follows the indices of a `getelementptr` into its subject.
struct Cursor {
    ty: Type,
    started: bool,
    layout: DataLayout,
}

/// What one index adds.
enum Step {
    Bytes(i64),
    Scaled(i64),
}

impl Cursor {
    fn new(ty: Type, layout: DataLayout) -> Self {
        Self { ty, started: false, layout }
    }

    #[inline]
    fn step(&mut self, index: Option<&Int>) -> Option<Step> {
        if std::mem::replace(&mut self.started, true) {
            match self.ty.structural_kind() {
                TypeKind::Struct { fields, .. } => {
                    let field = index?.to_u64()? as usize;
                    let offset = *self.layout.field_offsets(self.ty)?.get(field)?;
                    self.ty = fields[field];
                    return Some(Step::Bytes(offset.try_into().ok()?));
                }
                TypeKind::Array { element, .. } => self.ty = element,
                _ => return None,
            }
        }
        let stride = || {
            if self.ty == Type::I8 {
                Some(1)
            } else {
                self.layout.allocation_size(self.ty)?.try_into().ok()
            }
        };
        Some(match index {
            Some(index) if index.is_zero() => Step::Bytes(0),
            Some(index) => Step::Bytes(index.to_i64()?.checked_mul(stride()?)?),
            None => Step::Scaled(stride()?),
        })
    }
}
