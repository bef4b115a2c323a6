//! The places where a text names something. Each form is found here or in `names`, once;
//! `loader::references` follows them.

use super::imports::Import;
use super::names::Names;
use super::paths::Paths;
use super::settings::SettingsFile;
use super::{Span, limits, links, markdown::Markdown};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `@docs/style.md`
    Import,
    /// An entry of a rule's `paths`.
    Pattern,
    /// `[style](docs/style.md)`
    Link,
    /// `![plan](docs/plan.png)`
    Image,
    /// `[style]: docs/style.md`
    Definition,
    /// Any of those three from the project's root, `/docs/style.md`. It may as well be a page of a web site.
    RootLink,
    /// Any of them to a heading of its own file, `#style`. The path is empty.
    Anchor,
    /// A code span that could be a path.
    Code,
    /// A word in a table that looks like a path.
    TableCell,
    /// One in other prose, or in a comment in a block.
    Prose,
    /// One in a command, or in a block without a language.
    Argument,
    /// An entry of a tree drawing.
    Drawing,
    /// The script or the target that a command runs.
    Command,
    /// An entry of `claudeMdExcludes`.
    Exclude,
    /// A script that a hook's command runs.
    HookScript,
    /// `@docs/style.md` in a skill or a command, where it is looked up from the working directory.
    Mention,
    /// `${CLAUDE_SKILL_DIR}/scripts/push.sh`
    SkillPath,
    /// A name in a subagent's `skills`.
    Preload,
    /// The subagent that a skill's `agent` names.
    Agent,
    /// `subagent_type: reviewer`
    SubagentType,
    /// `/deploy`
    Invocation,
    /// `Skill(deploy)` in permissions or among tools, or a key of `skillOverrides`.
    SkillRule,
    /// `Agent(reviewer)` in permissions or among tools.
    SubagentRule,
}

impl Form {
    /// Where two overlap, the first is what the author meant.
    pub const ALL: [Form; 23] = [
        Form::Exclude,
        Form::HookScript,
        Form::Pattern,
        Form::Import,
        Form::SkillPath,
        Form::Mention,
        Form::Preload,
        Form::Agent,
        Form::SubagentType,
        Form::SkillRule,
        Form::SubagentRule,
        Form::Link,
        Form::Image,
        Form::Definition,
        Form::RootLink,
        Form::Anchor,
        Form::Invocation,
        Form::Code,
        Form::TableCell,
        Form::Prose,
        Form::Argument,
        Form::Drawing,
        Form::Command,
    ];

    /// The forms that Claude Code, Claude or a Markdown viewer follows as they are written.
    pub const FOLLOWED: [Form; 15] = [
        Form::Import,
        Form::Link,
        Form::Image,
        Form::Definition,
        Form::RootLink,
        Form::Anchor,
        Form::HookScript,
        Form::Mention,
        Form::SkillPath,
        Form::Preload,
        Form::Agent,
        Form::SubagentType,
        Form::Invocation,
        Form::SkillRule,
        Form::SubagentRule,
    ];

    /// Whether it gives the name of a skill, a command or a subagent, and no path.
    pub fn is_name_of_offer(self) -> bool {
        use Form::*;
        matches!(self, Preload | Agent | SubagentType | Invocation | SkillRule | SubagentRule)
    }

    /// Whether only a reader takes it for a reference, and no program does.
    pub fn is_in_passing(self) -> bool {
        use Form::*;
        matches!(self, Code | TableCell | Prose | Argument | Drawing | Command)
    }

    pub fn is_link(self) -> bool {
        matches!(self, Form::Link | Form::Image | Form::Definition | Form::RootLink | Form::Anchor)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    pub form: Form,
    /// The text that spells `path`.
    pub span: Span,
    /// All of the reference: with the `@`, the fragment, the line number or the quotes.
    pub whole: Span,
    /// Without escapes.
    pub path: String,
    /// What follows `#`.
    pub fragment: Option<Span>,
}

impl Reference {
    pub fn plain(form: Form, span: Span, path: impl Into<String>) -> Reference {
        Reference { form, whole: span.clone(), span, path: path.into(), fragment: None }
    }

