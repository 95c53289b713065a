// Loses: Coalescing
// Each thread reads a run of its own, as it would on a CPU.

// Each block counts its values in shared memory, and then adds each of its bins to the global counts once.
constexpr int BINS = 256;
constexpr int THREADS = 256;
constexpr int VALUES_PER_BLOCK = 8192;  // Enough to pay for clearing and merging the bins.

extern "C" __constant__ int histogram_launch[] = {THREADS, VALUES_PER_BLOCK};

extern "C" __global__ void histogram(int n, const int* values, int* counts) {
    __shared__ int own[BINS];
    for (int bin = threadIdx.x; bin < BINS; bin += THREADS) own[bin] = 0;
    __syncthreads();  // Nobody counts until every bin is clear.

    int first = blockIdx.x * VALUES_PER_BLOCK + threadIdx.x * (VALUES_PER_BLOCK / THREADS);
    int end = min(n, first + VALUES_PER_BLOCK / THREADS);
    for (int i = first; i < end; i++) atomicAdd(&own[values[i]], 1);
    __syncthreads();  // Nobody merges until everybody has counted.

    for (int bin = threadIdx.x; bin < BINS; bin += THREADS) {
        if (own[bin] > 0) atomicAdd(&counts[bin], own[bin]);
    }
}
