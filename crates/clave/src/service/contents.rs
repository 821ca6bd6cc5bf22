//! The contents of the files that the daemon holds, by their digests. Most files of a program are
//! the same from one link to the next, and a client sends only the others.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use bytes::Bytes;

pub fn digest(contents: &Bytes) -> u128 {
    xxhash_rust::xxh3::xxh3_128(contents)
}

#[derive(Default)]
pub struct Contents(Mutex<HashMap<u128, Bytes>>);

impl Contents {
    /// The files with these `digests`. `fetch` gets the positions of those that are not held.
    pub fn gather(
        &self,
        digests: &[u128],
        fetch: impl FnOnce(Vec<usize>) -> std::io::Result<Vec<Bytes>>,
    ) -> std::io::Result<Vec<Bytes>> {
        let held: Vec<_> = digests.iter().map(|digest| self.lock().get(digest).cloned()).collect();
        let missing = (0..held.len()).filter(|&index| held[index].is_none());
        let mut fetched = fetch(missing.collect())?.into_iter();
        let mut files = Vec::new();
        for (held, &expected) in held.into_iter().zip(digests) {
            if let Some(contents) = held {
                files.push(contents);
                continue;
            }
            // The client maps its files, so one may have changed since it took the digest.
            let contents = fetched.next().filter(|contents| digest(contents) == expected);
            let contents = contents.ok_or(std::io::ErrorKind::InvalidData)?;
            files.push(self.lock().entry(expected).or_insert(contents).clone());
        }
        Ok(files)
    }

    /// Frees the files that no database and no job has any more.
    pub fn forget_unused(&self) {
        self.lock().retain(|_, contents| !contents.is_unique());
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<u128, Bytes>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_fetched_again_only_once_nothing_has_it() {
        let contents = Contents::default();
        let files = ["one", "two"].map(Bytes::from);
        let gather = |expected: &[usize]| {
            let fetch = |missing: Vec<usize>| {
                assert_eq!(missing, expected);
                Ok(missing.iter().map(|&index| files[index].to_vec().into()).collect())
            };
            contents.gather(&files.each_ref().map(digest), fetch).unwrap()
        };
        let kept = gather(&[0, 1]).remove(0);
        contents.forget_unused();
        assert_eq!(gather(&[1]), [kept, files[1].clone()]);
    }
}
