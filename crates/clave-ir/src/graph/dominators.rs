//! The dominator tree, by the Lengauer-Tarjan algorithm with path compression.
//!
//! Nothing recurses, so a chain of any length is fine. Numbering the tree in preorder makes each
//! query a range check.

use super::{Adjacency, Cfg, index};
use crate::{Block, Body, Edge};

const NONE: u32 = u32::MAX;

/// Which blocks lie on every path to which. A block that the graph lacks counts as unreachable.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct DominatorTree {
    cfg: Cfg,
    nodes: Vec<Node>,
    children: Adjacency,
    preorder: Vec<Block>,
    reverse_postorder: Vec<Block>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
struct Node {
    parent: u32,
    depth: u32,
    /// The subtree's range in the preorder.
    start: u32,
    size: u32,
}

const UNREACHABLE: Node = Node { parent: NONE, depth: NONE, start: NONE, size: 0 };

impl DominatorTree {
    /// The dominators of `cfg`.
    pub fn new(cfg: Cfg) -> Self {
        let search = Search::new(&cfg);
        let parents = search.immediate_dominators(&cfg);
        let reverse_postorder: Vec<Block> = search.postorder.iter().rev().copied().collect();
        let mut nodes = vec![UNREACHABLE; cfg.block_count()];
        // A dominator comes before what it dominates in the reverse postorder.
        for &block in &search.postorder {
            let parent = parents[search.numbers[index(block)] as usize] as usize;
            let node = &mut nodes[index(block)];
            node.size += 1;
            if parent != 0 {
                let size = node.size;
                let parent = search.blocks[parent];
                node.parent = parent.as_u32();
                nodes[index(parent)].size += size;
            }
        }
        let mut preorder = reverse_postorder.clone();
        let mut next_free = vec![0; nodes.len()];
        let mut next_root = 0;
        for &block in &reverse_postorder {
            let Node { parent, size, .. } = nodes[index(block)];
            let depth = nodes.get(parent as usize).map_or(0, |parent| parent.depth + 1);
            let free = next_free.get_mut(parent as usize).unwrap_or(&mut next_root);
            let start = std::mem::replace(free, *free + size);
            next_free[index(block)] = start + 1;
            nodes[index(block)] = Node { parent, depth, start, size };
            preorder[start as usize] = block;
        }
        let links = preorder
            .iter()
            .map(|&block| (nodes[index(block)].parent, block))
            .filter(|link| link.0 != NONE);
        let children = Adjacency::new(
            nodes.len(),
            links.map(|(parent, block)| (Block::from_u32(parent), block)),
        );
        Self { cfg, nodes, children, preorder, reverse_postorder }
    }

    #[inline]
    fn node(&self, block: Block) -> &Node {
        self.nodes.get(index(block)).unwrap_or(&UNREACHABLE)
    }

    /// The graph that the tree was computed from.
    pub fn cfg(&self) -> &Cfg {
        &self.cfg
    }

    /// Whether some path from an entry reaches `block`.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.node(block).size != 0
    }

    /// Whether `block` is reachable, and only through `dominator`. A reachable block dominates
    /// itself.
    #[inline]
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        let outer = self.node(dominator);
        self.node(block).start.wrapping_sub(outer.start) < outer.size
    }

    /// Whether `block` is reachable only along `edge`, which belongs to the body that the tree
    /// describes.
    pub fn edge_dominates(&self, body: &Body, edge: Edge, block: Block) -> bool {
        let target = body.edge_target(edge);
        let enters =
            |&&source: &&Block| self.is_reachable(source) && !self.dominates(target, source);
        self.dominates(target, block)
            && self
                .cfg
                .predecessors(target)
                .iter()
                .filter(enters)
                .take(2)
                .eq([&body.edge_source_block(edge)])
    }

    /// The immediate dominator. An entry has none.
    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        let parent = self.node(block).parent;
        if parent == NONE { None } else { Some(Block::from_u32(parent)) }
    }

    /// The blocks that `block` immediately dominates, in reverse postorder.
    #[inline]
    pub fn children(&self, block: Block) -> &[Block] {
        self.children.of(block)
    }

    /// The number of strict dominators of a reachable block.
    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.node(block).depth
    }

    /// The deepest block that dominates both.
    pub fn common_dominator(&self, first: Block, second: Block) -> Option<Block> {
        std::iter::successors(Some(first), |&block| self.parent(block))
            .find(|&block| self.dominates(block, second))
    }

    /// The reachable blocks, each directly followed by those that it dominates. Like the reverse
    /// postorder, it puts a block after all its predecessors in a reducible graph, but for those
    /// that close a loop.
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }

    /// Where the blocks that `block` dominates stand in the [preorder](Self::preorder).
    pub fn subtree(&self, block: Block) -> std::ops::Range<usize> {
        let Node { start, size, .. } = *self.node(block);
        if size == 0 { 0..0 } else { start as usize..(start + size) as usize }
    }

    /// The reachable blocks in reverse postorder of the graph.
    pub fn reverse_postorder(&self) -> &[Block] {
        &self.reverse_postorder
    }
}

