package gradus.epcomm.fabric;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import gradus.epcomm.fabric.Fabric.Event;
import gradus.epcomm.fabric.Fabric.Kind;
import gradus.epcomm.fabric.Wiring.Atomic;
import gradus.epcomm.fabric.Wiring.Ordering;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class FabricTest {
    private static final Wiring UNSAFE = new Wiring(Ordering.RELAXED, Atomic.NATIVE, false);

    @ParameterizedTest
    @MethodSource("gradus.epcomm.fabric.Wiring#all")
    void onlyAnUnfencedNativeAtomicUnderRelaxedOrderingShowsStalePayloads(Wiring wiring) {
        FabricTrial trial = FabricTrial.run(wiring, 100_000, 1);
        if (wiring.equals(UNSAFE)) {
            assertThat(trial.old()).isPositive();
            assertThat(trial.mixed()).isPositive();
        } else {
            assertThat(trial.stale()).isZero();
        }
    }

    /** So that the safe wirings are safe for their own reasons, and not because nothing was ever held up. */
    @ParameterizedTest
    @MethodSource("gradus.epcomm.fabric.Wiring#all")
    void writesPassEachOtherExactlyUnderRelaxedOrdering(Wiring wiring) {
        List<Event> trace = trace(wiring, 1);
        boolean inOrder = writes(trace, Kind.WRITE_LANDED).equals(writes(trace, Kind.WRITE_POSTED));
        assertThat(inOrder).isEqualTo(wiring.ordering() == Ordering.STRICT);
        assertThat(trace).extracting(Event::tick).isSorted();
    }

    @Test
    void theSeedDecidesTheTrace() {
        assertThat(trace(UNSAFE, 7)).isEqualTo(trace(UNSAFE, 7)).isNotEqualTo(trace(UNSAFE, 8));
    }

    @Test
    void aFenceCostsTime() {
        assertThat(FabricTrial.run(UNSAFE.withFence(), 200, 1).ticks())
                .isGreaterThan(FabricTrial.run(UNSAFE, 200, 1).ticks());
    }

    @Test
    void aRaggedPutLandsWholeButLaterAndItsSourceMayBeReused() {
        byte[] bytes = new byte[2 * Fabric.PACKET_BYTES + 3];
        new SplittableRandom(1).nextBytes(bytes);
        Fabric fabric = new Fabric(UNSAFE, 2, 256, 1, _ -> {});
        MemorySegment source = MemorySegment.ofArray(bytes.clone());
        MemorySegment target = fabric.window(1).local().asSlice(5, bytes.length);

        fabric.window(0).put(1, 5, source, 0, bytes.length);
        source.fill((byte) 1);

        assertThat(target.toArray(JAVA_BYTE)).containsOnly(0);
        for (int packet = 0; packet < 3; packet++) {
            fabric.window(1).idle();
        }
        assertThat(target.toArray(JAVA_BYTE)).isEqualTo(bytes);
        assertThat(fabric.step()).isFalse();
    }

    private static List<Event> trace(Wiring wiring, long seed) {
        List<Event> trace = new ArrayList<>();
        FabricTrial.run(wiring, 200, seed, trace::add, _ -> {});
        return trace;
    }

    private static List<String> writes(List<Event> trace, Kind kind) {
        return trace.stream()
                .filter(event -> event.kind() == kind)
                .map(event -> event.value() + " at " + event.offset())
                .toList();
    }
}
