package gradus.simulator.instructions;

import gradus.simulator.machine.Warp;
import gradus.simulator.math.LaneFunction;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The loop that applies a function in each lane.
 *
 * <p>The JIT inlines a call only where it has seen one or two targets. So each kind of function gets a copy of the
 * loop's class, in which the call has one target. With a single loop for all, 32 calls took five times as long.
 */
abstract class LaneLoop {
    private static final Map<Class<?>, Constructor<?>> COPIES = new ConcurrentHashMap<>();

    /** The class that is copied. */
    static final class Original extends LaneLoop {
        private final LaneFunction function;

        Original(LaneFunction function) {
            this.function = function;
        }

        @Override
        void run(long[] r, int lanes, int to, int a, int b, int c, int d) {
            for (int lane = 0; lane < Warp.LANES; lane++) {
                if (lanes == -1 || (lanes >> lane & 1) != 0) {
                    r[to + lane] = function.apply(r[a + lane], r[b + lane], r[c + lane], r[d + lane]);
                }
            }
        }
    }

    abstract void run(long[] registers, int lanes, int to, int a, int b, int c, int d);

    static LaneLoop of(LaneFunction function) {
        try {
            return (LaneLoop)
                    COPIES.computeIfAbsent(function.getClass(), _ -> copy()).newInstance(function);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("a copy of the loop has the constructor of the original", e);
        }
    }

    private static Constructor<?> copy() {
        try (InputStream bytes =
                Objects.requireNonNull(LaneLoop.class.getResourceAsStream("LaneLoop$Original.class"))) {
            return MethodHandles.lookup()
                    .defineHiddenClass(bytes.readAllBytes(), true)
                    .lookupClass()
                    .getDeclaredConstructor(LaneFunction.class);
        } catch (IOException | ReflectiveOperationException e) {
            throw new LinkageError("the loop's class file lies beside this one", e);
        }
    }
}
