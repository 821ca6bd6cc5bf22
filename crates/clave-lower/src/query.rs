//! The questions that a lowering asks about its operation, each of which fails with a reason.

use clave_ir::lower::{Buffer, Descriptor, Emitter, Parts, lowered_type};
use clave_ir::{Attr, Name, Op, Region, Type, Value};
use clave_mlir::attributes::{ints, property};
use clave_mlir::type_name;
use clave_mlir::types::DYNAMIC;

/// What a step of lowering gives, or why the operation has to stay.
pub(crate) type Outcome<T = ()> = Result<T, String>;

pub(crate) trait Query {
    fn property(&self, name: &str) -> Option<Attr>;

    fn required(&self, name: &str) -> Outcome<Attr>;

    /// The indices that the property `name` lists, with the next of `dynamic` for each that is not
    /// a number.
    fn mixed(&mut self, name: &str, dynamic: &mut dyn Iterator<Item = Value>) -> Outcome<Parts>;

    /// The operands, of which there must be `N`.
    fn exactly<const N: usize>(&self) -> Outcome<[Value; N]>;

    fn ranked(&self, ty: Type) -> Outcome<Buffer>;

    fn descriptor_of(&mut self, buffer: Value) -> Outcome<Descriptor>;

    fn address_in(&mut self, buffer: Value, indices: &[Value]) -> Outcome<Value>;

    /// The distance in bytes between values of type `ty` in memory, as an index.
    fn size_of(&mut self, ty: Type) -> Outcome<Value>;

    /// [`Emitter::splice`], for a region that must have a block.
    fn inline(&mut self, region: Region, values: &[Value], end: Op) -> Outcome<Op>;

    /// Replaces the operation with `value`.
    fn becomes(&mut self, value: Value) -> Outcome;
}

impl Query for Emitter<'_> {
    fn property(&self, name: &str) -> Option<Attr> {
        property(self, self.op, Name::new(name))
    }

    fn required(&self, name: &str) -> Outcome<Attr> {
        self.property(name).ok_or_else(|| format!("it has no `{name}`"))
    }

    fn mixed(&mut self, name: &str, dynamic: &mut dyn Iterator<Item = Value>) -> Outcome<Parts> {
        let mut indices = Parts::new();
        for number in ints(self.required(name)?) {
            indices.push(match number {
                DYNAMIC => dynamic.next().ok_or("it has too few operands")?,
                _ => self.index(number),
            });
        }
        Ok(indices)
    }

    fn exactly<const N: usize>(&self) -> Outcome<[Value; N]> {
        self.operands(self.op).try_into().map_err(|_| format!("it needs {N} operands"))
    }

    fn ranked(&self, ty: Type) -> Outcome<Buffer> {
        Buffer::of(ty, self.declarations).ok_or_else(|| no_descriptor(ty))
    }

    fn descriptor_of(&mut self, buffer: Value) -> Outcome<Descriptor> {
        self.descriptor(buffer).ok_or_else(|| no_descriptor(self.type_of(buffer)))
    }

    fn address_in(&mut self, buffer: Value, indices: &[Value]) -> Outcome<Value> {
        self.element_address(buffer, indices).ok_or_else(|| no_descriptor(self.type_of(buffer)))
    }

    fn size_of(&mut self, ty: Type) -> Outcome<Value> {
        let lowered = lowered_type(ty, self.declarations);
        match self.declarations.layout().allocation_size(lowered) {
            Some(size) => Ok(self.index(size as i64)),
            None => Err(format!("`{}` has no fixed size", type_name(ty))),
        }
    }

    fn inline(&mut self, region: Region, values: &[Value], end: Op) -> Outcome<Op> {
        Ok(self.splice(region, values, end).ok_or("its region is empty")?)
    }

    fn becomes(&mut self, value: Value) -> Outcome {
        self.replace(&[value]);
        Ok(())
    }
}

fn no_descriptor(ty: Type) -> String {
    format!("`{}` is no ranked, strided buffer in a numbered memory space", type_name(ty))
}
