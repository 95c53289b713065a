// cuda's combine: each token fetches its results, 16 bytes a lane, sums them in registers and is written once.
//
// Removes: cuda-simple's narrow accesses, and its waiting for one result before it asks for the next. Results are read
// where the experts left them, on this GPU or another, so each passes through memory once.
// Next bottleneck: the memory itself.
//
//   ./gradus bench ep --variants cuda-simple,cuda --ranks 8 --hidden 7168 --mode low-latency
#include "ep/layer.cuh"
#include "ep/logfmt.cuh"

constexpr int AT_ONCE = 8;  // Results in flight. They take half of the 64 registers that a thread of a full block has.

template <bool ROUNDS_EACH_RANK>
__device__ void combine(const Layer& layer) {
    unsigned spans = ceilDiv(layer.pitch, WARP * VECTOR_BYTES);
    for (unsigned i = thisWarp(); i < layer.ownTokens() * spans; i += allWarps()) {
        unsigned token = i / spans, offset = (i % spans * WARP + lane()) * VECTOR_BYTES;
        if (!layer.exists(token)) continue;
        bool inRow = offset < layer.pitch;
        Eight sum, ofRanks;
        for (int base = 0; base < layer.topK; base += AT_ONCE) {
            Trip own = {};
            if (lane() < min(AT_ONCE, layer.topK - base)) own = layer.trips[token * layer.topK + base + lane()];
            unsigned present = __ballot_sync(EVERY_LANE, own.result != nullptr);
            uint4 vectors[AT_ONCE] = {};
            for (int k = 0; k < AT_ONCE; k++) {
                const char* row = pointerOfLane(own.result, k);
                if (row != nullptr && inRow) vectors[k] = loadVector(row + offset);
            }
#pragma unroll
            for (int k = 0; k < AT_ONCE; k++) {
                float weight = __shfl_sync(EVERY_LANE, own.weight, k);
                if (present >> k & 1) sum.add(weight, vectors[k]);
                if (ROUNDS_EACH_RANK && __shfl_sync(EVERY_LANE, own.lastOfRank, k)) {
                    ofRanks.add(1, sum.rounded());
                    sum = Eight();
                }
            }
        }
        if (inRow) storeVector(layer.out + token * layer.pitch + offset, (ROUNDS_EACH_RANK ? ofRanks : sum).rounded());
    }
}

KERNEL combine_rows(Layer layer) { combine<false>(layer); }

KERNEL combine_expanded(Layer layer) { combine<true>(layer); }

// A warp for each result encodes it in LogFMT, into its rank's window.
KERNEL encode_logfmt(Layer layer) {
    for (unsigned i = thisWarp(); i < layer.ownRanks * layer.maxRows; i += allWarps()) {
        int own = i / layer.maxRows, arrival = i % layer.maxRows, rank = layer.firstRank + own;
        if (arrival >= layer.rowCounts[own]) continue;
        int row = layer.rowOf(arrival);
        encodeLogFmt(layer.ownResult(rank, row), layer.hidden, layer.returnedRow(rank, row));
    }
}

// The messages are decoded in registers, on their way into the sum.
KERNEL combine_logfmt(Layer layer) {
    unsigned spans = ceilDiv(layer.hidden, Sixteen::WARP_CHANNELS);
    for (unsigned i = thisWarp(); i < layer.ownTokens() * spans; i += allWarps()) {
        unsigned token = i / spans, start = i % spans * Sixteen::WARP_CHANNELS;
        if (!layer.exists(token)) continue;
        Eight low, high;
        for (int k = 0; k < layer.topK; k++) {
            Trip trip = layer.trips[token * layer.topK + k];
            if (trip.result == nullptr) continue;
            Sixteen y = decodeLogFmt(trip.result, layer.hidden, start);
            low.add(trip.weight, y.vector(0));
            high.add(trip.weight, y.vector(1));
        }
        unsigned first = start + lane() * Sixteen::CHANNELS;
        if (first >= layer.hidden) continue;
        storeVector(layer.out + token * layer.pitch + 2 * first, low.rounded());
        storeVector(layer.out + token * layer.pitch + 2 * first + VECTOR_BYTES, high.rounded());
    }
}
