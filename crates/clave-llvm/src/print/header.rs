//! Globals, and the headers of functions.

use clave_ir::format::Hole;
use clave_ir::{Attr, Attributes, ConstantKind, Expression, Flags, Name, Opcode, Span, key};

use super::constants::RENUMBERED;
use super::{Printer, Text, name_bytes};
use crate::encoded::operand_of;
use crate::keys;
use crate::syntax::spelling::push_name;

impl Printer<'_> {
    fn root_attributes(&self) -> Attributes {
        self.body.operator(self.body.root()).attributes
    }

    fn linking(&mut self) {
        let start = self.text.bytes.len();
        self.text.linking(self.root_attributes());
        self.linking = Span::new(start, self.text.bytes.len());
    }

    fn string_property(&mut self, prefix: &str, key: Name) {
        if let Some(value) = self.root_attributes().get(key) {
            self.text.push(prefix);
            self.text.string(name_bytes(value));
        }
    }

    fn comdat_and_alignment(&mut self, separator: &str) {
        if let Some(name) = self.root_attributes().get(key::COMDAT).map(name_bytes) {
            self.text.push(separator);
            self.text.push("comdat");
            if self.item.symbol.external_name() != Some(name) {
                self.text.push("($");
                push_name(&mut self.text.bytes, name);
                self.text.byte(b')');
            }
        }
        if let Some(align) = self.body.operator(self.body.root()).align {
            self.text.push(separator);
            self.text.push("align ");
            self.text.number(align.bytes());
        }
    }

    fn root_address_space(&self) -> u32 {
        self.root_attributes().get(key::ADDRESS_SPACE).and_then(Attr::as_int).unwrap_or(0) as u32
    }

    fn root_attachments(&mut self, separator: &str) {
        self.attachments(
            self.root_attributes(),
            self.origins.sources.op(self.body.root()),
            separator,
        );
    }

    pub(super) fn global(&mut self) {
        let root = self.body.root();
        let attributes = self.root_attributes();
        let operator = self.body.operator(root);
        let operand = operand_of(self.body);
        self.text.hole(Hole::Symbol(self.item.symbol));
        self.text.push(if operand.is_none() && !attributes.has(key::LINKAGE) {
            " = external"
        } else {
            " ="
        });
        self.linking();
        self.text.keywords(attributes, &[key::THREAD_LOCAL, key::UNNAMED_ADDRESS]);
        let is_variable = operator.opcode == Opcode::Global;
        if is_variable && self.root_address_space() != 0 {
            self.text.byte(b' ');
            self.text.address_space(self.root_address_space());
        }
        self.text.keywords(attributes, &[key::EXTERNALLY_INITIALIZED]);
        self.text.byte(b' ');
        self.text.push(if operator.flags.contains(Flags::CONSTANT) {
            "constant"
        } else {
            operator.opcode.info().llvm
        });
        self.text.byte(b' ');
        self.text.ty(operator.subject);
        if let Some(operand) = operand {
            self.text.push(if is_variable { " " } else { ", " });
            // LLVM takes an alias's cast or offset only without its type.
            let is_address = |inner: &Expression| inner.operator.opcode != Opcode::ExtractElement;
            let is_typed = !is_variable
                && !matches!(&operand.kind, ConstantKind::Expression(inner) if is_address(inner));
            if is_typed { self.text.typed_constant(operand) } else { self.text.constant(operand) }
        }
        self.string_property(", section ", key::SECTION);
        self.string_property(", partition ", keys::partition());
        self.string_property(", code_model ", keys::code_model());
        for &sanitizer in attributes.get(keys::sanitizers()).map_or(&[][..], Attr::items) {
            self.text.push(", ");
            self.text.word(sanitizer);
        }
        self.comdat_and_alignment(", ");
        self.root_attachments(", ");
        self.text.group(attributes.of_function());
    }

    pub(super) fn function_header(&mut self) {
        let attributes = self.root_attributes();
        let entry = self.body.entry();
        let signature = self.body.operator(self.body.root()).subject;
        if self.names.renumbers_labels {
            self.text.hole(RENUMBERED);
        }
        self.text.push(if entry.is_some() { "define" } else { "declare" });
        if entry.is_none() {
            self.root_attachments(" ");
        }
        self.linking();
        self.text.keywords(attributes, &[key::CONVENTION]);
        self.text.attributes(attributes.of_result(0));
        self.text.byte(b' ');
        self.text.result_type(signature);
        self.text.byte(b' ');
        self.text.hole(Hole::Symbol(self.item.symbol));
        self.text.byte(b'(');
        self.text.list(signature.parameters().iter().enumerate(), |text, (index, &ty)| {
            text.ty(ty);
            text.attributes(attributes.of_argument(index));
            if let Some(&parameter) = entry.and_then(|entry| self.body.arguments(entry).get(index))
            {
                text.byte(b' ');
                self.names.push_value(parameter, &mut text.bytes);
            }
        });
        self.text.close_parameters(signature.is_variadic(), signature.parameters().len());
        self.function_properties();
        if entry.is_some() {
            self.root_attachments(" ");
        }
    }

    fn function_properties(&mut self) {
        let attributes = self.root_attributes();
        self.text.keywords(attributes, &[key::UNNAMED_ADDRESS]);
        self.code_address_space(self.root_address_space());
        self.text.group(attributes.of_function());
        self.string_property(" section ", key::SECTION);
        self.string_property(" partition ", keys::partition());
        self.comdat_and_alignment(" ");
        if let Some(bytes) = attributes.get(keys::preferred_align()).and_then(Attr::as_int) {
            self.text.push(" prefalign(");
            self.text.number(bytes);
            self.text.byte(b')');
        }
        self.string_property(" gc ", key::GARBAGE_COLLECTOR);
        let data = [
            (" prefix ", keys::prefix()),
            (" prologue ", keys::prologue()),
            (" personality ", key::PERSONALITY),
        ];
        for (word, key) in data {
            if let Some(constant) = attributes.get(key).and_then(Attr::as_constant) {
                self.text.push(word);
                self.text.typed_constant(constant);
            }
        }
    }
}

impl Text {
    /// Writes the words that say how a symbol links, each after a space.
    pub fn linking(&mut self, attributes: Attributes) {
        self.keywords(
            attributes,
            &[key::LINKAGE, key::DSO_LOCAL, key::VISIBILITY, keys::dll_storage()],
        );
    }

    /// Writes, each after a space, the keywords under those of `keys` that `attributes` has.
    fn keywords(&mut self, attributes: Attributes, keys: &[Name]) {
        for (key, value) in keys.iter().filter_map(|&key| Some((key, attributes.get(key)?))) {
            self.byte(b' ');
            match key {
                key::DSO_LOCAL => self.push("dso_local"),
                key::EXTERNALLY_INITIALIZED => self.push("externally_initialized"),
                key::THREAD_LOCAL if value == Attr::UNIT => self.push("thread_local"),
                key::THREAD_LOCAL => {
                    self.raw(&[b"thread_local(", name_bytes(value), b")"].concat())
                }
                _ => self.word(value),
            }
        }
    }
}
