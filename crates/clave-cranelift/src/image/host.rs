//! What this process gives to loaded code: its symbols, libraries and thread-local storage.

use std::alloc::Layout;
use std::cell::RefCell;
use std::ffi::{OsStr, c_int, c_void};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicUsize, Ordering};

use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_NOW};
use rustc_hash::FxHashMap;

use crate::translate::THREAD_LOCAL_ADDRESS;

/// The libraries that a C or C++ compiler links by itself. Each is loaded when a symbol is missing.
const USUAL_LIBRARIES: [&str; 3] = ["libm.so.6", "libgcc_s.so.1", "libstdc++.so.6"];

unsafe extern "C" {
    // The C library has these only for static linking, so this program's copies serve.
    pub(super) fn atexit(function: extern "C" fn()) -> c_int;
    fn at_quick_exit(function: extern "C" fn()) -> c_int;
    fn pthread_atfork(prepare: *const c_void, parent: *const c_void, child: *const c_void)
    -> c_int;
    static __dso_handle: c_void;

    pub(super) fn __register_frame(table: usize);
}

/// Finds the symbols that a program does not define.
pub(super) struct Host {
    defined: FxHashMap<Vec<u8>, usize>,
    /// Those that have been asked for, and then the process itself. None is ever closed.
    libraries: Vec<&'static Library>,
    usual_libraries: std::array::IntoIter<&'static str, 3>,
    has_named_libraries: bool,
}

impl Host {
    pub fn new() -> Self {
        let own: [(&str, *const c_void); 5] = [
            ("atexit", atexit as _),
            ("at_quick_exit", at_quick_exit as _),
            ("pthread_atfork", pthread_atfork as _),
            ("__dso_handle", &raw const __dso_handle),
            (THREAD_LOCAL_ADDRESS, thread_local_address as _),
        ];
        Self {
            defined: own
                .iter()
                .map(|&(name, address)| (name.into(), address.expose_provenance()))
                .collect(),
            libraries: vec![Box::leak(Box::new(Library::this()))],
            usual_libraries: USUAL_LIBRARIES.into_iter(),
            has_named_libraries: false,
        }
    }

    pub fn define(&mut self, name: &[u8], address: usize) {
        self.defined.insert(name.to_vec(), address);
    }

    /// Whether `name` comes from no library.
    pub fn defines(&self, name: &[u8]) -> bool {
        self.defined.contains_key(name)
    }

    /// Whether any library has been [asked for](Self::load).
    pub fn has_named_libraries(&self) -> bool {
        self.has_named_libraries
    }

    /// # Safety
    ///
    /// The library's initializers run.
    pub unsafe fn load(&mut self, path: &OsStr) -> Result<(), libloading::Error> {
        // SAFETY: the caller vouches for the library.
        unsafe { self.open(path) }?;
        self.has_named_libraries = true;
        Ok(())
    }

    unsafe fn open(&mut self, path: &OsStr) -> Result<(), libloading::Error> {
        // SAFETY: the caller vouches for the library.
        let library = unsafe { Library::open(Some(path), RTLD_NOW | RTLD_GLOBAL) }?;
        self.libraries.insert(self.libraries.len() - 1, Box::leak(Box::new(library)));
        Ok(())
    }

    pub fn find(&mut self, name: &[u8]) -> Option<usize> {
        if let Some(&address) = self.defined.get(name) {
            return Some(address);
        }
        loop {
            if let Some(address) = self.libraries.iter().find_map(|library| look_up(library, name))
            {
                return Some(address);
            }
            let next = self.usual_libraries.next()?;
            // SAFETY: these are the system's own libraries. One that is absent only helps nothing.
            _ = unsafe { self.open(next.as_ref()) };
        }
    }
}

fn look_up(library: &Library, name: &[u8]) -> Option<usize> {
    // SAFETY: the symbol is only taken as an address.
    let symbol = unsafe { library.get::<*const c_void>(name) }.ok()?;
    Some(symbol.into_raw().expose_provenance())
}

/// What the symbol of a thread-local variable stands for in loaded code.
pub(super) struct ThreadLocal {
    number: usize,
    origin: Origin,
}

/// Where a thread gets its copy of a variable.
pub(super) enum Origin {
    /// It copies these bytes.
    Template { address: usize, layout: Layout },
    /// A library has one under this name.
    Library(Vec<u8>),
}

impl ThreadLocal {
    /// The address that loaded code knows a new variable by.
    pub fn register(origin: Origin) -> usize {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let variable = Self { number: COUNT.fetch_add(1, Ordering::Relaxed), origin };
        Box::into_raw(Box::new(variable)).expose_provenance()
    }

    fn instantiate(&self) -> usize {
        match self.origin {
            Origin::Library(ref name) => look_up(&Library::this(), name).unwrap_or(0),
            // SAFETY: the layout is not empty, and the template has its size and is never freed.
            Origin::Template { address, layout } => unsafe {
                let copy = std::alloc::alloc(layout);
                if copy.is_null() {
                    std::alloc::handle_alloc_error(layout);
                }
                copy.copy_from_nonoverlapping(
                    std::ptr::with_exposed_provenance(address),
                    layout.size(),
                );
                copy.expose_provenance()
            },
        }
    }
}

extern "C" fn thread_local_address(variable: &ThreadLocal) -> usize {
    thread_local! {
        /// The copies outlive the thread, since its destructors may use them until the very end.
        static COPIES: ManuallyDrop<RefCell<Vec<usize>>> = const { ManuallyDrop::new(RefCell::new(Vec::new())) };
    }
    COPIES.with(|copies| {
        let mut copies = copies.borrow_mut();
        if copies.len() <= variable.number {
            copies.resize(variable.number + 1, 0);
        }
        if copies[variable.number] == 0 {
            copies[variable.number] = variable.instantiate();
        }
        copies[variable.number]
    })
}
