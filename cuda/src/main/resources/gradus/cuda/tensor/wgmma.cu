// cuda-tensor: the three products of cuda-mma, with every unit of a Hopper multiprocessor working at once.
//
// Removes: the warps' chores. One thread tells the copy engine what to fetch. Two groups of four warps start wgmma
// instructions, which read B from shared memory by themselves, and while one group adds up its results the other
// keeps the tensor cores busy. A block stays for many patches of C, so fetching for the next overlaps storing the last.
//
// Next bottleneck: power. The tensor cores work nine cycles in ten, and the chip lowers its clock to stay in its limit.
//
// ./gradus bench matmul --variants cublas,cuda-mma,cuda-tensor --sizes 8192
//
// Compute capability 9.0 only.
#include "tensor/epilogue.cuh"
#include "tensor/hopper.cuh"

// A slot holds two consecutive tiles of one operand. Seven are all that fits in 227 KB.
using TileRing = Ring<7, 2 * TILE_BYTES>;

constexpr int CONSUMER_WARPS = TILE_LINES / 16;
constexpr int THREADS = (CONSUMER_WARPS + 4) * 32;  // Registers change hands only between whole groups of four warps.

// The instructions that one slot feeds, for each of the three products. Their sum is then added outside the tensor
// cores. H100: never doing so was no faster at n = 8192, and had 120 times the error.
constexpr int DEPTH = 2 * TILE_K / 16;

// The host starts a block for each tile, but no more than one for each multiprocessor.
extern "C" __constant__ Tiling wgmma_tiling = {TILE_LINES, TILE_LINES, THREADS, TileRing::BYTES};

// One tile of C or, if wide, that tile and its right neighbour, which share the rows of A.
struct Patch {
    Corner tile;
    bool wide;
};

// Wide patches move a quarter fewer bytes for their work, so they come first. An odd last column of tiles follows
// them. So does a last round that would leave most blocks idle, cut into single tiles that end in half the time.
// H100: single tiles throughout were 4% slower at n = 8192. Clusters of two blocks that share B gained nothing.
struct Schedule {
    unsigned rows, cols, widePatches, patches;

    __device__ Schedule(const Product& p) : rows(ceilDiv(p.m, TILE_LINES)), cols(ceilDiv(p.n, TILE_LINES)) {
        unsigned pairs = rows * (cols / 2), lastRound = pairs % gridDim.x;
        widePatches = 2 * lastRound + cols % 2 * rows <= gridDim.x ? pairs - lastRound : pairs;
        patches = rows * cols - widePatches;
    }

    __device__ Patch operator[](unsigned index) const {
        unsigned singles = index - min(index, widePatches), pair = index - singles + singles / 2;
        if (pair >= rows * (cols / 2)) return {{index + rows - patches, cols - 1}, false};
        Corner place = bandOrder(pair, rows, cols / 2);
        return {{place.row, 2 * place.col + singles % 2}, index < widePatches};
    }
};

// Starts the three products of 64 rows and 128 columns over one slot's 64 values of k: the small ones first, from zero.
__device__ inline void startSplitProducts(float (&part)[64], const RowFragment (&a)[DEPTH], unsigned bTiles) {
    auto bHigh = [&](int d) { return describe(bTiles) + d / 2 * (TILE_BYTES / 16) + d % 2 * 2; };
    beginProducts();
#pragma unroll
    for (int d = 0; d < DEPTH; d++) {
        startProduct(part, a[d].low, bHigh(d), d > 0);
        startProduct(part, a[d].high, bHigh(d) + LOW_CHUNK, true);
    }
#pragma unroll
    for (int d = 0; d < DEPTH; d++) startProduct(part, a[d].high, bHigh(d), true);
    commitProducts();
}

// Adds one step along k to a warp's strips. A goes through registers, since each fragment serves up to four products.
__device__ inline void consumeStep(TileRing& ring, Strip<TILE_LINES> (&strips)[2], unsigned warpRow, bool wide) {
    int aSlot = ring.take();
    RowFragment a[DEPTH];
#pragma unroll
    for (int d = 0; d < DEPTH; d++) a[d].load(ring.address(aSlot) + d / 2 * TILE_BYTES, warpRow, d % 2);
#pragma unroll
    for (int side = 0; side < 2; side++) {
        if (side == 1 && !wide) break;
        float part[64];
        int bSlot = ring.take();
        startSplitProducts(part, a, ring.address(bSlot));
        if (side == 0) ring.releaseLane(aSlot);
        awaitProducts(part);
        ring.releaseWarp(bSlot);
#pragma unroll
        for (int i = 0; i < 64; i++) strips[side].cells[i] += part[i];
    }
}

extern "C" __global__ void __launch_bounds__(THREADS, 1) wgmma(Product p, Operand a, Operand b, Failures failures) {
    extern __shared__ __align__(1024) char memory[];  // The swizzle repeats every 1,024 bytes of address.
    TileRing ring(memory, CONSUMER_WARPS * 32);
    Schedule schedule(p);
    unsigned steps = tilesAlong(p.k);
    unsigned warp = __shfl_sync(ALL_LANES, threadIdx.x / 32, 0);  // The shuffle tells the compiler that lanes agree.

    if (warp >= CONSUMER_WARPS) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 24;");
        if (threadIdx.x != CONSUMER_WARPS * 32) return;
        for (unsigned index = blockIdx.x; index < schedule.patches; index += gridDim.x) {
            Patch patch = schedule[index];
#pragma unroll 1
            for (unsigned step = 0; step < steps; step += 2) {
                ring.put(a.tiles + tileOffset(patch.tile.row, step, p.k));
                ring.put(b.tiles + tileOffset(patch.tile.col, step, p.k));
                if (patch.wide) ring.put(b.tiles + tileOffset(patch.tile.col + 1, step, p.k));
            }
        }
    } else {
        // With the producers' registers there is room for 128 sums, 64 partial sums and 32 words of A.
        asm volatile("setmaxnreg.inc.sync.aligned.u32 240;");
        for (unsigned index = blockIdx.x; index < schedule.patches; index += gridDim.x) {
            Patch patch = schedule[index];
            Strip<TILE_LINES> strips[2] = {};
            auto corner = [&](int side) {
                return Corner{patch.tile.row * TILE_LINES + 16 * warp, (patch.tile.col + side) * TILE_LINES};
            };
#pragma unroll 1
            for (Run run(steps / 2, MOST_TERMS); run.steps > 0; run.advance()) {
#pragma unroll 1
                for (unsigned left = run.steps; left > 0; left--) consumeStep(ring, strips, 16 * warp, patch.wide);
                if (run.isOnly()) break;
                strips[0].endRun(p, corner(0), run);
                if (patch.wide) strips[1].endRun(p, corner(1), run);
            }
            strips[0].finish(p, corner(0), a.lines, b.lines, failures);
            if (patch.wide) strips[1].finish(p, corner(1), a.lines, b.lines, failures);
        }
    }
}
