package gradus.grading.instrument;

import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_void;

import gradus.grading.schedule.CodeHooks;
import gradus.grading.schedule.CodeSite;
import gradus.grading.schedule.CodeSite.Kind;
import gradus.grading.schedule.jdk.ThreadHooks;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.Label;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.attribute.CodeAttribute;
import java.lang.classfile.instruction.ArrayLoadInstruction;
import java.lang.classfile.instruction.ArrayStoreInstruction;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LabelTarget;
import java.lang.classfile.instruction.LineNumber;
import java.lang.classfile.instruction.MonitorInstruction;
import java.lang.classfile.instruction.OperatorInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.AccessFlag;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Puts the calls of {@link CodeHooks} into one method. */
final class MethodHooks implements CodeTransform {
    private static final ClassDesc HOOKS = ClassDesc.of(CodeHooks.class.getName());
    private static final ClassDesc CLOCK = ClassDesc.of(ThreadHooks.class.getName());

    /** The slots of {@link CodeHooks#access} that are not an array's. Those of fields lie below them. */
    private static final int WHOLE_OBJECT = -1, MONITOR = -2;

    private static final Pattern THREAD_SAFE =
            Pattern.compile("java/util/concurrent/(?!TimeUnit|ThreadLocalRandom).*|java/lang/invoke/VarHandle");
    private static final Pattern COLLECTION =
            Pattern.compile("java/util/\\w*(Collection|List|Set|Map|Queue|Deque|Vector|Stack|Hashtable)");
    private static final Pattern READS = Pattern.compile(
            "get(?!And).*|\\w+Value|sum|size|is\\w+|peek\\w*|contains\\w*|first\\w*|last\\w*|iterator|stream|toArray|forEach");
    private static final Pattern OVERWRITES = Pattern.compile("set\\w*|lazySet");
    private static final Pattern RESIZES =
            Pattern.compile("(add|offer|put|poll|remove|compute)\\w*|push|pop|merge|clear|sort");
    private static final Pattern VECTOR_PRODUCT =
            Pattern.compile("jdk/incubator/vector/(Float|Double|)Vector\\.(mul|fma|lanewise)");

    private static final Pattern COMPUTES = Pattern.compile("java/lang/(Strict)?Math|jdk/incubator/vector/.*");

    private final ClassModel type;
    private final MethodModel method;
    private final boolean withAccesses, isSynchronized, isInitialiser;
    private final WorkUnit unit;
    private final int firstFreeLocal;
    private final VariableNames names = new VariableNames();
    private final Set<Label> passed = new HashSet<>();
    private @Nullable Label bodyStart;
    private final Set<Integer> spins;
    private int line, branches;

    /** Whether the straight run of instructions so far has already told the hooks that it computes. */
    private boolean computed;

    MethodHooks(ClassModel type, MethodModel method, boolean withAccesses, WorkUnit unit, Set<Integer> spins) {
        this.spins = spins;
        this.unit = unit;
        this.type = type;
        this.method = method;
        this.withAccesses = withAccesses;
        isSynchronized = method.flags().has(AccessFlag.SYNCHRONIZED);
        isInitialiser = method.methodName().equalsString("<clinit>");
        CodeAttribute code = method.findAttribute(Attributes.code()).orElseThrow();
        firstFreeLocal = code.maxLocals();
        line = code.elementStream()
                .filter(LineNumber.class::isInstance)
                .mapToInt(each -> ((LineNumber) each).line())
                .findFirst()
                .orElse(0);
    }

    @Override
    public void atStart(CodeBuilder code) {
        code.lineNumber(line);
        hook(code, isInitialiser ? "initialiserEnter" : step());
        if (isSynchronized) {
            monitor(loadOwner(code), "monitorEnter");
        }
        bodyStart = code.newBoundLabel();
    }

    @Override
    public void atEnd(CodeBuilder code) {
        if (isSynchronized || isInitialiser) {
            Label handler = code.newBoundLabel();
            code.exceptionCatchAll(Objects.requireNonNull(bodyStart), handler, handler);
            leave(code);
            code.athrow();
        }
    }

