//! Specializes templates, and puts a target's own functions in place of those that they stand for.
//!
//! Each specialization is a member of its own, shared by all files that ask for it. An item that
//! merely uses templates or target intrinsics is replaced by its specialization for no arguments.

use std::sync::Arc;

use clave_decorations::Target;
use clave_ir::extension::{Library, Specialization, Specialized, Templates};
use clave_ir::{
    Attr, Body, DataLayout, Declaration, Declarations, Diagnostic, Dialect, Name, Operator, Symbol,
    limits,
};
use rustc_hash::FxHashSet;

use super::member::{Instance, Recipe};
use super::resolution::chosen;
use super::{Clash, Member, Module, ModuleSymbol, form, resolve};
use crate::read::{self, Db, FileDeclarations, Item, Subject};
use crate::{Language, Step};

/// `members` without the templates, and with every specialization that the rest need, each after
/// its first user.
pub(super) fn expand<'db>(
    db: &'db dyn Db,
    module: Module,
    members: &[Member<'db>],
) -> Result<Vec<Member<'db>>, Box<Clash<'db>>> {
    let mut expansion = Expansion { db, module, members: Vec::new(), made: FxHashSet::default() };
    for &member in members {
        if templates_of(db, &member.header(db).operator).is_some() {
            continue;
        }
        expansion.declare_intrinsic(member);
        if uses_templates(db, member.item(db)) || uses_intrinsics(db, module, member) {
            expansion.specialize(member)?;
        } else {
            expansion.members.push(member);
        }
    }
    Ok(expansion.members)
}

struct Expansion<'db> {
    db: &'db dyn Db,
    module: Module,
    members: Vec<Member<'db>>,
    made: FxHashSet<Symbol>,
}

impl<'db> Expansion<'db> {
    fn declare_intrinsic(&mut self, member: Member<'db>) {
        let Self { db, module, .. } = *self;
        if let Some(symbol) = intrinsic(db, ModuleSymbol::new(db, module, member.symbol(db)))
            && definer(db, ModuleSymbol::new(db, module, symbol)).is_none()
            && self.made.insert(symbol)
        {
            self.members.push(member.instance(db, module, symbol, Recipe::Declare));
        }
    }

    /// It goes depth first, so that an endless expansion reaches the limit before it has branched
    /// much.
    fn specialize(&mut self, user: Member<'db>) -> Result<(), Box<Clash<'db>>> {
        let db = self.db;
        let mut chain = vec![self.add(user, user.symbol(db), Attr::list(&[]))];
        while let Some((_, rest)) = chain.last_mut() {
            let Some(need) = rest.find(|need| self.made.insert(need.symbol)) else {
                chain.pop();
                continue;
            };
            let template = definer(db, ModuleSymbol::new(db, self.module, need.generic))
                .expect("a template was found where it is used");
            if chain.len() > limits::SPECIALIZATION_DEPTH {
                let names: Vec<_> =
                    chain.iter().take(4).map(|link| format!("`{}`", link.0.name(db))).collect();
                let templates = templates_of(db, &template.header(db).operator)
                    .expect("only a template is specialized with arguments");
                let error = (templates.too_deep)(&format!("{} needs …", names.join(" needs ")))
                    .at(need.symbol, "it is specialized again and again")
                    .at(need.symbol, "the chain starts here");
                return Err(Box::new(Clash { error, members: [template, user] }));
            }
            chain.push(self.add(template, need.symbol, need.arguments));
        }
        Ok(())
    }

    /// Adds a specialization, and gives it with those that it needs.
    fn add(
        &mut self,
        template: Member<'db>,
        symbol: Symbol,
        arguments: Attr,
    ) -> (Member<'db>, std::slice::Iter<'db, Specialization>) {
        let recipe = Recipe::Specialize(arguments);
        let instance = Instance::new(self.db, self.module, symbol, template, recipe);
        self.members.push(Member::Made(instance));
        (Member::Made(instance), needs(self.db, instance).iter())
    }
}

/// The dialect that has the item with this root as a template.
fn templates_of(db: &dyn Db, root: &Operator) -> Option<&'static Templates> {
    db.options().dialects.interfaces::<Templates>().find(|templates| (templates.is_template)(root))
}

