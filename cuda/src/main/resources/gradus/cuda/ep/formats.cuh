// BF16 and FP8 rows, with the bits of gradus.core.ep's Bf16, Fp8 and RowSum. Where a GPU has an instruction for a cast,
// it is used; earlier ones do the same by arithmetic.
#pragma once
#include "ep/warps.cuh"

// Compute capability 8.9 has them too, but compilers know that only from 12.1 on.
#define HAS_FP8_CASTS (__CUDA_ARCH__ >= (__CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1201 ? 890 : 900))

enum Format { BF16, FP8, FP8_ROUNDED, FP8_UE8M0 };  // As RowFormat.

constexpr int GROUP = 128;  // The channels that share a scale.
constexpr float FP8_MAX = 448, FP8_LEAST_RANGE = 1e-4f;

using Bf16 = unsigned short;

// One slot of a received row: a local expert or -1, and its weight.
struct __align__(8) Label {
    int expert;
    float weight;
};

__device__ inline float notANumber() { return __uint_as_float(0x7fffffff); }

__device__ inline float fromBf16(unsigned code) { return __uint_as_float(code << 16); }

// Two values, the first in the low half. Ties go to the even code, and every NaN becomes 0x7fff.
__device__ inline unsigned toBf16(float low, float high = 0) {
#if __CUDA_ARCH__ >= 800
    unsigned codes;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(codes) : "f"(high), "f"(low));
    return codes;
#else
    auto code = [](float value) {
        unsigned bits = __float_as_uint(value);
        return value != value ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    };
    return code(low) | code(high) << 16;
#endif
}

// Two values, the first in the low byte. Ties go to the even code, and magnitudes stop at 448.
__device__ inline unsigned toFp8(float low, float high = 0) {
#if HAS_FP8_CASTS
    unsigned short codes;
    asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(codes) : "f"(high), "f"(low));
    return codes;
#else
    auto code = [](float value) {
        float magnitude = fminf(fabsf(value), FP8_MAX);
        int exponent = max((__float_as_int(magnitude) >> 23) - 127, -6);
        int eighths = __float2int_rn(magnitude * __int_as_float((130 - exponent) << 23));
        return value != value ? 0x7f : __float_as_uint(value) >> 31 << 7 | ((exponent + 6) * 8 + eighths);
    };
    return code(low) | code(high) << 8;
#endif
}

// The two low bytes.
__device__ inline float2 fromFp8(unsigned codes) {
#if HAS_FP8_CASTS
    float2 values;
    asm("{ .reg .b32 halves; .reg .b16 low, high; cvt.rn.f16x2.e4m3x2 halves, %2; mov.b32 {low, high}, halves; "
        "cvt.f32.f16 %0, low; cvt.f32.f16 %1, high; }"
        : "=f"(values.x), "=f"(values.y)
        : "h"(static_cast<unsigned short>(codes)));
    return values;
#else
    auto value = [](unsigned code) {  // Moved into a float's fields it is 2^120 times too small, subnormals included.
        if ((code & 0x7f) == 0x7f) return notANumber();
        return __uint_as_float((code & 0x80) << 24 | (code & 0x7f) << 20) * 0x1p120f;
    };
    return {value(codes), value(codes >> 8)};
#endif
}

// What a group's values are multiplied by to encode them, and what its codes are multiplied by to decode them.
struct Scaling {
    float multiplier, scale;

    __device__ Scaling(float largestMagnitude, int format) {
        float range = fmaxf(largestMagnitude, FP8_LEAST_RANGE);
        scale = range * (1 / FP8_MAX);
        if (format != FP8) scale = __uint_as_float((__float_as_uint(scale) + 0x007fffff) & 0x7f800000);
        multiplier = format == FP8 ? FP8_MAX / range : 1 / scale;
    }
};

__device__ inline int scalesOffset(int hidden) { return (hidden + 3) / 4 * 4; }

__device__ inline void storeScale(char* row, int format, int hidden, int channel, float scale) {
    char* scales = row + scalesOffset(hidden);
    if (format == FP8_UE8M0) {
        scales[channel / GROUP] = __float_as_uint(scale) >> 23;
    } else {
        reinterpret_cast<float*>(scales)[channel / GROUP] = scale;
    }
}

__device__ inline float loadScale(const char* row, int format, int hidden, int channel) {
    const char* scales = row + scalesOffset(hidden);
    return format == FP8_UE8M0 ? __uint_as_float(unsigned(scales[channel / GROUP] & 0xff) << 23)
                               : reinterpret_cast<const float*>(scales)[channel / GROUP];
}

// The eight channels of one BF16 vector, in float32. It starts at +0, as a sum must.
struct Eight {
    static constexpr int CHANNELS = 8;
    float values[CHANNELS] = {};

