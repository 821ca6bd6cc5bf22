//! One cached result as bytes.

use std::sync::Arc;

use clave_bytecode::wire::{Damage, Decoded, Reader, Writer, require};
use clave_bytecode::{Pool, PoolWriter};
use clave_ir::{Frame, Op, Origin, Stage, Trace};

use super::questions::{Question, Topic};
use crate::queries::Edited;

pub(super) const STAGES: [Stage; 3] = [Stage::Source, Stage::Simplified, Stage::Optimized];

/// An entry whose result has not been read yet.
pub(super) struct Entry<'a> {
    pub questions: Vec<Question>,
    pub answers: u128,
    pool: &'a Pool,
    result: Reader<'a>,
}

pub(super) fn write(
    pool: &mut PoolWriter,
    out: &mut Writer,
    fingerprints: [u128; 2],
    edited: &Edited,
) {
    fingerprints.iter().for_each(|fingerprint| out.string(&fingerprint.to_le_bytes()));
    out.count(edited.questions.len());
    for &(topic, symbol) in &edited.questions {
        out.number(topic as u8);
        pool.symbol(out, symbol);
    }
    pool.body(out, &edited.body);
    let Trace { ops, values, blocks, frames } = &edited.trace;
    let last = &mut 0;
    for origins in [ops.values().as_slice(), values.values().as_slice(), blocks.values().as_slice()]
    {
        out.count(origins.len());
        origins.iter().for_each(|&origin| write_origin(out, last, origin));
    }
    out.count(frames.len());
    for frame in frames {
        pool.symbol(out, frame.callee);
        out.number(frame.stage as u8);
        write_origin(out, last, frame.call);
    }
}

fn write_origin(out: &mut Writer, last: &mut u32, origin: Origin) {
    out.count(origin.frame() * 2 + usize::from(origin.is_located()));
    out.delta(last, origin.handle().map_or(u32::MAX, Op::as_u32));
}

fn read_origin(input: &mut Reader<'_>, last: &mut u32) -> Decoded<Origin> {
    let frame = input.number::<u32>()?;
    let origin = Origin::new(frame / 2, input.delta(last)?);
    Ok(if frame % 2 == 1 { origin } else { origin.without_location() })
}

impl<'a> Entry<'a> {
    /// Reads the head of an entry, and fails unless it was made from `expected_input`.
    pub(super) fn read(pool: &'a Pool, bytes: &'a [u8], expected_input: u128) -> Decoded<Self> {
        let mut input = Reader { bytes };
        let mut fingerprint = || {
            input
                .string()?
                .try_into()
                .map(u128::from_le_bytes)
                .map_err(|_| Damage("no fingerprint"))
        };
        require(fingerprint()? == expected_input, "the input differs")?;
        let answers = fingerprint()?;
        let questions = input.list(|input| Ok((*input.pick(&Topic::ALL)?, pool.symbol(input)?)))?;
        Ok(Self { questions, answers, pool, result: input })
    }

    pub(super) fn decode(self) -> Decoded<Edited> {
        let Self { questions, pool, result: mut input, .. } = self;
        let last = &mut 0;
        let body = Arc::new(pool.body(&mut input)?);
        let mut trace = Trace::default();
        trace.ops.resize(input.count()?);
        trace
            .ops
            .values_mut()
            .try_for_each(|origin| read_origin(&mut input, last).map(|read| *origin = read))?;
        trace.values.resize(input.count()?);
        trace
            .values
            .values_mut()
            .try_for_each(|origin| read_origin(&mut input, last).map(|read| *origin = read))?;
        trace.blocks.resize(input.count()?);
        trace
            .blocks
            .values_mut()
            .try_for_each(|origin| read_origin(&mut input, last).map(|read| *origin = read))?;
        trace.frames = input.list(|input| {
            Ok(Frame {
                callee: pool.symbol(input)?,
                stage: *input.pick(&STAGES)?,
                call: read_origin(input, last)?,
            })
        })?;
        Ok(Edited { body, trace, questions })
    }
}
