//! Writing CSV, and replacing files safely.

use std::fs;

use gibbsquad_io::{CsvWriter, check_outputs, spell_number, write_all};

use crate::{assert_refused, table, with_files};

#[test]
fn formulas_are_written_as_text_and_read_back() {
    let texts = ["=1+1", "+A1", "-x", "@SUM(A1)", "'=1", "-1.5"];
    let mut csv = CsvWriter::new();
    csv.text("=name").text("n").end_row();
    for text in texts {
        csv.text(text).integer(1).end_row();
    }
    let bytes = csv.finish();
    assert_eq!(bytes, b"'=name,n\n'=1+1,1\n'+A1,1\n'-x,1\n'@SUM(A1),1\n''=1,1\n-1.5,1\n");
    let table = table(bytes).unwrap();
    assert_eq!(table.names(), ["=name", "n"]);
    assert_eq!(table.texts(0).unwrap(), texts);
}

#[test]
fn files_are_replaced_and_nothing_else_is_left() {
    with_files(&["old"], |paths| {
        let new = paths[0].with_extension("json");
        check_outputs(&[&paths[0], &new], &[]).unwrap();
        write_all(&[(&paths[0], b"first"), (&new, b"second")]).unwrap();
        assert_eq!([&paths[0], &new].map(|path| fs::read_to_string(path).unwrap()), ["first", "second"]);
        assert_eq!(fs::read_dir(new.parent().unwrap()).unwrap().count(), 2);
    });
}

#[test]
fn a_failure_leaves_every_file_as_it_was() {
    with_files(&["old"], |paths| {
        let folder = paths[0].parent().unwrap();
        assert_refused(write_all(&[(&paths[0], b"new"), (&folder.join("absent/b.csv"), b"")]), "does not exist");
        assert_refused(write_all(&[(&paths[0], b"new"), (folder, b"")]), "it is a folder");
        assert_eq!(fs::read(&paths[0]).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
    });
}

#[test]
fn an_output_is_never_an_input_or_another_output() {
    with_files(&["draws"], |paths| {
        let input = &paths[0];
        let folder = paths[0].parent().unwrap();
        fs::hard_link(input, folder.join("linked.csv")).unwrap();
        for spelling in ["1.csv", "./1.csv", "linked.csv"] {
            assert_refused(check_outputs(&[&folder.join(spelling)], &[input]), "would overwrite the input");
        }
        assert_refused(check_outputs(&[&folder.join("new"), &folder.join("./new")], &[]), "two outputs");
    });
}

#[cfg(unix)]
#[test]
fn links_and_permissions_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    with_files(&["old"], |paths| {
        let file = &paths[0];
        let link = paths[0].with_extension("link");
        symlink(file, &link).unwrap();
        fs::set_permissions(file, fs::Permissions::from_mode(0o640)).unwrap();
        assert_refused(check_outputs(&[&link], &[file]), "would overwrite the input");
        write_all(&[(&link, b"new")]).unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(file).unwrap(), b"new");
        assert_eq!(fs::metadata(file).unwrap().permissions().mode() & 0o777, 0o640);
    });
}

#[test]
fn numbers_are_short_and_whole_ones_have_no_point() {
    let spelled = [3.0, -20.0, 0.0, 0.1, 10.05, 1e-5, 9e-6, 1e15, 1e16].map(spell_number);
    assert_eq!(spelled, ["3", "-20", "0", "0.1", "10.05", "0.00001", "9e-6", "1000000000000000", "1e16"]);
}
