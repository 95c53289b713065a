package gradus.ranks.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.util.List;

/** Private networks for the tests. They need Linux, iproute2, and user namespaces or root. */
final class Namespaces {
    /** Holds a namespace open until this JVM ends, which closes its input. */
    private static Process holder;

    private static String answer;

    private Namespaces() {}

    /** The words that run a command in a network with nothing but loopback. Skips the test if there can be none. */
    static synchronized List<String> enterLoopbackOnly() {
        if (answer == null) {
            String script = "PATH=$PATH:/usr/sbin; ip link set lo up && hostname localhost && echo ready && read _";
            try {
                holder = new ProcessBuilder("unshare", "-rnu", "sh", "-c", script)
                        .redirectErrorStream(true)
                        .start();
                answer = "" + holder.inputReader(UTF_8).readLine();
            } catch (IOException e) {
                answer = e.getMessage();
            }
        }
        assumeTrue(answer.equals("ready"), "cannot make a network namespace: " + answer);
        return List.of("nsenter", "-t", Long.toString(holder.pid()), "-U", "-n", "-u", "--preserve-credentials");
    }
}
