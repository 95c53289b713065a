package gradus.ranks.launch;

import gradus.platform.ChildProcess;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A network namespace that has only loopback. Every {@code mpirun} listens on all interfaces, even for ranks of one
 * host, and has no setting against that. In here nobody can reach it, and its ranks still share memory at full speed.
 */
final class PrivateNetwork {
    private static final String RAISE_LOOPBACK = "PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec \"$@\"";

    /** The words that go before a command; empty where the system allows no such namespace, as Docker's default does. */
    static final Optional<List<String>> PREFIX = Stream.of(
                    List.of("unshare", "--net", "sh", "-c", RAISE_LOOPBACK, "sh"),
                    List.of("unshare", "--map-root-user", "--net", "sh", "-c", RAISE_LOOPBACK, "sh"),
                    List.of("bwrap", "--dev-bind", "/", "/", "--unshare-net"))
            .filter(prefix -> ChildProcess.succeeds(
                    Stream.concat(prefix.stream(), Stream.of("true")).toList()))
            .findFirst();

    private PrivateNetwork() {}
}
