//! SQLite files for the Soar kernel's semantic and episodic memory.
//!
//! Internal to polya: nothing here is a stable interface.
//!
//! The kernel says what the tables are. Each row gets one more column, a checksum, since SQLite
//! notices damage to its own structure but not to the data.

mod header;
mod rows;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use polya_soar::Storage;
use polya_soar::storage::{Change, Database, Format, Reader, Table};
use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE as LEAVE_LOG;
use rusqlite::{Connection, Error, ErrorCode, OpenFlags, params_from_iter};

use rows::{checksum, from_sql, to_sql};

/// SQLite files, for a host's `storage` to return.
pub const SQLITE: Storage = Storage::new(|path, format| Ok(Box::new(File::open(path, format)?)));

const IN_USE: &str = "it is in use by another memory, agent or program";

/// A file that this process has open. A second opening must not so much as read its header: on Unix,
/// closing any descriptor of a file drops all the process's locks on it.
struct Claim(PathBuf);

impl Claim {
    fn all() -> MutexGuard<'static, BTreeSet<PathBuf>> {
        static CLAIMS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
        CLAIMS.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn new(path: &Path) -> Result<Self, String> {
        let in_folder = || {
            let path = std::path::absolute(path).ok()?;
            Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
        };
        let path =
            path.canonicalize().ok().or_else(in_folder).ok_or("its folder does not exist")?;
        if Self::all().insert(path.clone()) { Ok(Self(path)) } else { Err(IN_USE.into()) }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        Self::all().remove(&self.0);
    }
}

struct File {
    connection: Connection,
    /// As the user knows it.
    name: String,
    flushes: Option<bool>,
    /// Dropped after the connection.
    _claim: Claim,
}

fn damaged(detail: impl std::fmt::Display) -> String {
    format!("it is damaged ({detail})")
}

fn explain(error: Error) -> String {
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => IN_USE.into(),
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown) | None => {
            damaged(error)
        }
        Some(_) => error.to_string(),
    }
}

fn refusal(name: &str, why: String) -> String {
    format!("cannot open {name}: {why}. It has not been changed")
}

impl File {
    fn open(path: &Path, format: &Format) -> Result<Self, String> {
        let name = path.display().to_string();
        let open = || {
            let claim = Claim::new(path)?;
            header::check(&claim.0, format)?;
            let connection = connect(&claim.0, format).map_err(explain)?;
            let check = connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0));
            match check.map_err(explain)? {
                Some::<String>(fault) if fault != "ok" => Err(damaged(fault.replace('\n', " "))),
                _ => Ok(Self { connection, name: name.clone(), flushes: None, _claim: claim }),
            }
        };
        open().map_err(|why| refusal(&name, why))
    }

    fn each_row(&self, table: &Table, reader: Reader) -> Result<(), String> {
        let (columns, keys) = (table.columns.join(", "), table.columns[..table.keys].join(", "));
        let sql = format!("SELECT {columns}, checksum FROM {} ORDER BY {keys}", table.name);
        let mut statement = self.connection.prepare(&sql).map_err(explain)?;
        let mut rows = statement.query([]).map_err(explain)?;
        while let Some(row) = rows.next().map_err(explain)? {
            let cells = (0..table.columns.len()).map(|column| from_sql(row.get_ref(column).ok()?));
            let sum = row.get(table.columns.len()).ok();
            let cells = cells.collect::<Option<Vec<_>>>().filter(|it| sum == Some(checksum(it)));
            cells
                .and_then(|cells| reader(&cells))
                .ok_or_else(|| damaged(format_args!("a row of `{}` is wrong", table.name)))?;
        }
        Ok(())
    }

    fn write(&mut self, changes: &[Change], flush: bool) -> Result<(), Error> {
        if self.flushes != Some(flush) {
            // With a write-ahead log, even the cheaper setting never leaves a file damaged.
            self.connection.pragma_update(
                None,
                "synchronous",
                if flush { "FULL" } else { "NORMAL" },
            )?;
            self.connection.pragma_update(None, "journal_mode", "WAL")?;
            self.connection.set_db_config(LEAVE_LOG, false)?;
            self.flushes = Some(flush);
        }
        let transaction = self.connection.transaction()?;
        for change in changes {
            let run = |sql: String, values: Vec<_>| {
                transaction.prepare_cached(&sql)?.execute(params_from_iter(values))
            };
            match change {
                Change::Clear(table) => run(format!("DELETE FROM {}", table.name), Vec::new()),
                Change::Delete(Table { name, columns, .. }, key) => {
                    run(format!("DELETE FROM {name} WHERE {} = ?", columns[0]), vec![to_sql(key)])
                }
                Change::Put(table, cells) => run(
                    format!("REPLACE INTO {} VALUES ({}?)", table.name, "?, ".repeat(cells.len())),
                    cells.iter().map(to_sql).chain([checksum(cells).into()]).collect(),
                ),
            }?;
        }
        transaction.commit()
    }
}

/// Takes the lock, which is then kept, and makes the tables of a new file. That is done without a
/// write-ahead log, so that the file's own header always says what it is.
fn connect(path: &Path, format: &Format) -> Result<Connection, Error> {
    // Closing would move a log that a killed process left into the file, which may yet be refused.
    let mut log = path.as_os_str().to_owned();
    log.push("-wal");
    let has_log = Path::new(&log).exists();
    let connection =
        Connection::open_with_flags(path, OpenFlags::default() - OpenFlags::SQLITE_OPEN_URI)?;
    connection.set_db_config(LEAVE_LOG, has_log)?;
    connection.busy_timeout(Duration::ZERO)?;
    connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")?;
    if connection.pragma_query_value(None, "application_id", |row| row.get::<_, i32>(0))? == 0 {
        connection.pragma_update(None, "application_id", i32::from_be_bytes(format.signature))?;
        connection.pragma_update(None, "user_version", format.version)?;
        for Table { name, columns, keys } in format.tables {
            // Columns have no types, so that 1, 1.0 and |1| stay different.
            let (columns, keys) = (columns.join(", "), columns[..*keys].join(", "));
            connection.execute_batch(&format!(
                "CREATE TABLE {name} ({columns}, checksum, PRIMARY KEY ({keys})) WITHOUT ROWID"
            ))?;
        }
    }
    connection.execute_batch("COMMIT")?;
    Ok(connection)
}

impl Database for File {
    fn read(&mut self, table: &Table, reader: Reader) -> Result<(), String> {
        self.each_row(table, reader).map_err(|why| refusal(&self.name, why))
    }

    fn commit(&mut self, changes: &[Change], flush: bool) -> Result<(), String> {
        let outcome = self.write(changes, flush);
        outcome.map_err(|error| format!("cannot write {}: {}", self.name, explain(error)))
    }
}
