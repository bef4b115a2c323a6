//! The layers of `docs/architecture.md`, which a single crate cannot enforce by itself.

use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Item, UseTree};

/// Each may use those in the rows before it.
const LAYERS: [&[&str]; 15] = [
    &["release"],
    &["text"],
    &["syntax"],
    &["glob"],
    &["files"],
    &["git"],
    &["project"],
    &["model"],
    &["intent"],
    &["checks"],
    &["refactor"],
    &["report"],
    &["ide"],
    &["session"],
    &["lsp", "cli"],
];
/// The crate's roots, and the code that only tests and fuzz targets use.
const OUTSIDE_LAYERS: [&str; 4] = ["lib", "main", "fixture", "properties"];

#[test]
fn each_layer_uses_only_those_before_it() {
    assert_no_use(&modules(), |module, path| {
        let layer = module.layer();
        match path {
            [root, used, ..] if root == "crate" => used != layer && rank(used) >= rank(layer),
            _ => false,
        }
    });
}

#[test]
fn the_protocol_the_network_and_processes_stay_out() {
    assert_no_use(&modules(), |module, path| {
        let is_in =
            |barred: &str| format!("{}::", path.join("::")).starts_with(&format!("{barred}::"));
        let is_protocol = is_in("tower_lsp") || is_in("tokio");
        is_in("std::process::Command")
            || is_in("std::net")
            || (is_protocol && module.layer() != "lsp")
            || (is_in("std::fs") && rank(module.layer()) < rank("files"))
    });
}

#[test]
fn a_diagnostic_is_used_only_through_its_check() {
    let modules = modules();
    let diagnostics: Vec<&Module> = modules
        .iter()
        .filter(|module| module.defines_check)
        .collect();
    assert!(!diagnostics.is_empty());
    assert_no_use(&modules, |module, path| {
        let Some(diagnostic) = diagnostics.iter().find(|it| path.starts_with(&it.path)) else {
            return false;
        };
        if diagnostic.path == module.path {
            return false;
        }
        let inside = &path[diagnostic.path.len()..];
        let is_only_check = inside.first().is_none_or(|name| name == "CHECK");
        module.defines_check || !is_only_check
    });
}

#[test]
fn sees_a_path_however_it_is_written() {
    let module = Module::parse(
        segments("crate::ide::hover"),
        r#"
use crate::{lsp::{self as server, a}, cli::*};
use super::super::session;
fn f() { server::b(); format!("{}", session::c(crate::d::e)); "crate::in_string"; }
#[cfg(test)] mod tests { use crate::in_tests; }
"#,
    );
    let found: Vec<String> = module.uses.iter().map(|path| path.join("::")).collect();
    for path in [
        "lsp",
        "lsp::a",
        "cli::*",
        "session",
        "lsp::b",
        "session::c",
        "d::e",
    ] {
        assert!(
            found.contains(&format!("crate::{path}")),
            "{path} is not in {found:?}"
        );
    }
    assert!(!found.iter().any(|path| path.contains("in_")), "{found:?}");
}

fn rank(layer: &str) -> usize {
    LAYERS
        .iter()
        .position(|row| row.contains(&layer))
        .unwrap_or_else(|| panic!("`{layer}` is not a layer"))
}

