//! Quotes, escapes and numbers.

use std::borrow::Cow;

use memchr::memchr;

use super::is_name_byte;

/// Bytes of the input, for a message.
pub(crate) fn show(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}

/// The character that `token` is, if an editor shows it as a space or not at all.
pub(crate) fn invisible(token: &[u8]) -> Option<char> {
    let first = str::from_utf8(token).ok()?.chars().next()?;
    (first.is_whitespace() || matches!(first, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}'))
        .then_some(first)
}

/// The bytes that the inside of a string stands for.
pub(crate) fn unescape(mut text: &[u8]) -> Cow<'_, [u8]> {
    if memchr(b'\\', text).is_none() {
        return Cow::Borrowed(text);
    }
    let digit = |byte: u8| (byte as char).to_digit(16).unwrap_or(0) as u8;
    let mut bytes = Vec::with_capacity(text.len());
    loop {
        let (byte, length) = match *text {
            [] => return Cow::Owned(bytes),
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                (digit(high) << 4 | digit(low), 3)
            }
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        text = &text[length..];
    }
}

/// Appends `bytes` as a string in quotes.
pub(crate) fn push_string(output: &mut Vec<u8>, bytes: &[u8]) {
    const DIGITS: &[u8; 16] = b"0123456789ABCDEF";
    output.reserve(bytes.len() + 2);
    output.push(b'"');
    for &byte in bytes {
        match byte {
            b'\\' => output.extend_from_slice(b"\\\\"),
            b' '..=b'~' if byte != b'"' => output.push(byte),
            _ => output.extend_from_slice(&[
                b'\\',
                DIGITS[byte as usize >> 4],
                DIGITS[byte as usize & 15],
            ]),
        }
    }
    output.push(b'"');
}

/// Whether `name` needs no quotes.
pub(crate) fn is_plain(name: &[u8]) -> bool {
    name.first().is_some_and(|first| !first.is_ascii_digit())
        && name.iter().fold(true, |plain, &byte| plain & is_name_byte(byte))
}

/// Appends `name`, in quotes if it needs them.
pub(crate) fn push_name(output: &mut Vec<u8>, name: &[u8]) {
    if is_plain(name) { output.extend_from_slice(name) } else { push_string(output, name) }
}

/// `name`, in quotes if it needs them.
pub(crate) fn quoted(name: &[u8]) -> Vec<u8> {
    let mut output = Vec::with_capacity(name.len() + 2);
    push_name(&mut output, name);
    output
}

/// The name of an attachment or of named metadata as text spells it, with its sigil.
pub(crate) fn metadata_name(name: &[u8]) -> Vec<u8> {
    let mut output = vec![b'!'];
    for (index, &byte) in name.iter().enumerate() {
        if is_name_byte(byte) && (index > 0 || !byte.is_ascii_digit()) {
            output.push(byte);
        } else {
            output.extend(format!("\\{byte:02X}").bytes());
        }
    }
    output
}

/// The one spelling of a name that is written as `raw`, without its sigil. A number stays as it is.
#[inline]
pub(crate) fn canonical(raw: &[u8]) -> Cow<'_, [u8]> {
    match raw {
        [b'"', inside @ .., _] => Cow::Owned(quoted(&unescape(inside))),
        _ => Cow::Borrowed(raw),
    }
}

/// Appends a decimal number.
#[inline]
pub(crate) fn push_number(output: &mut Vec<u8>, number: impl itoa::Integer + TryInto<u32>) {
    let Ok(mut rest @ ..100_000_000) = number.try_into() else {
        return output.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
    };
    // Up to eight digits are gathered in a register and stored at once, which takes no call.
    let mut digits = 0u64;
    let mut end = output.len();
    loop {
        digits = digits << 8 | u64::from(u32::from(b'0') + rest % 10);
        rest /= 10;
        end += 1;
        if rest == 0 {
            output.extend_from_slice(&digits.to_le_bytes());
            return output.truncate(end);
        }
    }
}

/// `name` without the `.7` that front ends add to make it unique.
pub(crate) fn without_numeric_suffix(mut name: &[u8]) -> &[u8] {
    loop {
        let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        match name[..name.len() - digits].strip_suffix(b".") {
            Some(stem) if digits > 0 => name = stem,
            _ => return name,
        }
    }
}
