// Kernels with one fault each. A comment "FAULT name" marks the line that the report on the kernel must name.
// All run as 4 blocks of 64 threads, with n = 250 floats in each array.
#define KERNEL(name) extern "C" __global__ void name(const float* in, float* out, int n)

__device__ inline int id() { return blockIdx.x * blockDim.x + threadIdx.x; }

KERNEL(readsPastTheEnd) {
    float x = in[id()];  // FAULT readsPastTheEnd
    if (id() < n) out[id()] = __shfl_down_sync(__activemask(), x, 0);
    else if (x == 1.5f) out[0] = 0;
}

KERNEL(writesPastTheEnd) {
    if (id() <= n) out[id()] = 1;  // FAULT writesPastTheEnd
}

KERNEL(readsBeforeTheStart) {
    if (id() < n) out[id()] = in[id() - 1];  // FAULT readsBeforeTheStart
}

__device__ inline float cell(const float* row, int i) {
    return row[i];  // FAULT overrunsInAHelper
}

KERNEL(overrunsInAHelper) {
    if (id() < n) out[id()] = cell(in, 2 * id());
}

KERNEL(overrunsIntoTheNextSharedArray) {
    __shared__ float first[64], second[64];
    second[threadIdx.x] = 2;
    first[threadIdx.x + 1] = 1;  // FAULT overrunsIntoTheNextSharedArray
    __syncthreads();
    if (id() < n) out[id()] = first[n % 64] + second[63 - threadIdx.x];
}

KERNEL(forgetsDynamicSharedBytes) {
    extern __shared__ float dynamic[];
    dynamic[threadIdx.x] = 1;  // FAULT forgetsDynamicSharedBytes
    __syncthreads();
    if (id() < n) out[id()] = dynamic[0];
}

KERNEL(overrunsALocalArray) {
    float window[8];
    for (int i = 0; i < 8; i++) window[i] = in[i];
    if (id() < n) out[id()] = window[threadIdx.x % 9];  // FAULT overrunsALocalArray
}

KERNEL(followsANullPointer) {
    const float* row = threadIdx.x == 7 ? reinterpret_cast<const float*>(size_t(n - 250)) : in;
    if (id() < n) out[id()] = row[threadIdx.x];  // FAULT followsANullPointer
}

KERNEL(misalignsAVector) {
    if (id() >= 32) return;
    float4 quad = *reinterpret_cast<const float4*>(in + 6 * id());  // FAULT misalignsAVector
    out[id()] = quad.x + quad.y + quad.z + quad.w;
}

KERNEL(misalignsAPaddedRow) {
    __shared__ __align__(16) float tile[64 * 5];
    for (int i = 0; i < 5; i++) tile[threadIdx.x * 5 + i] = i;
    __syncthreads();
    double pair = *reinterpret_cast<double*>(tile + threadIdx.x * (n / 50));  // FAULT misalignsAPaddedRow
    if (id() < n) out[id()] = pair;
}

KERNEL(leavesTheEdgeOfATileUnwritten) {
    __shared__ float tile[64];
    if (id() < n) tile[threadIdx.x] = in[id()];
    __syncthreads();
    float sum = 0;
    for (int i = 0; i < 64; i++) sum += tile[i];  // FAULT leavesTheEdgeOfATileUnwritten
    if (id() < n) out[id()] = sum;
}

KERNEL(neverClearsItsBins) {
    __shared__ int bins[4];
    atomicAdd(&bins[threadIdx.x % 4], 1);  // FAULT neverClearsItsBins
    __syncthreads();
    if (threadIdx.x < 4) atomicAdd(&out[threadIdx.x], float(bins[threadIdx.x]));
}

KERNEL(readsBeforeAllHaveWritten) {
    __shared__ float tile[64];
    tile[threadIdx.x] = in[threadIdx.x];
    if (id() < n) out[id()] = tile[(threadIdx.x + 1) % 64];  // FAULT readsBeforeAllHaveWritten
}

KERNEL(overwritesBeforeAllHaveRead) {
    __shared__ float tile[64];
    float sum = 0;
#pragma unroll 1
    for (int start = 0; start + 64 <= n; start += 64) {
        tile[threadIdx.x] = 1;  // FAULT overwritesBeforeAllHaveRead
        __syncthreads();
        sum += tile[63 - threadIdx.x];
    }
    if (id() < n) out[id()] = sum;
}

KERNEL(readsBinsBeforeAllHaveCounted) {
    __shared__ int bins[4];
    if (threadIdx.x < 4) bins[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&bins[threadIdx.x % 4], 1);
    if (threadIdx.x < 4) atomicAdd(&out[threadIdx.x], float(bins[threadIdx.x]));  // FAULT readsBinsBeforeAllHaveCounted
}

KERNEL(countsWithoutAnAtomic) {
    __shared__ int count;
    if (threadIdx.x == 0) count = 0;
    __syncthreads();
    count++;  // FAULT countsWithoutAnAtomic
    __syncthreads();
    if (threadIdx.x == 0) out[blockIdx.x] = count;
}

