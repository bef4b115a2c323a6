fn main() -> std::process::ExitCode {
    claude_md_lsp::run()
}
