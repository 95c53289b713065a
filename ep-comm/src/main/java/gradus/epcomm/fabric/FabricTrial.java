package gradus.epcomm.fabric;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import gradus.core.RunFailedException;
import gradus.epcomm.channel.Channel;
import gradus.epcomm.fabric.Fabric.Event;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * Numbered messages from rank 0 to rank 1 of a {@link Fabric}, through a {@link Channel} of two slots. Every word of a
 * message is its number, from 1, so the receiver can tell exactly what it has read.
 *
 * @param old messages read when their slot held nothing of them
 * @param mixed messages read when their slot held only a part
 * @param ticks simulated time
 */
public record FabricTrial(Wiring wiring, int messages, int old, int mixed, long ticks) {
    public static final int SLOTS = 2;

    /** Two packets, so that half a message can land. */
    private static final int MESSAGE_BYTES = 2 * Fabric.PACKET_BYTES;

    private static final Channel.Geometry RING = new Channel.Geometry(SLOTS, 1, MESSAGE_BYTES, 256, 0, 128, 64);

    /** What the receiver found when the tail told it that a message had come. */
    public record Read(long tick, long message, boolean stale) {}

    public static FabricTrial run(Wiring wiring, int messages, long seed, Consumer<Event> trace, Consumer<Read> reads) {
        Fabric fabric = new Fabric(wiring, 2, RING.slot(2, 0), seed, trace);
        Channel sender = new Channel(fabric.window(0), RING, 1), receiver = new Channel(fabric.window(1), RING, 0);
        long[] words = new long[MESSAGE_BYTES / Long.BYTES];
        int sent = 0, received = 0, old = 0, mixed = 0;
        do {
            while (sent < messages && sender.credit() > 0) {
                Arrays.fill(words, ++sent);
                sender.fill(MemorySegment.ofArray(words), 0, MESSAGE_BYTES);
                sender.flush();
            }
            while (receiver.arrived() > 0) {
                MemorySegment.copy(fabric.window(1).local(), JAVA_LONG, receiver.oldest(), words, 0, words.length);
                long number = ++received;
                long right = Arrays.stream(words).filter(word -> word == number).count();
                old += right == 0 ? 1 : 0;
                mixed += right > 0 && right < words.length ? 1 : 0;
                reads.accept(new Read(fabric.now(), received, right < words.length));
                receiver.consume();
            }
        } while (fabric.step());
        if (received != messages) {
            throw new RunFailedException("The ring stopped after " + received + " of " + messages + " messages.");
        }
        return new FabricTrial(wiring, messages, old, mixed, fabric.now());
    }

    public static FabricTrial run(Wiring wiring, int messages, long seed) {
        return run(wiring, messages, seed, _ -> {}, _ -> {});
    }

    public int stale() {
        return old + mixed;
    }
}