fn assert_no_use(modules: &[Module], is_barred: impl Fn(&Module, &[String]) -> bool) {
    let mut found = Vec::new();
    for module in modules {
        for path in module.uses.iter().filter(|path| is_barred(module, path)) {
            found.push(format!(
                "{} uses {}",
                module.path.join("::"),
                path.join("::")
            ));
        }
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

fn modules() -> Vec<Module> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut modules = Vec::new();
    for entry in ignore::Walk::new(&root) {
        let file = entry.unwrap().into_path();
        if file.extension().is_none_or(|extension| extension != "rs") {
            continue;
        }
        let relative = file.strip_prefix(&root).unwrap().with_extension("");
        let mut path = segments("crate");
        path.extend(
            relative
                .iter()
                .filter(|name| *name != "mod")
                .map(|name| name.display().to_string()),
        );
        let is_test_file = path.last().is_some_and(|name| name.ends_with("tests"));
        if !is_test_file && !OUTSIDE_LAYERS.contains(&path[1].as_str()) {
            modules.push(Module::parse(
                path,
                &std::fs::read_to_string(&file).unwrap(),
            ));
        }
    }
    assert!(!modules.is_empty());
    modules
}

type Segments = Vec<String>;

fn segments(path: &str) -> Segments {
    path.split("::").map(str::to_owned).collect()
}

/// One source file, without its tests.
struct Module {
    path: Segments,
    defines_check: bool,
    /// Every path that it names, from `crate` or from the name of another crate.
    uses: Vec<Segments>,
}

impl Module {
    fn parse(path: Segments, source: &str) -> Module {
        let mut names = Names {
            module: path.clone(),
            ..Names::default()
        };
        names.visit_file(&syn::parse_file(source).unwrap());
        let uses = names
            .written
            .iter()
            .map(|written| names.resolve(written))
            .collect();
        Module {
            path,
            defines_check: names.defines_check,
            uses,
        }
    }

    fn layer(&self) -> &str {
        &self.path[1]
    }
}

/// Collects the paths of a file as they are written.
#[derive(Default)]
struct Names {
    module: Segments,
    defines_check: bool,
    written: Vec<Segments>,
    /// The path behind each name that a `use` or a `mod` brings in.
    imported: std::collections::HashMap<String, Segments>,
}

impl Names {
    fn resolve(&self, written: &[String]) -> Segments {
        let expanded = match self.imported.get(&written[0]) {
            Some(import) => [import, &written[1..]].concat(),
            None => written.to_vec(),
        };
        let is_relative = expanded[0] == "self" || expanded[0] == "super";
        let mut path = if is_relative {
            self.module.clone()
        } else {
            Vec::new()
        };
        for name in expanded {
            match name.as_str() {
                "self" => {}
                "super" => {
                    path.pop();
                }
                _ => path.push(name),
            }
        }
        path
    }

    fn add_use(&mut self, prefix: &[String], tree: &UseTree) {
        let extended = |name: &dyn ToString| [prefix, &[name.to_string()]].concat();
        match tree {
            UseTree::Path(step) => self.add_use(&extended(&step.ident), &step.tree),
            UseTree::Group(group) => group
                .items
                .iter()
                .for_each(|item| self.add_use(prefix, item)),
            UseTree::Glob(_) => self.written.push(extended(&"*")),
            UseTree::Name(leaf) => {
                let path = extended(&leaf.ident);
                let name = path.iter().rfind(|name| *name != "self").unwrap().clone();
                self.add_import(name, path);
            }
            UseTree::Rename(leaf) => {
                self.add_import(leaf.rename.to_string(), extended(&leaf.ident))
            }
        }
    }

    fn add_import(&mut self, name: String, path: Segments) {
        self.written.push(path.clone());
        self.imported.insert(name, path);
    }

    /// `syn` leaves the arguments of a macro unparsed, so this takes each run of `a::b` in them.
    fn add_tokens(&mut self, tokens: TokenStream) {
        let mut path = Vec::new();
        let mut colons = 0;
        for token in tokens {
            if matches!(&token, TokenTree::Punct(punct) if punct.as_char() == ':') {
                colons += 1;
                continue;
            }
            if colons != 2 {
                self.add_path(std::mem::take(&mut path));
            }
            colons = 0;
            match token {
                TokenTree::Ident(name) => path.push(name.to_string()),
                TokenTree::Group(group) => self.add_tokens(group.stream()),
                _ => {}
            }
        }
        self.add_path(path);
    }

    /// A single name is a local, or was already counted at its `use`.
    fn add_path(&mut self, path: Segments) {
        if path.len() > 1 {
            self.written.push(path);
        }
    }
}

impl Visit<'_> for Names {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Mod(module) if module.attrs.iter().any(is_cfg_test) => return,
            Item::Mod(module) => {
                let name = module.ident.to_string();
                self.imported
                    .insert(name.clone(), vec!["self".to_owned(), name]);
            }
            Item::Use(import) => self.add_use(&[], &import.tree),
            Item::Static(item) => self.defines_check |= item.ident == "CHECK",
            Item::Const(item) => self.defines_check |= item.ident == "CHECK",
            _ => {}
        }
        visit::visit_item(self, item);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.add_path(
            path.segments
                .iter()
                .map(|segment| segment.ident.to_string())
                .collect(),
        );
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.add_tokens(call.tokens.clone());
        visit::visit_macro(self, call);
    }

    /// `pub(in a::b)` names a module without using it.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

fn is_cfg_test(attribute: &syn::Attribute) -> bool {
    attribute.path().is_ident("cfg")
        && attribute
            .parse_args::<syn::Ident>()
            .is_ok_and(|name| name == "test")
}
