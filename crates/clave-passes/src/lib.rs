//! Analyses, optimization passes and lowerings for clave's IR.
