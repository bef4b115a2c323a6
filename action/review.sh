#!/usr/bin/env bash
# Writes the job summary, then annotates the findings. Outputs `report`, the file that holds the summary.
set -euo pipefail
binary=${BINARY:-$RUNNER_TEMP/claude-md-lsp/bin/claude-md-lsp}
report=$(mktemp "$RUNNER_TEMP/claude-md-lsp-report.XXXXXX")
echo "report=$report" >>"$GITHUB_OUTPUT"

check=("$binary" check --format github --fail-on "$FAIL_ON")
if [ -n "$SINCE" ]; then
  "$binary" context --since "$SINCE" --format markdown >"$report"
  cat "$report" >>"$GITHUB_STEP_SUMMARY"
  check+=(--since "$SINCE")
fi
"${check[@]}"
