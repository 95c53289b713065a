// Ends a product: moves the search's two keys to pinned host memory, and empties the slots for the next product.
// This launch replaces a fill before the product and a copy after it, each of which takes longer.
#include "search.cuh"

extern "C" __global__ void deliver(Key* minima, Key* onHost) {
    onHost[threadIdx.x] = minima[threadIdx.x];
    minima[threadIdx.x] = NO_KEY;
}
