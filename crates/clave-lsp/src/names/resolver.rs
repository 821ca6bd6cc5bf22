//! From a mention to what it names.

use std::cell::RefCell;
use std::rc::Rc;

use clave_ir::Span;
use rustc_hash::FxHashMap;

use super::{Grammar, Kind, Mention, Name, Role, Scan, Statement};
use crate::document::Document;

/// Serves one request. It scans only the statements that it needs.
pub(crate) struct Resolver<'a> {
    pub document: &'a Document,
    pub grammar: &'static dyn Grammar,
    scans: RefCell<FxHashMap<Span, Rc<Scan<'a>>>>,
}

/// Something that has a name.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Target<'a> {
    pub kind: Kind,
    pub name: Name<'a>,
    /// Where it is defined, unless the whole file sees it.
    pub home: Option<Home>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Home {
    pub statement: Span,
    pub scope: usize,
}

/// A mention, with the statement that it is in.
#[derive(Clone)]
pub(crate) struct Found<'a> {
    pub scan: Rc<Scan<'a>>,
    pub index: usize,
}

impl<'a> Found<'a> {
    pub(crate) fn mention(&self) -> &Mention<'a> {
        &self.scan.mentions[self.index]
    }
}

impl<'a> Resolver<'a> {
    pub(crate) fn new(document: &'a Document) -> Self {
        Self { document, grammar: document.grammar(), scans: RefCell::default() }
    }

    /// The statement that `offset` is in, or ends at.
    pub(crate) fn statement_at(&self, offset: u32) -> Option<Statement> {
        let layout = self.document.layout();
        let index = layout.piece_at(offset)?;
        let piece = &layout.pieces[index];
        let whole = Statement::of(piece);
        if whole.has_code {
            return Some(whole);
        }
        let Some(several) = self.document.index().statements.get(&index) else {
            return Some(whole);
        };
        let count = several.partition_point(|span| piece.span.start + span.start <= offset);
        let span = several[..count].last()?.shifted(piece.span.start);
        (offset <= span.end).then_some(Statement { span, has_code: false })
    }

    /// All statements, in the order of the text.
    pub(crate) fn statements(&self) -> Vec<Statement> {
        let layout = self.document.layout();
        let mut statements = Vec::new();
        for &index in &layout.outer {
            let piece = &layout.pieces[index];
            let part =
                |span: &Span| Statement { span: span.shifted(piece.span.start), has_code: false };
            match self.document.index().statements.get(&index) {
                Some(several) => statements.extend(several.iter().map(part)),
                None => statements.push(Statement::of(piece)),
            }
        }
        statements
    }

    /// The scan of `statement`, which is kept for the rest of the request.
    pub(crate) fn scan(&self, statement: Span) -> Rc<Scan<'a>> {
        let mut scans = self.scans.borrow_mut();
        Rc::clone(scans.entry(statement).or_insert_with(|| Rc::new(self.document.scan(statement))))
    }

    /// The mention at `offset`, and what it names.
    pub(crate) fn target_at(&self, offset: u32) -> Option<(Found<'a>, Target<'a>)> {
        let scan = self.scan(self.statement_at(offset)?.span);
        let index = scan.mention_at(offset)?;
        let target = self.target(&scan, index)?;
        Some((Found { scan, index }, target))
    }

    /// What the mention at `index` defines or uses.
    pub(crate) fn target(&self, scan: &Scan<'a>, index: usize) -> Option<Target<'a>> {
        let mention = &scan.mentions[index];
        if mention.is_definition() {
            return Some(defined_in(scan, mention.scope, mention.kind, &mention.name));
        }
        self.look_up(scan, index, &mention.name)
    }

    /// What `name` would mean in the place of the mention at `index`.
    pub(crate) fn look_up(
        &self,
        scan: &Scan<'a>,
        index: usize,
        name: &Name<'a>,
    ) -> Option<Target<'a>> {
        let mention = &scan.mentions[index];
        if mention.role == Role::Member {
            let (owner, scope) = self.members(scan, index - 1)?;
            owner.definition(scope, mention.kind, name)?;
            return Some(defined_in(&owner, scope, mention.kind, name));
        }
        for &kind in self.grammar.meanings(mention.kind) {
            let defines = |&scope: &usize| scan.definition(scope, kind, name).is_some();
            if let Some(scope) = scan.outward(mention.scope).find(defines) {
                return Some(defined_in(scan, scope, kind, name));
            }
            if !kind.is_local() && self.document.index().named(kind, name).next().is_some() {
                return Some(Target { kind, name: name.clone(), home: None });
            }
        }
        None
    }

    /// The scope that holds the members of what the mention at `index` names.
    pub(crate) fn members(&self, scan: &Scan<'a>, index: usize) -> Option<(Rc<Scan<'a>>, usize)> {
        let target = self.target(scan, index)?;
        let home = self.homes(&target, scan).into_iter().next()?;
        let owner = self.scan(home.statement);
        let definition = owner.definition(home.scope, target.kind, &target.name)?;
        match owner.mentions[definition].role {
            Role::Definition { inner, .. } => Some((owner, inner?)),
            Role::Use | Role::Member => None,
        }
    }

    /// The definitions of `target`, which was found from `scan`.
    pub(crate) fn definitions(&self, target: &Target<'a>, scan: &Scan<'a>) -> Vec<Found<'a>> {
        let mut found = Vec::new();
        for home in self.homes(target, scan) {
            let scan = self.scan(home.statement);
            let index = scan.definition(home.scope, target.kind, &target.name);
            found.extend(index.map(|index| Found { scan, index }));
        }
        found
    }

    fn homes(&self, target: &Target<'a>, scan: &Scan<'a>) -> Vec<Home> {
        if let Some(home) = target.home {
            return vec![home];
        }
        let pieces = &self.document.layout().pieces;
        let headings = self.document.index().named(target.kind, &target.name);
        let mut homes: Vec<_> = headings
            .filter_map(|heading| self.statement_at(heading.mention(pieces).span.start))
            .map(|statement| Home { statement: statement.span, scope: 0 })
            .collect();
        // The index knows nothing of a file that is a single item.
        if homes.is_empty() {
            homes.push(Home { statement: scan.span(), scope: 0 });
        }
        homes
    }
}

fn defined_in<'a>(scan: &Scan<'a>, scope: usize, kind: Kind, name: &Name<'a>) -> Target<'a> {
    let home = (scope > 0 || kind.is_local()).then(|| Home { statement: scan.span(), scope });
    Target { kind, name: name.clone(), home }
}
