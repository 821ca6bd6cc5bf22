//! Reads a pool, and references into it.

use std::cell::Cell;
use std::sync::{Arc, LazyLock};

use clave_ir::*;
use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use super::{ORDERINGS, PLAIN_TYPES, SPELLINGS, Template, tag};
use crate::wire::{Damage, Decoded, Reader, require};

/// One level of a text's nesting may take a few records.
const DEEPEST: usize = 4 * limits::NESTING;
const UNKNOWN_TAG: Damage = Damage("a tag is unknown");
const TOO_DEEP: &str = "something is nested too deeply";

/// The things that a [`PoolWriter`](super::PoolWriter) was given.
#[derive(Default)]
pub struct Pool {
    pub(super) names: Vec<Name>,
    pub(super) symbols: Vec<Symbol>,
    pub(super) types: Vec<Type>,
    pub(super) attrs: Vec<Attr>,
    pub(super) dictionaries: Vec<Attributes>,
    pub(crate) templates: Vec<Template>,
    missing: Option<Name>,
}

impl Pool {
    /// Reads the records of a pool that starts with the `given` symbols. `defined` finds the
    /// opcodes of dialects.
    pub fn read(
        records: &[u8],
        given: &[Symbol],
        defined: &dyn Fn(&[u8]) -> Option<Opcode>,
    ) -> Decoded<Self> {
        let mut pool = Self { symbols: given.to_vec(), ..Self::default() };
        let mut input = Reader { bytes: records };
        let mut depths: [Vec<usize>; 6] = Default::default();
        while !input.bytes.is_empty() {
            let kind = input.number::<u8>()?;
            let deepest = Cell::new(0);
            let view = View { pool: &pool, depths: Some((&depths, &deepest)) };
            match kind {
                tag::NAME => pool.names.push(Name::new(input.string()?)),
                tag::SYMBOL => {
                    pool.symbols.push(Symbol::tagged(view.name(&mut input)?, input.number()?))
                }
                tag::TYPE => pool.types.push(view.type_record(&mut input)?),
                tag::ATTR => pool.attrs.push(view.attr_record(&mut input)?),
                tag::DICTIONARY => {
                    let entries: Vec<_> =
                        input.list(|input| Ok((view.name(input)?, view.attr(input)?)))?;
                    pool.dictionaries.push(Attributes::new(&entries));
                }
                tag::TEMPLATE => {
                    let mut missing = pool.missing;
                    pool.templates.push(view.template_record(&mut input, defined, &mut missing)?);
                    pool.missing = missing;
                }
                _ => return Err(UNKNOWN_TAG),
            }
            require(deepest.get() < DEEPEST, TOO_DEEP)?;
            depths[usize::from(kind)].push(deepest.get() + 1);
        }
        Ok(pool)
    }

    /// An operation that a dialect defined when the pool was written, and none does now.
    pub fn missing_definition(&self) -> Option<Name> {
        self.missing
    }

    fn view(&self) -> View<'_> {
        View { pool: self, depths: None }
    }

    /// Reads a reference to a name.
    pub fn name(&self, input: &mut Reader<'_>) -> Decoded<Name> {
        self.view().name(input)
    }

    /// Reads a reference to a symbol.
    pub fn symbol(&self, input: &mut Reader<'_>) -> Decoded<Symbol> {
        input.pick(&self.symbols).copied()
    }

    pub(crate) fn ty(&self, input: &mut Reader<'_>) -> Decoded<Type> {
        self.view().ty(input)
    }

    pub(crate) fn dictionary(&self, input: &mut Reader<'_>) -> Decoded<Attributes> {
        self.view().dictionary(input)
    }

    pub(crate) fn constant(&self, input: &mut Reader<'_>) -> Decoded<Constant> {
        self.view().constant(input, 0)
    }
}

/// A pool, and while it is being read, the depth of each record and of the deepest that the current
/// one refers to.
#[derive(Clone, Copy)]
struct View<'a> {
    pool: &'a Pool,
    depths: Option<(&'a [Vec<usize>; 6], &'a Cell<usize>)>,
}

