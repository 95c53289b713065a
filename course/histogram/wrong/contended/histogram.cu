// Loses: Private counts
// The counts are right, but every value is an atomic on global memory, and most of them wait for the same few words.
extern "C" __constant__ int histogram_launch[] = {256, 256};

extern "C" __global__ void histogram(int n, const int* values, int* counts) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) atomicAdd(&counts[values[i]], 1);
}
