//! `--verify-diagnostics`: compares the reports with comments such as `// expected-error@+1
//! {{text}}`.

use bytes::Bytes;
use camino::Utf8Path;
use clave_db::{Excerpt, Report};
use clave_ir::{Diagnostic, Span};
use regex_lite::Regex;

const ANNOTATION: &str = r"expected-(error|warning|note|remark)(-re)? *(?:@([+-]\d+|above|below|unknown))? *\{\{(.*)\}\}";

/// What `mlir-opt` says for the commonest errors and their notes, by clave's code for them.
#[rustfmt::skip]
const WORDINGS: [(&str, &[&str]); 4] = [
    ("clave::undefined", &[
        "use of undeclared SSA value name", "reference to an undefined block", "does not reference a valid function",
        "does not reference a valid global memref", "reference to undefined function", "undefined symbol alias id",
    ]),
    ("clave::redefined", &[
        "redefinition of SSA value", "redefinition of block", "redefinition of symbol named", "previously defined here",
        "see existing symbol definition here",
    ]),
    ("clave::dominance", &["does not dominate this use", "operand defined here"]),
    ("clave::type", &[
        "expects different type than prior uses", "prior use here", "doesn't match function result type",
        "operand type mismatch", "result type mismatch", "type mismatch for bb argument",
    ]),
];

struct Expectation {
    kind: String,
    /// The line that it is about, if it says.
    line: Option<usize>,
    text: String,
    pattern: Option<Regex>,
    place: Span,
    is_met: bool,
}

/// The reports that nothing expects, and an error for each expectation that nothing meets.
pub fn unmet(path: &Utf8Path, source: &Bytes, mut reports: Vec<Report>) -> Vec<Report> {
    let mut expectations = expectations(source);
    reports.retain(|report| {
        let labels = report.excerpts.iter().map(|excerpt| &excerpt.label);
        let words: Vec<&str> = [&report.message]
            .into_iter()
            .chain(labels)
            .chain(&report.help)
            .map(String::as_str)
            .collect();
        let original =
            WORDINGS.iter().find(|entry| entry.0 == report.code).map_or(&[][..], |entry| entry.1);
        let says = |expected: &Expectation| {
            let is_found =
                |pattern: &Regex| words.iter().chain(original).any(|text| pattern.is_match(text));
            expected.pattern.as_ref().is_some_and(is_found)
                || original.iter().any(|phrase| expected.text.contains(phrase))
        };
        let mut meet = |kind: &str, excerpt: Option<&Excerpt>| {
            let line = excerpt.map(Excerpt::line);
            let matching = expectations.iter_mut().filter(|expected| {
                expected.kind == kind
                    && expected.line.is_none_or(|expected| Some(expected) == line)
                    && says(expected)
            });
            let mut is_expected = false;
            for expected in matching {
                expected.is_met = true;
                is_expected = true;
            }
            is_expected
        };
        for excerpt in report.excerpts.iter().skip(1) {
            meet("note", Some(excerpt));
        }
        !meet(if report.is_error() { "error" } else { "warning" }, report.excerpts.first())
    });
    for report in &mut reports {
        report.severity = clave_ir::Severity::Error;
    }
    for Expectation { kind, place, .. } in
        expectations.into_iter().filter(|expected| !expected.is_met)
    {
        let error = Diagnostic::error(
            "clave::expectation",
            format!("the expected {kind} was not produced"),
        );
        let excerpt = Excerpt {
            path: path.to_owned(),
            source: source.clone(),
            span: place,
            label: String::new(),
        };
        reports.push(Report { excerpts: vec![excerpt], ..Report::unlocated(error) });
    }
    reports
}

fn expectations(source: &[u8]) -> Vec<Expectation> {
    let annotation = Regex::new(ANNOTATION).expect("the pattern is valid");
    let lines: Vec<_> = source.split_inclusive(|&byte| byte == b'\n').collect();
    let is_plain =
        |&number: &usize| !annotation.is_match(&String::from_utf8_lossy(lines[number - 1]));
    let mut found = Vec::new();
    let mut offset = 0;
    for (line, number) in lines.iter().zip(1usize..) {
        if let Some(parts) = annotation.captures(&String::from_utf8_lossy(line)) {
            let target = match parts.get(3).map(|target| target.as_str()) {
                None => Some(number),
                Some("unknown") => None,
                Some("above") => (1..number).rfind(is_plain).or(Some(0)),
                Some("below") => (number..=lines.len()).find(is_plain).or(Some(0)),
                Some(distance) => {
                    Some(number.saturating_add_signed(distance.parse().unwrap_or(isize::MAX)))
                }
            };
            let place = Span::new(offset, offset + line.trim_ascii_end().len());
            let pattern = pattern(&parts[4], parts.get(2).is_some());
            found.push(Expectation {
                kind: parts[1].to_owned(),
                line: target,
                text: parts[4].to_owned(),
                pattern,
                place,
                is_met: false,
            });
        }
        offset += line.len();
    }
    found
}

/// The text is literal, except that with `-re` what stands in inner `{{ }}` is a regular
/// expression.
fn pattern(text: &str, has_expressions: bool) -> Option<Regex> {
    let mut pattern = String::new();
    let mut rest = text;
    while has_expressions && let Some((literal, after)) = rest.split_once("{{") {
        let expression;
        (expression, rest) = after.split_once("}}")?;
        pattern += &format!("{}(?:{expression})", regex_lite::escape(literal));
    }
    Regex::new(&(pattern + &regex_lite::escape(rest))).ok()
}
