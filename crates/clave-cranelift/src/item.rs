//! What each kind of item is compiled to.

use std::sync::Arc;

use clave_ir::machine::{CodeContext, CodeGenerator, MachineCode, ProgramItem};
use clave_ir::{Body, Constant, Declaration, Op, Opcode, Symbol, key, name};

use crate::data::{Data, Evaluator};
use crate::function::{self, Function, label_number};
use crate::unsupported::{Result, refuse, refuse_module};
use crate::{Machine, machine};

/// The largest variable that an object may have. Beyond it, code may be out of reach of data.
const LARGEST_VARIABLE: u64 = 1 << 30;

/// The code generator.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Cranelift {
    /// Makes code for [objects](crate::write_object).
    ForObjects,
    /// Makes code for an [`Image`](crate::Image). It uses all that this processor has.
    ForThisProcess,
}

/// The choices that decide the code of an item.
#[derive(Clone, Copy)]
pub(crate) struct Options {
    pub machine: Machine,
    /// Whether the code is loaded into this process, where all definitions are Cranelift's.
    pub runs_here: bool,
}

impl CodeGenerator for Cranelift {
    fn compile(
        &self,
        symbol: Symbol,
        body: &Body,
        context: &dyn CodeContext,
    ) -> Result<MachineCode> {
        let target = context.declarations().target();
        let runs_here = *self == Self::ForThisProcess;
        let machine = match Machine::of(target) {
            Some(machine) if target.is_host() || !runs_here => machine,
            _ => return refuse_module(format!("code for the target `{target}`")),
        };
        let compiled = compile(symbol, body, context, Options { machine, runs_here })?;
        let mut code = MachineCode { content: Arc::new(()), key: None, ops: Vec::new() };
        if let Compiled::Function(function) = &compiled {
            code.key = Some(function.key);
            code.ops = function.code.marks.iter().map(|mark| Op::from_u32(mark.op)).collect();
        }
        Ok(MachineCode { content: Arc::new(compiled), ..code })
    }
}

/// A compiled item.
#[derive(Clone, PartialEq, Eq, Debug)]
pub(crate) enum Compiled {
    /// Nothing, since it only says something to the optimizer.
    Nothing,
    /// A function.
    Function(Function),
    /// A variable.
    Variable(Data),
    /// Another name for the address `offset` bytes after `target`.
    Alias {
        /// What it points into.
        target: Symbol,
        /// How far.
        offset: i64,
    },
    /// A function that this resolver picks when the program is loaded.
    Indirect(Symbol),
    /// Functions that run before or after `main`.
    Hooks(Vec<Hook>),
    /// The symbols that a linker must keep, although nothing may use them.
    Retained(Vec<Symbol>),
}

/// A function that runs before or after `main`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Hook {
    pub runs_before: bool,
    pub priority: u32,
    pub function: Symbol,
    /// The variable without which the hook is not needed.
    pub key: Option<Symbol>,
}

impl Compiled {
    /// What this back end has made of `item`.
    pub fn of<'a>(item: &ProgramItem<'a>) -> &'a Self {
        item.code.and_then(|code| code.content.downcast_ref()).unwrap_or(&Self::Nothing)
    }

    /// The symbols whose addresses it needs. One may appear more than once.
    pub fn symbols(&self) -> Vec<Symbol> {
        match self {
            Self::Nothing | Self::Retained(_) => Vec::new(),
            Self::Function(function) => function.symbols.clone(),
            Self::Variable(data) => data.symbols.clone(),
            Self::Alias { target, .. } | Self::Indirect(target) => vec![*target],
            Self::Hooks(hooks) => hooks.iter().map(|hook| hook.function).collect(),
        }
    }
}

