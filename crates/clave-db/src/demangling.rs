//! The names of symbols as C++ and Rust spell them.

use cpp_demangle::DemangleOptions;

/// A symbol as its language spells it, without a hash or parameters.
pub fn demangled(symbol: &str) -> String {
    let options = DemangleOptions::new().no_params().no_return_type();
    demangle(symbol, &options).unwrap_or_else(|| symbol.to_owned())
}

/// The same with the parameters that the symbol states, unless it is not mangled.
pub fn demangled_in_full(symbol: &str) -> Option<String> {
    demangle(symbol, &DemangleOptions::new())
}

fn demangle(symbol: &str, options: &DemangleOptions) -> Option<String> {
    // Rust's older names are also valid as C++'s, and are told apart by the hash at their end.
    let is_rust = symbol.starts_with("_R") || symbol.contains("17h");
    if is_rust && let Ok(name) = rustc_demangle::try_demangle(symbol) {
        return Some(format!("{name:#}"));
    }
    if !symbol.starts_with("_Z") {
        return None;
    }
    cpp_demangle::Symbol::new(symbol).ok()?.demangle_with_options(options).ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_are_spelled_as_in_their_source() {
        let symbols = ["f", "_ZN2ns5Shape4areaEi", "_ZN2rg4main17h0123456789abcdefE"];
        assert_eq!(symbols.map(super::demangled), ["f", "ns::Shape::area", "rg::main"]);
    }
}
