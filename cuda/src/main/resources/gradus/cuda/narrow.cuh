// A tile for narrow and small products, in which the threads of one block also divide k among themselves.
//
// A tile of 16x4 cells has work for only a few threads, and a block needs a hundred or more to keep memory busy. So the
// block forms teams. Each team covers the whole tile, but takes only its own quads of each step along k. At the end the
// teams' sums are added, in a fixed order.
//
// Such a product reads A or B only once, and must do so at the speed of memory. So the steps are deep, and A is not
// transposed as in loader.cuh: it is copied 16 bytes at a time, and a thread reads four values of k from each row.
#pragma once
#include "async.cuh"
#include "blocksearch.cuh"
#include "quads.cuh"

// A rectangle of a matrix in shared memory. It is copied in pieces of FLOATS: 4 if the rows are aligned, or else 1.
template <int ROWS, int COLS, int PADDING, int FLOATS, int THREADS>
struct alignas(16) Box {
    float at[ROWS][COLS + PADDING];

    // `from` is the first cell, in a matrix whose rows are `pitch` long. Beyond `rows` and `cols` the box gets zeros.
    __device__ void startFilling(const float* from, size_t pitch, int rows, int cols) {
        constexpr int MOST_ACROSS = ROWS == 1 ? THREADS : 32;
        constexpr int ACROSS = COLS / FLOATS < MOST_ACROSS ? COLS / FLOATS : MOST_ACROSS, DOWN = THREADS / ACROSS;
        int row = threadIdx.x / ACROSS, col = threadIdx.x % ACROSS * FLOATS;
        from += row * pitch + col, rows -= row, cols -= col;
#pragma unroll
        for (int r = 0; r < ROWS; r += DOWN, from += DOWN * pitch) {
            if (r + DOWN > ROWS && row + r >= ROWS) break;
#pragma unroll
            for (int c = 0; c < COLS; c += ACROSS * FLOATS) {
                startCopyOrZero<FLOATS>(&at[row + r][col + c], from + c, r < rows && c < cols);
            }
        }
    }
};

template <int BM, int BN, int BK, int TM, int TN, int THREADS, int A_FLOATS, int B_FLOATS>
struct Narrow {
    static constexpr int STAGES = HAS_ASYNC_COPY ? 3 : 2;  // Turing has only 64 KB of shared memory.
    static constexpr int ROWS = BM / TM, COLS = BN / TN;      // How a team's members stand.
    static constexpr int TEAMS = THREADS / (ROWS * COLS);
    static_assert(TEAMS * ROWS * COLS == THREADS && BK % (4 * TEAMS) == 0, "each team takes whole quads of a step");

    // A tile of one column is only for a B of one column, which lies in memory just as a row of A does.
    static constexpr bool VECTOR = BN == 1;

    struct Stage {
        Box<BM, BK, 4, A_FLOATS, THREADS> a;  // The padding puts the quads of neighbouring rows in different banks.
        Box<VECTOR ? 1 : BK, VECTOR ? BK : BN, 0, VECTOR ? A_FLOATS : B_FLOATS, THREADS> b;
    };

    union Memory {
        Stage stages[STAGES];
        float sums[TEAMS][BM][BN <= 4 ? BN : BN + 4];
    };

    static_assert(sizeof(Memory) < (HAS_ASYNC_COPY ? 98 : 63) * 1024, "the smallest GPUs must hold a block");
    static constexpr Tiling TILING = {BM, BN, THREADS, sizeof(Memory)};

    // One thread: its team, and its cells of the tile. As in warptile.cuh, four consecutive lanes form a square.
    struct Member {
        static constexpr int PAIR = COLS > 1 ? 2 : 1;
        unsigned team = threadIdx.x / (ROWS * COLS), number = threadIdx.x % (ROWS * COLS);
        unsigned y = number / PAIR % ROWS, x = number / (PAIR * ROWS) * PAIR + number % PAIR;
        float sum[TM][TN] = {};

