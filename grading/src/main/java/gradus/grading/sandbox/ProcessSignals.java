package gradus.grading.sandbox;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.util.List;
import java.util.Optional;

/** Sends the two signals that Java has no method for. A process can neither catch nor ignore SIGSTOP. */
final class ProcessSignals {
    private static final boolean LINUX = System.getProperty("os.name").equals("Linux");
    private static final int SIGSTOP = LINUX ? 19 : 17;
    private static final int SIGCONT = LINUX ? 18 : 19;

    private static final Optional<MethodHandle> KILL = Linker.nativeLinker()
            .defaultLookup()
            .find("kill")
            .map(kill ->
                    Linker.nativeLinker().downcallHandle(kill, FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT)));

    private ProcessSignals() {}

    static boolean stop(List<Long> pids) {
        return send(SIGSTOP, pids);
    }

    static void resume(List<Long> pids) {
        send(SIGCONT, pids);
    }

    private static boolean send(int signal, List<Long> pids) {
        if (KILL.isEmpty()) {
            return false;
        }
        try {
            for (long pid : pids) {
                int _ = (int) KILL.get().invokeExact((int) pid, signal); // It fails only for a process that has ended.
            }
            return true;
        } catch (Throwable e) {
            throw new IllegalStateException("kill could not be called", e);
        }
    }
}
