package gradus.labs;

import static gradus.labs.Explanation.text;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import gradus.epcomm.channel.Channel;
import gradus.epcomm.channel.Window;
import gradus.harness.results.Estimate;
import gradus.harness.results.Statistics;
import gradus.labs.Picture.Bar;
import gradus.platform.Backoff;
import gradus.threads.team.Team;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A sender has one long message to send, and a small one falls due every 20 microseconds. They travel through the
 * library's {@link Channel} in shared memory, between two threads. The long one goes either to the same peer as the
 * small ones, or to another that is made slow.
 *
 * <p>{@code ./gradus lab head-of-line}
 */
final class HeadOfLine implements Lab<HeadOfLine.Measured> {
    private static final int SLICE_BYTES = 16 << 10;
    private static final int LARGE_SLICES = 1024;
    private static final int SLOW_SLICES = 24;
    private static final long SLOW_NANOS = 1_000_000;
    private static final long PERIOD_NANOS = 20_000;

    /** The last moment at which one falls due: on a busy machine they could fall due faster than they leave. */
    private static final long LAST_DUE_NANOS = 30_000_000;

    // Ranks. One thread plays both receivers.
    private static final int SENDER = 0;
    private static final int QUICK = 1;
    private static final int SLOW = 2;

    private static final Channel.Geometry RING = new Channel.Geometry(8, 1, SLICE_BYTES, 1024, 0, 512, 128);

    /** How the sender treats its long message. */
    enum Policy {
        /** Sends all of it before anything else. */
        WHOLE("whole"),
        /** Sends a slice, waiting for room if need be, and then whatever else is due. */
        SLICED("sliced"),
        /** Sends a slice only if it holds a credit for it, so it never waits. The ring path does this. */
        CREDITS("sliced, on credit");

        final String label;

        Policy(String label) {
            this.label = label;
        }
    }

    /** How long the typical small message waited, and how long the long one took. */
    record Delay(Policy policy, Estimate smallMicros, Estimate longMillis) {
        Bar bar() {
            return new Bar(policy.label, smallMicros.median(), text("%5.1f ms", longMillis.median()));
        }
    }

    /** Each list is in the order of the policies. */
    record Measured(LabThreads threads, List<Delay> behindLarge, List<Delay> behindSlow) {}

    private record Outcome(double smallMicros, double longMillis) {}

    /** One long message and the small ones beside it. A message starts with the time that it fell due, a slice with 0. */
    private static final class Transfer {
        private final List<MemorySegment> memories;
        private final int longPeer;
        private final int slices;
        private final long start = System.nanoTime();
        private final List<Double> waits = new ArrayList<>();
        private double longMillis;
        private volatile boolean allSent;

        Transfer(List<MemorySegment> memories, int longPeer) {
            this.memories = memories;
            this.longPeer = longPeer;
            slices = longPeer == SLOW ? SLOW_SLICES : LARGE_SLICES;
            memories.forEach(memory -> memory.asSlice(0, RING.rings()).fill((byte) 0));
        }

        void send(Policy policy, MemorySegment payload) {
            Channel small = channel(SENDER, QUICK), bulk = longPeer == QUICK ? small : channel(SENDER, SLOW);
            Backoff backoff = Backoff.awake();
            long[] due = {Math.min(now(), LAST_DUE_NANOS)};
            for (int slice = 0; slice < slices; ) {
                if (policy != Policy.CREDITS || bulk.credit() > 0) {
                    push(bulk, payload, (long) slice++ * SLICE_BYTES, SLICE_BYTES);
                } else {
                    backoff.pause();
                }
                if (policy != Policy.WHOLE || slice == slices) {
                    for (long until = Math.min(now(), LAST_DUE_NANOS); due[0] <= until; due[0] += PERIOD_NANOS) {
                        push(small, MemorySegment.ofArray(due), 0, Long.BYTES);
                    }
                }
            }
            allSent = true;
        }

        private static void push(Channel channel, MemorySegment from, long offset, long bytes) {
            Backoff.spinUntil(() -> channel.credit() > 0, Long.MAX_VALUE);
            channel.fill(from, offset, bytes);
            channel.flush();
        }

