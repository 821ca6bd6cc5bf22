//! Where the disk cache is, and the `clave cache` command.

use camino::Utf8PathBuf;
use clap::{Args, Subcommand};
use clave_ir::Diagnostic;
use clave_native::DiskCache;

use crate::Tool;
use crate::environment::{path, setting};
use crate::files::write_standard_output;

pub const MEBIBYTE: u64 = 1 << 20;
const DEFAULT_MEBIBYTES: u64 = 1024;

#[derive(Args, Clone, Default)]
pub struct CacheArguments {
    /// The folder of the disk cache [default: CLAVE_CACHE_DIR, or `clave` in the user's cache
    /// folder]
    #[arg(long, global = true, value_name = "DIR", value_parser = path)]
    cache_dir: Option<Utf8PathBuf>,
    /// The most that the disk cache holds, in MiB [default: CLAVE_CACHE_SIZE, or 1024]
    #[arg(long, global = true, value_name = "MIB")]
    cache_size: Option<u64>,
}

#[derive(Subcommand, Clone, Copy)]
pub enum CacheAction {
    /// Say where the cache is and how much it holds (the default)
    Show,
    /// Delete all that it holds
    Clear,
}

impl CacheArguments {
    /// The cache, unless the user has no folder for one. An error is a wrong call.
    pub fn open(&self, tool: &Tool) -> Result<Option<DiskCache>, Diagnostic> {
        let mebibytes = setting(&self.cache_size, "CLAVE_CACHE_SIZE")?.unwrap_or(DEFAULT_MEBIBYTES);
        let limit = mebibytes.saturating_mul(MEBIBYTE);
        let folder = setting(&self.cache_dir, "CLAVE_CACHE_DIR")?.or_else(default_folder);
        Ok(folder.map(|folder| DiskCache::new(folder, limit, &tool.build)))
    }
}

fn default_folder() -> Option<Utf8PathBuf> {
    dirs::cache_dir()?.join("clave").try_into().ok()
}

pub fn run(cache: Option<DiskCache>, action: Option<CacheAction>) -> Result<(), Diagnostic> {
    let Some(cache) = cache else {
        let error = Diagnostic::error("clave::file", "there is no cache folder");
        return Err(error.help("set CLAVE_CACHE_DIR"));
    };
    let folder = cache.folder();
    if let Some(CacheAction::Clear) = action
        && let Err(cause) = cache.clear()
    {
        return Err(Diagnostic::error("clave::file", format!("cannot clear `{folder}`: {cause}")));
    }
    let usage = cache.usage();
    let limit = cache.limit() / MEBIBYTE;
    let size = usage.bytes as f64 / MEBIBYTE as f64;
    let line = format!("{folder}: {} files, {size:.1} of {limit} MiB\n", usage.files);
    write_standard_output(line.as_bytes())
}
