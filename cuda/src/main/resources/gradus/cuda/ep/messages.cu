// mpi-gpu's kernels: rows into messages and out of them. MpiGpuEp.java launches them. Either side of each may be pinned
// host memory, so packing a message and bringing it off the GPU are one pass.
#include "ep/logfmt.cuh"

// As gradus.core.ep.Rows.
struct Rows {
    char* memory;
    long long pitch;
    int count, hidden, format;

    __device__ char* operator[](int row) const { return memory + row * pitch; }
};

// Row i of `to` becomes row rows[i] of `from`.
KERNEL gather_rows(Rows from, const int* rows, Rows to) {
    unsigned spans = ceilDiv(to.pitch, Span::BYTES);
    for (unsigned i = thisWarp(); i < to.count * spans; i += allWarps()) {
        Span(from[rows[i / spans]], i % spans, to.pitch).storeIn(to[i / spans]);
    }
}

KERNEL cast_rows(Rows from, Rows to) {
    unsigned spans = ceilDiv(to.hidden, Sixteen::WARP_CHANNELS);
    for (unsigned i = thisWarp(); i < to.count * spans; i += allWarps()) {
        unsigned row = i / spans, first = (i % spans * WARP + lane()) * Sixteen::CHANNELS;
        Fp8Vector(from[row], to.format, to.hidden, first).storeIn(to[row]);
    }
}

// Row i of `to` becomes the sum of the trips from first[i] up to first[i + 1].
KERNEL sum_rows(Rows from, const int* first, const int* rows, const float* weights, Rows to) {
    unsigned spans = ceilDiv(to.pitch, WARP * VECTOR_BYTES);
    for (unsigned i = thisWarp(); i < to.count * spans; i += allWarps()) {
        unsigned row = i / spans, offset = (i % spans * WARP + lane()) * VECTOR_BYTES;
        if (offset >= to.pitch) continue;
        Eight sum;
        for (int trip = first[row], end = first[row + 1]; trip < end; trip++) {
            sum.add(weights[trip], loadVector(from[rows[trip]] + offset));
        }
        storeVector(to[row] + offset, sum.rounded());
    }
}

// A LogFMT message's length, rounded up to whole words, from its header.
__device__ int messageBytes(const unsigned* header, int hidden) {
    int words = ceilDiv(hidden, GROUP);
    for (int start = 0; start < hidden; start += logFmtBlock(hidden)) {
        int channels = min(logFmtBlock(hidden), hidden - start);
        bool packed = true;
        for (int i = start; i < start + channels; i += GROUP) packed &= LogGrid::exists(header[i / GROUP]);
        words += packed ? ceilDiv(channels, Sixteen::CHANNELS) * PACK_WORDS : ceilDiv(channels, 2);
    }
    return 4 * words;
}

// A warp for each row encodes it into a slot that would hold the longest message.
KERNEL encode_rows(Rows from, char* slots, long long slotBytes, int* lengths) {
    for (unsigned row = thisWarp(); row < from.count; row += allWarps()) {
        char* slot = slots + row * slotBytes;
        encodeLogFmt(from[row], from.hidden, slot);
        __syncwarp();
        if (lane() == 0) lengths[row] = messageBytes(reinterpret_cast<unsigned*>(slot), from.hidden);
    }
}

// Closes the gaps between those slots.
KERNEL pack_messages(const char* slots, long long slotBytes, char* messages, const long long* starts, int count) {
    for (unsigned row = thisWarp(); row < count; row += allWarps()) {
        const unsigned* from = reinterpret_cast<const unsigned*>(slots + row * slotBytes);
        unsigned* to = reinterpret_cast<unsigned*>(messages + starts[row]);
        for (int word = lane(); 4 * word < starts[row + 1] - starts[row]; word += WARP) to[word] = from[word];
    }
}

KERNEL decode_rows(const char* messages, const long long* starts, Rows to) {
    unsigned spans = ceilDiv(to.hidden, Sixteen::WARP_CHANNELS);
    for (unsigned i = thisWarp(); i < to.count * spans; i += allWarps()) {
        unsigned row = i / spans, start = i % spans * Sixteen::WARP_CHANNELS;
        Sixteen y = decodeLogFmt(messages + starts[row], to.hidden, start);
        unsigned first = start + lane() * Sixteen::CHANNELS;
        if (first >= to.hidden) continue;
        storeVector(to[row] + 2 * first, y.vector(0));
        storeVector(to[row] + 2 * first + VECTOR_BYTES, y.vector(1));
    }
}
