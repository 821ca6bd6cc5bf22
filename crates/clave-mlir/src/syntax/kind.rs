//! One spelling of an operation, ready for use: how it gets from the text into the IR, and back.

use clave_ir::{Attr, Name, Opcode, Operator, Shape, Spelling, Type, key, name};

use super::parts::{Compiler, Part};
use super::signature::Signature;
use super::{Conversion, Form, Home, Property, Syntax, Written};
use crate::attributes::{int_array, ints, segments_key, symbol_name_key};
use crate::{Parser, Result, Types, types};

pub(crate) struct Kind {
    pub name: &'static str,
    /// The built-in opcode, if there is one.
    pub opcode: Opcode,
    /// The opcode for when the built-in one cannot hold the operation.
    pub fallback: Opcode,
    pub spelling: Spelling,
    pub syntax: Syntax,
    pub signature: Signature,
    pub conversion: Option<Conversion>,
    properties: Vec<(Name, Property)>,
    has_required: bool,
    pub(super) parts: Vec<Part>,
    /// The properties that its format writes, or that follow from the rest.
    pub(super) in_format: Vec<Name>,
}

fn case_segments_key() -> Name {
    name!("case_operand_segments")
}

impl Kind {
    pub(super) fn new(name: &'static str, opcode: Opcode, syntax: Syntax) -> Self {
        let signature = Signature::new(syntax.signature);
        let rest = if let Form::Format(format) = syntax.form { format } else { "" };
        let mut compiler = Compiler {
            rest,
            signature: &signature,
            properties: syntax.properties,
            written: Vec::new(),
            successors: 0,
            regions: 0,
        };
        let parts = compiler.format();
        let in_format = compiler.written;
        Self {
            name,
            opcode,
            fallback: opcode,
            spelling: Spelling::Default,
            syntax,
            signature,
            conversion: None,
            properties: syntax
                .properties
                .iter()
                .map(|&property| (Name::new(property.name), property))
                .collect(),
            has_required: syntax.properties.iter().any(|property| property.required),
            parts,
            in_format,
        }
    }

    pub(crate) fn property(&self, name: Name) -> Option<&Property> {
        self.properties.iter().find(|entry| entry.0 == name).map(|entry| &entry.1)
    }

    /// `operator` with the built-in opcode, unless it has a property that rules that out.
    pub(crate) fn for_scalars(&self, operator: Operator) -> Operator {
        let properties = operator.attributes.get(key::PROPERTIES).unwrap_or(Attr::UNIT).entries();
        let vetoes =
            |entry: &(Name, Property)| entry.1.home == Home::Veto && properties.has(entry.0);
        if self.properties.iter().any(vetoes) {
            return operator;
        }
        Operator { opcode: self.opcode, ..operator }
    }

    pub(crate) fn defines_symbol(&self) -> bool {
        self.property(symbol_name_key()).is_some()
    }

    /// Whether the operation has a property called `name`.
    pub(crate) fn knows(&self, name: Name) -> bool {
        self.property(name).is_some()
            || name == segments_key()
                && (self.signature.has_segments() || self.syntax.successors > 1)
            || name == case_segments_key() && self.syntax.successors == Syntax::ANY
    }

    /// Checks what the generic form can get wrong and a custom form cannot.
    pub(crate) fn check_generic(&self, parser: &Parser<'_>, written: &mut Written) -> Result<()> {
        // MLIR still reads the name that it had before.
        for entry in written.attributes.iter_mut().chain(&mut written.properties) {
            if entry.0 == name!("operand_segment_sizes") && self.knows(segments_key()) {
                entry.0 = segments_key();
            }
        }
        self.take_inherent(written);
        let counts = [
            ("region", written.regions.len(), self.syntax.regions),
            ("successor", written.successors.len(), self.syntax.successors),
        ];
        if let Some((noun, found, expected)) =
            counts.into_iter().find(|count| count.1 != count.2 && count.2 != Syntax::ANY)
        {
            return Err(parser.op_error(format!(
                "needs {}, but has {found}",
                clave_ir::verify::counted(expected, noun)
            )));
        }
        if self.syntax.successors > 0 && self.distribute(written).is_none() {
            return Err(parser
                .op_error("has operands that its segment sizes and successors do not add up to"));
        }
        let needs_none =
            written.operands.is_empty() && self.signature.operand_ranges(0, None).is_some();
        if self.signature.has_segments() && written.get(segments_key()).is_none() && !needs_none {
            return Err(parser.op_error("needs the property `operandSegmentSizes`"));
        }
        self.check_signature(parser, written)
    }

    pub(crate) fn check_signature(&self, parser: &Parser<'_>, written: &Written) -> Result<()> {
        let operands: Types =
            written.operands.iter().map(|&operand| parser.type_of(operand)).collect();
        self.signature
            .check(&operands, &written.results, self.segments(written))
            .map_err(|complaint| parser.op_error(complaint))
    }

    /// How many operands each group has, if the signature leaves that open and `written` says it.
    #[inline]
    pub(super) fn segments(&self, written: &Written) -> Option<Attr> {
        if self.signature.has_segments() { written.get(segments_key()) } else { None }
    }

