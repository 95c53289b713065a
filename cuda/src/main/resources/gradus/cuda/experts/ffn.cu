// The ffn experts, relu(x·up)·down in float32: the product of registers.cu, for every tile of the list.
#include "experts/product.cuh"

constexpr int TILE_ROWS = 64, TILE_COLS = 32, TILE_DEPTH = 16, CELLS = 4;
constexpr int THREADS = TILE_ROWS * TILE_COLS / (CELLS * CELLS);

extern "C" __constant__ GroupedTiling grouped_tiling = {TILE_ROWS, TILE_COLS, THREADS, 0};

// `load(row, first)` gives eight channels of an input, and `store(row, first, sums)` takes four of an output. Rows are
// padded to 64 bytes, so both may pass the last channel.
template <class Load, class Store>
__device__ void multiply(const GroupedProduct& p, Load load, Store store) {
    __shared__ __align__(16) float a[TILE_DEPTH][TILE_ROWS], b[TILE_DEPTH][TILE_COLS];
    int across = ceilDiv(p.cols, TILE_COLS);
    int ownRow = threadIdx.x / (TILE_COLS / CELLS) * CELLS, ownCol = threadIdx.x % (TILE_COLS / CELLS) * CELLS;
    int loadRow = threadIdx.x % TILE_ROWS, loadDepth = threadIdx.x / TILE_ROWS * Eight::CHANNELS;
    for (long long task = blockIdx.x; task < 1ll * *p.tileCount * across; task += gridDim.x) {
        RowTile tile = p.tiles[task / across];
        int firstCol = task % across * TILE_COLS;
        const float* matrix = reinterpret_cast<const float*>(p.weights) + 1ll * tile.expert * p.depth * p.cols;
        const char* input = loadRow < tile.rows ? p.inputs[tile.first + loadRow] : nullptr;
        float sums[CELLS][CELLS] = {};
        for (int base = 0; base < p.depth; base += TILE_DEPTH) {
            int left = input ? p.depth - base - loadDepth : 0;
            Eight x = left > 0 ? load(input, base + loadDepth) : Eight();
            for (int i = 0; i < Eight::CHANNELS; i++) a[loadDepth + i][loadRow] = i < left ? x.values[i] : 0;
            for (int i = threadIdx.x; i < TILE_DEPTH * TILE_COLS; i += THREADS) {
                int k = base + i / TILE_COLS, col = firstCol + i % TILE_COLS;
                b[i / TILE_COLS][i % TILE_COLS] = k < p.depth && col < p.cols ? matrix[k * p.cols + col] : 0;
            }
            __syncthreads();
#pragma unroll 4
            for (int k = 0; k < TILE_DEPTH; k++) {
                for (int i = 0; i < CELLS * CELLS; i++) {
                    sums[i / CELLS][i % CELLS] += a[k][ownRow + i / CELLS] * b[k][ownCol + i % CELLS];
                }
            }
            __syncthreads();
        }
        for (int i = 0; i < CELLS; i++) {
            int row = ownRow + i, col = firstCol + ownCol;
            if (row < tile.rows && col < p.cols) store(p.outputs[tile.first + row], col, sums[i]);
        }
    }
}

KERNEL first_layer(GroupedProduct p) {
    auto load = [](const char* row, int first) { return Eight(loadVector(row + 2 * first)); };
    multiply(p, load, [](char* row, int first, const float* sums) {
        for (int i = 0; i < CELLS; i++) reinterpret_cast<float*>(row)[first + i] = sums[i] < 0 ? 0 : sums[i];
    });
}

KERNEL second_layer(GroupedProduct p) {
    auto load = [](const char* row, int first) {
        Eight x;
        for (int i = 0; i < Eight::CHANNELS; i++) x.values[i] = reinterpret_cast<const float*>(row)[first + i];
        return x;
    };
    multiply(p, load, [](char* row, int first, const float* sums) {
        *reinterpret_cast<uint2*>(row + 2 * first) = {toBf16(sums[0], sums[1]), toBf16(sums[2], sums[3])};
    });
}
