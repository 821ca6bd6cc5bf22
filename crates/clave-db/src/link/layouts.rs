//! Finds the types that LLVM's code generator would lay out otherwise than the passes have.
//!
//! Passes go by the layout that a file states. The code generator replaces that with its target's,
//! so the two must agree on each type that the program has. They often differ in others: `i128` has
//! been aligned to 16 bytes on x86 only since LLVM 18.

use clave_ir::{DataLayout, Diagnostic, Type, TypeKind};
use rustc_hash::FxHashSet;

use super::{Member, Module, machine, needed};
use crate::read::Db;

/// The first member of `module` that has such a type, and an error about it.
pub(crate) fn layout_conflict(db: &dyn Db, module: Module) -> Option<(Member<'_>, Diagnostic)> {
    let layouts = |file| {
        let machine = machine(db, module, file);
        let implied = machine.target().layout()?;
        (machine.layout() != implied).then_some([machine.layout(), implied])
    };
    if module.files(db).iter().all(|&file| layouts(file).is_none()) {
        return None;
    }
    let mut seen = FxHashSet::default();
    for &member in needed(db, module) {
        let file = member.file(db);
        let Some(layouts) = layouts(file) else { continue };
        let body = member.body(db);
        for op in body.all_ops().chain([body.root()]) {
            let values = body.operands(op).iter().copied().chain(body.results(op));
            let mut types =
                values.map(|value| body.type_of(value)).chain([body.operator(op).subject]);
            if let Some(ty) = types.find(|&ty| seen.insert((file, ty)) && differs(ty, layouts)) {
                let ty = file.format(db).type_name(ty);
                let target = machine(db, module, file).target();
                let message = format!("`{ty}` lies otherwise in this file than on `{target}`");
                let error = Diagnostic::error("clave::layout", message)
                    .at(member.entry(db).name_span, "this uses it")
                    .help("compile the source with a newer front end, or write IR for the LLVM that made this file");
                return Some((member, error));
            }
        }
    }
    None
}

/// Whether the bytes of a value of this type are in other places under the two layouts.
fn differs(ty: Type, layouts: [DataLayout; 2]) -> bool {
    let [first, second] =
        layouts.map(|layout| (layout.is_big_endian(), layout.allocation_size(ty)));
    if first != second {
        return true;
    }
    match ty.structural_kind() {
        TypeKind::Array { element, .. } => differs(element, layouts),
        TypeKind::Struct { fields, .. } => {
            layouts[0].field_offsets(ty) != layouts[1].field_offsets(ty)
                || fields.iter().any(|&field| differs(field, layouts))
        }
        _ => false,
    }
}
