# Both run on every commit: deleting any file can break an import. `verbose` shows warnings, which do not stop it.
- id: claude-md-lsp
  name: claude-md-lsp
  description: Check that Claude Code loads the instruction files as meant (builds the checker with cargo)
  entry: claude-md-lsp check --staged
  language: rust
  always_run: true
  pass_filenames: false
  stages: [pre-commit]
  verbose: true
- id: claude-md-lsp-system
  name: claude-md-lsp
  description: The same, with the claude-md-lsp that is on PATH
  entry: claude-md-lsp check --staged
  language: system
  always_run: true
  pass_filenames: false
  stages: [pre-commit]
  verbose: true
