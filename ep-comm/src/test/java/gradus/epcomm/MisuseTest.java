package gradus.epcomm;

import static gradus.epcomm.Base.floats;
import static gradus.epcomm.Base.ints;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import gradus.core.BadInputException;
import gradus.core.ep.Routing;
import gradus.core.ep.RowFormat;
import gradus.core.ep.RowKernels;
import gradus.core.ep.Rows;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever a caller does with a buffer, the answer is right or the call is refused. */
class MisuseTest {
    /** One token that goes to an expert on each rank, so that every rank receives two rows. */
    private static final Routing TO_BOTH = Routing.of(2, ints(0, 2), floats(.5f, .5f));

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void twoBatchesInFlightEachKeepTheirCombineBuffer(boolean lastFirst) {
        Base.run(Base.config(), buffer -> {
            LowLatency fast = buffer.lowLatency();
            for (int round = 0; round < 3; round++) {
                ExpertRows four = dispatch(fast, 4), eight = dispatch(fast, 8);
                Rows fours = filled(fast, four), eights = filled(fast, eight);
                if (lastFirst) {
                    assertThat(combine(fast, eight, eights)).isEqualTo(8);
                }
                assertThat(combine(fast, four, fours)).isEqualTo(4);
                if (!lastFirst) {
                    assertThat(combine(fast, eight, eights)).isEqualTo(8);
                }
            }
        });
    }

    /** Each rank decides by itself when to fill its buffer, and whether to use one, so the ranks' halves differ. */
    @Test
    void anyScheduleOfTwoBatchesInFlightIsRight() {
        Base.run(Base.config(), buffer -> {
            LowLatency fast = buffer.lowLatency();
            SplittableRandom shared = new SplittableRandom(1), own = new SplittableRandom(buffer.rank() + 2);
            List<InFlight> flying = new ArrayList<>();
            for (int call = 0, next = 1; call < 400; call++) {
                boolean room = flying.isEmpty() || (flying.size() == 1 && flying.getFirst().value == next - 1);
                if (flying.isEmpty() || (room && shared.nextBoolean())) {
                    flying.add(new InFlight(next, dispatch(fast, next++)));
                } else {
                    InFlight batch = flying.remove(shared.nextInt(flying.size()));
                    Rows results = batch.results == null ? batch.received.rows() : batch.results;
                    assertThat(combine(fast, batch.received, results)).isEqualTo(batch.value);
                }
                flying.stream()
                        .filter(_ -> own.nextInt(3) == 0)
                        .forEach(batch -> batch.results = filled(fast, batch.received));
            }
        });
    }

    private static final class InFlight {
        final int value;
        final ExpertRows received;
        Rows results;

        InFlight(int value, ExpertRows received) {
            this.value = value;
            this.received = received;
        }
    }

    @Test
    void aThirdBatchTakesTheOldestBufferAndThatBatchIsRefused() {
        Base.run(Base.config(), buffer -> {
            LowLatency fast = buffer.lowLatency();
            ExpertRows first = dispatch(fast, 1), second = dispatch(fast, 2);
            Rows rowsOfFirst = first.rowsOf(0), ones = filled(fast, first), twos = filled(fast, second);
            ExpertRows third = dispatch(fast, 3);
            Rows threes = filled(fast, third);
            isStale(rowsOfFirst::toFloats, "last two dispatches");
            isStale(() -> combine(fast, first, ones), "At most two");
            assertThatThrownBy(() -> combine(fast, first, Rows.zeros(2, 1))).hasMessageContaining("no result slots");
            assertThat(combine(fast, second, twos)).isEqualTo(2);
            isStale(() -> twos.set(0, 0, 9), "combine has begun");
            assertThat(combine(fast, third, threes)).isEqualTo(3);
        });
    }

    @ParameterizedTest
    @EnumSource
    void rowsOfAnEarlierDispatchAreRefusedWhereverTheyAreUsed(DataPath path) {
        Base.run(Base.config().path(path), buffer -> {
            Received first = buffer.dispatch(Rows.of(1, 4), TO_BOTH);
            Rows rows = first.rows(), part = rows.slice(1, 1), out = Rows.zeros(1, 1);
            Received second = buffer.dispatch(Rows.of(1, 8), TO_BOTH);
            for (ThrowingCallable use : List.<ThrowingCallable>of(
                    () -> rows.get(0, 0),
                    () -> part.set(0, 0, 1),
                    rows::memory,
                    () -> new RowKernels().cast(rows, Rows.zeros(2, 1)),
                    () -> buffer.combine(first, rows, out),
                    () -> buffer.combine(second, second.rows(), out, part),
                    () -> buffer.dispatch(part, TO_BOTH),
                    () -> buffer.lowLatency().dispatch(part, TO_BOTH, RowFormat.BF16))) {
                isStale(use, "a later dispatch");
            }
            buffer.combine(second, second.rows(), out);
            assertArrayEquals(floats(16), out.toFloats());
        });
    }

