package gradus.epcomm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.sun.management.ThreadMXBean;
import gradus.core.ep.Routing;
import gradus.core.ep.RowFormat;
import gradus.core.ep.Rows;
import gradus.epcomm.channel.Channel;
import gradus.epcomm.channel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class EnduranceTest {

    /** A round is two or three calls, in either mode, on other tokens than the last. */
    @ParameterizedTest
    @CsvSource({"DIRECT, 8", "RING, 8192"})
    @Tag("slow")
    void thousandsOfCallsWithRandomDelays(DataPath path, int stride) {
        EpConfig.Builder builder =
                Base.config().ranks(3).experts(6).hidden(5).maxTokens(8).lowLatencyTokens(8);
        EpConfig config = builder.path(path).ring(4, 2).counterStride(stride).build();
        List<Batch> batches = IntStream.range(0, 13)
                .mapToObj(seed -> new Batch(config, Batch.FORMATS.get(seed % 4), seed))
                .toList();
        Base.run(builder, buffer -> {
            SplittableRandom shared = new SplittableRandom(1), own = new SplittableRandom(buffer.rank());
            Runnable delay = () -> LockSupport.parkNanos(own.nextInt(8) == 0 ? own.nextInt(300_000) : 0);
            for (int round = 0; round < 1000; round++) {
                Batch batch = batches.get(round % batches.size());
                if (shared.nextInt(3) == 0) {
                    batch.checkNormal(buffer, own.nextBoolean(), delay);
                } else {
                    batch.checkLowLatency(buffer, own.nextBoolean(), delay);
                }
            }
        });
    }

    /** The two ends take turns in a seeded order, so that the ring is seen full, empty and in between. */
    @Test
    void aTwoSlotRingNeverShowsAnOldOrMixedMessage() {
        Channel.Geometry geometry = new Channel.Geometry(2, 1, 64, 256, 0, 128, 8);
        List<MemorySegment> memories =
                List.of(Arena.ofAuto().allocate(512, 8), Arena.ofAuto().allocate(512, 8));
        Channel sender = new Channel(new Window.Shared(0, memories), geometry, 1);
        Channel receiver = new Channel(new Window.Shared(1, memories), geometry, 0);
        SplittableRandom random = new SplittableRandom(2);
        long[] message = new long[8];
        for (long written = 0, flushed = 0, read = 0; read < 100_000; ) {
            assertEquals(2 - (written - read), sender.credit());
            assertEquals(flushed - read, receiver.arrived());
            int turn = random.nextInt(3);
            if (turn == 0 && sender.credit() > 0) {
                Arrays.fill(message, written++);
                sender.fill(MemorySegment.ofArray(message), 0, 64);
            } else if (turn == 1) {
                sender.flush();
                flushed = written;
            } else if (receiver.arrived() > 0) {
                Arrays.fill(message, read++);
                assertArrayEquals(
                        message, memories.get(1).asSlice(receiver.oldest(), 64).toArray(ValueLayout.JAVA_LONG));
                receiver.consume();
            }
        }
    }

    /** Until the JIT has compiled the vector code, every vector is an object; so rounds repeat until one is lean. */
    @ParameterizedTest
    @EnumSource
    void steadyCallsAllocateNoPayload(DataPath path) {
        int tokens = 16, hidden = 4096;
        long payload = 2L * tokens * hidden;
        Routing routing =
                Routing.of(2, IntStream.range(0, 2 * tokens).map(i -> 3 * i % 4).toArray(), new float[2 * tokens]);
        ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
        AtomicLongArray allocated = new AtomicLongArray(2);
        Phaser rounds = new Phaser(2);
        Base.run(Base.config().path(path).hidden(hidden).maxTokens(tokens).lowLatencyTokens(tokens), buffer -> {
            Rows x = Rows.zeros(tokens, hidden), out = Rows.zeros(tokens, hidden);
            Set<MemorySegment> memories = new HashSet<>();
            boolean lean = false;
            for (int round = 0; round < 20_000 && (round < 10 || !lean); round++) {
                long before = threads.getCurrentThreadAllocatedBytes();
                Received received = buffer.dispatch(x, routing);
                buffer.combine(received, received.rows(), out);
                ExpertRows grouped = buffer.lowLatency().dispatch(x, routing, RowFormat.FP8);
                buffer.lowLatency().combine(grouped, buffer.lowLatency().combineBuffer(grouped), out);
                allocated.set(buffer.rank(), threads.getCurrentThreadAllocatedBytes() - before);
                memories.addAll(List.of(received.rows().memory(), grouped.rows().memory()));
                rounds.arriveAndAwaitAdvance();
                lean = Math.max(allocated.get(0), allocated.get(1)) < payload / 8;
                rounds.arriveAndAwaitAdvance();
            }
            assertThat(allocated.get(buffer.rank())).isLessThan(payload / 8);
            assertThat(memories)
                    .as("one place for normal rows and two for low-latency ones")
                    .hasSize(3);
        });
    }
}
