package gradus.cli.options;

import gradus.core.Settings;
import gradus.ranks.launch.Transport;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say where a variant runs, shared by every command that runs one. */
public final class RankOptions {
    @Option(names = "--devices", split = ",", paramLabel = "D", description = "The GPUs to use, by number.")
    List<Integer> devices = List.of();

    @Option(
            names = "--transport",
            paramLabel = "NAME",
            description = "How ranks talk: threads, mpj, mpj-tcp or native (default: the best one installed).")
    @Nullable
    public Transport transport;

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "The longest wait on a device or a rank (default: ${DEFAULT-VALUE}).")
    double timeoutSeconds = Settings.defaults().timeout().toSeconds();

    public Settings settings() {
        Settings settings =
                Settings.defaults().withDevices(devices).withTimeout(Duration.ofNanos((long) (timeoutSeconds * 1e9)));
        return transport == null ? settings : settings.withTransport(transport.toString());
    }
}
