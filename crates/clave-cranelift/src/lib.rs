//! Compiles clave's IR to machine code with Cranelift, for x86-64 and AArch64 Linux.
//!
//! [`Cranelift`] compiles each item by a pure function. Its results go into an object with
//! [`write_object`], or into this process with an [`Image`].
//!
//! | Module | Job |
//! |---|---|
//! | `legalize` | Rewrites what the machine lacks into what it has, on clave's own IR. |
//! | `parts`, `convention` | How values lie in registers, and where LLVM passes them. |
//! | `translate` | From clave's IR to Cranelift's. |
//! | `assemble`, `stubs`, `handlers` | From Cranelift's output to code with its tables. |
//! | `data`, `appending` | The bytes of variables, and the arrays that several files add to. |
//! | `elf` | Objects, with unwind tables and DWARF. |
//! | `image` | Loads code into this process, and replaces it. |

mod appending;
mod assemble;
mod code;
mod convention;
mod data;
mod elf;
mod frames;
mod function;
mod handlers;
mod image;
mod intrinsic;
mod item;
mod legalize;
mod machine;
mod parts;
mod stubs;
mod translate;
mod unsupported;

pub use elf::{DebugUnits, ObjectOptions, write_object};
pub use image::{Binding, Image, allocation_functions};
pub use item::Cranelift;
use item::Options;
pub use machine::Machine;
