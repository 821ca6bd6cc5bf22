//! The modules and types that a Rust function lies in, from its linkage name.

/// The path to the function with this name, without the function itself and without generic
/// arguments. A method lies in its type. A name that is not mangled has no path.
pub(super) fn namespaces(linkage_name: &str) -> Vec<String> {
    let Ok(demangled) = rustc_demangle::try_demangle(linkage_name) else { return Vec::new() };
    let path = format!("{demangled:#}");
    let mut segments = segments(&path);
    segments.pop();
    segments.into_iter().map(str::to_owned).collect()
}

fn segments(path: &str) -> Vec<&str> {
    let mut found = Vec::new();
    for segment in split_outside_brackets(path, "::") {
        match segment.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')) {
            None => found.push(segment.split_once('<').map_or(segment, |(name, _)| name)),
            Some(inner) if found.is_empty() => {
                let ty = split_outside_brackets(inner, " as ")[0];
                let is_in_path = |letter: char| letter.is_alphanumeric() || "_:".contains(letter);
                if ty.chars().take_while(|&letter| letter != '<').all(is_in_path) {
                    found = segments(ty);
                } else {
                    found.push(segment);
                }
            }
            Some(inner) if inner.starts_with("impl ") => found.push(segment),
            Some(_) => {}
        }
    }
    found
}

fn split_outside_brackets<'a>(text: &'a str, separator: &str) -> Vec<&'a str> {
    let bytes = text.as_bytes();
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut depth = 0usize;
    for (index, &byte) in bytes.iter().enumerate() {
        if byte == b'<' {
            depth += 1;
        } else if byte == b'>' && !bytes[..index].ends_with(b"-") {
            depth = depth.saturating_sub(1);
        } else if depth == 0 && index >= start && bytes[index..].starts_with(separator.as_bytes()) {
            pieces.push(&text[start..index]);
            start = index + separator.len();
        }
    }
    pieces.push(&text[start..]);
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_manglings_give_the_modules() {
        assert_eq!(namespaces("_ZN1p1m4work17h0123456789abcdefE"), ["p", "m"]);
        assert_eq!(namespaces("_RNvNtCs1234_1p1m4work"), ["p", "m"]);
        assert_eq!(namespaces("main"), [""; 0]);
    }

    #[test]
    fn a_method_lies_in_its_type() {
        for (path, expected) in [
            ("p::work::<fn() -> a::B>::{closure#0}", "p work {closure#0}"),
            ("<p::Stack<a::B>>::push", "p Stack push"),
            ("<p::Stack<<A as B>::C> as core::fmt::Debug>::fmt", "p Stack fmt"),
            ("<&a::B as c::D>::fmt", "<&a::B as c::D> fmt"),
            ("core::num::<impl u8>::pow", "core num <impl u8> pow"),
        ] {
            assert_eq!(segments(path).join(" "), expected);
        }
    }
}
