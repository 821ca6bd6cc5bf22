//! Compares what clave wrote with what it should have written.

use std::collections::HashSet;

use anyhow::{Result, bail, ensure};

/// How many characters of a line are shown, and how many of them precede the first difference.
const SHOWN: usize = 140;
const LEAD: usize = 70;

/// An error with the first differing lines, unless the texts are equal.
pub fn same_text(expected: &[u8], actual: &[u8]) -> Result<()> {
    if expected == actual {
        return Ok(());
    }
    let common = expected.iter().zip(actual).take_while(|(left, right)| left == right).count();
    let line_start =
        expected[..common].iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1);
    let number = expected[..line_start].iter().filter(|&&byte| byte == b'\n').count() + 1;
    let shown_start = line_start.max(common.saturating_sub(LEAD));
    let excerpt = |text: &[u8]| {
        let line = text[shown_start..].split(|&byte| byte == b'\n').next().unwrap_or_default();
        format!("{:.SHOWN$}", String::from_utf8_lossy(line).trim())
    };
    bail!("line {number} should be `{}` but is `{}`", excerpt(expected), excerpt(actual))
}

/// An error if `output` has lost the compile units of `input`, or the debug information of a
/// function that it keeps.
pub fn keeps_debug_information(input: &str, output: &str) -> Result<()> {
    let has_compile_units =
        |module: &str| module.lines().any(|line| line.starts_with("!llvm.dbg.cu = !{!"));
    ensure!(
        has_compile_units(output) || !has_compile_units(input),
        "the output has no compile unit"
    );
    let described: HashSet<_> =
        definitions(input).filter(|(_, has_debug)| *has_debug).map(|(name, _)| name).collect();
    match definitions(output).find(|(name, has_debug)| !has_debug && described.contains(name)) {
        Some((name, _)) => bail!("@{name} has lost its debug information"),
        None => Ok(()),
    }
}

/// The name of each function that `module` defines, and whether it has debug information.
fn definitions(module: &str) -> impl Iterator<Item = (&str, bool)> {
    let headers = module.lines().filter(|line| line.starts_with("define "));
    headers.filter_map(|header| {
        Some((header.split_once('@')?.1.split_once('(')?.0, header.contains("!dbg ")))
    })
}

/// LLVM's text without the `; preds` comments, whose order follows use lists and means nothing.
pub fn without_predecessors(text: &[u8]) -> Vec<u8> {
    const COMMENT: &[u8] = b"; preds = ";
    let mut kept = Vec::with_capacity(text.len());
    for line in text.split(|&byte| byte == b'\n') {
        let is_label = !matches!(line.first(), Some(b' ' | b'@' | b'!'));
        let comment = is_label
            .then(|| line.windows(COMMENT.len()).position(|window| window == COMMENT))
            .flatten();
        kept.extend(comment.map_or(line, |start| line[..start].trim_ascii_end()));
        kept.push(b'\n');
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_shows_both_lines() {
        let error = same_text(b"a\nb 1\nc\nd", b"a\nb 2").unwrap_err();
        assert_eq!(error.to_string(), "line 2 should be `b 1` but is `b 2`");
    }

    #[test]
    fn a_function_may_vanish_but_not_lose_its_debug_information() {
        let input = "define void @f() !dbg !1 {\n}\n!llvm.dbg.cu = !{!0}";
        assert!(keeps_debug_information(input, "\n!llvm.dbg.cu = !{!0}").is_ok());
        assert!(keeps_debug_information(input, &input.replace("!dbg !1", "")).is_err());
        assert!(keeps_debug_information(input, "define void @f() !dbg !1 {\n}").is_err());
    }

    #[test]
    fn compile_units_count_on_the_first_line() {
        let units = "!llvm.dbg.cu = !{!0}";
        assert!(keeps_debug_information(&format!("; a comment\n{units}"), units).is_ok());
        assert!(keeps_debug_information(units, "").is_err());
    }

    #[test]
    fn only_labels_lose_their_comment() {
        let text = b"join:   ; preds = %b, %a\n@s = constant [10 x i8] c\"; preds = \"";
        assert_eq!(without_predecessors(text), b"join:\n@s = constant [10 x i8] c\"; preds = \"\n");
    }
}
