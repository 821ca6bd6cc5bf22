//! The names of values.
//!
//! A name is visible from its definition to the end of its region. A use that comes first gets a
//! placeholder, which is replaced when the item is finished.

use clave_ir::{Diagnostic, LocalName, Op, Span, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Parser;
use super::types::decimal;
use crate::locate::find_name;
use crate::print::type_name;
use crate::scanner::{Result, error, shown};

/// The index of the first placeholder. No item has this many values.
const FIRST_PLACEHOLDER: u32 = 1 << 31;

/// A short list of values.
pub type Values = SmallVec<[Value; 4]>;

/// The name of a value that is yet to be defined.
#[derive(Clone, Copy)]
pub struct ValueName<'a> {
    pub(super) text: &'a [u8],
    pub(super) start: u32,
}

impl ValueName<'_> {
    pub(super) fn span(self) -> Span {
        Span::new(self.start as usize, self.start as usize + self.text.len() + 1)
    }
}

/// Consecutive values under one name. A count of 0 stands for none.
#[derive(Clone, Copy, Default)]
struct Group {
    first: u32,
    count: u32,
    start: u32,
}

struct Placeholder<'a> {
    name: ValueName<'a>,
    index: u32,
    ty: Option<Type>,
    value: Option<Value>,
}

#[derive(Default)]
pub(super) struct ValueNames<'a> {
    numbered: Vec<Group>,
    named: FxHashMap<&'a [u8], Group>,
    /// The visible names, in the order of their definitions.
    visible: Vec<&'a [u8]>,
    placeholders: Vec<Placeholder<'a>>,
    waiting: FxHashMap<&'a [u8], Vec<usize>>,
}

/// The number that `name` is, if it is small enough to index a table.
#[inline]
fn small_number(name: &[u8]) -> Option<usize> {
    let is_plain = matches!(name, [b'0'] | [b'1'..=b'9', ..]) && name.len() < 5;
    if is_plain { decimal(name).map(|number| number as usize) } else { None }
}

impl<'a> ValueNames<'a> {
    #[inline]
    fn get(&self, name: &[u8]) -> Group {
        match small_number(name) {
            Some(number) => self.numbered.get(number),
            None => self.named.get(name),
        }
        .copied()
        .unwrap_or_default()
    }

    #[inline]
    fn slot(&mut self, name: &'a [u8]) -> &mut Group {
        let Some(number) = small_number(name) else { return self.named.entry(name).or_default() };
        if number >= self.numbered.len() {
            self.numbered.resize((number + 1).next_power_of_two().max(64), Group::default());
        }
        &mut self.numbered[number]
    }

    pub(super) fn reserve(&mut self, values: usize) {
        self.named.reserve(values);
        self.visible.reserve(values);
    }

    pub(super) fn mark(&self) -> usize {
        self.visible.len()
    }

    /// Hides the names that were defined since `mark`.
    pub(super) fn close(&mut self, mark: usize) {
        for index in mark..self.visible.len() {
            self.slot(self.visible[index]).count = 0;
        }
        self.visible.truncate(mark);
    }
}

