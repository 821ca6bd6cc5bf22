//! Checks an access tag of type-based alias analysis: a base type, the accessed type, and the
//! offset of one in the other.

use clave_ir::{Attr, recent};

use super::metadata::{int, is_list, is_string};

/// What `tag` needs and lacks.
pub(super) fn fault(tag: Attr) -> Option<&'static str> {
    recent!(Attr => Option<&'static str>, tag, |tag| fault_in(tag.items()))
}

fn fault_in(items: &[Attr]) -> Option<&'static str> {
    // Anything else is the oldest form, a bare type, which LLVM turns into a tag.
    let [base, access, offset, rest @ ..] = items else { return None };
    if !is_list(base) {
        return None;
    }
    // In the newest form, a type starts with its parent, and a tag also has a size.
    let has_sizes = access.items().len() >= 3 && is_list(&access.items()[0]);
    let is_flag = |&flag: &Attr| int(flag).is_some_and(|flag| flag.is_zero() || flag.is_one());
    let fits = match (has_sizes, rest) {
        (true, [size, flag @ ..]) => {
            int(*size).is_some() && flag.len() <= 1 && flag.iter().all(is_flag)
        }
        (true, []) => false,
        (false, flag) => flag.len() <= 1 && flag.iter().all(is_flag),
    };
    let offset = match int(*offset).and_then(|offset| offset.to_u64()) {
        Some(offset) if fits && is_list(access) => offset,
        _ => return Some("two types, an offset, and perhaps a flag that is 0 or 1"),
    };
    if has_sizes {
        return None;
    }
    if !is_scalar(*access) {
        return Some("a scalar as the accessed type");
    }
    let mut path =
        std::iter::successors(Some((*base, offset)), |&(ty, offset)| member_at(ty, offset));
    (!path.any(|step| step == (*access, 0)))
        .then_some("a base type that holds the accessed type at its offset")
}

fn is_scalar(mut ty: Attr) -> bool {
    loop {
        match ty.items() {
            [name, parent, offset @ ..]
                if is_string(name) && is_list(parent) && offset.len() <= 1 =>
            {
                if !offset.iter().all(|&offset| int(offset).is_some_and(|offset| offset.is_zero()))
                {
                    return false;
                }
                ty = *parent;
            }
            _ => return false,
        }
        if ty.items().len() < 2 {
            return true;
        }
    }
}

/// The last member of a well-formed type that starts at or before `offset`, and the offset within
/// that member.
fn member_at(ty: Attr, offset: u64) -> Option<(Attr, u64)> {
    let (name, members) = ty.items().split_first()?;
    if let &[parent] = members {
        return Some((parent, offset));
    }
    let (members, []) = members.as_chunks::<2>() else { return None };
    let starts: Vec<u64> =
        members.iter().map(|[_, start]| int(*start)?.to_u64()).collect::<Option<_>>()?;
    if !is_string(name) || !starts.is_sorted() || !members.iter().all(|[ty, _]| is_list(ty)) {
        return None;
    }
    let index = starts.iter().rposition(|&start| start <= offset)?;
    Some((members[index][0], offset - starts[index]))
}
