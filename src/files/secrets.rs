//! Files that hold credentials, told by their names. `syntax::credentials` tells them in a text.

use std::path::Path;

use super::paths;
use crate::release;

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
const STORES: [&str; 5] = [
    "secrets",
    "secret",
    "credentials",
    "service-account",
    "service_account",
];
const DATA: [&str; 8] = [
    "json",
    "yaml",
    "yml",
    "toml",
    "ini",
    "properties",
    "txt",
    "xml",
];
const EXTENSIONS: [&str; 5] = ["env", "pem", "key", "p12", "pfx"];
const FOLDERS: [&str; 5] = [".ssh", ".aws", ".gnupg", ".kube", ".git"];
const SAMPLE_MARKS: [&str; 6] = ["example", "sample", "template", "dist.", ".pub", "schema"];

/// Whether the name says that the file holds credentials. Its text is never shown.
pub fn is_secret(path: &Path) -> bool {
    let name = paths::name(path).to_ascii_lowercase();
    let extension = release::extension(&name).unwrap_or("");
    if extension == "md" || SAMPLE_MARKS.iter().any(|mark| name.contains(mark)) {
        return false;
    }
    let stem = name.trim_start_matches('.').split('.').next().unwrap_or("");
    let folder = paths::name(paths::parent(path));
    NAMES.contains(&name.as_str())
        || name.starts_with(".env.")
        || KEYS.iter().any(|key| name.starts_with(key))
        || EXTENSIONS.contains(&extension)
        || (STORES.contains(&stem) && DATA.contains(&extension))
        || FOLDERS.contains(&folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_by_name() {
        for name in [
            ".env",
            "a/prod.env",
            ".env.local",
            "id_rsa",
            "secrets.yaml",
            ".git/config",
            "h/.ssh/work",
        ] {
            assert!(is_secret(Path::new(name)), "{name}");
        }
        for name in [
            ".env.example",
            "id_rsa.pub",
            "docs/secrets.md",
            "src/env.ts",
            "src/credentials.rs",
        ] {
            assert!(!is_secret(Path::new(name)), "{name}");
        }
    }
}
