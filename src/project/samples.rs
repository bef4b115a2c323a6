//! Tells by its place whether a file is a fixture, an example, a template or other people's code.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::{Project, members};
use crate::files::paths;
use crate::release::{self, DOT_CLAUDE, RULES, SKILLS, is_listed_exactly};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// No product has a part of this name: `testdata`, `third_party`.
    Certain,
    /// Examples or vendored code, unless it is a part of the product: `src/billing/vendor`.
    Likely,
    /// The same, and a web application keeps its pages there.
    Templates,
    /// Often the project's own, so it counts only for what has a licence to itself: `external`.
    Possible,
}

const CERTAIN: &str = "fixture fixtures testdata testfixtures testcases testprojects testresources golden goldens \
                       thirdparty 3rdparty vendored nodemodules sitepackages";
const LIKELY: &str = "example examples sample samples demo demos starter starters starterkit starterkits scaffold \
                      scaffolds boilerplate boilerplates skeleton skeletons vendor vendors mirror mirrors";
const TEMPLATES: &str = "template templates";
const POSSIBLE: &str = "external externals extern deps upstream reference references subtrees";
/// `project-templates` and `e2e_fixtures` are what their last word says.
const LAST_WORDS: [&str; 5] = ["fixtures", "examples", "samples", "templates", "template"];

const SOURCE_FOLDERS: &str = "src app lib internal pkg components modules features Sources";
const MANIFESTS: &str =
    "package.json pyproject.toml Cargo.toml go.mod Gemfile pom.xml composer.json";
const PAGES: &str = "html htm jinja jinja2 j2 twig erb hbs njk liquid gohtml heex";
const CODE: &str = "ts tsx js jsx vue svelte py go rs rb php java kt cs swift c cpp ex dart scala";

impl Project {
    /// Whether the path is among templates, test data or other people's code.
    pub fn is_sample(&self, path: &Path) -> bool {
        self.samples_around(paths::parent(path)).is_some()
    }

    /// The innermost folder of samples that the files in `folder` belong to.
    pub fn samples_around(&self, folder: &Path) -> Option<PathBuf> {
        let relative = paths::below(&self.root, folder)?;
        let mut names: Vec<&str> = relative.split('/').collect();
        // What Claude Code reads in a `.claude` belongs to the folder above it, however its subfolders are named.
        let is_read_by_claude = |pair: &[&str]| pair[0] == DOT_CLAUDE && is_sorted_freely(pair[1]);
        if let Some(at) = names.windows(2).position(is_read_by_claude) {
            names.truncate(at);
        }
        for at in (0..names.len()).rev() {
            let Some(purpose) = purpose_of(names[at]) else {
                continue;
            };
            let above = &names[..at];
            let below = &names[at + 1..];
            // A skill called `examples`, or the Java package `com.example`.
            if above
                .last()
                .is_some_and(|parent| [SKILLS, "com", "org", "net"].contains(parent))
            {
                continue;
            }
            let top = paths::join(&self.root, &names[..=at].join("/"));
            let candidate = SampleFolder {
                project: self,
                top: &top,
                purpose,
                above,
            };
            let steps = below
                .split(|name| *name == DOT_CLAUDE)
                .next()
                .unwrap_or_default();
            if candidate.holds_sample_at(steps) && !candidate.is_package_of_workspace() {
                return Some(top);
            }
        }
        None
    }
}

/// A folder whose name says that it may hold samples.
struct SampleFolder<'a> {
    project: &'a Project,
    top: &'a Path,
    purpose: Purpose,
    /// The names of the folders that lead to it.
    above: &'a [&'a str],
}

impl SampleFolder<'_> {
    /// `steps` lead from this folder to the one whose instructions are in question.
    fn holds_sample_at(&self, steps: &[&str]) -> bool {
        let owner = paths::join(self.top, &steps.join("/"));
        let mut way = owner.ancestors().take(steps.len().max(1));
        if self.purpose == Purpose::Possible {
            return way.any(|folder| self.has(folder, is_licence));
        }
        if steps.is_empty() {
            return self.is_one_sample();
        }
        if self.purpose == Purpose::Certain || way.any(|folder| self.has(folder, marks_project)) {
            return true;
        }
        !self.is_part_of_product(&owner)
    }

    /// `apps/vendor` is the product's, whatever its name.
    fn is_package_of_workspace(&self) -> bool {
        self.has(self.top, |name| is_listed_exactly(MANIFESTS, name))
            && members::is_member(self.project, self.top)
    }

    /// Instructions beside a collection tell the team how to keep it. Otherwise the folder is the sample itself.
    fn is_one_sample(&self) -> bool {
        let name = paths::name(self.top);
        let is_plural = name.trim_end_matches('_').ends_with('s');
        let is_single_project =
            !is_plural && self.has(self.top, |name| is_listed_exactly(MANIFESTS, name));
        let is_beside_others = self.has(self.top, |name| {
            !name.starts_with('.') && !name.ends_with(".md")
        });
        let has_own_setup =
            self.purpose == Purpose::Templates && self.has(self.top, |name| name == DOT_CLAUDE);
        is_single_project
            || !is_beside_others
            || (has_own_setup && !self.is_part_of_product(self.top))
    }

    fn is_part_of_product(&self, folder: &Path) -> bool {
        let has_any = |extensions| {
            self.has(folder, |name| {
                is_listed_exactly(extensions, release::extension(name).unwrap_or(""))
            })
        };
        let is_in_source = self
            .above
            .iter()
            .any(|name| is_listed_exactly(SOURCE_FOLDERS, name));
        (self.purpose == Purpose::Templates && has_any(PAGES)) || (is_in_source && has_any(CODE))
    }

    fn has(&self, folder: &Path, is_wanted: impl Fn(&str) -> bool) -> bool {
        self.project
            .tree
            .list(folder)
            .iter()
            .any(|name| is_wanted(name))
    }
}

