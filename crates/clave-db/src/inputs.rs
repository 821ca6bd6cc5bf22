//! Turns the user's sources and modules into salsa's inputs.
//!
//! Salsa never frees an input, so those that are no longer needed are emptied and used again.
//! Setting an input reruns its readers even if the value is equal, so only what differs is set.

use std::collections::BTreeMap;

use bytes::Bytes;
use camino::{Utf8Path, Utf8PathBuf};
use clave_llvm::bitcode::{self, Member};
use rustc_hash::FxHashMap;
use salsa::Setter;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::build::Queries;
use crate::built::BuiltSource;
use crate::encoding::identify;
use crate::link::Module;
use crate::optimize::{Stage, inputs, outputs, stages};
use crate::read::{self, Reading, SourceFile};
use crate::{Boundary, Encoding, Language, ModuleOptions};

/// A file as the user has given it.
pub(crate) struct Source {
    pub text: Bytes,
    pub rank: usize,
    /// Its modules. Only a container, such as an archive, has several.
    parts: Vec<Part>,
    /// Its items, if a program builds it. It then has one part, with no text.
    pub built: Option<BuiltSource>,
}

struct Part {
    /// See [`SourceFile::member`].
    member: String,
    kind: (Language, Encoding),
    text: Bytes,
    /// One input for each way in which modules read it.
    files: Vec<SourceFile>,
}

impl Part {
    /// The modules in a source that is of this `kind` unless it is a container.
    fn all_of(kind: (Language, Encoding), text: Bytes) -> Vec<Self> {
        let part = |member, kind, text| Self { member, kind, text, files: Vec::new() };
        match bitcode::unpack(&text) {
            Ok(members) if members[0].bytes.len() != text.len() => {
                let identified = |Member { name, bytes }| {
                    let kind = identify(Utf8Path::new(&name), &bytes);
                    // A member that never changes would keep each old container alive.
                    part(name, kind, Bytes::copy_from_slice(&bytes))
                };
                members.into_iter().map(identified).collect()
            }
            _ => vec![part(String::new(), kind, text)],
        }
    }

    /// Takes over the inputs of an `earlier` version, and says whether it differs from that.
    fn succeed(&mut self, db: &mut Queries, earlier: Self) -> bool {
        let has_new_kind = self.kind != earlier.kind;
        let has_new_text = self.text != earlier.text;
        if !has_new_text {
            self.text = earlier.text;
        }
        self.files = earlier.files;
        for file in &self.files {
            if has_new_kind {
                file.set_kind(db).to(self.kind);
            }
            if has_new_text {
                file.set_text(db).to(self.text.clone());
            }
        }
        has_new_kind || has_new_text
    }
}

#[derive(Default)]
pub(crate) struct Inputs {
    pub sources: BTreeMap<Utf8PathBuf, Source>,
    /// Whether the sources differ from the code that was last loaded only in their built items.
    pub is_loaded: bool,
    spare_files: Vec<SourceFile>,
    spare_modules: Vec<Module>,
}

impl Inputs {
    /// Adds a source or changes it, and says whether that changed anything.
    pub(crate) fn set_source(
        &mut self,
        db: &mut Queries,
        path: &Utf8Path,
        kind: (Language, Encoding),
        text: Bytes,
    ) -> bool {
        if self.built_mut(path).is_some() {
            self.empty(db, path);
        }
        let mut parts = Part::all_of(kind, text.clone());
        let new = || Source { text: text.clone(), rank: 0, parts: Vec::new(), built: None };
        let source = self.sources.entry(path.to_owned()).or_insert_with(new);
        let mut has_changed =
            !source.parts.iter().map(|part| &part.member).eq(parts.iter().map(|part| &part.member));
        let mut earlier = BTreeMap::<String, Vec<Part>>::new();
        for part in source.parts.drain(..).rev() {
            earlier.entry(part.member.clone()).or_default().push(part);
        }
        for part in &mut parts {
            if let Some(namesake) = earlier.get_mut(&part.member).and_then(Vec::pop) {
                has_changed |= part.succeed(db, namesake);
            }
        }
        // An unchanged file keeps its earlier bytes, which its parts share.
        if has_changed || source.text != text {
            source.text = text;
        }
        source.parts = parts;
        self.retire(db, earlier.into_values().flatten());
        self.is_loaded &= !has_changed;
        has_changed
    }

    pub(crate) fn built_mut(&mut self, path: &Utf8Path) -> Option<&mut BuiltSource> {
        self.sources.get_mut(path)?.built.as_mut()
    }

    /// The built source at `path`. A new one takes the place of any file there.
    pub(crate) fn built_source(&mut self, db: &mut Queries, path: &Utf8Path) -> &mut BuiltSource {
        if self.built_mut(path).is_none() {
            self.empty(db, path);
            self.set_source(db, path, (Language::Mlir, Encoding::Text), Bytes::new());
        }
        let source = self.sources.get_mut(path).expect("the source has just been set");
        source.built.get_or_insert_default()
    }

