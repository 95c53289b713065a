// The experts, for any rung whose received rows are on a GPU. DeviceExperts.java and DeviceNetwork.java launch them.
#include "ep/formats.cuh"

// The received rows of some consecutive ranks. Here rows are numbered through all of those, maxRows to each; a *pair*
// is a row and one of its slots; and experts are numbered from the first rank's first.
struct Inboxes {
    const char* rows;
    const char* labels;
    const int* rowCounts;
    char* results;
    long long rankBytes;  // From one rank's rows and labels to the next's.
    long long receivedPitch, pitch;
    int firstRank, ranks, localExperts, maxRows, slots, hidden, format;
    int weighted;  // Or else a row has one slot, and combine applies its weight.

    __device__ unsigned allRows() const { return ranks * maxRows; }
    __device__ bool exists(unsigned row) const { return int(row % maxRows) < rowCounts[row / maxRows]; }

    __device__ uint4 input(unsigned row, int first) const {
        return loadAsBf16(rows + row / maxRows * rankBytes + row % maxRows * receivedPitch, format, hidden, first);
    }

    __device__ Label label(unsigned row, int slot) const {
        Label label = reinterpret_cast<const Label*>(labels + row / maxRows * rankBytes)[row % maxRows * slots + slot];
        return {label.expert < 0 ? -1 : int(row / maxRows) * localExperts + label.expert, label.weight};
    }
};

// Writes each row's result, from `output(x, pair, expert, first)`: eight channels of one expert's output, in BF16.
template <class Output>
__device__ void sumOutputs(const Inboxes& in, Output output) {
    unsigned spans = ceilDiv(in.hidden, WARP * Eight::CHANNELS);
    for (unsigned i = thisWarp(); i < in.allRows() * spans; i += allWarps()) {
        unsigned row = i / spans, first = (i % spans * WARP + lane()) * Eight::CHANNELS;
        if (first >= in.hidden || !in.exists(row)) continue;
        uint4 x = in.input(row, first), y = {};
        Eight sum;
#pragma unroll 1
        for (int slot = 0; slot < in.slots; slot++) {
            Label label = in.label(row, slot);
            if (label.expert < 0) continue;
            y = output(x, row * in.slots + slot, label.expert, first);
            sum.add(label.weight, y);
        }
        storeVector(in.results + row * in.pitch + 2 * first, in.weighted ? sum.rounded() : y);
    }
}

KERNEL identity_experts(Inboxes in) {
    sumOutputs(in, [](uint4 x, unsigned, int, int) { return x; });
}

KERNEL scale_experts(Inboxes in) {
    sumOutputs(in, [&](uint4 x, unsigned, int expert, int) {
        Eight y(x);
        for (float& value : y.values) value *= in.firstRank * in.localExperts + expert + 1;
        return y.rounded();
    });
}

// The two-layer experts are a grouped matrix product: the pairs are listed by expert, and each tile of the list meets
// its own expert's weights. The host never learns the counts. A pair's place in the list depends on timing, but its
// output does not depend on its place.
struct Network {
    const float *up, *down;        // [expert][hidden][inner] and [expert][inner][hidden]
    int *counts, *firsts, *tiles;  // [expert]: its pairs, their first place, and their first tile; then the totals.
    int *places, *rows;            // [pair] and [place]
    float* activations;            // [place][inner]
    char* outputs;                 // [place], BF16 rows
    long long inner;
};

constexpr int TILE_ROWS = 64, TILE_COLS = 32, TILE_DEPTH = 16, CELLS = 4;
constexpr int TILE_THREADS = TILE_ROWS * TILE_COLS / (CELLS * CELLS);
extern "C" __constant__ int network_tiling[] = {TILE_ROWS, TILE_COLS, TILE_THREADS};

template <class Visit>
__device__ void forEachPair(const Inboxes& in, Visit visit) {
    for (unsigned pair = thisThread(); pair < in.allRows() * in.slots; pair += allThreads()) {
        int expert = in.exists(pair / in.slots) ? in.label(pair / in.slots, pair % in.slots).expert : -1;
        if (expert >= 0) visit(pair, expert);
    }
}

KERNEL network_count(Inboxes in, Network net) {
    forEachPair(in, [&](unsigned pair, int expert) { net.places[pair] = atomicAdd(&net.counts[expert], 1); });
}