impl<'a> View<'a> {
    #[inline]
    fn pick<T>(self, input: &mut Reader<'_>, kind: u8, table: &'a [T]) -> Decoded<&'a T> {
        if let Some((depths, deepest)) = self.depths {
            deepest.set(deepest.get().max(*input.clone().pick(&depths[usize::from(kind)])?));
        }
        input.pick(table)
    }

    fn name(self, input: &mut Reader<'_>) -> Decoded<Name> {
        input.pick(&self.pool.names).copied()
    }

    fn ty(self, input: &mut Reader<'_>) -> Decoded<Type> {
        self.pick(input, tag::TYPE, &self.pool.types).copied()
    }

    fn types(self, input: &mut Reader<'_>) -> Decoded<Vec<Type>> {
        input.list(|input| self.ty(input))
    }

    fn attr(self, input: &mut Reader<'_>) -> Decoded<Attr> {
        self.pick(input, tag::ATTR, &self.pool.attrs).copied()
    }

    fn attrs(self, input: &mut Reader<'_>) -> Decoded<Vec<Attr>> {
        input.list(|input| self.attr(input))
    }

    fn dictionary(self, input: &mut Reader<'_>) -> Decoded<Attributes> {
        self.pick(input, tag::DICTIONARY, &self.pool.dictionaries).copied()
    }

    fn type_record(self, input: &mut Reader<'_>) -> Decoded<Type> {
        use tag::ty::*;
        let at_most = |limit: u32, number: u32| {
            require(number <= limit, "a type is too large").map(|()| number)
        };
        Ok(match input.number()? {
            PLAIN => *input.pick(&PLAIN_TYPES)?,
            INT => Type::int(at_most(2 * limits::INTEGER_WIDTH, input.number()?)?),
            FLOAT => Type::float(*input.pick(&FloatKind::ALL)?),
            POINTER => Type::pointer(at_most(0xff_ffff, input.number()?)?),
            VECTOR => Type::new(TypeKind::Vector {
                element: self.ty(input)?,
                length: input.number()?,
                scalable: input.flag()?,
            }),
            ARRAY => Type::array(self.ty(input)?, input.number()?),
            STRUCT => {
                Type::new(TypeKind::Struct { fields: &self.types(input)?, packed: input.flag()? })
            }
            NAMED => Type::new(TypeKind::Named {
                stem: self.name(input)?,
                ordinal: input.number()?,
                body: self.types(input)?.pop(),
            }),
            FUNCTION => Type::function(&self.types(input)?, &self.types(input)?, input.flag()?),
            MEMREF => Type::new(TypeKind::MemRef {
                element: self.ty(input)?,
                shape: &input
                    .list::<_, Vec<_>>(|input| Ok(input.number::<u64>()?.checked_sub(1)))?,
                layout: self.attrs(input)?.pop(),
                space: self.attrs(input)?.pop(),
            }),
            OTHER => Type::new(TypeKind::Other {
                name: self.name(input)?,
                parameters: &self.attrs(input)?,
            }),
            _ => return Err(UNKNOWN_TAG),
        })
    }

    fn attr_record(self, input: &mut Reader<'_>) -> Decoded<Attr> {
        use tag::attr::*;
        Ok(match input.number()? {
            UNIT => Attr::UNIT,
            INT => Attr::int(input.signed()?),
            STRING => Attr::new(AttrKind::String(self.name(input)?)),
            TEXT => Attr::new(AttrKind::Text(self.name(input)?)),
            TYPE => self.ty(input)?.into(),
            CONSTANT => (&self.constant(input, 0)?).into(),
            SYMBOL => self.pool.symbol(input)?.into(),
            LIST => Attr::list(&self.attrs(input)?),
            DICTIONARY => self.dictionary(input)?.into(),
            TAGGED => Attr::new(AttrKind::Tagged(self.name(input)?, &self.attrs(input)?)),
            OPAQUE => Attr::opaque(input.number::<u32>()?.min(1 << 30)),
            _ => return Err(UNKNOWN_TAG),
        })
    }

    fn template_record(
        self,
        input: &mut Reader<'_>,
        defined: &dyn Fn(&[u8]) -> Option<Opcode>,
        missing: &mut Option<Name>,
    ) -> Decoded<Template> {
        static BUILT_IN: LazyLock<FxHashMap<Name, Opcode>> = LazyLock::new(|| {
            Opcode::BUILT_IN.iter().map(|&opcode| (opcode.name(), opcode)).collect()
        });
        let opcode = match (input.number()?, self.name(input)?) {
            (tag::opcode::BUILT_IN, name) => {
                *BUILT_IN.get(&name).ok_or(Damage("an opcode is unknown"))?
            }
            (tag::opcode::DEFINED, name) => defined(name.bytes())
                .unwrap_or_else(|| Opcode::unknown(*missing.get_or_insert(name))),
            (tag::opcode::UNKNOWN, name) => Opcode::unknown(name),
            _ => return Err(UNKNOWN_TAG),
        };
        let predicate = |code: u8| {
            Predicate::INT
                .iter()
                .chain(&Predicate::FLOAT)
                .map(|row| row.0)
                .find(|&one| one as u8 + 1 == code)
        };
        let operator = Operator {
            opcode,
            flags: Flags::from_bits_truncate(input.number()?),
            predicate: predicate(input.number()?),
            align: Align::new(input.number()?),
            ordering: *input.pick(&ORDERINGS)?,
            spelling: *input.pick(&SPELLINGS)?,
            subject: self.ty(input)?,
            attributes: self.dictionary(input)?,
        };
        let results = self.types(input)?.into();
        let operands = input.number()?;
        let edges = input.number()?;
        let regions = input.number()?;
        Ok(Template { operator, results, operands, edges, regions, is_decorated: input.flag()? })
    }

    fn constant(self, input: &mut Reader<'_>, depth: usize) -> Decoded<Constant> {
        use tag::constant::*;
        require(depth < DEEPEST, TOO_DEEP)?;
        let ty = self.ty(input)?;
        let kind = match input.number()? {
            NUMBER => match (ty.int_width(), ty.float_kind()) {
                (Some(width), _) => ConstantKind::Int(number(input, width)?),
                (_, Some(kind)) => ConstantKind::Float(number(input, kind.width())?),
                _ => return Err(Damage("a number has no numeric type")),
            },
            ZERO => return Ok(Constant::zero(ty)),
            UNDEF => ConstantKind::Undef,
            POISON => ConstantKind::Poison,
            SYMBOL => ConstantKind::Symbol(self.pool.symbol(input)?),
            BLOCK_ADDRESS => {
                ConstantKind::BlockAddress(self.pool.symbol(input)?, self.name(input)?)
            }
            AGGREGATE => {
                ConstantKind::Aggregate(input.list(|input| self.constant(input, depth + 1))?)
            }
            BYTES => ConstantKind::Bytes(input.string()?.into()),
            SPLAT => ConstantKind::Splat(Arc::new(self.constant(input, depth + 1)?)),
            EXPRESSION => ConstantKind::Expression(Arc::new(Expression {
                operator: self.pick(input, tag::TEMPLATE, &self.pool.templates)?.operator,
                operands: input.list(|input| self.constant(input, depth + 1))?,
            })),
            OTHER => ConstantKind::Other(self.attr(input)?),
            _ => return Err(UNKNOWN_TAG),
        };
        require(fits(&kind, ty), "a constant does not fit its type")?;
        Ok(Constant { ty, kind })
    }
}

fn number(input: &mut Reader<'_>, width: u32) -> Decoded<Int> {
    Ok(match width {
        ..=64 => Int::from_i64(width, input.signed()?),
        _ => Int::from_big(width, &BigInt::from_signed_bytes_le(input.string()?)),
    })
}

/// What a text's reader sees to, and the verifier therefore takes for granted.
fn fits(kind: &ConstantKind, ty: Type) -> bool {
    let has_members = |count: usize| ty.member_count() == Some(count as u64);
    match kind {
        ConstantKind::Aggregate(members) => {
            has_members(members.len())
                && members
                    .iter()
                    .zip(0..)
                    .all(|(member, index)| ty.member(index) == Some(member.ty))
        }
        ConstantKind::Bytes(bytes) => has_members(bytes.len()) && ty.member(0) == Some(Type::I8),
        ConstantKind::Splat(lane) => ty.is_vector() && ty.scalar() == lane.ty,
        _ => true,
    }
}
