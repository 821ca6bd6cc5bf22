//! The custom forms of the dialect's operations. In them a term is written `T`, `@sort<T, W>` or
//! `W[less]`.

use clave_ir::{Attr, Name, Type, limits, name};
use clave_mlir::attributes::dictionary;
use clave_mlir::{Parser, Printer, Result, Written};

use crate::definition::{entries_key, parameters, parameters_key, subject_key, term_key};
use crate::term::Term;

pub(crate) fn read_function(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    read_head(parser, written)?;
    let header = parser.function_header(written)?;
    written.set(name!("function_type"), header.signature);
    parser.function_body(written, &header)
}

pub(crate) fn print_function(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    written.take(name!("function_type"));
    print_head(printer, written);
    printer.function_header(written);
    printer.function_body(written);
    true
}

/// `@Pair<T> = type`
pub(crate) fn read_type(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    read_head(parser, written)?;
    parser.expect("=")?;
    written.set(subject_key(), read_term(parser)?);
    parser.keyword_dictionary(&mut written.attributes)
}

pub(crate) fn print_type(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    print_head(printer, written);
    print_property(printer, written, " = ", subject_key());
    printer.keyword_attributes(written);
    true
}

/// `@Ordered<T> {less, equal}`
pub(crate) fn read_interface(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    read_head(parser, written)?;
    read_entries(parser, written, |_| Ok(Attr::UNIT))
}

pub(crate) fn print_interface(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    print_head(printer, written);
    print_entries(printer, written)
}

/// `@Ascending : @Ordered<i32> {less = @less, ..}`
pub(crate) fn read_witness(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    read_head(parser, written)?;
    parser.expect(":")?;
    written.set(subject_key(), read_term(parser)?);
    read_entries(parser, written, |parser| parser.expect("=").and_then(|()| read_term(parser)))
}

pub(crate) fn print_witness(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    print_head(printer, written);
    print_property(printer, written, " : ", subject_key());
    print_entries(printer, written)
}

/// `term(%a, %b) : (types) -> types`
pub(crate) fn read_call(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    written.set(term_key(), read_term(parser)?);
    written.operands.extend(parser.operands_in("(", ")")?);
    parser.optional_dictionary(&mut written.attributes)?;
    parser.expect(":")?;
    let (parameters, results) = parser.signature()?;
    written.set(name!("function_type"), Type::function(&parameters, &results, false));
    written.results.extend(results);
    parser.resolve_all(&written.operands, &parameters)
}

pub(crate) fn print_call(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    written.take(name!("function_type"));
    print_property(printer, written, " ", term_key());
    printer.list("(", &written.operands, ")", |printer, &operand| printer.value(operand));
    printer.attributes(written);
    printer.write(" : ");
    printer.functional_type(&written.operands, &written.results);
    true
}

/// `term : type`
pub(crate) fn read_value(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    written.set(term_key(), read_term(parser)?);
    parser.optional_dictionary(&mut written.attributes)?;
    parser.expect(":")?;
    parser.ty().map(|ty| written.results.push(ty))
}

pub(crate) fn print_value(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    print_property(printer, written, " ", term_key());
    printer.attributes(written);
    printer.write(" : ");
    printer.types(&written.results);
    true
}

/// `private @name<T, N: index, W: @Ordered<T>>`
fn read_head(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    parser.defined_symbol(written)?;
    if parser.is_at("<") {
        let parameters = read_named(parser, ["<", ">"], true, |parser| {
            if parser.eat(":") { read_term(parser) } else { Ok(Attr::UNIT) }
        })?;
        let pair = |&(name, sort): &(Name, Attr)| Attr::list(&[Attr::string(name.bytes()), sort]);
        written.set(parameters_key(), Attr::list(&parameters.iter().map(pair).collect::<Vec<_>>()));
    }
    Ok(())
}

fn print_head(printer: &mut Printer<'_>, written: &mut Written) {
    printer.defined_symbol(written);
    if let Some(list) = written.take(parameters_key()) {
        print_named(printer, ["<", ": ", ">"], parameters(list).entries());
    }
}

