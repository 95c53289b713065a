// What the three kernels of the swiglu experts' grouped product share. docs/learn/moe-layer.md has the method.
//
// The rows are listed by expert, and the list is cut into tiles of up to 128 rows of one expert. An expert's weights
// are cut into panels of 256 columns. A block multiplies one tile by one panel, 64 values of k at a step, in BF16 with
// float32 sums. A panel has two halves. In the first product they are the same 128 columns of `gate` and of `up`, so
// one thread ends up with both factors of an activation. In the second they are neighbours in `down`.
#pragma once
#include "experts/product.cuh"
#include "tensor/tiles.cuh"

constexpr int STEP_CHUNKS = LINE_BYTES / VECTOR_BYTES, PANEL_STEP_BYTES = 2 * TILE_BYTES;

// A warp finishes 16 rows by 32 columns of each half at a time. Tensor cores leave a lane with columns 2q and 2q + 1 of
// every eight, where q is lane % 4. SwigluTiles.java shuffles each 32 columns, so that those are really columns 8q to
// 8q + 7: one store of 16 bytes.
constexpr int PATCH_ROWS = 16, PATCH_COLS = 32, PATCH_SUMS = PATCH_ROWS * PATCH_COLS / WARP;

// Which of a lane's sums belongs to this one of its two rows and eight columns.
__device__ inline int sumOf(int row, int col) { return col / 2 * 4 + 2 * row + col % 2; }

// One tile times one panel.
struct Task {
    RowTile tile;
    unsigned panel;
};

// The weights are [expert][panel][step]: two tiles of tiles.cuh, with 64 BF16 values in a line. Rows are BF16.
struct SwigluProduct : GroupedProduct {
    bool gated;  // Whether the halves are gate and up.

    __device__ unsigned steps() const { return ceilDiv(2 * depth, LINE_BYTES); }
    __device__ unsigned panels() const { return ceilDiv(cols, gated ? TILE_LINES : 2 * TILE_LINES); }

    // Only the device knows how many there are. Tasks that run side by side share their rows and weights in L2.
    __device__ unsigned tasks() const { return *tileCount * panels(); }
    __device__ Task task(unsigned index) const { return {tiles[index / panels()], index % panels()}; }

    __device__ const char* weightsOf(const Task& task, unsigned step) const {
        return weights + ((size_t(task.tile.expert) * panels() + task.panel) * steps() + step) * PANEL_STEP_BYTES;
    }

    // How many of the 16 bytes at this offset of an input row are channels. The rest must count as zeros.
    __device__ int bytesAt(int offset) const { return max(0, min(VECTOR_BYTES, 2 * depth - offset)); }
};

// Starts copying 16 bytes into shared memory. Those beyond `bytes` become zeros.
__device__ inline void startChunkCopy(unsigned to, const char* from, int bytes = VECTOR_BYTES) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(bytes) : "memory");
}

// One thread's share of fetching a tile's rows. They are gathered from wherever dispatch left them, so no pass over
// memory has to bring them together first. Rows that the tile lacks are not fetched, and their sums are never stored.
template <int THREADS>
class RowGather {
  public:
    __device__ RowGather(const SwigluProduct& p, const RowTile& tile) {
        for (int i = 0; i < ROWS; i++) rows[i] = line(i) < tile.rows ? p.inputs[tile.first + line(i)] : nullptr;
    }

    __device__ void start(const SwigluProduct& p, unsigned step, unsigned to) const {
        unsigned chunk = threadIdx.x % STEP_CHUNKS, offset = step * LINE_BYTES + chunk * VECTOR_BYTES;
        for (int i = 0; i < ROWS; i++) {
            if (rows[i]) startChunkCopy(to + chunkOffset(line(i), chunk), rows[i] + offset, p.bytesAt(offset));
        }
    }

  private:
    static constexpr int ROWS = TILE_LINES * STEP_CHUNKS / THREADS;
    const char* rows[ROWS];

    __device__ static int line(int i) { return (i * THREADS + threadIdx.x % THREADS) / STEP_CHUNKS; }
};

__device__ inline float silu(float x) { return __fdividef(x, 1 + __expf(-x)); }

// The two rows of 16 whose sums a lane holds. Made before the sums, so that their addresses arrive meanwhile.
class RowPair {
  public:
    __device__ RowPair(const SwigluProduct& p, const RowTile& tile, int firstRow) {
        for (int i = 0, row = firstRow + lane() / 4; i < 2; i++, row += 8) {
            rows[i] = row < tile.rows ? p.outputs[tile.first + row] : nullptr;
        }
    }

    // Stores the sums of a patch that starts at this column of each half. The activation never goes through memory.
    __device__ void store(const SwigluProduct& p, unsigned panel, int firstCol, const float* left,
                          const float* right) const {
        for (int i = 0; i < 2; i++) {
            Eight x, y;
            for (int c = 0; c < Eight::CHANNELS; c++) {
                int sum = sumOf(i, c);
                x.values[c] = p.gated ? silu(left[sum]) * right[sum] : left[sum];
                y.values[c] = right[sum];
            }
            int col = panel * (p.gated ? TILE_LINES : 2 * TILE_LINES) + firstCol + lane() % 4 * Eight::CHANNELS;
            if (rows[i] && col < p.cols) storeVector(rows[i] + 2 * col, x.rounded());
            col += TILE_LINES;
            if (rows[i] && col < p.cols && !p.gated) storeVector(rows[i] + 2 * col, y.rounded());
        }
    }

  private:
    char* rows[2];
};
