//! The places where a text names something, as one list. Features select by [`Role`], and never by [`Form`].

mod keys;
pub mod links;
pub mod names;
pub mod prompts;
pub mod rules;

use std::path::{Path, PathBuf};

use self::names::commands::Call;
use self::names::drawings::DrawingEntry;
use super::plugins::PluginPart;
use super::settings::SettingsFile;
use super::{Import, Source};
use crate::text::Span;

/// How a reference is written. Only its finder and its speller depend on that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `@docs/style.md`
    Import,
    /// The same in a skill or a command.
    Mention,
    /// `${CLAUDE_SKILL_DIR}/scripts/push.sh`
    SkillPath,
    /// `${CLAUDE_PLUGIN_ROOT}/scripts/push.sh`, in the text of a plugin.
    PluginPath,
    /// A path in a manifest or a marketplace.
    PluginPart,
    /// The destination of a link, an image or a definition. That of `#style` is the empty path.
    Link,
    /// What a hook, the status line or `Bash(...)` runs.
    Script,
    /// An entry of `paths`.
    Pattern,
    /// An entry of `claudeMdExcludes`.
    Exclude,
    /// `Read(./secrets/**)`
    Permission,
    /// A code span that could be a path.
    Code,
    /// A word that looks like a path, in a table.
    TableCell,
    /// One in other prose, or in a comment in a block.
    Prose,
    /// One in a command, or in a block without a language.
    Argument,
    /// An entry of a tree drawing.
    Drawing,
    /// `npm run build`
    Command(Call),
    /// A name in a subagent's `skills`.
    Preload,
    /// A skill's `agent`.
    Agent,
    /// `subagent_type: reviewer`
    SubagentType,
    /// `/deploy`
    Invocation,
    /// `Skill(deploy)`, or a key of `skillOverrides`.
    SkillRule,
    /// `Agent(reviewer)`
    SubagentRule,
}

/// What a reference does with its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Its text comes with this file's.
    Loads,
    /// Its text comes each time that this file is used.
    Attaches,
    /// Claude Code starts it.
    Runs,
    /// Claude Code looks the skill or the subagent up by this name.
    Invokes,
    /// Claude follows it when it needs to.
    Links,
    /// Nothing follows it, and it should stay true: an image, or `/deploy` in a sentence.
    Cites,
    /// It allows or denies the use of it.
    Permits,
    /// It says for which files something loads.
    Scopes,
    /// Only a reader takes it for a path.
    Names,
    /// The same, as the text of a link.
    Labels,
    /// A command that a reader is to run.
    Calls,
}

/// Where a reference is looked up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    /// The folder of its file.
    File,
    /// That folder, and then those above it.
    Upwards,
    /// The folder in which Claude Code starts.
    Working,
    /// The skill's folder.
    Skill,
    /// The plugin's folder. In the hooks of any other skill, that stands for the skill's own.
    Plugin,
    /// The project's root.
    Root,
    /// It is a glob, which stands for many paths.
    Glob,
    Manifests,
    /// Among the skills and commands.
    Skills,
    Subagents,
}

