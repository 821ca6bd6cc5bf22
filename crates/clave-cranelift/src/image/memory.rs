//! The memory of loaded code. It is one mapping, so that all its parts reach each other.
//!
//! It is never given back, since the program may have handed its addresses to anything.

use std::io;

use rustix::mm::{self, MapFlags, MprotectFlags, ProtFlags};

/// A call on AArch64 reaches 128 MiB.
const CODE_SIZE: usize = if cfg!(target_arch = "aarch64") { 120 << 20 } else { 512 << 20 };
const LARGEST_PAGE: usize = if cfg!(target_arch = "aarch64") { 64 << 10 } else { 4 << 10 };
const DATA_SIZE: usize = 1 << 30;
/// A larger variable gets a mapping of its own.
const LARGE: usize = 16 << 20;

/// Addresses that have been set aside, and are taken from the front.
struct Area {
    next: usize,
    /// The end of the pages that can be written.
    usable: usize,
    end: usize,
}

pub(super) struct Memory {
    code: Area,
    data: Area,
    /// The start of the code that cannot run yet.
    unsealed: usize,
}

impl Memory {
    pub fn new() -> io::Result<Self> {
        let start = map(CODE_SIZE + DATA_SIZE, ProtFlags::empty())?;
        let area = |start, size| Area { next: start, usable: start, end: start + size };
        Ok(Self {
            code: area(start, CODE_SIZE),
            data: area(start + CODE_SIZE, DATA_SIZE),
            unsealed: start,
        })
    }

    /// Room for code, which can be written until it is [sealed](Self::seal).
    pub fn code(&mut self, size: usize, align: usize) -> io::Result<usize> {
        self.code.take(size, align)
    }

    /// Room for data, filled with zeros.
    pub fn data(&mut self, size: usize, align: usize) -> io::Result<usize> {
        if size.saturating_add(align) > LARGE {
            let start = map(size.saturating_add(align), ProtFlags::READ | ProtFlags::WRITE)?;
            return Ok(start.next_multiple_of(align));
        }
        self.data.take(size, align)
    }

    /// Lets the new code run. Later code gets other pages, so none is ever writable while it runs.
    pub fn seal(&mut self) -> io::Result<()> {
        let end = self.code.next.next_multiple_of(LARGEST_PAGE).min(self.code.end);
        protect(self.unsealed, end, MprotectFlags::READ | MprotectFlags::EXEC)?;
        #[cfg(target_arch = "aarch64")]
        {
            unsafe extern "C" {
                fn __clear_cache(start: usize, end: usize);
            }
            // SAFETY: the range is mapped.
            unsafe { __clear_cache(self.unsealed, end) };
        }
        self.unsealed = end;
        self.code.next = end;
        Ok(())
    }
}

impl Area {
    fn take(&mut self, size: usize, align: usize) -> io::Result<usize> {
        /// Pages are made usable in steps of this size, which any page size divides.
        const STEP: usize = 1 << 20;
        let start = self.next.next_multiple_of(align);
        if size > self.end.saturating_sub(start) {
            return Err(io::Error::other("the room for loaded code is used up"));
        }
        self.next = start + size;
        if self.next > self.usable {
            let usable = self.next.next_multiple_of(STEP).min(self.end);
            protect(self.usable, usable, MprotectFlags::READ | MprotectFlags::WRITE)?;
            self.usable = usable;
        }
        Ok(start)
    }
}

fn map(size: usize, protection: ProtFlags) -> io::Result<usize> {
    // SAFETY: a mapping at an address that the system picks affects nothing else.
    let start =
        unsafe { mm::mmap_anonymous(std::ptr::null_mut(), size, protection, MapFlags::PRIVATE) }?;
    Ok(start.expose_provenance())
}

fn protect(start: usize, end: usize, protection: MprotectFlags) -> io::Result<()> {
    // SAFETY: the pages belong to a `Memory`, and no reference points into them.
    Ok(unsafe {
        mm::mprotect(std::ptr::with_exposed_provenance_mut(start), end - start, protection)
    }?)
}

/// Copies `bytes` to `address`, and fills the rest of `size` bytes with zeros.
///
/// # Safety
///
/// The range must have come from a [`Memory`], and must not be sealed.
pub(super) unsafe fn write(address: usize, bytes: &[u8], size: usize) {
    let start: *mut u8 = std::ptr::with_exposed_provenance_mut(address);
    // SAFETY: the caller vouches for the range.
    unsafe {
        start.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
        start.add(bytes.len()).write_bytes(0, size - bytes.len());
    }
}

/// A word of a [`Memory`] that running code reads.
#[derive(Clone, Copy)]
pub(super) struct Slot(&'static std::sync::atomic::AtomicUsize);

impl Slot {
    pub fn new(memory: &mut Memory) -> io::Result<Self> {
        let address = memory.data(8, 8)?;
        // SAFETY: the word is aligned, initialized, nobody else's, and never given back.
        Ok(Self(unsafe { &*std::ptr::with_exposed_provenance(address) }))
    }

    pub fn address(self) -> usize {
        self.0.as_ptr().expose_provenance()
    }

    pub fn set(self, value: usize) {
        self.0.store(value, std::sync::atomic::Ordering::Release);
    }
}
