//! The loop passes, each by itself and in the two sequences of the levels.
//!
//! A sequence finds the loops once, and again only after a step has changed the graph. So a
//! function with no cycle costs one search of its blocks.

use clave_ir::{Block, Editor};

use super::copy::Copier;
use super::hints::Unrolling;
use super::{Aim, Evolution, Forest, SimpleLoop};
use super::{
    checksum, counters, delete, forward, idiom, licm as motion, peel, rotate, unroll, unswitch,
};
use crate::Environment;
use crate::analysis::Loop;
use crate::rewrite::{
    erase_if_dead, merge_into_predecessor, remove_trivial_arguments, remove_unreachable_blocks,
};
use crate::vectorize::vectorize_loop;

/// How often the innermost loops are gone over, as their removal or copying makes new ones.
const MOST_WAVES: usize = 4;
/// The most loops with others in them that are unrolled in one function.
const MOST_OUTER_LOOPS: usize = 16;
/// The cost of the code that unswitching may repeat where little is to be gained.
const FRUGAL_UNSWITCHING: u32 = 6;

/// Rotates, hoists, simplifies counters and removes the loops that need not be. It adds little
/// code, so that the function may still be inlined.
pub fn optimize_loops(editor: &mut Editor, environment: &dyn Environment) {
    motion::hoist_from_structured_loops(editor, environment);
    Nest::run(editor, environment, |nest| {
        nest.rotate()?;
        nest.move_invariants();
        nest.simplify_counters()?;
        nest.in_waves(|work| work.replace_or_delete() || work.unroll_fully())?;
        Some(())
    });
}

/// Unswitches, peels, vectorizes and unrolls.
pub fn finish_loops(editor: &mut Editor, environment: &dyn Environment) {
    Nest::run(editor, environment, |nest| {
        nest.skips_calls = true;
        nest.unroll_outer_loops()?;
        nest.move_invariants();
        nest.simplify_counters()?;
        if nest.in_waves(|work| work.replace_or_delete() || work.unswitch() || work.peel())? {
            nest.clean_up()?;
            nest.move_invariants();
            nest.simplify_counters()?;
        }
        nest.finish_each(|work| work.vectorize() || work.forward_and_unroll());
        Some(())
    });
}

/// Gives each loop a preheader and blocks for its exits.
pub fn simplify_loops(editor: &mut Editor, _: &dyn Environment) {
    Forest::with_exits(editor, |_, _, _| true);
}

/// Moves the tests of loops to their ends.
pub fn rotate_loops(editor: &mut Editor, environment: &dyn Environment) {
    if let Some(forest) = Forest::prepare(editor) {
        rotate::rotate(editor, &forest, environment);
    }
}

/// Moves invariant code out of loops.
pub fn licm(editor: &mut Editor, environment: &dyn Environment) {
    motion::hoist_from_structured_loops(editor, environment);
    if let Some(forest) = Forest::with_exits(editor, motion::may_sink_store) {
        motion::move_invariants(
            editor,
            &forest,
            &forest.examined().collect::<Vec<_>>(),
            environment,
        );
    }
}

/// Decides the comparisons of counters, and widens them.
pub fn simplify_counters(editor: &mut Editor, environment: &dyn Environment) {
    Nest::run(editor, environment, Nest::simplify_counters);
}

/// Turns loops that fill or copy memory into calls, and bitwise checksums into look-ups.
pub fn replace_idioms(editor: &mut Editor, environment: &dyn Environment) {
    in_waves(editor, environment, |work| {
        work.replace_idioms();
        false
    });
}

/// Removes loops that have no effects.
pub fn delete_loops(editor: &mut Editor, environment: &dyn Environment) {
    in_waves(editor, environment, |work| work.delete());
}

/// Moves branches on invariants out of loops.
pub fn unswitch_loops(editor: &mut Editor, environment: &dyn Environment) {
    in_waves(editor, environment, |work| work.unswitch());
}

/// Runs first rounds that are unlike the others before their loops.
pub fn peel_loops(editor: &mut Editor, environment: &dyn Environment) {
    in_waves(editor, environment, |work| work.peel());
}

/// Hands stored values to the next round.
pub fn forward_across_rounds(editor: &mut Editor, environment: &dyn Environment) {
    in_waves(editor, environment, |work| {
        forward::forward_stores(work.editor, &mut work.evolution, work.environment);
        false
    });
}

