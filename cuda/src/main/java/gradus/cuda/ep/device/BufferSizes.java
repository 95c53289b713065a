package gradus.cuda.ep.device;

import gradus.core.BadInputException;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.EpShape;
import gradus.core.ep.LayerLimits;
import gradus.core.ep.LogFmt;
import gradus.core.ep.RowFormat;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * The size of everything that one rank keeps on a GPU. Bytes are doubles, which cannot overflow before they are refused.
 * The enums follow layer.cuh, which explains their constants.
 *
 * @param alignment each expert's rows start on a multiple of this
 * @param apart whether ranks have memories of their own, so that results must be sent back
 */
public record BufferSizes(EpShape shape, EpOptions options, Order order, int alignment, boolean apart) {
    static final int WARP = 32;

    private static final int PART_ALIGNMENT = 256;
    private static final int LABEL_BYTES = 8;
    private static final int TERM_BYTES = 16;

    /** What a received row stands for. */
    public enum Order {
        COMPACT,
        EXPANDED,
        LOW_LATENCY
    }

    /** The parts of a window, which other ranks write to. */
    enum Part {
        ROWS,
        LABELS,
        RETURNS,
        COUNTS,
        STARTS,
        MAILBOXES,
        SIGNALS
    }

    /** The buffers that only a rank's own kernels write to. */
    public enum Buffer {
        TOKEN_COUNTS,
        TOKENS,
        IDS,
        WEIGHTS,
        MARKS,
        TARGETS,
        TERMS,
        OUT,
        ROW_COUNTS,
        EXPERT_COUNTS,
        FIRST_ROWS,
        ROWS_PER_EXPERT,
        RESULTS,
        BARRIERS,
        WAIT_NANOS
    }

    public static BufferSizes of(EpShape shape, EpOptions options, boolean apart) {
        return new BufferSizes(
                shape, options, options.mode() == Mode.NORMAL ? Order.COMPACT : Order.LOW_LATENCY, 1, apart);
    }

    public static BufferSizes expanded(EpShape shape, EpOptions options, int alignment) {
        if (options.mode() != Mode.NORMAL) {
            throw new BadInputException(
                    "The expanded layout belongs to normal mode. Low-latency mode is already by expert.");
        }
        return new BufferSizes(
                shape,
                options,
                Order.EXPANDED,
                LayerLimits.within("The alignment", alignment, 1, LayerLimits.WIDTH),
                false);
    }

    /** Refuses a layer whose slots or rows the kernels could not number in 31 bits. */
    public void requireCountable() {
        long tokens = (long) shape.ranks() * maxTokens(), rows = (long) shape.ranks() * maxRows();
        LayerLimits.within("The tokens of all ranks", tokens, 1, LayerLimits.ARRAY / shape.topK());
        LayerLimits.within("The rows of all ranks", rows, 1, LayerLimits.ARRAY / slots());
        LayerLimits.within(
                "The experts and ranks, times each rank's words of 32 tokens,",
                (long) buckets() * words(),
                1,
                LayerLimits.ARRAY);
    }

    /** The mode whose {@link EpShape#maxRows} counts these rows. */
    public Mode rowsAsIn() {
        return order == Order.COMPACT ? Mode.NORMAL : Mode.LOW_LATENCY;
    }

    /** At least 1, so that no buffer and no grid is empty. */
    int maxTokens() {
        return Math.max(1, shape.maxTokens());
    }

    /** With the padding between experts. */
    int maxRows() {
        return Math.clamp(shape.maxRows() + (alignment - 1L) * localExperts(), 1, Integer.MAX_VALUE);
    }

    int localExperts() {
        return shape.placement().localExperts();
    }

    /** The labels of a received row. */
    int slots() {
        return order == Order.COMPACT ? shape.topK() : 1;
    }

    int words() {
        return Math.ceilDiv(maxTokens(), WARP);
    }

    int buckets() {
        return shape.experts() + shape.ranks();
    }

    long pitch() {
        return RowFormat.BF16.pitch(shape.hidden());
    }

    long receivedPitch() {
        return options.format().pitch(shape.hidden());
    }

    long mailboxPitch() {
        if (options.logFmt()) {
            return Math.ceilDiv(LogFmt.maxBytes(shape.hidden()), 64) * 64;
        }
        return apart ? pitch() : 0;
    }

    double bytes(Buffer buffer) {
        double slots = (double) maxTokens() * shape.topK();
        return switch (buffer) {
            case TOKEN_COUNTS, ROW_COUNTS, BARRIERS -> Integer.BYTES;
            case TOKENS, OUT -> (double) maxTokens() * pitch();
            case IDS, WEIGHTS -> slots * Integer.BYTES;
            case MARKS -> bytes(Part.STARTS);
            case TARGETS -> slots * Long.BYTES;
            case TERMS -> slots * TERM_BYTES;
            case EXPERT_COUNTS -> localExperts() * Integer.BYTES;
            case FIRST_ROWS -> (localExperts() + 1) * Integer.BYTES;
            case ROWS_PER_EXPERT -> localExperts() * Long.BYTES;
            case RESULTS -> (double) maxRows() * pitch();
            case WAIT_NANOS -> (apart ? shape.ranks() : 1) * Long.BYTES;
        };
    }

    @SuppressWarnings("EnumOrdinal") // The parts lie in their order.
    double offset(Part part) {
        return alignedParts().limit(part.ordinal()).sum();
    }

    public double windowBytes() {
        return alignedParts().sum();
    }

    /** The part of a window that the experts read: all of it on the device, or a copy of its start. */
    double inboxBytes(boolean staged) {
        return staged ? offset(Part.RETURNS) : windowBytes();
    }

    /** All that one rank takes on its GPU, beside its experts. */
    public double deviceBytes(boolean staged) {
        return inboxBytes(staged)
                + Stream.of(Buffer.values()).mapToDouble(this::bytes).sum();
    }

    private DoubleStream alignedParts() {
        return Stream.of(Part.values()).mapToDouble(part -> Math.ceil(bytes(part) / PART_ALIGNMENT) * PART_ALIGNMENT);
    }

    private double bytes(Part part) {
        return switch (part) {
            case ROWS -> (double) maxRows() * receivedPitch();
            case LABELS -> (double) maxRows() * slots() * LABEL_BYTES;
            case RETURNS -> (double) maxRows() * Long.BYTES;
            case COUNTS, STARTS -> (double) words() * buckets() * Integer.BYTES;
            case MAILBOXES -> (double) maxTokens() * shape.topK() * mailboxPitch();
            case SIGNALS -> shape.ranks() * Integer.BYTES;
        };
    }
}
