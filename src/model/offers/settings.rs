//! The settings and variables that change the listing of skills [budget-settings, budget-variable].

use crate::model::Loader;
use crate::model::instructions::settings;
use crate::release::{self, ContextWindow};
use crate::text::switch;

/// What `skillOverrides` says of one name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Override {
    On,
    NameOnly,
    Manual,
    Off,
}

pub(super) struct SkillSettings<'a> {
    loader: &'a Loader,
}

impl<'a> SkillSettings<'a> {
    pub fn read(loader: &'a Loader) -> SkillSettings<'a> {
        SkillSettings { loader }
    }

    pub fn override_of(&self, name: &str) -> Override {
        self.override_of_either(name, name)
    }

    /// The name with its prefix counts before the plain one [name-overrides].
    pub fn override_of_either(&self, prefixed: &str, plain: &str) -> Override {
        match [prefixed, plain]
            .into_iter()
            .find_map(|name| self.written(&[release::SKILL_OVERRIDES_KEY, name]))
        {
            Some("name-only") => Override::NameOnly,
            Some("user-invocable-only") => Override::Manual,
            Some("off") => Override::Off,
            _ => Override::On,
        }
    }

    /// The characters at which one description is cut.
    pub fn description_limit(&self) -> usize {
        let limit = self
            .written(&[release::DESCRIPTION_LIMIT_KEY])
            .and_then(positive_number);
        limit.map_or(release::MAX_DESCRIPTION_CHARACTERS, |limit| limit as usize)
    }

    /// The characters that a whole listing may take.
    pub fn budget(&self) -> usize {
        let personal = self.loader.project.environment.personal.as_ref();
        let variable = self.written(&["env", release::LISTING_BUDGET_VARIABLE]);
        if let Some(budget) = variable
            .or_else(|| personal?.listing_budget_variable.as_deref())
            .and_then(positive_number)
        {
            return budget as usize;
        }
        let no_1m = self
            .written(&["env", release::NO_1M_VARIABLE])
            .or_else(|| personal?.no_1m_variable.as_deref());
        let variable = self
            .written(&["env", release::MODEL_VARIABLE])
            .or_else(|| personal?.model_variable.as_deref());
        let model = variable.or_else(|| self.written(&["model"])).unwrap_or("");
        let is_older = release::OLDER_MODELS
            .iter()
            .any(|older| model.contains(older));
        let has_1m = no_1m.and_then(switch) != Some(true);
        let characters = match self.loader.context_window {
            None if is_older && has_1m && model.ends_with("[1m]") => {
                release::WINDOW_CHARACTERS_OLDER_1M
            }
            None if is_older => release::WINDOW_CHARACTERS_200K,
            Some(ContextWindow::Small) => release::WINDOW_CHARACTERS_200K,
            _ if has_1m => release::WINDOW_CHARACTERS_1M,
            _ => release::WINDOW_CHARACTERS_HELD_TO_200K,
        };
        let fraction = self
            .written(&[release::LISTING_FRACTION_KEY])
            .and_then(positive_number);
        (characters * fraction.unwrap_or(release::LISTING_FRACTION)) as usize
    }

    /// The built-in skills, each with the width of its description if it keeps that whatever the budget.
    pub fn built_in_skills(&self) -> impl Iterator<Item = (&'static str, Option<usize>)> + use<> {
        let personal = self.loader.project.environment.personal.as_ref();
        let variable = self
            .written(&["env", release::NO_BUNDLED_SKILLS_VARIABLE])
            .or_else(|| personal?.no_bundled_skills_variable.as_deref());
        let is_off = [variable, self.written(&[release::NO_BUNDLED_SKILLS_KEY])]
            .into_iter()
            .any(|it| it.and_then(switch) == Some(true));
        release::BUILT_IN_SKILLS
            .into_iter()
            .filter(move |(name, _)| !is_off || *name == release::UNBUNDLED_SKILL)
    }

    /// [deny-subagent, plugin-settings]
    pub fn denies_subagent(&self, name: &str) -> bool {
        ["Agent", "Task"]
            .into_iter()
            .any(|tool| self.loader.settings.denied(tool).any(|it| it == name))
    }

    /// A string's value, or anything else as it is written.
    fn written(&self, keys: &[&str]) -> Option<&'a str> {
        settings::written(&self.loader.settings.files, keys)
    }
}

fn positive_number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|&number| number > 0.0)
}

impl Loader {
    /// The characters at which a description is cut in the listing.
    pub fn description_limit(&self) -> usize {
        SkillSettings::read(self).description_limit()
    }
}
