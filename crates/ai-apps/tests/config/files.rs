//! What is not in a file's bytes: modes, links, missing folders, backups and the app's own writes.

use std::fs;

use keylend_ai_apps::Edit;

use crate::{Scratch, entry};

#[test]
fn a_missing_file_is_created_only_by_setting_the_entry() {
    let scratch = Scratch::empty();
    assert_eq!(scratch.config().entry().unwrap(), None);
    assert!(!scratch.remove().changed);
    assert_eq!(fs::read_dir(scratch.folder.path()).unwrap().count(), 0);

    assert_eq!(scratch.set(&entry("a")), Edit { changed: true, backup: None });
    assert_eq!(scratch.config().entry().unwrap(), Some(entry("a")));
    assert_eq!(fs::read_dir(scratch.path.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn the_app_overwriting_our_edit_is_noticed_and_can_be_mended() {
    let scratch = Scratch::holding("{}");
    let config = scratch.config();
    scratch.set(&entry("a"));
    fs::write(&scratch.path, r#"{"zoom":2}"#).unwrap();
    assert_eq!(config.entry().unwrap(), None);

    scratch.set(&entry("a"));
    assert_eq!(config.entry().unwrap(), Some(entry("a")));
    assert!(scratch.text().starts_with(r#"{"zoom":2,"#));
}

#[test]
fn the_first_backup_and_the_latest_nine_are_kept_for_each_file() {
    let scratch = Scratch::holding("{}");
    let other = Scratch { backups: scratch.backups.clone(), ..Scratch::holding("{}") };
    let others_first = other.set(&entry("a")).backup.unwrap();

    let made: Vec<_> = (0..15).map(|number| scratch.set(&entry(&number.to_string())).backup.unwrap()).collect();
    let kept: Vec<_> = (0..15).filter(|&number| made[number].exists()).collect();
    assert_eq!(kept, [0, 6, 7, 8, 9, 10, 11, 12, 13, 14]);
    assert_eq!(fs::read_to_string(&made[0]).unwrap(), "{}");
    assert!(others_first.exists());
}

#[test]
fn other_peoples_files_keep_every_byte_when_no_backup_can_be_made() {
    let scratch = Scratch::holding("{}");
    fs::write(&scratch.backups, "a file where the folder should be").unwrap();
    let error = scratch.config().set_entry(&entry("a"), &scratch.backups).unwrap_err();
    assert!(error.to_string().contains("could not be backed up"), "{error}");
    assert_eq!(scratch.text(), "{}");
}

#[test]
fn a_folder_in_the_files_place_is_refused() {
    let scratch = Scratch::empty();
    fs::create_dir_all(&scratch.path).unwrap();
    assert!(scratch.refusal().to_string().contains("not an ordinary file"));
}

#[cfg(unix)]
mod unix {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::path::Path;

    use crate::{Scratch, entry};

    fn mode(path: &Path) -> u32 {
        fs::metadata(path).unwrap().permissions().mode() & 0o777
    }

    fn set_mode(path: &Path, mode: u32) {
        fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
    }

    fn linked_to(target: &str) -> Scratch {
        let scratch = Scratch::empty();
        fs::create_dir(scratch.path.parent().unwrap()).unwrap();
        symlink(target, &scratch.path).unwrap();
        scratch
    }

    #[test]
    fn the_files_mode_is_kept_and_its_backup_is_private() {
        for original in [0o600, 0o644, 0o664] {
            let scratch = Scratch::holding("{}");
            set_mode(&scratch.path, original);
            let backup = scratch.set(&entry("a")).backup.unwrap();
            assert_eq!((mode(&scratch.path), mode(&backup), mode(&scratch.backups)), (original, 0o600, 0o700));
        }
    }

    #[test]
    fn a_new_file_is_private() {
        let scratch = Scratch::empty();
        scratch.set(&entry("a"));
        assert_eq!(mode(&scratch.path), 0o600);
    }

    #[test]
    fn a_read_only_file_is_refused() {
        let scratch = Scratch::holding("{}");
        set_mode(&scratch.path, 0o444);
        let error = scratch.refusal();
        assert!(error.to_string().contains("is read-only") && error.line().is_none(), "{error}");
    }

    #[test]
    fn a_read_only_file_that_holds_our_entry_can_be_read_but_not_edited() {
        let scratch = Scratch::holding("{}");
        scratch.set(&entry("a"));
        set_mode(&scratch.path, 0o444);
        assert!(!scratch.set(&entry("a")).changed);
        assert!(scratch.config().set_entry(&entry("b"), &scratch.backups).is_err());
        assert!(scratch.config().remove_entry(&scratch.backups).is_err());
        assert_eq!(scratch.config().entry().unwrap(), Some(entry("a")));
    }

    #[test]
    fn a_read_only_folder_is_refused() {
        let scratch = Scratch::holding("{}");
        let folder = scratch.path.parent().unwrap();
        set_mode(folder, 0o555);
        let error = scratch.refusal();
        set_mode(folder, 0o755);
        assert!(error.to_string().contains("read-only folder"), "{error}");
    }

    #[test]
    fn a_dangling_chain_of_links_stays_and_its_target_is_created() {
        let scratch = linked_to("../second-link");
        let second = scratch.folder.path().join("second-link");
        symlink("dotfiles/claude.json", &second).unwrap();
        scratch.set(&entry("a"));
        assert!(scratch.path.is_symlink() && second.is_symlink());
        assert!(fs::read_to_string(scratch.folder.path().join("dotfiles/claude.json")).unwrap().contains("keylend"));
    }

    #[test]
    fn a_link_to_itself_is_refused() {
        assert!(linked_to("claude_desktop_config.json").refusal().to_string().contains("in a circle"));
    }
}
