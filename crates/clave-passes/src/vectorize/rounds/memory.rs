//! Whether the loads and stores of several rounds may be made access by access.
//!
//! A vector loop makes the first access of all its rounds, then the second, and so on. That is
//! wrong if a later access of an earlier round overlaps an earlier access of a later one, and
//! either writes. A constant distance limits the number of lanes. Any other pair that may alias is
//! checked at run time.

use clave_ir::{Block, Editor};

use super::bytes::lane_type;
use crate::Environment;
use crate::analysis::alias::AliasAnalysis;
use crate::analysis::pointer::is_dereferenceable;
use crate::loops::evolution::{Assumption, Rounds};
use crate::loops::{Access, Evolution, SimpleLoop};
use crate::vectorize::machine::lane_bits;

/// The most loads and stores of a loop.
const MOST_ACCESSES: usize = 64;
/// The most elements from one round's to the next.
const LONGEST_STRIDE: i64 = 8;
/// The most lanes.
pub(super) const MOST_LANES: u32 = 128;
/// For this many rounds a store may still be on its way, and stalls a load that it half overlaps.
const ROUNDS_IN_FLIGHT: u32 = 64;

/// How the addresses of the lanes lie.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pattern {
    /// All are the same.
    Uniform,
    Forward,
    Backward,
    /// Each round has `stride` elements, of which the access at `leader` is the first and this one
    /// the `member`th.
    Strided {
        stride: u32,
        leader: usize,
        member: u32,
    },
}

/// The accesses of a loop, in the order of its blocks.
pub(super) struct Memory {
    pub accesses: Vec<Access>,
    pub patterns: Vec<Pattern>,
    /// For each access, whether it may be made in the rounds that would not have.
    pub is_harmless: Vec<bool>,
    /// The most lanes that the constant distances allow.
    pub most_lanes: u32,
    /// The pairs that need a check. The vector loop makes the first of each pair first.
    pub doubts: Vec<[usize; 2]>,
    pub assumptions: Vec<Assumption>,
    /// Whether a strided load reads on to where the next round starts.
    pub reads_past_last: bool,
}

impl Memory {
    pub fn of(
        editor: &Editor,
        evolution: &mut Evolution<'_>,
        rounds: &Rounds,
        environment: &dyn Environment,
    ) -> Option<Self> {
        let subject = evolution.subject;
        let mut assumptions = Vec::new();
        let mut accesses = Vec::new();
        for op in subject.ops(editor).filter(|&op| editor.as_access(op).is_some()) {
            let access = Access::of(editor, op, evolution, Some(&mut assumptions), environment)?;
            if accesses.len() == MOST_ACCESSES
                || lane_bits(lane_type(access.ty), environment).is_none()
            {
                return None;
            }
            accesses.push(access);
        }
        // A stride that is also the number of rounds is one only if there is nothing to gain.
        let is_futile = |assumption: &Assumption| matches!(assumption, Assumption::IsOne(stride) if rounds.depend_on(stride));
        if assumptions.iter().any(is_futile) {
            return None;
        }
        let patterns: Option<_> =
            (0..accesses.len()).map(|index| pattern(&accesses, index)).collect();
        let is_harmless = |access| is_harmless(editor, &subject, access, &accesses, environment);
        let mut memory = Self {
            patterns: patterns?,
            is_harmless: accesses.iter().map(is_harmless).collect(),
            accesses,
            most_lanes: MOST_LANES,
            doubts: Vec::new(),
            assumptions,
            reads_past_last: false,
        };
        memory.check_groups()?;
        memory.find_dependences(editor, environment)?;
        Some(memory)
    }

    pub fn needs_checks(&self) -> bool {
        !self.doubts.is_empty() || !self.assumptions.is_empty()
    }

    /// The accesses that share the `leader`, each with its place in a round.
    pub fn members(&self, leader: usize) -> impl Iterator<Item = (usize, u32)> {
        self.patterns.iter().enumerate().filter_map(move |(index, pattern)| match *pattern {
            Pattern::Strided { leader: own, member, .. } if own == leader => Some((index, member)),
            _ => None,
        })
    }

    /// The access at whose place the vector loop makes this one. Strided stores wait for their
    /// last.
    pub fn place(&self, index: usize) -> usize {
        match self.patterns[index] {
            Pattern::Strided { leader, .. } if self.accesses[index].is_store => {
                self.members(leader).last().map_or(index, |last| last.0)
            }
            _ => index,
        }
    }

    /// Strided stores must fill their rounds exactly. Loads may leave gaps.
    fn check_groups(&mut self) -> Option<()> {
        for index in 0..self.accesses.len() {
            let Pattern::Strided { stride, leader, .. } = self.patterns[index] else { continue };
            let has = |place| self.members(leader).any(|member| member.1 == place);
            if !self.accesses[index].is_store {
                self.reads_past_last |= !has(stride - 1);
            } else if !(0..stride).all(has) || self.members(leader).count() != stride as usize {
                return None;
            }
        }
        Some(())
    }

