package gradus.grading.mpj;

import static java.lang.constant.ConstantDescs.CD_Integer;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_String;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.OperatorInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a rank's rewritten code calls, so that the grader knows of its messages and its work. Each rank has one. */
public final class RankHooks {
    /** What the calls of one name have done in the current product. */
    record Tally(LongAdder calls, LongAdder elements, Set<Integer> tags) {}

    private static final ClassDesc SELF = ClassDesc.of(RankHooks.class.getName());
    private static final Pattern SCALAR_PRODUCT = Pattern.compile("java/lang/(Strict)?Math\\.fma");
    private static final Pattern VECTOR_PRODUCT =
            Pattern.compile("jdk/incubator/vector/(Float|Double|)Vector\\.(mul|fma|lanewise)");

    /** The pauses that a whole product's multiplications earn. They must be long beside a turn on a busy core. */
    private static final double PACED_NANOS = 1e9;

    /** Those of the latest world. Its size is the most threads that an assignment can name. */
    private static final RankHooks[] OF_RANK = new RankHooks[1024];

    final Map<String, Tally> tallies = new ConcurrentHashMap<>();
    final LongAdder multiplications = new LongAdder();

    private final int rank;
    private volatile @Nullable MpjCall latest;
    private double nanosEach;
    private long pausedNanos;

    private RankHooks(int rank) {
        this.rank = rank;
    }

    /** Replaces those that this rank had in an earlier world. */
    static RankHooks install(int rank) {
        OF_RANK[rank] = new RankHooks(rank);
        return OF_RANK[rank];
    }

    public static void calling(int rank, String name, @Nullable Object[] arguments) {
        RankHooks own = OF_RANK[rank];
        own.pace();
        MpjCall call = new MpjCall(name, Arrays.<@Nullable Object>asList(arguments));
        own.latest = call;
        Tally tally = own.tallies.computeIfAbsent(
                name, _ -> new Tally(new LongAdder(), new LongAdder(), ConcurrentHashMap.newKeySet()));
        tally.calls.increment();
        tally.elements.add(call.elements());
        call.tag().ifPresent(tally.tags::add);
    }

    public static void multiplied(int count, int rank) {
        OF_RANK[rank].multiplications.add(count);
    }

    long calls(Predicate<String> named) {
        return tallies.entrySet().stream()
                .filter(entry -> named.test(entry.getKey()))
                .mapToLong(entry -> entry.getValue().calls.sum())
                .sum();
    }

    String latestName() {
        MpjCall call = latest;
        return call == null ? "" : call.name();
    }

    /** The call that the rank is in, with its peer and tag if it has them. */
    String describe(String name) {
        MpjCall call = latest;
        return call != null && call.name().equals(name) ? call.describe() : name;
    }

    /** Before each product, of so many multiplications. */
    synchronized void reset(long work) {
        nanosEach = PACED_NANOS / Math.max(1, work);
        pausedNanos = 0;
        tallies.clear();
        multiplications.reset();
    }

    /**
     * Pauses for the multiplications that were counted since the last call. Ranks then finish in the order of their work,
     * as if each had a core, so a master that hands out rows on demand shares them evenly on any machine.
     */
    private synchronized void pace() {
        long due = (long) Math.min(PACED_NANOS, multiplications.sum() * nanosEach);
        if (due <= pausedNanos) {
            return; // Even a sleep of no time counts as a wait, which DeadlockWatch takes for progress.
        }
        try {
            Thread.sleep(Duration.ofNanos(due - pausedNanos)); // Not a park, which an earlier wait's permit would end.
        } catch (InterruptedException jobHasEnded) {
            Thread.currentThread().interrupt();
        }
        pausedNanos = due;
    }

    /** @param counting whether multiplications are counted too, which makes the code too slow to time */
    UnaryOperator<byte[]> rewriter(ClassFile classFile, boolean counting) {
        ClassTransform hooks = ClassTransform.transformingMethodBodies((code, element) -> {
            if (element instanceof InvokeInstruction call && isWatched(call)) {
                announce(code, call);
            }
            code.with(element);
            if (counting) {
                count(code, element);
            }
        });
        // Every rank of every world loads the classes anew, and most of them, such as a kernel, call nothing of MPI.
        return bytes -> counting || new String(bytes, ISO_8859_1).contains("mpi/")
                ? classFile.transformClass(classFile.parse(bytes), hooks)
                : bytes;
    }

    private static boolean isWatched(InvokeInstruction call) {
        String method = call.name().stringValue();
        return name(call).startsWith("mpi/") && (MpjApi.CALLS.contains(method) || MpjApi.polls(method));
    }

    /** Takes the arguments off the stack, hands them to {@link #calling}, and puts them back. */
    private void announce(CodeBuilder code, InvokeInstruction call) {
        List<TypeKind> kinds =
                call.typeSymbol().parameterList().stream().map(TypeKind::from).toList();
        int[] slots = kinds.stream().mapToInt(code::allocateLocal).toArray();
        for (int index = slots.length - 1; index >= 0; index--) {
            code.storeLocal(kinds.get(index), slots[index]);
        }
        code.loadConstant(rank).loadConstant(call.name().stringValue());
        code.loadConstant(slots.length).anewarray(CD_Object);
        for (int index = 0; index < slots.length; index++) {
            code.dup().loadConstant(index).loadLocal(kinds.get(index), slots[index]);
            if (kinds.get(index) != TypeKind.REFERENCE) { // An int or a boolean, which are alike on the stack.
                code.invokestatic(CD_Integer, "valueOf", MethodTypeDesc.of(CD_Integer, CD_int));
            }
            code.aastore();
        }
        code.invokestatic(SELF, "calling", MethodTypeDesc.of(CD_void, CD_int, CD_String, CD_Object.arrayType()));
        for (int index = 0; index < slots.length; index++) {
            code.loadLocal(kinds.get(index), slots[index]);
        }
    }

    /** Floating-point multiplications, fused or not. A vector counts once for each lane. */
    private void count(CodeBuilder code, CodeElement element) {
        switch (element) {
            case OperatorInstruction operator
            when operator.opcode() == Opcode.FMUL || operator.opcode() == Opcode.DMUL -> code.iconst_1();
            case InvokeInstruction call when SCALAR_PRODUCT.matcher(name(call)).matches() -> code.iconst_1();
            case InvokeInstruction call
            when VECTOR_PRODUCT.matcher(name(call)).matches() ->
                code.dup().invokevirtual(call.owner().asSymbol(), "length", MethodTypeDesc.of(CD_int));
            default -> {
                return;
            }
        }
        code.loadConstant(rank).invokestatic(SELF, "multiplied", MethodTypeDesc.of(CD_void, CD_int, CD_int));
    }

    private static String name(InvokeInstruction call) {
        return call.owner().asInternalName() + "." + call.name().stringValue();
    }
}
