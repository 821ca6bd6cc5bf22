//! Results of the reference tools, kept on disk under a hash of all that went into them.
//!
//! Only successes are kept, so a failure always comes from a fresh run. Entries are written
//! atomically, so checkouts and concurrent runs can share one folder.

use anyhow::Result;
use camino::Utf8PathBuf;
use xxhash_rust::xxh3::Xxh3;

use crate::files;

/// Part of every key. Raise it when a cached computation changes its meaning.
const FORMAT: &[u8] = b"1";

/// A folder of results.
pub struct Cache {
    folder: Utf8PathBuf,
    tool_version: Vec<u8>,
}

impl Cache {
    /// The results in `folder` of the tools that have `tool_version`.
    pub fn new(folder: Utf8PathBuf, tool_version: Vec<u8>) -> Self {
        Self { folder, tool_version }
    }

    /// The result of `compute`, which must depend on nothing but `inputs`. `kind` tells
    /// computations apart.
    pub fn remember(
        &self,
        kind: &str,
        inputs: &[&[u8]],
        compute: impl FnOnce() -> Result<Vec<u8>>,
    ) -> Result<Vec<u8>> {
        let mut hasher = Xxh3::new();
        for part in [FORMAT, &self.tool_version].iter().chain(inputs) {
            hasher.update(&part.len().to_le_bytes());
            hasher.update(part);
        }
        let entry = self.folder.join(kind).join(format!("{:032x}", hasher.digest128()));
        if let Ok(result) = files::read(&entry) {
            return Ok(result);
        }
        let result = compute()?;
        files::write(&entry, &result)?;
        Ok(result)
    }

    /// Runs `check` unless it has passed on the same `inputs` before.
    pub fn check(
        &self,
        kind: &str,
        inputs: &[&[u8]],
        check: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        self.remember(kind, inputs, || {
            check()?;
            Ok(Vec::new())
        })?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_pass_on_the_same_inputs_and_tools_is_reused() {
        let scratch = files::Scratch::new().unwrap();
        let cache = |version: &str| Cache::new(scratch.to_path_buf(), version.into());
        let fail = || anyhow::bail!("ran");
        cache("22").check("kind", &[b"ab", b"c"], || Ok(())).unwrap();
        assert!(cache("22").check("kind", &[b"ab", b"c"], fail).is_ok());
        assert!(cache("23").check("kind", &[b"ab", b"c"], fail).is_err());
        for _ in 0..2 {
            assert!(cache("22").check("kind", &[b"a", b"bc"], fail).is_err());
        }
    }
}
