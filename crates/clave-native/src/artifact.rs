//! Makes one file of the code of a module's units.

use std::path::{Path, PathBuf};
use std::process::Command;

use bytes::Bytes;
use clave_ir::{Diagnostic, ObjectFormat, Target};

use crate::process::{run, tool_error};
use crate::{Compiled, Cut, Form, Scratch, Toolchain, archive};

/// A kind of native output.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Artifact {
    /// Assembly text.
    Assembly,
    /// An object file.
    Object,
    /// A static library.
    Static,
    /// A shared library.
    Shared,
    /// A program, or for WebAssembly a module.
    Executable,
}

impl Artifact {
    /// Whether the linker makes it.
    pub fn is_linked(self) -> bool {
        matches!(self, Self::Shared | Self::Executable)
    }

    /// What the code generator writes for it.
    pub fn form(self) -> Form {
        if self == Self::Assembly { Form::Assembly } else { Form::Object }
    }
}

/// What makes an [`Artifact`] of compiled units.
#[derive(Clone, Debug)]
pub struct Packager {
    /// What to make.
    pub artifact: Artifact,
    /// Where to find the tools.
    pub toolchain: Toolchain,
    /// The C compiler driver that links. By default it is found on `PATH`.
    pub linker: Option<PathBuf>,
    /// What the linker gets after the objects.
    pub linker_arguments: Vec<String>,
}

/// A finished [`Artifact`].
pub struct Packaged {
    /// Its contents.
    pub bytes: Bytes,
    /// What the linker has printed although it succeeded.
    pub warning: Option<Diagnostic>,
}

impl Packager {
    /// Whether it can take a module in several units.
    pub fn cut(&self) -> Cut {
        match self.artifact {
            Artifact::Shared | Artifact::Executable => Cut::ForLinker,
            Artifact::Object | Artifact::Static if self.merging_tools().is_some() => Cut::ForObject,
            Artifact::Object | Artifact::Static | Artifact::Assembly => Cut::Never,
        }
    }

    /// Makes the artifact of units that were cut as [`cut`](Self::cut) allows.
    pub fn package(&self, compiled: &Compiled) -> Result<Packaged, Diagnostic> {
        let format = compiled.target.object_format();
        let bytes = match (self.artifact, format) {
            (Artifact::Assembly | Artifact::Object, _) => self.object(compiled)?,
            (Artifact::Static, ObjectFormat::Elf | ObjectFormat::Coff) => {
                archive::write(&[(b"module.o", &self.object(compiled)?)])?.into()
            }
            (Artifact::Static, _) | (Artifact::Shared, ObjectFormat::Wasm) => {
                let message =
                    format!("clave cannot write such a library for `{}`", compiled.target);
                let help = "write an object, and give that to the target's own tools";
                return Err(Diagnostic::error("clave::unsupported", message).help(help));
            }
            (Artifact::Executable, ObjectFormat::Wasm) => return self.web_assembly(compiled),
            (Artifact::Shared | Artifact::Executable, _) => return self.program(compiled),
        };
        Ok(Packaged { bytes, warning: None })
    }

    /// One object, in which the symbols that were promoted to cross units are local again.
    fn object(&self, compiled: &Compiled) -> Result<Bytes, Diagnostic> {
        if let [only] = &compiled.objects[..] {
            return Ok(only.clone());
        }
        let (linker, objcopy) = self.merging_tools().ok_or_else(|| missing("ld.lld"))?;
        let scratch = Scratch::new()?;
        let objects = scratch.write_objects(&compiled.objects)?;
        let merged = scratch.produce(Command::new(linker).arg("-r").args(objects))?.output;
        let names: Vec<_> = compiled.promoted.iter().map(|name| name.bytes()).collect();
        let list = scratch.write("promoted", &names.join(&b'\n'))?;
        let mut objcopy = Command::new(objcopy);
        objcopy.arg("--localize-symbols").arg(list).args(["-", "-"]);
        Ok(run(&mut objcopy, &merged)?.output.into())
    }

    fn merging_tools(&self) -> Option<(PathBuf, PathBuf)> {
        Some((self.toolchain.program("ld.lld")?, self.toolchain.program("llvm-objcopy")?))
    }

    /// A program or a shared library, linked by the C compiler driver with the fastest linker that
    /// is there.
    fn program(&self, compiled: &Compiled) -> Result<Packaged, Diagnostic> {
        let target = compiled.target;
        let mut driver = Command::new(self.driver()?);
        if self.artifact == Artifact::Shared {
            driver.arg("-shared");
        }
        let is_chosen = self.linker_arguments.iter().any(|word| word.starts_with("-fuse-ld="));
        if target.object_format() == ObjectFormat::Elf && !is_chosen {
            let lld = self.toolchain.program("ld.lld").filter(|lld| lld.ends_with("ld.lld"));
            if let Some(folder) = lld.as_deref().and_then(Path::parent) {
                driver.arg("-fuse-ld=lld").arg("-B").arg(folder);
            } else if self.toolchain.installed("mold").next().is_some() {
                driver.arg("-fuse-ld=mold");
            }
        }
        let linked = self.link(driver, compiled);
        if self.linker.is_some() || target.architecture() == Target::host().architecture() {
            return linked;
        }
        linked.map_err(|mut error| {
            let said = error.help.take().unwrap_or_default();
            error.help(format!("name a C compiler for `{target}` with --linker\n{said}"))
        })
    }

    fn driver(&self) -> Result<PathBuf, Diagnostic> {
        let mut found =
            ["cc", "clang", "gcc"].into_iter().flat_map(|name| self.toolchain.installed(name));
        let help = "install a C compiler (on Debian, `apt install gcc`), or name one with --linker";
        self.linker.clone().or_else(|| found.next()).ok_or_else(|| missing("cc").help(help))
    }

    /// A WebAssembly module that exports the public symbols, and imports the undefined ones from
    /// `env`.
    fn web_assembly(&self, compiled: &Compiled) -> Result<Packaged, Diagnostic> {
        let mut linker =
            Command::new(self.toolchain.program("wasm-ld").ok_or_else(|| missing("wasm-ld"))?);
        linker.args(["--no-entry", "--export-dynamic", "--allow-undefined"]);
        self.link(linker, compiled)
    }

    fn link(&self, mut linker: Command, compiled: &Compiled) -> Result<Packaged, Diagnostic> {
        let scratch = Scratch::new()?;
        linker.args(scratch.write_objects(&compiled.objects)?).args(&self.linker_arguments);
        let printed = scratch.produce(&mut linker)?;
        let mut packaged = Packaged { bytes: printed.output.into(), warning: None };
        if !printed.remarks.is_empty() {
            let message = format!("`{}` says", linker.get_program().display());
            packaged.warning =
                Some(Diagnostic::warning("clave::tool", message).help(printed.remarks));
        }
        Ok(packaged)
    }
}

fn missing(name: &str) -> Diagnostic {
    tool_error(format!("this output needs `{name}`, which is not on PATH"))
        .help("install LLVM's linker (on Debian, `apt install lld-22`)")
}
