// The layout of the cuda and multi-gpu rungs: a stable counting sort in three steps, none of which the host sees.
//
// A *bucket* is an expert, or a rank as a whole; each rank's buckets are its experts and then itself. A *word* is 32
// consecutive tokens of one rank, with a bit for each. Bits remove a token's repeats within a rank, and counting the
// bits below a token's own gives its place, so the order never depends on which thread came first.
#include "ep/layer.cuh"

__device__ inline unsigned wordsPerRank(const Layer& layer) { return ceilDiv(layer.maxTokens, WARP); }
__device__ inline unsigned allWords(const Layer& layer) { return layer.ranks * wordsPerRank(layer); }
__device__ inline unsigned bucketsPerRank(const Layer& layer) { return layer.localExperts + 1; }
__device__ inline size_t allBuckets(const Layer& layer) { return layer.ranks * bucketsPerRank(layer); }

// Step 1, at the sender. A block for each word marks where its tokens go, and tells each bucket's rank how many.
KERNEL mark_tokens(Layer layer) {
    constexpr unsigned AT_ONCE = 2048;
    __shared__ unsigned marks[AT_ONCE];
    unsigned words = wordsPerRank(layer), perRank = bucketsPerRank(layer), buckets = allBuckets(layer);
    for (unsigned word = blockIdx.x; word < layer.ownRanks * words; word += gridDim.x) {
        unsigned own = word / words, first = word % words * WARP;
        int slots = min(WARP, layer.maxTokens - int(first)) * layer.topK, tokens = layer.tokenCounts[own] - first;
        const int* ids = layer.ids + (own * layer.maxTokens + first) * layer.topK;
        for (unsigned base = 0; base < buckets; base += AT_ONCE) {
            unsigned count = min(AT_ONCE, buckets - base);
            for (unsigned i = threadIdx.x; i < count; i += blockDim.x) marks[i] = 0;
            __syncthreads();
            for (int i = threadIdx.x; i < slots; i += blockDim.x) {
                unsigned rank = layer.rankOf(ids[i]);
                unsigned expert = ids[i] + rank - base, whole = rank * perRank + layer.localExperts - base;
                int token = i / layer.topK;
                if (token >= tokens || rank == layer.ranks) continue;
                if (expert < count) atomicOr(&marks[expert], 1u << token);
                if (whole < count) atomicOr(&marks[whole], 1u << token);
            }
            __syncthreads();
            for (unsigned i = threadIdx.x; i < count; i += blockDim.x) {
                size_t local = (base + i) % perRank;
                layer.marks[size_t(word) * buckets + base + i] = marks[i];
                int* counts = layer.at((base + i) / perRank, layer.counts);
                counts[(local * layer.ranks + layer.firstRank) * words + word] = __popc(marks[i]);
            }
        }
    }
}

// What a rank was told about one of its buckets: a count for each word of each rank. A whole warp calls each method.
struct Bucket {
    const Layer& layer;
    unsigned rank, local;

    __device__ const int* counts() const { return layer.at(rank, layer.counts) + size_t(local) * allWords(layer); }

    __device__ int tokensBefore(int end) const {
        const int* all = counts();
        int share = 0, total = 0;
#pragma unroll 8
        for (int word = lane(); word < end; word += WARP) share += __ldg(all + word);
        claim(share, total);
        return total;
    }

    // Tells the words from `first` to `end` where their tokens start, the first of them in row `next`.
    __device__ void grant(unsigned first, unsigned end, int next) const {
        for (unsigned word = first + lane(); word - lane() < end; word += WARP) {
            int start = claim(word < end ? __ldg(counts() + word) : 0, next);
            size_t entry = word % wordsPerRank(layer) * allBuckets(layer) + rank * bucketsPerRank(layer) + local;
            if (word < end) layer.at(word / wordsPerRank(layer), layer.starts)[entry] = start;
        }
    }
};

// Step 2, at the receiver. A block for each rank turns the counts into rows, and hands them to the senders.
KERNEL grant_rows(Layer layer) {
    unsigned words = allWords(layer), experts = layer.localExperts;
    unsigned warp = threadIdx.x / WARP, warps = blockDim.x / WARP;
    for (unsigned own = blockIdx.x; own < layer.ownRanks; own += gridDim.x) {
        unsigned rank = layer.firstRank + own;
        int *expertCounts = layer.expertCounts + own * experts, *firstRows = layer.firstRows + own * (experts + 1);
        for (unsigned expert = warp; expert < experts; expert += warps) {
            int tokens = Bucket{layer, rank, expert}.tokensBefore(words);
            if (lane() == 0) {
                expertCounts[expert] = tokens;
                atomicAdd(&layer.rowsPerExpert[own * experts + expert], tokens);
            }
        }
        int rows = 0;
        if (layer.order == COMPACT) {  // One bucket, with a slice for each warp.
            Bucket whole = {layer, rank, experts};
            unsigned slice = ceilDiv(words, warps), first = min(warp * slice, words);
            whole.grant(first, min(first + slice, words), whole.tokensBefore(first));
            if (warp == 0) rows = whole.tokensBefore(words);
        } else {  // A bucket for each warp, once the first has put the buckets in a row.
            __syncthreads();
            for (unsigned expert = lane(); warp == 0 && expert - lane() < experts; expert += WARP) {
                int count = expert < experts ? expertCounts[expert] : 0;
                int first = claim(ceilDiv(count, layer.alignment) * layer.alignment, rows);
                if (expert < experts) firstRows[expert] = first;
            }
            __syncthreads();
            for (unsigned expert = warp; expert < experts; expert += warps) {
                Bucket{layer, rank, expert}.grant(0, words, firstRows[expert]);
            }
        }
        if (threadIdx.x == 0) {
            firstRows[experts] = rows;
            layer.rowCounts[own] = min(rows, layer.maxRows);
            if (rows > layer.maxRows) layer.report(TOO_MANY_ROWS, rank, rows);
        }
    }
}

