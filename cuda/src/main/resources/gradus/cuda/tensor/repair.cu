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

// Reading one column of B fetches 32 bytes for every 4 that it uses. So the columns that have a failed cell are first
// copied to the rows of `columns`. A block transposes a piece of 32 columns in shared memory: it is read along the
// rows of B and written along the columns, so both accesses coalesce.
extern "C" __global__ void __launch_bounds__(THREADS, 2) gather_columns(Product p, Failures failures, float* columns) {
    constexpr int DEPTH = 32 * BATCH;
    __shared__ float piece[DEPTH][32 + 1];  // The padding spreads a column over all banks.
    unsigned failed = failures.verdict->failed;
    if (failed == 0 || failed > failures.capacity) return;

    unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32, groups = ceilDiv(p.n, 32);
    for (unsigned task = blockIdx.x; task < groups * ceilDiv(p.k, DEPTH); task += gridDim.x) {
        unsigned firstCol = task % groups * 32, firstK = task / groups * DEPTH;
        unsigned wanted = failures.columns[task % groups];
        if (wanted == 0) continue;
#pragma unroll
        for (int i = 0; i < DEPTH; i += WARPS) {
            piece[i + warp][lane] = cellOrZero(p.b, p.k, p.n, firstK + i + warp, firstCol + lane);
        }
        __syncthreads();
        for (unsigned i = lane; (wanted >> warp & 1) && i < DEPTH && firstK + i < p.k; i += 32) {
            columns[(firstCol + warp) * p.k + firstK + i] = piece[i][warp];
        }
        __syncthreads();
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
extern "C" __global__ void __launch_bounds__(THREADS, 2)
repair(Product p, Failures failures, const float* columns, Report* report) {
    Verdict& verdict = *failures.verdict;
    unsigned failed = verdict.failed, thread = blockIdx.x * THREADS + threadIdx.x;
    bool handOver = failed > failures.capacity;
    if (thread == 0 && failed > 0) {
        if (handOver) verdict.handedOver = 1, report->rowsHandedOver += p.m, report->causes |= verdict.causes;
        else report->repairedCells += failed;
        __threadfence_system();  // The host reads the report as soon as it sees the minima of deliver.cu.
    }
    if (handOver) return;

    if (thread == 0) TwoSmallest{verdict.minima[0], verdict.minima[1]}.mergeInto(p.minima);
    TwoSmallest search;
    for (unsigned at = thread / 32; at < failed; at += gridDim.x * WARPS) {
        unsigned row = failures.cells[at] / p.n, col = failures.cells[at] % p.n;
        float value = dot(p.a + row * p.k, columns + col * p.k, p.k);
        if (thread % 32 == 0) p.finish(row, col, value, search);
    }
    if (search.first < verdict.minima[1]) search.mergeInto(p.minima);
}
