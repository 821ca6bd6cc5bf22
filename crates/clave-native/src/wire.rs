//! Messages between clave's own processes: a value as JSON, then any number of blobs as they are.

use std::io::{self, BufWriter, Read, Write};

use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The most that is reserved on the word of a length alone.
const LARGEST_RESERVATION: u64 = 1 << 28;

/// Writes one message.
pub fn send(
    stream: impl Write,
    value: &impl Serialize,
    blobs: &[impl AsRef<[u8]>],
) -> io::Result<()> {
    let mut stream = BufWriter::new(stream);
    stream.write_all(&(blobs.len() as u64).to_le_bytes())?;
    write_blob(&mut stream, &serde_json::to_vec(value)?)?;
    for blob in blobs {
        write_blob(&mut stream, blob.as_ref())?;
    }
    stream.flush()
}

/// Writes a message that has no blobs.
pub fn tell(stream: impl Write, value: &impl Serialize) -> io::Result<()> {
    send(stream, value, &[] as &[Bytes])
}

/// Reads one message.
pub fn receive<T: DeserializeOwned>(mut stream: impl Read) -> io::Result<(T, Vec<Bytes>)> {
    let count = read_number(&mut stream)?;
    let value = serde_json::from_slice(&read_blob(&mut stream)?)?;
    let blobs = (0..count).map(|_| read_blob(&mut stream)).collect::<Result<_, _>>()?;
    Ok((value, blobs))
}

fn write_blob(stream: &mut impl Write, blob: &[u8]) -> io::Result<()> {
    stream.write_all(&(blob.len() as u64).to_le_bytes())?;
    stream.write_all(blob)
}

fn read_number(stream: &mut impl Read) -> io::Result<u64> {
    let mut bytes = [0; 8];
    stream.read_exact(&mut bytes)?;
    Ok(u64::from_le_bytes(bytes))
}

fn read_blob(stream: &mut impl Read) -> io::Result<Bytes> {
    let length = read_number(stream)?;
    let mut blob = Vec::with_capacity(length.min(LARGEST_RESERVATION) as usize);
    if (stream.take(length).read_to_end(&mut blob)? as u64) < length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(blob.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_arrives_whole_or_not_at_all() {
        let mut bytes = Vec::new();
        send(&mut bytes, &"value", &["one", "", "three"]).unwrap();
        let (value, blobs) = receive::<String>(&bytes[..]).unwrap();
        assert_eq!((&*value, blobs), ("value", vec!["one".into(), "".into(), "three".into()]));
        for length in 0..bytes.len() {
            assert!(receive::<String>(&bytes[..length]).is_err());
        }
    }
}
