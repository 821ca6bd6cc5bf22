//! Reads one operation, in either form, and adds it to the body.

use clave_ir::verify::counted;
use clave_ir::{
    Attr, Attributes, Block, Body, Diagnostic, Linkage, Name, Op, Opcode, Operator, Site, key,
};
use smallvec::SmallVec;

use super::{Parser, SymbolTable, ValueName, Values};
use crate::attributes::{dictionary, discardable_key, mentioned_key, symbol_name_key};
use crate::file;
use crate::scanner::{Result, error, shown};
use crate::syntax::{Form, Kind, Written, catalog};

type ResultNames<'a> = SmallVec<[(ValueName<'a>, u32); 2]>;

impl<'a> Parser<'a> {
    /// Reads an operation that stands nowhere yet, or the root.
    pub(super) fn operation(&mut self, is_root: bool) -> Result<Op> {
        self.op_start = self.position();
        self.op_header = None;
        let mut names = ResultNames::new();
        self.result_names(&mut names)?;
        let mut written = self.spare.pop().unwrap_or_default();
        let kind = if self.peek() == b'"' {
            self.generic_form(&mut written)?
        } else {
            self.custom_form(&mut written)?
        };
        if let Some(kind) = kind {
            kind.adopt(self, &mut written)?;
        }
        if is_root {
            self.name_root(&mut written, kind);
        }
        let op = self.build(&mut written, is_root);
        written.clear();
        self.spare.push(written);
        self.define_results(op, &names)?;
        let span = self.op_span();
        if self.is_at("decorated") {
            self.decorations(op)?;
        }
        self.map.ops[op] = Site { span, first_reference: 0, location: self.optional_location()? };
        Ok(op)
    }

    /// What has been read so far.
    pub fn body(&self) -> &Body {
        &self.builder
    }

    /// Ends `block` with the operation called `name`, of which the text gives no more than that and
    /// its attributes. Gives its results.
    pub fn implied_by_name(
        &mut self,
        block: Block,
        name: &'a [u8],
        mut written: Written,
    ) -> Result<Values> {
        let outer = std::mem::replace(&mut self.op_name, name);
        match catalog().find(name, self.dialects) {
            Some(kind) => {
                written.operator = kind.opcode.into();
                kind.check_generic(self, &mut written)?;
                kind.adopt(self, &mut written)?;
            }
            None if catalog().is_complete_dialect(name, self.dialects) => {
                return Err(self.op_error("is no operation of its dialect"));
            }
            None => written.operator = Opcode::unknown(Name::new(name)).into(),
        }
        self.op_name = outer;
        let op = self.build(&mut written, false);
        self.builder.place(op, block);
        self.map.ops[op].span = self.op_span();
        Ok(self.builder.results(op).iter().collect())
    }

    #[inline]
    fn result_names(&mut self, names: &mut ResultNames<'a>) -> Result<()> {
        if self.peek() != b'%' {
            return Ok(());
        }
        self.separated(|parser| {
            let name = parser.value_name()?;
            let count = if parser.eat(":") { parser.integer()? } else { 1 };
            let count = u32::try_from(count).ok().filter(|&count| count > 0);
            names.push((
                name,
                count.ok_or_else(|| {
                    parser.error_from(name.start as usize, "a name needs at least one result")
                })?,
            ));
            Ok(())
        })?;
        self.expect("=")
    }

