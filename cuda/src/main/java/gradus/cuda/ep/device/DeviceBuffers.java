package gradus.cuda.ep.device;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import gradus.core.ep.Arrivals;
import gradus.core.ep.Batch;
import gradus.core.ep.EpShape;
import gradus.core.ep.Routing;
import gradus.core.ep.Rows;
import gradus.cuda.ep.device.BufferSizes.Buffer;
import gradus.cuda.ep.device.BufferSizes.Part;
import gradus.gpu.DeviceArena;
import gradus.gpu.Struct;
import gradus.gpu.Transfers;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The buffers of the ranks that one launch works for: all of them on one GPU, or a single rank among its peers. Its
 * transfers first wait for the workspace's stream, and then for their own end.
 */
@SuppressWarnings("EnumOrdinal") // The kernels' enums have the same order.
public final class DeviceBuffers {
    private static final String WHAT = "This layer";

    private final DeviceArena workspace;
    private final BufferSizes geometry;
    private final int firstRank;
    private final int ranks;
    private final boolean staged;
    private final DeviceErrorFlag alarm;
    private final Duration timeout;
    private final long[] buffers;
    private final long inboxes;
    private final long window;
    private final long windowTable;

    private DeviceBuffers(
            DeviceArena workspace,
            BufferSizes geometry,
            int firstRank,
            int ranks,
            boolean staged,
            DeviceErrorFlag alarm,
            Duration timeout) {
        this.workspace = workspace;
        this.geometry = geometry;
        this.firstRank = firstRank;
        this.ranks = ranks;
        this.staged = staged;
        this.alarm = alarm;
        this.timeout = timeout;
        buffers = Stream.of(Buffer.values())
                .mapToLong(buffer -> zeros(ranks * geometry.bytes(buffer)))
                .toArray();
        inboxes = zeros(ranks * geometry.inboxBytes(staged));
        window = staged
                ? workspace
                        .pin((long) geometry.windowBytes())
                        .segment()
                        .fill((byte) 0)
                        .address()
                : inboxes;
        windowTable = geometry.apart() ? zeros(geometry.shape().ranks() * Long.BYTES) : 0;
    }

    static DeviceBuffers ofAll(DeviceArena workspace, BufferSizes geometry, DeviceErrorFlag alarm, Duration timeout) {
        return new DeviceBuffers(workspace, geometry, 0, geometry.shape().ranks(), false, alarm, timeout);
    }

    /** One rank, which must then {@link #connect}. If it is staged, its window lies in pinned host memory. */
    public static DeviceBuffers ofOne(
            DeviceArena workspace,
            BufferSizes geometry,
            int rank,
            boolean staged,
            DeviceErrorFlag alarm,
            Duration timeout) {
        return new DeviceBuffers(workspace, geometry, rank, 1, staged, alarm, timeout);
    }

    /** Learns where every rank's window is. */
    public void connect(List<DeviceBuffers> everyRank) {
        long[] windows = everyRank.stream().mapToLong(site -> site.window).toArray();
        transfer(transfers -> transfers.upload(MemorySegment.ofArray(windows), windowTable));
    }

    public DeviceArena workspace() {
        return workspace;
    }

    public BufferSizes geometry() {
        return geometry;
    }

    public boolean isStaged() {
        return staged;
    }

    int ranks() {
        return ranks;
    }

    /** Room for tokens, on all its ranks together. */
    long tokens() {
        return (long) ranks * geometry.maxTokens();
    }

    /** {@code struct Layer} of layer.cuh. */
    Struct layer() {
        EpShape shape = geometry.shape();
        LongStream.Builder longs = LongStream.builder();
        Arrays.stream(buffers).forEach(longs);
        longs.add(windowTable).add(inboxes).add(alarm.address());
        Stream.of(Part.values()).forEach(part -> longs.add((long) geometry.offset(part)));
        longs.add((long) geometry.windowBytes());
        longs.add(geometry.pitch()).add(geometry.receivedPitch()).add(geometry.mailboxPitch());
        return new Struct(
                longs.build().toArray(),
                shape.ranks(),
                firstRank,
                ranks,
                geometry.localExperts(),
                shape.hidden(),
                shape.topK(),
                geometry.maxTokens(),
                geometry.maxRows(),
                geometry.options().format().ordinal(),
                geometry.order().ordinal(),
                geometry.alignment());
    }

