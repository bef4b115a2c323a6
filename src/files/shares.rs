//! Network shares on Windows. Looking at a path on one connects to its server and logs in, so a path that a
//! repository has written must never lead there. All here is text.

use std::path::Path;
use std::sync::Arc;

use parking_lot::RwLock;

use super::paths;

/// The shares that the user has chosen. Every view of a disk has the same ones.
#[derive(Clone, Default)]
pub struct Shares(Arc<RwLock<Vec<String>>>);

impl Shares {
    /// Allows the share that this path is on, if it is on one.
    pub fn allow(&self, path: &Path) {
        if cfg!(windows) {
            self.allow_text(&path.to_string_lossy());
        }
    }

    pub fn allows(&self, path: &Path) -> bool {
        !cfg!(windows) || self.allows_text(&path.to_string_lossy())
    }

    fn allow_text(&self, path: &str) {
        if !self.allows_text(path) {
            self.0.write().extend(share_of(path));
        }
    }

    fn allows_text(&self, path: &str) -> bool {
        share_of(path).is_none_or(|share| self.0.read().contains(&share))
    }
}

/// `server\share`, as Windows reads the path. A device counts as a share, since some devices lead to servers.
pub fn share_of(path: &str) -> Option<String> {
    if !path.starts_with(['/', '\\']) {
        return None;
    }
    let path = path.replace('/', r"\");
    let path = match path.strip_prefix(r"\??\") {
        Some(rest) => format!(r"\\?\{rest}"),
        None => path,
    };
    let plain = paths::plain_windows_start(&path);
    let names: Vec<&str> = plain.strip_prefix(r"\\")?.split('\\').take(2).collect();
    Some(names.join(r"\").to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_share_is_refused_until_it_is_chosen() {
        let spellings = [
            r"\\files.invalid\team",
            r"//files.invalid/team/a.md",
            r"/\FILES.invalid\Team/a.md",
            r"\\?\UNC\files.invalid\team\a.md",
            r"\\.\unc\files.invalid\team\a.md",
            r"\??\UNC\files.invalid\team\a.md",
        ];
        let shares = Shares::default();
        assert_eq!(spellings.map(|it| shares.allows_text(it)), [false; 6]);
        shares.clone().allow_text(r"\\files.invalid\team\shop");
        assert_eq!(spellings.map(|it| shares.allows_text(it)), [true; 6]);
    }

    #[test]
    fn one_share_allows_no_other() {
        let shares = Shares::default();
        shares.allow_text(r"\\files.invalid\team\shop");
        shares.allow_text(r"C:\Users\me");
        for other in [
            r"\\files.invalid\team2\a.md",
            r"\\files.invalid",
            r"\\other.invalid\team",
            r"\\files.invalid@8080\team",
            r"\\?\GLOBALROOT\Device\Mup\files.invalid\team",
            r"\\.\C:\..\UNC\other.invalid\team",
            r"\\.\pipe\a",
            r"\\\other.invalid\team",
        ] {
            assert!(!shares.allows_text(other), "{other}");
        }
    }

    #[test]
    fn a_drive_is_no_share() {
        for path in [
            r"C:\a.md",
            r"c:/a//b",
            r"\\?\C:\a.md",
            r"\??\C:\a.md",
            r"\a.md",
            "a.md",
            "",
        ] {
            assert_eq!(share_of(path), None, "{path}");
        }
    }
}