    /// A path that is written as a link's destination is: it may end in a fragment or a line number.
    fn destination(form: Form, text: &str, whole: &Span) -> Option<Reference> {
        let (span, path) = links::file_of(text, whole)?;
        let has_fragment = text[span.end..whole.end].starts_with('#');
        let fragment = has_fragment.then_some(span.end + 1..whole.end);
        Some(Reference { form, span, whole: whole.clone(), path, fragment })
    }
}

pub fn import(import: &Import) -> Reference {
    Reference {
        form: Form::Import,
        span: import.path_span(),
        whole: import.word(),
        path: import.path.clone(),
        fragment: import.fragment.clone(),
    }
}

/// In the order of `paths.patterns`.
pub fn patterns(paths: &Paths) -> Vec<Reference> {
    let references = paths.patterns.iter().map(|pattern| Reference {
        whole: pattern.string.clone(),
        ..Reference::plain(Form::Pattern, pattern.span.clone(), &pattern.text)
    });
    references.collect()
}

/// Links in every form.
pub fn links(text: &str, markdown: &Markdown) -> Vec<Reference> {
    let inline = markdown.links.iter().map(|destination| (Form::Link, destination));
    let images = markdown.images.iter().map(|destination| (Form::Image, destination));
    let definitions = markdown.definitions.iter().map(|definition| (Form::Definition, &definition.destination));
    inline.chain(images).chain(definitions).filter_map(|(form, destination)| link(form, text, destination)).collect()
}

fn link(form: Form, text: &str, whole: &Span) -> Option<Reference> {
    let written = &text[whole.clone()];
    if written.starts_with('#') {
        let anchor = Reference::plain(Form::Anchor, whole.start..whole.start, "");
        return Some(Reference { whole: whole.clone(), fragment: Some(whole.start + 1..whole.end), ..anchor });
    }
    if !written.starts_with('/') {
        return Reference::destination(form, text, whole);
    }
    let rest = Reference::destination(Form::RootLink, text, &(whole.start + 1..whole.end))?;
    Some(Reference { span: whole.start..rest.span.end, whole: whole.clone(), path: format!("/{}", rest.path), ..rest })
}

pub fn code_spans(text: &str, markdown: &Markdown) -> Vec<Reference> {
    markdown.code_spans.iter().filter_map(|span| code_span(text, span)).collect()
}

fn code_span(text: &str, span: &Span) -> Option<Reference> {
    if let Some(reference) = Reference::destination(Form::Code, text, span) {
        return Some(reference);
    }
    // In a link these would be a host or a package, but `.env.dev` and `@types/` are names of files too.
    let written = &text[span.clone()];
    if written.is_empty() || written.starts_with(['/', '~']) || written.contains([':', '#', '?']) {
        return None;
    }
    Some(Reference::plain(Form::Code, span.clone(), written))
}

/// Those of one form among the names in passing.
pub fn named(names: &Names, form: Form) -> Vec<Reference> {
    let all = names.paths.iter().map(|name| &name.reference).chain(names.commands.iter().map(|it| &it.reference));
    all.filter(|reference| reference.form == form).cloned().collect()
}

pub fn excludes(settings: &SettingsFile) -> Vec<Reference> {
    settings.excludes().map(|(json, pattern)| Reference::plain(Form::Exclude, json.span.clone(), pattern)).collect()
}

/// The path is from the folder in which Claude Code starts.
pub fn hook_scripts(text: &str, settings: &SettingsFile) -> Vec<Reference> {
    let scripts = settings.hooks().flat_map(|hook| hook.scripts());
    let references = scripts
        .take(limits::EXAMINED)
        .map(|(json, script)| Reference::plain(Form::HookScript, json.span_of(text, script.span), script.path));
    references.collect()
}
