// cuda's dispatch: read each token once, 16 bytes a lane, and store it straight into all of its rows.
//
// Removes: cuda-simple's narrow accesses, and its reading and casting a token once for each row.
// Next bottleneck: the memory itself or, on few multiprocessors, their links to it.
//
//   ./gradus bench ep --variants cuda-simple,cuda --ranks 8 --hidden 7168
#include "ep/layer.cuh"

// The lanes fetch the token's rows together, and then the warp stores its piece in one after the other.
template <class Piece>
__device__ void deliver(const Layer& layer, unsigned token, const Piece& piece) {
    for (int slot = lane(); slot - int(lane()) < layer.topK; slot += WARP) {
        char* row = slot < layer.topK ? layer.tripRows[token * layer.topK + slot] : nullptr;
        for (unsigned left = __ballot_sync(EVERY_LANE, row != nullptr); left != 0; left &= left - 1) {
            piece.storeIn(pointerOfLane(row, __ffs(left) - 1));
        }
    }
}

KERNEL dispatch_bf16(Layer layer) {
    unsigned spans = ceilDiv(layer.pitch, Span::BYTES);
    for (unsigned i = thisWarp(); i < layer.ownTokens() * spans; i += allWarps()) {
        unsigned token = i / spans;
        if (!layer.exists(token)) continue;
        deliver(layer, token, Span(layer.tokens + token * layer.pitch, i % spans, layer.pitch));
    }
}

// The cast happens in registers, between the load and the stores, so FP8 costs no pass of its own.
KERNEL dispatch_fp8(Layer layer) {
    unsigned spans = ceilDiv(layer.hidden, Sixteen::WARP_CHANNELS);
    for (unsigned i = thisWarp(); i < layer.ownTokens() * spans; i += allWarps()) {
        unsigned token = i / spans, first = (i % spans * WARP + lane()) * Sixteen::CHANNELS;
        if (!layer.exists(token)) continue;
        deliver(layer, token, Fp8Vector(layer.tokens + token * layer.pitch, layer.format, layer.hidden, first));
    }
}
