//! Renaming, which never changes what the file means.
//!
//! It refuses a name that is not valid, or that something else has. In LLVM's text it also keeps
//! what has no name of its own tied to its uses: unnamed values and blocks, and `comdat`.

use clave_ir::Span;
use lsp_types::{Position, Range, RenameParams, TextDocumentPositionParams, WorkspaceEdit};

use super::{Context, spelling};
use crate::failure::{Answer, Failure};
use crate::names::{Form, Found, Kind, Mention, Name, Resolver, Scan, Target};

pub(crate) fn prepare(context: &Context, params: TextDocumentPositionParams) -> Answer<Range> {
    let (found, _) = subject(&Resolver::new(&context.document), params.position)?;
    Ok(context.document.text.range(found.mention().name_span()))
}

pub(crate) fn rename(context: &Context, params: RenameParams) -> Answer<WorkspaceEdit> {
    let resolver = Resolver::new(&context.document);
    let grammar = resolver.grammar;
    let (found, target) = subject(&resolver, params.text_document_position.position)?;
    let sigil = grammar.sigil(target.kind);
    let typed = params.new_name.strip_prefix(sigil).unwrap_or(&params.new_name);
    let new = grammar.name(typed.as_bytes());
    if new == target.name {
        return Ok(context.edit(Vec::new()));
    }
    if new.text.is_empty() {
        return Err(Failure::refused("a name cannot be empty"));
    }
    let spell = |form| {
        let old = Mention { form, kind: target.kind, ..found.mention().clone() };
        let refusal = |reason| Failure::refused(format!("`{sigil}{typed}` is not valid: {reason}"));
        grammar.respell(&old, &new).map_err(refusal)
    };
    let spelled = spell(Form::Sigil)?;
    let as_string = spell(Form::String)?;

    let mut edits = Vec::new();
    let mut is_taken = is_taken_within(&resolver, &target, &new);
    resolver.each_mention(&target, &context.canceller, |scan, index| {
        let mention = &scan.mentions[index];
        is_taken |= resolver.look_up(scan, index, &new).is_some();
        edits.push(match mention.form {
            Form::Sigil | Form::Label => {
                (mention.name_span(), format!("{spelled}{}", gap_after(context, mention)))
            }
            Form::String => (mention.span, as_string.clone()),
            Form::Implied => (mention.span, format!("comdat(${spelled})")),
        });
        if mention.is_definition() && mention.kind == Kind::Symbol {
            edits.extend(keep_comdat(context, scan, mention));
        }
    })?;
    if is_taken {
        return Err(Failure::refused(format!("`{sigil}{spelled}` is taken")));
    }
    edits.extend(renumber(&resolver, &target));
    edits.sort();
    Ok(context.edit(edits))
}

/// The mention at `position` and what it names, if that can be renamed.
fn subject<'a>(resolver: &Resolver<'a>, position: Position) -> Answer<(Found<'a>, Target<'a>)> {
    let offset = resolver.document.text.offset(position);
    let (found, target) = resolver
        .target_at(offset)
        .ok_or_else(|| Failure::refused("there is no name here that the file defines"))?;
    for definition in resolver.definitions(&target, &found.scan) {
        if definition.mention().form == Form::Implied {
            let name = spelling(resolver.document, definition.mention());
            let message = format!("`{name}` is not written where it is defined; write it first");
            return Err(Failure::refused(message));
        }
    }
    let is_numbered_global = target.kind == Kind::Symbol && target.name.number.is_some();
    let empty = resolver.grammar.name(b"\"\"");
    if is_numbered_global && resolver.look_up(&found.scan, found.index, &empty).is_some() {
        let message = "a global that is written `@\"\"` could get another number; write its number";
        return Err(Failure::refused(message));
    }
    Ok((found, target))
}

/// What keeps a new name apart from the next token. `%0-1` needs nothing, but `%i-1` is one name.
fn gap_after(context: &Context, mention: &Mention<'_>) -> &'static str {
    match context.document.bytes().get(mention.span.end as usize) {
        Some(next) if next.is_ascii_alphanumeric() || b"-$._".contains(next) => " ",
        _ => "",
    }
}

/// Whether a region inside the scope of the value `target` defines `new`.
fn is_taken_within(resolver: &Resolver<'_>, target: &Target<'_>, new: &Name<'_>) -> bool {
    let Some(home) = target.home.filter(|_| target.kind == Kind::Value) else { return false };
    let scan = resolver.scan(home.statement);
    scan.mentions.iter().any(|other| {
        other.is_definition()
            && other.kind == Kind::Value
            && other.name == *new
            && scan.outward(other.scope).any(|scope| scope == home.scope)
    })
}

/// Writes out the comdat that a symbol names by its own name.
fn keep_comdat(context: &Context, scan: &Scan<'_>, symbol: &Mention<'_>) -> Option<(Span, String)> {
    let is_implied = |it: &&Mention<'_>| it.kind == Kind::Comdat && it.form == Form::Implied;
    let comdat = scan.mentions.iter().find(is_implied)?;
    Some((comdat.span, format!("comdat(${})", context.document.slice(symbol.name_span()))))
}

/// When a number becomes a name, the unnamed values and blocks after it get other numbers. These
/// edits make their uses follow.
fn renumber<'a>(resolver: &Resolver<'a>, target: &Target<'a>) -> Vec<(Span, String)> {
    let Some(home) = target.home.filter(|_| target.name.number.is_some()) else {
        return Vec::new();
    };
    let scan = resolver.scan(home.statement);
    let mut changed = rustc_hash::FxHashMap::default();
    let mut next = 0u32;
    for mention in scan.mentions.iter().filter(|it| it.is_definition() && it.kind.is_local()) {
        let Some(mut number) = mention.name.number.filter(|_| mention.name != target.name) else {
            continue;
        };
        if mention.form == Form::Implied && number != next {
            changed.insert(number, next);
            number = next;
        }
        next = number.saturating_add(1);
    }
    let mut edits = Vec::new();
    // Blocks can be named from outside their function too.
    for statement in resolver.candidates(&Target { kind: Kind::Block, ..target.clone() }) {
        let scan = resolver.scan(statement);
        for (index, mention) in scan.mentions.iter().enumerate() {
            if let Some(number) = mention.name.number.and_then(|number| changed.get(&number))
                && mention.form == Form::Sigil
                && resolver.target(&scan, index).is_some_and(|used| used.home == Some(home))
            {
                edits.push((mention.name_span(), number.to_string()));
            }
        }
    }
    edits
}
