//! MLIR's attributes, as the IR holds them.
//!
//! | Written | Held as |
//! |---|---|
//! | `unit`, `"text"`, `i32`, `@name`, `[..]`, `{..}` | The [`AttrKind`] of that meaning. Dictionaries are sorted. |
//! | `1 : i32`, `true`, `2.5 : f32` | `Constant`. |
//! | `array<i32: 1, 2>` | See [`int_array`] and [`ints`]. |
//! | `dense<[1, 2]> : tensor<2xi32>` | Text with a type. See [`elements`]. |
//! | `affine_map<..>`, `affine_set<..>` | See [`affine`](crate::affine). |
//! | `#own.kind<owned>`, of an added dialect | `Tagged("#own.kind", parameters)`. |
//! | Anything else | The text as it was written, with the aliases and symbols that it mentions resolved. |
//!
//! An operation's properties are in [`key::PROPERTIES`], but for those that a field of its operator
//! holds. Its discardable attributes stand beside that key under their own names.

use clave_ir::{
    Attr, AttrKind, Attributes, Body, Constant, Name, Op, Operator, Symbol, Type, key, name,
};
use smallvec::SmallVec;

pub use crate::read::{aggregate, elements, is_dense, stored_elements};
use crate::types::{self, Extents};

/// The property of `op` called `name`.
pub fn property(body: &Body, op: Op, name: Name) -> Option<Attr> {
    properties(body.operator(op)).get(name)
}

/// The properties of `operator` that no field or key holds.
pub fn properties(operator: &Operator) -> Attributes {
    operator.attributes.get(key::PROPERTIES).map_or(Attributes::EMPTY, Attr::entries)
}

/// `operator` with the property `name` set to `value`.
pub fn with_property(operator: Operator, name: Name, value: Attr) -> Operator {
    let entries = properties(&operator).with(name, value).entries();
    operator.with_attribute(key::PROPERTIES, dictionary(entries))
}

/// Like [`with_property`], and with the [attachment](crate::attachment) that stands for it.
pub fn with_annotation(operator: Operator, name: Name, value: Attr) -> Operator {
    let operator = with_property(operator, name, value);
    match crate::attachment(name, value) {
        Some((key, content)) => operator.with_attribute(key, content),
        None => operator,
    }
}

/// `operator` without the property `name`.
pub fn without_property(operator: Operator, name: Name) -> Operator {
    let rest = properties(&operator).without(name);
    if rest.is_empty() {
        Operator { attributes: operator.attributes.without(key::PROPERTIES), ..operator }
    } else {
        operator.with_attribute(key::PROPERTIES, rest)
    }
}

/// The dictionary with these entries, for [`key::PROPERTIES`] or anywhere else.
pub fn dictionary(entries: &[(Name, Attr)]) -> Attr {
    let mut entries = SmallVec::<[_; 8]>::from_slice(entries);
    entries.sort_by_key(|entry| entry.0.bytes());
    Attributes::new(&entries).into()
}

/// `value : ty`, for a signless integer type or `index`.
pub fn int(ty: Type, value: i64) -> Attr {
    Attr::from(&Constant::integer(ty, value))
}

/// `array<element: values..>`.
pub fn int_array(element: Type, values: impl IntoIterator<Item = i64>) -> Attr {
    array(element, values.into_iter().map(Attr::int))
}

/// The numbers in a dense array or a list.
pub fn ints(attr: Attr) -> Extents {
    attr.items().iter().filter_map(|item| item.as_int()).collect()
}

/// The symbol that a flat reference names.
pub fn as_symbol(attr: Attr) -> Option<Symbol> {
    if let AttrKind::Symbol(symbol) = attr.kind() { Some(symbol) } else { None }
}

/// The linkage that `#llvm.linkage<word>` names.
pub fn as_linkage(attr: Attr) -> Option<clave_ir::Linkage> {
    clave_ir::Linkage::from_word(keywords(attr, "#llvm.linkage<")?)
}

/// The type of an attribute that has one.
pub fn type_of(attr: Attr) -> Option<Type> {
    match attr.kind() {
        AttrKind::Constant(constant) => Some(constant.ty),
        AttrKind::String(_) => Some(types::none()),
        _ => as_typed(attr).map(|(_, ty)| ty),
    }
}

/// The tags of the attributes that have no kind of their own.
pub(crate) mod tag {
    /// The element type, then the elements.
    pub const ARRAY: &[u8] = b"$array";
    /// The offset, then the strides.
    pub const STRIDED: &[u8] = b"$strided";
    /// An attribute, then the type after its colon.
    pub const TYPED: &[u8] = b"$typed";
    /// Pieces of text, and between them the symbols, types and attributes that the text mentions.
    pub const VERBATIM: &[u8] = b"$verbatim";
    /// The text `dense_resource<name>`, then the blob of that name as a string in hexadecimal.
    pub const RESOURCE: &[u8] = b"$resource";
    /// A symbol, then the names inside it.
    pub const PATH: &[u8] = b"$path";
    /// The symbol that an item defines, where its name is written as a string.
    pub const DEFINED: &[u8] = b"$defined";
    /// The name of an alias of a location, which bodies hold by name since its content moves with
    /// every edit.
    pub const LOCATION: &[u8] = b"$location";
    /// The text `distinct[N]`, whose number means something only in its own file.
    pub const DISTINCT: &[u8] = b"$numbered";
}

