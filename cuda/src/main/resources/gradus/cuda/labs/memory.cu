// The same loads, with neighbouring threads ever further apart. Each kernel adds up what it read, so that no load can
// be left out and the host can check the total.
//
// ./gradus lab gpu-memory

constexpr int WARP = 32;
constexpr int WIDEST_STRIDE = 33;

__device__ void addToTotal(unsigned long long sum, unsigned long long* total) {
    __shared__ unsigned long long blockSum;
    if (threadIdx.x == 0) blockSum = 0;
    __syncthreads();
    for (int lanes = WARP / 2; lanes > 0; lanes /= 2) sum += __shfl_down_sync(~0u, sum, lanes);
    if (threadIdx.x % WARP == 0) atomicAdd(&blockSum, sum);
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd(total, blockSum);
}

extern "C" __global__ void number(unsigned* words) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    words[i] = i;
}

// Reads each of 2^bits words once, whatever the stride, which is a power of two: a walk down the columns of a matrix
// that is `stride` words wide. Neighbouring threads take neighbouring steps of the walk.
extern "C" __global__ void readGlobal(const unsigned* words, int bits, int stride, int loads,
                                      unsigned long long* total) {
    unsigned first = blockIdx.x * blockDim.x * loads + threadIdx.x;
    unsigned long long sum = 0;
#pragma unroll 16
    for (int i = 0; i < loads; i++) {
        unsigned position = (first + i * blockDim.x) * stride;
        sum += words[(position & ((1u << bits) - 1)) + (position >> bits)];
    }
    addToTotal(sum, total);
}

// Word w of shared memory lies in bank w % 32, and a bank serves one word at a time.
extern "C" __global__ void readShared(int stride, int passes, unsigned long long* total) {
    __shared__ unsigned tile[WARP * WIDEST_STRIDE];
    for (int i = threadIdx.x; i < WARP * WIDEST_STRIDE; i += blockDim.x) tile[i] = i;
    __syncthreads();

    const volatile unsigned* mine = tile + threadIdx.x % WARP * stride;  // Volatile: every pass really loads.
    unsigned sum = 0;
    for (int pass = 0; pass < passes; pass++) {
#pragma unroll
        for (int i = 0; i < WARP; i++) sum += mine[i];
    }
    addToTotal(sum, total);
}
