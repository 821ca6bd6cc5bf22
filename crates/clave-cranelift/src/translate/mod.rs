//! Translates a [legalized](crate::legalize) function to Cranelift's IR, one operation at a time.
//!
//! Each value becomes a list of [parts](crate::parts). Constants and the addresses of slots are
//! made anew at each use, since that is cheaper than a register that keeps them.

mod arithmetic;
mod calls;
mod casts;
mod constants;
mod control;
mod division;
mod exceptions;
mod frame;
mod intrinsics;
mod layout;
mod memory;
mod passing;
mod slots;
mod switch;
mod variadic;
mod vectors;

use clave_ir::{
    Block, Body, Cfg, DataLayout, Declarations, Definition, DominatorTree, Op, Opcode, Shape,
    Symbol, Trace, Type, Value,
};
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::entity::{EntityRef, SecondaryMap};
use cranelift_codegen::ir::{self, InsertBuilder};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(crate) use self::constants::THREAD_LOCAL_ADDRESS;
pub(crate) use self::exceptions::{Clause, Exceptions};
use self::frame::Frame;
pub(crate) use self::frame::is_fixed_slot;
use self::layout::Layout;
pub(crate) use self::memory::{ATOMIC_UPDATES, update_word};
use crate::convention::Convention;
use crate::parts::{self, Parts};
use crate::stubs::Stub;
use crate::unsupported::{Result, refuse};
use crate::{Machine, Options};

/// The parts of one value.
type Values = SmallVec<[ir::Value; 2]>;

/// What one of Cranelift's external names stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum External {
    /// The symbol at this index.
    Symbol(u32),
    Stub(Stub),
}

/// All that decides a function's code beside Cranelift's IR.
#[derive(Default, Hash)]
pub(crate) struct Outline {
    /// The meaning of each external name.
    pub externals: Vec<External>,
    pub symbol_count: u32,
    pub exceptions: Exceptions,
}

/// A function in Cranelift's IR names its symbols only by their index.
pub(crate) struct Translation {
    pub outline: Outline,
    pub symbols: Vec<Symbol>,
}

/// The function to translate.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub symbol: Symbol,
    pub body: &'a Body,
    /// Leads from the body to the one before legalization, if that has changed it.
    pub trace: Option<&'a Trace>,
    pub declarations: &'a dyn Declarations,
    pub options: Options,
}

/// Fills the empty `function` with the translation of `source`.
pub(crate) fn translate(source: Source<'_>, function: &mut ir::Function) -> Result<Translation> {
    let body = source.body;
    let dominators = DominatorTree::new(Cfg::new(body));
    let own = calls::own_convention(source)?;
    let mut translator = Translator {
        source,
        body,
        machine: source.options.machine,
        layout: source.declarations.layout(),
        own: &own,
        order: Layout::new(body, &dominators, source.declarations),
        cursor: FuncCursor::new(function),
        blocks: SecondaryMap::new(),
        values: vec![Held::default(); body.value_count()],
        pool: Vec::with_capacity(body.value_count()),
        frame: Frame::default(),
        outline: Outline::default(),
        symbols: Vec::new(),
        symbol_indices: FxHashMap::default(),
        names: FxHashMap::default(),
        addresses: FxHashMap::default(),
        signatures: FxHashMap::default(),
    };
    let blocks = dominators.reverse_postorder();
    translator.enter(&dominators)?;
    for &block in blocks {
        translator.block(block)?;
    }
    translator.finish_frame();
    translator.outline.symbol_count = translator.symbols.len() as u32;
    Ok(Translation { outline: translator.outline, symbols: translator.symbols })
}

/// Where the parts of a value stand in the pool.
#[derive(Clone, Copy, Default)]
struct Held {
    start: u32,
    length: u32,
}

struct Translator<'a> {
    source: Source<'a>,
    body: &'a Body,
    machine: Machine,
    layout: DataLayout,
    /// The convention of the function itself.
    own: &'a Convention,
    order: Layout,
    cursor: FuncCursor<'a>,
    blocks: SecondaryMap<Block, Option<ir::Block>>,
    values: Vec<Held>,
    pool: Vec<ir::Value>,
    frame: Frame,
    outline: Outline,
    symbols: Vec<Symbol>,
    symbol_indices: FxHashMap<Symbol, u32>,
    names: FxHashMap<External, ir::ExternalName>,
    addresses: FxHashMap<Symbol, constants::Address>,
    signatures: FxHashMap<ir::Signature, ir::SigRef>,
}

impl<'a> Translator<'a> {
    fn block(&mut self, block: Block) -> Result<()> {
        if !self.body.is_entry(block) {
            let target = self.block_for(block)?;
            self.start(target, self.order.is_cold(block));
        }
        for op in self.body.ops(block) {
            let origin = match self.source.trace {
                Some(trace) => trace.ops[op].handle(),
                None => Some(op),
            };
            let location = origin.map(|origin: Op| ir::SourceLoc::new(origin.as_u32()));
            self.cursor.set_srcloc(location.unwrap_or_default());
            self.op(op).map_err(|unsupported| unsupported.at(origin))?;
        }
        Ok(())
    }

