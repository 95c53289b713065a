// The argument that the dispatch and combine kernels take: the buffers of the ranks that one launch works for. On one
// GPU those are all the ranks; on several, each rank launches for itself. Site.java fills it in.
#pragma once
#include "ep/formats.cuh"

// What a received row stands for, and how combine sums.
enum Order {
    COMPACT,     // A token, for all its experts on the rank. Combine sums the ranks.
    EXPANDED,    // A token for one expert. Combine weights and sums each rank's rows, rounds, and sums the ranks.
    LOW_LATENCY  // The same rows. Combine weights and sums them all at once.
};

// A rank's window is the memory that other ranks write to. Every window has these parts, at the same offsets.
enum Part {
    ROWS,       // What dispatch brings.
    LABELS,     // Each row's experts and weights.
    RETURNS,    // The address of the mailbox for each row's result.
    COUNTS,     // [local bucket][word of any rank]: how many of those 32 tokens come to this bucket.
    STARTS,     // [own word][bucket]: the row that the first of them was granted.
    MAILBOXES,  // [token][slot]: results that were sent back.
    SIGNALS,    // [rank]: the last barrier that it has reached.
    PARTS
};

enum Trouble { TOO_MANY_ROWS = 1, SILENT_PEER };  // As Alarm.java reads them.

// One term of a token's sum. A slot that sent nothing has no row.
struct __align__(16) Term {
    const char* row;
    float weight;
    int lastOfRank;
};

struct Layer {
    // The sending side. Tokens are numbered through the launch's ranks, maxTokens to each.
    const int* tokenCounts;
    const char* tokens;
    const int* ids;
    const float* weights;
    unsigned* marks;  // [word][bucket]: a bit for each of 32 tokens that goes there.
    char** targets;   // [token][slot]: the rows that a token is copied to, or null.
    Term* terms;      // [token][slot], in the order of the sum.
    char* out;

    // The receiving side.
    int* rowCounts;
    int* expertCounts;
    int* firstRows;  // [local expert], and then the end of the last.
    unsigned long long* rowsPerExpert;
    char* results;

    unsigned* barriers;             // How many this rank has reached.
    unsigned long long* waitNanos;  // [peer]

    char* const* windows;  // [rank], or null if every window is one of the inboxes.
    char* inboxes;         // The own windows, or their copies on the device if they lie in host memory.
    volatile unsigned long long* alarm;
    long long offsets[PARTS], windowBytes;
    long long pitch, receivedPitch;  // From row to row: in BF16, and as dispatched.
    long long mailboxPitch;          // 0 if combine reads the results where they are.
    int ranks, firstRank, ownRanks, localExperts, hidden, topK, maxTokens, maxRows, format, order, alignment;

    template <class T = char>
    __device__ T* part(Part part, int rank) const {
        return reinterpret_cast<T*>((windows ? windows[rank] : inboxes + rank * windowBytes) + offsets[part]);
    }

    __device__ unsigned ownTokens() const { return ownRanks * maxTokens; }
    __device__ bool exists(unsigned token) const { return int(token % maxTokens) < tokenCounts[token / maxTokens]; }

    // An id that names no expert gives the rank after the last.
    __device__ unsigned rankOf(int expert) const { return min(unsigned(expert) / localExperts, unsigned(ranks)); }

    __device__ char* receivedRow(int rank, int row) const { return part(ROWS, rank) + row * receivedPitch; }
    __device__ char* resultRow(int rank, int row) const {
        return results + (1ll * (rank - firstRank) * maxRows + row) * pitch;
    }
    __device__ char* mailbox(unsigned token, int slot) const {
        return part(MAILBOXES, firstRank + token / maxTokens) + (token % maxTokens * topK + slot) * mailboxPitch;
    }

    // The first trouble causes the rest. It is one store, so that two reports cannot mix.
    __device__ void report(Trouble trouble, unsigned long long rank, unsigned detail) const {
        if (*alarm == 0) *alarm = 1ull * trouble << 48 | rank << 32 | detail;
    }
};
