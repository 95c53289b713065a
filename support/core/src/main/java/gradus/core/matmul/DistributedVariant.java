package gradus.core.matmul;

import gradus.core.Settings;
import gradus.core.Traits;
import java.util.List;

/** A variant that runs as ranks which exchange messages. */
public interface DistributedVariant extends MatmulVariant {

    /** What the busiest rank does in one product: its arithmetic, and the messages that it has to wait for. */
    record Work(double flops, double messages, double bytes) {}

    /** The time of one message, one way. */
    record Ping(long bytes, double seconds) {}

    @Override
    DistributedJob prepare(Shape shape, Settings settings);

    Work work(Shape shape, int ranks);

    /** Times messages of several sizes between two ranks. */
    List<Ping> pingPong(Settings settings);

    /** Whether the user's launcher started the ranks along with this JVM, so that no other JVM can reach them. */
    boolean isTiedToThisJvm();

    @Override
    default Traits traits() {
        return Traits.ofRanks(isTiedToThisJvm());
    }
}
