package gradus.labs;

import static gradus.labs.Explanation.text;

import gradus.core.ep.Fp8;
import gradus.core.ep.LogFmt;
import gradus.core.ep.RowFormat;
import gradus.core.ep.RowKernels;
import gradus.core.ep.Rows;
import gradus.labs.Picture.Bar;
import gradus.labs.Picture.Grid;
import gradus.labs.Picture.Row;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Seeded tokens through the number formats of dispatch and combine, and back: first as they are, and then with one huge
 * channel in each, as real models' activations have.
 *
 * <p>{@code ./gradus lab quantize}
 */
final class Quantize implements Lab<Quantize.Measured> {
    private static final int TOKENS = 32;
    private static final int HIDDEN = 7168;
    private static final double DEVIATION = 0.01;
    private static final float OUTLIER = 2000;
    private static final int OUTLIER_CHANNEL = 100;
    private static final int EXAMPLES = 4;

    /** An error must grow by this much to count as harm. */
    private static final double HARM = 2;

    private static final RowKernels KERNELS = new RowKernels();

    /** What a token is sent as. */
    enum Format {
        BF16("BF16"),
        LOGFMT("LogFMT-10"),
        FP8("FP8, scale per 128"),
        /** The mistake that the groups avoid. The library has no such format. */
        FP8_ONE_SCALE("FP8, one scale");

        final String label;

        Format(String label) {
            this.label = label;
        }
    }

    /**
     * One format's round trip.
     *
     * @param bits sent for each value, scales and headers included
     * @param errorPercent the norm of the errors over the norm of the values, leaving the outliers out
     * @param examples what became of the first few values
     */
    record Trip(Format format, double bits, double errorPercent, List<Float> examples) {}

    /** Each list of trips is in the order of the formats. */
    record Measured(List<Float> examples, List<Trip> plain, List<Trip> withOutliers) {}

    @Override
    public Card card() {
        return new Card(
                "quantize",
                Level.ADVANCED,
                "numbers in 16, 10 and 8 bits",
                "In a language model, a token is a piece of text, held as a row of 7,168 numbers called"
                        + " channels. Tokens travel between processes as 16-bit floats (BF16) or as 8-bit floats"
                        + " (FP8).\nFP8 halves the bytes. Does it double the error? And what does one huge channel"
                        + " do to the ordinary ones beside it?",
                List.of(
                        "Each bit of mantissa halves the error. BF16 has 7 such bits and FP8 has 3, so half the"
                                + " bytes cost about 16 times the error. LogFMT spreads 10-bit codes over just the range"
                                + " that a group of channels uses.",
                        "FP8 has a narrow range, so values are scaled to fit it. One outlier then sets the scale,"
                                + " and pushes its neighbours to the bottom of the range. A scale for every 128 channels"
                                + " confines the harm."));
    }

    @Override
    public boolean measuresTime() {
        return false;
    }

    @Override
    public Measured measure(Setup setup) {
        SplittableRandom random = new SplittableRandom(setup.seed());
        float[] values = new float[TOKENS * HIDDEN];
        for (int i = 0; i < values.length; i++) {
            values[i] = (float) random.nextGaussian(0, DEVIATION);
        }
        List<Trip> plain = trips(values);
        for (int token = 0; token < TOKENS; token++) {
            values[token * HIDDEN + OUTLIER_CHANNEL] = OUTLIER;
        }
        return new Measured(examples(values), plain, trips(values));
    }

    private static List<Trip> trips(float[] values) {
        return Stream.of(Format.values()).map(format -> trip(format, values)).toList();
    }

    private static Trip trip(Format format, float[] values) {
        Rows rows = Rows.of(HIDDEN, values);
        long bytes = 0;
        for (int token = 0; token < TOKENS; token++) {
            Rows row = rows.slice(token, 1);
            bytes += switch (format) {
                case BF16 -> row.rowBytes();
                case LOGFMT -> throughLogFmt(row);
                case FP8 -> throughFp8(row);
                case FP8_ONE_SCALE -> throughOneScale(row);
            };
        }
        float[] back = rows.toFloats();
        double errors = 0, squares = 0;
        for (int i = 0; i < values.length; i++) {
            if (values[i] != OUTLIER) {
                errors += Math.pow(back[i] - values[i], 2);
                squares += Math.pow(values[i], 2);
            }
        }
        return new Trip(format, 8.0 * bytes / values.length, 100 * Math.sqrt(errors / squares), examples(back));
    }

