// The swiglu experts on a GPU whose tensor cores have no BF16: the same sums, by the FP32 cores. Read this one first.
//
// Removes: a launch for each expert, for which the host would have to wait for the counts.
// Next bottleneck: every value is fetched from the cache and widened again for each few multiply-adds.
//
//   ./gradus bench ep --variants cuda --expert swiglu --hidden 2048 --inner 768 --without native-casts
#include "experts/swiglu.cuh"

constexpr int WARPS_ACROSS = TILE_LINES / PATCH_COLS, THREADS = 4 * WARPS_ACROSS * WARP;

extern "C" __constant__ GroupedTiling grouped_tiling = {TILE_LINES, TILE_LINES, THREADS, 0};

// Eight channels of a row of the tile, from this byte on. Zeros beyond the tile's last row, and the row's last channel.
__device__ inline Eight inputAt(const SwigluProduct& p, const RowTile& tile, int row, int offset) {
    int channels = row < tile.rows ? p.bytesAt(offset) / 2 : 0;
    Eight x(channels > 0 ? loadVector(p.inputs[tile.first + row] + offset) : uint4{});
    for (int k = 0; k < Eight::CHANNELS; k++) x.values[k] = k < channels ? x.values[k] : 0;
    return x;
}

// A lane makes the sums that tensor cores would leave it with: 2 rows by 8 columns of each half.
__device__ inline void multiplyPatch(const SwigluProduct& p, const Task& task, int firstRow, int firstCol) {
    float sums[2][PATCH_SUMS] = {};
    for (int chunk = 0; chunk * Eight::CHANNELS < p.depth; chunk++) {
        int row = firstRow + lane() / 4, offset = chunk * VECTOR_BYTES;
        Eight x[] = {inputAt(p, task.tile, row, offset), inputAt(p, task.tile, row + 8, offset)};
        const char* weights = p.weightsOf(task, chunk / STEP_CHUNKS);
#pragma unroll
        for (int j = 0; j < 2 * Eight::CHANNELS; j++) {
            int half = j / Eight::CHANNELS, c = j % Eight::CHANNELS;
            unsigned line = half * TILE_LINES + firstCol + c / 2 * 8 + lane() % 4 * 2 + c % 2;
            Eight w(loadVector(weights + chunkOffset(line, chunk % STEP_CHUNKS)));
            for (int k = 0; k < Eight::CHANNELS; k++) {
                for (int i = 0; i < 2; i++) sums[half][sumOf(i, c)] += x[i].values[k] * w.values[k];
            }
        }
    }
    RowPair(p, task.tile, firstRow).store(p, task.panel, firstCol, sums[0], sums[1]);
}

__device__ __forceinline__ void multiply(const SwigluProduct& p) {
    int warp = threadIdx.x / WARP, firstCol = warp % WARPS_ACROSS * PATCH_COLS;
    for (unsigned index = blockIdx.x; index < p.tasks(); index += gridDim.x) {
        Task task = p.task(index);
        for (int patch = warp; patch / WARPS_ACROSS * PATCH_ROWS < task.tile.rows; patch += THREADS / WARP) {
            multiplyPatch(p, task, patch / WARPS_ACROSS * PATCH_ROWS, firstCol);
        }
    }
}

extern "C" __global__ void __launch_bounds__(THREADS, 1) first_layer(GroupedProduct p) { multiply({p, true}); }
extern "C" __global__ void __launch_bounds__(THREADS, 1) second_layer(GroupedProduct p) { multiply({p, false}); }
