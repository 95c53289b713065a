package gradus.grading.instrument;

import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeElement;
import java.lang.classfile.Instruction;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.ArrayLoadInstruction;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LabelTarget;
import java.lang.constant.ClassDesc;
import java.lang.reflect.AccessFlag;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Finds loops such as {@code while (!done) {}}, which change nothing and read only what is not volatile. A thread that goes
 * round one can get out only through a data race, and the JIT compiler may keep it there for ever.
 *
 * @param classes gives those of the submission
 */
record PlainSpins(Function<ClassDesc, Optional<ClassModel>> classes) {
    /** The branches that close such loops, by their places among the method's branches. */
    Set<Integer> in(List<CodeElement> code) {
        record BackEdge(int branch, int head, int end) {}
        Map<Label, Integer> labels = new HashMap<>();
        List<BackEdge> edges = new ArrayList<>();
        for (int at = 0, branches = 0; at < code.size(); at++) {
            if (code.get(at) instanceof LabelTarget target) {
                labels.put(target.label(), at);
            } else if (code.get(at) instanceof BranchInstruction branch) {
                edges.add(new BackEdge(branches++, labels.getOrDefault(branch.target(), at), at));
            }
        }
        edges.removeIf(edge -> edge.head == edge.end);
        Set<Integer> spins = new HashSet<>();
        for (BackEdge edge : edges) {
            List<CodeElement> body = code.subList(edge.head, edge.end);
            // An inner loop may go on behind this branch, and do real work there.
            boolean hasInnerLoop = edges.stream().anyMatch(other -> other.head > edge.head && other.head < edge.end);
            if (!hasInnerLoop
                    && body.stream().allMatch(element -> isIdle(element) || isPlainRead(element))
                    && body.stream().anyMatch(this::isPlainRead)) {
                spins.add(edge.branch);
            }
        }
        return spins;
    }

    /** A sleep is not, since an interrupt may end the loop there. */
    private static boolean isIdle(CodeElement element) {
        if (element instanceof InvokeInstruction call) {
            return call.owner().name().equalsString("java/lang/Thread")
                    && call.name().stringValue().matches("yield|onSpinWait");
        }
        return !(element instanceof Instruction instruction)
                || switch (instruction.opcode().kind()) {
                    case LOAD, CONSTANT, OPERATOR, CONVERT, STACK, BRANCH -> true;
                    default -> false;
                };
    }

    private boolean isPlainRead(CodeElement element) {
        return element instanceof ArrayLoadInstruction
                || (element instanceof FieldInstruction field
                        && (field.opcode() == Opcode.GETFIELD || field.opcode() == Opcode.GETSTATIC)
                        && isPlain(field.owner().asSymbol(), field.name().stringValue()));
    }

    /** False for a field of the JDK. */
    private boolean isPlain(ClassDesc owner, String name) {
        return classes.apply(owner)
                .flatMap(type -> type.fields().stream()
                        .filter(field -> field.fieldName().equalsString(name))
                        .findFirst()
                        .map(field -> !field.flags().has(AccessFlag.VOLATILE))
                        .or(() -> type.superclass().map(parent -> isPlain(parent.asSymbol(), name))))
                .orElse(false);
    }
}