    @ParameterizedTest
    @EnumSource
    void normalModesOneCombineBufferIsNeverSharedUnnoticed(DataPath path) {
        Base.run(Base.config().path(path), buffer -> {
            Received first = buffer.dispatch(Rows.of(1, 4), TO_BOTH);
            Rows early = buffer.combineBuffer(first), out = Rows.zeros(1, 1);
            Received second = buffer.dispatch(Rows.of(1, 8), TO_BOTH);
            Rows late = buffer.combineBuffer(second);
            new RowKernels().cast(second.rows(), late);
            isStale(() -> buffer.combine(first, early, out), "one combineBuffer");

            buffer.combine(first, Rows.of(1, 4, 4), out);
            assertArrayEquals(floats(8), out.toFloats());
            if (path == DataPath.DIRECT) {
                isStale(() -> buffer.combine(second, late, out), "a combine of other rows");
            } else {
                buffer.combine(second, late, out);
                assertArrayEquals(floats(16), out.toFloats());
            }
        });
    }

    @Test
    void aSecondThreadIsRefusedAndTheFirstGoesOn() {
        try (EpGroup group = EpGroup.create(Base.config().build())) {
            EpBuffer buffer = group.buffer(0);
            CompletableFuture<Received> first = new CompletableFuture<>();
            Thread thread = Thread.ofPlatform().start(() -> first.complete(Base.dispatch(buffer)));
            while (thread.getState() != Thread.State.TIMED_WAITING) { // It sleeps only while it waits for rank 1.
                Base.sleep(1);
            }
            for (ThrowingCallable call : List.<ThrowingCallable>of(
                    () -> Base.dispatch(buffer), () -> Base.dispatchFast(buffer), buffer::close, group::close)) {
                assertThatThrownBy(call)
                        .isInstanceOf(IllegalStateException.class)
                        .hasMessageContaining("Another thread");
            }
            Base.dispatch(group.buffer(1));
            Rows rows = first.join().rows();
            assertArrayEquals(floats(4, 8, 16, 24), rows.toFloats());
            buffer.close();
            isStale(rows::toFloats, "closed");
        }
    }

    @Test
    void aDeliveryIsHeldToItsOrder() {
        Base.run(Base.config().alwaysStreaming(), buffer -> {
            Rows x = Rows.of(1, 4 + buffer.rank());
            Delivery delivery = buffer.reserve(TO_BOTH, RowFormat.BF16);
            delivery.put(0, x, 0);
            assertThatThrownBy(() -> delivery.put(0, x, 0)).hasMessageContaining("one put");
            assertThatThrownBy(() -> delivery.put(1, Rows.zeros(1, 2), 0)).hasMessageContaining("format");
            assertThatThrownBy(delivery::signal).hasMessageContaining("after every trip");
            assertThatThrownBy(delivery::await).hasMessageContaining("after signal");
            assertThatThrownBy(() -> Base.dispatch(buffer)).hasMessageContaining("has not ended");
            assertThatThrownBy(CompletableFuture.runAsync(() -> delivery.put(1, x, 0))::join)
                    .hasMessageContaining("belongs to");
            delivery.put(1, x, 0);
            delivery.signal();
            assertArrayEquals(floats(4, 5), delivery.await().rows().toFloats());
        });
        Base.run(
                Base.config().path(DataPath.RING),
                buffer -> assertThatThrownBy(() -> buffer.reserve(TO_BOTH, RowFormat.BF16))
                        .hasMessageContaining("direct path"));
    }

    private static ExpertRows dispatch(LowLatency fast, float value) {
        return fast.dispatch(Rows.of(1, value), TO_BOTH, RowFormat.BF16);
    }

    private static Rows filled(LowLatency fast, ExpertRows received) {
        Rows results = fast.combineBuffer(received);
        new RowKernels().cast(received.rows(), results);
        return results;
    }

    private static float combine(LowLatency fast, ExpertRows received, Rows results) {
        return fast.startCombine(received, results, Rows.zeros(1, 1)).receive().get(0, 0);
    }

    private static void isStale(ThrowingCallable use, String cause) {
        assertThatThrownBy(use).isInstanceOf(BadInputException.class).hasMessageContainingAll("stale", cause);
    }
}
