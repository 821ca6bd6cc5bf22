//! The memory that a loop reads and writes, round by round.

use clave_ir::{Align, Editor, Op, Type, name};

use super::{Evolution, Progression, evolution::Assumption};
use crate::Environment;
use crate::analysis::alias::{Location, Size};

/// A plain load or store at an address that moves by a constant.
#[derive(Clone)]
pub(crate) struct Access {
    pub op: Op,
    pub is_store: bool,
    pub ty: Type,
    /// The number of bytes, none of which is padding.
    pub size: i64,
    pub align: Align,
    pub address: Progression,
    /// Whether each round that reaches the latch makes it.
    pub is_certain: bool,
    /// All that it may touch in any round.
    pub location: Location,
}

impl Access {
    /// `op` as an access. If `assumptions` are given, its address may rest on new ones.
    pub fn of(
        editor: &Editor,
        op: Op,
        evolution: &mut Evolution<'_>,
        assumptions: Option<&mut Vec<Assumption>>,
        environment: &dyn Environment,
    ) -> Option<Self> {
        let access = editor.as_access(op).filter(|access| access.plain)?;
        // What takes its place would go through the cache.
        if editor.operator(op).attributes.has(name!("!nontemporal")) {
            return None;
        }
        let size = evolution.layout.store_size(access.ty)?;
        if editor.type_of(access.address) != Type::PTR
            || access.ty.is_aggregate()
            || evolution.layout.bit_size(access.ty)? != 8 * size
        {
            return None;
        }
        let address = match assumptions {
            Some(assumptions) => evolution.assuming(editor, access.address, assumptions)?,
            None => evolution.of(editor, access.address)?,
        };
        Some(Self {
            op,
            is_store: access.stored.is_some(),
            ty: access.ty,
            size: size.try_into().ok()?,
            align: editor.operator(op).align.unwrap_or(Align::ONE),
            address,
            is_certain: evolution.subject.always_passes(editor, editor.block_of(op)?),
            location: in_any_round(Location::of(editor, op, environment)?),
        })
    }
}

/// All that an access to `location` may touch in any round.
pub(super) fn in_any_round(location: Location) -> Location {
    Location { size: Size::Anywhere, ..location }
}
