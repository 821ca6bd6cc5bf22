//! Reads and prints the custom form that a format describes.

use clave_ir::{Attr, Traits, Type, Value};
use smallvec::SmallVec;

use super::parts::Part;
use super::signature::{Bindings, Count, Ranges, Term};
use super::{Blocks, Kind, Written, catalog};
use crate::attributes::{int_array, ints};
use crate::types::{DYNAMIC, Extents};
use crate::{Parser, Printer, RegionStyle, Result, Values};

/// What reading a format has found besides what goes straight into the operation.
#[derive(Default)]
struct Found {
    /// Each operand with its group.
    operands: SmallVec<[(u32, Value); 8]>,
    bindings: Bindings,
    functional: Option<Box<(crate::Types, crate::Types)>>,
}

impl Kind {
    #[inline]
    pub(crate) fn read_format(&self, parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
        let mut found = Found::default();
        self.read_parts(&self.parts, parser, written, &mut found)?;
        if !found.operands.is_sorted_by_key(|entry| entry.0) {
            found.operands.sort_by_key(|entry| entry.0);
        }
        written.operands.extend(found.operands.iter().map(|entry| entry.1));
        if self.signature.has_segments() {
            let size =
                |group| found.operands.iter().filter(|entry| entry.0 as usize == group).count();
            written.set_group_sizes((0..self.signature.operands.len()).map(size));
        }
        let Some(functional) = &found.functional else {
            return self.infer_types(parser, written, &found);
        };
        parser.resolve_all(&written.operands, &functional.0)?;
        written.results.extend(&functional.1);
        self.check_signature(parser, written)
    }

    #[inline]
    fn infer_types(
        &self,
        parser: &mut Parser<'_>,
        written: &mut Written,
        found: &Found,
    ) -> Result<()> {
        let bindings = &found.bindings;
        let mut rest = &found.operands[..];
        self.signature.check_classes(bindings).map_err(|complaint| parser.op_error(complaint))?;
        for (group, number) in self.signature.operands.iter().zip(0..) {
            let operands;
            (operands, rest) =
                rest.split_at(rest.iter().take_while(|entry| entry.0 == number).count());
            if let Term::Variable(variable) = group.term
                && bindings.get(variable).len() != operands.len()
            {
                let operands: Values = operands.iter().map(|entry| entry.1).collect();
                return parser.resolve_all(&operands, bindings.get(variable));
            }
            for (index, &(_, operand)) in operands.iter().enumerate() {
                parser.resolve(
                    operand,
                    bindings.evaluate(group.term, index).expect("the format writes every variable"),
                )?;
            }
        }
        for group in &self.signature.results {
            match group.term {
                Term::Variable(variable) => written.results.extend(bindings.get(variable)),
                term => written.results.extend(bindings.evaluate(term, 0)),
            }
        }
        Ok(())
    }

    fn read_parts(
        &self,
        parts: &[Part],
        parser: &mut Parser<'_>,
        written: &mut Written,
        found: &mut Found,
    ) -> Result<()> {
        for part in parts {
            match *part {
                Part::Literal("", _) => {}
                Part::Literal(token, _) => parser.expect(token)?,
                Part::Operands(group) => match self.signature.operands[group].count {
                    Count::Any => parser
                        .each_operand(|operand| found.operands.push((group as u32, operand)))?,
                    Count::Optional if parser.peek() != b'%' => {}
                    _ => found.operands.push((group as u32, parser.operand()?)),
                },
                Part::Types(variable, false) => found.bindings.push(variable, parser.ty()?),
                Part::Types(variable, true) => {
                    for ty in parser.types()? {
                        found.bindings.push(variable, ty);
                    }
                }
                Part::Attributes { keyword: false } => {
                    parser.optional_dictionary(&mut written.attributes)?
                }
                Part::Optional(ref parts) if self.is_next(parts, parser) => {
                    self.read_parts(parts, parser, written, found)?
                }
                Part::Optional(_) => {}
                _ => self.read_rare_part(part, parser, written, found)?,
            }
        }
        Ok(())
    }

