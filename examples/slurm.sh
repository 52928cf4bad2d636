#!/usr/bin/env bash
# Checks every GPU of four nodes, then sums one array over them all. Submit it with: sbatch examples/slurm.sh
#SBATCH --job-name=gpubench
#SBATCH --nodes=4
#SBATCH --gpus-per-node=8
#SBATCH --ntasks-per-node=8
#SBATCH --exclusive
#SBATCH --time=10
set -euo pipefail

# Each rank sees all of its node's GPUs and picks its own, so Slurm must not bind them.
# Without --mpi=pmix, a site whose MpiDefault is none starts 32 jobs of one rank each. 'srun --mpi=list' shows what
# yours has; MPICH and Intel MPI usually take pmi2.
launch=(srun --mpi=pmix --gpu-bind=none --kill-on-bad-exit gpubench-mpi)
# If the job is killed during the check, the file stays, and 'gpubench check FILE' fails it as unfinished.
"${launch[@]}" check --expect-nodes=4 --expect-devices=8 --csv="check-$SLURM_JOB_ID.csv"
"${launch[@]}" run reduction --backend=cuda --variant=tuned --size=2^36 --csv="reduction-$SLURM_JOB_ID.csv"
