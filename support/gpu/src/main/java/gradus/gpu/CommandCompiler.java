package gradus.gpu;

import static java.nio.charset.StandardCharsets.UTF_8;

import gradus.core.RunFailedException;
import gradus.core.UnavailableException;
import gradus.platform.ChildProcess;
import gradus.platform.Scratch;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** nvcc or clang++, as a source of PTX where there is no NVRTC. clang++ needs no part of NVIDIA's toolkit. */
public record CommandCompiler(Path program, String name) implements KernelCompiler {
    private static final Duration TIME_LIMIT = Duration.ofMinutes(2);

    private static final String OUTPUT = "output.ptx";

    /** Declares for clang++ what NVIDIA's compilers have built in. */
    private static final String PRELUDE = "clang-prelude.cuh";

    /** Homebrew keeps its LLVM off the path, and Apple's own clang++ cannot make PTX. */
    private static final List<String> HOMEBREW = List.of("/opt/homebrew/opt/llvm/bin", "/usr/local/opt/llvm/bin");

    private static final Pattern VERSION = Pattern.compile("(?:release|clang version) (\\d+\\.\\d+)");

    private static final class Installed {
        static final Optional<KernelCompiler> FIRST = find(System.getenv());
    }

    private record Outcome(boolean succeeded, String output) {}

    static Optional<KernelCompiler> find() {
        return Installed.FIRST;
    }

    /** The first that works of the program that the environment names, or else of nvcc and clang++ on its path. */
    public static Optional<KernelCompiler> find(Map<String, String> environment) {
        String chosen = environment.getOrDefault(VARIABLE, "");
        // Debian's packages put the version in the name.
        Stream<String> numbered =
                IntStream.iterate(30, n -> n >= 14, n -> n - 1).mapToObj(n -> "clang++-" + n);
        Stream<String> names =
                chosen.isEmpty() ? Stream.concat(Stream.of("nvcc", "clang++"), numbered) : Stream.of(chosen);
        List<Path> folders = Stream.concat(
                        CudaToolkit.paths(environment, "PATH"),
                        HOMEBREW.stream().map(Path::of))
                .toList();
        return names.flatMap(name -> folders.stream()
                        .map(folder ->
                                folder.resolve(CudaToolkit.WINDOWS && !name.endsWith(".exe") ? name + ".exe" : name)))
                .filter(Files::isExecutable)
                .flatMap(program -> open(program).stream())
                .findFirst();
    }

    /** What to say when there is no compiler: the one line that installs one. */
    public static String missing() {
        String chosen = System.getenv().getOrDefault(VARIABLE, "");
        if (!chosen.isEmpty()) {
            return VARIABLE + " names " + chosen + ", which is neither nvcc nor a clang++ that can make PTX. Unset it.";
        }
        String command = System.getProperty("os.name").startsWith("Mac")
                ? "brew install llvm"
                : (CudaToolkit.WINDOWS
                                ? "py -m pip install --user"
                                : "python3 -m pip install --target ~/" + CudaToolkit.OWN_PACKAGES)
                        + " nvidia-cuda-nvrtc-cu12";
        return "no CUDA compiler was found: neither NVRTC, nor nvcc or clang++. Run: " + command;
    }

    private static Optional<KernelCompiler> open(Path program) {
        try (Scratch scratch = Scratch.folder("kernel")) {
            String about = run(scratch.path(), List.of(program.toString(), "--version")).output;
            boolean isClang = about.contains("clang version");
            if (isClang
                    && !run(scratch.path(), List.of(program.toString(), "--print-targets"))
                            .output
                            .contains("nvptx64")) {
                return Optional.empty();
            }
            return VERSION.matcher(about)
                    .results()
                    .findFirst()
                    .filter(_ -> isClang || about.contains("nvcc"))
                    .map(version -> new CommandCompiler(program, (isClang ? "clang++ " : "nvcc ") + version.group(1)));
        } catch (IOException cannotRun) {
            return Optional.empty();
        }
    }

    @Override
    public String location() {
        return program.toString();
    }

    @Override
    public List<String> options(String target) {
        List<String> options = new ArrayList<>(arguments(target));
        options.add(KernelSource.load(PRELUDE).text());
        return options;
    }

    @Override
    public byte[] compile(KernelSource source, String target) {
        try (Scratch scratch = Scratch.folder("kernel")) {
            Outcome outcome = compileIn(scratch.path(), source, target);
            if (!outcome.succeeded) {
                requireWorking(target);
                throw new RunFailedException(source.name() + " does not compile for " + target + ". " + name
                        + " says:\n" + outcome.output.replace("./", "").strip());
            }
            return source.withOwnFileNames(Files.readAllBytes(scratch.path().resolve(OUTPUT)));
        } catch (IOException e) {
            throw new UnavailableException(program + " could not be run: " + e.getMessage(), e);
        }
    }

    /** An installation that compiles nothing, such as nvcc beside too new a gcc, is no fault of the kernel's. */
    private void requireWorking(String target) throws IOException {
        try (Scratch scratch = Scratch.folder("kernel")) {
            Outcome outcome = compileIn(scratch.path(), new KernelSource("empty.cu", "", new TreeMap<>()), target);
            if (!outcome.succeeded) {
                String error = outcome.output
                        .lines()
                        .filter(line -> line.matches(".*(error|fatal).*"))
                        .findFirst()
                        .orElse("");
                throw new UnavailableException(
                        program + " cannot compile even an empty file. Mend it, or name another compiler in " + VARIABLE
                                + ". " + error.strip());
            }
        }
    }

    private Outcome compileIn(Path folder, KernelSource source, String target) throws IOException {
        write(folder.resolve(PRELUDE), KernelSource.load(PRELUDE).text());
        write(folder.resolve(source.name()), source.text());
        for (Map.Entry<String, String> header : source.headers().entrySet()) {
            write(folder.resolve(header.getKey()), header.getValue());
        }
        List<String> command = new ArrayList<>(List.of(program.toString()));
        command.addAll(arguments(target));
        command.addAll(List.of("-I.", "-o", OUTPUT, "./" + source.name()));
        return run(folder, command);
    }

    /** Without -fno-finite-loops, clang++ deletes an endless loop that it can see, and so hides the fault. */
    private List<String> arguments(String target) {
        String words = name.startsWith("nvcc")
                ? "-ptx -x cu -std=c++17 -lineinfo -include stdio.h -include assert.h -arch=" + target
                : "-S -x cuda -std=c++17 -O3 -fno-finite-loops -w -gline-tables-only --cuda-device-only -nocudainc"
                        + " -nocudalib -include " + PRELUDE + " -Xclang -target-feature -Xclang +ptx70 --cuda-gpu-arch="
                        + target.replace("compute", "sm");
        return List.of(words.split(" ", -1));
    }

    private static void write(Path file, String text) throws IOException {
        Files.createDirectories(file.resolveSibling(""));
        Files.writeString(file, text);
    }

    private static Outcome run(Path folder, List<String> command) throws IOException {
        File log = folder.resolve("output.log").toFile();
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(folder.toFile()).redirectOutput(log);
        builder.environment().put("TMPDIR", folder.toString());
        try (ChildProcess child = new ChildProcess(builder, Duration.ZERO)) {
            int status = child.awaitExit(TIME_LIMIT)
                    .orElseThrow(() -> new RunFailedException(
                            command.getFirst() + " was still compiling after " + TIME_LIMIT.toSeconds() + " s."));
            return new Outcome(status == 0, new String(Files.readAllBytes(log.toPath()), UTF_8));
        }
    }
}
