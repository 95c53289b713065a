package gradus.benchmarks.ep;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import gradus.platform.Signals;
import java.lang.foreign.MemorySegment;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;

/**
 * Data, then its signal: with release and acquire, and beside that the mistake. An outcome is the signal, then the
 * data.
 */
public final class SignalStress {
    private static final long DATA = 0;
    private static final long SIGNAL = 8;

    private SignalStress() {}

    @JCStressTest
    @Outcome(id = "1, 0", expect = FORBIDDEN, desc = "The signal overtook its data.")
    @Outcome(expect = ACCEPTABLE, desc = "No signal yet, or the signal with its data.")
    @State
    public static class Published {
        private final MemorySegment memory = MemorySegment.ofArray(new long[2]);

        @Actor
        public void sender() {
            memory.set(JAVA_LONG, DATA, 42);
            Signals.publish(memory, SIGNAL, 1);
        }

        @Actor
        public void receiver(JJ_Result result) {
            result.r2 = memory.get(JAVA_LONG, DATA); // An early read, which the compiler must not reuse below.
            result.r1 = Signals.published(memory, SIGNAL);
            result.r2 |= memory.get(JAVA_LONG, DATA);
        }
    }

    @JCStressTest
    @Outcome(
            id = "1, 0",
            expect = ACCEPTABLE_INTERESTING,
            desc = "The signal overtook its data, as plain accesses allow.")
    @Outcome(expect = ACCEPTABLE, desc = "No signal yet, or the signal with its data.")
    @State
    public static class Plain {
        private final MemorySegment memory = MemorySegment.ofArray(new long[2]);

        @Actor
        public void sender() {
            memory.set(JAVA_LONG, DATA, 42);
            memory.set(JAVA_LONG, SIGNAL, 1);
        }

        @Actor
        public void receiver(JJ_Result result) {
            result.r2 = memory.get(JAVA_LONG, DATA);
            result.r1 = memory.get(JAVA_LONG, SIGNAL);
            result.r2 |= memory.get(JAVA_LONG, DATA);
        }
    }
}