#[salsa::tracked(returns(copy))]
fn uses_templates<'db>(db: &'db dyn Db, item: Item<'db>) -> bool {
    let mut all = db.options().dialects.interfaces::<Templates>();
    item.file(db).language(db) == Language::Mlir
        && all.any(|templates| (templates.uses_templates)(read::body(db, item)))
}

fn uses_intrinsics<'db>(db: &'db dyn Db, module: Module, member: Member<'db>) -> bool {
    let is_intrinsic = |&symbol| intrinsic(db, ModuleSymbol::new(db, module, symbol)).is_some();
    has_intrinsics(db, module) && member.mentions(db).iter().any(is_intrinsic)
}

#[salsa::tracked(returns(copy))]
fn has_intrinsics(db: &dyn Db, module: Module) -> bool {
    let target = Target(form(db, module).machine.target().triple());
    chosen(db, module).all.iter().any(|member| target.intrinsic(&member.header(db)).is_some())
}

#[derive(PartialEq)]
pub(super) struct Made {
    pub body: Arc<Body>,
    needs: Vec<Specialization>,
}

/// The template's own dialect goes first, and then each other has its turn with no arguments.
#[salsa::tracked]
pub(super) fn specialized<'db>(
    db: &'db dyn Db,
    instance: Instance<'db>,
) -> Result<Made, Diagnostic> {
    let Recipe::Specialize(arguments) = instance.recipe(db) else {
        unreachable!("only a specialization is specialized");
    };
    let template = instance.template(db);
    db.note(Step::Read, template.file(db), instance.symbol(db));
    let library = Definitions { db, module: instance.module(db) };
    let root = template.header(db).operator;
    let mut dialects: Vec<&Templates> = db.options().dialects.interfaces().collect();
    dialects.sort_by_key(|templates| !(templates.is_template)(&root));

    let mut made = Specialized { body: template.body(db).clone(), needs: Vec::new() };
    let mut arguments = arguments.items();
    for templates in dialects {
        let next = (templates.specialize)(&made.body, std::mem::take(&mut arguments), &library)?;
        made.body = next.body;
        made.needs.extend(next.needs);
    }
    Ok(Made { body: Arc::new(made.body), needs: made.needs })
}

#[salsa::tracked]
fn needs<'db>(db: &'db dyn Db, instance: Instance<'db>) -> Vec<Specialization> {
    match specialized(db, instance) {
        Ok(made) => made.needs.clone(),
        Err(_) => Vec::new(),
    }
}

/// What is wrong with `member`, and not with the item that it is made from.
pub(crate) fn instance_faults<'db>(db: &'db dyn Db, member: Member<'db>) -> &'db [Diagnostic] {
    let Member::Made(instance) = member else { return &[] };
    if !matches!(instance.recipe(db), Recipe::Specialize(_)) {
        return &[];
    }
    if let Err(error) = specialized(db, instance) {
        return std::slice::from_ref(error);
    }
    // The specialization that failed is reported. The faults of its caller would only echo that.
    if lacks_a_callee(db, instance) {
        return &[];
    }
    verified_instance(db, instance)
}

fn lacks_a_callee<'db>(db: &'db dyn Db, instance: Instance<'db>) -> bool {
    needs(db, instance).iter().any(|need| {
        let callee = resolve(db, ModuleSymbol::new(db, instance.module(db), need.symbol));
        matches!(callee, Some(Member::Made(callee)) if specialized(db, callee).is_err())
    })
}

#[salsa::tracked]
fn verified_instance<'db>(db: &'db dyn Db, instance: Instance<'db>) -> Vec<Diagnostic> {
    let member = Member::Made(instance);
    let file = member.file(db);
    db.note(Step::Verify, file, instance.symbol(db));
    let own = FileDeclarations::new(db, file);
    let subject = Subject {
        db,
        file,
        symbol: instance.symbol(db),
        body: member.body(db),
        model: Some(member.item(db)),
        declarations: &LinkedDeclarations { db, module: instance.module(db), own },
    };
    subject.faults(Some(file.language(db)))
}

