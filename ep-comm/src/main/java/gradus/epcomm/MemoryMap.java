package gradus.epcomm;

import gradus.core.ep.Labels;
import gradus.core.ep.LogFmt;
import gradus.core.ep.RowFormat;
import gradus.epcomm.channel.Channel;
import java.lang.foreign.MemorySegment;

/**
 * Where everything lies in a rank's shared memory. It depends on the configuration alone, never on a call, and no two
 * uses overlap, so modes and token counts can alternate with no cleaning in between.
 */
final class MemoryMap {
    static final String CURE = "Use fewer tokens or a smaller hidden size, or in normal mode the ring path.";

    /** An array of equal items. */
    record Region(long start, long items, long itemBytes) {
        long at(long item) {
            return start + item * itemBytes;
        }

        MemorySegment all(MemorySegment memory) {
            return memory.asSlice(start, items * itemBytes);
        }

        MemorySegment item(MemorySegment memory, long item) {
            return memory.asSlice(at(item), itemBytes);
        }
    }

    // Counters, by the peer that writes them.
    final Region posted;
    final Region left;
    final Region stalled;
    final Region dropped;

    /** By half, then by sender. */
    final Region mailboxes;

    final Channel.Geometry rings;

    // The direct path's areas, by row.
    final Region labels;
    final Region received;
    final Region results;

    // Low-latency mode's areas, by half.
    final Region expertIds;
    final Region tokenSlots;
    final Region resultSlots;
    final long resultPitch;

    /** All the counters lie below this offset, and must start at zero. */
    final long counterBytes;

    final long size;
    final long groupSize;
    private long end;

    MemoryMap(EpConfig config) {
        int ranks = config.ranks, stride = config.counterStride();
        long pitch = RowFormat.BF16.pitch(config.hidden());
        posted = next(ranks, stride);
        left = next(ranks, stride);
        stalled = next(ranks, stride);
        dropped = next(ranks, stride);
        mailboxes = next(2L * ranks, aligned(SignalExchange.messageBytes(config)));

        boolean ring = config.path() == DataPath.RING;
        Region tails = next(ring ? ranks : 0, stride), heads = next(ring ? ranks : 0, stride);
        counterBytes = end;
        Region slots = next(ring ? (long) ranks * config.ringSlots : 0, Math.max(pitch, aligned(labelBytes(config))));
        rings = new Channel.Geometry(
                config.ringSlots,
                config.ringChunk,
                slots.itemBytes(),
                slots.start(),
                tails.start(),
                heads.start(),
                stride);

        long rows = ring ? 0 : config.receivedRows;
        labels = next(Math.min(rows, (long) ranks * config.maxTokens()), labelBytes(config));
        received = next(rows, pitch);
        results = next(config.expanded ? labels.items() : rows, pitch);

        long tokens = config.lowLatencyTokens();
        resultPitch = config.logFmt ? aligned(LogFmt.maxBytes(config.hidden())) : pitch;
        expertIds = next(2, aligned(tokens * config.topK() * Integer.BYTES));
        tokenSlots = next(2, tokens * pitch);
        resultSlots = next(2, Math.multiplyExact(ranks * tokens * config.rowsPerToken(), resultPitch));

        size = end;
        groupSize = Math.multiplyExact(size, ranks);
    }

    /** A label is followed by its token's index at the source. */
    static long labelBytes(EpConfig config) {
        return Labels.bytes(config.topK()) + Long.BYTES;
    }

    private Region next(long items, long itemBytes) {
        Region region = new Region(end, items, itemBytes);
        end = aligned(Math.addExact(end, Math.multiplyExact(items, itemBytes)));
        return region;
    }

    static long aligned(long bytes) {
        return Math.multiplyExact(Math.ceilDiv(bytes, EpConfig.ALIGNMENT), EpConfig.ALIGNMENT);
    }
}
