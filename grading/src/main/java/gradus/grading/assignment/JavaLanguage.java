package gradus.grading.assignment;

import gradus.core.Tier;
import gradus.grading.compile.ApiPolicy;
import gradus.grading.compile.Javac;
import gradus.grading.sandbox.Launch;
import java.util.List;

/**
 * Java, held to the assignment's APIs.
 *
 * @param child the program that calls the submission. Its arguments are the folder of classes and the entry class
 * @param method the method of the entry class that the child calls, or {@code <init>} for its constructor
 * @param provided classes of Gradus, with any nested ones, that students write against and of which the starter has
 *     copies. The submission's own copies are dropped. They may refer only to the JDK and to each other
 */
public record JavaLanguage(Class<?> child, String method, List<Class<?>> provided) implements Language {
    /** Classes are provided only for ranks to talk through. */
    @Override
    public Tier tier() {
        return provided.isEmpty() ? Tier.MULTICORE : Tier.MPI;
    }

    @Override
    public Program build(Workbench bench) {
        Assignment assignment = bench.assignment();
        var allowed = new Javac.Allowed(new ApiPolicy(assignment.allow(), assignment.deny()), provided, List.of());
        Javac.Classes classes =
                bench.javac().compile(bench.sources(), assignment.entry(), method, allowed, bench.folder());
        Launch launch = Launch.of(child, classes.folder().toString(), classes.entry());
        return new Program(launch, classes.uses());
    }
}
