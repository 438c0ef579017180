"""A scan of time steps as a job array, in which one task fails; then a long run, which is cancelled."""

import time

import submitit

from oscillator import simulate


def final_state(job: "submitit.Job[str]") -> str:
    while (state := job.get_info(mode="force").get("State", "PENDING")) in ("PENDING", "RUNNING"):
        time.sleep(0.5)
    return str(state).split()[0]


def main() -> None:
    executor = submitit.AutoExecutor(folder="logs", cluster="slurm")
    executor.update_parameters(gpus_per_node=1, cpus_per_task=2, mem_gb=1, timeout_min=10, slurm_array_parallelism=2)

    time_steps = [0.1, 0.5, 2.5]
    for time_step, job in zip(time_steps, executor.map_array(simulate, time_steps)):
        error = job.exception()
        outcome = next(line for line in str(error).splitlines() if "Error:" in line) if error else job.result()
        print(f"job {job.job_id}, time step {time_step}: {final_state(job)}, {outcome}")

    job = executor.submit(simulate, 0.1, seconds_per_step=1)
    while job.get_info(mode="force").get("State") != "RUNNING":
        time.sleep(0.5)
    job.cancel()
    print(f"the long run: {final_state(job)}")


if __name__ == "__main__":
    main()
