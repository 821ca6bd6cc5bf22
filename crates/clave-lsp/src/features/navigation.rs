//! Definitions and references.

use lsp_types::{GotoDefinitionParams, Location, ReferenceParams};

use super::Context;
use crate::failure::Answer;
use crate::names::Resolver;

pub(crate) fn definition(context: &Context, params: GotoDefinitionParams) -> Answer<Vec<Location>> {
    let document = &*context.document;
    let resolver = Resolver::new(document);
    let offset = document.text.offset(params.text_document_position_params.position);
    let Some((found, target)) = resolver.target_at(offset) else { return Ok(Vec::new()) };
    let definitions = resolver.definitions(&target, &found.scan);
    Ok(definitions.iter().map(|found| document.location(found.mention().span)).collect())
}

pub(crate) fn references(context: &Context, params: ReferenceParams) -> Answer<Vec<Location>> {
    let document = &*context.document;
    let resolver = Resolver::new(document);
    let offset = document.text.offset(params.text_document_position.position);
    let Some((_, target)) = resolver.target_at(offset) else { return Ok(Vec::new()) };
    let mut locations = Vec::new();
    resolver.each_mention(&target, &context.canceller, |scan, index| {
        let mention = &scan.mentions[index];
        if params.context.include_declaration || !mention.is_definition() {
            locations.push(document.location(mention.span));
        }
    })?;
    Ok(locations)
}
