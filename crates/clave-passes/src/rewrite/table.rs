//! Constant tables that a pass adds to its module.

use clave_ir::{
    Attr, Builder, Constant, ConstantKind, DataLayout, Editor, Fingerprint, Flags, Name, Opcode,
    Operator, Symbol, Type, Value, key,
};

/// The address of a private array of `entries`. Equal tables of one `stem` are shared.
pub fn add_table(editor: &mut Editor, stem: Name, entries: &Constant, layout: DataLayout) -> Value {
    let align = layout.align(entries.ty).expect("a table has a size");
    let space = layout.default_space(b'G');
    let mut header = Operator::new(Opcode::Global)
        .with_subject(entries.ty)
        .with_flags(Flags::CONSTANT)
        .with_align(align)
        .with_attribute(key::LINKAGE, Attr::text("private"))
        .with_attribute(key::UNNAMED_ADDRESS, Attr::text("unnamed_addr"));
    if space != 0 {
        header = header.with_attribute(key::ADDRESS_SPACE, Attr::int(space.into()));
    }
    let mut table = Builder::new(header);
    let initializer = table.constant(entries.clone());
    table.set_operands(table.root(), &[initializer]);
    let symbol = Symbol::tagged(stem, entries.fingerprint() as u64 | 1);
    editor.add_item(symbol, table.finish());
    editor.constant(Constant { ty: Type::pointer(space), kind: ConstantKind::Symbol(symbol) })
}
