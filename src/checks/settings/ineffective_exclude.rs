use crate::checks::{Check, Finding, Fix, Goal, kinds};
use crate::files::paths;
use crate::glob::leading_folders;
use crate::model::Document;
use crate::model::instructions::excludes::{Excludes, can_match_absolute};
use crate::project::Level;
use crate::release::{DOT_CLAUDE, RULES};
use crate::syntax::{Reference, Role};
use crate::text::Edit;
use crate::text::wording::code;

pub const CHECK: Check = Check {
    code: "ineffective-exclude",
    level: Level::Warning,
    summary: "A pattern in `claudeMdExcludes` can match no absolute path.",
    why: "These patterns are matched against whole absolute paths, and `~` is not expanded. One must start with `**/` or `/`. \
          The fix is unsafe where it could exclude more, as `**/src/**` does in a checkout below `~/src`.",
    bad: "//- .claude/settings.json\n{ \"claudeMdExcludes\": [\"legacy/**\"] }\n//- legacy/CLAUDE.md\nUse jQuery.\n",
    good: "//- .claude/settings.json\n{ \"claudeMdExcludes\": [\"**/legacy/**\"] }\n//- legacy/CLAUDE.md\nUse jQuery.\n",
    kinds: kinds::SETTINGS,
    run,
};

fn run(document: &Document<'_>) -> Vec<Finding> {
    let ineffective = document
        .references(Role::Scopes)
        .filter(|exclude| !exclude.path.is_empty() && !can_match_absolute(&exclude.path));
    ineffective
        .map(|exclude| finding(document, exclude))
        .collect()
}

fn finding(document: &Document<'_>, exclude: &Reference) -> Finding {
    let span = &exclude.whole;
    let pattern = &exclude.path;
    let problem = format!(
        "{} excludes nothing, because it is matched against absolute paths",
        code(pattern)
    );
    let rest = pattern.trim_start_matches("./");
    if rest.starts_with(['~', '$']) || rest.starts_with("../") {
        return Finding::new(
            span.clone(),
            format!("{problem}, as it is written. Start it with `**/`, or write the path in full."),
        );
    }
    let mended = format!("**/{rest}{}", if rest.ends_with('/') { "**" } else { "" });
    let edit = Edit::replace(
        span.clone(),
        serde_json::Value::from(mended.as_str()).to_string(),
    );
    let fix = Fix::safe(
        format!("Write {}", code(&mended)),
        [document.change(edit)],
        Goal::AppliesSettings,
    );
    let finding = Finding::new(span.clone(), format!("{problem}. {}.", fix.title));
    finding.with([fix.safe_if(excludes_no_more(document, &mended))])
}

/// `**/` matches at any depth, and above the project too, where the author meant one place.
fn excludes_no_more(document: &Document<'_>, mended: &str) -> bool {
    let Some(owner) = document.settings_owner() else {
        return false;
    };
    let Some(model) = document.model.entire() else {
        return false;
    };
    let tree = &document.project.tree;
    // `**/CLAUDE.md` and `**/.claude/rules/**` would exclude each user's own files too.
    let first_folder = mended["**/".len()..]
        .split_once('/')
        .map(|(first, _)| first);
    if !first_folder.is_some_and(|it| {
        ![DOT_CLAUDE, RULES].contains(&it) && tree.folder(&owner.join(it)).is_some()
    }) {
        return false;
    }
    // `**/src/**` would exclude all of a checkout below `~/src`.
    if leading_folders(&format!("{}/", &mended["**/".len()..])).len() < 2 {
        return false;
    }
    let meant = format!("{}{}", paths::slashed(owner), &mended["**".len()..]);
    let meant = Excludes::new(tree, [meant.as_str()]);
    let mended = Excludes::new(tree, [mended]);
    model
        .visits
        .iter()
        .all(|visit| !mended.matches(&visit.path) || meant.matches(&visit.path))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn certain_only_if_it_excludes_no_more() {
        check(
            r#"
//- .claude/settings.json
{ "claudeMdExcludes": ["./old/", "api/CLAUDE.md", "~/x", "**/ok"] }
//- old/CLAUDE.md
Text.
//- api/CLAUDE.md
Text.
//- web/api/CLAUDE.md
Text.
"#,
            expect![[r#"
                .claude/settings.json:1 «"./old/"» warning[ineffective-exclude]: `./old/` excludes nothing, because it is matched against absolute paths. Write `**/old/**`.
                  ? Write `**/old/**`
                .claude/settings.json:1 «"api/CLAUDE.md"» warning[ineffective-exclude]: `api/CLAUDE.md` excludes nothing, because it is matched against absolute paths. Write `**/api/CLAUDE.md`.
                  ? Write `**/api/CLAUDE.md`
                .claude/settings.json:1 «"~/x"» warning[ineffective-exclude]: `~/x` excludes nothing, because it is matched against absolute paths, as it is written. Start it with `**/`, or write the path in full.
            "#]],
        );
    }
}
