// multi-gpu's low-latency dispatch, as DeepEP does it: every rank reserves a row for every trip that could ever come to
// it. So a sender knows its rows without asking, and the first thing that it sends is the token itself.
//
// Removes: two of dispatch's three barriers, and the layout before them. With few tokens those take most of the time.
// Next bottleneck: launches and the last barrier. And memory: reserved rows grow with the ranks, and most stay empty.
//
//   ./gradus bench ep --variants cuda,multi-gpu --ranks 8 --hidden 7168 --experts 256 --mode low-latency --dtype fp8
//
// Each launch is for one rank.
#include "ep/layer.cuh"

// A token makes at most topK trips to a rank, and at most one for each expert there. It has rows for the fewer.
__device__ inline int reservedRow(const Layer& layer, int token, int slot, int expert) {
    int trip = layer.topK <= layer.localExperts ? slot : expert % layer.localExperts;
    return (layer.firstRank * layer.maxTokens + token) * min(layer.topK, layer.localExperts) + trip;
}

// A warp tells an expert's rank which of the reserved rows this rank fills for it, and how many. Nobody waits for that
// before sending: it travels beside the tokens, under the same signal.
__device__ void announce(const Layer& layer, int expert) {
    int rank = layer.rankOf(expert), slots = *layer.tokenCounts * layer.topK, count = 0;
    size_t group = expert % layer.localExperts * layer.ranks + layer.firstRank;
    int* filled = layer.at(rank, layer.filledRows) + group * layer.maxTokens;
    constexpr int AT_ONCE = 8;  // Loads in flight.
    for (int base = lane(); base - int(lane()) < slots; base += AT_ONCE * WARP) {
        int ids[AT_ONCE];
        for (int k = 0; k < AT_ONCE; k++) ids[k] = base + k * WARP < slots ? layer.ids[base + k * WARP] : -1;
#pragma unroll
        for (int k = 0; k < AT_ONCE; k++) {
            unsigned hits = __ballot_sync(EVERY_LANE, ids[k] == expert), i = base + k * WARP;
            int place = count + bitsBelow(hits, lane());
            if (ids[k] == expert) filled[place] = reservedRow(layer, i / layer.topK, i % layer.topK, expert);
            count += __popc(hits);
        }
    }
    if (lane() == 0) layer.at(rank, layer.counts)[group] = count;
}

// The first warps announce. Each of the others gets a piece of a token from `load`, and stores it in the token's rows.
template <class Load>
__device__ void send(const Layer& layer, unsigned pieces, Load load) {
    unsigned experts = layer.ranks * layer.localExperts, i = thisWarp();
    for (; i < experts; i += allWarps()) announce(layer, i);
    for (i -= experts; i < *layer.tokenCounts * pieces; i += allWarps()) {
        unsigned token = i / pieces;
        auto piece = load(layer.tokens + token * layer.pitch, i % pieces);
        for (int slot = lane(); slot - int(lane()) < layer.topK; slot += WARP) {
            int expert = slot < layer.topK ? __ldg(layer.ids + token * layer.topK + slot) : -1;
            int rank = layer.rankOf(expert), row = reservedRow(layer, token, slot, expert);
            char* to = expert >= 0 ? layer.receivedRow(rank, row) : nullptr;
            for (unsigned left = __ballot_sync(EVERY_LANE, to != nullptr); left != 0; left &= left - 1) {
                piece.storeIn(pointerOfLane(to, __ffs(left) - 1));
            }
            if (i % pieces == 0 && slot < layer.topK) {  // The result will be in the same row: combine needs no more.
                unsigned trip = token * layer.topK + slot;
                layer.trips[trip] = {to ? layer.returnedRow(rank, row) : nullptr, layer.weights[trip], false};
            }
        }
    }
}

KERNEL send_bf16(Layer layer) {
    send(layer, ceilDiv(layer.pitch, Span::BYTES), [&](const char* x, int i) { return Span(x, i, layer.pitch); });
}

KERNEL send_fp8(Layer layer) {
    send(layer, ceilDiv(layer.hidden, Sixteen::WARP_CHANNELS), [&](const char* x, int i) {
        return Fp8Vector(x, layer.format, layer.hidden, (i * WARP + lane()) * Sixteen::CHANNELS);
    });
}

// After the barrier, the receiver puts the announced rows in order: by expert, source rank and token. DeepEP copies the
// rows themselves into that order. Our experts gather their rows anyway, so a list of row numbers is enough.
KERNEL list_arrivals(Layer layer) {
    const int* counts = layer.at(layer.firstRank, layer.counts);
    int groups = layer.localExperts * layer.ranks, slice = ceilDiv(groups, allWarps());
    int first = min(thisWarp() * slice, groups), end = min(first + slice, groups), share = 0, rows = 0;
#pragma unroll 8
    for (int group = lane(); group < first; group += WARP) share += __ldg(counts + group);
    claim(share, rows);
    for (int group = first + lane(); group - int(lane()) < end; group += WARP) {
        int count = group < end ? __ldg(counts + group) : 0, start = claim(count, rows);
        const int* filled = layer.at(layer.firstRank, layer.filledRows) + size_t(group) * layer.maxTokens;
        Label* labels = layer.at(layer.firstRank, layer.labels);
#pragma unroll 4
        for (int i = 0; i < min(count, layer.maxRows - start); i++) {  // After a timeout, counts may be stale.
            layer.arrivals[start + i] = __ldg(filled + i);
            labels[start + i] = {group / layer.ranks, 1};
        }
    }
    if (thisThread() == allThreads() - 1) *layer.rowCounts = min(rows, layer.maxRows);
}
