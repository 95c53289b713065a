package gradus.simulator.ptx;

import java.util.List;

/** One compiled file: its global and constant variables, and its functions. */
public record PtxModule(List<Variable> variables, List<PtxFunction> functions) {

    /** Throws UnavailableException at text that is not PTX, or a directive that the simulator lacks. */
    public static PtxModule parse(String text) {
        return new PtxParser(text).module();
    }
}
