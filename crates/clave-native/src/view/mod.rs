//! The linker's view of a program whose inputs are partly bitcode.
//!
//! A C compiler driver says how it would run the linker. From that command, a [`View`] finds the
//! inputs, takes archive members as the linker would, and works out which symbols machine code, a
//! shared library, a script or a flag can reach. That gives a [`Program`] to optimize as a whole.
//! The real linker then gets its objects in place of the bitcode.
//!
//! ```no_run
//! # use clave_native::view::{Program, Rehearsal, View};
//! # fn compile(_: &Program) -> Vec<bytes::Bytes> { Vec::new() }
//! # fn link(arguments: &[String]) -> Result<(), clave_ir::Diagnostic> {
//! let scratch = clave_native::Scratch::new()?;
//! let linker = Rehearsal::of("cc".as_ref(), arguments, &scratch)?.invocations.remove(0);
//! let mut view = View::new(linker, &|_| false)?;
//! let mut objects = compile(view.program());
//! while view.widen(&objects)? {
//!     objects = compile(view.program());
//! }
//! let status = view.command(&objects, &scratch)?.status();
//! # Ok(()) }
//! ```

mod arguments;
mod driver;
mod exports;
mod inputs;
mod resolve;
mod script;
mod symbols;

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::Path;
use std::process::Command;

pub use arguments::replaced_symbols;
use arguments::{Arguments, Meaning};
use bytes::Bytes;
use clave_db::Level;
use clave_ir::Diagnostic;
pub use driver::{Invocation, Rehearsal, expand_response_files};
use exports::Exports;
use inputs::{Input, Kind, Loaded};
pub use inputs::{Member, read_archive, self_contained, thin_members, write_archive};
use resolve::{Place, Resolution, Rules};
use rustc_hash::{FxHashMap, FxHashSet};
use symbols::Role;
use xxhash_rust::xxh3::xxh3_64;

use crate::{CodeOptions, Scratch, archive};

/// A command line longer than this goes into a response file.
const LONGEST_COMMAND: usize = 100_000;

/// The part of a link that is bitcode. Symbols go by their names in the IR.
#[derive(Clone, Default, Debug)]
pub struct Program {
    /// The files in the order of the link, each with a name of its own, such as `libm.a(sin.o)`.
    pub files: Vec<(String, Bytes)>,
    /// The symbols that stay visible. All others can become internal.
    pub exported: BTreeSet<Vec<u8>>,
    /// The symbols to which the linker gives another meaning than their definition.
    pub replaceable: BTreeSet<Vec<u8>>,
    /// The symbols whose definition loses to one in machine code.
    pub overridden: BTreeSet<Vec<u8>>,
}

/// One link.
pub struct View {
    linker: Invocation,
    arguments: Arguments,
    loaded: Loaded,
    exports: Exports,
    /// What the code generator has come to refer to.
    late_roots: BTreeSet<Vec<u8>>,
    outcome: Outcome,
    /// The level that the command line asks of link-time optimization.
    pub level: Level,
    /// The code that it asks for.
    pub code: CodeOptions,
}

/// What follows from resolving the symbols.
#[derive(Default)]
struct Outcome {
    program: Program,
    /// The input in whose place the objects go.
    first_input: Option<usize>,
    /// Hashes of the names that would change the outcome if machine code referred to them.
    unsettled: FxHashSet<u64>,
    /// The names that keep members with constructors in the link, whatever is optimized away.
    forced: Vec<String>,
}

impl View {
    /// Reads the inputs that `linker` names. Where `prefers_embedded` holds for a file, the bitcode
    /// inside its objects takes the place of their machine code.
    ///
    /// It fails with the code `clave::unsupported` for what only the linker's own LTO can do.
    pub fn new(
        mut linker: Invocation,
        prefers_embedded: &dyn Fn(&Path) -> bool,
    ) -> Result<Self, Diagnostic> {
        linker.arguments = expand_response_files(&linker.arguments);
        if linker.arguments.iter().any(|word| word == "-arch" || word.starts_with("-out:")) {
            return Err(unsupported("a linker that is not for ELF"));
        }
        let arguments = Arguments::parse(&linker.arguments);
        let (level, code) = arguments.code()?;
        let loaded = inputs::load(&arguments, prefers_embedded)?;
        let exports = Exports::new(&arguments, &loaded.scripts)?;
        let late_roots = BTreeSet::new();
        let outcome = Outcome::default();
        let mut view =
            Self { linker, arguments, loaded, exports, late_roots, outcome, level, code };
        if view.loaded.inputs.iter().any(Input::has_bitcode) {
            view.outcome = view.resolve()?;
        }
        Ok(view)
    }

