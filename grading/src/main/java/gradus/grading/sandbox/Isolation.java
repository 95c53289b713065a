package gradus.grading.sandbox;

import gradus.core.SystemFiles;
import gradus.platform.ChildProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/**
 * What this system offers to confine a process with. Each part is found by trying it.
 *
 * @param namespaces bubblewrap hides the network, other processes and all files but the system's
 * @param user under root, the id that the child runs as. Bubblewrap's own --uid would only relabel root, which no
 *     process limit binds, so setpriv changes the real id
 * @param limits prlimit is there
 */
public record Isolation(boolean namespaces, OptionalInt user, boolean limits) {
    /** For Gradus's own programs. */
    static final Isolation NONE = new Isolation(false, OptionalInt.empty(), false);

    private static final List<String> SYSTEM = List.of(
            "/usr/bin",
            "/usr/sbin",
            "/usr/lib",
            "/usr/lib64",
            "/usr/libexec",
            "/usr/share",
            "/usr/local/lib",
            "/bin",
            "/sbin",
            "/lib",
            "/lib64",
            "/etc",
            "/sys",
            "/nix/store");

    private static final long MOST_FILE_BYTES = 1L << 28;

    /** RHEL 8's setpriv lacks this. A child also ends when its input closes, unless it is stopped just then. */
    private static final String PARENT_DEATH =
            isRoot() && ChildProcess.succeeds(List.of("setpriv", "--pdeathsig", "KILL", "true"))
                    ? " --pdeathsig KILL"
                    : "";

    public static Isolation detect() {
        // Ids that Linux systems keep free for short-lived users. One of its own keeps each grader's process count
        // apart.
        OptionalInt user = OptionalInt.of(ThreadLocalRandom.current().nextInt(61184, 65520));
        if (!new Isolation(false, user, false).works()) {
            user = OptionalInt.empty();
        }
        boolean namespaces = new Isolation(true, user, false).works();
        return new Isolation(namespaces, user, new Isolation(namespaces, user, true).works());
    }

    /** The kernel counts a user's threads together, so children that run side by side take turns with 16 ids. */
    Isolation asUser(int number) {
        return new Isolation(
                namespaces, user.stream().map(id -> id ^ (number & 15)).findFirst(), limits);
    }

    /** What is in force and what is not, for people. */
    public List<String> describe() {
        List<String> lines = new ArrayList<>();
        lines.add("In force: a process of its own, the allowed APIs, limits on time, heap and output"
                + (Files.exists(Path.of("/proc/self/status")) ? ", limits on threads and all memory" : "")
                + (user.isPresent() ? ", an unprivileged user" : "")
                + (namespaces ? ", and bubblewrap (no network, and no view of other files or processes)." : "."));
        if (!namespaces) {
            lines.add(
                    "Missing: bubblewrap is not installed or cannot make namespaces here. Only the allowed APIs keep a"
                            + " submission from the network and from the files "
                            + (user.isPresent() ? "that every user may read." : "of the user who runs Gradus.") + " "
                            + namespaceCure(
                                    Path.of("/proc/sys"), ChildProcess.succeeds(List.of("bwrap", "--version"))));
        }
        if (user.isEmpty() && isRoot()) {
            lines.add(
                    "Missing: setpriv is not installed or cannot change the user here, so a submission runs as root. Install util-linux, or run Gradus as an ordinary user.");
        }
        return lines;
    }

    /** @param settings the kernel's, as under /proc/sys */
    static String namespaceCure(Path settings, boolean installed) {
        if (!installed) {
            return Files.exists(settings) ? "Install the package bubblewrap." : "Grade a class on Linux.";
        }
        if (holds(settings.resolve("kernel/apparmor_restrict_unprivileged_userns"), "1")) {
            return "AppArmor forbids the namespaces. Install the package apparmor-profiles, and as root copy"
                    + " /usr/share/apparmor/extra-profiles/bwrap-userns-restrict to /etc/apparmor.d and run: systemctl reload apparmor";
        }
        if (holds(settings.resolve("user/max_user_namespaces"), "0")) {
            return "As root, allow namespaces with: sysctl user.max_user_namespaces=10000";
        }
        return holds(settings.resolve("kernel/unprivileged_userns_clone"), "0")
                ? "As root, allow namespaces with: sysctl kernel.unprivileged_userns_clone=1"
                : "Most containers forbid namespaces, so grade a class outside one.";
    }

    private static boolean holds(Path setting, String value) {
        return SystemFiles.lines(setting).contains(value);
    }

    /** The words that go before a command. It may write only in {@code home}. */
    List<String> prefix(Path home, List<Path> readable, List<Path> devices, int processes) {
        List<String> words = new ArrayList<>();
        if (namespaces) {
            add(words, "bwrap --die-with-parent --new-session --unshare-net --unshare-pid --unshare-ipc --unshare-uts");
            add(
                    words,
                    user.isPresent()
                            ? "--cap-drop ALL --cap-add CAP_SETUID --cap-add CAP_SETGID"
                            : "--unshare-user --cap-drop ALL");
            add(words, "--proc /proc --dev /dev --tmpfs /dev/shm --tmpfs /tmp"); // No --perms, which RHEL 8 lacks.
            Stream.concat(SYSTEM.stream().map(Path::of), readable.stream())
                    .forEach(path -> mount(words, "--ro-bind", path));
            devices.forEach(device -> mount(words, "--dev-bind", device));
            mount(words, "--bind", home);
            words.addAll(List.of("--chdir", home.toString(), "--"));
        }
        user.ifPresent(id -> add(
                words, "setpriv --reuid " + id + " --regid " + id + " --clear-groups --no-new-privs" + PARENT_DEATH));
        if (limits) {
            // The kernel counts all processes of a user, so the limit is the child's own only under a new id or
            // namespace.
            add(
                    words,
                    "prlimit --core=0 --fsize=" + MOST_FILE_BYTES
                            + (user.isPresent() || namespaces ? " --nproc=" + processes : ""));
        }
        return words;
    }

    private boolean works() {
        List<String> command = prefix(Path.of("/etc"), List.of(), List.of(), 32);
        command.addAll(List.of("sh", "-c", "true & wait")); // It forks, as a JVM must.
        return ChildProcess.succeeds(command);
    }

    private static boolean isRoot() {
        return System.getProperty("user.name").equals("root");
    }

    private static void mount(List<String> words, String how, Path path) {
        if (Files.exists(path)) {
            // Left to itself, bubblewrap makes the folders above a mount such that no other user may enter them.
            words.addAll(
                    List.of("--dir", path.resolve("..").normalize().toString(), how, path.toString(), path.toString()));
        }
    }

    private static void add(List<String> words, String spaced) {
        words.addAll(List.of(spaced.split(" ", -1)));
    }
}
