//! The kernel's cells as SQLite's values.

use polya_soar::storage::Cell;
use rusqlite::types::{ToSqlOutput, ValueRef};

/// SQLite would turn a NaN into a null, so that is stored as its bits.
pub fn to_sql<'a>(cell: &'a Cell) -> ToSqlOutput<'a> {
    match cell {
        Cell::Null => rusqlite::types::Null.into(),
        Cell::Int(int) => (*int).into(),
        Cell::Float(float) if float.is_nan() => float.to_be_bytes().to_vec().into(),
        Cell::Float(float) => (*float).into(),
        Cell::Text(text) => (&**text).into(),
    }
}

pub fn from_sql(value: ValueRef<'_>) -> Option<Cell<'_>> {
    Some(match value {
        ValueRef::Null => Cell::Null,
        ValueRef::Integer(int) => Cell::Int(int),
        ValueRef::Real(float) => Cell::Float(float),
        ValueRef::Blob(bits) => Cell::Float(f64::from_be_bytes(bits.try_into().ok()?)),
        ValueRef::Text(text) => Cell::Text(str::from_utf8(text).ok()?.into()),
    })
}

/// 32-bit FNV-1a of each cell's bytes, followed by a letter for its type. It is part of the format.
pub fn checksum(cells: &[Cell]) -> u32 {
    let step = |sum: u32, byte: &u8| (sum ^ u32::from(*byte)).wrapping_mul(0x0100_0193);
    cells.iter().fold(0x811c_9dc5, |sum, cell| {
        let (bytes, letter): (&[u8], u8) = match cell {
            Cell::Null => (&[], b'n'),
            Cell::Int(int) => (&int.to_be_bytes(), b'i'),
            Cell::Float(float) => (&float.to_be_bytes(), b'f'),
            Cell::Text(text) => (text.as_bytes(), b't'),
        };
        bytes.iter().chain([&letter]).fold(sum, step)
    })
}
