//! Where the disk cache is, and the `clave cache` command.

use camino::Utf8PathBuf;
use clap::{Args, Subcommand};
use clave_ir::Diagnostic;
use clave_native::DiskCache;

use crate::files::write_standard_output;

const MEBIBYTE: u64 = 1 << 20;

#[derive(Args, Clone)]
pub struct CacheArguments {
    /// The folder of the disk cache [default: `clave` in the user's cache folder]
    #[arg(long, global = true, value_name = "DIR", env = "CLAVE_CACHE_DIR")]
    cache_dir: Option<Utf8PathBuf>,
    /// The most that the disk cache holds, in MiB
    #[arg(
        long,
        global = true,
        value_name = "MIB",
        env = "CLAVE_CACHE_SIZE",
        default_value_t = 1024
    )]
    cache_size: u64,
}

#[derive(Subcommand, Clone, Copy)]
pub enum CacheAction {
    /// Say where the cache is and how much it holds (the default)
    Show,
    /// Delete all that it holds
    Clear,
}

impl CacheArguments {
    /// The cache, unless the user has no folder for one.
    pub fn open(&self) -> Option<DiskCache> {
        let folder =
            self.cache_dir.clone().or_else(|| dirs::cache_dir()?.join("clave").try_into().ok())?;
        Some(DiskCache::new(folder, self.cache_size.saturating_mul(MEBIBYTE), env!("CLAVE_BUILD")))
    }

    pub fn run(&self, action: Option<CacheAction>) -> Result<(), Diagnostic> {
        let no_folder = || {
            Diagnostic::error("clave::file", "there is no cache folder").help("set CLAVE_CACHE_DIR")
        };
        let cache = self.open().ok_or_else(no_folder)?;
        if let Some(CacheAction::Clear) = action {
            let failure = |cause| {
                Diagnostic::error(
                    "clave::file",
                    format!("cannot clear `{}`: {cause}", cache.folder()),
                )
            };
            cache.clear().map_err(failure)?;
        }
        let usage = cache.usage();
        let limit = self.cache_size;
        let size = usage.bytes as f64 / MEBIBYTE as f64;
        write_standard_output(
            format!("{}: {} files, {size:.1} of {limit} MiB\n", cache.folder(), usage.files)
                .as_bytes(),
        )
    }
}
