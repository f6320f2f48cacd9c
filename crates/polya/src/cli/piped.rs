//! Lines from a pipe, each as soon as it comes, in any encoding that a file may have.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read};

use polya_base::decode;
use polya_base::limits::FILE_BYTES;

#[derive(Default)]
pub struct Lines(VecDeque<String>);

impl Lines {
    pub fn read(&mut self) -> io::Result<Option<String>> {
        if self.0.is_empty() {
            let (mut input, mut bytes) =
                (io::stdin().lock().take(FILE_BYTES as u64 + 1), Vec::new());
            input.read_until(b'\n', &mut bytes)?;
            // Only a saved file is in UTF-16, so the rest of it is there already.
            if bytes.contains(&0) || bytes.starts_with(&[0xff, 0xfe]) {
                input.read_to_end(&mut bytes)?;
            }
            if bytes.len() > FILE_BYTES {
                return Err(io::Error::other(format!("a line is over {} MiB", FILE_BYTES >> 20)));
            }
            self.0.extend(decode(&bytes).map_err(io::Error::other)?.lines().map(String::from));
        }
        Ok(self.0.pop_front())
    }
}
