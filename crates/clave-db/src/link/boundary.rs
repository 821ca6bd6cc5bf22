//! Which of a module's symbols the rest of the program sees, and which members those need.

use clave_ir::{Declaration, Linkage, Opcode, Symbol, key};
use rustc_hash::FxHashSet;

use super::{Member, Module, linked};
use crate::read::{self, Db};

/// The functions of the C library that passes and back ends call on their own. A program that
/// defines one must keep it for them. So must any whose name starts with `__`.
const CALLED_UNSEEN: &str = "abort bcmp calloc free malloc memchr memcmp memcpy memmove mempcpy \
    memset fputc fputs fwrite putchar puts stpcpy strchr strcmp strcpy strlen _Unwind_Resume";

/// The same for mathematical functions, each of which also comes with `f` and `l` at its end.
const MATHEMATICS: &str = "acos asin atan atan2 cbrt ceil copysign cos cosh exp exp10 exp2 fabs \
    floor fma fmax fmin fmod frexp ldexp llrint llround log log10 log2 lrint lround modf \
    nearbyint pow rint round roundeven sin sincos sinh sqrt tan tanh trunc";

/// How the members of a module are seen from outside.
#[derive(PartialEq)]
pub(crate) struct Exposure {
    /// The symbols that stay, whatever their linkage.
    pinned: FxHashSet<Symbol>,
    /// The symbols whose linkage would keep them, but whose comdat another file supplies.
    spares: FxHashSet<Symbol>,
    /// Whether all that is not pinned is internal.
    is_closed: bool,
}

impl Exposure {
    /// Whether something besides the members may use the symbol with this header.
    pub(crate) fn is_root(&self, symbol: Symbol, header: &Declaration) -> bool {
        self.pinned.contains(&symbol)
            || header.is_exported() && !self.spares.contains(&symbol) && !self.hides(symbol, header)
    }

    /// Whether the symbol with this header is visible in its file, and internal in the module.
    pub(crate) fn hides(&self, symbol: Symbol, header: &Declaration) -> bool {
        let linkage = header.linkage();
        let is_special = matches!(linkage, Linkage::Appending | Linkage::AvailableExternally);
        self.is_closed
            && header.defined
            && !linkage.is_local()
            && !is_special
            && !self.pinned.contains(&symbol)
    }
}

#[salsa::tracked]
pub(crate) fn exposure(db: &dyn Db, module: Module) -> Exposure {
    let linked = linked(db, module);
    let boundary = module.boundary(db);
    let mut pinned: FxHashSet<Symbol> =
        module.files(db).iter().flat_map(|&file| read::kept(db, file)).copied().collect();
    pinned.extend(boundary.replaceable.iter().copied().map(Symbol::external));
    if boundary.exported.is_none() {
        let files = module.files(db).iter().filter(|file| file.is_replaced_live(db));
        pinned.extend(files.flat_map(|&file| read::items(db, file)).map(|item| item.symbol(db)));
    }
    if let Some(exported) = &boundary.exported {
        for &member in &linked.all {
            let header = member.header(db);
            let symbol = member.symbol(db);
            if header.linkage() == Linkage::Appending && symbol.stem().bytes().ends_with(b".used") {
                pinned.extend(member.mentions(db));
            } else if header.defined
                && !header.linkage().is_local()
                && header.linkage() != Linkage::AvailableExternally
                && (exported.contains(&symbol.stem()) || is_reached_unseen(symbol, &header))
            {
                pinned.insert(symbol);
            }
        }
        let is_module = |member: &&Member<'_>| member.header(db).operator.opcode == Opcode::Module;
        // Lowering dissolves a nested module, which may then define or use any public name.
        let mut nested = linked.all.iter().filter(is_module).peekable();
        if nested.peek().is_some() {
            pinned.extend(exported.iter().copied().map(Symbol::external));
        }
        for member in nested {
            pinned.insert(member.symbol(db));
            pinned.extend(member.mentions(db).iter().map(|used| Symbol::external(used.stem())));
        }
        pin_whole_comdats(db, &linked.all, &mut pinned);
    }
    Exposure { pinned, spares: linked.spares.clone(), is_closed: boundary.exported.is_some() }
}

/// Whether code may come to use a symbol that it does not name yet, or find it by its section.
fn is_reached_unseen(symbol: Symbol, header: &Declaration) -> bool {
    let name = symbol.stem().bytes();
    let is_in = |list: &str, name: &[u8]| list.split(' ').any(|word| word.as_bytes() == name);
    let stem = name.strip_suffix(b"f").or_else(|| name.strip_suffix(b"l")).unwrap_or(name);
    let is_mangled = name.starts_with(b"_Z") || name.starts_with(b"_R");
    let is_in_library = !is_mangled
        && (is_in(CALLED_UNSEEN, name) || is_in(MATHEMATICS, name) || is_in(MATHEMATICS, stem));
    is_in_library
        || name.starts_with(b"__")
        || name.starts_with(b"llvm.")
        || header.is_exported() && header.operator.attributes.has(key::SECTION)
}

/// The system's linker may take a comdat from elsewhere, and then all of it. So one that is seen
/// from outside has no member made internal.
fn pin_whole_comdats<'db>(
    db: &'db dyn Db,
    members: &[Member<'db>],
    pinned: &mut FxHashSet<Symbol>,
) {
    let seen: FxHashSet<_> = members
        .iter()
        .filter(|member| pinned.contains(&member.symbol(db)))
        .filter_map(|member| member.comdat(db))
        .collect();
    if seen.is_empty() {
        return;
    }
    for member in members {
        if member.comdat(db).is_some_and(|comdat| seen.contains(&comdat)) {
            pinned.insert(member.symbol(db));
        }
    }
}

/// The members that passes start from: all, unless the module's exported symbols are known.
pub(crate) fn needed(db: &dyn Db, module: Module) -> &[Member<'_>] {
    if exposure(db, module).is_closed { reached(db, module) } else { &linked(db, module).all }
}

#[salsa::tracked]
fn reached(db: &dyn Db, module: Module) -> Vec<Member<'_>> {
    linked(db, module).select(&needed_positions(db, module, |_| true))
}

/// For each linked member, whether a root reaches it. `prepare` sees members before they are read,
/// and says whether to go on.
pub(crate) fn needed_positions<'db>(
    db: &'db dyn Db,
    module: Module,
    mut prepare: impl FnMut(Vec<Member<'db>>) -> bool,
) -> Vec<bool> {
    let linked = linked(db, module);
    let exposure = exposure(db, module);
    linked.reached(
        db,
        |item| exposure.is_root(item.symbol, &item.header),
        |wave| prepare(wave.iter().map(|&position| linked.all[position]).collect()),
    )
}
