// cuda-splitk: when C has too few tiles to fill the GPU, k is divided too. Several blocks each sum one part of k for
// the same tile, and a second kernel adds their partial sums.
//
// Removes: idle multiprocessors. A 128x128 C is a single tile of the rung below, however long k is. Tiles that are
// mostly beyond the edge of C go too: see narrow.cuh.
//
// The blocks could add their sums to C with atomicAdd, and need no second kernel. But float addition is not
// associative, so C would change from run to run with the order in which the blocks end.
//
// Next bottleneck: memory, if C is narrow: each value of the larger operand is used only a few times. Otherwise the
// FP32 cores, as before.
//
// ./gradus bench matmul --variants cuda,cuda-splitk,cublas --sizes 128x128x262144,8192x1x8192
#define PIPELINE_ONLY
#include "ceil_div.cuh"
#include "narrow.cuh"
#include "pipelined.cu"

// SplitKPlan.java chooses the tile and the parts. This file is compiled for each tile when that is first needed.
#ifndef TILE
#define TILE Narrow<16, 16, 128, 4, 4, 256, 4, 1>
#define BLOCKS 2
#endif
using Tile = TILE;

extern "C" __constant__ Tiling multiply_parts_tiling = Tile::TILING;

// One block for each tile and part. Each part has a whole m x n matrix of partial sums, unless it is the only one.
extern "C" __global__ void __launch_bounds__(Tile::TILING.threads, BLOCKS)
multiply_parts(Product p, unsigned partDepth, float* partials) {
    constexpr unsigned BM = Tile::TILING.rows, BN = Tile::TILING.cols;
    unsigned across = ceilDiv(p.n, BN), tiles = ceilDiv(p.m, BM) * across;
    unsigned tile = blockIdx.x % tiles, part = blockIdx.x / tiles, firstK = part * partDepth;
    bool onlyPart = partDepth >= p.k;
    if (!onlyPart) p.c = partials + size_t(part) * p.m * p.n;
    Tile::multiply(p, {tile / across * BM, tile % across * BN}, firstK, min(partDepth, p.k - firstK), onlyPart);
}

constexpr int ADDERS = 256;

// Adds the partial sums of each cell, always in the same order, and searches the cells. With many parts and few cells,
// `sharers` threads take one cell. They add in double, since there may be thousands of parts.
extern "C" __global__ void __launch_bounds__(ADDERS)
add_parts(Product p, const float* partials, unsigned parts, unsigned sharers) {
    __shared__ double sums[ADDERS];
    unsigned cells = p.m * p.n, cellsInBlock = ADDERS / sharers;
    unsigned cell = blockIdx.x * cellsInBlock + threadIdx.x % cellsInBlock, sharer = threadIdx.x / cellsInBlock;
    double sum = 0;
    if (cell < cells) {
#pragma unroll 8
        for (unsigned part = sharer; part < parts; part += sharers) sum += partials[size_t(part) * cells + cell];
    }
    sums[threadIdx.x] = sum;
    __syncthreads();

    TwoSmallest search;
    if (sharer == 0) {
        for (unsigned other = 1; other < sharers; other++) sum += sums[threadIdx.x + other * cellsInBlock];
        p.finish(cell / p.n, cell % p.n, sum, search);
    }
    publishFromBlock(search, p.minima);
}
