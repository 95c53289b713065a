package gradus.harness;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** How one variant fared in its workload's conformance suite. */
public record ConformanceReport(int cases, List<Failure> failures) {

    /** A case that the variant got wrong, or crashed on. */
    public record Failure(String name, String problem) {
        @Override
        public String toString() {
            return name + ": " + problem;
        }
    }

    /** Runs every case, by name. One fails by throwing. */
    public static ConformanceReport of(Map<String, Runnable> cases) {
        List<Failure> failures = new ArrayList<>();
        cases.forEach((name, body) -> {
            try {
                body.run();
            } catch (WrongResultException e) {
                failures.add(new Failure(name, Objects.toString(e.getMessage())));
            } catch (RuntimeException e) {
                failures.add(new Failure(name, "threw " + e));
            }
        });
        return new ConformanceReport(cases.size(), List.copyOf(failures));
    }

    /** Runs a first use of a job on another thread than the checked use, so that state tied to a thread shows. */
    public static void onAnotherThread(Runnable use) {
        try {
            CompletableFuture.runAsync(use, Thread.ofPlatform()::start).join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    public boolean passed() {
        return failures.isEmpty();
    }

    /** For tests, in any framework. */
    public void assertPassed() {
        if (!passed()) {
            throw new AssertionError(failures.size() + " of " + cases + " cases failed:\n"
                    + failures.stream().map(Failure::toString).collect(joining("\n")));
        }
    }
}
