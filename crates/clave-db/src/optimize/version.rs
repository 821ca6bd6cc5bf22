//! An item at one point on its way through the stages.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use clave_ir::format::Entry;
use clave_ir::{Body, Declaration, MadeItem, Name, Span, Symbol, Trace};
use clave_passes::Order;
use clave_passes::analysis::Summary;

use super::rosters::{input_of, output_of};
use super::{Db, Stage, StageSymbol, Surroundings};
use crate::link::Member;
use crate::read::{SourceFile, fitted};

/// A member as it was linked, an item that a pass has made, or what a stage makes of either.
///
/// It is known by its stage and its symbol alone, so it keeps its memos if its item moves to
/// another file, or if an earlier stage starts to touch it.
#[salsa::tracked]
pub(crate) struct Version<'db> {
    /// The stage that edits it, or else the first that sees it.
    #[returns(copy)]
    pub stage: Stage<'db>,
    #[returns(copy)]
    pub symbol: Symbol,
    #[tracked]
    #[returns(copy)]
    pub making: Making<'db>,
    #[tracked]
    #[returns(copy)]
    pub stock: Stock<'db>,
    /// Its header as other items know it, unless a plan rewrites it. Other passes change nothing
    /// that a user relies on, so users do not wait for them.
    #[tracked]
    #[returns(copy)]
    pub known_header: Option<Declaration>,
}

/// Where the body of a version comes from.
#[derive(Clone, Copy, PartialEq, salsa::SalsaValue)]
pub(crate) enum Making<'db> {
    /// From its member. Passes start by adjusting the root.
    Linked(Adjustment),
    /// From the passes that edited this other version.
    Made(Version<'db>),
    /// From the passes of its stage, which start from this one.
    Edited(Version<'db>),
}

/// How a module's options change the root of a member.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default, salsa::SalsaValue)]
pub(crate) struct Adjustment {
    pub drops_optnone: bool,
    pub internalizes: bool,
}

/// The member that a version stems from.
#[derive(Clone, Copy, PartialEq, salsa::SalsaValue)]
pub(crate) struct Stock<'db> {
    pub member: Member<'db>,
    /// Whether the version is not of the member itself, but of an item that passes on it have made.
    pub is_made: bool,
}

/// What the passes of one stage make of an item.
#[derive(PartialEq)]
pub(crate) struct Edited {
    /// It is `None` if they leave the result of an earlier stage as it is.
    pub change: Option<Change>,
    pub made: Vec<MadeItem>,
}

#[derive(PartialEq)]
pub(crate) struct Change {
    pub body: Arc<Body>,
    pub trace: Trace,
}

impl Edited {
    pub(crate) fn into_memo(self) -> Arc<Self> {
        let fit = |Change { body, trace }| Change {
            body: Arc::new(fitted(Arc::unwrap_or_clone(body))),
            trace: fitted(trace),
        };
        Arc::new(Self { change: self.change.map(fit), made: self.made })
    }
}

/// The symbols that an item refers to, and those of the items that its passes have made.
#[derive(PartialEq)]
struct References {
    mentioned: Vec<Symbol>,
    made: Vec<Symbol>,
}

impl<'db> Version<'db> {
    pub(crate) fn file(self, db: &'db dyn Db) -> SourceFile {
        self.stock(db).member.file(db)
    }

    pub(crate) fn entry(self, db: &'db dyn Db) -> Entry {
        let Stock { member, is_made } = self.stock(db);
        if is_made { made_entry(self.symbol(db)) } else { member.entry(db) }
    }

    pub(crate) fn header(self, db: &'db dyn Db) -> Declaration {
        self.known_header(db).unwrap_or_else(|| header_of_body(db, self))
    }

    /// The version that its passes start from, if it has any.
    pub(crate) fn input(self, db: &'db dyn Db) -> Option<Self> {
        match self.making(db) {
            Making::Edited(input) => Some(input),
            Making::Linked(_) | Making::Made(_) => None,
        }
    }

