package gradus.benchmarks.ep;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import gradus.epcomm.channel.Channel;
import gradus.epcomm.channel.Window;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.J_Result;

/**
 * The messages 1, 2 and 3 through a ring of two slots, so that the third reuses a slot. An outcome is the digits read.
 */
@JCStressTest
@Outcome(
        id = {"0", "1", "12", "123"},
        expect = ACCEPTABLE,
        desc = "The messages so far, in order.")
@Outcome(expect = FORBIDDEN, desc = "A slot was read before it was filled, or filled again before it was read.")
@State
public class ChannelStress {
    private static final Channel.Geometry RING = new Channel.Geometry(2, 1, 8, 32, 0, 16, 8);
    private static final MemorySegment MESSAGES = MemorySegment.ofArray(new long[] {1, 2, 3});

    private final MemorySegment inbox = MemorySegment.ofArray(new long[8]);
    private final List<MemorySegment> memories = List.of(MemorySegment.ofArray(new long[8]), inbox);
    private final Channel out = new Channel(new Window.Shared(0, memories), RING, 1);
    private final Channel in = new Channel(new Window.Shared(1, memories), RING, 0);

    @Actor
    public void sender() {
        for (int message = 0; message < 3 && out.credit() > 0; message++) {
            out.fill(MESSAGES, 8L * message, 8);
            out.flush();
        }
    }

    @Actor
    public void receiver(J_Result result) {
        for (int attempt = 0; attempt < 4; attempt++) {
            if (in.arrived() > 0) {
                long message = inbox.get(JAVA_LONG, in.oldest());
                result.r1 = 10 * result.r1 + (message == 0 ? 9 : message);
                in.consume();
            }
        }
    }
}
