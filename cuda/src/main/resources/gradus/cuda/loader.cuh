// Copies a block's tiles of A and B to shared memory in the background, one step of k after another.
#pragma once
#include "async.cuh"
#include "quads.cuh"

// One thread's share of the copying. B goes in pieces of B_FLOATS: 4 if its rows are aligned, or else 1.
//
// The edges cost the main loop almost nothing. Rows and columns beyond C are not copied: whatever lies in their place
// reaches only sums that are never stored. And if BK does not divide the depth, the short step is the first.
template <int BM, int BN, int BK, int THREADS, int B_FLOATS>
struct Loader {
    // A is transposed as it goes, so word by word. A warp reads 32 bytes from each of 4 rows, and with this padding
    // writes them to 32 different banks.
    using Stage = Tiles<BM, BN, BK, 4>;
    static constexpr int A_DEPTHS = 8, A_ROWS = THREADS / A_DEPTHS;
    static constexpr int B_THREADS_PER_ROW = THREADS / BK, B_COLS = B_THREADS_PER_ROW * B_FLOATS;

    unsigned aDepth = threadIdx.x % A_DEPTHS, aRow = threadIdx.x / A_DEPTHS;
    unsigned bDepth = threadIdx.x / B_THREADS_PER_ROW, bCol = threadIdx.x % B_THREADS_PER_ROW * B_FLOATS;
    size_t n, k;
    unsigned missing;  // How many depths the first step lacks.
    const float *a, *b;
    int rowsLeft, colsLeft;

    // For `depth` values of k, from firstK on.
    __device__ Loader(const Product& p, Corner tile, unsigned firstK, unsigned depth)
        : n(p.n), k(p.k), missing((BK - depth % BK) % BK) {
        a = p.a + (tile.row + aRow) * k + firstK + aDepth - missing;
        b = p.b + (firstK + bDepth) * n - missing * n + tile.col + bCol;
        rowsLeft = p.m - tile.row - aRow;
        colsLeft = p.n - tile.col - bCol;
    }

    // Starts the next step's tile of A, if there is one. Its first `zeros` depths are filled with zeros instead.
    __device__ void startA(Stage& stage, bool exists, unsigned zeros = 0) {
        int rows = exists ? rowsLeft : 0;
#pragma unroll
        for (int r = 0; r < BM; r += A_ROWS) {
#pragma unroll
            for (int i = 0; i < BK; i += A_DEPTHS) {
                copyOrZero<1>(&stage.a[aDepth + i][aRow + r], a + r * k + i, r < rows, aDepth + i < zeros);
            }
        }
        a += BK;
    }

    __device__ void startB(Stage& stage, bool exists, unsigned zeros = 0) {
        int cols = exists ? colsLeft : 0;
#pragma unroll
        for (int c = 0; c < BN; c += B_COLS) {
            copyOrZero<B_FLOATS>(&stage.b[bDepth][bCol + c], b + c, c < cols, bDepth < zeros);
        }
        b += BK * n;
    }

    template <int FLOATS>
    __device__ static void copyOrZero(float* to, const float* from, bool inside, bool zero) {
        if (zero) {
            for (int i = 0; i < FLOATS; i++) to[i] = 0.0f;
        } else {
            startCopy<FLOATS>(to, from, inside);
        }
    }
};
