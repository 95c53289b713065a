package gradus.grading.compile;

import java.lang.classfile.CodeElement;
import java.lang.classfile.MethodModel;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LineNumber;
import java.lang.classfile.instruction.MonitorInstruction;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.reflect.AccessFlag;
import java.util.ArrayList;
import java.util.List;

/** One place where a method names a member. A keyword is a type without a member. */
record Use(String type, String member, int line) {

    /**
     * Calls, fields, lambdas and method references. The bootstrap methods of invokedynamic are left out: our own
     * compiler chose them, and Java has no way to write one.
     */
    static List<Use> allIn(MethodModel method) {
        List<Use> uses = new ArrayList<>();
        int line = 0;
        for (CodeElement element : method.code().map(code -> code.elementList()).orElse(List.of())) {
            switch (element) {
                case LineNumber number -> line = number.line();
                case InvokeInstruction call ->
                    uses.add(new Use(name(call.owner()), call.name().stringValue(), line));
                case FieldInstruction field ->
                    uses.add(new Use(name(field.owner()), field.name().stringValue(), line));
                case MonitorInstruction _ -> uses.add(new Use(ApiPolicy.SYNCHRONIZED, "", line));
                case InvokeDynamicInstruction dynamic -> {
                    for (var argument : dynamic.bootstrapArgs()) {
                        if (argument instanceof DirectMethodHandleDesc handle) {
                            uses.add(new Use(name(handle.owner().descriptorString()), handle.methodName(), line));
                        }
                    }
                }
                default -> {}
            }
        }
        if (method.flags().has(AccessFlag.SYNCHRONIZED)) {
            uses.add(new Use(ApiPolicy.SYNCHRONIZED, "", line));
        }
        if (method.flags().has(AccessFlag.NATIVE)) {
            uses.add(new Use("native", "", line));
        }
        return uses;
    }

    static String name(ClassEntry type) {
        return name(type.asSymbol().descriptorString());
    }

    /** An array has only the methods of Object. */
    private static String name(String descriptor) {
        return descriptor.startsWith("[")
                ? "java.lang.Object"
                : descriptor.substring(1, descriptor.length() - 1).replace('/', '.');
    }

    String api() {
        return member.isEmpty() ? type : type + "." + member;
    }
}