KERNEL(trustsLockstep) {
    __shared__ volatile float sums[64];
    sums[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    if (threadIdx.x >= 32) return;
    for (int step = 32; step > 0; step /= 2) sums[threadIdx.x] += sums[threadIdx.x + step];  // FAULT trustsLockstep
    if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}

KERNEL(exchangesWithoutSyncwarp) {
    __shared__ float slots[64];
    slots[threadIdx.x] = in[threadIdx.x];
    if (id() < n) out[id()] = slots[threadIdx.x ^ 1];  // FAULT exchangesWithoutSyncwarp
}

KERNEL(returnsBeforeTheBarrier) {
    __shared__ float tile[64];
    if (id() >= n) return;
    tile[threadIdx.x] = in[id()];
    __syncthreads();  // FAULT returnsBeforeTheBarrier
    out[id()] = tile[0];
}

KERNEL(waitsInsideABranch) {
    __shared__ float sums[64];
    sums[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    for (int step = 32; step > 0; step /= 2) {
        if (threadIdx.x < step) {
            sums[threadIdx.x] += sums[threadIdx.x + step];
            __syncthreads();  // FAULT waitsInsideABranch
        }
    }
    __syncthreads();
    if (id() < n) out[id()] = sums[0];
}

KERNEL(shufflesWithLanesThatWaitElsewhere) {
    float x = in[threadIdx.x];
    if (threadIdx.x % 32 < 16) x += __shfl_down_sync(~0u, x, 1);  // FAULT shufflesWithLanesThatWaitElsewhere
    __syncthreads();
    if (id() < n) out[id()] = x;
}

KERNEL(shufflesFromLanesThatReturned) {
    if (id() >= n) return;
    float x = in[id()];
    for (int step = 16; step > 0; step /= 2) x += __shfl_down_sync(~0u, x, step);  // FAULT shufflesFromLanesThatReturned
    if (threadIdx.x % 32 == 0) out[id() / 32] = x;
}

KERNEL(forgetsItsBlock) {
    out[threadIdx.x] = in[threadIdx.x];  // FAULT forgetsItsBlock
}

KERNEL(sumsAcrossBlocksWithoutAnAtomic) {
    if (threadIdx.x == 0) out[0] += in[id()];  // FAULT sumsAcrossBlocksWithoutAnAtomic
}

KERNEL(clearsATotalThatOtherBlocksAddTo) {
    if (id() == 0) out[0] = 0;
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd(out, in[id()]);  // FAULT clearsATotalThatOtherBlocksAddTo
}

KERNEL(shiftsInPlace) {
    float next = id() + 1 < n ? out[id() + 1] : 0;  // FAULT shiftsInPlace
    __syncthreads();
    if (id() < n) out[id()] = next + 1;
}

KERNEL(scansInPlaceWithOneBarrier) {
    __shared__ float sums[64];
    sums[threadIdx.x] = in[threadIdx.x] + 1;
    for (int step = 1; step < blockDim.x; step *= 2) {
        __syncthreads();
        if (threadIdx.x >= step) sums[threadIdx.x] += sums[threadIdx.x - step];  // FAULT scansInPlaceWithOneBarrier
    }
    if (id() < n) out[id()] = sums[threadIdx.x];
}

KERNEL(waitsInsideAGridStrideLoop) {
    __shared__ float tile[64];
    for (int i = id(); i < n; i += gridDim.x * blockDim.x) {
        tile[threadIdx.x] = in[i];
        __syncthreads();  // FAULT waitsInsideAGridStrideLoop
        out[i] = tile[0];
    }
}

KERNEL(countsDownWithoutASign) {
    float sum = 0;
    for (unsigned i = 9; i >= 0; i--) sum += in[i % 10];  // FAULT countsDownWithoutASign
    if (id() < n) out[id()] = sum;
}

KERNEL(neverWaitsForItsCopy) {
    __shared__ float tile[64];
    unsigned to = __cvta_generic_to_shared(&tile[threadIdx.x]);
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4; cp.async.commit_group;" ::"r"(to), "l"(in + threadIdx.x) : "memory");
    __syncthreads();
    if (id() < n) out[id()] = tile[63 - threadIdx.x];  // FAULT neverWaitsForItsCopy
}

KERNEL(stepsOverItsEnd) {
    for (unsigned i = 2 * threadIdx.x; i != 2 * n + 1; i += n - 248) {  // FAULT stepsOverItsEnd
#pragma unroll 1
        for (int j = 0; j < n; j++) atomicAdd(out, in[j]);
    }
}

KERNEL(waitsForAFlagThatNobodyRaises) {
    while (*static_cast<volatile float*>(out) != 42) {}  // FAULT waitsForAFlagThatNobodyRaises
}

KERNEL(failsAnAssertion) {
    assert(id() < n);  // FAULT failsAnAssertion
}

KERNEL(needsATexture) {
    float x;
    asm volatile("tex.1d.v4.f32.s32 {%0, _, _, _}, [%1, {%2}];" : "=f"(x) : "l"(in), "r"(n));  // FAULT needsATexture
    if (id() < n) out[id()] = x;
}
