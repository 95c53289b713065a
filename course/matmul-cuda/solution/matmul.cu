// A block stages slices of A and B in shared memory, and each of its threads keeps 8x8 sums in registers.
#include "product.cuh"

constexpr int BM = 128, BN = 128, BK = 8;  // A block's tile of C, and how much of k it takes at a time.
constexpr int TM = 8, TN = 8;              // A thread's cells.
constexpr int ACROSS = BN / TN, THREADS = BM / TM * ACROSS;

extern "C" {
__constant__ Tiling matmul_tiling = {BM, BN, THREADS};
}

// Copies part of a matrix, with zeros beyond its edges. Neighbouring threads read neighbouring words.
template <int ROWS, int COLS>
__device__ void stage(float (&slice)[ROWS][COLS], const float* matrix, unsigned rows, unsigned cols, Corner from) {
#pragma unroll
    for (int turn = 0; turn < ROWS * COLS / THREADS; turn++) {
        unsigned cell = turn * THREADS + threadIdx.x, y = cell / COLS, x = cell % COLS;
        slice[y][x] = cellOrZero(matrix, rows, cols, from.row + y, from.col + x);
    }
}

// A thread's columns are two groups of four, half a tile apart. A warp's 16-byte reads of B are then adjacent, and
// fall in different banks.
__device__ inline unsigned column(int j) {
    return j / 4 * (BN / 2) + threadIdx.x % ACROSS * 4 + j % 4;
}

extern "C" __global__ void __launch_bounds__(THREADS, 2) matmul(Product p) {
    __shared__ __align__(16) float a[BM][BK], b[BK][BN];
    Corner tile = tileCorner(p.n, BM, BN);
    unsigned top = threadIdx.x / ACROSS * TM;

    float sum[TM][TN] = {};  // Registers, because the loops are unrolled and so every index is a constant.
    for (unsigned k0 = 0; k0 < p.k; k0 += BK) {
        stage(a, p.a, p.m, p.k, {tile.row, k0});
        stage(b, p.b, p.k, p.n, {k0, tile.col});
        __syncthreads();  // Nobody reads the slices until everybody has written them.
#pragma unroll
        for (int step = 0; step < BK; step++) {
#pragma unroll
            for (int i = 0; i < TM; i++) {
#pragma unroll
                for (int j = 0; j < TN; j++) sum[i][j] += a[top + i][step] * b[step][column(j)];
            }
        }
        __syncthreads();  // Nobody overwrites them until everybody has read them.
    }

    TwoSmallest search;
#pragma unroll
    for (int i = 0; i < TM; i++) {
#pragma unroll
        for (int j = 0; j < TN; j++) p.finish(tile.row + top + i, tile.col + column(j), sum[i][j], search);
    }
    search.publish(p.minima);
}