impl<'a> Parser<'a> {
    /// Reads the name of a value that is defined here.
    #[inline]
    pub fn value_name(&mut self) -> Result<ValueName<'a>> {
        let start = self.position() as u32;
        Ok(ValueName { text: self.suffixed(b'%', "a value such as `%name`")?, start })
    }

    /// Reads a use of a value. Its type must then be [stated](Self::resolve).
    #[inline]
    pub fn operand(&mut self) -> Result<Value> {
        let name = self.value_name()?;
        let index = if self.peek() == b'#' { self.result_number()? } else { 0 };
        match self.values.get(name.text) {
            group if index < group.count => Ok(Value::from_u32(group.first + index)),
            Group { count: 0, .. } => Ok(self.placeholder(name, index)),
            group => Err(no_such_result(name, index, group)),
        }
    }

    /// Reads any number of uses with commas between them. A comma that no value follows is left.
    pub fn operands(&mut self) -> Result<Values> {
        let mut operands = Values::new();
        self.each_operand(|operand| operands.push(operand)).map(|()| operands)
    }

    #[inline]
    pub(crate) fn each_operand(&mut self, mut receive: impl FnMut(Value)) -> Result<()> {
        while self.peek() == b'%' {
            receive(self.operand()?);
            let mut ahead = self.scanner.clone();
            if !ahead.eat(",") || ahead.peek() != b'%' {
                break;
            }
            self.scanner = ahead;
        }
        Ok(())
    }

    /// Reads uses between two brackets.
    pub fn operands_in(&mut self, open: &str, close: &str) -> Result<Values> {
        self.expect(open)?;
        let operands = self.operands()?;
        self.expect(close).map(|()| operands)
    }

    fn result_number(&mut self) -> Result<u32> {
        let start = self.position();
        let number = decimal(self.suffixed(b'#', "the number of a result")?)
            .and_then(|number| number.try_into().ok());
        number.ok_or_else(|| self.error_from(start, "expected the number of a result"))
    }

    fn placeholder(&mut self, name: ValueName<'a>, index: u32) -> Value {
        let number = self.values.placeholders.len();
        self.values.waiting.entry(name.text).or_default().push(number);
        self.values.placeholders.push(Placeholder { name, index, ty: None, value: None });
        Value::from_u32(FIRST_PLACEHOLDER + number as u32)
    }

    /// The type of an operand. It is `void` for one that is neither defined nor resolved yet.
    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        match value.as_u32().checked_sub(FIRST_PLACEHOLDER) {
            Some(number) => self.values.placeholders[number as usize].ty.unwrap_or(Type::VOID),
            None => self.builder.type_of(value),
        }
    }

    /// States the type that the text gives to an operand.
    #[inline]
    pub fn resolve(&mut self, value: Value, ty: Type) -> Result<()> {
        if value.as_u32() < FIRST_PLACEHOLDER && self.builder.type_of(value) == ty {
            Ok(())
        } else {
            self.resolve_slowly(value, ty)
        }
    }

    /// States the types of a list of operands.
    pub fn resolve_all(&mut self, values: &[Value], types: &[Type]) -> Result<()> {
        if values.len() != types.len() {
            let counted = clave_ir::verify::counted;
            return Err(self.op_error(format!(
                "has {}, but {}",
                counted(values.len(), "operand"),
                counted(types.len(), "type")
            )));
        }
        for (&value, &ty) in values.iter().zip(types) {
            self.resolve(value, ty)?;
        }
        Ok(())
    }

    #[cold]
    fn resolve_slowly(&mut self, value: Value, ty: Type) -> Result<()> {
        if let Some(number) = value.as_u32().checked_sub(FIRST_PLACEHOLDER) {
            self.values.placeholders[number as usize].ty = Some(ty);
            return Ok(());
        }
        let name = self.map.spell(self.map.values[value]).unwrap_or_default();
        let name = name.split('#').next().unwrap_or_default().as_bytes();
        let op = self.span_from(self.op_start);
        let start = find_name(self.scanner.text, op, b'%', name).next().unwrap_or(op).start;
        Err(mismatch(
            ValueName { text: name, start },
            ty,
            self.values.get(name),
            self.builder.type_of(value),
        ))
    }

    /// Gives `name` to `count` values from `first` on.
    #[inline]
    pub(super) fn define(&mut self, name: ValueName<'a>, first: Value, count: u32) -> Result<()> {
        let group = Group { first: first.as_u32(), count, start: name.start };
        let earlier = std::mem::replace(self.values.slot(name.text), group);
        if earlier.count > 0 {
            let fault = Diagnostic::error(
                "clave::redefined",
                format!("`%{}` is defined twice", shown(name.text)),
            );
            let first = ValueName { start: earlier.start, ..name };
            return Err(fault
                .at(name.span(), "defined again")
                .at(first.span(), "first defined here")
                .into());
        }
        self.values.visible.push(name.text);
        match (count, small_number(name.text)) {
            (1, Some(number)) => self.map.values[first] = LocalName::Number(number as u32),
            (1, None) => self.map.values[first] = LocalName::Text(self.map.store(name.text)),
            _ => {
                for index in 0..count {
                    let spelled = self.map.store(
                        &[name.text, b"#", itoa::Buffer::new().format(index).as_bytes()].concat(),
                    );
                    self.map.values[Value::from_u32(group.first + index)] =
                        LocalName::Text(spelled);
                }
            }
        }
        if self.values.waiting.is_empty() { Ok(()) } else { self.settle(name, group) }
    }

    /// Connects the earlier uses of `name` to its definition.
    fn settle(&mut self, name: ValueName<'a>, group: Group) -> Result<()> {
        for number in self.values.waiting.remove(name.text).unwrap_or_default() {
            let placeholder = &mut self.values.placeholders[number];
            if placeholder.index >= group.count {
                return Err(no_such_result(placeholder.name, placeholder.index, group));
            }
            placeholder.value = Some(Value::from_u32(group.first + placeholder.index));
        }
        Ok(())
    }

    /// Replaces every placeholder.
    pub(super) fn fill_placeholders(&mut self) -> Result<()> {
        let mut values = Vec::with_capacity(self.values.placeholders.len());
        for &Placeholder { name, ty, value, .. } in &self.values.placeholders {
            let value = value.ok_or_else(|| self.undefined(name))?;
            let actual = self.builder.type_of(value);
            if let Some(stated) = ty.filter(|&ty| ty != actual) {
                return Err(mismatch(name, stated, self.values.get(name.text), actual));
            }
            values.push(value);
        }
        for op in (0..if values.is_empty() { 0 } else { self.builder.op_count() as u32 })
            .map(Op::from_u32)
        {
            for slot in self.builder.input_uses(op).collect::<SmallVec<[_; 8]>>() {
                if let Some(number) =
                    self.builder.used_value(slot).as_u32().checked_sub(FIRST_PLACEHOLDER)
                {
                    self.builder.fill(slot, values[number as usize]);
                }
            }
        }
        Ok(())
    }

    #[cold]
    fn undefined(&self, name: ValueName<'_>) -> Box<Diagnostic> {
        let spelled = format!("%{}", shown(name.text));
        let known = self
            .map
            .values
            .values()
            .filter_map(|&name| Some(format!("%{}", self.map.spell(name)?)));
        match self.values.get(name.text).start {
            0 => error("clave::undefined", name.span(), format!("`{spelled}` is not defined"))
                .suggest(&spelled, known),
            start => error(
                "clave::dominance",
                name.span(),
                format!("`{spelled}` is used outside the region that defines it"),
            )
            .at(ValueName { start, ..name }.span(), "defined here"),
        }
        .into()
    }
}

#[cold]
fn no_such_result(name: ValueName<'_>, index: u32, group: Group) -> Box<Diagnostic> {
    let fault = error(
        "clave::undefined",
        name.span(),
        format!("`%{}` has no result #{index}", shown(name.text)),
    );
    let defined = format!("names {}", clave_ir::verify::counted(group.count as usize, "result"));
    fault.at(ValueName { start: group.start, ..name }.span(), defined).into()
}

#[cold]
fn mismatch(name: ValueName<'_>, stated: Type, group: Group, actual: Type) -> Box<Diagnostic> {
    let stated = type_name(stated);
    let actual = type_name(actual);
    Diagnostic::error(
        "clave::type",
        format!("`%{}` has the type `{actual}`, but is used as `{stated}`", shown(name.text)),
    )
    .at(name.span(), format!("used as `{stated}`"))
    .at(ValueName { start: group.start, ..name }.span(), format!("defined as `{actual}`"))
    .into()
}
