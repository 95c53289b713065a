// The kernels of the cuda-copy yardstick, and the pause with which every timing starts.
#include "ep/warps.cuh"

// A thread for each vector. Blocks start in order, so the GPU sweeps through memory in one narrow band.
KERNEL copy_vectors(const uint4* from, uint4* to, long long vectors) {
    long long i = 1ll * blockIdx.x * blockDim.x + threadIdx.x;
    if (i < vectors) to[i] = from[i];
}

// The same, marked as data that will not be used again.
KERNEL copy_streaming(const uint4* from, uint4* to, long long vectors) {
    long long i = 1ll * blockIdx.x * blockDim.x + threadIdx.x;
    if (i < vectors) __stcs(to + i, __ldcs(from + i));
}

// Bits as restless as real tokens', and never zero: memory that holds zeros takes less power, and can run faster.
__device__ inline unsigned long long pattern(unsigned long long i) {
    i = (i + 1) * 0x9e3779b97f4a7c15;
    return (i ^ i >> 31) * 0xbf58476d1ce4e5b9;
}

KERNEL fill_pattern(unsigned long long* words, long long count) {
    for (long long i = thisThread(); i < count; i += allThreads()) words[i] = pattern(i);
}

KERNEL check_pattern(const unsigned long long* words, long long count, int* wrong) {
    for (long long i = thisThread(); i < count; i += allThreads()) {
        if (words[i] != pattern(i)) *wrong = 1;
    }
}

KERNEL pause_stream(long long nanos) {
    for (unsigned long long start = nanoseconds(); nanoseconds() - start < nanos;) {}
}
