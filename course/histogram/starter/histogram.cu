constexpr int BINS = 256;
constexpr int THREADS = 256;
constexpr int VALUES_PER_BLOCK = 256;

// The grader launches one block of THREADS threads for every VALUES_PER_BLOCK values, and one more for any rest.
extern "C" __constant__ int histogram_launch[] = {THREADS, VALUES_PER_BLOCK};

// Adds to counts[v] the number of values that equal v. Every value is from 0 to BINS - 1.
extern "C" __global__ void histogram(int n, const int* values, int* counts) {
    // TODO: first one atomicAdd for each value, and then private counts in shared memory.
}
