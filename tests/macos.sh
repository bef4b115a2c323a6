#!/usr/bin/env bash
# Type-checks and lints the macOS build and its tests, on Linux. Nothing is linked or run. It needs micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."
target=aarch64-apple-darwin
# A compiler and a standard library must be of one version, and conda-forge has both of this one.
version=1.94.0
rust=${CLAUDE_MD_LSP_TOOLS:-$HOME/.cache/claude-md-lsp-tools}/macos-$version

if [ ! -d "$rust/lib/rustlib/$target" ]; then
  rm -rf "$rust"
  micromamba create -y -p "$rust" --override-channels -c conda-forge "rust=$version" "rust-std-$target=$version"
fi
PATH=$rust/bin:$PATH cargo clippy --locked --all-targets --target "$target" --target-dir target/macos -- -D warnings
