//! Dominators and frontiers of random graphs against their definitions.

use std::collections::BTreeSet;

use clave_ir::{Block, Body, Builder, Cfg, DominatorTree, Edge, Frontiers, Opcode};
use fastrand::Rng;

fn random_body(rng: &mut Rng) -> Body {
    let mut builder = Builder::new(Opcode::Function);
    let region = builder.add_regions(builder.root(), 1).get(0);
    let blocks: Vec<Block> =
        (0..rng.usize(2..16)).map(|_| builder.append_new_block(region)).collect();
    for &block in &blocks {
        let terminator = builder.append(block, Opcode::Switch, &[], &[]);
        builder
            .add_edges(terminator, (0..rng.usize(..4)).map(|_| blocks[rng.usize(1..blocks.len())]));
    }
    builder.finish()
}

/// The blocks that `entries` reach without one block and one edge.
fn reached(
    body: &Body,
    entries: &[Block],
    block: Option<Block>,
    edge: Option<Edge>,
) -> BTreeSet<Block> {
    let mut seen = BTreeSet::new();
    let mut pending = entries.to_vec();
    while let Some(next) = pending.pop() {
        if Some(next) != block && seen.insert(next) {
            let edges = body.outgoing(next).iter().filter(|&other| Some(other) != edge);
            pending.extend(edges.map(|edge| body.edge_target(edge)));
        }
    }
    seen
}

/// Random graphs, some with a second entry as post-dominators have.
fn for_graphs(mut check: impl FnMut(&Body, &DominatorTree, &mut Rng)) {
    for seed in 0..600 {
        let mut rng = Rng::with_seed(seed);
        let body = random_body(&mut rng);
        let blocks = body.all_blocks();
        let edges: Vec<_> = blocks
            .iter()
            .flat_map(|&from| body.successors(from).map(move |to| (from, to)))
            .collect();
        let cfg = match seed % 3 {
            0 => Cfg::from_edges(blocks.len(), vec![blocks[0], blocks[blocks.len() - 1]], &edges),
            _ => Cfg::new(&body),
        };
        check(&body, &DominatorTree::new(cfg), &mut rng);
    }
}

#[test]
fn a_block_dominates_what_cannot_be_reached_without_it() {
    for_graphs(|body, tree, _| {
        let entries = tree.cfg().entries();
        let blocks = body.all_blocks();
        let reachable = reached(body, entries, None, None);
        assert_eq!(tree.reverse_postorder().iter().copied().collect::<BTreeSet<_>>(), reachable);
        for &block in &blocks {
            let dominated = &reachable - &reached(body, entries, Some(block), None);
            assert_eq!(tree.is_reachable(block), reachable.contains(&block));
            let found: BTreeSet<_> =
                blocks.iter().copied().filter(|&other| tree.dominates(block, other)).collect();
            assert_eq!(found, dominated, "{block} in {:?}", tree.cfg());
            assert_eq!(
                tree.preorder()[tree.subtree(block)].iter().copied().collect::<BTreeSet<_>>(),
                dominated
            );
            assert!(tree.children(block).iter().all(|&child| tree.parent(child) == Some(block)));
        }
        for &block in &reachable {
            let strict: Vec<_> = blocks
                .iter()
                .filter(|&&other| other != block && tree.dominates(other, block))
                .collect();
            assert_eq!(tree.depth(block) as usize, strict.len());
            assert_eq!(
                tree.parent(block),
                strict.into_iter().copied().max_by_key(|&other| tree.depth(other))
            );
        }
    });
}

#[test]
fn an_edge_dominates_what_cannot_be_reached_without_it() {
    for_graphs(|body, tree, _| {
        let &[entry] = tree.cfg().entries() else { return };
        let blocks = body.all_blocks();
        let reachable = reached(body, &[entry], None, None);
        for edge in blocks.iter().flat_map(|&block| body.outgoing(block)) {
            let dominated = &reachable - &reached(body, &[entry], None, Some(edge));
            assert!(
                blocks
                    .iter()
                    .all(|&block| tree.edge_dominates(body, edge, block)
                        == dominated.contains(&block))
            );
        }
    });
}

#[test]
fn iterated_frontiers_are_the_closure_of_frontiers() {
    for_graphs(|body, tree, rng| {
        let blocks = body.all_blocks();
        let in_frontier = |block: Block, join: Block| {
            tree.cfg().predecessors(join).iter().any(|&source| tree.dominates(block, source))
                && (block == join || !tree.dominates(block, join))
        };
        let mut frontiers = Frontiers::new(tree);
        for _ in 0..4 {
            let mut subset = |chance| {
                let mut chosen = Vec::new();
                for &block in &blocks {
                    if rng.f32() < chance {
                        chosen.push(block);
                    }
                }
                chosen
            };
            let starts = subset(0.2);
            let live = subset(0.8);
            let mut expected = BTreeSet::new();
            let mut pending = starts.clone();
            while let Some(block) = pending.pop() {
                pending.extend(
                    live.iter().filter(|&&join| in_frontier(block, join) && expected.insert(join)),
                );
            }
            let mut found = frontiers.iterated(starts, |block| live.contains(&block));
            found.sort();
            assert_eq!(found, Vec::from_iter(expected));
        }
    });
}
