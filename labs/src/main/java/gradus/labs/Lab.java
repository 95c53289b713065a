package gradus.labs;

import gradus.core.BadInputException;
import gradus.core.Settings;
import java.util.List;
import java.util.Optional;

/**
 * A live experiment. Its pictures and its explanation are functions of the measurement alone, so they cannot tell of an
 * effect that this machine did not show.
 *
 * @param <M> what it measures, as plain data
 */
public interface Lab<M> {

    String name();

    /** What it is about, in at most 50 characters. */
    String topic();

    /** For the class to answer before it sees the result. */
    String question();

    /** Why it cannot run here, and the cure; empty if it can. */
    default Optional<String> obstacle(Settings settings) {
        return Optional.empty();
    }

    M measure(Setup setup);

    List<Picture> draw(M measured);

    Explanation explain(M measured);

    /** In the order of a course: one core, several, messages, numbers, and the GPU. */
    static List<Lab<?>> all() {
        return List.of(
                new JitWarmup(),
                new CacheCliff(),
                new AtomicMin(),
                new CounterStride(),
                new WorkStealing(),
                new HotExpert(),
                new HeadOfLine(),
                new SignalOrder(),
                new Quantize(),
                new GpuMemory());
    }

    static List<String> names() {
        return all().stream().map(Lab::name).toList();
    }

    static Lab<?> named(String name) {
        if (!names().contains(name)) {
            throw new BadInputException(
                    "There is no lab '" + name + "'. Choose from " + String.join(", ", names()) + ".");
        }
        return all().get(names().indexOf(name));
    }
}
