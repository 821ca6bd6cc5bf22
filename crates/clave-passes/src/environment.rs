//! A pass's view of the rest of its module.

use clave_ir::{Body, Constant, Declaration, Declarations, Linkage, Stage, Symbol};

use crate::analysis::Summary;

/// The questions that a pass may ask about other items.
///
/// Each answer becomes a dependency: when it changes, the pass runs again. So ask the narrowest
/// question, and only when the answer matters. A question costs about as much as visiting a few
/// operations.
///
/// By default it knows nothing about other items, which is always safe.
pub trait Environment: Declarations {
    /// The item that is being optimized.
    fn current(&self) -> Symbol;

    /// The value of a global that is constant and whose initializer is certain to be the one at run
    /// time.
    fn initializer(&self, _symbol: Symbol) -> Option<&Constant> {
        None
    }

    /// A defined function's verified body as it was read.
    fn source(&self, _symbol: Symbol) -> Option<&Body> {
        None
    }

    /// The summary of the body that [`callee`](Self::callee) would give.
    fn summary(&self, _symbol: Symbol) -> Option<&Summary> {
        None
    }

    /// The best body that a defined function has by now.
    ///
    /// There is none until the pipeline's first [bottom-up](crate::Reach::BottomUp) pass. From then
    /// on, a callee is [`Stage::Optimized`], unless the call closes a cycle or was indirect before
    /// that pass: then it may be only [`Stage::Simplified`].
    fn callee(&self, _symbol: Symbol) -> Option<(Stage, &Body)> {
        None
    }

    /// Whether a symbol is local to the module, and only one item mentioned it before the first
    /// bottom-up pass.
    fn has_one_user(&self, _symbol: Symbol) -> bool {
        false
    }

    /// The linkage of `body`, which defines `symbol`. The module may make it replaceable where its
    /// text does not.
    fn linkage(&self, symbol: Symbol, body: &Body) -> Linkage {
        let imposed = self.declaration(symbol).map(|declaration| declaration.linkage());
        imposed
            .filter(|linkage| linkage.is_replaceable())
            .unwrap_or_else(|| Declaration::of(body).linkage())
    }

    /// Whether the module is made of LLVM IR alone, and so can hold any of LLVM's attributes and
    /// intrinsics.
    fn is_llvm(&self) -> bool {
        false
    }

    /// Unwinds if the build has been cancelled. It is called between passes, and a pass that may
    /// take long calls it too.
    fn poll(&self) {}
}
