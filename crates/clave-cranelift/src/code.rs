//! Machine code as plain data. It holds no name and no line, so equal functions share it.

use serde::{Deserialize, Serialize};

/// The machine code of one function, with all that a linker or an unwinder must know of it.
#[derive(Clone, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Code {
    pub bytes: Vec<u8>,
    pub align: u32,
    pub relocations: Vec<Relocation>,
    /// The functions that Cranelift itself has called. They follow the function's own symbols.
    pub libraries: Vec<String>,
    pub frame: Frame,
    pub handlers: Option<Handlers>,
    /// Where the instructions of each operation start, in the order of the code.
    pub marks: Vec<Mark>,
}

/// A place in code or data that holds something about the address of a symbol.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub(crate) struct Relocation {
    pub offset: u64,
    pub kind: RelocationKind,
    /// An index into the symbols of the item.
    pub symbol: u32,
    pub addend: i64,
}

/// What a [`Relocation`] holds.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub(crate) enum RelocationKind {
    /// The address, in 64 bits.
    Absolute,
    /// The distance to the symbol, in 32 bits.
    Relative32,
    /// The distance to the symbol, in 64 bits.
    Relative64,
    /// The distance to a word that holds the address, in 32 bits.
    Indirect32,
    /// The target of a call or a jump.
    Call,
    /// On x86-64, the operand of a `mov` that loads the address from the global offset table.
    TableLoad,
    /// On AArch64, the page of the entry in the global offset table.
    TablePage,
    /// On AArch64, the entry's offset in that page.
    TableOffset,
    /// On x86-64, the argument of `__tls_get_addr`.
    ThreadLocal,
    /// On AArch64, the page of a thread-local variable's descriptor.
    DescriptorPage,
    /// On AArch64, the load of the descriptor's function.
    DescriptorLoad,
    /// On AArch64, the descriptor's offset in its page.
    DescriptorOffset,
    /// On AArch64, the call of the descriptor's function.
    DescriptorCall,
}

/// How the prologue sets the frame up. Every function keeps a frame pointer.
#[derive(Clone, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Frame {
    /// The offset at which the caller's frame pointer has been pushed.
    pub pushed_at: u32,
    /// The offset at which the frame pointer points at that.
    pub linked_at: u32,
    pub saved: Vec<SavedRegister>,
}

/// A register of the caller that the prologue saves.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub(crate) struct SavedRegister {
    /// The offset in the code at which it has been saved.
    pub saved_at: u32,
    pub is_float: bool,
    /// Its number in instructions.
    pub encoding: u8,
    /// Where it is, from the frame pointer.
    pub offset: i32,
}

/// What a function does with the exceptions that reach it.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub(crate) struct Handlers {
    /// The index of the personality routine's symbol.
    pub personality: u32,
    /// The table that the personality routine reads.
    pub table: Vec<u8>,
    pub relocations: Vec<Relocation>,
}

/// The start of the instructions that stem from one operation.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub(crate) struct Mark {
    pub offset: u32,
    /// The operation's index in the body that was compiled.
    pub op: u32,
}

impl Code {
    pub(crate) fn encode(&self) -> Vec<u8> {
        postcard::to_extend(self, Vec::new()).expect("plain data can be serialized")
    }

    pub(crate) fn decode(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }
}
