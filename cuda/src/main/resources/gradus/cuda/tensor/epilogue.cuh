// What a warp does with finished sums: asks the guard, undoes the scaling, stores and searches.
#pragma once
#include "longsum.cuh"
#include "tensor/failures.cuh"
#include "tensor/tiles.cuh"

// A lane's share of a strip of 16 rows and COLS columns of C, in the arrangement of mma.sync and wgmma alike: in every
// group of 8 columns it holds two neighbouring cells of one row, and the two that lie 8 rows below them.
template <int COLS>
struct Strip {
    static constexpr int CELLS = COLS / 2;
    float cells[CELLS];

    // Only a long k has more than one run: see longsum.cuh.
    __device__ void endRun(const Product& p, Corner corner, const Run& run) {
        Place place(p, {notBeforeHere(corner.row), notBeforeHere(corner.col)});
#pragma unroll
        for (int from = 0; from < CELLS; from += 16) {
            run.end<16>(cells + from, [&](int i) { return place.address(from + i); },
                        [&](int i) { return place.isInside(from + i); });
        }
    }

    // All 32 lanes must call this, once the cells hold their whole sums.
    __device__ void finish(const Product& p, Corner corner, const Line* rows, const Line* cols,
                           const Failures& failures) {
        Place place(p, corner);
        float toBeat = valueOf(publishedSecond(failures.verdict->minima));

        // A lane needs a quarter of the columns' lines. Each is loaded by one lane, and the others get it by shuffle.
        Line ownRows[2] = {rows[place.first.row], rows[place.first.row + 8]}, heldCols[COLS / 32];
#pragma unroll
        for (int j = 0; j < COLS / 32; j++) heldCols[j] = cols[corner.col + 32 * j + threadIdx.x % 32];

        bool suspect = isSuspect(ownRows[0]) || isSuspect(ownRows[1]);
        for (const Line& col : heldCols) suspect |= isSuspect(col);
        if (__any_sync(ALL_LANES, suspect)) guard(p, place, ownRows, heldCols, failures);
        unscale(ownRows, heldCols);
        store(place, corner.row + 16 <= p.m && corner.col + COLS <= p.n && p.n % 2 == 0);
        search(p, place.first, toBeat, failures.verdict->minima);
    }

  private:
    // Where cell i lies, from the lane's first cell.
    __device__ static constexpr int down(int i) { return i / 2 % 2 * 8; }
    __device__ static constexpr int across(int i) { return i / 4 * 8 + i % 2; }

    // Where the lane's cells lie in C.
    struct Place {
        Corner first;
        float *upper, *lower;
        int upperLeft, lowerLeft;  // The cells that each row has from `first` on.

        __device__ Place(const Product& p, Corner corner)
            : first{corner.row + threadIdx.x % 32 / 4, corner.col + threadIdx.x % 4 * 2},
              upper(p.c + size_t(first.row) * p.n + first.col), lower(upper + size_t(8) * p.n),
              upperLeft(first.row < p.m ? p.n - first.col : 0), lowerLeft(first.row + 8 < p.m ? p.n - first.col : 0) {}

        __device__ float* address(int i) const { return (down(i) ? lower : upper) + across(i); }
        __device__ bool isInside(int i) const { return across(i) < (down(i) ? lowerLeft : upperLeft); }
    };

    // A value from the lane that holds the line of cell i's column.
    __device__ static float fromHolder(float held, int i) {
        return __shfl_sync(ALL_LANES, held, across(i) % 32 + threadIdx.x % 4 * 2);
    }

    // A cell can fail only if its row or its column has a tiny entry or an extreme unit. A NaN or an infinity gives
    // such a unit. The product of two other units is a normal float, and cannot make a scaled sum overflow, since that
    // is below 2^61.
    __device__ static bool isSuspect(const Line& line) {
        return line.doubt > 0.0f || line.unit < 0x1p-60f || line.unit > 0x1p30f;
    }

