// The splitting pass: turns each float x of a line into two halves, with x = unit * (high + low) nearly exactly.
//
// A block goes over its lines twice: once for their largest magnitudes, which fix the units, and once to split them.
// In between it keeps them in registers, or reads them again if they are too long. On the way it counts what the guard
// needs to know.
//
// Compute capability 8.0 and up.
#include "tensor/failures.cuh"
#include "tensor/tiles.cuh"

// A thread takes 8 consecutive values of one line at a time, which become one chunk of highs and one of lows.
constexpr int CHUNK = 8;
constexpr int CHUNKS_IN_TILE = TILE_K / CHUNK;

// Scaling puts a line's largest magnitude in [2^14, 2^15), the highest binade in which no half rounds to infinity.
constexpr int TOP_EXPONENT = 14;

// A scaled entry of at least this magnitude is "solid". Nine in ten entries of normal data are.
constexpr float SOLID = 512.0f;

constexpr int THREADS = 512, MOST_LINES = 128;

// A thread keeps this many chunks in its registers between the two passes.
constexpr int KEPT = 4;

// A block takes several lines, a power of two, and a team of its threads works on each.
struct Team {
    unsigned line, member, size;
    unsigned memberBits;  // The bits of threadIdx.x in which the members differ.

    // Gives the members that share a warp their combined value, and says to one of them that it may pass it on.
    template <class Combine>
    __device__ bool combine(unsigned& value, Combine two) const {
        for (unsigned distance = 16; distance > 0; distance /= 2) {
            if (memberBits & distance) value = two(value, __shfl_xor_sync(ALL_LANES, value, distance));
        }
        return (threadIdx.x % 32 & memberBits) == 0;
    }
};

// Neighbouring lanes take neighbouring chunks of one row.
struct Rows {
    const float* a;
    unsigned count, k;

    __device__ static Team team(unsigned lines) {
        unsigned size = THREADS / lines;
        return {threadIdx.x / size, threadIdx.x % size, size, size - 1};
    }

    __device__ void load(float (&chunk)[CHUNK], unsigned row, unsigned firstK) const {
        if (k % 4 == 0 && row < count && firstK + CHUNK <= k) {
            const float4* from = reinterpret_cast<const float4*>(a + row * k + firstK);
            float4 x = __ldg(from), y = __ldg(from + 1);
            chunk[0] = x.x, chunk[1] = x.y, chunk[2] = x.z, chunk[3] = x.w;
            chunk[4] = y.x, chunk[5] = y.y, chunk[6] = y.z, chunk[7] = y.w;
        } else {
            int inside = row < count ? int(k - firstK) : 0;
            const float* from = a + size_t(row) * k + firstK;
#pragma unroll
            for (int i = 0; i < CHUNK; i++) chunk[i] = i < inside ? __ldg(from + i) : 0.0f;
        }
    }
};

// Neighbouring lanes take neighbouring columns, so loads coalesce and the transposition happens in registers.
struct Columns {
    const float* b;
    unsigned count, k;

    __device__ static Team team(unsigned lines) {
        return {threadIdx.x % lines, threadIdx.x / lines, THREADS / lines, THREADS - lines};
    }

    __device__ void load(float (&chunk)[CHUNK], unsigned col, unsigned firstK) const {
        int inside = col < count ? int(k - firstK) : 0;
        const float* from = b + size_t(firstK) * count + col;
#pragma unroll
        for (int i = 0; i < CHUNK; i++) chunk[i] = i < inside ? __ldg(from + size_t(i) * count) : 0.0f;
    }
};

__device__ inline float powerOfTwo(int exponent) {
    return __int_as_float((127 + exponent) << 23);
}

// Rounds two floats to halves, packed in one word, and leaves in them what the rounding lost.
__device__ inline unsigned takeHalves(float& x, float& y) {
    unsigned halves;
    float xTaken, yTaken;
    asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(halves) : "f"(x), "f"(y));
    asm("{ .reg .b16 x, y; mov.b32 {x, y}, %2; cvt.f32.f16 %0, x; cvt.f32.f16 %1, y; }"
        : "=f"(xTaken), "=f"(yTaken)
        : "r"(halves));
    x -= xTaken;
    y -= yTaken;
    return halves;
}

__device__ inline uint4 takeChunk(float (&x)[CHUNK]) {
    return {takeHalves(x[0], x[1]), takeHalves(x[2], x[3]), takeHalves(x[4], x[5]), takeHalves(x[6], x[7])};
}

// Guard.java explains both.
struct Guard {
    float tinyBelow, doubtPerTiny;
};

