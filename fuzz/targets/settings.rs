#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| claude_md_lsp::properties::settings(text));
