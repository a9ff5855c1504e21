#!/usr/bin/env bash
# One task of the array that `submit` starts. It has its node to itself, for the sake of the timings.
#SBATCH --job-name=irgate-shard
#SBATCH --nodes=1
#SBATCH --exclusive
set -euo pipefail
night=$1 shards=$2
shift 2
number=$SLURM_ARRAY_TASK_ID

# The database is written on the node's own disk, and appears in the night's folder only when whole.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
status=0
irgate run "$@" --shard "$number/$shards" --run-key "${night##*/}" --db "$scratch/shard.db" ||
  status=$?
((status <= 1)) || exit "$status"
((status == 0)) || touch "$night/unexpected"
cp "$scratch/shard.db" "$night/shard-$number.partial"
mv "$night/shard-$number.partial" "$night/shard-$number.db"
exit "$status"
