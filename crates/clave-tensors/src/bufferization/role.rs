//! What each operation does with the memory of its tensors.

use std::ops::Range;

use clave_ir::{
    Attr, Body, ConstantKind, Declarations, Op, Opcode, Operator, Traits, Type, key, name,
};
use clave_mlir::attributes::as_typed;
use clave_mlir::types::{Container, DYNAMIC, Shaped, compatible, is_tensor};

use super::{Boundaries, BufferizationOp};
use crate::affine::AffineOp;
use crate::inspect::Inspect;
use crate::linalg::{LinalgOp, Structured};
use crate::tensor::TensorOp;
use crate::vector::VectorOp;

/// Whether `ty` is a tensor with no encoding. What an encoding means only its dialect knows.
pub(crate) fn is_plain_tensor(ty: Type) -> bool {
    is_tensor(ty) && Shaped::of(ty).is_some_and(|tensor| tensor.layout.is_none())
}

/// The buffer in the shape of `ty` that has no layout.
pub(super) fn dense_type(ty: Type) -> Type {
    let dense = |shaped| Shaped { container: Container::MemRef, layout: None, ..shaped }.to_type();
    Shaped::of(ty).map_or(ty, dense)
}

/// The buffer in the shape of `ty` that may have any strides and offset.
pub(super) fn strided_type(ty: Type) -> Type {
    match Shaped::of(dense_type(ty)) {
        Some(buffer) if buffer.shape.is_some() => {
            let layout = clave_mlir::attributes::strided(&vec![DYNAMIC; buffer.rank()], DYNAMIC);
            Shaped { layout: Some(layout), ..buffer }.to_type()
        }
        _ => dense_type(ty),
    }
}

#[derive(Clone, PartialEq, Debug)]
pub(super) enum Role {
    /// Its result has memory of its own.
    Allocate,
    /// Its result is a constant global.
    Constant,
    /// It reads its tensors, and gives none.
    Read,
    /// It asks only for the shape.
    Measure,
    /// Each of these operands, with changes, is one of its results.
    Update(Range<usize>),
    Slice,
    Cast,
    /// Its result has the elements of its operand in another shape.
    Reshape,
    ToTensor,
    ToBuffer,
    Release,
    Call,
    Return,
    /// A loop whose last operands, arguments and results are the values that it carries.
    Loop,
    /// An `scf.forall`, whose rounds insert slices into what they share.
    SharedLoop,
    While,
    /// Its results are what one of its regions yields.
    Choice,
    /// It hands values to other blocks.
    Branch,
    /// It hands values to the operation that it is in.
    Terminator,
    /// Nothing is known about it, so it keeps its tensors.
    Foreign,
}

impl Role {
    pub fn of(body: &Body, op: Op, boundaries: Boundaries) -> Self {
        let mut values = body.operands(op).iter().copied().chain(body.results(op));
        if values
            .any(|value| is_tensor(body.type_of(value)) && !is_plain_tensor(body.type_of(value)))
        {
            return Self::Foreign;
        }
        if body.operator(op).is_refused() {
            return Self::Foreign;
        }
        let crosses = boundaries != Boundaries::Kept;
        let opcode = body.opcode(op);
        match opcode {
            Opcode::Constant => match body.as_constant(body.operands(op)[0]).map(|it| &it.kind) {
                Some(&ConstantKind::Other(value)) if as_typed(value).is_some() => Self::Constant,
                _ => Self::Foreign,
            },
            Opcode::Call
                if crosses && body.as_call(op).is_some_and(|call| call.symbol.is_some()) =>
            {
                Self::Call
            }
            Opcode::Return if crosses => Self::Return,
            Opcode::For => Self::Loop,
            Opcode::While => Self::While,
            Opcode::If | Opcode::IndexSwitch | Opcode::ExecuteRegion => Self::Choice,
            Opcode::Yield | Opcode::Condition => Self::of_terminator(body, op, boundaries),
            _ if opcode.is(Traits::BRANCH) => Self::Branch,
            _ if opcode.info().mlir == "scf.forall" => Self::SharedLoop,
            _ if let Some(nest) = Structured::of(body, op) => {
                Self::Update(nest.inputs..nest.maps.len())
            }
            _ if let Some(kind) = TensorOp::of(body, op) => match kind {
                TensorOp::Empty => Self::Allocate,
                TensorOp::Extract => Self::Read,
                TensorOp::Dim | TensorOp::Rank => Self::Measure,
                TensorOp::Insert | TensorOp::InsertSlice => Self::Update(1..2),
                TensorOp::ParallelInsertSlice => Self::of_terminator(body, op, boundaries),
                TensorOp::ExtractSlice => Self::Slice,
                TensorOp::Cast => Self::Cast,
                TensorOp::Reshape | TensorOp::ExpandShape | TensorOp::CollapseShape => {
                    Self::Reshape
                }
                _ => Self::Foreign,
            },
            _ if let Some(kind) = BufferizationOp::of(body, op) => Self::of_bridge(body, op, kind),
            _ => match (AffineOp::of(body, op), VectorOp::of(body, op), LinalgOp::of(body, op)) {
                (Some(AffineOp::For), ..) => Self::Loop,
                (Some(AffineOp::If), ..) => Self::Choice,
                (Some(AffineOp::Yield), ..) => Self::of_terminator(body, op, boundaries),
                (_, Some(VectorOp::TransferRead | VectorOp::Gather), _) => Self::Read,
                (_, Some(VectorOp::TransferWrite), _) | (.., Some(LinalgOp::Softmax)) => {
                    Self::Update(1..2)
                }
                (_, Some(VectorOp::Scatter), _) => Self::Update(0..1),
                _ => Self::Foreign,
            },
        }
    }

