package gradus.mpi.internal.matmul;

import gradus.ranks.comm.Collectives;
import gradus.ranks.comm.Communicator;
import gradus.ranks.comm.Request;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;

/**
 * The panels of one strip of A or B, as the ranks that need the strip pass them round. They hold the panels in turn, and
 * each broadcasts its own. Two buffers take the others', so one panel can arrive while the one before is in use.
 */
public final class PanelBroadcast {
    private final Communicator line;
    private final List<MemorySegment> places = new ArrayList<>();

    /** @param memory gives a buffer of so many bytes */
    public PanelBroadcast(
            GridRank seat, Communicator line, List<InputSlice> panels, LongFunction<MemorySegment> memory) {
        this.line = line;
        long largest = panels.stream().mapToLong(InputSlice::bytes).max().orElseThrow();
        List<MemorySegment> buffers = new ArrayList<>();
        int received = 0;
        for (InputSlice panel : panels) {
            if (holder(places.size()) == line.rank()) {
                places.add(seat.hold(panel, memory.apply(panel.bytes())));
                continue;
            }
            if (buffers.size() < 2) {
                buffers.add(memory.apply(largest));
            }
            places.add(buffers.get(received++ % 2).asSlice(0, panel.bytes()));
        }
    }

    /** The most cells that one of {@code ranks} keeps, if no panel has more than {@code panelCells}. */
    public static long cells(int panels, long panelCells, int ranks) {
        return panelCells * Math.min(panels, Math.ceilDiv(panels, ranks) + 2);
    }

    public int panels() {
        return places.size();
    }

    /** Starts the panel's broadcast, which overwrites the panel two before it. */
    public Request start(int panel) {
        return Collectives.startBroadcast(line, places.get(panel), holder(panel));
    }

    /** Where the panel is once its broadcast has ended. */
    public MemorySegment get(int panel) {
        return places.get(panel);
    }

    private int holder(int panel) {
        return panel % line.size();
    }
}
