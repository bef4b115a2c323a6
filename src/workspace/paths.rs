//! Paths as text. Nothing here touches the disk.

use std::borrow::Borrow;
use std::ffi::OsStr;
use std::hash::{Hash, Hasher};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::release;

/// A path that is hashed as bytes, which is quicker than by its parts.
#[derive(Clone)]
pub struct Key(pub Arc<Path>);

impl Borrow<OsStr> for Key {
    fn borrow(&self) -> &OsStr {
        self.0.as_os_str()
    }
}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.as_os_str().hash(state);
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Key) -> bool {
        self.0.as_os_str() == other.0.as_os_str()
    }
}

impl Eq for Key {}

/// Removes `.` and `..` without following links, as Claude Code does [import-paths].
pub fn normalize(path: &Path) -> PathBuf {
    let mut result = PathBuf::with_capacity(path.as_os_str().len());
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(result.pop()),
            other => result.push(other),
        }
    }
    result
}

/// The way from `folder` to `path`, with forward slashes. It is absolute if they are on different drives.
pub fn relative(folder: &Path, path: &Path) -> String {
    if let Some(rest) = below(folder, path) {
        return rest.into_owned();
    }
    let common = folder.components().zip(path.components()).take_while(|(one, other)| one == other).count();
    if common == 0 {
        return slashed(path);
    }
    let up = folder.components().skip(common).map(|_| "..".into());
    up.chain(path.components().skip(common).map(|it| it.as_os_str().to_string_lossy())).collect::<Vec<_>>().join("/")
}

/// The rest of `path` after `folder`, with forward slashes, if it is that folder or below it. Both are normalized.
pub fn below<'a>(folder: &Path, path: &'a Path) -> Option<std::borrow::Cow<'a, str>> {
    let start = folder.as_os_str().len();
    let rest = contains(folder, path).then(|| &path.as_os_str().as_encoded_bytes()[start..])?;
    let rest = rest.strip_prefix(std::path::MAIN_SEPARATOR_STR.as_bytes()).unwrap_or(rest);
    let rest = String::from_utf8_lossy(rest);
    Some(if cfg!(windows) { rest.replace('\\', "/").into() } else { rest })
}

/// `Path::starts_with` for normalized paths, without splitting them: this runs for every file of the model.
pub fn contains(folder: &Path, path: &Path) -> bool {
    let folder = folder.as_os_str().as_encoded_bytes();
    let separator = std::path::MAIN_SEPARATOR_STR.as_bytes();
    let rest = path.as_os_str().as_encoded_bytes().strip_prefix(folder);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(separator) || folder.ends_with(separator))
}

/// A path from forward slashes, below `folder`.
pub fn join(folder: &Path, relative: &str) -> PathBuf {
    normalize(&folder.join(relative))
}

pub fn slashed(path: &Path) -> String {
    with_forward_slashes(&path.to_string_lossy(), std::path::MAIN_SEPARATOR)
}

fn with_forward_slashes(path: &str, separator: char) -> String {
    path.replace(separator, "/")
}

/// The last part of a path, or nothing if it has none or is not UTF-8.
pub fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or("")
}

pub fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Whether the name says that the file holds credentials. Its text is never shown.
pub fn is_secret(path: &Path) -> bool {
    const NAMES: [&str; 12] = [
        ".env",
        ".envrc",
        ".npmrc",
        ".pypirc",
        ".netrc",
        ".pgpass",
        ".htpasswd",
        ".git-credentials",
        ".dev.vars",
        "credentials",
        ".credentials.json",
        ".claude.json",
    ];
    const KEYS: [&str; 4] = ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];
    const STORES: [&str; 5] = ["secrets", "secret", "credentials", "service-account", "service_account"];
    const DATA: [&str; 8] = ["json", "yaml", "yml", "toml", "ini", "properties", "txt", "xml"];
    let name = name(path).to_ascii_lowercase();
    let extension = release::extension(&name).unwrap_or("");
    let is_sample = ["example", "sample", "template", "dist.", ".pub", "schema"].iter().any(|it| name.contains(it));
    let stem = name.trim_start_matches('.').split('.').next().unwrap_or("");
    let folder = self::name(parent(path));
    extension != "md"
        && !is_sample
        && (NAMES.contains(&name.as_str())
            || name.starts_with(".env.")
            || KEYS.iter().any(|key| name.starts_with(key))
            || ["env", "pem", "key", "p12", "pfx"].contains(&extension)
            || (STORES.contains(&stem) && DATA.contains(&extension))
            || [".ssh", ".aws", ".gnupg", ".kube", ".git"].contains(&folder))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relative_paths() {
        let way = |from: &str, to: &str| relative(&normalize(Path::new(from)), &normalize(Path::new(to)));
        assert_eq!([way("/a/b", "/a/b/c/d"), way("/a/b", "/a/bc"), way("/", "/a")], ["c/d", "../bc", "a"]);
        assert_eq!([way("/a/b", "/a/b"), way("/a/b/./c/..", "/a")], ["", ".."]);
    }

    #[test]
    fn backslashes_are_separators_on_windows_only() {
        assert_eq!(with_forward_slashes(r"C:\repo\a.md", '\\'), "C:/repo/a.md");
        assert_eq!(with_forward_slashes(r"/repo/a\b.md", '/'), r"/repo/a\b.md");
    }

    #[test]
    fn secrets_by_name() {
        for name in [".env", "a/prod.env", ".env.local", "id_rsa", "secrets.yaml", ".git/config", "h/.ssh/work"] {
            assert!(is_secret(Path::new(name)), "{name}");
        }
        for name in [".env.example", "id_rsa.pub", "docs/secrets.md", "src/env.ts", "src/credentials.rs"] {
            assert!(!is_secret(Path::new(name)), "{name}");
        }
    }
}