    /// The file that the link writes.
    pub fn output(&self) -> &str {
        self.arguments.values(Meaning::Output).last().unwrap_or("a.out")
    }

    /// What there is to optimize and compile. It may have no files.
    pub fn program(&self) -> &Program {
        &self.outcome.program
    }

    /// Takes in the references that `objects` have and their bitcode had not, such as one to
    /// `memcpy`. It says whether that has changed the program, which must then be compiled again.
    pub fn widen(&mut self, objects: &[Bytes]) -> Result<bool, Diagnostic> {
        let known = self.late_roots.len();
        let symbols: Vec<_> =
            objects.iter().flat_map(|object| symbols::of_native(object, false)).collect();
        let is_unsettled = |name: &[u8]| self.outcome.unsettled.contains(&xxh3_64(name));
        let unsettled = symbols.iter().filter(|symbol| is_unsettled(symbol.name));
        let (defined, missing): (Vec<_>, Vec<&symbols::Symbol<'_>>) =
            unsettled.partition(|symbol| symbol.role.is_definition());
        let defined: FxHashSet<_> = defined.iter().map(|symbol| symbol.name).collect();
        for symbol in missing {
            if symbol.role == Role::Reference && !defined.contains(symbol.name) {
                self.late_roots.insert(symbol.name.to_vec());
            }
        }
        if self.late_roots.len() == known {
            return Ok(false);
        }
        let outcome = self.resolve()?;
        let before = std::mem::replace(&mut self.outcome, outcome).program;
        let after = self.program();
        // A program only ever gains files.
        Ok(before.files.len() != after.files.len()
            || before.exported != after.exported
            || before.overridden != after.overridden)
    }

    /// The real link, with `objects` in place of the bitcode. Its inputs are in `scratch`.
    pub fn command(&self, objects: &[Bytes], scratch: &Scratch) -> Result<Command, Diagnostic> {
        let mut replacements = FxHashMap::default();
        for (index, input) in self.loaded.inputs.iter().enumerate() {
            if input.has_bitcode()
                && let Some(words) = &input.words
            {
                replacements.insert(words.start, self.replacement(index, objects, scratch)?);
            }
        }
        let mut words = Vec::new();
        for argument in &self.arguments.0 {
            if let Some(replacement) = replacements.remove(&argument.words.start) {
                words.extend(replacement);
            } else if !argument.is_for_llvm() {
                words.extend_from_slice(&self.linker.arguments[argument.words.clone()]);
            }
        }
        words.extend(self.outcome.forced.iter().map(|name| format!("--undefined={name}")));
        let mut command = self.linker.command();
        if words.iter().map(String::len).sum::<usize>() > LONGEST_COMMAND {
            let file = scratch.write("arguments", driver::response_file(&words).as_bytes())?;
            words = vec![format!("@{}", file.display())];
        }
        command.args(words);
        Ok(command)
    }

    /// The words that stand for an input with bitcode: the objects if it is the first, and an
    /// archive of the machine code that it has.
    fn replacement(
        &self,
        index: usize,
        objects: &[Bytes],
        scratch: &Scratch,
    ) -> Result<Vec<String>, Diagnostic> {
        let input = &self.loaded.inputs[index];
        let mut words = Vec::new();
        if self.outcome.first_input == Some(index) {
            words.extend(
                scratch.write_objects(objects)?.iter().map(|path| path.display().to_string()),
            );
            // The objects are not lazy, even if they stand between `--start-lib` and `--end-lib`.
            if input.kind == Kind::Object && input.is_lazy {
                words.insert(0, "--end-lib".to_owned());
                words.push("--start-lib".to_owned());
            }
        }
        let native = input.members.iter().filter(|member| !member.is_bitcode);
        let native: Vec<_> = native
            .filter(|member| !input.is_lazy || !symbols::of_native(&member.bytes, false).is_empty())
            .map(|member| (&member.name[..], &member.bytes[..]))
            .collect();
        if !native.is_empty() {
            // `--exclude-libs` and linker scripts know an archive by its name.
            let name = input.path.file_name().unwrap_or_default().display();
            let path = scratch.write(&format!("{index}/{name}"), &archive::write(&native)?)?;
            words.push(path.display().to_string());
        }
        Ok(words)
    }

    fn resolve(&self) -> Result<Outcome, Diagnostic> {
        let wrappers: Vec<_> =
            self.arguments.values(Meaning::Wrap).map(|name| format!("__wrap_{name}")).collect();
        let of_scripts = self.loaded.scripts.iter().flat_map(|script| &script.roots);
        let mut roots: Vec<_> = self.arguments.values(Meaning::Root).collect();
        roots.extend(
            self.arguments
                .values(Meaning::Define)
                .flat_map(|value| script::identifiers(value).skip(1)),
        );
        roots.extend(wrappers.iter().chain(of_scripts).map(String::as_str));
        if !self.arguments.has(Meaning::Shared) {
            roots.push("_start");
        }
        let rules = Rules {
            remembers_archives: self.remembers_archives(),
            wrapped: self.arguments.values(Meaning::Wrap).map(str::as_bytes).collect(),
            roots: roots.into_iter().map(str::as_bytes).collect(),
            late_roots: self.late_roots.iter().map(Vec::as_slice).collect(),
        };
        Ok(self.outcome_of(&resolve::resolve(&self.loaded.inputs, &rules)?))
    }

    fn remembers_archives(&self) -> bool {
        let program =
            Path::new(&self.linker.program).file_name().unwrap_or_default().to_string_lossy();
        let name = self.arguments.values(Meaning::UseLinker).last().unwrap_or(&program);
        ["lld", "mold", "wild"].iter().any(|linker| name.contains(linker))
    }

    fn outcome_of(&self, resolution: &Resolution<'_>) -> Outcome {
        let mut outcome = Outcome::default();
        let program = &mut outcome.program;
        program.replaceable.extend(self.arguments.replaced());
        let assigned = self.loaded.scripts.iter().flat_map(|script| &script.assigned);
        program.replaceable.extend(assigned.map(|name| name.as_bytes().to_vec()));
        let mut names = FxHashSet::default();
        for (place, symbols) in &resolution.bitcode {
            program.files.push((self.unique_name(*place, &mut names), self.bytes(*place).clone()));
            for symbol in symbols
                .iter()
                .filter(|symbol| symbol.role.is_definition() && !symbol.ir_name.is_empty())
            {
                let entry = &resolution.entries[symbol.name];
                // The linker itself picks among comdats, merges common symbols, and reports a
                // clash.
                let loses = symbol.role < Role::Strong
                    && entry.role != Role::Common
                    && !symbol.is_in_comdat;
                if entry.is_native && loses {
                    program.overridden.insert(symbol.ir_name.to_vec());
                } else if entry.is_seen_outside || self.exports.keeps(symbol) {
                    program.exported.insert(symbol.ir_name.to_vec());
                } else {
                    outcome.unsettled.insert(xxh3_64(symbol.name));
                }
            }
        }
        let on_offer = resolution
            .entries
            .iter()
            .filter(|(_, entry)| entry.offer.is_some() && !entry.is_defined());
        outcome.unsettled.extend(on_offer.map(|(name, _)| xxh3_64(name)));
        outcome.first_input = resolution.bitcode.iter().map(|(place, _)| place.input).min();
        for &(place, name) in &resolution.demanded {
            if symbols::acts_by_itself(self.bytes(place)) {
                outcome.forced.push(String::from_utf8_lossy(name).into_owned());
            }
        }
        outcome
    }

    fn bytes(&self, place: Place) -> &Bytes {
        &self.loaded.inputs[place.input].members[place.member].bytes
    }

    /// An archive may have two members of one name.
    fn unique_name(&self, place: Place, taken: &mut FxHashSet<String>) -> String {
        let input = &self.loaded.inputs[place.input];
        let mut name = input.path.display().to_string();
        if input.kind == Kind::Archive {
            name += &format!("({})", String::from_utf8_lossy(&input.members[place.member].name));
        }
        while !taken.insert(name.clone()) {
            name.push('\'');
        }
        name
    }
}

fn unsupported(what: impl Display) -> Diagnostic {
    Diagnostic::error("clave::unsupported", format!("clave cannot optimize a link with {what}"))
}
