"""Stands in for an MD program: it needs a GPU assigned, though it computes on the CPU."""

import os
import sys
import time


def simulate(time_step: float, steps: int = 1000, seconds_per_step: float = 0) -> str:
    """Integrates a harmonic oscillator. Like a real system, it blows up if the time step is too long."""
    cards = [card for card in os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",") if card]
    if not cards:
        raise RuntimeError("the job has no GPU")
    position, velocity = 1.0, 0.0
    for _ in range(steps):
        velocity -= position * time_step / 2
        position += velocity * time_step
        velocity -= position * time_step / 2
        if abs(position) > 100:
            raise OverflowError("the system blew up")
        time.sleep(seconds_per_step)
    return f"energy {(position ** 2 + velocity ** 2) / 2:.4f}, with {len(cards)} GPU"


if __name__ == "__main__":
    print(simulate(float(sys.argv[1]), seconds_per_step=float(sys.argv[2]) if sys.argv[2:] else 0))
