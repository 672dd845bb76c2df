//! Reading the input and writing the output.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use phiddle_core::presentation::MAX_BYTES;

use crate::outcome::{Failure, Outcome};
use crate::{progress, report};

/// The bytes of a file, or of standard input for `-`. Too many are refused, since a part must not pass
/// for the whole.
pub fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    let (mut bytes, limit) = (Vec::new(), MAX_BYTES as u64 + 1);
    let read = if path == Path::new("-") {
        progress::aside(&[], || io::stdin().take(limit).read_to_end(&mut bytes))
    } else {
        File::open(path).and_then(|file| {
            bytes.reserve_exact(file.metadata()?.len().min(limit) as usize + 1);
            file.take(limit).read_to_end(&mut bytes)
        })
    };
    let fail = |why: String| Failure::Usage(format!("cannot read {}: {why}", report::name(path)));
    match read.map_err(|error| fail(error.to_string()))? {
        ..=MAX_BYTES => Ok(bytes),
        _ => Err(fail(format!("it is over the limit of {} MiB", MAX_BYTES >> 20))),
    }
}

/// The content of a file, which must be UTF-8.
pub fn read_text(path: &Path) -> Result<String, Failure> {
    decode_text(path, read(path)?)
}

/// `bytes`, which were read from `path` and must be UTF-8.
pub fn decode_text(path: &Path, bytes: Vec<u8>) -> Result<String, Failure> {
    String::from_utf8(bytes).map_err(|_| Failure::Usage(format!("{} is not UTF-8 text", path.display())))
}

/// Writes `text` to standard output.
pub fn print(text: &str) -> Outcome {
    write(None, text.as_bytes())
}

/// Writes to a file, or to standard output if there is none or it is `-`. A reader that has left is no failure.
pub fn write(path: Option<&Path>, bytes: &[u8]) -> Outcome {
    let path = path.filter(|&path| path != Path::new("-"));
    let written = match path {
        Some(path) => replace(path, bytes),
        None => progress::aside(bytes, || io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())),
    };
    match written {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::Usage(format!("cannot write {}: {error}", path.unwrap_or(Path::new("the output")).display())))
        }
        _ => Ok(()),
    }
}

/// Writes a file that does not exist, or that a dangling link names. If that fails, no partial file is left.
fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let written = File::create(path)?.write_all(bytes);
    written.inspect_err(|_| drop(path.canonicalize().and_then(fs::remove_file)))
}

/// Gives a file new content. An ordinary file that exists may be the input, so it is kept until the new one is whole.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // `/dev/stdout` may lead to a file too, which whoever opened it must go on seeing.
    let is_device = path.starts_with("/dev") || path.starts_with("/proc");
    let Some(target) = path.canonicalize().ok().filter(|target| target.is_file() && !is_device) else {
        return if is_device || path.exists() { fs::write(path, bytes) } else { create(path, bytes) };
    };
    // A rename would not mind that the file is read-only.
    let permissions = File::options().append(true).open(&target)?.metadata()?.permissions();
    let draft = target.with_file_name(format!(".phiddle-{}.tmp", std::process::id()));
    let mut file = match File::create_new(&draft) {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => return fs::write(path, bytes),
        created => created?,
    };
    let written = file.set_permissions(permissions).and_then(|()| file.write_all(bytes));
    drop(file);
    written.and_then(|()| fs::rename(&draft, &target)).inspect_err(|_| drop(fs::remove_file(&draft)))
}
