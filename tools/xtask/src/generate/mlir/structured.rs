//! The operations of `scf`.

use super::builder::Builder;
use super::values::{Type, Value, assignments, list, parameters, typed, types};

/// How often a loop runs at most. It is a mask, so one less than a power of two.
pub const MOST_TRIPS: u64 = 7;

impl Builder<'_> {
    /// A statement: `scf.if`, with results or only for its effects.
    pub fn conditional(&mut self) {
        let condition = self.condition();
        if self.one_in(4) {
            self.region(format_args!("scf.if {condition}"), false, |builder| {
                builder.scope(&[], 1, Self::store)
            });
            return self.line("}");
        }
        let (kinds, results) = self.fresh_outcome();
        let opening = format!("{} = scf.if {condition} -> ({})", list(&results), list(&kinds));
        self.yielding_region(&opening, &kinds);
        self.yielding_region("} else", &kinds);
        self.close(&results);
    }

    /// A statement: `scf.for`, which may not run at all.
    pub fn for_loop(&mut self) {
        let (kinds, results) = self.fresh_outcome();
        let counter_type = self.choose(&[Type::Index, Type::Index, Type::I32]);
        let start = self.choose(&[0, 0, 1]);
        let step = self.choose(&[1, 1, 2, 3]);
        let start = self.integer(counter_type, start);
        let step = self.integer(counter_type, step);
        let end = self.trip_count(counter_type);
        let initial = self.operands(&kinds);
        let arguments = self.fresh_values(&[&[counter_type], &kinds[..]].concat());
        let annotation =
            if counter_type == Type::Index { String::new() } else { format!(" : {counter_type}") };
        let opening = format!(
            "{} = scf.for {} = {start} to {end} step {step} iter_args({}) -> ({}){annotation}",
            list(&results),
            arguments[0],
            assignments(&arguments[1..], &initial),
            list(&kinds),
        );
        self.region(opening, false, |builder| {
            let outcome = builder.body(&arguments, MOST_TRIPS, &kinds);
            builder.yield_values(&outcome);
        });
        self.close(&results);
    }

    /// A statement: `scf.while`, which counts down.
    pub fn while_loop(&mut self) {
        let carried = self.outcome_types();
        let kinds = [&[Type::I32], &carried[..]].concat();
        let initial = [vec![self.trip_count(Type::I32)], self.operands(&carried)].concat();
        let [results, before, after] = [(); 3].map(|()| self.fresh_values(&kinds));
        let starts = assignments(&before, &initial);
        let signature = types(&initial);
        let opening =
            format!("{} = scf.while ({starts}) : ({signature}) -> ({signature})", list(&results));
        self.region(opening, false, |builder| {
            let goes_on = builder.is_positive(before[0]);
            builder.line(format_args!("scf.condition({goes_on}) {}", typed(&before)));
        });
        self.region("} do", false, |builder| {
            builder.label(format_args!("^body({})", parameters(&after)));
            let next = builder.countdown_body(&after);
            builder.yield_values(&next);
        });
        self.close(&results);
    }

    /// A statement: `scf.index_switch`.
    pub fn index_switch(&mut self) {
        let selector = self.up_to(Type::Index, 3);
        let (kinds, results) = self.fresh_outcome();
        self.line(format_args!(
            "{} = scf.index_switch {selector} -> {}",
            list(&results),
            list(&kinds)
        ));
        self.yielding_region("case 0", &kinds);
        self.yielding_region("} case 2", &kinds);
        self.yielding_region("} default", &kinds);
        self.close(&results);
    }

    /// A statement: `scf.execute_region`, whose region has several blocks.
    pub fn execute_region(&mut self) {
        let (kinds, results) = self.fresh_outcome();
        self.region(
            format_args!("{} = scf.execute_region -> ({})", list(&results), list(&kinds)),
            true,
            |builder| {
                builder.scope(&[], 1, |builder| {
                    builder.diamond();
                    let outcome = builder.outcome(&kinds);
                    builder.yield_values(&outcome);
                });
            },
        );
        self.close(&results);
    }

    /// Some [`Self::outcome_types`], and a value of each that is not yet defined.
    pub fn fresh_outcome(&mut self) -> (Vec<Type>, Vec<Value>) {
        let kinds = self.outcome_types();
        let values = self.fresh_values(&kinds);
        (kinds, values)
    }

    /// A value from 0 to [`MOST_TRIPS`].
    pub fn trip_count(&mut self, kind: Type) -> Value {
        self.up_to(kind, MOST_TRIPS.cast_signed())
    }

    /// Whether a loop that counts down goes on.
    pub fn is_positive(&mut self, counter: Value) -> Value {
        let zero = self.integer(counter.kind, 0);
        self.compare("sgt", counter, zero)
    }

    /// Writes the body of a loop whose `state` is a counter and an outcome, and returns the next
    /// state.
    pub fn countdown_body(&mut self, state: &[Value]) -> Vec<Value> {
        let kinds: Vec<_> = state[1..].iter().map(|value| value.kind).collect();
        let outcome = self.body(state, MOST_TRIPS, &kinds);
        let counter =
            self.scope(&[], MOST_TRIPS, |builder| builder.with_constant("subi", state[0], 1));
        [vec![counter], outcome].concat()
    }

    fn yielding_region(&mut self, opening: &str, kinds: &[Type]) {
        self.region(opening, false, |builder| {
            let outcome = builder.body(&[], 1, kinds);
            builder.yield_values(&outcome);
        });
    }

    fn yield_values(&mut self, values: &[Value]) {
        self.line(format_args!("scf.yield {}", typed(values)));
    }

    fn close(&mut self, results: &[Value]) {
        self.line("}");
        self.offer(results);
    }
}
