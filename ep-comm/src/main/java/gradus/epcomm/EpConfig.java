package gradus.epcomm;

import static gradus.core.ep.LayerLimits.ARRAY;
import static gradus.core.ep.LayerLimits.HIDDEN;
import static gradus.core.ep.LayerLimits.RANKS;
import static gradus.core.ep.LayerLimits.WIDTH;
import static gradus.core.ep.LayerLimits.within;

import gradus.core.BadInputException;
import gradus.core.SystemFiles;
import gradus.core.ep.Placement;
import gradus.core.ep.RowFormat;
import gradus.core.ep.StreamingStores;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What all the ranks of a group agree on. Immutable, and checked when it is built; it allocates nothing. */
public final class EpConfig {
    /** Each rank's memory starts on a multiple of this many bytes, and its size is one. */
    public static final int ALIGNMENT = 128;

    /**
     * By default a rank's rings together take about this much, so that their slots stay in its cache. On two Zen 3
     * cores, rings of 4 to 128 rows were within noise of each other.
     */
    private static final long RING_BYTES = 1 << 20;

    private static final boolean STREAMING_STORES = StreamingStores.areOn();

    /**
     * Fewer rows than this, on all ranks together, are better left in the cache, where the experts will look for them.
     * With 300 MB of L3, streaming 89 MB made a layer take a third longer.
     */
    private static final long STREAMED_BYTES =
            Math.max(64 << 20, SystemFiles.cacheBytes(3).orElse(0L));

    /** Two cores do not fill the memory bus. On Zen 5, gathering rows to stream them cost two ranks a tenth. */
    private static final int FEWEST_STREAMING_RANKS = 3;

    final int ranks;
    final int receivedRows;
    final int expertAlignment;
    final boolean expanded;
    final int ringSlots;
    final int ringChunk;
    final boolean masking;
    final boolean logFmt;
    final MemoryMap map;
    private final Placement placement;
    private final int hidden;
    private final int topK;
    private final int maxTokens;
    private final int lowLatencyTokens;
    private final DataPath path;
    private final int counterStride;
    private final Duration timeout;
    private final boolean alwaysStreams;

    private EpConfig(Builder builder) {
        ranks = within("ranks", builder.ranks, 1, RANKS);
        placement = new Placement(ranks, within("experts", builder.experts, 1, WIDTH));
        hidden = within("hidden", builder.hidden, 1, HIDDEN);
        topK = within("topK", builder.topK, 1, WIDTH);
        maxTokens = within("maxTokens", builder.maxTokens, 0, ARRAY / topK);
        lowLatencyTokens = within("lowLatencyTokens", builder.lowLatencyTokens, 0, ARRAY / topK / ranks);
        expertAlignment = within("expertAlignment", builder.expertAlignment, 1, WIDTH);
        expanded = builder.expanded;
        receivedRows = builder.maxReceivedRows == null
                ? (int) Math.min(worstRows(), ARRAY / topK)
                : within("maxReceivedRows", builder.maxReceivedRows, 0, ARRAY / topK);
        path = builder.path;
        masking = builder.masking;
        logFmt = builder.logFmt;

        int[] ring = builder.ring == null ? defaultRing() : builder.ring;
        ringSlots = ring[0];
        ringChunk = within("The ring's chunk", ring[1], 1, ARRAY / 2);
        if (ringSlots < 2 * ringChunk) {
            throw new BadInputException("A ring of " + ringSlots + " slots must hold two chunks of " + ringChunk
                    + ", or sender and receiver may wait for each other. Use at least " + 2 * ringChunk + " slots.");
        }
        counterStride = builder.counterStride;
        if (counterStride < Long.BYTES || counterStride % Long.BYTES != 0) {
            throw new BadInputException("counterStride must be a positive multiple of 8, not " + counterStride + ".");
        }
        alwaysStreams = builder.alwaysStreams;
        timeout = builder.timeout;
        if (!timeout.isPositive() || timeout.toDays() > 365) {
            throw new BadInputException("The timeout must be more than zero seconds and at most a year.");
        }
        try {
            map = new MemoryMap(this);
        } catch (ArithmeticException overflow) {
            throw new BadInputException(
                    "These sizes need more than 2^63 bytes. Use fewer tokens or a smaller hidden size.", overflow);
        }
    }

    /** Ranks, experts, hidden and topK must be set, and the token cap of each mode that will be used. */
    public static Builder builder() {
        return new Builder();
    }

    /** The bytes of shared memory that each rank needs. */
    public long sizeHint() {
        return map.size;
    }

    public Placement placement() {
        return placement;
    }

    public int hidden() {
        return hidden;
    }

    public int topK() {
        return topK;
    }

    public int maxTokens() {
        return maxTokens;
    }

    public int lowLatencyTokens() {
        return lowLatencyTokens;
    }

    public DataPath path() {
        return path;
    }

