//! Changes as a unified diff.

use std::io::IsTerminal;
use std::path::Path;

use crate::cli::invocation::Invocation;
use crate::files::paths;
use crate::git;
use crate::refactor::transaction::Transaction;
use crate::refactor::write::WriteOutcome;
use crate::syntax::credentials;
use crate::text::wording::printable;

/// In the form that `git apply` takes. On a terminal, control characters in users' text are made visible.
pub fn unified(invocation: &Invocation, outcome: &WriteOutcome) -> String {
    let name = |path: &Path| name_in_patch(invocation, path);
    let new = name(&outcome.path);
    let old = outcome.before.as_ref().map(|(path, _)| name(path));
    let mut diff = git_header(old.as_deref(), &new);

    let old_text = outcome
        .before
        .as_ref()
        .map_or("", |(_, source)| &source.text);
    let old_label = old.map_or("/dev/null".to_owned(), |old| label("a/", &old));
    diff += &hunks(
        old_text,
        &outcome.source.text,
        [&old_label, &label("b/", &new)],
    );
    if !std::io::stdout().is_terminal() {
        return diff;
    }
    diff.lines()
        .map(|line| printable(&line.replace('\t', "    ")) + "\n")
        .collect()
}

/// A folder moves file by file.
pub fn of_transaction(invocation: &Invocation, transaction: Transaction) -> String {
    let Transaction { texts, moves } = transaction;
    let mut diff = String::new();
    for (from, _) in moves.iter() {
        let is_link = invocation.tree.node(from).is_some_and(|it| it.is_link);
        let mut files = vec![from.to_path_buf()];
        if !is_link {
            files = invocation
                .tree
                .descendants(from)
                .into_iter()
                .map(|(path, _)| path)
                .collect();
        }
        for file in files
            .iter()
            .filter(|file| !texts.iter().any(|it| it.path == **file))
        {
            let new = name_in_patch(invocation, &moves.place_of(file));
            diff += &git_header(Some(&name_in_patch(invocation, file)), &new);
        }
    }
    for text in texts {
        let path = moves.place_of(&text.path);
        diff += &unified(invocation, &WriteOutcome { path, ..text });
    }
    diff
}

/// Git reads a patch's paths from the top of the repository, wherever it is applied.
fn name_in_patch(invocation: &Invocation, path: &Path) -> String {
    let top = git::root(&invocation.tree, &invocation.cwd).unwrap_or(&invocation.cwd);
    paths::relative(top, path)
}

/// Leaves a credential out by showing less context. One that is too near is masked, and that hunk does not apply.
fn hunks(old: &str, new: &str, [old_label, new_label]: [&str; 2]) -> String {
    let render = |old: &str, new: &str, context: usize| {
        // To git a carriage return ends no line.
        let old_lines: Vec<&str> = old.split_inclusive('\n').collect();
        let new_lines: Vec<&str> = new.split_inclusive('\n').collect();
        let changes = similar::TextDiff::configure()
            .newline_terminated(true)
            .diff_slices(&old_lines, &new_lines);
        changes
            .unified_diff()
            .context_radius(context)
            .header(old_label, new_label)
            .to_string()
    };
    let masked_old = credentials::masked(old);
    let masked_new = credentials::masked(new);
    for context in [3, 2] {
        let masked = render(&masked_old, &masked_new, context);
        if masked == render(old, new, context) {
            return masked;
        }
    }
    render(&masked_old, &masked_new, 1)
}

fn git_header(old: Option<&str>, new: &str) -> String {
    let first = format!(
        "diff --git {} {}\n",
        label("a/", old.unwrap_or(new)),
        label("b/", new)
    );
    match old {
        Some(old) if old != new => format!(
            "{first}rename from {}\nrename to {}\n",
            label("", old),
            label("", new)
        ),
        Some(_) => first,
        None => format!("{first}new file mode 100644\n"),
    }
}

/// A path as git writes it: in quotes and with octal escapes, if it has a character that is not plain text.
fn label(prefix: &str, path: &str) -> String {
    if printable(path) == path && !path.contains(['"', '\\', '\t', '\n']) {
        return format!("{prefix}{path}");
    }
    let escape = |byte: u8| match byte {
        b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!(
        "\"{prefix}{}\"",
        path.bytes().map(escape).collect::<String>()
    )
}
