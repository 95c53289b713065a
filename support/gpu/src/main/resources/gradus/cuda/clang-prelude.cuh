// What NVIDIA's compilers have built in, for a clang++ that has no CUDA toolkit. Its PTX goes only to the simulated GPU.
#pragma once

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __grid_constant__
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#if __clang_major__ < 15
#define __noinline__ __attribute__((noinline))
#endif
#define NULL nullptr

#include <__clang_cuda_builtin_vars.h>

// With nodebug, a fault inside one of these is reported at the line that called it.
#define BUILT_IN __device__ inline __attribute__((always_inline, nodebug))

using size_t = decltype(sizeof 0);
using ptrdiff_t = decltype((char*)0 - (char*)0);

#define VECTORS(name, T)                                                                   \
    struct __align__(2 * sizeof(T)) name##2 { T x, y; };                                   \
    struct name##3 { T x, y, z; };                                                         \
    struct __align__(sizeof(T) > 4 ? 16 : 4 * sizeof(T)) name##4 { T x, y, z, w; };        \
    BUILT_IN name##2 make_##name##2(T x, T y) { return {x, y}; }                           \
    BUILT_IN name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                   \
    BUILT_IN name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
VECTORS(char, signed char) VECTORS(uchar, unsigned char) VECTORS(short, short) VECTORS(ushort, unsigned short)
VECTORS(int, int) VECTORS(uint, unsigned) VECTORS(longlong, long long) VECTORS(ulonglong, unsigned long long)
VECTORS(float, float) VECTORS(double, double)

