//! A function's header, and the order of its blocks and instructions.

use clave_ir::format::{Binding, Key};
use clave_ir::{
    Align, Attr, Attributes, Block, Opcode, Operator, Region, Span, Traits, Type, Value, key, name,
};
use smallvec::SmallVec;

use super::Reader;
use super::locals::Local;
use crate::attributes::{self, PARAMETER, RESULT};
use crate::keys;
use crate::parse::{Parser, key_of, space};
use crate::syntax::{Identifier, Parse, code, fault};

struct Parameter<'a> {
    ty: Type,
    name: Option<Local<'a>>,
    span: Span,
}

impl<'a> Reader<'a> {
    pub(super) fn function(&mut self) -> Parse<()> {
        self.begin();
        let is_defined = self.input.token() == b"define";
        while !is_defined && self.input.peek() == b'!' {
            self.symbol_attachment()?;
        }
        let (mut operator, name, parameters) = self.prototype()?;
        self.draft.builder.set_operator(self.draft.builder.root(), operator);
        self.function_properties(&mut operator, &name)?;
        while is_defined && self.input.peek() == b'!' {
            self.symbol_attachment()?;
        }
        self.end();
        self.draft.set_root(operator);
        let region = self.draft.builder.add_regions(self.draft.builder.root(), 1).get(0);
        if is_defined {
            return self.code(region, &name, parameters);
        }
        for parameter in parameters {
            self.declare_parameter(parameter.name, parameter.span)?;
        }
        Ok(())
    }

    /// From the linkage to the end of the parameters.
    fn prototype(&mut self) -> Parse<(Operator, Identifier<'a>, Vec<Parameter<'a>>)> {
        self.input.linkage(&mut self.draft.entries);
        self.convention_and_result_attributes()?;
        let start = self.input.at;
        let result = self.input.type_or_void()?;
        let result_span = self.input.since(start);
        let name = self.input.identifier(b'@')?;
        let mut parameters = Vec::new();
        let mut attributes = SmallVec::<[_; 8]>::new();
        let mut variadic = false;
        self.input.expect(b'(')?;
        self.input.list(b')', |input| {
            if variadic {
                return Err(input.expected("`)` after `...`"));
            }
            variadic = input.eat_ellipsis();
            if !variadic {
                let start = input.at;
                let ty = input.parameter_type()?;
                attributes.push(input.value_attributes(PARAMETER)?);
                let name = if input.peek() == b'%' { Some(Local::read(input)?) } else { None };
                parameters.push(Parameter { ty, name, span: input.since(start) });
            }
            Ok(())
        })?;
        self.argument_attributes(&attributes);
        let types: SmallVec<[_; 8]> = parameters.iter().map(|parameter| parameter.ty).collect();
        let signature = Parser::function_type(result, result_span, &types, variadic)?;
        Ok((Operator::new(Opcode::Function).with_subject(signature), name, parameters))
    }

    #[inline]
    pub(super) fn convention_and_result_attributes(&mut self) -> Parse<()> {
        let convention = self.input.convention()?;
        self.draft.entry(key::CONVENTION, convention);
        let list = attributes::list(&[self.input.value_attributes(RESULT)?]);
        self.draft.entry(key::RESULT_ATTRIBUTES, list);
        Ok(())
    }

    #[inline]
    pub(super) fn argument_attributes(&mut self, each: &[Attributes]) {
        self.draft.entry(key::ARGUMENT_ATTRIBUTES, attributes::list(each));
    }

    fn function_properties(&mut self, operator: &mut Operator, name: &Identifier<'_>) -> Parse<()> {
        self.input.unnamed_address(&mut self.draft.entries);
        let space = self.code_address_space()?;
        self.address_space_entry(space);
        let mut attributes = self.input.function_attributes()?;
        if let Some(align) = attributes.get(name!("align")) {
            operator.align = align.as_int().and_then(|bytes| Align::new(bytes as u64));
            attributes = attributes.without(name!("align"));
        }
        self.function_attributes_entry(attributes);
        for (word, key) in [("section", key::SECTION), ("partition", keys::partition())] {
            if self.input.eat_word(word) {
                self.string_entry(key)?;
            }
        }
        if self.input.eat_word("comdat") {
            self.comdat(name)?;
        }
        if self.input.eat_word("align") {
            let has_parentheses = self.input.peek() == b'(';
            let align = if has_parentheses {
                self.input.parenthesized(Parser::alignment)
            } else {
                self.input.alignment()
            };
            operator.align = Some(align?);
        }
        if self.input.eat_word("prefalign") {
            let align = self.input.parenthesized(Parser::alignment)?;
            self.draft.entries.push((keys::preferred_align(), Attr::int(align.bytes() as i64)));
        }
        if self.input.eat_word("gc") {
            self.string_entry(key::GARBAGE_COLLECTOR)?;
        }
        for (word, key) in [
            ("prefix", keys::prefix()),
            ("prologue", keys::prologue()),
            ("personality", key::PERSONALITY),
        ] {
            if self.input.eat_word(word) {
                self.draft.entries.push((key, Attr::from(&self.input.typed_constant()?)));
            }
        }
        Ok(())
    }

