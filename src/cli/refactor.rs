//! `extract`, `scope` and `mv`: the editor's refactorings, with the choice given as arguments.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Error, bail};

use super::invocation::Invocation;
use super::output::{defused, note, print, print_raw};
use super::{context, diff};
use crate::files::{change, paths};
use crate::intent::misplaced;
use crate::model::{Document, Model};
use crate::project::Environment;
use crate::refactor::extract::{self, Destination, Section};
use crate::refactor::proof::{Prover, Refactoring};
use crate::refactor::transaction::Transaction;
use crate::refactor::{moves, rescope, write};
use crate::release::AGENTS_MD;
use crate::report::{changes, refactoring};
use crate::syntax::credentials;
use crate::syntax::markdown::slug;
use crate::text::lines::LineIndex;
use crate::text::trimmed;
use crate::text::wording::{self, code};
use crate::text::{Span, lines};

const MOST_FILES_NAMED: usize = 10;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("destination").required(true).multiple(true))]
pub struct ExtractArguments {
    /// The section at a line, those in a range such as CLAUDE.md:40-95, or the one named as in 'CLAUDE.md#API'
    #[arg(value_name = "FILE:LINE", value_parser = Place::parse)]
    section: Place,
    /// To a new rule for the files that match, from the project's root
    #[arg(long, value_name = "GLOB", num_args = 1.., group = "destination")]
    paths: Vec<String>,
    /// To the end of a rule, of a skill, or of a folder's CLAUDE.md, which need not exist. With --paths, the new rule's file
    #[arg(long, value_name = "FILE", group = "destination")]
    into: Option<PathBuf>,
    /// To a new skill
    #[arg(
        long,
        value_name = "NAME",
        group = "destination",
        requires = "description"
    )]
    #[arg(conflicts_with_all = ["paths", "into"])]
    skill: Option<String>,
    /// What tells Claude when to use that skill
    #[arg(long, value_name = "TEXT", requires = "skill", conflicts_with_all = ["paths", "into"])]
    description: Option<String>,
    #[command(flatten)]
    mode: Mode,
}

#[derive(clap::Args)]
pub struct ScopeArguments {
    /// A rule or a skill
    rule: PathBuf,
    /// Its new `paths`, from the folder that holds its .claude
    #[arg(value_name = "GLOB", required = true)]
    patterns: Vec<String>,
    #[command(flatten)]
    mode: Mode,
}

#[derive(clap::Args)]
pub struct MoveArguments {
    old: PathBuf,
    /// The new path or, with a final slash, the folder to move into
    new: PathBuf,
    #[command(flatten)]
    mode: Mode,
}

#[derive(clap::Args)]
struct Mode {
    /// Print a patch for `git apply`, and change nothing
    #[arg(long)]
    diff: bool,
}

/// A file, and where in it.
#[derive(Clone)]
enum Place {
    Lines(PathBuf, usize, usize),
    Heading(PathBuf, String),
}

