package gradus.epcomm.channel;

import gradus.platform.Signals;
import java.lang.foreign.MemorySegment;
import java.util.List;

record SharedWindow(int rank, List<MemorySegment> memories) implements Window {

    @Override
    public MemorySegment memoryOf(int peer) {
        return memories.get(peer);
    }

    @Override
    public void put(int peer, long offset, MemorySegment from, long fromOffset, long bytes) {
        MemorySegment.copy(from, fromOffset, memories.get(peer), offset, bytes);
    }

    @Override
    public void signal(int peer, long offset, long value) {
        Signals.publish(memories.get(peer), offset, value);
    }
}