    @Override
    public void accept(CodeBuilder code, CodeElement element) {
        if (unit == WorkUnit.LOOP_ROUND) {
            markComputing(code, element);
            if (element instanceof InvokeInstruction call && LibraryLoops.isCounted(call)) {
                under(code, LibraryLoops.operands(call), () -> {
                    LibraryLoops.pushRounds(code, call, firstFreeLocal);
                    hook(code, "looped", ConstantDescs.CD_long);
                });
            }
        }
        switch (element) {
            case LineNumber number -> line = number.line();
            case LabelTarget target -> passed.add(target.label());
            case BranchInstruction branch -> {
                branch(code, branch);
                return;
            }
            case ReturnInstruction _ -> leave(code);
            case OperatorInstruction operator
            when operator.opcode() == Opcode.FMUL || operator.opcode() == Opcode.DMUL -> multiplied(code);
            case FieldInstruction field when withAccesses -> field(code, field);
            case ArrayLoadInstruction load when withAccesses -> element(code, load.typeKind(), Kind.READ);
            case ArrayStoreInstruction store
            when withAccesses ->
                under(code, List.of(store.typeKind()), () -> element(code, store.typeKind(), Kind.WRITE));
            case MonitorInstruction monitor -> {
                monitor(code, monitor.opcode() == Opcode.MONITORENTER ? "monitorEnter" : "monitorExit");
                return;
            }
            case InvokeInstruction call -> {
                call(code, call);
                return;
            }
            default -> {}
        }
        names.follow(element);
        code.with(element);
    }

    private void branch(CodeBuilder code, BranchInstruction branch) {
        if (passed.contains(branch.target())) {
            hook(code, step());
        }
        if (spins.contains(branches++)) {
            Label taken = code.newLabel(), next = code.newLabel();
            code.branch(branch.opcode(), taken).goto_(next).labelBinding(taken);
            hook(code.loadConstant(Instrumenter.sourceFile(type) + ":" + line), "spunOnPlain", ConstantDescs.CD_String);
            code.goto_(branch.target()).labelBinding(next);
        } else {
            code.with(branch);
        }
    }

    private String step() {
        return unit == WorkUnit.LOOP_ROUND ? "round" : "step";
    }

    private CodeBuilder multiplied(CodeBuilder code) {
        return unit == WorkUnit.MULTIPLICATION ? hook(code.iconst_1(), "multiplied", CD_int) : code;
    }

    /** A helper method is part of the round that calls it, so code is not charged for being split into methods. */
    private void markComputing(CodeBuilder code, CodeElement element) {
        boolean computes = element instanceof OperatorInstruction
                || element instanceof ArrayLoadInstruction
                || element instanceof ArrayStoreInstruction
                || (element instanceof InvokeInstruction call
                        && COMPUTES.matcher(call.owner().asInternalName()).matches());
        if (computes && !computed) {
            hook(code, "computed");
            computed = true;
        } else if (!computes && element instanceof InvokeInstruction call) {
            boolean recurs = call.name().equals(method.methodName());
            if (!recurs && !call.owner().asInternalName().matches("(java|jdk)/.*")) {
                hook(code, "callsHelper");
            }
            computed = false;
        } else if (element instanceof LabelTarget || element instanceof BranchInstruction) {
            computed = false;
        }
    }

    private void call(CodeBuilder code, InvokeInstruction call) {
        String owner = call.owner().asInternalName(), name = call.name().stringValue();
        MethodTypeDesc signature = call.typeSymbol();
        boolean onObject = call.opcode() != Opcode.INVOKESTATIC && !name.equals("<init>");
        // A subclass of Thread inherits its static methods.
        String known = onObject
                ? name + signature.descriptorString()
                : name.matches("yield|onSpinWait|holdsLock") && !declares(call) ? name : owner + "." + name;
        switch (known) {
            case "wait()V", "wait(J)V", "wait(JI)V" ->
                code.invokestatic(HOOKS, "monitorWait", signature.insertParameterTypes(0, CD_Object));
            case "notify()V" -> hook(code, "monitorNotify", CD_Object);
            case "notifyAll()V" -> hook(code, "monitorNotifyAll", CD_Object);
            case "holdsLock" -> code.invokestatic(HOOKS, name, signature);
            case "yield", "onSpinWait" -> hook(code, "yielded");
            case "java/lang/System.nanoTime", "java/lang/System.currentTimeMillis" ->
                code.invokestatic(CLOCK, name, signature);
            case "java/lang/Math.fma", "java/lang/StrictMath.fma" ->
                multiplied(code).with(call);
            default -> {
                boolean collection = COLLECTION.matcher(owner).matches();
                if (onObject && (collection || THREAD_SAFE.matcher(owner).matches() || known.startsWith("join("))) {
                    under(
                            code,
                            signature.parameterList().stream()
                                    .map(TypeKind::from)
                                    .toList(),
                            () -> receiver(code, call, collection));
                }
                if (withAccesses && known.matches("java/util/(Arrays|Collections)\\.sort")) {
                    List<ClassDesc> parameters = signature.parameterList();
                    under(
                            code,
                            parameters.stream().skip(1).map(TypeKind::from).toList(),
                            () -> access(
                                    code.dup().loadConstant(WHOLE_OBJECT),
                                    names.take(parameters.getFirst()::equals, "array"),
                                    Kind.WRITE));
                }
                code.with(call);
                if (unit == WorkUnit.MULTIPLICATION
                        && VECTOR_PRODUCT.matcher(owner + "." + name).matches()) {
                    hook(
                            code.dup().invokevirtual(call.owner().asSymbol(), "length", MethodTypeDesc.of(CD_int)),
                            "multiplied",
                            CD_int);
                }
            }
        }
    }