    fn op(&mut self, op: Op) -> Result<()> {
        let body = self.body;
        let operator = body.operator(op);
        let values = match operator.opcode {
            Opcode::Alloca => return self.alloca(op),
            Opcode::Store => return self.store(op),
            Opcode::Fence => return self.fence(op),
            Opcode::Call | Opcode::Invoke => return self.call(op),
            Opcode::Return => return self.leave(op),
            Opcode::Jump | Opcode::Branch | Opcode::Unreachable => return self.branch(op),
            Opcode::Switch | Opcode::IndirectBranch => return self.switch(op),
            Opcode::Resume => return self.resume(op),
            Opcode::LandingPad => self.landing_pad(op)?,
            Opcode::Load => self.load(op)?,
            Opcode::GetElementPtr => one(self.address(op)?),
            Opcode::AtomicRmw => one(self.atomic_update(op)?),
            Opcode::CompareExchange => self.compare_exchange(op)?,
            Opcode::VaArg => self.next_argument(op)?,
            Opcode::Select => self.select(op)?,
            Opcode::Freeze | Opcode::Constant => self.get(body.operands(op)[0])?,
            Opcode::ExtractValue | Opcode::InsertValue => self.member(op)?,
            Opcode::ExtractElement => self.extract_lane(op)?,
            Opcode::InsertElement => self.insert_lane(op)?,
            Opcode::ShuffleVector => self.shuffle(op)?,
            opcode => match opcode.info().shape {
                _ if matches!(opcode, Opcode::Dialect(_)) => return unknown(opcode),
                Shape::Int(_) | Shape::Float(_) => self.arithmetic(op)?,
                Shape::Compare => self.compare(op)?,
                Shape::Cast => self.cast(op)?,
                Shape::Special => return unknown(opcode),
            },
        };
        self.define(body.result(op), &values);
        Ok(())
    }

    fn ins(&mut self) -> InsertBuilder<'_, &mut FuncCursor<'a>> {
        self.cursor.ins()
    }

    fn dfg(&mut self) -> &mut ir::DataFlowGraph {
        &mut self.cursor.func.dfg
    }

    /// The type of one of Cranelift's values.
    fn type_of(&self, value: ir::Value) -> ir::Type {
        self.cursor.func.dfg.value_type(value)
    }

    fn result_type(&self, op: Op) -> Type {
        self.body.type_of(self.body.result(op))
    }

    fn parts(&self, ty: Type) -> Result<Parts> {
        parts::parts(ty, self.layout)
    }

    fn define(&mut self, value: Value, parts: &[ir::Value]) {
        self.values[value.index()] =
            Held { start: self.pool.len() as u32, length: parts.len() as u32 };
        self.pool.extend_from_slice(parts);
    }

    /// The parts of `value`.
    fn get(&mut self, value: Value) -> Result<Values> {
        let Held { start, length } = self.values[value.index()];
        if length > 0 {
            return Ok(Values::from_slice(&self.pool[start as usize..][..length as usize]));
        }
        match self.body.definition(value) {
            Definition::Constant(index) => self.constant(&self.body.constants()[index as usize]),
            _ => Ok(self.slot_address(value).into_iter().collect()),
        }
    }

    /// The one part of the scalar `value`.
    fn scalar(&mut self, value: Value) -> Result<ir::Value> {
        match self.get(value)?[..] {
            [part] => Ok(part),
            _ => refuse(format!("this operation on `{:?}`", self.body.type_of(value))),
        }
    }

    /// The block that stands for `block`. Its arguments are defined on the first call.
    fn block_for(&mut self, block: Block) -> Result<ir::Block> {
        if let Some(known) = self.blocks[block] {
            return Ok(known);
        }
        let new = self.dfg().make_block();
        self.blocks[block] = Some(new);
        for &argument in self.body.arguments(block) {
            let mut values = Values::new();
            for part in self.parts(self.body.type_of(argument))? {
                values.push(self.dfg().append_block_param(new, part.ty));
            }
            self.define(argument, &values);
        }
        if self.body.first_op(block).is_some_and(|op| self.body.opcode(op) == Opcode::LandingPad) {
            self.add_exception_parameters(new);
        }
        Ok(new)
    }

    /// Goes on in the new `block`.
    fn start(&mut self, block: ir::Block, is_cold: bool) {
        self.cursor.func.layout.append_block(block);
        if is_cold {
            self.cursor.func.layout.set_cold(block);
        }
        self.cursor.goto_bottom(block);
    }

    fn is_in_cold_block(&self) -> bool {
        self.cursor.current_block().is_some_and(|block| self.cursor.func.layout.is_cold(block))
    }

    fn symbol_index(&mut self, symbol: Symbol) -> u32 {
        let next = self.symbols.len() as u32;
        let index = *self.symbol_indices.entry(symbol).or_insert(next);
        if index == next {
            self.symbols.push(symbol);
        }
        index
    }

    fn name(&mut self, external: External) -> ir::ExternalName {
        if let Some(known) = self.names.get(&external) {
            return known.clone();
        }
        let user = ir::UserExternalName::new(0, self.outline.externals.len() as u32);
        let name = ir::ExternalName::user(self.cursor.func.declare_imported_user_function(user));
        self.outline.externals.push(external);
        self.names.insert(external, name.clone());
        name
    }
}

fn one(value: ir::Value) -> Values {
    Values::from_slice(&[value])
}

fn unknown<T>(opcode: Opcode) -> Result<T> {
    let word = opcode.info().llvm;
    if word.is_empty() {
        refuse(format!("`{}`", opcode.name()))
    } else {
        refuse(format!("`{word}`"))
    }
}
