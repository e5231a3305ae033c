//! What identifies a program: its command, and the files that the command is seen to name.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use sha2::{Digest, Sha256};

use super::Signature;
use crate::saved::checkpoint_v1::hex;

/// A larger file is known by its size and its start.
const HASHED_BYTES: u64 = 1 << 28;

const SCRIPT_ENDINGS: [&str; 14] =
    ["awk", "bash", "do", "jar", "jl", "js", "lua", "m", "pl", "py", "r", "rb", "sed", "sh"];

pub(super) struct Sources {
    /// As all was at the start.
    pub signature: Signature,
    files: Vec<Source>,
}

struct Source {
    name: String,
    path: PathBuf,
    is_code: bool,
    modified: Option<SystemTime>,
}

impl Sources {
    /// From some named `texts`, the `program` with its path, and the `arguments`.
    pub fn new<'a>(
        texts: impl Iterator<Item = (&'a str, &'a [u8])>,
        program: (&str, &Path),
        arguments: &[String],
        is_input: impl Fn(&str) -> bool,
    ) -> Self {
        let source = |name: &str, path: &Path, is_code| Source {
            name: name.into(),
            path: path.into(),
            is_code,
            modified: modified(path),
        };
        let mut files = vec![source(program.0, program.1, true)];
        for name in file_names(arguments).filter(|name| is_input(name)) {
            let path = Path::new(&name);
            if path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0) {
                files.push(source(&name, path, is_script(path)));
            }
        }
        let texts = texts.map(|(name, text)| (name.to_owned(), hex(Sha256::new_with_prefix(text))));
        Self {
            signature: texts.chain(files.iter().map(|file| (file.name.clone(), digest(&file.path)))).collect(),
            files,
        }
    }

    /// Once a run has ended, the signature without the files that it wrote, such as a log.
    pub fn settled(&self) -> Signature {
        let mut signature = self.signature.clone();
        for file in self.files.iter().filter(|file| !file.is_code && self.has_changed(file)) {
            signature.remove(&file.name);
        }
        signature
    }

    /// Code that has been edited since the start.
    pub fn edited(&self) -> Option<&str> {
        self.files.iter().find(|file| file.is_code && self.has_changed(file)).map(|file| file.name.as_str())
    }

    fn has_changed(&self, file: &Source) -> bool {
        let may_differ = !file.is_code || modified(&file.path) != file.modified;
        may_differ && self.signature.get(&file.name) != Some(&digest(&file.path))
    }
}

/// Each argument, the words within it as in `--file=a.sed` or `sh -c 'sh a.sh'`, and the module after Python's `-m`.
fn file_names(arguments: &[String]) -> impl Iterator<Item = String> {
    let words = arguments.iter().flat_map(|argument| argument.split([' ', '=', ';', '"', '\'', '(', ')', '<', '\n']));
    let modules = arguments.windows(2).filter(|pair| pair[0] == "-m").map(|pair| pair[1].replace('.', "/"));
    let modules = modules.flat_map(|module| [format!("{module}.py"), format!("{module}/__main__.py")]);
    arguments.iter().cloned().chain(words.map(String::from)).chain(modules)
}

/// Whether a file is code, by its ending or its `#!`.
pub fn is_script(path: &Path) -> bool {
    let has_ending =
        path.extension().is_some_and(|ending| SCRIPT_ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known)));
    let has_shebang = || {
        let mut start = [0; 2];
        File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"#!"
    };
    path.is_file() && (has_ending || has_shebang())
}

pub(super) fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|metadata| metadata.modified()).ok()
}

fn digest(path: &Path) -> String {
    let mut content = Vec::new();
    let size =
        File::open(path).and_then(|file| (&file).take(HASHED_BYTES).read_to_end(&mut content).and(file.metadata()));
    hex(Sha256::new_with_prefix(content).chain_update(size.map_or(0, |metadata| metadata.len()).to_le_bytes()))
}
