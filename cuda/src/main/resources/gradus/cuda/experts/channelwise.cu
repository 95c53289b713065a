// The experts that treat each channel by itself, and so need no list of rows: `identity` and `scale`.
#include "experts/inboxes.cuh"

// Writes each row's result, from `output(x, expert)`: eight channels of one expert's output, in BF16.
template <class Output>
__device__ void sumOutputs(const Inboxes& in, Output output) {
    unsigned spans = ceilDiv(in.hidden, WARP * Eight::CHANNELS);
    for (unsigned i = thisWarp(); i < in.allRows() * spans; i += allWarps()) {
        unsigned row = i / spans, first = (i % spans * WARP + lane()) * Eight::CHANNELS;
        if (first >= in.hidden || !in.exists(row)) continue;
        uint4 x = loadAsBf16(in.received(row), in.format, in.hidden, first), y = {};
        Eight sum;
#pragma unroll 1
        for (int slot = 0; slot < in.slots; slot++) {
            Label label = in.label(row, slot);
            if (label.expert < 0) continue;
            y = output(x, label.expert);
            sum.add(label.weight, y);
        }
        storeVector(in.result(row) + 2 * first, in.weighted ? sum.rounded() : y);
    }
}

KERNEL identity_experts(Inboxes in) {
    sumOutputs(in, [](uint4 x, int) { return x; });
}

// `logicalExperts` says which of the model's experts each one here is a replica of.
KERNEL scale_experts(Inboxes in, const int* logicalExperts) {
    sumOutputs(in, [&](uint4 x, int expert) {
        Eight y(x);
        for (float& value : y.values) value *= logicalExperts[expert] + 1;
        return y.rounded();
    });
}