pub(crate) fn tagged(tag: &[u8], items: &[Attr]) -> Attr {
    Attr::new(AttrKind::Tagged(Name::new(tag), items))
}

/// The items of `attr`, if it has this tag.
pub(crate) fn untagged(attr: Attr, tag: &[u8]) -> Option<&'static [Attr]> {
    match attr.kind() {
        AttrKind::Tagged(found, items) if found.bytes() == tag => Some(items),
        _ => None,
    }
}

pub(crate) fn array(element: Type, items: impl IntoIterator<Item = Attr>) -> Attr {
    tagged(tag::ARRAY, &std::iter::once(element.into()).chain(items).collect::<SmallVec<[_; 8]>>())
}

pub(crate) fn array_element(attr: Attr) -> Option<Type> {
    untagged(attr, tag::ARRAY)?.first()?.as_type()
}

/// `attr : ty`.
pub fn typed(attr: Attr, ty: Type) -> Attr {
    tagged(tag::TYPED, &[attr, ty.into()])
}

/// The opposite of [`typed`].
pub fn as_typed(attr: Attr) -> Option<(Attr, Type)> {
    let &[attr, ty] = untagged(attr, tag::TYPED)? else { return None };
    Some((attr, ty.as_type()?))
}

/// The layout `strided<strides, offset: offset>`.
pub fn strided(strides: &[i64], offset: i64) -> Attr {
    let numbers = std::iter::once(&offset).chain(strides);
    tagged(tag::STRIDED, &numbers.copied().map(Attr::int).collect::<SmallVec<[_; 8]>>())
}

/// The opposite of [`strided`].
pub fn as_strided(attr: Attr) -> Option<(Extents, i64)> {
    let mut numbers = untagged(attr, tag::STRIDED).map(|_| ints(attr))?;
    let offset = numbers.remove(0);
    Some((numbers, offset))
}

pub(crate) fn verbatim(text: impl AsRef<[u8]>) -> Attr {
    tagged(tag::VERBATIM, &[Attr::text(text)])
}

pub(crate) fn distinct(text: &[u8]) -> Attr {
    tagged(tag::DISTINCT, &[Attr::text(text)])
}

pub(crate) fn is_verbatim(attr: Attr) -> bool {
    untagged(attr, tag::VERBATIM).is_some()
}

/// The text of an attribute that is kept as it was written, up to its first mention of anything.
pub(crate) fn verbatim_text(attr: Attr) -> Option<&'static [u8]> {
    Some(untagged(attr, tag::VERBATIM)?.first()?.as_name()?.bytes())
}

/// What stands in the brackets of an attribute such as `#llvm.linkage<weak>` or
/// `#index<cmp_predicate eq>`. `prefix` is how the attribute starts when it is written in the usual
/// way.
pub(crate) fn keywords(attr: Attr, prefix: &str) -> Option<&'static [u8]> {
    fn letters(text: &[u8]) -> impl Iterator<Item = &u8> {
        text.iter().filter(|byte| byte.is_ascii_alphabetic())
    }
    let mut rest = verbatim_text(attr)?;
    for letter in letters(prefix.as_bytes()) {
        rest = rest[rest.iter().position(u8::is_ascii_alphabetic)?..].strip_prefix(&[*letter])?;
    }
    let start = rest.iter().position(u8::is_ascii_alphanumeric)?;
    Some(rest[start..].split(|&byte| byte == b'>').next()?.trim_ascii_end())
}

/// The key under which an operator holds the discardable attribute `name`. It cannot be taken for
/// one of [`key`].
pub(crate) fn discardable_key(name: Name) -> Name {
    match name.bytes() {
        text @ [b'$' | b'!' | b'"', ..] => Name::new([b"\"", text].concat()),
        _ => name,
    }
}

/// The opposite of [`discardable_key`].
pub(crate) fn discardable_name(key: Name) -> Option<Name> {
    match key.bytes() {
        [b'$' | b'!', ..] => None,
        [b'"', name @ ..] => Some(Name::new(name)),
        _ => Some(key),
    }
}

/// The key of the symbols that an operation's types mention, which [`Body::symbols`] would not find
/// there.
pub(crate) fn mentioned_key() -> Name {
    name!("$mentioned")
}

/// The property that names a symbol where it is defined.
pub fn symbol_name_key() -> Name {
    name!("sym_name")
}

/// The property that says how many operands belong to each group.
pub fn segments_key() -> Name {
    name!("operandSegmentSizes")
}
