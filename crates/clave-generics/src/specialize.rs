//! Replaces every term in a body with what it stands for.
//!
//! Parameters become their arguments, generic types are expanded, and lookups become the table's
//! entry. A generic function with its arguments becomes the symbol of that specialization, which
//! the caller then makes in turn.

use clave_ir::extension::{Library, Specialization, Specialized, Templates};
use clave_ir::*;
use clave_mlir::attributes::dictionary;
use clave_mlir::type_name;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use crate::definition::{
    Definition, Kind, Sort, entries_key, parameters_key, properties, term_key,
};
use crate::ops;
use crate::term::{Term, describe, is_term};

/// The longest name of a specialization. Arguments that double in size at each step get here long
/// before the depth limit.
const LONGEST_NAME: usize = 8192;

/// How a build learns of generics.
pub(crate) static TEMPLATES: Templates = Templates {
    is_template: |root| Definition::of(root).is_some(),
    uses_templates: has_terms,
    heading: |root| root.with_attribute(key::PROPERTIES, properties(root).without(entries_key())),
    parts: Definition::entries,
    specialize,
    too_deep,
};

fn definition(library: &dyn Library, symbol: Symbol) -> Option<Definition> {
    Definition::of(&library.heading(symbol)?)
}

/// Whether `body` has anything to [`specialize`].
pub fn has_terms(body: &Body) -> bool {
    let mut search = Search(FxHashSet::default());
    let mut operators =
        (0..body.op_count() as u32).map(|index| *body.operator(Op::from_u32(index)));
    let mut types =
        (0..body.value_count() as u32).map(|index| body.type_of(Value::from_u32(index)));
    let mut has_term = |operator: Operator| {
        ops::CALL.is(operator.opcode)
            || ops::VALUE.is(operator.opcode)
            || search.ty(operator.subject).is_err()
            || search.attr(operator.attributes.into()).is_err()
    };
    operators.any(&mut has_term) || types.any(|ty| search.ty(ty).is_err())
}

/// Fails at the first term. It remembers what it has seen.
struct Search(FxHashSet<Attr>);

impl Substitution for Search {
    type Error = ();

    fn ty(&mut self, ty: Type) -> Result<Type, ()> {
        match (Term::of_type(ty), self.0.insert(ty.into())) {
            (Some(_), _) => Err(()),
            (_, false) => Ok(ty),
            _ => Parts(self).ty(ty),
        }
    }

    fn attr(&mut self, attr: Attr) -> Result<Attr, ()> {
        match attr.kind() {
            _ if is_term(attr) => Err(()),
            AttrKind::Type(ty) => self.ty(ty).map(Attr::from),
            AttrKind::Constant(_) => Ok(attr),
            _ if self.0.insert(attr) => Parts(self).attr(attr),
            _ => Ok(attr),
        }
    }
}

/// The body of a generic function for these arguments, or of any other item for none.
pub fn specialize(
    body: &Body,
    arguments: &[Attr],
    library: &dyn Library,
) -> Result<Specialized, Diagnostic> {
    let definition = Definition::of(body.operator(body.root()));
    let mut needs = Vec::new();
    let bindings =
        bind(definition.map_or(Attributes::EMPTY, |definition| definition.parameters), arguments);
    let mut evaluator =
        Evaluator { library, bindings, needs: &mut needs, types: FxHashMap::default(), depth: 0 };
    let body = body.substituted(&mut evaluator).map_err(|(op, error)| error.at(op, ""))?;
    if let Some(cast) = body
        .all_ops()
        .find(|&op| ops::CAST.is(body.opcode(op)) && !ops::is_resolved_cast(&body, op))
    {
        let [from, to] =
            [body.operands(cast)[0], body.result(cast)].map(|value| type_name(body.type_of(value)));
        return Err(fault(format!(
            "`gen.cast` needs one type on both sides, but has `{from}` and `{to}`"
        ))
        .at(cast, ""));
    }
    Ok(Specialized { body, needs })
}

fn bind(parameters: Attributes, arguments: &[Attr]) -> FxHashMap<Name, Attr> {
    parameters
        .entries()
        .iter()
        .map(|parameter| parameter.0)
        .zip(arguments.iter().copied())
        .collect()
}

struct Evaluator<'a> {
    library: &'a dyn Library,
    bindings: FxHashMap<Name, Attr>,
    needs: &'a mut Vec<Specialization>,
    types: FxHashMap<Type, Type>,
    /// How many definitions are being expanded, each for the one before.
    depth: usize,
}

type Evaluated<T> = Result<T, Diagnostic>;

fn fault(message: String) -> Diagnostic {
    Diagnostic::error("clave::generics", message)
}

