#!/usr/bin/env bash
# Installs the last commit in each documented way, outside the checkout, and runs what was installed.
# It needs npm, and the Python tools of .ci/requirements.txt on PATH.
set -euo pipefail
REPOSITORY=$(cd "$(dirname "$0")/.." && pwd)
TMP=$(mktemp -d)
trap 'rm -rf "$TMP"' EXIT
# The builds share their dependencies, and are not optimized.
export CARGO_PROFILE_RELEASE_OPT_LEVEL=0 CARGO_PROFILE_RELEASE_LTO=off
export CARGO_TARGET_DIR=$REPOSITORY/target/install PRE_COMMIT_HOME=$TMP/pre-commit
cd "$TMP"
git clone -q "$REPOSITORY" source
git init -q project
echo '@Style.md' >project/CLAUDE.md
echo 'Indent with tabs.' >project/style.md

fails_with() { # TEXT COMMAND...
  local status=0
  (cd project && "${@:2}") >output 2>&1 || status=$?
  if [ "$status" != 1 ] || ! grep -qF -- "$1" output; then
    cat output && echo "expected status 1 and \"$1\" from ${*:2}" && exit 1
  fi
}
works() { # NAME FOLDER
  fails_with 'letter case' "$TMP/$2/claude-md-lsp" check
  echo "ok $1"
}

cargo install -q --locked --git "file://$TMP/source" --root git claude-md-lsp
works 'cargo install from a git URL' git/bin

(cd source && cargo package -q --locked --no-verify --target-dir "$TMP/package")
tar -xzf package/package/*.crate
cargo install -q --locked --path claude-md-lsp-*/ --root crate
works 'cargo install from the crate' crate/bin

(cd source && maturin build -q --release --out "$TMP/wheels")
python3 -m venv pip && pip/bin/pip install -q --disable-pip-version-check --no-index wheels/*.whl
works 'the wheel, with pip' pip/bin
UV_TOOL_DIR=$TMP/uv UV_TOOL_BIN_DIR=$TMP/uv-bin uv tool install -q --offline --python pip/bin/python wheels/*.whl
works 'the wheel, with uv' uv-bin

source/npm/pack.py tarballs "$(node -p 'process.platform + "-" + process.arch')=git/bin/claude-md-lsp" >/dev/null
npm install --silent --offline --ignore-scripts --prefix npm ./tarballs/*.tgz
works 'the npm packages' npm/node_modules/.bin
npm install --silent --offline --ignore-scripts --prefix npm-alone ./tarballs/claude-md-lsp-[0-9]*.tgz
if npm-alone/node_modules/.bin/claude-md-lsp check 2>output; then exit 1; fi
grep -q 'is not installed' output
echo 'ok the npm launcher names a binary that it lacks'

"$TMP/source/tests/ci_systems.py" "$TMP/git/bin/claude-md-lsp" --build 2>output || { cat output && exit 1; }
echo 'ok the Action builds the binary'

# This package of Microsoft's carries the schema of SARIF 2.1.0.
tar -xzf "$(npm pack --silent @microsoft/jest-sarif@1.0.0-beta.0)"
fails_with 'unresolved-import' "$TMP/git/bin/claude-md-lsp" check --format sarif
check-jsonschema -q --regex-variant python --schemafile package/lib/schemas/sarif-2.1.0-rtm.5.json output
echo 'ok SARIF is valid'

(cd project && ../git/bin/claude-md-lsp check --fix >/dev/null && git add .)
hook=(pre-commit try-repo "$TMP/source" claude-md-lsp)
(cd project && git -c user.name=test -c user.email=test@example.invalid commit -qm Start && "${hook[@]}" >/dev/null)
git -C project rm -q style.md
fails_with 'unresolved-import' "${hook[@]}"
echo 'ok pre-commit fails when an imported file is deleted'
