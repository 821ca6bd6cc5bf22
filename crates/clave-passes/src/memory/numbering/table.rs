//! Finds an earlier operation that computes the same as a later one.

use std::hash::{Hash, Hasher};

use clave_ir::{Body, Flags, Op, Opcode, Operator, Traits, Type, Value};
use hashbrown::HashTable;
use rustc_hash::FxHasher;

/// Where in the walk an operation stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Epoch {
    /// Changes on entering a region that may use no value from outside.
    pub scope: u32,
    /// Changes whenever memory may have. It is zero for an operation that does not read any.
    pub generation: u32,
}

/// The last operation that was seen to compute each expression.
///
/// Nothing is removed on leaving a block. The walk is depth-first, so an entry that does not
/// dominate the current operation never will dominate another, and is overwritten.
pub(super) struct Table {
    entries: HashTable<Entry>,
}

#[derive(Clone, Copy)]
struct Entry {
    hash: u32,
    op: Op,
    epoch: Epoch,
}

/// What an operation computes, in one form for all that are equivalent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Expression<'a> {
    operator: Operator,
    /// The first two operands, in the order of their handles if that makes no difference.
    first: [Value; 2],
    rest: &'a [Value],
    result: Option<Type>,
}

impl<'a> Expression<'a> {
    /// What `op` computes. For a store, that is the load that would read the value back.
    #[inline]
    pub fn of(body: &'a Body, op: Op) -> Self {
        let mut operator = *body.operator(op);
        operator.flags.remove(Flags::PROMISES);
        let operands = body.operands(op);
        let result = body.results(op).first().map(|result| body.type_of(result));
        if let Some(access) = body.as_access(op) {
            let operator = Operator::new(Opcode::Load);
            let first = [access.address, Value::PENDING];
            return Self { operator, first, rest: access.indices, result: Some(access.ty) };
        }
        let (first, rest) = match *operands {
            [left, right]
                if right < left
                    && (operator.opcode.is(Traits::COMMUTATIVE)
                        || operator.predicate.is_some()) =>
            {
                operator.predicate = operator.predicate.map(|predicate| predicate.swapped());
                ([right, left], &[][..])
            }
            [left, right, ref rest @ ..] => ([left, right], rest),
            [only] => ([only, Value::PENDING], &[][..]),
            [] => ([Value::PENDING; 2], &[][..]),
        };
        Self { operator, first, rest, result }
    }

    /// The comparison that holds exactly when this one does not.
    pub fn negated(self) -> Option<Self> {
        let predicate = Some(self.operator.predicate?.inverse());
        Some(Self { operator: Operator { predicate, ..self.operator }, ..self })
    }

    #[inline]
    fn hash(&self, scope: u32) -> u32 {
        let Operator { opcode, predicate, attributes, subject, .. } = self.operator;
        let mut hasher = FxHasher::default();
        (
            opcode,
            predicate.map_or(0, |predicate| predicate as u8),
            attributes,
            subject,
            self.first,
            scope,
        )
            .hash(&mut hasher);
        self.result.inspect(|result| result.hash(&mut hasher));
        for operand in self.rest.iter() {
            operand.hash(&mut hasher);
        }
        hasher.finish() as u32
    }
}

impl Table {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { entries: HashTable::with_capacity(capacity) }
    }

    /// The operation that was last entered for `expression`.
    pub fn find(&self, body: &Body, expression: &Expression<'_>, scope: u32) -> Option<Op> {
        let hash = expression.hash(scope);
        self.entries
            .find(spread(hash), |entry| entry.matches(body, hash, expression, scope))
            .map(|entry| entry.op)
    }

    /// An equivalent of `op` from the same epoch that passes `usable`. If there is none, `op` is
    /// entered.
    #[inline]
    pub fn leader(
        &mut self,
        body: &Body,
        op: Op,
        epoch: Epoch,
        usable: impl FnOnce(Op) -> bool,
    ) -> Option<Op> {
        let expression = Expression::of(body, op);
        let hash = expression.hash(epoch.scope);
        let new = Entry { hash, op, epoch };
        let mut met_erased = false;
        let matches = |entry: &Entry| {
            met_erased |= entry.hash == hash && body.is_erased(entry.op);
            entry.matches(body, hash, &expression, epoch.scope)
        };
        let entry = self
            .entries
            .entry(spread(hash), matches, |entry| spread(entry.hash))
            .or_insert(new)
            .into_mut();
        if entry.op != op && entry.epoch == epoch && usable(entry.op) {
            return Some(entry.op);
        }
        *entry = new;
        // An erased operation matches nothing, so those of one expression would pile up.
        let is_erased = |entry: &Entry| entry.hash == hash && body.is_erased(entry.op);
        if met_erased && let Ok(stale) = self.entries.find_entry(spread(hash), is_erased) {
            stale.remove();
        }
        None
    }
}

impl Entry {
    #[inline]
    fn matches(&self, body: &Body, hash: u32, expression: &Expression<'_>, scope: u32) -> bool {
        (self.hash, self.epoch.scope) == (hash, scope)
            && !body.is_erased(self.op)
            && Expression::of(body, self.op) == *expression
    }
}

/// The table takes bits from both ends of a hash.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
