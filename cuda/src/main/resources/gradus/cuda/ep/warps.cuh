// How the ep kernels share out their work. Each strides over numbered items, so any grid gives the same result, and a
// grid of n blocks keeps to n multiprocessors.
#pragma once
#include "ceil_div.cuh"

constexpr int WARP = 32, MOST_THREADS = 1024;
constexpr unsigned EVERY_LANE = 0xffffffff;

#define KERNEL extern "C" __global__ __launch_bounds__(MOST_THREADS) void

__device__ inline unsigned lane() { return threadIdx.x % WARP; }
__device__ inline unsigned thisThread() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline unsigned allThreads() { return gridDim.x * blockDim.x; }
__device__ inline unsigned thisWarp() { return blockIdx.x * (blockDim.x / WARP) + threadIdx.x / WARP; }
__device__ inline unsigned allWarps() { return gridDim.x * (blockDim.x / WARP); }

// How many of a word's bits lie below this one.
__device__ inline int bitsBelow(unsigned word, unsigned bit) { return __popc(word & ((1u << bit) - 1)); }

// The largest value in each run of LANES lanes. Like fmaxf, it passes over NaN.
template <int LANES>
__device__ inline float largestOf(float value) {
    for (int distance = LANES / 2; distance > 0; distance /= 2) {
        value = fmaxf(value, __shfl_xor_sync(EVERY_LANE, value, distance));
    }
    return value;
}

// A prefix sum across a warp: returns `total` plus the lower lanes' values, and adds every lane's to `total`.
__device__ inline int claim(int value, int& total) {
    int sum = value;
    for (int distance = 1; distance < WARP; distance *= 2) {
        int lower = __shfl_up_sync(EVERY_LANE, sum, distance);
        if (lane() >= distance) sum += lower;
    }
    int start = total + sum - value;
    total += __shfl_sync(EVERY_LANE, sum, WARP - 1);
    return start;
}

template <class T>
__device__ inline T* pointerOfLane(T* pointer, int source) {
    return reinterpret_cast<T*>(__shfl_sync(EVERY_LANE, reinterpret_cast<unsigned long long>(pointer), source));
}

// The widest access that a thread has. Rows start on multiples of 64 bytes and are padded to them, so it always fits.
constexpr int VECTOR_BYTES = 16;

__device__ inline uint4 loadVector(const char* address) { return __ldg(reinterpret_cast<const uint4*>(address)); }
__device__ inline void storeVector(char* address, uint4 vector) { *reinterpret_cast<uint4*>(address) = vector; }

// A warp's share of a row's bytes. All its loads are in flight before the first is needed.
class Span {
  public:
    static constexpr int VECTORS = 4, BYTES = VECTORS * WARP * VECTOR_BYTES;

    __device__ Span(const char* row, int number, int rowBytes)
        : first(number * BYTES + lane() * VECTOR_BYTES), end(rowBytes) {
        for (int i = 0; i < VECTORS; i++) {
            if (offset(i) < end) vectors[i] = loadVector(row + offset(i));
        }
    }

    // The stores are marked as first to leave the cache. On an H100 that took a dispatch from 1,051 us to 1,042.
    __device__ void storeIn(char* row) const {
        for (int i = 0; i < VECTORS; i++) {
            if (offset(i) < end) __stcs(reinterpret_cast<uint4*>(row + offset(i)), vectors[i]);
        }
    }

  private:
    int first, end;
    uint4 vectors[VECTORS];

    __device__ int offset(int i) const { return first + i * WARP * VECTOR_BYTES; }
};

__device__ inline unsigned long long nanoseconds() {
    unsigned long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}