impl Place {
    fn parse(argument: &str) -> Result<Place, &'static str> {
        let by_lines = || {
            let (file, lines) = argument.rsplit_once(':')?;
            let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
            Some(Place::Lines(
                file.into(),
                first.parse().ok()?,
                last.parse().ok()?,
            ))
        };
        let by_heading = || {
            let (file, heading) = argument.split_once('#')?;
            Some(Place::Heading(file.into(), heading.to_owned()))
        };
        by_lines()
            .or_else(by_heading)
            .ok_or("write FILE:LINE, FILE:FIRST-LAST or FILE#HEADING")
    }

    fn file(&self) -> &Path {
        let (Place::Lines(file, ..) | Place::Heading(file, _)) = self;
        file
    }

    fn section<'a>(&self, document: &'a Document<'a>) -> anyhow::Result<Section<'a>> {
        let span = self.span(document)?;
        let section = Section::at(document, &span)
            .context("That line is in no section. Put a heading above it.")?;
        let extent = trimmed(document.text(), section.extent());
        let is_range = matches!(self, Place::Lines(_, first, last) if first < last);
        if is_range && (extent.start < span.start || span.end < extent.end) {
            let index = LineIndex::new(document.text());
            let [first, last] = [extent.start, extent.end].map(|it| index.line_and_column(it).0);
            bail!(
                "Only whole sections move, and these lines are a part of {first}-{last}. Put a heading above the part that is to go."
            );
        }
        Ok(section)
    }

    fn span(&self, document: &Document<'_>) -> anyhow::Result<Span> {
        let text = document.text();
        let name = document.name(document.path);
        let line = |number: usize| {
            let mut all = lines::spans(text, lines::start_of_text(text)..text.len());
            let line = number.checked_sub(1).and_then(|index| all.nth(index));
            line.with_context(|| format!("{name} has no line {number}."))
        };
        match self {
            Place::Lines(_, first, last) if first > last => {
                bail!("Line {first} comes after line {last}.")
            }
            Place::Lines(_, first, last) => Ok(line(*first)?.start..line(*last)?.end),
            Place::Heading(_, title) => {
                let all = document.markdown().map_or(&[][..], |it| &it.headings);
                let words = |it: &str| slug(it).trim_matches('-').to_owned() + "-";
                let mut alike: Vec<_> = all
                    .iter()
                    .map(|it| (it, words(&text[it.title.clone()])))
                    .collect();
                alike.retain(|(_, own)| own.starts_with(&words(title)));
                if alike.iter().any(|(_, own)| *own == words(title)) {
                    alike.retain(|(_, own)| *own == words(title));
                }
                match alike[..] {
                    [(heading, _)] => Ok(heading.title.clone()),
                    [] => bail!("{name} has no heading {}.", code(title)),
                    _ => bail!(
                        "{name} has several headings {}. Give the line.",
                        code(title)
                    ),
                }
            }
        }
    }
}

pub fn extract(arguments: &ExtractArguments) -> anyhow::Result<ExitCode> {
    let invocation = Invocation::here(Environment::project_only())?;
    let path = invocation
        .tree
        .real(&invocation.existing(arguments.section.file())?);
    let into = arguments.into.as_ref().map(|it| invocation.locate(it));
    let model = model_of(&invocation, &path, into.as_deref())?;
    let document = open(&model, &path)?;
    if document.visit.is_none() {
        bail!("{} does not load as instructions.", document.name(&path));
    }
    let section = arguments.section.section(&document)?;
    let destination = match (&arguments.skill, into) {
        (Some(name), _) => Destination::Skill {
            name: name.clone(),
            description: arguments.description.clone().unwrap_or_default(),
        },
        (None, Some(file)) if arguments.paths.is_empty() => Destination::End(file),
        (None, file) => Destination::Rule {
            patterns: arguments.paths.clone(),
            file,
        },
    };
    let choice = destination.choice(&section).map_err(Error::msg)?;
    let done =
        extract::changes(&Prover::new(&model, &[]), &section, &choice).map_err(Error::msg)?;

    let mut summary = format!(
        "{} {} to {}.\n{}\n",
        arguments.mode.verb("Moved", "Would move"),
        section.name(),
        document.name(&choice.to),
        refactoring::reach(&model, &path, &done.after, &choice.to)
    );
    if paths::name(&path) == AGENTS_MD && paths::name(&choice.to) != AGENTS_MD {
        summary += "Other agents, which read only `AGENTS.md`, lose it.\n";
    }
    for quotation in refactoring::quotations(&section, &done.after, &choice.to) {
        summary += &(quotation + "\n");
    }
    arguments.mode.finish(&invocation, &model, &done, &summary)
}

