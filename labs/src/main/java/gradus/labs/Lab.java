package gradus.labs;

import gradus.core.Settings;
import gradus.core.Words;
import gradus.gpu.KernelCounts;
import java.util.List;
import java.util.Optional;

/**
 * A live experiment. Its pictures and its explanation are functions of the measurement alone, so they cannot tell of an
 * effect that this machine did not show.
 *
 * @param <M> what it measures, as plain data
 */
public interface Lab<M> {

    /** Whom a lab is for. */
    enum Level {
        FIRST_COURSE,
        SECOND_COURSE,
        ADVANCED
    }

    /**
     * What a lab says on every machine.
     *
     * @param topic at most 38 characters, which do not give the answer away
     * @param question for the class to answer before it sees the result. It defines the terms that it uses
     * @param concept the paragraphs that explain the idea, whether or not the effect showed
     */
    record Card(String name, Level level, String topic, String question, List<String> concept) {}

    Card card();

    default String name() {
        return card().name();
    }

    /** Why it cannot run here, and the cure; empty if it can. */
    default Optional<String> obstacle(Settings settings) {
        return Optional.empty();
    }

    /** The same experiment for the simulated GPU, if it has one. */
    default Optional<Lab<?>> simulated() {
        return Optional.empty();
    }

    M measure(Setup setup);

    /** Whether what it measures are times, which other programs can disturb. */
    default boolean measuresTime() {
        return true;
    }

    /** What the simulated GPU counted during a measurement. */
    default List<KernelCounts> counts(M measured) {
        return List.of();
    }

    List<Picture> draw(M measured);

    /** What this measurement showed, in its own figures. */
    Explanation explain(M measured);

    /** In teaching order. */
    static List<Lab<?>> all() {
        return List.of(
                new LostUpdate(),
                new Deadlock(),
                new Amdahl(),
                new WorkStealing(),
                new JitWarmup(),
                new CacheCliff(),
                new AtomicMin(),
                new CounterStride(),
                new GpuMemory(),
                new HotExpert(),
                new Quantize(),
                new HeadOfLine(),
                new SignalOrder());
    }

    static List<String> names() {
        return all().stream().map(Lab::name).toList();
    }

    static Lab<?> named(String name) {
        return Words.choose("lab", name, all(), Lab::name);
    }
}