    /** Whether the call is of a method of the submission's own that merely has the name of one of Thread's. */
    private boolean declares(InvokeInstruction call) {
        boolean extendsThread = type.superclass()
                .filter(parent -> parent.asInternalName().equals("java/lang/Thread"))
                .isPresent();
        return !call.owner().asInternalName().equals("java/lang/Thread")
                && !(extendsThread && call.owner().equals(type.thisClass()));
    }

    private void receiver(CodeBuilder code, InvokeInstruction call, boolean collection) {
        String name = call.name().stringValue();
        Kind kind = READS.matcher(name).matches()
                ? Kind.READ
                : OVERWRITES.matcher(name).matches()
                        ? Kind.WRITE
                        : collection && RESIZES.matcher(name).matches() ? Kind.RESIZE : Kind.ATOMIC;
        ClassDesc owner = call.owner().asSymbol();
        access(code.dup().loadConstant(WHOLE_OBJECT), names.take(owner::equals, owner.displayName()), kind);
        if (collection) {
            hook(code.dup(), "awaitMonitorOf", CD_Object);
        }
    }

    private void field(CodeBuilder code, FieldInstruction field) {
        String name = field.name().stringValue();
        int slot = MONITOR - 1 - (name.hashCode() >>> 2);
        // An object under construction is not yet shared, and may not be passed to a method.
        boolean initialises = isInitialiser
                || (method.methodName().equalsString("<init>") && field.owner().equals(type.thisClass()));
        switch (field.opcode()) {
            case GETFIELD -> access(code.dup().loadConstant(slot), name, Kind.READ);
            case PUTFIELD -> {
                if (!initialises) {
                    under(
                            code,
                            List.of(TypeKind.from(field.typeSymbol())),
                            () -> access(code.dup().loadConstant(slot), name, Kind.WRITE));
                }
            }
            default -> {
                String owner = field.owner().asInternalName(); // The interned string stands for the class.
                if (!isInitialiser && !owner.matches("(java|jdk)/.*")) {
                    access(
                            code.loadConstant(owner).loadConstant(slot),
                            name,
                            field.opcode() == Opcode.GETSTATIC ? Kind.READ : Kind.WRITE);
                }
            }
        }
    }

    private void element(CodeBuilder code, TypeKind kind, Kind how) {
        String name = names.take(
                array -> array.isArray() && TypeKind.from(array.componentType()).asLoadable() == kind.asLoadable(),
                "array");
        access(code.dup2(), name, how);
    }

    private void monitor(CodeBuilder code, String hook) {
        access(code.dup().loadConstant(MONITOR), "the lock", Kind.ATOMIC);
        hook(code, hook, CD_Object);
    }

    private void leave(CodeBuilder code) {
        if (isSynchronized) {
            monitor(loadOwner(code), "monitorExit");
        }
        if (isInitialiser) {
            hook(code, "initialiserExit");
        }
    }

    private CodeBuilder loadOwner(CodeBuilder code) {
        return method.flags().has(AccessFlag.STATIC) ? code.ldc(type.thisClass()) : code.aload(0);
    }

    /** Takes the target and the slot from the stack. */
    private void access(CodeBuilder code, String variable, Kind kind) {
        int site = CodeSite.register(Instrumenter.sourceFile(type) + ":" + line, variable, kind);
        hook(code.loadConstant(site), "access", CD_Object, CD_int, CD_int);
    }

    /** Puts the top operands aside, so that the inserted code can reach what lies under them. */
    private void under(CodeBuilder code, List<TypeKind> operands, Runnable inserted) {
        for (int index = operands.size() - 1; index >= 0; index--) {
            code.storeLocal(operands.get(index), firstFreeLocal + 2 * index);
        }
        inserted.run();
        for (int index = 0; index < operands.size(); index++) {
            code.loadLocal(operands.get(index), firstFreeLocal + 2 * index);
        }
    }

    private static CodeBuilder hook(CodeBuilder code, String name, ClassDesc... parameters) {
        return code.invokestatic(HOOKS, name, MethodTypeDesc.of(CD_void, parameters));
    }
}
