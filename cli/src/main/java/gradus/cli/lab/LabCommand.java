package gradus.cli.lab;

import com.fasterxml.jackson.databind.node.ObjectNode;
import gradus.cli.simulate.SimulateOption;
import gradus.cli.simulate.SimulatedRun;
import gradus.cli.survey.DoctorCommand;
import gradus.cli.terminal.ExitStatus;
import gradus.cli.terminal.Subcommand;
import gradus.cli.terminal.Terminal.Style;
import gradus.core.BadInputException;
import gradus.core.Settings;
import gradus.core.UnavailableException;
import gradus.core.Words;
import gradus.harness.results.Machine;
import gradus.labs.Explanation;
import gradus.labs.Lab;
import gradus.labs.Picture;
import gradus.labs.Setup;
import gradus.platform.OtherPrograms;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import gradus.report.text.Json;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "lab", description = "Run a live experiment for a lecture, or list them.")
public final class LabCommand extends Subcommand {
    @Parameters(
            arity = "0..1",
            paramLabel = "NAME",
            completionCandidates = Names.class,
            description = "One of ${COMPLETION-CANDIDATES}.")
    @Nullable
    String name;

    @Option(names = "--pause", description = "On a terminal, wait for Enter after the question and each picture.")
    boolean pause;

    @Option(names = "--seed", paramLabel = "N", description = "The seed of inputs and simulations (default: 1).")
    long seed = 1;

    @Option(names = "--threads", paramLabel = "T", description = "Threads or ranks (default: one a core, from 2 to 8).")
    int threads = Setup.defaultThreads();

    @Option(names = "--devices", split = ",", paramLabel = "D", description = "The GPU to use, by number.")
    List<Integer> devices = List.of();

    @Option(names = "--budget", paramLabel = "SECONDS", description = "Roughly how long to measure (default: 5).")
    double budgetSeconds = 5;

    @Mixin
    SimulateOption simulate = new SimulateOption();

    static final class Names implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Lab.names().iterator();
        }
    }

    private record PictureJson(String kind, String title, String origin, Picture.Drawing data, String note) {
        static PictureJson of(Picture picture) {
            String kind = picture.drawing().getClass().getSimpleName().toLowerCase(Locale.ROOT);
            return new PictureJson(
                    kind, picture.title(), Words.of(picture.origin()), picture.drawing(), picture.note());
        }
    }

    @Override
    protected int run() {
        Setup setup = new Setup(
                simulate.applyTo(Settings.defaults().withThreads(threads).withDevices(devices)), seed, budgetSeconds);
        if (name == null) {
            list(setup.settings());
        } else {
            Lab<?> lab = simulate.isOn() ? simulated(Lab.named(name)) : Lab.named(name);
            run(lab, setup);
        }
        return ExitStatus.DONE;
    }

    private static Lab<?> simulated(Lab<?> lab) {
        return lab.simulated()
                .orElseThrow(() -> new BadInputException("The lab " + lab.name()
                        + " has nothing for the simulated GPU to count. Leave out --simulate, or try gpu-memory."));
    }

    private void list(Settings settings) {
        ObjectNode json = Json.object();
        Footnotes notes = new Footnotes();
        terminal.line(terminal.styled(Style.BOLD, "Labs") + ", in teaching order: run one with 'gradus lab NAME'");
        for (Lab<?> lab : Lab.all()) {
            String level = Words.of(lab.card().level()), topic = lab.card().topic();
            String obstacle = lab.obstacle(settings).orElse(null), state = terminal.readiness(obstacle == null);
            terminal.line(String.format("  %-15s %s  %-14s %s", lab.name(), state, level.replace('-', ' '), topic));
            notes.add(lab.name(), obstacle);
            json.withArray("labs")
                    .addObject()
                    .put("name", lab.name())
                    .put("level", level)
                    .put("topic", topic)
                    .put("available", obstacle == null)
                    .put("reason", obstacle);
        }
        terminal.print(notes);
        terminal.result(json);
    }

    private <M> void run(Lab<M> lab, Setup setup) {
        lab.obstacle(setup.settings()).ifPresent(obstacle -> {
            throw new UnavailableException("The lab " + lab.name() + " cannot run here: " + obstacle);
        });
        Machine machine = DoctorCommand.machine();
        terminal.line(
                terminal.styled(Style.BOLD, lab.name()) + ": " + lab.card().topic());
        terminal.labelled("On", 3, Figures.machine(machine));
        section("Question", List.of(lab.card().question()));
        terminal.pauseIf(pause);

        long start = System.nanoTime();
        Supplier<OptionalDouble> others = OtherPrograms.HERE.watch(ProcessHandle.current(), threads);
        M measured = measure(lab, setup);
        double seconds = (System.nanoTime() - start) / 1e9;

        OptionalDouble busy = others.get();

        List<Picture> pictures = lab.draw(measured);
        // A forced schedule or a simulation comes out the same on a busy machine.
        boolean disturbed = busy.isPresent()
                && lab.measuresTime()
                && pictures.stream().anyMatch(picture -> picture.origin() == Picture.Origin.MEASURED);
        if (disturbed) {
            terminal.line("");
            terminal.busy(Figures.busy(busy.getAsDouble()));
        }
        for (Picture picture : pictures) {
            new LabPicture(terminal).print(picture);
            terminal.pauseIf(pause);
        }
        Explanation explanation = lab.explain(measured);
        section("Explanation", lab.card().concept());
        terminal.pauseIf(pause);
        section("In this run", explanation.paragraphs());
        List<String> paragraphs = new ArrayList<>(lab.card().concept());
        paragraphs.addAll(explanation.paragraphs());
        ObjectNode report = Json.object()
                .put("lab", lab.name())
                .put("question", lab.card().question())
                .putPOJO("machine", machine)
                .put("seed", seed)
                .put("seconds", seconds)
                .put("busyCores", disturbed ? busy.getAsDouble() : null)
                .putPOJO("measured", measured)
                .putPOJO("pictures", pictures.stream().map(PictureJson::of).toList())
                .put("shown", explanation.shown())
                .putPOJO("explanation", paragraphs);
        terminal.result(simulate.isOn() ? new SimulatedRun(lab.counts(measured)).json(report) : report);
    }

    /** A lab runs for its budget, so the progress line follows the clock. */
    private <M> M measure(Lab<M> lab, Setup setup) {
        try (var _ = terminal;
                ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor()) {
            terminal.expect(1 + (int) Math.ceil(2 * setup.seconds()));
            var _ = clock.scheduleAtFixedRate(() -> terminal.begin("measuring"), 0, 500, TimeUnit.MILLISECONDS);
            return lab.measure(setup);
        }
    }

    private void section(String heading, List<String> paragraphs) {
        terminal.heading(heading);
        for (int i = 0; i < paragraphs.size(); i++) {
            if (i > 0) {
                terminal.line("");
            }
            terminal.labelled("", 2, paragraphs.get(i));
        }
    }
}
