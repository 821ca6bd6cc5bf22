//! Invokes, landing pads and resumes, for personalities that read the Itanium ABI's tables.

use clave_ir::{Attr, Constant, Flags, Op, Type, key};
use cranelift_codegen::ir::{
    self, BlockArg, ExceptionTableData, ExceptionTableItem, ExceptionTag, InstBuilder, types,
};

use super::calls::{Callee, MachineCall};
use super::intrinsics::TRAP;
use super::{Translator, Values};
use crate::unsupported::{Result, refuse};

/// What the exception table of a function must say.
#[derive(Default, Hash)]
pub(crate) struct Exceptions {
    /// The index of the personality routine's symbol, if any call is an invoke.
    pub personality: Option<u32>,
    /// The clauses for each tag that a call may have.
    pub actions: Vec<Vec<Clause>>,
    /// The symbol of each type that is caught. The first has the number 1, and `None` catches all.
    pub types: Vec<Option<u32>>,
}

/// A reason to enter a landing pad.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Clause {
    /// The exception has the type with this number.
    Catch(u32),
    /// The exception has none of these types.
    Filter(Vec<u32>),
    /// Any exception passes.
    Cleanup,
}

impl Translator<'_> {
    /// A landing pad gets the exception and its selector after its arguments.
    pub(super) fn add_exception_parameters(&mut self, block: ir::Block) {
        self.dfg().append_block_param(block, types::I64);
        self.dfg().append_block_param(block, types::I64);
    }

    pub(super) fn landing_pad(&mut self, op: Op) -> Result<Values> {
        if self.result_type(op) != Type::structure(&[Type::PTR, Type::I32]) {
            return refuse("a landing pad that does not give a pointer and an `i32`");
        }
        let block = self.cursor.func.layout.last_block().expect("the pad's block has been started");
        let &[.., exception, selector] = self.dfg().block_params(block) else {
            return refuse("a landing pad that does not start its block");
        };
        Ok(Values::from_slice(&[exception, self.resize(selector, types::I32)]))
    }

    /// Makes the call, and goes on where it has returned.
    pub(super) fn invoke(&mut self, op: Op, call: MachineCall) -> Result<Values> {
        let unwind = self.body.edges(op).get(1);
        let pad = self.body.first_op(self.body.edge_target(unwind));
        let tag = self.tag_of(pad.expect("a block has a terminator"))?;
        let is_cold = self.is_in_cold_block();

        let returned = self.dfg().make_block();
        let results = call.signature.returns.iter();
        let values: Values = results
            .map(|result| self.dfg().append_block_param(returned, result.value_type))
            .collect();
        let results: Vec<_> = (0..values.len() as u32).map(BlockArg::TryCallRet).collect();
        let normal = self.dfg().block_call(returned, &results);

        let (target, mut arguments) = self.destination(unwind)?;
        arguments.extend([BlockArg::TryCallExn(0), BlockArg::TryCallExn(1)]);
        let handler = ExceptionTableItem::Tag(tag, self.dfg().block_call(target, &arguments));
        let signature = self.signature(call.signature);
        let table = ExceptionTableData::new(signature, normal, [handler]);
        let table = self.dfg().exception_tables.push(table);
        match call.callee {
            Callee::Direct(external) => {
                let function = self.function(external, signature);
                self.ins().try_call(function, &call.arguments, table)
            }
            Callee::Indirect(address) => {
                self.ins().try_call_indirect(address, &call.arguments, table)
            }
        };
        self.start(returned, is_cold);
        Ok(values)
    }

    fn tag_of(&mut self, pad: Op) -> Result<ExceptionTag> {
        let body = self.body;
        let personality = body.operator(body.root()).attributes.get(key::PERSONALITY);
        let personality = personality.and_then(Attr::as_constant).and_then(Constant::as_symbol);
        let (Some(personality), clave_ir::Opcode::LandingPad) = (personality, body.opcode(pad))
        else {
            return refuse("exception handling with funclets");
        };
        self.outline.exceptions.personality = Some(self.symbol_index(personality));
        let mut clauses = Vec::new();
        for &clause in body.operands(pad) {
            let constant = body.as_constant(clause);
            let Some(list) = constant.filter(|constant| constant.ty.is_aggregate()) else {
                clauses.push(Clause::Catch(self.type_number(constant)?));
                continue;
            };
            let mut allowed = Vec::new();
            for member in (0..).map_while(|index| list.member(index)) {
                allowed.push(self.type_number(Some(&member))?);
            }
            clauses.push(Clause::Filter(allowed));
        }
        if body.operator(pad).flags.contains(Flags::CLEANUP) && !clauses.is_empty() {
            clauses.push(Clause::Cleanup);
        }
        Ok(ExceptionTag::from_u32(position_or_push(&mut self.outline.exceptions.actions, clauses)))
    }

    /// The selector that a landing pad gets for an exception of this type.
    pub(super) fn type_number(&mut self, type_info: Option<&Constant>) -> Result<u32> {
        let symbol = match (type_info, type_info.and_then(Constant::as_symbol)) {
            (_, Some(symbol)) => Some(self.symbol_index(symbol)),
            (Some(constant), None) if constant.is_zero() => None,
            _ => return refuse("a type of exception that is no symbol"),
        };
        Ok(position_or_push(&mut self.outline.exceptions.types, symbol) + 1)
    }

    pub(super) fn resume(&mut self, op: Op) -> Result<()> {
        let exception = self.get(self.body.operands(op)[0])?;
        self.call_library("_Unwind_Resume", &exception[..exception.len().min(1)], &[]);
        self.ins().trap(TRAP);
        Ok(())
    }
}

fn position_or_push<T: PartialEq>(list: &mut Vec<T>, item: T) -> u32 {
    let position = list.iter().position(|other| *other == item).unwrap_or(list.len());
    if position == list.len() {
        list.push(item);
    }
    position as u32
}
