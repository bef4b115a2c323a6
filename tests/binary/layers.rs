//! The layers of `docs/architecture.md`, which a single crate cannot enforce by itself.

use std::path::Path;

const LAYERS: [&str; 7] = ["syntax", "workspace", "loader", "checks", "ide", "lsp", "cli"];

#[test]
fn each_layer_uses_only_those_before_it() {
    for (rank, layer) in LAYERS.iter().enumerate() {
        let mut barred: Vec<String> = LAYERS[rank + 1..].iter().map(|it| format!("crate::{it}")).collect();
        barred.extend(["crate::lsp", "tower_lsp", "tokio"].map(String::from).into_iter().filter(|_| *layer != "lsp"));
        barred.extend(["std::process::Command", "std::net"].map(String::from));
        barred.extend((*layer == "syntax").then(|| "std::fs".to_owned()));
        let files =
            ignore::Walk::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer)).map(Result::unwrap);
        for file in files.filter(|entry| entry.path().is_file()) {
            let source = std::fs::read_to_string(file.path()).unwrap();
            let product = source.split("#[cfg(test)]\nmod tests").next().unwrap();
            assert_eq!(barred.iter().find(|it| product.contains(*it)), None, "in {}", file.path().display());
        }
    }
}
