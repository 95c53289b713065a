package gradus.labs;

import static gradus.labs.Explanation.text;

import gradus.core.Words;
import gradus.epcomm.fabric.Fabric;
import gradus.epcomm.fabric.Fabric.Event;
import gradus.epcomm.fabric.FabricTrial;
import gradus.epcomm.fabric.FabricTrial.Read;
import gradus.epcomm.fabric.Wiring;
import gradus.epcomm.fabric.Wiring.Atomic;
import gradus.epcomm.fabric.Wiring.Ordering;
import gradus.labs.Picture.Grid;
import gradus.labs.Picture.Origin;
import gradus.labs.Picture.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The library's channel on the simulated {@link Fabric}: one message whose tail counter overtakes its data, step by
 * step; the same message behind a fence; and the stale reads under every wiring.
 *
 * <p>{@code ./gradus lab signal-order --seed 2}
 */
final class SignalOrder implements Lab<SignalOrder.Measured> {
    static final Wiring UNSAFE = new Wiring(Ordering.RELAXED, Atomic.NATIVE, false);

    private static final int MOST_MESSAGES = 100_000;
    private static final int MESSAGES_PER_BUDGET_SECOND = 50_000;
    private static final int TRACED_MESSAGES = 500;

    /**
     * Something that happened to one message, and what the receiver's memory held afterwards.
     *
     * @param tick since the message was posted
     * @param slot the number of the message in each half of its slot
     */
    record Step(long tick, String what, List<Long> slot, long tail, boolean stale) {
        Row row() {
            String halves = text("[%d|%d]", slot.getFirst(), slot.getLast());
            return new Row(List.of(Long.toString(tick), what, halves, Long.toString(tail)), stale);
        }
    }

    /** The two traces are of the first stale message, or are empty if there was none. */
    record Measured(List<FabricTrial> trials, long message, List<Step> unfenced, List<Step> fenced) {}

    /** Follows one message through the fabric's events. */
    private static final class Trace {
        private final long message;
        private final long[][] slots = new long[FabricTrial.SLOTS][2];
        private final List<Step> steps = new ArrayList<>();
        private long tail;
        private long postedAt;

        Trace(long message) {
            this.message = message;
        }

        void record(Event event) {
            if (event.to() == 0) {
                return; // Credit on its way back.
            }
            int half = (int) (event.offset() / Fabric.PACKET_BYTES % 2);
            String what = switch (event.kind()) {
                case WRITE_POSTED -> "sender writes " + (half == 0 ? "first" : "second") + " half";
                case SIGNAL_POSTED -> "sender raises the counter";
                case FENCE_CLEARED -> "fence: both halves are acknowledged";
                case WRITE_LANDED -> {
                    slotOf(event.value())[half] = event.value();
                    yield (half == 0 ? "first" : "second") + " half lands";
                }
                case SIGNAL_LANDED -> {
                    tail = event.value();
                    yield "the counter lands";
                }
            };
            if (event.value() == message) {
                add(event.tick(), what, false);
            }
        }

        void record(Read read) {
            if (read.message() == message) {
                add(read.tick(), read.stale() ? "receiver reads: STALE" : "receiver reads: right", read.stale());
            }
        }

        private void add(long tick, String what, boolean stale) {
            postedAt = steps.isEmpty() ? tick : postedAt;
            steps.add(new Step(tick - postedAt, what, List.of(slotOf(message)[0], slotOf(message)[1]), tail, stale));
        }

        private long[] slotOf(long number) {
            return slots[(int) (number % FabricTrial.SLOTS)];
        }
    }

    @Override
    public Card card() {
        return new Card(
                "signal-order",
                Level.ADVANCED,
                "a message and its counter (simulated)",
                "A sender writes a message into another host's memory, and only then raises a counter there. The"
                        + " receiver sees the counter rise. Is the message there?",
                List.of(
                        "Under relaxed ordering, the receiver's bus may hold up a write, and a native atomic may"
                                + " pass it. The counter then rises before the message is there, and nothing reports an"
                                + " error.",
                        "It takes both, so there are three cures. Strict ordering lets nothing pass. An atomic"
                                + " that is done as a read and a write waits for earlier writes. A fence holds the signal"
                                + " until the data is acknowledged."));
    }

