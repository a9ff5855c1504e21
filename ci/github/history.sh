# shellcheck shell=bash
# Sourced by the scripts here. The history lives on a branch of its own, as one commit without a
# parent, so the repository keeps only the latest. It is in parts, as GitHub refuses large files.
set -euo pipefail

baseline=${BASELINE:-main}
history_ref=refs/heads/${HISTORY_BRANCH:-irgate-history}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
history=$work/irgate.db
restored=

# So that the dashboard links its commits.
report() {
  irgate report --db "$history" --baseline "$baseline" "$@" \
    ${GITHUB_REPOSITORY:+--repository "${GITHUB_SERVER_URL:-https://github.com}/$GITHUB_REPOSITORY"}
}

# On the first night there is no branch. Any other failure must not pass for that.
restore_history() {
  rm -f "$history"
  restored=$(git ls-remote origin "$history_ref")
  [[ -n $restored ]] || return 0
  git fetch --quiet --no-tags --no-recurse-submodules origin "$history_ref"
  restored=$(git rev-parse FETCH_HEAD)
  git ls-tree "$restored" | while read -r _ _ blob _; do git cat-file blob "$blob"; done |
    gunzip >"$history"
}

# Prints a commit that holds the history.
commit_history() {
  local part blob
  rm -f "$work"/irgate.db.gz.*
  gzip --no-name <"$history" | split --bytes=45M - "$work/irgate.db.gz." || return
  : >"$work/tree"
  for part in "$work"/irgate.db.gz.*; do
    blob=$(git hash-object -w --no-filters "$part") || return
    printf '100644 blob %s\t%s\n' "$blob" "${part##*/}" >>"$work/tree"
  done
  git -c user.name=irgate -c user.email=irgate@invalid commit-tree -m "Update the history" \
    "$(git mktree <"$work/tree")"
}

# update_history COMMAND... If someone else updates the branch meanwhile, it starts from theirs.
update_history() {
  local attempt commit
  for attempt in 1 2 3 4 5; do
    restore_history
    "$@"
    commit=$(commit_history)
    if git push --quiet --force-with-lease="$history_ref:$restored" origin "$commit:$history_ref"; then
      return
    fi
    sleep "$attempt"
  done
  return 1
}
