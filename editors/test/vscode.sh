#!/usr/bin/env bash
# Serves VS Code with the packaged extension, on loopback. editors/test.sh starts it in an empty network namespace.
set -euo pipefail
ip link set lo up
CHROMIUM=$(command -v chromium)
SERVER=$(command -v claude-md-lsp)
export HOME=$TMP/home CHROMIUM SERVER EXTENSIONS_GALLERY='{}'
mkdir -p "$TMP/data/User"
cat >"$TMP/data/User/settings.json" <<'JSON'
{ "workbench.startupEditor": "none", "chat.disableAIFeatures": true, "editor.minimap.enabled": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden", "git.enabled": false, "editor.hover.above": false,
  "security.workspace.trust.startupPrompt": "never", "security.workspace.trust.banner": "never",
  "extensions.autoCheckUpdates": false, "telemetry.telemetryLevel": "off" }
JSON
# bin/code-server would run the first node on PATH, under which no extension may start.
server=("$CS/bin/node" "$CS/share/code-server/out/node/entry.js" --user-data-dir "$TMP/data" --extensions-dir "$TMP/extensions")
"${server[@]}" --install-extension "$EDITORS/vscode/claude-md-lsp-$(node -p 'process.platform + "-" + process.arch').vsix" >/dev/null
# Without the server on PATH, only the one inside the extension can answer.
PATH=/usr/bin:/bin setsid "${server[@]}" --auth none --bind-addr 127.0.0.1:8123 --disable-telemetry --disable-update-check >"$TMP/log" 2>&1 &
pid=$!
trap 'kill -- -$pid' EXIT
for _ in $(seq 150); do
  if curl -sf --noproxy '*' http://127.0.0.1:8123/healthz >/dev/null; then break; fi
  sleep 0.2
done
node "$EDITORS/vscode/test/drive.mjs"
