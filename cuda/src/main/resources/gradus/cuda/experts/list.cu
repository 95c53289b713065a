// What comes before and after a network's products. Before: a counting sort lists the pairs by expert, and the host
// never learns the counts. Only addresses are sorted; no row moves. A pair's entry in the list depends on timing, but
// its output does not depend on its entry. After: each row's outputs are weighted and summed.
#include "experts/inboxes.cuh"
#include "experts/product.cuh"

// DeviceNetwork.java fills it in, by name.
struct RowList {
    int* counts;   // [expert]: its pairs. Zero between layers.
    int* firsts;   // [expert]: its first entry.
    int* entries;  // [pair]: its entry, or -1.
    RowTile* tiles;
    int* tileCount;
    const char** inputs;  // [entry]: where its row is, ...
    char** activations;   // ... where the first layer writes, ...
    char** outputs;       // ... and where the second does.
    char* activationRows;
    char* outputRows;
    long long activationPitch;
    int countStride;  // From one count to the next. Atomic additions to one cache line would take turns.
    int tileRows;
};

// Step 1. A thread for each pair takes a number in its expert's queue.
KERNEL count_pairs(Inboxes in, RowList list) {
    for (unsigned pair = thisThread(); pair < in.allRows() * in.slots; pair += allThreads()) {
        int expert = in.exists(pair / in.slots) ? in.label(pair / in.slots, pair % in.slots).expert : -1;
        list.entries[pair] = expert < 0 ? -1 : atomicAdd(&list.counts[expert * list.countStride], 1);
    }
}

// Step 2. One warp puts the queues end to end, and cuts each into tiles.
KERNEL cut_tiles(Inboxes in, RowList list) {
    int experts = in.ranks * in.localExperts, entries = 0, tiles = 0;
    for (int expert = lane(); expert - int(lane()) < experts; expert += WARP) {
        int count = expert < experts ? list.counts[expert * list.countStride] : 0;
        int first = claim(count, entries), tile = claim(ceilDiv(count, list.tileRows), tiles);
        if (expert >= experts) continue;
        list.counts[expert * list.countStride] = 0;
        list.firsts[expert] = first;
        for (int done = 0; done < count; done += list.tileRows) {
            list.tiles[tile++] = {expert, first + done, min(list.tileRows, count - done)};
        }
    }
    if (lane() == 0) *list.tileCount = tiles;
}

// Step 3. A thread for each pair fills in its entry. An output that needs no weight goes straight to its result.
KERNEL list_pairs(Inboxes in, RowList list) {
    for (unsigned pair = thisThread(); pair < in.allRows() * in.slots; pair += allThreads()) {
        if (list.entries[pair] < 0) continue;
        unsigned row = pair / in.slots;
        int entry = list.entries[pair] += list.firsts[in.label(row, pair % in.slots).expert];
        list.inputs[entry] = in.format == BF16 ? in.received(row) : in.result(row);
        list.activations[entry] = list.activationRows + entry * list.activationPitch;
        list.outputs[entry] = in.weighted ? list.outputRows + entry * in.pitch : in.result(row);
    }
}

// The products read BF16. So FP8 rows are decoded first, into the results, which are free until the second layer.
KERNEL decode_inputs(Inboxes in) {
    unsigned spans = ceilDiv(in.hidden, WARP * Eight::CHANNELS);
    for (unsigned i = thisWarp(); i < in.allRows() * spans; i += allWarps()) {
        unsigned row = i / spans, first = (i % spans * WARP + lane()) * Eight::CHANNELS;
        if (first >= in.hidden || !in.exists(row)) continue;
        storeVector(in.result(row) + 2 * first, in.input(row, first));
    }
}

KERNEL sum_outputs(Inboxes in, RowList list) {
    sumOutputs<4>(in, [&](uint4, unsigned pair, int, int first) {
        return loadVector(list.outputRows + __ldg(list.entries + pair) * in.pitch + 2 * first);
    });
}
