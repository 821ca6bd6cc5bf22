//! Finds which version of LLVM wrote a text, which the text does not state.
//!
//! A compiler names itself in the metadata. But a newer tool may have rewritten the file since, so
//! a file is also searched for what the compiler's own version did not have.

use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, MatchKind};
use clave_ir::Span;
use memchr::{memmem, memrchr};

use super::code::skip_token;
use crate::Version;
use crate::attributes::KINDS;
use crate::syntax::{Parse, Scanner, is_name_byte};

/// The first minor version of Rust with each version of LLVM.
const RUST: [(u32, u32); 8] =
    [(65, 15), (70, 16), (73, 17), (78, 18), (82, 19), (87, 20), (91, 21), (95, 22)];

/// What text from before each version cannot hold, besides the attributes. A `*` stands for any
/// fast-math flag, and at the end `..` for the rest of a word.
#[rustfmt::skip]
const SIGNS: [(u32, &[&str]); 8] = [
    (16, &["!DIAssignID", "uinc_wrap", "udec_wrap"]),
    (17, &["target(\".."]),
    (18, &["or disjoint", "zext nneg"]),
    (19, &["#dbg_..", "trunc nuw", "trunc nsw", "uitofp nneg", "getelementptr nu..", "inbounds nuw",
           "inrange(..", "ptrAuthKey:"]),
    (20, &["splat (..", "samesign", "fptrunc *", "fpext *", "usub_cond", "usub_sat",
           "num_extra_inhabitants:", "specification:"]),
    (21, &["errnomem:", "atomGroup:", "keyInstructions:", "isArtificial:", "coroSuspendIdx:",
           "enumKind:", "bitStride:", "!DISubrangeType", "!DIFixedPointType", "fmaximum", "fminimum"]),
    (22, &["ptrtoaddr", "target_mem0:", "target_mem1:", "dataSize:", "sourceLanguageName:",
           "#dbg_declare_value", "@llvm.lifetime.start.p0(ptr", "@llvm.lifetime.end.p0(ptr"]),
    (23, &["f0x..", "+inf", "-inf", "+qnan", "-qnan", "module asm(..", "prefalign", "target_mem:",
           "dead_on_return(..", "dialect:", "uitofp *", "sitofp *", "fmaximumnum", "fminimumnum"]),
];

/// How the fast-math flags start, as no type and no other flag does.
const FAST_MATH: [&str; 7] = ["fa..", "r..", "nna..", "ni..", "ns..", "a..", "c.."];

/// The version that wrote `text`, whose `metadata` is at its end.
pub(super) fn version(text: &[u8], metadata: Span) -> Parse<Version> {
    let claimed = claimed(text, metadata)?;
    // Nothing is dropped for the usual version, so searching its files would only cost time.
    if let Some(version) = claimed
        && version >= Version::USUAL
    {
        return Ok(version);
    }
    let least = claimed.filter(|&version| version >= Version::OLDEST).unwrap_or(Version::USUAL);
    Ok(Signs::newer_than(least).newest_in(text).unwrap_or(least))
}

/// The version of the compiler that the metadata names, if that is known.
fn claimed(text: &[u8], metadata: Span) -> Parse<Option<Version>> {
    const WORD: &[u8] = b" version ";
    let text = &text[..metadata.end as usize];
    for offset in memmem::find_iter(&text[metadata.start as usize..], WORD) {
        let at = metadata.start as usize + offset;
        // The name is the only string of a tuple, and starts a little earlier.
        let before = &text[at.saturating_sub(200)..at];
        let line = &before[memrchr(b'\n', before).map_or(0, |end| end + 1)..];
        let Some(open) = memmem::rfind(line, b"!{!\"") else { continue };
        let name = &line[open + 4..];
        let number = &text[at + WORD.len()..];
        if name == b"rustc" {
            return Ok(number.strip_prefix(b"1.").and_then(Version::at_start_of).and_then(of_rust));
        }
        let Some(version) = Version::at_start_of(number) else { continue };
        // Apple counts in its own way.
        if name.starts_with(b"Apple") {
            return Ok(None);
        }
        if name.ends_with(b"clang") || name.ends_with(b"flang") {
            let span = Span::new(at - name.len(), at + WORD.len() + version.0.to_string().len());
            version.check().map_err(|error| Box::new(error.at(span, "this compiler")))?;
            return Ok(Some(version));
        }
    }
    Ok(None)
}

