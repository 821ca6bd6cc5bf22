//! Calls of the C library on constant strings.

use std::cmp::Ordering;

use clave_ir::{Flags, Value};

use crate::analysis::{LibraryFunction, constant_bytes, constant_string};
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
    let string = |pointer| constant_string(at.editor, pointer, at.environment);
    let bytes = |pointer| constant_bytes(at.editor, pointer, at.environment);
    let sign = |order: Ordering| order as i64;
    let answer = match (LibraryFunction::of(at.editor, at.op, at.environment)?.name, call.arguments)
    {
        (b"strlen", &[text]) => string(text)?.len() as i64,
        (b"strcmp", &[left, right]) => sign(string(left)?.cmp(string(right)?)),
        (b"strncmp" | b"memcmp" | b"bcmp", &[_, _, length]) if count(length)? == 0 => 0,
        (b"strncmp", &[left, right, length]) => {
            let [left, right] = [string(left)?, string(right)?].map(<[u8]>::iter);
            sign(left.take(count(length)?).cmp(right.take(count(length)?)))
        }
        (b"memcmp" | b"bcmp", &[left, right, length]) => {
            sign(bytes(left)?.get(..count(length)?)?.cmp(bytes(right)?.get(..count(length)?)?))
        }
        _ => return None,
    };
    Some(at.editor.integer(at.ty, answer))
}
