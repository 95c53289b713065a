package gradus.cli;

import gradus.cli.bench.BenchCommand;
import gradus.cli.bench.DemoCommand;
import gradus.cli.bench.ReportCommand;
import gradus.cli.course.AssignmentCommand;
import gradus.cli.course.AutogradeCommand;
import gradus.cli.course.CheckCommand;
import gradus.cli.course.GradeCommand;
import gradus.cli.ep.EpCommand;
import gradus.cli.ep.EpInputs;
import gradus.cli.lab.LabCommand;
import gradus.cli.matmul.MatmulCommand;
import gradus.cli.simulate.SimulateCommand;
import gradus.cli.survey.DoctorCommand;
import gradus.cli.survey.ListCommand;
import gradus.cli.survey.VerifyCommand;
import gradus.cli.terminal.ExitStatus;
import gradus.cli.terminal.Release;
import gradus.cli.terminal.Terminal;
import gradus.core.BadInputException;
import gradus.core.GpuFeature;
import gradus.core.GradusException;
import gradus.core.UnavailableException;
import gradus.core.Words;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.RowFormat;
import gradus.core.ep.inputs.Router;
import gradus.core.matmul.Shape;
import gradus.harness.matmul.bench.InputKind;
import gradus.platform.Scratch;
import gradus.platform.TemporarySpace;
import gradus.ranks.launch.Transport;
import gradus.ranks.launch.UserLaunch;
import gradus.report.text.Json;
import java.io.PrintWriter;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** Parses the command line, runs the command, and turns any failure into a sentence and an exit status. */
@Command(
        name = "gradus",
        description = "Parallel computing in Java, one rung at a time. Start with: gradus demo",
        scope = ScopeType.INHERIT,
        mixinStandardHelpOptions = true,
        sortOptions = false,
        abbreviateSynopsis = true,
        versionProvider = Release.class)
final class Gradus {
    private static final List<Class<?>> COMMANDS = List.of(
            DemoCommand.class,
            ListCommand.class,
            DoctorCommand.class,
            CompletionCommand.class,
            MatmulCommand.class,
            EpCommand.class,
            SimulateCommand.class,
            LabCommand.class,
            VerifyCommand.class,
            BenchCommand.class,
            ReportCommand.class,
            AssignmentCommand.class,
            CheckCommand.class,
            GradeCommand.class,
            AutogradeCommand.class);

    @Option(names = "--json", scope = ScopeType.INHERIT, description = "Print one JSON object and nothing else.")
    boolean json;

    @Option(names = "--verbose", scope = ScopeType.INHERIT, description = "Print a stack trace with an error.")
    boolean verbose;

    public static void main(String[] args) {
        UserLaunch.enter();
        Scratch.clearLeftovers();
        UserLaunch.exit(run(
                args,
                new PrintWriter(System.out, true, System.out.charset()),
                new PrintWriter(System.err, true, System.err.charset())));
    }

    static int run(String[] args, PrintWriter out, PrintWriter err) {
        Gradus options = new Gradus();
        CommandLine commandLine = parser(options, args)
                .setOut(out)
                .setErr(err)
                .setParameterExceptionHandler((mistake, _) -> {
                    // Parsing stopped at the mistake, perhaps before these flags.
                    options.json = List.of(args).contains("--json");
                    return options.fail(usageProblem(mistake), ExitStatus.BAD_INPUT, out, err);
                })
                .setExecutionExceptionHandler((failure, _, _) -> options.fail(failure, out, err));
        try {
            int status = commandLine.execute(args.length == 0 ? new String[] {"--help"} : args);
            if (out.checkError()) { // A PrintWriter throws nothing.
                Terminal.error(
                        err,
                        "Standard output could not be written, so what you have of it is incomplete. Is the disk full, or the pipe closed?");
                return status == ExitStatus.DONE ? ExitStatus.FAILED : status;
            }
            return status;
        } catch (Error failure) {
            return options.fail(failure, out, err);
        }
    }

    /** Reading the options of every command takes longer than a small product, so a named command is read alone. */
    static CommandLine parser(Gradus options, String... args) {
        List<Class<?>> named = COMMANDS.stream()
                .filter(command -> args.length > 0
                        && command.getAnnotation(Command.class).name().equals(args[0]))
                .toList();
        CommandLine parser = new CommandLine(options);
        for (Class<?> command : named.isEmpty() ? COMMANDS : named) {
            parser.addSubcommand(new CommandLine(command)); // Only this constructor applies a model transformer.
        }
        return parser.setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .registerConverter(Shape.class, Shape::parse)
                .registerConverter(Transport.class, Transport::named)
                .registerConverter(InputKind.class, word -> Words.parse(InputKind.class, "kind of input", word))
                .registerConverter(Mode.class, word -> Words.parse(Mode.class, "mode", word))
                .registerConverter(EpOptions.Path.class, word -> Words.parse(EpOptions.Path.class, "path", word))
                .registerConverter(RowFormat.class, word -> Words.parse(RowFormat.class, "dtype", word))
                .registerConverter(Router.class, word -> Words.parse(Router.class, "routing", word))
                .registerConverter(EpInputs.Kind.class, word -> Words.parse(EpInputs.Kind.class, "expert", word))
                .registerConverter(GpuFeature.class, word -> Words.parse(GpuFeature.class, "GPU feature", word));
    }

    private static String usageProblem(ParameterException mistake) {
        if (mistake.getCause() instanceof BadInputException cause) {
            return Objects.toString(cause.getMessage());
        }
        String command = mistake.getCommandLine().getCommandSpec().qualifiedName();
        List<String> suggestions =
                mistake instanceof UnmatchedArgumentException unmatched ? unmatched.getSuggestions() : List.of();
        return mistake.getMessage() + ". "
                + (suggestions.isEmpty() ? "" : "Did you mean '" + suggestions.getFirst() + "'? ")
                + "See '" + command + " --help'.";
    }

    private int fail(Throwable failure, PrintWriter out, PrintWriter err) {
        if (failure instanceof CompletionException && failure.getCause() != null) {
            return fail(failure.getCause(), out, err);
        }
        if (verbose) {
            failure.printStackTrace(err);
        }
        Throwable cause =
                TemporarySpace.explain(failure).map(Throwable.class::cast).orElse(failure);
        String message = switch (cause) {
            case GradusException known -> Objects.toString(known.getMessage());
            case OutOfMemoryError _ ->
                "Java ran out of memory. Use a smaller size, or raise the limit with java's -Xmx"
                        + " (in JAVA_OPTS for ./gradus).";
            default -> "The run failed with " + failure + ". --verbose shows where.";
        };
        int status = switch (cause) {
            case BadInputException _, OutOfMemoryError _ -> ExitStatus.BAD_INPUT;
            case UnavailableException _ -> ExitStatus.UNAVAILABLE;
            default -> ExitStatus.FAILED;
        };
        return fail(message, status, out, err);
    }

    private int fail(String message, int status, PrintWriter out, PrintWriter err) {
        Terminal.error(err, message);
        if (json) {
            out.println(Json.text(Json.object().put("error", message).put("exitCode", status)));
        }
        return status;
    }
}
