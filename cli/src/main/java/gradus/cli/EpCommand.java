package gradus.cli;

import static java.util.Objects.requireNonNullElse;

import gradus.cli.terminal.ExitStatus;
import gradus.cli.terminal.Terminal;
import gradus.core.Settings;
import gradus.core.ep.Ep;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.EpVariant;
import gradus.core.ep.LayerLimits;
import gradus.core.ep.RoutingLoad;
import gradus.core.ep.inputs.BatchSource;
import gradus.core.ep.layer.Links;
import gradus.formats.batch.ResultFolder;
import gradus.harness.WrongResultException;
import gradus.harness.ep.bench.EpLayer;
import gradus.harness.ep.bench.EpRig;
import gradus.harness.ep.bench.Round;
import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "ep", description = "Dispatch tokens to their experts, combine the results, and verify both.")
final class EpCommand extends Subcommand {
    /** Unless told otherwise, rounds are repeated for about this long: the first ones run code that is still cold. */
    private static final double REPEAT_SECONDS = 1;

    private static final int MOST_REPEATS = 200;

    @Mixin
    EpInputs inputs = new EpInputs();

    @Mixin
    GpuLimits gpu = new GpuLimits();

    @Option(
            names = "--tokens",
            paramLabel = "T",
            description = "Tokens on each rank (default: 1024, or 128 in low-latency mode; fewer for many ranks).")
    @Nullable
    Integer tokens;

    @Option(names = "--seed", paramLabel = "N", description = "The seed of tokens, routing and ffn (default: 1).")
    long seed = 1;

    @Option(
            names = "--variant",
            paramLabel = "V",
            description =
                    "One from 'gradus list' (default: threads; mpi with --transport, --ranks-per-node or mpirun).")
    @Nullable
    String chosen;

    @Option(names = "--threads", paramLabel = "T", description = "Workers for forkjoin (default: every core).")
    int threads = Settings.defaults().threads();

    @Option(
            names = "--repeat",
            paramLabel = "N",
            description = "Timed rounds after the verified one (default: a second's worth).")
    @Nullable
    Integer repeat;

    @Option(names = "--out", paramLabel = "DIR", description = "Write each rank's results to DIR/rank<r>/.")
    @Nullable
    Path out;

    /** A wrong result gets no time. */
    private record Wrong(String variant, int ranks, boolean verified, String error) {}

    @Override
    protected int run(Terminal terminal) {
        Settings settings = gpu.applyTo(inputs.settings().withThreads(threads));
        EpOptions options = inputs.options(seed);
        String name = requireNonNullElse(chosen, inputs.asksForMpi() ? "mpi" : "threads");
        EpVariant variant = Ep.variant(name);
        if (repeat != null) {
            LayerLimits.within("--repeat", repeat, 1, 1_000_000);
        }
        BatchSource source = inputs.source(tokens, seed);
        RoutingLoad traffic = source.traffic();
        EpShape shape = traffic.shape(options.mode());
        ResultFolder folder = out == null ? null : new ResultFolder(out, shape, options.mode());

        terminal.expect(folder == null ? 4 : 5);
        terminal.begin("starting the ranks");
        try (Arena arena = Arena.ofShared();
                EpJob job = Ep.prepare(name, shape, options, settings)) {
            terminal.begin("making the batch");
            EpRig rig = new EpRig(job, variant.role(), source.load(arena), options, arena);
            terminal.begin("verifying");
            rig.verify();
            terminal.begin("timing");
            List<Round> rounds = time(rig);
            rig.requireSameAsVerified();

            List<String> notes = new ArrayList<>(variant.warning().stream().toList());
            Links links = Links.of(job).orElse(null);
            job.detail()
                    .filter(_ -> variant.rung().tier().onGpu() || links != null)
                    .ifPresent(notes::add);
            if (links == null && options.ranksPerNode().isPresent()) {
                notes.add(name + " has no network, so its rows took one hop. For two, use mpi or mpi-gpu.");
            }
            if (folder != null) {
                terminal.begin("writing the results");
                rig.writeTo(folder);
                folder.leftover().ifPresent(file -> notes.add(file + " and its like are left from an earlier run."));
            }
            EpReport.of(
                            name,
                            EpLayer.of(source, traffic, options),
                            traffic,
                            options,
                            rounds,
                            links,
                            rig.fullShare(),
                            notes)
                    .print(options, out, terminal);
            return ExitStatus.DONE;
        } catch (WrongResultException e) {
            String problem = name + " gave a wrong result: " + e.getMessage() + ".";
            terminal.error(problem);
            terminal.result(new Wrong(name, shape.ranks(), false, problem));
            return ExitStatus.FAILED;
        }
    }

    private List<Round> time(EpRig rig) {
        List<Round> rounds = new ArrayList<>();
        double seconds = 0;
        while (repeat != null ? rounds.size() < repeat : seconds < REPEAT_SECONDS && rounds.size() < MOST_REPEATS) {
            rounds.add(rig.round());
            seconds += rounds.getLast().wall();
        }
        return rounds;
    }
}
