//! Turns the user's sources and modules into salsa's inputs.
//!
//! Salsa never frees an input, so those that are no longer needed are emptied and used again.
//! Setting an input reruns its readers even if the value is equal, so only what differs is set.

use std::collections::BTreeMap;

use bytes::Bytes;
use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::FxHashMap;
use salsa::Setter;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::build::Queries;
use crate::link::Module;
use crate::optimize::{Stage, inputs, outputs, stages};
use crate::read::{self, Reading, SourceFile};
use crate::{Boundary, Encoding, Language, ModuleOptions};

/// A file as the user has given it.
pub(crate) struct Source {
    pub kind: (Language, Encoding),
    pub text: Bytes,
    pub rank: usize,
    /// One input for each way in which modules read it.
    files: Vec<SourceFile>,
}

#[derive(Default)]
pub(crate) struct Inputs {
    pub sources: BTreeMap<Utf8PathBuf, Source>,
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
        let Some(source) = self.sources.get_mut(path) else {
            self.sources.insert(path.to_owned(), Source { kind, text, rank: 0, files: Vec::new() });
            return true;
        };
        let has_new_kind = source.kind != kind;
        let has_new_text = source.text != text;
        source.kind = kind;
        if has_new_text {
            source.text = text;
        }
        for file in &source.files {
            if has_new_kind {
                file.set_kind(db).to(kind);
            }
            if has_new_text {
                file.set_text(db).to(source.text.clone());
            }
        }
        has_new_kind || has_new_text
    }

    pub(crate) fn remove_source(&mut self, db: &mut Queries, path: &Utf8Path) -> bool {
        let Some(source) = self.sources.remove(path) else { return false };
        for file in source.files {
            file.set_kind(db).to((Language::Llvm, Encoding::Text));
            file.set_text(db).to(Bytes::new());
            // Finding that the file has no items frees their memos.
            read::items(db, file);
            self.spare_files.push(file);
        }
        true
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
        let link = options.link || paths.len() > 1 || options.boundary.exported.is_some();
        let mut namesakes = FxHashMap::<&str, u64>::default();
        let mut files = Vec::with_capacity(paths.len());
        for path in paths {
            // The folder has no part in the salt, so a project that moves keeps its cache.
            let name = path.file_name().unwrap_or_default();
            let earlier = namesakes.entry(name).and_modify(|count| *count += 1).or_default();
            let salt = if link { xxh3_64_with_seed(name.as_bytes(), *earlier) } else { 0 };
            files.push(self.file(db, path, Reading { salt, target: options.target }));
        }
        if *module.files(db) != files {
            module.set_files(db).to(files);
        }
        if *module.boundary(db) != options.boundary {
            module.set_boundary(db).to(options.boundary.clone());
        }
        let pipeline = options.pipeline.clone();
        let options = ModuleOptions { link, pipeline, boundary: Boundary::default(), ..*options };
        if *module.options(db) != options {
            module.set_options(db).to(options);
        }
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

    fn file(&mut self, db: &mut Queries, path: &Utf8Path, reading: Reading) -> SourceFile {
        let source = self.sources.get_mut(path).expect("a module's sources are all there");
        if let Some(&file) = source.files.iter().find(|file| file.reading(db) == reading) {
            return file;
        }
        let file = match self.spare_files.pop() {
            Some(file) => {
                file.set_path(db).to(path.to_owned());
                file.set_kind(db).to(source.kind);
                file.set_text(db).to(source.text.clone());
                file.set_reading(db).to(reading);
                file
            }
            None => SourceFile::new(db, path.to_owned(), source.kind, source.text.clone(), reading),
        };
        source.files.push(file);
        file
    }
}