    /// Leaves a source nothing but its rank.
    fn empty(&mut self, db: &mut Queries, path: &Utf8Path) {
        let Some(source) = self.sources.get_mut(path) else { return };
        source.built = None;
        let parts = std::mem::take(&mut source.parts);
        self.retire(db, parts);
    }

    pub(crate) fn remove_source(&mut self, db: &mut Queries, path: &Utf8Path) -> bool {
        let Some(source) = self.sources.remove(path) else { return false };
        self.is_loaded = false;
        self.retire(db, source.parts);
        true
    }

    fn retire(&mut self, db: &mut Queries, parts: impl IntoIterator<Item = Part>) {
        for file in parts.into_iter().flat_map(|part| part.files) {
            file.set_kind(db).to((Language::Llvm, Encoding::Text));
            file.set_text(db).to(Bytes::new());
            if file.is_built(db) {
                file.set_is_built(db).to(false);
                file.set_listing(db).to(Default::default());
                file.set_originals(db).to(Default::default());
            }
            // Finding that the file has no items frees their memos.
            read::items(db, file);
            self.spare_files.push(file);
        }
    }

    /// A module with no files.
    pub(crate) fn new_module(&mut self, db: &mut Queries, name: Option<String>) -> Module {
        let Some(module) = self.spare_modules.pop() else {
            return Module::new(
                db,
                name,
                Vec::new(),
                ModuleOptions::default(),
                Boundary::default(),
            );
        };
        module.set_name(db).to(name);
        module
    }

    /// Gives `module` the sources at `paths`, which must all be there.
    pub(crate) fn update_module(
        &mut self,
        db: &mut Queries,
        module: Module,
        paths: &[&Utf8Path],
        options: &ModuleOptions,
    ) {
        let count: usize = paths.iter().map(|&path| self.sources[path].parts.len()).sum();
        let link = options.link || count > 1 || options.boundary.exported.is_some();
        let mut namesakes = FxHashMap::<String, u64>::default();
        let mut files = Vec::with_capacity(count);
        for &path in paths {
            for index in 0..self.sources[path].parts.len() {
                // The folder has no part in the salt, so a project that moves keeps its cache.
                let member = &self.sources[path].parts[index].member;
                let name = [path.file_name().unwrap_or_default(), member].concat();
                let earlier =
                    namesakes.entry(name.clone()).and_modify(|count| *count += 1).or_default();
                let salt = if link { xxh3_64_with_seed(name.as_bytes(), *earlier) } else { 0 };
                let file = self.file(db, path, index, Reading { salt, target: options.target });
                if let Some(built) = self.built_mut(path) {
                    built.update(db, file);
                }
                files.push(file);
            }
        }
        let pipeline = options.pipeline.clone();
        let rest = ModuleOptions { link, pipeline, boundary: Boundary::default(), ..*options };
        module.update(db, files, rest, &options.boundary);
    }

    pub(crate) fn remove_module(&mut self, db: &mut Queries, module: Module) {
        module.set_files(db).to(Vec::new());
        // Finding that no stage has items frees their memos.
        for stage in stages(db, module) {
            outputs(db, stage);
        }
        inputs(db, Stage::end(db, module));
        db.cache().forget(module);
        self.spare_modules.push(module);
    }

    /// The input for the part at `index` of a source.
    fn file(
        &mut self,
        db: &mut Queries,
        path: &Utf8Path,
        index: usize,
        reading: Reading,
    ) -> SourceFile {
        let source = self.sources.get_mut(path).expect("a module's sources are all there");
        let Part { member, kind, text, files } = &mut source.parts[index];
        if let Some(&file) = files.iter().find(|file| file.reading(db) == reading) {
            return file;
        }
        let file = match self.spare_files.pop() {
            Some(file) => {
                file.set_path(db).to(path.to_owned());
                file.set_member(db).to(member.clone());
                file.set_kind(db).to(*kind);
                file.set_text(db).to(text.clone());
                file.set_reading(db).to(reading);
                file
            }
            None => {
                SourceFile::new(db, path.to_owned(), member.clone(), *kind, text.clone(), reading)
            }
        };
        files.push(file);
        file
    }
}

impl Module {
    /// Sets those of its fields that differ.
    pub(crate) fn update(
        self,
        db: &mut Queries,
        files: Vec<SourceFile>,
        options: ModuleOptions,
        boundary: &Boundary,
    ) {
        if *self.files(db) != files {
            self.set_files(db).to(files);
        }
        if self.boundary(db) != boundary {
            self.set_boundary(db).to(boundary.clone());
        }
        if *self.options(db) != options {
            self.set_options(db).to(options);
        }
    }
}
