package gradus.simd.gemm;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.Optional;

/** What this JVM's compiler makes of vector code, answered without loading any class of the Vector API. */
public final class Jit {
    /** Without the instruction, a fused multiply-add is worked out in BigDecimal: thousands of times slower. */
    public static final boolean HAS_FMA = flag("UseFMA").equals("true");

    /** Only C2 turns vectors into registers. Anywhere else each one is an array on the heap. */
    public static final boolean EMULATES_VECTORS = !reachesC2() || number("MaxVectorSize") < 16;

    /** AVX-512 has 32 vector registers at any width, and so have ARM, POWER and RISC-V. Older x86 has 16. */
    static final boolean HAS_32_REGISTERS = flag("UseAVX").isEmpty() || number("UseAVX") >= 3;

    private Jit() {}

    /** Why vector kernels run badly here, and the cure; empty if they run well. */
    public static Optional<String> warning() {
        if (EMULATES_VECTORS) {
            return Optional.of("this JVM emulates vectors, which is slower than plain loops. Use HotSpot with its C2"
                    + " compiler: no -Xint, no -XX:TieredStopAtLevel, and -XX:MaxVectorSize at 16 or more.");
        }
        if (!HAS_FMA) {
            return Optional.of("this JVM has no fused multiply-add, so expect about half the speed. Drop -XX:-UseFMA,"
                    + " or let the virtual machine see the processor's FMA flag.");
        }
        return Optional.empty();
    }

    private static boolean reachesC2() {
        boolean stopsEarly = flag("TieredCompilation").equals("true") && number("TieredStopAtLevel") < 4;
        boolean onlyC1 = flag("CompilationMode").equals("quick-only")
                || flag("NeverActAsServerClassMachine").equals("true");
        return flag("UseCompiler").equals("true") && !stopsEarly && !onlyC1;
    }

    private static int number(String name) {
        String value = flag(name);
        return value.isEmpty() ? 0 : Integer.parseInt(value);
    }

    /** The value of a -XX flag; empty if this JVM has no such flag. */
    private static String flag(String name) {
        try {
            HotSpotDiagnosticMXBean hotSpot = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
            return hotSpot == null ? "" : hotSpot.getVMOption(name).getValue();
        } catch (IllegalArgumentException noSuchFlag) {
            return "";
        }
    }
}
