//! The function after each pass, side by side on one page that needs no other file.

use std::fmt::Write;

use clave_db::Moment;
use html_escape::encode_text;
use similar::ChangeTag;

use super::diff;

const STYLE: &str = include_str!("page.css");

pub fn page(name: &str, snapshots: &[Moment]) -> String {
    let name = encode_text(name);
    let mut page = format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>Passes on {name}</title>\n<style>\n{STYLE}</style>\n\
         <header><h1>@{name}</h1><label><input type=\"checkbox\" id=\"removed\" checked> Show removed lines</label>\
         <span>Click a pass to fold or open it. Those that change nothing start folded.</span></header>\n<main>\n"
    );
    for (before, after) in snapshots[..1].iter().chain(snapshots).zip(snapshots) {
        let mut code = String::new();
        let mut added = 0;
        let mut removed = 0;
        for change in diff::lines(before, after).iter_all_changes() {
            let (element, count) = match change.tag() {
                ChangeTag::Insert => ("ins", &mut added),
                ChangeTag::Delete => ("del", &mut removed),
                ChangeTag::Equal => ("span", &mut 0),
            };
            *count += 1;
            _ = write!(code, "<{element}>{}</{element}>", encode_text(change.value()));
        }
        let open = if after.pass.is_none() || added + removed > 0 { " open" } else { "" };
        let counts = if added + removed > 0 {
            format!(" <small>+{added} −{removed}</small>")
        } else {
            String::new()
        };
        _ = writeln!(
            page,
            "<details{open}><summary>{}{counts}</summary><pre>{code}</pre></details>",
            diff::title(after)
        );
    }
    page + "</main>\n</html>\n"
}
