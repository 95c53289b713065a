// The swiglu experts with mma.sync: cuda-mma's pipeline, on a list of tiles whose length only the device knows.
// Compute capability 8.0 and up.
//
// Removes: the FP32 cores' ceiling. The operands are BF16 already, so one product does where cuda-mma needs three.
// Next bottleneck: the warps copy, load fragments and multiply in turn, and all wait for each other at every step.
//
//   ./gradus bench ep --variants cuda --expert swiglu --hidden 2048 --inner 768 --without bulk-copy
#include "experts/swiglu.cuh"

// A warp takes 64 rows by 32 columns of each half: eight loads of fragments feed 32 products.
constexpr int WARP_PATCHES = 4, WARP_ROWS = WARP_PATCHES * PATCH_ROWS, WARPS_ACROSS = TILE_LINES / PATCH_COLS;
constexpr int THREADS = TILE_LINES / WARP_ROWS * WARPS_ACROSS * WARP;

// A stage is a panel's weights for one step, and then a tile's rows. Two take 96 KB, of the 99 that 8.6 and 8.9 allow.
constexpr int STAGES = 2, STAGE_BYTES = PANEL_STEP_BYTES + TILE_BYTES;

extern "C" __constant__ GroupedTiling grouped_tiling = {TILE_LINES, TILE_LINES, THREADS, STAGES * STAGE_BYTES};

// The warp adds the product of 16 x 16 and 16 x 8 BF16 values to 16 x 8 floats.
__device__ inline void multiplyAdd(float* sum, const unsigned (&a)[4], const unsigned* b) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
        "{%0, %1, %2, %3};"
        : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

__device__ inline void addStep(float (&sums)[WARP_PATCHES][2][PATCH_SUMS], unsigned stage, int firstRow, int firstCol) {
#pragma unroll
    for (int chunk = 0; chunk < STEP_CHUNKS; chunk += 2) {
        unsigned a[WARP_PATCHES][4];
#pragma unroll
        for (int i = 0; i < WARP_PATCHES; i++) {
            unsigned row = firstRow + i * PATCH_ROWS + lane() % 16;
            loadMatrices(a[i], stage + PANEL_STEP_BYTES + chunkOffset(row, chunk + lane() / 16));
        }
#pragma unroll
        for (int j = 0; j < 4; j++) {  // Each half's 32 columns, 16 at a time.
            unsigned b[4], col = j / 2 * TILE_LINES + firstCol + j % 2 * 16 + lane() / 16 * 8 + lane() % 8;
            loadMatrices(b, stage + chunkOffset(col, chunk + lane() / 8 % 2));
#pragma unroll
            for (int i = 0; i < WARP_PATCHES; i++) {
                multiplyAdd(sums[i][j / 2] + j % 2 * 8, a[i], b);
                multiplyAdd(sums[i][j / 2] + j % 2 * 8 + 4, a[i], b + 2);
            }
        }
    }
}

__device__ __forceinline__ void multiply(const SwigluProduct& p) {
    extern __shared__ __align__(128) char stages[];
    int warp = threadIdx.x / WARP;
    int firstRow = warp / WARPS_ACROSS * WARP_ROWS, firstCol = warp % WARPS_ACROSS * PATCH_COLS;
    for (unsigned index = blockIdx.x; index < p.tasks(); index += gridDim.x) {
        Task task = p.task(index);
        RowGather<THREADS> rows(p, task.tile);
        auto stageOf = [&](unsigned step) { return sharedAddress(stages) + step % STAGES * STAGE_BYTES; };
        auto fetch = [&](unsigned step) {
            const char* weights = p.weightsOf(task, step) + threadIdx.x * VECTOR_BYTES;
#pragma unroll
            for (int at = 0; at < PANEL_STEP_BYTES; at += THREADS * VECTOR_BYTES) {
                startChunkCopy(stageOf(step) + threadIdx.x * VECTOR_BYTES + at, weights + at);
            }
            rows.start(p, step, stageOf(step) + PANEL_STEP_BYTES);
        };

        float sums[WARP_PATCHES][2][PATCH_SUMS] = {};
        __syncthreads();  // Nobody still reads the last task's stages.
        fetch(0);
        for (unsigned step = 0; step < p.steps(); step++) {
            asm volatile("cp.async.wait_all;" ::: "memory");
            __syncthreads();  // Everybody's share of this stage is here, and nobody still reads the other.
            if (step + 1 < p.steps()) fetch(step + 1);
            if (firstRow < task.tile.rows) addStep(sums, stageOf(step), firstRow, firstCol);
        }
#pragma unroll
        for (int i = 0; i < WARP_PATCHES; i++) {
            RowPair(p, task.tile, firstRow + i * PATCH_ROWS).store(p, task.panel, firstCol, sums[i][0], sums[i][1]);
        }
    }
}

extern "C" __global__ void __launch_bounds__(THREADS, 1) first_layer(GroupedProduct p) { multiply({p, true}); }
extern "C" __global__ void __launch_bounds__(THREADS, 1) second_layer(GroupedProduct p) { multiply({p, false}); }