pub fn scope(arguments: &ScopeArguments) -> anyhow::Result<ExitCode> {
    let invocation = Invocation::here(Environment::project_only())?;
    let path = invocation.tree.real(&invocation.existing(&arguments.rule)?);
    let model = model_of(&invocation, &path, None)?;
    let document = open(&model, &path)?;
    let done = rescope::proved(&Prover::new(&model, &[]), &document, &arguments.patterns)
        .map_err(Error::msg)?;
    let summary = format!(
        "{} the `paths` of {}.\n{}\n",
        arguments.mode.verb("Set", "Would set"),
        document.name(&path),
        refactoring::reach(&model, &path, &done.after, &path)
    );
    arguments.mode.finish(&invocation, &model, &done, &summary)
}

pub fn mv(arguments: &MoveArguments) -> anyhow::Result<ExitCode> {
    let invocation = Invocation::here(Environment::project_only())?;
    let tree = &invocation.tree;
    let named = |argument: &Path| paths::normalize(&invocation.cwd.join(argument));
    invocation.existing(&arguments.old)?;
    let from = tree.in_real_folder(&named(&arguments.old));
    let mut to = named(&arguments.new);
    let ends_in_slash = |path: &Path| path.to_string_lossy().ends_with(std::path::is_separator);
    // `mv api/ rest/` renames a folder, as it does in a shell.
    let moves_into = match (tree.folder(&from), tree.folder(&to)) {
        (None, None) | (Some(_), Some(_)) => ends_in_slash(&arguments.new),
        (_, there) => there.is_some(),
    };
    if moves_into {
        to.push(paths::name(&from));
    }
    let to = change::destination(tree, &from, &to);
    let model = model_of(&invocation, paths::parent(&from), Some(&from))?;
    let done = moves::of_path(&model, &from, &to).map_err(Error::msg)?;

    let name = |path: &Path| code(model.project().show(path));
    let moves = change::Moves::among(&done.changes);
    let edited = change::edits_by_file(&done.changes).into_keys();
    let edited: Vec<String> = edited.map(|it| name(&moves.place_of(it))).collect();
    let rewritten = if edited.is_empty() {
        "No instruction names it".to_owned()
    } else {
        let verb = arguments.mode.verb("Rewrote", "Would rewrite");
        format!("{verb} {}", wording::list(edited, MOST_FILES_NAMED))
    };
    let verb = arguments.mode.verb("Moved", "Would move");
    let summary = format!("{verb} {} to {}.\n{rewritten}.\n", name(&from), name(&to));
    arguments.mode.finish(&invocation, &model, &done, &summary)
}

/// Of the whole project that holds `path`. It reaches both paths, even in a folder that the walk passes over.
fn model_of(
    invocation: &Invocation,
    path: &Path,
    other: Option<&Path>,
) -> anyhow::Result<Arc<Model>> {
    let named: Vec<&Path> = std::iter::once(path).chain(other).collect();
    let project = invocation.configured_project(path)?.indexed();
    Ok(Arc::new(Model::whole_with(project, &named)))
}

fn open<'a>(model: &'a Model, path: &'a Path) -> anyhow::Result<Document<'a>> {
    misplaced::open(model, path).with_context(|| {
        format!(
            "{} is not an instruction file, and none imports it.",
            code(model.project().show(path))
        )
    })
}

impl Mode {
    fn verb(&self, done: &'static str, planned: &'static str) -> &'static str {
        if self.diff { planned } else { done }
    }

    fn finish(
        &self,
        invocation: &Invocation,
        before: &Model,
        done: &Refactoring,
        summary: &str,
    ) -> anyhow::Result<ExitCode> {
        let transaction = Transaction::new(before.project(), &done.changes)?;
        let effect = context::changes::text(&changes::of_refactoring(before, done));
        let told = defused(&credentials::masked(summary)) + &effect;
        if self.diff {
            note(&anstream::adapter::strip_str(&told).to_string());
            return print_raw(&diff::of_transaction(invocation, transaction));
        }
        write::uninterrupted(|| transaction.commit(before.project()))??;
        print(&told)
    }
}
