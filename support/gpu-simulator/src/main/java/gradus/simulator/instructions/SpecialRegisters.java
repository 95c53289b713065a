package gradus.simulator.instructions;

import gradus.gpu.Dim3;
import gradus.gpu.Driver.Grid;
import gradus.simulator.machine.KernelLaunch;
import gradus.simulator.machine.Operation;
import gradus.simulator.machine.Warp;
import gradus.simulator.math.MissingInstructionException;
import java.util.function.ToIntFunction;

/** The registers that tell a thread who it is, such as %tid.x, which is {@code threadIdx.x}. */
final class SpecialRegisters {
    private interface Value {
        long of(Warp warp, int lane);
    }

    private SpecialRegisters() {}

    static Operation fill(String name, int register) {
        Value value = value(name);
        return (warp, _) -> {
            for (int lane = 0; lane < Warp.LANES; lane++) {
                warp.frame().registers[register + lane] = value.of(warp, lane);
            }
        };
    }

    private static Value value(String name) {
        ToIntFunction<Dim3> axis = name.endsWith(".x") ? Dim3::x : name.endsWith(".y") ? Dim3::y : Dim3::z;
        return switch (name.replaceFirst("\\.[xyz]$", "")) {
            case "%tid" ->
                (warp, lane) -> axis.applyAsInt(grid(warp).threads().placeOf(warp.firstThread + (long) lane));
            case "%ntid" -> (warp, _) -> axis.applyAsInt(grid(warp).threads());
            case "%ctaid" -> (warp, _) -> axis.applyAsInt(grid(warp).blocks().placeOf(warp.block.number()));
            case "%nctaid" -> (warp, _) -> axis.applyAsInt(grid(warp).blocks());
            case "WARP_SZ" -> (_, _) -> Warp.LANES;
            case "%laneid" -> (_, lane) -> lane;
            case "%warpid" -> (warp, _) -> warp.firstThread / Warp.LANES;
            case "%smid" -> (warp, _) -> warp.block.number() % KernelLaunch.MULTIPROCESSORS;
            case "%nsmid" -> (_, _) -> KernelLaunch.MULTIPROCESSORS;
            case "%lanemask_eq" -> (_, lane) -> 1L << lane;
            case "%lanemask_lt" -> (_, lane) -> (1L << lane) - 1;
            case "%lanemask_le" -> (_, lane) -> (2L << lane) - 1;
            case "%lanemask_gt" -> (_, lane) -> -2L << lane;
            case "%lanemask_ge" -> (_, lane) -> -1L << lane;
            case "%dynamic_smem_size" -> (warp, _) -> grid(warp).sharedBytes();
            case "%clock", "%clock64" -> (warp, _) -> warp.block.launch.steps();
            // A kernel reads this to give up on a peer after a timeout, so it must be the host's true time.
            case "%globaltimer" -> (_, _) -> System.nanoTime();
            default -> throw new MissingInstructionException(" of " + name);
        };
    }

    private static Grid grid(Warp warp) {
        return warp.block.launch.grid();
    }
}
