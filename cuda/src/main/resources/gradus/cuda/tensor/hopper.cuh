// Hopper's asynchronous machinery, as wgmma.cu uses it: a ring of buffers that the copy engine fills, and the
// warpgroup matrix instruction.
#pragma once
#include "tensor/tiles.cuh"

constexpr int BARRIER_BYTES = 8;

// One thread's view of a queue in shared memory. Each slot has two barriers: "full" opens when its bytes have arrived,
// and "empty" when every consumer thread has released it. A barrier flips its parity each time that it opens.
template <int SLOTS, int SLOT_BYTES>
class Ring {
  public:
    static constexpr int BYTES = SLOTS * (SLOT_BYTES + 2 * BARRIER_BYTES);

    // The whole block must construct it together. A slot is filled by so many calls of copy and fullAfterOwnCopies.
    __device__ Ring(const void* memory, int consumers, int copies = 1) : base(sharedAddress(memory)) {
        if (threadIdx.x < SLOTS) {
            asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(full(threadIdx.x)), "r"(copies));
            asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(empty(threadIdx.x)), "r"(consumers));
            asm volatile("fence.proxy.async.shared::cta;" ::: "memory");  // Shows them to the copy engine.
        }
        __syncthreads();
    }

    __device__ unsigned address(int slot) const { return base + slot * SLOT_BYTES; }

    // A producer: waits until the next slot is free, which on the first lap it is, and returns it.
    __device__ int reserve() {
        int slot = next;
        await(empty(slot), parity ^ 1);
        advance();
        return slot;
    }

    // A producer: has the copy engine fill the start of a reserved slot.
    __device__ void copy(int slot, const char* from, int bytes) const {
        asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(full(slot)), "r"(bytes) : "memory");
        asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                     :
                     : "r"(address(slot)), "l"(from), "r"(bytes), "r"(full(slot))
                     : "memory");
    }

    // A producer that has started cp.async copies into a reserved slot. The slot is not full before they have arrived.
    __device__ void fullAfterOwnCopies(int slot) const {
        asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(full(slot)) : "memory");
    }

    // The only producer: fills the whole of the next slot.
    __device__ void put(const char* tiles) { copy(reserve(), tiles, SLOT_BYTES); }

    // A consumer: waits until the next slot is full, and returns it.
    __device__ int take() {
        int slot = next;
        await(full(slot), parity);
        advance();
        return slot;
    }

    // A consumer thread that has finished its own reads of this slot.
    __device__ void releaseLane(int slot) const {
        asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(empty(slot)) : "memory");
    }

    // A consumer warp whose wgmma has finished with this slot. No lane read it, so one can speak for all.
    __device__ void releaseWarp(int slot) const {
        if (threadIdx.x % 32 == 0) {
            asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0], 32;" ::"r"(empty(slot)) : "memory");
        }
    }

  private:
    unsigned base;
    int next = 0, parity = 0;

    __device__ unsigned full(int slot) const { return address(SLOTS) + slot * BARRIER_BYTES; }
    __device__ unsigned empty(int slot) const { return full(SLOTS + slot); }

    __device__ void advance() {
        if (++next == SLOTS) next = 0, parity ^= 1;
    }

    __device__ static void await(unsigned barrier, int parity) {
        asm volatile("{ .reg .pred open; again: mbarrier.try_wait.parity.shared::cta.b64 open, [%0], %1; "
                     "@!open bra again; }"
                     :
                     : "r"(barrier), "r"(parity)
                     : "memory");
    }
};

// How wgmma finds an operand in shared memory: its address, 1,024 bytes from 8 lines to the next 8, and the 128-byte
// swizzle. Lengths count chunks, so adding a number of chunks to a descriptor moves it along k.
using Descriptor = unsigned long long;

__device__ inline Descriptor describe(unsigned tile) {
    return 1ull << 62 | Descriptor(8 * LINE_BYTES / 16) << 32 | (tile & 0x3ffff) / 16;
}

#define EIGHT(d, i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3]), \
                    "+f"(d[i + 4]), "+f"(d[i + 5]), "+f"(d[i + 6]), "+f"(d[i + 7])
#define SIXTY_FOUR(d) EIGHT(d, 0), EIGHT(d, 8), EIGHT(d, 16), EIGHT(d, 24), \
                      EIGHT(d, 32), EIGHT(d, 40), EIGHT(d, 48), EIGHT(d, 56)

// Four warps start multiplying 64 x 16 halves in their registers by 16 x 128 halves in shared memory. The product is
// added to `sum`, or replaces it. Neither `sum` nor `a` may be touched before awaitProducts.
__device__ inline void startProduct(float (&sum)[64], const unsigned (&a)[4], Descriptor b, bool add) {
    asm volatile("{ .reg .pred add; setp.ne.b32 add, %69, 0; wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
                 " %0,  %1,  %2,  %3,  %4,  %5,  %6,  %7,  %8,  %9, %10, %11, %12, %13, %14, %15,"
                 "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31,"
                 "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47,"
                 "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
                 "}, {%64, %65, %66, %67}, %68, add, 1, 1, 0; }"
                 : SIXTY_FOUR(sum)
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b), "r"(int(add)));
}

// Orders the warps' own use of registers before the products that follow.
__device__ inline void beginProducts() {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

__device__ inline void commitProducts() {
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

// Naming `sum` keeps the compiler from reading it any earlier.
__device__ inline void awaitProducts(float (&sum)[64]) {
    asm volatile("wgmma.wait_group.sync.aligned 0;" : SIXTY_FOUR(sum)::"memory");
}
