#!/usr/bin/env bash
# A Longtail job on a Ray cluster inside a Slurm allocation. Submit it from Longtail's environment:
#   sbatch infra/slurm.sbatch build latest --languages hsb,dsb --out /shared/sorbian
# If the nodes have no internet, run `longtail prepare` first. After the time limit, submit it again: it resumes.
#SBATCH --job-name=longtail
#SBATCH --nodes=8
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=32
#SBATCH --mem-per-cpu=2500M
#SBATCH --time=24:00:00
#SBATCH --requeue
set -euo pipefail

# Without a token, anyone who reaches the nodes could run code as you.
RAY_AUTH_TOKEN=$(python3 -c 'import secrets; print(secrets.token_hex(32))')
port=$((20000 + SLURM_JOB_ID % 10000))
RAY_ADDRESS="$(hostname):$port"
export RAY_AUTH_TOKEN RAY_ADDRESS RAY_AUTH_MODE=token RAY_USAGE_STATS_ENABLED=0

ray start --head --port="$port" --num-cpus="$SLURM_CPUS_PER_TASK" --include-dashboard=false
if ((SLURM_JOB_NUM_NODES > 1)); then
  others=$((SLURM_JOB_NUM_NODES - 1))
  srun --nodes="$others" --ntasks="$others" --exclude="$SLURMD_NODENAME" --cpus-per-task="$SLURM_CPUS_PER_TASK" \
    ray start --address="$RAY_ADDRESS" --num-cpus="$SLURM_CPUS_PER_TASK" --block &
fi
longtail "$@" --engine ray # Slurm ends Ray's processes with the job