fn compile(
    symbol: Symbol,
    body: &Body,
    context: &dyn CodeContext,
    options: Options,
) -> Result<Compiled> {
    let header = Declaration::of(body);
    let layout = context.declarations().layout();
    if !machine::fits(layout) {
        return refuse_module("a data layout that is not the machine's");
    }
    if header.operator.attributes.has(key::ADDRESS_SPACE) {
        return refuse("a symbol in another address space");
    }
    if header.operator.opcode == Opcode::Function {
        return function::compile(symbol, body, context, options).map(Compiled::Function);
    }
    let initializer = body.operands(body.root()).first().and_then(|&value| body.as_constant(value));
    let Some(initializer) = initializer else {
        return refuse(format!("`{}`", header.operator.opcode.name()));
    };
    let labels = |function, label| Ok(label_number(&context.labels(function), label));
    let evaluator = Evaluator { layout, labels: &labels };
    match (header.operator.opcode, symbol.external_name()) {
        (Opcode::Global, Some(b"llvm.global_ctors")) => hooks(initializer, true),
        (Opcode::Global, Some(b"llvm.global_dtors")) => hooks(initializer, false),
        (Opcode::Global, Some(b"llvm.used")) if !options.runs_here => {
            let members = (0..).map_while(|index| initializer.member(index));
            let symbols = members.filter_map(|member| evaluator.sum(&member).ok()?.added);
            Ok(Compiled::Retained(symbols.collect()))
        }
        (Opcode::Global, _) if !options.runs_here && is_far(header, layout) => {
            refuse("a variable that needs a large code model")
        }
        (Opcode::Global, _) => variable(symbol, header, initializer, evaluator),
        (opcode, _) => {
            let sum = evaluator.sum(initializer)?;
            match (opcode, sum.added, sum.subtracted) {
                (Opcode::Alias, Some(target), None) => {
                    Ok(Compiled::Alias { target, offset: sum.offset })
                }
                (Opcode::IndirectFunction, Some(resolver), None) => {
                    Ok(Compiled::Indirect(resolver))
                }
                _ => refuse("an alias of what is no place in a symbol"),
            }
        }
    }
}

fn variable(
    symbol: Symbol,
    header: Declaration,
    initializer: &Constant,
    evaluator: Evaluator<'_>,
) -> Result<Compiled> {
    let attributes = header.operator.attributes;
    let section = attributes.get(key::SECTION).and_then(|section| section.as_name());
    let is_list = matches!(symbol.external_name(), Some(b"llvm.used" | b"llvm.compiler.used"));
    if is_list || section == Some(name!("llvm.metadata")) {
        return Ok(Compiled::Nothing);
    }
    let mut data = evaluator.data(initializer, symbol)?;
    let layout = evaluator.layout;
    let bytes = |align: Option<clave_ir::Align>| align.map_or(1, |align| align.bytes());
    data.align = match header.operator.align {
        // Padding would break a section that is read as an array.
        Some(stated) if section.is_some() => stated.bytes(),
        Some(stated) => stated.bytes().max(bytes(layout.align(initializer.ty))),
        None if data.size > 16 => bytes(layout.preferred_align(initializer.ty)).max(16),
        None => bytes(layout.preferred_align(initializer.ty)),
    };
    Ok(Compiled::Variable(data))
}

fn is_far(header: Declaration, layout: clave_ir::DataLayout) -> bool {
    let size = layout.allocation_size(header.operator.subject);
    header.operator.attributes.has(name!("$code_model")) || size > Some(LARGEST_VARIABLE)
}

fn hooks(list: &Constant, runs_before: bool) -> Result<Compiled> {
    let mut hooks = Vec::new();
    for entry in (0..).map_while(|index| list.member(index)) {
        let [priority, function, key] = [0, 1, 2].map(|index| entry.member(index));
        if function.as_ref().is_none_or(Constant::is_zero) {
            break;
        }
        let priority = priority.and_then(|priority| priority.as_int()?.to_u64());
        let (Some(priority), Some(function)) =
            (priority, function.and_then(|function| function.as_symbol()))
        else {
            return refuse("a constructor or destructor that is no function");
        };
        let key = key.and_then(|key| key.as_symbol());
        hooks.push(Hook { runs_before, priority: priority.min(65535) as u32, function, key });
    }
    Ok(Compiled::Hooks(hooks))
}
