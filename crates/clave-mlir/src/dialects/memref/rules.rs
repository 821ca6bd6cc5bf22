//! What the operations on memrefs require of their types.

use clave_ir::verify::Check;
use clave_ir::{Attr, Diagnostic, Type, key, name};

use crate::affine::AffineMap;
use crate::attributes::{self, as_symbol, ints, segments_key};
use crate::syntax::Conversion;
use crate::type_name;
use crate::types::{Container, DYNAMIC, Shaped, compatible, count_dynamic, product, sum};
use crate::verify::Checked;

/// Checks the symbols of an allocation. How many there are follows from the layout, so the IR needs
/// no segments.
pub(super) const ALLOCATION: Conversion = Conversion {
    to_ir: |parser, written| {
        let memref = Shaped::of(written.results[0]).expect("the signature was checked");
        let symbols = match (
            memref.layout.and_then(AffineMap::of),
            memref.layout.and_then(attributes::as_strided),
        ) {
            (Some(map), _) => map.symbols(),
            (_, Some((strides, offset))) => count_dynamic(&strides) + count_dynamic(&[offset]),
            _ => 0,
        };
        let sizes = count_dynamic(memref.extents());
        if written.take(segments_key()).map_or([0, 0][..].into(), ints)[..]
            != [sizes as i64, symbols as i64]
        {
            let [sizes, symbols] = [(sizes, "dynamic size"), (symbols, "symbol")]
                .map(|(count, noun)| clave_ir::verify::counted(count, noun));
            return Err(parser.op_error(format_args!(
                "needs {sizes} and {symbols} for `{}`",
                type_name(written.results[0])
            )));
        }
        Ok(true)
    },
    from_ir: |_, written| {
        let sizes =
            Shaped::of(written.results[0]).map_or(0, |memref| count_dynamic(memref.extents()));
        if written.operands.len() > sizes {
            written.set_group_sizes([sizes, written.operands.len() - sizes]);
        }
    },
};

pub(super) fn fixed_memref(ty: Type) -> Option<Shaped> {
    Shaped::of(ty).filter(|memref| {
        memref.container == Container::MemRef
            && memref.shape.as_ref().is_some_and(|shape| count_dynamic(shape) == 0)
    })
}

/// The source and the result of a view, which keeps the element type and the memory space.
fn ends(op: &Checked<'_, '_>) -> Result<(Shaped, Shaped), Diagnostic> {
    let source = op.shaped(op.operand(0))?;
    let result = op.shaped(op.result(0))?;
    op.require(source.element == result.element, "cannot change the type of the elements")?;
    op.require(source.space == result.space, "cannot change the memory space")
        .map(|()| (source, result))
}

pub(super) fn subscripts(op: &Checked<'_, '_>) -> Check {
    let memref = op.shaped(op.body.type_of(op.group("memref")[0]))?;
    op.expect_count("subscript", op.group("indices").len(), memref.extents().len())
}

pub(super) fn alike(op: &Checked<'_, '_>, first: Type, second: Type) -> Check {
    let first = op.shaped(first)?;
    let second = op.shaped(second)?;
    op.require(first.element == second.element, "needs memrefs with one type of element")?;
    op.require(
        first.shape.zip(second.shape).is_none_or(|(first, second)| compatible(&first, &second)),
        "needs memrefs of one shape",
    )
}

pub(super) fn cast(op: &Checked<'_, '_>) -> Check {
    let (source, result) = ends(op)?;
    alike(op, op.operand(0), op.result(0))?;
    op.require(
        source.shape.is_some() || result.shape.is_some(),
        "needs a ranked memref on one side",
    )?;
    let Some(((from, from_offset), (to, to_offset))) = source.strides().zip(result.strides())
    else {
        return Ok(());
    };
    let agrees = |index: usize| {
        source.extents()[index] == 1
            || result.extents()[index] == 1
            || compatible(&[from[index]], &[to[index]])
    };
    op.require(
        compatible(&[from_offset], &[to_offset]) && (0..from.len()).all(agrees),
        "cannot change a stride or the offset",
    )
}

