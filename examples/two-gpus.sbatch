#!/bin/bash
# A GROMACS run with a rank on each of two linked GPUs. In a folder made by examples/water-box:
#   sbatch two-gpus.sbatch
#SBATCH --job-name=water-pair
#SBATCH --gres=gpu:2
#SBATCH --ntasks=2
#SBATCH --cpus-per-task=1
#SBATCH --time=10:00
#SBATCH --output=job.out
#GPUQ --links=best

export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK
"${GMX:-gmx}" mdrun -deffnm water -ntmpi "$SLURM_NTASKS" -pin off