    // Each of these three leaves in the row what a receiver would get, and returns the bytes sent.

    private static long throughLogFmt(Rows row) {
        LogFmt codec = KERNELS.newLogFmt(HIDDEN);
        MemorySegment message = Arena.ofAuto().allocate(LogFmt.maxBytes(HIDDEN));
        long bytes = codec.encode(row, 0, message, 0);
        codec.decode(message, 0, row, 0);
        return bytes;
    }

    private static long throughFp8(Rows row) {
        Rows sent = Rows.allocate(Arena.ofAuto(), 1, HIDDEN, RowFormat.FP8);
        KERNELS.cast(row, sent);
        KERNELS.cast(sent, row);
        return sent.rowBytes();
    }

    private static long throughOneScale(Rows row) {
        float largest = 0;
        for (int i = 0; i < HIDDEN; i++) {
            largest = Math.max(largest, Math.abs(row.get(0, i)));
        }
        float multiplier = Fp8.multiplier(largest, RowFormat.FP8), scale = Fp8.scale(largest, RowFormat.FP8);
        for (int i = 0; i < HIDDEN; i++) {
            row.set(0, i, Fp8.decode(Fp8.encode(row.get(0, i) * multiplier)) * scale);
        }
        return HIDDEN + Float.BYTES;
    }

    private static List<Float> examples(float[] values) {
        return IntStream.range(0, EXAMPLES).mapToObj(i -> values[i]).toList();
    }

    @Override
    public List<Picture> draw(Measured measured) {
        List<Row> rows = new ArrayList<>(List.of(row("float32", measured.examples)));
        measured.plain.forEach(trip -> rows.add(row(trip.format.label, trip.examples)));
        List<String> headings = new ArrayList<>(List.of("format"));
        IntStream.range(0, EXAMPLES).forEach(i -> headings.add("channel " + i));
        return List.of(
                Picture.measured("Four values, there and back", new Grid(headings, rows)),
                draw("Error in percent", measured.plain)
                        .noting("Seeded normal values of deviation 0.01. On the right: bits sent for each."),
                draw("Error in percent, with one channel at 2000", measured.withOutliers)
                        .noting("The error is that of the other channels."));
    }

    private static Row row(String label, List<Float> values) {
        List<String> cells = new ArrayList<>(List.of(label));
        values.forEach(value -> cells.add(text("%.7f", value)));
        return new Row(cells, false);
    }

    private static Picture draw(String title, List<Trip> trips) {
        return Picture.bars(
                title, trips, trip -> new Bar(trip.format.label, trip.errorPercent, text("%5.2f bits", trip.bits)));
    }

    @Override
    public Explanation explain(Measured measured) {
        Trip bf16 = find(measured.plain, Format.BF16), fp8 = find(measured.plain, Format.FP8);
        Trip log = find(measured.plain, Format.LOGFMT);
        String seen = text("BF16 was off by %.2f%%, and FP8 by %.2f%%.", bf16.errorPercent, fp8.errorPercent);
        if (fp8.errorPercent < HARM * bf16.errorPercent) {
            return Explanation.notShown(seen, "These values happen to lie near FP8's own. Try another --seed.");
        }
        return Explanation.shown(
                text(
                        "%s Half the bytes cost %.0f times the error. LogFMT was off by %.2f%% with %.2f bits.",
                        seen, fp8.errorPercent / bf16.errorPercent, log.errorPercent, log.bits),
                outliers(measured, log));
    }

    private static String outliers(Measured measured, Trip log) {
        Trip grouped = find(measured.withOutliers, Format.FP8),
                oneScale = find(measured.withOutliers, Format.FP8_ONE_SCALE);
        String scales = oneScale.errorPercent > HARM * grouped.errorPercent
                ? text(
                        "With the outlier, one scale for the token was off by %.1f%%. A scale for every 128 channels confines"
                                + " the harm, to %.1f%%.",
                        oneScale.errorPercent, grouped.errorPercent)
                : text(
                        "With the outlier, one scale (%.1f%%) did about as well as one for every 128 channels (%.1f%%).",
                        oneScale.errorPercent, grouped.errorPercent);
        double logBits = find(measured.withOutliers, Format.LOGFMT).bits;
        return logBits > log.bits
                ? text("%s LogFMT pays in size instead, %.2f bits: it leaves that block in BF16.", scales, logBits)
                : scales;
    }

    private static Trip find(List<Trip> trips, Format format) {
        return trips.stream().filter(trip -> trip.format == format).findFirst().orElseThrow();
    }
}
