package gradus.simulator.machine;

import gradus.simulator.ptx.PtxFunction;
import gradus.simulator.ptx.Variable;
import java.util.List;
import java.util.Map;

/**
 * A decoded function.
 *
 * @param constants the registers that stand for the numbers in its code, by number
 * @param locals its results, its parameters, and then its other local variables
 * @param sharedBytes the static shared memory that it uses
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Routine(
        PtxFunction source,
        Instruction[] code,
        int registers,
        Map<Long, Integer> constants,
        List<Variable> locals,
        long sharedBytes) {}
