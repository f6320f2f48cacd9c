//! Reads a safetensors file straight into its tensors. Candle's own loaders either hold the
//! file in memory as well, which doubles the memory touched, or map it, which is unsafe.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use candle_core::{Device, Error, Result, Tensor};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct Entry {
    shape: Vec<usize>,
    /// Counted from the end of the header.
    data_offsets: (u32, u32),
}

/// The file's 32-bit float tensors, by name.
pub fn read(path: &Path) -> Result<HashMap<String, Tensor>> {
    let mut file = File::open(path)?;
    let mut length = [0; 8];
    file.read_exact(&mut length)?;
    let header = std::io::BufReader::new((&file).take(u64::from_le_bytes(length)));
    let header: HashMap<String, Value> = serde_json::from_reader(header).map_err(Error::msg)?;
    let data = file.stream_position()?;

    let mut buffer = vec![0; 64 << 10];
    let mut tensors = HashMap::new();
    for (name, entry) in header.into_iter().filter(|(_, entry)| entry["dtype"] == "F32") {
        let Entry { shape, data_offsets: (start, end) } =
            serde_json::from_value(entry).map_err(Error::msg)?;
        file.seek(SeekFrom::Start(data + u64::from(start)))?;
        let mut left = end.saturating_sub(start) as usize;
        if shape.iter().try_fold(4usize, |bytes, &side| bytes.checked_mul(side)) != Some(left) {
            return Err(Error::msg(format!("the size of {name} does not fit its shape")));
        }
        let mut values = Vec::with_capacity(left / 4);
        while let size @ 1.. = left.min(buffer.len()) {
            file.read_exact(&mut buffer[..size])?;
            values.extend(buffer[..size].as_chunks().0.iter().copied().map(f32::from_le_bytes));
            left -= size;
        }
        tensors.insert(name, Tensor::from_vec(values, shape, &Device::Cpu)?);
    }
    Ok(tensors)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_candle_wrote_and_refuses_every_part_of_it() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("model.safetensors");
        let rows = [[1.5f32, -2.0], [0.0, 4.0]];
        Tensor::new(&rows, &Device::Cpu).unwrap().save_safetensors("w", &path).unwrap();
        assert_eq!(read(&path).unwrap()["w"].to_vec2::<f32>().unwrap(), rows);
        let bytes = std::fs::read(&path).unwrap();
        for end in 0..bytes.len() {
            std::fs::write(&path, &bytes[..end]).unwrap();
            assert!(read(&path).is_err(), "{end}");
        }
    }
}