// Splits the lines of one block.
template <class Source>
__device__ void splitLines(Source source, unsigned block, unsigned lines, Operand to, Guard guard) {
    __shared__ unsigned largestBits[MOST_LINES], tinyCount[MOST_LINES], solidCount[MOST_LINES];
    Team team = Source::team(lines);
    unsigned own = team.line, line = block * lines + own;
    int chunks = tilesAlong(source.k) * CHUNKS_IN_TILE, firstUnkept = team.member + KEPT * team.size;
    if (team.member == 0) largestBits[own] = tinyCount[own] = solidCount[own] = 0;
    __syncthreads();

    // Magnitudes order as their bits do, with a NaN above all others. The shift drops the sign.
    unsigned largest = 0;
    auto measure = [&](const float (&x)[CHUNK]) {
        for (float value : x) largest = max(largest, __float_as_uint(value) << 1);
    };
    float kept[KEPT][CHUNK], x[CHUNK];
#pragma unroll
    for (int i = 0; i < KEPT; i++) source.load(kept[i], line, (team.member + i * team.size) * CHUNK);
    int chunk = firstUnkept;
#pragma unroll 2
    for (; chunk < chunks; chunk += team.size) source.load(x, line, chunk * CHUNK), measure(x);
#pragma unroll
    for (int i = 0; i < KEPT; i++) measure(kept[i]);
    auto larger = [](unsigned x, unsigned y) { return max(x, y); };
    if (team.combine(largest, larger)) atomicMax(&largestBits[own], largest);
    __syncthreads();

    // A line of very small values is scaled less, so that its unit and the inverse are both normal floats.
    bool allZero = largestBits[own] == 0;
    int exponent = allZero ? 0 : max(int(largestBits[own] >> 24) - 127 - TOP_EXPONENT, -126);
    unsigned tiny = 0, solid = 0;
    auto write = [&](float (&x)[CHUNK], unsigned chunk) {
        for (float& value : x) {
            bool nonZero = value != 0.0f;  // Asked first, since scaling down may underflow.
            value = __fmul_rn(value, powerOfTwo(-exponent));
            tiny += nonZero && fabsf(value) < guard.tinyBelow;
            solid += fabsf(value) >= SOLID;
        }
        char* tile = to.tiles + tileOffset(line / TILE_LINES, chunk / CHUNKS_IN_TILE, source.k);
        unsigned place = chunk % CHUNKS_IN_TILE;
        *reinterpret_cast<uint4*>(tile + chunkOffset(line % TILE_LINES, place)) = takeChunk(x);
        *reinterpret_cast<uint4*>(tile + chunkOffset(line % TILE_LINES, LOW_CHUNK + place)) = takeChunk(x);
    };
#pragma unroll
    for (int i = 0; i < KEPT; i++) {
        if (team.member + i * team.size < chunks) write(kept[i], team.member + i * team.size);
    }
#pragma unroll 4
    for (chunk -= team.size; chunk >= firstUnkept; chunk -= team.size) {  // The newest may be cached.
        source.load(x, line, chunk * CHUNK);
        write(x, chunk);
    }
    auto plus = [](unsigned x, unsigned y) { return x + y; };
    if (team.combine(tiny, plus)) atomicAdd(&tinyCount[own], tiny);
    if (team.combine(solid, plus)) atomicAdd(&solidCount[own], solid);
    __syncthreads();

    if (team.member == 0) {
        // The cells of a zero line are exactly zero, whatever the other operand lost: no sum of doubts may accuse them.
        float doubt = allZero ? -INFINITE : tinyCount[own] * guard.doubtPerTiny;
        // A row with r solid entries and a column with c of them are both solid in at least r + c - k places.
        float support = __ll2float_rd(2LL * solidCount[own] - source.k) * (SOLID * SOLID / 2);
        to.lines[line] = {powerOfTwo(exponent), doubt, support};
    }
}

// The first columnBlocks blocks split B, and the others A. Only the first panel of a product has blocks for B.
extern "C" __global__ void __launch_bounds__(THREADS, 1024 / THREADS)
split(Product p, Operand a, Operand b, Failures failures, Guard guard, unsigned rowsInBlock, unsigned colsInBlock,
      unsigned columnBlocks) {
    failures.clear(p.n);
    if (blockIdx.x < columnBlocks) splitLines(Columns{p.b, p.n, p.k}, blockIdx.x, colsInBlock, b, guard);
    else splitLines(Rows{p.a, p.m, p.k}, blockIdx.x - columnBlocks, rowsInBlock, a, guard);
}
