//! Variables, aliases and ifuncs.

use clave_ir::format::Key;
use clave_ir::{Attr, AttrKind, Constant, Flags, Linkage, Name, Opcode, Operator, key};

use super::Reader;
use crate::keys;
use crate::parse::{Role, key_of, space};
use crate::syntax::spelling::{quoted, show};
use crate::syntax::{Identifier, Parse, code, fault, words};

const KINDS: [&str; 4] = ["global", "constant", "alias", "ifunc"];
const SANITIZERS: [&str; 4] =
    ["no_sanitize_address", "no_sanitize_hwaddress", "sanitize_memtag", "sanitize_address_dyninit"];
const PROPERTIES: [&str; 5] = ["align", "section", "comdat", "partition", "code_model"];
const CODE_MODELS: [&str; 5] = ["tiny", "small", "kernel", "medium", "large"];

impl Reader<'_> {
    pub(super) fn global(&mut self) -> Parse<()> {
        self.begin();
        let name = self.input.identifier(b'@')?;
        self.input.expect(b'=')?;
        let linkage = self.input.linkage(&mut self.draft.entries);
        self.input.global_qualifiers(&mut self.draft.entries)?;
        let (mut operator, operand) = match self.input.eat_any(&KINDS[2..]) {
            Some(word) => {
                self.alias(if word == "alias" { Opcode::Alias } else { Opcode::IndirectFunction })?
            }
            None => {
                self.variable(!matches!(linkage, Some(Linkage::External | Linkage::ExternWeak)))?
            }
        };
        self.properties(&mut operator, &name)?;
        if operator.opcode == Opcode::Global && !self.input.is_done() {
            let attributes = self.input.function_attributes()?;
            self.function_attributes_entry(attributes);
        }
        self.end();
        self.draft.set_root(operator);
        let operand = operand.map(|operand| self.draft.builder.constant(operand));
        self.draft.builder.set_operands(self.draft.builder.root(), operand.as_slice());
        Ok(())
    }

    fn alias(&mut self, opcode: Opcode) -> Parse<(Operator, Option<Constant>)> {
        let ty = self.input.ty()?;
        self.input.expect(b',')?;
        let target = self.input.alias_target()?;
        self.address_space_entry(target.ty.address_space().unwrap_or(0));
        Ok((Operator::new(opcode).with_subject(ty), Some(target)))
    }

    fn variable(&mut self, is_defined: bool) -> Parse<(Operator, Option<Constant>)> {
        let space = self.input.address_space()?;
        self.address_space_entry(space.unwrap_or(0));
        if self.input.eat_word("externally_initialized") {
            self.draft.entries.push((key::EXTERNALLY_INITIALIZED, Attr::UNIT));
        }
        let flags = match self.input.eat_any(&KINDS[..2]) {
            Some("constant") => Flags::CONSTANT,
            Some(_) => Flags::empty(),
            None => {
                return Err(self
                    .input
                    .expected_among("`global` or `constant`", words::qualifiers().chain(KINDS)));
            }
        };
        let start = self.input.at;
        let ty = self.input.value_type()?;
        Role::Variable.check(ty, self.input.since(start))?;
        let operator = Operator::new(Opcode::Global).with_subject(ty).with_flags(flags);
        self.draft.builder.set_operator(self.draft.builder.root(), operator);
        let initializer = if is_defined { Some(self.input.constant(ty)?) } else { None };
        Ok((operator, initializer))
    }

    pub(super) fn address_space_entry(&mut self, space: u32) {
        if space != 0 {
            self.draft.entries.push((key::ADDRESS_SPACE, Attr::int(space.into())));
        }
    }

    fn properties(&mut self, operator: &mut Operator, name: &Identifier<'_>) -> Parse<()> {
        let mut sanitizers = Vec::new();
        let is_variable = operator.opcode == Opcode::Global;
        while self.input.eat(b',') {
            match self.input.eat_any(if is_variable { &PROPERTIES } else { &["partition"] }) {
                Some("align") => operator.align = Some(self.input.alignment()?),
                Some("section") => self.string_entry(key::SECTION)?,
                Some("partition") => self.string_entry(keys::partition())?,
                Some("comdat") => self.comdat(name)?,
                Some(_) => {
                    if !CODE_MODELS.contains(&&*show(&{ self.input.scanner }.string()?)) {
                        return Err(self.input.expected("a code model such as \"small\""));
                    }
                    self.string_entry(keys::code_model())?;
                }
                None if self.input.peek() == b'!' && operator.opcode != Opcode::Alias => {
                    self.symbol_attachment()?
                }
                None => {
                    let known = if is_variable { &SANITIZERS[..] } else { &[] };
                    let Some(word) = self.input.eat_any(known) else {
                        return Err(self.input.expected_among("a property", PROPERTIES));
                    };
                    sanitizers.push(Attr::text(word));
                }
            }
        }
        if !sanitizers.is_empty() {
            self.draft.entries.push((keys::sanitizers(), Attr::list(&sanitizers)));
        }
        Ok(())
    }

    /// What follows `comdat` on the symbol `owner`.
    pub(super) fn comdat(&mut self, owner: &Identifier<'_>) -> Parse<()> {
        let name = if self.input.peek() == b'(' {
            let comdat = self.input.parenthesized(|input| input.identifier(b'$'))?;
            self.input.lookup(key_of(&comdat)).ok_or_else(|| self.input.undefined(&comdat))?;
            Name::new(comdat.name())
        } else {
            let key = Key { space: space::COMDAT, ..key_of(owner) };
            if self.input.lookup(key).is_none() {
                let message = format!(
                    "there is no comdat `${}` for this symbol",
                    show(&quoted(key.name.bytes()))
                );
                return Err(fault(code::UNDEFINED, owner.span, message));
            }
            key.name
        };
        self.draft.entries.push((key::COMDAT, Attr::new(AttrKind::String(name))));
        Ok(())
    }
}
