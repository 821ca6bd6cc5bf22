//! The literals inside `dense<..>` and `sparse<..>`. They are checked and kept as text, and decoded
//! only on request.

use clave_ir::{Attr, Constant, ConstantKind, Int, Type, limits};
use num_bigint::{BigInt, Sign};

use crate::attributes::{as_typed, typed};
use crate::print::type_name;
use crate::scanner::{Result, Scanner, error, hex_byte};
use crate::types::{self, Container, Extents, Shaped};

/// The elements of a `dense` attribute in row-major order, or only one if it is a splat. There are
/// none unless they are signless integers, indices or floats that have arithmetic.
pub fn elements(attr: Attr) -> Option<Vec<Constant>> {
    if let Some(vector) = attr.as_constant() {
        return (0..vector.ty.member_count()?).map(|index| vector.member(index)).collect();
    }
    let (literal, ty) = as_typed(attr)?;
    let literal = literal.as_name()?.bytes().strip_prefix(b"dense")?.strip_prefix(b"<")?;
    let shaped = Shaped::of(ty)
        .filter(|shaped| shaped.element.is_int() || shaped.element.float_kind().is_some())?;
    let mut reader = Reader {
        scanner: Scanner::new(literal, 0),
        shaped,
        text: Vec::new(),
        values: Some(Vec::new()),
    };
    reader.literal().ok()?;
    reader.values
}

/// Checks the literal at `scanner`, which stands after `dense<`, against `ty`.
pub(super) fn dense(scanner: Scanner<'_>, ty: Type, shaped: Shaped) -> Result<Attr> {
    let mut reader = Reader { scanner, shaped, text: b"dense<".to_vec(), values: None };
    reader.literal()?;
    reader.text.push(b'>');
    Ok(typed(Attr::text(reader.text), ty))
}

/// What a `sparse` literal lists. Either list has only one entry if it is a splat.
#[derive(Default)]
pub(super) struct Sparse {
    /// The indices of each element, one after the other.
    pub indices: Vec<Constant>,
    pub values: Vec<Constant>,
}

/// Checks the indices and values at `scanner`, which stands after `sparse<`, against `shaped`. The
/// values are decoded only if there is a list for them.
pub(super) fn sparse(
    scanner: Scanner<'_>,
    shaped: &Shaped,
    values: Option<Vec<Constant>>,
) -> Result<Sparse> {
    let start = scanner.position();
    let extents = shaped.extents();
    let of_indices = Shaped { element: Type::I64, ..shaped.clone() };
    let mut reader =
        Reader { scanner, shaped: of_indices, text: Vec::new(), values: Some(Vec::new()) };
    if reader.scanner.is_at(">") {
        return Ok(Sparse::default());
    }
    let count = match reader.list_or_splat()?.as_deref() {
        None => Some(1),
        Some(&[count]) if extents.len() == 1 => Some(count),
        Some(&[count, rank]) if rank == extents.len() as i64 => Some(count),
        Some(_) => None,
    };
    let indices = reader.values.take().unwrap_or_default();
    let is_inside = |(index, &extent): (&Constant, &i64)| {
        index
            .as_int()
            .and_then(Int::to_i64)
            .is_some_and(|index| (0..extent.wrapping_abs()).contains(&index))
    };
    let are_inside = indices.iter().zip(extents.iter().cycle()).all(is_inside);
    let (Some(count), true) = (count, are_inside) else {
        let message = format!("these are not indices of `{}`", type_name(shaped.to_type()));
        return Err(error("clave::constant", reader.scanner.span_from(start), message));
    };
    reader.scanner.expect(",")?;
    reader.shaped.element = shaped.element;
    reader.values = values;
    if reader.scanner.is_at("\"") && reader.values.is_some() {
        reader.shaped.shape = Some(Extents::from_elem(count, 1));
        if !reader.blob()? {
            return Err(reader.scanner.error_from(start, "each index needs one value"));
        }
    } else if reader.scanner.is_at("\"") {
        reader.copy_string()?;
    } else if reader.list_or_splat()?.is_some_and(|shape| shape[..] != [count]) {
        return Err(error(
            "clave::constant",
            reader.scanner.span_from(start),
            "each index needs one value",
        ));
    }
    reader.scanner.expect(">")?;
    Ok(Sparse { indices, values: reader.values.unwrap_or_default() })
}

struct Reader<'a> {
    scanner: Scanner<'a>,
    shaped: Shaped,
    /// The literal with the usual spacing.
    text: Vec<u8>,
    values: Option<Vec<Constant>>,
}

