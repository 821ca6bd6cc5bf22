//! The records of constants. Each follows those that it is made of.

use clave_ir::{
    Attr, AttrKind, Constant, ConstantKind, Expression, Flags, Int, Opcode, Type, TypeKind,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::records::{Need, Place, Recorder};
use crate::bitcode::codes::constant as code;
use crate::bitcode::numbers::{
    ASSEMBLY_FLAGS, CASTS, INTEGER_OPERATIONS, encode_flags, encode_float, encode_wide, number,
};
use crate::bitcode::stream::from_signed;
use crate::print::name_bytes;
use crate::version::Feature;
use crate::{Version, keys};

/// The constants of a function or of a module.
pub(super) struct Constants<'a> {
    version: Version,
    /// The width of an index into each address space.
    index_width: &'a dyn Fn(u32) -> u32,
    /// The number of the next local value.
    pub next: u32,
    /// The type of the last record.
    current: Option<Type>,
    /// The constants that have no parts.
    simple: FxHashMap<Constant, u32>,
}

type Places = SmallVec<[Place; 4]>;

impl<'a> Constants<'a> {
    /// The first constant is the local value `first`.
    pub fn new(version: Version, index_width: &'a dyn Fn(u32) -> u32, first: u32) -> Self {
        Self { version, index_width, next: first, current: None, simple: FxHashMap::default() }
    }

    /// Records `constant` if it has no place yet.
    pub fn add(&mut self, recorder: &mut Recorder, constant: &Constant) -> Place {
        let ty = constant.ty;
        match &constant.kind {
            ConstantKind::Symbol(symbol) => Place::Symbol(*symbol),
            ConstantKind::Aggregate(members) if !members.is_empty() => {
                self.aggregate(recorder, ty, members)
            }
            ConstantKind::Bytes(bytes) if !bytes.is_empty() => {
                self.record(recorder, ty, code::STRING, |recorder| recorder.string(bytes.clone()))
            }
            ConstantKind::Splat(lane) => self.splat(recorder, ty, lane),
            ConstantKind::Expression(expression) => self.expression(recorder, ty, expression),
            &ConstantKind::Other(attr) => self.tagged(recorder, ty, attr),
            &ConstantKind::BlockAddress(function, label) => {
                self.record(recorder, ty, code::BLOCK_ADDRESS, |recorder| {
                    recorder.ty(ty);
                    recorder.need(Need::Symbol(function));
                    recorder.need(Need::Block(function, label));
                })
            }
            _ => {
                if let Some(&known) = self.simple.get(constant) {
                    return Place::Local(known);
                }
                self.simple.insert(constant.clone(), self.next);
                self.without_parts(recorder, constant)
            }
        }
    }

    /// Records the next constant, whose operands `write` gives.
    #[inline]
    fn record(
        &mut self,
        recorder: &mut Recorder,
        ty: Type,
        code: u32,
        write: impl FnOnce(&mut Recorder),
    ) -> Place {
        if self.current.replace(ty) != Some(ty) {
            recorder.ty(ty);
            recorder.end(code::TYPE);
        }
        write(recorder);
        recorder.end(code);
        self.next += 1;
        Place::Local(self.next - 1)
    }

    fn without_parts(&mut self, recorder: &mut Recorder, constant: &Constant) -> Place {
        let ty = constant.ty;
        let mut operands = Vec::new();
        let code = match &constant.kind {
            ConstantKind::Int(value) if value.width() <= 64 => {
                let value = from_signed(value.to_i64().unwrap_or(0));
                return self.record(recorder, ty, code::INTEGER, |recorder| recorder.number(value));
            }
            ConstantKind::Int(value) => {
                encode_wide(value, &mut operands);
                code::WIDE_INTEGER
            }
            ConstantKind::Float(bits) => {
                match ty.float_kind().zip(bits.to_u128()) {
                    Some((kind, bits)) => encode_float(kind, bits, &mut operands),
                    None => recorder.refuse("this floating-point format"),
                }
                code::FLOAT
            }
            ConstantKind::Undef => code::UNDEF,
            ConstantKind::Poison => code::POISON,
            _ => code::ZERO,
        };
        self.record(recorder, ty, code, |recorder| recorder.numbers(operands))
    }

