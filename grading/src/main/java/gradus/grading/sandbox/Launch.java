package gradus.grading.sandbox;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * A child program: a class of Gradus whose main method calls {@link gradus.grading.child.ChildLoop#serve}.
 * It may start further processes, which share its sandbox and its limits. Its working folder is HOME and TMPDIR.
 *
 * @param readable files and folders that it needs beyond Java, Gradus, /etc, /sys and the system's programs and libraries
 * @param devices such as /dev/nvidia0
 * @param environment all that it gets besides PATH, HOME, TMPDIR and the locale
 * @param extraMemoryMb what it needs beyond one JVM with the assignment's heap, as for a GPU's driver or further ranks
 */
public record Launch(
        Class<?> main,
        List<String> arguments,
        List<Path> readable,
        List<Path> devices,
        Map<String, String> environment,
        int extraMemoryMb) {

    public static Launch of(Class<?> main, String... arguments) {
        return new Launch(main, List.of(arguments), List.of(), List.of(), Map.of(), 0);
    }
}
