// Each thread applies many instructions to two inputs of arbitrary bits. IEEE 754 or PTX defines every result.
constexpr int RESULTS = 128;
using u64 = unsigned long long;

extern "C" __global__ void compute(const u64* in, u64* out, int n) {
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    u64 a = in[id], b = in[(id * 7 + id / 32 + 1) % n], *next = out + id * RESULTS;
    int i = a, j = b;
    unsigned u = a, v = b;
    float x = __int_as_float(i), y = __int_as_float(j), z = __int_as_float(a >> 32);
    double p = __longlong_as_double(a), q = __longlong_as_double(b);
    auto put = [&](u64 value) { *next++ = value; };
    auto putFloat = [&](float value) { put(value != value ? 0 : __float_as_uint(value)); };
    auto putDouble = [&](double value) { put(value != value ? 0 : __double_as_longlong(value)); };

    put(u + v), put(u - v), put(u * v), put(__mulhi(i, j)), put(__umulhi(u, v)), put(1ll * i * j), put(a * b);
    put(__umul64hi(a, b)), put(__mul24(i, j)), put(__umul24(u, v)), put(u / (v | 1)), put(u % (v | 1));
    put((i | 1) / (j | 1)), put((i | 1) % (j | 1)), put(a / (b | 1)), put(a % (b | 1)), put((long long)(a | 1) / (j | 1));
    put(min(i, j)), put(max(u, v)), put(min(a, b)), put(unsigned(abs(i | 1))), put(i >> (v & 31)), put(u >> (v & 31));
    put(a << (v & 63)), put((long long)a >> (v & 63)), put(__popc(u)), put(__popcll(a)), put(__clz(i)), put(__clzll(a));
    put(__ffs(i)), put(__brev(u)), put(__byte_perm(u, v, a >> 32)), put(__funnelshift_l(u, v, a >> 32));
    put(__funnelshift_r(u, v, a >> 32)), put((signed char)i), put(short(i) * short(j)), put((u >> 5) & 0x7ff);
    put((i << 7) >> 20), put((u & ~0xff0u) | (v & 0xff) << 4), put(i < j), put(u < v), put(a < b);

    putFloat(__fadd_rn(x, y)), putFloat(__fadd_rz(x, y)), putFloat(__fadd_ru(x, y)), putFloat(__fadd_rd(x, y));
    putFloat(__fmul_rn(x, y)), putFloat(__fmul_rz(x, y)), putFloat(__fmul_ru(x, y)), putFloat(__fmul_rd(x, y));
    putFloat(__fmaf_rn(x, y, z)), putFloat(__fmaf_rz(x, y, z)), putFloat(__fmaf_ru(x, y, z)), putFloat(__fmaf_rd(x, y, z));
    putFloat(x / y), putFloat(__fdiv_rz(x, y)), putFloat(__fdiv_ru(x, y)), putFloat(__frcp_rn(x)), putFloat(sqrtf(x));
    putFloat(__fsqrt_ru(x)), putFloat(fminf(x, y)), putFloat(fmaxf(x, y)), putFloat(fabsf(x)), putFloat(-x);
    putFloat(copysignf(x, y)), putFloat(floorf(x)), putFloat(ceilf(x)), putFloat(rintf(x)), putFloat(truncf(x));
    putFloat(__saturatef(x)), put(x < y), put(x >= y), put(x != y), put(isinf(x));

    put(__float2int_rz(x)), put(__float2int_rn(x)), put(__float2uint_rz(x)), put(__float2int_ru(x));
    putFloat(i), putFloat(u), putFloat(a), putFloat((long long)a), putFloat(__int2float_rz(i)), putFloat(__int2float_ru(i));
    putFloat(p), putFloat(__double2float_rz(p)), putFloat(__double2float_rd(p)), putDouble(x), putDouble(a);
    putDouble(p + q), putDouble(p * q), putDouble(fma(p, q, p)), putDouble(p / q), putDouble(sqrt(p));
    putDouble(fmin(p, q)), putDouble(floor(p));

    u64 wide;
    unsigned word;
    unsigned short half;
    asm("cvt.rzi.s64.f32 %0, %1;" : "=l"(wide) : "f"(x)); put(wide);
    asm("cvt.rzi.u64.f64 %0, %1;" : "=l"(wide) : "d"(p)); put(wide);
    asm("cvt.rzi.s32.f64 %0, %1;" : "=r"(word) : "d"(p)); put(word);
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(x), "f"(y)); put(word);
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(x), "f"(y)); put(word);
    asm("cvt.rz.f16.f32 %0, %1;" : "=h"(half) : "f"(x)); put(half);
    asm("fma.rn.f16x2 %0, %1, %2, %1;" : "=r"(word) : "r"(u), "r"(v)); put(word);
    asm("fma.rn.bf16x2 %0, %1, %2, %1;" : "=r"(word) : "r"(u), "r"(v)); put(word);
    asm("add.ftz.f32 %0, %1, %2;" : "=f"(z) : "f"(x), "f"(y)); putFloat(z);
    asm("bfe.s32 %0, %1, %2, %3;" : "=r"(word) : "r"(u), "r"(v & 63), "r"(v >> 8 & 63)); put(word);
    asm("bfind.s32 %0, %1;" : "=r"(word) : "r"(u)); put(word);
    asm("lop3.b32 %0, %1, %2, %3, 0xe8;" : "=r"(word) : "r"(u), "r"(v), "r"(unsigned(a >> 32))); put(word);
    asm("dp4a.s32.u32 %0, %1, %2, %1;" : "=r"(word) : "r"(u), "r"(v)); put(word);
    asm("{ add.cc.u32 %0, %1, %2; addc.u32 %0, %1, 0; }" : "=&r"(word) : "r"(u), "r"(v)); put(word);
    asm("{ sub.cc.u32 %0, %1, %2; subc.u32 %0, %1, 0; }" : "=&r"(word) : "r"(u), "r"(v)); put(word);

    put(__shfl_sync(~0u, u, v, 8)), put(__shfl_up_sync(~0u, u, 3, 16)), put(__shfl_down_sync(~0u, a, 5, 16));
    put(__shfl_xor_sync(~0u, u, 9)), put(__match_any_sync(~0u, u & 3)), put(__reduce_min_sync(~0u, i));
    put(__reduce_add_sync(threadIdx.x % 32 < 16 ? 0xffff : 0xffff0000, u)), put(__all_sync(~0u, u != 0));
}
