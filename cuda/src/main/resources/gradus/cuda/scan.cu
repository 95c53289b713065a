// The search as a pass of its own over a finished C, for the cuBLAS yardsticks, which have no epilogue to put it in.
// It must not handicap them: it reads C once, in quads, and builds keys only for cells that may be among the two.
#include "blocksearch.cuh"
#include "product.cuh"

constexpr int THREADS = 256;
constexpr int QUADS_IN_FLIGHT = 4;

extern "C" __global__ void __launch_bounds__(THREADS) scan(Product p) {
    unsigned cells = p.m * p.n, quads = cells / 4;
    unsigned thread = blockIdx.x * THREADS + threadIdx.x, threads = gridDim.x * THREADS;
    TwoSmallest search;
    auto offer = [&](float value, unsigned cell) { search.offer(value, p.firstIndex + cell); };  // C is whole rows.

    for (unsigned first = thread; first < quads; first += QUADS_IN_FLIGHT * threads) {
        float4 quad[QUADS_IN_FLIGHT];
#pragma unroll
        for (int i = 0; i < QUADS_IN_FLIGHT; i++) {
            quad[i] = reinterpret_cast<const float4*>(p.c)[min(first + i * threads, quads - 1)];
        }
#pragma unroll
        for (int i = 0; i < QUADS_IN_FLIGHT; i++) {
            unsigned at = first + i * threads;
            float4 q = quad[i];
            if (at >= quads || fminf(fminf(q.x, q.y), fminf(q.z, q.w)) > valueOf(search.second)) continue;
            offer(q.x, 4 * at), offer(q.y, 4 * at + 1), offer(q.z, 4 * at + 2), offer(q.w, 4 * at + 3);
        }
    }
    if (thread < cells % 4) offer(p.c[4 * quads + thread], 4 * quads + thread);
    publishFromBlock(search, p.minima);
}
