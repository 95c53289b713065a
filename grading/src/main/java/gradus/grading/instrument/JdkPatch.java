package gradus.grading.instrument;

import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_boolean;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import gradus.core.UnavailableException;
import gradus.grading.schedule.jdk.ThreadHooks;
import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.Instruction;
import java.lang.classfile.MethodModel;
import java.lang.classfile.MethodTransform;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/**
 * Writes a patch for java.base, in which the JDK's thread classes call {@link ThreadHooks}. It is made from the running
 * JDK's own class files. Unlike an agent, a patch needs no module beyond java.base.
 */
public final class JdkPatch {
    private static final ClassDesc HOOKS = ClassDesc.of(ThreadHooks.class.getName());
    private static final ClassDesc THREAD = ClassDesc.of(Thread.class.getName());
    private static final List<String> OF_INTEREST = List.of("nanoTime", "park", "java/lang/Thread");

    /** The private parts of the JDK that the patch relies on, until it has found them. */
    private final Set<String> missing = new TreeSet<>(Set.of("start0", "exit", "join", "sleepNanos", "park", "unpark"));

    private JdkPatch() {}

    /** The flags of a JVM that runs on the patch in this folder. Its virtual threads are ordinary threads. */
    public static List<String> jvmFlags(Path folder) {
        return List.of(
                "--patch-module=java.base=" + folder,
                "--add-exports=java.base/" + ThreadHooks.class.getPackageName() + "=ALL-UNNAMED",
                "-XX:+UnlockExperimentalVMOptions",
                "-XX:-VMContinuations",
                "-XX:-DontCompileHugeMethods",
                "-XX:CICompilerCount=2",
                // C2 is left to the kernels. On the scheduler's own code it took over a third of the child's time.
                "-XX:Tier4InvocationThreshold=200000",
                "-XX:Tier4CompileThreshold=400000",
                "-XX:Tier4BackEdgeThreshold=400000");
    }

    public static void writeTo(Path folder) throws IOException {
        Path base = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules/java.base");
        JdkPatch patch = new JdkPatch();
        List<Path> files = new ArrayList<>(List.of(
                base.resolve("java/lang/Thread.class"),
                base.resolve("java/lang/ThreadBuilders$BoundVirtualThread.class")));
        try (Stream<Path> concurrent = Files.walk(base.resolve("java/util/concurrent"))) {
            concurrent.filter(Files::isRegularFile).forEach(files::add);
        }
        for (Path file : files) {
            byte[] bytes = Files.readAllBytes(file);
            if (OF_INTEREST.stream().anyMatch(new String(bytes, ISO_8859_1)::contains)) {
                ClassModel type = ClassFile.of().parse(bytes);
                if (type.methods().stream().anyMatch(method -> needsHooks(type, method))) {
                    write(folder.resolve(base.relativize(file).toString()), patch.rewrite(type));
                }
            }
        }
        if (!patch.missing.isEmpty()) {
            throw new UnavailableException("The grader cannot control the threads of Java "
                    + Runtime.version().feature() + ", which has no " + patch.missing + ". Run Gradus on Java 25.");
        }
        copyClasses(List.of(ThreadHooks.class), folder);
    }

    /** Writes the class files of these classes of Gradus and of their nested ones, and returns all their names. */
    public static Set<String> copyClasses(List<Class<?>> hosts, Path folder) throws IOException {
        Set<String> names = new TreeSet<>();
        for (Class<?> host : hosts) {
            for (Class<?> type : host.getNestMembers()) {
                String file = type.getName().replace('.', '/') + ".class";
                write(folder.resolve(file), IOUtils.resourceToByteArray(file, type.getClassLoader()));
                names.add(type.getName());
            }
        }
        return names;
    }

    private static void write(Path file, byte[] bytes) throws IOException {
        Files.createDirectories(Objects.requireNonNull(file.getParent()));
        Files.write(file, bytes);
    }

    private static boolean needsHooks(ClassModel type, MethodModel method) {
        return !entryOf(type, method).isEmpty()
                || method.code().stream()
                        .flatMap(CodeModel::elementStream)
                        .anyMatch(element -> !callOf(element).isEmpty());
    }

