//! Constants as the bytes that they are in memory, with the addresses that a linker fills in.

use clave_ir::{
    AttrKind, Constant, ConstantKind, DataLayout, Expression, Int, Name, Opcode, Symbol, Type,
    TypeKind,
};

use crate::code::{Relocation, RelocationKind};
use crate::parts::width;
use crate::unsupported::{Result, Unsupported, refuse, refuse_module};

/// The initial content of a variable.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub(crate) struct Data {
    pub size: u64,
    pub align: u64,
    /// The first bytes. All later ones are zero.
    pub bytes: Vec<u8>,
    pub relocations: Vec<Relocation>,
    pub symbols: Vec<Symbol>,
}

/// The number that stands for the address of a block: the block with this label in this function.
pub(crate) type Labels<'a> = &'a dyn Fn(Symbol, Name) -> Result<i64>;

/// What the value of a constant may depend on.
#[derive(Clone, Copy)]
pub(crate) struct Evaluator<'a> {
    pub layout: DataLayout,
    pub labels: Labels<'a>,
}

/// A number, plus and minus the address of a symbol.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sum {
    pub added: Option<Symbol>,
    pub subtracted: Option<Symbol>,
    pub offset: i64,
}

impl Sum {
    fn number(offset: i64) -> Self {
        Self { offset, ..Self::default() }
    }

    fn is_number(self) -> bool {
        self.added.is_none() && self.subtracted.is_none()
    }

    fn negated(self) -> Self {
        Self { added: self.subtracted, subtracted: self.added, offset: self.offset.wrapping_neg() }
    }

    fn plus(self, other: Self) -> Option<Self> {
        let either = |first: Option<Symbol>, second| match (first, second) {
            (Some(_), Some(_)) => None,
            _ => Some(first.or(second)),
        };
        let added = either(self.added, other.added)?;
        let subtracted = either(self.subtracted, other.subtracted)?;
        let offset = self.offset.wrapping_add(other.offset);
        Some(if added == subtracted {
            Self::number(offset)
        } else {
            Self { added, subtracted, offset }
        })
    }
}

fn too_complex() -> Unsupported {
    Unsupported::new("a constant that is more than a sum of addresses")
}

impl Evaluator<'_> {
    /// The value of a scalar of at most 64 bits. Bits above its width mean nothing.
    pub fn sum(self, constant: &Constant) -> Result<Sum> {
        match &constant.kind {
            ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => Ok(Sum::default()),
            ConstantKind::Int(bits) | ConstantKind::Float(bits) => {
                bits.to_i64().map(Sum::number).ok_or_else(too_complex)
            }
            &ConstantKind::Symbol(symbol) => Ok(Sum { added: Some(symbol), ..Sum::default() }),
            &ConstantKind::BlockAddress(function, label) => {
                (self.labels)(function, label).map(Sum::number)
            }
            ConstantKind::Expression(expression) if width(constant.ty) <= 64 => {
                self.expression(expression, constant.ty)
            }
            ConstantKind::Other(attr) => match attr.kind() {
                AttrKind::Tagged(word, [operand])
                    if matches!(word.bytes(), b"dso_local_equivalent" | b"no_cfi") =>
                {
                    self.sum(operand.as_constant().ok_or_else(too_complex)?)
                }
                _ => Err(too_complex()),
            },
            _ => Err(too_complex()),
        }
    }

    fn expression(self, expression: &Expression, ty: Type) -> Result<Sum> {
        let (first, rest) = expression.operands.split_first().ok_or_else(too_complex)?;
        let left = self.sum(first)?;
        let sum = match (expression.operator.opcode, rest) {
            _ if ty.is_vector() || first.ty.is_vector() => None,
            (Opcode::IntToPointer, []) if width(first.ty) < 64 && left.is_number() => {
                Some(Sum::number(left.offset & ((1 << width(first.ty)) - 1)))
            }
            (Opcode::IntToPointer, []) if width(first.ty) < 64 => None,
            (Opcode::IntToPointer | Opcode::PointerToInt | Opcode::PointerToAddress, []) => {
                Some(left)
            }
            (Opcode::Trunc | Opcode::Bitcast, []) => Some(left),
            (Opcode::Add, [right]) => left.plus(self.sum(right)?),
            (Opcode::Sub, [right]) => left.plus(self.sum(right)?.negated()),
            (Opcode::GetElementPtr, indices) => {
                left.plus(Sum::number(self.distance(expression.operator.subject, indices)?))
            }
            _ => None,
        };
        sum.ok_or_else(too_complex)
    }

    fn distance(self, subject: Type, indices: &[Constant]) -> Result<i64> {
        let mut steps = Steps::new(subject, self.layout);
        let mut distance = 0i64;
        for index in indices {
            let index = index.as_int().and_then(Int::to_i64).ok_or_else(too_complex)?;
            distance = distance.wrapping_add(steps.constant(index)?);
        }
        Ok(distance)
    }

    /// The bytes of `constant`, which is the content of the variable `owner`.
    pub fn data(self, constant: &Constant, owner: Symbol) -> Result<Data> {
        let Some(size) = self.layout.allocation_size(constant.ty) else {
            return refuse("a variable with no fixed size");
        };
        let mut data = Data { size, align: 1, ..Data::default() };
        self.write(constant, 0, owner, &mut data)?;
        Ok(data)
    }

    fn write(self, constant: &Constant, offset: u64, owner: Symbol, data: &mut Data) -> Result<()> {
        if constant.is_zero() || constant.is_undefined() {
            return Ok(());
        }
        let ty = constant.ty;
        match &constant.kind {
            ConstantKind::Bytes(bytes) => data.put(offset, bytes),
            ConstantKind::Int(bits) | ConstantKind::Float(bits) => data.put_int(offset, bits),
            ConstantKind::Aggregate(_) | ConstantKind::Splat(_) => {
                for index in 0..ty.member_count().unwrap_or(0) {
                    let member = constant.member(index).ok_or_else(too_complex)?;
                    let bit = index * u64::from(width(ty));
                    if !ty.is_vector() {
                        let distance = Steps::inside(ty, self.layout).constant(index as i64)?;
                        self.write(&member, offset + distance as u64, owner, data)?;
                    } else if let Some(bits) = member.as_int() {
                        let wide = bits.resize_unsigned(bits.width() + 7);
                        data.put_int(offset + bit / 8, &wide.shift_left(bit as u32 % 8));
                    } else {
                        self.write(&member, offset + bit / 8, owner, data)?;
                    }
                }
            }
            _ => data.put_sum(offset, self.sum(constant)?, width(ty), owner)?,
        }
        Ok(())
    }
}

