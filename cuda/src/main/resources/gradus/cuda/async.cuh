// Copies from global to shared memory that go on in the background. FLOATS is 1, or 4 if both addresses allow it.
#pragma once

#if __CUDA_ARCH__ >= 800
constexpr bool HAS_ASYNC_COPY = true;

// cp.async goes through no register, and the thread does not wait for it.
template <int FLOATS>
__device__ inline void startCopy(float* to, const float* from, bool wanted) {
    unsigned shared = __cvta_generic_to_shared(to);
    if constexpr (FLOATS == 4) {
        asm volatile("{ .reg .pred p; setp.ne.b32 p, %2, 0; @p cp.async.cg.shared.global [%0], [%1], 16; }"
                     ::"r"(shared), "l"(from), "r"(int(wanted)) : "memory");
    } else {
        asm volatile("{ .reg .pred p; setp.ne.b32 p, %2, 0; @p cp.async.ca.shared.global [%0], [%1], 4; }"
                     ::"r"(shared), "l"(from), "r"(int(wanted)) : "memory");
    }
}

// The same, but what is not wanted becomes zero: the last operand says how many bytes to read.
template <int FLOATS>
__device__ inline void startCopyOrZero(float* to, const float* from, bool wanted) {
    unsigned shared = __cvta_generic_to_shared(to), bytes = wanted ? 4 * FLOATS : 0;
    if constexpr (FLOATS == 4) {
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared), "l"(from), "r"(bytes) : "memory");
    } else {
        asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(shared), "l"(from), "r"(bytes) : "memory");
    }
}

// Makes a group of the copies that this thread has started since the last group.
__device__ inline void closeGroup() { asm volatile("cp.async.commit_group;" ::: "memory"); }

// Waits until at most this thread's newest NEWEST groups are still under way.
template <int NEWEST>
__device__ inline void awaitAllBut() { asm volatile("cp.async.wait_group %0;" ::"n"(NEWEST) : "memory"); }

#else  // Turing copies through registers, and other warps must cover the wait.
constexpr bool HAS_ASYNC_COPY = false;

template <int FLOATS>
__device__ inline void startCopy(float* to, const float* from, bool wanted) {
    if (!wanted) return;
    if constexpr (FLOATS == 4) *reinterpret_cast<float4*>(to) = *reinterpret_cast<const float4*>(from);
    else *to = *from;
}

template <int FLOATS>
__device__ inline void startCopyOrZero(float* to, const float* from, bool wanted) {
    for (int i = 0; i < FLOATS && !wanted; i++) to[i] = 0.0f;
    startCopy<FLOATS>(to, from, wanted);
}

__device__ inline void closeGroup() {}

template <int NEWEST>
__device__ inline void awaitAllBut() {}
#endif
