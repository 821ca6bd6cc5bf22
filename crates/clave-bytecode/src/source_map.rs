//! An item's names, locations and metadata references as bytes. Spans are left out, since there is
//! no text.
//!
//! Nearly every number is close to the one before it, so each is stored as a distance.

use clave_ir::{Block, Body, LocalName, Reference, Site, SourceMap, Span, Value};

use crate::body::Order;
use crate::wire::{Damage, Decoded, Reader, Writer, require};

/// The last of each kind of number.
#[derive(Default)]
struct Last {
    number: u32,
    offset: u32,
    reference: u32,
}

const NONE: u8 = 0;
const NUMBER: u8 = 1;
const TEXT: u8 = 2;
/// The commonest name by far: the number after the last.
const NEXT_NUMBER: u8 = 3;

pub(crate) fn write(out: &mut Writer, map: &SourceMap, order: &Order) {
    let last = &mut Last::default();
    out.string(&map.text);
    for &value in &order.values {
        write_name(out, last, map.values[value]);
    }
    for &block in &order.blocks {
        write_name(out, last, map.blocks[block]);
    }
    out.count(map.references.len());
    for &reference in &map.references {
        let name = match reference {
            Reference::Node(number) => LocalName::Number(number),
            Reference::Text(span) => LocalName::Text(span),
        };
        write_name(out, last, name);
    }
    if !map.references.is_empty() {
        for &op in &order.ops {
            write_site(out, last, &map.ops[op]);
        }
    }
    out.count(map.arguments.len());
    for (&argument, site) in &map.arguments {
        out.number(order.value_number(argument));
        write_site(out, last, site);
    }
    out.count(map.entry_orders.len());
    for (&argument, blocks) in &map.entry_orders {
        out.number(order.value_number(argument));
        out.count(blocks.len());
        for &block in blocks {
            out.number(order.block_number(block));
        }
    }
}

fn write_name(out: &mut Writer, last: &mut Last, name: LocalName) {
    match name {
        LocalName::None => out.number(NONE),
        LocalName::Number(number) if number == last.number.wrapping_add(1) => {
            out.number(NEXT_NUMBER);
            last.number = number;
        }
        LocalName::Number(number) => {
            out.number(NUMBER);
            out.delta(&mut last.number, number);
        }
        LocalName::Text(span) => {
            out.number(TEXT);
            out.delta(&mut last.offset, span.start);
            out.delta(&mut last.offset, span.end);
        }
    }
}

fn write_site(out: &mut Writer, last: &mut Last, site: &Site) {
    out.delta(&mut last.reference, site.first_reference);
    out.number(site.location.is_some());
    if let Some(location) = site.location {
        out.delta(&mut last.reference, location);
    }
}

pub(crate) fn read(input: &mut Reader<'_>, body: &Body) -> Decoded<SourceMap> {
    let last = &mut Last::default();
    let mut map = SourceMap { text: input.string()?.to_vec(), ..SourceMap::default() };
    let text = map.text.len();
    let values = body.value_count() - body.constants().len();
    map.values.resize(values);
    map.blocks.resize(body.block_count());
    for name in map.values.values_mut().chain(map.blocks.values_mut()) {
        *name = read_name(input, last, text)?;
    }
    map.references = input.list(|input| match read_name(input, last, text)? {
        LocalName::Number(number) => Ok(Reference::Node(number)),
        LocalName::Text(span) => Ok(Reference::Text(span)),
        LocalName::None => Err(Damage("a reference is empty")),
    })?;
    let references = map.references.len();
    map.ops.resize(if references > 0 { body.op_count() } else { 0 });
    for site in map.ops.values_mut() {
        *site = read_site(input, last, references)?;
    }
    let index = |input: &mut Reader<'_>, count: usize| {
        input.number::<u32>().and_then(|index| {
            require((index as usize) < count, "an index is out of range").map(|()| index)
        })
    };
    let value = |input: &mut Reader<'_>| index(input, values).map(Value::from_u32);
    let block = |input: &mut Reader<'_>| index(input, body.block_count()).map(Block::from_u32);
    map.arguments = input.list(|input| Ok((value(input)?, read_site(input, last, references)?)))?;
    map.entry_orders = input.list(|input| Ok((value(input)?, input.list(block)?)))?;
    Ok(map)
}

#[inline]
fn read_name(input: &mut Reader<'_>, last: &mut Last, text: usize) -> Decoded<LocalName> {
    Ok(match input.number()? {
        NONE => LocalName::None,
        NEXT_NUMBER => {
            last.number = last.number.wrapping_add(1);
            LocalName::Number(last.number)
        }
        NUMBER => LocalName::Number(input.delta(&mut last.number)?),
        TEXT => {
            let start = input.delta(&mut last.offset)?;
            let end = input.delta(&mut last.offset)?;
            require(start <= end && end as usize <= text, "a name is out of range")?;
            LocalName::Text(Span { start, end })
        }
        _ => return Err(Damage("a name has an unknown tag")),
    })
}

#[inline]
fn read_site(input: &mut Reader<'_>, last: &mut Last, references: usize) -> Decoded<Site> {
    let first_reference = input.delta(&mut last.reference)?;
    let location = input.flag()?.then(|| input.delta(&mut last.reference)).transpose()?;
    let in_range = first_reference as usize <= references
        && location.is_none_or(|index| (index as usize) < references);
    require(in_range, "a location is out of range")?;
    Ok(Site { span: Span::default(), first_reference, location })
}
