//! A secret that is too long for one keychain entry is kept in several, and its own entry names them.

use keyring::Result;

use crate::new_id;

/// No secret of ours starts with a control character.
const INDEX_MARK: char = '\u{1}';

pub(super) trait Shelf {
    /// In bytes of UTF-8, which are never fewer than the units of UTF-16.
    const LONGEST: usize;

    fn get(&self, key: &str) -> Result<String>;
    fn set(&self, key: &str, text: &str) -> Result<()>;
    fn remove(&self, key: &str) -> Result<()>;
}

pub(super) fn read(shelf: &impl Shelf, key: &str) -> Result<String> {
    let stored = shelf.get(key)?;
    match &*named_in(&stored) {
        [] => Ok(stored),
        pieces => pieces.iter().map(|piece| shelf.get(piece)).collect(),
    }
}

/// New pieces get new names and the index goes last, so a write that fails leaves the old secret whole.
pub(super) fn write<S: Shelf>(shelf: &S, key: &str, secret: &str) -> Result<()> {
    replacing(shelf, key, || {
        if secret.len() <= S::LONGEST {
            return shelf.set(key, secret);
        }
        let (stem, mut rest, mut count) = (new_id(), secret, 0);
        while !rest.is_empty() {
            let (piece, after) = rest.split_at(rest.floor_char_boundary(S::LONGEST));
            shelf.set(&format!("{stem}/{count}"), piece)?;
            (rest, count) = (after, count + 1);
        }
        shelf.set(key, &format!("{INDEX_MARK}{stem}/{count}"))
    })
}

pub(super) fn delete(shelf: &impl Shelf, key: &str) -> Result<()> {
    replacing(shelf, key, || shelf.remove(key))
}

fn replacing<S: Shelf>(shelf: &S, key: &str, change: impl FnOnce() -> Result<()>) -> Result<()> {
    // Reading may cost the owner a prompt, so it is not done where there are never pieces.
    let old = if S::LONGEST == usize::MAX { String::new() } else { shelf.get(key).unwrap_or_default() };
    change()?;
    named_in(&old).iter().for_each(|piece| drop(shelf.remove(piece)));
    Ok(())
}

fn named_in(stored: &str) -> Vec<String> {
    let (stem, count) = stored.strip_prefix(INDEX_MARK).and_then(|index| index.split_once('/')).unwrap_or_default();
    (0..count.parse::<u16>().unwrap_or_default()).map(|place| format!("{stem}/{place}")).collect()
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::collections::HashMap;

    use keyring::Error;

    use super::*;

    #[derive(Default)]
    struct Small(RefCell<HashMap<String, String>>);

    impl Shelf for Small {
        const LONGEST: usize = 50;

        fn get(&self, key: &str) -> Result<String> {
            self.0.borrow().get(key).cloned().ok_or(Error::NoEntry)
        }

        fn set(&self, key: &str, text: &str) -> Result<()> {
            assert!(text.encode_utf16().count() <= Self::LONGEST);
            self.0.borrow_mut().insert(key.into(), text.into());
            Ok(())
        }

        fn remove(&self, key: &str) -> Result<()> {
            self.0.borrow_mut().remove(key).map(drop).ok_or(Error::NoEntry)
        }
    }

    #[test]
    fn a_secret_of_any_length_comes_back_whole_and_leaves_no_piece_behind() {
        let shelf = Small::default();
        for (secret, entries) in [("é😀".repeat(30), 5), ("a".repeat(51), 3), ("a".repeat(50), 1), ("b".repeat(150), 4)]
        {
            write(&shelf, "key", &secret).unwrap();
            assert_eq!((read(&shelf, "key").unwrap(), shelf.0.borrow().len()), (secret, entries));
        }
        delete(&shelf, "key").unwrap();
        assert!(shelf.0.borrow().is_empty());
    }
}
