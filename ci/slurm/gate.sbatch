#!/usr/bin/env bash
# The job that `submit` starts after the array. It fails if the gate or any shard does.
#SBATCH --nodes=1
set -euo pipefail
folder=$1 night=$2

# Without any shard this fails, and so last night's run is never judged in place of tonight's.
run=$(irgate history merge "$night"/shard-*.db --db "$folder/irgate.db" --print-run)
options=(--db "$folder/irgate.db" --run "$run" --baseline "${BASELINE:-main}")

status=0
# irgate expands the URL, so that ps does not show it.
irgate gate "${options[@]}" ${IRGATE_NOTIFY_URL:+--notify "\${IRGATE_NOTIFY_URL}"} \
  --json "$night/gate.json" --junit "$night/junit.xml" --markdown "$night/summary.md" || status=$?
((status <= 1)) || exit "$status"
irgate report "${options[@]}" --output-dir "$folder/dashboard"

# The gate looks for changes, so a case that has failed from its first run is no news to it.
if [[ -e $night/unexpected ]]; then
  echo "FAILED: some results are unexpected; see $night/shard-*.log"
  exit 1
fi
exit "$status"
