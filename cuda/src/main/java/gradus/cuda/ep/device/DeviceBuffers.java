package gradus.cuda.ep.device;

import static java.lang.foreign.MemorySegment.ofArray;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.util.Objects.requireNonNull;

import gradus.core.ep.Arrivals;
import gradus.core.ep.Batch;
import gradus.core.ep.Routing;
import gradus.core.ep.Rows;
import gradus.cuda.ep.device.BufferSizes.Buffer;
import gradus.gpu.DeviceArena;
import gradus.gpu.Struct;
import gradus.gpu.StructBuilder;
import gradus.gpu.Transfers;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The buffers of the ranks that one launch works for: all of them on one GPU, or a single rank among its peers. Its
 * transfers first wait for the arena's stream, and then for their own end.
 */
public final class DeviceBuffers {
    private static final Pattern LATER_WORD = Pattern.compile("_(.)");

    private final DeviceArena arena;
    private final BufferSizes sizes;
    private final int firstRank;
    private final int ranks;
    private final DeviceErrorFlag errors;

    /** A buffer's address or, if it is a part of the window, its offset there. */
    private final Map<Buffer, Long> places = new EnumMap<>(Buffer.class);

    private final long deviceWindows;
    private final long window;
    private final long windowTable;

    /**
     * Every rank's buffers or, if each has its window, those of {@code firstRank}, which must then {@link #connect}.
     *
     * @param staged whether the window lies in pinned host memory
     */
    public DeviceBuffers(DeviceArena arena, BufferSizes sizes, int firstRank, boolean staged, DeviceErrorFlag errors) {
        this.arena = arena;
        this.sizes = sizes;
        this.firstRank = firstRank;
        this.errors = errors;
        ranks = sizes.ownRanks();
        for (Buffer buffer : Buffer.values()) {
            places.put(buffer, buffer.isInWindow() ? (long) sizes.offset(buffer) : zeros(ranks * sizes.bytes(buffer)));
        }
        deviceWindows = zeros(ranks * sizes.deviceWindowBytes(staged));
        long windowBytes = (long) sizes.windowBytes();
        window = staged ? arena.pin(windowBytes).fill((byte) 0).address() : deviceWindows;
        windowTable = sizes.peers() == BufferSizes.Peers.BY_WINDOWS
                ? zeros(sizes.shape().ranks() * Long.BYTES)
                : 0;
    }

    /** Learns where every rank's window is. */
    public void connect(List<DeviceBuffers> everyRank) {
        long[] windows = everyRank.stream().mapToLong(rank -> rank.window).toArray();
        transfer(transfers -> transfers.upload(ofArray(windows), windowTable));
    }

    public DeviceArena arena() {
        return arena;
    }

    public BufferSizes sizes() {
        return sizes;
    }

    public int firstRank() {
        return firstRank;
    }

    public boolean isStaged() {
        return window != deviceWindows;
    }

    /** {@code struct Layer} of layer.cuh. */
    @SuppressWarnings("EnumOrdinal") // The kernels' enums have the same order.
    Struct layer() {
        StructBuilder layer = new StructBuilder("ep/layer.cuh", "Layer");
        places.forEach((buffer, place) -> layer.set(fieldOf(buffer), place));
        return layer.set("arrivals", sizes.reservesRows() ? address(Buffer.ARRIVALS, firstRank) : 0)
                .set("windows", windowTable)
                .set("ownWindows", deviceWindows)
                .set("error", errors.address())
                .set("windowBytes", (long) sizes.windowBytes())
                .set("pitch", sizes.pitch())
                .set("receivedPitch", sizes.receivedPitch())
                .set("messagePitch", sizes.messagePitch())
                .set("ranks", sizes.shape().ranks())
                .set("firstRank", firstRank)
                .set("ownRanks", ranks)
                .set("localExperts", sizes.localExperts())
                .set("hidden", sizes.shape().hidden())
                .set("topK", sizes.shape().topK())
                .set("maxTokens", sizes.maxTokens())
                .set("maxRows", sizes.maxRows())
                .set("format", sizes.options().format().ordinal())
                .set("order", sizes.order().ordinal())
                .set("alignment", sizes.alignment())
                .build();
    }

    /** ROW_COUNTS is the field rowCounts. */
    static String fieldOf(Buffer buffer) {
        String words = buffer.name().toLowerCase(Locale.ROOT);
        return LATER_WORD.matcher(words).replaceAll(word -> word.group(1).toUpperCase(Locale.ROOT));
    }

    /** Where one rank's buffer is in device memory. */
    public long address(Buffer buffer, int rank) {
        arena.requireOpen();
        long own = Objects.checkIndex(rank - firstRank, ranks), place = requireNonNull(places.get(buffer));
        return buffer.isInWindow()
                ? deviceWindows + own * (long) sizes.windowBytes() + place
                : place + own * (long) sizes.bytes(buffer);
    }

    /** Uploads its ranks' part of a batch that fits. */
    public void load(Batch batch) {
        int[] counts = ownRanks().map(rank -> batch.tokens().get(rank).count()).toArray();
        transfer(transfers -> {
            transfers.upload(ofArray(counts), address(Buffer.TOKEN_COUNTS, firstRank));
            ownRanks().forEach(rank -> {
                Routing routing = batch.routings().get(rank);
                transfers.upload(batch.tokens().get(rank), address(Buffer.TOKENS, rank));
                transfers.upload(ofArray(routing.experts()), address(Buffer.IDS, rank));
                transfers.upload(ofArray(routing.weights()), address(Buffer.WEIGHTS, rank));
            });
        });
    }

    /** Downloads its ranks' output, into rows that are given for all ranks. */
    public void fetch(List<Rows> out) {
        transfer(transfers -> ownRanks().forEach(rank -> transfers.download(address(Buffer.OUT, rank), out.get(rank))));
    }

    /** Downloads what a rank received. */
    public Arrivals arrivals(int rank, Arena host) {
        int count = ints(Buffer.ROW_COUNTS, rank)[0], slots = sizes.slots();
        Rows rows = Rows.allocate(
                host, count, sizes.shape().hidden(), sizes.options().format());
        MemorySegment labels = host.allocate(JAVA_INT, 2L * count * slots);
        long first = address(Buffer.ROWS, rank);
        int[] filled = ints(Buffer.ARRIVALS, rank);
        transfer(transfers -> {
            if (sizes.reservesRows()) {
                for (int i = 0; i < count; i++) {
                    transfers.download(first + filled[i] * sizes.receivedPitch(), rows.slice(i, 1));
                }
            } else {
                transfers.download(first, rows);
            }
            transfers.download(address(Buffer.LABELS, rank), labels);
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
        int[] values = new int[(int) (sizes.bytes(buffer) / Integer.BYTES)];
        transfer(transfers -> transfers.download(address(buffer, rank), ofArray(values)));
        return values;
    }

    public long[] longs(Buffer buffer, int rank) {
        long[] values = new long[(int) (sizes.bytes(buffer) / Long.BYTES)];
        transfer(transfers -> transfers.download(address(buffer, rank), ofArray(values)));
        return values;
    }

    public void transfer(Consumer<Transfers> start) {
        await();
        arena.transfer(start);
    }

    /** Waits for the stream, and throws what its kernels reported. */
    public void await() {
        arena.await("working on a layer");
        errors.check();
    }

    private IntStream ownRanks() {
        return IntStream.range(firstRank, firstRank + ranks);
    }

    private long zeros(double bytes) {
        long address = arena.allocate("This layer", (long) bytes);
        arena.stream().fill(address, 0, (long) bytes / Integer.BYTES);
        return address;
    }
}
