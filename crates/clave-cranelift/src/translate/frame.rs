//! The stack frame: parameters, slots and results.
//!
//! Cranelift's frames have a fixed size. A function with a dynamic `alloca` has a [stub](Stub) move
//! its frame down the stack. Its slots must not move along, so they are allocated in the same way,
//! once and all together.

use clave_ir::{Align, Body, DominatorTree, Op, Opcode, Value};
use cranelift_codegen::ir::{self, InstBuilder, StackSlotData, StackSlotKind, types};
use rustc_hash::FxHashMap;

use super::passing::Registers;
use super::{Translator, Values, slots};
use crate::convention::{FLOAT_REGISTERS, Passing, Returning};
use crate::legalize::returns_twice;
use crate::stubs::Stub;
use crate::unsupported::{Result, refuse};

/// The alignment of the stack pointer.
const STACK_ALIGN: u64 = 16;
/// The most bytes in the slots of one function.
const LARGEST_FRAME: u64 = 1 << 30;

#[derive(Default)]
pub(super) struct Frame {
    slots: FxHashMap<Value, Slot>,
    size: u64,
    moving: Option<Moving>,
    /// Keeps the address of the caller's memory for the result.
    result_address: Option<Kept>,
    /// Where a variadic function has saved its registers.
    pub saved_registers: Option<Slot>,
}

/// What a frame that moves must remember.
#[derive(Clone, Copy)]
struct Moving {
    /// Holds the address of the slots, and then the first stack pointer.
    anchor: ir::StackSlot,
    /// The constant that is to be the size of all slots.
    size: ir::Value,
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    base: SlotBase,
    align: u64,
}

#[derive(Clone, Copy)]
enum SlotBase {
    Fixed(ir::StackSlot),
    /// This far into the slots of a frame that moves.
    Allocated(u64),
}

/// A value from the start of the function. After `setjmp`, only memory still has it.
#[derive(Clone, Copy)]
enum Kept {
    Value(ir::Value),
    Memory(Slot),
}

/// Whether `op` is an `alloca` that is a fixed part of the frame.
pub(crate) fn is_fixed_slot(body: &Body, op: Op) -> bool {
    body.opcode(op) == Opcode::Alloca
        && body.block_of(op).is_some_and(|block| body.is_entry(block))
        && body.as_int(body.operands(op)[0]).is_some()
}

