//! The two parts of SQLite's C interface that rusqlite does not wrap for us.
#![expect(unsafe_code, reason = "rusqlite has no sqlite3_db_status, and its pre-update hook needs libclang to build")]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::{ptr, slice};

use rusqlite::types::ValueRef;
use rusqlite::{Connection, ffi};

use super::Knock;

/// One row, just before it is deleted, changed or added.
pub(super) struct RowChange<'a> {
    pub knock: Knock,
    pub table: &'a CStr,
    /// Before and after. Zero in a table that has none.
    pub rowids: (i64, i64),
    /// Made by the statement itself, not by a trigger or a foreign key.
    pub is_direct: bool,
    database: *mut ffi::sqlite3,
}

type Observer<'a> = &'a mut dyn FnMut(&RowChange<'_>);

/// Shows `observer` every row that `work` changes, even those that a clash replaces or that emptying a table drops.
/// Statements must be prepared inside `work`.
pub(super) fn observing<T>(connection: &Connection, mut observer: Observer<'_>, work: impl FnOnce() -> T) -> T {
    struct Hooked<'a>(&'a Connection);
    impl Drop for Hooked<'_> {
        fn drop(&mut self) {
            // SAFETY: the handle is open while the connection is borrowed.
            unsafe { ffi::sqlite3_preupdate_hook(self.0.handle(), None, ptr::null_mut()) };
        }
    }
    let _hooked = Hooked(connection);
    // SAFETY: as above. `_hooked` removes the hook before `observer` goes, even if `work` panics.
    unsafe { ffi::sqlite3_preupdate_hook(connection.handle(), Some(on_row), (&raw mut observer).cast()) };
    work()
}

unsafe extern "C" fn on_row(
    observer: *mut c_void,
    database: *mut ffi::sqlite3,
    operation: c_int,
    _schema: *const c_char,
    table: *const c_char,
    old_rowid: i64,
    new_rowid: i64,
) {
    let knock = match operation {
        ffi::SQLITE_DELETE => Knock::Deleted,
        ffi::SQLITE_INSERT => Knock::Added,
        _ => Knock::Changed,
    };
    // SAFETY: `observer` is the pointer given in `observing`, which nothing else uses meanwhile. SQLite passes its
    // own handle and a NUL-terminated name, both good until we return.
    let (observer, table, depth) = unsafe {
        (&mut *observer.cast::<Observer<'_>>(), CStr::from_ptr(table), ffi::sqlite3_preupdate_depth(database))
    };
    observer(&RowChange { knock, table, rowids: (old_rowid, new_rowid), is_direct: depth == 0, database });
}

impl RowChange<'_> {
    /// Nothing, for a row that is being added.
    pub fn each_old_cell(&self, mut visit: impl FnMut(ValueRef<'_>)) {
        if self.knock == Knock::Added {
            return;
        }
        // SAFETY: a `RowChange` exists only inside the hook, where these calls are allowed. A value's bytes are good
        // until the next call on it, and `visit` can't keep them.
        unsafe {
            for column in 0..ffi::sqlite3_preupdate_count(self.database) {
                let mut value = ptr::null_mut();
                if ffi::sqlite3_preupdate_old(self.database, column, &raw mut value) != ffi::SQLITE_OK {
                    continue;
                }
                visit(match ffi::sqlite3_value_type(value) {
                    ffi::SQLITE_NULL => ValueRef::Null,
                    ffi::SQLITE_INTEGER => ValueRef::Integer(ffi::sqlite3_value_int64(value)),
                    ffi::SQLITE_FLOAT => ValueRef::Real(ffi::sqlite3_value_double(value)),
                    // The length is asked for first, because that may convert the text, and so move it.
                    _ => match (usize::try_from(ffi::sqlite3_value_bytes(value)), ffi::sqlite3_value_blob(value)) {
                        (Ok(length), bytes) if !bytes.is_null() => {
                            ValueRef::Blob(slice::from_raw_parts(bytes.cast(), length))
                        }
                        _ => ValueRef::Blob(&[]),
                    },
                });
            }
        }
    }
}

/// A deferred foreign key fails only at the commit, which a preview never reaches.
pub(super) fn has_broken_deferred_keys(connection: &Connection) -> bool {
    let (mut broken, mut unused) = (0, 0);
    // SAFETY: the handle is open while `connection` is borrowed, and SQLite only writes the two integers.
    unsafe {
        ffi::sqlite3_db_status(
            connection.handle(),
            ffi::SQLITE_DBSTATUS_DEFERRED_FKS,
            &raw mut broken,
            &raw mut unused,
            0,
        )
    };
    broken != 0
}
