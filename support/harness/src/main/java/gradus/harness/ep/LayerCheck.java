package gradus.harness.ep;

import gradus.core.ep.Arrivals;
import gradus.core.ep.Batch;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.Expert;
import gradus.core.ep.Routing;
import gradus.core.ep.RowFormat;
import gradus.core.ep.Rows;
import gradus.harness.Doubt;
import gradus.harness.WrongResultException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Holds what the ranks received, and the output, against the {@link Oracle}.
 *
 * <p>Counts, ids, weights and BF16 arrivals are always checked in full, and so is everything in a small layer. In a
 * large layer a random sample of the computed rows is checked in full, and every other row in one random group of
 * channels. So a lost or misplaced row is always found, and a channel that is wrong in many rows almost always.
 */
final class LayerCheck {
    /** The expert outputs, in channels, that are checked in full: a few tenths of a second on one core. */
    private static final double FULL_CHANNELS = 1 << 25;

    /** The same for a network, in multiply-adds of one layer. */
    private static final double FULL_PRODUCTS = 1 << 28;

    private static final int FEWEST_FULL_TOKENS = 32;

    /** The one NaN that a narrowing gives, as a float's bits. */
    private static final int NAN_BITS = 0x7FFF0000;

    /** A row that a rank must receive. {@code expert} is its local id in low-latency mode, and otherwise 0. */
    private record Arrival(int expert, int source, int token) {}

    private final Batch batch;
    private final EpOptions options;
    private final Oracle oracle;
    private final int localExperts;
    private final double fullShare;
    private final OutputErrors errors = new OutputErrors();

    LayerCheck(Batch batch, EpOptions options) {
        this.batch = batch;
        this.options = options;
        oracle = new Oracle(batch, options);
        localExperts = batch.experts() / batch.ranks();
        double tokens = batch.tokens().stream().mapToLong(Rows::count).sum();
        double affordable =
                options.expert() instanceof Expert.Network network ? FULL_PRODUCTS / network.inner() : FULL_CHANNELS;
        fullShare = Math.min(1, Math.max(affordable / batch.hidden() / batch.topK(), FEWEST_FULL_TOKENS) / tokens);
    }

    /** The share of the tokens whose output is checked in every channel. */
    double fullShare() {
        return fullShare;
    }

    List<Doubt> doubts() {
        return errors.doubts();
    }

    void received(int rank, Arrivals got) {
        List<Arrival> expected = arrivals(rank);
        Rows rows = got.rows();
        Routing labels = got.routing();
        int slots = options.mode() == Mode.NORMAL ? batch.topK() : 1;
        String right = sizes(expected.size(), batch.hidden(), options.format(), expected.size(), slots);
        String theirs = sizes(rows.count(), rows.hidden(), rows.format(), labels.tokens(), labels.topK());
        if (!theirs.equals(right)) {
            throw new WrongResultException("rank " + rank + " received " + theirs + ", not " + right);
        }
        throwFirst(expected.size(), row -> {
            Arrival arrival = expected.get(row);
            return wrongLabel(rank, arrival, labels, row)
                    .or(() -> wrongPayload(arrival, rows, row))
                    .map(problem -> "rank " + rank + "'s received row " + row + ", which should be token "
                            + arrival.token + " of rank " + arrival.source + ", has " + problem);
        });
    }

    void combined(int rank, Rows out) {
        throwFirst(
                out.count(),
                token -> wrongOutput(rank, token, out)
                        .map(problem -> "the output of rank " + rank + "'s token " + token + " has " + problem));
    }

    private static String sizes(int rows, int hidden, RowFormat format, int labels, int slots) {
        return rows + " rows of " + hidden + " channels in " + format + ", and " + labels + " labels of " + slots
                + " slots";
    }

    private List<Arrival> arrivals(int rank) {
        List<Arrival> arrivals = new ArrayList<>();
        for (int source = 0; source < batch.ranks(); source++) {
            Routing routing = batch.routings().get(source);
            for (int token = 0; token < routing.tokens(); token++) {
                for (int slot = 0; slot < routing.topK(); slot++) {
                    int local = localId(routing.expert(token, slot), rank);
                    if (local >= 0 && options.mode() == Mode.NORMAL) {
                        arrivals.add(new Arrival(0, source, token));
                        break;
                    } else if (local >= 0) {
                        arrivals.add(new Arrival(local, source, token));
                    }
                }
            }
        }
        arrivals.sort(Comparator.comparingInt(Arrival::expert)); // Stable, so sources and tokens stay in order.
        return arrivals;
    }

