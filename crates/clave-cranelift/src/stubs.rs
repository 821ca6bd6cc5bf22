//! A few instructions of our own after a function's code, for what Cranelift has none.
//!
//! The function calls a stub like any other function, so the register allocator knows what it
//! changes. A stub has no frame, and to an unwinder is a part of its function. Each operation
//! has its own copy, with its line and its inlined call, so a debugger steps as if it stood in line.

use crate::Machine;
use crate::code::{Frame, Relocation, RelocationKind};

/// Something that a stub does.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Stub {
    /// Tells the variadic function with this symbol how many vector registers it gets, and goes on
    /// to it.
    Variadic { vectors: u8, symbol: u32 },
    /// The same, for a function whose address follows this many bytes of arguments on the stack.
    IndirectVariadic { vectors: u8, offset: u32 },
    /// Takes the caller's frame down, and goes to the address on top of the stack.
    TailCall,
    /// Takes its argument's number of bytes from the stack, and gives their address.
    ///
    /// Cranelift finds spilled values from the stack pointer, so the frame is copied below them.
    Allocate,
    /// Copies the frame back to where the stack pointer once was, and makes it that again.
    Release,
    /// Runs the instructions with this name in [`INSTRUCTIONS`].
    Instructions(&'static str),
}

/// The instructions that are called as `llvm.clave.NAME`. An `x86_fp80` is two integer registers.
#[rustfmt::skip]
const INSTRUCTIONS: [(&str, &[u8]); 16] = [
    // mov [rsp-16], rdi; mov [rsp-8], rsi; fld tbyte [rsp-16]
    ("x87.push.extended", b"\x48\x89\x7c\x24\xf0\x48\x89\x74\x24\xf8\xdb\x6c\x24\xf0"),
    // movsd [rsp-8], xmm0; fld qword or dword [rsp-8]
    ("x87.push.double", b"\xf2\x0f\x11\x44\x24\xf8\xdd\x44\x24\xf8"),
    ("x87.push.single", b"\xf2\x0f\x11\x44\x24\xf8\xd9\x44\x24\xf8"),
    // fstp tbyte [rsp-16]; mov rax, [rsp-16]; movzx edx, word [rsp-8]
    ("x87.pop.extended", b"\xdb\x7c\x24\xf0\x48\x8b\x44\x24\xf0\x0f\xb7\x54\x24\xf8"),
    // fstp qword or dword [rsp-8]; movsd xmm0, [rsp-8]
    ("x87.pop.double", b"\xdd\x5c\x24\xf8\xf2\x0f\x10\x44\x24\xf8"),
    ("x87.pop.single", b"\xd9\x5c\x24\xf8\xf2\x0f\x10\x44\x24\xf8"),
    ("x87.add", b"\xde\xc1"),
    ("x87.sub", b"\xde\xe9"),
    ("x87.mul", b"\xde\xc9"),
    ("x87.div", b"\xde\xf9"),
    // fucomip; fstp st0; setp al
    ("x87.unordered", b"\xdf\xe9\xdd\xd8\x0f\x9a\xc0"),
    // fxch; fucomip; fstp st0; seta al; sbb al, 0
    ("x87.order", b"\xd9\xc9\xdf\xe9\xdd\xd8\x0f\x97\xc0\x1c\x00"),
    ("pause", b"\xf3\x90"),
    // AArch64's fcvt s0, h0; fcvt h0, s0; fcvt h0, d0
    ("half.to.single", b"\x00\x40\xe2\x1e"),
    ("single.to.half", b"\x00\xc0\x23\x1e"),
    ("double.to.half", b"\x00\xc0\x63\x1e"),
];

/// The function that a stub is made for.
pub(crate) struct Owner<'a> {
    pub machine: Machine,
    pub frame: &'a Frame,
    /// The distance from the stack pointer to the frame pointer.
    pub frame_size: u32,
}

impl Owner<'_> {
    /// An instruction for a place that is never reached.
    pub fn trap(&self) -> &'static [u8] {
        match self.machine {
            Machine::X86_64 => b"\xcc",
            Machine::Aarch64 => b"\0\0\0\0",
        }
    }
}

impl Stub {
    /// The stub that `llvm.clave.NAME` stands for.
    pub fn named(name: &str) -> Option<Self> {
        Some(Self::Instructions(INSTRUCTIONS.iter().find(|row| row.0 == name)?.0))
    }

    /// Appends the stub to `code`.
    pub fn emit(self, owner: &Owner<'_>, code: &mut Vec<u8>, relocations: &mut Vec<Relocation>) {
        if let Self::Instructions(name) = self {
            code.extend(INSTRUCTIONS.iter().filter(|row| row.0 == name).flat_map(|row| row.1));
        }
        match owner.machine {
            Machine::X86_64 => self.emit_x86(owner, code, relocations),
            Machine::Aarch64 => {
                code.extend(self.aarch64(owner).iter().flat_map(|word| word.to_le_bytes()));
            }
        }
    }

