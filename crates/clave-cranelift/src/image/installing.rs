//! Puts the changed items of a program into memory: first all places, then all contents.

use std::alloc::Layout;
use std::io;
use std::sync::Arc;

use clave_ir::machine::ProgramItem;
use clave_ir::{Symbol, key};
use gimli::write::{Address, EndianVec};
use rustc_hash::{FxHashMap, FxHashSet};

use super::host::{self, Origin, ThreadLocal};
use super::{Binding, Entry, Image, memory};
use crate::data::Data;
use crate::frames::{Frames, HandlerAddresses};
use crate::function::Function;
use crate::item::Compiled;

impl Image {
    /// Gives the `changed` items their places and contents. `outside` has the new foreign symbols.
    pub(super) unsafe fn install(
        &mut self,
        defined: &[&ProgramItem<'_>],
        changed: &[&ProgramItem<'_>],
        outside: &FxHashMap<Symbol, usize>,
    ) -> io::Result<()> {
        let old: Vec<(Symbol, usize)> = changed
            .iter()
            .map(|item| item.symbol)
            .chain(outside.keys().copied())
            .filter_map(|symbol| Some((symbol, self.entries.get(&symbol)?.address)))
            .collect();
        for (&symbol, &address) in outside {
            self.entry(symbol).content = None;
            self.bind(symbol, address);
        }
        for item in changed {
            self.entry(item.symbol).content = item.code.map(|code| Arc::clone(&code.content));
            match Compiled::of(item) {
                Compiled::Function(function) => self.place_function(item, function)?,
                Compiled::Variable(data) => self.place_variable(item, data)?,
                // Its resolver can run only later, and until then its users need an address.
                Compiled::Indirect(_) => {
                    self.entry(item.symbol).address = self.jump(item.symbol)?.address
                }
                _ => {}
            }
        }
        let mut moved: FxHashSet<Symbol> = old
            .into_iter()
            .filter(|(symbol, address)| self.entries[symbol].address != *address)
            .map(|(symbol, _)| symbol)
            .collect();
        for item in defined {
            if let Compiled::Alias { .. } = Compiled::of(item) {
                let address = self.resolve_alias(item.symbol);
                if self.entry(item.symbol).address != address {
                    moved.insert(item.symbol);
                }
                self.bind(item.symbol, address);
            }
        }

        let is_stale = |item: &&&ProgramItem<'_>| match Compiled::of(item) {
            Compiled::Variable(data) => {
                !moved.is_empty() && data.symbols.iter().any(|symbol| moved.contains(symbol))
            }
            _ => false,
        };
        let mut frames = Frames::new(self.machine, gimli::DW_EH_PE_absptr);
        for item in changed.iter().chain(defined.iter().filter(is_stale)) {
            self.fill(item, &mut frames)?;
        }
        self.memory.seal()?;
        self.register(&frames)?;
        for item in changed {
            let entry = &self.entries[&item.symbol];
            if let (Compiled::Function(_), Some(jump)) = (Compiled::of(item), entry.jump) {
                jump.target.set(entry.home);
            }
        }
        for item in changed {
            if let Compiled::Indirect(resolver) = Compiled::of(item) {
                // SAFETY: the caller vouches for the program, and this is a resolver's signature.
                let resolve: extern "C" fn() -> usize =
                    unsafe { std::mem::transmute(self.entry(*resolver).address) };
                self.jump(item.symbol)?.target.set(resolve());
            }
        }
        Ok(())
    }

    fn place_function(&mut self, item: &ProgramItem<'_>, function: &Function) -> io::Result<()> {
        let stated = item.declaration.operator.align.map_or(1, |align| align.bytes() as usize);
        let size = function.code.bytes.len();
        let home = self.memory.code(size, stated.max(function.code.align as usize))?;
        let address = match self.binding {
            Binding::Final => home,
            Binding::Replaceable => self.jump(item.symbol)?.address,
        };
        self.bind(item.symbol, address);
        let entry = self.entry(item.symbol);
        entry.home = home;
        // A variable of the same name must never be written there.
        entry.room = 0;
        Ok(())
    }

    fn place_variable(&mut self, item: &ProgramItem<'_>, data: &Data) -> io::Result<()> {
        let layout = Layout::from_size_align(data.size.max(1) as usize, data.align as usize)
            .map_err(io::Error::other)?;
        let Entry { mut home, room, .. } = *self.entry(item.symbol);
        if room < layout.size() || !home.is_multiple_of(layout.align()) {
            home = self.memory.data(layout.size(), layout.align())?;
            let entry = self.entry(item.symbol);
            entry.home = home;
            entry.room = layout.size();
        } else {
            // SAFETY: the variable has had this room before.
            unsafe { memory::write(home, &[], room) };
        }
        if item.declaration.operator.attributes.has(key::THREAD_LOCAL) {
            home = ThreadLocal::register(Origin::Template { address: home, layout });
        }
        self.bind(item.symbol, home);
        Ok(())
    }

    fn resolve_alias(&self, mut symbol: Symbol) -> usize {
        let mut distance = 0;
        // The verifier refuses a cycle of aliases.
        while let Some(&Compiled::Alias { target, offset }) = self.entries[&symbol].compiled() {
            symbol = target;
            distance += offset as isize;
        }
        self.entries[&symbol].address.wrapping_add_signed(distance)
    }

    /// Writes the code or data of an item that has its place.
    fn fill(&mut self, item: &ProgramItem<'_>, frames: &mut Frames) -> io::Result<()> {
        let home = self.entry(item.symbol).home;
        let function = match Compiled::of(item) {
            Compiled::Function(function) => function,
            Compiled::Variable(data) => {
                // SAFETY: the variable has been given this room.
                return unsafe { self.write(home, &data.bytes, &data.relocations, &data.symbols) };
            }
            _ => return Ok(()),
        };
        let code = &function.code;
        // SAFETY: the function has just been given this room.
        unsafe { self.write(home, &code.bytes, &code.relocations, &function.symbols) }?;
        let mut addresses = None;
        if let Some(handlers) = &code.handlers {
            let table = self.memory.data(handlers.table.len(), 4)?;
            // SAFETY: the room has just been taken.
            unsafe {
                self.write(table, &handlers.table, &handlers.relocations, &function.symbols)
            }?;
            let personality = self.slot(function.symbols[handlers.personality as usize])?.address();
            addresses = Some(HandlerAddresses {
                personality: Address::Constant(personality as u64),
                table: Address::Constant(table as u64),
            });
        }
        frames.add(code, Address::Constant(home as u64), addresses);
        Ok(())
    }

    /// Tells the unwinder of the new functions.
    fn register(&mut self, frames: &Frames) -> io::Result<()> {
        let table = frames.write(EndianVec::new(gimli::LittleEndian)).into_vec();
        // A length of zero ends the table.
        let size = table.len() + 4;
        let address = self.memory.data(size, 8)?;
        // SAFETY: the room has just been taken, and the table stays there for good.
        unsafe {
            memory::write(address, &table, size);
            host::__register_frame(address);
        }
        Ok(())
    }
}
