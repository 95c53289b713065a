package gradus.core.ep;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import gradus.core.BadInputException;
import java.lang.foreign.MemorySegment;

/**
 * The arithmetic on whole rows, in plain loops: the definition, which a faster subclass must match bit for bit. It
 * holds no state, so threads may share one.
 */
public class RowKernels {

    /** Converts one row: a copy between equal formats, otherwise from BF16 to FP8 or back. */
    public final void cast(Rows from, int fromRow, Rows to, int toRow) {
        if (from.format() == to.format() && from.hidden() == to.hidden()) {
            MemorySegment.copy(from.memory(), from.offset(fromRow), to.memory(), to.offset(toRow), from.rowBytes());
            return;
        }
        boolean narrowing = from.format() == RowFormat.BF16;
        if (from.hidden() != to.hidden() || (!narrowing && to.format() != RowFormat.BF16)) {
            throw new BadInputException(
                    "A cast keeps the hidden size and has BF16 on one side, so it cannot turn " + from.hidden()
                            + " channels of " + from.format() + " into " + to.hidden() + " of " + to.format() + ".");
        }
        if (narrowing) {
            quantize(from, fromRow, to, toRow);
        } else {
            dequantize(from, fromRow, to, toRow);
        }
    }

    /** Converts every row. */
    public final void cast(Rows from, Rows to) {
        if (from.count() != to.count()) {
            throw new BadInputException(from.count() + " rows cannot be cast into " + to.count() + ".");
        }
        if (!from.equals(to) && from.memory().asOverlappingSlice(to.memory()).isPresent()) {
            throw new BadInputException("Rows cannot be cast into memory that they overlap. Use other rows.");
        }
        for (int row = 0; row < from.count(); row++) {
            cast(from, row, to, row);
        }
    }

    /** An empty sum of BF16 rows, for one thread to use again and again. */
    public RowSum newSum(int hidden) {
        return new RowSum(hidden);
    }

    /** A LogFMT codec, for one thread to use again and again. */
    public LogFmt newLogFmt(int hidden) {
        return new LogFmt(hidden);
    }

    protected void quantize(Rows from, int fromRow, Rows to, int toRow) {
        for (int group = 0; group < Math.ceilDiv(from.hidden(), Fp8.GROUP); group++) {
            quantizeGroup(from, fromRow, to, toRow, group);
        }
    }

    protected void dequantize(Rows from, int fromRow, Rows to, int toRow) {
        for (int group = 0; group < Math.ceilDiv(from.hidden(), Fp8.GROUP); group++) {
            dequantizeGroup(from, fromRow, to, toRow, group);
        }
    }

    /** One group from BF16 to FP8. A NaN stays NaN and leaves the scale alone; an infinity ruins its own group. */
    protected static void quantizeGroup(Rows from, int fromRow, Rows to, int toRow, int group) {
        MemorySegment in = from.memory(), out = to.memory();
        long source = from.offset(fromRow), target = to.offset(toRow);
        int first = group * Fp8.GROUP, end = first + Math.min(Fp8.GROUP, from.hidden() - first);
        float largest = 0;
        for (int i = first; i < end; i++) {
            float magnitude = Math.abs(Bf16.read(in, source, i));
            if (magnitude > largest) {
                largest = magnitude;
            }
        }
        to.setScale(toRow, group, Fp8.scale(largest, to.format()));
        float multiplier = Fp8.multiplier(largest, to.format());
        for (int i = first; i < end; i++) {
            out.set(JAVA_BYTE, target + i, Fp8.encode(Bf16.read(in, source, i) * multiplier));
        }
    }

    /** One group from FP8 to BF16. */
    protected static void dequantizeGroup(Rows from, int fromRow, Rows to, int toRow, int group) {
        MemorySegment in = from.memory(), out = to.memory();
        long source = from.offset(fromRow), target = to.offset(toRow);
        int first = group * Fp8.GROUP, end = first + Math.min(Fp8.GROUP, from.hidden() - first);
        float scale = from.scale(fromRow, group);
        for (int i = first; i < end; i++) {
            Bf16.write(out, target, i, Fp8.decode(in.get(JAVA_BYTE, source + i)) * scale);
        }
    }
}
