//! Runs the sources of a database in this process, and keeps up with their edits.

#![expect(unsafe_code, reason = "running compiled code is foreign by nature")]

use std::ffi::{OsStr, c_void};
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

pub use clave_cranelift::{Binding, allocation_functions};
use clave_cranelift::{Cranelift, Image};
use clave_db::{Build, Database, Delivery, Encoding, Fallback, Language, Options, Report};
use clave_ir::machine::Program;
use clave_ir::{Diagnostic, Name, Type, TypeKind};
use rustc_hash::FxHashMap;

/// A compiler whose code runs in this process. It needs no LLVM and no linker.
///
/// All sources make one module. After an edit, only the functions that it has changed are compiled
/// again, and the pointers that were handed out lead to the new code. Loaded code is never freed.
/// A public function that a program has built is never inlined, so that replacing it costs the same
/// in a module of any size.
///
/// ```
/// use clave_db::Options;
/// use clave_native::Jit;
///
/// extern "C" fn offset() -> i32 {
///     2
/// }
/// let source = |factor: i32| {
///     format!("declare i32 @offset()\n\
///              define i32 @scale(i32 %x) {{\n  %y = mul i32 %x, {factor}\n\
///                %z = call i32 @offset()\n  %sum = add i32 %y, %z\n  ret i32 %sum\n}}")
/// };
/// let mut jit = Jit::new(Options::default())?;
/// jit.define("offset", offset as _);
///
/// jit.database().set_source("scale.ll", source(10));
/// // SAFETY: the source is ours, and this is the function's signature.
/// let scale: extern "C" fn(i32) -> i32 = unsafe { jit.function("scale") }?;
/// assert_eq!(scale(4), 42);
///
/// jit.database().set_source("scale.ll", source(100));
/// // SAFETY: as above.
/// unsafe { jit.update() }?;
/// assert_eq!(scale(4), 402);
/// # Ok::<(), clave_native::JitError>(())
/// ```
pub struct Jit {
    database: Database,
    image: Image,
    signatures: FxHashMap<Name, Type>,
    /// Whether the database may have changed since the last update.
    is_stale: bool,
}

/// Why a [`Jit`] has no code to give. The code that it had stays as it was.
#[derive(Debug)]
pub struct JitError {
    /// The errors, and any warnings.
    pub reports: Vec<Report>,
}

impl Jit {
    /// A compiler with no sources. It sets the options about outputs and linking itself.
    pub fn new(options: Options) -> Result<Self, JitError> {
        Self::with_binding(options, Binding::Replaceable)
    }

    /// The same. With [`Binding::Final`], calls are a little faster and no edit can follow.
    pub fn with_binding(options: Options, binding: Binding) -> Result<Self, JitError> {
        let options = Options {
            emit: Some(Language::Llvm),
            encoding: Some(Encoding::Text),
            link: true,
            replaces_functions: binding == Binding::Replaceable,
            code_generator: Some(Arc::new(Cranelift::ForThisProcess)),
            ..options
        };
        Ok(Self {
            database: Database::new(options),
            image: Image::new(binding)?,
            signatures: FxHashMap::default(),
            is_stale: true,
        })
    }

    /// The database, in which to set and remove sources.
    pub fn database(&mut self) -> &mut Database {
        self.is_stale = true;
        &mut self.database
    }

    /// Gives the sources a function or a variable of the host, under a name that they declare.
    /// Those of the process and of the C library need no such call.
    pub fn define(&mut self, name: &str, address: *const c_void) {
        self.image.define(name, address);
    }

    /// Gives the sources the symbols of a shared library.
    ///
    /// # Safety
    ///
    /// The library's initializers run.
    pub unsafe fn load_library(&mut self, path: impl AsRef<OsStr>) -> Result<(), JitError> {
        // SAFETY: the caller vouches for the library.
        Ok(unsafe { self.image.load_library(path.as_ref()) }?)
    }

