//! Checks that each integer rule refines its pattern, on instances that are derived from the
//! pattern itself.

mod instances;
mod interpreter;
mod tree;

use clave_ir::{DataLayout, Editor, Value, eval};
use instances::{Choices, Instance};
use interpreter::{Outcome, outcomes};
use tree::Tree;

use super::{Rule, Site};
use crate::alone::Alone;
use crate::analysis::simplify::identities;
use crate::analysis::{Bits, KnownBits, Range, sign_bits};
use crate::combine::{instcombine, tables};

/// How many random instances each rule gets, beyond the exhaustive ones.
const SAMPLES: usize = 600;

/// A target on which every small width is native.
fn small_target() -> Alone {
    Alone { layout: DataLayout::parse("n1:2:3:4:5").unwrap(), callee: None }
}

/// The rules with their patterns, but for those about floats, bytes or `index`, which have no small
/// widths.
fn integer_rules() -> impl Iterator<Item = (&'static Rule, Tree)> {
    let rules = identities::RULES.iter().chain(tables::FAMILIES.into_iter().flatten());
    rules.filter_map(|rule| Some((rule, Tree::parse(rule.text.0)?)))
}

fn refines(before: &[Outcome], after: &[Outcome]) -> bool {
    before.iter().zip(after).all(|pair| match pair {
        (Outcome::Undefined, _) | (Outcome::Poison, Outcome::Poison | Outcome::Number(_)) => true,
        (before, after) => before == after,
    })
}

/// Applies `rule` to `instance`. If it fires, tells whether that was right.
fn try_rule(rule: &Rule, instance: &mut Instance, environment: &Alone) -> Option<bool> {
    let Instance { editor, root } = instance;
    let mut site = Site::new(editor, environment, editor.defining_op(*root)?);
    site.is_llvm = true;
    let value = (rule.apply)(&mut site)?;
    Some(
        editor.type_of(value) == editor.type_of(*root)
            && refines(&outcomes(editor, *root), &outcomes(editor, value)),
    )
}

#[test]
fn every_rule_fires_and_refines_its_pattern() {
    let environment = small_target();
    let mut faults = Vec::new();
    for (rule, pattern) in integer_rules() {
        let mut fired = false;
        let mut wrong = None;
        for mut choices in [Choices::exhaustive(), Choices::random(SAMPLES)] {
            while choices.advance() && wrong.is_none() {
                let Some(mut instance) = Instance::new(&pattern, &mut choices) else { continue };
                let verdict = try_rule(rule, &mut instance, &environment);
                fired |= verdict.is_some();
                wrong = (verdict == Some(false))
                    .then(|| interpreter::describe(&instance.editor, instance.root));
            }
        }
        faults.extend(
            wrong.map(|instance| {
                format!("{} => {} is wrong for {instance}", rule.text.0, rule.text.1)
            }),
        );
        faults.extend((!fired).then(|| format!("{} never fires", rule.text.0)));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn known_bits_ranges_and_sign_bits_hold() {
    let patterns = [
        "x",
        "([Add Sub Mul And Or Xor Shl LShr AShr UDiv URem SMin SMax UMin UMax] x y)",
        "(Select c x y)",
    ];
    for pattern in patterns.map(|text| Tree::parse(text).unwrap()) {
        let mut choices = Choices::random(10 * SAMPLES);
        while choices.advance() {
            let Some(Instance { editor, root }) = Instance::new(&pattern, &mut choices) else {
                continue;
            };
            let known = KnownBits::of(&editor, root).unwrap();
            let range = Range::of(&editor, root, known);
            let copies = sign_bits(&editor, root);
            for outcome in outcomes(&editor, root) {
                let Outcome::Number(number) = outcome else { continue };
                let bits = Bits::new(known.ones.width(), number as u128);
                let holds = known.allows(bits)
                    && bits - range.start <= range.span
                    && bits.fits_signed(bits.width() + 1 - copies);
                assert!(holds, "{} can be {number}", interpreter::describe(&editor, root));
            }
        }
    }
}

#[test]
fn eval_agrees_with_the_interpreter() {
    let patterns = [
        "([Add Sub Mul UDiv SDiv URem SRem Shl LShr AShr And Or Xor SMin SMax UMin UMax].f [a] [b])",
        "([Abs CountOnes LeadingZeros TrailingZeros Trunc ZExt SExt].f [a])",
        "([FunnelLeft FunnelRight Select] [a] [b] [c])",
        "(IntCompare.f [a] [b])",
    ];
    for pattern in patterns.map(|text| Tree::parse(text).unwrap()) {
        let mut choices = Choices::exhaustive();
        while choices.advance() {
            let Some(Instance { mut editor, root }) = Instance::new(&pattern, &mut choices) else {
                continue;
            };
            let op = editor.defining_op(root).unwrap();
            let operands: Vec<_> = editor
                .operands(op)
                .iter()
                .map(|&operand| editor.as_constant(operand).unwrap())
                .collect();
            let folded =
                eval(editor.operator(op), &operands, editor.type_of(root), DataLayout::default());
            let folded = folded.map(|constant| editor.constant(constant));
            let answer = folded.map_or(vec![Outcome::Undefined], |value| outcomes(&editor, value));
            assert_eq!(answer, outcomes(&editor, root), "{}", interpreter::describe(&editor, root));
        }
    }
}

#[test]
fn the_rules_together_refine_and_come_to_an_end() {
    let environment = small_target();
    let returned =
        |editor: &Editor| -> Value { editor.operands(editor.all_ops().last().unwrap())[0] };
    for (_, pattern) in integer_rules() {
        let mut choices = Choices::random(SAMPLES / 4);
        while choices.advance() {
            let Some(Instance { mut editor, root }) = Instance::new(&pattern, &mut choices) else {
                continue;
            };
            let text = interpreter::describe(&editor, root);
            let before = outcomes(&editor, root);
            let size = editor.op_count();
            instcombine(&mut editor, &environment);
            let result = returned(&editor);
            assert!(
                refines(&before, &outcomes(&editor, result)),
                "{text} became {}",
                interpreter::describe(&editor, result)
            );
            assert!(editor.op_count() < 6 * size, "rules undo each other on {text}");
        }
    }
}
