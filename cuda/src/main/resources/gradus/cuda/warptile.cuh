// A warp's tile of C, and the cells in it that belong to one thread.
//
// The 32 lanes stand in 8 rows and 4 columns, each on a square of 4x4 cells, and that 32x16 pattern repeats until a
// thread has TM x TN cells. So one read of A by the warp is 8 adjacent quads, which is each bank once, and one read
// of B is 4 adjacent quads. Lanes that want the same quad get it by broadcast.
#pragma once
#include "quads.cuh"

template <int BM, int BN, int TM, int TN>
struct WarpTile {
    static constexpr int LANE_ROWS = 8, LANE_COLS = 4;
    static constexpr int WM = TM * LANE_ROWS, WN = TN * LANE_COLS;
    static constexpr int THREADS = (BM / WM) * (BN / WN) * 32;

    // What a thread needs for one step of k: its part of a column of A and of a row of B.
    struct Fragments {
        float a[TM], b[TN];
    };

    unsigned warpRow, warpCol;  // The warp's corner in the block's tile.
    unsigned laneRow, laneCol;
    float sum[TM][TN] = {};

    __device__ WarpTile() {
        unsigned warp = threadIdx.x / 32, lane = threadIdx.x % 32;
        warpRow = warp / (BN / WN) * WM, warpCol = warp % (BN / WN) * WN;
        // Every four consecutive lanes form a 2x2 square, since only such near neighbours can share the read of a quad.
        laneRow = lane / 2 % LANE_ROWS, laneCol = lane / 16 * 2 + lane % 2;
    }

    // Where sum[r][c] lies in the block's tile, for this lane or for those of another row.
    __device__ unsigned row(int r) const { return row(r, laneRow); }
    __device__ unsigned row(int r, unsigned ofLaneRow) const {
        return warpRow + ofLaneRow * 4 + r / 4 * (4 * LANE_ROWS) + r % 4;
    }
    __device__ unsigned col(int c) const { return warpCol + laneCol * 4 + across(c); }
    __device__ static constexpr int across(int c) { return c / 4 * (4 * LANE_COLS) + c % 4; }

    __device__ Fragments read(const float* columnOfA, const float* rowOfB) const {
        Fragments fragments;
#pragma unroll
        for (int r = 0; r < TM; r += 4) copyQuad(fragments.a + r, columnOfA + row(0) + r * LANE_ROWS);
#pragma unroll
        for (int c = 0; c < TN; c += 4) copyQuad(fragments.b + c, rowOfB + col(0) + c * LANE_COLS);
        return fragments;
    }

    // The outer product, down one column and up the next. The register file delivers two operands a cycle and a
    // multiply-add needs three, so it runs at full rate only if it shares one with the multiply-add before it.
    // In pipelined.cu with 8x16 cells on an H100, going along rows was 2% slower, and not turning round 5%.
    __device__ void add(const Fragments& fragments) {
#pragma unroll
        for (int c = 0; c < TN; c++) {
#pragma unroll
            for (int step = 0; step < TM; step++) {
                int r = c % 2 ? TM - 1 - step : step;
                sum[r][c] += fragments.a[r] * fragments.b[c];
            }
        }
    }
};
