// The cells of one panel that failed the guard. epilogue.cuh lists them, and repair.cu makes them again.
#pragma once
#include "ceil_div.cuh"
#include "search.cuh"

// Why a cell failed. The Java twin is FailureCause.java.
enum Cause : unsigned { NOT_FINITE = 1, EXTREME_SCALE = 2, WIDE_RANGE = 4 };

// What the tensor cores made of the panel.
struct Verdict {
    Key minima[2];    // Of the cells that passed. They count only if the panel is not handed over.
    unsigned failed;  // How many did not pass.
    unsigned causes;
    int handedOver;  // Whether the FP32 kernel of pipelined.cu must make the whole panel again.
};

// The Java twin is in Repairs.java.
struct Failures {
    Verdict* verdict;
    unsigned* cells;    // Their indices in the panel, in the order in which the warps happened to find them.
    unsigned* columns;  // A bit for each column of C, set if a listed cell lies in it.
    unsigned capacity;  // With more failures than this, making the whole panel again is cheaper than repairing them.

    // Every thread of a grid calls it.
    __device__ void clear(unsigned n) const {
        size_t thread = size_t(blockIdx.x) * blockDim.x + threadIdx.x, threads = size_t(gridDim.x) * blockDim.x;
        if (thread == 0) *verdict = {{NO_KEY, NO_KEY}, 0, 0, 0};
        for (size_t word = thread; word < ceilDiv(n, 32); word += threads) columns[word] = 0;
    }

    // Counts more failures, and returns the place of the first in the list. That may lie beyond the capacity.
    __device__ unsigned reserve(unsigned count, Cause cause) const {
        atomicOr(&verdict->causes, cause);
        return atomicAdd(&verdict->failed, count);
    }

    __device__ void list(unsigned place, unsigned row, unsigned col, unsigned n) const {
        cells[place] = row * n + col;
        atomicOr(columns + col / 32, 1u << col % 32);
    }
};
