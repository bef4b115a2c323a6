#!/usr/bin/env bash
# Fetches the history of HEAD and of the base. Outputs `since`, the commit to compare with, if there is one.
set -euo pipefail

commit_of() { # BRANCH-OR-COMMIT
  git rev-parse --quiet --verify "refs/remotes/origin/$1^{commit}" ||
    git rev-parse --quiet --verify --end-of-options "$1^{commit}" ||
    { git fetch --quiet --no-tags -- origin "$1" && git rev-parse FETCH_HEAD; }
}

fail() { # MESSAGE
  echo "::error::$1 If the checkout keeps no credentials, give it \`fetch-depth: 0\`."
  exit 2
}

if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
  git fetch --quiet --no-tags --unshallow origin "$(git rev-parse HEAD)" || fail 'The history could not be fetched.'
fi

since=
if [ "$BASE" = none ]; then
  :
elif [ -n "$BASE" ]; then
  since=$(commit_of "$BASE") || fail 'The base could not be fetched.'
elif [ -n "$BEFORE_PUSH" ]; then
  # A new branch has no commit before the push, and after a forced push it may be gone.
  since=$(commit_of "$BEFORE_PUSH" 2>/dev/null || commit_of "$DEFAULT_BRANCH") || fail 'The base could not be fetched.'
fi

# Git fetches the objects of a partial clone as it needs them, but the checker never uses the network.
if [ "$(git config --get remote.origin.promisor)" = true ]; then
  # A refetch would otherwise start a repack in the background, under the checker's feet.
  git fetch --quiet --no-tags --no-auto-gc --refetch --no-filter origin "$(git rev-parse HEAD)" ${since:+"$since"} ||
    fail 'The files of this partial clone could not be fetched.'
fi
echo "since=$since" >>"$GITHUB_OUTPUT"
