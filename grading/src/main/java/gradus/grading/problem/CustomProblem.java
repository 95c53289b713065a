package gradus.grading.problem;

import gradus.core.BadInputException;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.Baseline;
import gradus.grading.assignment.CountedProblem;
import gradus.grading.assignment.GpuMeasure;
import gradus.grading.assignment.Language;
import gradus.grading.assignment.ParallelProblem;
import gradus.grading.assignment.RubricItem;
import gradus.grading.assignment.Trial;
import gradus.grading.assignment.Workbench;
import gradus.grading.call.ThreadedMethod;
import gradus.grading.sandbox.Launch;
import gradus.grading.sandbox.SubmissionFailure;
import gradus.platform.FileErrors;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.Uncheck;

/** The cases and baselines of a problem file. A shape is a size, perhaps with a pattern: "1000", or "30x40:sorted". */
public final class CustomProblem implements ParallelProblem, CountedProblem {
    public static final String WORKLOAD = "custom";

    private static final String REFERENCE = "reference", SEQUENTIAL = "sequential", SOLUTION = StaffFiles.SOLUTION;
    private static final String SIZES = "sizes", THREADS = "threads", WORK = "work";

    /** A second or two on the simulated GPU. */
    private static final long MOST_COUNTED_WORK = 20_000_000;

    private final ProblemFile file;
    private final Target target;
    private final StaffFiles staff;
    private final Sizes sizes;

    /** Tries the file on a few small cases, so that most of its mistakes show before any submission is graded. */
    public CustomProblem(ProblemFile file, Target target, StaffFiles staff) {
        this.file = file;
        this.target = target;
        this.staff = staff;
        sizes = new Sizes(file);
        if (target == Target.CUDA) {
            requireKernel();
        }
        for (Size size : List.of(Size.cube(file.dimensions.size(), file.smallest), sizes.withWork(16))) {
            for (String pattern : file.patterns) {
                ProblemCase input = new ProblemCase(file, target, pattern, size, 1, 1);
                ProblemAttempt.requireSound(input, ProblemAttempt.Prepared.of(input));
            }
        }
    }

    public Language language() {
        return target.language(file.method());
    }

    @Override
    public String workload() {
        return WORKLOAD;
    }

    @Override
    public Map<String, String> files(Assignment assignment) {
        Map<String, String> files = new TreeMap<>(Map.of(file.code.fileName, file.code.text));
        if (staff.hasSolution()
                && assignment.rubric().stream()
                        .anyMatch(item -> item instanceof RubricItem.Speed speed
                                && speed.baseline().equals(SOLUTION))) {
            staff.solution(assignment).forEach((path, text) -> files.put(SOLUTION + "/" + path, text));
        }
        return files;
    }

    @Override
    public List<String> baselines() {
        return target == Target.CUDA ? List.of(REFERENCE, SOLUTION) : List.of(REFERENCE, SOLUTION, SEQUENTIAL);
    }

    @Override
    public Baseline baseline(Assignment assignment, String name) {
        return switch (name) {
            case REFERENCE -> new Baseline.Built(bench -> Uncheck.apply(this::reference, bench));
            case SEQUENTIAL -> new Baseline.Own(trial -> ((ProblemTrial) trial).sequential());
            default ->
                staff.hasSolution()
                        ? new Baseline.Built(bench -> Uncheck.apply(this::solution, bench, assignment))
                        : new Baseline.Absent(
                                "the baseline is the staff's solution, which only their grader has", REFERENCE);
        };
    }

    @Override
    public String describeBaseline(String name) {
        return switch (name) {
            case REFERENCE -> "the reference in " + file.code.fileName;
            case SEQUENTIAL -> "your own sequential version";
            default -> "the staff's solution";
        };
    }

    @Override
    public List<Suite> suites() {
        String awkward =
                "awkward sizes from " + file.smallest + " on, with each pattern of `" + file.code.fileName + "`";
        Suite bySize = new Suite(SIZES, awkward, SubmissionFailure.Part.MAIN);
        Suite byWorkers = new Suite(THREADS, "1 to 16 " + target.workers + ", even more than there is work for", null);
        return target == Target.CUDA ? List.of(bySize) : List.of(bySize, byWorkers);
    }

    @Override
    public String describeShape(String shape) {
        ProblemCase input = input(shape, 1, 0);
        return file.describe(input.size()) + (shape.contains(":") ? " with the pattern `" + input.pattern() + "`" : "");
    }

    @Override
    public String describeWork() {
        return "the loop rounds of the reference (or yours, if they are fewer) by those of yours";
    }

    @Override
    public List<Trial> suite(Assignment assignment, String suite, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        List<Size> awkward = new ArrayList<>(sizes.awkward());
        List<Trial> trials = new ArrayList<>();
        if (suite.equals(SIZES)) {
            awkward.add(sizes.drawn(random));
            awkward.forEach(size -> trials.addAll(probes(assignment, size.toString(), random.nextLong())));
            return trials;
        }
        for (int workers : new int[] {1, 2, 3, 4, 5, 7, 8, 16}) {
            for (Size size : new LinkedHashSet<>(List.of(
                    awkward.getFirst(),
                    awkward.get(awkward.size() / 4),
                    awkward.get(awkward.size() / 2),
                    sizes.withWork(50_000)))) {
                trials.add(trial(size.toString(), workers, random.nextLong(1L << 32)));
            }
        }
        return trials;
    }