/// The version of LLVM in Rust 1.`minor`. Each lasts for four or five releases.
fn of_rust(Version(minor): Version) -> Option<Version> {
    let &(first, version) = RUST.iter().rfind(|row| row.0 <= minor)?;
    let is_known = version < Version::USUAL.0 || minor < first + 3;
    is_known.then_some(Version(version))
}

/// The signs of some versions, ready to be searched for.
struct Signs {
    searcher: AhoCorasick,
    /// For each pattern: its version, and whether it may end within a word.
    meanings: Vec<(Version, bool)>,
}

impl Signs {
    fn newer_than(version: Version) -> &'static Self {
        const COUNT: usize = (Version::NEWEST.0 - Version::OLDEST.0) as usize;
        static SIGNS: [OnceLock<Signs>; COUNT] = [const { OnceLock::new() }; COUNT];
        SIGNS[(version.0 - Version::OLDEST.0) as usize].get_or_init(|| Self::new(version))
    }

    fn new(older: Version) -> Self {
        let mut signs: Vec<_> =
            KINDS.iter().map(|kind| (kind.since, kind.word.to_owned())).collect();
        for (since, patterns) in SIGNS {
            for pattern in patterns {
                match pattern.strip_suffix('*') {
                    Some(opcode) => {
                        signs.extend(
                            FAST_MATH.map(|flag| (Version(since), format!("{opcode}{flag}"))),
                        );
                    }
                    None => signs.push((Version(since), (*pattern).to_owned())),
                }
            }
        }
        signs.retain(|sign| sign.0 > older);
        let patterns = signs.iter().map(|sign| sign.1.trim_end_matches(".."));
        let searcher =
            AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(patterns);
        Self {
            searcher: searcher.expect("the patterns are few and short"),
            meanings: signs.iter().map(|sign| (sign.0, sign.1.ends_with(".."))).collect(),
        }
    }

    /// The newest version that has a sign in `text`, outside strings, names and comments.
    fn newest_in(&self, text: &[u8]) -> Option<Version> {
        let mut newest = None;
        let mut scanner = Scanner::new(text, 0);
        for hit in self.searcher.find_iter(text) {
            let (version, is_prefix) = self.meanings[hit.pattern()];
            let next = scanner.byte(hit.end());
            let goes_on = is_name_byte(next) || next == b':';
            if Some(version) <= newest || hit.start() < scanner.at || goes_on && !is_prefix {
                continue;
            }
            if let Some(offset) = memrchr(b'\n', &text[scanner.at..hit.start()]) {
                scanner.advance_to(scanner.at + offset);
            }
            while scanner.at < hit.start() {
                skip_token(&mut scanner);
            }
            if scanner.at == hit.start() {
                newest = Some(version);
            }
        }
        newest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(code: &str, compiler: &str) -> Result<u32, String> {
        let text = format!("{code}\n!0 = !{{!\"{compiler}\"}}");
        let found = version(text.as_bytes(), Span::new(0, text.len()));
        found.map(|version| version.0).map_err(|error| error.message)
    }

    #[test]
    fn a_compiler_tells_the_version() {
        assert_eq!(of("", "Debian clang version 15.0.6"), Ok(15));
        assert_eq!(of("", "clang version 23.1.3 (https://example.org)"), Ok(23));
        assert_eq!(of("", "rustc version 1.85.0 (4d91de4e4 2025-02-17)"), Ok(19));
        assert_eq!(of("", "Apple clang version 26.0.0"), Ok(22));
        assert_eq!(of("", "clang version 3.8"), Ok(22));
        let newer = "this is from LLVM 24, and clave reads up to LLVM 23";
        assert_eq!(of("", "clang version 24.0.0git"), Err(newer.to_owned()));
    }

    #[test]
    fn newer_syntax_overrules_the_compiler() {
        let of_15 = |code| of(code, "clang version 15.0.6").unwrap();
        assert_eq!(of_15("%a = or disjoint i8 %b, 1\n%c = fpext nnan float %d to double"), 20);
        assert_eq!(of_15("declare void @f(ptr captures(none)) memory(none)"), 21);
        assert_eq!(
            of_15("@memory = global [6 x i8] c\" range\" ; samesign\nflatten:\n%f0x = !range"),
            15
        );
        assert_eq!(of("@f = global float f0x3F8CCCCD", "by hand"), Ok(23));
    }
}
