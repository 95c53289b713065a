package gradus.grading.instrument;

import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The JDK's methods that loop over an array, for {@link WorkUnit#LOOP_ROUND}. Uncounted, they would let one thread copy
 * or sort all the data at no cost in work or span. Each element is a round, and a sort of n elements has n log n.
 */
public final class LibraryLoops {
    private static final Pattern COUNTED = Pattern.compile(
            "java/lang/System\\.arraycopy|java/util/Arrays\\.(copyOf|copyOfRange|fill|sort)|\\[.*\\.clone");

    private LibraryLoops() {}

    public static boolean isCounted(InvokeInstruction call) {
        return COUNTED.matcher(call.owner().asInternalName() + "." + call.name())
                .matches();
    }

    /** Pushes the rounds that the call is about to make, as a long. Its operands are in every second local from {@code free} on. */
    static void pushRounds(CodeBuilder code, InvokeInstruction call, int free) {
        String name = call.name().stringValue();
        if (name.equals("arraycopy")) {
            code.iload(free + 2 * 4);
        } else if (name.equals("copyOf")) {
            code.iload(free + 2);
        } else if (call.typeSymbol().parameterCount() >= 3) { // A range: the array, from and to.
            code.iload(free + 2 * 2).iload(free + 2).isub();
        } else {
            code.aload(free).arraylength();
        }
        if (name.equals("sort")) {
            code.dup()
                    .invokestatic(
                            ConstantDescs.CD_Integer,
                            "numberOfLeadingZeros",
                            MethodTypeDesc.of(ConstantDescs.CD_int, ConstantDescs.CD_int));
            code.ineg()
                    .loadConstant(Integer.SIZE)
                    .iadd()
                    .i2l()
                    .dup2_x1()
                    .pop2()
                    .i2l()
                    .lmul();
        } else {
            code.i2l();
        }
    }

    /** Those on the stack, the array of a clone included. */
    static List<TypeKind> operands(InvokeInstruction call) {
        return call.opcode() == Opcode.INVOKESTATIC
                ? call.typeSymbol().parameterList().stream().map(TypeKind::from).toList()
                : List.of(TypeKind.REFERENCE);
    }
}