    /** Where its experts find their rows. */
    public DeviceExperts.Inboxes inboxes() {
        return new DeviceExperts.Inboxes(
                firstRank,
                ranks,
                receivedRows(firstRank),
                labels(firstRank),
                address(Buffer.ROW_COUNTS, firstRank),
                address(Buffer.RESULTS, firstRank),
                (long) geometry.windowBytes());
    }

    public long address(Buffer buffer, int rank) {
        return buffers[buffer.ordinal()] + own(rank) * (long) geometry.bytes(buffer);
    }

    public long receivedRows(int rank) {
        return inboxes + own(rank) * (long) geometry.windowBytes();
    }

    /** Uploads its ranks' part of a batch that fits. */
    public void load(Batch batch) {
        int[] counts = ownRanks().map(rank -> batch.tokens().get(rank).count()).toArray();
        transfer(transfers -> {
            transfers.upload(MemorySegment.ofArray(counts), address(Buffer.TOKEN_COUNTS, firstRank));
            ownRanks().forEach(rank -> {
                Routing routing = batch.routings().get(rank);
                transfers.upload(batch.tokens().get(rank), address(Buffer.TOKENS, rank));
                transfers.upload(MemorySegment.ofArray(routing.experts()), address(Buffer.IDS, rank));
                transfers.upload(MemorySegment.ofArray(routing.weights()), address(Buffer.WEIGHTS, rank));
            });
        });
    }

    /** Downloads its ranks' output, into rows that are given for all ranks. */
    public void fetch(List<Rows> out) {
        transfer(transfers -> ownRanks().forEach(rank -> transfers.download(address(Buffer.OUT, rank), out.get(rank))));
    }

    /** Downloads what a rank received. */
    public Arrivals arrivals(int rank, Arena arena) {
        int count = ints(Buffer.ROW_COUNTS, rank)[0], slots = geometry.slots();
        Rows rows = Rows.allocate(
                arena, count, geometry.shape().hidden(), geometry.options().format());
        MemorySegment labels = arena.allocate(JAVA_INT, 2L * count * slots);
        transfer(transfers -> {
            transfers.download(receivedRows(rank), rows);
            transfers.download(labels(rank), labels);
        });
        int[] ids = new int[count * slots];
        float[] weights = new float[ids.length];
        for (int i = 0; i < ids.length; i++) {
            ids[i] = labels.getAtIndex(JAVA_INT, 2L * i);
            weights[i] = labels.getAtIndex(JAVA_FLOAT, 2L * i + 1);
        }
        return new Arrivals(rows, Routing.of(slots, ids, weights));
    }

    /** Downloads one rank's buffer. */
    public int[] ints(Buffer buffer, int rank) {
        int[] values = new int[(int) (geometry.bytes(buffer) / Integer.BYTES)];
        transfer(transfers -> transfers.download(address(buffer, rank), MemorySegment.ofArray(values)));
        return values;
    }

    public long[] longs(Buffer buffer, int rank) {
        long[] values = new long[(int) (geometry.bytes(buffer) / Long.BYTES)];
        transfer(transfers -> transfers.download(address(buffer, rank), MemorySegment.ofArray(values)));
        return values;
    }

    public void transfer(Consumer<Transfers> start) {
        await();
        try (Transfers transfers = new Transfers(workspace.gpu(), timeout)) {
            start.accept(transfers);
            transfers.awaitAll();
        }
    }

    /** Waits for the stream, and throws what its kernels reported. */
    public void await() {
        workspace.stream().await("working on a layer", timeout);
        alarm.check();
    }

    private long labels(int rank) {
        return receivedRows(rank) + (long) geometry.offset(Part.LABELS);
    }

    private IntStream ownRanks() {
        return IntStream.range(firstRank, firstRank + ranks);
    }

    private int own(int rank) {
        workspace.requireOpen();
        return Objects.checkIndex(rank - firstRank, ranks);
    }

    private long zeros(double bytes) {
        long address = workspace.allocate(WHAT, (long) bytes);
        workspace.stream().fill(address, 0, (long) bytes / Integer.BYTES);
        return address;
    }
}
