//! What the client and the server have told each other that they can do.

use serde_json::{Value, json};

use crate::features::optimized;
use crate::text::Unit;

#[derive(Clone, Copy)]
pub(crate) struct Client {
    pub unit: Unit,
    pub shows_markdown: bool,
    pub nests_symbols: bool,
    pub checks_versions_of_edits: bool,
}

impl Client {
    /// From the parameters of `initialize`. Only what matters is read, so that a capability from a
    /// later protocol does no harm.
    pub(crate) fn new(parameters: &Value) -> Self {
        let capabilities = &parameters["capabilities"];
        let has = |path| capabilities.pointer(path) == Some(&Value::Bool(true));
        let words = |path| {
            let list = capabilities.pointer(path).and_then(Value::as_array);
            list.into_iter().flatten().filter_map(Value::as_str)
        };
        let unit = words("/general/positionEncodings").find_map(Unit::named);
        Self {
            unit: unit.unwrap_or(Unit::Utf16),
            shows_markdown: words("/textDocument/hover/contentFormat").any(|it| it == "markdown"),
            nests_symbols: has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            checks_versions_of_edits: has("/workspace/workspaceEdit/documentChanges"),
        }
    }

    /// The result of `initialize`.
    pub(crate) fn greeting(&self) -> Value {
        json!({
            "serverInfo": { "name": "clave", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": self.unit.name(),
                "textDocumentSync": {
                    "openClose": true,
                    "change": lsp_types::TextDocumentSyncKind::INCREMENTAL,
                },
                "definitionProvider": true,
                "referencesProvider": true,
                "renameProvider": { "prepareProvider": true },
                "documentSymbolProvider": true,
                "foldingRangeProvider": true,
                "hoverProvider": true,
                "completionProvider": { "triggerCharacters": ["%", "@", "^", "#", "!", "$"] },
                "codeActionProvider": { "codeActionKinds": ["quickfix", optimized::KIND] },
                "executeCommandProvider": { "commands": [optimized::COMMAND] },
            },
        })
    }
}
