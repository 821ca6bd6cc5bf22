//! Turns the `noalias` parameters of an inlined callee into [scopes](AccessScopes) on its accesses.

use clave_ir::{Body, Editor, Mapping, Op, Opcode, Symbol};
use smallvec::SmallVec;

use crate::Environment;
use crate::analysis::Behavior;
use crate::analysis::alias::AccessScopes;
use crate::analysis::sources::{Classes, ELSEWHERE, Sources};

/// Hands out the bits for the scopes of one function, while there are any.
pub(in crate::calls) struct Scopes {
    used: u32,
}

impl Scopes {
    /// The bits that no access of `body` uses yet.
    pub fn free_in(body: &Body) -> Self {
        Self {
            used: body.all_ops().map(|op| AccessScopes::of(body, op).width()).max().unwrap_or(0),
        }
    }

    /// The first of `count` new bits.
    fn take(&mut self, count: u32) -> Option<u32> {
        if self.used + count > u32::BITS {
            return None;
        }
        self.used += count;
        Some(self.used - count)
    }

    /// Gives the copies of the callee's accesses scopes for its parameters, and new bits for the
    /// scopes that they had.
    pub(super) fn assign(
        &mut self,
        editor: &mut Editor,
        symbol: Symbol,
        callee: &Body,
        mapping: &Mapping,
        environment: &dyn Environment,
    ) {
        let is_access = |&op: &Op| matches!(callee.opcode(op), Opcode::Load | Opcode::Store);
        let accesses: SmallVec<[Op; 16]> = callee.all_ops().filter(is_access).collect();
        // Scopes only ever tell a store from another access.
        if accesses.len() < 2 || accesses.iter().all(|&op| callee.opcode(op) == Opcode::Load) {
            return;
        }
        let mut scopes: SmallVec<[AccessScopes; 16]> =
            SmallVec::from_elem(AccessScopes::default(), accesses.len());
        self.add_parameters(symbol, callee, &accesses, &mut scopes, environment);
        let width = accesses.iter().map(|&op| AccessScopes::of(callee, op).width()).max();
        if let Some(width @ 1..) = width
            && let Some(first) = self.take(width)
        {
            for (&op, scopes) in accesses.iter().zip(&mut scopes) {
                let old = AccessScopes::of(callee, op);
                scopes.within |= old.within << first;
                scopes.apart |= old.apart << first;
            }
        }
        for (op, scopes) in accesses.iter().zip(scopes) {
            let copy = mapping.ops[op];
            editor.set_operator(copy, scopes.put_on(*editor.operator(copy)));
        }
    }

    fn add_parameters(
        &mut self,
        symbol: Symbol,
        callee: &Body,
        accesses: &[Op],
        scopes: &mut [AccessScopes],
        environment: &dyn Environment,
    ) {
        let declared = Behavior::of_attributes(callee.operator(callee.root()).attributes);
        let parameters = callee.entry().map_or(&[][..], |entry| callee.arguments(entry));
        if !(0..parameters.len()).any(|index| declared.exclusive.contains(index)) {
            return;
        }
        let known =
            environment.summary(symbol).map_or(declared, |summary| declared.and(summary.behavior));
        let mut classes = Classes::new(callee, parameters, environment);
        let address = |op| *callee.operands(op).last().expect("an access has an address");
        let sources: SmallVec<[Sources; 16]> =
            accesses.iter().map(|&op| classes.sources(address(op))).collect();
        for index in (0..parameters.len()).filter(|&index| declared.exclusive.contains(index)) {
            let own: Sources = 1 << index;
            let related = if known.captures(index) { own | ELSEWHERE } else { own };
            // The callee's slots are apart from everything anyway.
            let is_apart = |sources: Sources| sources != 0 && sources & related == 0;
            if !sources.contains(&own) || !sources.iter().any(|&sources| is_apart(sources)) {
                continue;
            }
            let Some(bit) = self.take(1) else { return };
            for (&sources, scopes) in sources.iter().zip(&mut *scopes) {
                scopes.within |= u32::from(sources == own) << bit;
                scopes.apart |= u32::from(is_apart(sources)) << bit;
            }
        }
    }
}
