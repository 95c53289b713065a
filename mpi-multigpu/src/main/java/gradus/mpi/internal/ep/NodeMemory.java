package gradus.mpi.internal.ep;

import gradus.core.RunFailedException;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.EpShape;
import gradus.core.ep.Labels;
import gradus.core.ep.LayerLimits;
import gradus.core.ep.Routing;
import gradus.core.ep.RowFormat;
import gradus.core.ep.Rows;
import gradus.platform.MappedFile;
import gradus.platform.Scratch;
import gradus.platform.TemporarySpace;
import gradus.ranks.comm.Collectives;
import gradus.ranks.comm.Comm;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.file.Path;
import java.util.stream.IntStream;

/**
 * The memory that the ranks of a node share: a file that each maps, with everybody's inbox, labels and results. Rows
 * are numbered through all the inboxes. Whatever touches another rank's is counted.
 */
public final class NodeMemory {
    private static final int NAME_BYTES = 4096;

    private final Comm group;
    private final int rowsPerRank;
    private final Rows inboxes;
    private final Rows results;
    private final MemorySegment labels;
    private final int topK;

    /** One label on its way into the file. */
    private final Labels label;

    /** All ranks call this together. Every {@code size} consecutive ranks are a node. */
    public NodeMemory(Comm world, int size, RowProcessor processor, EpShape shape, EpOptions options, Arena arena) {
        int first = world.rank() - world.rank() % size, nodesOnHost = world.localSize() / size;
        group = world.subgroup(IntStream.range(first, first + size).toArray());
        rowsPerRank = shape.maxRows();
        int rows = LayerLimits.within(
                "The rows that a node receives", (long) group.size() * rowsPerRank, 0, LayerLimits.ARRAY);
        RowFormat format = options.format();
        long pitch = format.pitch(shape.hidden()), resultPitch = RowFormat.BF16.pitch(shape.hidden());
        long resultsAt = format == RowFormat.BF16 ? 0 : rows * pitch, labelsAt = resultsAt + rows * resultPitch;
        long labelBytes = options.mode() == Mode.NORMAL ? rows * Labels.bytes(shape.topK()) : 0;

        MemorySegment memory = map(Math.max(1, labelsAt + labelBytes), nodesOnHost, arena);
        processor.adopt(memory);
        inboxes = new Rows(memory, rows, shape.hidden(), format, pitch);
        results = new Rows(memory.asSlice(resultsAt), rows, shape.hidden(), RowFormat.BF16, resultPitch);
        labels = memory.asSlice(labelsAt);
        topK = shape.topK();
        label = new Labels(1, topK);
    }

    public Comm group() {
        return group;
    }

    /** This rank's number in the node. */
    public int localRank() {
        return group.rank();
    }

    public int firstRowOf(int localRank) {
        return localRank * rowsPerRank;
    }

    public Rows inbox() {
        return inboxes.slice(firstRowOf(localRank()), rowsPerRank);
    }

    public Rows results() {
        return results.slice(firstRowOf(localRank()), rowsPerRank);
    }

    public void put(int row, Rows from, int fromRow) {
        MemorySegment.copy(from.memory(), from.offset(fromRow), inboxes.memory(), inboxes.offset(row), from.rowBytes());
        count(row, from.rowBytes());
    }

    public void putLabel(int row, Routing routing, int token) {
        label.set(0, routing, token);
        MemorySegment.copy(label.memory(), 0, labels, row * label.pitch(), label.pitch());
        count(row, label.pitch());
    }

    /** Those of the first rows of this rank's inbox. */
    public Labels labels(int rows) {
        Labels mine = new Labels(rows, topK);
        mine.memory().copyFrom(labels.asSlice(firstRowOf(localRank()) * mine.pitch(), rows * mine.pitch()));
        return mine;
    }

    /** Everybody's results, for a caller that will read these rows. */
    public Rows resultsFor(int[] rows) {
        IntStream.of(rows).forEach(row -> count(row, results.rowBytes()));
        return results;
    }

    /** What any rank wrote before this, all see after it. The fences do what {@code MPI_Win_sync} does in C. */
    public void barrier() {
        VarHandle.releaseFence();
        Collectives.barrier(group);
        VarHandle.acquireFence();
    }

    private void count(int row, long length) {
        if (row / rowsPerRank != localRank()) {
            group.countTraffic(row / rowsPerRank, length);
        }
    }

    /** The file has a name only until every rank has mapped it, so no crash after that can leave it behind. */
    private MemorySegment map(long size, int nodesOnHost, Arena arena) {
        Collectives.barrier(group);
        if (localRank() != 0) {
            return share("", size, arena);
        }
        String what = "The shared memory of this host's nodes";
        try (Scratch file =
                Scratch.file(TemporarySpace.SHARED_MEMORY, "ep", what, nodesOnHost * size, "Use fewer tokens.")) {
            return share(file.path().toString(), size, arena);
        }
    }

    /** The first rank tells the name. Mapping gives the file its size. */
    private MemorySegment share(String name, long size, Arena arena) {
        MemorySegment text = MemorySegment.ofArray(new byte[NAME_BYTES]);
        text.setString(0, name);
        Collectives.broadcast(group, text, 0);
        try {
            MemorySegment memory = MappedFile.map(Path.of(text.getString(0)), size, arena);
            Collectives.barrier(group);
            return memory;
        } catch (IOException e) {
            throw new RunFailedException(
                    "The node's shared memory cannot be opened (" + e + "). Its ranks must see the same /dev/shm.", e);
        }
    }
}
