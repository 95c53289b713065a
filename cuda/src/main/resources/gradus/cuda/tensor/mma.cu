// cuda-mma: each float becomes two halves, and three products of halves on the tensor cores replace one of floats.
//
// Removes: the ceiling of the FP32 cores. One mma.sync does 2,048 multiply-adds, and three of them still finish well
// before the FP32 cores could, on a data-centre GPU.
//
// Next bottleneck: the warps do everything themselves. They copy the tiles, load both operands into registers, and
// wait for each other at every step; and Hopper's tensor cores reach their full rate only through wgmma.
//
// ./gradus bench matmul --variants cuda,cuda-mma --sizes 4096
//
// Compute capability 8.0 and up.
#include "async.cuh"
#include "tensor/epilogue.cuh"

// H100: warps of 64 x 64 were up to 6% faster, but leave only four warps on a chip that holds one block at a time.
constexpr int WARP_ROWS = 32, WARP_COLS = 64;
constexpr int WARPS_ACROSS = TILE_LINES / WARP_COLS, STRIPS = WARP_ROWS / 16;
constexpr int THREADS = TILE_LINES / WARP_ROWS * WARPS_ACROSS * 32;

// A stage is a tile of A and a tile of B. Three take 96 KB, of the 99 that compute capability 8.6 and 8.9 allow.
constexpr int STAGES = 3, STAGE_BYTES = 2 * TILE_BYTES;

extern "C" __constant__ Tiling mma_tiling = {TILE_LINES, TILE_LINES, THREADS, STAGES * STAGE_BYTES};

// The warp adds the product of 16 x 16 halves and 16 x 8 halves to 16 x 8 floats.
__device__ inline void multiplyAdd(float (&sum)[4], const unsigned (&a)[4], const unsigned* b) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
        "{%0, %1, %2, %3};"
        : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

// The whole idea. Tensor cores round toward zero, which would add up over a long sum. So they start from zero and
// take the small terms first, and the FP32 cores, which round to nearest, keep the running sum.
__device__ inline void splitProduct(float* sum, const RowFragment& a, const unsigned* bHigh, const unsigned* bLow) {
    float part[4] = {};
    multiplyAdd(part, a.low, bHigh);
    multiplyAdd(part, a.high, bLow);
    multiplyAdd(part, a.high, bHigh);
    for (int i = 0; i < 4; i++) sum[i] += part[i];
}

// Adds the 32 values of k in one stage to a warp's strips.
__device__ inline void addStep(Strip<WARP_COLS> (&strips)[STRIPS], unsigned stage, unsigned warpRow, unsigned warpCol) {
    unsigned aTile = stage, bTile = stage + TILE_BYTES, lane = threadIdx.x % 32;
#pragma unroll
    for (int half = 0; half < 2; half++) {
        RowFragment a[STRIPS];
#pragma unroll
        for (int i = 0; i < STRIPS; i++) a[i].load(aTile, warpRow + 16 * i, half);
#pragma unroll
        for (int j = 0; j < WARP_COLS / 16; j++) {
            unsigned bHigh[4], bLow[4];  // Two groups of 8 columns each.
            unsigned col = warpCol + 16 * j + lane / 16 * 8 + lane % 8, chunk = 2 * half + lane / 8 % 2;
            loadMatrices(bHigh, bTile + chunkOffset(col, chunk));
            loadMatrices(bLow, bTile + chunkOffset(col, LOW_CHUNK + chunk));
#pragma unroll
            for (int i = 0; i < STRIPS; i++) {
                splitProduct(strips[i].cells + 8 * j, a[i], bHigh, bLow);
                splitProduct(strips[i].cells + 8 * j + 4, a[i], bHigh + 2, bLow + 2);
            }
        }
    }
}

__device__ inline void startTileCopy(unsigned to, const char* tile) {
#pragma unroll
    for (int done = 0; done < TILE_BYTES; done += THREADS * 16) {
        unsigned at = done + threadIdx.x * 16;
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to + at), "l"(tile + at) : "memory");
    }
}

extern "C" __global__ void __launch_bounds__(THREADS, 2) mma(Product p, Operand a, Operand b, Failures failures) {
    extern __shared__ __align__(128) char stages[];
    Corner tile = bandOrder(blockIdx.x, ceilDiv(p.m, TILE_LINES), ceilDiv(p.n, TILE_LINES));
    unsigned steps = tilesAlong(p.k);
    unsigned warp = __shfl_sync(ALL_LANES, threadIdx.x / 32, 0);  // The shuffle tells the compiler that lanes agree.
    unsigned warpRow = warp / WARPS_ACROSS * WARP_ROWS, warpCol = warp % WARPS_ACROSS * WARP_COLS;

    // The sums leave few registers. H200: working these addresses out from the step's number was 4% slower.
    unsigned first = sharedAddress(stages), reading = first, filling = first;
    auto after = [&](unsigned stage) {
        return stage == first + (STAGES - 1) * STAGE_BYTES ? first : stage + STAGE_BYTES;
    };
    const char *nextA = a.tiles + tileOffset(tile.row, 0, p.k), *nextB = b.tiles + tileOffset(tile.col, 0, p.k);
    auto fetch = [&](unsigned step) {
        if (step < steps) {
            startTileCopy(filling, nextA);
            startTileCopy(filling + TILE_BYTES, nextB);
        }
        nextA += TILE_BYTES, nextB += TILE_BYTES, filling = after(filling);
        closeGroup();  // Even when empty, so that the wait can count groups.
    };
    auto corner = [&](int strip) {
        return Corner{tile.row * TILE_LINES + warpRow + 16 * strip, tile.col * TILE_LINES + warpCol};
    };

    Strip<WARP_COLS> strips[STRIPS] = {};
    for (int step = 0; step < STAGES - 1; step++) fetch(step);
    for (Run run(steps, MOST_TERMS / 2); run.steps > 0; run.advance()) {  // A step adds two terms to each sum.
        for (unsigned step = run.first; step < run.first + run.steps; step++) {
            awaitAllBut<STAGES - 2>();
            __syncthreads();  // Everybody's share of this stage is here, and nobody still reads the last one.
            fetch(step + STAGES - 1);
            addStep(strips, reading, warpRow, warpCol);
            reading = after(reading);
        }
        if (run.isOnly()) break;
#pragma unroll
        for (int i = 0; i < STRIPS; i++) strips[i].endRun(p, corner(i), run);
    }
#pragma unroll
    for (int i = 0; i < STRIPS; i++) strips[i].finish(p, corner(i), a.lines, b.lines, failures);
}
