package gradus.mpi.internal.matmul;

import gradus.core.matmul.Operand;
import gradus.ranks.launch.RankChannel;
import java.lang.foreign.MemorySegment;
import java.util.function.ObjLongConsumer;
import java.util.stream.IntStream;

/** Cells of an input that one rank starts with: {@code count} of a region's, from number {@code first} on. */
public record InputSlice(Input input, Region region, int first, int count) {

    public enum Input {
        A,
        B
    }

    public static InputSlice of(Input input, Region region) {
        return new InputSlice(input, region, 0, region.cells());
    }

    static InputSlice readFrom(RankChannel channel) {
        Input input = Input.valueOf(channel.readText());
        Region region = new Region(channel.readInt(), channel.readInt(), channel.readInt(), channel.readInt());
        return new InputSlice(input, region, channel.readInt(), channel.readInt());
    }

    public long bytes() {
        return (long) count * Float.BYTES;
    }

    void writeTo(RankChannel channel) {
        channel.writeText(input.name());
        IntStream.of(region.firstRow(), region.firstCol(), region.rows(), region.cols(), first, count)
                .forEach(channel::writeLong);
    }

    /** Hands over these cells of A or of B in order, a run at a time, each with its byte offset in the holding. */
    void copy(Operand a, Operand b, ObjLongConsumer<MemorySegment> sink) {
        Operand source = input == Input.A ? a : b;
        float[] run = new float[Math.min(count, Region.LONGEST_RUN)];
        region.forEachRun(first, count, (row, col, length, at) -> {
            source.copyRow(row, col, length, run, 0);
            sink.accept(MemorySegment.ofArray(run).asSlice(0, (long) length * Float.BYTES), (long) at * Float.BYTES);
        });
    }
}