    fn read_rare_part(
        &self,
        part: &Part,
        parser: &mut Parser<'_>,
        written: &mut Written,
        found: &mut Found,
    ) -> Result<()> {
        match *part {
            Part::Property(name, takes) => written.set(name, takes.read(parser)?),
            Part::Functional => found.functional = Some(Box::new(parser.signature()?)),
            Part::Arrow(variable) => {
                for ty in parser.optional_results()? {
                    found.bindings.push(variable, ty);
                }
            }
            Part::Mixed(group, name) => {
                let (operands, numbers) = if parser.at_number() || parser.peek() == b'%' {
                    parser.mixed_items()?
                } else {
                    Default::default()
                };
                found.operands.extend(operands.into_iter().map(|operand| (group as u32, operand)));
                written.set(name, int_array(Type::I64, numbers));
            }
            Part::Successor(_) => written.successors.push(parser.successor()?),
            Part::Region(_) => written.regions.push(self.read_region(parser)?),
            Part::Regions if parser.is_at("{") => {
                parser.separated(|parser| {
                    written.regions.push(self.read_region(parser)?);
                    Ok(())
                })?;
            }
            Part::Attributes { .. } => parser.keyword_dictionary(&mut written.attributes)?,
            _ => {}
        }
        Ok(())
    }

    fn read_region(&self, parser: &mut Parser<'_>) -> Result<Blocks> {
        let mut blocks = parser.region(&[])?;
        if let Some(terminator) = catalog().find(self.syntax.terminator.as_bytes(), parser.dialects)
        {
            parser.ensure_terminator(&mut blocks, terminator.opcode);
        }
        Ok(blocks)
    }

    #[inline]
    fn is_next(&self, parts: &[Part], parser: &Parser<'_>) -> bool {
        match parts.iter().find(|part| !matches!(part, Part::Literal("", _))) {
            Some(Part::Literal(token, _)) => parser.is_at(token),
            Some(Part::Operands(_)) => parser.peek() == b'%',
            Some(Part::Property(_, takes)) => takes.is_next(parser),
            Some(Part::Types(..)) => parser.at_type(),
            Some(Part::Successor(_)) => parser.peek() == b'^',
            Some(Part::Region(_) | Part::Regions) => parser.peek() == b'{',
            _ => panic!(
                "an optional part of `{}` starts with something that cannot be looked for",
                self.name
            ),
        }
    }

    /// Prints `written`, unless it does not fit the format.
    #[inline]
    pub(crate) fn print_format(&self, printer: &mut Printer<'_>, written: &Written) -> bool {
        let segments = self.segments(written);
        let Some(ranges) = self.signature.operand_ranges(written.operands.len(), segments) else {
            return false;
        };
        if written.operands.is_empty() && self.would_take_next_result(written) {
            return false;
        }
        Writer { kind: self, written, ranges }.parts(&self.parts, printer);
        true
    }

    /// Whether `written`, which has no operands, would be its bare name where an operand may follow.
    /// A reader would take the result of the next operation for that.
    fn would_take_next_result(&self, written: &Written) -> bool {
        fn starts_with_operand(parts: &[Part]) -> bool {
            match parts.iter().find(|part| !matches!(part, Part::Literal("", _))) {
                Some(Part::Operands(_)) => true,
                Some(Part::Optional(inner)) => starts_with_operand(inner),
                _ => false,
            }
        }
        let is_bare = written.properties.is_empty()
            && written.attributes.is_empty()
            && written.results.is_empty()
            && written.regions.is_empty();
        is_bare && !self.opcode.is(Traits::TERMINATOR) && starts_with_operand(&self.parts)
    }
}

struct Writer<'a> {
    kind: &'a Kind,
    written: &'a Written,
    ranges: Ranges,
}

