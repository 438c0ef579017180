#!/usr/bin/env bash
# Runs the Snakefile's scan, then starts its long run and interrupts Snakemake as Ctrl-C would. For Snakemake 7.
options=(--slurm --jobs 3 --max-status-checks-per-second 1)

snakemake "${options[@]}" --keep-going scan
echo "the scan: exit status $?"
grep . energy-*.txt

rm -f started
set -m # Without job control, a command in the background ignores SIGINT.
snakemake "${options[@]}" long_run &
until [[ -e started ]]; do
  kill -0 $! || exit 1
  sleep 0.5
done
kill -INT $!
wait $!
echo "the long run: exit status $?"