pub(super) fn realloc(op: &Checked<'_, '_>) -> Check {
    let (source, result) = ends(op)?;
    let is_plain = |memref: &Shaped| memref.extents().len() == 1 && memref.layout.is_none();
    op.require(
        is_plain(&source) && is_plain(&result),
        "needs memrefs of one dimension with no layout",
    )?;
    op.expect_count("dynamic size", op.group("size").len(), count_dynamic(result.extents()))
}

pub(super) fn global(op: &Checked<'_, '_>) -> Check {
    op.symbol_parent()?;
    op.visibility()?;
    let memref = op.property(name!("type")).and_then(Attr::as_type).and_then(fixed_memref);
    let memref = memref.ok_or_else(|| op.fault("needs a memref with a fixed shape"))?;
    let Some(value) = op.property(name!("initial_value")).filter(|&value| value != Attr::UNIT)
    else {
        return Ok(());
    };
    let fits = |shaped: Shaped| shaped.element == memref.element && shaped.shape == memref.shape;
    op.require(
        attributes::type_of(value).and_then(Shaped::of).is_some_and(fits),
        "needs initial elements of its own shape and type",
    )
}

pub(super) fn get_global(op: &Checked<'_, '_>) -> Check {
    if op.is_in_unknown_op() {
        return Ok(());
    }
    let Some(symbol) = op.property(name!("name")).and_then(as_symbol) else {
        return Ok(());
    };
    let global = op.definition(symbol)?;
    op.require(
        Some(global.opcode) == crate::opcode("memref.global"),
        format_args!("needs `@{}` to be a `memref.global`", symbol.stem()),
    )?;
    match global
        .attributes
        .get(key::PROPERTIES)
        .and_then(|properties| properties.entries().get(name!("type"))?.as_type())
    {
        Some(ty) => op.verifier.expect_results(op.op, &[ty]),
        None => Ok(()),
    }
}

pub(super) fn strided_metadata(op: &Checked<'_, '_>) -> Check {
    let source = op.shaped(op.operand(0))?;
    let base =
        Shaped { space: source.space, ..Shaped::new(Container::MemRef, source.element, &[]) }
            .to_type();
    let results: Vec<_> = [base]
        .into_iter()
        .chain(std::iter::repeat_n(Type::INDEX, 1 + 2 * source.extents().len()))
        .collect();
    op.verifier.expect_results(op.op, &results)
}

pub(super) fn subview(op: &Checked<'_, '_>) -> Check {
    let (source, result) = ends(op)?;
    let (source_strides, source_offset) =
        source.strides().ok_or_else(|| op.fault("needs a ranked, strided source"))?;
    let [offsets, sizes, steps] = op.expect_slice(source.extents())?;
    let (result_strides, result_offset) = result.strides().unwrap_or_default();
    let offset = offsets
        .iter()
        .zip(&source_strides)
        .fold(source_offset, |total, (&at, &stride)| sum(total, product(at, stride)));
    // Dimensions of size 1 may be left out.
    let mut wanted = result.extents().iter().zip(&result_strides).peekable();
    let mut found = sizes
        .iter()
        .zip(steps.iter().zip(&source_strides).map(|(&step, &stride)| product(step, stride)));
    let fits = found.all(|(&size, stride)| {
        wanted
            .next_if(|(extent, wanted)| {
                **extent == size && (size == 1 || compatible(&[**wanted], &[stride]))
            })
            .is_some()
            || size == 1
    });
    op.require(
        fits && wanted.next().is_none(),
        "has a result whose sizes or strides are not those of the slice",
    )?;
    op.require(
        compatible(&[offset], &[result_offset]),
        format_args!("needs a result with the offset {offset}"),
    )
}

