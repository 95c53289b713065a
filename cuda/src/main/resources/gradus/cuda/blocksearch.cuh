// The last step of the search, for kernels whose warps all end at about the same time.
#pragma once
#include "search.cuh"

// Merges within the block first, or thousands of warps would queue for the two slots. Every thread must call it, once.
__device__ inline void publishFromBlock(TwoSmallest search, Key* minima) {
    __shared__ Key ofWarps[32][2];
    unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    search.mergeLanes();
    if (lane == 0) ofWarps[warp][0] = search.first, ofWarps[warp][1] = search.second;
    __syncthreads();
    if (warp > 0) return;
    TwoSmallest ofBlock;
    if (lane < blockDim.x / 32) ofBlock = {ofWarps[lane][0], ofWarps[lane][1]};
    ofBlock.publish(minima);
}
