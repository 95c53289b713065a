package gradus.grading.instrument;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.AccessFlags;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeModel;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.LineNumber;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.DynamicCallSiteDesc;
import java.lang.constant.MethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.AccessFlag;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/** Rewrites a submission's classes so that they count their steps, announce their accesses, and lock on the scheduler. */
public final class Instrumenter {
    private final ClassFile classFile;
    private final WorkUnit unit;
    private final PlainSpins spins;

    /** @param folder holds the submission's classes */
    public Instrumenter(Path folder, WorkUnit unit) {
        this.unit = unit;
        classFile = classFileFor(folder);
        spins = new PlainSpins(type -> Optional.of(fileOf(folder, type))
                .filter(Files::exists)
                .map(file -> Uncheck.get(() -> classFile.parse(file))));
    }

    /** A rewriter that can work out the stack maps of the classes in this folder. */
    public static ClassFile classFileFor(Path folder) {
        return classFileFor(folder, ClassLoader.getSystemClassLoader());
    }

    /** The same for classes that use a library. */
    public static ClassFile classFileFor(Path folder, ClassLoader library) {
        return ClassFile.of(ClassFile.ClassHierarchyResolverOption.of(
                ClassHierarchyResolver.ofResourceParsing(type -> open(folder, type))
                        .orElse(ClassHierarchyResolver.ofClassLoading(library))
                        .cached()));
    }

    public byte[] rewrite(byte[] bytes) {
        ClassModel type = classFile.parse(spellOutMethodReferences(classFile.parse(bytes)));
        try {
            return rewrite(type, true);
        } catch (IllegalArgumentException tooLarge) { // A method may have 64 KB, which an unrolled kernel can reach.
            return rewrite(type, false);
        }
    }

    public static String sourceFile(ClassModel type) {
        return type.findAttribute(Attributes.sourceFile())
                .map(file -> file.sourceFile().stringValue())
                .orElse("?");
    }

    private byte[] rewrite(ClassModel type, boolean withAccesses) {
        return classFile.transformClass(type, (builder, element) -> {
            if (element instanceof MethodModel method) {
                builder.transformMethod(method, (rewritten, part) -> {
                    switch (part) {
                        case AccessFlags flags -> rewritten.withFlags(flags.flagsMask() & ~ClassFile.ACC_SYNCHRONIZED);
                        case CodeModel code ->
                            rewritten.transformCode(
                                    code,
                                    new MethodHooks(type, method, withAccesses, unit, spins.in(code.elementList())));
                        default -> rewritten.with(part);
                    }
                });
            } else {
                builder.with(element);
            }
        });
    }

    /** Turns {@code list::add} into a lambda, whose call is in the submission's code and so gets its hooks. */
    private byte[] spellOutMethodReferences(ClassModel type) {
        List<Consumer<ClassBuilder>> lambdas = new ArrayList<>();
        int[] line = {0};
        ClassTransform calls = ClassTransform.transformingMethodBodies((code, element) -> {
            if (element instanceof LineNumber number) {
                line[0] = number.line();
            }
            if (element instanceof InvokeDynamicInstruction dynamic
                    && dynamic.bootstrapMethod().methodName().equals("metafactory")
                    && dynamic.bootstrapArgs().get(1) instanceof DirectMethodHandleDesc target
                    && (target.kind() == DirectMethodHandleDesc.Kind.VIRTUAL
                            || target.kind() == DirectMethodHandleDesc.Kind.INTERFACE_VIRTUAL)
                    && target.owner().packageName().startsWith("java.util")) {
                MethodTypeDesc captured = dynamic.typeSymbol();
                MethodTypeDesc signature = captured.parameterCount() == 0
                        ? target.invocationType()
                        : target.invocationType().changeParameterType(0, captured.parameterType(0));
                String name = "reference$" + lambdas.size();
                int at = line[0];
                lambdas.add(builder -> builder.withMethodBody(
                        name,
                        signature,
                        ClassFile.ACC_PRIVATE | ClassFile.ACC_STATIC | ClassFile.ACC_SYNTHETIC,
                        body -> forward(body.lineNumber(at), signature, target)));
                ConstantDesc[] arguments = dynamic.bootstrapArgs().toArray(ConstantDesc[]::new);
                arguments[1] = MethodHandleDesc.ofMethod(
                        type.flags().has(AccessFlag.INTERFACE)
                                ? DirectMethodHandleDesc.Kind.INTERFACE_STATIC
                                : DirectMethodHandleDesc.Kind.STATIC,
                        type.thisClass().asSymbol(),
                        name,
                        signature);
                code.invokedynamic(DynamicCallSiteDesc.of(
                        dynamic.bootstrapMethod(), dynamic.name().stringValue(), captured, arguments));
            } else {
                code.with(element);
            }
        });
        return classFile.transformClass(
                type,
                calls.andThen(ClassTransform.endHandler(builder -> lambdas.forEach(each -> each.accept(builder)))));
    }

    private static void forward(CodeBuilder code, MethodTypeDesc signature, DirectMethodHandleDesc target) {
        for (int index = 0; index < signature.parameterCount(); index++) {
            code.loadLocal(TypeKind.from(signature.parameterType(index)), code.parameterSlot(index));
        }
        boolean inInterface = target.isOwnerInterface();
        code.invoke(
                        inInterface ? Opcode.INVOKEINTERFACE : Opcode.INVOKEVIRTUAL,
                        target.owner(),
                        target.methodName(),
                        MethodTypeDesc.ofDescriptor(target.lookupDescriptor()),
                        inInterface)
                .return_(TypeKind.from(signature.returnType()));
    }

    private static Path fileOf(Path folder, ClassDesc type) {
        String descriptor = type.descriptorString();
        return folder.resolve(descriptor.substring(1, descriptor.length() - 1) + ".class");
    }

    private static @Nullable InputStream open(Path folder, ClassDesc type) {
        try {
            return Files.newInputStream(fileOf(folder, type));
        } catch (IOException ofTheJdk) {
            return null;
        }
    }
}