/// The headers of a module's members, as an item of one of its files sees them.
struct LinkedDeclarations<'db> {
    db: &'db dyn Db,
    module: Module,
    own: FileDeclarations<'db>,
}

impl Declarations for LinkedDeclarations<'_> {
    fn layout(&self) -> DataLayout {
        self.own.layout()
    }

    fn target(&self) -> clave_ir::Target {
        self.own.target()
    }

    fn declaration(&self, symbol: Symbol) -> Option<Declaration> {
        let db = self.db;
        let member = resolve(db, ModuleSymbol::new(db, self.module, symbol))?;
        // An LLVM item equals what an MLIR file declares for it only once that is lowered.
        if member.file(db).language(db) == Language::Llvm
            && let Some(declared) = self.own.declaration(symbol)
        {
            return Some(declared);
        }
        Some(member.header(db))
    }

    fn dialects(&self) -> &[&'static Dialect] {
        self.own.dialects()
    }
}

/// The member that linking chose for a symbol, before any specializing.
#[salsa::tracked(returns(copy))]
fn definer<'db>(db: &'db dyn Db, symbol: ModuleSymbol<'db>) -> Option<Member<'db>> {
    chosen(db, symbol.module(db)).find(symbol.symbol(db))
}

/// The target's own function that stands for a symbol.
#[salsa::tracked(returns(copy))]
fn intrinsic<'db>(db: &'db dyn Db, symbol: ModuleSymbol<'db>) -> Option<Symbol> {
    let target = Target(form(db, symbol.module(db)).machine.target().triple());
    target.intrinsic(&definer(db, symbol)?.header(db)).map(Symbol::external)
}

/// The root of the template that `symbol` names, with its dialect.
fn template<'db>(
    db: &'db dyn Db,
    symbol: ModuleSymbol<'db>,
) -> Option<(Operator, &'static Templates)> {
    let root = definer(db, symbol)?.header(db).operator;
    Some((root, templates_of(db, &root)?))
}

#[salsa::tracked(returns(copy))]
fn heading<'db>(db: &'db dyn Db, symbol: ModuleSymbol<'db>) -> Option<Operator> {
    let (root, templates) = template(db, symbol)?;
    Some((templates.heading)(&root))
}

#[salsa::tracked(returns(copy))]
fn part<'db>(db: &'db dyn Db, symbol: ModuleSymbol<'db>, key: Name) -> Option<Attr> {
    let (root, templates) = template(db, symbol)?;
    (templates.parts)(&root).get(key)
}

#[salsa::tracked]
fn keys<'db>(db: &'db dyn Db, symbol: ModuleSymbol<'db>) -> Vec<Name> {
    let Some((root, templates)) = template(db, symbol) else { return Vec::new() };
    (templates.parts)(&root).entries().iter().map(|entry| entry.0).collect()
}

struct Definitions<'db> {
    db: &'db dyn Db,
    module: Module,
}

impl Definitions<'_> {
    fn symbol(&self, symbol: Symbol) -> ModuleSymbol<'_> {
        ModuleSymbol::new(self.db, self.module, symbol)
    }
}

impl Library for Definitions<'_> {
    fn heading(&self, symbol: Symbol) -> Option<Operator> {
        heading(self.db, self.symbol(symbol))
    }

    fn part(&self, symbol: Symbol, key: Name) -> Option<Attr> {
        part(self.db, self.symbol(symbol), key)
    }

    fn keys(&self, symbol: Symbol) -> Vec<Name> {
        keys(self.db, self.symbol(symbol)).clone()
    }

    fn contains(&self, symbol: Symbol) -> bool {
        definer(self.db, self.symbol(symbol)).is_some()
    }

    fn stand_in(&self, function: Symbol) -> Symbol {
        intrinsic(self.db, self.symbol(function)).unwrap_or(function)
    }
}
