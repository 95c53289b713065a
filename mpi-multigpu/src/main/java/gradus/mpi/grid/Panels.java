package gradus.mpi.grid;

import gradus.ranks.comm.Comm;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;

/**
 * A rank's memory for the panels that a grid row or column passes round. The ranks own the panels in turn. A rank keeps
 * its own, and has two buffers for the others', so that one panel can arrive while the one before is in use.
 */
public final class Panels {
    private final Comm line;
    private final List<Submatrix> panels;
    private final List<MemorySegment> memory = new ArrayList<>();

    /** @param allocate gives a buffer of so many bytes */
    public Panels(Comm line, List<Submatrix> panels, LongFunction<MemorySegment> allocate) {
        this.line = line;
        this.panels = panels;
        long largest = panels.stream().mapToLong(Submatrix::bytes).max().orElseThrow();
        List<MemorySegment> buffers = new ArrayList<>();
        for (int p = 0, received = 0; p < panels.size(); p++) {
            if (owner(p) == line.rank()) {
                memory.add(allocate.apply(panels.get(p).bytes()));
            } else {
                if (buffers.size() < 2) {
                    buffers.add(allocate.apply(largest));
                }
                memory.add(buffers.get(received++ % 2).asSlice(0, panels.get(p).bytes()));
            }
        }
    }

    /** The most cells that one of so many ranks keeps, if no panel has more than {@code panelCells}. */
    public static long cellsKept(int panels, long panelCells, int ranks) {
        return panelCells * Math.min(panels, Math.ceilDiv(panels, ranks) + 2);
    }

    public int count() {
        return panels.size();
    }

    /** The rank of the line that starts with panel p. */
    public int owner(int p) {
        return p % line.size();
    }

    /** Where panel p lies in its matrix. */
    public Submatrix place(int p) {
        return panels.get(p);
    }

    /** Where this rank keeps or receives panel p. Receiving it overwrites the last panel but one that was received. */
    public MemorySegment cells(int p) {
        return memory.get(p);
    }

    public void receiveOwn(RankKernel.Scatter inputs) {
        for (int p = line.rank(); p < count(); p += line.size()) {
            inputs.receive(place(p), cells(p));
        }
    }
}
