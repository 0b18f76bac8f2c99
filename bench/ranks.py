"""Times whole runs of `mpirun` with one rank and with two, turn about, and prints their best times as a table."""
import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

JOBS = [
    "count connect4 w=5 h=5 --store DIR",
    "count connect4 w=5 h=5 --no-symmetry --store DIR",
    "solve stones x=2000 y=2000 z=2001 --engine sweep --store DIR",
    "solve stones x=3000 y=3000 z=3001 --engine sweep",
]
ROUNDS = 3


def run_on(ranks: int, program: str, job: str) -> tuple[float, bytes]:
    """Gives the seconds and the first line of the answer."""
    launcher = ["mpirun", "-n", str(ranks)] + (["--allow-run-as-root"] if os.geteuid() == 0 else [])
    with tempfile.TemporaryDirectory() as store:
        words = [store if word == "DIR" else word for word in job.split()]
        began = time.perf_counter()
        done = subprocess.run([*launcher, program, *words, "--threads", "1"], check=True, stdout=subprocess.PIPE)
        return time.perf_counter() - began, done.stdout.splitlines()[0]


def ranks_row(program: str, job: str) -> str:
    pairs = [(run_on(1, program, job), run_on(2, program, job)) for _ in range(ROUNDS)]
    if len({answer for pair in pairs for _, answer in pair}) > 1:
        sys.exit(f"{job}: the runs give different answers")
    one, two = (min(seconds for seconds, _ in runs) for runs in zip(*pairs))
    return f"| `{job}` | {one:.1f} s | {two:.1f} s | {one / two:.2f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default=str(Path(__file__).resolve().parents[1] / "build/release/backsolve"))
    program = parser.parse_args().program
    print("| Job | 1 rank | 2 ranks | Speed-up |\n|---|---|---|---|")
    for job in JOBS:
        print(ranks_row(program, job), flush=True)


if __name__ == "__main__":
    main()
