//! Paths as text. Nothing here touches the disk.

use crate::syntax::limits::PATH_DEPTH;
use std::borrow::Borrow;
use std::cmp::Ordering;
use std::ffi::OsStr;
use std::hash::{Hash, Hasher};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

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
/// A drive or a share gets one spelling, since paths are compared as text. What lies too deep becomes `…`.
pub fn normalize(path: &Path) -> PathBuf {
    let mut result = PathBuf::with_capacity(path.as_os_str().len());
    for component in path.components() {
        match component {
            Component::Prefix(start) => {
                result.push(plain_windows_start(&start.as_os_str().to_string_lossy()))
            }
            Component::CurDir => {}
            Component::ParentDir => drop(result.pop()),
            other => result.push(other),
        }
    }
    if result.as_os_str().len() > 2 * PATH_DEPTH && result.components().count() > PATH_DEPTH {
        return result
            .components()
            .take(PATH_DEPTH - 1)
            .collect::<PathBuf>()
            .join("…");
    }
    result
}

/// A Windows path without `\\?\`, and with its drive in upper case or its server in lower case, as a URI has it.
pub fn plain_windows_start(path: &str) -> String {
    let path = path.replace('/', r"\");
    let has_drive =
        |path: &str| matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    let on_drive = path.strip_prefix(r"\\?\").unwrap_or(&path);
    if has_drive(on_drive) {
        return on_drive[..1].to_ascii_uppercase() + &on_drive[1..];
    }
    let starts_with = |start: &&str| {
        path.get(..start.len())
            .is_some_and(|it| it.eq_ignore_ascii_case(start))
    };
    let Some(start) = [r"\\?\UNC\", r"\\.\UNC\", r"\\"]
        .into_iter()
        .find(starts_with)
    else {
        return path;
    };
    let rest = &path[start.len()..];
    let (server, rest) = rest.split_at(rest.find('\\').unwrap_or(rest.len()));
    format!(r"\\{}{rest}", server.to_ascii_lowercase())
}

/// The way from `folder` to `path`, with forward slashes. It is absolute if they are on different drives.
pub fn relative(folder: &Path, path: &Path) -> String {
    if let Some(rest) = below(folder, path) {
        return rest.into_owned();
    }
    let common = folder
        .components()
        .zip(path.components())
        .take_while(|(one, other)| one == other)
        .count();
    if common == 0 {
        return slashed(path);
    }
    let up = folder.components().skip(common).map(|_| "..".into());
    let down = path
        .components()
        .skip(common)
        .map(|it| it.as_os_str().to_string_lossy());
    up.chain(down).collect::<Vec<_>>().join("/")
}

/// The rest of `path` after `folder`, with forward slashes, if it is that folder or below it. Both are normalized.
pub fn below<'a>(folder: &Path, path: &'a Path) -> Option<std::borrow::Cow<'a, str>> {
    if !contains(folder, path) {
        return None;
    }
    let rest = &path.as_os_str().as_encoded_bytes()[folder.as_os_str().len()..];
    let rest = rest
        .strip_prefix(std::path::MAIN_SEPARATOR_STR.as_bytes())
        .unwrap_or(rest);
    let rest = String::from_utf8_lossy(rest);
    Some(if cfg!(windows) {
        rest.replace('\\', "/").into()
    } else {
        rest
    })
}

/// `Path::starts_with` for normalized paths, without splitting them: this runs for every file of the model.
pub fn contains(folder: &Path, path: &Path) -> bool {
    let folder = folder.as_os_str().as_encoded_bytes();
    let separator = std::path::MAIN_SEPARATOR_STR.as_bytes();
    let rest = path.as_os_str().as_encoded_bytes().strip_prefix(folder);
    rest.is_some_and(|rest| {
        rest.is_empty() || rest.starts_with(separator) || folder.ends_with(separator)
    })
}

/// Sorts normalized paths, and drops repeats.
pub fn sort_distinct(paths: &mut Vec<PathBuf>) {
    paths.sort_by(|one, other| compare(one, other));
    paths.dedup_by(|one, other| one.as_os_str() == other.as_os_str());
}

/// `Path::cmp` for normalized paths, without splitting them.
pub fn compare(one: &Path, other: &Path) -> Ordering {
    let one = one.as_os_str().as_encoded_bytes();
    let other = other.as_os_str().as_encoded_bytes();
    compare_parted(one, other, std::path::MAIN_SEPARATOR as u8)
}

/// The order of a depth-first walk: the separator comes before every other byte.
pub fn compare_parted(one: &[u8], other: &[u8], separator: u8) -> Ordering {
    const STRIDE: usize = 8;
    let strides = one.chunks_exact(STRIDE).zip(other.chunks_exact(STRIDE));
    let shared = STRIDE * strides.take_while(|(one, other)| one == other).count();
    let rank = |&byte: &u8| if byte == separator { 0 } else { byte };
    one[shared..]
        .iter()
        .map(rank)
        .cmp(other[shared..].iter().map(rank))
}

/// A path from forward slashes, below `folder`.
pub fn join(folder: &Path, relative: &str) -> PathBuf {
    let mut path = PathBuf::with_capacity(folder.as_os_str().len() + 1 + relative.len());
    path.push(folder);
    path.push(relative);
    if is_plainly_normal(&path) {
        return path;
    }
    normalize(&path)
}

/// Most paths are, and are spared being taken apart.
fn is_plainly_normal(path: &Path) -> bool {
    let bytes = path.as_os_str().as_encoded_bytes();
    let starts_plain_name = |slash: usize| {
        !matches!(
            bytes[slash + 1..],
            [] | [b'/', ..] | [b'.'] | [b'.', b'/' | b'.', ..]
        )
    };
    cfg!(unix)
        && bytes.starts_with(b"/")
        && bytes.len() <= 2 * PATH_DEPTH
        && memchr::memchr_iter(b'/', bytes).all(starts_plain_name)
}

pub fn slashed(path: &Path) -> String {
    with_forward_slashes(&path.to_string_lossy(), std::path::MAIN_SEPARATOR)
}

fn with_forward_slashes(path: &str, separator: char) -> String {
    path.replace(separator, "/")
}

/// The last part of a path, or nothing if it has none or is not UTF-8.
pub fn name(path: &Path) -> &str {
    path.file_name()
        .and_then(|name| name.to_str())
        .unwrap_or("")
}

pub fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// What follows the last dot of a name, or nothing.
pub fn ending(name: &str) -> &str {
    name.bytes()
        .rposition(|byte| byte == b'.')
        .map_or("", |dot| &name[dot + 1..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relative_paths() {
        let way =
            |from: &str, to: &str| relative(&normalize(Path::new(from)), &normalize(Path::new(to)));
        assert_eq!(
            [
                way("/a/b", "/a/b/c/d"),
                way("/a/b", "/a/bc"),
                way("/", "/a")
            ],
            ["c/d", "../bc", "a"]
        );
        assert_eq!([way("/a/b", "/a/b"), way("/a/b/./c/..", "/a")], ["", ".."]);
    }

    #[test]
    fn a_joined_path_is_normalized() {
        let parts = ["", ".", "..", "a", ".a", "..a", "a."];
        for folder in ["/", "/x", "/x/", "/x/.", "/x/..", "x", ".", ""] {
            for (one, other) in parts.iter().flat_map(|it| parts.map(|other| (it, other))) {
                for path in [format!("{one}/{other}"), other.to_owned()] {
                    let expected = normalize(&Path::new(folder).join(&path));
                    let joined = join(Path::new(folder), &path);
                    assert_eq!(joined.as_os_str(), expected, "{folder} {path}");
                }
            }
        }
    }

    #[test]
    fn paths_compare_as_by_their_parts() {
        let paths = [
            "/",
            "/a",
            "/a/b",
            "/a-b",
            "/a.b/c",
            "/long/long/a",
            "/long/long-a",
            "/long/lo/a",
            "/long/lo",
            "/é",
        ];
        let paths = paths.map(|path| normalize(Path::new(path)));
        for one in &paths {
            for other in &paths {
                assert_eq!(compare(one, other), one.cmp(other), "{one:?} {other:?}");
            }
        }
    }

    #[test]
    fn a_drive_or_a_share_has_one_spelling() {
        assert_eq!(
            [r"c:\a", "C:/a", r"\\?\c:\a"].map(plain_windows_start),
            [r"C:\a"; 3]
        );
        let shares = [
            r"\\FILES.invalid\Team",
            "//files.invalid/Team",
            r"\\?\UNC\Files.invalid\Team",
        ];
        assert_eq!(
            shares.map(plain_windows_start),
            [r"\\files.invalid\Team"; 3]
        );
    }

    #[test]
    #[cfg(windows)]
    fn a_path_is_on_its_drive_however_that_is_written() {
        for path in [r"c:\a\b", "c:/a/x/../b", r"\\?\C:\a\b"] {
            assert_eq!(normalize(Path::new(path)).as_os_str(), r"C:\a\b");
        }
        assert_eq!(
            normalize(Path::new(r"\\?\UNC\Files.invalid\Team\a")).as_os_str(),
            r"\\files.invalid\Team\a"
        );
    }

    #[test]
    fn backslashes_are_separators_on_windows_only() {
        assert_eq!(with_forward_slashes(r"C:\repo\a.md", '\\'), "C:/repo/a.md");
        assert_eq!(with_forward_slashes(r"/repo/a\b.md", '/'), r"/repo/a\b.md");
    }
}
