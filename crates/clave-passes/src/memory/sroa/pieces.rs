//! Decides where a slot is cut, and which type each piece gets.

use std::ops::Range;

use clave_ir::{DataLayout, Type, TypeKind};

use super::slices::{Role, Slice};
use crate::memory::bits::{integer_of, is_plain_data};

/// The largest piece that becomes an integer although no access covers it all, in bytes.
const LARGEST_WIDENED: u64 = 16;
/// The size of a register, in bytes. Parts of anything larger are worth their own pieces even if
/// they are only read.
const WORD: u64 = 8;
/// How many pieces the slices of a slot may touch on average, beyond [`SPARE_CONTACTS`].
const CONTACTS_PER_SLICE: usize = 16;
const SPARE_CONTACTS: usize = 1024;

/// A part of a slot that gets a slot of its own.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub start: u64,
    pub end: u64,
    /// The type in which it is promoted, or nothing if it stays in memory.
    pub ty: Option<Type>,
    pub read: bool,
    pub written: bool,
    /// Whether a load or store touches it, and not only transfers.
    pub accessed: bool,
    /// The best type among the accesses that cover it exactly.
    covering: Option<Type>,
    /// Whether some access has another type or extent, or a transfer covers it in part or fills it.
    mixed: bool,
    copied: bool,
    opaque: bool,
}

impl Piece {
    pub fn size(&self) -> u64 {
        self.end - self.start
    }

    /// Whether what it holds can matter: something loads or stores it, or copies it both in and
    /// out.
    pub fn is_needed(&self) -> bool {
        self.accessed || self.read && self.written
    }

    fn between(start: u64, end: u64) -> Self {
        let ty = None;
        let covering = None;
        Self {
            start,
            end,
            ty,
            covering,
            read: false,
            written: false,
            accessed: false,
            mixed: false,
            copied: false,
            opaque: false,
        }
    }

    fn note(&mut self, slice: &Slice, layout: DataLayout) {
        self.read |= slice.role.reads();
        self.written |= !slice.role.reads();
        let covers = slice.start <= self.start && self.end <= slice.end;
        let Some(ty) = slice.role.ty() else {
            self.copied = true;
            self.mixed |= !covers || slice.role == Role::Fill;
            return;
        };
        self.accessed = true;
        if self.covering == Some(ty) && covers && slice.end - slice.start == self.size() {
            return;
        }
        self.opaque |= !is_plain_data(ty, layout);
        if (slice.start, slice.end) != (self.start, self.end) {
            self.mixed = true;
        } else {
            self.mixed |= self.covering.is_some();
            self.covering = self.covering.filter(|&best| rank(best) >= rank(ty)).or(Some(ty));
        }
    }

    fn choose_type(&self, layout: DataLayout) -> Option<Type> {
        let fills_bytes = |ty| layout.bit_size(ty) == Some(self.size() * 8);
        match self.covering {
            Some(ty) if !self.mixed && (!self.copied || fills_bytes(ty)) => Some(ty),
            _ if self.opaque || !self.accessed => None,
            Some(ty) if ty.is_pointer() || ty.is_vector() => Some(ty),
            None if self.size() > LARGEST_WIDENED => None,
            _ => Some(integer_of(self.size())),
        }
    }
}

/// Pointers stay pointers, since one that has been an integer tells alias analysis nothing. Among
/// vectors, the narrowest lanes keep poison apart best.
fn rank(ty: Type) -> u32 {
    match ty.kind() {
        TypeKind::Pointer(_) => u32::MAX,
        TypeKind::Vector { length, .. } => 2 + length,
        TypeKind::Int(_) => 1,
        _ => 0,
    }
}

/// The pieces that `slices`, which are sorted by their start, call for. There are none if the code
/// would grow too much.
pub(super) fn partition(slices: &[Slice], layout: DataLayout) -> Option<Vec<Piece>> {
    let mut pieces: Vec<Piece> =
        cuts(slices, layout).windows(2).map(|cut| Piece::between(cut[0], cut[1])).collect();
    let mut budget = SPARE_CONTACTS + CONTACTS_PER_SLICE * slices.len();
    for slice in slices {
        let touched = touched_by(&pieces, slice);
        budget = budget.checked_sub(touched.len())?;
        for piece in pieces[touched].iter_mut() {
            piece.note(slice, layout);
        }
    }
    for piece in pieces.iter_mut() {
        piece.ty = piece.choose_type(layout);
    }
    Some(pieces)
}

