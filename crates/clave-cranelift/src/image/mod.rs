//! Loads compiled programs into this process.
//!
//! Code finds the address of a symbol in a slot, and calls it through a jump. So a new version of
//! an item only has to be written and pointed at, and its users stay as they are.

#![expect(unsafe_code, reason = "loading code is foreign by nature")]

mod allocators;
mod host;
mod installing;
mod linking;
mod memory;

use std::any::Any;
use std::ffi::{OsStr, c_void};
use std::sync::Arc;

use clave_ir::machine::{Program, ProgramItem};
use clave_ir::{Attr, Diagnostic, Linkage, Name, Symbol, Target, key};
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::allocators::allocation_functions;
use self::host::{Host, Origin, ThreadLocal};
use self::linking::Jump;
use self::memory::{Memory, Slot};
use crate::Machine;
use crate::appending::Joined;
use crate::elf::plain_name;
use crate::item::{Compiled, Hook};

/// How the functions of an [`Image`] call each other.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Binding {
    /// Through jumps, so that each can be replaced and keeps its address.
    Replaceable,
    /// Directly. Only one program can be loaded.
    Final,
}

/// A program in the memory of this process. That memory stays for as long as the process does.
pub struct Image {
    machine: Machine,
    binding: Binding,
    memory: Memory,
    host: Host,
    entries: FxHashMap<Symbol, Entry>,
    /// The symbols that the last program defines and that are not local, by their names.
    names: FxHashMap<Name, Symbol>,
    /// The constructors and destructors that have been dealt with, and whether each runs first.
    hooks: FxHashSet<(Symbol, bool)>,
    /// Those that have been loaded since.
    pending_hooks: Vec<Hook>,
}

/// How much of the program a load brings.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    Whole,
    Part,
}

#[derive(Default)]
struct Entry {
    /// What the program takes for the symbol's address.
    address: usize,
    /// Where its code or data lies, and how much room that has.
    home: usize,
    room: usize,
    slot: Option<Slot>,
    jump: Option<Jump>,
    /// Its definition, if the program has one.
    content: Option<Arc<dyn Any + Send + Sync>>,
}

impl Entry {
    fn compiled(&self) -> Option<&Compiled> {
        self.content.as_ref()?.downcast_ref()
    }

    fn is_function(&self) -> bool {
        matches!(self.compiled(), Some(Compiled::Function(_)))
    }
}

fn failure(message: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("clave::load", message.to_string())
}

impl Image {
    /// An image with nothing in it.
    pub fn new(binding: Binding) -> Result<Self, Diagnostic> {
        let Some(machine) = Machine::of(Target::host()) else {
            let message = format!("clave cannot run code on `{}`", Target::host());
            return Err(failure(message).help("it runs code on x86-64 and AArch64 Linux"));
        };
        Ok(Self {
            machine,
            binding,
            memory: Memory::new()
                .map_err(|error| failure(format!("there is no room for code: {error}")))?,
            host: Host::new(),
            entries: FxHashMap::default(),
            names: FxHashMap::default(),
            hooks: FxHashSet::default(),
            pending_hooks: Vec::new(),
        })
    }

    /// Makes `address` what a program gets for `name`, if it does not define that itself.
    pub fn define(&mut self, name: &str, address: *const c_void) {
        self.host.define(name.as_bytes(), address.expose_provenance());
        let symbol = Symbol::external(Name::new(name));
        if self.entries.get(&symbol).is_some_and(|entry| entry.content.is_none()) {
            self.bind(symbol, address.expose_provenance());
        }
    }

