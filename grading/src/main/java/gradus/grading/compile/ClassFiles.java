package gradus.grading.compile;

import static java.lang.constant.ConstantDescs.CD_void;
import static java.util.stream.Collectors.toMap;

import gradus.grading.compile.ApiPolicy.Verdict;
import gradus.grading.instrument.Instrumenter;
import gradus.grading.sandbox.SubmissionFailure;
import gradus.grading.sandbox.SubmissionFailure.Cause;
import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.MethodModel;
import java.lang.classfile.constantpool.Utf8Entry;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;

/** A submission's compiled classes. Reading these, rather than the source, sees through imports, aliases and escapes. */
final class ClassFiles {
    private static final int SHOWN_BREACHES = 5;

    private final Map<String, ClassModel> classes = new TreeMap<>();
    private final Map<String, Set<String>> ancestors = new HashMap<>();
    private final Map<String, Path> files = new HashMap<>();
    private final Set<String> provided;
    private final String entry;

    /** What the grader's call can lead to. */
    private final Set<MethodModel> reachable = new HashSet<>();

    private final Set<String> touched = new HashSet<>(), uses = new TreeSet<>();

    /** Deletes the classes that the entry does not lead to, so that a student's own test driver may use any API. */
    ClassFiles(Path folder, String entryName, Set<String> provided) throws IOException {
        this.provided = provided;
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path file : paths.filter(Files::isRegularFile).toList()) {
                ClassModel model = ClassFile.of().parse(file);
                classes.put(Use.name(model.thisClass()), model);
                files.put(Use.name(model.thisClass()), file);
            }
        }
        entry = classes.keySet().stream()
                .filter(name -> name.equals(entryName) || name.endsWith("." + entryName))
                .findFirst()
                .orElseThrow(
                        () -> new SubmissionFailure(Cause.REFUSED, "The submission has no class " + entryName + "."));
        classes.keySet().retainAll(mentioned(classes, entry));
        for (var file : files.entrySet()) {
            if (!classes.containsKey(file.getKey())) {
                Files.delete(file.getValue());
            }
        }
        files.keySet().retainAll(classes.keySet());
    }

    String entry() {
        return entry;
    }

    /** Refuses what the grader can reach and the policy forbids. Forbidden code out of its reach is only taken out. */
    void enforce(ApiPolicy policy) throws IOException {
        Map<String, String> breaches = new LinkedHashMap<>();
        classes.forEach((name, model) -> {
            if (name.startsWith("gradus.grading.")
                    || (ApiPolicy.load(name).isPresent() && !name.startsWith("gradus."))) {
                // At run time the JDK's or the grader's class would answer, but here its members would pass for the
                // student's own.
                breaches.put("the name " + name, Instrumenter.sourceFile(model));
            }
            parents(name).stream()
                    .filter(parent -> touched.contains(name)
                            && isForeign(parent)
                            && policy.verdict(parent, "") != Verdict.ALLOWED)
                    .forEach(parent -> breaches.putIfAbsent(parent, Instrumenter.sourceFile(model)));
            model.methods().stream()
                    .filter(method ->
                            reachable.contains(method) || method.code().isEmpty())
                    .flatMap(method -> Use.allIn(method).stream())
                    .filter(use -> !permits(policy, use))
                    .forEach(use -> breaches.putIfAbsent(
                            use.api().replace(".<init>", ""), Instrumenter.sourceFile(model) + ":" + use.line()));
        });
        if (!breaches.isEmpty()) {
            throw new SubmissionFailure(
                    Cause.REFUSED,
                    "It uses " + breaches.keySet().iterator().next() + ", which this assignment does not allow.",
                    breaches.entrySet().stream()
                            .limit(SHOWN_BREACHES)
                            .map(breach -> "  " + breach.getValue() + ": " + breach.getKey())
                            .toList());
        }
        for (var file : classes.entrySet()) {
            removeForbidden(file.getValue(), Objects.requireNonNull(files.get(file.getKey())), policy);
        }
    }

    /** The class files as they now are, by binary name. */
    Map<String, byte[]> bytes() {
        return files.entrySet().stream()
                .collect(toMap(Map.Entry::getKey, file -> Uncheck.apply(Files::readAllBytes, file.getValue())));
    }

    /** The members of the JDK that the grader's call can lead to. */
    Set<String> uses() {
        return uses;
    }

    /** Follows the calls from a method of the entry. Methods are told apart by name alone, which errs towards more. */
    void follow(String method) {
        Set<Use> seen = new HashSet<>();
        Deque<Use> pending = new ArrayDeque<>(List.of(new Use(entry, method, 0)));
        while (!pending.isEmpty()) {
            Use use = pending.remove();
            if (seen.add(new Use(use.type(), use.member(), 0))) {
                touched.add(use.type());
                touched.addAll(ancestors(use.type()));
                if (!classes.containsKey(use.type())) {
                    uses.add(use.api());
                }
                declarers(use).forEach(type -> uses.add(type + "." + use.member()));
                classes.forEach((name, model) -> model.methods().stream()
                        .filter(each -> mayRun(use, name, each) && reachable.add(each))
                        .forEach(each -> pending.addAll(Use.allIn(each))));
            }
        }
    }

    /** Should the JDK call such a method after all, in a way that {@link #follow} does not know, it only throws. */
    private void removeForbidden(ClassModel model, Path file, ApiPolicy policy) throws IOException {
        ClassDesc error = ClassDesc.of(LinkageError.class.getName());
        Files.write(file, ClassFile.of().transformClass(model, (builder, element) -> {
            Optional<Use> forbidden = element instanceof MethodModel method
                    ? Use.allIn(method).stream()
                            .filter(use -> !permits(policy, use))
                            .findFirst()
                    : Optional.empty();
            if (element instanceof MethodModel method && forbidden.isPresent()) {
                builder.withMethodBody(
                        method.methodName(),
                        method.methodType(),
                        method.flags().flagsMask(),
                        code -> code.new_(error)
                                .dup()
                                .loadConstant("this assignment does not allow "
                                        + forbidden.get().api())
                                .invokespecial(error, "<init>", MethodTypeDesc.of(CD_void, ConstantDescs.CD_String))
                                .athrow());
            } else {
                builder.with(element);
            }
        }));
    }

    private boolean mayRun(Use use, String owner, MethodModel method) {
        String name = method.methodName().stringValue();
        if (owner.equals(use.type())) {
            // Once an object exists, the JDK may call whatever it overrides, such as run or compute.
            return name.equals(use.member())
                    || name.equals("<clinit>")
                    || (use.member().equals("<init>")
                            && !declarers(new Use(owner, name, 0)).isEmpty());
        }
        if (name.equals("<clinit>")) {
            return ancestors(use.type()).contains(owner);
        }
        return name.equals(use.member())
                && !name.equals("<init>")
                && (ancestors(owner).contains(use.type())
                        || ancestors(use.type()).contains(owner));
    }

    /** An inherited member is named by the subclass, so the classes that declare it have their say too. */
    private boolean permits(ApiPolicy policy, Use use) {
        return (!isForeign(use.type()) || policy.verdict(use.type(), use.member()) == Verdict.ALLOWED)
                && declarers(use).stream().noneMatch(type -> policy.verdict(type, use.member()) == Verdict.DENIED);
    }

    private List<String> declarers(Use use) {
        return ancestors(use.type()).stream()
                .filter(type -> !classes.containsKey(type))
                .filter(type -> ApiPolicy.load(type)
                        .filter(loaded -> ApiPolicy.declares(loaded, use.member()))
                        .isPresent())
                .toList();
    }

    private boolean isForeign(String type) {
        return !classes.containsKey(type) && !provided.contains(type);
    }

    private Set<String> ancestors(String type) {
        Set<String> all = ancestors.get(type);
        if (all == null) {
            all = new LinkedHashSet<>();
            for (String parent : parents(type)) {
                all.add(parent);
                all.addAll(ancestors(parent));
            }
            ancestors.put(type, all);
        }
        return all;
    }

    private List<String> parents(String type) {
        List<String> parents = new ArrayList<>();
        ClassModel model = classes.get(type);
        if (model != null) {
            Stream.concat(model.superclass().stream(), model.interfaces().stream())
                    .map(Use::name)
                    .forEach(parents::add);
        } else {
            ApiPolicy.load(type)
                    .ifPresent(loaded -> Stream.concat(
                                    Stream.ofNullable(loaded.getSuperclass()), Stream.of(loaded.getInterfaces()))
                            .forEach(parent -> parents.add(parent.getName())));
        }
        return parents;
    }

    /** The classes whose names can be followed from the entry, through class references and descriptors alike. */
    private static Set<String> mentioned(Map<String, ClassModel> classes, String entry) {
        Set<String> found = new HashSet<>();
        Deque<String> pending = new ArrayDeque<>(List.of(entry));
        while (!pending.isEmpty()) {
            String name = pending.remove();
            ClassModel model = classes.get(name);
            if (model != null && found.add(name)) {
                for (var constant : model.constantPool()) {
                    if (constant instanceof Utf8Entry text) {
                        for (String piece : text.stringValue().replace('/', '.').split("[;<]", -1)) {
                            pending.addAll(List.of(piece, piece.substring(piece.indexOf('L') + 1)));
                        }
                    }
                }
            }
        }
        return found;
    }
}
