//! The codes of blocks, and of the records in each.
//!
//! A comment lists a record's operands. A `value` is relative to the number of the instruction, and
//! a `typed` one is followed by its type if it is defined later. A `name` is an offset and a length
//! in the table of strings.

/// The kinds of block.
pub(crate) mod block {
    pub const INFO: u32 = 0;
    pub const MODULE: u32 = 8;
    pub const ATTRIBUTE_LISTS: u32 = 9;
    pub const ATTRIBUTE_GROUPS: u32 = 10;
    pub const CONSTANTS: u32 = 11;
    pub const FUNCTION: u32 = 12;
    pub const IDENTIFICATION: u32 = 13;
    pub const NAMES: u32 = 14;
    pub const METADATA: u32 = 15;
    pub const ATTACHMENTS: u32 = 16;
    pub const TYPES: u32 = 17;
    pub const SUMMARY: u32 = 20;
    pub const BUNDLE_TAGS: u32 = 21;
    pub const METADATA_KINDS: u32 = 22;
    pub const STRINGS: u32 = 23;
    pub const FULL_SUMMARY: u32 = 24;
    pub const SYMBOLS: u32 = 25;
    pub const SYNC_SCOPES: u32 = 26;
    /// One more than the largest.
    pub const COUNT: usize = 27;
}

/// The records that give abbreviations to other blocks.
pub(crate) mod block_info {
    /// `block`
    pub const SUBJECT: u32 = 1;
}

/// The records that say who wrote a module.
pub(crate) mod identification {
    /// `characters..`
    pub const PRODUCER: u32 = 1;
    /// `0`
    pub const EPOCH: u32 = 2;
}

/// The only record of the blocks of strings, symbols, bundle tags and synchronization scopes.
pub(crate) mod list {
    pub const ENTRY: u32 = 1;
}

/// The records of a module.
pub(crate) mod module {
    /// `2`
    pub const VERSION: u32 = 1;
    pub const TRIPLE: u32 = 2;
    pub const LAYOUT: u32 = 3;
    pub const ASSEMBLY: u32 = 4;
    pub const SECTION: u32 = 5;
    /// `name, type, space << 2 | 2 | constant, initializer + 1, linkage, alignment, section,
    /// visibility, thread-local, unnamed, externally initialized, storage, comdat, attributes,
    /// dso_local, partition, sanitizers, code model`
    pub const VARIABLE: u32 = 7;
    /// `name, type, convention, is declaration, linkage, attributes, alignment, section,
    /// visibility, collector, unnamed, prologue + 1, storage, comdat, prefix + 1, personality + 1,
    /// dso_local, space, partition, preferred alignment`
    pub const FUNCTION: u32 = 8;
    pub const COLLECTOR: u32 = 11;
    /// `name, selection`
    pub const COMDAT: u32 = 12;
    /// Where the offsets of the functions are.
    pub const NAMES_OFFSET: u32 = 13;
    /// `name, type, space, target, linkage, visibility, storage, thread-local, unnamed, dso_local,
    /// partition`
    pub const ALIAS: u32 = 14;
    pub const SOURCE: u32 = 16;
    pub const HASH: u32 = 17;
    /// `name, type, space, resolver, linkage, visibility, dso_local, partition`
    pub const INDIRECT_FUNCTION: u32 = 18;
    /// `key.., 0, value..`, for the assembly that comes next.
    pub const ASSEMBLY_PROPERTY: u32 = 19;
    /// Hashes of the symbols' names, for summaries.
    pub const IDENTIFIERS: u32 = 20;
}

/// The records of the two blocks of attributes.
pub(crate) mod attribute {
    /// `groups..`
    pub const LIST: u32 = 2;
    /// `number, place, attributes..`
    pub const GROUP: u32 = 3;
}

/// The records of the table of types.
pub(crate) mod ty {
    pub const COUNT: u32 = 1;
    pub const VOID: u32 = 2;
    pub const FLOAT: u32 = 3;
    pub const DOUBLE: u32 = 4;
    pub const LABEL: u32 = 5;
    pub const OPAQUE: u32 = 6;
    /// `width`
    pub const INTEGER: u32 = 7;
    /// `pointee, space`
    pub const TYPED_POINTER: u32 = 8;
    pub const HALF: u32 = 10;
    /// `length, element`
    pub const ARRAY: u32 = 11;
    /// `length, element, scalable`
    pub const VECTOR: u32 = 12;
    pub const X87: u32 = 13;
    pub const QUAD: u32 = 14;
    pub const DOUBLE_DOUBLE: u32 = 15;
    pub const METADATA: u32 = 16;
    pub const MMX: u32 = 17;
    /// `packed, fields..`
    pub const STRUCTURE: u32 = 18;
    /// The name of the next structure or target type.
    pub const NAME: u32 = 19;
    /// `packed, fields..`
    pub const NAMED_STRUCTURE: u32 = 20;
    /// `variadic, result, parameters..`
    pub const FUNCTION: u32 = 21;
    pub const TOKEN: u32 = 22;
    pub const BFLOAT: u32 = 23;
    pub const AMX: u32 = 24;
    /// `space`
    pub const POINTER: u32 = 25;
    /// `number of types, types.., integers..`
    pub const TARGET: u32 = 26;
    /// `width`
    pub const BYTE: u32 = 27;
}

