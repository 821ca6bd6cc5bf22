//! Which slots can be promoted.

use clave_ir::{Block, Constant, Editor, Flags, Op, Opcode, Region, Traits, Type, TypeKind, Value};

use crate::analysis::{Channel, Intrinsic, constant_of};

/// A stack slot whose address goes nowhere.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub alloca: Op,
    pub address: Value,
    pub block: Block,
    /// The type of what it holds.
    pub ty: Type,
    /// Whether it is a buffer, whose accesses have indices.
    pub is_buffer: bool,
}

impl Slot {
    /// The slot at `address`, if it can be promoted.
    pub fn of(editor: &Editor, address: Value) -> Option<Self> {
        let alloca = editor.defining_op(address)?;
        let block = editor.block_of(alloca)?;
        let region = editor.region_of(block)?;
        let ty = element_type(editor, alloca)?;
        let slot = Self {
            alloca,
            address,
            block,
            ty,
            is_buffer: editor.opcode(alloca) == Opcode::MemRefAlloca,
        };
        let is_ordered =
            !editor.opcode(editor.region_parent(region)).is(Traits::GRAPH | Traits::UNKNOWN);
        let is_flat = editor.region_count() == 1;
        let allows =
            |user| slot.allows(editor, user) && (is_flat || runs_in_order(editor, user, region));
        (is_ordered && editor.users(address).all(allows)).then_some(slot)
    }

    /// What a load gives before any store.
    pub fn initial_value(&self) -> Constant {
        if self.is_buffer { Constant::poison(self.ty) } else { Constant::undef(self.ty) }
    }

    fn allows(&self, editor: &Editor, user: Op) -> bool {
        if let Some(access) = editor.as_access(user) {
            let is_volatile = editor.operator(user).flags.contains(Flags::VOLATILE);
            return access.ty == self.ty && access.stored != Some(self.address) && !is_volatile;
        }
        let is_marker = |op| Intrinsic::of(editor, op).is_some_and(Intrinsic::is_lifetime_marker);
        match editor.opcode(user) {
            Opcode::Bitcast | Opcode::GetElementPtr | Opcode::AddressSpaceCast => {
                editor.users(editor.result(user)).all(is_marker)
            }
            _ => is_marker(user),
        }
    }
}

/// The type of the one element that `op` allocates on the stack.
fn element_type(editor: &Editor, op: Op) -> Option<Type> {
    let operator = editor.operator(op);
    match (operator.opcode, editor.type_of(editor.result(op)).kind()) {
        (Opcode::Alloca, _) if operator.flags.is_empty() => {
            constant_of(editor, *editor.operands(op).first()?)?
                .as_int()?
                .is_one()
                .then_some(operator.subject)
        }
        (Opcode::MemRefAlloca, TypeKind::MemRef { element, shape, .. }) => {
            shape.iter().all(|&extent| extent == Some(1)).then_some(element)
        }
        _ => None,
    }
}

/// Whether only operations with channels lie between `region` and `op`, which is nested in it.
fn runs_in_order(editor: &Editor, mut op: Op, region: Region) -> bool {
    while let Some(inner) = editor.block_of(op).and_then(|block| editor.region_of(block)) {
        op = editor.region_parent(inner);
        if inner == region || Channel::all(editor, op).next().is_none() {
            return inner == region;
        }
    }
    false
}
