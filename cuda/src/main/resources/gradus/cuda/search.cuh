// The search for the two smallest cells of C, in three steps: a thread keeps the best two of its own cells, a warp
// merges its threads' by shuffles, and one lane merges the warp's into two slots in global memory, without a lock.
#pragma once

// A cell's value and index in one word that orders as the cells do: the same bits as CellKey.java.
using Key = unsigned long long;
constexpr Key NO_KEY = ~0ull;
constexpr unsigned ALL_LANES = 0xffffffffu;

__device__ inline Key keyOf(float value, unsigned index) {
    unsigned bits = value != value ? 0x7fc00000u : value == 0.0f ? 0u : __float_as_uint(value);  // One NaN, one zero.
    unsigned ordered = bits >> 31 ? ~bits : bits | 0x80000000u;
    return Key(ordered) << 32 | index;
}

// The value in a key; NaN for NO_KEY.
__device__ inline float valueOf(Key key) {
    unsigned ordered = key >> 32;
    return __uint_as_float(ordered >> 31 ? ordered & 0x7fffffffu : ~ordered);
}

// The second smallest key that has been published so far. It only ever falls, so a stale one is safe to filter by.
__device__ inline Key publishedSecond(const Key* minima) {
    return *static_cast<const volatile Key*>(minima + 1);
}

// One thread's search. Offer each cell once.
struct TwoSmallest {
    Key first = NO_KEY, second = NO_KEY;

    __device__ void offer(float value, unsigned index) { offerKey(keyOf(value, index)); }

    __device__ void offerKey(Key key) {
        second = min(second, max(first, key));
        first = min(first, key);
    }

    // Merges the warp's searches into the two slots. All 32 lanes must call it, once.
    __device__ void publish(Key* minima) {
        // After the first few tiles nearly every warp leaves here, so the slots see little contention.
        if (!__any_sync(ALL_LANES, first < publishedSecond(minima))) return;
        mergeLanes();
        if (threadIdx.x % 32 == 0) mergeInto(minima);
    }

    // Gives every lane the best two of the whole warp.
    __device__ void mergeLanes() {
        for (int distance = 16; distance > 0; distance /= 2) {
            Key otherFirst = __shfl_xor_sync(ALL_LANES, first, distance);
            Key otherSecond = __shfl_xor_sync(ALL_LANES, second, distance);
            offerKey(otherFirst);
            offerKey(otherSecond);
        }
    }

    // Whichever key loses the first slot moves on to the second. This search's own second can never be first.
    __device__ void mergeInto(Key* minima) const {
        Key loser = max(atomicMin(minima, first), first);
        atomicMin(minima + 1, min(loser, second));
    }
};
