//! Replaces the bitcode in a static library with machine code, which any linker can take.
//!
//! A C program may link several Rust libraries. Each has the allocator shim, the standard library
//! and perhaps the same dependencies, and the linker takes those from the first. That works only
//! while no member holds both something that another library has, and something that it has not.

use std::collections::BTreeMap;
use std::path::Path;

use bytes::Bytes;
use camino::Utf8Path;
use clave_ir::Diagnostic;
use clave_native::view::{Invocation, Member, read_archive, write_archive};
use clave_native::{Scratch, View};

use super::linker::new_link;
use super::settings::LinkSettings;
use crate::Tool;
use crate::service::Service;

/// In the name of a function that only the allocator shim defines.
const SHIM_MARK: &[u8] = b"__rust_no_alloc_shim_is_unstable";

pub fn compile(tool: &Tool, library: &Path, settings: &LinkSettings) -> Result<(), Diagnostic> {
    let service = Service::new(tool)?;
    let path = library.display().to_string();
    let (bitcode, mut native): (Vec<_>, Vec<_>) =
        read_archive(library)?.into_iter().partition(|member| member.is_bitcode);
    let own = library.file_stem().unwrap_or_default().to_string_lossy();
    let parts = split(bitcode, own.strip_prefix("lib").unwrap_or(&own));
    for part in parts {
        if let Some(object) = part.compile(&path, &native, settings, &service)? {
            native.insert(0, Member::new(format!("{}.o", part.name).as_bytes(), object));
        }
    }
    crate::files::write_file(Utf8Path::new(&path), &write_archive(&native)?, false)?;
    Ok(())
}

/// Bitcode that is optimized together.
struct Part {
    name: String,
    members: Vec<Member>,
    /// Whether all its symbols stay, and not only those that other languages know.
    keeps_all: bool,
}

/// The shim is a part by itself, and the crates make one other. But if other languages can name
/// something of a dependency, another library may have that too, and each crate is a part.
fn split(bitcode: Vec<Member>, own_crate: &str) -> Vec<Part> {
    let is_shim = |member: &Member| {
        member.definitions().iter().any(|name| memchr::memmem::find(name, SHIM_MARK).is_some())
    };
    let (shim, rest): (Vec<_>, Vec<_>) = bitcode.into_iter().partition(is_shim);
    let exposes_a_dependency = rest.iter().any(|member| {
        crate_of(member) != own_crate && member.definitions().into_iter().any(is_exposed)
    });
    let mut crates: BTreeMap<String, Vec<Member>> = BTreeMap::new();
    for member in rest {
        let name = if exposes_a_dependency { crate_of(&member) } else { own_crate.to_owned() };
        crates.entry(name).or_default().push(member);
    }
    let mut parts = vec![Part { name: "allocator".to_owned(), members: shim, keeps_all: true }];
    for (name, members) in crates {
        parts.push(Part { name, members, keeps_all: exposes_a_dependency });
    }
    parts
}

/// The name and the hash of the crate that `member` is a unit of.
fn crate_of(member: &Member) -> String {
    String::from_utf8_lossy(&member.name).split('.').next().unwrap_or_default().to_owned()
}

/// Each crate with debug information has a copy of the debugger's scripts, of which one is linked.
fn is_exposed(name: &[u8]) -> bool {
    is_shared(name) && name != b"__rustc_debug_gdb_scripts_section__"
}

/// Whether all of a program means one thing by `name`: it is not mangled, or is one of the hooks of
/// the standard library, such as the allocator.
fn is_shared(name: &[u8]) -> bool {
    let name = String::from_utf8_lossy(name);
    !is_of_rustc(&name) || format!("{:#}", rustc_demangle::demangle(&name)).starts_with("__rustc::")
}

/// Whether rustc has made `name` up. One of C++ can demangle too, but has no hash.
fn is_of_rustc(name: &str) -> bool {
    let hash = name.rsplit_once("17h").and_then(|(_, rest)| rest.split_at_checked(16));
    let has_hash = hash.is_some_and(|(digits, rest)| {
        digits.bytes().all(|digit| digit.is_ascii_hexdigit()) && rest.starts_with('E')
    });
    (has_hash || name.starts_with("_R")) && rustc_demangle::try_demangle(name).is_ok()
}

impl Part {
    /// What the machine code in `native` refers to stays too.
    fn compile(
        &self,
        library: &str,
        native: &[Member],
        settings: &LinkSettings,
        service: &Service<'_>,
    ) -> Result<Option<Bytes>, Diagnostic> {
        let scratch = Scratch::new()?;
        let archive =
            scratch.write("part.a", &write_archive(&[&self.members, native].concat())?)?;
        let output = format!("{library}.{}", self.name);
        let words = ["-pie", "--whole-archive", &archive.to_string_lossy(), "-o", &output];
        let mut arguments = Vec::from(words.map(String::from));
        for name in self.members.iter().flat_map(Member::definitions) {
            if self.keeps_all || is_shared(name) {
                arguments.push(format!("--undefined={}", String::from_utf8_lossy(name)));
            }
        }
        let linker = Invocation { program: "lld".into(), arguments, variables: Vec::new() };
        new_link(View::new(linker, &|_| false)?, None, settings, &scratch).object(service)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_name_with_a_hash_is_private_to_rust() {
        let shared = ["area", "_ZN2ns3varE", "_ZN2ns4funcEi", "_Read", "_RNvCs1_7___rustc3new"];
        assert_eq!(shared.map(|name| is_shared(name.as_bytes())), [true; 5]);
        let private = ["_ZN1a1f17h0123456789abcdefE", "_RNvCs1_1a1f"];
        assert_eq!(private.map(|name| is_shared(name.as_bytes())), [false; 2]);
    }
}
