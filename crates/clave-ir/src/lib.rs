//! An extensible SSA IR with regions, use lists and decorations.
//!
//! A [`Body`] holds one item of a module: a function, a global, or any other top-level operation. A
//! [`Builder`] makes one, an [`Editor`] changes one, and nothing else can. A body holds only
//! meaning. Names, spans and metadata numbers stand beside it in a [`SourceMap`], so two bodies
//! that mean the same compare equal.
//!
//! ```
//! use clave_ir::{Builder, Constant, Editor, Opcode, Operator, Position, Type};
//!
//! let signature = Type::function(&[Type::I32], &[Type::I32], false);
//! let mut builder = Builder::new(Operator::new(Opcode::Function).with_subject(signature));
//! let region = builder.add_regions(builder.root(), 1).get(0);
//! let entry = builder.append_new_block(region);
//! let parameter = builder.add_argument(entry, Type::I32);
//! let zero = builder.constant(Constant::integer(Type::I32, 0));
//! let add = builder.append(entry, Opcode::Add, &[parameter, zero], &[Type::I32]);
//! builder.append(entry, Opcode::Return, &[builder.result(add)], &[]);
//!
//! let mut editor = Editor::new(builder.finish());
//! editor.replace_with_value(add, parameter);
//! let (body, _) = editor.finish();
//! assert_eq!(body.all_ops().count(), 1);
//! ```

mod attribute;
mod body;
mod constant;
mod declaration;
mod diagnostic;
mod dialect;
mod editor;
mod eval;
pub mod extension;
mod fingerprint;
pub mod format;
mod graph;
mod intern;
mod layout;
pub mod limits;
pub mod lower;
pub mod machine;
mod op;
mod source;
mod targets;
mod types;
pub mod verify;

pub use attribute::{Attr, AttrKind, Attributes, key, node};
pub use body::{
    Access, Block, Body, Builder, Call, Definition, Edge, Op, Parts, Region, Run, Substitution,
    Use, Value,
};
pub use constant::{Constant, ConstantKind, Expression, Int};
pub use declaration::{Declaration, Declarations, Linkage};
pub use diagnostic::{Diagnostic, Label, Place, Severity, closest};
pub use dialect::{Dialect, DialectOp, Dialects, Folded, LinearTypes, OpDefinition};
pub use editor::{
    BlockPosition, Depth, EditError, Editor, MadeItem, Mapping, OperationState, Order, Position,
    User, Walk,
};
pub use eval::eval;
pub use fingerprint::{Description, Fingerprint};
pub use graph::{Cfg, DominatorTree, Frontiers};
pub use intern::{Name, Recent, Symbol, interned_bytes};
pub use layout::DataLayout;
pub use op::{
    Align, AtomicOrdering, Effects, Flags, OpInfo, Opcode, Operator, Predicate, Shape, Spelling,
    Traits,
};
pub use source::{Frame, LocalName, Origin, Reference, Site, SourceMap, Span, Stage, Trace};
pub use targets::{Architecture, ObjectFormat, OperatingSystem, Target};
pub use types::{FloatKind, Type, TypeKind};