impl Translator<'_> {
    /// Starts the entry block, and defines the parameters and the fixed slots.
    pub(super) fn enter(&mut self, dominators: &DominatorTree) -> Result<()> {
        let body = self.body;
        let own = self.own;
        let is_variadic = body.operator(body.root()).subject.is_variadic();
        let mut passed = own.passed.clone();
        if is_variadic {
            passed.integers = self.machine.integer_registers();
            passed.floats.resize(FLOAT_REGISTERS, types::I64X2);
        }
        let signature = own.signature(&passed, &[]);
        let entry = self.dfg().make_block();
        self.start(entry, false);
        let parameters = signature.params.iter();
        let values: Vec<_> = parameters
            .map(|parameter| self.dfg().append_block_param(entry, parameter.value_type))
            .collect();
        self.cursor.func.signature = signature;
        let registers = Registers::new(&values, &passed);

        let mut has_dynamic_slot = false;
        let mut is_reentered = false;
        for op in body.all_ops() {
            has_dynamic_slot |= body.opcode(op) == Opcode::Alloca && !is_fixed_slot(body, op);
            is_reentered |= returns_twice(body, op, self.source.declarations);
        }
        if has_dynamic_slot {
            self.start_moving_frame();
        }

        let parameters = body.entry().map_or(&[][..], |entry| body.arguments(entry));
        for (index, (&parameter, passing)) in parameters.iter().zip(&own.arguments).enumerate() {
            let values: Values = match passing {
                Passing::Parts(parts) => {
                    parts.iter().map(|part| self.receive(part, &registers)).collect()
                }
                &Passing::Copied { offset, .. } => super::one(self.incoming_address(offset)),
            };
            if own.echoed == Some(index) {
                self.keep_result_address(values[0], is_reentered)?;
            }
            self.define(parameter, &values);
        }
        if let Returning::Memory(place) = own.result {
            self.keep_result_address(registers.word(place), is_reentered)?;
        }
        if is_variadic {
            self.save_registers(&registers)?;
        }
        self.create_slots(dominators, is_reentered)
    }

    fn start_moving_frame(&mut self) {
        let data = StackSlotData::new(StackSlotKind::ExplicitSlot, 16, 3);
        let anchor = self.cursor.func.create_sized_stack_slot(data);
        let first = self.ins().get_stack_pointer(types::I64);
        self.ins().stack_store(types::I64, first, anchor, 8);
        let size = self.word(0);
        let base = self.call_stub(Stub::Allocate, &[size], &[types::I64])[0];
        self.ins().stack_store(types::I64, base, anchor, 0);
        self.frame.moving = Some(Moving { anchor, size });
    }

    /// Fills in the size of the slots, now that all are known.
    pub(super) fn finish_frame(&mut self) {
        let Some(moving) = self.frame.moving else { return };
        let size = self.frame.size as i64;
        let constant = self.dfg().value_def(moving.size).unwrap_inst();
        self.cursor.func.replace(constant).iconst(types::I64, size);
    }

    fn keep_result_address(&mut self, address: ir::Value, in_memory: bool) -> Result<()> {
        let mut kept = Kept::Value(address);
        if in_memory {
            let slot = self.temporary(8, Align::ONE)?;
            let home = self.address_of(slot);
            self.ins().store(super::memory::PLAIN, address, home, 0);
            kept = Kept::Memory(slot);
        }
        self.frame.result_address = Some(kept);
        Ok(())
    }

    /// The address of the caller's memory for the result.
    pub(super) fn result_address(&mut self) -> Option<ir::Value> {
        Some(match self.frame.result_address? {
            Kept::Value(address) => address,
            Kept::Memory(slot) => {
                let home = self.address_of(slot);
                self.ins().load(types::I64, super::memory::PLAIN, home, 0)
            }
        })
    }

    /// The address of the argument that the caller has put `offset` bytes into the stack.
    pub(super) fn incoming_address(&mut self, offset: u32) -> ir::Value {
        let frame = self.ins().get_frame_pointer(types::I64);
        self.offset_by(frame, 16 + i64::from(offset))
    }

    fn create_slots(&mut self, dominators: &DominatorTree, is_reentered: bool) -> Result<()> {
        let body = self.body;
        let mut values = Vec::new();
        let mut sizes = Vec::new();
        let mut aligns = Vec::new();
        for op in body.entry().into_iter().flat_map(|entry| body.ops(entry)) {
            if is_fixed_slot(body, op) {
                let count = body.as_int(body.operands(op)[0]).and_then(|count| count.to_u64());
                let (size, align) = self.element_of(op)?;
                values.push(body.result(op));
                sizes.push(size.saturating_mul(count.unwrap_or(u64::MAX)));
                aligns.push(align);
            }
        }
        // After a `longjmp`, a slot is alive again although no edge says so.
        let homes = if is_reentered {
            (0..values.len()).collect()
        } else {
            slots::homes(body, dominators, &values, &sizes)
        };
        for (index, &home) in homes.iter().enumerate() {
            sizes[home] = sizes[home].max(sizes[index]);
            aligns[home] = aligns[home].max(aligns[index]);
        }
        for (index, &home) in homes.iter().enumerate() {
            if home == index {
                let slot = self.temporary(sizes[home], aligns[home])?;
                self.frame.slots.insert(values[home], slot);
            }
        }
        for (&value, &home) in values.iter().zip(&homes) {
            self.frame.slots.insert(value, self.frame.slots[&values[home]]);
        }
        Ok(())
    }

    /// The size and alignment of what an `alloca` has a number of.
    fn element_of(&self, op: Op) -> Result<(u64, Align)> {
        let operator = self.body.operator(op);
        self.parts(self.result_type(op))?;
        let natural = self.layout.preferred_align(operator.subject);
        match (self.layout.allocation_size(operator.subject), operator.align.or(natural)) {
            (Some(size), Some(align)) if operator.flags.is_empty() => Ok((size, align)),
            _ => refuse("an `alloca` that is special, or has no fixed size"),
        }
    }

    /// A new slot of the frame.
    pub(super) fn temporary(&mut self, size: u64, align: Align) -> Result<Slot> {
        let align = align.bytes();
        let padded = size.max(1).saturating_add(align.saturating_sub(STACK_ALIGN));
        if padded > LARGEST_FRAME - self.frame.size {
            return refuse("a stack frame of more than 1 GiB");
        }
        let base = if self.frame.moving.is_some() {
            SlotBase::Allocated(self.frame.size)
        } else {
            let shift = align.min(STACK_ALIGN).ilog2() as u8;
            let data = StackSlotData::new(StackSlotKind::ExplicitSlot, padded as u32, shift);
            SlotBase::Fixed(self.cursor.func.create_sized_stack_slot(data))
        };
        self.frame.size += padded.next_multiple_of(STACK_ALIGN);
        Ok(Slot { base, align })
    }

    pub(super) fn address_of(&mut self, slot: Slot) -> ir::Value {
        let address = match (slot.base, self.frame.moving) {
            (SlotBase::Fixed(fixed), _) => self.ins().stack_addr(types::I64, fixed, 0),
            (SlotBase::Allocated(offset), moving) => {
                let anchor = moving.expect("only a moving frame allocates its slots").anchor;
                let base = self.ins().stack_load(types::I64, types::I64, anchor, 0);
                self.offset_by(base, offset as i64)
            }
        };
        if slot.align > STACK_ALIGN { self.round_up(address, slot.align) } else { address }
    }

    /// The address of the fixed slot that `value` is, if it is one.
    pub(super) fn slot_address(&mut self, value: Value) -> Option<ir::Value> {
        let slot = *self.frame.slots.get(&value)?;
        Some(self.address_of(slot))
    }

    pub(super) fn round_up(&mut self, number: ir::Value, align: u64) -> ir::Value {
        let beyond = self.offset_by(number, align as i64 - 1);
        self.ins().band_imm_s(beyond, -(align as i64))
    }

    pub(super) fn alloca(&mut self, op: Op) -> Result<()> {
        if is_fixed_slot(self.body, op) {
            return Ok(());
        }
        let (size, align) = self.element_of(op)?;
        let align = align.bytes().max(STACK_ALIGN);
        let count = self.scalar(self.body.operands(op)[0])?;
        let count = self.resize(count, types::I64);
        let size = self.scale(count, size as i64);
        let size = self.offset_by(size, (align - STACK_ALIGN) as i64);
        let size = self.round_up(size, STACK_ALIGN);
        let address = self.call_stub(Stub::Allocate, &[size], &[types::I64])[0];
        let address = self.round_up(address, align);
        self.define(self.body.result(op), &[address]);
        Ok(())
    }

    /// Frees the dynamic slots that have come since the stack pointer was `pointer`.
    pub(super) fn release(&mut self, pointer: ir::Value) {
        if self.frame.moving.is_some() {
            self.call_stub(Stub::Release, &[pointer], &[]);
        }
    }

    pub(super) fn leave(&mut self, op: Op) -> Result<()> {
        let own = self.own;
        let mut registers = Registers::empty(&own.returned);
        if let Some(&result) = self.body.operands(op).first() {
            let values = self.get(result)?;
            match &own.result {
                Returning::Parts(parts) => {
                    // The first value of the x87 is on top.
                    for (part, &value) in parts.iter().zip(&values).rev() {
                        self.send(part, value, &mut registers);
                    }
                }
                Returning::Memory(_) => {
                    let address = self.result_address().expect("the entry has kept it");
                    self.store_parts(&values, self.body.type_of(result), address, 0)?;
                }
            }
        }
        if own.returned.integers == 1
            && let Some(address) = self.result_address()
        {
            registers.integers[0] = Some(address);
        }
        if let Some(moving) = self.frame.moving {
            let first = self.ins().stack_load(types::I64, types::I64, moving.anchor, 8);
            self.release(first);
        }
        let values = self.register_values(&registers, &own.returned);
        self.ins().return_(&values);
        Ok(())
    }
}
