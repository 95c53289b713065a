package gradus.core;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;

import java.util.List;
import java.util.ServiceLoader;

/** The variants on the class path. */
public final class Variants {
    private static final List<Variant> ALL = ServiceLoader.load(Variant.class, Variant.class.getClassLoader()).stream()
            .map(ServiceLoader.Provider::get)
            .sorted(comparing(Variant::role)
                    .thenComparing(variant -> variant.rung().tier())
                    .thenComparingInt(variant -> variant.rung().step()))
            .toList();

    private Variants() {}

    /** Every variant: the rungs from the bottom up, then the yardsticks, then {@code auto}. */
    public static List<Variant> all() {
        return ALL;
    }

    /** One workload's variants, in the order of {@link #all()}. */
    public static <V extends Variant> List<V> of(Class<V> kind) {
        return ALL.stream().filter(kind::isInstance).map(kind::cast).toList();
    }

    /**
     * The candidates with these names, in the order of the names; all of them if there are no names. An unknown name
     * gets a {@link BadInputException} that lists the names there are.
     */
    public static <V extends Variant> List<V> select(List<V> candidates, List<String> names) {
        List<String> known = candidates.stream().map(Variant::name).distinct().toList();
        for (String name : names) {
            if (!known.contains(name)) {
                throw new BadInputException(
                        "There is no variant '" + name + "'. Choose from " + String.join(", ", known) + ".");
            }
        }
        return candidates.stream()
                .filter(variant -> names.isEmpty() || names.contains(variant.name()))
                .sorted(comparingInt(variant -> names.indexOf(variant.name())))
                .toList();
    }

    /** The variant of one workload with this name. */
    public static <V extends Variant> V named(Class<V> kind, String name) {
        return select(of(kind), List.of(name)).getFirst();
    }
}
