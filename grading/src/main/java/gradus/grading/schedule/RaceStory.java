package gradus.grading.schedule;

import gradus.grading.schedule.AccessLog.Access;
import gradus.grading.schedule.AccessLog.Location;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Picks, from the log of a call that went wrong, the two or three accesses that most likely raced. */
final class RaceStory {
    /** Some accesses to one location, and how likely they are to be the fault. */
    private record Suspect(int weight, List<Access> accesses) {}

    private static final int LOST_UPDATE = 6;

    private RaceStory() {}

    /**
     * A line for each access; empty if nothing looks like a race.
     *
     * @param returnedAt how many of the accesses came before the call returned
     */
    static List<String> of(List<Access> log, int returnedAt, Function<ManagedThread, String> names) {
        Map<Location, List<Access>> byLocation = new LinkedHashMap<>();
        log.forEach(access -> byLocation
                .computeIfAbsent(access.location(), _ -> new ArrayList<>())
                .add(access));
        Optional<Suspect> likeliest = byLocation.values().stream()
                .flatMap(accesses -> overtakings(accesses).stream())
                .max(Comparator.comparingInt(Suspect::weight)
                        .thenComparingInt(suspect -> suspect.accesses.getLast().index()));
        Optional<Access> late = log.stream()
                .skip(returnedAt)
                .filter(access -> access.site().writes()
                        && byLocation.getOrDefault(access.location(), List.of()).stream()
                                .anyMatch(earlier -> earlier.index() < returnedAt
                                        && !earlier.site().writes()
                                        && !earlier.isBy(access.thread())))
                .findFirst();
        if (late.isPresent() && likeliest.map(Suspect::weight).orElse(0) < LOST_UPDATE) {
            return List.of(
                    "the caller returned without waiting for "
                            + names.apply(late.get().thread()) + ";",
                    tell(List.of(late.get()), names).getFirst().replaceFirst("\\.$", " only afterwards."));
        }
        return likeliest
                .filter(suspect -> suspect.weight > 0)
                .map(suspect -> tell(suspect.accesses, names))
                .orElse(List.of());
    }

    /** A thread is overtaken if another thread writes between two of its accesses, or after it has read too early. */
    private static List<Suspect> overtakings(List<Access> accesses) {
        List<Suspect> suspects = new ArrayList<>();
        Map<ManagedThread, Access> previous = new HashMap<>();
        Access write = null, first = accesses.getFirst();
        for (Access access : accesses) {
            if (write == null && access.site().writes() && !first.isBy(access.thread())) {
                suspects.add(new Suspect(1, List.of(first, access)));
            }
            Access own = previous.put(access.thread(), access);
            if (own != null && write != null && write.index() > own.index()) {
                suspects.add(new Suspect(weight(own, write, access), List.of(own, write, access)));
            }
            write = access.site().writes() ? access : write;
        }
        return suspects;
    }

    /** A lost update weighs most. Being overtaken between two atomic updates, as on a lock, is ordinary. */
    private static int weight(Access first, Access foreign, Access second) {
        CodeSite.Kind opening = first.site().kind(), closing = second.site().kind();
        if (closing == CodeSite.Kind.WRITE) {
            return opening == CodeSite.Kind.READ ? LOST_UPDATE : 4;
        }
        if (closing == CodeSite.Kind.READ) {
            return foreign.site().kind() == CodeSite.Kind.WRITE ? 5 : 2;
        }
        return opening == CodeSite.Kind.READ ? 3 : 0;
    }

    private static List<String> tell(List<Access> accesses, Function<ManagedThread, String> names) {
        List<String> lines = new ArrayList<>();
        for (Access access : accesses) {
            boolean first = lines.isEmpty(), last = lines.size() == accesses.size() - 1;
            String verb = switch (access.site().kind()) {
                case READ -> "read";
                case WRITE -> lines.size() == 2 ? "overwrote" : "wrote";
                case ATOMIC, RESIZE -> "updated";
            };
            int slot = access.location().slot();
            String what = first ? "`" + access.site().variable() + (slot < 0 ? "`" : "[" + slot + "]`") : "it";
            lines.add(names.apply(access.thread()) + " " + verb + " " + what + " at "
                    + access.site().place() + (last ? "." : ";"));
        }
        return lines;
    }
}
