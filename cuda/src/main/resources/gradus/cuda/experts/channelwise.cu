// The experts that treat each channel by itself, and so need no list of rows: `identity` and `scale`.
#include "experts/inboxes.cuh"

// Sums leave registers for only two vectors. Without sums, four take 12% less time than two on an H200.
template <class Output>
__device__ void writeResults(const Inboxes& in, Output output) {
    if (in.weighted) {
        sumOutputs<2>(in, output);
    } else {
        storeOutputs<4>(in, output);
    }
}

KERNEL identity_experts(Inboxes in) {
    writeResults(in, [](uint4 x, unsigned, int, int) { return x; });
}

// `logicalExperts` says which of the model's experts each one here is a replica of.
KERNEL scale_experts(Inboxes in, const int* logicalExperts) {
    writeResults(in, [&](uint4 x, unsigned, int expert, int) {
        Eight y(x);
        for (float& value : y.values) value *= logicalExperts[expert] + 1;
        return y.rounded();
    });
}
