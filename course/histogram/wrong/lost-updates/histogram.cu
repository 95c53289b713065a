// Loses: Right counts
// The threads of a block increment their shared bins without an atomic.

// Each block counts its values in shared memory, and then adds each of its bins to the global counts once.
constexpr int BINS = 256;
constexpr int THREADS = 256;
constexpr int VALUES_PER_BLOCK = 8192;  // Enough to pay for clearing and merging the bins.

extern "C" __constant__ int histogram_launch[] = {THREADS, VALUES_PER_BLOCK};

extern "C" __global__ void histogram(int n, const int* values, int* counts) {
    __shared__ int own[BINS];
    for (int bin = threadIdx.x; bin < BINS; bin += THREADS) own[bin] = 0;
    __syncthreads();  // Nobody counts until every bin is clear.

    // In each round, neighbouring threads read neighbouring values.
    int first = blockIdx.x * VALUES_PER_BLOCK;
    int end = min(n, first + VALUES_PER_BLOCK);
    for (int i = first + threadIdx.x; i < end; i += THREADS) own[values[i]]++;
    __syncthreads();  // Nobody merges until everybody has counted.

    for (int bin = threadIdx.x; bin < BINS; bin += THREADS) {
        if (own[bin] > 0) atomicAdd(&counts[bin], own[bin]);
    }
}