/// The pointer that a slot of type `ty` is declared to hold in exactly the bytes of `piece`.
pub(super) fn declared_pointer(mut ty: Type, piece: &Piece, layout: DataLayout) -> Option<Type> {
    let mut offset = piece.start;
    loop {
        match ty.structural_kind() {
            TypeKind::Struct { fields, .. } => {
                let offsets = layout.field_offsets(ty)?;
                let index = offsets.partition_point(|&start| start <= offset).checked_sub(1)?;
                (ty, offset) = (fields[index], offset - offsets[index]);
            }
            TypeKind::Array { element, .. } => {
                (ty, offset) = (element, offset.checked_rem(layout.allocation_size(element)?)?)
            }
            _ => {
                return (ty.is_pointer()
                    && offset == 0
                    && layout.store_size(ty) == Some(piece.size()))
                .then_some(ty);
            }
        }
    }
}

/// The indices of the pieces that `slice` overlaps.
pub(super) fn touched_by(pieces: &[Piece], slice: &Slice) -> Range<usize> {
    pieces.partition_point(|piece| piece.end <= slice.start)
        ..pieces.partition_point(|piece| piece.start < slice.end)
}

/// Cuts go at the ends of each cluster of overlapping accesses, inside some clusters, and at the
/// ends of transfers outside them.
fn cuts(slices: &[Slice], layout: DataLayout) -> Vec<u64> {
    let (accesses, transfers): (Vec<&Slice>, Vec<&Slice>) =
        slices.iter().partition(|slice| slice.role.ty().is_some());
    let mut cuts = Vec::new();
    let mut clusters = Vec::new();
    let mut rest = &accesses[..];
    while let Some(first) = rest.first() {
        let mut end = first.end;
        let mut joins =
            |access: &Slice| (access.start < end).then(|| end = end.max(access.end)).is_some();
        let (cluster, later) =
            rest.split_at(rest.iter().take_while(|access| joins(access)).count());
        cut_cluster(cluster, first.start..end, !transfers.is_empty(), layout, &mut cuts);
        clusters.push(first.start..end);
        rest = later;
    }
    let ends = transfers.iter().flat_map(|transfer| [transfer.start, transfer.end]);
    cuts.extend(ends.filter(|&cut| !is_inside(&clusters, cut)));
    cuts.sort_unstable();
    cuts.dedup();
    cuts
}

/// Only integers are cut through, and only where a part is stored by itself: to read a part,
/// shifting is as good.
fn cut_cluster(
    cluster: &[&Slice],
    extent: Range<u64>,
    transferred: bool,
    layout: DataLayout,
    cuts: &mut Vec<u64>,
) {
    cuts.extend([extent.start, extent.end]);
    if cluster.iter().all(|access| (access.start..access.end) == extent) {
        return;
    }
    let is_divisible =
        |ty: Type| ty.int_width().is_some_and(|width| width % 8 == 0) && is_plain_data(ty, layout);
    let mut whole: Vec<Range<u64>> = Vec::new();
    for access in cluster.iter().filter(|access| !access.role.ty().is_some_and(is_divisible)) {
        match whole.last_mut() {
            Some(last) if access.start < last.end => last.end = last.end.max(access.end),
            _ => whole.push(access.start..access.end),
        }
    }
    let is_wide = extent.end - extent.start > WORD;
    let asking = cluster.iter().filter(|access| is_wide || !access.role.reads());
    let ends =
        asking.flat_map(|access| [access.start, access.end]).chain([extent.start, extent.end]);
    let mut inner: Vec<u64> = ends.filter(|&cut| !is_inside(&whole, cut)).collect();
    inner.sort_unstable();
    inner.dedup();
    // A transfer loads and stores each piece, which is slow at odd sizes.
    if is_wide || !transferred || inner.windows(2).all(|cut| (cut[1] - cut[0]).is_power_of_two()) {
        cuts.extend(inner);
    }
}

/// Whether `cut` lies strictly inside one of the sorted, disjoint `ranges`.
fn is_inside(ranges: &[Range<u64>], cut: u64) -> bool {
    ranges
        .get(ranges.partition_point(|range| range.end <= cut))
        .is_some_and(|range| range.start < cut)
}
