//! Joins the objects of a module's units.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use bytes::Bytes;
use clave_ir::{Diagnostic, Name};

use crate::BackendOptions;
use crate::tools::{self, Compiler, Remarks, run};

/// One run of the linker, in a folder of its own.
pub(crate) struct Link<'a> {
    options: &'a BackendOptions,
    compiler: &'a Compiler,
    remarks: &'a Remarks,
    folder: tempfile::TempDir,
    objects: Vec<PathBuf>,
}

impl<'a> Link<'a> {
    pub(crate) fn new(
        options: &'a BackendOptions,
        compiler: &'a Compiler,
        remarks: &'a Remarks,
        objects: &[Bytes],
    ) -> Result<Self, Diagnostic> {
        let folder = tempfile::Builder::new().prefix("clave").tempdir().map_err(scratch_failure)?;
        let write = |(index, object): (usize, &Bytes)| {
            let path = folder.path().join(format!("{index}.o"));
            fs::write(&path, object).map(|()| path).map_err(scratch_failure)
        };
        let objects = objects.iter().enumerate().map(write).collect::<Result<_, _>>()?;
        Ok(Self { options, compiler, remarks, folder, objects })
    }

    /// A program, linked by the C compiler driver with the fastest linker that is there.
    pub(crate) fn executable(&self, triple: Option<&str>) -> Result<Vec<u8>, Diagnostic> {
        let mut driver = Command::new(tools::driver(self.options.linker.as_deref())?);
        let is_chosen =
            self.options.linker_arguments.iter().any(|argument| argument.starts_with("-fuse-ld="));
        if is_elf(triple) && !is_chosen {
            match self.compiler.sibling("ld.lld").ok().filter(|lld| lld.ends_with("ld.lld")) {
                Some(lld) => _ = driver.arg("-fuse-ld=lld").arg("-B").args(lld.parent()),
                None => _ = driver.args(which::which("mold").is_ok().then_some("-fuse-ld=mold")),
            }
        }
        self.finish(driver.args(&self.objects).args(&self.options.linker_arguments)).map_err(
            |mut error| {
                if let (Some(help), Some(triple), None) =
                    (&mut error.help, triple, &self.options.linker)
                    && is_foreign(triple)
                {
                    *help = format!("name a C compiler for `{triple}` with --linker\n{help}");
                }
                error
            },
        )
    }

    /// A WebAssembly module that exports the public symbols, and imports the undefined ones from
    /// `env`.
    pub(crate) fn web_assembly(&self) -> Result<Vec<u8>, Diagnostic> {
        let mut linker = Command::new(self.compiler.sibling("wasm-ld")?);
        linker.args(["--no-entry", "--export-dynamic", "--allow-undefined"]);
        self.finish(linker.args(&self.objects).args(&self.options.linker_arguments))
    }

    /// One ELF object, in which the symbols that were `promoted` to cross units are local again.
    pub(crate) fn object(&self, promoted: &[Name]) -> Result<Vec<u8>, Diagnostic> {
        let merged = self
            .finish(Command::new(self.compiler.sibling("ld.lld")?).arg("-r").args(&self.objects))?;
        let list = self.folder.path().join("promoted");
        fs::write(&list, promoted.iter().map(|name| name.bytes()).collect::<Vec<_>>().join(&b'\n'))
            .map_err(scratch_failure)?;
        run(
            Command::new(self.compiler.sibling("llvm-objcopy")?)
                .arg("--localize-symbols")
                .arg(list)
                .args(["-", "-"]),
            &merged,
        )
    }

    fn finish(&self, linker: &mut Command) -> Result<Vec<u8>, Diagnostic> {
        let output = self.folder.path().join("program");
        self.remarks.run(linker.arg("-o").arg(&output))?;
        fs::read(output).map_err(|cause| {
            Diagnostic::error(
                "clave::tool",
                format!("`{}` wrote no output: {cause}", linker.get_program().display()),
            )
        })
    }
}

/// Whether the target's objects are ELF. With no triple, the target is this machine.
pub(crate) fn is_elf(triple: Option<&str>) -> bool {
    const OTHERS: [&str; 6] = ["apple", "darwin", "windows", "wasm", "uefi", "aix"];
    triple.map_or(cfg!(all(unix, not(target_vendor = "apple"))), |triple| {
        !OTHERS.iter().any(|other| triple.contains(other))
    })
}

/// Whether the target has another processor than this machine.
fn is_foreign(triple: &str) -> bool {
    !triple.replace("arm64", "aarch64").starts_with(std::env::consts::ARCH)
}

fn scratch_failure(cause: std::io::Error) -> Diagnostic {
    Diagnostic::error("clave::file", format!("cannot use the temporary folder: {cause}"))
        .help("TMPDIR chooses another")
}
