//! Items that joining makes: declarations, and arrays that several files add to.

use std::borrow::Cow;

use clave_ir::format::{Printable, Sources, Tables};
use clave_ir::{
    Builder, Constant, DataLayout, Declaration, Declarations, Diagnostic, Dialect, Opcode,
    Operator, SourceMap, Symbol, Target, Type,
};

use super::{Member, Program};

/// What a made item was read from, and what it knows of the others: nothing.
struct Nowhere<'a> {
    program: &'a Program<'a>,
    map: SourceMap,
}

impl Sources for Nowhere<'_> {
    fn map(&self, _: usize) -> &SourceMap {
        &self.map
    }

    fn file(&self, _: usize) -> u32 {
        0
    }

    fn tables(&self, _: usize) -> &dyn Tables {
        self.program.assembly.files[0]
    }
}

impl Declarations for Nowhere<'_> {
    fn layout(&self) -> DataLayout {
        self.program.layout()
    }

    fn target(&self) -> Target {
        let assembly = self.program.assembly;
        let own = assembly.files.iter().find_map(|tables| tables.target());
        assembly.target.map(Target::parse).or(own).unwrap_or_else(Target::host)
    }

    fn declaration(&self, _: Symbol) -> Option<Declaration> {
        None
    }

    fn dialects(&self) -> &[&'static Dialect] {
        &[]
    }
}

impl<'a> Program<'a> {
    /// The item that has only this header and this operand.
    pub fn make(
        &self,
        symbol: Symbol,
        header: Operator,
        operand: Option<Constant>,
    ) -> Result<Member<'a>, Diagnostic> {
        let mut builder = Builder::new(header);
        if header.opcode == Opcode::Function {
            builder.add_regions(builder.root(), 1);
        }
        let operand = operand.map(|operand| builder.constant(operand));
        builder.set_operands(builder.root(), operand.as_slice());
        let body = &builder.finish();
        let nowhere = &Nowhere { program: self, map: SourceMap::default() };
        let printable = Printable {
            symbol,
            body,
            trace: None,
            sources: nowhere,
            declarations: nowhere,
            dialects: self.assembly.dialects,
            options: self.assembly.options,
            version: Some(self.version.0),
        };
        let encode =
            if self.is_bitcode { crate::bitcode::write::encode } else { crate::print::encode };
        Ok(Member {
            symbol,
            name: symbol.stem(),
            number: None,
            file: 0,
            declaration: Declaration::of(body),
            is_relinked: false,
            item: Cow::Owned(encode(&printable)?),
        })
    }

    /// The declaration of a function that is called with `signature`, and that no file has.
    pub fn declare_callee(
        &self,
        symbol: Symbol,
        signature: Type,
    ) -> Result<Member<'a>, Diagnostic> {
        let mut header = Operator::new(Opcode::Function).with_subject(signature);
        let space = self.layout().default_space(b'P');
        if space != 0 {
            header = header
                .with_attribute(clave_ir::key::ADDRESS_SPACE, clave_ir::Attr::int(space.into()));
        }
        self.make(symbol, header, None)
    }
}
