#!/usr/bin/env python3
"""Times MKL's SGEMM through PyTorch, to set beside `gradus bench matmul`.

    python3 benchmarks/mkl.py --threads 16 1024 1760x16x1760

Gradus times its search with the product, so a scan for the smallest cell is timed here too. That is less work than
finding two cells and their places, which favours MKL.
"""
import argparse
import statistics
import time

import torch


def median_seconds(m: int, n: int, k: int, budget: float) -> float:
    a, b, c = torch.empty(m, k), torch.empty(k, n), torch.empty(m, n)
    for matrix in a, b:
        matrix[:] = torch.rand(matrix.shape[1]) - 0.5  # One random row for all: drawing gigabytes takes seconds.
    samples: list[float] = []
    while len(samples) < 4 or sum(samples[1:]) < budget:
        start = time.perf_counter()
        torch.mm(a, b, out=c).min()
        samples.append(time.perf_counter() - start)
    return statistics.median(samples[1:])  # The first call starts the threads and touches the pages of C.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sizes", nargs="+", metavar="SIZE", help="N or MxNxK")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--budget", type=float, default=1, help="seconds of samples for each size")
    options = parser.parse_args()
    if not torch.backends.mkl.is_available():
        parser.error("this PyTorch was built without MKL")
    torch.set_num_threads(options.threads)
    for size in options.sizes:
        m, n, k = map(int, size.split("x") if "x" in size else [size] * 3)
        gflops = 2e-9 * m * n * k / median_seconds(m, n, k, options.budget)
        print(f"{size:<16} {gflops:8.1f} GFLOP/s")


if __name__ == "__main__":
    main()
