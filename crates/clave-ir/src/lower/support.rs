//! Functions that lowered code calls, and that no library has.

use crate::{Dialects, Symbol, Type};

/// The [interface](crate::Dialect::interfaces) by which a dialect defines a function for its
/// lowered code. The writer puts it into each output that [calls](super::Emitter::call) it and has
/// no function of that name.
pub struct SupportFunction {
    /// The name that it is called by.
    pub name: &'static str,
    /// Its definition in LLVM's text, which should be `linkonce_odr`.
    pub definition: &'static str,
    /// The C functions that it calls, each with its parameters and results.
    pub callees: &'static [(&'static str, &'static [Type], &'static [Type])],
}

impl SupportFunction {
    /// The function that one of `dialects` defines for `symbol`.
    pub fn of(symbol: Symbol, dialects: &Dialects) -> Option<&'static Self> {
        let interfaces = dialects.all().iter().flat_map(|dialect| dialect.interfaces);
        let mut functions = interfaces
            .filter_map(|&interface| (interface as &dyn std::any::Any).downcast_ref::<Self>());
        functions.find(|function| symbol.external_name() == Some(function.name.as_bytes()))
    }
}
