// C = A * B and its two smallest cells, in one launch. product.cuh describes the argument.
#include "product.cuh"

constexpr int TILE = 32;

// The host reads this: it launches one block for each tile of C, on a one-dimensional grid, with so many threads.
extern "C" {
__constant__ Tiling matmul_tiling = {/* rows */ TILE, /* cols */ TILE, /* threads */ TILE * TILE};
}

extern "C" __global__ void matmul(Product p) {
    // TODO: find this block's tile with tileCorner, and this thread's cells within it.
    // TODO: compute them, and hand each to p.finish.
    TwoSmallest search;
    search.publish(p.minima);
}
