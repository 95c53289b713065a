package gradus.grading.problem;

import gradus.grading.instrument.Instrumenter;
import gradus.grading.instrument.LibraryLoops;
import gradus.grading.instrument.WorkUnit;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.StackInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Counts the rounds of a problem file's loops, by the rule that the scheduler applies to a submission. So the reference
 * measures the work that an input needs, however uneven, and an endless loop is stopped at its line.
 */
public final class RoundCounter {
    /** Some seconds. The reference runs for every call that is checked, so no usable size comes near this. */
    private static final long MOST_STEPS = 3_000_000_000L;

    private static final ClassDesc SELF = ClassDesc.of(RoundCounter.class.getName());
    private static final Pattern HOOKS_KEPT = Pattern.compile("round|looped|computed|callsHelper");
    private static final Pattern LIBRARY_LOOPS =
            Pattern.compile("java/(util/(?!Random\\.|function/|Objects\\.)|math/).*");

    private static long steps, rounds;
    private static boolean hasComputed, usedLibrary;

    /** @param complete whether no loop was left to the JDK, where its rounds are not seen */
    record Counted(@Nullable Object result, long rounds, boolean complete) {}

    /** An Error, so that the file's own catch blocks let it through. */
    static final class Endless extends Error {}

    private RoundCounter() {}

    /** Runs code that {@link #rewrite} has made. */
    static synchronized Counted count(Callable<@Nullable Object> code) throws Exception {
        steps = 0;
        rounds = 0;
        hasComputed = false;
        usedLibrary = false;
        Object result = code.call();
        return new Counted(result, rounds, !usedLibrary);
    }

    /** Instruments a class as a submission's is, and then keeps only the hooks that count. */
    static byte[] rewrite(byte[] plain, Path folder) {
        ClassFile classFile = Instrumenter.classFileFor(folder);
        byte[] hooked = new Instrumenter(folder, WorkUnit.LOOP_ROUND).rewrite(plain);
        return classFile.transformClass(
                classFile.parse(hooked), ClassTransform.transformingMethodBodies((code, element) -> {
                    if (element instanceof InvokeInstruction call) {
                        redirect(code, call);
                    } else {
                        code.with(element);
                    }
                }));
    }

    public static void round() {
        rounds += hasComputed ? 1 : 0;
        hasComputed = false;
        if (++steps > MOST_STEPS) {
            throw new Endless();
        }
    }

    public static void looped(long more) {
        rounds += Math.max(0, more);
    }

    public static void computed() {
        hasComputed = true;
    }

    public static void callsHelper() {
        hasComputed = false;
    }

    public static void callsLibrary() {
        usedLibrary = true;
    }

    private static void redirect(CodeBuilder code, InvokeInstruction call) {
        String owner = call.owner().asInternalName(), name = call.name().stringValue();
        MethodTypeDesc type = call.typeSymbol();
        if (!owner.startsWith("gradus/grading/")) {
            if (!LibraryLoops.isCounted(call)
                    && LIBRARY_LOOPS.matcher(owner + "." + name).matches()) {
                code.invokestatic(SELF, "callsLibrary", ConstantDescs.MTD_void);
            }
            code.with(call);
        } else if (HOOKS_KEPT.matcher(name).matches()) {
            code.invokestatic(SELF, name, type);
        } else if (name.matches("nanoTime|currentTimeMillis")) {
            code.invokestatic(ClassDesc.of("java.lang.System"), name, type);
        } else {
            type.parameterList()
                    .reversed()
                    .forEach(parameter -> code.with(
                            StackInstruction.of(TypeKind.from(parameter).slotSize() == 2 ? Opcode.POP2 : Opcode.POP)));
        }
    }
}