pub(super) fn reinterpret_cast(op: &Checked<'_, '_>) -> Check {
    let (_, result) = ends(op)?;
    let [offset, sizes, strides] = op.slice([1, result.extents().len(), result.extents().len()])?;
    let (result_strides, result_offset) = result.strides().unwrap_or_default();
    let admits = |own: &[i64], given: &[i64]| {
        own.iter().zip(given).all(|(&own, &given)| own == DYNAMIC || own == given)
    };
    op.require(admits(result.extents(), &sizes), "has a result with other sizes than it is given")?;
    op.require(
        admits(&result_strides, &strides),
        "has a result with other strides than it is given",
    )?;
    op.require(
        admits(&[result_offset], &offset),
        "has a result with another offset than it is given",
    )
}

pub(super) fn view(op: &Checked<'_, '_>) -> Check {
    let source = op.shaped(op.operand(0))?;
    let result = op.shaped(op.result(0))?;
    op.require(
        source.element == Type::I8 && source.extents().len() == 1,
        "needs a source of one dimension of `i8`",
    )?;
    op.require(source.layout.is_none() && result.layout.is_none(), "needs memrefs with no layout")?;
    op.require(source.space == result.space, "cannot change the memory space")?;
    op.expect_count("dynamic size", op.group("sizes").len(), count_dynamic(result.extents()))
}

pub(super) fn reshape(op: &Checked<'_, '_>) -> Check {
    let source = op.shaped(op.operand(0))?;
    let shape = op.shaped(op.operand(1))?;
    let result = op.shaped(op.result(0))?;
    op.require(source.element == result.element, "cannot change the type of the elements")?;
    op.require(source.layout.is_none() && result.layout.is_none(), "needs memrefs with no layout")?;
    op.require(
        shape.element.is_int() && shape.extents().len() == 1,
        "needs a shape of one dimension of integers",
    )?;
    op.require(
        result.shape.is_none_or(|extents| shape.extents() == [extents.len() as i64]),
        "needs a shape as long as the result's rank",
    )
}

pub(super) fn expand_shape(op: &Checked<'_, '_>) -> Check {
    ends(op)?;
    op.expect_expansion()
}

pub(super) fn collapse_shape(op: &Checked<'_, '_>) -> Check {
    let (source, _) = ends(op)?;
    op.expect_regrouping(op.operand(0), op.result(0))?;
    let extents = source.extents();
    let (strides, _) = source.strides().unwrap_or_default();
    let is_gapless = |group: &Attr| {
        // The stride of a dimension of size 1 means nothing.
        let long: Vec<usize> =
            ints(*group).iter().map(|&at| at as usize).filter(|&at| extents[at] != 1).collect();
        long.windows(2).all(|pair| {
            compatible(&[strides[pair[0]]], &[product(strides[pair[1]], extents[pair[1]])])
        })
    };
    let groups = op.property(name!("reassociation")).map_or(&[][..], Attr::items);
    op.require(
        source.layout.is_none() || groups.iter().all(is_gapless),
        "cannot merge dimensions that have gaps between them",
    )
}

pub(super) fn transpose(op: &Checked<'_, '_>) -> Check {
    let (source, result) = ends(op)?;
    let rank = source.extents().len();
    let map = op
        .property(name!("permutation"))
        .and_then(AffineMap::of)
        .filter(|map| map.dimensions() == rank);
    let order = map
        .and_then(|map| map.picked_dimensions())
        .filter(|order| order.len() == rank && (0..rank).all(|at| order.contains(&at)));
    let order =
        order.ok_or_else(|| op.fault(format_args!("needs a permutation of {rank} dimensions")))?;
    op.require(
        order.iter().map(|&at| &source.extents()[at]).eq(result.extents()),
        "needs a result with the permuted shape",
    )?;
    let Some(((from, from_offset), (to, to_offset))) = source.strides().zip(result.strides())
    else {
        return Ok(());
    };
    let agrees = |(&at, &stride): (&usize, &i64)| {
        source.extents()[at] <= 1 || compatible(&[from[at]], &[stride])
    };
    op.require(
        compatible(&[from_offset], &[to_offset]) && order.iter().zip(&to).all(agrees),
        "needs a result with the permuted strides and the same offset",
    )
}