        __device__ unsigned row(int r) const { return y + r * ROWS; }
        __device__ unsigned col(int c) const { return 4 * (x + c / 4 * COLS) + c % 4; }

        // Adds the four values of k from i on.
        __device__ void addQuad(const Stage& stage, unsigned i) {
            float a[TM][4], b[4 * TN];
#pragma unroll
            for (int r = 0; r < TM; r++) copyQuad(a[r], &stage.a.at[row(r)][i]);
            if constexpr (VECTOR) copyQuad(b, &stage.b.at[0][i]);
#pragma unroll
            for (int j = 0; j < 4; j++) {
#pragma unroll
                for (int c = 0; c < TN && !VECTOR; c += 4) copyQuad(b + j * TN + c, &stage.b.at[i + j][col(c)]);
#pragma unroll
                for (int r = 0; r < TM; r++) {
#pragma unroll
                    for (int step = 0; step < TN; step++) {
                        int c = r % 2 ? TN - 1 - step : step;
                        sum[r][c] = fmaf(a[r][j], b[j * TN + c], sum[r][c]);
                    }
                }
            }
        }
    };

    // Stores the tile's sums over `depth` values of k, from firstK on.
    __device__ static void multiply(const Product& p, Corner tile, unsigned firstK, unsigned depth, bool searched) {
        extern __shared__ float4 memory[];
        Memory& shared = *reinterpret_cast<Memory*>(memory);
        auto fetch = [&](unsigned k0, Stage& stage) {
            if (k0 < depth) {
                stage.a.startFilling(p.a + tile.row * p.k + firstK + k0, p.k, p.m - tile.row, depth - k0);
                if constexpr (VECTOR) stage.b.startFilling(p.b + firstK + k0, p.k, 1, depth - k0);
                else stage.b.startFilling(p.b + (firstK + k0) * p.n + tile.col, p.n, depth - k0, p.n - tile.col);
            }
            closeGroup();  // Even when empty, so that the wait can count groups.
        };

        Member me;
#pragma unroll 1
        for (int step = 0; step < STAGES - 1; step++) fetch(step * BK, shared.stages[step]);
        for (unsigned k0 = 0, reading = 0, filling = STAGES - 1; k0 < depth; k0 += BK) {
            awaitAllBut<STAGES - 2>();
            __syncthreads();  // Everybody's share of this stage is here, and nobody still reads the last one.
            fetch(k0 + (STAGES - 1) * BK, shared.stages[filling]);
#pragma unroll
            for (int i = 0; i < BK; i += 4 * TEAMS) me.addQuad(shared.stages[reading], i + 4 * me.team);
            filling = reading;
            reading = reading == STAGES - 1 ? 0 : reading + 1;
        }

        __syncthreads();  // The stages make way for the sums.
#pragma unroll
        for (int r = 0; r < TM; r++) {
#pragma unroll
            for (int c = 0; c < TN; c++) shared.sums[me.team][me.row(r)][me.col(c)] = me.sum[r][c];
        }
        __syncthreads();
        addTeams(p, tile, shared, searched);
    }

    __device__ static void addTeams(const Product& p, Corner tile, const Memory& shared, bool searched) {
        float limit = valueOf(publishedSecond(p.minima));  // A larger cell cannot be one of the two.
        TwoSmallest search;
#pragma unroll 4
        for (unsigned cell = threadIdx.x; cell < BM * BN; cell += THREADS) {
            unsigned y = cell / BN, x = cell % BN, row = tile.row + y, col = tile.col + x;
            float total = shared.sums[0][y][x];
            for (int team = 1; team < TEAMS; team++) total += shared.sums[team][y][x];
            if (row < p.m && col < p.n) {
                p.c[row * p.n + col] = total;
                if (searched && !(total > limit)) search.offer(total, p.index(row, col));
            }
        }
        if (__syncthreads_or(search.first != NO_KEY)) publishFromBlock(search, p.minima);
    }
};
