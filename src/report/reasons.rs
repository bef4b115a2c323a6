//! Why Claude Code comes to a file and passes it over.

use std::path::Path;

use crate::model::{Absence, Offer, Skip, When};
use crate::project::Project;
use crate::release::{MAX_HOPS, MAX_SKILL_BYTES, SKILL_OVERRIDES_KEY};
use crate::text::wording::{code, grouped};

pub struct Reason {
    /// A word for programs.
    pub code: &'static str,
    /// With `present|past` for a verb, and `{}` for the detail.
    words: &'static str,
    detail: String,
}

#[derive(Clone, Copy)]
pub enum Tense {
    Present,
    Past,
}

impl Reason {
    fn new(code: &'static str, words: &'static str) -> Reason {
        Reason {
            code,
            words,
            detail: String::new(),
        }
    }

    fn with(self, detail: impl ToString) -> Reason {
        Reason {
            detail: detail.to_string(),
            ..self
        }
    }

    pub fn of_skip(project: &Project, skip: &Skip) -> Reason {
        match skip {
            Skip::Repeat => Reason::new(
                "repeat",
                "Claude Code has|had already come to it another way",
            ),
            Skip::TooDeep => {
                Reason::new("too-deep", "it is|was more than {} imports away").with(MAX_HOPS)
            }
            Skip::Excluded => Reason::new("excluded", "`claudeMdExcludes` matches|matched it"),
            Skip::NeedsApproval => Reason::new(
                "needs-approval",
                "it is|was outside the working directory, and needs|needed the user's approval",
            ),
            Skip::External => Reason::new(
                "external",
                "it is|was outside the working directory, where nothing loads from on a read",
            ),
            Skip::RefusedType => Reason::new(
                "refused-type",
                "Claude Code does not load this type of file",
            ),
            Skip::Empty => {
                Reason::new("empty", "it is|was empty, but for frontmatter and comments")
            }
            Skip::TooLarge => Reason::new("too-large", "it is|was over 4 MiB"),
            Skip::Unreadable(kind) => {
                Reason::new("unreadable", "it cannot be read ({})").with(kind)
            }
            Skip::DanglingLink => {
                Reason::new("dangling-link", "it is|was a link that leads nowhere")
            }
            Skip::NotAFile => Reason::new("not-a-file", "it is|was not a regular file"),
            Skip::Shadowed(by) => Reason::new("shadowed", "{} turns|turned `AGENTS.md` off")
                .with(code(project.show(by))),
            Skip::SameText => Reason::new(
                "same-text",
                "the same text has|had already loaded from another file",
            ),
            Skip::TurnedOff => {
                Reason::new("turned-off", "a setting or a variable turns|turned it off")
            }
        }
    }

    /// Why it is in no listing at launch.
    pub fn of_offer(project: &Project, offer: &Offer) -> Reason {
        let absence = match &offer.outcome {
            Ok(When::Pattern { .. }) if !offer.is_manual => {
                return Reason::new(
                    "scoped",
                    "it is|was offered once Claude reads a file that its `paths` match",
                );
            }
            Ok(_) if offer.is_undescribed() && !offer.is_manual_by_key() => {
                return Reason::new(
                    "no-description",
                    "in a plugin, only what has a `description` is|was listed",
                );
            }
            Ok(_) => return Reason::new("manual", "only the user can|could invoke it"),
            Err(absence) => absence,
        };
        let name = |path: &Path| code(project.show(path));
        match absence {
            Absence::Skipped(skip) => Reason::of_skip(project, skip),
            Absence::TooLarge => {
                Reason::new("too-large", "it is|was over {} bytes").with(grouped(MAX_SKILL_BYTES))
            }
            Absence::NoName => {
                Reason::new("no-name", "a subagent needs a `name` in valid frontmatter")
            }
            Absence::RefusedName => Reason::new(
                "refused-name",
                "a subagent's name cannot start with `-` or have a `:`",
            ),
            Absence::NoDescription => {
                Reason::new("no-description", "a subagent needs a `description`")
            }
            Absence::Shadowed(by) | Absence::Overridden(by) => {
                Reason::new("shadowed", "{} has|had the same name").with(name(by))
            }
            Absence::BuiltInName => Reason::new(
                "shadowed",
                "it has|had `paths`, and a built-in skill has the same name",
            ),
            Absence::BesideSkill(by) => {
                Reason::new("beside-skill", "{} stands|stood for its whole folder").with(name(by))
            }
            Absence::InSubfolder => Reason::new(
                "other-folder",
                "it is|was offered only when Claude Code starts in its folder",
            ),
            Absence::IgnoredFolder => Reason::new(
                "ignored-folder",
                "it is|was in a subfolder that git ignores",
            ),
            Absence::VoidPlugin(by) => Reason::new(
                "invalid-plugin",
                "a fault in {} keeps|kept its plugin from loading",
            )
            .with(name(by)),
            Absence::NotInManifest => Reason::new(
                "not-in-manifest",
                "its plugin's manifest lists|listed others, and not this one",
            ),
            Absence::Denied => Reason::new("denied", "`permissions.deny` names|named it"),
            Absence::TurnedOff => {
                Reason::new("turned-off", "`{}` turns|turned it off").with(SKILL_OVERRIDES_KEY)
            }
        }
    }

    pub fn clause(&self, tense: Tense) -> String {
        let words = self
            .words
            .split(' ')
            .map(|word| word.split('|').nth(tense as usize).unwrap_or(word));
        words
            .collect::<Vec<_>>()
            .join(" ")
            .replace("{}", &self.detail)
    }

    pub fn sentence(&self) -> String {
        let mut sentence = self.clause(Tense::Present) + ".";
        sentence[..1].make_ascii_uppercase();
        sentence
    }
}