    @Override
    public Measured measure(Setup setup) {
        int messages =
                Math.clamp((long) (MESSAGES_PER_BUDGET_SECOND * setup.seconds()), TRACED_MESSAGES, MOST_MESSAGES);
        List<FabricTrial> trials = Wiring.all().stream()
                .map(wiring -> FabricTrial.run(wiring, messages, setup.seed()))
                .toList();
        List<Read> reads = new ArrayList<>();
        FabricTrial.run(UNSAFE, TRACED_MESSAGES, setup.seed(), _ -> {}, reads::add);
        // Past the first lap, so that the slot holds an older message and not zeros.
        long message = reads.stream()
                .filter(read -> read.stale() && read.message() > FabricTrial.SLOTS)
                .mapToLong(Read::message)
                .findFirst()
                .orElse(0);
        return new Measured(
                trials, message, follow(UNSAFE, message, setup), follow(UNSAFE.withFence(), message, setup));
    }

    /** The seed holds up the same packets under every wiring, so both traces are of the same delay. */
    private static List<Step> follow(Wiring wiring, long message, Setup setup) {
        Trace trace = new Trace(message);
        FabricTrial.run(wiring, TRACED_MESSAGES, setup.seed(), trace::record, trace::record);
        return trace.steps;
    }

    @Override
    public List<Picture> draw(Measured measured) {
        List<Picture> pictures = new ArrayList<>();
        if (!measured.unfenced.isEmpty()) {
            pictures.add(
                    draw("Message " + measured.message + ", relaxed ordering and native atomics", measured.unfenced)
                            .noting("The slot shows which message each of its two halves holds."));
            pictures.add(draw("The same message, with a fence before the signal", measured.fenced));
        }
        List<Row> rows = measured.trials.stream()
                .map(trial -> new Row(
                        List.of(
                                Words.of(trial.wiring().ordering()),
                                Words.of(trial.wiring().atomic()),
                                trial.wiring().fenced() ? "yes" : "no",
                                text("%,d", trial.old()),
                                text("%,d", trial.mixed()),
                                text("%.1f", ticksEach(trial))),
                        trial.stale() > 0))
                .toList();
        pictures.add(new Picture(
                text("Stale reads in %,d messages", measured.trials.getFirst().messages()),
                Origin.SIMULATED,
                new Grid(List.of("ordering", "atomic", "fence", "old", "mixed", "ticks each"), rows),
                "The channel code is real. The network, its delays and its ticks are a model."));
        return pictures;
    }

    private static Picture draw(String title, List<Step> steps) {
        List<Row> rows = steps.stream().map(Step::row).toList();
        return new Picture(title, Origin.SIMULATED, new Grid(List.of("tick", "event", "slot", "counter"), rows), "");
    }

    @Override
    public Explanation explain(Measured measured) {
        FabricTrial unsafe = trialOf(measured, UNSAFE), fenced = trialOf(measured, UNSAFE.withFence());
        String alsoStale = measured.trials.stream()
                .filter(trial -> trial.stale() > 0 && !trial.wiring().equals(UNSAFE))
                .map(trial -> trial.wiring().toString())
                .collect(Collectors.joining(", "));
        if (!alsoStale.isEmpty()) {
            return Explanation.notShown(
                    "Reads were stale where they never should be: " + alsoStale + ".", "That is a fault in Gradus.");
        }
        if (unsafe.stale() == 0) {
            return Explanation.notShown(
                    text("All %,d messages were read whole.", unsafe.messages()),
                    "No packet was held up for long enough. Try another --seed.");
        }
        return Explanation.shown(text(
                "In this simulation %,d of %,d messages were read before they had arrived. None of the three cures had a stale"
                        + " read. The fence took %.1f times the ticks.",
                unsafe.stale(), unsafe.messages(), ticksEach(fenced) / ticksEach(unsafe)));
    }

    private static FabricTrial trialOf(Measured measured, Wiring wiring) {
        return measured.trials.get(Wiring.all().indexOf(wiring));
    }

    private static double ticksEach(FabricTrial trial) {
        return (double) trial.ticks() / trial.messages();
    }
}