    fn of_terminator(body: &Body, op: Op, boundaries: Boundaries) -> Self {
        let owner =
            body.ancestors(op).skip(1).find(|&outer| !body.opcode(outer).is(Traits::TERMINATOR));
        match owner.map(|owner| Self::of(body, owner, boundaries)) {
            Some(Self::Loop | Self::SharedLoop | Self::While | Self::Choice) => Self::Terminator,
            _ => Self::Foreign,
        }
    }

    fn of_bridge(body: &Body, op: Op, kind: BufferizationOp) -> Self {
        let buffer =
            |value| Shaped::of(body.type_of(value)).filter(|buffer| buffer.space.is_none());
        match kind {
            BufferizationOp::AllocTensor if !body.has_property(op, "memory_space") => {
                Self::Allocate
            }
            BufferizationOp::DeallocTensor => Self::Release,
            BufferizationOp::Materialize if body.results(op).is_empty() => Self::Read,
            BufferizationOp::Materialize => Self::Update(1..2),
            BufferizationOp::ToTensor if buffer(body.operands(op)[0]).is_some() => Self::ToTensor,
            BufferizationOp::ToBuffer if buffer(body.result(op)).is_some_and(can_be_dense) => {
                Self::ToBuffer
            }
            _ => Self::Foreign,
        }
    }
}

/// Whether a buffer with no layout can be cast to this type.
pub(super) fn can_be_dense(buffer: Shaped) -> bool {
    let dense = Shaped { layout: None, ..buffer.clone() };
    match buffer.strides().zip(dense.strides()) {
        Some(((strides, offset), (dense, _))) => {
            compatible(&strides, &dense) && compatible(&[offset], &[0])
        }
        None => buffer.shape.is_none(),
    }
}

/// How a function takes its tensors. Its header alone decides that, so callers need not see its
/// body.
pub(super) struct Convention {
    /// Whether its buffers have no layout.
    pub is_dense: bool,
    /// Whether it gives tensors, and another compiler may have made it. MLIR lets a function write
    /// to its parameters, and return any buffer.
    pub is_external: bool,
    attributes: &'static [Attr],
}

impl Convention {
    /// The convention of the function with this header, of which nothing is known if it is absent.
    pub fn new(header: Option<Operator>, is_defined: bool, boundaries: Boundaries) -> Self {
        let properties = header.and_then(|header| header.attributes.get(key::PROPERTIES));
        let property = |name| properties.and_then(|properties| properties.entries().get(name));
        let is_private = property(name!("sym_visibility")) == Some(Attr::string("private"));
        Self {
            is_dense: boundaries == Boundaries::Dense
                || boundaries == Boundaries::Final && is_private && is_defined,
            is_external: false,
            attributes: property(name!("arg_attrs")).map_or(&[], Attr::items),
        }
    }

    pub fn of_callee(
        body: &Body,
        call: Op,
        declarations: &dyn Declarations,
        boundaries: Boundaries,
    ) -> Self {
        let callee = body.as_call(call).and_then(|call| declarations.declaration(call.symbol?));
        let is_defined = callee.is_some_and(|it| it.defined);
        let gives_tensors = body.results(call).iter().any(|it| is_plain_tensor(body.type_of(it)));
        Self {
            is_external: !is_defined && gives_tensors,
            ..Self::new(callee.map(|it| it.operator), is_defined, boundaries)
        }
    }

    /// Whether the function may write to the buffer of a parameter.
    pub fn may_write(&self, parameter: usize) -> bool {
        let mark = |name| self.attributes.get(parameter)?.entries().get(name);
        let writable = mark(name!("bufferization.writable")).map(|flag| flag.as_int() != Some(0));
        let access = mark(name!("bufferization.access")).and_then(Attr::as_name);
        let writes = access.map(|access| access.bytes().ends_with(b"write"));
        writable.max(writes).unwrap_or(self.is_external)
    }
}
