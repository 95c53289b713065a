// The argument that the dispatch and combine kernels take: the buffers of the ranks that one launch works for. On one
// GPU those are all the ranks; on several, each rank launches for itself. DeviceBuffers.java fills it in, by name.
#pragma once
#include "ep/formats.cuh"

// What a received row stands for, and how combine sums.
enum Order {
    COMPACT,     // A token, for all its experts on the rank. Combine sums the ranks.
    EXPANDED,    // A token for one expert. Combine weights and sums each rank's rows, rounds, and sums the ranks.
    LOW_LATENCY  // The same rows. Combine weights and sums them all at once.
};

enum Error { TOO_MANY_ROWS = 1, SILENT_PEER };  // As DeviceErrorFlag.java reads them.

// What combine needs to know of one copy of a token. The row that dispatch puts it in is kept apart, so that each
// kernel loads only what it uses: on an H200, one struct for both cost a small dispatch up to 4%.
struct __align__(16) Trip {
    const char* result;  // What the experts made of it. Null if the slot sends nothing.
    float weight;
    int lastOfRank;
};

// A rank's window is the memory that other ranks reach. Every window has the same parts, at the same offsets.
template <class T>
struct Part {
    long long offset;
};

struct Layer {
    // The sending side. Tokens are numbered through the launch's ranks, maxTokens to each.
    const int* tokenCounts;
    const char* tokens;
    const int* ids;
    const float* weights;
    unsigned* marks;  // [word][bucket]: a bit for each of 32 tokens that goes there.
    Trip* trips;      // [token][slot], in the order of the sum.
    char** tripRows;  // [token][slot]: the row that each trip goes to, or null.
    char* out;

    // The receiving side.
    int* rowCounts;
    int* arrivals;  // The reserved rows that were filled, in order. Null if rows arrive with no gaps.
    int* expertCounts;
    int* firstRows;  // [local expert], and then the end of the last.
    unsigned long long* rowsPerExpert;

    unsigned* barriers;             // How many this rank has reached.
    unsigned long long* waitNanos;  // [peer]

    Part<char> rows;         // The inbox: what dispatch brings.
    Part<Label> labels;      // Each arrival's experts and weights.
    Part<char> results;      // A BF16 row for each row of the inbox.
    Part<char> messages;     // The results in LogFMT.
    Part<int> counts;        // [local bucket][word of any rank]: how many of those 32 tokens come to this bucket.
    Part<int> starts;        // [own word][bucket]: the row that the first of them was granted.
    Part<int> filledRows;    // [local expert][source rank][maxTokens]: the reserved rows that were filled.
    Part<unsigned> signals;  // [rank]: the last barrier that it has reached.

    char* const* windows;  // [rank], or null if this launch works for every rank.
    char* ownWindows;      // The launch's own windows, or their copies on the device if they lie in host memory.
    volatile unsigned long long* error;
    long long windowBytes;
    long long pitch, receivedPitch;  // From row to row: in BF16, and as dispatched.
    long long messagePitch;          // 0 without LogFMT.
    int ranks, firstRank, ownRanks, localExperts, hidden, topK, maxTokens, maxRows, format, order, alignment;

    // A part of any rank's window.
    template <class T>
    __device__ T* at(int rank, Part<T> part) const {
        return reinterpret_cast<T*>((windows ? windows[rank] : ownWindows + rank * windowBytes) + part.offset);
    }

    // A part of an own rank's window as its experts see it, which is always in device memory.
    template <class T>
    __device__ T* own(int rank, Part<T> part) const {
        return reinterpret_cast<T*>(ownWindows + (rank - firstRank) * windowBytes + part.offset);
    }

    __device__ unsigned ownTokens() const { return ownRanks * maxTokens; }
    __device__ bool exists(unsigned token) const { return int(token % maxTokens) < tokenCounts[token / maxTokens]; }

    // An id that names no expert gives the rank after the last.
    __device__ unsigned rankOf(int expert) const { return min(unsigned(expert) / localExperts, unsigned(ranks)); }

    __device__ int rowOf(int arrival) const { return arrivals ? arrivals[arrival] : arrival; }
    __device__ char* receivedRow(int rank, int row) const { return at(rank, rows) + row * receivedPitch; }
    __device__ char* ownResult(int rank, int row) const { return own(rank, results) + row * pitch; }

    // A row's result in the form in which it travels.
    __device__ char* returnedRow(int rank, int row) const {
        return messagePitch ? at(rank, messages) + row * messagePitch : at(rank, results) + row * pitch;
    }

    // The first error causes the rest. It is one store, so that two reports cannot mix.
    __device__ void report(Error kind, unsigned long long rank, unsigned detail) const {
        if (*error == 0) *error = 1ull * kind << 48 | rank << 32 | detail;
    }
};
