//! Where a plugin's skills, commands and subagents are, and what they are called [plugin-places, plugin-names*].

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::places::{OfferPlace, alphabetical};
use crate::files::{Node, NodeKind, Tree, paths};
use crate::model::plugins::Plugin;
use crate::model::{Absence, OfferKind};
use crate::release::{AGENTS, COMMANDS, SKILL_MD};
use crate::syntax::limits::OFFER_ENTRIES;

/// A file, and its name after the plugin's prefix. That of a subagent has the file's name for the one in its text.
type NamedFile = (PathBuf, Node, String);

/// The commands come first, since one keeps its name against a skill.
pub(super) fn of(tree: &Tree, plugin: &Arc<Plugin>) -> Vec<OfferPlace> {
    let commands = plugin.commands.iter().flat_map(|(path, name)| {
        let mut files = markdown_at(tree, path, OfferKind::Command);
        if let (Some(name), [(_, _, own)]) = (name, &mut files[..]) {
            own.clone_from(name);
        }
        files
    });
    let skills = plugin
        .skills
        .iter()
        .flat_map(|folder| skills_at(tree, plugin, folder));
    let agents = plugin
        .agents
        .iter()
        .flat_map(|path| markdown_at(tree, path, OfferKind::Subagent));
    let usual = |folder: &str, kind| markdown_at(tree, &plugin.root.join(folder), kind);
    let void = plugin.void_by.clone().map(Absence::VoidPlugin);
    let left_out = void.clone().or(Some(Absence::NotInManifest));
    let groups = [
        (OfferKind::Command, commands.collect(), &void),
        (OfferKind::Skill, skills.collect(), &void),
        (OfferKind::Subagent, agents.collect(), &void),
        (
            OfferKind::Command,
            usual(COMMANDS, OfferKind::Command),
            &left_out,
        ),
        (
            OfferKind::Subagent,
            usual(AGENTS, OfferKind::Subagent),
            &left_out,
        ),
    ];
    let mut seen = FxHashSet::default();
    let mut places = Vec::new();
    for (kind, mut files, barred) in groups {
        files.retain(|(_, node, _): &NamedFile| seen.insert((kind, node.real.clone())));
        places.extend(files.into_iter().map(|(path, node, name)| OfferPlace {
            kind,
            path: path.into(),
            node,
            scope: plugin.scope,
            claude_folder: plugin.root.clone(),
            folder: None,
            name: format!("{}:{name}", plugin.name),
            barred: barred.clone(),
            plugin: Some(plugin.clone()),
        }));
    }
    places
}

/// A folder that is itself a skill takes the `name` of that.
fn skills_at(tree: &Tree, plugin: &Plugin, folder: &Path) -> Vec<NamedFile> {
    let skill = |folder: &Path, name: &str| {
        let path = folder.join(SKILL_MD);
        Some((path.clone(), tree.file(&path)?, plain(name)))
    };
    if let Some(source) = tree.source(&folder.join(SKILL_MD)) {
        let written = source
            .frontmatter()
            .and_then(|it| it.field("name")?.value.as_scalar());
        let name = written.map(|name| {
            name.strip_prefix(&format!("{}:", plugin.name))
                .unwrap_or(name)
        });
        return Vec::from_iter(skill(
            folder,
            name.filter(|it| !it.is_empty())
                .unwrap_or(paths::name(folder)),
        ));
    }
    let mut skills: Vec<NamedFile> = tree
        .list(folder)
        .iter()
        .filter_map(|name| skill(&folder.join(name), name))
        .collect();
    skills.sort_by_cached_key(|(_, _, name)| alphabetical(name));
    skills
}

/// Claude Code writes a `-` for each UTF-16 unit of any other character.
fn plain(name: &str) -> String {
    let keep = |unit: u16| {
        u8::try_from(unit)
            .ok()
            .filter(|it| it.is_ascii_alphanumeric() || *it == b'_')
    };
    name.encode_utf16()
        .map(|unit| keep(unit).map_or('-', char::from))
        .collect()
}

/// The file at `top`, or those below it. No link is followed, and among commands a `SKILL.md` stands for its folder.
fn markdown_at(tree: &Tree, top: &Path, kind: OfferKind) -> Vec<NamedFile> {
    let mut found = Vec::new();
    let mut pending = vec![top.to_path_buf()];
    for _ in 0..OFFER_ENTRIES {
        let Some(path) = pending.pop() else { break };
        let Some(node) = tree.node(&path).filter(|node| !node.is_link || path == top) else {
            continue;
        };
        let name = |named: &Path| {
            if named == top {
                paths::name(top).to_owned()
            } else {
                paths::relative(top, named).replace('/', ":")
            }
        };
        if node.kind == NodeKind::Folder {
            let names = tree.list(&path);
            let skill = names
                .iter()
                .find(|name| kind == OfferKind::Command && name.eq_ignore_ascii_case(SKILL_MD));
            match skill.map(|name| path.join(name)) {
                Some(skill) => {
                    found.extend(tree.file(&skill).map(|node| (skill, node, name(&path))))
                }
                None => pending.extend(names.iter().rev().map(|name| path.join(name))),
            }
        } else if path
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("md"))
        {
            let name = name(&path);
            found.push((
                path,
                node,
                name.strip_suffix(".md").unwrap_or(&name).to_owned(),
            ));
        }
    }
    // By path, but the files of one folder stay with its first [plugin-command-order*].
    found.sort_by_cached_key(|(path, _, _)| alphabetical(&paths::slashed(path)));
    let mut ranks = FxHashMap::default();
    for (rank, (path, _, _)) in found.iter().enumerate() {
        ranks
            .entry(paths::parent(path).to_path_buf())
            .or_insert(rank);
    }
    found.sort_by_key(|(path, _, _)| ranks[paths::parent(path)]);
    found
}