// One warp.
KERNEL network_prefix(Inboxes in, Network net) {
    int experts = in.ranks * in.localExperts, pairs = 0, tiles = 0;
    for (int expert = lane(); expert - int(lane()) <= experts; expert += WARP) {
        int count = expert < experts ? net.counts[expert] : 0;
        int first = claim(count, pairs), tile = claim(ceilDiv(count, TILE_ROWS), tiles);
        if (expert <= experts) net.firsts[expert] = first, net.tiles[expert] = tile;
    }
}

KERNEL network_list(Inboxes in, Network net) {
    forEachPair(in, [&](unsigned pair, int expert) {
        net.places[pair] += net.firsts[expert];
        net.rows[net.places[pair]] = pair / in.slots;
    });
}

// The product of registers.cu, for every tile of the list. `load(place, first)` gives eight of a pair's `depth` inputs.
template <class Load, class Store>
__device__ void multiply(const Inboxes& in, const Network& net, const float* weights, int depth, int cols, Load load,
                         Store store) {
    __shared__ __align__(16) float a[TILE_DEPTH][TILE_ROWS], b[TILE_DEPTH][TILE_COLS];
    int experts = in.ranks * in.localExperts, across = ceilDiv(cols, TILE_COLS);
    int ownRow = threadIdx.x / (TILE_COLS / CELLS) * CELLS, ownCol = threadIdx.x % (TILE_COLS / CELLS) * CELLS;
    int loadRow = threadIdx.x % TILE_ROWS, loadDepth = threadIdx.x / TILE_ROWS * Eight::CHANNELS;
    for (long long item = blockIdx.x; item < 1ll * net.tiles[experts] * across; item += gridDim.x) {
        int tile = item / across, firstCol = item % across * TILE_COLS, expert = 0;
        for (int step = 1 << (31 - __clz(experts)); step > 0; step /= 2) {
            if (expert + step < experts && net.tiles[expert + step] <= tile) expert += step;
        }
        int first = net.firsts[expert] + (tile - net.tiles[expert]) * TILE_ROWS, end = net.firsts[expert + 1];
        const float* matrix = weights + 1ll * expert * depth * cols;
        float sums[CELLS][CELLS] = {};
        for (int base = 0; base < depth; base += TILE_DEPTH) {
            int left = first + loadRow < end ? depth - base - loadDepth : 0;
            Eight x = left > 0 ? load(first + loadRow, base + loadDepth) : Eight();
            for (int i = 0; i < Eight::CHANNELS; i++) a[loadDepth + i][loadRow] = i < left ? x.values[i] : 0;
            for (int i = threadIdx.x; i < TILE_DEPTH * TILE_COLS; i += TILE_THREADS) {
                int k = base + i / TILE_COLS, col = firstCol + i % TILE_COLS;
                b[i / TILE_COLS][i % TILE_COLS] = k < depth && col < cols ? matrix[k * cols + col] : 0;
            }
            __syncthreads();
#pragma unroll 4
            for (int k = 0; k < TILE_DEPTH; k++) {
                for (int i = 0; i < CELLS * CELLS; i++) {
                    sums[i / CELLS][i % CELLS] += a[k][ownRow + i / CELLS] * b[k][ownCol + i % CELLS];
                }
            }
            __syncthreads();
        }
        for (int i = 0; i < CELLS; i++) {
            int place = first + ownRow + i, col = firstCol + ownCol;
            if (place < end && col < cols) store(place, col, sums[i]);
        }
    }
}

KERNEL network_up(Inboxes in, Network net) {
    auto load = [&](int place, int first) { return Eight(in.input(net.rows[place], first)); };
    multiply(in, net, net.up, in.hidden, net.inner, load, [&](int place, int col, const float* sums) {
        for (int i = 0; i < CELLS; i++) {
            if (col + i < net.inner) net.activations[place * net.inner + col + i] = sums[i] < 0 ? 0 : sums[i];
        }
    });
}

KERNEL network_down(Inboxes in, Network net) {
    auto load = [&](int place, int first) {
        Eight x;
        for (int i = 0; i < Eight::CHANNELS; i++) {
            if (first + i < net.inner) x.values[i] = net.activations[place * net.inner + first + i];
        }
        return x;
    };
    multiply(in, net, net.down, net.inner, in.hidden, load, [&](int place, int col, const float* sums) {
        uint2 codes = {toBf16(sums[0], sums[1]), toBf16(sums[2], sums[3])};
        *reinterpret_cast<uint2*>(net.outputs + place * in.pitch + 2 * col) = codes;
    });
}

KERNEL network_experts(Inboxes in, Network net) {
    sumOutputs(in, [&](uint4, unsigned pair, int, int first) {
        return loadVector(net.outputs + net.places[pair] * in.pitch + 2 * first);
    });
}
