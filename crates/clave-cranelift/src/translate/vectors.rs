//! The lanes of vectors: picking, setting, shuffling and resizing them.

use clave_ir::{Op, Opcode};
use cranelift_codegen::ir::{self, InstBuilder, types};

use super::{Translator, Values, one, unknown};
use crate::legalize::picked_lanes;
use crate::parts::{self, Packed, chunk_of};
use crate::unsupported::Result;

impl Translator<'_> {
    /// The lane that the last operand of `op` names. One beyond the end gives poison, so any will
    /// do.
    fn lane_index(&self, op: Op) -> u32 {
        let inputs = self.body.operands(op);
        let index = self.body.as_int(inputs[inputs.len() - 1]).and_then(|index| index.to_u64());
        let last = parts::length(self.body.type_of(inputs[0])) - 1;
        index.unwrap_or(0).min(last.into()) as u32
    }

    pub(super) fn extract_lane(&mut self, op: Op) -> Result<Values> {
        let vector = self.body.operands(op)[0];
        let ty = self.body.type_of(vector);
        let index = self.lane_index(op);
        let Some(packed) = Packed::of(ty) else {
            let start = index as usize * self.parts(ty.scalar())?.len();
            return self.pick_parts(op, start, ty.scalar());
        };
        let chunk = self.get(vector)?[(index / packed.lanes_per_chunk()) as usize];
        let lane = self.ins().extractlane(chunk, (index % packed.lanes_per_chunk()) as u8);
        if !packed.is_mask {
            return Ok(one(lane));
        }
        let byte = self.resize(lane, types::I8);
        Ok(one(self.mask(byte, 1)))
    }

    pub(super) fn insert_lane(&mut self, op: Op) -> Result<Values> {
        let inputs = self.body.operands(op);
        let ty = self.result_type(op);
        let index = self.lane_index(op);
        let Some(packed) = Packed::of(ty) else {
            let start = index as usize * self.parts(ty.scalar())?.len();
            return self.pick_parts(op, start, ty.scalar());
        };
        let mut chunks = self.get(inputs[0])?;
        let lane = self.scalar(inputs[1])?;
        let chunk = &mut chunks[(index / packed.lanes_per_chunk()) as usize];
        *chunk = self.put_lane(*chunk, lane, (index % packed.lanes_per_chunk()) as u8, packed);
        Ok(chunks)
    }

    pub(super) fn put_lane(
        &mut self,
        chunk: ir::Value,
        lane: ir::Value,
        index: u8,
        packed: Packed,
    ) -> ir::Value {
        let lane = if packed.is_mask { self.sign_extend(lane, 1, packed.lane) } else { lane };
        self.ins().insertlane(chunk, lane, index)
    }

    pub(super) fn shuffle(&mut self, op: Op) -> Result<Values> {
        let inputs = self.body.operands(op);
        let Some(packed) = Packed::of(self.result_type(op)) else {
            return unknown(Opcode::ShuffleVector);
        };
        let picks = picked_lanes(self.body, op);
        if !packed.is_mask
            && let Some(lane) = crate::legalize::splatted(self.body, op)
        {
            let lane = self.scalar(lane)?;
            return Ok(Values::from_elem(self.ins().splat(packed.chunk(), lane), packed.chunks()));
        }
        let mut sources = self.get(inputs[0])?;
        let second = sources.len() as u32 * packed.lanes_per_chunk();
        sources.extend(self.get(inputs[1])?);
        let length = parts::length(self.body.type_of(inputs[0]));
        let place = |lane: u32| if lane < length { lane } else { lane - length + second };
        let places: Vec<Option<u32>> = picks.iter().map(|pick| pick.map(place)).collect();
        let chunks = places.chunks(packed.lanes_per_chunk() as usize);
        Ok(chunks.map(|places| self.gather(&sources, places, packed.lane)).collect())
    }

    /// A chunk with the lanes at these places of `sources`, which are laid end to end.
    fn gather(
        &mut self,
        sources: &[ir::Value],
        places: &[Option<u32>],
        lane: ir::Type,
    ) -> ir::Value {
        const IN_PLACE: [u8; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
        let size = lane.bytes() as usize;
        let mut needed: Vec<usize> = Vec::new();
        for &place in places.iter().flatten() {
            let source = place as usize * size / 16;
            if !needed.contains(&source) {
                needed.push(source);
            }
        }
        let first = needed.first().copied().unwrap_or(0);
        let mut result = sources[first];
        // The first step takes from two sources, and each later one adds another.
        for step in 1..needed.len().max(2) {
            let other = needed.get(step).copied().unwrap_or(first);
            let mut bytes = IN_PLACE;
            for (index, byte) in bytes.iter_mut().enumerate() {
                let Some(&Some(place)) = places.get(index / size) else { continue };
                let from = place as usize * size + index % size;
                if step == 1 && from / 16 == first {
                    *byte = (from % 16) as u8;
                } else if from / 16 == other {
                    *byte = 16 + (from % 16) as u8;
                }
            }
            if bytes != IN_PLACE {
                let left = self.reinterpret(result, types::I8X16);
                let right = self.reinterpret(sources[other], types::I8X16);
                let mask = self.dfg().immediates.push(bytes[..].into());
                result = self.ins().shuffle(left, right, mask);
            }
        }
        self.reinterpret(result, chunk_of(lane))
    }

    /// Integer lanes, cut or extended to the width that `packed` has.
    pub(super) fn resize_lanes(
        &mut self,
        mut chunks: Values,
        packed: Packed,
        signed: bool,
    ) -> Values {
        loop {
            let lane = self.type_of(chunks[0]).lane_type();
            if lane.bits() == packed.lane.bits() {
                return chunks;
            }
            let mut next = Values::new();
            if let Some(half) = lane.half_width().filter(|half| half.bits() >= packed.lane.bits()) {
                for pair in chunks.chunks(2) {
                    next.push(self.narrow(pair[0], pair[pair.len() - 1], half, packed.is_mask));
                }
            } else {
                for chunk in chunks {
                    if signed {
                        next.push(self.ins().swiden_low(chunk));
                        next.push(self.ins().swiden_high(chunk));
                    } else {
                        next.push(self.ins().uwiden_low(chunk));
                        next.push(self.ins().uwiden_high(chunk));
                    }
                }
                next.truncate((packed.length * 2 * lane.bits()).div_ceil(128) as usize);
            }
            chunks = next;
        }
    }

    /// The low halves of the lanes of two chunks.
    fn narrow(
        &mut self,
        low: ir::Value,
        high: ir::Value,
        half: ir::Type,
        is_mask: bool,
    ) -> ir::Value {
        if is_mask && half != types::I32 {
            return self.ins().snarrow(low, high);
        }
        let places: Vec<_> = (0..128 / half.bits()).map(|lane| Some(2 * lane)).collect();
        self.gather(&[low, high], &places, half)
    }
}