// A token's row in a bucket that it goes to. One beyond the rank's room comes back as maxRows, and is never written.
__device__ unsigned rowIn(const Layer& layer, unsigned token, unsigned bucket) {
    unsigned own = token / layer.maxTokens, word = token % layer.maxTokens / WARP, bit = token % layer.maxTokens % WARP;
    unsigned start = __ldg(layer.at(layer.firstRank + own, layer.starts) + word * allBuckets(layer) + bucket);
    unsigned marks = __ldg(layer.marks + (own * wordsPerRank(layer) + word) * allBuckets(layer) + bucket);
    return min(start + bitsBelow(marks, bit), unsigned(layer.maxRows));
}

// Step 3, at the sender. A thread for each slot labels its row, and notes for dispatch and combine where that is.
KERNEL plan_trips(Layer layer) {
    for (unsigned i = thisThread(); i < layer.ownTokens() * layer.topK; i += allThreads()) {
        unsigned token = i / layer.topK, slot = i % layer.topK, expert = layer.ids[i], rank = layer.rankOf(expert);
        Label label = {int(expert - rank * layer.localExperts), layer.weights[i]};
        if (!layer.exists(token)) continue;

        // Normal mode sums by rank, so there the token's slots are sorted: each counts those that come before it.
        unsigned position = layer.order == LOW_LATENCY ? slot : 0;
        bool firstOfRank = true, lastOfRank = true;
        for (unsigned k = 0; layer.order != LOW_LATENCY && k < layer.topK; k++) {
            unsigned other = layer.rankOf(__ldg(layer.ids + token * layer.topK + k));
            position += other < rank || (other == rank && k < slot);
            firstOfRank &= other != rank || k >= slot;
            lastOfRank &= other != rank || k <= slot;
            if (layer.order == COMPACT && other < layer.ranks) {  // Every row of the token has a label for this slot.
                unsigned row = rowIn(layer, token, other * bucketsPerRank(layer) + layer.localExperts);
                Label* labels = layer.at(other, layer.labels);
                if (row < layer.maxRows) labels[row * layer.topK + slot] = other == rank ? label : Label{-1, 0};
            }
        }

        bool compact = layer.order == COMPACT, travels = rank < layer.ranks && (firstOfRank || !compact);
        unsigned bucket = rank * bucketsPerRank(layer) + (compact ? layer.localExperts : label.expert);
        unsigned row = travels ? rowIn(layer, token, bucket) : layer.maxRows;
        Trip trip = {nullptr, compact ? 1 : label.weight, lastOfRank};
        char* to = nullptr;
        if (row < layer.maxRows) {
            to = layer.receivedRow(rank, row);
            trip.result = layer.returnedRow(rank, row);
            Label whole = {label.expert, layer.order == EXPANDED ? label.weight : 1};
            if (!compact) layer.at(rank, layer.labels)[row] = whole;
        }
        layer.trips[token * layer.topK + position] = trip;
        layer.tripRows[token * layer.topK + position] = to;
    }
}

// In the expanded layout, a warp clears each row between an expert's last and the next expert's first.
KERNEL pad_experts(Layer layer) {
    for (unsigned i = thisWarp(); i < layer.ownRanks * layer.localExperts * (layer.alignment - 1); i += allWarps()) {
        unsigned expert = i / (layer.alignment - 1), own = expert / layer.localExperts;
        int row = layer.firstRows[expert + own] + layer.expertCounts[expert] + i % (layer.alignment - 1);
        if (row >= min(layer.firstRows[expert + own + 1], layer.maxRows)) continue;
        char* padding = layer.receivedRow(layer.firstRank + own, row);
        for (int at = lane() * VECTOR_BYTES; at < layer.receivedPitch; at += WARP * VECTOR_BYTES) {
            storeVector(padding + at, {});
        }
        if (lane() == 0) layer.at(layer.firstRank + own, layer.labels)[row] = {-1, 0};
    }
}