    fn emit_x86(self, owner: &Owner<'_>, code: &mut Vec<u8>, relocations: &mut Vec<Relocation>) {
        match self {
            Self::Variadic { vectors, symbol } => {
                // mov al, vectors; jmp symbol
                code.extend([0xb0, vectors, 0xe9, 0, 0, 0, 0]);
                let offset = code.len() as u64 - 4;
                let kind = RelocationKind::Call;
                relocations.push(Relocation { offset, kind, symbol, addend: -4 });
            }
            Self::IndirectVariadic { vectors, offset } => {
                // mov al, vectors; jmp [rsp + 8 + offset]
                code.extend([0xb0, vectors, 0xff, 0xa4, 0x24]);
                code.extend((offset + 8).to_le_bytes());
            }
            Self::TailCall => {
                // mov r11, [rsp]
                code.extend(b"\x4c\x8b\x1c\x24");
                for saved in &owner.frame.saved {
                    // mov register, [rbp + offset]
                    let number = saved.encoding;
                    code.extend([0x48 | (number >> 3) << 2, 0x8b, 0x85 | (number & 7) << 3]);
                    code.extend(saved.offset.to_le_bytes());
                }
                // leave; jmp r11
                code.extend(b"\xc9\x41\xff\xe3");
            }
            Self::Allocate | Self::Release => {
                // pop r11; mov rsi, rsp; mov ecx, frame_size
                code.extend(b"\x41\x5b\x48\x89\xe6\xb9");
                code.extend(owner.frame_size.to_le_bytes());
                if self == Self::Allocate {
                    // mov rax, rsp; sub rax, rdi; mov rdi, rax; sub rdi, rcx
                    code.extend(b"\x48\x89\xe0\x48\x29\xf8\x48\x89\xc7\x48\x29\xcf");
                    // 1: sub rsp, 4096; cmp rsp, rdi; jbe 2f; or [rsp], 0; jmp 1b; 2: mov rsp, rdi
                    code.extend(b"\x48\x81\xec\x00\x10\x00\x00\x48\x39\xfc\x76\x07");
                    code.extend(b"\x48\x83\x0c\x24\x00\xeb\xed\x48\x89\xfc");
                }
                // 3: sub ecx, 16; jb 4f; movups xmm0, [rsi + rcx]; movups [rdi + rcx], xmm0; jmp 3b
                code.extend(b"\x83\xe9\x10\x72\x0a\x0f\x10\x04\x0e\x0f\x11\x04\x0f\xeb\xf1");
                // 4: mov rsp, rdi; push r11; ret
                code.extend(b"\x48\x89\xfc\x41\x53\xc3");
            }
            Self::Instructions(_) => code.push(0xc3),
        }
    }

    fn aarch64(self, owner: &Owner<'_>) -> Vec<u32> {
        const RETURN: u32 = 0xd65f_03c0;
        let mut words = Vec::new();
        match self {
            Self::TailCall => {
                // ldr x16, [sp]
                words.push(0xf940_03f0);
                for saved in &owner.frame.saved {
                    // ldur register, [x29, offset]
                    let load = if saved.is_float { 0xfc40_03a0 } else { 0xf840_03a0 };
                    let offset = saved.offset as u32 & 0x1ff;
                    words.push(load | offset << 12 | u32::from(saved.encoding));
                }
                // mov sp, x29; ldp x29, x30, [sp], 16; br x16
                words.extend([0x9100_03bf, 0xa8c1_7bfd, 0xd61f_0200]);
            }
            Self::Allocate | Self::Release => {
                // mov x2, sp; mov x3, frame_size
                let size = owner.frame_size;
                words.push(0x9100_03e2);
                words.extend([0xd280_0003 | (size & 0xffff) << 5, 0xf2a0_0003 | (size >> 16) << 5]);
                if self == Self::Allocate {
                    // sub x0, x2, x0; sub x1, x0, x3
                    words.extend([0xcb00_0040, 0xcb03_0001]);
                    // 1: sub sp, sp, 4096; cmp sp, x1; b.ls 2f; ldr xzr, [sp]; b 1b; 2: mov sp, x1
                    words.extend([0xd140_07ff, 0xeb21_63ff, 0x5400_0069]);
                    words.extend([0xf940_03ff, 0x17ff_fffc, 0x9100_003f]);
                } else {
                    // mov x1, x0
                    words.push(0xaa00_03e1);
                }
                // 3: subs x3, x3, 16; b.lo 4f; ldr q0, [x2, x3]; str q0, [x1, x3]; b 3b
                words.extend([0xf100_4063, 0x5400_0083, 0x3ce3_6840, 0x3ca3_6820, 0x17ff_fffc]);
                // 4: mov sp, x1
                words.extend([0x9100_003f, RETURN]);
            }
            Self::Instructions(_) => words.push(RETURN),
            Self::Variadic { .. } | Self::IndirectVariadic { .. } => {
                unreachable!("a variadic call is an ordinary one on AArch64")
            }
        }
        words
    }
}