    /** A shape without a pattern stands for all of them. Ranks without a row are left to the suite "threads". */
    @Override
    public List<Trial> probes(Assignment assignment, String shape, long seed) {
        ProblemCase usual = input(shape, target.usualWorkers(assignment), 0);
        int workers = usual.hasEmptyRanks() ? Math.max(1, usual.size().extents().getFirst()) : usual.workers();
        Stream<String> shapes =
                shape.contains(":") ? Stream.of(shape) : file.patterns.stream().map(pattern -> shape + ":" + pattern);
        return shapes.map(each -> trial(each, workers, seed >>> 32))
                .toList(); // Short enough to type into a replay command.
    }

    @Override
    public Trial timed(Assignment assignment, String shape, long seed) {
        return trial(shape, target.usualWorkers(assignment), seed);
    }

    @Override
    public Trial replay(Assignment assignment, String token) {
        if (!token.matches("[^:]+:[^:]+:\\d{1,4}:\\p{XDigit}{1,16}")) {
            throw new BadInputException(FileErrors.quote(token)
                    + " is not a case. Write PATTERN:SIZE:WORKERS:SEED, such as "
                    + new ProblemCase(file, target, file.patterns.getFirst(), sizes.withWork(100), 1, 7).token() + ".");
        }
        String[] parts = token.split(":", -1);
        return trial(parts[1] + ":" + parts[0], Integer.parseInt(parts[2]), Long.parseUnsignedLong(parts[3], 16));
    }

    @Override
    public long harnessBytes(String shape) {
        var _ = operations(shape); // Refuses a size whose work overflows, before any input is made.
        return file.bytes(input(shape, 1, 0).size());
    }

    @Override
    public Work work(String shape) {
        return new Work(Math.max(1, operations(shape)) / 1e9, "Gop/s");
    }

    @Override
    public String rate(String shape, double seconds) {
        double millions = operations(shape) / seconds / 1e6;
        return String.format(
                Locale.ROOT,
                millions < 1000 ? "%.3g million operations a second" : "%,.0f million operations a second",
                millions);
    }

    @Override
    public Trial onWorkers(String shape, int workers) {
        return trial(shape, workers, 1);
    }

    @Override
    public long operations(String shape) {
        return file.work(input(shape, 1, 0).size());
    }

    @Override
    public List<String> raceShapes() {
        return LongStream.of(16, 3_000, 70_000, 1_200_000)
                .mapToObj(sizes::withWork)
                .map(Size::toString)
                .distinct()
                .toList();
    }

    /** Half have the first pattern, and the others take all in turn. */
    @Override
    public Trial raceCase(String shape, int threads, int index) {
        return trial(
                shape + ":" + file.patterns.get(index % 2 == 0 ? 0 : (index / 2 + 1) % file.patterns.size()),
                threads,
                index);
    }

    /** Counts are set against the problem's work, so that a student needs no kernel of the staff's to check them. */
    @Override
    public List<String> countBaselines() {
        return List.of(WORK);
    }

    @Override
    public String describeCount(String baseline) {
        return "the problem's work";
    }

    @Override
    public void requireCountable(String shape) {
        if (operations(shape) > MOST_COUNTED_WORK) {
            throw new BadInputException("The shape " + shape + " would take too long on the simulated GPU. Try "
                    + sizes.withWork(MOST_COUNTED_WORK / 50) + ".");
        }
    }

    @Override
    public long countBaseline(String baseline, String shape, GpuMeasure measure) {
        return operations(shape);
    }

    private void requireKernel() {
        List<Class<?>> types = file.signature.type().parameterList();
        if (file.signature.returns() != void.class
                || types.stream().noneMatch(Class::isArray)
                || !types.stream()
                        .allMatch(type -> type.isArray()
                                || List.of(int.class, long.class, float.class, double.class)
                                        .contains(type))) {
            throw file.code.mistake(
                    file.method(),
                    "A kernel returns nothing, so " + file.method()
                            + " must be void and write its answer into an array. Its scalars must be int, long, float or double.");
        }
    }

    private Launch reference(Workbench bench) throws IOException {
        Path folder = bench.folder().resolve("classes");
        for (var each : file.code.compiled.classes().entrySet()) {
            FileUtils.writeByteArrayToFile(
                    folder.resolve(each.getKey().replace('.', '/') + ".class").toFile(), each.getValue());
        }
        return Launch.of(ThreadedMethod.class, folder.toString(), file.code.compiled.mainClass());
    }

    private Launch solution(Workbench bench, Assignment assignment) throws IOException {
        Map<String, String> sources = staff.solution(assignment);
        return language()
                .build(new Workbench(assignment, sources, bench.folder(), bench.javac(), bench.sandbox()))
                .launch();
    }

    private Trial trial(String shape, int workers, long seed) {
        return new ProblemTrial(input(shape, workers, seed));
    }

    private ProblemCase input(String shape, int workers, long seed) {
        String[] parts = shape.split(":", 2);
        String pattern = parts.length > 1 ? parts[1] : file.patterns.getFirst();
        if (!file.patterns.contains(pattern)) {
            throw new BadInputException("There is no pattern " + FileErrors.quote(pattern) + " in " + file.code.fileName
                    + ". Choose from " + String.join(", ", file.patterns) + ".");
        }
        return new ProblemCase(file, target, pattern, sizes.parse(parts[0]), workers, seed);
    }
}
