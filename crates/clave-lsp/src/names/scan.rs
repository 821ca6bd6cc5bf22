//! The names of one statement, and their scopes.

use clave_ir::Span;
use rustc_hash::FxHashMap;

use super::{Form, Kind, Mention, Name, Role};

pub(crate) struct Scan<'a> {
    /// In the order of the text.
    pub mentions: Vec<Mention<'a>>,
    /// The first stands for the file, and has the span of the statement.
    pub scopes: Vec<Scope>,
    definitions: FxHashMap<(usize, Kind, Name<'a>), usize>,
}

/// A function or a region.
pub(crate) struct Scope {
    pub parent: Option<usize>,
    pub span: Span,
    /// The offset of its opening brace. A declaration has none.
    pub code: Option<u32>,
}

impl<'a> Scan<'a> {
    pub(super) fn new(statement: Span) -> Self {
        let scopes = vec![Scope { parent: None, span: statement, code: None }];
        Self { mentions: Vec::new(), scopes, definitions: FxHashMap::default() }
    }

    pub(super) fn add_scope(&mut self, parent: usize, span: Span) -> usize {
        self.scopes.push(Scope { parent: Some(parent), span, code: None });
        self.scopes.len() - 1
    }

    /// Adds `mention`, and gives its index.
    pub(super) fn add(&mut self, mention: Mention<'a>) -> usize {
        let index = self.mentions.len();
        if mention.is_definition() {
            let key = (mention.scope, mention.kind, mention.name.clone());
            let first = self.definitions.entry(key).or_insert(index);
            // An instruction that has no name yet seems to take the number of the next one.
            if let Some(earlier) = self.mentions.get_mut(*first)
                && earlier.form == Form::Implied
            {
                earlier.role = Role::Use;
                earlier.name = Name { text: Vec::new().into(), number: None };
                *first = index;
            }
        }
        self.mentions.push(mention);
        index
    }

    /// Lets the definition at `index`, if there is one, reach to `end`.
    pub(super) fn extend(&mut self, index: Option<usize>, end: u32) {
        if let Some(index) = index
            && let Role::Definition { extent, .. } = &mut self.mentions[index].role
        {
            extent.end = extent.end.max(end);
        }
    }

    /// Makes `scope` that of the members of the definition at `index`, unless it has one.
    pub(super) fn own(&mut self, index: Option<usize>, scope: usize) {
        if let Some(index) = index
            && let Role::Definition { inner, .. } = &mut self.mentions[index].role
        {
            inner.get_or_insert(scope);
        }
    }

    pub(crate) fn span(&self) -> Span {
        self.scopes[0].span
    }

    /// The first definition of `name` in `scope` itself.
    pub(super) fn definition(&self, scope: usize, kind: Kind, name: &Name<'a>) -> Option<usize> {
        self.definitions.get(&(scope, kind, name.clone())).copied()
    }

    /// `scope`, and then those around it.
    pub(crate) fn outward(&self, scope: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(scope), |&scope| self.scopes[scope].parent)
    }

    /// The mention whose token a cursor at `offset` is in, or else ends at.
    pub(crate) fn mention_at(&self, offset: u32) -> Option<usize> {
        let count = self.mentions.partition_point(|mention| mention.span.start <= offset);
        let index = self.mentions[..count].iter().rposition(|found| found.form != Form::Implied)?;
        (offset <= self.mentions[index].span.end).then_some(index)
    }

    /// The innermost scope at `offset`.
    pub(crate) fn scope_at(&self, offset: u32) -> usize {
        let holds = |scope: &Scope| (scope.span.start..=scope.span.end).contains(&offset);
        self.scopes.iter().rposition(holds).unwrap_or(0)
    }
}
