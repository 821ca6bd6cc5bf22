//! Calls on strings and bytes, as transfers, loads and offsets.

use clave_ir::{
    Align, Constant, Editor, Flags, Name, Op, Opcode, Operator, Position, Predicate, Type, Value,
};

use crate::Environment;
use crate::analysis::{Comparison, constant_bytes, constant_string};
use crate::rewrite::{create_call, mangled};

/// Replaces `call` of the library function `name`, if there is a cheaper way.
pub(super) fn simplify(editor: &mut Editor, call: Op, name: &[u8], environment: &dyn Environment) {
    let Some(result) = editor.results(call).first() else { return };
    let arguments = editor.operands(call)[1..].to_vec();
    let ty = editor.type_of(result);
    let mut site = Site { editor, call, environment };
    if let Some(value) = site.cheaper(name, &arguments, ty) {
        editor.replace_with_value(call, value);
    }
}

struct Site<'a> {
    editor: &'a mut Editor,
    call: Op,
    environment: &'a dyn Environment,
}

impl<'a> Site<'a> {
    fn cheaper(&mut self, name: &[u8], arguments: &[Value], ty: Type) -> Option<Value> {
        let gives_first = arguments.first().is_some_and(|&first| self.editor.type_of(first) == ty);
        let gives_int = ty.int_width().is_some_and(|width| width > 8);
        match (name, arguments) {
            (b"memcpy" | b"memmove" | b"memset", &[to, from, length])
                if gives_first && self.editor.type_of(length).is_int() =>
            {
                self.transfer(std::str::from_utf8(name).ok()?, to, from, length)?;
                Some(to)
            }
            (b"strcpy" | b"stpcpy", &[to, from]) if gives_first => {
                let length = self.string(from)?.len();
                let size = self.size(to, length + 1)?;
                self.transfer("memcpy", to, from, size)?;
                if name == b"strcpy" { Some(to) } else { self.offset(to, length) }
            }
            (b"strchr" | b"strrchr", &[text, wanted]) if gives_first => {
                let length = self.string(text)?.len();
                let mut bytes =
                    constant_bytes(self.editor, text, self.environment)?[..=length].iter();
                let wanted = self.editor.as_int(wanted)?.to_u64()? as u8;
                let is_wanted = |&byte: &u8| byte == wanted;
                let index = if name == b"strchr" {
                    bytes.position(is_wanted)
                } else {
                    bytes.rposition(is_wanted)
                };
                match index {
                    Some(index) => self.offset(text, index),
                    None => Some(self.editor.constant(Constant::zero(ty))),
                }
            }
            (b"strlen", &[text]) if gives_int && self.is_only_tested() => {
                Some(self.first_byte(text, ty))
            }
            (b"strcmp", &[text, other]) if gives_int && self.string(other)?.is_empty() => {
                Some(self.first_byte(text, ty))
            }
            (b"memcmp" | b"bcmp" | b"strncmp", &[left, right, length])
                if gives_int && self.editor.as_int(length)?.is_one() =>
            {
                let bytes = [left, right].map(|side| self.first_byte(side, ty));
                Some(self.compute(Opcode::Sub.into(), &bytes, ty))
            }
            (b"memcmp" | b"bcmp", &[left, right, length]) if gives_int && self.is_only_tested() => {
                let width = 8 * self
                    .editor
                    .as_int(length)?
                    .to_u64()
                    .filter(|size| matches!(size, 2 | 4 | 8))?
                    as u32;
                let words = [left, right].map(|side| self.load(side, Type::int(width)));
                let differ = self.compute(Operator::compare(Predicate::Ne), &words, Type::I1);
                Some(self.compute(Opcode::ZExt.into(), &[differ], ty))
            }
            _ => None,
        }
    }

    fn string(&self, pointer: Value) -> Option<&'a [u8]> {
        constant_string(self.editor, pointer, self.environment)
    }

    /// Whether all that matters of the result is whether it is zero.
    fn is_only_tested(&self) -> bool {
        let editor = &*self.editor;
        let tests_zero = |test: Comparison| {
            test.predicate.is_equality()
                && editor.as_constant(test.right).is_some_and(Constant::is_zero)
        };
        let comparison = |user| Comparison::of(editor, editor.results(user).first()?);
        editor.users(editor.result(self.call)).all(|user| comparison(user).is_some_and(tests_zero))
    }

    fn transfer(&mut self, word: &str, to: Value, mut from: Value, length: Value) -> Option<Op> {
        let mut types = vec![mangled(self.editor.type_of(to))];
        if word == "memset" {
            if self.editor.type_of(from).int_width()? <= 8 {
                return None;
            }
            from = self.compute(Opcode::Trunc.into(), &[from], Type::I8);
        } else {
            types.push(mangled(self.editor.type_of(from)));
        }
        types.push(mangled(self.editor.type_of(length)));
        let name = Name::new(format!("llvm.{word}.{}", types.join(".")));
        let volatile = self.editor.integer(Type::I1, 0);
        Some(create_call(
            self.editor,
            Position::Before(self.call),
            name,
            &[to, from, length, volatile],
            &[],
        ))
    }

    /// `bytes` in the type of the offsets from `pointer`.
    fn size(&mut self, pointer: Value, bytes: usize) -> Option<Value> {
        let space = self.editor.type_of(pointer).address_space()?;
        let ty = Type::int(self.environment.layout().index_width(space));
        Some(self.editor.integer(ty, bytes as i64))
    }

    fn offset(&mut self, pointer: Value, bytes: usize) -> Option<Value> {
        let step = Operator::new(Opcode::GetElementPtr)
            .with_subject(Type::I8)
            .with_flags(Flags::IN_BOUNDS);
        let bytes = self.size(pointer, bytes)?;
        Some(self.compute(step, &[pointer, bytes], self.editor.type_of(pointer)))
    }

    fn first_byte(&mut self, pointer: Value, ty: Type) -> Value {
        let byte = self.load(pointer, Type::I8);
        self.compute(Opcode::ZExt.into(), &[byte], ty)
    }

    fn load(&mut self, pointer: Value, ty: Type) -> Value {
        self.compute(Operator::new(Opcode::Load).with_align(Align::ONE), &[pointer], ty)
    }

    fn compute(&mut self, operator: Operator, operands: &[Value], ty: Type) -> Value {
        self.editor.compute(Position::Before(self.call), operator, operands, ty)
    }
}
