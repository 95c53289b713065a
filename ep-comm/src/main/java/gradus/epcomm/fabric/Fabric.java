package gradus.epcomm.fabric;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import gradus.core.BadInputException;
import gradus.epcomm.channel.Window;
import gradus.epcomm.fabric.Wiring.Atomic;
import gradus.epcomm.fabric.Wiring.Ordering;
import gradus.platform.Signals;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A simulated network under the real channel code. A put is cut into packets, which cross a wire in order and then the
 * receiver's bus, where a few are held up. The {@link Wiring} decides what may pass those. Under one wiring its windows
 * break the promise of {@link Window#signal}, as real hardware has done.
 *
 * <p>Time is counted in ticks and moves only in {@link #step}, so the same seed and calls give the same events. The
 * costs are invented: they model what can happen, not how fast. For one thread at a time.
 */
public final class Fabric {
    public static final int PACKET_BYTES = 64;

    private static final int WIRE_TICKS = 10;
    private static final int BUS_TICKS = 2;
    private static final int HELD_UP_ONE_IN = 16;
    private static final int LONGEST_HOLD_TICKS = 20;

    /** What happened to a packet. */
    public enum Kind {
        WRITE_POSTED,
        SIGNAL_POSTED,
        WRITE_LANDED,
        /** The sender has heard that its writes have landed, and lets the signal go. */
        FENCE_CLEARED,
        SIGNAL_LANDED
    }

    /**
     * One line of the trace.
     *
     * @param offset in the memory of rank {@code to}
     * @param value a signal's value, or the first word of a write, or 0 if that is shorter than a word
     */
    public record Event(long tick, Kind kind, int from, int to, long offset, int bytes, long value) {
        Event then(Kind next, long at) {
            return new Event(at, next, from, to, offset, bytes, value);
        }
    }

    private record Flight(Event event, long number, Runnable effect) {}

    /** The ticks of the latest packets from one rank to another. */
    private static final class Link {
        long departure;
        long writeLanding;
        long signalLanding;

        long landing() {
            return Math.max(writeLanding, signalLanding);
        }
    }

    private final Wiring wiring;
    private final SplittableRandom random;
    private final Consumer<Event> trace;
    private final List<MemorySegment> memories;
    private final List<Window> windows;
    private final Queue<Flight> flights = new PriorityQueue<>(
            Comparator.<Flight>comparingLong(flight -> flight.event.tick).thenComparingLong(Flight::number));
    private long now;
    private long flown;

    /** Gives each rank so many bytes of zeros. {@code trace} hears of each event once it has happened. */
    public Fabric(Wiring wiring, int ranks, long bytes, long seed, Consumer<Event> trace) {
        this.wiring = wiring;
        this.random = new SplittableRandom(seed);
        this.trace = trace;
        memories = Stream.generate(() -> Arena.ofAuto().allocate(bytes, PACKET_BYTES))
                .limit(ranks)
                .toList();
        windows = IntStream.range(0, ranks).<Window>mapToObj(Card::new).toList();
    }

    public Window window(int rank) {
        return windows.get(rank);
    }

    public long now() {
        return now;
    }

    /** Moves the clock to the next event, and lets that one happen. False if nothing is in flight. */
    public boolean step() {
        Flight flight = flights.poll();
        if (flight == null) {
            return false;
        }
        now = flight.event.tick;
        flight.effect.run();
        trace.accept(flight.event);
        return true;
    }

    private void schedule(Event event, Runnable effect) {
        flights.add(new Flight(event, flown++, effect));
    }

    /** One rank's network card. */
    private final class Card implements Window {
        private final int rank;
        private final List<Link> links =
                Stream.generate(Link::new).limit(memories.size()).toList();

        Card(int rank) {
            this.rank = rank;
        }

        @Override
        public int rank() {
            return rank;
        }

        @Override
        public MemorySegment memoryOf(int peer) {
            if (peer != rank) {
                throw new BadInputException("On the fabric, rank " + rank + " cannot read rank " + peer
                        + "'s memory. Use normal mode on the ring path.");
            }
            return memories.get(rank);
        }

        @Override
        public void put(int peer, long offset, MemorySegment from, long fromOffset, long bytes) {
            for (long done = 0; done < bytes; done += PACKET_BYTES) {
                MemorySegment packet = from.asSlice(fromOffset + done, Math.min(PACKET_BYTES, bytes - done));
                write(peer, offset + done, MemorySegment.ofArray(packet.toArray(JAVA_BYTE)));
            }
        }

        private void write(int peer, long offset, MemorySegment packet) {
            Link link = links.get(peer);
            int hold = random.nextInt(HELD_UP_ONE_IN) == 0 ? 1 + random.nextInt(LONGEST_HOLD_TICKS) : 0;
            long lands = depart(link) + WIRE_TICKS + BUS_TICKS + hold;
            if (wiring.ordering() == Ordering.STRICT) {
                lands = Math.max(lands, link.landing());
            }
            link.writeLanding = Math.max(link.writeLanding, lands);

            int bytes = (int) packet.byteSize();
            long word = bytes < Long.BYTES ? 0 : packet.get(JAVA_LONG_UNALIGNED, 0);
            Event posted = new Event(now, Kind.WRITE_POSTED, rank, peer, offset, bytes, word);
            MemorySegment target = memories.get(peer).asSlice(offset, bytes);
            schedule(posted.then(Kind.WRITE_LANDED, lands), () -> target.copyFrom(packet));
            trace.accept(posted);
        }

        @Override
        public void signal(int peer, long offset, long value) {
            Link link = links.get(peer);
            Event posted = new Event(now, Kind.SIGNAL_POSTED, rank, peer, offset, Long.BYTES, value);
            if (wiring.fenced()) {
                fence(link, posted);
            }
            long arrives = depart(link) + WIRE_TICKS;
            long lands;
            if (wiring.atomic() == Atomic.READ_MODIFY_WRITE) {
                lands = Math.max(arrives, link.landing()) + 3 * BUS_TICKS; // A read, its answer, and a write.
            } else if (wiring.ordering() == Ordering.STRICT) {
                lands = Math.max(arrives + BUS_TICKS, link.landing());
            } else {
                lands = arrives + BUS_TICKS; // Whatever is still held up has just been overtaken.
            }
            link.signalLanding = lands;
            schedule(posted.then(Kind.SIGNAL_LANDED, lands), () -> Signals.publish(memories.get(peer), offset, value));
            trace.accept(posted);
        }

        /** Nothing more leaves on this link until word has come back that every earlier write has landed. */
        private void fence(Link link, Event signal) {
            long acknowledged = link.writeLanding + WIRE_TICKS;
            if (link.writeLanding > 0 && acknowledged > now) {
                link.departure = Math.max(link.departure, acknowledged);
                schedule(signal.then(Kind.FENCE_CLEARED, acknowledged), () -> {});
            }
        }

        /** A link sends one packet in a tick. */
        private long depart(Link link) {
            link.departure = Math.max(link.departure, now) + 1;
            return link.departure;
        }

        @Override
        public void idle() {
            step();
        }
    }
}
