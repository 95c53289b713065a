package gradus.grading.instrument;

import java.lang.classfile.CodeElement;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.LabelTarget;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.LocalVariable;
import java.lang.constant.ClassDesc;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Follows a method's loads of fields and local variables, to tell the name of the array or object that is used next. */
final class VariableNames {
    private record Load(ClassDesc type, String name) {}

    private final List<LocalVariable> locals = new ArrayList<>();
    private final Set<Label> passed = new HashSet<>();
    private final List<Load> loads = new ArrayList<>();

    void follow(CodeElement element) {
        switch (element) {
            case LocalVariable local -> locals.add(local);
            case LabelTarget target -> passed.add(target.label());
            case FieldInstruction field
            when field.opcode() == Opcode.GETFIELD || field.opcode() == Opcode.GETSTATIC ->
                loads.add(
                        new Load(field.typeSymbol(), field.name().stringValue().replace("val$", "")));
            case LoadInstruction load ->
                locals.stream()
                        .filter(local -> local.slot() == load.slot()
                                && passed.contains(local.startScope())
                                && !passed.contains(local.endScope()))
                        .findFirst()
                        .ifPresent(local -> loads.add(
                                new Load(local.typeSymbol(), local.name().stringValue())));
            default -> {}
        }
    }

    /** The latest load of a fitting type that has not been used up. */
    String take(Predicate<ClassDesc> fits, String otherwise) {
        for (int index = loads.size() - 1; index >= 0; index--) {
            if (fits.test(loads.get(index).type)) {
                return loads.remove(index).name;
            }
        }
        return otherwise;
    }
}
