//! Takes archive members by the linker's rules, and finds out who mentions each symbol.

use std::collections::VecDeque;

use clave_ir::Diagnostic;
use rustc_hash::{FxHashMap, FxHashSet};

use super::inputs::{Input, Kind};
use super::symbols::{self, Role, Symbol};
use super::unsupported;

/// A member of an input.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub input: usize,
    pub member: usize,
}

/// What the link knows of one name.
#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    /// The strongest role that an object has given it.
    pub role: Role,
    /// Whether the definition that wins is machine code.
    pub is_native: bool,
    pub is_in_shared_library: bool,
    /// Whether anything mentions it that the optimizer does not see.
    pub is_seen_outside: bool,
    /// A member that defines it, and is linked only on demand.
    pub offer: Option<Place>,
}

impl Entry {
    pub(super) fn is_defined(&self) -> bool {
        self.role.is_definition() || self.is_in_shared_library
    }
}

/// What the command line says about symbols.
pub(super) struct Rules<'a> {
    /// Whether an archive also serves the inputs after it, as for lld and mold.
    pub remembers_archives: bool,
    pub wrapped: FxHashSet<&'a [u8]>,
    /// What is referred to from the start.
    pub roots: Vec<&'a [u8]>,
    /// What the code generator has come to refer to.
    pub late_roots: Vec<&'a [u8]>,
}

#[derive(Default)]
pub(super) struct Resolution<'a> {
    pub entries: FxHashMap<&'a [u8], Entry>,
    /// The bitcode that is linked, in order, with its symbols.
    pub bitcode: Vec<(Place, Vec<Symbol<'a>>)>,
    /// The machine code that is taken from archives, each with the name that it was taken for.
    pub demanded: Vec<(Place, &'a [u8])>,
}

struct Resolver<'a> {
    inputs: &'a [Input],
    rules: &'a Rules<'a>,
    resolution: Resolution<'a>,
    /// The symbols of the lazy members that have not been taken.
    waiting: FxHashMap<Place, Vec<Symbol<'a>>>,
    /// The names that are missing, and that a member offers.
    wanted: VecDeque<&'a [u8]>,
    /// The offers of the groups before this one have lapsed.
    oldest_group: usize,
}

pub(super) fn resolve<'a>(
    inputs: &'a [Input],
    rules: &'a Rules<'a>,
) -> Result<Resolution<'a>, Diagnostic> {
    let mut resolver = Resolver {
        inputs,
        rules,
        resolution: Resolution::default(),
        waiting: FxHashMap::default(),
        wanted: VecDeque::new(),
        oldest_group: 0,
    };
    resolver.add_roots(&rules.roots);
    for (index, input) in inputs.iter().enumerate() {
        if !rules.remembers_archives {
            resolver.oldest_group = input.group;
        }
        for member in 0..input.members.len() {
            resolver.add(Place { input: index, member })?;
        }
        resolver.take_wanted();
    }
    resolver.oldest_group = 0;
    resolver.add_roots(&rules.late_roots);
    resolver.take_wanted();
    Ok(resolver.resolution)
}

impl<'a> Resolver<'a> {
    fn entry(&mut self, name: &'a [u8]) -> &mut Entry {
        self.resolution.entries.entry(name).or_default()
    }

    fn add_roots(&mut self, names: &[&'a [u8]]) {
        for &name in names {
            self.entry(name).is_seen_outside = true;
            self.refer_to(name);
        }
    }

    fn add(&mut self, place: Place) -> Result<(), Diagnostic> {
        let input = &self.inputs[place.input];
        let member = &input.members[place.member];
        let symbols = if member.is_bitcode {
            symbols::of_bitcode(&member.bytes).ok_or_else(|| {
                unsupported(format!(
                    "`{}`, whose bitcode has no table of symbols",
                    input.path.display()
                ))
            })?
        } else {
            symbols::of_native(&member.bytes, input.kind == Kind::Shared)
        };
        if input.is_lazy {
            self.offer(place, symbols);
        } else {
            self.take(place, symbols);
        }
        Ok(())
    }

    fn offer(&mut self, place: Place, symbols: Vec<Symbol<'a>>) {
        for symbol in symbols.iter().filter(|symbol| symbol.role.is_definition()) {
            let entry = self.resolution.entries.entry(symbol.name).or_default();
            let has_lapsed = |offer: Place| self.inputs[offer.input].group < self.oldest_group;
            if entry.offer.is_none_or(has_lapsed) {
                entry.offer = Some(place);
            }
            if entry.role == Role::Reference {
                self.wanted.push_back(symbol.name);
            }
        }
        self.waiting.insert(place, symbols);
    }

    fn take(&mut self, place: Place, symbols: Vec<Symbol<'a>>) {
        let input = &self.inputs[place.input];
        for symbol in &symbols {
            let is_native = symbol.ir_name.is_empty();
            let entry = self.entry(symbol.name);
            entry.is_seen_outside |= is_native;
            match symbol.role {
                Role::WeakReference => {}
                Role::Reference => self.refer_to(self.after_wrapping(symbol.name)),
                _ if input.kind == Kind::Shared => entry.is_in_shared_library = true,
                role if role > entry.role => {
                    entry.role = role;
                    entry.is_native = is_native;
                }
                _ => {}
            }
        }
        if input.members[place.member].is_bitcode {
            self.resolution.bitcode.push((place, symbols));
        }
    }

    /// With `--wrap=f`, `__real_f` means `f`. `__wrap_f` is among the roots.
    fn after_wrapping(&self, name: &'a [u8]) -> &'a [u8] {
        match name.strip_prefix(b"__real_") {
            Some(real) if self.rules.wrapped.contains(real) => real,
            _ => name,
        }
    }

    fn refer_to(&mut self, name: &'a [u8]) {
        let entry = self.entry(name);
        entry.role = entry.role.max(Role::Reference);
        if !entry.is_defined() && entry.offer.is_some() {
            self.wanted.push_back(name);
        }
    }

    fn take_wanted(&mut self) {
        while let Some(name) = self.wanted.pop_front() {
            let entry = *self.entry(name);
            let Some(place) = entry.offer else { continue };
            let input = &self.inputs[place.input];
            if entry.is_defined() || input.group < self.oldest_group {
                continue;
            }
            let Some(symbols) = self.waiting.remove(&place) else { continue };
            if !input.members[place.member].is_bitcode {
                self.resolution.demanded.push((place, name));
            }
            self.take(place, symbols);
        }
    }
}
