package gradus.epcomm;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.core.BadInputException;
import gradus.core.ep.Routing;
import gradus.core.ep.RowFormat;
import gradus.core.ep.Rows;
import gradus.epcomm.fabric.Fabric.Event;
import gradus.epcomm.fabric.Fabric.Kind;
import gradus.epcomm.fabric.Wiring;
import gradus.epcomm.fabric.Wiring.Atomic;
import gradus.epcomm.fabric.Wiring.Ordering;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The whole ring path on the simulated fabric, where a rank can read no memory but its own. */
class RingPathTest {
    private static final int HIDDEN = 7;
    private static final int TOKENS = 12;
    private static final Wiring UNSAFE = new Wiring(Ordering.RELAXED, Atomic.NATIVE, false);

    private final EpConfig.Builder builder = Base.config()
            .ranks(3)
            .experts(3)
            .hidden(HIDDEN)
            .maxTokens(TOKENS)
            .path(DataPath.RING)
            .ring(2, 1);
    private final EpConfig config = builder.build();
    private final Batch batch = new Batch(config, RowFormat.FP8, 1);

    static List<Wiring> safeWirings() {
        return Wiring.all().stream().filter(wiring -> !wiring.equals(UNSAFE)).toList();
    }

    @ParameterizedTest
    @MethodSource("safeWirings")
    void dispatchAndCombineAreRightWhereNoSignalOvertakes(Wiring wiring) {
        for (long seed = 1; seed <= 3; seed++) {
            assertThat(layer(new Lockstep(config, wiring, seed))).isNull();
        }
    }

    /** A stale count makes the library give up on its peer. A stale row goes unnoticed, until the batch's check. */
    @Test
    void overtakingSignalsSpoilResultsAndTheFenceMendsThem() {
        List<Throwable> failures = LongStream.rangeClosed(1, 12)
                .mapToObj(seed -> layer(new Lockstep(config, UNSAFE, seed)))
                .toList();
        assertThat(failures).doesNotContainNull().hasAtLeastOneElementOfType(AssertionError.class);
        for (long seed = 1; seed <= 12; seed++) {
            assertThat(layer(new Lockstep(config, UNSAFE.withFence(), seed))).isNull();
        }
    }

    @Test
    void theSeedDecidesEveryEventOfALayer() {
        assertThat(traceOf(5)).hasSizeGreaterThan(100).isEqualTo(traceOf(5)).isNotEqualTo(traceOf(6));
    }

    @Test
    void theDirectPathIsRefusedOnTheFabric() {
        Lockstep ranks = new Lockstep(builder.path(DataPath.DIRECT).build(), UNSAFE.withFence(), 1);
        assertThat(layer(ranks)).isInstanceOf(BadInputException.class).hasMessageContaining("ring path");
    }

    /** Rank 0 sends to both peers. Rank 2 hangs at its first row until rank 1 has all of its own. */
    @Test
    void aStuckPeerHoldsUpNobodyElse() {
        int[][] experts = {{1, 2}, {-1, -1}, {0, -1}};
        AtomicInteger atRank1 = new AtomicInteger(), hangs = new AtomicInteger();
        Lockstep ranks = new Lockstep(config, UNSAFE.withFence(), 1);
        ranks.listener = event -> {
            boolean isRow = event.kind() == Kind.WRITE_POSTED && event.bytes() == 2 * HIDDEN;
            if (isRow && event.from() == 2 && atRank1.get() == 0) {
                hangs.incrementAndGet();
                ranks.await(2, () -> atRank1.get() > 0);
            }
        };
        Throwable failure = ranks.run(buffer -> {
            int[] ids = IntStream.range(0, 2 * TOKENS)
                    .map(i -> experts[buffer.rank()][i % 2])
                    .toArray();
            Received received = buffer.dispatch(Rows.zeros(TOKENS, HIDDEN), Routing.of(2, ids, new float[ids.length]));
            if (buffer.rank() == 1) {
                atRank1.set(received.count());
            }
        });
        assertThat(failure).isNull();
        assertThat(hangs).hasValue(1);
        assertThat(atRank1).hasValue(TOKENS);
    }

    private List<Event> traceOf(long seed) {
        Lockstep ranks = new Lockstep(config, UNSAFE.withFence(), seed);
        assertThat(layer(ranks)).isNull();
        return ranks.trace;
    }

    private Throwable layer(Lockstep ranks) {
        return ranks.run(buffer -> batch.checkNormal(buffer, true, () -> {}));
    }
}
