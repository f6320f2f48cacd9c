//! Bytes to text, as people's editors save it.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// The bytes are not text in any encoding that polya reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("it holds binary data, not text")]
pub struct NotText;

/// Decodes UTF-8, UTF-16 or Windows-1252, drops a byte-order mark, and ends every line with `\n`.
pub fn decode(bytes: &[u8]) -> Result<String, NotText> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (guess(bytes), 0));
    let text = encoding
        .decode_without_bom_handling_and_without_replacement(&bytes[mark..])
        .ok_or(NotText)?;
    // DOS editors end a file with Ctrl-Z.
    let text = text.strip_suffix('\x1a').unwrap_or(&text);
    if text.chars().any(|c| c.is_control() && !c.is_whitespace()) {
        return Err(NotText);
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    let mostly_zero = |offset| {
        let zeros = bytes.iter().skip(offset).step_by(2).filter(|&&byte| byte == 0).count();
        zeros * 4 > bytes.len()
    };
    if mostly_zero(1) {
        UTF_16LE
    } else if mostly_zero(0) {
        UTF_16BE
    } else if std::str::from_utf8(bytes).is_ok() {
        encoding_rs::UTF_8
    } else {
        WINDOWS_1252
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let utf16: Vec<u8> = "café\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let marked = [&[0xff, 0xfe], &utf16[..]].concat();
        for bytes in [b"\xef\xbb\xbfcaf\xc3\xa9\n", &b"caf\xe9\r"[..], &utf16, &marked] {
            assert_eq!(decode(bytes).as_deref(), Ok("café\n"));
        }
    }

    #[test]
    fn binary_data_is_refused() {
        assert_eq!(decode(b"\x7fELF\x02\x01\x01\0"), Err(NotText));
        assert_eq!(decode(&[0; 64]), Err(NotText));
    }
}
