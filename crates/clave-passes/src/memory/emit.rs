//! Creates loads, stores and transfers at byte offsets from a pointer.

use clave_ir::{
    Align, Attr, Attributes, DataLayout, Editor, Flags, Op, Opcode, Operator, Position, Type,
    Value, key, name,
};

use super::bits::Bits;
use super::bytewise;
use crate::analysis::Transfer;

/// A position in memory that is known to be accessible.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub pointer: Value,
    /// The alignment of `pointer`, before the offset.
    pub align: Align,
    pub offset: u64,
    /// The tag for type-based alias analysis of an access here.
    pub tag: Option<Attr>,
    /// Whether a load here stands for a part of a [copy](super::bytewise).
    pub is_copied: bool,
}

impl Place {
    pub fn new(pointer: Value, align: Align) -> Self {
        Self { pointer, align, offset: 0, tag: None, is_copied: false }
    }

    /// The place `offset` bytes further on.
    pub fn plus(self, offset: u64) -> Self {
        Self { offset: self.offset + offset, ..self }
    }

    /// The alignment of the place itself.
    pub fn alignment(self) -> Align {
        self.align.at_offset(self.offset)
    }
}

/// Creates operations before `model`, at its source position.
pub(super) struct Emitter<'a> {
    pub editor: &'a mut Editor,
    pub model: Op,
    pub layout: DataLayout,
}

impl Emitter<'_> {
    pub fn bits(&mut self) -> Bits<'_> {
        Bits { editor: self.editor, at: Position::Before(self.model), layout: self.layout }
    }

    pub fn pointer(&mut self, place: Place) -> Value {
        if place.offset == 0 {
            return place.pointer;
        }
        let place = self.without_step(place).unwrap_or(place);
        let ty = self.editor.type_of(place.pointer);
        let width = self.layout.index_width(ty.address_space().unwrap_or(0));
        let offset = self.editor.integer(Type::int(width), place.offset as i64);
        let operator = self
            .operator(Opcode::GetElementPtr)
            .with_subject(Type::I8)
            .with_flags(Flags::IN_BOUNDS);
        self.editor.compute(Position::Before(self.model), operator, &[place.pointer, offset], ty)
    }

    pub fn load(&mut self, place: Place, ty: Type) -> Value {
        let mut operator = self.access(Opcode::Load, place);
        if place.is_copied {
            operator = bytewise::copied(operator);
        }
        let pointer = self.pointer(place);
        self.editor.compute(Position::Before(self.model), operator, &[pointer], ty)
    }

    pub fn store(&mut self, place: Place, value: Value) -> Op {
        let operator = self.access(Opcode::Store, place);
        let pointer = self.pointer(place);
        self.editor.create(Position::Before(self.model), operator, &[value, pointer], &[])
    }

    /// A call like `transfer` on other memory. A fill ignores `source`.
    pub fn transfer(
        &mut self,
        transfer: &Transfer,
        destination: Place,
        source: Place,
        size: u64,
    ) -> Op {
        let aligned = |place: Place| {
            Attr::from(Attributes::new(&[(
                name!("align"),
                Attr::int(place.alignment().bytes() as i64),
            )]))
        };
        let arguments = [aligned(destination), aligned(source)];
        let arguments = Attr::list(&arguments[..if transfer.fills() { 1 } else { 2 }]);
        let signature = self.editor.operator(transfer.op).subject;
        let operator = self
            .operator(Opcode::Call)
            .with_subject(signature)
            .with_attribute(key::ARGUMENT_ATTRIBUTES, arguments);
        let operands = [
            self.editor.operands(transfer.op)[0],
            self.pointer(destination),
            if transfer.fills() { transfer.source } else { self.pointer(source) },
            self.editor.integer(self.editor.type_of(transfer.length), size as i64),
            self.editor.integer(Type::I1, 0),
        ];
        self.editor.create(Position::Before(self.model), operator, &operands, &[])
    }

    /// The same place, counted from where its pointer was, so that steps do not pile up.
    fn without_step(&self, place: Place) -> Option<Place> {
        let step = self.editor.defining_op(place.pointer)?;
        let (operator, &[pointer, offset]) =
            (self.editor.operator(step), self.editor.operands(step))
        else {
            return None;
        };
        let is_step = operator.opcode == Opcode::GetElementPtr
            && operator.subject == Type::I8
            && operator.flags.contains(Flags::IN_BOUNDS);
        if !is_step {
            return None;
        }
        let offset = u32::try_from(self.editor.as_int(offset)?.to_i64()?).ok()?;
        Some(Place { pointer, ..place.plus(offset.into()) })
    }

    fn access(&self, opcode: Opcode, place: Place) -> Operator {
        let operator = self.operator(opcode).with_align(place.alignment());
        place.tag.map_or(operator, |tag| operator.with_attribute(key::TBAA, tag))
    }

    fn operator(&self, opcode: Opcode) -> Operator {
        Operator { spelling: self.editor.operator(self.model).spelling, ..Operator::new(opcode) }
    }
}
