"""The scan of with_dask.py, on workers that are submitted with bsub."""

from dask_jobqueue import LSFCluster

from with_dask import WORKER, scan

if __name__ == "__main__":
    scan(LSFCluster(walltime="00:10", job_extra_directives=['-R "rusage[gpu=1]"'], **WORKER))
