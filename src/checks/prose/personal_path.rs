use rustc_hash::FxHashSet;

use crate::checks::{Check, Finding, Fix, Goal, kinds};
use crate::files::paths;
use crate::intent::{past, vocabulary};
use crate::model::{Document, Scope};
use crate::project::Level;
use crate::syntax::limits::{EXAMINED, PATH_BYTES};
use crate::text::wording::code;
use crate::text::{Edit, Span, is_space};

pub const CHECK: Check = Check {
    code: "personal-path",
    level: Level::Info,
    summary: "A shared file names a file of the project by way of one person's home folder.",
    why: "It leads nowhere for anyone else, in CI, or to the wrong checkout from a worktree. Its last two or more \
          parts must be a path of the project, so other projects and the home folder of a container are left alone.",
    bad: "//- CLAUDE.md\nRead `/Users/me2/code/shop/docs/plan.md`.\n//- docs/plan.md\n",
    good: "//- CLAUDE.md\nRead `docs/plan.md`.\n//- docs/plan.md\n",
    kinds: kinds::WITH_NAMES,
    run,
};

const HOMES: [&str; 3] = ["/Users/", "/home/", "\\Users\\"];

/// A path below a home folder.
struct HomePath<'a> {
    span: Span,
    /// After the home folder.
    parts: Vec<&'a str>,
}

fn run(document: &Document<'_>) -> Vec<Finding> {
    let text = document.text();
    let starts = HOMES
        .iter()
        .flat_map(|home| text.match_indices(home))
        .take(EXAMINED);
    let found: Vec<HomePath<'_>> = starts
        .filter_map(|(at, home)| home_path(text, at, home))
        .collect();
    let is_personal = || {
        document.visit.is_some_and(|it| it.scope != Scope::Project)
            || document.project.is_ignored(&document.real, false)
    };
    if found.is_empty() || !past::describes_the_present(document) || is_personal() {
        return Vec::new();
    }
    // Once one path has shown where the checkout is, a shorter one counts too.
    let checkouts: FxHashSet<&[&str]> = found
        .iter()
        .filter_map(|it| checkout_in(document, &it.parts))
        .collect();
    let finding = |path: &HomePath<'_>| {
        let checkout = checkouts
            .iter()
            .filter(|it| path.parts.starts_with(it))
            .min_by_key(|it| it.len())?;
        finding(
            document,
            &path.span,
            &path.parts[checkout.len()..].join("/"),
            checkout,
        )
    };
    found.iter().filter_map(finding).collect()
}

/// An import through a home folder has a diagnostic of its own.
fn home_path<'a>(text: &'a str, at: usize, home: &str) -> Option<HomePath<'a>> {
    let before = &text[..at];
    let has_drive = matches!(before.as_bytes(), [.., letter, b':'] if letter.is_ascii_alphabetic());
    let start = if has_drive { at - 2 } else { at };
    if text[..start].ends_with(|c: char| c.is_ascii_alphanumeric() || "@/.~}:".contains(c)) {
        return None;
    }
    let rest = &text[at + home.len()..text.floor_char_boundary(at + PATH_BYTES)];
    let rest = rest
        .split(|c| is_space(c) || "`\"'()<>|,;:#*".contains(c))
        .next()?
        .trim_end_matches('.');
    let mut parts = rest.split(['/', '\\']).filter(|it| !it.is_empty());
    let user = parts.next()?;
    let is_a_persons = user.starts_with(char::is_alphabetic) && !vocabulary::ANY_USER.has(user);
    is_a_persons.then(|| HomePath {
        span: start..at + home.len() + rest.len(),
        parts: parts.collect(),
    })
}

/// The parts that lead to a copy of this project. A hidden folder is some program's.
fn checkout_in<'a>(document: &Document<'_>, parts: &'a [&'a str]) -> Option<&'a [&'a str]> {
    let splits =
        (1..parts.len().saturating_sub(1)).take_while(|&at| !parts[at - 1].starts_with('.'));
    let mut checkouts = splits.filter(|&at| document.project.has_path(&parts[at..].join("/")));
    checkouts.next().map(|at| &parts[..at])
}

fn finding(document: &Document<'_>, span: &Span, tail: &str, checkout: &[&str]) -> Option<Finding> {
    let project = document.project;
    let target = paths::join(&project.root, tail);
    if !project.contains(&target) || !project.tree.exists(&target) {
        return None;
    }
    let text = document.text();
    let is_link = text[..span.start].ends_with("](");
    let start = if is_link {
        document.folder()
    } else {
        &project.root
    };
    let mut path = paths::relative(start, &target);
    if path.is_empty() {
        path.push('.');
    } else if text[span.clone()].ends_with(['/', '\\']) {
        path.push('/');
    }
    let message = format!(
        "This path works only on one person's machine. Write {}.",
        code(&path)
    );
    let change = document.change(Edit::replace(span.clone(), &path));
    // A command may be run from another folder.
    let is_in_block = document.markdown()?.code_block_at(span.start).is_some();
    let make = if is_in_block { Fix::manual } else { Fix::guess };
    let fix = make(format!("Write {}", code(path)), [change], Goal::Keeps);
    let cause = format!(
        "the checkout at {}",
        code(format!("~/{}", checkout.join("/")))
    );
    Some(
        Finding::new(span.clone(), message)
            .with([fix])
            .caused_by(cause),
    )
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check;

    #[test]
    fn only_paths_through_a_checkout_of_this_project() {
        check(
            r"
//- web/CLAUDE.md
[Plan](/Users/me2/code/가게/docs/plan.md), C:\Users\me2\shop\docs\plan.md and `cd /Users/me2/code/가게`.
Not `/home/node/app/docs/plan.md`, `/Users/<name>/shop/docs/plan.md`, `/Users/me2/other/README.md`,
`/home/me2/.cache/x/docs/plan.md`, `/home/me2/docs/plan.md` or https://example.com/home/me2/shop/docs/plan.md.
//- CLAUDE.local.md
Mine is `/home/me2/shop/docs/plan.md`.
//- .gitignore
CLAUDE.local.md
//- docs/plan.md
//- README.md
",
            expect![[r#"
                web/CLAUDE.md:1 «/Users/me2/code/가게/docs/plan.md» info[personal-path]: This path works only on one person's machine. Write `../docs/plan.md`.
                  ? Write `../docs/plan.md`
                web/CLAUDE.md:1 «C:\Users\me2\shop\docs\plan.md» info[personal-path]: This path works only on one person's machine. Write `docs/plan.md`.
                  ? Write `docs/plan.md`
                web/CLAUDE.md:1 «/Users/me2/code/가게» info[personal-path]: This path works only on one person's machine. Write `.`.
                  ? Write `.`
            "#]],
        );
    }
}
