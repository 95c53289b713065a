package gradus.ranks.comm;

import static java.nio.charset.StandardCharsets.UTF_8;

import gradus.ranks.internal.Activity;
import gradus.ranks.internal.Link;
import gradus.ranks.internal.Message;
import gradus.ranks.internal.PendingMessages;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * A communicator, as {@code MPI_Comm} is: one rank's view of a group of ranks, the same on every transport. Only the rank's own thread may use it.
 *
 * <p>A message has any length, on which both ends must agree. Messages between two ranks with one tag arrive in order.
 * A send may wait until its receive has started. Buffers are arrays or segments of an arena that is not confined; the
 * native transport copies arrays, so large messages belong off the heap.
 */
public final class Comm {
    /** Programs use the tags from 0 to this one. MPI promises tags up to 32767, and Gradus uses the rest. */
    public static final int MAX_TAG = 29_999;

    private static final int COLLECTIVE_TAG = MAX_TAG + 1;

    private final PendingMessages pending;
    private final Activity activity;
    private final int[] members;

    // By rank of the link, and shared with every subgroup.
    private final long[] hostKeys;
    private final long[] traffic;

    private final int rank;

    private Comm(PendingMessages pending, Activity activity, int[] members, long[] hostKeys, long[] traffic, int rank) {
        this.pending = pending;
        this.activity = activity;
        this.members = members;
        this.hostKeys = hostKeys;
        this.traffic = traffic;
        this.rank = rank;
    }

    /** All the ranks of a link. They all call this together, to learn who shares a host. */
    public static Comm world(Link link, int rank, int size, Activity activity) {
        int[] everybody = IntStream.range(0, size).toArray();
        long[] hostKeys = new long[size];
        Comm world = new Comm(new PendingMessages(link, activity), activity, everybody, hostKeys, new long[size], rank);
        long hostKey = UUID.nameUUIDFromBytes(link.host().getBytes(UTF_8)).getLeastSignificantBits();
        System.arraycopy(Collectives.allGather(world, hostKey), 0, hostKeys, 0, hostKeys.length);
        return world;
    }

    public int rank() {
        return rank;
    }

    public int size() {
        return members.length;
    }

    public boolean sharesHostWith(int other) {
        return hostKeys[members[other]] == hostKeys[members[rank]];
    }

    /** This rank's number among the members on its host, by which it picks a GPU. */
    public int localRank() {
        return (int) IntStream.range(0, rank).filter(this::sharesHostWith).count();
    }

    /** The lowest member on this host, which tells the host from the others. */
    public int firstOnHost() {
        return IntStream.range(0, size()).filter(this::sharesHostWith).min().orElseThrow();
    }

    /** The members on this host, which share its cores. */
    public int localSize() {
        return (int) IntStream.range(0, size()).filter(this::sharesHostWith).count();
    }

    /**
     * Some of the ranks, this one among them, numbered in the order given: a row of a process grid, say. It costs no
     * message, and shares this communicator's tags.
     */
    public Comm subgroup(int... ranks) {
        int position = Arrays.stream(ranks).boxed().toList().indexOf(rank);
        if (position < 0 || Arrays.stream(ranks).distinct().count() < ranks.length) {
            throw new IllegalArgumentException(Arrays.toString(ranks) + " must be distinct and include " + rank);
        }
        int[] chosen = Arrays.stream(ranks).map(member -> members[member]).toArray();
        return new Comm(pending, activity, chosen, hostKeys, traffic, position);
    }

    /** Names what this rank does from now on. Its time is booked to that name, and a fault is reported with it. */
    public void phase(String name) {
        activity.enter(name);
    }

    public Request startSend(MemorySegment data, int to, int tag) {
        return start(true, data, to, Objects.checkIndex(tag, MAX_TAG + 1));
    }

    public Request startReceive(MemorySegment data, int from, int tag) {
        return start(false, data, from, Objects.checkIndex(tag, MAX_TAG + 1));
    }

    public void send(MemorySegment data, int to, int tag) {
        startSend(data, to, tag).await();
    }

    public void receive(MemorySegment data, int from, int tag) {
        startReceive(data, from, tag).await();
    }

    /** Moves started messages along. Few transports do so by themselves, so call it between blocks of arithmetic. */
    public void progress() {
        pending.progress();
    }

    /** Whether every request of this rank has been seen to end. */
    public boolean isIdle() {
        return pending.isIdle();
    }

    /** All the bytes that this rank has ever started to send to another, on any communicator, or has counted itself. */
    public long traffic(int other) {
        return traffic[members[other]];
    }

    /** For bytes that this rank writes into another's memory, or reads there, with no message. */
    public void countTraffic(int other, long bytes) {
        traffic[members[other]] += bytes;
    }

    Link link() {
        return pending.link();
    }

    /** The members, numbered as on the link. */
    int[] members() {
        return members.clone();
    }

    Request startCollectiveSend(MemorySegment data, int to) {
        return start(true, data, to, COLLECTIVE_TAG);
    }

    Request startCollectiveReceive(MemorySegment data, int from) {
        return start(false, data, from, COLLECTIVE_TAG);
    }

    private Request start(boolean outgoing, MemorySegment data, int peer, int tag) {
        Message message = pending.start(new Message.Envelope(outgoing, members[peer], tag), data);
        countTraffic(peer, outgoing ? data.byteSize() : 0);
        return () -> pending.await(message);
    }
}
