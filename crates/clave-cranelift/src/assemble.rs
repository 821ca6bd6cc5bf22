//! Makes [`Code`] of what Cranelift has compiled: adds the stubs, and describes the frame.

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::{ExternalName, LibCall};
use cranelift_codegen::isa::unwind::UnwindInst;
use cranelift_codegen::{CompiledCode, FinalizedMachReloc, FinalizedRelocTarget, RegClass};
use rustc_hash::FxHashMap;

use crate::code::{Code, Frame, Mark, Relocation, RelocationKind, SavedRegister};
use crate::stubs::{Owner, Stub};
use crate::translate::{External, Outline};
use crate::unsupported::{Result, refuse};
use crate::{Machine, handlers};

pub(crate) fn assemble(
    compiled: &CompiledCode,
    outline: &Outline,
    machine: Machine,
) -> Result<Code> {
    let buffer = &compiled.buffer;
    let frame = frame(&buffer.unwind_info);
    let frame_size = buffer.frame_layout().map_or(0, |layout| layout.frame_to_fp_offset);
    let owner = Owner { machine, frame: &frame, frame_size };
    let mut code =
        Code { bytes: buffer.data().to_vec(), align: buffer.alignment.max(16), ..Code::default() };
    if machine == Machine::Aarch64 {
        code.bytes.resize(code.bytes.len().next_multiple_of(4), 0);
    }
    for range in buffer.get_srclocs_sorted() {
        if code.marks.last().is_none_or(|last| last.op != range.loc.bits())
            && !range.loc.is_default()
        {
            code.marks.push(Mark { offset: range.start, op: range.loc.bits() });
        }
    }
    let mut stubs = FxHashMap::default();
    for relocation in buffer.relocs() {
        let symbol = match &relocation.target {
            FinalizedRelocTarget::ExternalName(ExternalName::User(name)) => {
                match outline.externals[name.index()] {
                    External::Symbol(symbol) => symbol,
                    External::Stub(stub) => {
                        let op = op_at(&code.marks, relocation.offset);
                        let start = *stubs
                            .entry((stub, op))
                            .or_insert_with(|| add_stub(&mut code, stub, op, &owner));
                        aim_at_stub(&mut code.bytes, relocation, start, stub);
                        continue;
                    }
                }
            }
            FinalizedRelocTarget::ExternalName(ExternalName::LibCall(call)) => {
                let name = library_name(*call)?;
                let known = code.libraries.iter().position(|other| other == name);
                let index = known.unwrap_or(code.libraries.len());
                if known.is_none() {
                    code.libraries.push(name.to_owned());
                }
                outline.symbol_count + index as u32
            }
            other => return refuse(format!("a reference to {other:?}")),
        };
        let kind = kind_of(relocation.kind)?;
        code.relocations.push(Relocation {
            offset: relocation.offset.into(),
            kind,
            symbol,
            addend: relocation.addend,
        });
    }
    code.handlers =
        handlers::table(&outline.exceptions, buffer.call_sites(), code.bytes.len() as u32);
    code.frame = frame;
    Ok(code)
}

/// The operation that the instruction at `offset` stems from.
fn op_at(marks: &[Mark], offset: u32) -> Option<u32> {
    let before = marks.partition_point(|mark| mark.offset <= offset);
    marks[..before].last().map(|mark| mark.op)
}

/// Appends `stub` as a part of the operation `op`, and gives its start.
fn add_stub(code: &mut Code, stub: Stub, op: Option<u32>, owner: &Owner<'_>) -> usize {
    if let Some(op) = op
        && code.marks.last().is_none_or(|last| last.op != op)
    {
        code.marks.push(Mark { offset: code.bytes.len() as u32, op });
        // At the first address of a range, a debugger takes a line or an inlined call to start anew.
        code.bytes.extend(owner.trap());
    }
    let start = code.bytes.len();
    stub.emit(owner, &mut code.bytes, &mut code.relocations);
    start
}

/// Makes the call at `relocation` go to the stub at `start`. One that never returns becomes a jump.
fn aim_at_stub(bytes: &mut [u8], relocation: &FinalizedMachReloc, start: usize, stub: Stub) {
    let at = relocation.offset as usize;
    let distance = (start - at) as u32;
    let jumps = stub == Stub::TailCall;
    let word = if relocation.kind == Reloc::Arm64Call {
        (if jumps { 0x1400_0000 } else { 0x9400_0000 }) | (distance / 4)
    } else {
        bytes[at - 1] = if jumps { 0xe9 } else { 0xe8 };
        distance - 4
    };
    bytes[at..at + 4].copy_from_slice(&word.to_le_bytes());
}

fn frame(steps: &[(u32, UnwindInst)]) -> Frame {
    let mut frame = Frame::default();
    let mut saved_size = 0;
    for (at, step) in steps {
        match *step {
            UnwindInst::PushFrameRegs { .. } => frame.pushed_at = *at,
            UnwindInst::DefineNewFrame { offset_downward_to_clobbers, .. } => {
                frame.linked_at = *at;
                saved_size = offset_downward_to_clobbers as i32;
            }
            UnwindInst::SaveReg { clobber_offset, reg } => frame.saved.push(SavedRegister {
                saved_at: *at,
                is_float: reg.class() != RegClass::Int,
                encoding: reg.hw_enc(),
                offset: clobber_offset as i32 - saved_size,
            }),
            _ => {}
        }
    }
    frame
}

fn kind_of(kind: Reloc) -> Result<RelocationKind> {
    Ok(match kind {
        Reloc::X86CallPCRel4 | Reloc::X86CallPLTRel4 | Reloc::Arm64Call => RelocationKind::Call,
        Reloc::X86GOTPCRel4 => RelocationKind::TableLoad,
        Reloc::Aarch64AdrGotPage21 => RelocationKind::TablePage,
        Reloc::Aarch64Ld64GotLo12Nc => RelocationKind::TableOffset,
        Reloc::ElfX86_64TlsGd => RelocationKind::ThreadLocal,
        Reloc::Aarch64TlsDescAdrPage21 => RelocationKind::DescriptorPage,
        Reloc::Aarch64TlsDescLd64Lo12 => RelocationKind::DescriptorLoad,
        Reloc::Aarch64TlsDescAddLo12 => RelocationKind::DescriptorOffset,
        Reloc::Aarch64TlsDescCall => RelocationKind::DescriptorCall,
        _ => return refuse(format!("the relocation {kind}")),
    })
}

fn library_name(call: LibCall) -> Result<&'static str> {
    Ok(match call {
        LibCall::Memcpy => "memcpy",
        LibCall::FmaF32 => "fmaf",
        LibCall::FmaF64 => "fma",
        LibCall::ElfTlsGetAddr => "__tls_get_addr",
        _ => return refuse(format!("a call of Cranelift's helper {call}")),
    })
}