    /// The address space of a function or callee: the one that is written, or else the target's own
    /// for code.
    #[inline]
    pub(super) fn code_address_space(&mut self) -> Parse<u32> {
        Ok(self.input.address_space()?.unwrap_or_else(|| self.input.layout().default_space(b'P')))
    }

    fn code(
        &mut self,
        region: Region,
        name: &Identifier<'_>,
        parameters: Vec<Parameter<'a>>,
    ) -> Parse<()> {
        if !self.input.eat(b'{') {
            return Err(self.input.expected_among("`{`", crate::syntax::words::attributes()));
        }
        self.draft.reserve(indented_lines(self.input.rest()) + parameters.len() + 2);
        let mut block = self.draft.builder.append_new_block(region);
        for parameter in parameters {
            let value = self.draft.builder.add_argument(block, parameter.ty);
            self.define_value(parameter.name, parameter.span, value)?;
        }
        self.define_block(Some(block))?;
        loop {
            self.instructions(block)?;
            if self.input.peek() == b'}' || self.input.is_done() || self.is_use_order() {
                break;
            }
            block = self.define_block(None)?;
            self.draft.builder.append_block(region, block);
        }
        while self.is_use_order() {
            self.input.token();
            self.input.skip_operand();
            self.input.use_order()?;
        }
        self.input.expect(b'}')?;
        self.resolve_locals();
        if let Some(Binding::Attr(labels)) =
            self.input.lookup(Key { space: space::LABELS, ..key_of(name) })
        {
            for label in labels.items().iter().filter_map(|label| label.as_name()) {
                self.label(label, name.span);
            }
        }
        if !self.draft.diagnostics.is_empty() {
            return Ok(());
        }
        self.draft.connect_phis()
    }

    fn is_use_order(&self) -> bool {
        self.input.peek() == b'u' && self.input.peek_name() == b"uselistorder"
    }

    /// The instructions of `block`, up to and including its terminator.
    fn instructions(&mut self, block: Block) -> Parse<()> {
        loop {
            self.begin();
            let name = match self.input.peek() {
                b'%' => {
                    let name = Local::read(&mut self.input)?;
                    self.input.expect(b'=')?;
                    Some(name)
                }
                b'#' => {
                    self.record()?;
                    continue;
                }
                _ => None,
            };
            if self.input.eat_word("phi") {
                let value = self.phi(block)?;
                self.name_result(name, Some(value))?;
                continue;
            }
            let Some((operator, result)) = self.instruction()? else { continue };
            self.instruction_attachments()?;
            self.end();
            let value = self.draft.instruction(block, operator, result);
            self.name_result(name, value)?;
            if operator.opcode.is(Traits::TERMINATOR) {
                return Ok(());
            }
        }
    }

    #[inline]
    fn name_result(&mut self, name: Option<Local<'a>>, value: Option<Value>) -> Parse<()> {
        match (value, name) {
            (Some(value), name) => self.define_value(name, self.draft.site.span, value),
            (None, Some(name)) => {
                Err(fault(code::TYPE, name.span, "this instruction has no result to name"))
            }
            (None, None) => Ok(()),
        }
    }
}

/// About how many instructions `code` has, if it is laid out as LLVM does. The chunks let the count
/// use byte lanes.
fn indented_lines(code: &[u8]) -> usize {
    let count = |(chunk, next): (&[u8], &[u8])| {
        chunk
            .iter()
            .zip(next)
            .fold(0u8, |count, (&byte, &next)| count + u8::from((byte == b'\n') & (next == b' ')))
    };
    code.chunks(256)
        .zip(code.get(1..).unwrap_or_default().chunks(256))
        .map(count)
        .map(usize::from)
        .sum()
}
