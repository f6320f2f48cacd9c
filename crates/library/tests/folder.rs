//! A user's folder of spaces.

use std::fs;

use polya_library::Library;

#[test]
fn the_users_spaces_are_added_and_win() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
    write("jugs.space", b"\xef\xbb\xbfspace jugs {}\r\n");
    write("stairs.space", b"space stairs {}");
    write("stairs.reading", b"format 1");
    write("._stairs.space", b"\0\x05");
    write("notes.txt", b"");
    let library = Library::built_in().with_folder(folder.path()).unwrap();

    assert_eq!(library.entries().len(), Library::built_in().entries().len() + 1);
    let jugs = library.get("jugs").unwrap();
    assert_eq!((jugs.space.as_str(), &jugs.reading), ("space jugs {}\n", &None));
    assert_eq!(library.get("stairs").unwrap().reading.as_deref(), Some("format 1"));
}

#[test]
fn an_unreadable_folder_or_file_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let message = |path| Library::built_in().with_folder(path).unwrap_err().to_string();
    let missing = folder.path().join("missing");
    assert!(message(&missing).contains("missing"));
    fs::write(folder.path().join("photo.space"), b"\x7fELF\x02\x01\x01\0").unwrap();
    assert!(message(folder.path()).contains("photo.space: it holds binary data"));
}