fn read_entries(
    parser: &mut Parser<'_>,
    written: &mut Written,
    value: fn(&mut Parser<'_>) -> Result<Attr>,
) -> Result<()> {
    written.set(entries_key(), dictionary(&read_named(parser, ["{", "}"], false, value)?));
    parser.keyword_dictionary(&mut written.attributes)
}

fn print_entries(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    print_named(
        printer,
        [" {", " = ", "}"],
        written.take(entries_key()).map(Attr::entries).unwrap_or_default().entries(),
    );
    printer.keyword_attributes(written);
    true
}

/// Distinct names between brackets, each followed by what `value` reads.
fn read_named(
    parser: &mut Parser<'_>,
    [open, close]: [&str; 2],
    are_parameters: bool,
    value: fn(&mut Parser<'_>) -> Result<Attr>,
) -> Result<Vec<(Name, Attr)>> {
    let mut entries = Vec::<(Name, Attr)>::new();
    parser.list(open, close, |parser| {
        let start = parser.position();
        let name = Name::new(parser.word("a name")?);
        if entries.iter().any(|entry| entry.0 == name) {
            return Err(parser.error_from(start, format_args!("`{name}` is there twice")));
        }
        if are_parameters && !is_parameter(name.bytes()) {
            return Err(
                parser.error_from(start, "the name of a parameter starts with a capital letter")
            );
        }
        value(parser).map(|value| entries.push((name, value)))
    })?;
    Ok(entries)
}

fn print_named(
    printer: &mut Printer<'_>,
    [open, separator, close]: [&str; 3],
    entries: &[(Name, Attr)],
) {
    printer.list(open, entries, close, |printer, &(name, value)| {
        printer.write(&name.text());
        if value != Attr::UNIT {
            printer.write(separator);
            print_term(printer, value);
        }
    });
}

fn is_parameter(word: &[u8]) -> bool {
    word.first().is_some_and(u8::is_ascii_uppercase)
}

/// Reads a term, such as `@Pair<i32, T>` or `W[less]`.
pub fn read_term(parser: &mut Parser<'_>) -> Result<Attr> {
    read_nested_term(parser, 0)
}

fn read_nested_term(parser: &mut Parser<'_>, mut depth: usize) -> Result<Attr> {
    let check = |parser: &Parser<'_>, depth| {
        if depth < limits::NESTING {
            Ok(())
        } else {
            Err(parser.error_here(format_args!(
                "this is nested deeper than the limit of {}",
                limits::NESTING
            )))
        }
    };
    check(parser, depth)?;
    let mut term = match parser.peek() {
        b'@' => {
            let symbol = parser.symbol()?;
            let mut arguments = Vec::new();
            if parser.is_at("<") {
                parser.list("<", ">", |parser| {
                    read_nested_term(parser, depth + 1).map(|argument| arguments.push(argument))
                })?;
            }
            Term::Apply(symbol, &arguments).attr()
        }
        _ if is_parameter(parser.peek_word()) => {
            Term::Parameter(Name::new(parser.word("a parameter")?)).attr()
        }
        _ => return parser.attribute(),
    };
    while parser.eat("[") {
        depth += 1;
        check(parser, depth)?;
        term = Term::Lookup(term, Name::new(parser.word("a key")?)).attr();
        parser.expect("]")?;
    }
    Ok(term)
}

fn print_property(printer: &mut Printer<'_>, written: &mut Written, prefix: &str, key: Name) {
    printer.write(prefix);
    if let Some(term) = written.take(key) {
        print_term(printer, term);
    }
}

/// Writes what [`read_term`] reads.
pub fn print_term(printer: &mut Printer<'_>, term: Attr) {
    if term.as_type().is_some() {
        return printer.attribute(term);
    }
    match Term::of(term) {
        Some(Term::Parameter(name)) => printer.write(&name.text()),
        Some(Term::Apply(generic, arguments)) => {
            printer.symbol(generic);
            printer.list("<", arguments, ">", |printer, &argument| print_term(printer, argument));
        }
        Some(Term::Lookup(table, key)) => {
            print_term(printer, table);
            printer.write_all(["[", &key.text(), "]"]);
        }
        _ => printer.attribute(term),
    }
}
