// Right kernels in many styles. Each has 1,024 floats in each array, and in[i] = i % 17 - 8. RightKernelsTest has the
// grids and the results.
#define KERNEL(name) extern "C" __global__ void name(const float* in, float* out, int n)

__device__ inline int id() { return blockIdx.x * blockDim.x + threadIdx.x; }

// A 32 x 32 matrix, through padded tiles in 2-D blocks.
KERNEL(transposes) {
    __shared__ float tile[16][17];
    tile[threadIdx.y][threadIdx.x] = in[(blockIdx.y * 16 + threadIdx.y) * 32 + blockIdx.x * 16 + threadIdx.x];
    __syncthreads();
    out[(blockIdx.x * 16 + threadIdx.y) * 32 + blockIdx.y * 16 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

KERNEL(namesItsPlaceIn3d) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z;
    out[(z * gridDim.y * blockDim.y + y) * gridDim.x * blockDim.x + x] = 10000 * z + 100 * y + x;
}

// The sum of each block's inputs: a tree in dynamic shared memory, inside a function that is not inlined.
__device__ __attribute__((noinline)) float sumOfBlock(float* sums, float own) {
    sums[threadIdx.x] = own;
    for (int step = blockDim.x / 2; step > 0; step /= 2) {
        __syncthreads();
        if (threadIdx.x < step) sums[threadIdx.x] += sums[threadIdx.x + step];
    }
    __syncthreads();
    return sums[0];
}

KERNEL(reducesInAFunction) {
    extern __shared__ float sums[];
    out[id()] = sumOfBlock(sums, in[id()]);
}

// A prefix sum of each warp, by shuffles on doubles, and again through shared memory with __syncwarp().
KERNEL(scansWarps) {
    __shared__ float slots[128];
    double x = in[id()];
    float y = x;
    for (int step = 1; step < warpSize; step *= 2) {
        double lower = __shfl_up_sync(~0u, x, step);
        slots[threadIdx.x] = y;
        __syncwarp();
        if (threadIdx.x % 32 >= step) {
            x += lower;
            y += slots[threadIdx.x - step];
            __syncwarp();
        } else {
            __syncwarp();
        }
    }
    out[id()] = (x + y) / 2;
}

// The median of seven, by sorting a local array.
KERNEL(sortsALocalArray) {
    float window[7];
    for (int i = 0; i < 7; i++) {
        int at = i;
        float x = in[(id() + 5 * i) % n];
        for (; at > 0 && window[at - 1] > x; at--) window[at] = window[at - 1];
        window[at] = x;
    }
    out[id()] = window[3];
}

struct Pair {
    double value;
    char steps;
};

__device__ __attribute__((noinline)) Pair fibonacci(int i) {
    if (i < 2) return {double(i), 0};
    Pair a = fibonacci(i - 1), b = fibonacci(i - 2);
    return {a.value + b.value, char(a.steps + 1)};
}

__device__ __attribute__((noinline)) float twice(float x) { return 2 * x; }
__device__ __attribute__((noinline)) float negated(float x) { return -x; }
__device__ float (*const FUNCTIONS[2])(float) = {twice, negated};

KERNEL(recursesAndCallsThroughPointers) {
    Pair pair = fibonacci(id() % 9);
    out[id()] = FUNCTIONS[id() % 2](pair.value) + 1000 * pair.steps;
}

__constant__ float WEIGHTS[3] = {1, -2, 1};

// Threads at the edge of a block load the halo. Beyond the array's ends it is never written, and never used.
KERNEL(appliesAStencil) {
    __shared__ float tile[130];
    tile[threadIdx.x + 1] = in[id()];
    if (threadIdx.x == 0 && id() > 0) tile[0] = in[id() - 1];
    if (threadIdx.x == 127 && id() + 1 < n) tile[129] = in[id() + 1];
    __syncthreads();
    float sum = 0;
    for (int i = 0; i < 3; i++) sum += WEIGHTS[i] * tile[threadIdx.x + i];
    out[id()] = id() > 0 && id() + 1 < n ? sum : 0;
}

// Private bins, bytes that different threads write in one word, and a value that every thread writes.
KERNEL(countsInPrivateBins) {
    __shared__ unsigned bins[17];
    __shared__ unsigned char keys[128];
    __shared__ int offset;
    if (threadIdx.x < 17) bins[threadIdx.x] = 0;
    keys[threadIdx.x] = in[id()] + 8;
    offset = n - 1024;
    __syncthreads();
    atomicAdd(&bins[keys[127 - threadIdx.x] + offset], 1);
    __syncthreads();
    if (threadIdx.x < 17) atomicAdd(&out[threadIdx.x], float(bins[threadIdx.x]));
}

// The maximum by a loop around atomicCAS, the minimum by looking first, and a flag that any block may raise.
KERNEL(racesOnPurpose) {
    __shared__ int largest, least;
    if (threadIdx.x == 0) largest = __float_as_int(-99), least = 99;
    __syncthreads();
    float x = in[id()];
    for (int seen = largest, old; __int_as_float(seen) < x; seen = old) {
        old = atomicCAS(&largest, seen, __float_as_int(x));
        if (old == seen) break;
    }
    if (int(x) < least) atomicMin(&least, int(x));
    if (x == 8) out[n - 1] = 1;
    if (__syncthreads_or(x == 8) && threadIdx.x == 0) out[blockIdx.x] = __int_as_float(largest) - least;
}

__device__ int lock;

// Every lane takes the lock, so a warp's winner must get on while the others spin.
KERNEL(takesASpinLock) {
    while (atomicCAS(&lock, 0, 1) != 0) {}
    __threadfence();
    out[0] += 1;
    __threadfence();
    atomicExch(&lock, 0);
}

__device__ unsigned finished;

KERNEL(letsTheLastBlockAddUp) {
    __shared__ bool isLast;
    out[1 + id()] = in[id()];
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) isLast = atomicInc(&finished, gridDim.x - 1) == gridDim.x - 1;
    __syncthreads();
    if (isLast && threadIdx.x == 0) {
        float sum = 0;
        for (int i = 0; i < gridDim.x * blockDim.x; i++) sum += out[1 + i];
        out[0] = sum;
    }
}