    /// Gives later programs the symbols of a shared library.
    ///
    /// # Safety
    ///
    /// The library's initializers run.
    pub unsafe fn load_library(&mut self, path: &OsStr) -> Result<(), Diagnostic> {
        // SAFETY: the caller vouches for the library.
        unsafe { self.host.load(path) }.map_err(|error| {
            let reason =
                std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string);
            failure(format!("cannot load `{}`", path.display())).help(reason)
        })
    }

    /// The address of what the last program defines under `name`.
    pub fn address(&self, name: &str) -> Option<*const c_void> {
        let entry = &self.entries[self.names.get(&Name::new(name))?];
        Some(std::ptr::with_exposed_provenance(entry.address))
    }

    /// Loads the items of `program` that differ from the last program's.
    ///
    /// A variable keeps its value unless its definition has changed, or points at a
    /// variable that had to move. If a symbol is missing, or if the program replaces an allocator
    /// that its libraries use, nothing changes.
    ///
    /// # Safety
    ///
    /// The resolvers of indirect functions run. No thread may be using a variable that is defined
    /// anew.
    pub unsafe fn load(&mut self, program: &Program<'_>) -> Result<(), Diagnostic> {
        if self.binding == Binding::Final && !self.names.is_empty() {
            return Err(failure("this image has its final program already"));
        }
        // SAFETY: the caller vouches for the program.
        unsafe { self.load_items(program, Extent::Whole) }
    }

    /// Loads a part of the last program anew. What the part only declares stays as it is.
    ///
    /// # Safety
    ///
    /// That of [`load`](Self::load).
    pub unsafe fn amend(&mut self, part: &Program<'_>) -> Result<(), Diagnostic> {
        if self.binding == Binding::Final {
            return Err(failure("this image has its final program already"));
        }
        // SAFETY: the caller vouches for the program.
        unsafe { self.load_items(part, Extent::Part) }
    }

    unsafe fn load_items(
        &mut self,
        program: &Program<'_>,
        extent: Extent,
    ) -> Result<(), Diagnostic> {
        let joined = Joined::new(program);
        let items = &*joined.items(program);
        self.check_allocators(items, extent)?;
        let defined: Vec<&ProgramItem<'_>> =
            items.iter().filter(|item| *Compiled::of(item) != Compiled::Nothing).collect();
        let changed: Vec<_> = defined.iter().copied().filter(|item| self.differs(item)).collect();
        let outside = self.find_outside(items, &changed, extent)?;
        // SAFETY: the caller vouches for the program.
        unsafe { self.install(&defined, &changed, &outside) }.map_err(failure)?;
        let visible = defined.iter().filter(|item| item.symbol.tag() == 0);
        if extent == Extent::Whole {
            self.names.clear();
        }
        self.names.extend(visible.map(|item| (item.name, item.symbol)));
        self.pending_hooks.extend(changed.iter().flat_map(|item| hooks_of(item)));
        Ok(())
    }

    /// Whether the last program defines `symbol`.
    fn is_loaded(&self, symbol: Symbol) -> bool {
        match symbol.tag() {
            0 => self.names.contains_key(&symbol.stem()),
            _ => self.entries.contains_key(&symbol),
        }
    }

    fn differs(&self, item: &ProgramItem<'_>) -> bool {
        let Some(old) = self.entries.get(&item.symbol).and_then(Entry::compiled) else {
            return true;
        };
        let new = Compiled::of(item);
        !std::ptr::eq(old, new) && old != new
    }

    /// The addresses of the symbols that the program needs from outside, and did not before.
    fn find_outside(
        &mut self,
        program: &[ProgramItem<'_>],
        changed: &[&ProgramItem<'_>],
        extent: Extent,
    ) -> Result<FxHashMap<Symbol, usize>, Diagnostic> {
        let items: FxHashMap<Symbol, _> = program.iter().map(|item| (item.symbol, item)).collect();
        let is_defined = |image: &Self, symbol| {
            items.get(&symbol).is_some_and(|item| item.code.is_some())
                || extent == Extent::Part && image.is_loaded(symbol)
        };
        // What has been a definition may now be a declaration, although its users are unchanged.
        let has_lost_one =
            extent == Extent::Whole && self.names.values().any(|&symbol| !is_defined(self, symbol));
        let all: Vec<_>;
        let users = if has_lost_one {
            all = program.iter().collect();
            &all
        } else {
            changed
        };
        let mut found = FxHashMap::default();
        let mut missing = Vec::new();
        for symbol in users.iter().flat_map(|item| Compiled::of(item).symbols()) {
            let is_known = self.entries.get(&symbol).is_some_and(|entry| entry.content.is_none());
            if is_defined(self, symbol) || is_known || found.contains_key(&symbol) {
                continue;
            }
            let header = items.get(&symbol).map(|item| item.declaration);
            let name = plain_name(symbol.stem());
            let address = self.host.find(&name);
            if address.is_none()
                && header.is_none_or(|header| header.linkage() != Linkage::ExternWeak)
            {
                missing.push(format!("`{}`", String::from_utf8_lossy(&name)));
            }
            if header.is_some_and(|header| header.operator.attributes.has(key::THREAD_LOCAL)) {
                found.insert(symbol, ThreadLocal::register(Origin::Library(name)));
            } else {
                found.insert(symbol, address.unwrap_or(0));
            }
        }
        const MOST_NAMED: usize = 5;
        if missing.len() > MOST_NAMED {
            missing[MOST_NAMED] = format!("and {} more", missing.len() - MOST_NAMED);
            missing.truncate(MOST_NAMED + 1);
        }
        if missing.is_empty() {
            return Ok(found);
        }
        let error = failure(format!("nothing defines {}", missing.join(", ")));
        Err(error.help("add the file that does, or name its shared library with --library"))
    }

    fn entry(&mut self, symbol: Symbol) -> &mut Entry {
        self.entries.entry(symbol).or_default()
    }

    /// Makes `address` that of `symbol`, for all its users.
    fn bind(&mut self, symbol: Symbol, address: usize) {
        let entry = self.entry(symbol);
        entry.address = address;
        if let Some(slot) = entry.slot {
            slot.set(address);
        }
        if let Some(jump) = entry.jump.filter(|jump| jump.address != address) {
            jump.target.set(address);
        }
    }

    /// Runs the new constructors, and has the new destructors run when the process ends.
    ///
    /// # Safety
    ///
    /// They may do anything.
    pub unsafe fn run_hooks(&mut self) {
        let mut hooks = std::mem::take(&mut self.pending_hooks);
        hooks.retain(|hook| !self.hooks.contains(&(hook.function, hook.runs_before)));
        self.hooks.extend(hooks.iter().map(|hook| (hook.function, hook.runs_before)));
        // What is registered first runs last, and so after the destructors of C++ objects.
        hooks.sort_by_key(|hook| (hook.runs_before, hook.priority));
        for hook in hooks {
            // SAFETY: the caller vouches for the program. A hook takes nothing.
            let function: extern "C" fn() =
                unsafe { std::mem::transmute(self.entry(hook.function).address) };
            if hook.runs_before {
                function();
            } else {
                // SAFETY: the function stays loaded.
                unsafe { host::atexit(function) };
            }
        }
    }
}

/// The hooks that an item lists, or that a variable is by its section.
fn hooks_of(item: &ProgramItem<'_>) -> Vec<Hook> {
    let data = match Compiled::of(item) {
        Compiled::Hooks(hooks) => return hooks.clone(),
        Compiled::Variable(data) => data,
        _ => return Vec::new(),
    };
    let section = item.declaration.operator.attributes.get(key::SECTION).and_then(Attr::as_name);
    let section = section.map(Name::text).unwrap_or_default();
    let runs_before = section.starts_with(".init_array");
    if !runs_before && !section.starts_with(".fini_array") {
        return Vec::new();
    }
    let priority =
        section.rsplit('.').next().and_then(|digits| digits.parse().ok()).unwrap_or(65535);
    data.symbols
        .iter()
        .map(|&function| Hook { runs_before, priority, function, key: None })
        .collect()
}