    /** The name of the method if it needs a hook of its own; otherwise empty. */
    private static String entryOf(ClassModel type, MethodModel method) {
        String name = method.methodName().stringValue(),
                signature = name + method.methodType().stringValue();
        if (type.thisClass().matches(THREAD)) {
            return Set.of("run()V", "exit()V", "interrupt()V", "join(J)V", "sleepNanos(J)V")
                            .contains(signature)
                    ? name
                    : "";
        }
        boolean isThread = type.superclass()
                .filter(parent -> parent.asInternalName().endsWith("Thread"))
                .isPresent();
        return (isThread && signature.equals("run()V")) || signature.equals("tryCompensate(J)I") ? name : "";
    }

    /** The name of the method that is called, if the call needs a hook; otherwise empty. */
    private static String callOf(CodeElement element) {
        if (!(element instanceof InvokeInstruction call)) {
            return "";
        }
        String name = call.name().stringValue();
        return switch (call.owner().asInternalName() + "." + name) {
            case "java/lang/Thread.start0",
                    "jdk/internal/misc/Unsafe.park",
                    "jdk/internal/misc/Unsafe.unpark",
                    "java/lang/System.nanoTime",
                    "java/lang/System.currentTimeMillis" -> name;
            default -> "";
        };
    }

    private byte[] rewrite(ClassModel type) {
        return ClassFile.of().transformClass(type, (builder, element) -> {
            if (element instanceof MethodModel method && needsHooks(type, method)) {
                builder.transformMethod(method, MethodTransform.transformingCode(new Hooked(entryOf(type, method))));
            } else {
                builder.with(element);
            }
        });
    }

    private final class Hooked implements CodeTransform {
        private final String method;
        private boolean hasUnpackedLeast;

        Hooked(String method) {
            this.method = method;
        }

        @Override
        public void atStart(CodeBuilder code) {
            missing.remove(method);
            switch (method) {
                case "run" -> hook(code, "started", CD_void);
                case "interrupt" -> hook(code.aload(0), "interrupting", CD_void, THREAD);
                case "join" ->
                    hook(code.aload(0).lload(1), "join", CD_boolean, THREAD, CD_long)
                            .ifThen(CodeBuilder::return_);
                case "sleepNanos" ->
                    hook(code.lload(0), "sleep", CD_boolean, CD_long).ifThen(CodeBuilder::return_);
                default -> {}
            }
        }

        @Override
        public void accept(CodeBuilder code, CodeElement element) {
            String called = callOf(element);
            missing.remove(called);
            if (method.equals("exit") && element instanceof ReturnInstruction) {
                hook(code, "ending", CD_void);
            }
            switch (called) {
                case "start0" -> hook(code.dup(), "starting", CD_void, THREAD).with(element);
                // The stack goes from (absolute, time) to (absolute, time, absolute).
                case "park" ->
                    hook(code.dup2_x1().pop2().dup_x2(), "park", CD_long, CD_long, CD_boolean)
                            .with(element);
                case "unpark" -> hook(code, "unpark", CD_Object, CD_Object).with(element);
                case "nanoTime", "currentTimeMillis" -> hook(code, called, CD_long);
                default -> code.with(element);
            }
            // The first short that this method unpacks is the least number of active workers.
            if (method.equals("tryCompensate")
                    && !hasUnpackedLeast
                    && element instanceof Instruction cast
                    && cast.opcode() == Opcode.I2S) {
                hasUnpackedLeast = true;
                code.aload(0)
                        .invokevirtual(
                                ClassDesc.of(ForkJoinPool.class.getName()),
                                "getParallelism",
                                MethodTypeDesc.of(CD_int));
                hook(code, "leastActiveWorkers", CD_int, CD_int, CD_int);
            }
        }
    }

    private static CodeBuilder hook(CodeBuilder code, String name, ClassDesc result, ClassDesc... parameters) {
        return code.invokestatic(HOOKS, name, MethodTypeDesc.of(result, parameters));
    }
}