    public int counterStride() {
        return counterStride;
    }

    public Duration timeout() {
        return timeout;
    }

    /** Every setting that ranks must share, which is all but the timeout. */
    @Override
    public String toString() {
        return "ranks=" + ranks + " experts=" + placement.experts() + " hidden=" + hidden + " topK=" + topK
                + " maxTokens=" + maxTokens + " maxReceivedRows=" + receivedRows + " expertAlignment=" + expertAlignment
                + " expanded=" + expanded + " path=" + path + " ring=" + ringSlots + "/" + ringChunk
                + " lowLatencyTokens=" + lowLatencyTokens + " masking=" + masking + " logFmt=" + logFmt
                + " counterStride=" + counterStride;
    }

    /** Whether a rank that writes so many bytes in a dispatch should use streaming stores. */
    boolean streams(long bytes) {
        return alwaysStreams || (STREAMING_STORES && paysToStream(bytes));
    }

    boolean paysToStream(long bytes) {
        return ranks >= FEWEST_STREAMING_RANKS && bytes >= STREAMED_BYTES / ranks;
    }

    /** The most rows that one token can become on one rank when rows are grouped by expert. */
    int rowsPerToken() {
        return Math.min(topK, placement.localExperts());
    }

    private long worstRows() {
        long tokens = (long) ranks * maxTokens;
        return expanded ? tokens * rowsPerToken() + (expertAlignment - 1L) * placement.localExperts() : tokens;
    }

    private int[] defaultRing() {
        int chunk = Math.clamp(RING_BYTES / ranks / RowFormat.BF16.pitch(hidden) / 4, 1, 8);
        return new int[] {4 * chunk, chunk};
    }

    /** Collects the settings; {@link #build} checks them. */
    public static final class Builder {
        private int ranks;
        private int experts;
        private int hidden;
        private int topK;
        private int maxTokens;
        private @Nullable Integer maxReceivedRows;
        private int expertAlignment = 1;
        private boolean expanded;
        private DataPath path = DataPath.DIRECT;
        private int @Nullable [] ring;
        private int lowLatencyTokens;
        private boolean masking;
        private boolean logFmt;
        private int counterStride = ALIGNMENT;
        private Duration timeout = Duration.ofSeconds(60);
        private boolean alwaysStreams;

        private Builder() {}

        public Builder ranks(int ranks) {
            this.ranks = ranks;
            return this;
        }

        /** The experts on all ranks together: a multiple of the ranks. */
        public Builder experts(int experts) {
            this.experts = experts;
            return this;
        }

        public Builder hidden(int channels) {
            this.hidden = channels;
            return this;
        }

        public Builder topK(int topK) {
            this.topK = topK;
            return this;
        }

        /** The most tokens that a rank sends in one normal dispatch. */
        public Builder maxTokens(int tokens) {
            this.maxTokens = tokens;
            return this;
        }

        /**
         * The most rows that a rank gets from one normal dispatch. The default, the worst case, grows with the ranks.
         */
        public Builder maxReceivedRows(int rows) {
            this.maxReceivedRows = rows;
            return this;
        }

        /** Rounds the per-expert counts up to this multiple, and in the expanded layout pads each group to it. */
        public Builder expertAlignment(int rows) {
            this.expertAlignment = rows;
            return this;
        }

        /** Makes normal dispatch give a row for each token and local expert, grouped by expert. */
        public Builder expanded(boolean expanded) {
            this.expanded = expanded;
            return this;
        }

        public Builder path(DataPath path) {
            this.path = path;
            return this;
        }

        /** The rows in each ring, and the rows sent for one signal: at most half as many. */
        public Builder ring(int slots, int chunk) {
            this.ring = new int[] {slots, chunk};
            return this;
        }

        /** The most tokens that a rank sends in one low-latency dispatch. */
        public Builder lowLatencyTokens(int tokens) {
            this.lowLatencyTokens = tokens;
            return this;
        }

        /** Makes low-latency calls mask a lost peer and carry on, instead of failing. */
        public Builder masking(boolean masking) {
            this.masking = masking;
            return this;
        }

        /** Makes low-latency combine send its rows in LogFMT-10, which is lossy. */
        public Builder logFmt(boolean logFmt) {
            this.logFmt = logFmt;
            return this;
        }

        /** The bytes between counters. The default is two cache lines, since processors prefetch lines in pairs. */
        public Builder counterStride(int bytes) {
            this.counterStride = bytes;
            return this;
        }

        /** How long a rank waits without progress before it gives a peer up: a minute by default. */
        public Builder timeout(Duration timeout) {
            this.timeout = timeout;
            return this;
        }

        /** For tests, whose rows are few. */
        Builder alwaysStreaming() {
            alwaysStreams = true;
            return this;
        }

        public EpConfig build() {
            return new EpConfig(this);
        }
    }
}