impl Substitution for Evaluator<'_> {
    type Error = Diagnostic;

    fn ty(&mut self, ty: Type) -> Evaluated<Type> {
        if let Some(&known) = self.types.get(&ty) {
            return Ok(known);
        }
        let result = match Term::of_type(ty).map(|term| self.evaluate(term.attr())).transpose()? {
            Some(value) => value
                .as_type()
                .ok_or_else(|| fault(format!("`{}` is not a type", describe(value))))?,
            None => Parts(self).ty(ty)?,
        };
        self.types.insert(ty, result);
        Ok(result)
    }

    fn attr(&mut self, attr: Attr) -> Evaluated<Attr> {
        if !is_term(attr) {
            return Parts(self).attr(attr);
        }
        let value = self.evaluate(attr)?;
        Ok(if Term::application(value).is_some() { self.function(value)?.into() } else { value })
    }

    fn constant(&mut self, constant: &Constant) -> Evaluated<Constant> {
        if let Some(symbol) = constant.as_symbol() {
            return Ok(Constant {
                ty: self.ty(constant.ty)?,
                kind: ConstantKind::Symbol(self.library.stand_in(symbol)),
            });
        }
        Parts(self).constant(constant)
    }

    fn operation(
        &mut self,
        mut operator: Operator,
        results: &[Type],
    ) -> Evaluated<(Operator, Option<Constant>)> {
        let mut properties = properties(&operator).entries().to_vec();
        let mut take = |key| {
            properties
                .iter()
                .position(|entry| entry.0 == key)
                .map(|index| properties.remove(index).1)
        };
        let mut operand = None;
        if Definition::of(&operator).is_some() {
            take(parameters_key());
            take(name!("sym_visibility"));
            properties.push((name!("sym_visibility"), Attr::string("private")));
            operator = Operator {
                opcode: Opcode::Function,
                ..operator.with_attribute(key::LINKAGE, Attr::text(Linkage::Internal.word()))
            };
        } else if ops::CALL.is(operator.opcode)
            && let Some(term) = take(term_key())
        {
            let callee = self.evaluate(term).and_then(|callee| self.function(callee))?;
            operator.opcode = Opcode::Call;
            operand = Some(Constant::symbol(callee));
        } else if ops::VALUE.is(operator.opcode)
            && let Some(term) = take(term_key())
        {
            operator.opcode = Opcode::Constant;
            operand = Some(self.value(term, results[0])?);
        }
        operator.attributes = match &properties[..] {
            [] => operator.attributes.without(key::PROPERTIES),
            properties => operator.attributes.with(key::PROPERTIES, dictionary(properties)),
        };
        Ok((self.operator(operator)?, operand))
    }
}

