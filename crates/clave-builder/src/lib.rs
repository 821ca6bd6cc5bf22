//! Builds functions and variables, and sets them in a [`Database`](clave_db::Database) with no
//! text. `docs/guide.md` is the guide, and the `clave` crate has all of this under one roof.
//!
//! ```
//! use clave_builder::{Function, ModuleBuilder};
//! use clave_db::{Database, Language, Options};
//! use clave_ir::Type;
//!
//! let mut code = Function::new("answer", &[], &[Type::I32]).define();
//! let (six, seven) = (code.int(Type::I32, 6), code.int(Type::I32, 7));
//! let product = code.mul(six, seven);
//! code.ret(&[product]);
//!
//! let mut database = Database::new(Options { emit: Some(Language::Llvm), ..Options::default() });
//! ModuleBuilder::new(&mut database, "example").set(code);
//! assert!(database.build()?.text().unwrap().contains("ret i32 42"));
//! # Ok::<(), clave_db::Cancelled>(())
//! ```
//!
//! Nothing here fails or panics. A mistake is a report of the next build, at the position that was
//! current when it was made.

mod checks;
mod code;
pub mod constants;
mod function;
mod global;
mod module;

use clave_ir::lower::SourcePosition;
use clave_ir::{Attr, Name, Operator, Spelling, Type, TypeKind, key, name};
use clave_mlir::attributes::{int, with_property};

pub use clave_db::BuiltItem;
pub use code::{Block, FunctionBuilder, Value, Variable};
pub use function::Function;
pub use global::Global;
pub use module::ModuleBuilder;

/// The structure that outputs call `name`. Two with the same name and fields are one type.
pub fn named_struct(name: &str, fields: &[Type]) -> Type {
    let body = Some(Type::structure(fields));
    Type::new(TypeKind::Named { stem: Name::new(name), ordinal: 0, body })
}

/// `root` as a symbol of MLIR's `llvm` dialect. Its custom form must say whether the address counts.
fn llvm_symbol(root: Operator, has_unnamed_address: bool) -> Operator {
    let mut root = Operator { spelling: Spelling::Llvm, ..root };
    if has_unnamed_address {
        root = root.with_attribute(key::UNNAMED_ADDRESS, Attr::text("unnamed_addr"));
    }
    let choice = if has_unnamed_address { 2 } else { 0 };
    with_property(root, name!("unnamed_addr"), int(Type::I64, choice))
}

fn position(file: &str, line: u32, column: u32) -> Option<SourcePosition> {
    Some(SourcePosition { file: Name::new(file), line, column })
}