    /// Hands the last operands to the successors, as the generic form lists them all together.
    fn distribute(&self, written: &mut Written) -> Option<()> {
        let own = self.signature.operands.len();
        let mut sizes = match self.syntax.successors {
            1 => [written.operands.len().checked_sub(own)? as i64][..].into(),
            _ => crate::types::Extents::from(ints(written.take(segments_key())?).get(own..)?),
        };
        if self.syntax.successors == Syntax::ANY {
            let total = sizes.pop()?;
            let cases = ints(written.take(case_segments_key())?);
            if cases.iter().sum::<i64>() != total {
                return None;
            }
            sizes.extend(cases);
        }
        // The last group of an invoke is for its bundles.
        if self.opcode == Opcode::Invoke && sizes.pop()? != 0 {
            return None;
        }
        if sizes.len() != written.successors.len() {
            return None;
        }
        for (successor, &size) in written.successors.iter_mut().zip(&sizes).rev() {
            let start = written.operands.len().checked_sub(size.try_into().ok()?)?;
            successor.arguments.extend(written.operands.drain(start..));
        }
        Some(())
    }

    /// Adds the properties that only the generic form spells out, and takes the operands back from
    /// the successors.
    pub(crate) fn make_generic(&self, written: &mut Written) {
        for (name, property) in &self.properties {
            if written.get(*name).is_none()
                && let Some(value) = property.extract(&written.operator, true)
            {
                written.properties.push((*name, value));
            }
        }
        let ranges =
            self.signature.operand_ranges(written.operands.len(), written.get(segments_key()));
        let mut sizes: Vec<_> = ranges.into_iter().flatten().map(|range| range.len()).collect();
        sizes.extend(written.successors.iter().map(|successor| successor.arguments.len()));
        if self.syntax.successors == Syntax::ANY {
            let cases = sizes.split_off(sizes.len().min(self.signature.operands.len() + 1));
            sizes.push(cases.iter().sum());
            written.set(
                case_segments_key(),
                int_array(Type::I32, cases.into_iter().map(|size| size as i64)),
            );
        }
        if self.opcode == Opcode::Invoke {
            sizes.push(0);
        }
        if self.knows(segments_key()) {
            written.set_group_sizes(sizes);
        }
    }

    /// Moves the attributes that are properties, as a custom form and older text have them.
    #[inline]
    fn take_inherent(&self, written: &mut Written) {
        for index in (0..written.attributes.len()).rev() {
            if self.knows(written.attributes[index].0) {
                let (name, value) = written.attributes.remove(index);
                written.set(name, value);
            }
        }
    }

    /// Checks the properties of an operation that was read, and turns it into what the IR holds.
    #[inline]
    pub(crate) fn adopt(&self, parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
        self.take_inherent(written);
        let mut is_built_in =
            self.opcode != self.fallback && self.has_native_types(parser, written);
        if self.has_required || !written.properties.is_empty() {
            is_built_in &= self.check_properties(parser, written)?;
        }
        if let Some(conversion) = self.conversion
            && (is_built_in || self.opcode == self.fallback)
        {
            is_built_in &= (conversion.to_ir)(parser, written)?;
        }
        if let Some(syntax) = self.syntax.constant {
            syntax.adopt(parser, written)?;
        }
        if is_built_in {
            written.operator.spelling = self.spelling;
        } else {
            written.operator.opcode = self.fallback;
        }
        if !written.properties.is_empty() {
            self.absorb(written);
        }
        Ok(())
    }

    /// Whether the passes can be trusted with arithmetic on the operation's types.
    #[inline]
    fn has_native_types(&self, parser: &Parser<'_>, written: &Written) -> bool {
        let first = || types::is_native(parser.type_of(written.operands[0]));
        match self.opcode.info().shape {
            Shape::Special => {
                ![Opcode::Select, Opcode::MemRefDealloc].contains(&self.opcode)
                    || !matches!(
                        parser.type_of(written.operands[0]).kind(),
                        clave_ir::TypeKind::Other { .. }
                    )
            }
            Shape::Cast => first() && types::is_native(written.results[0]),
            _ => first(),
        }
    }

    /// Says whether a built-in opcode can have all the properties.
    fn check_properties(&self, parser: &Parser<'_>, written: &Written) -> Result<bool> {
        let mut is_harmless = true;
        for (name, property) in &self.properties {
            match written.get(*name) {
                Some(value) => {
                    if let Some(wanted) = property.takes.fault(value) {
                        return Err(parser.op_error(format_args!("needs `{name}` to be {wanted}")));
                    }
                    is_harmless &= property.home != Home::Veto;
                }
                None if property.required => {
                    return Err(parser.op_error(format_args!("needs the property `{name}`")));
                }
                None => {}
            }
        }
        Ok(is_harmless)
    }

    fn absorb(&self, written: &mut Written) {
        if self.signature.has_segments() {
            let ranges = |segments| self.signature.operand_ranges(written.operands.len(), segments);
            if ranges(written.get(segments_key())) == ranges(None) {
                written.take(segments_key());
            }
        }
        let operator = &mut written.operator;
        written.properties.retain(|&(name, value)| {
            !self.property(name).is_some_and(|property| property.absorb(value, operator))
        });
    }

    /// Adds the properties that the fields of the operator hold.
    #[inline]
    pub(crate) fn extract(&self, written: &mut Written) {
        for (name, property) in &self.properties {
            if let Some(value) = property.extract(&written.operator, false) {
                written.set(*name, value);
            }
        }
    }
}
