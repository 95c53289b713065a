// cuda's BF16 dispatch on Hopper: the copy engine (TMA) carries the bytes, and threads only give it addresses.
// Compute capability 9.0 only.
//
// Removes: an instruction for every 512 bytes, and the registers that hold them on their way.
// Next bottleneck: the same as before. The memory, or on few multiprocessors their links to it, were already full, so
// this gains a few per cent at most.
//
//   ./gradus bench ep --variants cuda --ranks 8 --hidden 7168 --sms 8,16,32 [--without bulk-copy]
#include "ep/layer.cuh"

constexpr int BARRIER_BYTES = 8;

// Each warp owns `pieceBytes` of shared memory and a barrier. It has a piece of a token brought in, and then each lane
// has it sent to one row. While one warp waits, the others' copies keep the engine busy.
KERNEL dispatch_bulk(Layer layer, int pieceBytes) {
    extern __shared__ __align__(128) char memory[];
    unsigned base = __cvta_generic_to_shared(memory), warp = threadIdx.x / WARP;
    unsigned buffer = base + warp * pieceBytes, barrier = base + blockDim.x / WARP * pieceBytes + warp * BARRIER_BYTES;
    if (lane() == 0) {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(barrier) : "memory");
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    }
    __syncwarp();

    unsigned long long evictFirst;  // For the stores. On an H100 it took a dispatch from 1,045 us to 1,033.
    asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(evictFirst));

    unsigned pieces = ceilDiv(layer.pitch, pieceBytes), parity = 0;
    for (unsigned i = thisWarp(); i < layer.ownTokens() * pieces; i += allWarps()) {
        unsigned token = i / pieces;
        if (!layer.exists(token)) continue;
        int offset = i % pieces * pieceBytes, bytes = min(pieceBytes, int(layer.pitch) - offset);
        if (lane() == 0) {
            asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
                         ::"r"(barrier), "r"(bytes) : "memory");
            asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                         ::"r"(buffer), "l"(layer.tokens + token * layer.pitch + offset), "r"(bytes), "r"(barrier)
                         : "memory");
        }
        for (int slot = lane(); slot < layer.topK; slot += WARP) {
            char* row = layer.tripRows[token * layer.topK + slot];
            // This waits for the GPU's own memory and for no other rank, so it needs no timeout.
            asm volatile("{ .reg .pred full; again: mbarrier.try_wait.parity.shared::cta.b64 full, [%0], %1; "
                         "@!full bra again; }" ::"r"(barrier), "r"(parity) : "memory");
            if (row == nullptr) continue;
            asm volatile("cp.async.bulk.global.shared::cta.bulk_group.L2::cache_hint [%0], [%1], %2, %3;"
                         ::"l"(row + offset), "r"(buffer), "r"(bytes), "l"(evictFirst) : "memory");
        }
        // The buffer is free once the stores have read it, which is well before they arrive.
        asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;" ::: "memory");
        __syncwarp();
        parity ^= 1;
    }
    asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");
}
