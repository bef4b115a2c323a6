# Both check the whole project on every commit: deleting any file can break an import or leave a rule unmatched.
- id: claude-md-lsp
  name: claude-md-lsp
  description: Check that Claude Code loads the instruction files as meant (builds the checker with cargo)
  entry: claude-md-lsp check
  language: rust
  always_run: true
  pass_filenames: false
- id: claude-md-lsp-system
  name: claude-md-lsp
  description: The same, with the claude-md-lsp that is on PATH
  entry: claude-md-lsp check
  language: system
  always_run: true
  pass_filenames: false