    private int localId(int expert, int rank) {
        int local = expert - rank * localExperts;
        return local >= 0 && local < localExperts ? local : -1;
    }

    private Optional<String> wrongLabel(int rank, Arrival arrival, Routing got, int row) {
        Routing sent = batch.routings().get(arrival.source);
        for (int slot = 0; slot < got.topK(); slot++) {
            boolean normal = options.mode() == Mode.NORMAL;
            int id = normal ? localId(sent.expert(arrival.token, slot), rank) : arrival.expert;
            float weight = !normal ? 1 : id < 0 ? 0 : sent.weight(arrival.token, slot);
            if (got.expert(row, slot) != id || Float.compare(got.weight(row, slot), weight) != 0) {
                return Optional.of("local expert " + got.expert(row, slot) + " with weight " + got.weight(row, slot)
                        + " in slot " + slot + ", not " + id + " with " + weight);
            }
        }
        return Optional.empty();
    }

    private Optional<String> wrongPayload(Arrival arrival, Rows rows, int row) {
        boolean copied = rows.format() == RowFormat.BF16;
        if (copied && bytes(rows, row).mismatch(bytes(batch.tokens().get(arrival.source), arrival.token)) < 0) {
            return Optional.empty();
        }
        Span span = copied || drawnForFullCheck() ? new Span(0, batch.hidden()) : randomGroup();
        float[] got = Formats.read(rows, row, span.first, span.count);
        float[] right = oracle.sent(arrival.source, arrival.token, span.first, span.count);
        int i = Arrays.mismatch(got, right);
        return i < 0 ? Optional.empty() : Optional.of(got[i] + " in channel " + (span.first + i) + ", not " + right[i]);
    }

    private Optional<String> wrongOutput(int rank, int token, Rows out) {
        boolean full = drawnForFullCheck();
        Span span = full ? new Span(0, batch.hidden()) : randomGroup();
        float[] got = Formats.read(out, token, span.first, span.count);
        if (!full && options.expert() instanceof Expert.Network) { // Its channels depend on the whole token.
            boolean written = Float.floatToRawIntBits(got[0]) >> 16 != EpRig.POISON;
            return written ? Optional.empty() : Optional.of("never been written");
        }
        Oracle.Expected expected = oracle.combined(rank, token, span.first, span.count);
        double[] tolerance = expected.tolerance();
        for (int i = 0; i < got.length; i++) {
            float right = expected.values()[i];
            // Under a tolerance, a value that is not finite may come out as anything: LogFMT turns NaN into zero.
            boolean matches = tolerance == null
                    ? Float.floatToRawIntBits(got[i])
                            == (Float.isNaN(right) ? NAN_BITS : Float.floatToRawIntBits(right))
                    : !Float.isFinite(right) || Math.abs((double) got[i] - right) <= tolerance[i];
            if (!matches) {
                String within = tolerance == null ? "" : " within " + (float) tolerance[i];
                return Optional.of(got[i] + " in channel " + (span.first + i) + ", not " + right + within);
            }
        }
        errors.add(got, expected.values(), tolerance);
        return Optional.empty();
    }

    private record Span(int first, int count) {}

    private boolean drawnForFullCheck() {
        return ThreadLocalRandom.current().nextDouble() < fullShare;
    }

    private Span randomGroup() {
        int first = ThreadLocalRandom.current().nextInt(Math.ceilDiv(batch.hidden(), Formats.GROUP)) * Formats.GROUP;
        return new Span(first, Math.min(Formats.GROUP, batch.hidden() - first));
    }

    private static MemorySegment bytes(Rows rows, int row) {
        return rows.memory().asSlice(rows.offset(row), rows.rowBytes());
    }

    private static void throwFirst(int rows, IntFunction<Optional<String>> problem) {
        IntStream.range(0, rows)
                .parallel()
                .mapToObj(problem)
                .flatMap(Optional::stream)
                .findFirst()
                .ifPresent(found -> {
                    throw new WrongResultException(found);
                });
    }
}