    /// What its passes give, if it has any. Only a module with no faults may be asked.
    pub(crate) fn edited(self, db: &'db dyn Db) -> Option<&'db Arc<Edited>> {
        self.input(db)?;
        Some(edited(db, self))
    }

    pub(crate) fn body(self, db: &'db dyn Db) -> &'db Body {
        match self.making(db) {
            Making::Linked(_) => self.stock(db).member.body(db),
            Making::Made(_) | Making::Edited(_) => own_body(db, self).as_ref(),
        }
    }

    /// The symbols that it refers to.
    pub(crate) fn mentions(self, db: &'db dyn Db) -> &'db [Symbol] {
        match self.making(db) {
            Making::Linked(_) => self.stock(db).member.mentions(db),
            Making::Made(_) | Making::Edited(_) => &references(db, self).mentioned,
        }
    }

    /// The symbols of the items that its passes have made.
    pub(super) fn made_symbols(self, db: &'db dyn Db) -> &'db [Symbol] {
        &references(db, self).made
    }

    /// Leads from its body to the source maps, unless the body is as it was read.
    pub(crate) fn origins(self, db: &'db dyn Db) -> Option<&'db Trace> {
        static FROM_NOTHING: LazyLock<Trace> = LazyLock::new(Trace::default);
        match self.making(db) {
            Making::Linked(_) => None,
            Making::Made(_) => Some(&FROM_NOTHING),
            Making::Edited(input) => match &edited(db, self).change {
                None => input.origins(db),
                Some(change) if starts_from_sources(db, self) => Some(&change.trace),
                Some(_) => composed_trace(db, self).as_ref(),
            },
        }
    }
}

/// The entry of an item that a pass has made. A local one has its tag in its name.
pub(crate) fn made_entry(symbol: Symbol) -> Entry {
    let name = match symbol.tag() {
        0 => symbol.stem(),
        tag => Name::new([symbol.stem().bytes(), format!(".{tag:x}").as_bytes()].concat()),
    };
    Entry { symbol, name, number: None, piece: 0, name_span: Span::default() }
}

#[salsa::tracked]
fn edited<'db>(db: &'db dyn Db, version: Version<'db>) -> Arc<Edited> {
    db.edit(version)
}

/// The body without its trace. It stays equal when only the origins of its parts change.
#[salsa::tracked]
fn own_body<'db>(db: &'db dyn Db, version: Version<'db>) -> Arc<Body> {
    if let Making::Made(maker) = version.making(db) {
        let made = edited(db, maker).made.iter().find(|item| item.symbol == version.symbol(db));
        return Arc::new(
            made.expect("a made item has a version only while it is made").body.clone(),
        );
    }
    match &edited(db, version).change {
        Some(change) => Arc::clone(&change.body),
        None => Arc::clone(own_body(db, version.edited_input(db))),
    }
}

#[salsa::tracked(returns(copy))]
fn header_of_body<'db>(db: &'db dyn Db, version: Version<'db>) -> Declaration {
    Declaration::of(version.body(db))
}

#[salsa::tracked]
fn references<'db>(db: &'db dyn Db, version: Version<'db>) -> References {
    let made = version.edited(db).map_or(&[][..], |edited| &edited.made);
    References {
        mentioned: version.body(db).symbols(),
        made: made.iter().map(|item| item.symbol).collect(),
    }
}

#[salsa::tracked]
pub(crate) fn summary<'db>(db: &'db dyn Db, version: Version<'db>) -> Summary {
    let Some(edited) = version.edited(db) else {
        return Summary::of(version.body(db), &[], &Surroundings::new(db, version));
    };
    let inlined = edited.change.as_ref().map_or(&[][..], |change| &change.trace.frames);
    Summary::of(version.body(db), inlined, &Surroundings::of_passes(db, version))
}

/// Whether all bodies that the passes on `version` can see are as they were read.
fn starts_from_sources<'db>(db: &'db dyn Db, version: Version<'db>) -> bool {
    let stage = version.stage(db);
    stage.index(db) == 0 && stage.order(db) != Order::BottomUp
}

#[salsa::tracked]
fn composed_trace<'db>(db: &'db dyn Db, version: Version<'db>) -> Option<Trace> {
    let change = edited(db, version).change.as_ref()?;
    Some(continue_trace(db, version, &change.trace).into_owned())
}

/// Continues a trace of the passes on `version` back to the source maps.
pub(crate) fn continue_trace<'a, 'db>(
    db: &'db dyn Db,
    version: Version<'db>,
    trace: &'a Trace,
) -> Cow<'a, Trace> {
    if starts_from_sources(db, version) {
        return Cow::Borrowed(trace);
    }
    let input = version.input(db).and_then(|input| input.origins(db));
    Cow::Owned(trace.after(input, |frame| {
        let callee = StageSymbol::new(db, version.stage(db), frame.callee);
        match frame.stage {
            clave_ir::Stage::Optimized => output_of(db, callee)?.origins(db),
            _ => input_of(db, callee)?.origins(db),
        }
    }))
}
