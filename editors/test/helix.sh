#!/usr/bin/env bash
# Drives Helix in tmux. editors/test.sh starts it.
set -euo pipefail
export HOME=$TMP/home XDG_CONFIG_HOME=$TMP/config XDG_CACHE_HOME=$TMP/cache
mkdir -p "$XDG_CONFIG_HOME/helix"
cp -R "$EDITORS"/helix/* "$XDG_CONFIG_HOME/helix/"
# A second server for Markdown runs all along.
export PATH=$PATH:$MARKSMAN/bin CONDA_PREFIX=$MARKSMAN DOTNET_ROOT=$MARKSMAN/lib/dotnet
printf '# Till\n\n## Refunds\n\nSee [above](#refunds).\n' >"$WS/README.md"

t() { tmux -S "$TMP/tmux" -f /dev/null "$@"; }
trap 't kill-server 2>/dev/null || true' EXIT
see() {
  for _ in $(seq 100); do
    if t capture-pane -p | grep -F -- "$1" >/dev/null; then return; fi
    sleep 0.1
  done
  t capture-pane -p && echo "not seen: $1" && exit 1
}
# The pause keeps Escape apart from the next key.
escape() { t send-keys Escape && sleep 0.3; }
open() { escape && t send-keys ":open $1" Enter && see "$1"; }

t new-session -d -x 140 -y 30 -c "$WS" "$HX" CLAUDE.md
see '● 1'
t send-keys 5gg 3l && see 'in letter case' && echo 'ok a diagnostic'
t send-keys Space a && see 'Allow' && t send-keys Enter && see '@docs/setup.md 1 line' && echo 'ok a fix, and an inlay hint'
t send-keys 6gg i '@docs/dep' && see 'deploy.md' && t send-keys Tab Enter && see '@docs/deploy.md' && echo 'ok completion'
escape && t send-keys 3gg 7l g d && see 'Keep handlers small.' && echo 'ok definition'
open CLAUDE.md && t send-keys 3gg 7l Space r && see 'rename-to:docs/guide.md'
t send-keys C-u 'docs/handbook.md' Enter && see 'See @docs/handbook.md'
test -f "$WS/docs/handbook.md"
echo 'ok rename'
t send-keys ':write-all' Enter
open .claude/rules/api.md && t send-keys 3gg 7l Space k && see 'for the top one only' && echo 'ok the hover in a rule'
t capture-pane -p >"$SHOTS/helix-hover.txt"
open .claude/commands/ship.md && t send-keys 1gg 6l Space k && see 'offered at launch' && echo "ok the hover on a skill's name"
escape && t send-keys g d && see 'Tag the commit.' && echo "ok a skill's definition"
# A change of colour stands between a key and its colon.
t capture-pane -e -p | grep -P 'description\e' >/dev/null
echo 'ok an instruction file has the colours of Markdown'
open README.md && sleep 5 && t send-keys 3gg 4l Space r && see 'rename-to:Refunds'
t send-keys C-u 'Returns' Enter && see '[above](#returns)' && echo "ok Marksman still renames in other Markdown"
open src/api/users.ts && t send-keys Space i && see 'On reading src/api/users.ts: 1 file' && echo 'ok the context key'
t capture-pane -p >"$SHOTS/helix-context.txt"

# A name is text, whatever a shell would make of it.
# shellcheck disable=SC2016
name='a $(touch ran) `touch ran` "b'"'"'.ts'
touch "$WS/src/api/$name"
t new-window -c "$WS" "$HX" "src/api/$name"
see 'touch ran' && t send-keys Space i && see "On reading src/api/$name: 1 file"
test ! -e "$WS/ran"
echo 'ok a name that a shell would run'