impl Data {
    /// Puts `more` at the end.
    pub fn append(&mut self, more: &Self) {
        let start = self.size;
        self.size += more.size;
        self.align = self.align.max(more.align);
        if !more.bytes.is_empty() {
            self.room(start, more.bytes.len()).copy_from_slice(&more.bytes);
        }
        for mut relocation in more.relocations.iter().copied() {
            relocation.offset += start;
            relocation.symbol += self.symbols.len() as u32;
            // A distance is measured from the start of the variable.
            if relocation.kind != RelocationKind::Absolute {
                relocation.addend += start as i64;
            }
            self.relocations.push(relocation);
        }
        self.symbols.extend(&more.symbols);
    }

    /// Sets the bits of `bytes`, beside those that are set already.
    fn put(&mut self, offset: u64, bytes: &[u8]) {
        let length = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        if length > 0 {
            for (old, new) in self.room(offset, length).iter_mut().zip(bytes) {
                *old |= new;
            }
        }
    }

    fn room(&mut self, offset: u64, length: usize) -> &mut [u8] {
        let end = offset as usize + length;
        self.bytes.resize(self.bytes.len().max(end), 0);
        &mut self.bytes[offset as usize..end]
    }

    fn put_int(&mut self, offset: u64, bits: &Int) {
        match bits.to_u64() {
            Some(small) => self.put(offset, &small.to_le_bytes()),
            None => self.put(offset, &bits.unsigned().to_bytes_le().1),
        }
    }

    fn put_sum(&mut self, offset: u64, sum: Sum, bits: u32, owner: Symbol) -> Result<()> {
        if sum.is_number() {
            self.put_int(offset, &Int::from_i64(bits, sum.offset));
            return Ok(());
        }
        let kind = match (sum.subtracted, bits) {
            (None, 64) => RelocationKind::Absolute,
            (Some(base), 32) if base == owner => RelocationKind::Relative32,
            (Some(base), 64) if base == owner => RelocationKind::Relative64,
            // An assembler can measure a distance only between symbols that it defines itself.
            _ => return refuse_module("a distance between two other symbols, or a narrow address"),
        };
        let addend = sum.offset + if sum.subtracted.is_some() { offset as i64 } else { 0 };
        self.room(offset, bits as usize / 8);
        self.relocations.push(Relocation {
            offset,
            kind,
            symbol: self.symbols.len() as u32,
            addend,
        });
        self.symbols.push(sum.added.ok_or_else(too_complex)?);
        Ok(())
    }
}

/// The walk of a `getelementptr` through its type, one index at a time.
pub(crate) struct Steps {
    ty: Type,
    layout: DataLayout,
    /// Whether the next index counts whole values of the type.
    is_first: bool,
}

impl Steps {
    pub fn new(ty: Type, layout: DataLayout) -> Self {
        Self { ty, layout, is_first: true }
    }

    fn inside(ty: Type, layout: DataLayout) -> Self {
        Self { ty, layout, is_first: false }
    }

    /// The bytes that the next index adds, if it is `index`.
    pub fn constant(&mut self, index: i64) -> Result<i64> {
        if !self.is_first
            && let TypeKind::Struct { fields, .. } = self.ty.structural_kind()
            && let Some(offsets) = self.layout.field_offsets(self.ty)
        {
            self.ty = fields[index as usize];
            return Ok(offsets[index as usize] as i64);
        }
        Ok(self.stride()?.wrapping_mul(index))
    }

    /// The bytes that each unit of the next index adds.
    pub fn stride(&mut self) -> Result<i64> {
        if !std::mem::take(&mut self.is_first) {
            self.ty = self.ty.member(0).unwrap_or(Type::VOID);
        }
        match self.layout.allocation_size(self.ty) {
            Some(size) => Ok(size as i64),
            None => refuse("an address inside a type with no fixed size"),
        }
    }
}
