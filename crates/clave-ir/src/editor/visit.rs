//! Walks over nested operations that a visitor can cut short.

use std::ops::{ControlFlow, Deref};

use super::Editor;
use crate::{Body, Op};

/// When a walk visits an operation.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Order {
    /// Before what is nested in it.
    Pre,
    /// After what is nested in it.
    Post,
}

/// How a walk goes on after a visit.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Walk {
    /// With the next operation.
    Advance,
    /// Without what is nested in this operation. In post-order that has been visited already.
    Skip,
    /// Not at all.
    Stop,
}

impl Body {
    /// Visits `op` and all that is nested in it, but no decorations. It breaks with the operation
    /// that stopped it.
    pub fn walk(&self, op: Op, order: Order, mut visit: impl FnMut(Op) -> Walk) -> ControlFlow<Op> {
        walk(&mut &*self, op, order, |_, op| visit(op))
    }
}

impl Editor {
    /// Like [`Body::walk`], with a visitor that may make any change.
    ///
    /// The walk lists the children of an operation when it enters that operation. It leaves out
    /// those that are erased before their turn, and does not see those that are added later.
    pub fn walk_mut(
        &mut self,
        op: Op,
        order: Order,
        visit: impl FnMut(&mut Self, Op) -> Walk,
    ) -> ControlFlow<Op> {
        walk(self, op, order, visit)
    }
}

fn walk<B: Deref<Target = Body>>(
    body: &mut B,
    top: Op,
    order: Order,
    mut visit: impl FnMut(&mut B, Op) -> Walk,
) -> ControlFlow<Op> {
    let mut pending = vec![(top, Order::Pre)];
    while let Some((op, moment)) = pending.pop() {
        if body.is_erased(op) {
            continue;
        }
        let step = if moment == order { visit(body, op) } else { Walk::Advance };
        match step {
            Walk::Stop => return ControlFlow::Break(op),
            Walk::Advance if moment == Order::Pre => {
                if order == Order::Post {
                    pending.push((op, Order::Post));
                }
                let first = pending.len();
                pending.extend(
                    body.child_blocks(op)
                        .flat_map(|block| body.ops(block))
                        .map(|op| (op, Order::Pre)),
                );
                pending[first..].reverse();
            }
            Walk::Advance | Walk::Skip => {}
        }
    }
    ControlFlow::Continue(())
}
