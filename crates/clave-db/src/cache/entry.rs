//! One cached result as bytes.

use std::sync::Arc;

use clave_bytecode::wire::{Damage, Decoded, Reader, Writer};
use clave_bytecode::{Pool, PoolWriter};
use clave_ir::{Frame, MadeItem, Op, Origin, Stage, Trace};

use super::Receipt;
use super::questions::{Question, Topic};
use crate::optimize::{Change, Edited};

const STAGES: [Stage; 3] = [Stage::Source, Stage::Simplified, Stage::Optimized];

/// An entry whose result has not been read yet.
pub(super) struct Entry<'a> {
    pub receipt: Receipt,
    pool: &'a Pool,
    result: Reader<'a>,
}

pub(super) fn write(
    pool: &mut PoolWriter,
    out: &mut Writer,
    questions: &[Question],
    edited: &Edited,
) {
    out.count(questions.len());
    for &(topic, symbol) in questions {
        out.number(topic as u8);
        pool.symbol(out, symbol);
    }
    out.number(edited.change.is_some());
    if let Some(Change { body, trace }) = &edited.change {
        pool.body(out, body);
        write_trace(pool, out, trace);
    }
    out.count(edited.made.len());
    for item in &edited.made {
        pool.symbol(out, item.symbol);
        pool.body(out, &item.body);
    }
}

impl<'a> Entry<'a> {
    /// Reads the head of the entry with these fingerprints.
    pub(super) fn read(
        pool: &'a Pool,
        bytes: &'a [u8],
        input: u128,
        answers: u128,
    ) -> Decoded<Self> {
        let mut result = Reader { bytes };
        let questions =
            result.list(|bytes| Ok((*bytes.pick(&Topic::ALL)?, pool.symbol(bytes)?)))?;
        Ok(Self { receipt: Receipt { input, questions, answers }, pool, result })
    }

    pub(super) fn decode(self) -> Decoded<(Receipt, Edited)> {
        let Self { receipt, pool, result: mut input } = self;
        let mut change = None;
        if input.flag()? {
            let body = Arc::new(pool.body(&mut input)?);
            change = Some(Change { body, trace: read_trace(pool, &mut input)? });
        }
        let made = input.list(|input| {
            let symbol = pool.symbol(input)?;
            Ok(MadeItem { symbol, body: pool.body(input)? })
        })?;
        Ok((receipt, Edited { change, made }))
    }
}

fn write_trace(pool: &mut PoolWriter, out: &mut Writer, trace: &Trace) {
    let Trace { ops, values, blocks, frames } = trace;
    write_origins(out, ops.values().as_slice());
    write_origins(out, values.values().as_slice());
    write_origins(out, blocks.values().as_slice());
    out.count(frames.len());
    let mut last = 0;
    for frame in frames {
        pool.symbol(out, frame.callee);
        out.number(frame.stage as u8);
        write_origin(out, &mut last, frame.call);
    }
}

fn read_trace(pool: &Pool, input: &mut Reader<'_>) -> Decoded<Trace> {
    let mut trace = Trace::default();
    trace.ops.resize(input.count()?);
    read_origins(input, trace.ops.values_mut())?;
    trace.values.resize(input.count()?);
    read_origins(input, trace.values.values_mut())?;
    trace.blocks.resize(input.count()?);
    read_origins(input, trace.blocks.values_mut())?;
    let mut last = 0;
    trace.frames = input.list(|input| {
        let callee = pool.symbol(input)?;
        let stage = *input.pick(&STAGES)?;
        Ok(Frame { callee, stage, call: read_origin(input, &mut last)? })
    })?;
    Ok(trace)
}

fn write_origins(out: &mut Writer, origins: &[Origin]) {
    out.count(origins.len());
    let mut last = 0;
    for &origin in origins {
        write_origin(out, &mut last, origin);
    }
}

fn read_origins<'a>(
    input: &mut Reader<'_>,
    origins: impl Iterator<Item = &'a mut Origin>,
) -> Decoded<()> {
    let mut last = 0;
    for origin in origins {
        *origin = read_origin(input, &mut last)?;
    }
    Ok(())
}

/// The frame with a bit for the location, then the handle's distance from the `last` one.
fn write_origin(out: &mut Writer, last: &mut u32, origin: Origin) {
    out.count(origin.frame() * 2 + usize::from(origin.is_located()));
    out.delta(last, origin.handle().map_or(u32::MAX, Op::as_u32));
}

fn read_origin(input: &mut Reader<'_>, last: &mut u32) -> Decoded<Origin> {
    let frame = input.number::<u32>()?;
    let origin = Origin::new(frame / 2, input.delta(last)?);
    Ok(if frame % 2 == 1 { origin } else { origin.without_location() })
}

pub(super) fn write_fingerprint(out: &mut Writer, fingerprint: u128) {
    out.string(&fingerprint.to_le_bytes());
}

pub(super) fn read_fingerprint(input: &mut Reader<'_>) -> Decoded<u128> {
    let bytes = input.string()?.try_into().map_err(|_| Damage("no fingerprint"))?;
    Ok(u128::from_le_bytes(bytes))
}
