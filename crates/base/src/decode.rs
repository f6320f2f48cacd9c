//! Bytes to text, as people's editors save it.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// The bytes are not text in any encoding that polya reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotText {
    #[error("it holds binary data, not text")]
    Binary,
    #[error("line {line} has the control character U+{code:04X}, which is not text")]
    Control { line: usize, code: u32 },
}

/// Decodes UTF-8, UTF-16 or Windows-1252, drops a byte-order mark, and ends every line with `\n`.
pub fn decode(bytes: &[u8]) -> Result<String, NotText> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (guess(bytes), 0));
    let bytes = &bytes[mark..];
    let text = match encoding.decode_without_bom_handling_and_without_replacement(bytes) {
        Some(text) => text,
        None if encoding == UTF_8 => mixed(bytes).into(),
        None => return Err(NotText::Binary),
    };
    // DOS editors end a file with Ctrl-Z.
    let text = text.strip_suffix('\x1a').unwrap_or(&text).replace("\r\n", "\n");
    let text = if text.contains('\r') { text.replace('\r', "\n") } else { text };
    let mut controls = text.char_indices().filter(|(_, c)| c.is_control() && !c.is_whitespace());
    match controls.next() {
        None => Ok(text),
        Some(_) if controls.count() * 16 > text.len() => Err(NotText::Binary),
        Some((at, control)) => {
            let line = text[..at].matches('\n').count() + 1;
            Err(NotText::Control { line, code: control.into() })
        }
    }
}

/// UTF-8 into which some Windows-1252 has been pasted.
fn mixed(bytes: &[u8]) -> String {
    let western = |bytes| WINDOWS_1252.decode_without_bom_handling(bytes).0;
    bytes.utf8_chunks().flat_map(|chunk| [chunk.valid().into(), western(chunk.invalid())]).collect()
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    let mostly_zero = |offset| {
        let zeros = bytes.iter().skip(offset).step_by(2).filter(|&&byte| byte == 0).count();
        zeros * 4 > bytes.len()
    };
    let mostly_utf_8 = || {
        let wide = |text: &str| text.chars().filter(|c| !c.is_ascii()).count() as isize;
        let lead =
            |chunk: std::str::Utf8Chunk| wide(chunk.valid()) - chunk.invalid().len() as isize;
        bytes.utf8_chunks().map(lead).sum::<isize>() >= 0
    };
    if mostly_zero(1) {
        UTF_16LE
    } else if mostly_zero(0) {
        UTF_16BE
    } else if std::str::from_utf8(bytes).is_ok() || mostly_utf_8() {
        UTF_8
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
        assert_eq!(decode(b"caf\xc3\xa9 caf\xe9").as_deref(), Ok("café café"));
    }

    #[test]
    fn binary_data_is_refused() {
        assert_eq!(decode(b"\x7fELF\x02\x01\x01\0"), Err(NotText::Binary));
        assert_eq!(decode(&[0; 64]), Err(NotText::Binary));
        assert_eq!(decode(b"one\r\n\x1b[1mtwo"), Err(NotText::Control { line: 2, code: 0x1b }));
    }
}
