"""A scan of time steps on two one-GPU workers, in which one run fails; then a long run, which is cancelled."""

import os

from dask.distributed import Client
from dask_jobqueue import JobQueueCluster, SLURMCluster

from oscillator import simulate

WORKER = {"cores": 1, "memory": "1GB", "log_directory": "logs", "interface": "lo",
          "scheduler_options": {"dashboard_address": None}}


def scan(cluster: JobQueueCluster) -> None:
    # Leaving this block cancels the workers' jobs.
    with cluster, Client(cluster) as client:
        cluster.scale(jobs=2)
        client.wait_for_workers(2)
        cards = set(client.run(os.getenv, "CUDA_VISIBLE_DEVICES").values())
        print(f"the workers have {len(cards)} different GPUs")

        time_steps = [0.1, 0.5, 2.5]
        for time_step, run in zip(time_steps, client.map(simulate, time_steps)):
            print(f"time step {time_step}: {run.exception() or run.result()}")

        run = client.submit(simulate, 0.1, seconds_per_step=1)
        run.cancel()
        print(f"the long run: {run.status}")


if __name__ == "__main__":
    scan(SLURMCluster(walltime="00:10:00", job_extra_directives=["--gres=gpu:1"], **WORKER))
