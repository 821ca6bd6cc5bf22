//! The table of types.
//!
//! A type comes after its parts. Only an old typed pointer may name a later type, and what it
//! points to is ignored.

use clave_ir::format::Key;
use clave_ir::{Name, Span, Type, TypeKind, limits, name};
use smallvec::SmallVec;

use crate::bitcode::codes::ty;
use crate::bitcode::damaged;
use crate::bitcode::numbers::{PLAIN_TYPES, meaning};
use crate::bitcode::operands::{Operands, characters, element, unknown};
use crate::bitcode::stream::Block;
use crate::parse::{Parser, Role, space, target_type, too_deep};
use crate::syntax::{Parse, code, fault, unsupported};
use crate::tables::FileTables;

/// The most types that one may spell out. Text must be able to hold it.
const LARGEST: u32 = 1 << 20;

/// How large a type is.
#[derive(Clone, Copy, Default)]
struct Measure {
    height: usize,
    /// The number of types that are written for it, in which a name counts as one.
    size: u32,
}

struct Table<'a> {
    tables: &'a mut FileTables,
    types: Vec<Type>,
    measures: Vec<Measure>,
    /// That of the type that is being read, so far.
    measure: Measure,
    /// The name of the next structure or target type.
    name: Vec<u8>,
    unnamed: u32,
}

/// Reads the types, and adds the structures to `tables`.
pub(super) fn read(mut block: Block<'_>, tables: &mut FileTables) -> Parse<Vec<Type>> {
    let mut table = Table {
        tables,
        types: Vec::new(),
        measures: Vec::new(),
        measure: Measure::default(),
        name: Vec::new(),
        unnamed: 0,
    };
    let mut operands = Vec::new();
    while let Some(code) = block.record(&mut operands)? {
        match code {
            ty::COUNT => {}
            ty::NAME => table.name = characters(&operands),
            _ => table.add(code, Operands(&operands))?,
        }
    }
    Ok(table.types)
}

/// The number of an address space.
pub(super) fn address_space(number: u64) -> Parse<u32> {
    if number < 1 << 24 { Ok(number as u32) } else { Err(unknown("address space", number)) }
}

impl Table<'_> {
    fn add(&mut self, code: u32, operands: Operands<'_>) -> Parse<()> {
        self.measure = Measure { height: 0, size: 1 };
        let ty = self.ty(code, operands)?;
        if self.measure.height > limits::NESTING {
            return Err(too_deep(Span::default()));
        }
        if self.measure.size > LARGEST {
            return Err(fault(code::LIMIT, Span::default(), "a type is too large"));
        }
        if code == ty::NAMED_STRUCTURE {
            self.measure.size = 1;
        }
        self.types.push(ty);
        self.measures.push(self.measure);
        Ok(())
    }

    fn ty(&mut self, code: u32, mut operands: Operands<'_>) -> Parse<Type> {
        Ok(match code {
            ty::INTEGER => Type::int(operands.width()?),
            ty::POINTER => Type::pointer(address_space(operands.next()?)?),
            ty::TYPED_POINTER => {
                operands.next()?;
                Type::pointer(address_space(operands.or_zero())?)
            }
            ty::ARRAY => {
                let length = operands.next()?;
                Type::array(self.part(operands.next()?, Role::Element)?, length)
            }
            ty::VECTOR => {
                let Ok(length @ 1..) = u32::try_from(operands.next()?) else {
                    return Err(damaged("a vector has an impossible length"));
                };
                let element = self.part(operands.next()?, Role::Lane)?;
                Type::new(TypeKind::Vector { element, length, scalable: operands.or_zero() != 0 })
            }
            ty::STRUCTURE => self.structure(operands)?,
            ty::NAMED_STRUCTURE => {
                let body = self.structure(operands)?;
                self.named(Some(body))?
            }
            ty::OPAQUE => self.named(None)?,
            ty::FUNCTION => {
                let variadic = operands.next()? != 0;
                let result = self.part(operands.next()?, Role::Result)?;
                let parameters = self.parts(operands.rest(), Role::Parameter)?;
                Parser::function_type(result, Span::default(), &parameters, variadic)?
            }
            ty::TARGET => {
                let count = operands.next()?;
                let types = self.parts(operands.take(count)?, Role::Result)?;
                let integers: Vec<_> =
                    operands.rest().iter().map(|&number| number as u32).collect();
                target_type(&std::mem::take(&mut self.name), &types, &integers)
                    .map_err(|message| damaged(&message))?
            }
            ty::AMX => Type::new(TypeKind::Other { name: name!("x86_amx"), parameters: &[] }),
            ty::MMX => return Err(unsupported("the type `x86_mmx`", Span::default())),
            ty::BYTE => return Err(unsupported("a byte type such as `b8`", Span::default())),
            _ => meaning(&PLAIN_TYPES, code.into())
                .ok_or_else(|| unknown("kind of type", code.into()))?,
        })
    }

    fn part(&mut self, number: u64, role: Role) -> Parse<Type> {
        let Measure { height, size } = *element(&self.measures, number, "type")?;
        self.measure.height = self.measure.height.max(height + 1);
        self.measure.size = self.measure.size.saturating_add(size);
        role.check(self.types[number as usize], Span::default())
    }

    fn parts(&mut self, numbers: &[u64], role: Role) -> Parse<SmallVec<[Type; 16]>> {
        numbers.iter().map(|&number| self.part(number, role)).collect()
    }

    fn structure(&mut self, mut operands: Operands<'_>) -> Parse<Type> {
        let packed = operands.next()? != 0;
        let fields = self.parts(operands.rest(), Role::Field)?;
        Ok(Type::new(TypeKind::Struct { fields: &fields, packed }))
    }

    fn named(&mut self, body: Option<Type>) -> Parse<Type> {
        let name = std::mem::take(&mut self.name);
        let mut key = Key { space: space::TYPE, name: Name::new(&name), number: 0 };
        if name.is_empty() {
            key.number = self.unnamed;
            self.unnamed += 1;
        }
        if name.contains(&0) || self.tables.bindings.contains_key(&key) {
            return Err(damaged("a structure has an impossible name"));
        }
        Ok(self.tables.add_structure(key, body))
    }
}
