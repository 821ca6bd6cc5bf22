//! The table that tells a personality routine where a function handles exceptions.
//!
//! It is the Itanium ABI's language-specific data area, which `gimli` has only the encodings for:
//! a header, the call sites, chains of actions, the types in reverse order, and the filters.

use cranelift_codegen::{FinalizedMachCallSite, FinalizedMachExceptionHandler};
use gimli::write::{EndianVec, Writer};
use gimli::{
    DW_EH_PE_indirect, DW_EH_PE_omit, DW_EH_PE_pcrel, DW_EH_PE_sdata4, DW_EH_PE_uleb128, DwEhPe,
    LittleEndian,
};

use crate::code::{Handlers, Relocation, RelocationKind};
use crate::translate::{Clause, Exceptions};

type Bytes = EndianVec<LittleEndian>;

/// How [`RelocationKind::Indirect32`] is announced.
pub(crate) const INDIRECT: DwEhPe =
    DwEhPe(DW_EH_PE_indirect.0 | DW_EH_PE_pcrel.0 | DW_EH_PE_sdata4.0);

/// The table for code of `size` bytes, if it has any handler.
pub(crate) fn table<'a>(
    exceptions: &Exceptions,
    calls: impl Iterator<Item = FinalizedMachCallSite<'a>>,
    size: u32,
) -> Option<Handlers> {
    let personality = exceptions.personality?;
    let (table, relocations) = write(exceptions, calls, size).expect("a vector takes any bytes");
    Some(Handlers { personality, table, relocations })
}

fn write<'a>(
    exceptions: &Exceptions,
    calls: impl Iterator<Item = FinalizedMachCallSite<'a>>,
    size: u32,
) -> gimli::write::Result<(Vec<u8>, Vec<Relocation>)> {
    let mut actions = Bytes::new(LittleEndian);
    let mut filters = Bytes::new(LittleEndian);
    let mut first_actions = Vec::new();
    for clauses in &exceptions.actions {
        first_actions.push(if clauses.is_empty() { 0 } else { actions.len() as u32 + 1 });
        write_actions(clauses, &mut actions, &mut filters)?;
    }

    // An exception from a call that no entry covers would end the program, so the gaps have one.
    let mut sites = Bytes::new(LittleEndian);
    let mut write_site = |fields: [u32; 4]| -> gimli::write::Result<()> {
        for field in fields {
            sites.write_uleb128(field.into())?;
        }
        Ok(())
    };
    let mut covered = 0;
    for call in calls {
        if let [FinalizedMachExceptionHandler::Tag(tag, pad)] = *call.exception_handlers {
            let last_byte = call.ret_addr - 1;
            write_site([covered, last_byte - covered, 0, 0])?;
            write_site([last_byte, 1, pad, first_actions[tag.as_u32() as usize]])?;
            covered = call.ret_addr;
        }
    }
    write_site([covered, size - covered, 0, 0])?;

    let mut rest = Bytes::new(LittleEndian);
    rest.write_u8(DW_EH_PE_uleb128.0)?;
    rest.write_uleb128(sites.len() as u64)?;
    rest.write(sites.slice())?;
    rest.write(actions.slice())?;

    let mut table = Bytes::new(LittleEndian);
    table.write(&[DW_EH_PE_omit.0, INDIRECT.0])?;
    table.write_uleb128((rest.len() + 4 * exceptions.types.len()) as u64)?;
    table.write(rest.slice())?;
    let mut relocations = Vec::new();
    for &caught in exceptions.types.iter().rev() {
        if let Some(symbol) = caught {
            let kind = RelocationKind::Indirect32;
            relocations.push(Relocation { offset: table.len() as u64, kind, symbol, addend: 0 });
        }
        table.write_u32(0)?;
    }
    table.write(filters.slice())?;
    Ok((table.into_vec(), relocations))
}

/// Each action is a selector, and the distance to the next action.
fn write_actions(
    clauses: &[Clause],
    actions: &mut Bytes,
    filters: &mut Bytes,
) -> gimli::write::Result<()> {
    for (index, clause) in clauses.iter().enumerate() {
        match clause {
            Clause::Cleanup => actions.write_sleb128(0)?,
            &Clause::Catch(number) => actions.write_sleb128(number.into())?,
            Clause::Filter(allowed) => {
                actions.write_sleb128(-1 - filters.len() as i64)?;
                for &number in allowed.iter().chain(&[0]) {
                    filters.write_uleb128(number.into())?;
                }
            }
        }
        actions.write_sleb128((index + 1 < clauses.len()).into())?;
    }
    Ok(())
}