    // The guard. Tiny entries lose bits, which is harmless if the cell's |A||B| is large enough. That sum is never
    // computed, but the cell's own magnitude and the two supports are both lower bounds of it.
    // A cell that fails is listed for repair.cu, and becomes NaN, which the search passes over.
    __device__ void guard(const Product& p, const Place& place, const Line (&rows)[2], const Line (&cols)[COLS / 32],
                          const Failures& failures) {
        unsigned long long failed = 0;  // A bit for each cell.
        bool notFinite = false, extremeScale = false;
#pragma unroll
        for (int i = 0; i < CELLS; i++) {
            if (down(i) != 0) continue;  // Cell i + 2, below this one, shares the shuffles.
            const Line& held = cols[across(i) / 32];
            Line col = {fromHolder(held.unit, i), fromHolder(held.doubt, i), fromHolder(held.support, i)};
            for (int r = 0; r < 2; r++) {
                float &cell = cells[i + 2 * r], unit = rows[r].unit * col.unit;
                bool outOfRange = unit == 0.0f || !(fabsf(cell * unit) < INFINITE);
                bool unproven = fmaxf(fabsf(cell), rows[r].support + col.support) < rows[r].doubt + col.doubt;
                notFinite |= cell != cell;  // The low half of an infinity is NaN too, and NaN times zero is NaN.
                extremeScale |= outOfRange;
                if (outOfRange || unproven) cell = NOT_A_NUMBER, failed |= 1ull << (i + 2 * r);
            }
        }
        list(p, place, failed, notFinite ? NOT_FINITE : extremeScale ? EXTREME_SCALE : WIDE_RANGE, failures);
    }

    // Lists the failed cells that lie inside C.
    // The lanes stay together in these loops. If they might part, the compiler would move the ring's addresses out of
    // the warp's uniform registers, which adds a quarter to the instructions of wgmma.cu's main loop.
    __device__ static void list(const Product& p, const Place& place, unsigned long long failed, Cause cause,
                                const Failures& failures) {
        for (auto rest = failed; __any_sync(ALL_LANES, rest != 0); rest &= rest - 1) {
            if (!place.isInside(__ffsll(rest) - 1)) failed ^= rest & -rest;
        }
        unsigned at = failed == 0 ? 0 : failures.reserve(__popcll(failed), cause);
        for (; __any_sync(ALL_LANES, failed != 0 && at < failures.capacity); failed &= failed - 1, at++) {
            int i = __ffsll(failed) - 1;
            if (failed != 0 && at < failures.capacity) {
                failures.list(at, place.first.row + down(i), place.first.col + across(i), p.n);
            }
        }
    }

    // A product of two units that passed the guard is exact, so a cell is rounded at most once.
    __device__ void unscale(const Line (&rows)[2], const Line (&cols)[COLS / 32]) {
#pragma unroll
        for (int i = 0; i < CELLS; i++) {
            if (down(i) != 0) continue;
            float colUnit = fromHolder(cols[across(i) / 32].unit, i);
            for (int r = 0; r < 2; r++) cells[i + 2 * r] *= rows[r].unit * colUnit;
        }
    }

    // Streaming stores, so that C does not push A and B out of the L2 cache. H100: plain ones were 3 to 5% slower.
    // Cells beyond the edge of C become infinite, which hides them from the search.
    __device__ void store(const Place& place, bool inPairs) {
        if (inPairs) {
#pragma unroll
            for (int i = 0; i < CELLS; i += 2) {
                __stcs(reinterpret_cast<float2*>(place.address(i)), {cells[i], cells[i + 1]});
            }
        } else {
#pragma unroll
            for (int i = 0; i < CELLS; i++) {
                if (place.isInside(i)) *place.address(i) = cells[i];
                cells[i] = place.isInside(i) ? cells[i] : INFINITE;
            }
        }
    }

    // Only finite cells matter here, since any other is repaired. So floats can be compared as they are, and only
    // a lane's best two become keys. Most strips hold no cell that could win, and leave after one minimum a cell.
    __device__ void search(const Product& p, Corner first, float toBeat, Key* minima) const {
        float least = INFINITE;
        for (float cell : cells) least = fminf(least, cell);
        if (__all_sync(ALL_LANES, least > toBeat)) return;

        float best = INFINITE, next = INFINITE;
        int bestAt = 0, nextAt = 0;
#pragma unroll
        for (int row = 0; row <= 8; row += 8) {  // In row-major order, so that a tie goes to the earlier cell.
#pragma unroll
            for (int i = 0; i < CELLS; i++) {
                if (down(i) != row) continue;
                nextAt = cells[i] < best ? bestAt : cells[i] < next ? i : nextAt;
                bestAt = cells[i] < best ? i : bestAt;
                next = cells[i] < best ? best : fminf(next, cells[i]);
                best = fminf(best, cells[i]);
            }
        }
        TwoSmallest two;
        if (best < INFINITE) two.offer(best, p.index(first.row + down(bestAt), first.col + across(bestAt)));
        if (next < INFINITE) two.offer(next, p.index(first.row + down(nextAt), first.col + across(nextAt)));
        two.publish(minima);
    }
};
