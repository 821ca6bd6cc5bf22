//! Replaces calls of the C library with cheaper code.
//!
//! The calls that only fold to a number are left to `instcombine`.

mod powers;
mod strings;

use clave_ir::{Editor, Flags, Op, Opcode, Spelling, Symbol};

use crate::Environment;
use crate::analysis::LibraryFunction;

/// Runs the pass.
pub fn simplify_library_calls(editor: &mut Editor, environment: &dyn Environment) {
    let is_known = |symbol| is_power(symbol) || LibraryFunction::named(symbol).is_some();
    let mut symbols = editor.constants().iter().filter_map(|constant| constant.as_symbol());
    if !symbols.any(is_known) || !environment.writes_llvm() {
        return;
    }
    let is_plain_call = |&op: &Op| {
        let operator = editor.operator(op);
        operator.opcode == Opcode::Call
            && operator.spelling == Spelling::Default
            && !operator.flags.intersects(Flags::MUST_TAIL | Flags::BUNDLES)
            && !operator.attributes.of_function().has(clave_ir::name!("strictfp"))
    };
    for call in editor.all_ops().filter(is_plain_call).collect::<Vec<Op>>() {
        if editor.is_erased(call) {
            continue;
        }
        match LibraryFunction::of(editor, call, environment).map(|function| function.name) {
            Some(b"pow" | b"powf") => powers::simplify(editor, call, environment),
            Some(name) => strings::simplify(editor, call, name, environment),
            None if editor.as_call(call).and_then(|call| call.symbol).is_some_and(is_power) => {
                powers::simplify(editor, call, environment)
            }
            None => {}
        }
    }
}

fn is_power(symbol: Symbol) -> bool {
    matches!(
        symbol.external_name(),
        Some(b"llvm.pow.f32" | b"llvm.pow.f64" | b"llvm.powi.f32.i32" | b"llvm.powi.f64.i32")
    )
}