    fn all<'c>(
        &mut self,
        recorder: &mut Recorder,
        parts: impl IntoIterator<Item = &'c Constant>,
    ) -> Places {
        parts.into_iter().map(|part| self.add(recorder, part)).collect()
    }

    /// Records a constant whose operands are just its `parts`.
    fn of_parts(&mut self, recorder: &mut Recorder, ty: Type, code: u32, parts: &[Place]) -> Place {
        self.record(recorder, ty, code, |recorder| {
            for &part in parts {
                recorder.absolute(part);
            }
        })
    }

    fn aggregate(&mut self, recorder: &mut Recorder, ty: Type, members: &[Constant]) -> Place {
        let is_sequence = matches!(ty.kind(), TypeKind::Array { .. } | TypeKind::Vector { .. });
        if is_sequence && members.iter().all(|member| data_bits(member).is_some()) {
            let bits = members.iter().filter_map(data_bits);
            return self.record(recorder, ty, code::DATA, |recorder| recorder.numbers(bits));
        }
        let parts = self.all(recorder, members);
        self.of_parts(recorder, ty, code::AGGREGATE, &parts)
    }

    fn splat(&mut self, recorder: &mut Recorder, ty: Type, lane: &Constant) -> Place {
        let lane = self.add(recorder, lane);
        if let TypeKind::Vector { length, scalable: false, .. } = ty.kind() {
            return self.of_parts(recorder, ty, code::AGGREGATE, &vec![lane; length as usize]);
        }
        // A scalable vector gets its first lane, which a shuffle then copies to all.
        let poison = self.add(recorder, &Constant::poison(ty));
        let index = self.add(recorder, &Constant::zero(Type::I64));
        let mask = self.add(recorder, &Constant::zero(ty.with_scalar(Type::I32)));
        let first = self.record(recorder, ty, code::INSERT_ELEMENT, |recorder| {
            recorder.absolute(poison);
            recorder.absolute(lane);
            typed(recorder, Type::I64, index);
        });
        self.of_parts(recorder, ty, code::SHUFFLE, &[first, poison, mask])
    }

    fn expression(&mut self, recorder: &mut Recorder, ty: Type, expression: &Expression) -> Place {
        let Expression { operator, operands } = expression;
        let opcode = operator.opcode;
        let parts = self.all(recorder, operands);
        let typed_part = |recorder: &mut Recorder, index: usize| {
            typed(recorder, operands[index].ty, parts[index]);
        };
        match (opcode, &parts[..]) {
            (Opcode::GetElementPtr, _) => self.address(recorder, ty, expression, &parts),
            (_, [_]) if let Some(cast) = number(&CASTS, opcode) => {
                self.record(recorder, ty, code::CAST, |recorder| {
                    recorder.number(cast);
                    typed_part(recorder, 0);
                })
            }
            (_, &[left, right]) if let Some(operation) = number(&INTEGER_OPERATIONS, opcode) => {
                self.record(recorder, ty, code::BINARY, |recorder| {
                    recorder.number(operation);
                    recorder.absolute(left);
                    recorder.absolute(right);
                    recorder.unless_zero(encode_flags(opcode, operator.flags));
                })
            }
            (Opcode::ExtractElement, [_, _]) => {
                self.record(recorder, ty, code::EXTRACT_ELEMENT, |recorder| {
                    typed_part(recorder, 0);
                    typed_part(recorder, 1);
                })
            }
            (Opcode::InsertElement, &[vector, lane, _]) => {
                self.record(recorder, ty, code::INSERT_ELEMENT, |recorder| {
                    recorder.absolute(vector);
                    recorder.absolute(lane);
                    typed_part(recorder, 2);
                })
            }
            (Opcode::ShuffleVector, &[_, right, mask]) => {
                self.record(recorder, ty, code::RESIZING_SHUFFLE, |recorder| {
                    typed_part(recorder, 0);
                    recorder.absolute(right);
                    recorder.absolute(mask);
                })
            }
            _ => self.refuse(recorder, format!("a constant `{}`", opcode.name())),
        }
    }

    fn address(
        &mut self,
        recorder: &mut Recorder,
        ty: Type,
        Expression { operator, operands }: &Expression,
        parts: &[Place],
    ) -> Place {
        let mut marks = SmallVec::<[u64; 4]>::new();
        let code = if self.version.has(Feature::AddressFlags) {
            marks.push(encode_flags(Opcode::GetElementPtr, operator.flags));
            match operator.attributes.get(keys::in_range()) {
                Some(range) => {
                    marks.push((self.index_width)(ty.scalar().address_space().unwrap_or(0)).into());
                    let bounds = range.items().iter().filter_map(|bound| bound.as_int());
                    marks.extend(bounds.map(from_signed));
                    code::RANGE_ADDRESS
                }
                None => code::ADDRESS,
            }
        } else if operator.flags.contains(Flags::IN_BOUNDS) {
            code::IN_BOUNDS_ADDRESS
        } else {
            code::PLAIN_ADDRESS
        };
        self.record(recorder, ty, code, |recorder| {
            recorder.ty(operator.subject);
            recorder.numbers(marks);
            for (operand, &part) in operands.iter().zip(parts) {
                typed(recorder, operand.ty, part);
            }
        })
    }

    fn tagged(&mut self, recorder: &mut Recorder, ty: Type, attr: Attr) -> Place {
        let tag = if let AttrKind::Tagged(tag, _) = attr.kind() { tag.bytes() } else { &[] };
        let mut parts =
            self.all(recorder, attr.items().iter().filter_map(|part| part.as_constant()));
        match (tag, &parts[..]) {
            (b"dso_local_equivalent" | b"no_cfi", &[symbol]) => {
                let code = if tag == b"no_cfi" { code::NO_CFI } else { code::LOCAL_EQUIVALENT };
                self.record(recorder, ty, code, |recorder| typed(recorder, ty, symbol))
            }
            (b"ptrauth", [_, _, _, _, _]) => {
                self.of_parts(recorder, ty, code::DEACTIVATED_SIGNED_POINTER, &parts)
            }
            (b"ptrauth", [_, _, given @ ..]) => {
                let defaults = [Type::I64, Type::PTR].map(Constant::zero);
                let missing = self.all(recorder, defaults.iter().skip(given.len()));
                parts.extend(missing);
                self.of_parts(recorder, ty, code::SIGNED_POINTER, &parts)
            }
            _ => self.refuse(recorder, "a constant of another dialect".to_owned()),
        }
    }

    /// Records the inline assembly `attr`, which is called with `signature`.
    pub fn assembly(&mut self, recorder: &mut Recorder, attr: Attr, signature: Type) -> Place {
        let (texts, flags) = attr.items().split_at(2);
        self.record(recorder, Type::PTR, code::ASSEMBLY, |recorder| {
            recorder.ty(signature);
            recorder.number(super::bits_of(&ASSEMBLY_FLAGS, flags));
            for text in texts.iter().copied().map(name_bytes) {
                recorder.number(text.len() as u64);
                recorder.string(text);
            }
        })
    }

    fn refuse(&mut self, recorder: &mut Recorder, what: String) -> Place {
        recorder.refuse(what);
        Place::Local(0)
    }
}

fn typed(recorder: &mut Recorder, ty: Type, place: Place) {
    recorder.ty(ty);
    recorder.absolute(place);
}

/// The bits of a number that a sequence can hold in place.
fn data_bits(member: &Constant) -> Option<u64> {
    let (ConstantKind::Int(bits) | ConstantKind::Float(bits)) = &member.kind else { return None };
    if matches!(bits.width(), 8 | 16 | 32 | 64) { Int::to_u64(bits) } else { None }
}
