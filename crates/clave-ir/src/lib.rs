//! An extensible SSA IR with regions, use lists and decorations.