impl Evaluator<'_> {
    /// The value of a term: a type, a constant, or a function or table with all its arguments
    /// known.
    fn evaluate(&mut self, term: Attr) -> Evaluated<Attr> {
        match Term::of(term) {
            Some(Term::Parameter(name)) => self.bindings.get(&name).copied().ok_or_else(|| {
                fault(format!("there is no parameter `{name}` here"))
                    .suggest(&name.text(), self.bindings.keys().map(|name| name.text()))
            }),
            Some(Term::Lookup(table, key)) => {
                self.evaluate(table).and_then(|table| self.look_up(table, key))
            }
            Some(Term::Symbol(symbol)) => self.apply(symbol, &[]),
            Some(Term::Apply(generic, arguments)) => {
                let arguments = arguments
                    .iter()
                    .map(|&argument| self.evaluate(argument))
                    .collect::<Evaluated<Vec<_>>>()?;
                self.apply(generic, &arguments)
            }
            _ => Parts(self).attr(term),
        }
    }

    fn apply(&mut self, symbol: Symbol, arguments: &[Attr]) -> Evaluated<Attr> {
        let applied = Term::Apply(symbol, arguments).attr();
        let name = symbol.stem();
        let definition = match definition(self.library, symbol) {
            Some(definition) => definition,
            None if !self.library.contains(symbol) => {
                return Err(fault(format!("nothing defines `@{name}`"))
                    .help("give the file that does, with --link"));
            }
            None if arguments.is_empty() => return Ok(applied),
            None => return Err(fault(format!("`@{name}` is not generic"))),
        };
        if describe(applied).len() > LONGEST_NAME {
            return Err(fault(format!("the arguments of `@{name}` keep growing")).help(ENDLESS));
        }
        self.check_arguments(applied, definition)?;
        match (definition.kind, definition.subject) {
            (Kind::Type, Some(yielded)) => self.inside(applied, definition, yielded),
            _ => Ok(applied),
        }
    }

    fn check_arguments(&mut self, applied: Attr, definition: Definition) -> Evaluated<()> {
        let Some((symbol, arguments)) = Term::application(applied) else { return Ok(()) };
        let parameters = definition.parameters.entries();
        let name = symbol.stem();
        if parameters.len() != arguments.len() {
            let expected = verify::counted(parameters.len(), "parameter");
            let given = verify::counted(arguments.len(), "argument");
            return Err(fault(format!("`@{name}` has {expected}, and is given {given}")));
        }
        for (&(parameter, sort), &argument) in parameters.iter().zip(arguments) {
            let unmet = match Sort::of(sort) {
                Sort::Type => argument.as_type().is_none().then(|| "a type".to_owned()),
                Sort::Constant => {
                    let ty = self.inside(applied, definition, sort)?;
                    let fits = argument
                        .as_constant()
                        .is_some_and(|constant| Attr::from(constant.ty) == ty);
                    (!fits).then(|| format!("a constant of type `{}`", describe(ty)))
                }
                Sort::Witness(interface) => {
                    let interface = self.inside(applied, definition, interface)?;
                    (self.interface_of(argument)? != Some(interface))
                        .then(|| format!("a witness of `{}`", describe(interface)))
                }
            };
            if let Some(expected) = unmet {
                return Err(fault(format!(
                    "`{parameter}` of `@{name}` takes {expected}, not `{}`",
                    describe(argument)
                )));
            }
        }
        Ok(())
    }

    /// The interface that `table` is a witness of. The table must have each of its keys.
    fn interface_of(&mut self, table: Attr) -> Evaluated<Option<Attr>> {
        let Some((symbol, definition @ Definition { subject: Some(interface), .. })) =
            self.defined(table, Kind::Witness)
        else {
            return Ok(None);
        };
        let interface = self.inside(table, definition, interface)?;
        let Some((required, _)) = self.defined(interface, Kind::Interface) else {
            return Err(fault(format!(
                "`{}` is not {}",
                describe(interface),
                Kind::Interface.noun()
            )));
        };
        let keys = self.library.keys(symbol);
        match self.library.keys(required).into_iter().find(|key| !keys.contains(key)) {
            Some(key) => Err(fault(format!(
                "`@{}` lacks `{key}`, which `@{}` requires",
                symbol.stem(),
                required.stem()
            ))),
            None => Ok(Some(interface)),
        }
    }

    fn look_up(&mut self, table: Attr, key: Name) -> Evaluated<Attr> {
        let not_a_table =
            || fault(format!("`{}` is not {}", describe(table), Kind::Witness.noun()));
        let (symbol, definition) = self.defined(table, Kind::Witness).ok_or_else(not_a_table)?;
        let entry = self.library.part(symbol, key).ok_or_else(|| {
            let keys = self.library.keys(symbol).into_iter().map(Name::text);
            fault(format!("`@{}` has no entry `{key}`", symbol.stem())).suggest(&key.text(), keys)
        })?;
        self.inside(table, definition, entry)
    }

    /// The constant of type `ty` that `term` stands for.
    fn value(&mut self, term: Attr, ty: Type) -> Evaluated<Constant> {
        let value = self.evaluate(term)?;
        match Term::of(value) {
            Some(Term::Constant(constant)) if constant.ty == ty => Ok(constant.clone()),
            Some(Term::Symbol(_) | Term::Apply(..)) => {
                Ok(Constant { ty, kind: ConstantKind::Symbol(self.function(value)?) })
            }
            _ => Err(fault(format!(
                "`{}` is no constant of type `{}`",
                describe(value),
                type_name(ty)
            ))),
        }
    }

    /// The symbol of the function that `value` is.
    fn function(&mut self, value: Attr) -> Evaluated<Symbol> {
        let not_a_function = || fault(format!("`{}` is not a function", describe(value)));
        let (generic, arguments) = Term::application(value).ok_or_else(not_a_function)?;
        match definition(self.library, generic).map(|definition| definition.kind) {
            None => Ok(self.library.stand_in(generic)),
            Some(Kind::Function) => {
                // The debug form also tells apart private symbols of one name.
                let tag = xxh3_64(format!("{value:?}").as_bytes()) | 1;
                let symbol = Symbol::tagged(Name::new(describe(value)), tag);
                self.needs.push(Specialization {
                    symbol,
                    generic,
                    arguments: Attr::list(arguments),
                });
                Ok(symbol)
            }
            Some(_) => Err(not_a_function()),
        }
    }

    /// Evaluates a term that is part of `definition`, with its parameters bound as in `applied`.
    fn inside(&mut self, applied: Attr, definition: Definition, term: Attr) -> Evaluated<Attr> {
        if self.depth == limits::SPECIALIZATION_DEPTH {
            return Err(too_deep(&describe(applied)));
        }
        let bindings = bind(
            definition.parameters,
            Term::application(applied).map_or(&[], |applied| applied.1),
        );
        let library = self.library;
        let depth = self.depth + 1;
        Evaluator { library, bindings, needs: self.needs, types: FxHashMap::default(), depth }
            .evaluate(term)
    }

    fn defined(&self, value: Attr, kind: Kind) -> Option<(Symbol, Definition)> {
        let symbol = Term::application(value)?.0;
        Some((
            symbol,
            definition(self.library, symbol).filter(|definition| definition.kind == kind)?,
        ))
    }
}

const ENDLESS: &str = "a generic that uses itself with ever larger arguments never ends";

/// The error for a `chain` of specializations that has reached the limit.
fn too_deep(chain: &str) -> Diagnostic {
    let limit = limits::SPECIALIZATION_DEPTH;
    Diagnostic::error(
        "clave::limit",
        format!("specializing goes deeper than the limit of {limit}: {chain}"),
    )
    .help(ENDLESS)
}
