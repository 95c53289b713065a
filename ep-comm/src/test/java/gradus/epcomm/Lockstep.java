package gradus.epcomm;

import gradus.epcomm.channel.Window;
import gradus.epcomm.fabric.Fabric;
import gradus.epcomm.fabric.Fabric.Event;
import gradus.epcomm.fabric.Fabric.Kind;
import gradus.epcomm.fabric.Wiring;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Runs whole ranks on a fabric, one at a time, so that a seed decides everything. A rank keeps the turn until it has
 * nothing to do, and gets it back once a signal has landed in its memory.
 */
final class Lockstep {
    final List<Event> trace = new ArrayList<>();

    /** Hears of each event on the thread that caused it, and may {@link #await} there. */
    Consumer<Event> listener = _ -> {};

    private final EpConfig config;
    private final Fabric fabric;
    private final Semaphore[] turns;
    private final boolean[] signalled;

    /** By rank: what it waits for, or null once it has ended. */
    private final BooleanSupplier[] wishes;

    private Throwable failure;

    Lockstep(EpConfig config, Wiring wiring, long seed) {
        this.config = config;
        fabric = new Fabric(wiring, config.ranks, config.sizeHint(), seed, this::hear);
        turns = new Semaphore[config.ranks];
        Arrays.setAll(turns, _ -> new Semaphore(0));
        signalled = new boolean[config.ranks];
        wishes = new BooleanSupplier[config.ranks];
        Arrays.fill(wishes, (BooleanSupplier) () -> true);
    }

    /** Gives the first failure of any rank, or null. */
    Throwable run(Consumer<EpBuffer> body) {
        CompletableFuture<?>[] ranks = IntStream.range(0, config.ranks)
                .mapToObj(rank -> CompletableFuture.runAsync(() -> live(rank, body), Thread.ofPlatform()::start))
                .toArray(CompletableFuture<?>[]::new);
        passTurn();
        CompletableFuture.allOf(ranks).join();
        return failure;
    }

    void await(int rank, BooleanSupplier wish) {
        wishes[rank] = wish;
        passTurn();
        turns[rank].acquireUninterruptibly();
        if (failure != null) {
            throw new CancellationException("another rank has failed");
        }
    }

    private void live(int rank, Consumer<EpBuffer> body) {
        turns[rank].acquireUninterruptibly();
        try (EpBuffer buffer = new EpBuffer(new Seat(fabric.window(rank), this), config, () -> {})) {
            body.accept(buffer);
        } catch (RuntimeException | Error e) {
            failure = failure == null ? e : failure;
        }
        wishes[rank] = null;
        if (Arrays.stream(wishes).anyMatch(wish -> wish != null)) {
            passTurn();
        }
    }

    private void passTurn() {
        while (true) {
            for (int rank = 0; rank < wishes.length; rank++) {
                if (wishes[rank] != null && (failure != null || wishes[rank].getAsBoolean())) {
                    turns[rank].release();
                    return;
                }
            }
            if (!fabric.step()) {
                failure = new IllegalStateException("every rank waits, and nothing is in flight");
            }
        }
    }

    private void hear(Event event) {
        trace.add(event);
        signalled[event.to()] |= event.kind() == Kind.SIGNAL_LANDED;
        listener.accept(event);
    }

    private record Seat(Window card, Lockstep lockstep) implements Window {
        @Override
        public int rank() {
            return card.rank();
        }

        @Override
        public MemorySegment memoryOf(int peer) {
            return card.memoryOf(peer);
        }

        @Override
        public void put(int peer, long offset, MemorySegment from, long fromOffset, long bytes) {
            card.put(peer, offset, from, fromOffset, bytes);
        }

        @Override
        public void signal(int peer, long offset, long value) {
            card.signal(peer, offset, value);
        }

        @Override
        public void idle() {
            lockstep.signalled[rank()] = false;
            lockstep.await(rank(), () -> lockstep.signalled[rank()]);
        }
    }
}
