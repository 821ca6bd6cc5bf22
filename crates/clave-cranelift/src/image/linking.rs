//! Fills in the addresses that loaded code and data refer to.

use std::io;

use clave_ir::Symbol;

use super::Image;
use super::memory::{self, Slot};
use crate::Machine;
use crate::code::{Relocation, RelocationKind};

/// A few instructions that go to the address in a slot.
#[derive(Clone, Copy)]
pub(super) struct Jump {
    pub address: usize,
    pub target: Slot,
}

impl Image {
    /// Writes `bytes` to `address`, with their relocations applied.
    ///
    /// # Safety
    ///
    /// The range must have come from this image's memory, and must not be sealed.
    pub(super) unsafe fn write(
        &mut self,
        address: usize,
        bytes: &[u8],
        relocations: &[Relocation],
        symbols: &[Symbol],
    ) -> io::Result<()> {
        let mut bytes = bytes.to_vec();
        for relocation in relocations {
            let symbol = symbols[relocation.symbol as usize];
            let target = match relocation.kind {
                RelocationKind::Absolute
                | RelocationKind::Relative32
                | RelocationKind::Relative64 => self.entry(symbol).address,
                RelocationKind::Call => self.call_target(symbol)?,
                _ => self.slot(symbol)?.address(),
            };
            let target = target.wrapping_add_signed(relocation.addend as isize);
            let offset = relocation.offset as usize;
            patch(&mut bytes[offset..], relocation.kind, address + offset, target, self.machine)?;
        }
        // SAFETY: the caller vouches for the range.
        unsafe { memory::write(address, &bytes, bytes.len()) };
        Ok(())
    }

    /// The word that always holds the address of `symbol`.
    pub(super) fn slot(&mut self, symbol: Symbol) -> io::Result<Slot> {
        if let Some(slot) = self.entry(symbol).slot {
            return Ok(slot);
        }
        let slot = Slot::new(&mut self.memory)?;
        let entry = self.entry(symbol);
        slot.set(entry.address);
        entry.slot = Some(slot);
        Ok(slot)
    }

    /// An address within reach of a call that leads to `symbol`, now and later.
    fn call_target(&mut self, symbol: Symbol) -> io::Result<usize> {
        let is_final = self.binding == super::Binding::Final;
        let entry = self.entry(symbol);
        match entry.jump {
            Some(jump) => return Ok(jump.address),
            None if is_final && entry.is_function() => return Ok(entry.address),
            None => {}
        }
        let address = entry.address;
        let jump = self.jump(symbol)?;
        jump.target.set(address);
        Ok(jump.address)
    }

    /// The jump through which `symbol` is called.
    pub(super) fn jump(&mut self, symbol: Symbol) -> io::Result<Jump> {
        const SIZE: usize = 16;
        if let Some(jump) = self.entry(symbol).jump {
            return Ok(jump);
        }
        let jump =
            Jump { address: self.memory.code(SIZE, SIZE)?, target: Slot::new(&mut self.memory)? };
        let slot = jump.target.address();
        let mut bytes;
        if self.machine == Machine::X86_64 {
            // jmp [rip + slot]
            bytes = vec![0xff, 0x25, 0, 0, 0, 0];
            patch(
                &mut bytes[2..],
                RelocationKind::TableLoad,
                jump.address + 6,
                slot,
                self.machine,
            )?;
        } else {
            // adrp x16, slot; ldr x16, [x16, slot]; br x16
            bytes = [0x9000_0010u32, 0xf940_0210, 0xd61f_0200].map(u32::to_le_bytes).concat();
            patch(&mut bytes, RelocationKind::TablePage, jump.address, slot, self.machine)?;
            patch(
                &mut bytes[4..],
                RelocationKind::TableOffset,
                jump.address + 4,
                slot,
                self.machine,
            )?;
        }
        // SAFETY: the room has just been taken.
        unsafe { memory::write(jump.address, &bytes, SIZE) };
        self.entry(symbol).jump = Some(jump);
        Ok(jump)
    }
}

/// Makes the start of `bytes`, which will lie at `place`, refer to `target`.
fn patch(
    bytes: &mut [u8],
    kind: RelocationKind,
    place: usize,
    target: usize,
    machine: Machine,
) -> io::Result<()> {
    let distance = target.wrapping_sub(place);
    let bits = match kind {
        RelocationKind::Absolute | RelocationKind::Relative64 => {
            let word = if kind == RelocationKind::Absolute { target } else { distance };
            bytes[..8].copy_from_slice(&(word as u64).to_le_bytes());
            return Ok(());
        }
        RelocationKind::Call if machine == Machine::Aarch64 => (distance >> 2) as u32 & 0x3ff_ffff,
        RelocationKind::TablePage => {
            let pages = (target >> 12).wrapping_sub(place >> 12) as u32;
            (pages & 3) << 29 | (pages >> 2 & 0x7_ffff) << 5
        }
        RelocationKind::TableOffset => (target as u32 & 0xff8) << 7,
        _ => match i32::try_from(distance as isize) {
            Ok(distance) => distance as u32,
            Err(_) => return Err(io::Error::other("a relative address does not fit in 32 bits")),
        },
    };
    for (byte, new) in bytes.iter_mut().zip(bits.to_le_bytes()) {
        *byte |= new;
    }
    Ok(())
}