/// Replaces short loops with copies of their bodies.
pub fn unroll_loops_fully(editor: &mut Editor, environment: &dyn Environment) {
    in_waves(editor, environment, |work| work.unroll_fully());
}

/// Unrolls loops in full, or else in part.
pub fn unroll_loops(editor: &mut Editor, environment: &dyn Environment) {
    Nest::run(editor, environment, |nest| {
        nest.in_waves(|work| work.unroll_fully())?;
        nest.unroll_outer_loops()?;
        nest.finish_each(|work| work.unroll_partly());
        Some(())
    });
}

/// Lets loops work on vectors.
pub fn vectorize_loops(editor: &mut Editor, environment: &dyn Environment) {
    Nest::run(editor, environment, |nest| {
        nest.finish_each(|work| work.vectorize());
        Some(())
    });
}

fn in_waves(editor: &mut Editor, environment: &dyn Environment, step: Step) {
    Nest::run(editor, environment, |nest| nest.in_waves(step));
}

/// A transformation of one innermost loop. It returns whether it has changed the graph.
type Step = fn(&mut Work<'_>) -> bool;

/// The loops of a function while a sequence runs. A step gives `None` when no cycle is left.
struct Nest<'a> {
    editor: &'a mut Editor,
    environment: &'a dyn Environment,
    forest: Forest,
    copier: Copier,
    aim: Aim,
    /// Whether hoisting and counters leave out the loops with calls, which gain little a second
    /// time.
    skips_calls: bool,
}

impl<'a> Nest<'a> {
    fn run<T>(
        editor: &'a mut Editor,
        environment: &'a dyn Environment,
        sequence: impl FnOnce(&mut Self) -> Option<T>,
    ) {
        let Some(forest) = Forest::with_exits(editor, motion::may_sink_store) else { return };
        let copier = Copier::new(editor);
        let aim = Aim::of(editor, environment);
        sequence(&mut Self { editor, environment, forest, copier, aim, skips_calls: false });
    }

    fn refresh(&mut self) -> Option<()> {
        self.environment.poll();
        self.forest = Forest::with_exits(self.editor, motion::may_sink_store)?;
        Some(())
    }

    fn chosen_loops(&self) -> Vec<Loop> {
        let is_chosen = |&each: &Loop| {
            !self.skips_calls
                || SimpleLoop::new(self.editor, &self.forest, each)
                    .is_some_and(|it| !it.has_call(self.editor))
        };
        self.forest.examined().filter(is_chosen).collect()
    }

    fn rotate(&mut self) -> Option<()> {
        if rotate::rotate(self.editor, &self.forest, self.environment) {
            self.refresh()?;
        }
        Some(())
    }

    fn move_invariants(&mut self) {
        let loops = self.chosen_loops();
        motion::move_invariants(self.editor, &self.forest, &loops, self.environment);
    }

    fn simplify_counters(&mut self) -> Option<()> {
        let loops = self.chosen_loops();
        if counters::simplify_counters(self.editor, &self.forest, &loops, self.environment) {
            self.refresh()?;
        }
        Some(())
    }

    /// Unrolls the loops that hold others and ask for it.
    fn unroll_outer_loops(&mut self) -> Option<()> {
        for _ in 0..MOST_OUTER_LOOPS {
            if !self.unroll_one_outer_loop() {
                break;
            }
            self.refresh()?;
        }
        Some(())
    }

    fn unroll_one_outer_loop(&mut self) -> bool {
        let Self { editor, environment, forest, copier, aim, .. } = self;
        for each in forest.examined().filter(|&each| forest.loops.height(each) > 0) {
            let Some(subject) = SimpleLoop::new(editor, forest, each) else { continue };
            if matches!(subject.hints(editor).unrolling, Unrolling::Free | Unrolling::Never) {
                continue;
            }
            let mut evolution = Evolution::new(subject, environment.layout());
            if unroll::unroll_fully(editor, &mut evolution, *aim, copier, *environment)
                || unroll::unroll_partly(editor, &mut evolution, *aim, copier, *environment)
            {
                return true;
            }
        }
        false
    }

    /// Folds what copies of loops have made constant.
    fn clean_up(&mut self) -> Option<()> {
        crate::combine::instsimplify(self.editor, self.environment);
        crate::control::simplify_cfg(self.editor, self.environment);
        self.refresh()
    }

    /// Takes `step` on each innermost loop, and then on those that this has made. Returns whether
    /// the graph has changed.
    fn in_waves(&mut self, step: Step) -> Option<bool> {
        let mut settled = Vec::new();
        for wave in 0..MOST_WAVES {
            if !self.step_each(step, wave, &mut settled) {
                return Some(wave > 0);
            }
            self.refresh()?;
        }
        Some(true)
    }

