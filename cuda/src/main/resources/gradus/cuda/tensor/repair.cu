// Makes the cells that failed the guard again, in FP32, from A and B as they were given.
//
// Such cells are few and scattered, so there is nothing for a tile to reuse: one warp makes one cell, as a dot product.
// A cell's bits do not depend on which warp makes it, so the order of the list does not matter.
//
// Both kernels run after every panel, and end at once if there is nothing to do. So the host never waits in between.
//
// Compute capability 8.0 and up.
#include "product.cuh"
#include "tensor/failures.cuh"

constexpr int THREADS = 1024, WARPS = THREADS / 32;
constexpr int BATCH = 8;  // The loads that a lane has under way from each operand.

// Columns are copied in pieces of this many values, and padded to whole pieces. Repairs.java allocates by it.
constexpr int PIECE = 16;

__device__ inline size_t columnPitch(unsigned k) { return size_t(ceilDiv(k, PIECE)) * PIECE; }

// Reading one column of B fetches 32 bytes for every 4 that it uses. So the columns that have a failed cell are first
// copied to rows. A lane takes a column, so a warp's loads are adjacent.
extern "C" __global__ void __launch_bounds__(THREADS) gather_columns(Product p, Failures failures, float* columns) {
    unsigned failed = failures.verdict->failed;
    if (failed == 0 || failed > failures.capacity) return;
    unsigned lane = threadIdx.x % 32, groups = ceilDiv(p.n, 32), tasks = groups * ceilDiv(p.k, PIECE);
    for (unsigned task = blockIdx.x * WARPS + threadIdx.x / 32; task < tasks; task += gridDim.x * WARPS) {
        unsigned group = task % groups, col = 32 * group + lane, firstK = task / groups * PIECE;
        if ((failures.columns[group] >> lane & 1) == 0) continue;
        float x[PIECE];
#pragma unroll
        for (int i = 0; i < PIECE; i++) x[i] = cellOrZero(p.b, p.k, p.n, firstK + i, col);
        float4* to = reinterpret_cast<float4*>(columns + col * columnPitch(p.k) + firstK);
#pragma unroll
        for (int i = 0; i < PIECE; i += 4) to[i / 4] = {x[i], x[i + 1], x[i + 2], x[i + 3]};
    }
}

// All 32 lanes call it. Each batch of products goes into a double, so that k may be of any length.
__device__ inline float dot(const float* row, const float* column, unsigned k) {
    double sum = 0;
    for (unsigned first = threadIdx.x % 32; first < k; first += 32 * BATCH) {
        float x[BATCH], y[BATCH], part = 0.0f;
#pragma unroll
        for (int i = 0; i < BATCH; i++) {
            bool inside = first + 32 * i < k;
            x[i] = inside ? row[first + 32 * i] : 0.0f, y[i] = inside ? column[first + 32 * i] : 0.0f;
        }
#pragma unroll
        for (int i = 0; i < BATCH; i++) part = fmaf(x[i], y[i], part);
        sum += part;
    }
    for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_xor_sync(ALL_LANES, sum, distance);
    return sum;
}

// What the host reads after a product, in its own memory. It is written only if a cell has failed.
struct Report {
    unsigned repairedCells, rowsHandedOver, causes;
};

// Either repairs the listed cells and lets the tensor cores' minima into the search, or hands the panel over to the
// FP32 kernel, which is queued next. Either way each cell enters the search once.
extern "C" __global__ void __launch_bounds__(THREADS)
repair(Product p, Failures failures, const float* columns, Report* report) {
    Verdict& verdict = *failures.verdict;
    unsigned failed = verdict.failed, thread = blockIdx.x * THREADS + threadIdx.x;
    if (failed > failures.capacity) {
        if (thread == 0) verdict.handedOver = 1, report->rowsHandedOver += p.m, report->causes |= verdict.causes;
        return;
    }
    if (thread == 0) {
        TwoSmallest{verdict.minima[0], verdict.minima[1]}.mergeInto(p.minima);
        if (failed > 0) report->repairedCells += failed;
    }
    TwoSmallest search;
    for (unsigned at = thread / 32; at < failed; at += gridDim.x * WARPS) {
        unsigned row = failures.cells[at] / p.n, col = failures.cells[at] % p.n;
        float value = dot(p.a + row * p.k, columns + col * columnPitch(p.k), p.k);
        if (thread % 32 == 0) p.finish(row, col, value, search);
    }
    if (search.first < verdict.minima[1]) search.mergeInto(p.minima);
}