    __device__ Eight() {}

    __device__ explicit Eight(uint4 vector) {
        unsigned words[] = {vector.x, vector.y, vector.z, vector.w};
        for (int i = 0; i < CHANNELS; i++) {
            values[i] = i % 2 == 0 ? fromBf16(words[i / 2]) : __uint_as_float(words[i / 2] & 0xffff0000);
        }
    }

    __device__ void add(float weight, uint4 vector) {
        Eight term(vector);
        for (int i = 0; i < CHANNELS; i++) values[i] = fmaf(weight, term.values[i], values[i]);
    }

    __device__ uint4 rounded() const {
        return {toBf16(values[0], values[1]), toBf16(values[2], values[3]), toBf16(values[4], values[5]),
                toBf16(values[6], values[7])};
    }
};

// Eight channels of a row in any format, as an expert sees them: decoded, and rounded to BF16.
__device__ inline uint4 loadAsBf16(const char* row, int format, int hidden, int first) {
    if (format == BF16) return loadVector(row + 2 * first);
    unsigned long long codes = *reinterpret_cast<const unsigned long long*>(row + first);
    float scale = loadScale(row, format, hidden, first);
    Eight decoded;
    for (int i = 0; i < Eight::CHANNELS; i += 2) {
        float2 pair = fromFp8(codes >> 8 * i);
        decoded.values[i] = pair.x * scale, decoded.values[i + 1] = pair.y * scale;
    }
    return decoded.rounded();
}

// Sixteen channels of a BF16 row: as many as make one vector of FP8, or one pack of LogFMT. Eight lanes hold a group.
// Channels past the row's end are NaN, which no group's range heeds.
struct Sixteen {
    static constexpr int CHANNELS = 16, GROUP_LANES = GROUP / CHANNELS, WARP_CHANNELS = WARP * CHANNELS;
    unsigned words[CHANNELS / 2];

    __device__ Sixteen() {}

    __device__ Sixteen(const char* row, int hidden, int first) {
        uint4 low = {}, high = {};
        if (first < hidden) low = loadVector(row + 2 * first), high = loadVector(row + 2 * first + VECTOR_BYTES);
        words[0] = low.x, words[1] = low.y, words[2] = low.z, words[3] = low.w;
        words[4] = high.x, words[5] = high.y, words[6] = high.z, words[7] = high.w;
        if (first + CHANNELS <= hidden) return;
        for (int i = 0; i < CHANNELS; i++) {
            if (first + i >= hidden) words[i / 2] |= 0x7fffu << 16 * (i % 2);
        }
    }

    __device__ float operator[](int i) const {
        return i % 2 == 0 ? fromBf16(words[i / 2]) : __uint_as_float(words[i / 2] & 0xffff0000);
    }

    __device__ uint4 vector(int half) const {
        return {words[4 * half], words[4 * half + 1], words[4 * half + 2], words[4 * half + 3]};
    }

    // The whole warp calls these together.
    __device__ float largestInGroup() const {
        float largest = 0;
        for (int i = 0; i < CHANNELS; i++) largest = fmaxf(largest, fabsf((*this)[i]));
        return largestOf<GROUP_LANES>(largest);
    }

    __device__ float smallestInGroup() const {
        float smallest = __uint_as_float(0x7f800000);
        for (int i = 0; i < CHANNELS; i++) smallest = fminf(smallest, fabsf((*this)[i]));
        return -largestOf<GROUP_LANES>(-smallest);
    }
};

// A lane's sixteen channels in FP8, cast once and then stored in any number of rows. The whole warp casts together.
class Fp8Vector {
  public:
    __device__ Fp8Vector(const char* row, int format, int hidden, int first)
        : format(format), hidden(hidden), first(first) {
        Sixteen x(row, hidden, first);
        Scaling scaling(x.largestInGroup(), format);
        float m = scaling.multiplier;
        for (int i = 0; i < Sixteen::CHANNELS; i += 4) {
            codes[i / 4] = toFp8(x[i] * m, x[i + 1] * m) | toFp8(x[i + 2] * m, x[i + 3] * m) << 16;
        }
        scale = scaling.scale;
    }

    __device__ void storeIn(char* row) const {
        if (first + Sixteen::CHANNELS <= hidden) {
            storeVector(row + first, {codes[0], codes[1], codes[2], codes[3]});
        } else {  // The scales follow the last word of codes at once.
            for (int i = 0; i < 4; i++) {
                if (first + 4 * i < hidden) reinterpret_cast<unsigned*>(row + first)[i] = codes[i];
            }
        }
        if (first % GROUP == 0 && first < hidden) storeScale(row, format, hidden, first, scale);
    }

  private:
    int format, hidden, first;
    unsigned codes[4];
    float scale;
};