    fn find_dependences(&mut self, editor: &Editor, environment: &dyn Environment) -> Option<()> {
        let mut aliases = AliasAnalysis::new(environment);
        for later in 0..self.accesses.len() {
            for earlier in 0..later {
                let is_swapped = self.place(earlier) > self.place(later);
                let pair = if is_swapped { [later, earlier] } else { [earlier, later] };
                let [first, second] = pair.map(|index| &self.accesses[index]);
                if !first.is_store && !second.is_store {
                    continue;
                }
                if let Some(distance) = second.address.distance_from(&first.address) {
                    let lanes = lanes_at_distance(first, second, distance, is_swapped);
                    self.most_lanes = self.most_lanes.min(lanes);
                } else if !first.location.invariant
                    && !second.location.invariant
                    && aliases.may_alias(editor, &first.location, &second.location)
                {
                    // The whole range of an access that may never be made need not exist.
                    let is_bounded = first.is_certain && second.is_certain;
                    if first.address.step != second.address.step && !is_bounded {
                        return None;
                    }
                    self.doubts.push(pair);
                }
            }
        }
        (self.most_lanes > 1).then_some(())
    }
}

fn pattern(accesses: &[Access], index: usize) -> Option<Pattern> {
    let access = &accesses[index];
    let step = access.address.step;
    match step {
        0 if !access.is_store => return Some(Pattern::Uniform),
        _ if step == access.size => return Some(Pattern::Forward),
        _ if step == -access.size => return Some(Pattern::Backward),
        _ if step % access.size != 0 || !access.is_certain => return None,
        _ if !(2..=LONGEST_STRIDE).contains(&(step / access.size)) => return None,
        _ => {}
    }
    // Groups are counted off from the lowest address, so that all members agree on theirs.
    let distance_to = |other: &Access| {
        let is_alike =
            other.ty == access.ty && other.is_store == access.is_store && other.is_certain;
        let distance = access.address.distance_from(&other.address)?;
        (is_alike && distance % access.size == 0 && distance >= 0).then_some(distance)
    };
    let distances =
        || accesses.iter().enumerate().filter_map(|(at, it)| Some((at, distance_to(it)?)));
    let offset_in_round = distances().map(|found| found.1).max()? % step;
    let (leader, distance) = distances()
        .filter(|found| found.1 <= offset_in_round)
        .min_by_key(|found| std::cmp::Reverse(found.1))?;
    let stride = (step / access.size) as u32;
    Some(Pattern::Strided { stride, leader, member: (distance / access.size) as u32 })
}

/// Whether each round touches the memory of `access`, and writes it if `access` does.
fn is_harmless(
    editor: &Editor,
    subject: &SimpleLoop<'_>,
    access: &Access,
    all: &[Access],
    environment: &dyn Environment,
) -> bool {
    if access.is_certain {
        return true;
    }
    let covers = |other: &&Access| {
        other.address == access.address
            && other.size >= access.size
            && other.align >= access.align
            && (other.is_store || !access.is_store)
    };
    let mut covered: Vec<Block> =
        all.iter().filter(covers).filter_map(|it| editor.block_of(it.op)).collect();
    for &block in &subject.blocks()[1..] {
        if editor.predecessors(block).all(|before| covered.contains(&before)) {
            covered.push(block);
        }
    }
    let address = editor.operands(access.op)[0];
    covered.iter().any(|&block| subject.always_passes(editor, block))
        || !access.is_store
            && is_dereferenceable(editor, address, access.size as u64, access.align, environment)
}

/// The most lanes for two accesses, of which the vector loop makes `second` later and `distance`
/// bytes further on. They are swapped if the loop itself makes it earlier.
fn lanes_at_distance(first: &Access, second: &Access, distance: i64, is_swapped: bool) -> u32 {
    // Whether `second` overlaps `first` of so many rounds later.
    let overlaps = |rounds: i64| {
        let gap = i128::from(distance) - i128::from(rounds * first.address.step);
        -i128::from(second.size) < gap && gap < first.size.into()
    };
    if is_swapped && overlaps(0) {
        return 1;
    }
    let mut lanes = (1..MOST_LANES).find(|&rounds| overlaps(rounds.into())).unwrap_or(MOST_LANES);
    let direction = if first.is_store { -1 } else { 1 };
    let is_read_back = |&rounds: &u32| overlaps(direction * i64::from(rounds));
    if first.is_store != second.is_store
        && let Some(rounds) = (1..ROUNDS_IN_FLIGHT).find(is_read_back)
    {
        lanes = lanes.min(1 << rounds.trailing_zeros());
    }
    lanes
}
