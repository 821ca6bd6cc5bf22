//! What an access may no longer claim once it runs where it did not.

use clave_ir::{Operator, key};

use crate::analysis::alias::is_about_scopes;

/// `access` without the metadata and scopes that held only where it stood.
pub fn without_promises(access: Operator) -> Operator {
    let attributes =
        access.attributes.filter(|name, _| !key::is_metadata(name) && !is_about_scopes(name));
    Operator { attributes, ..access }
}
