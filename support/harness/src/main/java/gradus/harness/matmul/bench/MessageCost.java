package gradus.harness.matmul.bench;

import gradus.core.matmul.DistributedVariant.Ping;
import gradus.core.matmul.DistributedVariant.Work;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** The usual cost of a message: a latency, plus its bytes over a bandwidth. */
public record MessageCost(double latencySeconds, double bytesPerSecond, List<Ping> pingPong) {

    /** The latency is the shortest message's time. The bandwidth is the least-squares slope from there. */
    public static MessageCost fit(List<Ping> pings) {
        Ping shortest = Collections.min(pings, Comparator.comparingLong(Ping::bytes));
        double squares = 0, products = 0;
        for (Ping ping : pings) {
            double bytes = (double) (ping.bytes() - shortest.bytes());
            squares += bytes * bytes;
            products += bytes * Math.max(ping.seconds() - shortest.seconds(), 0);
        }
        return new MessageCost(shortest.seconds(), squares / products, pings);
    }

    double seconds(Work work) {
        return work.messages() * latencySeconds + work.bytes() / bytesPerSecond;
    }
}
