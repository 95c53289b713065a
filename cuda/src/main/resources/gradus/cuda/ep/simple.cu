// cuda-simple: the definition, with a warp where the CPU had a loop.
//
// Removes: the CPU's memory, which is tens of times slower than a GPU's.
// Next bottleneck: requests, not bytes. A lane moves two bytes at a time, a token is read and cast again for each of
// its rows, and one warp for each rank lays out while the rest of the GPU waits.
//
//   ./gradus bench ep --variants cuda-simple --ranks 8 --hidden 7168
#include "ep/layer.cuh"
#include "ep/logfmt.cuh"

// The first of a token's slots that names one of `count` experts from `first` on, or -1.
__device__ int slotFor(const Layer& layer, unsigned token, int first, int count) {
    for (int slot = 0; slot < layer.topK; slot++) {
        int expert = layer.ids[token * layer.topK + slot];
        if (expert >= first && expert < first + count) return slot;
    }
    return -1;
}

__device__ void label(const Layer& layer, int rank, int row, unsigned token, int slot) {
    Label* labels = layer.at(rank, layer.labels);
    if (layer.order == LOW_LATENCY) {
        labels[row] = {layer.ids[token * layer.topK + slot] - rank * layer.localExperts, 1};
        return;
    }
    for (int k = 0; k < layer.topK; k++) {
        int expert = layer.ids[token * layer.topK + k];
        Label here = {expert - rank * layer.localExperts, layer.weights[token * layer.topK + k]};
        labels[row * layer.topK + k] = layer.rankOf(expert) == rank ? here : Label{-1, 0};
    }
}

// A warp for each rank goes through every token, 32 at a time, and gives the next rows to those that it wants. In
// low-latency mode it does so once for each expert. The trips stay in the order of the slots, and start with no row.
KERNEL simple_layout(Layer layer) {
    int atOnce = layer.order == LOW_LATENCY ? 1 : layer.localExperts;
    for (int rank = thisWarp(); rank < layer.ranks; rank += allWarps()) {
        int received = 0;
        for (int expert = rank * layer.localExperts; layer.rankOf(expert) == rank; expert += atOnce) {
            for (unsigned token = lane(); token - lane() < layer.ownTokens(); token += WARP) {
                bool exists = token < layer.ownTokens() && layer.exists(token);
                int slot = exists ? slotFor(layer, token, expert, atOnce) : -1;
                int row = claim(slot >= 0, received);
                if (slot >= 0) {
                    layer.tripRows[token * layer.topK + slot] = layer.receivedRow(rank, row);
                    layer.trips[token * layer.topK + slot].result = layer.ownResult(rank, row);
                    label(layer, rank, row, token, slot);
                }
            }
        }
        if (lane() == 0) layer.rowCounts[rank] = received;
    }
}

// A warp for each slot copies its token to its row.
KERNEL simple_dispatch(Layer layer) {
    for (unsigned i = thisWarp(); i < layer.ownTokens() * layer.topK; i += allWarps()) {
        char* row = layer.tripRows[i];
        if (row == nullptr) continue;
        const Bf16* x = reinterpret_cast<const Bf16*>(layer.tokens + i / layer.topK * layer.pitch);
        if (layer.format == BF16) {
            for (int c = lane(); c < layer.hidden; c += WARP) reinterpret_cast<Bf16*>(row)[c] = x[c];
            continue;
        }
        for (int group = 0; group < layer.hidden; group += GROUP) {
            int end = min(group + GROUP, layer.hidden);
            float largest = 0;
            for (int c = group + lane(); c < end; c += WARP) largest = fmaxf(largest, fabsf(fromBf16(x[c])));
            Scaling scaling(largestOf<WARP>(largest), layer.format);
            for (int c = group + lane(); c < end; c += WARP) row[c] = toFp8(fromBf16(x[c]) * scaling.multiplier);
            if (lane() == 0) storeScale(row, layer.format, layer.hidden, group, scaling.scale);
        }
    }
}

// A warp for each slot encodes its result in LogFMT, and replaces it by what that decodes to.
KERNEL simple_logfmt(Layer layer) {
    for (unsigned i = thisWarp(); i < layer.ownTokens() * layer.topK; i += allWarps()) {
        if (layer.tripRows[i] == nullptr) continue;
        int rank = layer.rankOf(layer.ids[i]);
        int row = (layer.tripRows[i] - layer.receivedRow(rank, 0)) / layer.receivedPitch;
        char *result = layer.ownResult(rank, row), *message = layer.returnedRow(rank, row);
        encodeLogFmt(result, layer.hidden, message);
        __syncwarp();
        for (int start = 0; start < layer.hidden; start += Sixteen::WARP_CHANNELS) {
            Sixteen y = decodeLogFmt(message, layer.hidden, start);
            int first = start + lane() * Sixteen::CHANNELS;
            for (int half = 0; half < 2 && first < layer.hidden; half++) {
                storeVector(result + 2 * first + half * VECTOR_BYTES, y.vector(half));
            }
        }
    }
}

// A warp for each token, and a lane for each channel. Normal mode sums by rank, and low-latency mode by slot.
KERNEL simple_combine(Layer layer) {
    bool bySlot = layer.order == LOW_LATENCY;
    for (unsigned token = thisWarp(); token < layer.ownTokens(); token += allWarps()) {
        if (!layer.exists(token)) continue;
        for (int c = lane(); c < layer.hidden; c += WARP) {
            float sum = 0;
            for (int trip = 0; trip < (bySlot ? layer.topK : layer.ranks); trip++) {
                int slot = bySlot ? trip : slotFor(layer, token, trip * layer.localExperts, layer.localExperts);
                unsigned i = token * layer.topK + slot;
                if (slot < 0 || layer.tripRows[i] == nullptr) continue;
                const Bf16* y = reinterpret_cast<const Bf16*>(layer.trips[i].result);
                sum = fmaf(bySlot ? layer.weights[i] : 1, fromBf16(y[c]), sum);
            }
            reinterpret_cast<Bf16*>(layer.out + token * layer.pitch)[c] = toBf16(sum);
        }
    }
}
