//! The two parts of SQLite's C interface that rusqlite does not wrap for us.
#![expect(unsafe_code, reason = "rusqlite has no sqlite3_db_status, and its pre-update hook needs libclang to build")]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::{ptr, slice};

use rusqlite::{Connection, ffi};

use crate::cell::{Cell, Row};
use crate::statement::Observed;

type Observer<'a> = &'a mut dyn FnMut(Observed<'_>);
type Fetch = unsafe extern "C" fn(*mut ffi::sqlite3, c_int, *mut *mut ffi::sqlite3_value) -> c_int;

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
    // SAFETY: `observer` is the pointer given in `observing`, which nothing else uses meanwhile. SQLite passes its
    // own handle and a NUL-terminated name, both good until we return, and this is the hook that `row` asks for.
    unsafe {
        (*observer.cast::<Observer<'_>>())(Observed {
            table: &CStr::from_ptr(table).to_string_lossy(),
            before: (operation != ffi::SQLITE_INSERT).then(|| row(database, ffi::sqlite3_preupdate_old)),
            after: (operation != ffi::SQLITE_DELETE).then(|| row(database, ffi::sqlite3_preupdate_new)),
            rowids: (old_rowid, new_rowid),
            is_direct: ffi::sqlite3_preupdate_depth(database) == 0,
        });
    }
}

/// A generated column that is not stored is null.
///
/// # Safety
/// Only inside the pre-update hook of `database`, for a side of the change that exists.
unsafe fn row(database: *mut ffi::sqlite3, fetch: Fetch) -> Row {
    // SAFETY: these calls are allowed inside the hook. A value's bytes are copied before the next call on it, and
    // its length is asked for after its pointer, since that may convert the text.
    unsafe {
        let cell = |column| {
            let mut value = ptr::null_mut();
            if fetch(database, column, &raw mut value) != ffi::SQLITE_OK {
                return Cell::Null;
            }
            let copy = |bytes: *const u8| match usize::try_from(ffi::sqlite3_value_bytes(value)) {
                Ok(length) if !bytes.is_null() => slice::from_raw_parts(bytes, length).to_vec().into(),
                _ => Vec::new().into(),
            };
            match ffi::sqlite3_value_type(value) {
                ffi::SQLITE_INTEGER => Cell::Integer(ffi::sqlite3_value_int64(value)),
                ffi::SQLITE_FLOAT => Cell::Real(ffi::sqlite3_value_double(value)),
                ffi::SQLITE_TEXT => Cell::Text(copy(ffi::sqlite3_value_text(value))),
                ffi::SQLITE_BLOB => Cell::Bytes(copy(ffi::sqlite3_value_blob(value).cast())),
                _ => Cell::Null,
            }
        };
        (0..ffi::sqlite3_preupdate_count(database)).map(cell).collect()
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
