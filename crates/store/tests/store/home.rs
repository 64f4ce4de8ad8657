use std::fs;

use keylend_store::Home;

use crate::Scratch;

#[test]
fn a_file_in_the_folders_place_is_refused_and_kept() {
    let scratch = Scratch::new();
    let path = scratch.folder.path().join("notes");
    fs::write(&path, "mine").unwrap();
    assert_eq!(Home::locate(Some(path.clone())).unwrap_err().path, path);
    assert_eq!(fs::read_to_string(path).unwrap(), "mine");
}

#[cfg(unix)]
mod unix {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    use keylend_store::Home;

    use crate::Scratch;

    fn mode(home: &Home) -> u32 {
        fs::metadata(home.path()).unwrap().permissions().mode() & 0o1777
    }

    /// Whether a folder of that mode is accepted, and its mode afterwards.
    fn located_with(initial: u32) -> (bool, u32) {
        let scratch = Scratch::new();
        fs::set_permissions(scratch.home.path(), Permissions::from_mode(initial)).unwrap();
        (Home::locate(Some(scratch.home.path().into())).is_ok(), mode(&scratch.home))
    }

    #[test]
    fn only_the_owner_can_enter_the_folder() {
        assert_eq!(mode(&Scratch::new().home), 0o700);
        assert_eq!(located_with(0o755), (true, 0o700));
    }

    #[test]
    fn a_folder_shared_by_everyone_is_refused_and_keeps_its_mode() {
        assert_eq!(located_with(0o1777), (false, 0o1777));
    }

    #[test]
    fn a_link_to_the_folder_is_the_same_folder() {
        let scratch = Scratch::new();
        let link = scratch.folder.path().join("link");
        symlink(scratch.home.path(), &link).unwrap();
        assert_eq!(Home::locate(Some(link)).unwrap(), scratch.home);
    }
}
