// The swiglu experts on Hopper: cuda-tensor's pipeline, on a list of tiles whose length only the device knows.
// Compute capability 9.0 only.
//
// Removes: the warps' chores, as cuda-tensor did for cuda-mma. Four producer warps keep a ring full: the copy engine
// brings the weights, and the threads gather the rows. Two groups of four consumer warps take 64 rows each, and start
// wgmma instructions that read both operands from shared memory. A block stays for many tasks.
// Next bottleneck: with few tokens, reading each weight once. With many, the tensor cores and the chip's power limit.
//
//   ./gradus bench ep --variants cuda --expert swiglu --ranks 8 --hidden 2048 --inner 768 --experts 128 --tokens 512
#include "experts/swiglu.cuh"
#include "tensor/hopper.cuh"

constexpr int GROUP_THREADS = 4 * WARP, GROUP_ROWS = 64;
constexpr int CONSUMERS = TILE_LINES / GROUP_ROWS * GROUP_THREADS, THREADS = CONSUMERS + GROUP_THREADS;

// A slot holds one step: a panel's weights, and then a tile's rows. Four are all that fit in 227 KB.
using StepRing = Ring<4, PANEL_STEP_BYTES + TILE_BYTES>;

extern "C" __constant__ GroupedTiling grouped_tiling = {TILE_LINES, TILE_LINES, THREADS, StepRing::BYTES};

// Four warps start multiplying 64 x 16 by 16 x 256 BF16 values. The product is added to the sums, or replaces them.
__device__ inline void startProduct(float (&left)[64], float (&right)[64], Descriptor a, Descriptor b, bool add) {
    asm volatile("{ .reg .pred add; setp.ne.b32 add, %130, 0; wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16 {"
                 "  %0,   %1,   %2,   %3,   %4,   %5,   %6,   %7,   %8,   %9,  %10,  %11,  %12,  %13,  %14,  %15,"
                 " %16,  %17,  %18,  %19,  %20,  %21,  %22,  %23,  %24,  %25,  %26,  %27,  %28,  %29,  %30,  %31,"
                 " %32,  %33,  %34,  %35,  %36,  %37,  %38,  %39,  %40,  %41,  %42,  %43,  %44,  %45,  %46,  %47,"
                 " %48,  %49,  %50,  %51,  %52,  %53,  %54,  %55,  %56,  %57,  %58,  %59,  %60,  %61,  %62,  %63,"
                 " %64,  %65,  %66,  %67,  %68,  %69,  %70,  %71,  %72,  %73,  %74,  %75,  %76,  %77,  %78,  %79,"
                 " %80,  %81,  %82,  %83,  %84,  %85,  %86,  %87,  %88,  %89,  %90,  %91,  %92,  %93,  %94,  %95,"
                 " %96,  %97,  %98,  %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111,"
                 "%112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127"
                 "}, %128, %129, add, 1, 1, 0, 0; }"
                 : SIXTY_FOUR(left), SIXTY_FOUR(right)
                 : "l"(a), "l"(b), "r"(int(add)));
}

__device__ inline void produce(const SwigluProduct& p, StepRing& ring, const Task& task) {
    RowGather<GROUP_THREADS> rows(p, task.tile);
#pragma unroll 1
    for (unsigned step = 0; step < p.steps(); step++) {
        int slot = ring.reserve();
        if (threadIdx.x == CONSUMERS) ring.copy(slot, p.weightsOf(task, step), PANEL_STEP_BYTES);
        rows.start(p, step, ring.address(slot) + PANEL_STEP_BYTES);
        ring.fullAfterOwnCopies(slot);
    }
}

__device__ inline void consume(const SwigluProduct& p, StepRing& ring, const Task& task, unsigned warp) {
    int firstRow = warp / 4 * GROUP_ROWS;
    if (firstRow >= __shfl_sync(EVERY_LANE, task.tile.rows, 0)) {  // A short tile is the first group's alone.
        for (unsigned step = 0; step < p.steps(); step++) ring.releaseLane(ring.take());
        return;
    }
    RowPair out(p, task.tile, warp * PATCH_ROWS);
    float left[64], right[64];
#pragma unroll 1
    for (unsigned step = 0; step < p.steps(); step++) {
        int slot = ring.take();
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");  // Shows wgmma the rows that threads copied.
        Descriptor weights = describe(ring.address(slot));
        Descriptor rows = describe(ring.address(slot) + PANEL_STEP_BYTES + firstRow * LINE_BYTES);
        beginProducts();
#pragma unroll
        for (int chunk = 0; chunk < STEP_CHUNKS; chunk += 2) {
            startProduct(left, right, rows + chunk, weights + chunk, step > 0 || chunk > 0);
        }
        commitProducts();
        // The other group keeps the tensor cores busy meanwhile. H200: leaving a step in flight gained nothing.
        awaitProducts(left);
        awaitProducts(right);
        ring.releaseWarp(slot);
    }
#pragma unroll
    for (int i = 0; i < TILE_LINES / PATCH_COLS; i++) {
        out.store(p, task.panel, i * PATCH_COLS, left + i * PATCH_SUMS, right + i * PATCH_SUMS);
    }
}

__device__ __forceinline__ void multiply(const SwigluProduct& p) {
    extern __shared__ __align__(1024) char memory[];  // The swizzle repeats every 1,024 bytes of address.
    StepRing ring(memory, CONSUMERS, GROUP_THREADS + 1);
    unsigned warp = __shfl_sync(EVERY_LANE, threadIdx.x / WARP, 0);  // The shuffle tells the compiler that lanes agree.
    unsigned tasks = __shfl_sync(EVERY_LANE, p.tasks(), 0);
    if (warp >= CONSUMERS / WARP) {
        for (unsigned i = blockIdx.x; i < tasks; i += gridDim.x) produce(p, ring, p.task(i));
        asm volatile("cp.async.wait_all;" ::: "memory");
    } else {
        for (unsigned i = blockIdx.x; i < tasks; i += gridDim.x) consume(p, ring, p.task(i), warp);
    }
}

extern "C" __global__ void __launch_bounds__(THREADS, 1) first_layer(GroupedProduct p) { multiply({p, true}); }
extern "C" __global__ void __launch_bounds__(THREADS, 1) second_layer(GroupedProduct p) { multiply({p, false}); }
