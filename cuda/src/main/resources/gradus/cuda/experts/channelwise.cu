// The experts that treat each channel by itself, and so need no list of rows: `identity` and `scale`.
#include "experts/inboxes.cuh"

constexpr int VECTORS = 2;  // With more, decoding FP8 would run out of registers.

KERNEL identity_experts(Inboxes in) {
    sumOutputs<VECTORS>(in, [](uint4 x, unsigned, int, int) { return x; });
}

// `logicalExperts` says which of the model's experts each one here is a replica of.
KERNEL scale_experts(Inboxes in, const int* logicalExperts) {
    sumOutputs<VECTORS>(in, [&](uint4 x, unsigned, int expert, int) {
        Eight y(x);
        for (float& value : y.values) value *= logicalExperts[expert] + 1;
        return y.rounded();
    });
}