    /// Compiles and loads what has changed. The build tells what that was.
    ///
    /// A variable keeps its value, unless its definition has changed or points at a variable that
    /// has grown.
    ///
    /// # Safety
    ///
    /// New constructors run. No other thread may be using a variable that is defined anew.
    pub unsafe fn update(&mut self) -> Result<Build<()>, JitError> {
        // SAFETY: the caller vouches for the sources.
        unsafe {
            let build = self.load()?;
            self.initialize();
            Ok(build)
        }
    }

    /// The first half of [`update`](Self::update), which runs no constructor.
    ///
    /// # Safety
    ///
    /// The resolvers of indirect functions run. No other thread may be using a variable that is
    /// defined anew.
    pub unsafe fn load(&mut self) -> Result<Build<()>, JitError> {
        let advice = "build a program instead, in which LLVM compiles what Cranelift cannot";
        let state = Mutex::new((&mut self.image, &mut self.signatures));
        let build = self.database.load_with(Fallback::Refuse(advice), |program, delivery| {
            let (image, signatures) = &mut *state.lock().unwrap_or_else(PoisonError::into_inner);
            if delivery == Delivery::Patch {
                // SAFETY: the caller vouches for the sources.
                unsafe { image.amend(program) }?;
            } else {
                // SAFETY: as above.
                unsafe { image.load(program) }?;
                signatures.clear();
            }
            signatures.extend(signatures_of(program));
            Ok(())
        });
        let build = build.map_err(|cancelled| failure(cancelled.to_string()))?;
        if !build.is_ok() {
            return Err(JitError { reports: build.reports });
        }
        self.is_stale = false;
        Ok(build)
    }

    /// The second half of [`update`](Self::update).
    ///
    /// # Safety
    ///
    /// New constructors run.
    pub unsafe fn initialize(&mut self) {
        // SAFETY: the caller vouches for the sources.
        unsafe { self.image.run_hooks() };
    }

    /// The function `name` as a pointer of type `F`, after an [`update`](Self::update) if the
    /// database has been touched.
    ///
    /// # Safety
    ///
    /// That of `update`. Besides, `F` must be an `extern "C" fn` with the function's signature.
    pub unsafe fn function<F: Copy>(&mut self, name: &str) -> Result<F, JitError> {
        const { assert!(size_of::<F>() == size_of::<*const c_void>(), "F must be a function pointer") };
        if self.is_stale {
            // SAFETY: the caller vouches for the sources.
            unsafe { self.update() }?;
        }
        let (Some(_), Some(address)) = (self.signature(name), self.address(name)) else {
            let known = self.signatures.keys().map(|name| name.text());
            return Err(failure(format!("there is no function `@{name}`"))
                .suggest(name, known)
                .into());
        };
        // SAFETY: the caller vouches for the type, which has the size of an address.
        Ok(unsafe { std::mem::transmute_copy(&address) })
    }

    /// The address of a function or a variable, as of the last update.
    pub fn address(&self, name: &str) -> Option<*const c_void> {
        self.image.address(name)
    }

    /// The type of a function, as of the last update.
    pub fn signature(&self, name: &str) -> Option<Type> {
        self.signatures.get(&Name::new(name)).copied()
    }
}

fn signatures_of(program: &Program<'_>) -> FxHashMap<Name, Type> {
    let mut signatures = FxHashMap::default();
    for item in &program.items {
        let ty = item.declaration.operator.subject;
        if item.code.is_some()
            && item.symbol.tag() == 0
            && matches!(ty.kind(), TypeKind::Function { .. })
        {
            signatures.insert(item.name, ty);
        }
    }
    signatures
}

fn failure(message: String) -> Diagnostic {
    Diagnostic::error("clave::load", message)
}

impl From<Diagnostic> for JitError {
    fn from(error: Diagnostic) -> Self {
        Self { reports: vec![Report::unlocated(error)] }
    }
}

impl fmt::Display for JitError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, report) in self.reports.iter().filter(|report| report.is_error()).enumerate() {
            if index > 0 {
                writeln!(formatter)?;
            }
            if let Some(place) = report.excerpts.first() {
                write!(formatter, "{}:{}:{}: ", place.path, place.line(), place.column())?;
            }
            formatter.write_str(&report.message)?;
        }
        Ok(())
    }
}

impl std::error::Error for JitError {}