impl Writer<'_> {
    fn parts(&self, parts: &[Part], printer: &mut Printer<'_>) {
        let written = self.written;
        for part in parts {
            match *part {
                Part::Literal(_, text) => printer.write(text),
                Part::Operands(group) => printer.values(self.operands(group)),
                Part::Property(name, takes) => {
                    if let Some(value) = written.get(name) {
                        takes.print(printer, value);
                    }
                }
                Part::Types(variable, _) => {
                    let types = self.types(variable, printer);
                    printer.types(&types);
                }
                Part::Functional => printer.functional_type(&written.operands, &written.results),
                Part::Arrow(variable) => {
                    let types = self.types(variable, printer);
                    printer.optional_results(&types);
                }
                Part::Mixed(group, name) => {
                    printer.mixed("", self.operands(group), written.get(name), "")
                }
                Part::Successor(index) => printer.successor(&written.successors[index]),
                Part::Region(index) => self.region(printer, &written.regions[index]),
                Part::Regions => printer
                    .list("", &written.regions, "", |printer, blocks| self.region(printer, blocks)),
                Part::Attributes { keyword } => {
                    printer.other_attributes(written, &self.kind.in_format, keyword)
                }
                Part::Optional(ref parts) if self.is_present(parts, printer) => {
                    self.parts(parts, printer)
                }
                Part::Optional(_) => {}
            }
        }
    }

    #[inline]
    fn operands(&self, group: usize) -> &[Value] {
        &self.written.operands[self.ranges[group].clone()]
    }

    #[inline]
    fn types(&self, variable: usize, printer: &Printer<'_>) -> crate::Types {
        let signature = &self.kind.signature;
        if let Some(group) =
            signature.operands.iter().position(|group| group.term == Term::Variable(variable))
        {
            return printer.types_of(self.operands(group));
        }
        let group =
            signature.results.iter().position(|group| group.term == Term::Variable(variable));
        match (group, signature.result_ranges(self.written.results.len())) {
            (Some(group), Some(ranges)) => self.written.results[ranges[group].clone()].into(),
            _ => crate::Types::new(),
        }
    }

    fn region(&self, printer: &mut Printer<'_>, blocks: &Blocks) {
        let terminator =
            catalog().find(self.kind.syntax.terminator.as_bytes(), printer.item.dialects);
        printer.region(
            blocks,
            RegionStyle {
                implicit_terminator: terminator.map(|kind| kind.opcode),
                ..RegionStyle::PLAIN
            },
        );
    }

    #[inline]
    fn is_present(&self, parts: &[Part], printer: &Printer<'_>) -> bool {
        parts.iter().any(|part| match *part {
            Part::Operands(group) => !self.ranges[group].is_empty(),
            Part::Property(name, _) => self.written.get(name).is_some(),
            Part::Types(variable, _) => !self.types(variable, printer).is_empty(),
            Part::Successor(index) => index < self.written.successors.len(),
            Part::Region(index) => {
                self.written.regions.get(index).is_some_and(|blocks| !blocks.is_empty())
            }
            Part::Regions => !self.written.regions.is_empty(),
            Part::Optional(ref parts) => self.is_present(parts, printer),
            _ => false,
        })
    }
}

impl Parser<'_> {
    /// Reads numbers and operands between two brackets. Each operand leaves a dynamic number in its
    /// place.
    pub fn mixed(&mut self, open: &str, close: &str) -> Result<(Values, Extents)> {
        self.expect(open)?;
        let items = if self.is_at(close) { Default::default() } else { self.mixed_items()? };
        self.expect(close)?;
        Ok(items)
    }

    fn mixed_items(&mut self) -> Result<(Values, Extents)> {
        let mut operands = Values::new();
        let mut numbers = Extents::new();
        self.separated(|parser| {
            if parser.peek() == b'%' {
                operands.push(parser.operand()?);
                numbers.push(DYNAMIC);
                return Ok(());
            }
            let start = parser.position();
            match parser.integer()? {
                DYNAMIC => return Err(parser.error_from(start, "this number is too small")),
                number => numbers.push(number),
            }
            Ok(())
        })?;
        Ok((operands, numbers))
    }
}

impl Printer<'_> {
    /// Prints what [`Parser::mixed`] reads.
    pub fn mixed(&mut self, open: &str, operands: &[Value], numbers: Option<Attr>, close: &str) {
        let mut operands = operands.iter();
        self.list(open, numbers.map(ints).unwrap_or_default(), close, |printer, number| {
            if number == DYNAMIC
                && let Some(&operand) = operands.next()
            {
                printer.value(operand);
            } else {
                printer.integer(number);
            }
        });
    }
}
