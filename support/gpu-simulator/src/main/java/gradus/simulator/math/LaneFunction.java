package gradus.simulator.math;

/**
 * One thread's result from up to four registers. Every register is a long, of which an instruction reads as many low
 * bits as its type has. A predicate is 0 or 1.
 */
@FunctionalInterface
public interface LaneFunction {
    long apply(long a, long b, long c, long d);
}