fn purpose_of(name: &str) -> Option<Purpose> {
    const SEPARATORS: [char; 3] = ['-', '_', '.'];
    // This runs for each folder above each file.
    static PURPOSES: LazyLock<FxHashMap<&str, Purpose>> = LazyLock::new(|| {
        let lists = [
            (CERTAIN, Purpose::Certain),
            (LIKELY, Purpose::Likely),
            (TEMPLATES, Purpose::Templates),
            (POSSIBLE, Purpose::Possible),
        ];
        lists
            .into_iter()
            .flat_map(|(words, purpose)| words.split(' ').map(move |word| (word, purpose)))
            .collect()
    });
    // Cookiecutter and its like name a folder after a variable.
    if name.contains("{{") {
        return Some(Purpose::Certain);
    }
    let mut name = name.to_ascii_lowercase();
    let last_word = name.rsplit(SEPARATORS).next().unwrap_or("");
    if LAST_WORDS.contains(&last_word) {
        return PURPOSES.get(last_word).copied();
    }
    name.retain(|c| !SEPARATORS.contains(&c));
    PURPOSES.get(name.as_str()).copied()
}

fn is_sorted_freely(name: &str) -> bool {
    [RULES, "commands", "agents"].contains(&name) || release::AGENT_MEMORY.contains(&name)
}

fn marks_project(name: &str) -> bool {
    name == DOT_CLAUDE || is_listed_exactly(MANIFESTS, name) || is_licence(name)
}

fn is_licence(name: &str) -> bool {
    ["LICENSE", "LICENCE", "COPYING"]
        .iter()
        .any(|start| name.starts_with(start))
}

#[cfg(test)]
mod tests {
    use crate::fixture::Fixture;

    /// Each case is a file, and then the files near it.
    fn is_sample(case: &str) -> bool {
        let fixture = Fixture::new(
            &case
                .split(' ')
                .map(|path| format!("//- {path}\nText.\n"))
                .collect::<String>(),
        );
        let project = fixture.model.project();
        project.is_sample(&project.root.join(case.split(' ').next().unwrap()))
    }

    #[test]
    fn samples() {
        for case in [
            "tests/fixtures/bad/.claude/rules/a.md",
            "src/__fixtures__/a/CLAUDE.md src/__fixtures__/a/index.ts",
            "examples/django/CLAUDE.md examples/django/manage.py",
            "examples/CLAUDE.md",
            "template/CLAUDE.md template/package.json",
            "templates/CLAUDE.md templates/.claude/settings.json templates/justfile",
            "project-templates/web/CLAUDE.md project-templates/web/index.html project-templates/web/package.json",
            "{{cookiecutter.name}}/CLAUDE.md",
            "Third-Party/zlib/AGENTS.md",
            "external/zlib/docs/CLAUDE.md external/zlib/LICENSE",
            ".claude/skills/init/templates/CLAUDE.md",
        ] {
            assert!(is_sample(case), "{case}");
        }
    }

    #[test]
    fn the_projects_own() {
        for case in [
            "tests/CLAUDE.md",
            "examples/CLAUDE.md examples/basic/main.rs",
            "shop/templates/CLAUDE.md shop/templates/base.html",
            "shop/templates/orders/CLAUDE.md shop/templates/orders/list.html",
            "src/vendor/payouts/CLAUDE.md src/vendor/payouts/index.ts",
            "java/com/example/shop/CLAUDE.md",
            "external/stripe/CLAUDE.md",
            ".claude/skills/examples/SKILL.md",
            ".claude/rules/templates/mail.md",
        ] {
            assert!(!is_sample(case), "{case}");
        }
    }
}
