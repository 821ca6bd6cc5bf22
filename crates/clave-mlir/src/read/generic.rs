//! Reads the generic form: `"name"(operands)[successors] <{properties}> (regions) {attributes} :
//! signature`.

use clave_ir::{Name, Opcode};

use super::{Parser, SymbolTable};
use crate::scanner::Result;
use crate::syntax::{Kind, Successor, Written, catalog};

impl Parser<'_> {
    /// Gives the kind of the operation, if it is known.
    pub(super) fn generic_form(&mut self, written: &mut Written) -> Result<Option<&'static Kind>> {
        let start = self.position();
        let name = self.string()?;
        if name.is_empty() || name.contains(&0) {
            return Err(self.error_from(start, "this cannot be the name of an operation"));
        }
        let kind =
            catalog().find(&name, self.dialects).filter(|kind| kind.name.as_bytes() == &*name);
        match kind {
            Some(kind) => self.begin(written, kind.name.as_bytes(), kind.opcode),
            None => {
                let interned = Name::new(&name);
                let opcode =
                    self.dialects.opcode(&name).unwrap_or_else(|| Opcode::unknown(interned));
                self.begin(written, interned.bytes(), opcode);
                if catalog().is_complete_dialect(&name, self.dialects)
                    && opcode.definition().is_none()
                {
                    let fault = self.op_error("is no operation of its dialect");
                    return Err(fault
                        .suggest(&interned.text(), catalog().names(self.dialects))
                        .into());
                }
            }
        }
        written.operands.extend(self.operands_in("(", ")")?);
        if self.eat("[") {
            self.separated(|parser| {
                written.successors.push(Successor {
                    block: parser.block_reference()?,
                    arguments: Default::default(),
                });
                Ok(())
            })?;
            self.expect("]")?;
        }
        if self.is_at("<") {
            self.angled(|parser| parser.generic_properties(written))?;
        }
        if self.eat("(") {
            self.generic_regions(written)?;
        }
        self.optional_dictionary(&mut written.attributes)?;
        self.expect(":")?;
        let (operands, results) = self.signature()?;
        self.resolve_all(&written.operands, &operands)?;
        written.results.extend(results);
        if let Some(kind) = kind {
            kind.check_generic(self, written)?;
        }
        Ok(kind)
    }

    /// Properties that are no dictionary, or an empty one, are kept under the empty name.
    fn generic_properties(&mut self, written: &mut Written) -> Result<()> {
        let attr = self.attribute()?;
        written.properties.extend(attr.entries().entries());
        if written.properties.is_empty() && written.operator.opcode.is(clave_ir::Traits::UNKNOWN) {
            written.properties.push((clave_ir::name!(""), attr));
        }
        Ok(())
    }

    fn generic_regions(&mut self, written: &mut Written) -> Result<()> {
        let opcode = written.operator.opcode;
        let outer = self.symbol_table;
        if opcode == Opcode::Module {
            self.symbol_table = SymbolTable::Nested;
        } else if opcode.is(clave_ir::Traits::UNKNOWN) && outer == SymbolTable::File {
            self.symbol_table = SymbolTable::Unsure;
        }
        self.separated(|parser| parser.region(&[]).map(|blocks| written.regions.push(blocks)))?;
        self.symbol_table = outer;
        self.expect(")")
    }
}