impl Reader<'_> {
    fn literal(&mut self) -> Result<()> {
        let start = self.scanner.position();
        let extents: Extents =
            self.shaped.extents().iter().map(|extent| extent.wrapping_abs()).collect();
        let fits = match self.scanner.peek() {
            b'>' => self.shaped.element_count() == Some(0),
            b'"' if self.is_numeric() => self.blob()?,
            b'[' => self.list(0)? == extents,
            _ => self.element().map(|()| true)?,
        };
        if !fits {
            let message = format!(
                "these elements do not have the shape of `{}`",
                type_name(self.shaped.to_type())
            );
            return Err(error("clave::constant", self.scanner.span_from(start), message));
        }
        self.scanner.expect(">")
    }

    fn is_numeric(&self) -> bool {
        types::is_number(self.shaped.element) || types::complex_part(self.shaped.element).is_some()
    }

    /// Reads a list and gives its shape, or reads one element.
    fn list_or_splat(&mut self) -> Result<Option<Extents>> {
        if self.scanner.is_at("[") { self.list(0).map(Some) } else { self.element().map(|()| None) }
    }

    /// Reads a list, and gives its shape.
    fn list(&mut self, depth: usize) -> Result<Extents> {
        if depth > limits::NESTING {
            return Err(super::too_deep(&self.scanner));
        }
        self.copy("[")?;
        let mut count = 0;
        let mut inner = Extents::new();
        while !self.scanner.is_at("]") {
            if count > 0 {
                self.copy(",")?;
            }
            let start = self.scanner.position();
            let shape = if self.scanner.is_at("[") {
                self.list(depth + 1)?
            } else {
                self.element().map(|()| Extents::new())?
            };
            if count > 0 && shape != inner {
                return Err(self
                    .scanner
                    .error_from(start, "this has another shape than the elements before it"));
            }
            count += 1;
            inner = shape;
        }
        inner.insert(0, count);
        self.copy("]").map(|()| inner)
    }

    fn element(&mut self) -> Result<()> {
        let Some(part) = types::complex_part(self.shaped.element) else {
            return self.scalar(self.shaped.element);
        };
        self.copy("(")?;
        self.scalar(part)?;
        self.copy(",")?;
        self.scalar(part)?;
        self.copy(")")
    }

    fn scalar(&mut self, ty: Type) -> Result<()> {
        let value = if !self.is_numeric() {
            self.copy_string().map(|_| None)?
        } else if let word @ (b"true" | b"false") = self.scanner.peek_word()
            && matches!(types::integer(ty), Some((_, 1)))
        {
            self.text.extend_from_slice(self.scanner.advance(word.len()));
            Some(Constant::bool(word == b"true"))
        } else {
            let number = self.scanner.number()?;
            number.append_to(&mut self.text);
            number.constant(ty)?
        };
        if let Some(values) = &mut self.values {
            values.extend(value);
        }
        Ok(())
    }

    /// Reads elements that are given as their bytes, and says whether there are as many as the type
    /// has.
    fn blob(&mut self) -> Result<bool> {
        let start = self.scanner.position();
        let bytes = hex_bytes(&self.copy_string()?);
        let bytes = bytes.ok_or_else(|| {
            self.scanner.error_from(start, "expected `0x` and pairs of hexadecimal digits")
        })?;
        let element = self.shaped.element;
        let count = self.shaped.element_count().unwrap_or(1) as usize;
        let part = types::complex_part(element);
        let width = types::width(part.unwrap_or(element)).unwrap_or(64);
        let size = width.div_ceil(8).max(1) as usize * if part.is_some() { 2 } else { 1 };
        if width == 1 && part.is_none() {
            let count = if matches!(bytes[..], [0 | 0xff]) { 1 } else { count };
            let bits = bytes
                .iter()
                .flat_map(|byte| (0..8).map(move |bit| Constant::bool(byte >> bit & 1 == 1)));
            if let Some(values) = &mut self.values {
                values.extend(bits.take(count));
            }
            return Ok(bytes.len() == count.div_ceil(8));
        }
        if let Some(values) = &mut self.values {
            values.extend(bytes.chunks(size).map(|chunk| from_bytes(element, width, chunk)));
        }
        Ok(bytes.len() == size || Some(bytes.len()) == count.checked_mul(size))
    }

    fn copy(&mut self, token: &str) -> Result<()> {
        self.text.extend_from_slice(if token == "," { b", " } else { token.as_bytes() });
        self.scanner.expect(token)
    }

    fn copy_string(&mut self) -> Result<Vec<u8>> {
        let start = self.scanner.position();
        let string = self.scanner.string()?.into_owned();
        self.text.extend_from_slice(&self.scanner.text[self.scanner.span_from(start).range()]);
        Ok(string)
    }
}

/// The number of type `ty`, which is `width` bits wide, that has these bytes in memory.
pub(super) fn from_bytes(ty: Type, width: u32, bytes: &[u8]) -> Constant {
    let kind = if ty.is_int() { ConstantKind::Int } else { ConstantKind::Float };
    Constant { ty, kind: kind(Int::from_big(width, &BigInt::from_bytes_le(Sign::Plus, bytes))) }
}

/// The bytes that a string such as `0x01FF` stands for.
pub(crate) fn hex_bytes(text: &[u8]) -> Option<Vec<u8>> {
    text.strip_prefix(b"0x")?.chunks(2).map(|pair| hex_byte(pair[0], *pair.get(1)?)).collect()
}

/// The constant of type `ty`, a vector or nested arrays, that has the elements of `attr`.
pub fn aggregate(attr: Attr, ty: Type) -> Option<Constant> {
    /// The most elements that a splat is spread over.
    const LARGEST_SPLAT: u64 = 1 << 20;
    let shaped = Shaped::of(crate::attributes::type_of(attr)?)
        .filter(|shaped| shaped.container != Container::MemRef)?;
    let values = elements(attr)?;
    if let ([lane], true) = (&values[..], ty.is_vector()) {
        return (lane.ty == ty.scalar())
            .then(|| Constant { ty, kind: ConstantKind::Splat(lane.clone().into()) });
    }
    let count = shaped
        .element_count()
        .filter(|&count| count == values.len() as u64 || count <= LARGEST_SPLAT)?;
    let mut values = values.iter().cycle().take(count as usize);
    let constant = fill(ty, &mut values)?;
    values.next().is_none().then_some(constant)
}

fn fill<'a>(ty: Type, values: &mut impl Iterator<Item = &'a Constant>) -> Option<Constant> {
    let Some(count) = ty.member_count() else {
        return values.next().filter(|value| value.ty == ty).cloned();
    };
    let members = (0..count).map(|index| fill(ty.member(index)?, values)).collect::<Option<_>>()?;
    (count > 0).then_some(Constant { ty, kind: ConstantKind::Aggregate(members) })
}
