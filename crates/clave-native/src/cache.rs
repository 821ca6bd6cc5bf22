//! The disk cache: one checksummed file per key, within a size limit.
//!
//! A file appears by rename, so builds can share the folder and be killed at any time. Every
//! failure counts as a miss or is ignored: the cache can cost time, and never a result.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use bytes::Bytes;
use camino::{Utf8Path, Utf8PathBuf};
use clave_db::Store;
use xxhash_rust::xxh3::{Xxh3, xxh3_128_with_seed};

/// Every file of the cache ends so. Nothing else in the folder is ever touched.
const SUFFIX: &str = ".clave-cache";
/// A file that grows by one byte for each block that is saved. It says when to trim without listing
/// the folder.
const TALLY: &str = "tally";
const BLOCK: u64 = 4096;

/// A folder of cached results.
#[derive(Clone)]
pub struct DiskCache {
    folder: Utf8PathBuf,
    limit: u64,
    build: u64,
}

/// How much a [`DiskCache`] holds.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct CacheUsage {
    /// The number of files.
    pub files: usize,
    /// Their size in bytes.
    pub bytes: u64,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CachedFile {
    last_use: SystemTime,
    size: u64,
    path: PathBuf,
}

impl DiskCache {
    /// The cache in `folder`, of at most about `limit` bytes. `build` identifies the program: what
    /// one build saves, no other loads.
    pub fn new(folder: Utf8PathBuf, limit: u64, build: &str) -> Self {
        Self { folder, limit, build: xxhash_rust::xxh3::xxh3_64(build.as_bytes()) }
    }

    /// The folder.
    pub fn folder(&self) -> &Utf8Path {
        &self.folder
    }

    /// The most that it holds, in bytes.
    pub fn limit(&self) -> u64 {
        self.limit
    }

    /// How much it holds.
    pub fn usage(&self) -> CacheUsage {
        let files = self.files();
        CacheUsage { files: files.len(), bytes: files.iter().map(|file| file.size).sum() }
    }

    /// Deletes all that it holds.
    pub fn clear(&self) -> io::Result<()> {
        for file in self.files() {
            match fs::remove_file(file.path) {
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cause),
                _ => {}
            }
        }
        Ok(())
    }

    fn files(&self) -> Vec<CachedFile> {
        let describe = |entry: fs::DirEntry| {
            if !entry.file_name().as_encoded_bytes().ends_with(SUFFIX.as_bytes()) {
                return None;
            }
            let metadata = entry.metadata().ok()?;
            Some(CachedFile {
                last_use: metadata.modified().ok()?,
                size: metadata.len(),
                path: entry.path(),
            })
        };
        fs::read_dir(&self.folder).into_iter().flatten().flatten().filter_map(describe).collect()
    }

    fn path(&self, key: u128) -> Utf8PathBuf {
        self.folder
            .join(format!("{:032x}{SUFFIX}", xxh3_128_with_seed(&key.to_le_bytes(), self.build)))
    }

    /// It covers the key, so a sound file under the wrong name is a miss too.
    fn checksum(&self, key: u128, bytes: &[u8]) -> [u8; 16] {
        let mut hasher = Xxh3::with_seed(self.build);
        hasher.update(&key.to_le_bytes());
        hasher.update(bytes);
        hasher.digest128().to_le_bytes()
    }

    fn try_save(&self, key: u128, bytes: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::Builder::new().suffix(SUFFIX).tempfile_in(&self.folder)?;
        file.write_all(&self.checksum(key, bytes))?;
        file.write_all(bytes)?;
        file.persist(self.path(key))?;
        let mut tally = File::options()
            .create(true)
            .append(true)
            .open(self.folder.join(TALLY.to_owned() + SUFFIX))?;
        tally.write_all(&vec![0; (bytes.len() as u64 / BLOCK + 1) as usize])?;
        if tally.metadata()?.len() * BLOCK > self.limit / 8 {
            tally.set_len(0)?;
            self.trim(self.limit / 8 * 7);
        }
        Ok(())
    }

    /// Keeps the most recently used files that fit in `room`. What a killed build left behind goes
    /// the same way.
    fn trim(&self, mut room: u64) {
        let mut files = self.files();
        files.sort_by(|left, right| right.cmp(left));
        for CachedFile { size, path, .. } in files {
            match room.checked_sub(size.next_multiple_of(BLOCK)) {
                Some(rest) => room = rest,
                None => _ = fs::remove_file(path),
            }
        }
    }
}

impl Store for DiskCache {
    fn load(&self, key: u128) -> Option<Bytes> {
        let path = self.path(key);
        let contents = Bytes::from(fs::read(&path).ok()?);
        let (checksum, bytes) = contents.split_first_chunk()?;
        if *checksum != self.checksum(key, bytes) {
            return None;
        }
        _ = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
        Some(contents.slice_ref(bytes))
    }

    fn save(&self, key: u128, bytes: &[u8]) {
        _ = self.try_save(key, bytes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cache(folder: &tempfile::TempDir, limit: u64, build: &str) -> DiskCache {
        DiskCache::new(folder.path().to_owned().try_into().unwrap(), limit, build)
    }

    #[test]
    fn only_the_same_build_gets_back_only_sound_bytes() {
        let folder = tempfile::tempdir().unwrap();
        let ours = cache(&folder, 1 << 20, "ours");
        let theirs = cache(&folder, 1 << 20, "theirs");
        ours.save(1, b"one");
        assert_eq!((ours.load(1), ours.load(2), theirs.load(1)), (Some("one".into()), None, None));
        let sound = fs::read(ours.path(1)).unwrap();
        fs::write(ours.path(2), &sound).unwrap();
        assert_eq!(ours.load(2), None);
        for index in 0..sound.len() {
            for damaged in [
                sound[..index].to_vec(),
                [&sound[..index], &[!sound[index]], &sound[index + 1..]].concat(),
            ] {
                fs::write(ours.path(1), damaged).unwrap();
                assert_eq!(ours.load(1), None);
            }
        }
    }

    #[test]
    fn it_stays_within_its_limit_and_leaves_other_files_alone() {
        const LIMIT: u64 = 64 * BLOCK;
        let folder = tempfile::tempdir().unwrap();
        let cache = cache(&folder, LIMIT, "build");
        fs::write(folder.path().join("notes.txt"), "mine").unwrap();
        for key in 0..200 {
            cache.save(key, &[0; 6000]);
            assert!(cache.usage().bytes <= LIMIT);
        }
        assert!(cache.usage().files > 10);
        cache.clear().unwrap();
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
