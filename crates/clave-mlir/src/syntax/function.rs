//! The syntax that all functions share: `@name(%a: i32 {attributes}) -> i32 attributes {..} { body
//! }`.

use clave_ir::{Attr, Name, Type, name};

use super::{Property, Syntax, Takes, Written};
use crate::attributes::symbol_name_key;
use crate::{Argument, Parser, Printer, RegionStyle, Result, Types};

const VISIBILITIES: [&str; 3] = ["public", "private", "nested"];

pub(crate) const FUNCTION_PROPERTIES: [Property; 6] = [
    Property::required("sym_name", Takes::SymbolName),
    Property::required("function_type", Takes::Type).as_subject(),
    Property::optional("sym_visibility", Takes::String),
    Property::optional("arg_attrs", Takes::Dictionaries),
    Property::optional("res_attrs", Takes::Dictionaries),
    Property::optional("no_inline", Takes::Unit),
];

impl Syntax {
    /// The syntax of `func.func`, for any operation with
    /// [`Traits::FUNCTION`](clave_ir::Traits::FUNCTION).
    pub const FUNCTION: Self =
        Self::new("").properties(&FUNCTION_PROPERTIES).regions(1).custom(read, print);
}

fn read(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    parser.defined_symbol(written)?;
    let header = parser.function_header(written)?;
    if header.signature.is_variadic() {
        return Err(parser.op_error("cannot be variadic"));
    }
    written.set(name!("function_type"), header.signature);
    parser.function_body(written, &header)
}

fn print(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    written.take(name!("function_type"));
    printer.defined_symbol(written);
    printer.function_header(written);
    printer.function_body(written);
    true
}

/// The parameters and results of a function.
pub struct FunctionHeader<'a> {
    /// Their types.
    pub signature: Type,
    /// The parameters, if they have names.
    pub arguments: Vec<Argument<'a>>,
}

impl<'a> Parser<'a> {
    /// Reads `private @name` into the properties `sym_visibility` and `sym_name`.
    pub fn defined_symbol(&mut self, written: &mut Written) -> Result<()> {
        if let Some(index) = self.eat_one_of(&VISIBILITIES) {
            written.set(name!("sym_visibility"), Attr::string(VISIBILITIES[index]));
        }
        written.set(symbol_name_key(), Attr::string(self.symbol_name()?));
        Ok(())
    }

    /// Reads `(parameters) -> results`. Their attributes go into the properties `arg_attrs` and
    /// `res_attrs`.
    pub fn function_header(&mut self, written: &mut Written) -> Result<FunctionHeader<'a>> {
        let mut arguments = Vec::new();
        let mut parameters = Types::new();
        let mut attributes = Vec::new();
        let mut variadic = false;
        self.list("(", ")", |parser| {
            if variadic {
                return Err(parser.error_here("nothing can follow `...`"));
            }
            variadic = parser.eat("...");
            if variadic {
                return Ok(());
            }
            let is_named =
                if parameters.is_empty() { parser.peek() == b'%' } else { !arguments.is_empty() };
            let mut name = None;
            if is_named {
                name = Some(parser.value_name()?);
                parser.expect(":")?;
            }
            let ty = parser.ty()?;
            parameters.push(ty);
            attributes.push(parser.dictionary_attribute()?);
            if let Some(name) = name {
                arguments.push(parser.located(Argument::new(name, ty))?);
            } else if parser.is_at("loc") {
                parser.location()?;
            }
            Ok(())
        })?;
        set_dictionaries(written, name!("arg_attrs"), &attributes);
        let results = if self.eat("->") { self.attributed_results(written)? } else { Types::new() };
        let signature = Type::function(&parameters, &results, variadic);
        self.announce(written.operator.with_subject(signature));
        Ok(FunctionHeader { signature, arguments })
    }

    /// Reads one type, or `(type {attributes}, ..)` with the attributes going into `res_attrs`.
    pub(crate) fn attributed_results(&mut self, written: &mut Written) -> Result<Types> {
        if self.is_at("(") {
            self.attributed_types(written, name!("res_attrs"))
        } else {
            self.result_types()
        }
    }

    pub(crate) fn attributed_types(
        &mut self,
        written: &mut Written,
        property: Name,
    ) -> Result<Types> {
        let mut types = Types::new();
        let mut attributes = Vec::new();
        self.list("(", ")", |parser| {
            types.push(parser.ty()?);
            attributes.push(parser.dictionary_attribute()?);
            Ok(())
        })?;
        set_dictionaries(written, property, &attributes);
        Ok(types)
    }

    /// Reads a function's attributes and its region, which a declaration leaves out.
    pub fn function_body(
        &mut self,
        written: &mut Written,
        header: &FunctionHeader<'a>,
    ) -> Result<()> {
        self.keyword_dictionary(&mut written.attributes)?;
        let is_repeated =
            |entry: &&(Name, Attr)| [symbol_name_key(), name!("function_type")].contains(&entry.0);
        if let Some((name, _)) = written.attributes.iter().find(is_repeated) {
            return Err(self.op_error(format_args!("cannot repeat `{name}` among its attributes")));
        }
        let has_body = self.is_at("{") && !self.is_at("{-#");
        let blocks = if has_body { self.region(&header.arguments)? } else { Default::default() };
        if has_body && blocks.is_empty() {
            return Err(self
                .op_error("has an empty body")
                .help("a declaration has no braces")
                .into());
        }
        written.regions.push(blocks);
        Ok(())
    }
}

