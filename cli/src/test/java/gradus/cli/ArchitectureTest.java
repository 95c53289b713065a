package gradus.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.Map.entry;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Holds the main code to the diagram in docs/reference/architecture.md. */
class ArchitectureTest {
    /** The modules that each may use directly. It may also use all that those may use. */
    private static final Map<String, List<String>> MAY_USE = Map.ofEntries(
            entry("core", List.of()),
            entry("platform", List.of("core")),
            entry("formats", List.of("platform")),
            entry("harness", List.of("formats")),
            entry("report", List.of("harness")),
            entry("ranks", List.of("platform")),
            entry("gpu", List.of("platform")),
            entry("gpu-simulator", List.of("gpu")),
            entry("sequential", List.of("platform")),
            entry("simd-vector", List.of("platform")),
            entry("ep-comm", List.of("simd-vector")),
            entry("threads", List.of("ep-comm")),
            entry("forkjoin", List.of("simd-vector")),
            entry("cuda", List.of("gpu-simulator")),
            entry("mpi-multigpu", List.of("threads", "cuda", "ranks")),
            entry("grading", List.of("report", "sequential", "threads", "forkjoin", "cuda", "ranks")),
            entry("labs", List.of("harness", "sequential", "threads", "forkjoin", "cuda")),
            entry("cli", List.of("grading", "labs", "mpi-multigpu")));

    /** The library's page and the ring's handout each show a class of this name. */
    private static final Set<String> SHOWN_TWICE = Set.of("SharedMemory");

    private static final Pattern SOURCE =
            Pattern.compile("\\.\\./(?:support/)?([^/]+)/src/main/java8?/(gradus/[\\w/]+)\\.java");

    private static final Map<String, String> MODULES = new HashMap<>();
    private static JavaClasses classes;

    @BeforeAll
    static void importTheMainCode() throws IOException {
        try (Stream<Path> files = Files.walk(Path.of(".."))) {
            files.map(file -> SOURCE.matcher(file.toString().replace('\\', '/')))
                    .filter(Matcher::matches)
                    .filter(source -> !List.of("benchmarks", "testing").contains(source.group(1)))
                    .forEach(source -> MODULES.put(source.group(2).replace('/', '.'), source.group(1)));
        }
        classes = new ClassFileImporter()
                .importPackages("gradus")
                .that(DescribedPredicate.describe("are main code", type -> module(type) != null));
    }

    @Test
    void everyModuleWasImported() {
        assertThat(classes.stream().map(ArchitectureTest::module).collect(toSet()))
                .isEqualTo(MAY_USE.keySet());
    }

    @Test
    void aModuleUsesOnlyThoseBelowIt() {
        Stream<Dependency> forbidden =
                betweenModules().filter(use -> !mayUse(module(use.getOriginClass()), module(use.getTargetClass())));

        assertThat(forbidden.map(Dependency::getDescription)).isEmpty();
    }

    @Test
    void internalIsPrivateToItsModule() {
        Stream<Dependency> forbidden =
                betweenModules().filter(use -> use.getTargetClass().getName().contains(".internal."));

        assertThat(forbidden.map(Dependency::getDescription)).isEmpty();
    }

    @Test
    void aPackageLiesInOneModule() {
        assertThat(classes.stream()
                        .collect(groupingBy(JavaClass::getPackageName, mapping(ArchitectureTest::module, toSet()))))
                .allSatisfy((_, modules) -> assertThat(modules).hasSize(1));
    }

    @Test
    void packagesHaveNoCycles() {
        slices().matching("gradus.(**)").should().beFreeOfCycles().check(classes);
    }

    @Test
    void noTwoClassesShareAName() {
        Map<String, List<String>> byName =
                MODULES.keySet().stream().collect(groupingBy(name -> name.substring(name.lastIndexOf('.') + 1)));
        byName.keySet().removeAll(SHOWN_TWICE);

        assertThat(byName.values().stream().filter(twins -> twins.size() > 1)).isEmpty();
    }

    @Test
    void onlyTheDriversImplementationCallsJcuda() {
        noClasses()
                .that()
                .haveNameNotMatching("gradus\\.gpu\\.Jcuda(Driver|Stream).*")
                .should()
                .callMethodWhere(DescribedPredicate.describe(
                        "the driver is called",
                        call -> call.getTargetOwner().getName().equals("jcuda.driver.JCudaDriver")))
                .check(classes);
    }

    private static Stream<Dependency> betweenModules() {
        return classes.stream()
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .filter(use -> module(use.getTargetClass()) != null)
                .filter(use -> !module(use.getTargetClass()).equals(module(use.getOriginClass())));
    }

    private static boolean mayUse(String user, String used) {
        return MAY_USE.get(user).stream().anyMatch(below -> below.equals(used) || mayUse(below, used));
    }

    /** Null for a class that is not main code of Gradus. */
    private static String module(JavaClass type) {
        return MODULES.get(type.getBaseComponentType().getName().replaceFirst("\\$.*", ""));
    }
}
