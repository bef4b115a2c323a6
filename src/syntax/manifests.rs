//! What a `package.json`, a Makefile or a justfile defines, from its text alone.

use super::Source;
use super::settings::SettingsFile;
use crate::text::{Span, lines};

pub const PACKAGE_JSON: &str = "package.json";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Manifest {
    Package,
    Makefile,
    Justfile,
}

#[derive(Debug, Default)]
pub struct ScriptDefinitions {
    /// The `name` of a package.
    pub package: Option<String>,
    /// Scripts, targets, recipes and aliases, with where each is named.
    pub names: Vec<(String, Span)>,
    /// Files of the same language that it takes in, as written: perhaps with wildcards or variables.
    pub includes: Vec<String>,
    /// Targets with a `%` or a variable, as what comes before and after that.
    pub computed: Vec<(String, String)>,
    /// The words of a Makefile's variables and calls, from which a computed target may come.
    values: Vec<String>,
    /// Any name is a target: through `%:`, `.DEFAULT:`, or a function whose result only `make` knows.
    makes_anything: bool,
    dependencies: Vec<String>,
}

impl Manifest {
    /// The names under which its program looks for it.
    pub fn file_names(self) -> &'static [&'static str] {
        match self {
            Manifest::Package => &[PACKAGE_JSON],
            Manifest::Makefile => &["Makefile", "makefile", "GNUmakefile"],
            Manifest::Justfile => &["justfile", "Justfile", ".justfile", "JUSTFILE"],
        }
    }

    /// `make` looks for every include from where it runs, and `just` from the file that names it.
    pub fn includes_from_first_file(self) -> bool {
        self == Manifest::Makefile
    }

    /// The same as [`Manifest::parse`], once for each text.
    pub fn definitions(self, source: &Source) -> Option<&ScriptDefinitions> {
        source
            .derived::<Option<ScriptDefinitions>>(|it| self.parse(&it.text))
            .as_ref()
    }

    /// `None` if the text is not JSON where it must be, so that it tells nothing.
    pub fn parse(self, text: &str) -> Option<ScriptDefinitions> {
        match self {
            Manifest::Package => package(text),
            Manifest::Makefile => Some(makefile(text)),
            Manifest::Justfile => Some(justfile(text)),
        }
    }
}

impl ScriptDefinitions {
    /// Where the name is defined in so many words.
    pub fn find(&self, name: &str) -> Option<&Span> {
        self.names
            .iter()
            .find(|(defined, _)| defined == name)
            .map(|(_, span)| span)
    }

    /// Whether a command of this name may work, leaving aside the `includes`.
    pub fn may_define(&self, name: &str, may_be_program: bool) -> bool {
        let is_value = |word: &str| self.values.iter().any(|value| value == word);
        let computes = |(before, after): &(String, String)| {
            let is_only_variable = before.is_empty() && after.is_empty();
            if is_only_variable {
                is_value(name)
            } else {
                name.starts_with(before) && name.ends_with(after)
            }
        };
        self.makes_anything
            || self.find(name).is_some()
            || self.computed.iter().any(computes)
            || (may_be_program && self.installs(name))
    }

    /// Whether a dependency may bring a program of this name.
    pub fn installs(&self, name: &str) -> bool {
        self.dependencies
            .iter()
            .any(|package| may_install(package, name))
    }

    fn define(&mut self, text: &str, name: &str) {
        let start = name.as_ptr().addr() - text.as_ptr().addr();
        self.names
            .push((name.to_owned(), start..start + name.len()));
    }
}

/// A program is most often named after its package, or a part of that: `@biomejs/biome`, `@playwright/test`.
fn may_install(package: &str, program: &str) -> bool {
    const OTHERS: [(&str, &str); 5] = [
        ("typescript", "tsc"),
        ("@changesets/cli", "changeset"),
        ("@angular/cli", "ng"),
        ("@nestjs/cli", "nest"),
        ("npm-check-updates", "ncu"),
    ];
    let stem = stem_of(package);
    program == stem
        || stem.strip_suffix("-cli") == Some(program)
        || OTHERS.contains(&(package, program))
}

