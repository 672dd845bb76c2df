//! Files and pipes that fail: nothing is lost, and the message says what happened.

#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

/// A new folder that holds a valid module, `in.ll`, of some hundred kilobytes.
fn folder(name: &str) -> (PathBuf, String) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    let text = format!("; a comment\n@text = constant [200000 x i8] c\"{}\"\n", "a".repeat(200_000));
    fs::write(folder.join("in.ll"), &text).unwrap();
    (folder, text)
}

/// The status and standard error of a script, in which `$0` is the command.
fn shell(folder: &Path, script: &str) -> (i32, String) {
    let arguments = ["-o", "pipefail", "-c", script, env!("CARGO_BIN_EXE_phiddle")];
    let output = Command::new("bash").args(arguments).current_dir(folder).env("NO_COLOR", "1").output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn each_fault_is_named() {
    let (folder, _) = folder("named");
    assert_eq!(shell(&folder, "$0 opt in.ll | head -0"), (0, String::new()));
    for (script, words) in [
        ("$0 opt in.ll > /dev/full", "cannot write the output: No space left"),
        ("$0 opt in.ll -o /dev/full", "cannot write /dev/full: No space left"),
        ("$0 opt in.ll -o no/out.ll", "cannot write no/out.ll: No such file"),
        ("$0 verify no.ll", "cannot read no.ll: No such file"),
        ("$0 verify .", "cannot read .: Is a directory"),
        ("$0 fix - < /dev/zero", "cannot read <stdin>: it is over the limit of 256 MiB"),
    ] {
        let (status, err) = shell(&folder, script);
        assert!(status == 2 && err.contains(words), "{script}: {status} {err}");
    }
}

#[test]
fn the_input_outlives_a_write_onto_it_that_fails() {
    let (folder, text) = folder("kept");
    let (status, err) = shell(&folder, "trap '' XFSZ; ulimit -f 8; $0 opt in.ll -o in.ll");
    assert!(status == 2 && err.contains("cannot write in.ll: File too large"), "{status} {err}");
    assert_eq!(shell(&folder, "echo oops | $0 opt - -o in.ll").0, 1);
    assert!(fs::read_to_string(folder.join("in.ll")).unwrap() == text);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_failed_write_leaves_no_new_file() {
    let (directory, _) = folder("unwritten");
    for command in ["opt in.ll -o new.ll", "fix in.ll -o new.ll", "opt in.ll -o dangling.ll"] {
        let setup = "ln -sf target.ll dangling.ll; trap '' XFSZ; ulimit -f 8";
        let (status, err) = shell(&directory, &format!("{setup}; $0 {command}"));
        assert!(status == 2 && err.contains("File too large"), "{command}: {status} {err}");
        assert_eq!(fs::read_dir(&directory).unwrap().count(), 2, "{command}");
    }
}

#[test]
fn a_completed_fragment_is_valid_only_with_its_assumptions() {
    let (status, err) = shell(Path::new("."), "echo 'call void @f()' | $0 verify - --fragment");
    assert!(status == 0 && err.contains("valid only with 3 assumptions"), "{status} {err}");
}

#[test]
fn a_file_that_is_replaced_keeps_its_mode_and_its_links() {
    let (folder, _) = folder("replaced");
    let (file, link) = (folder.join("in.ll"), folder.join("link.ll"));
    symlink(&file, &link).unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    assert_eq!(shell(&folder, "$0 opt link.ll -o link.ll"), (0, String::new()));
    assert!(link.is_symlink() && !fs::read_to_string(&file).unwrap().contains("a comment"));
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn saved_colours_are_named() {
    let (status, err) = shell(Path::new("."), r"printf '\e[1mdeclare\e[0m void @f()' | $0 verify -");
    assert!(status == 1 && err.contains("a terminal's colour code"), "{status} {err}");
}