impl Form {
    /// What it has, unless its finder says otherwise.
    fn role_and_base(self) -> (Role, Base) {
        match self {
            Form::Import => (Role::Loads, Base::File),
            Form::Mention => (Role::Attaches, Base::Working),
            Form::SkillPath => (Role::Links, Base::Skill),
            Form::PluginPath | Form::PluginPart => (Role::Links, Base::Plugin),
            Form::Link => (Role::Links, Base::Upwards),
            Form::Script => (Role::Runs, Base::Working),
            Form::Pattern | Form::Exclude => (Role::Scopes, Base::Glob),
            Form::Permission => (Role::Permits, Base::Glob),
            Form::Code | Form::TableCell | Form::Prose | Form::Argument | Form::Drawing => {
                (Role::Names, Base::Upwards)
            }
            Form::Command(_) => (Role::Calls, Base::Manifests),
            Form::Preload => (Role::Invokes, Base::Skills),
            Form::Agent | Form::SubagentType => (Role::Invokes, Base::Subagents),
            Form::Invocation => (Role::Cites, Base::Skills),
            Form::SkillRule => (Role::Permits, Base::Skills),
            Form::SubagentRule => (Role::Permits, Base::Subagents),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    pub form: Form,
    pub role: Role,
    pub base: Base,
    /// The text that spells `path`. Of an entry of a drawing, that is only its own name.
    pub span: Span,
    /// All of the reference: with the `@`, the fragment, the line number, the quotes or the program.
    pub whole: Span,
    /// Without escapes.
    pub path: String,
    /// What follows `#`.
    pub fragment: Option<Span>,
    /// The folder of an earlier `cd`, of `-C` or the like.
    pub within: Option<String>,
    pub entry: Option<DrawingEntry>,
}

impl Reference {
    pub fn new(form: Form, span: Span, path: impl Into<String>) -> Reference {
        let (role, base) = form.role_and_base();
        Reference {
            form,
            role,
            base,
            whole: span.clone(),
            span,
            path: path.into(),
            fragment: None,
            within: None,
            entry: None,
        }
    }

    pub fn of_import(import: &Import) -> Reference {
        Reference {
            whole: import.word(),
            fragment: import.fragment.clone(),
            ..Reference::new(Form::Import, import.path_span(), &import.path)
        }
    }

    /// Whether only a reader takes it for a reference, and no program does.
    pub fn is_in_passing(&self) -> bool {
        matches!(self.role, Role::Names | Role::Labels | Role::Calls)
    }

    /// Whether it is written from the folder of its skill or its plugin.
    pub fn is_bundled(&self) -> bool {
        matches!(self.base, Base::Skill | Base::Plugin)
    }

    /// Whether it gives the name of a skill, a command or a subagent, and no path.
    pub fn names_offer(&self) -> bool {
        matches!(self.base, Base::Skills | Base::Subagents)
    }

    pub fn call(&self) -> Option<Call> {
        if let Form::Command(call) = self.form {
            Some(call)
        } else {
            None
        }
    }

    /// Without a leading `./` and a final slash.
    pub fn plain_path(&self) -> &str {
        self.path.trim_start_matches("./").trim_end_matches('/')
    }

    pub fn last_part(&self) -> &str {
        self.plain_path().rsplit('/').next().unwrap_or("")
    }

    /// Whether it names no folder that it is in: `env.ts`, `tasks/`.
    pub fn is_bare(&self) -> bool {
        !self.plain_path().contains('/')
    }

    /// Whether it says nothing of where it is. `./env.ts` does.
    pub fn is_anywhere(&self) -> bool {
        self.is_bare() && !self.path.starts_with("./")
    }

    /// A bare name in prose, such as Node.js, is too weak a hint to follow or to rewrite.
    pub fn is_plain_word(&self) -> bool {
        self.form == Form::Prose && self.is_anywhere()
    }

    /// A name in passing may be the end of a longer path: `lib/a.ts` for `src/lib/a.ts`.
    pub fn tail(&self) -> Option<&str> {
        let may_be_tail = self.is_in_passing() && !self.is_bare() && !self.path.starts_with("../");
        may_be_tail.then(|| self.plain_path())
    }
}

/// What a text is read as.
#[derive(Clone, Copy)]
pub enum Syntax {
    /// With all that an instruction file, a skill, a command or a subagent may hold.
    Markdown,
    /// Source code that is imported, in which only imports and `paths` mean anything.
    Code,
    Settings,
}

/// In the order of the text. A code span with spaces may be here both as one path and as its words.
#[derive(Debug, Default)]
pub struct References(pub Box<[Reference]>);

impl References {
    pub(super) fn find(source: &Source, syntax: Syntax) -> References {
        let text = &source.text;
        let mut found = Vec::new();
        if let Syntax::Settings = syntax {
            found.extend(keys::in_settings(text, source.settings()));
        } else {
            found.extend(source.markdown().imports.iter().map(Reference::of_import));
            found.extend(
                source
                    .frontmatter()
                    .into_iter()
                    .flat_map(|it| keys::in_frontmatter(text, it)),
            );
        }
        if let Syntax::Markdown = syntax {
            found.extend(links::find(text, source.markdown()));
            found.extend(prompts::find(text, source.markdown()));
            found.extend(names::find(text, source.markdown()));
        }
        found.sort_by_key(|reference| reference.span.start);
        References(found.into())
    }

    pub(super) fn of_plugin(text: &str, file: &SettingsFile, part: PluginPart) -> References {
        let mut found: Vec<Reference> = file
            .root
            .iter()
            .flat_map(|root| keys::in_plugin(text, root, part))
            .collect();
        found.sort_by_key(|reference| reference.span.start);
        References(found.into())
    }

    /// The names in passing that start at or after `offset`.
    pub fn names_from(&self, offset: usize) -> impl Iterator<Item = &Reference> {
        let later = &self.0[self.0.partition_point(|it| it.span.start < offset)..];
        later
            .iter()
            .filter(|it| matches!(it.role, Role::Names | Role::Labels))
    }

    pub fn name_at(&self, offset: usize) -> Option<&Reference> {
        self.names_from(offset)
            .next()
            .filter(|name| name.span.start == offset)
    }

    /// The entry that `name` is drawn under.
    pub fn parent(&self, name: &Reference) -> Option<&Reference> {
        self.name_at(name.entry.as_ref()?.parent?)
    }

    /// Whether half of a drawing's first entries exist, if the entry `name` is at `path`.
    pub fn drawing_fits(
        &self,
        name: &Reference,
        path: &Path,
        exists: impl Fn(&Path) -> bool,
    ) -> bool {
        const SAMPLE: usize = 24;
        fn below_top(name: &Reference) -> &Path {
            Path::new(name.without_top().unwrap_or(name.plain_path()))
        }
        let Some(entry) = name
            .entry
            .as_ref()
            .filter(|_| path.ends_with(below_top(name)))
        else {
            return false;
        };
        let Some(base) = path.ancestors().nth(below_top(name).components().count()) else {
            return false;
        };
        let is_below_top = |it: &DrawingEntry| it.drawing == entry.drawing && !it.is_top;
        let sample = self
            .names_from(entry.drawing)
            .take(SAMPLE)
            .filter(|it| it.entry.as_ref().is_some_and(is_below_top));
        let (found, missing): (Vec<_>, Vec<_>) = sample
            .partition(|other| exists(&base.iter().chain(below_top(other)).collect::<PathBuf>()));
        found.len() >= missing.len()
    }
}
