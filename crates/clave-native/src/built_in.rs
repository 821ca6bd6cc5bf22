//! Objects from the built-in code generator, and from LLVM for what that has refused.

use std::sync::Arc;

use clave_cranelift::{Cranelift, Machine, ObjectOptions, write_object};
use clave_db::{Build, Cancelled, Fallback, Machined, Refusal, Snapshot};
use clave_ir::{Diagnostic, Target};

use crate::{
    Backend, CodeGenerator, CodeOptions, Compiled, Cut, Form, Request, Toolchain, generator,
};

/// What a database needs in its options, so that its modules can be built with Cranelift.
pub fn code_generator() -> Arc<dyn clave_ir::machine::CodeGenerator> {
    Arc::new(Cranelift::ForObjects)
}

/// What Cranelift could not do for a module.
#[derive(Clone, Copy)]
pub struct Limits<'a> {
    /// What LLVM compiles in its place.
    pub refusals: &'a [Refusal],
    /// Whether the module has debug information, of which the variables are lost.
    pub drops_variables: bool,
}

impl Backend {
    /// Builds the modules of `snapshot` with the code generator that `request` names.
    ///
    /// `write` makes the output of each module. It gets the last step, which makes the objects.
    pub fn build<T: Send>(
        &self,
        snapshot: &Snapshot,
        request: &Request<'_>,
        write: impl Fn(&dyn Fn() -> Result<Compiled, Diagnostic>, Limits<'_>) -> Result<T, Diagnostic>
        + Sync,
    ) -> Result<Build<T>, Cancelled> {
        let mut refusals = Vec::new();
        if request.options.generator == CodeGenerator::Cranelift {
            let Some(construct) = request.options.beyond_cranelift(None) else {
                return snapshot.compile_with(request.fallback(), |machined| {
                    let drops_variables =
                        machined.program.items.iter().any(|item| item.lines.is_some());
                    write(
                        &|| self.finish(machined, request),
                        Limits { refusals: &machined.refusals, drops_variables },
                    )
                });
            };
            refusals.push(Refusal { item: None, construct });
        }
        let limits = Limits { refusals: &refusals, drops_variables: false };
        snapshot.build_with(|assembly| write(&|| self.compile(assembly, request), limits))
    }

    /// Writes the object of what Cranelift has compiled, and has LLVM compile the rest.
    fn finish(
        &self,
        machined: &Machined<'_>,
        request: &Request<'_>,
    ) -> Result<Compiled, Diagnostic> {
        let program = &machined.program;
        let mut compiled = match machined.rest {
            Some(rest) => self.compile(rest, request)?,
            None => Compiled {
                target: program.target,
                objects: Vec::new(),
                promoted: Vec::new(),
                compiled: 0,
                warnings: Vec::new(),
            },
        };
        if machined.rest.is_none() || !program.items.is_empty() {
            let CodeOptions { function_sections, data_sections, .. } = *request.options;
            let object = write_object(
                program,
                ObjectOptions { replaceable: request.isolated, function_sections, data_sections },
                &self.debug_units,
            )?;
            compiled.objects.insert(0, object.into());
        }
        compiled.promoted.extend(&machined.promoted);
        Ok(compiled)
    }
}

impl Request<'_> {
    /// What becomes of the items that Cranelift refuses.
    fn fallback(&self) -> Fallback {
        if !self.toolchain.has_llvm() {
            return Fallback::Refuse(
                "install LLVM 22 or later (on Debian, `apt install llvm-22`), or name its llc with --llc",
            );
        }
        if self.cut == Cut::Never { Fallback::Module } else { Fallback::Items }
    }
}

impl Toolchain {
    /// Whether any code generator of LLVM's is installed. It may still be too old.
    pub fn has_llvm(&self) -> bool {
        generator::candidates(self).next().is_some()
    }
}

impl CodeOptions {
    /// What these settings or `target` ask for that only LLVM can do, if anything.
    ///
    /// A processor and its features only allow more instructions, so they need no LLVM.
    pub fn beyond_cranelift(&self, target: Option<Target>) -> Option<String> {
        if let Some(target) = target
            && Machine::of(target).is_none()
        {
            return Some(format!("the target `{target}`"));
        }
        if self.form == Form::Assembly {
            return Some("an output of assembly text".to_owned());
        }
        if self.split_dwarf.is_some() {
            return Some("split debug information".to_owned());
        }
        if let Some(model) = self.code_model.as_ref().filter(|&model| model != "small") {
            return Some(format!("the code model `{model}`"));
        }
        let disabled = self.features.iter().filter(|feature| feature.starts_with('-'));
        disabled.chain(&self.flags).next().map(|flag| format!("`{flag}`"))
    }
}
