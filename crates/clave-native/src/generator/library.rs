//! LLVM's shared library, loaded at run time.
//!
//! Its C interface cannot ask for `.init_array` or for a section per function. So the target
//! machine comes from the two C++ functions with which LLVM's own tools make one from their flags,
//! and a unit gets the code that `llc` gives it with those flags.
#![expect(unsafe_code, reason = "it calls a foreign library")]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::mem::MaybeUninit;
use std::path::Path;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, Ordering};

use super::worker::{Order, Outcome};
use crate::Form;

/// Any of LLVM's objects.
type Handle = *mut c_void;

/// `llvm::StringRef`.
#[repr(C)]
struct StringRef(*const c_char, usize);

/// Room for an `llvm::Expected` that holds a pointer. C++ returns that through a hidden pointer, as
/// C does a struct of this size.
#[repr(C)]
struct Expected {
    value: Handle,
    /// The lowest bit says that the value is an error.
    state: u8,
    padding: MaybeUninit<[u64; 3]>,
}

macro_rules! functions {
    ($($field:ident = $symbol:literal: fn($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        /// A loaded library. It is never unloaded.
        pub(super) struct Library {
            $($field: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
        }

        impl Library {
            /// # Safety
            ///
            /// `library` is LLVM's, and stays loaded.
            unsafe fn bind(library: &libloading::Library) -> Result<Self, String> {
                // SAFETY: each signature is the one in LLVM's headers.
                unsafe {
                    Ok(Self {
                        $($field: *library.get($symbol).map_err(|_| format!("it lacks `{}`", $symbol))?,)*
                    })
                }
            }
        }
    };
}

functions! {
    register_flags = "_ZN4llvm7codegen20RegisterCodeGenFlagsC1Ev": fn(*mut u8);
    create_machine = "_ZN4llvm7codegen28createTargetMachineForTripleENS_9StringRefENS_15CodeGenOptLevelE":
        fn(StringRef, c_int) -> Expected;
    parse_flags = "LLVMParseCommandLineOptions": fn(c_int, *const *const c_char, *const c_char);
    on_fatal_error = "LLVMInstallFatalErrorHandler": fn(extern "C" fn(*const c_char));
    create_context = "LLVMContextCreate": fn() -> Handle;
    dispose_context = "LLVMContextDispose": fn(Handle);
    discard_names = "LLVMContextSetDiscardValueNames": fn(Handle, c_int);
    on_diagnostic = "LLVMContextSetDiagnosticHandler": fn(Handle, extern "C" fn(Handle, Handle), Handle);
    severity = "LLVMGetDiagInfoSeverity": fn(Handle) -> c_int;
    description = "LLVMGetDiagInfoDescription": fn(Handle) -> *mut c_char;
    dispose_message = "LLVMDisposeMessage": fn(*mut c_char);
    create_buffer = "LLVMCreateMemoryBufferWithMemoryRangeCopy": fn(*const u8, usize, *const c_char) -> Handle;
    buffer_start = "LLVMGetBufferStart": fn(Handle) -> *const u8;
    buffer_size = "LLVMGetBufferSize": fn(Handle) -> usize;
    dispose_buffer = "LLVMDisposeMemoryBuffer": fn(Handle);
    parse = "LLVMParseIRInContext": fn(Handle, Handle, *mut Handle, *mut *mut c_char) -> c_int;
    verify = "LLVMVerifyModule": fn(Handle, c_int, *mut *mut c_char) -> c_int;
    triple = "LLVMGetTarget": fn(Handle) -> *const c_char;
    module_flag = "LLVMGetModuleFlag": fn(Handle, *const u8, usize) -> Handle;
    set_triple = "LLVMSetTarget": fn(Handle, *const c_char);
    host_triple = "LLVMGetDefaultTargetTriple": fn() -> *mut c_char;
    create_layout = "LLVMCreateTargetDataLayout": fn(Handle) -> Handle;
    set_layout = "LLVMSetModuleDataLayout": fn(Handle, Handle);
    dispose_layout = "LLVMDisposeTargetData": fn(Handle);
    set_verbose = "LLVMSetTargetMachineAsmVerbosity": fn(Handle, c_int);
    dispose_machine = "LLVMDisposeTargetMachine": fn(Handle);
    create_pass_options = "LLVMCreatePassBuilderOptions": fn() -> Handle;
    dispose_pass_options = "LLVMDisposePassBuilderOptions": fn(Handle);
    run_passes = "LLVMRunPasses": fn(Handle, *const c_char, Handle, Handle) -> Handle;
    error_message = "LLVMGetErrorMessage": fn(Handle) -> *mut c_char;
    emit = "LLVMTargetMachineEmitToMemoryBuffer": fn(Handle, Handle, c_int, *mut *mut c_char, *mut Handle) -> c_int;
}

/// LLVM's back ends. A library may have any of them.
#[rustfmt::skip]
const TARGETS: [&str; 22] = [
    "AArch64", "AMDGPU", "ARM", "AVR", "BPF", "CSKY", "Hexagon", "Lanai", "LoongArch", "M68k", "MSP430",
    "Mips", "NVPTX", "PowerPC", "RISCV", "Sparc", "SystemZ", "VE", "WebAssembly", "X86", "XCore", "Xtensa",
];
const TARGET_PARTS: [&str; 5] = ["TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"];

const RETURN_STATUS: c_int = 2;
const SEVERITY_ERROR: c_int = 0;
const SEVERITY_WARNING: c_int = 1;

/// Whether LLVM has reported an error. It goes on after most, and the worker is not used again.
static HAS_FAILED: AtomicBool = AtomicBool::new(false);

/// One of LLVM's objects, with the function that frees it.
struct Owned(Handle, unsafe extern "C" fn(Handle));

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and each is paired with the function for its type.
        unsafe { self.1(self.0) }
    }
}

impl Library {
    /// Loads the library, and sets `llc`'s `flags` for the whole process.
    pub(super) fn load(path: &Path, flags: &[String]) -> Result<Self, String> {
        let flags = ["clave"].into_iter().chain(flags.iter().map(String::as_str)).map(CString::new);
        let flags = flags.collect::<Result<Vec<_>, _>>().map_err(|cause| cause.to_string())?;
        let pointers: Vec<_> = flags.leak().iter().map(|flag| flag.as_ptr()).collect();
        // SAFETY: the file is the library of one of the user's LLVMs. It and the flags are leaked,
        // so they outlive all uses. The object that registers the flags has no fields.
        unsafe {
            let file = libloading::Library::new(path).map_err(|cause| cause.to_string())?;
            let file = &*Box::leak(Box::new(file));
            let library = Self::bind(file)?;
            for target in TARGETS {
                for part in TARGET_PARTS {
                    let name = format!("LLVMInitialize{target}{part}");
                    if let Ok(initialize) = file.get::<unsafe extern "C" fn()>(name.as_str()) {
                        initialize();
                    }
                }
            }
            (library.register_flags)(&mut 0);
            (library.parse_flags)(pointers.len() as c_int, pointers.as_ptr(), c"".as_ptr());
            (library.on_fatal_error)(fatal_error);
            Ok(library)
        }
    }

    /// The code for a unit. Each gets a context and a target machine of its own, so that nothing of
    /// the units before it can show in its code.
    pub(super) fn compile(&self, order: &Order, unit: &[u8]) -> Result<Vec<u8>, Outcome> {
        // SAFETY: every handle comes from the call that makes its type, and is used while it lives.
        // The context owns the module. `self` outlives the context, whose handler gets it.
        unsafe {
            let context = Owned((self.create_context)(), self.dispose_context);
            (self.on_diagnostic)(context.0, diagnostic, std::ptr::from_ref(self).cast_mut().cast());
            let module = self.read(&context, unit)?;
            let machine = self.machine_for(module, order.level)?;
            let mut message = null_mut();
            self.check((self.verify)(module, RETURN_STATUS, &mut message), message)?;
            if !order.passes.is_empty() {
                let passes = CString::new(order.passes.as_str()).map_err(|_| Outcome::Failed)?;
                let options = Owned((self.create_pass_options)(), self.dispose_pass_options);
                let error = (self.run_passes)(module, passes.as_ptr(), machine.0, options.0);
                if !error.is_null() {
                    return Err(Outcome::Unsuitable(text((self.error_message)(error))));
                }
            }
            let is_object = c_int::from(order.form == Form::Object);
            (self.set_verbose)(machine.0, 1 - is_object);
            let mut message = null_mut();
            let mut code = null_mut();
            self.check(
                (self.emit)(machine.0, module, is_object, &mut message, &mut code),
                message,
            )?;
            let code = Owned(code, self.dispose_buffer);
            if HAS_FAILED.load(Ordering::Relaxed) {
                return Err(Outcome::Failed);
            }
            Ok(std::slice::from_raw_parts((self.buffer_start)(code.0), (self.buffer_size)(code.0))
                .to_vec())
        }
    }

    /// # Safety
    ///
    /// `context` is a context.
    unsafe fn read(&self, context: &Owned, unit: &[u8]) -> Result<Handle, Outcome> {
        let mut module = null_mut();
        let mut message = null_mut();
        // SAFETY: the buffer is a copy, and the parser frees it.
        unsafe {
            (self.discard_names)(context.0, c_int::from(unit.starts_with(b"BC")));
            let buffer = (self.create_buffer)(unit.as_ptr(), unit.len(), c"<stdin>".as_ptr());
            self.check((self.parse)(context.0, buffer, &mut module, &mut message), message)?;
        }
        Ok(module)
    }

    /// The target machine for `module`, which gets its triple and layout.
    ///
    /// # Safety
    ///
    /// `module` is a module.
    unsafe fn machine_for(&self, module: Handle, level: u8) -> Result<Owned, Outcome> {
        // SAFETY: the module keeps its triple alive, and `Expected` has the layout that is read.
        unsafe {
            // Only LLVM's own programs can give a target machine these.
            for flag in ["Code Model", "Large Data Threshold"] {
                if !(self.module_flag)(module, flag.as_ptr(), flag.len()).is_null() {
                    return Err(Outcome::Unsuitable(format!("it cannot apply the flag `{flag}`")));
                }
            }
            if CStr::from_ptr((self.triple)(module)).is_empty() {
                let host = (self.host_triple)();
                (self.set_triple)(module, host);
                (self.dispose_message)(host);
            }
            let triple = CStr::from_ptr((self.triple)(module));
            let made = (self.create_machine)(
                StringRef(triple.as_ptr(), triple.count_bytes()),
                level.into(),
            );
            if made.state & 1 != 0 {
                let reason = format!("it has no back end for `{}`", triple.to_string_lossy());
                return Err(Outcome::Unsuitable(reason));
            }
            let layout = Owned((self.create_layout)(made.value), self.dispose_layout);
            (self.set_layout)(module, layout.0);
            Ok(Owned(made.value, self.dispose_machine))
        }
    }

    /// Prints the `message` of a call that has `failed`, and frees it in any case.
    ///
    /// # Safety
    ///
    /// `message` is null, or one of LLVM's that nothing else frees.
    unsafe fn check(&self, failed: c_int, message: *mut c_char) -> Result<(), Outcome> {
        // SAFETY: a call that fails sets the message, and freeing a null one does nothing.
        unsafe {
            if failed != 0 {
                eprintln!("{}", text(message));
            }
            (self.dispose_message)(message);
        }
        if failed == 0 { Ok(()) } else { Err(Outcome::Failed) }
    }
}

/// # Safety
///
/// `message` is a C string.
unsafe fn text(message: *const c_char) -> String {
    // SAFETY: the caller says so.
    unsafe { CStr::from_ptr(message) }.to_string_lossy().into_owned()
}

extern "C" fn diagnostic(information: Handle, library: Handle) {
    // SAFETY: LLVM passes a live diagnostic, and the pointer that `compile` gave it.
    unsafe {
        let library = &*library.cast::<Library>();
        let severity = (library.severity)(information);
        if severity == SEVERITY_ERROR || severity == SEVERITY_WARNING {
            HAS_FAILED.fetch_or(severity == SEVERITY_ERROR, Ordering::Relaxed);
            let description = (library.description)(information);
            eprintln!("{}", text(description));
            (library.dispose_message)(description);
        }
    }
}

extern "C" fn fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a C string.
    eprintln!("{}", unsafe { text(reason) });
    std::process::exit(1);
}
