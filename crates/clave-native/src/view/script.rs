//! Linker scripts, version scripts and dynamic lists, as far as they name inputs and symbols.
//!
//! Nothing here needs to be exact in what it keeps visible: too much only costs optimization, since
//! the real linker reads the same scripts.

use clave_ir::Diagnostic;
use rustc_hash::FxHashSet;

use super::unsupported;

/// What a linker script says.
#[derive(Default)]
pub(super) struct Script {
    /// The files, and the libraries as `-lname`.
    pub inputs: Vec<String>,
    pub search_folders: Vec<String>,
    /// The symbols that it asks archives for.
    pub roots: Vec<String>,
    /// The symbols that it gives a value.
    pub assigned: Vec<String>,
    /// Every word that may be a symbol.
    pub mentioned: Vec<String>,
}

impl Script {
    pub(super) fn parse(text: &str) -> Result<Self, Diagnostic> {
        let mut script = Self::default();
        let tokens = tokens(text, "(){};,=");
        let mut command = "";
        let mut depth = 0_usize;
        for (index, &token) in tokens.iter().enumerate() {
            let word = token.to_owned();
            match (token, command) {
                ("INCLUDE", _) => return Err(unsupported("`INCLUDE` in a linker script")),
                ("(", _) => depth += 1,
                (")", _) => depth = depth.saturating_sub(1),
                // It gives a value only to a symbol that has none.
                ("=", "PROVIDE" | "PROVIDE_HIDDEN") => {}
                ("=", _) => {
                    script.assigned.extend(tokens[..index].last().map(|&name| name.to_owned()))
                }
                _ if depth == 0 => command = token,
                ("," | "AS_NEEDED", _) => {}
                (_, "INPUT" | "GROUP" | "STARTUP") => script.inputs.push(word),
                (_, "SEARCH_DIR") => script.search_folders.push(word),
                (_, "ENTRY" | "EXTERN") => script.roots.push(word),
                _ => {}
            }
            script.mentioned.extend(identifiers(token).map(String::from));
        }
        Ok(script)
    }
}

/// The words of an expression that may be symbols.
pub(super) fn identifiers(expression: &str) -> impl Iterator<Item = &str> {
    let is_apart = |character: char| !character.is_alphanumeric() && !"_.$".contains(character);
    expression.split(is_apart).filter(|word| !word.is_empty())
}

/// A set of symbols, by their names or by patterns.
#[derive(Default)]
pub(super) struct Patterns {
    names: FxHashSet<Vec<u8>>,
    wildcards: Vec<String>,
}

impl Patterns {
    pub(super) fn add(&mut self, pattern: &str) {
        if pattern.contains(['*', '?', '[']) {
            self.wildcards.push(pattern.to_owned());
        } else {
            self.names.insert(pattern.into());
        }
    }

    /// Adds what a version script or a dynamic list makes global, and says whether it makes all
    /// else local.
    pub(super) fn add_script(&mut self, text: &str) -> bool {
        let mut is_local = false;
        let mut hides_the_rest = false;
        let tokens = tokens(text, "{};:");
        for (index, &token) in tokens.iter().enumerate() {
            let is_label = tokens.get(index + 1) == Some(&":");
            match token {
                "global" | "local" if is_label => is_local = token == "local",
                "{" if index < 2 || tokens[index - 2] != "extern" => is_local = false,
                "{" | "}" | ";" | ":" => {}
                "*" if is_local => hides_the_rest = true,
                _ if is_local => {}
                // Its patterns are for demangled names.
                "C++" => self.add("_Z*"),
                _ => self.add(token),
            }
        }
        hides_the_rest
    }

    pub(super) fn may_match(&self, name: &[u8]) -> bool {
        self.names.contains(name) || self.wildcards.iter().any(|pattern| may_match(pattern, name))
    }
}

/// Only what is before the first wildcard and after the last is compared.
fn may_match(pattern: &str, name: &[u8]) -> bool {
    const SPECIAL: [char; 5] = ['*', '?', '[', ']', '\\'];
    let start = pattern.split(SPECIAL).next().unwrap_or_default();
    let end = pattern.rsplit(SPECIAL).next().unwrap_or_default();
    name.starts_with(start.as_bytes()) && name.ends_with(end.as_bytes())
}

/// The words, quoted strings and `marks` of a script, without its comments.
fn tokens<'a>(mut text: &'a str, marks: &str) -> Vec<&'a str> {
    let mut tokens = Vec::new();
    let after = |text: &'a str, end: &str| text.split_once(end).unwrap_or((text, ""));
    loop {
        text = text.trim_start();
        let token;
        if text.is_empty() {
            return tokens;
        } else if let Some(comment) = text.strip_prefix("/*") {
            text = after(comment, "*/").1;
            continue;
        } else if text.starts_with('#') {
            text = after(text, "\n").1;
            continue;
        } else if let Some(quoted) = text.strip_prefix('"') {
            (token, text) = after(quoted, "\"");
        } else {
            let end = text.find(|next: char| next.is_whitespace() || marks.contains(next));
            (token, text) = text.split_at(end.unwrap_or(text.len()).max(1));
        }
        tokens.push(token);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_names_inputs_and_symbols() {
        let text = "/* GROUP(no) */ OUTPUT_FORMAT(elf) GROUP ( /lib/c.so -lx AS_NEEDED ( \"a b.so\" ) )\n\
                    ENTRY(go) SECTIONS { top = base+4; PROVIDE(end = .); }";
        let script = Script::parse(text).unwrap();
        assert_eq!(script.inputs, ["/lib/c.so", "-lx", "a b.so"]);
        assert_eq!(script.roots, ["go"]);
        assert_eq!(script.assigned, ["top"]);
        assert!(script.mentioned.contains(&"base".to_owned()));
    }

    #[test]
    fn a_version_script_keeps_its_globals() {
        let mut patterns = Patterns::default();
        assert!(
            patterns.add_script("V1 { global: one; api_*; local: two; *; };\nV2 { three; } V1;")
        );
        let kept = ["one", "two", "three", "api_x", "_Z1f"]
            .map(|name| patterns.may_match(name.as_bytes()));
        assert_eq!(kept, [true, false, true, true, false]);
        assert!(
            !patterns.add_script("{ extern \"C++\" { ns::*; }; };") && patterns.may_match(b"_Z1f")
        );
    }
}