        void receive(MemorySegment into) {
            Channel quick = channel(QUICK, SENDER), slow = channel(SLOW, SENDER);
            Backoff backoff = Backoff.awake();
            long slowWakesAt = now() + SLOW_NANOS;
            for (int slice = 0; slice < slices || !allSent || quick.arrived() > 0; ) {
                if (quick.arrived() > 0) {
                    long due = memories.get(QUICK).get(JAVA_LONG, quick.oldest());
                    if (due == 0) {
                        takeSlice(quick, into, slice++);
                    } else {
                        waits.add((now() - due) / 1e3);
                        quick.consume();
                    }
                } else if (slow.arrived() > 0 && now() >= slowWakesAt) {
                    takeSlice(slow, into, slice++);
                    slowWakesAt += SLOW_NANOS;
                } else {
                    backoff.pause();
                }
            }
        }

        private void takeSlice(Channel channel, MemorySegment into, long slice) {
            MemorySegment.copy(memories.get(longPeer), channel.oldest(), into, slice * SLICE_BYTES, SLICE_BYTES);
            channel.consume();
            longMillis = now() / 1e6;
        }

        private Channel channel(int rank, int peer) {
            return new Channel(new Window.Shared(rank, memories), RING, peer);
        }

        /** Never 0. */
        private long now() {
            return 1 + System.nanoTime() - start;
        }
    }

    @Override
    public Card card() {
        return new Card(
                "head-of-line",
                Level.ADVANCED,
                "a small message and a large one",
                "An 8-byte message falls due while its sender is busy with 16 MiB. How long does it wait? And can a slow"
                        + " peer delay messages that are not even meant for it?",
                List.of(
                        "A small message that queues behind a large one waits for all of it. That is head-of-line"
                                + " blocking. If the large one is cut into slices, the sender can serve others between"
                                + " them.",
                        "A sender that waits for room at one slow peer still serves none of the others. A credit"
                                + " tells it that there is room before it tries, so it can pass the slow peer by."));
    }

    @Override
    public Measured measure(Setup setup) {
        try (Arena arena = Arena.ofShared();
                Team team = new Team(2)) {
            return new Measured(
                    new LabThreads(2, setup.threads().cores()),
                    delays(team, arena, QUICK, setup.seconds() / 2),
                    delays(team, arena, SLOW, setup.seconds() / 2));
        }
    }

    private static List<Delay> delays(Team team, Arena arena, int longPeer, double budget) {
        long ringBytes = RING.rings() + 3L * RING.slots() * SLICE_BYTES, longBytes = (long) LARGE_SLICES * SLICE_BYTES;
        List<MemorySegment> memories =
                Stream.generate(() -> arena.allocate(ringBytes, 128)).limit(3).toList();
        MemorySegment payload = arena.allocate(longBytes, 128), into = arena.allocate(longBytes, 128);
        List<Delay> delays = new ArrayList<>();
        Rounds.run(budget, List.of(Policy.values()), policy -> {
                    Transfer transfer = new Transfer(memories, longPeer);
                    team.run(thread -> {
                        if (thread == 0) {
                            transfer.send(policy, payload);
                        } else {
                            transfer.receive(into);
                        }
                    });
                    return new Outcome(Statistics.median(transfer.waits), transfer.longMillis);
                })
                .forEach((policy, runs) -> delays.add(new Delay(
                        policy, Estimate.of(runs, Outcome::smallMicros), Estimate.of(runs, Outcome::longMillis))));
        return delays;
    }

    @Override
    public List<Picture> draw(Measured measured) {
        return List.of(
                Picture.bars("Behind 16 MiB to the same peer: microseconds waited", measured.behindLarge, Delay::bar)
                        .noting("Bars are the median small message. On the right: what the long one took."),
                Picture.bars("Behind 384 KiB to a slow peer: microseconds waited", measured.behindSlow, Delay::bar)
                        .noting("That peer is made to take one 16 KiB slice a millisecond."));
    }

    @Override
    public Explanation explain(Measured measured) {
        Delay whole = measured.behindLarge.get(0), sliced = measured.behindLarge.get(1);
        Delay waiting = measured.behindSlow.get(1), onCredit = measured.behindSlow.get(2);
        String large = text(
                "Behind the large message a small one waited %,.0f us, and %,.1f us once that was sliced.",
                whole.smallMicros.median(), sliced.smallMicros.median());
        String slow = text(
                "Beside the slow peer it waited %,.0f us even with slices, and %,.1f us with credits.",
                waiting.smallMicros.median(), onCredit.smallMicros.median());
        String price = sliced.longMillis.isClearlyAbove(whole.longMillis)
                ? text(" The large one paid with %.1f times its time.", sliced.longMillis.over(whole.longMillis))
                : " The large one was not clearly slower for it.";
        return measured.threads
                .compare(large + price, whole.smallMicros, sliced.smallMicros)
                .and(measured.threads.compare(slow, waiting.smallMicros, onCredit.smallMicros));
    }
}
