//! The instruction files that one entry of `claudeMdExcludes` keeps from loading.

use std::path::PathBuf;

use super::page::Page;
use crate::model::instructions::excludes::Excludes;
use crate::text::wording::{code, count};

pub fn write(page: &mut Page<'_>, pattern: &str) {
    let document = page.document;
    let Some(model) = document.model.entire() else {
        return;
    };
    let Some(settings) = document.settings() else {
        return;
    };
    let excludes = Excludes::new(&document.project.tree, [pattern]);
    let excluded = model
        .visits
        .iter()
        .filter(|it| it.scope.is_excludable() && excludes.matches(it.reported_path()));
    let mut files: Vec<PathBuf> = excluded.map(|visit| visit.path.to_path_buf()).collect();
    files.sort();
    files.dedup();

    let name = code(pattern);
    page.add(match files.len() {
        0 => format!(
            "{name} **excludes no instruction file** here. It is matched against absolute paths."
        ),
        total => format!("{name} excludes **{}**:", count(total, "file")),
    });
    page.add_files(&files, files.len());
    if !settings.faults.is_empty() {
        page.add("This file is not valid, so none of it is in effect.");
    }
}