__device__ unsigned arrived;

// A barrier for the whole grid, so the first block waits for blocks that have not started.
KERNEL(waitsForTheWholeGrid) {
    out[512 + id()] = in[id()];
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) {
        unsigned goal = (atomicAdd(&arrived, 1) / gridDim.x + 1) * gridDim.x;
        while (*static_cast<volatile unsigned*>(&arrived) < goal) {}
        __threadfence();
    }
    __syncthreads();
    out[id()] = out[1023 - id()];
}

KERNEL(votesAndSwitches) {
    int x = in[id()], result;
    switch (id() % 8) {
        case 0: result = x * x; break;
        case 1: result = x / 3; break;
        case 2: result = x % 3; break;
        case 3: result = abs(x); break;
        case 4: result = __popc(x); break;
        case 5: result = __clz(x); break;
        case 6: result = x >> 1; break;
        default: result = __ffs(x);
    }
    out[id()] = result + 100 * __popc(__ballot_sync(~0u, x > 0)) + 10000 * __syncthreads_count(x == 0);
}

KERNEL(callsMathFunctions) {
    float x = in[id()] / 4;
    double y = x;
    out[id()] = sinf(x) + expf(x) + logf(3 + x) + powf(3 + x, 1.5f) + sqrtf(fabsf(x)) + tanhf(x) + floorf(x)
                + cos(1e6 * y) + exp(y) + log(3 + y) + pow(3 + y, y) + 1 / (3 + y);
}

// A work-efficient exclusive scan of each block's inputs.
KERNEL(scansUpAndDownATree) {
    extern __shared__ float tree[];
    int last = blockDim.x - 1, t = threadIdx.x;
    tree[t] = in[id()];
    for (int step = 1; step <= last; step *= 2) {
        __syncthreads();
        if ((t + 1) % (2 * step) == 0) tree[t] += tree[t - step];
    }
    if (t == last) tree[t] = 0;
    for (int step = blockDim.x / 2; step > 0; step /= 2) {
        __syncthreads();
        if ((t + 1) % (2 * step) == 0) {
            float left = tree[t - step];
            tree[t - step] = tree[t];
            tree[t] += left;
        }
    }
    __syncthreads();
    out[id()] = tree[t];
}

// Each thread reads its own cell of an array before anything has written to the array, and then replaces it.
KERNEL(updatesInPlace) {
    int counts[17];
    memset(counts, 0, sizeof counts);
    for (int i = 0; i < 17; i++) counts[int(in[(id() + 17 * i) % 1020]) + 8]++;
    float old;
    memcpy(&old, out + id(), sizeof old);
    __syncthreads();
    out[id()] = old + counts[id() % 17] + fmodf(in[id()], 3);
}

KERNEL(prints) {
    if (id() < 2) printf("%d|%5.2f|%-3s|%04x|%c|%lld|%e|%g|%%\n", id(), in[id()] / 3, "ab", 255, 'z', -1ll << 40, 1234.5, 1e-5);
    out[id()] = 1;
}