    /// Takes a last `step` on each innermost loop, and tidies the blocks that it adds.
    fn finish_each(&mut self, step: Step) {
        let first_new = self.editor.block_count() as u32;
        if !self.step_each(step, 0, &mut Vec::new()) {
            return;
        }
        let editor = &mut *self.editor;
        remove_unreachable_blocks(editor);
        for block in (first_new..editor.block_count() as u32).map(Block::from_u32) {
            if editor.region_of(block).is_none() {
                continue;
            }
            for op in editor.ops_reversed(block).collect::<Vec<_>>() {
                erase_if_dead(editor, op, self.environment);
            }
            remove_trivial_arguments(editor, block);
            merge_into_predecessor(editor, block);
        }
    }

    /// `settled` holds the headers of the loops that the step has left as they are, sorted.
    fn step_each(&mut self, step: Step, wave: usize, settled: &mut Vec<Block>) -> bool {
        let mut has_changed = false;
        let mut unchanged = Vec::new();
        for subject in self.forest.innermost(self.editor) {
            if settled.binary_search(&subject.header).is_ok() {
                continue;
            }
            let mut work = Work {
                editor: self.editor,
                environment: self.environment,
                evolution: Evolution::new(subject, self.environment.layout()),
                copier: &mut self.copier,
                aim: self.aim,
                wave,
            };
            if step(&mut work) {
                has_changed = true;
            } else {
                unchanged.push(subject.header);
            }
        }
        settled.extend(unchanged);
        settled.sort_unstable();
        has_changed
    }
}

/// One innermost loop, with all that a [`Step`] needs.
struct Work<'a> {
    editor: &'a mut Editor,
    environment: &'a dyn Environment,
    evolution: Evolution<'a>,
    copier: &'a mut Copier,
    aim: Aim,
    /// How often the loops have been gone over before.
    wave: usize,
}

impl Work<'_> {
    fn replace_idioms(&mut self) {
        let revision = self.editor.revision();
        if self.aim >= Aim::Fast {
            checksum::replace_checksum(self.editor, &mut self.evolution, self.environment);
        }
        idiom::replace_idioms(self.editor, &mut self.evolution, self.environment);
        self.forget_since(revision);
    }

    fn replace_or_delete(&mut self) -> bool {
        self.replace_idioms();
        self.delete()
    }

    fn delete(&mut self) -> bool {
        delete::delete_loop(self.editor, &mut self.evolution, self.environment)
    }

    fn unswitch(&mut self) -> bool {
        let subject = self.evolution.subject;
        // Each wave may double the code, and a loop with calls gains little.
        let budget = match self.aim {
            Aim::Smallest => return false,
            Aim::Fast if !subject.has_call(self.editor) => 48 >> self.wave,
            Aim::Fastest => 120 >> self.wave,
            Aim::Small | Aim::Fast => FRUGAL_UNSWITCHING,
        };
        unswitch::unswitch(self.editor, &subject, budget, self.copier, self.environment)
    }

    fn peel(&mut self) -> bool {
        self.aim >= Aim::Fast
            && self.wave == 0
            && !self.evolution.subject.has_call(self.editor)
            && peel::peel(self.editor, &self.evolution, self.copier, self.environment)
    }

    fn unroll_fully(&mut self) -> bool {
        let Self { editor, environment, evolution, copier, aim, .. } = self;
        unroll::unroll_fully(editor, evolution, *aim, copier, *environment)
    }

    fn unroll_partly(&mut self) -> bool {
        let Self { editor, environment, evolution, copier, aim, .. } = self;
        unroll::unroll_partly(editor, evolution, *aim, copier, *environment)
    }

    fn vectorize(&mut self) -> bool {
        vectorize_loop(self.editor, &mut self.evolution, self.aim, self.environment)
    }

    fn forward_and_unroll(&mut self) -> bool {
        let revision = self.editor.revision();
        forward::forward_stores(self.editor, &mut self.evolution, self.environment);
        self.forget_since(revision);
        self.unroll_partly()
    }

    /// Starts the analysis anew if the body has changed, since its terms may have been erased.
    fn forget_since(&mut self, revision: u64) {
        if self.editor.revision() != revision {
            self.evolution = Evolution::new(self.evolution.subject, self.evolution.layout);
        }
    }
}
