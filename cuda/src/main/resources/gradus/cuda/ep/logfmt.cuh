// LogFMT-10 messages, as gradus.core.ep.LogFmt defines them: each group's range, and then blocks that are either packed
// or left in BF16. A message must start on a multiple of 4 bytes. Every function here is called by a whole warp.
#pragma once
#include "ep/formats.cuh"

constexpr int TOP_CODE = 511, CODE_BITS = 9, PACK_WORDS = 5;
constexpr int SIGNS_BIT = 16;  // Where the signs start, in a pack's last word.

// A group's grid, from the word of the header that holds its largest and its smallest magnitude.
struct LogGrid {
    float largest, step;

    __device__ explicit LogGrid(unsigned range) : largest(fromBf16(range)) {
        step = fminf(log2f(largest / fromBf16(range >> 16)), 32) / (TOP_CODE - 1);
    }

    __device__ static bool exists(unsigned range) {
        return fromBf16(range) < 1 && fromBf16(range >> 16) < fromBf16(range);
    }

    __device__ void pack(const Sixteen& x, unsigned* words) const {
        // Two neighbours' linear midpoint lies step * ln(2) / 8 of a step above their logarithmic one.
        float top = TOP_CODE + 0.5f - step * 0.0866434f, perOctave = 1 / step;
        unsigned packed[PACK_WORDS] = {};
        for (int i = 0, bit = 0; i < Sixteen::CHANNELS; i++, bit += CODE_BITS) {
            unsigned code = min(__float2uint_rz(top + __log2f(fabsf(x[i]) / largest) * perOctave), TOP_CODE);
            packed[bit / 32] |= code << bit % 32;
            if (bit % 32 + CODE_BITS > 32) packed[bit / 32 + 1] |= code >> (32 - bit % 32);
            packed[PACK_WORDS - 1] |= __float_as_uint(x[i]) >> 31 << (SIGNS_BIT + i);
        }
        for (int i = 0; i < PACK_WORDS; i++) words[i] = packed[i];
    }

    __device__ Sixteen unpack(const unsigned* words) const {
        unsigned packed[PACK_WORDS + 1] = {words[0], words[1], words[2], words[3], words[4]};
        auto value = [&](int i) {
            int bit = i * CODE_BITS, code = __funnelshift_r(packed[bit / 32], packed[bit / 32 + 1], bit) & TOP_CODE;
            float magnitude = code == 0 ? 0 : largest * exp2f((code - TOP_CODE) * step);
            return packed[PACK_WORDS - 1] >> (SIGNS_BIT + i) & 1 ? -magnitude : magnitude;
        };
        Sixteen x;
        for (int i = 0; i < Sixteen::CHANNELS; i += 2) x.words[i / 2] = toBf16(value(i), value(i + 1));
        return x;
    }
};

__device__ inline int logFmtBlock(int hidden) { return hidden % 1024 == 0 ? 1024 : 512; }

// The words that so many channels take, in whole packs.
__device__ inline int logFmtWords(int channels, bool packed) {
    return packed ? channels / Sixteen::CHANNELS * PACK_WORDS : channels / 2;
}

// Encodes a BF16 row. A block is read twice, to measure it and to pack it; the second time it is in the cache.
__device__ inline void encodeLogFmt(const char* row, int hidden, char* message) {
    unsigned* header = reinterpret_cast<unsigned*>(message);
    unsigned* words = header + ceilDiv(hidden, GROUP);
    int block = logFmtBlock(hidden), own = lane() * Sixteen::CHANNELS;
    for (int start = 0; start < hidden; start += block) {
        unsigned ranges[2] = {};
        bool packed = true;
        for (int half = 0; half < 2; half++) {
            int first = start + half * Sixteen::WARP_CHANNELS + own;
            if (half * Sixteen::WARP_CHANNELS == block) break;
            Sixteen x(row, hidden, first);
            ranges[half] = toBf16(x.largestInGroup(), x.smallestInGroup());
            if (first % GROUP == 0 && first < hidden) header[first / GROUP] = ranges[half];
            packed &= __all_sync(EVERY_LANE, first >= hidden || LogGrid::exists(ranges[half]));
        }
#pragma unroll 1
        for (int first = start + own; first < min(start + block, hidden); first += Sixteen::WARP_CHANNELS) {
            Sixteen x(row, hidden, first);
            unsigned* to = words + logFmtWords(first - start, packed);
            if (packed) {
                LogGrid(first == start + own ? ranges[0] : ranges[1]).pack(x, to);
            } else {
                for (int i = 0; i < Sixteen::CHANNELS / 2; i++) {
                    if (first + 2 * i < hidden) to[i] = x.words[i];
                }
            }
        }
        words += logFmtWords(block, packed);
    }
}

// Decodes 512 channels from `start`, a multiple of 512, on: sixteen for each lane.
__device__ inline Sixteen decodeLogFmt(const char* message, int hidden, int start) {
    const unsigned* header = reinterpret_cast<const unsigned*>(message);
    int groups = ceilDiv(hidden, GROUP), block = logFmtBlock(hidden), blockGroups = block / GROUP;
    int blockStart = start & -block, ownGroup = blockStart / GROUP, first = start + lane() * Sixteen::CHANNELS;

    // Nothing says where a block starts: the header shows which of those before it were packed.
    const unsigned* words = header + groups;
    bool packed = false;
    for (int base = 0; base <= ownGroup; base += WARP) {
        unsigned unfit = __ballot_sync(EVERY_LANE, base + lane() < groups && !LogGrid::exists(header[base + lane()]));
        for (int group = base; group < base + WARP && group <= ownGroup; group += blockGroups) {
            packed = (unfit >> (group - base) & ((1 << blockGroups) - 1)) == 0;
            if (group < ownGroup) words += logFmtWords(block, packed);
        }
    }
    words += logFmtWords(first - blockStart, packed);
    if (packed && first < hidden) return LogGrid(header[first / GROUP]).unpack(words);
    Sixteen x;
    for (int i = 0; i < Sixteen::CHANNELS / 2; i++) x.words[i] = first + 2 * i < hidden ? words[i] : 0;
    return x;
}
