//! `call`, `invoke` and `callbr`.

use clave_ir::{Attr, AttrKind, Flags, Name, Opcode, Operator, Type, TypeKind, key};
use smallvec::SmallVec;

use super::Reader;
use crate::attributes::PARAMETER;
use crate::parse::{Parser, mismatch};
use crate::print::type_name;
use crate::syntax::{Parse, code, fault};

impl Reader<'_> {
    /// Gives the result's type, or nothing if the call stands for a debug record.
    pub(super) fn call(&mut self, operator: &mut Operator) -> Parse<Option<Type>> {
        operator.flags |= self.input.flags(operator.opcode);
        self.convention_and_result_attributes()?;
        let space = self.code_address_space()?;
        let start = self.input.at;
        let written = self.input.type_or_void()?;
        let written_span = self.input.since(start);
        if self.input.rest().starts_with(b"@llvm.dbg.")
            && operator.opcode == Opcode::Call
            && self.old_record()?
        {
            return Ok(None);
        }
        if self.input.eat_word("asm") {
            let assembly = self.input.inline_assembly()?;
            self.draft.constant_operand(assembly);
        } else {
            self.operand(Type::pointer(space))?;
        }
        let signature = matches!(written.kind(), TypeKind::Function { .. }).then_some(written);
        let types = self.arguments(operator, signature)?;
        operator.subject = match signature {
            Some(signature) => signature,
            None => Parser::function_type(written, written_span, &types, false)?,
        };
        let attributes = self.input.function_attributes()?;
        self.function_attributes_entry(attributes);
        if self.input.peek() == b'[' {
            operator.flags |= Flags::BUNDLES;
            self.bundles()?;
        }
        if operator.opcode != Opcode::Call {
            self.input.expect_word("to")?;
            self.target()?;
            if operator.opcode == Opcode::Invoke {
                self.input.expect_word("unwind")?;
                self.target()?;
            } else {
                self.bracketed(*b"[]", Self::target)?;
            }
        }
        Ok(Some(operator.subject.results().first().copied().unwrap_or(Type::VOID)))
    }

    /// The arguments, checked against the `signature` if one is written. Gives their written types.
    fn arguments(
        &mut self,
        operator: &Operator,
        signature: Option<Type>,
    ) -> Parse<SmallVec<[Type; 8]>> {
        let mut types = SmallVec::<[_; 8]>::new();
        let mut attributes = SmallVec::<[_; 8]>::new();
        let parameters = signature.map_or(&[][..], Type::parameters);
        let forwards = operator.flags.contains(Flags::MUST_TAIL)
            && self.draft.builder.operator(self.draft.builder.root()).subject.is_variadic();
        let mut has_ellipsis = false;
        self.bracketed(*b"()", |reader| {
            let start = reader.input.at;
            if has_ellipsis || reader.input.peek() == b'.' && reader.input.eat_ellipsis() {
                if std::mem::replace(&mut has_ellipsis, true) || !forwards {
                    let message = "`...` can only end a `musttail` call in a variadic function";
                    return Err(fault(code::SYNTAX, reader.input.since(start), message));
                }
                return Ok(());
            }
            let ty = reader.input.parameter_type()?;
            attributes.push(reader.input.value_attributes(PARAMETER)?);
            reader.argument(ty)?;
            if let Some(&expected) = parameters.get(types.len())
                && expected != ty
            {
                return Err(mismatch("this argument", reader.input.since(start), ty, expected));
            }
            types.push(ty);
            Ok(())
        })?;
        if forwards && !has_ellipsis {
            return Err(
                self.ill_typed("a `musttail` call in a variadic function must end with `...`")
            );
        }
        if let Some(signature) = signature
            && (types.len() < parameters.len()
                || types.len() > parameters.len() && !signature.is_variadic())
        {
            let name = type_name(signature);
            let wanted = parameters.len();
            let given = types.len();
            return Err(self.ill_typed(format!(
                "`{name}` takes {wanted} arguments, but this call has {given}"
            )));
        }
        self.argument_attributes(&attributes);
        Ok(types)
    }

    /// An argument of type `ty`, which may be `metadata`.
    #[inline]
    pub(super) fn argument(&mut self, ty: Type) -> Parse<()> {
        if ty != Type::METADATA {
            return self.operand(ty);
        }
        let before = self.input.scanner;
        if self.input.peek() != b'!' {
            let ty = self.input.value_type()?;
            if self.input.peek() == b'%' {
                return self.operand(ty);
            }
            self.input.scanner = before;
        }
        self.metadata_operand()
    }

    /// A type, which may be `metadata`, and an argument of it.
    pub(super) fn typed_argument(&mut self) -> Parse<()> {
        let ty = self.input.parameter_type()?;
        self.argument(ty)
    }

    pub(super) fn metadata_operand(&mut self) -> Parse<()> {
        let metadata = self.metadata()?;
        self.draft.metadata_operand(metadata);
        Ok(())
    }

    fn bundles(&mut self) -> Parse<()> {
        let mut bundles = Vec::new();
        self.bracketed(*b"[]", |reader| {
            let tag = Name::new(reader.input.string()?);
            let first = reader.draft.operands.len();
            reader.bracketed(*b"()", Self::typed_argument)?;
            let count = Attr::int((reader.draft.operands.len() - first) as i64);
            bundles.push(Attr::new(AttrKind::Tagged(tag, &[count])));
            Ok(())
        })?;
        if bundles.is_empty() {
            return Err(self.ill_typed("a list of operand bundles cannot be empty"));
        }
        self.draft.entries.push((key::BUNDLES, Attr::list(&bundles)));
        Ok(())
    }
}
