//! A scratch project, with a home folder beside it.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub struct Scratch {
    _folder: tempfile::TempDir,
    pub top: PathBuf,
    pub root: PathBuf,
    pub variables: Vec<(String, String)>,
}

pub struct Output {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Scratch {
    /// A git repository with these files. `../home/` is the home folder.
    pub fn new(files: &[(&str, &str)]) -> Scratch {
        let scratch = Scratch::bare("my repo [é]");
        fs::create_dir(scratch.root.join(".git")).unwrap();
        files
            .iter()
            .for_each(|(name, text)| scratch.write(name, text));
        scratch
    }

    pub fn bare(name: &str) -> Scratch {
        let folder = tempfile::Builder::new().prefix("case").tempdir().unwrap();
        let top = dunce::canonicalize(folder.path()).unwrap();
        let root = native(&top.join(name));
        [&root, &top.join("home")]
            .iter()
            .for_each(|it| fs::create_dir_all(it).unwrap());
        Scratch {
            _folder: folder,
            top,
            root,
            variables: Vec::new(),
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        native(
            &name
                .strip_prefix("../")
                .map_or_else(|| self.root.join(name), |rest| self.top.join(rest)),
        )
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    #[cfg(unix)]
    pub fn link(&self, name: &str, target: impl AsRef<Path>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
    }

    /// Whether the disk takes two spellings of a name for one file.
    pub fn takes_for_same(&self, one: &str, other: &str) -> bool {
        let folder = tempfile::tempdir_in(&self.top).unwrap();
        fs::write(folder.path().join(one), "").unwrap();
        folder.path().join(other).exists()
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The binary, with none of our environment, and on Unix under a cap on its memory and processor time.
    pub fn command(&self) -> Command {
        const BINARY: &str = env!("CARGO_BIN_EXE_claude-md-lsp");
        let mut command = isolated(if cfg!(unix) { "/bin/sh" } else { BINARY });
        if cfg!(unix) {
            command.args([
                "-c",
                r#"ulimit -d 2000000 2>/dev/null; ulimit -t 120; exec "$0" "$@""#,
                BINARY,
            ]);
        }
        let home = ["HOME", "USERPROFILE"].map(|name| (name, self.top.join("home")));
        command
            .current_dir(&self.root)
            .envs(home)
            .envs(self.variables.clone());
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        finish(self.command().args(arguments), "")
    }

    pub fn json(&self, arguments: &[&str]) -> Value {
        let output = self.run(&[arguments, &["--format", "json"]].concat());
        assert!(output.status < 2, "{}", output.err);
        serde_json::from_str(&output.out).unwrap()
    }

    /// `PATH:LINE CODE` for each diagnostic.
    pub fn check(&self) -> Vec<String> {
        let show =
            |it: &Value| format!("{}:{} {}", text(&it["path"]), it["line"], text(&it["code"]));
        items(&self.json(&["check"])["diagnostics"])
            .iter()
            .map(show)
            .collect()
    }
}

/// With none of our environment but what a program needs to start.
pub fn isolated(program: &str) -> Command {
    let mut command = Command::new(program);
    let is_needed =
        |name: &OsStr| name.eq_ignore_ascii_case("PATH") || name.eq_ignore_ascii_case("SYSTEMROOT");
    command
        .env_clear()
        .envs(std::env::vars_os().filter(|(name, _)| is_needed(name)));
    command.env("GIT_CONFIG_NOSYSTEM", "1");
    command
}

fn native(path: &Path) -> PathBuf {
    path.components().collect()
}

pub fn slashed(path: &Path) -> String {
    path.to_str()
        .unwrap()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

pub fn finish(command: &mut Command, input: &str) -> Output {
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
    let output = child.wait_with_output().unwrap();
    let out = String::from_utf8(output.stdout).unwrap();
    let err = String::from_utf8(output.stderr).unwrap();
    Output {
        status: output.status.code().unwrap_or(-1),
        out,
        err,
    }
}

pub fn text(value: &Value) -> &str {
    value
        .as_str()
        .unwrap_or_else(|| panic!("not a string: {value}"))
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A small generator, so that a seed means the same on every machine.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}
