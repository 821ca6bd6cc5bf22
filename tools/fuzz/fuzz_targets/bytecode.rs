//! Fuzzes the reader of bytecode. The checksum is put right, or nearly every input would end there.
#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let mut file = file.to_vec();
    if let Some((header, payload)) = file.split_at_mut_checked(20) {
        header[12..].copy_from_slice(&xxhash_rust::xxh3::xxh3_64(payload).to_le_bytes());
    }
    clave_fuzz::build("input.clb", file);
});
