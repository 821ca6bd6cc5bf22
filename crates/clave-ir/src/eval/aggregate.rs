//! Structures, arrays and vectors.

use std::sync::Arc;

use crate::{Attr, Constant, ConstantKind, Operator, Type, key};

/// The most members that a result may have, so that changing one costs little.
const MAX_MEMBERS: u64 = 256;

/// The constant of type `ty` with these members, in its shortest spelling.
pub(super) fn build(ty: Type, member: impl FnMut(u64) -> Option<Constant>) -> Option<Constant> {
    let count = ty.member_count().filter(|&count| count <= MAX_MEMBERS)?;
    let members = (0..count).map(member).collect::<Option<Arc<[Constant]>>>()?;
    let all_alike = || members.iter().all(|member| member.kind == members[0].kind);
    let kind = match members.first().map(|first| &first.kind) {
        _ if members.iter().all(Constant::is_zero) => ConstantKind::Zero,
        Some(kind @ (ConstantKind::Undef | ConstantKind::Poison)) if all_alike() => kind.clone(),
        Some(ConstantKind::Int(_) | ConstantKind::Float(_)) if ty.is_vector() && all_alike() => {
            ConstantKind::Splat(Arc::new(members[0].clone()))
        }
        _ => ConstantKind::Aggregate(members),
    };
    Some(Constant { ty, kind })
}

pub(super) fn path(operator: &Operator) -> &'static [Attr] {
    operator.attributes.get(key::INDICES).map_or(&[], Attr::items)
}

pub(super) fn extract(whole: &Constant, path: &[Attr]) -> Option<Constant> {
    path.iter().try_fold(whole.clone(), |part, index| part.member(index.as_int()? as u64))
}

pub(super) fn insert(whole: &Constant, member: &Constant, path: &[Attr]) -> Option<Constant> {
    let Some((first, rest)) = path.split_first() else { return Some(member.clone()) };
    let position = first.as_int()? as u64;
    replace(whole, position, &insert(&whole.member(position)?, member, rest)?)
}

fn replace(whole: &Constant, position: u64, member: &Constant) -> Option<Constant> {
    build(
        whole.ty,
        |index| if index == position { Some(member.clone()) } else { whole.member(index) },
    )
}

/// The lane that `index` names among `count`. The inner `None` means that it names none, which
/// gives poison.
fn lane(index: &Constant, count: u64) -> Option<Option<u64>> {
    if index.is_undefined() {
        Some(None)
    } else {
        Some(index.as_int()?.to_u64().filter(|&index| index < count))
    }
}

pub(super) fn extract_lane(vector: &Constant, index: &Constant) -> Option<Constant> {
    match lane(index, vector.ty.member_count()?)? {
        Some(index) => vector.member(index),
        None => Some(Constant::poison(vector.ty.scalar())),
    }
}

pub(super) fn insert_lane(
    vector: &Constant,
    value: &Constant,
    index: &Constant,
) -> Option<Constant> {
    match lane(index, vector.ty.member_count()?)? {
        Some(index) => replace(vector, index, value),
        None => Some(Constant::poison(vector.ty)),
    }
}

pub(super) fn shuffle(
    first: &Constant,
    second: &Constant,
    mask: &Constant,
    result: Type,
) -> Option<Constant> {
    let count = first.ty.member_count()?;
    build(result, |index| match lane(&mask.member(index)?, count * 2)? {
        Some(source) if source < count => first.member(source),
        Some(source) => second.member(source - count),
        None => Some(Constant::poison(result.scalar())),
    })
}
