#!/usr/bin/env bash
# Outputs `hash`, the key of the cached binary. A workflow's own hashFiles cannot see an action's files.
set -euo pipefail
cd "$GITHUB_ACTION_PATH"
hash=$(find Cargo.toml Cargo.lock src -type f | LC_ALL=C sort | xargs cat | git hash-object --stdin)
echo "hash=$hash" >>"$GITHUB_OUTPUT"
