//! Edits of the corpus's source code, after which the compiler writes the whole module anew.

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use super::Bench;
use crate::corpus::Program;
use crate::files;

/// Text that is inserted into a source file.
#[derive(Clone, Copy)]
pub struct SourceEdit {
    /// The program that it changes.
    pub program: Program,
    /// The file, from the root of the program's sources.
    file: &'static str,
    /// The text goes after the first occurrence of this.
    anchor: &'static str,
    /// Each `#` becomes the number of the version, so that no two versions have the same text.
    insertion: &'static str,
    /// Whether `__LINE__` is pinned. Otherwise each later function that uses it gets a new
    /// constant, and so a new meaning.
    pins_lines: bool,
}

impl SourceEdit {
    /// A line with a new string and a new loop, in an early function of SQLite.
    pub const SQLITE_LINE: Self = Self {
        program: Program::Sqlite,
        file: "sqlite3.c",
        anchor: "  int resetFlag\n){\n  sqlite3_mutex *pMutex;\n",
        insertion: "  for(int i=0; i<op+#; i++) sqlite3_log(i, \"added line #\");\n",
        pins_lines: false,
    };
    /// The same, with debug information.
    pub const SQLITE_DEBUG_LINE: Self = Self { program: Program::SqliteDebug, ..Self::SQLITE_LINE };
    /// A new function in SQLite.
    pub const SQLITE_FUNCTION: Self = Self {
        anchor: "Begin file status.c ******************************************/\n",
        insertion: "int added#(int x){ sqlite3_log(x, \"added function #\"); return x*#; }\n",
        ..Self::SQLITE_LINE
    };
    /// A new field at the start of a struct of SQLite.
    pub const SQLITE_FIELD: Self = Self {
        anchor: "\nstruct Savepoint {\n",
        insertion: "  i64 added#;\n",
        ..Self::SQLITE_LINE
    };
    /// A line with a new string and a new loop in Lua.
    pub const LUA_LINE: Self = Self {
        program: Program::Lua,
        file: "lstrlib.c",
        anchor: "static int str_len (lua_State *L) {\n",
        insertion: "  for (int i = #; i < lua_gettop(L); i++) lua_pushstring(L, \"added line #\");\n",
        pins_lines: false,
    };
    /// The same in the C++ program.
    pub const CXX_LINE: Self = Self {
        program: Program::Cxx,
        file: "cxx.cpp",
        anchor: "int depth) {\n",
        insertion: "  for (int i = #; i < -depth; i++) std::cout << \"added line #\";\n",
        pins_lines: false,
    };
    /// The same in the Rust program.
    pub const RUST_LINE: Self = Self {
        program: Program::Regex,
        file: "lib.rs",
        anchor: "pub fn escape_into(text: &str, buf: &mut String) {\n",
        insertion: "    for _ in #..text.len() { buf.push_str(\"added line #\"); }\n",
        pins_lines: false,
    };

    /// The same edit with `__LINE__` pinned, if the language has it.
    pub fn pinned(self) -> Self {
        Self { pins_lines: !self.program.is_rust(), ..self }
    }

    /// The same edit with `__LINE__` pinned, and then with it moving, each with the words that tell
    /// them apart.
    pub fn with_and_without_moving_lines(self) -> [(Self, &'static str); 2] {
        [(self.pinned(), "regenerated"), (self, "regenerated, `__LINE__` moves")]
    }

    /// The module with the insertion made 0 to `count` times.
    pub fn versions(self, bench: &Bench, count: usize) -> Result<Vec<Utf8PathBuf>> {
        let sources = bench.corpus.sources()?;
        let root = self.program.root(&sources);
        let copy = bench.folder.join("sources").join(self.program.to_string());
        for file in files::below(&root)? {
            files::write(&copy.join(file.strip_prefix(&root)?), files::read(&file)?)?;
        }
        let original = files::read_text(&root.join(self.file))?;
        let start = original
            .find(self.anchor)
            .with_context(|| format!("{} lacks {:?}", self.file, self.anchor))?;
        let (before, after) = original.split_at(start + self.anchor.len());
        let version = |number: usize| {
            let inserted: String =
                (1..=number).map(|line| self.insertion.replace('#', &line.to_string())).collect();
            let pin = if self.pins_lines { "#undef __LINE__\n#define __LINE__ 1\n" } else { "" };
            self.compile(bench, &sources, &copy, &[pin, before, &inserted, after].concat())
        };
        (0..=count).map(version).collect()
    }

    /// The module for `text` as the edited file in `copy`. The same text is compiled once per
    /// benchmark.
    fn compile(
        self,
        bench: &Bench,
        sources: &Utf8Path,
        copy: &Utf8Path,
        text: &str,
    ) -> Result<Utf8PathBuf> {
        let file = copy.join(self.file);
        let folder =
            format!("versions/{}-{:x}", self.program, xxhash_rust::xxh3::xxh3_64(text.as_bytes()));
        let folder = bench.folder.join(folder);
        let module = folder.join(self.file).with_extension("ll");
        if !module.exists() {
            files::write(&file, text)?;
            std::fs::create_dir_all(folder)?;
            let compiler = if self.program.is_rust() {
                self.program.rust_library(copy, &module)
            } else {
                bench.llvm.front_end().args(self.program.flags(sources)).arg(file).output(&module)
            };
            compiler.in_folder(copy).run()?;
        }
        Ok(module)
    }
}
