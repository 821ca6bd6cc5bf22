//! Joins the arrays with appending linkage that several files define under one name.

use clave_ir::{Constant, ConstantKind, Diagnostic, Linkage, Operator, Symbol, Type, TypeKind};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Member, Program};
use crate::encoded::Form;
use crate::syntax::code;

/// The most members that a `zeroinitializer` is spelled out to.
const LONGEST_FILLER: u64 = 1 << 20;

/// `members`, with one in place of the first of each such array's parts.
pub(super) fn join<'a>(
    program: &Program<'a>,
    mut members: Vec<Member<'a>>,
) -> Result<Vec<Member<'a>>, Diagnostic> {
    let mut arrays = IndexMap::<Symbol, Vec<usize>, FxBuildHasher>::default();
    for (index, member) in members.iter().enumerate() {
        if member.item.ties().appended.is_some()
            && member.declaration.linkage() == Linkage::Appending
        {
            arrays.entry(member.symbol).or_default().push(index);
        }
    }
    let mut dropped = Vec::new();
    for (symbol, indices) in arrays.into_iter().filter(|array| array.1.len() > 1) {
        let first = &members[indices[0]];
        let parts =
            indices.iter().filter_map(|&index| members[index].item.ties().appended.as_ref());
        let Some(array) = concatenate(parts) else {
            let message =
                format!("the files' arrays called `@{}` have different element types", first.name);
            return Err(
                Diagnostic::error(code::LINK, message).at(symbol, "this cannot be appended to")
            );
        };
        let header = Operator { subject: array.ty, ..first.declaration.operator };
        let joined = program.make(symbol, header, Some(array))?;
        members[indices[0]] = Member { name: first.name, file: first.file, ..joined };
        dropped.extend_from_slice(&indices[1..]);
    }
    dropped.sort_unstable();
    let is_written = |(index, member): &(usize, Member<'_>)| {
        member.item.form != Form::Nothing && dropped.binary_search(index).is_err()
    };
    Ok(members.into_iter().enumerate().filter(is_written).map(|(_, member)| member).collect())
}

/// The array with the members of all `parts`, if those have one type.
fn concatenate<'c>(parts: impl Iterator<Item = &'c Constant>) -> Option<Constant> {
    let mut members = Vec::new();
    let mut common = None;
    for part in parts {
        let TypeKind::Array { element, length } = part.ty.kind() else { return None };
        let is_spelled_out =
            matches!(part.kind, ConstantKind::Aggregate(_) | ConstantKind::Bytes(_));
        if *common.get_or_insert(element) != element || !is_spelled_out && length > LONGEST_FILLER {
            return None;
        }
        for index in 0..length {
            members.push(part.member(index)?);
        }
    }
    let ty = Type::array(common?, members.len() as u64);
    Some(Constant { ty, kind: ConstantKind::Aggregate(members.into()) })
}