/// The records of constants, which name values by their absolute numbers.
pub(crate) mod constant {
    /// The type of the constants that follow.
    pub const TYPE: u32 = 1;
    pub const ZERO: u32 = 2;
    pub const UNDEF: u32 = 3;
    /// `signed`
    pub const INTEGER: u32 = 4;
    /// `signed words..`
    pub const WIDE_INTEGER: u32 = 5;
    pub const FLOAT: u32 = 6;
    pub const AGGREGATE: u32 = 7;
    pub const STRING: u32 = 8;
    pub const TERMINATED_STRING: u32 = 9;
    /// `operation, left, right, flags`
    pub const BINARY: u32 = 10;
    /// `operation, type, operand`
    pub const CAST: u32 = 11;
    /// `subject, (type, operand)..`, before LLVM 19.
    pub const PLAIN_ADDRESS: u32 = 12;
    pub const SELECT: u32 = 13;
    /// `type, vector, type, index`
    pub const EXTRACT_ELEMENT: u32 = 14;
    /// `vector, lane, type, index`
    pub const INSERT_ELEMENT: u32 = 15;
    /// `left, right, mask`
    pub const SHUFFLE: u32 = 16;
    pub const COMPARE: u32 = 17;
    /// `type, left, right, mask`
    pub const RESIZING_SHUFFLE: u32 = 19;
    /// Like `PLAIN_ADDRESS`.
    pub const IN_BOUNDS_ADDRESS: u32 = 20;
    /// `type, function, block`
    pub const BLOCK_ADDRESS: u32 = 21;
    /// The bits of each member.
    pub const DATA: u32 = 22;
    /// `subject, index << 1 | in bounds, (type, operand)..`, before LLVM 19.
    pub const INDEX_RANGE_ADDRESS: u32 = 24;
    pub const UNARY: u32 = 25;
    pub const POISON: u32 = 26;
    /// `type, symbol`
    pub const LOCAL_EQUIVALENT: u32 = 27;
    /// `type, symbol`
    pub const NO_CFI: u32 = 29;
    /// `signature, flags, length, code.., length, constraints..`
    pub const ASSEMBLY: u32 = 30;
    /// `subject, flags, width, low, high, (type, operand)..`
    pub const RANGE_ADDRESS: u32 = 31;
    /// `subject, flags, (type, operand)..`
    pub const ADDRESS: u32 = 32;
    /// `pointer, key, discriminator, address`
    pub const SIGNED_POINTER: u32 = 33;
    /// The same, then a symbol.
    pub const DEACTIVATED_SIGNED_POINTER: u32 = 34;
}

/// The records of metadata, but for those that [have a layout](super::layouts).
pub(crate) mod metadata {
    /// `type, absolute value`
    pub const VALUE: u32 = 2;
    /// `(metadata + 1)..`
    pub const TUPLE: u32 = 3;
    pub const NAME: u32 = 4;
    pub const DISTINCT_TUPLE: u32 = 5;
    /// `number, characters..`
    pub const KIND: u32 = 6;
    /// `metadata..`, after its `NAME`.
    pub const NAMED_NODE: u32 = 10;
    /// `instruction, (kind, metadata)..`, or only the pairs for the function itself.
    pub const ATTACHMENT: u32 = 11;
    /// `3 << 1 | distinct, elements..`
    pub const EXPRESSION: u32 = 29;
    /// `count, offset of the characters`, then a blob that starts with the lengths.
    pub const STRINGS: u32 = 35;
    /// `symbol, (kind, metadata)..`
    pub const SYMBOL_ATTACHMENT: u32 = 36;
    pub const INDEX_OFFSET: u32 = 38;
    pub const INDEX: u32 = 39;
    /// `metadata..`
    pub const ARGUMENT_LIST: u32 = 46;
}

/// The records that name a function's values and blocks.
pub(crate) mod name {
    /// `absolute value, characters..`
    pub const VALUE: u32 = 1;
    /// `block, characters..`
    pub const BLOCK: u32 = 2;
}

