#!/bin/sh
# Runs one shard of a tubular command in each task of a Slurm array.
#
#   sbatch --array=0-15 deploy/slurm.sh 16 shards audit model.onnx data.csv
#   tubular merge shards/*.json
#
# To redo task 7, submit the same line with --array=7. Options given to sbatch
# override the ones below. tubular must be on the PATH of every node.
#
#SBATCH --job-name=tubular
#SBATCH --ntasks=1
set -eu

if [ $# -lt 3 ] || [ -z "${SLURM_ARRAY_TASK_ID:-}" ]; then
	echo "usage: sbatch --array=0-(N-1) slurm.sh N FOLDER COMMAND ARGUMENT..." >&2
	exit 2
fi
shards=$1
folder=$2
shift 2

# The shard takes its name only when it is whole, so a killed task leaves none.
mkdir -p "$folder"
shard=$folder/$((SLURM_ARRAY_TASK_ID % shards)).json # in an array from 1, task N does shard 0
part=$(mktemp "$shard.XXXXXX")
trap 'rm -f "$part"' EXIT
tubular "$@" --shard "auto/$shards" --threads "${SLURM_CPUS_PER_TASK:-1}" --json >"$part"
chmod +r "$part"
mv "$part" "$shard"
