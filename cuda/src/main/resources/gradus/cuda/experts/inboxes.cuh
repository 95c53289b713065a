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

// So many vectors of a row for each lane of a warp. All their loads are in flight before the first is needed.
template <int VECTORS>
struct RowSpan {
    static constexpr int STRIDE = WARP * Eight::CHANNELS;
    unsigned row, first, hidden;
    uint4 x[VECTORS] = {};  // The compiler drops these loads if nothing uses them.

    __device__ unsigned channel(int v) const { return first + v * STRIDE; }
    __device__ bool has(int v) const { return channel(v) < hidden; }
};

template <int VECTORS, class Visit>
__device__ void forEachSpan(const Inboxes& in, Visit visit) {
    constexpr int CHANNELS = VECTORS * RowSpan<VECTORS>::STRIDE;
    unsigned spans = ceilDiv(in.hidden, CHANNELS);
    for (unsigned i = thisWarp(); i < in.allRows() * spans; i += allWarps()) {
        RowSpan<VECTORS> span{i / spans, i % spans * CHANNELS + lane() * Eight::CHANNELS, unsigned(in.hidden)};
        if (!in.exists(span.row)) continue;
#pragma unroll
        for (int v = 0; v < VECTORS; v++) {
            if (span.has(v)) span.x[v] = in.input(span.row, span.channel(v));
        }
        visit(span);
    }
}

// Writes each weighted row's result. `output(x, pair, expert, first)` gives eight channels of one expert's output, in
// BF16. The lanes look at the row's slots together, since most of them name no expert here.
template <int VECTORS, class Output>
__device__ void sumOutputs(const Inboxes& in, Output output) {
    forEachSpan<VECTORS>(in, [&](const RowSpan<VECTORS>& span) {
        Eight sums[VECTORS];
        for (int base = 0; base < in.slots; base += WARP) {
            Label own = base + lane() < in.slots ? in.label(span.row, base + lane()) : Label{-1, 0};
            for (unsigned left = __ballot_sync(EVERY_LANE, own.expert >= 0); left != 0; left &= left - 1) {
                int source = __ffs(left) - 1, expert = __shfl_sync(EVERY_LANE, own.expert, source);
                float weight = __shfl_sync(EVERY_LANE, own.weight, source);
                unsigned pair = span.row * in.slots + base + source;
                uint4 y[VECTORS] = {};
                for (int v = 0; v < VECTORS; v++) {
                    if (span.has(v)) y[v] = output(span.x[v], pair, expert, span.channel(v));
                }
                for (int v = 0; v < VECTORS; v++) sums[v].add(weight, y[v]);
            }
        }
        char* result = in.result(span.row);
        for (int v = 0; v < VECTORS; v++) {
            if (span.has(v)) storeVector(result + 2 * span.channel(v), sums[v].rounded());
        }
    });
}

// The same for rows that are not weighted. Each has one output, which is its result.
template <int VECTORS, class Output>
__device__ void storeOutputs(const Inboxes& in, Output output) {
    forEachSpan<VECTORS>(in, [&](const RowSpan<VECTORS>& span) {
        int expert = in.label(span.row, 0).expert;
        char* result = in.result(span.row);
#pragma unroll
        for (int v = 0; v < VECTORS; v++) {
            if (!span.has(v)) continue;
            uint4 y = expert < 0 ? uint4{} : output(span.x[v], span.row, expert, span.channel(v));
            storeVector(result + 2 * span.channel(v), y);
        }
    });
}
