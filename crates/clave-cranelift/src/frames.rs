//! The `.eh_frame` table, by which unwinders and debuggers walk the stack.

use gimli::write::{
    Address, CallFrameInstruction, CieId, CommonInformationEntry, EhFrame, FrameDescriptionEntry,
    FrameTable, Writer,
};
use gimli::{AArch64, DwEhPe, Encoding, Format, Register, X86_64};

use crate::Machine;
use crate::code::{Code, SavedRegister};

/// The frame pointer points at the caller's, which the return address follows.
const LINK_SIZE: i32 = 16;

/// The table of some functions.
pub(crate) struct Frames {
    machine: Machine,
    /// How addresses are written.
    encoding: DwEhPe,
    table: FrameTable,
    /// The common entry for each personality, of which a program has few.
    entries: Vec<(Option<Address>, CieId)>,
}

/// Where the exception handling of a function is.
#[derive(Clone, Copy)]
pub(crate) struct HandlerAddresses {
    /// The word that holds the address of the personality routine.
    pub personality: Address,
    pub table: Address,
}

impl Frames {
    pub fn new(machine: Machine, encoding: DwEhPe) -> Self {
        Self { machine, encoding, table: FrameTable::default(), entries: Vec::new() }
    }

    /// Describes `code`, which lies at `address`.
    pub fn add(&mut self, code: &Code, address: Address, handlers: Option<HandlerAddresses>) {
        let mut entry = FrameDescriptionEntry::new(address, code.bytes.len() as u32);
        entry.lsda = handlers.map(|handlers| handlers.table);
        let frame = &code.frame;
        let pointer = match self.machine {
            Machine::X86_64 => X86_64::RBP,
            Machine::Aarch64 => AArch64::X29,
        };
        entry.add_instruction(frame.pushed_at, CallFrameInstruction::CfaOffset(LINK_SIZE));
        entry.add_instruction(frame.pushed_at, CallFrameInstruction::Offset(pointer, -LINK_SIZE));
        if self.machine == Machine::Aarch64 {
            entry.add_instruction(frame.pushed_at, CallFrameInstruction::Offset(AArch64::X30, -8));
        }
        entry.add_instruction(frame.linked_at, CallFrameInstruction::CfaRegister(pointer));
        for saved in &frame.saved {
            let place =
                CallFrameInstruction::Offset(self.register(saved), saved.offset - LINK_SIZE);
            entry.add_instruction(saved.saved_at, place);
        }
        let common = self.common_entry(handlers.map(|handlers| handlers.personality));
        self.table.add_fde(common, entry);
    }

    /// DWARF numbers the registers that a callee saves as instructions do, but for the vectors.
    fn register(&self, saved: &SavedRegister) -> Register {
        let first = if saved.is_float { AArch64::V0.0 } else { 0 };
        Register(first + u16::from(saved.encoding))
    }

    fn common_entry(&mut self, personality: Option<Address>) -> CieId {
        if let Some(&(_, known)) = self.entries.iter().find(|entry| entry.0 == personality) {
            return known;
        }
        let encoding = Encoding { address_size: 8, format: Format::Dwarf32, version: 1 };
        let mut entry = match self.machine {
            Machine::X86_64 => {
                let mut entry = CommonInformationEntry::new(encoding, 1, -8, X86_64::RA);
                entry.add_instruction(CallFrameInstruction::Cfa(X86_64::RSP, 8));
                entry.add_instruction(CallFrameInstruction::Offset(X86_64::RA, -8));
                entry
            }
            Machine::Aarch64 => {
                let mut entry = CommonInformationEntry::new(encoding, 4, -8, AArch64::X30);
                entry.add_instruction(CallFrameInstruction::Cfa(AArch64::SP, 0));
                entry
            }
        };
        entry.fde_address_encoding = self.encoding;
        if let Some(personality) = personality {
            entry.personality = Some((self.encoding | gimli::DW_EH_PE_indirect, personality));
            entry.lsda_encoding = Some(self.encoding);
        }
        let id = self.table.add_cie(entry);
        self.entries.push((personality, id));
        id
    }

    /// Writes the table.
    pub fn write<W: Writer>(&self, writer: W) -> W {
        let mut section = EhFrame(writer);
        self.table.write_eh_frame(&mut section).expect("the table fits its encodings");
        section.0
    }
}
