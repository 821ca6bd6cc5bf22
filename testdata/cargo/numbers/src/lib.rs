//! A procedural macro, which rustc has to compile by itself.

use proc_macro::{Literal, TokenStream, TokenTree};

#[proc_macro]
pub fn seven(_: TokenStream) -> TokenStream {
    TokenTree::from(Literal::u8_suffixed(7)).into()
}
