// What the experts work on, for any rung whose received rows are on a GPU. DeviceExperts.java fills it in, by name.
#pragma once
#include "ep/formats.cuh"

// The inboxes of some consecutive ranks. Here rows are numbered through all of those, maxRows to each, and experts are
// numbered from the first rank's first. A *pair* is a row and one of its slots.
struct Inboxes {
    const char* rows;
    const char* labels;
    const int* rowCounts;
    const int* arrivals;  // If one rank's rows and results lie among gaps: where each is. Or else null.
    char* results;
    long long rankBytes;  // From one rank's rows, labels and results to the next's.
    long long receivedPitch, pitch;
    int ranks, localExperts, maxRows, slots, hidden, format;
    int weighted;  // Or else a row has one slot, and combine applies its weight.

    __device__ unsigned allRows() const { return ranks * maxRows; }
    __device__ bool exists(unsigned row) const { return int(row % maxRows) < rowCounts[row / maxRows]; }

    __device__ const char* received(unsigned row) const { return rows + offsetOf(row, receivedPitch); }
    __device__ char* result(unsigned row) const { return results + offsetOf(row, pitch); }

    __device__ uint4 input(unsigned row, int first) const { return loadAsBf16(received(row), format, hidden, first); }

    __device__ Label label(unsigned row, int slot) const {
        Label label = reinterpret_cast<const Label*>(labels + row / maxRows * rankBytes)[row % maxRows * slots + slot];
        return {label.expert < 0 ? -1 : int(row / maxRows) * localExperts + label.expert, label.weight};
    }

    __device__ long long offsetOf(unsigned row, long long rowPitch) const {
        return arrivals ? arrivals[row] * rowPitch : row / maxRows * rankBytes + row % maxRows * rowPitch;
    }
};

// Writes each row's result, so many vectors for each lane. `output(x, pair, expert, first)` gives eight channels of one
// expert's output, in BF16. The lanes look at the row's slots together, since most of them name no expert here.
template <int VECTORS, class Output>
__device__ void sumOutputs(const Inboxes& in, Output output) {
    constexpr int STRIDE = WARP * Eight::CHANNELS;
    unsigned spans = ceilDiv(in.hidden, VECTORS * STRIDE);
    for (unsigned i = thisWarp(); i < in.allRows() * spans; i += allWarps()) {
        unsigned row = i / spans, first = i % spans * VECTORS * STRIDE + lane() * Eight::CHANNELS;
        if (!in.exists(row)) continue;
        uint4 x[VECTORS] = {};  // The compiler drops these loads if `output` has no use for them.
        for (int v = 0; v < VECTORS; v++) {
            if (first + v * STRIDE < in.hidden) x[v] = in.input(row, first + v * STRIDE);
        }
        Eight sums[VECTORS];
        for (int base = 0; base < in.slots; base += WARP) {
            Label own = base + lane() < in.slots ? in.label(row, base + lane()) : Label{-1, 0};
            for (unsigned left = __ballot_sync(EVERY_LANE, own.expert >= 0); left != 0; left &= left - 1) {
                int source = __ffs(left) - 1, expert = __shfl_sync(EVERY_LANE, own.expert, source);
                float weight = __shfl_sync(EVERY_LANE, in.weighted ? own.weight : 1, source);
                unsigned pair = row * in.slots + base + source;
                uint4 y[VECTORS] = {};
                for (int v = 0; v < VECTORS; v++) {
                    if (first + v * STRIDE < in.hidden) y[v] = output(x[v], pair, expert, first + v * STRIDE);
                }
                for (int v = 0; v < VECTORS; v++) sums[v].add(weight, y[v]);
            }
        }
        char* result = in.result(row);
        for (int v = 0; v < VECTORS; v++) {
            if (first + v * STRIDE < in.hidden) storeVector(result + 2 * (first + v * STRIDE), sums[v].rounded());
        }
    }
}
