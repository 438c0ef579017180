#!/bin/bash
# A GROMACS run on one GPU. In a folder made by examples/water-box:  sbatch one-gpu.sbatch
#SBATCH --job-name=water
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=1
#SBATCH --time=10:00
#SBATCH --output=job.out

export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK
"${GMX:-gmx}" mdrun -deffnm water -ntmpi 1 -pin off
