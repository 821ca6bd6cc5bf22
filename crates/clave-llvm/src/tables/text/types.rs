//! Gives named types their identity.
//!
//! A structure's identity includes its body, and a body may name later structures. So bodies are
//! first read with a placeholder for each structure. Old typed pointers erase their placeholders
//! then, and a cycle that remains is a structure that contains itself.

use clave_ir::format::{Binding, Key};
use clave_ir::{Attr, Span, Type, TypeKind, limits, name};

use super::Loader;
use crate::parse::{Parser, key_of, too_deep};
use crate::syntax::spelling::show;
use crate::syntax::{Identifier, Parse, Scanner, code, fault};
use crate::tables::identity::Structures;

/// The most types that may be spelled out in place of one name. It keeps aliases of aliases from
/// exploding.
const LARGEST_EXPANSION: usize = 1 << 20;

struct Definition<'a> {
    name: Identifier<'a>,
    key: Key,
    is_structure: bool,
    /// The body with placeholders, unless it is opaque or faulty.
    body: Option<Type>,
    state: State,
}

#[derive(Clone, Copy)]
enum State {
    Waiting,
    Active,
    /// The type, and how deeply it nests.
    Done(Type, usize),
}

struct Resolver<'a> {
    definitions: Vec<Definition<'a>>,
    structures: Structures,
    /// How many more types the current definition may expand to.
    budget: usize,
}

fn placeholder(index: usize) -> Type {
    Type::new(TypeKind::Named { stem: name!("\0"), ordinal: index as u32, body: None })
}

impl<'a> Loader<'a> {
    pub(super) fn types(&mut self, written: &[(Identifier<'a>, Span)]) {
        let mut definitions = Vec::new();
        let mut spans = Vec::new();
        for &(name, span) in written {
            let key = key_of(&name);
            let mut scanner = Scanner::within(self.text, span);
            scanner.eat(b'<');
            let is_structure = scanner.peek() == b'{' || scanner.is_word("opaque");
            if self.define(key, name.span) {
                if is_structure {
                    self.tables.bindings.insert(key, Binding::Type(placeholder(definitions.len())));
                }
                definitions.push(Definition {
                    name,
                    key,
                    is_structure,
                    body: None,
                    state: State::Waiting,
                });
                spans.push(span);
            }
        }
        for (definition, span) in definitions.iter_mut().zip(spans) {
            definition.body =
                self.read(span, |parser| body(parser, definition.is_structure)).flatten();
            if let Some(ty) = definition.body
                && !definition.is_structure
            {
                self.tables.bindings.insert(definition.key, Binding::Type(ty));
            }
        }
        let mut resolver = Resolver { definitions, structures: Structures::default(), budget: 0 };
        for index in 0..resolver.definitions.len() {
            let resolved = resolver.resolve(index, 0);
            let ty = self
                .report(resolved)
                .map_or_else(|| resolver.name(index, None, 0).0, |resolved| resolved.0);
            let Definition { key, is_structure, .. } = resolver.definitions[index];
            self.tables.bindings.insert(key, Binding::Type(ty));
            if is_structure {
                self.tables.types.push((key, ty));
            }
        }
    }
}

fn body(parser: &mut Parser<'_>, is_structure: bool) -> Parse<Option<Type>> {
    if parser.eat_word("opaque") {
        return Ok(None);
    }
    let body = if is_structure { parser.compound_type()? } else { parser.ty()? };
    Ok(Some(body))
}

impl Resolver<'_> {
    /// The type of a definition, and how deeply it nests. A faulty one becomes opaque, so it is
    /// reported once.
    fn resolve(&mut self, index: usize, depth: usize) -> Parse<(Type, usize)> {
        let Definition { name, body, state, is_structure, .. } = self.definitions[index];
        match state {
            State::Done(ty, height) => return Ok((ty, height)),
            State::Active => {
                return Err(fault(
                    code::TYPE,
                    name.span,
                    format!("`{}` contains itself", show(name.raw)),
                ));
            }
            State::Waiting => self.definitions[index].state = State::Active,
        }
        let budget = std::mem::replace(&mut self.budget, LARGEST_EXPANSION);
        let filled = body.map(|body| self.fill(body, name.span, depth)).transpose();
        self.budget = budget;
        match filled {
            Ok(Some((ty, height))) if !is_structure => Ok((ty, height)),
            Ok(filled) => {
                Ok(self.name(index, filled.map(|body| body.0), filled.map_or(0, |body| body.1)))
            }
            Err(error) => {
                self.name(index, None, 0);
                Err(error)
            }
        }
    }

    fn name(&mut self, index: usize, body: Option<Type>, height: usize) -> (Type, usize) {
        let definition = &mut self.definitions[index];
        if let State::Done(ty, height) = definition.state {
            return (ty, height);
        }
        let ty = self.structures.name(definition.key.name, body);
        definition.state = State::Done(ty, height);
        (ty, height)
    }

    /// `ty` with structures in place of placeholders, and how deeply it nests.
    fn fill(&mut self, ty: Type, span: Span, depth: usize) -> Parse<(Type, usize)> {
        self.budget = self
            .budget
            .checked_sub(1)
            .ok_or_else(|| fault(code::LIMIT, span, "this type is too large"))?;
        if depth > limits::NESTING {
            return Err(too_deep(span));
        }
        if let TypeKind::Named { ordinal, .. } = ty.kind() {
            return self.resolve(ordinal as usize, depth);
        }
        let mut height = 0;
        let mut part = |part: Type| -> Parse<Type> {
            let (filled, inner) = self.fill(part, span, depth + 1)?;
            height = height.max(inner + 1);
            Ok(filled)
        };
        let mut parts =
            |parts: &[Type]| parts.iter().copied().map(&mut part).collect::<Parse<Vec<_>>>();
        let filled = match ty.kind() {
            TypeKind::Array { element, length } => Type::array(part(element)?, length),
            TypeKind::Struct { fields, packed } => {
                Type::new(TypeKind::Struct { fields: &parts(fields)?, packed })
            }
            TypeKind::Function { parameters, results, variadic } => {
                Type::function(&parts(parameters)?, &parts(results)?, variadic)
            }
            TypeKind::Other { name, parameters } => {
                let fill =
                    |&attr: &Attr| attr.as_type().map_or(Ok(attr), |ty| part(ty).map(Attr::from));
                Type::new(TypeKind::Other {
                    name,
                    parameters: &parameters.iter().map(fill).collect::<Parse<Vec<_>>>()?,
                })
            }
            _ => ty,
        };
        if height > limits::NESTING { Err(too_deep(span)) } else { Ok((filled, height)) }
    }
}
