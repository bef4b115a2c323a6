#!/usr/bin/env bash
# Tests the shipped configuration in the real programs: editors/test.sh [neovim|helix|vscode|claude-code]...
# It needs Linux, micromamba and npm, and apt-get as root for any of tmux, Chromium, ip and curl that is missing.
set -euo pipefail

EDITORS=$(cd "$(dirname "$0")" && pwd)
TOOLS=${CLAUDE_MD_LSP_TOOLS:-$HOME/.cache/claude-md-lsp-tools}
SHOTS=$(dirname "$EDITORS")/target/screenshots
export EDITORS TOOLS SHOTS LANG=C.UTF-8

from_conda() { # NAME=VERSION
  [ -d "$TOOLS/${1/=/-}" ] || micromamba create -q -y -p "$TOOLS/${1/=/-}" -c conda-forge "$1" >&2
  echo "$TOOLS/${1/=/-}"
}

from_debian() { # COMMAND PACKAGE
  command -v "$1" >/dev/null || { apt-get update -qq && apt-get install -qq -y --no-install-recommends "$2"; } >/dev/null
}

workspace() {
  WS="$TMP/my shop [é]"
  mkdir -p "$WS"/{docs,.claude/{rules,commands,skills/release},src/api,src/ui,tools/src} "$TMP/home"
  git init -q "$WS"
  printf '# Shop\n\nSee @docs/guide.md here\n\n@docs/Setup.md\n\n' >"$WS/CLAUDE.md"
  echo 'Keep handlers small.' >"$WS/docs/guide.md"
  echo 'Run the installer.' >"$WS/docs/setup.md"
  echo 'Deploy on Tuesdays.' >"$WS/docs/deploy.md"
  printf -- '---\npaths:\n  - "src/**"\n  - "**/*.tsx"\n---\n\n# API\n\nValidate every input.\n' >"$WS/.claude/rules/api.md"
  printf -- '---\nname: release\ndescription: Cuts a release.\n---\n\nTag the commit.\n' >"$WS/.claude/skills/release/SKILL.md"
  echo 'Run /release now.' >"$WS/.claude/commands/ship.md"
  touch "$WS"/{src/api/users.ts,src/api/orders.ts,src/ui/App.tsx,tools/src/build.ts}
}

test_neovim() {
  for version in 0.11.7 0.12.2; do
    rm -rf "${TMP:?}"/* && workspace
    nvim=$(from_conda nvim=$version)/bin/nvim
    (cd "$WS" && HOME=$TMP/home "$nvim" --clean --headless -n -l "$EDITORS/test/neovim.lua")
  done
}

test_helix() {
  from_debian tmux tmux
  workspace
  MARKSMAN=$(from_conda marksman=2025_11_30) HX=$(from_conda helix=25.07.1)/bin/hx bash "$EDITORS/test/helix.sh"
}

test_vscode() {
  from_debian chromium chromium && from_debian ip iproute2 && from_debian curl curl
  (cd "$EDITORS/vscode" && npm ci --silent && npm run --silent package >/dev/null)
  workspace
  # Its own network namespace keeps the server, which has no password, private.
  CS=$(from_conda code-server=4.114.0) unshare --net --map-root-user bash "$EDITORS/test/vscode.sh"
}

test_claude_code() {
  from_debian ip iproute2
  python3 "$EDITORS/../tests/conformance/plugin.py"
}

cargo build --quiet --release --locked --manifest-path "$EDITORS/../Cargo.toml"
PATH=$(dirname "$EDITORS")/target/release:$PATH
TMP=$(mktemp -d)
WS=
export TMP WS
trap 'rm -rf "$TMP"' EXIT
mkdir -p "$SHOTS"
[ $# -gt 0 ] || set -- neovim helix vscode claude-code
for name in "$@"; do
  declare -F "test_${name/-/_}" >/dev/null || { echo "no such editor: $name" >&2 && exit 2; }
  echo "== $name"
  rm -rf "${TMP:?}"/*
  "test_${name/-/_}"
done
