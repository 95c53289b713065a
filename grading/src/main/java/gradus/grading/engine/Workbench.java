package gradus.grading.engine;

import gradus.grading.sandbox.Child;
import gradus.grading.sandbox.Launch;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a {@link Kind} builds a submission with. */
public interface Workbench {

    /**
     * A submission's compiled classes, which keep to the allowed APIs.
     *
     * @param folder for {@link gradus.grading.child.StudentCode}, in the child
     * @param entry the binary name of the assignment's entry class
     * @param uses for {@link Kind.Program#uses}
     */
    record Classes(Path folder, String entry, Set<String> uses) {}

    Assignment assignment();

    /** The text of the submission's files, by their paths within it. */
    Map<String, String> sources();

    /** An empty folder, which the submission's child may read under the same path. */
    Path folder();

    /**
     * Compiles the submission's Java, or throws {@link SubmissionFailure}.
     *
     * @param provided classes of Gradus, with any nested ones, that students write against and of which the starter
     *     has copies. The submission's own copies are dropped. They may refer only to the JDK and to each other
     */
    Classes compileJava(List<Class<?>> provided);

    /** Starts another language's compiler, confined as the submission will be. The caller closes it. */
    Child start(Launch launch);
}
