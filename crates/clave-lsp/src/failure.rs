//! Why a request has no result.

use clave_db::Cancelled;
use lsp_server::{ErrorCode, ResponseError};

#[derive(Debug)]
pub(crate) struct Failure {
    code: ErrorCode,
    pub message: String,
}

pub(crate) type Answer<T> = Result<T, Failure>;

impl Failure {
    pub(crate) fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    /// A request that is well formed, and that cannot be done. Editors show the message.
    pub(crate) fn refused(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::RequestFailed, message)
    }
}

/// A request that the client has cancelled is answered at once, so only edits are left as a cause.
impl From<Cancelled> for Failure {
    fn from(_: Cancelled) -> Self {
        Self::new(ErrorCode::ContentModified, "a document has changed")
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        Self::new(ErrorCode::InvalidParams, format!("the parameters are not valid: {error}"))
    }
}

impl From<Failure> for ResponseError {
    fn from(Failure { code, message }: Failure) -> Self {
        Self { code: code as i32, message, data: None }
    }
}
