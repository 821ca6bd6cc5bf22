//! Finds the modules inside archives, objects and files of several modules.

use bytes::Bytes;
use clave_ir::Diagnostic;
use object::read::archive::ArchiveFile;
use object::{FileKind, Object, ObjectSection};

use super::container::{self, BLOCK_HEADER, is_bitcode};
use super::coverage::uncovered;
use super::stream::MAGIC;
use crate::syntax::code;

/// The sections in which compilers embed an object's bitcode.
const SECTIONS: [&str; 3] = [".llvm.lto", ".llvmbc", "__bitcode"];

/// The members of a Rust library that describe it to rustc, and hold no code.
const RUST_METADATA: &str = "lib.rmeta";

/// One module of a file.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Member {
    /// What its file calls it, which may be nothing.
    pub name: String,
    /// Bitcode of one module. A member of an archive that has none is given as it is, so that it
    /// can be refused by name.
    pub bytes: Bytes,
}

/// The modules in `bytes`. A file that is no container is its own only member.
pub fn unpack(bytes: &Bytes) -> Result<Vec<Member>, Diagnostic> {
    if !bytes.starts_with(&object::archive::MAGIC) && !is_thin_archive(bytes) {
        return modules("", bytes);
    }
    let mut members = Vec::new();
    let closed = |_: &str| {
        let error = Diagnostic::error(code::BITCODE, "this thin archive only names its members");
        Err(error.help("give the members themselves"))
    };
    for member in archive_members(bytes, &closed)? {
        if !member.name.starts_with(RUST_METADATA) {
            members.extend(modules(&member.name, &member.bytes)?);
        }
    }
    if members.is_empty() {
        return Err(Diagnostic::error(code::BITCODE, "this archive holds no module"));
    }
    Ok(members)
}

/// Whether `bytes` are an archive that names other files in place of holding them.
pub fn is_thin_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(&object::archive::THIN_MAGIC)
}

/// The members of an archive, whatever they hold. `open` reads a file that a thin archive names,
/// relative to the archive's folder.
pub fn archive_members(
    bytes: &Bytes,
    open: &dyn Fn(&str) -> Result<Bytes, Diagnostic>,
) -> Result<Vec<Member>, Diagnostic> {
    let damaged = |cause: object::Error| {
        Diagnostic::error(code::BITCODE, format!("this archive is damaged: {cause}"))
    };
    let mut members = Vec::new();
    for member in ArchiveFile::parse(&**bytes).map_err(damaged)?.members() {
        let member = member.map_err(damaged)?;
        let name = String::from_utf8_lossy(member.name()).into_owned();
        let bytes = if member.is_thin() {
            open(&name)?
        } else {
            bytes.slice_ref(member.data(&**bytes).map_err(damaged)?)
        };
        members.push(Member { name, bytes });
    }
    Ok(members)
}

/// Whether `bytes` start as an object, a program or a shared library does.
pub fn is_machine_code(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x7fELF")
        || FileKind::parse(bytes).is_ok_and(|kind| kind != FileKind::Archive)
}

/// The bitcode that an object carries beside its machine code, if it stands for all of that.
pub fn embedded(bytes: &Bytes) -> Option<Bytes> {
    find_embedded(bytes)?.ok()
}

/// The bitcode in an object, or else the name of what is only in its machine code.
fn find_embedded(bytes: &Bytes) -> Option<Result<Bytes, String>> {
    let file = object::File::parse(&**bytes).ok()?;
    let mut sections = SECTIONS.iter().filter_map(|name| file.section_by_name(name)?.data().ok());
    let section = sections.find(|section| is_bitcode(section))?;
    Some(uncovered(&file, section).map_or_else(|| Ok(bytes.slice_ref(section)), Err))
}

fn partly_linked(member: &str, lost: &str) -> Diagnostic {
    let object = if member.is_empty() { "this object".to_owned() } else { format!("`{member}`") };
    let message = format!("{object} has machine code for `{lost}`, which its bitcode lacks");
    Diagnostic::error(code::BITCODE, message)
        .help("give the objects that it was linked from, or link it with clave-cc")
}

/// The modules of a file that is no archive, each as a file of its own.
fn modules(name: &str, bytes: &Bytes) -> Result<Vec<Member>, Diagnostic> {
    let embedded = find_embedded(bytes).transpose().map_err(|lost| partly_linked(name, &lost))?;
    let bytes = embedded.unwrap_or_else(|| bytes.clone());
    let Some(separate) = separate(&bytes) else {
        return Ok(vec![Member { name: name.to_owned(), bytes }]);
    };
    let prefix = if name.is_empty() { String::new() } else { format!("{name}, ") };
    let member = |(bytes, number)| Member { name: format!("{prefix}module {number}"), bytes };
    Ok(separate.into_iter().zip(1..).map(member).collect())
}

/// A stream for each module, if `bytes` are bitcode of several.
fn separate(bytes: &[u8]) -> Option<Vec<Bytes>> {
    /// Modules may share their strings, and each gets a copy. This bounds the memory for that.
    const LARGEST_GROWTH: usize = 64;
    let stream = &bytes[container::stream(bytes).ok()?];
    let modules = container::modules(stream).ok()?;
    if modules.len() == 1 {
        return None;
    }
    let mut room = LARGEST_GROWTH * stream.len();
    let mut streams = Vec::new();
    for blocks in modules {
        let mut own = MAGIC.to_vec();
        for extent in [blocks.identification, Some(blocks.module), blocks.strings].iter().flatten()
        {
            own.extend_from_slice(&stream[extent.start - BLOCK_HEADER..extent.end]);
        }
        room = room.checked_sub(own.len())?;
        streams.push(own.into());
    }
    Some(streams)
}
