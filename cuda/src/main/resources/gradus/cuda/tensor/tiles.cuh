// The form in which the splitting pass leaves A and B for the tensor cores. docs/learn/tensor-cores.md has the method.
//
// A "line" is a row of A or a column of B: both run along k, so one layout serves both. A tile is 32 values of each
// of 128 lines, padded with zeros. Each line of it takes 128 bytes: 32 high halves, then their 32 low halves. Tiles
// are stored exactly as shared memory wants them, so fetching one is a plain copy, whatever the matrix's shape.
#pragma once
#include "ceil_div.cuh"
#include "product.cuh"

// SplitOperand.java allocates by these.
constexpr int TILE_LINES = 128;
constexpr int TILE_K = 32;
constexpr int LINE_BYTES = 128;
constexpr int TILE_BYTES = TILE_LINES * LINE_BYTES;

// A chunk is 16 bytes, or 8 halves. The low halves start at this chunk of a line.
constexpr int LOW_CHUNK = 4;

#define INFINITE __int_as_float(0x7f800000)
#define NOT_A_NUMBER __int_as_float(0x7fc00000)

// What the splitting pass learned about one line. epilogue.cuh combines a row's with a column's.
struct __align__(16) Line {
    float unit;     // The power of two by which the line was divided.
    float doubt;    // How large a cell's |A||B| must be to absorb what the line's tiny entries lost.
    float support;  // A row's plus a column's is a lower bound of their cell's |A||B|.
};

// The rows of A or the columns of B, split. The Java twin is SplitOperand.java.
struct Operand {
    char* tiles;
    Line* lines;
};

// The tiles that cover k. They come in pairs, since wgmma.cu takes two at a time.
__device__ inline unsigned tilesAlong(unsigned k) {
    return 2 * ceilDiv(k, 2 * TILE_K);
}

// The byte offset of tile number `step` along k, for the group of 128 lines with this number.
__device__ inline size_t tileOffset(unsigned group, unsigned step, unsigned k) {
    return (size_t(group) * tilesAlong(k) + step) * TILE_BYTES;
}

// Where a chunk lies in its tile. The XOR spreads the same chunk of 8 lines over all 32 banks of shared memory; it is
// the pattern that wgmma calls the 128-byte swizzle.
__device__ inline unsigned chunkOffset(unsigned line, unsigned chunk) {
    return line * LINE_BYTES + (chunk ^ line % 8) * 16;
}

__device__ inline unsigned sharedAddress(const void* pointer) {
    return unsigned(__cvta_generic_to_shared(pointer));
}

// A warp loads four 8 x 8 matrices of halves in the arrangement that tensor cores want. Each lane names one chunk.
__device__ inline void loadMatrices(unsigned (&to)[4], unsigned chunkAddress) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(chunkAddress)
                 : "memory");
}

// A warp's share of A for one instruction: 16 rows by 16 values of k, as high and low halves.
struct RowFragment {
    unsigned high[4], low[4];

    // `half` picks the tile's first or second 16 values of k.
    __device__ void load(unsigned tile, unsigned firstRow, unsigned half) {
        unsigned lane = threadIdx.x % 32;
        unsigned row = firstRow + lane % 16, chunk = 2 * half + lane / 16;
        loadMatrices(low, tile + chunkOffset(row, LOW_CHUNK + chunk));
        loadMatrices(high, tile + chunkOffset(row, chunk));
    }
};

// The place of tile number `index` in a grid of them. Tiles that run at the same time form a squarish patch, so they
// share rows of A and columns of B in the L2 cache: the order goes down a band of rows, across, and back in the next.
__device__ inline Corner bandOrder(unsigned index, unsigned rows, unsigned cols) {
    constexpr unsigned BAND = 12;  // H100, n = 8192: bands of 16 were 4% slower.
    unsigned band = index / (BAND * cols), within = index % (BAND * cols);
    unsigned height = min(BAND, rows - band * BAND), across = within / height;
    return {band * BAND + within % height, band % 2 ? cols - 1 - across : across};
}