/// What a package is known by: `biome` of `@biomejs/biome`, and `angular` of `@angular/core`.
pub fn stem_of(package: &str) -> &str {
    match package.trim_start_matches('@').split_once('/') {
        Some((scope, "cli" | "test" | "core")) => scope,
        Some((_, name)) => name,
        None => package,
    }
}

fn package(text: &str) -> Option<ScriptDefinitions> {
    let root = SettingsFile::root_of(text)?;
    let members = |key: &str| root.get(key).map(|it| it.members()).unwrap_or_default();
    let kinds = [
        "dependencies",
        "devDependencies",
        "optionalDependencies",
        "peerDependencies",
        "bin",
    ];
    Some(ScriptDefinitions {
        package: root
            .get("name")
            .and_then(|it| it.as_str())
            .map(str::to_owned),
        names: members("scripts")
            .iter()
            .map(|script| (script.name.clone(), script.name_span.clone()))
            .collect(),
        dependencies: kinds
            .into_iter()
            .flat_map(members)
            .map(|member| member.name.clone())
            .collect(),
        ..ScriptDefinitions::default()
    })
}

fn makefile(text: &str) -> ScriptDefinitions {
    let mut found = ScriptDefinitions::default();
    for line in joined_lines(text).filter(|line| !line.starts_with('\t')) {
        let line = line.split('#').next().unwrap_or(line).trim();
        let (first, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        if ["include", "-include", "sinclude"].contains(&first) {
            found.includes.extend(make_words(rest).map(str::to_owned));
            continue;
        }
        let Some(targets) = targets_of_rule(line) else {
            let words = line.split(|c: char| c.is_whitespace() || "=,()".contains(c));
            found
                .values
                .extend(words.filter(|word| !word.is_empty()).map(str::to_owned));
            continue;
        };
        let prerequisites = &line[targets.len()..];
        for target in make_words(targets) {
            found.makes_anything |= match target {
                ".DEFAULT" => true,
                // With a `%` on both sides, it makes a file of another that must be there.
                "%" => !prerequisites.contains('%'),
                _ => is_result_of_function(text, target, 0),
            };
            match target.find(['%', '$']) {
                Some(start) => {
                    let end = target
                        .rfind(['%', ')', '}'])
                        .map_or(target.len(), |at| at + 1);
                    found
                        .computed
                        .push((target[..start].to_owned(), target[end..].to_owned()));
                }
                None => found.define(text, target),
            }
        }
    }
    found
}

/// Whether a word is all one variable or call, and a function makes names of it that are no paths.
fn is_result_of_function(text: &str, word: &str, depth: usize) -> bool {
    const DEEPEST: usize = 3;
    let mut is_outside = outside_variables();
    let has_own_text = word.chars().any(|c| is_outside(c) && !"$)}".contains(c));
    let inside = word
        .strip_prefix('$')
        .and_then(|it| it.get(1..it.len().checked_sub(1)?));
    let Some(inside) = inside.filter(|_| !has_own_text && depth <= DEEPEST) else {
        return false;
    };
    if inside.contains([' ', ':']) {
        let makes_names = ["notdir", "basename"].iter().any(|it| inside.contains(it));
        return makes_names || !inside.contains(['/', '.']);
    }
    let mut values = joined_lines(text).filter_map(|line| {
        line.strip_prefix(inside)?
            .trim_start_matches([' ', '\t', ':', '+', '?'])
            .strip_prefix('=')
    });
    values.any(|value| make_words(value).any(|it| is_result_of_function(text, it, depth + 1)))
}

/// What stands before the colon, unless the line sets a variable.
fn targets_of_rule(line: &str) -> Option<&str> {
    let mut is_outside = outside_variables();
    let (targets, rest) = line.split_at(line.find(|c| is_outside(c) && ":=".contains(c))?);
    if rest.trim_start_matches(':').starts_with('=') {
        return None;
    }
    Some(targets.trim_end_matches('&'))
}

fn make_words(text: &str) -> impl Iterator<Item = &str> {
    let mut is_outside = outside_variables();
    text.split(move |c: char| is_outside(c) && (c.is_whitespace() || c == '\\'))
        .filter(|word| !word.is_empty())
}

/// Is given each character in turn, and says whether it is outside every `$(...)`.
fn outside_variables() -> impl FnMut(char) -> bool {
    let mut depth = 0_usize;
    move |c| {
        match c {
            '(' | '{' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0
    }
}

fn justfile(text: &str) -> ScriptDefinitions {
    let mut found = ScriptDefinitions::default();
    for line in joined_lines(text) {
        let line = line.strip_prefix('@').unwrap_or(line);
        let (first, rest) =
            line.split_at(line.find(|c| !is_recipe_character(c)).unwrap_or(line.len()));
        let argument = rest.trim_start_matches('?').trim();
        let second = argument
            .split(|c| !is_recipe_character(c))
            .next()
            .unwrap_or("");
        // A default value may hold a colon, but a variable's `:=` comes before any value.
        let is_recipe = rest
            .split_once(':')
            .is_some_and(|(_, after)| !after.starts_with('='));
        match first {
            "" => {}
            "import" if argument.starts_with(['"', '\'']) => {
                found
                    .includes
                    .extend(argument.split(['"', '\'']).nth(1).map(str::to_owned));
            }
            _ if is_recipe => found.define(text, first),
            "alias" | "mod" if !second.is_empty() => found.define(text, second),
            _ => {}
        }
    }
    found
}

fn is_recipe_character(c: char) -> bool {
    c.is_alphanumeric() || "_-".contains(c)
}

/// A line that ends in a backslash takes in the next.
fn joined_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut spans = lines::spans(text, lines::start_of_text(text)..text.len());
    std::iter::from_fn(move || {
        let mut line = spans.next()?;
        while text[line.clone()].ends_with('\\')
            && let Some(next) = spans.next()
        {
            line.end = next.end;
        }
        Some(&text[line])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(manifest: Manifest, text: &str) -> String {
        let found = manifest.parse(text).unwrap();
        let written = found.names.iter().map(|(_, span)| &text[span.clone()]);
        format!(
            "{} | {}",
            written.collect::<Vec<_>>().join(" "),
            found.includes.join(" ")
        )
    }

    #[test]
    fn targets_are_not_variables_or_recipes() {
        let text = "\u{feff}all test: a\r\nX := a:b\nY = c:d\n-include mk/a.mk $(wildcard b c)\n# no: x\nseed \\\n  db::\n\tin: x\n";
        assert_eq!(
            names(Manifest::Makefile, text),
            "all test seed db | mk/a.mk $(wildcard b c)"
        );
    }

    #[test]
    fn computed_targets() {
        let found = Manifest::Makefile
            .parse("APPS = web api\n$(APPS): x\ntest-%:\n%.o: %.c\n.PHONY: seed\n")
            .unwrap();
        let defined =
            ["web", "test-unit", "seed", "lint"].map(|name| found.may_define(name, false));
        assert_eq!(defined, [true, true, false, false]);
    }

    #[test]
    fn recipes() {
        let text = "set shell := ['a:b']\nurl := 'a:b'\nimport? 'ci.just'\nalias t := test\nmod db\n[private]\n@test *x:\n  no: x\nseed n='9':\n";
        assert_eq!(names(Manifest::Justfile, text), "t db test seed | ci.just");
    }

    #[test]
    fn a_dependency_counts_only_where_a_program_may_run() {
        let text = r#"{ "scripts": { "dev": "x" }, "devDependencies": { "@playwright/test": "1", "typescript": "5" } }"#;
        let found = Manifest::Package.parse(text).unwrap();
        let defined = ["dev", "playwright", "tsc", "test"].map(|name| found.may_define(name, true));
        assert_eq!(defined, [true, true, true, false]);
        assert!(!found.may_define("tsc", false) && Manifest::Package.parse("{").is_none());
    }
}
