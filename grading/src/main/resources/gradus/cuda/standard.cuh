// Stands in for <stdio.h>, <math.h>, <float.h>, <stdint.h> and their kin, which NVRTC does not have. The functions of
// those headers are built in, so only the types and the constants are left.
#pragma once

#if defined(__CUDACC_RTC__) || defined(__clang__)
namespace std {
using int8_t = signed char;
using uint8_t = unsigned char;
using int16_t = short;
using uint16_t = unsigned short;
using int32_t = int;
using uint32_t = unsigned;
using int64_t = decltype((char*)0 - (char*)0);
using uint64_t = decltype(sizeof 0);
using uintptr_t = uint64_t;
using ::size_t;
}  // namespace std
using std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t, std::int64_t, std::uint64_t,
    std::uintptr_t;

#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295u
#define LLONG_MAX 9223372036854775807ll
#define LLONG_MIN (-LLONG_MAX - 1)
#define ULLONG_MAX 18446744073709551615ull
#define INT32_MAX INT_MAX
#define INT32_MIN INT_MIN
#define UINT32_MAX UINT_MAX
#define INT64_MAX LLONG_MAX
#define INT64_MIN LLONG_MIN
#define UINT64_MAX ULLONG_MAX

#define FLT_MAX 3.402823466e+38f
#define FLT_MIN 1.175494351e-38f
#define FLT_EPSILON 1.192092896e-07f
#define DBL_MAX 1.7976931348623157e+308
#define DBL_MIN 2.2250738585072014e-308
#define DBL_EPSILON 2.2204460492503131e-16
#ifdef __clang__
#define INFINITY __builtin_huge_valf()
#else
#define INFINITY (1.0f / 0.0f)  // The only spelling that NVRTC 12 takes for a constant.
#endif
#define NAN __int_as_float(0x7fc00000)
#define M_PI 3.14159265358979323846
#else
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>
#endif
