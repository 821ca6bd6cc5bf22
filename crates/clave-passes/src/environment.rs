//! A pass's view of the rest of its module.

use clave_ir::{Body, Constant, Declaration, Declarations, Linkage, Stage, Symbol};

use crate::analysis::Summary;
use crate::{Level, Note};

/// The questions that a pass may ask about other items.
///
/// Each answer becomes a dependency: when it changes, the pass runs again. So ask the narrowest
/// question, and only when the answer matters. A question costs about as much as visiting a few
/// operations. `None` and `false` are always safe answers.
pub trait Environment: Declarations {
    /// The item that is being optimized.
    fn current(&self) -> Symbol;

    /// How speed and size are to be weighed.
    fn level(&self) -> Level;

    /// The value of a global that is constant and whose initializer is certain to be the one at run
    /// time.
    fn initializer(&self, symbol: Symbol) -> Option<&Constant>;

    /// A defined function's body as the current [run](crate::Run) of passes found it.
    fn source(&self, symbol: Symbol) -> Option<&Body>;

    /// The summary of the body that [`callee`](Self::callee) would give.
    fn summary(&self, symbol: Symbol) -> Option<&Summary>;

    /// The best body that a defined function has by now.
    ///
    /// There is one only in a [bottom-up](crate::Order::BottomUp) run. It is [`Stage::Optimized`],
    /// unless the call closes a cycle or was indirect before the run: then it may be only
    /// [`Stage::Simplified`].
    fn callee(&self, symbol: Symbol) -> Option<(Stage, &Body)>;

    /// Whether a symbol is local to the module, and only one item mentioned it before the current
    /// bottom-up run.
    fn has_one_user(&self, symbol: Symbol) -> bool;

    /// What the [plan](crate::Plan) of the current pass has decided about a symbol.
    fn decision(&self, symbol: Symbol) -> Option<&Note>;

    /// Whether the item goes into LLVM IR or machine code as it stands, and so can hold any of
    /// LLVM's attributes and intrinsics.
    fn writes_llvm(&self) -> bool;

    /// Unwinds if the build has been cancelled. It is called between passes, and a pass that may
    /// take long calls it too.
    fn poll(&self);
}

impl dyn Environment + '_ {
    /// The linkage of `body`, which defines `symbol`. The module may make it replaceable where its
    /// text does not.
    pub fn linkage(&self, symbol: Symbol, body: &Body) -> Linkage {
        match self.declaration(symbol).map(|declaration| declaration.linkage()) {
            Some(imposed) if imposed.is_replaceable() => imposed,
            _ => Declaration::of(body).linkage(),
        }
    }
}