/// The records of a function.
pub(crate) mod function {
    /// `count`
    pub const BLOCKS: u32 = 1;
    /// `typed, value, operation, flags`
    pub const BINARY: u32 = 2;
    /// `typed, type, operation, flags`
    pub const CAST: u32 = 3;
    /// `typed, typed`
    pub const EXTRACT_ELEMENT: u32 = 6;
    /// `typed, value, typed`
    pub const INSERT_ELEMENT: u32 = 7;
    /// `typed, value, typed`
    pub const SHUFFLE: u32 = 8;
    /// `typed`, or nothing
    pub const RETURN: u32 = 10;
    /// `block`, or `block, block, value`
    pub const BRANCH: u32 = 11;
    /// `type, value, block, (absolute value, block)..`
    pub const SWITCH: u32 = 12;
    /// `attributes, convention | 1 << 13, block, block, signature, typed, arguments..`
    pub const INVOKE: u32 = 13;
    pub const UNREACHABLE: u32 = 15;
    /// `type, (signed value, block).., flags`
    pub const PHI: u32 = 16;
    /// `subject, type, absolute value, packed alignment, space`
    pub const ALLOCA: u32 = 19;
    /// `typed, type, alignment, volatile`
    pub const LOAD: u32 = 20;
    /// `type, value, type`
    pub const VA_ARG: u32 = 23;
    /// `typed, indices..`
    pub const EXTRACT_VALUE: u32 = 26;
    /// `typed, typed, indices..`
    pub const INSERT_VALUE: u32 = 27;
    /// `typed, value, predicate, flags`
    pub const COMPARE: u32 = 28;
    /// `typed, value, typed condition, flags`
    pub const SELECT: u32 = 29;
    /// `type, value, blocks..`
    pub const INDIRECT_BRANCH: u32 = 31;
    pub const SAME_LOCATION: u32 = 33;
    /// `attributes, marks, [flags], signature, typed, values.., typed..`
    pub const CALL: u32 = 34;
    /// `line, column, scope + 1, inlined at + 1, implicit, atom group, atom rank`
    pub const LOCATION: u32 = 35;
    /// `ordering, scope`
    pub const FENCE: u32 = 36;
    /// `typed`
    pub const RESUME: u32 = 39;
    /// Like `LOAD`, then `ordering, scope`
    pub const ATOMIC_LOAD: u32 = 41;
    /// `flags, subject, typed..`
    pub const ELEMENT_ADDRESS: u32 = 43;
    /// `typed address, typed, alignment, volatile`
    pub const STORE: u32 = 44;
    /// Like `STORE`, then `ordering, scope`
    pub const ATOMIC_STORE: u32 = 45;
    /// `typed, typed, value, volatile, ordering, scope, failure ordering, weak, alignment`
    pub const COMPARE_EXCHANGE: u32 = 46;
    /// `type, cleanup, count, (is filter, typed)..`
    pub const LANDING_PAD: u32 = 47;
    /// `value, [block]`
    pub const CLEANUP_RETURN: u32 = 48;
    /// `value, block`
    pub const CATCH_RETURN: u32 = 49;
    /// `value, count, typed..`
    pub const CATCH_PAD: u32 = 50;
    /// Like `CATCH_PAD`.
    pub const CLEANUP_PAD: u32 = 51;
    /// `value, count, blocks.., [block]`
    pub const CATCH_SWITCH: u32 = 52;
    /// `tag, typed..`, before its call
    pub const BUNDLE: u32 = 55;
    /// `typed, 0, flags`
    pub const UNARY: u32 = 56;
    /// `attributes, marks, block, count, blocks.., signature, typed, arguments..`
    pub const CALL_BRANCH: u32 = 57;
    /// `typed`
    pub const FREEZE: u32 = 58;
    /// `typed, typed, operation, volatile, ordering, scope, alignment`
    pub const ATOMIC_UPDATE: u32 = 59;
    /// The other functions that take the address of a block of this one.
    pub const BLOCK_ADDRESS_USERS: u32 = 60;
    /// `location, variable, expression, metadata`, after the instruction that it precedes
    pub const DEBUG_VALUE: u32 = 61;
    /// Like `DEBUG_VALUE`.
    pub const DEBUG_DECLARE: u32 = 62;
    /// Like `DEBUG_VALUE`, then `identifier, expression, address`
    pub const DEBUG_ASSIGN: u32 = 63;
    /// `location, variable, expression, value`
    pub const DEBUG_PLAIN_VALUE: u32 = 64;
    /// `location, label`
    pub const DEBUG_LABEL: u32 = 65;
    /// Like `DEBUG_VALUE`.
    pub const DEBUG_DECLARE_VALUE: u32 = 66;
}
