package gradus.mpi.internal.ep;

import gradus.core.ep.Routing;
import gradus.core.ep.Rows;
import gradus.ranks.launch.RankChannel;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;

/** Routings, rows and small objects on the channel between a rank and its caller. */
final class Wire {
    private Wire() {}

    static void write(Routing routing, RankChannel channel) {
        channel.writeLong(routing.tokens());
        channel.writeLong(routing.topK());
        channel.write(MemorySegment.ofArray(routing.experts()));
        channel.write(MemorySegment.ofArray(routing.weights()));
    }

    static Routing readRouting(RankChannel channel) {
        int tokens = channel.readInt(), topK = channel.readInt();
        int[] ids = new int[tokens * topK];
        float[] weights = new float[ids.length];
        channel.read(MemorySegment.ofArray(ids));
        channel.read(MemorySegment.ofArray(weights));
        return Routing.of(topK, ids, weights);
    }

    static void writeObject(Serializable value, RankChannel channel) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream objects = new ObjectOutputStream(bytes)) {
            objects.writeObject(value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        channel.writeLong(bytes.size());
        channel.write(MemorySegment.ofArray(bytes.toByteArray()));
    }

    /** Only the processes of this job can reach its channels. */
    static <T extends Serializable> T readObject(RankChannel channel, Class<T> type) {
        byte[] bytes = new byte[channel.readInt()];
        channel.read(MemorySegment.ofArray(bytes));
        try {
            return type.cast(new ObjectInputStream(new ByteArrayInputStream(bytes)).readObject());
        } catch (IOException | ClassNotFoundException e) {
            throw new IllegalStateException("the other end runs another version of Gradus", e);
        }
    }

    /** Row by row, since the two ends need not have the same pitch. */
    static void write(Rows rows, RankChannel channel) {
        for (int row = 0; row < rows.count(); row++) {
            channel.write(rows.memory().asSlice(rows.offset(row), rows.rowBytes()));
        }
    }

    /** Fills the rows, and returns them. */
    static Rows read(RankChannel channel, Rows rows) {
        for (int row = 0; row < rows.count(); row++) {
            channel.read(rows.memory().asSlice(rows.offset(row), rows.rowBytes()));
        }
        return rows;
    }
}
