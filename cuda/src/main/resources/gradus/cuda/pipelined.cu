// cuda: double buffering, twice over. While a warp multiplies one depth of k, its reads of the next depth from shared
// memory are under way, and so are the block's copies of the next two steps from global memory (see loader.cuh).
//
// Removes: waiting for memory, and one of the two barriers in a step.
//
// Next bottleneck: the FP32 cores themselves. Nine instructions in ten are multiply-adds, and a multiprocessor issues
// no more instructions than it could do multiply-adds. Only tensor cores do more.
//
// ./gradus bench matmul --variants cuda-warptile,cuda,cublas --sizes 4096
#include "loader.cuh"
#include "longsum.cuh"
#include "warptile.cuh"

// On an H100 at n = 4096 this file gives 51.6 TFLOP/s. Four stages gave 51.5, and BK = 32 gave 50.3.
constexpr int STAGES = 3;
constexpr int BK = HAS_ASYNC_COPY ? 16 : 8;  // Two blocks must fit in Turing's 64 KB of shared memory.

template <int BM, int BN, int TM, int TN, int B_FLOATS>
struct Pipeline {
    using Warp = WarpTile<BM, BN, TM, TN>;
    using Copier = Loader<BM, BN, BK, Warp::THREADS, B_FLOATS>;
    using Stage = typename Copier::Stage;
    static constexpr Tiling TILING = {BM, BN, Warp::THREADS, STAGES * sizeof(Stage)};

    __device__ static void multiply(const Product& p) { multiply(p, tileCorner(p.n, BM, BN), 0, p.k, true); }

    // Stores the tile's sums over `depth` values of k, from firstK on. Only splitk.cu asks for less than all of k.
    __device__ static void multiply(const Product& p, Corner tile, unsigned firstK, unsigned depth, bool searched) {
        extern __shared__ float4 memory[];
        Stage* stages = reinterpret_cast<Stage*>(memory);
        int steps = (depth + BK - 1) / BK;

        Warp warp;
        Copier loader(p, tile, firstK, depth);
#pragma unroll
        for (int step = 0; step < STAGES - 1; step++) {
            loader.startA(stages[step], step < steps, step == 0 ? loader.missing : 0);
            loader.startB(stages[step], step < steps, step == 0 ? loader.missing : 0);
            closeGroup();
        }
        awaitAllBut<STAGES - 2>();
        __syncthreads();

        typename Warp::Fragments fragments[2] = {warp.read(stages[0].a[0], stages[0].b[0])};
        unsigned reading = 0, filling = STAGES - 1;
        for (Run run(steps, MOST_TERMS / BK); run.steps > 0; run.advance()) {
            for (int stepsLeft = steps - run.first, end = stepsLeft - run.steps; stepsLeft > end; stepsLeft--) {
#pragma unroll
                for (int i = 0; i < BK; i++) {
                    if (i == BK - 1) {
                        // One barrier says both that the next stage is full and that everybody has read this one.
                        awaitAllBut<STAGES - 2>();
                        __syncthreads();
                        filling = reading;
                        reading = reading == STAGES - 1 ? 0 : reading + 1;
                    }
                    int next = (i + 1) % BK;
                    fragments[next % 2] = warp.read(stages[reading].a[next], stages[reading].b[next]);
                    if (i == 0) loader.startA(stages[filling], stepsLeft >= STAGES);
                    if (i == BK / 2) {  // Starting these together with A's made the kernel 2% slower.
                        loader.startB(stages[filling], stepsLeft >= STAGES);
                        closeGroup();
                    }
                    warp.add(fragments[i % 2]);
                }
            }
            if (run.isOnly()) break;
            endRun(p, tile, warp, run);
        }

        __syncthreads();  // The stages become scratch space.
        finish(p, tile, warp, reinterpret_cast<float*>(memory), searched);
    }

    // Only a k above MOST_TERMS has more than one run: see longsum.cuh.
    __device__ static void endRun(const Product& p, Corner tile, Warp& warp, const Run& run) {
#pragma unroll
        for (int r = 0; r < TM; r++) {
            unsigned row = notBeforeHere(tile.row + warp.row(r)), col = notBeforeHere(tile.col + warp.col(0));
            float* totals = p.c + row * p.n + col;
            int colsLeft = row < p.m ? p.n - col : 0;
            run.end<TN>(warp.sum[r], [&](int c) { return totals + Warp::across(c); },
                        [&](int c) { return Warp::across(c) < colsLeft; });
        }
    }

    // Sums leave through shared memory, a word at a time. So a warp's stores are coalesced whatever n is. And the
    // compiler may keep each sum in the register bank that suits the main loop, which storing quads would forbid:
    // with finishQuad here the whole kernel is 14% slower.
    __device__ static void finish(const Product& p, Corner tile, const Warp& warp, float* scratch, bool searched) {
        constexpr int PITCH = Warp::WN + 1;
        float* rows = scratch + threadIdx.x / 32 * Warp::LANE_ROWS * PITCH;
        float limit = valueOf(publishedSecond(p.minima));  // A larger cell cannot be one of the two.
        TwoSmallest search;
#pragma unroll
        for (int r = 0; r < TM; r++) {
#pragma unroll
            for (int c = 0; c < TN; c++) rows[warp.laneRow * PITCH + warp.col(c) - warp.warpCol] = warp.sum[r][c];
            __syncwarp();
#pragma unroll 1
            for (unsigned cell = threadIdx.x % 32; cell < Warp::LANE_ROWS * Warp::WN; cell += 32) {
                unsigned laneRow = cell / Warp::WN, x = cell % Warp::WN;
                unsigned row = tile.row + warp.row(r, laneRow), col = tile.col + warp.warpCol + x;
                if (row < p.m && col < p.n) {
                    float value = rows[laneRow * PITCH + x];
                    p.c[row * p.n + col] = value;
                    if (searched && !(value > limit)) search.offer(value, p.index(row, col));
                }
            }
            __syncwarp();
        }
        search.publish(p.minima);
    }
};

#ifndef PIPELINE_ONLY  // splitk.cu has kernels of its own.

// If onlyIf is not null, the kernel runs only if it points at a non-zero flag: how a tensor rung hands work over.
#define KERNEL(name, BLOCKS, ...)                                                                     \
    extern "C" __constant__ Tiling name##_tiling = Pipeline<__VA_ARGS__>::TILING;                     \
    extern "C" __global__ void __launch_bounds__((Pipeline<__VA_ARGS__>::TILING.threads), BLOCKS)     \
        name(Product p, const int* onlyIf) {                                                          \
        if (!onlyIf || *onlyIf) Pipeline<__VA_ARGS__>::multiply(p);                                   \
    }

// Name, blocks to a multiprocessor, BM, BN, TM, TN, B_FLOATS. Fp32Multiplier.java chooses among them.
// Blocks of 128x256 with 8x16 cells a thread were 2% faster at n = 4096, but 1% slower at 2048 and half as fast at
// 1024, and they share out less evenly among the multiprocessors.
KERNEL(large_aligned, 2, 128, 128, 8, 8, 4)
KERNEL(large_unaligned, 2, 128, 128, 8, 8, 1)
KERNEL(small_aligned, 4, 32, 64, 4, 4, 4)
KERNEL(small_unaligned, 4, 32, 64, 4, 4, 1)

#endif
