#!/usr/bin/env bash
# Solves a batch as a Slurm job array, and merges its shards in a dependent job.
#
#   slurm-batch.sh SHARDS OUT PATH... [options of `emplace solve`]
#
# EMPLACE          the program, at a path that every node sees (default: emplace, on PATH)
# EMPLACE_COMMAND  solve or compare (default: solve)
# SHARD_OPTIONS    more sbatch options for the array, like "--time=4:00:00 --cpus-per-task=8"
# MERGE_OPTIONS    more sbatch options for the merge job
#
# It prints the ids of the two jobs. Submitting it again resumes the batch.
set -euo pipefail

shard_folder() { printf '%s/shard-%s-of-%s' "$out" "$1" "$shards"; }

submit() {
    if [[ $# -lt 1 || ! $shards =~ ^[1-9][0-9]*$ ]]; then
        echo "usage: $0 SHARDS OUT PATH... [options of emplace solve]" >&2
        exit 2
    fi
    if ! EMPLACE=$(command -v "${EMPLACE:-emplace}"); then
        echo "$0: cannot find emplace; put it on PATH, or set EMPLACE" >&2
        exit 2
    fi
    export EMPLACE
    mkdir -p "$out/logs"
    local shard_options merge_options array merge
    read -ra shard_options <<<"${SHARD_OPTIONS:-}"
    read -ra merge_options <<<"${MERGE_OPTIONS:-}"
    array=$(sbatch --parsable --job-name=emplace --array="1-$shards" --output="$out/logs/shard-%a.log" \
        "${shard_options[@]}" "$0" --as-shard "$shards" "$out" "$@")
    # afterany, since a shard with one bad file exits with 1, and the merge should name what is missing.
    merge=$(sbatch --parsable --job-name=emplace-merge --dependency="afterany:${array%%;*}" \
        --output="$out/logs/merge.log" "${merge_options[@]}" "$0" --as-merge "$shards" "$out")
    echo "array job ${array%%;*}, merge job ${merge%%;*}; the reports will be in $out"
}

# exec lets Slurm's SIGTERM reach emplace, which then saves the best answers so far.
solve_shard() {
    exec "$EMPLACE" "${EMPLACE_COMMAND:-solve}" --jobs "${SLURM_CPUS_PER_TASK:-1}" --resume \
        --shard "$SLURM_ARRAY_TASK_ID/$shards" --out "$(shard_folder "$SLURM_ARRAY_TASK_ID")" "$@"
}

merge_shards() {
    local folders=() index
    for ((index = 1; index <= shards; index++)); do
        folders+=("$(shard_folder "$index")")
    done
    exec "$EMPLACE" report "${folders[@]}" --out "$out"
}

case "${1:-}" in
    --as-shard) role=solve_shard && shift ;;
    --as-merge) role=merge_shards && shift ;;
    *) role=submit ;;
esac
shards=${1:-} out=${2:-}
"$role" "${@:3}"
