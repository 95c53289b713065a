package gradus.cuda.ep.device;

import gradus.core.BadInputException;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.EpShape;
import gradus.core.ep.LayerLimits;
import gradus.core.ep.LogFmt;
import gradus.core.ep.RowFormat;
import java.util.stream.Stream;

/**
 * The size of everything that one rank keeps on a GPU. Bytes are doubles, which cannot overflow before they are refused.
 *
 * @param alignment each expert's rows start on a multiple of this
 */
public record BufferSizes(EpShape shape, EpOptions options, Order order, int alignment, Peers peers) {
    private static final int PART_ALIGNMENT = 256;
    private static final int LABEL_BYTES = 8;
    private static final int TRIP_BYTES = 16;

    /** How ranks reach each other. */
    public enum Peers {
        IN_ONE_LAUNCH,
        BY_WINDOWS,
        BY_MESSAGES
    }

    /** What a received row stands for, as in layer.cuh. */
    public enum Order {
        COMPACT,
        EXPANDED,
        LOW_LATENCY
    }

    /** Each is the field of that name in layer.cuh, which explains it. */
    public enum Buffer {
        TOKEN_COUNTS,
        TOKENS,
        IDS,
        WEIGHTS,
        MARKS,
        TRIPS,
        TRIP_ROWS,
        OUT,
        ROW_COUNTS,
        ARRIVALS,
        EXPERT_COUNTS,
        FIRST_ROWS,
        ROWS_PER_EXPERT,
        BARRIERS,
        WAIT_NANOS,

        // The parts of the window, in their order. The experts use those before MESSAGES.
        ROWS,
        LABELS,
        RESULTS,
        MESSAGES,
        COUNTS,
        STARTS,
        FILLED_ROWS,
        SIGNALS;

        boolean isInWindow() {
            return compareTo(ROWS) >= 0;
        }
    }

    public static BufferSizes of(EpShape shape, EpOptions options, Peers peers) {
        Order order = options.mode() == Mode.NORMAL ? Order.COMPACT : Order.LOW_LATENCY;
        return new BufferSizes(shape, options, order, 1, peers);
    }

    public static BufferSizes expanded(EpShape shape, EpOptions options, int alignment) {
        if (options.mode() != Mode.NORMAL) {
            throw new BadInputException(
                    "The expanded layout belongs to normal mode. Low-latency mode is already by expert.");
        }
        LayerLimits.within("The alignment", alignment, 1, LayerLimits.WIDTH);
        return new BufferSizes(shape, options, Order.EXPANDED, alignment, Peers.IN_ONE_LAUNCH);
    }

    /** Refuses a layer whose slots or rows the kernels could not number in 31 bits. */
    public void requireCountable() {
        long ranks = shape.ranks();
        int most = LayerLimits.ARRAY;
        LayerLimits.within("The tokens of all ranks", ranks * maxTokens(), 1, most / shape.topK());
        LayerLimits.within("The rows of all ranks", ranks * maxRows(), 1, most / slots());
        LayerLimits.within("The experts and ranks, times each rank's words of 32 tokens,", marks(), 1, most);
    }

    /** At least 1, so that no buffer and no grid is empty. */
    public int maxTokens() {
        return Math.max(1, shape.maxTokens());
    }

    /** With the padding between experts. */
    public int maxRows() {
        return Math.clamp(shape.maxRows() + (alignment - 1L) * localExperts(), 1, Integer.MAX_VALUE);
    }

    /** Whether each rank keeps a row for every trip that could come to it. Its rows then arrive with gaps. */
    public boolean reservesRows() {
        return peers == Peers.BY_WINDOWS && order == Order.LOW_LATENCY;
    }

    /** How many ranks one launch works for. */
    public int ownRanks() {
        return peers == Peers.IN_ONE_LAUNCH ? shape.ranks() : 1;
    }

    public int localExperts() {
        return shape.placement().localExperts();
    }

    /** The labels of a received row. */
    public int slots() {
        return order == Order.COMPACT ? shape.topK() : 1;
    }

    public long pitch() {
        return RowFormat.BF16.pitch(shape.hidden());
    }

    public long receivedPitch() {
        return options.format().pitch(shape.hidden());
    }

    long messagePitch() {
        return options.logFmt() ? Math.ceilDiv(LogFmt.maxBytes(shape.hidden()), 64) * 64 : 0;
    }

    int words() {
        return Math.ceilDiv(maxTokens(), Integer.SIZE);
    }

    double bytes(Buffer buffer) {
        double slots = (double) maxTokens() * shape.topK(), allTokens = (double) maxTokens() * shape.ranks();
        double rows = reservesRows() ? allTokens * Math.min(shape.topK(), localExperts()) : maxRows();
        return switch (buffer) {
            case TOKEN_COUNTS, ROW_COUNTS, BARRIERS -> Integer.BYTES;
            case TOKENS, OUT -> (double) maxTokens() * pitch();
            case IDS, WEIGHTS -> slots * Integer.BYTES;
            case MARKS, COUNTS, STARTS -> (double) marks() * Integer.BYTES;
            case TRIPS -> slots * TRIP_BYTES;
            case TRIP_ROWS -> slots * Long.BYTES;
            case EXPERT_COUNTS -> localExperts() * Integer.BYTES;
            case FIRST_ROWS -> (localExperts() + 1) * Integer.BYTES;
            case ROWS_PER_EXPERT -> localExperts() * Long.BYTES;
            case WAIT_NANOS -> (peers == Peers.BY_WINDOWS ? shape.ranks() : 1) * Long.BYTES;
            case ROWS -> rows * receivedPitch();
            case LABELS -> (double) maxRows() * slots() * LABEL_BYTES;
            case RESULTS -> rows * pitch();
            case MESSAGES -> rows * messagePitch();
            case ARRIVALS -> (reservesRows() ? (double) maxRows() : 1) * Integer.BYTES;
            case FILLED_ROWS -> (reservesRows() ? allTokens * localExperts() : 1) * Integer.BYTES;
            case SIGNALS -> shape.ranks() * Integer.BYTES;
        };
    }

    /** Where a part starts in the window. */
    double offset(Buffer part) {
        return Stream.of(Buffer.values())
                .filter(earlier -> earlier.isInWindow() && earlier.compareTo(part) < 0)
                .mapToDouble(earlier -> Math.ceil(bytes(earlier) / PART_ALIGNMENT) * PART_ALIGNMENT)
                .sum();
    }

    public double windowBytes() {
        return offset(Buffer.SIGNALS) + Math.ceil(bytes(Buffer.SIGNALS) / PART_ALIGNMENT) * PART_ALIGNMENT;
    }

    /** How much of a window is in device memory. If it is staged, that is a copy of the parts that the experts use. */
    double deviceWindowBytes(boolean staged) {
        return staged ? offset(Buffer.MESSAGES) : windowBytes();
    }

    /** All that one rank takes on its GPU, beside its experts. */
    public double deviceBytes(boolean staged) {
        Stream<Buffer> own = Stream.of(Buffer.values()).filter(buffer -> !buffer.isInWindow());
        return deviceWindowBytes(staged) + own.mapToDouble(this::bytes).sum();
    }

    private long marks() {
        return (long) words() * (shape.experts() + shape.ranks());
    }
}
