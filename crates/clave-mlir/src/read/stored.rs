//! Decodes the elements of `sparse` and `dense_resource` attributes, for lowering. Nothing else
//! does, so they are printed as they were written.

use clave_ir::{Attr, Constant};

use super::dense::{Sparse, elements, from_bytes, hex_bytes, sparse};
use crate::attributes::{as_typed, tag, untagged};
use crate::scanner::Scanner;
use crate::types::{self, Shaped};

/// A blob starts with its alignment.
pub(crate) const ALIGNMENT_SIZE: usize = 4;

/// The most elements that a `sparse` attribute is spread over.
const LARGEST_SPARSE: u64 = 1 << 24;

/// Whether `attr` is written as `dense<..>`.
pub fn is_dense(attr: Attr) -> bool {
    let text = as_typed(attr).and_then(|(literal, _)| literal.as_name());
    text.is_some_and(|text| text.bytes().starts_with(b"dense<"))
}

/// Like [`elements`], for `sparse` and `dense_resource` attributes too. The error says why there
/// are none.
pub fn stored_elements(attr: Attr) -> Result<Vec<Constant>, &'static str> {
    const NO_NUMBERS: &str = "its elements are neither integers nor floats that LLVM has";
    let (literal, ty) = as_typed(attr).ok_or("its value is no list of elements")?;
    let shaped = Shaped::of(ty)
        .filter(|shaped| shaped.element.is_int() || shaped.element.float_kind().is_some())
        .ok_or(NO_NUMBERS)?;
    if let Some(&[_, blob]) = untagged(literal, tag::RESOURCE) {
        return resource(blob, &shaped).ok_or("its resource does not have the size of its type");
    }
    let text = literal.as_name().map_or(&[][..], |text| text.bytes());
    let mut scanner = Scanner::new(text, 0);
    if scanner.eat("dense_resource") {
        return Err("the file does not have its resource");
    }
    if scanner.eat("sparse") && scanner.eat("<") {
        let listed = sparse(scanner, &shaped, Some(Vec::new()));
        let listed = listed.map_err(|_| "its values do not fit its type")?;
        return spread(&listed, &shaped).ok_or("it is `sparse`, and has more than 2^24 elements");
    }
    elements(attr).ok_or(NO_NUMBERS)
}

/// Each element takes whole bytes, also an `i1`.
fn resource(blob: Attr, shaped: &Shaped) -> Option<Vec<Constant>> {
    let bytes = hex_bytes(&Scanner::new(blob.as_name()?.bytes(), 0).string().ok()?)?;
    let data = bytes.get(ALIGNMENT_SIZE..)?;
    let width = types::width(shaped.element).unwrap_or(64);
    let size = width.div_ceil(8).max(1) as usize;
    let fits = shaped.element_count()?.checked_mul(size as u64)? == data.len() as u64;
    fits.then(|| data.chunks(size).map(|chunk| from_bytes(shaped.element, width, chunk)).collect())
}

/// Zeros, but for the `listed` elements. Of two with the same indices the first counts.
fn spread(listed: &Sparse, shaped: &Shaped) -> Option<Vec<Constant>> {
    let zero = Constant::zero(shaped.element);
    if listed.values.is_empty() {
        return Some(vec![zero]);
    }
    let count = shaped.element_count().filter(|&count| count <= LARGEST_SPARSE)?;
    let mut all = vec![zero; count as usize];
    let extents = shaped.extents();
    let points = listed.indices.len().div_ceil(extents.len().max(1));
    for point in (0..points.max(usize::from(extents.is_empty()))).rev() {
        let mut position = 0;
        for (dimension, extent) in extents.iter().enumerate() {
            let index = listed.indices.get(point * extents.len() + dimension);
            let index = index.or(listed.indices.first())?.as_int()?.to_i64()?;
            position = position * extent.wrapping_abs() + index;
        }
        let value = listed.values.get(point).or(listed.values.first())?;
        *all.get_mut(position as usize)? = value.clone();
    }
    Some(all)
}