struct dim3 {
    unsigned x, y, z;
    __host__ __device__ constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

extern "C" __device__ int printf(const char*, ...);
extern "C" __device__ void __assertfail(const char*, const char*, unsigned, const char*, size_t);
#define assert(condition) ((condition) ? void() : __assertfail(#condition, __FILE__, __LINE__, __func__, 1))
extern "C" __device__ void* malloc(size_t);  // The simulator refuses these two, with their line.
extern "C" __device__ void free(void*);
BUILT_IN void* memcpy(void* to, const void* from, size_t bytes) { return __builtin_memcpy(to, from, bytes); }
BUILT_IN void* memset(void* to, int value, size_t bytes) { return __builtin_memset(to, value, bytes); }
BUILT_IN void __trap() { asm volatile("trap;"); }
BUILT_IN void __nanosleep(unsigned) {}
BUILT_IN long long clock64() { return __nvvm_read_ptx_sreg_clock64(); }

// Bits.
#define CAST(name, To, From) BUILT_IN To name(From x) { return __builtin_bit_cast(To, x); }
CAST(__float_as_int, int, float) CAST(__float_as_uint, unsigned, float) CAST(__double_as_longlong, long long, double)
CAST(__int_as_float, float, int) CAST(__uint_as_float, float, unsigned) CAST(__longlong_as_double, double, long long)

// An instruction as a function. R and A are the letters by which inline PTX names the types' registers.
#define PTX1(name, op, Result, R, Arg, A) \
    BUILT_IN Result name(Arg a) { Result r; asm(op " %0, %1;" : "=" R(r) : A(a)); return r; }
#define PTX2(name, op, T, R) BUILT_IN T name(T a, T b) { T r; asm(op " %0, %1, %2;" : "=" R(r) : R(a), R(b)); return r; }
#define PTX3(name, op, T, R) \
    BUILT_IN T name(T a, T b, T c) { T r; asm(op " %0, %1, %2, %3;" : "=" R(r) : R(a), R(b), R(c)); return r; }
PTX1(__popc, "popc.b32", int, "r", unsigned, "r") PTX1(__popcll, "popc.b64", int, "r", unsigned long long, "l")
PTX1(__clz, "clz.b32", int, "r", int, "r") PTX1(__clzll, "clz.b64", int, "r", long long, "l")
PTX1(__brev, "brev.b32", unsigned, "r", unsigned, "r")
PTX2(__mulhi, "mul.hi.s32", int, "r") PTX2(__umulhi, "mul.hi.u32", unsigned, "r")
PTX2(__mul24, "mul24.lo.s32", int, "r") PTX2(__umul24, "mul24.lo.u32", unsigned, "r")
PTX2(__umul64hi, "mul.hi.u64", unsigned long long, "l")
PTX3(__funnelshift_l, "shf.l.wrap.b32", unsigned, "r") PTX3(__funnelshift_r, "shf.r.wrap.b32", unsigned, "r")
PTX3(prmt_, "prmt.b32", unsigned, "r")
BUILT_IN unsigned __byte_perm(unsigned low, unsigned high, unsigned picks) { return prmt_(low, high, picks & 0x7777); }
BUILT_IN int __ffs(int x) { return __builtin_ffs(x); }
BUILT_IN int __ffsll(long long x) { return __builtin_ffsll(x); }

// Arithmetic.
#define ROUNDED(suffix, mode)                                                                                  \
    PTX2(__fadd_##suffix, "add." mode ".f32", float, "f") PTX2(__fsub_##suffix, "sub." mode ".f32", float, "f") \
    PTX2(__fmul_##suffix, "mul." mode ".f32", float, "f") PTX2(__fdiv_##suffix, "div." mode ".f32", float, "f") \
    PTX3(__fmaf_##suffix, "fma." mode ".f32", float, "f")                                                      \
    PTX1(__frcp_##suffix, "rcp." mode ".f32", float, "f", float, "f")                                          \
    PTX1(__fsqrt_##suffix, "sqrt." mode ".f32", float, "f", float, "f")                                        \
    PTX1(__float2int_##suffix, "cvt." mode "i.s32.f32", int, "r", float, "f")                                  \
    PTX1(__float2uint_##suffix, "cvt." mode "i.u32.f32", unsigned, "r", float, "f")                            \
    PTX1(__int2float_##suffix, "cvt." mode ".f32.s32", float, "f", int, "r")                                   \
    PTX1(__uint2float_##suffix, "cvt." mode ".f32.u32", float, "f", unsigned, "r")                             \
    PTX1(__ll2float_##suffix, "cvt." mode ".f32.s64", float, "f", long long, "l")                              \
    PTX1(__float2ll_##suffix, "cvt." mode "i.s64.f32", long long, "l", float, "f")                             \
    PTX2(__dadd_##suffix, "add." mode ".f64", double, "d") PTX2(__dmul_##suffix, "mul." mode ".f64", double, "d") \
    PTX1(__double2float_##suffix, "cvt." mode ".f32.f64", float, "f", double, "d")
ROUNDED(rn, "rn") ROUNDED(rz, "rz") ROUNDED(ru, "rp") ROUNDED(rd, "rm")
PTX1(__saturatef, "cvt.sat.f32.f32", float, "f", float, "f")
BUILT_IN float __fdividef(float a, float b) { return a / b; }

#define EXACT1(name)                                                       \
    BUILT_IN double name(double x) { return __builtin_##name(x); }         \
    BUILT_IN float name(float x) { return __builtin_##name##f(x); }        \
    BUILT_IN float name##f(float x) { return __builtin_##name##f(x); }
#define EXACT2(name)                                                               \
    BUILT_IN double name(double x, double y) { return __builtin_##name(x, y); }    \
    BUILT_IN float name(float x, float y) { return __builtin_##name##f(x, y); }    \
    BUILT_IN float name##f(float x, float y) { return __builtin_##name##f(x, y); }
EXACT1(fabs) EXACT1(sqrt) EXACT1(floor) EXACT1(ceil) EXACT1(trunc) EXACT1(rint) EXACT1(round)
EXACT2(fmin) EXACT2(fmax) EXACT2(copysign)
BUILT_IN float fmaf(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
BUILT_IN double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }
template <class T> BUILT_IN bool isnan(T x) { return __builtin_isnan(x); }
template <class T> BUILT_IN bool isinf(T x) { return __builtin_isinf(x); }
template <class T> BUILT_IN bool isfinite(T x) { return __builtin_isfinite(x); }
template <class T> BUILT_IN T abs(T x) { return x < 0 ? -x : x; }
template <class A, class B> BUILT_IN auto min(A a, B b) { decltype(a + b) x = a, y = b; return y < x || x != x ? y : x; }
template <class A, class B> BUILT_IN auto max(A a, B b) { decltype(a + b) x = a, y = b; return y > x || x != x ? y : x; }

// NVIDIA's library of these is not there. The simulator has the instructions for doubles too, which no GPU does.
PTX1(exp2, "ex2.approx.f64", double, "d", double, "d") PTX1(log2, "lg2.approx.f64", double, "d", double, "d")
PTX1(sin, "sin.approx.f64", double, "d", double, "d") PTX1(cos, "cos.approx.f64", double, "d", double, "d")
PTX1(tanh, "tanh.approx.f64", double, "d", double, "d") PTX1(rsqrt, "rsqrt.approx.f64", double, "d", double, "d")
BUILT_IN double exp(double x) { return exp2(x * 1.4426950408889634); }
BUILT_IN double log(double x) { return log2(x) * 0.6931471805599453; }
BUILT_IN double log10(double x) { return log2(x) * 0.3010299956639812; }
BUILT_IN double tan(double x) { return sin(x) / cos(x); }
BUILT_IN double pow(double x, double y) {
    double sign = x >= 0 || y / 2 == rint(y / 2) ? 1 : y == rint(y) ? -1 : __builtin_nan("");
    return y == 0 || x == 1 ? 1 : sign * exp2(y * log2(fabs(x)));
}
BUILT_IN double hypot(double x, double y) { return sqrt(x * x + y * y); }
BUILT_IN float hypotf(float x, float y) { return hypot(x, y); }
BUILT_IN float fmodf(float x, float y) { return isinf(y) && isfinite(x) ? x : copysign(fma(-trunc(double(x) / y), double(y), double(x)), double(x)); }
BUILT_IN long lroundf(float x) { return roundf(x); }
BUILT_IN float powf(float x, float y) { return pow(x, y); }
#define NARROW(name) BUILT_IN float name##f(float x) { return name(x); } BUILT_IN float __##name##f(float x) { return name(x); }
NARROW(exp2) NARROW(log2) NARROW(sin) NARROW(cos) NARROW(tan) NARROW(tanh) NARROW(rsqrt) NARROW(exp) NARROW(log) NARROW(log10)

// Memory. The hints about caches mean nothing to the simulator.
#define LOAD(name) template <class T> BUILT_IN T name(const T* address) { return *address; }
#define STORE(name) template <class T> BUILT_IN void name(T* address, decltype(T()) value) { *address = value; }
LOAD(__ldg) LOAD(__ldcs) LOAD(__ldcg) LOAD(__ldca) STORE(__stcs) STORE(__stcg) STORE(__stwb) STORE(__stwt)
BUILT_IN size_t __cvta_generic_to_shared(const void* p) { return size_t((__attribute__((address_space(3))) const void*)p); }
BUILT_IN void __threadfence_block() { asm volatile("membar.cta;" ::: "memory"); }
BUILT_IN void __threadfence() { asm volatile("membar.gl;" ::: "memory"); }
BUILT_IN void __threadfence_system() { asm volatile("membar.sys;" ::: "memory"); }

#define ATOMIC(name, op, T, R)                                                                  \
    BUILT_IN T name(T* address, T value) {                                                      \
        T old;                                                                                  \
        asm volatile("atom." op " %0, [%1], %2;" : "=" R(old) : "l"(address), R(value) : "memory"); \
        return old;                                                                             \
    }                                                                                           \
    BUILT_IN T name##_block(T* address, T value) { return name(address, value); }
#define ATOMICS(T, R, kind, bits)                                                                               \
    ATOMIC(atomicAdd, "add.u" bits, T, R) ATOMIC(atomicExch, "exch.b" bits, T, R)                               \
    ATOMIC(atomicMin, "min." kind bits, T, R) ATOMIC(atomicMax, "max." kind bits, T, R)                         \
    ATOMIC(atomicAnd, "and.b" bits, T, R) ATOMIC(atomicOr, "or.b" bits, T, R) ATOMIC(atomicXor, "xor.b" bits, T, R) \
    BUILT_IN T atomicSub(T* address, T value) { return atomicAdd(address, -value); }                            \
    BUILT_IN T atomicCAS(T* address, T expected, T value) {                                                     \
        T old;                                                                                                  \
        asm volatile("atom.cas.b" bits " %0, [%1], %2, %3;" : "=" R(old) : "l"(address), R(expected), R(value) : "memory"); \
        return old;                                                                                             \
    }
ATOMICS(int, "r", "s", "32") ATOMICS(unsigned, "r", "u", "32")
ATOMICS(long long, "l", "s", "64") ATOMICS(unsigned long long, "l", "u", "64")
ATOMIC(atomicAdd, "add.f32", float, "f") ATOMIC(atomicAdd, "add.f64", double, "d") ATOMIC(atomicExch, "exch.b32", float, "f")
ATOMIC(atomicInc, "inc.u32", unsigned, "r") ATOMIC(atomicDec, "dec.u32", unsigned, "r")

// Blocks and warps. Version 14 moves loads across its own __syncthreads().
BUILT_IN void syncthreads_() { asm volatile("bar.sync 0;" ::: "memory"); }
#define __syncthreads syncthreads_
#define BLOCK_VOTE(name, op, result)                                                                              \
    BUILT_IN int name(int yes) {                                                                                  \
        int r;                                                                                                    \
        asm volatile("{ .reg .pred p; setp.ne.b32 p, %1, 0; bar.red." op ", 0, p; " result "}" : "=r"(r) : "r"(yes) : "memory"); \
        return r;                                                                                                 \
    }
BLOCK_VOTE(__syncthreads_count, "popc.u32 %0", "")
BLOCK_VOTE(__syncthreads_and, "and.pred p", "selp.b32 %0, 1, 0, p; ")
BLOCK_VOTE(__syncthreads_or, "or.pred p", "selp.b32 %0, 1, 0, p; ")
BUILT_IN void __syncwarp(unsigned mask = ~0u) { asm volatile("bar.warp.sync %0;" ::"r"(mask) : "memory"); }
BUILT_IN unsigned __activemask() { unsigned r; asm volatile("activemask.b32 %0;" : "=r"(r)); return r; }
BUILT_IN unsigned __ballot_sync(unsigned mask, int yes) { return __nvvm_vote_ballot_sync(mask, yes); }
BUILT_IN int __any_sync(unsigned mask, int yes) { return __nvvm_vote_any_sync(mask, yes); }
BUILT_IN int __all_sync(unsigned mask, int yes) { return __nvvm_vote_all_sync(mask, yes); }

#define ACROSS_WARP(name, op, T, Result)                                                       \
    BUILT_IN Result name(unsigned mask, T x) {                                                 \
        Result r;                                                                              \
        asm volatile(op " %0, %1, %2;" : "=r"(r) : "r"(x), "r"(mask));                         \
        return r;                                                                              \
    }
#define REDUCTIONS(T, type)                                                                                        \
    ACROSS_WARP(__reduce_add_sync, "redux.sync.add." type, T, T) ACROSS_WARP(__reduce_min_sync, "redux.sync.min." type, T, T) \
    ACROSS_WARP(__reduce_max_sync, "redux.sync.max." type, T, T)
REDUCTIONS(int, "s32") REDUCTIONS(unsigned, "u32")
ACROSS_WARP(__reduce_and_sync, "redux.sync.and.b32", unsigned, unsigned)
ACROSS_WARP(__reduce_or_sync, "redux.sync.or.b32", unsigned, unsigned)
ACROSS_WARP(__match_any_sync, "match.any.sync.b32", unsigned, unsigned)

// A value of 64 bits goes in two halves.
#define SHUFFLE(name, mode, limit)                                                                     \
    template <class T> BUILT_IN auto name(unsigned mask, T value, int lane, int width = 32) {          \
        auto result = +value;                                                                          \
        int halves[sizeof result / 4];                                                                 \
        __builtin_memcpy(halves, &result, sizeof result);                                              \
        for (int& half : halves) half = __nvvm_shfl_sync_##mode##_i32(mask, half, lane, (32 - width) << 8 | limit); \
        __builtin_memcpy(&result, halves, sizeof result);                                              \
        return result;                                                                                 \
    }
SHUFFLE(__shfl_sync, idx, 31) SHUFFLE(__shfl_up_sync, up, 0) SHUFFLE(__shfl_down_sync, down, 31) SHUFFLE(__shfl_xor_sync, bfly, 31)

// A kernel's own names must not meet these.
#undef BUILT_IN
#undef VECTORS
#undef CAST
#undef PTX1
#undef PTX2
#undef PTX3
#undef ROUNDED
#undef EXACT1
#undef EXACT2
#undef NARROW
#undef LOAD
#undef STORE
#undef ATOMIC
#undef ATOMICS
#undef BLOCK_VOTE
#undef ACROSS_WARP
#undef REDUCTIONS
#undef SHUFFLE
