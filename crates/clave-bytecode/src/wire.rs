//! Numbers and byte strings as they are stored.

/// The bytes are not what a writer wrote.
#[derive(Clone, Copy, PartialEq, Eq, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Damage(pub &'static str);

/// The result of decoding.
pub type Decoded<T> = Result<T, Damage>;

/// Fails with `what` unless `condition` holds.
#[inline]
pub fn require(condition: bool, what: &'static str) -> Decoded<()> {
    if condition { Ok(()) } else { Err(Damage(what)) }
}

/// Appends to a buffer.
#[derive(Default)]
pub struct Writer {
    /// What has been written.
    pub bytes: Vec<u8>,
}

impl Writer {
    /// Writes a number in LEB128.
    #[inline]
    pub fn number(&mut self, number: impl Into<u64>) {
        let mut number = number.into();
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    /// Writes a length or an index.
    #[inline]
    pub fn count(&mut self, count: usize) {
        self.number(count as u64);
    }

    /// Writes a number that may be negative, with the sign in the lowest bit.
    #[inline]
    pub fn signed(&mut self, number: i64) {
        self.number((number << 1 ^ number >> 63) as u64);
    }

    /// Writes `number` as its distance from `last`, and makes it the last.
    #[inline]
    pub fn delta(&mut self, last: &mut u32, number: u32) {
        self.signed(number.wrapping_sub(std::mem::replace(last, number)).cast_signed().into());
    }

    /// Writes a length, then the bytes.
    pub fn string(&mut self, bytes: &[u8]) {
        self.count(bytes.len());
        self.bytes.extend_from_slice(bytes);
    }

    /// Writes the length of `bytes`, then a string with their LZ4 block.
    pub fn compressed(&mut self, bytes: &[u8]) {
        self.count(bytes.len());
        self.string(&lz4_flex::block::compress(bytes));
    }
}

/// Takes from the front of a buffer. Nothing that it returns is larger than the buffer can justify.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    /// What is left.
    pub bytes: &'a [u8],
}

const TRUNCATED: Damage = Damage("it ends too early");

impl<'a> Reader<'a> {
    /// Reads a number of any type that it fits.
    #[inline]
    pub fn number<T: TryFrom<u64>>(&mut self) -> Decoded<T> {
        let number = match *self.bytes {
            [byte @ ..0x80, ref rest @ ..] => {
                self.bytes = rest;
                byte.into()
            }
            _ => self.long_number()?,
        };
        T::try_from(number).map_err(|_| Damage("a number is too large"))
    }

    fn long_number(&mut self) -> Decoded<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let &byte = self.bytes.split_off_first().ok_or(TRUNCATED)?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(Damage("a number does not end"))
    }

    /// Reads the length of a list whose items each take at least a byte.
    #[inline]
    pub fn count(&mut self) -> Decoded<usize> {
        self.number()
            .and_then(|count| if count <= self.bytes.len() { Ok(count) } else { Err(TRUNCATED) })
    }

    /// Reads a length, then that many items.
    pub fn list<T, C: FromIterator<T>>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Decoded<T>,
    ) -> Decoded<C> {
        (0..self.count()?).map(|_| item(self)).collect()
    }

    /// Reads an index, and gives that item of `table`.
    #[inline]
    pub fn pick<'t, T>(&mut self, table: &'t [T]) -> Decoded<&'t T> {
        table.get(self.number::<usize>()?).ok_or(Damage("an index is out of range"))
    }

    /// Reads 0 or 1.
    pub fn flag(&mut self) -> Decoded<bool> {
        self.pick(&[false, true]).copied()
    }

    /// Reads what [`Writer::signed`] wrote.
    #[inline]
    pub fn signed(&mut self) -> Decoded<i64> {
        self.number().map(|number: u64| (number >> 1) as i64 ^ -((number & 1) as i64))
    }

    /// Reads what [`Writer::delta`] wrote.
    #[inline]
    pub fn delta(&mut self, last: &mut u32) -> Decoded<u32> {
        *last = last.wrapping_add(self.signed()? as u32);
        Ok(*last)
    }

    /// Reads what [`Writer::string`] wrote.
    pub fn string(&mut self) -> Decoded<&'a [u8]> {
        let length = self.count()?;
        self.bytes.split_off(..length).ok_or(TRUNCATED)
    }

    /// Reads what [`Writer::compressed`] wrote.
    pub fn compressed(&mut self) -> Decoded<Vec<u8>> {
        const BEST_RATIO: usize = 255;
        let length = self.number::<usize>()?;
        let block = self.string()?;
        require(
            length <= clave_ir::limits::FILE_SIZE.min(block.len() * BEST_RATIO),
            "a block is too short",
        )?;
        let bytes =
            lz4_flex::block::decompress(block, length).ok().filter(|bytes| bytes.len() == length);
        bytes.ok_or(Damage("a block does not decompress"))
    }
}
