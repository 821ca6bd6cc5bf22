//! Builds the body of a function from its block.

mod calls;
mod instructions;
mod memory;
mod metadata;
mod scan;
mod values;

use clave_ir::{Block, Span, Type};
pub(super) use metadata::location;
pub(super) use scan::{Code, Scan, labels};
use scan::{Instruction, is_terminator};

use super::Module;
use super::constants::Constants;
use super::nodes::Numbering;
use super::symbols::{self, Global};
use crate::bitcode::codes::function::{BUNDLE, PHI};
use crate::bitcode::damaged;
use crate::draft::Draft;
use crate::syntax::{Parse, code, fault};
use crate::tables::FileTables;

struct Reader<'a> {
    module: &'a Module,
    tables: &'a FileTables,
    scan: &'a Scan,
    numbering: Numbering,
    draft: &'a mut Draft,
    constants: Constants<'a>,
    locals: values::Locals,
}

pub(super) fn read(
    draft: &mut Draft,
    piece: &[u8],
    global: &Global,
    code: Code,
    module: &Module,
    tables: &FileTables,
) -> Parse<()> {
    let root = draft.builder.root();
    let (operator, _) = symbols::root(global, module)?;
    draft.builder.set_operator(root, operator);
    let scan = Scan::of(piece, code, module)?;
    let numbering = module.nodes.numbering(code.segment);
    draft.entries.extend_from_slice(operator.attributes.entries());
    symbols::attach(draft, scan.operands(scan.attachments).0, numbering, module, tables)?;
    draft.set_root(operator);

    let parameters = global.subject.parameters();
    let own = &scan.constants.entries;
    draft.reserve(scan.instructions.len() + scan.extras.len() + parameters.len() + own.len() + 1);
    let first_own = (module.value_count() + parameters.len()) as u64;
    let constants = Constants::with_own(module, own, first_own);
    let locals = values::Locals::new(module, &scan, parameters.len());
    let mut reader = Reader { module, tables, scan: &scan, numbering, draft, constants, locals };
    reader.code(parameters)?;
    reader.resolve_forward_uses()?;
    reader.label_blocks(global)?;
    reader.draft.connect_phis()
}

impl Reader<'_> {
    fn code(&mut self, parameters: &[Type]) -> Parse<()> {
        let root = self.draft.builder.root();
        let region = self.draft.builder.add_regions(root, 1).get(0);
        let entry = self.block(0)?;
        for &ty in parameters {
            let value = self.draft.builder.add_argument(entry, ty);
            self.define(value, ty)?;
        }
        self.declare_constants();
        let scan = self.scan;
        let mut open = None;
        let mut blocks = 0;
        let mut extras = 0;
        for (index, instruction) in scan.instructions.iter().enumerate() {
            self.draft.site.span = Span::new(index + 1, index + 2);
            let block = match open {
                Some(block) => block,
                None => {
                    let block = self.define_block(blocks)?;
                    self.draft.builder.append_block(region, block);
                    blocks += 1;
                    block
                }
            };
            let own = &scan.extras[extras..instruction.extras_end as usize];
            extras += own.len();
            self.statement(block, instruction, own)?;
            open = if is_terminator(instruction.code) { None } else { Some(block) };
        }
        if open.is_some() || blocks != scan.block_count {
            return Err(damaged("a block has no terminator"));
        }
        Ok(())
    }

    /// An instruction with its bundles and debug records, which are its `extras`.
    #[inline]
    fn statement(
        &mut self,
        block: Block,
        instruction: &Instruction,
        extras: &[(u32, Span)],
    ) -> Parse<()> {
        let span = self.draft.site.span;
        let (bundles, records) = extras.split_at(extras.partition_point(|extra| extra.0 == BUNDLE));
        if !records.is_empty() {
            self.records(instruction, records)?;
        }
        self.draft.begin(span);
        let mut operands = self.scan.operands(instruction.operands);
        if instruction.code == PHI {
            let (ty, flags) = self.phi(&mut operands)?;
            self.attachments(instruction)?;
            let value = self.draft.phi(block, ty, flags)?;
            return self.define(value, ty);
        }
        let Some((operator, result)) = self.instruction(instruction, &mut operands, bundles)?
        else {
            return Ok(());
        };
        if !operands.is_empty() {
            return Err(damaged("an instruction has too many operands"));
        }
        self.attachments(instruction)?;
        match self.draft.instruction(block, operator, result) {
            Some(value) => self.define(value, result),
            None => Ok(()),
        }
    }

    /// An error in the types of the current instruction.
    #[cold]
    fn ill_typed(&self, message: impl Into<String>) -> Box<clave_ir::Diagnostic> {
        fault(code::TYPE, self.draft.site.span, message)
    }
}
