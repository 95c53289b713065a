package gradus.grading.mpj;

import gradus.core.BadInputException;
import gradus.core.Tier;
import gradus.core.UnavailableException;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.Language;
import gradus.grading.assignment.Workbench;
import gradus.grading.compile.ApiPolicy;
import gradus.grading.compile.Javac;
import gradus.grading.sandbox.Launch;
import gradus.grading.sandbox.SubmissionFailure;
import gradus.grading.sandbox.SubmissionFailure.Cause;
import gradus.platform.FileErrors;
import gradus.ranks.launch.MpjInstallation;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Java that is compiled against the MPJ Express of this machine, and run on it. */
public record MpjLanguage(Optional<MpjInstallation> installation) implements Language {
    /** MPJ copies messages through direct buffers, which it rounds up to a power of two and keeps. */
    private static final int BUFFER_MB = 512;

    public static MpjLanguage ofThisMachine() {
        return new MpjLanguage(MpjInstallation.find());
    }

    @Override
    public Tier tier() {
        return Tier.MPI;
    }

    @Override
    public Optional<String> obstacle() {
        return installation.isPresent() ? Optional.empty() : Optional.of(MpjInstallation.missing());
    }

    @Override
    public Program build(Workbench bench) {
        MpjInstallation mpj = installation.orElseThrow(() -> new UnavailableException(MpjInstallation.missing()));
        Assignment assignment = bench.assignment();
        List<String> apis = Stream.concat(assignment.allow().stream(), MpjApi.ALLOWED.stream())
                .toList();
        var allowed = new Javac.Allowed(new ApiPolicy(apis, assignment.deny()), List.of(), mpj.jars());
        Javac.Classes classes =
                bench.javac().compile(bench.sources(), assignment.entry(), "multiply", allowed, bench.folder());
        for (String name : MpjApi.CLASSES) {
            // At run time MPJ's class would answer, though the allowed APIs were checked against this one.
            if (Files.exists(classes.folder().resolve(name.replace('.', '/') + ".class"))) {
                throw new SubmissionFailure(
                        Cause.REFUSED, "It has a class " + name + " of its own. Leave MPJ Express's sources out.");
            }
        }
        Launch launch = new Launch(
                MpjChild.class,
                List.of(classes.folder().toString(), classes.entry()),
                List.of(mpj.home()),
                List.of(),
                Map.of(MpjInstallation.VARIABLE, mpj.home().toString()),
                BUFFER_MB);
        return new Program(launch, classes.uses().stream().map(MpjApi::declared).collect(Collectors.toSet()));
    }

    @Override
    public void requireTechnique(String api) {
        if (!api.startsWith("mpi.")) {
            ApiPolicy.requireKnown(api);
        } else if (!MpjApi.has(api)) {
            throw new BadInputException("There is no call " + FileErrors.quote(api)
                    + ". Name one where it is declared, as in mpi.Comm.Send or mpi.Intracomm.Bcast.");
        }
    }
}
