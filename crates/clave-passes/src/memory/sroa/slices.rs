//! Finds the bytes of a slot that each of its users touches.

use clave_ir::{DataLayout, Editor, Op, Opcode, Spelling, Type, User, Value};

use crate::analysis::pointer::constant_offset;
use crate::analysis::{Intrinsic, Transfer};

/// What a user does to the bytes of its [`Slice`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Load(Type),
    Store(Type),
    /// A copy reads them.
    CopyOut,
    /// A copy writes them.
    CopyIn,
    Fill,
}

impl Role {
    /// The type of a load or store.
    pub fn ty(self) -> Option<Type> {
        if let Self::Load(ty) | Self::Store(ty) = self { Some(ty) } else { None }
    }

    pub fn reads(self) -> bool {
        matches!(self, Self::Load(_) | Self::CopyOut)
    }
}

/// The bytes of a slot that one operation touches.
#[derive(Clone, Copy)]
pub(super) struct Slice {
    pub op: Op,
    pub start: u64,
    pub end: u64,
    pub role: Role,
}

/// Why a slot cannot be split.
pub(super) enum Obstacle {
    /// Its address is stored through this pointer.
    StoredTo(Value),
    Other,
}

/// All the users of one slot. Its buffers serve one slot after another.
#[derive(Default)]
pub(super) struct Users {
    /// The accesses to scalars and the transfers, by their start.
    pub slices: Vec<Slice>,
    /// The loads and stores of aggregates.
    pub aggregates: Vec<Op>,
    /// The selects and block arguments that a pointer into the slot reaches.
    pub merges: Vec<Value>,
    /// The starts and ends of the slot's lifetime.
    pub markers: Vec<Op>,
    /// Address arithmetic, and accesses that are empty or out of bounds. All go with the slot.
    pub leftovers: Vec<Op>,
    /// How many uses have been visited, for all slots together.
    pub visited: usize,
    pending: Vec<(Value, i64)>,
}

impl Users {
    /// Collects the users of `slot`, which has `size` bytes.
    pub fn collect(
        &mut self,
        editor: &Editor,
        slot: Value,
        size: u64,
        layout: DataLayout,
    ) -> Result<(), Obstacle> {
        self.slices.clear();
        self.aggregates.clear();
        self.merges.clear();
        self.markers.clear();
        self.leftovers.clear();
        self.pending.clear();
        self.pending.push((slot, 0));
        while let Some((pointer, offset)) = self.pending.pop() {
            for slot_use in editor.uses(pointer) {
                self.visited += 1;
                match editor.user(slot_use) {
                    User::Argument(edge, index) => {
                        self.merges.push(
                            *editor
                                .arguments(editor.edge_target(edge))
                                .get(index)
                                .ok_or(Obstacle::Other)?,
                        );
                    }
                    User::Operand(op, 0) if editor.opcode(op) == Opcode::Store => {
                        return Err(Obstacle::StoredTo(editor.operands(op)[1]));
                    }
                    User::Operand(op, index) => self
                        .visit(editor, op, index, offset, size, layout)
                        .ok_or(Obstacle::Other)?,
                }
            }
        }
        self.slices.sort_unstable_by_key(|slice| (slice.op, slice.start));
        let copies_within = self.slices.windows(2).any(|pair| pair[0].op == pair[1].op);
        self.slices.sort_by_key(|slice| slice.start);
        self.merges.sort_unstable();
        self.merges.dedup();
        if copies_within { Err(Obstacle::Other) } else { Ok(()) }
    }

    fn visit(
        &mut self,
        editor: &Editor,
        op: Op,
        index: usize,
        offset: i64,
        size: u64,
        layout: DataLayout,
    ) -> Option<()> {
        let operator = editor.operator(op);
        let (length, role) = match operator.opcode {
            Opcode::GetElementPtr if editor.type_of(editor.result(op)).is_pointer() => {
                let indices = editor.operands(op)[1..].iter().map(|&index| editor.as_int(index));
                let offset =
                    offset.checked_add(constant_offset(operator.subject, indices, layout)?)?;
                let width = layout.index_width(editor.type_of(editor.result(op)).address_space()?);
                if offset.unsigned_abs().checked_ilog2().unwrap_or(0) + 1 >= width {
                    return None;
                }
                self.pending.push((editor.result(op), offset));
                self.leftovers.push(op);
                return Some(());
            }
            Opcode::Select => {
                self.merges.push(editor.result(op));
                return Some(());
            }
            Opcode::Load | Opcode::Store => {
                let access = editor.as_access(op).filter(|access| access.plain)?;
                let length = layout.store_size(access.ty)?;
                if access.ty.is_aggregate() {
                    self.aggregates.push(op);
                    return Some(());
                }
                (
                    length,
                    if access.stored.is_some() {
                        Role::Store(access.ty)
                    } else {
                        Role::Load(access.ty)
                    },
                )
            }
            Opcode::Call if Intrinsic::of(editor, op)?.is_lifetime_marker() => {
                self.markers.push(op);
                return Some(());
            }
            // Only LLVM's own format can load copied bytes one by one.
            Opcode::Call if operator.spelling == Spelling::Default => {
                let transfer = Transfer::of(editor, op)?;
                let role = match index - 1 {
                    Transfer::SOURCE => Role::CopyOut,
                    _ if transfer.fills() => Role::Fill,
                    _ => Role::CopyIn,
                };
                (transfer.size?, role)
            }
            _ => return None,
        };
        match u64::try_from(offset).ok().filter(|&start| start < size && length > 0) {
            Some(start) if length <= size - start => {
                self.slices.push(Slice { op, start, end: start + length, role })
            }
            // An access that only ends out of bounds is undefined too, but compilers do emit them.
            Some(_) => return None,
            None => self.leftovers.push(op),
        }
        Some(())
    }
}