/// A depth-first search. Number 0 is a virtual block that leads to all entries.
struct Search {
    numbers: Vec<u32>,
    blocks: Vec<Block>,
    parents: Vec<u32>,
    postorder: Vec<Block>,
}

impl Search {
    fn new(cfg: &Cfg) -> Self {
        let count = cfg.block_count();
        let mut search = Self {
            numbers: vec![NONE; count],
            blocks: Vec::with_capacity(count + 1),
            parents: Vec::with_capacity(count + 1),
            postorder: Vec::with_capacity(count),
        };
        search.blocks.push(Block::from_u32(0));
        search.parents.push(0);
        let mut stack = vec![(0, cfg.entries().iter())];
        while let Some((number, successors)) = stack.last_mut() {
            let number = *number;
            match successors.find(|&&block| search.numbers[index(block)] == NONE) {
                Some(&block) => {
                    search.numbers[index(block)] = search.blocks.len() as u32;
                    stack.push((search.blocks.len() as u32, cfg.successors(block).iter()));
                    search.blocks.push(block);
                    search.parents.push(number);
                }
                None => {
                    if number != 0 {
                        search.postorder.push(search.blocks[number as usize]);
                    }
                    stack.pop();
                }
            }
        }
        search
    }

    /// The number of each number's immediate dominator.
    fn immediate_dominators(&self, cfg: &Cfg) -> Vec<u32> {
        let count = self.blocks.len();
        let identity: Vec<u32> = (0..count as u32).collect();
        let mut forest = Forest {
            ancestors: vec![NONE; count],
            best: identity.clone(),
            semi: identity,
            path: Vec::new(),
        };
        let mut is_entry = vec![false; count];
        for &entry in cfg.entries() {
            is_entry[self.numbers[index(entry)] as usize] = true;
        }
        let mut dominators = vec![0; count];
        let mut buckets = vec![NONE; count];
        let mut next_in_bucket = vec![NONE; count];
        for number in (1..count).rev() {
            if is_entry[number] {
                forest.semi[number] = 0;
            }
            let sources = cfg
                .predecessors(self.blocks[number])
                .iter()
                .map(|&block| self.numbers[index(block)]);
            for source in sources.filter(|&source| source != NONE) {
                let best = forest.evaluate(source);
                forest.semi[number] = forest.semi[number].min(forest.semi[best as usize]);
            }
            next_in_bucket[number] =
                std::mem::replace(&mut buckets[forest.semi[number] as usize], number as u32);
            let parent = self.parents[number];
            forest.ancestors[number] = parent;
            let mut waiting = std::mem::replace(&mut buckets[parent as usize], NONE);
            while waiting != NONE {
                let best = forest.evaluate(waiting);
                dominators[waiting as usize] =
                    if forest.semi[best as usize] < parent { best } else { parent };
                waiting = next_in_bucket[waiting as usize];
            }
        }
        for number in 1..count {
            if dominators[number] != forest.semi[number] {
                dominators[number] = dominators[dominators[number] as usize];
            }
        }
        dominators
    }
}

/// The part of the search tree that has been processed.
struct Forest {
    ancestors: Vec<u32>,
    best: Vec<u32>,
    semi: Vec<u32>,
    path: Vec<usize>,
}

impl Forest {
    /// The node with the smallest semidominator on the path from `node` up to, but without, its
    /// root.
    fn evaluate(&mut self, node: u32) -> u32 {
        let mut current = node as usize;
        while self.ancestors[current] != NONE
            && self.ancestors[self.ancestors[current] as usize] != NONE
        {
            self.path.push(current);
            current = self.ancestors[current] as usize;
        }
        while let Some(below) = self.path.pop() {
            let above = self.ancestors[below] as usize;
            if self.semi[self.best[above] as usize] < self.semi[self.best[below] as usize] {
                self.best[below] = self.best[above];
            }
            self.ancestors[below] = self.ancestors[above];
        }
        self.best[node as usize]
    }
}