    /// Gives the kind of the operation, unless it is already as the IR holds it.
    #[inline]
    fn custom_form(&mut self, written: &mut Written) -> Result<Option<&'static Kind>> {
        let start = self.position();
        let name = self.word("an operation")?;
        let kind =
            catalog().find(name, self.dialects).ok_or_else(|| self.unknown_syntax(start, name))?;
        self.begin(written, kind.name.as_bytes(), kind.opcode);
        if kind.opcode == Opcode::Constant
            && kind.name == "arith.constant"
            && crate::dialects::read_number(self, written)?
        {
            return Ok(None);
        }
        match kind.syntax.form {
            Form::Format(_) => kind.read_format(self, written)?,
            Form::Custom { read, .. } => {
                read(self, written).and_then(|()| kind.check_signature(self, written))?
            }
            Form::Generic => return Err(self.unknown_syntax(start, name)),
        }
        Ok(Some(kind))
    }

    /// Starts the operation called `name`.
    #[inline]
    pub(super) fn begin(&mut self, written: &mut Written, name: &'a [u8], opcode: Opcode) {
        self.op_name = name;
        written.operator = Operator::new(opcode);
        self.announce(written.operator);
    }

    /// Says what the operation is so far. If it is the root and has an error, that is all that
    /// other items see of it.
    #[inline]
    pub(crate) fn announce(&mut self, operator: Operator) {
        if self.depth == 0 {
            self.builder.set_operator(self.builder.root(), operator);
        }
    }

    /// Reads a region in which symbols mean something of their own.
    pub(crate) fn module_region(&mut self) -> Result<crate::syntax::Blocks> {
        let outer = std::mem::replace(&mut self.symbol_table, SymbolTable::Nested);
        let blocks = self.region(&[]);
        self.symbol_table = outer;
        blocks
    }

    #[cold]
    fn unknown_syntax(&self, start: usize, name: &[u8]) -> Box<Diagnostic> {
        let name = shown(name);
        let span = self.span_from(start);
        let fault = error(
            "clave::unknown_operation",
            span,
            format_args!("the syntax of `{name}` is not known"),
        );
        let dialect = name.split('.').next();
        let siblings =
            catalog().names(self.dialects).filter(|known| known.split('.').next() == dialect);
        let help = "clave reads any operation in the generic form; convert the file with `mlir-opt --mlir-print-op-generic`";
        let is_misspelled = catalog().is_complete_dialect(name.as_bytes(), self.dialects);
        let fault = fault.help(help);
        if is_misspelled { fault.suggest(&name, siblings).into() } else { fault.into() }
    }

    /// Takes the name out of the root, since the writer decides it, and marks a private one.
    fn name_root(&mut self, written: &mut Written, kind: Option<&Kind>) {
        if kind.is_none()
            || file::is_anonymous(self.symbol)
            || written.take(symbol_name_key()).is_none()
        {
            return;
        }
        if self.symbol.tag() != 0 && !written.operator.attributes.has(key::LINKAGE) {
            written.operator =
                written.operator.with_attribute(key::LINKAGE, Attr::text(Linkage::Internal.word()));
        }
    }

    #[inline]
    pub(super) fn build(&mut self, written: &mut Written, is_root: bool) -> Op {
        self.symbols_noted = if is_root { 0 } else { self.symbols_noted };
        if !written.properties.is_empty()
            || !written.attributes.is_empty()
            || self.symbols_noted < self.symbols_in_types.len()
        {
            written.operator.attributes = self.all_attributes(written);
        }
        let op = if is_root {
            let root = self.builder.root();
            self.builder.set_operator(root, written.operator);
            self.builder.set_operands(root, &written.operands);
            self.builder.set_results(root, &written.results);
            root
        } else {
            self.builder.create(written.operator, &written.operands, &written.results)
        };
        if !written.successors.is_empty() {
            let edges = self
                .builder
                .add_edges(op, written.successors.iter().map(|successor| successor.block));
            for (edge, successor) in edges.iter().zip(&written.successors) {
                self.builder.set_edge_arguments(edge, &successor.arguments);
            }
        }
        if !written.regions.is_empty() {
            for (region, blocks) in
                self.builder.add_regions(op, written.regions.len()).iter().zip(&written.regions)
            {
                for &block in blocks {
                    self.builder.append_block(region, block);
                }
            }
        }
        op
    }

    fn all_attributes(&mut self, written: &Written) -> Attributes {
        let mut entries =
            SmallVec::<[(Name, Attr); 8]>::from_slice(written.operator.attributes.entries());
        if !written.properties.is_empty() {
            entries.push((key::PROPERTIES, dictionary(&written.properties)));
        }
        let noted = std::mem::replace(&mut self.symbols_noted, self.symbols_in_types.len());
        if noted < self.symbols_noted {
            let symbols: Vec<_> =
                self.symbols_in_types[noted..].iter().map(|&symbol| symbol.into()).collect();
            entries.push((mentioned_key(), Attr::list(&symbols)));
        }
        entries
            .extend(written.attributes.iter().map(|&(name, value)| (discardable_key(name), value)));
        Attributes::new(&entries)
    }

    #[inline]
    fn define_results(&mut self, op: Op, names: &[(ValueName<'a>, u32)]) -> Result<()> {
        let results = self.builder.results(op);
        let named: usize = names.iter().map(|&(_, count)| count as usize).sum();
        if named != results.len() && named > 0 {
            return Err(self.op_error(format_args!(
                "has {}, but the text names {named}",
                counted(results.len(), "result")
            )));
        }
        let mut next = 0;
        for &(name, count) in names {
            self.define(name, results.get(next), count)?;
            next += count as usize;
        }
        Ok(())
    }
}
