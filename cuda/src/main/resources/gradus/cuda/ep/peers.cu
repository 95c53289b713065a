// What multi-gpu adds to cuda's kernels. On one stream, the end of a kernel tells the next that every rank's data is
// there. Ranks with streams of their own must say so themselves: data, then a signal. Each launch here is for one rank.
#include "ep/layer.cuh"

// Pairs with acquire: whoever sees this value also sees all that this rank's stream wrote before it. The scope is the
// system, because the reader may be another GPU and the memory may be the host's.
__device__ inline void release(unsigned* signal, unsigned value) {
    asm volatile("st.release.sys.u32 [%0], %1;" ::"l"(signal), "r"(value) : "memory");
}

__device__ inline unsigned acquire(const unsigned* signal) {
    unsigned value;
    asm volatile("ld.acquire.sys.u32 %0, [%1];" : "=r"(value) : "l"(signal) : "memory");
    return value;
}

// One warp tells every rank that this one has reached its next barrier. The count only grows, so nothing is ever reset,
// and it lives on the device, so a graph can replay the same launch.
KERNEL signal_peers(Layer layer) {
    unsigned reached = *layer.barriers + 1;
    for (int peer = lane(); peer < layer.ranks; peer += WARP) {
        release(layer.at(peer, layer.signals) + layer.firstRank, reached);
    }
    __syncwarp();
    if (lane() == 0) *layer.barriers = reached;
}

// One warp waits until every rank has reached this one's barrier. After the timeout it gives up, and reports the
// peer and what was awaited.
KERNEL await_peers(Layer layer, int awaited, long long timeoutNanos) {
    constexpr long long POLL_ERROR_AFTER_NANOS = 1000000;  // The flag is in host memory, too far to ask at every turn.
    const unsigned* signals = layer.at(layer.firstRank, layer.signals);
    unsigned reached = *layer.barriers;
    unsigned long long start = nanoseconds();
    for (int peer = lane(); peer < layer.ranks; peer += WARP) {
        long long waited = 0;
        while (int(acquire(signals + peer) - reached) < 0) {  // The difference survives the count's wrapping round.
            waited = nanoseconds() - start;
            if (waited > POLL_ERROR_AFTER_NANOS && *layer.error != 0) break;  // One timeout ends every rank's wait.
            if (waited > timeoutNanos) {
                layer.report(SILENT_PEER, layer.firstRank, awaited << 16 | peer);
                break;
            }
        }
        layer.waitNanos[peer] += waited;
    }
}

// Where the window lies in host memory: brings the rows that arrived, and their labels, onto the device.
KERNEL unstage_rows(Layer layer) {
    unsigned spans = ceilDiv(layer.receivedPitch, Span::BYTES), rows = *layer.rowCounts, rank = layer.firstRank;
    for (unsigned i = thisWarp(); i < rows * spans; i += allWarps()) {
        unsigned row = layer.rowOf(i / spans);
        Span span(layer.receivedRow(rank, row), i % spans, layer.receivedPitch);
        span.storeIn(layer.own(rank, layer.rows) + row * layer.receivedPitch);
    }
    for (unsigned i = thisThread(); i < rows * (layer.order == COMPACT ? layer.topK : 1); i += allThreads()) {
        layer.own(rank, layer.labels)[i] = layer.at(rank, layer.labels)[i];
    }
}

// The way back: puts the results in that window, where the peers can read them.
KERNEL stage_results(Layer layer) {
    unsigned spans = ceilDiv(layer.pitch, Span::BYTES), rows = *layer.rowCounts, rank = layer.firstRank;
    for (unsigned i = thisWarp(); i < rows * spans; i += allWarps()) {
        unsigned row = layer.rowOf(i / spans);
        Span(layer.ownResult(rank, row), i % spans, layer.pitch).storeIn(layer.returnedRow(rank, row));
    }
}