fn set_dictionaries(written: &mut Written, property: Name, dictionaries: &[Attr]) {
    if dictionaries.iter().any(|dictionary| !dictionary.entries().is_empty()) {
        written.set(property, Attr::list(dictionaries));
    }
}

/// Takes the dictionaries of `property` if they can be written beside `count` types.
pub(crate) fn take_dictionaries(
    written: &mut Written,
    property: Name,
    count: usize,
) -> &'static [Attr] {
    let dictionaries = written.get(property).map_or(&[][..], Attr::items);
    let fits = dictionaries.len() == count
        && dictionaries.iter().any(|dictionary| !dictionary.entries().is_empty());
    if fits { written.take(property).map_or(&[], Attr::items) } else { &[] }
}

impl Printer<'_> {
    /// Takes and prints what [`Parser::defined_symbol`] reads, after a space.
    pub fn defined_symbol(&mut self, written: &mut Written) {
        if let Some(visibility) = written.take(name!("sym_visibility")).and_then(Attr::as_name) {
            self.write_all([" ", &visibility.text()]);
        }
        if let Some(name) = written.take(symbol_name_key()) {
            self.write(" ");
            self.symbol_name(name);
        }
    }

    /// Prints what [`Parser::function_header`] reads, for the signature that is the operation's
    /// subject.
    pub fn function_header(&mut self, written: &mut Written) {
        let signature = written.operator.subject;
        let arguments = self.entry_arguments(&written.regions[0]);
        let attributes =
            take_dictionaries(written, name!("arg_attrs"), signature.parameters().len());
        self.list("(", signature.parameters().iter().enumerate(), "", |printer, (index, &ty)| {
            if let Some(&argument) = arguments.get(index) {
                printer.argument_name(argument);
                printer.write(": ");
            }
            printer.attributed_type(ty, attributes.get(index));
            if let Some(&argument) = arguments.get(index) {
                printer.argument_location(argument);
            }
        });
        if signature.is_variadic() {
            self.write(if signature.parameters().is_empty() { "..." } else { ", ..." });
        }
        self.write(")");
        if !signature.results().is_empty() {
            self.write(" -> ");
            self.attributed_results(written, signature.results());
        }
    }

    pub(crate) fn attributed_results(&mut self, written: &mut Written, results: &[Type]) {
        match take_dictionaries(written, name!("res_attrs"), results.len()) {
            [] => self.result_types(results),
            attributes => {
                self.list("(", results.iter().zip(attributes), ")", |printer, (&ty, own)| {
                    printer.attributed_type(ty, Some(own))
                })
            }
        }
    }

    pub(crate) fn attributed_parameters(&mut self, written: &mut Written, types: &[Type]) {
        let attributes = take_dictionaries(written, name!("arg_attrs"), types.len());
        self.list("(", types.iter().enumerate(), ")", |printer, (index, &ty)| {
            printer.attributed_type(ty, attributes.get(index))
        });
    }

    fn attributed_type(&mut self, ty: Type, attributes: Option<&Attr>) {
        self.ty(ty);
        if let Some(&attributes) = attributes
            && !attributes.entries().is_empty()
        {
            self.write(" ");
            self.attribute(attributes);
        }
    }

    /// Prints what [`Parser::function_body`] reads.
    pub fn function_body(&mut self, written: &Written) {
        self.keyword_attributes(written);
        if !written.regions[0].is_empty() {
            self.write(" ");
            self.region(&written.regions[0], RegionStyle::NAMED_ARGUMENTS);
        }
    }
}
