#!/usr/bin/env bash
# Builds the binary, unless the cache had it.
set -euo pipefail
# Not in the project that is checked: its .cargo/config.toml and rust-toolchain.toml can name programs to run.
cd "$GITHUB_ACTION_PATH"
root=$RUNNER_TEMP/claude-md-lsp
if [ ! -x "$root/bin/claude-md-lsp" ]; then
  cargo install --quiet --locked --path . --root "$root"
fi
