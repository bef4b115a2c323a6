//! `matches`: the files that an instruction file applies to.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::bail;

use super::{Format, Invocation, print, print_json, text};
use crate::ide::context::why_not;
use crate::loader::document::Document;
use crate::loader::kind::DocumentKind;
use crate::loader::matching::Search;
use crate::loader::model::Model;
use crate::syntax::wording::{code, printable};
use crate::workspace::environment::Environment;

#[derive(clap::Args)]
pub struct Arguments {
    /// A rule, a CLAUDE.md, an imported file or a skill
    rule: PathBuf,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let invocation = Invocation::here(Environment::of_user())?;
    let (path, name) = (invocation.existing(&arguments.rule)?, code(arguments.rule.to_string_lossy()));
    let is_users = invocation.environment.is_personal(&invocation.tree, &path);
    let project = invocation.project(if is_users { &invocation.cwd } else { &path }).indexed();
    let (model, real) = (Model::whole(project), invocation.tree.real(&path));
    let Some(document) = Document::open(&model, &real).or_else(|| Document::open(&model, &path)) else {
        bail!("{name} is not an instruction file, and none imports it");
    };
    let project = model.project();
    let loading = || model.visits_of(&real).filter(|visit| visit.loads());
    let searches: Vec<Search<'_>> = match (document.kind, document.paths().filter(|(paths, _)| paths.is_scope())) {
        (DocumentKind::Skill, Some((paths, base))) if *base == *project.root => {
            Search::for_patterns(project, &base, &paths.patterns).into_iter().collect()
        }
        (DocumentKind::Skill, _) => {
            document.base().and_then(|base| Search::for_text(project, &base, "*")).into_iter().collect()
        }
        (
            DocumentKind::Instructions
            | DocumentKind::ImportedProse
            | DocumentKind::ImportedCode
            | DocumentKind::MemoryIndex,
            _,
        ) => loading().filter_map(|visit| Search::for_visit(project, visit)).collect(),
        _ => bail!("Claude Code does not load {name} as instructions"),
    };
    let always = loading().any(|it| it.loads_at_launch())
        || (document.kind == DocumentKind::Skill
            && document.base().is_some_and(|base| *base == *project.root)
            && document.paths().is_none_or(|(paths, _)| !paths.is_scope()));
    let mut files: Vec<String> =
        searches.iter().flat_map(|search| search.first(usize::MAX)).map(|it| invocation.show(&it)).collect();
    files.sort_unstable();
    files.dedup();
    if arguments.format == Format::Json {
        return print_json(&serde_json::json!({ "always": always, "files": files }));
    }
    match model.visits_of(&real).find_map(|visit| visit.outcome.as_ref().err()) {
        _ if always => eprintln!("{name} loads always, so it applies to every file."),
        Some(skip) if document.visit.is_none() => eprintln!("{name} does not load. {}", why_not(&model.loader, skip).1),
        _ if files.is_empty() => eprintln!("{name} applies to no file. Files that git ignores are not listed."),
        _ => {}
    }
    print(&text::defused(&files.iter().map(|file| printable(file) + "\n").collect::<String>()))
}
