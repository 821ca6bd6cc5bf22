//! Calls of the C library on constant strings.

use std::cmp::Ordering;

use clave_ir::{ConstantKind, Flags, Value};

use crate::analysis::LibraryFunction;
use crate::analysis::pointer::{Address, Base};
use crate::rules::Site;

/// The number that the site's call gives.
pub(super) fn fold(at: &mut Site<'_>) -> Option<Value> {
    let call =
        at.editor.as_call(at.op).filter(|call| !call.operator.flags.contains(Flags::MUST_TAIL))?;
    if !at.ty.is_int()
        || !call.arguments.iter().any(|&argument| at.editor.as_constant(argument).is_some())
    {
        return None;
    }
    let count = |value| usize::try_from(at.editor.as_int(value)?.to_u64()?).ok();
    let sign = |order: Ordering| order as i64;
    let answer = match (LibraryFunction::of(at.editor, at.op, at.environment)?.name, call.arguments)
    {
        (b"strlen", &[text]) => string(at, text)?.len() as i64,
        (b"strcmp", &[left, right]) => sign(string(at, left)?.cmp(string(at, right)?)),
        (b"strncmp" | b"memcmp" | b"bcmp", &[_, _, length]) if count(length)? == 0 => 0,
        (b"strncmp", &[left, right, length]) => {
            let [left, right] = [string(at, left)?, string(at, right)?].map(<[u8]>::iter);
            sign(left.take(count(length)?).cmp(right.take(count(length)?)))
        }
        (b"memcmp" | b"bcmp", &[left, right, length]) => sign(
            bytes(at, left)?.get(..count(length)?)?.cmp(bytes(at, right)?.get(..count(length)?)?),
        ),
        _ => return None,
    };
    Some(at.editor.integer(at.ty, answer))
}

/// The bytes from `pointer` to the end of a constant array.
fn bytes<'a>(at: &Site<'a>, pointer: Value) -> Option<&'a [u8]> {
    let address = Address::of(at.editor, pointer, at.environment.layout());
    let Base::Symbol(symbol) = address.base else { return None };
    let offset = usize::try_from(address.constant()?).ok()?;
    let initializer = at.environment.initializer(symbol)?;
    match &initializer.kind {
        ConstantKind::Bytes(bytes) => bytes.get(offset..),
        ConstantKind::Zero => {
            ((offset as u64) < at.environment.layout().store_size(initializer.ty)?).then_some(&[0])
        }
        _ => None,
    }
}

/// The constant string at `pointer`, without its terminator.
fn string<'a>(at: &Site<'a>, pointer: Value) -> Option<&'a [u8]> {
    let bytes = bytes(at, pointer)?;
    Some(&bytes[..bytes.iter().position(|&byte| byte == 0)?])
}
