package gradus.report;

import gradus.core.Words;
import gradus.report.text.Figures;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The measured ceilings of so many threads, or of a GPU.
 *
 * @param gigabytesPerSecond null in a file from before it was measured
 */
record Roof(
        boolean gpu, int threads, double gflops, @Nullable Double gigabytesPerSecond) {

    static List<Roof> of(Run run) {
        return Stream.concat(
                        run.json().list("peaks").stream()
                                .map(peak -> of(false, peak.get("threads").count(), peak)),
                        run.json().find("gpuPeak").stream().map(peak -> of(true, 1, peak)))
                .toList();
    }

    private static Roof of(boolean gpu, int threads, Fields peak) {
        return new Roof(
                gpu,
                threads,
                peak.get("gflops").positive(),
                peak.find("bytesPerSecond").map(rate -> rate.positive() / 1e9).orElse(null));
    }

    boolean isOver(Row row) {
        return gpu == row.onGpu() && threads == row.threads();
    }

    /** The most GFLOP/s at so many operations a byte. */
    double at(double intensity) {
        return gigabytesPerSecond == null ? gflops : Math.min(gflops, gigabytesPerSecond * intensity);
    }

    /** The intensity from which arithmetic is the limit. */
    double ridge() {
        return gigabytesPerSecond == null ? 1 : gflops / gigabytesPerSecond;
    }

    String hardware() {
        return gpu ? "the GPU's FP32 cores" : Words.count(threads, "thread");
    }

    @Override
    public String toString() {
        String memory = gigabytesPerSecond == null ? "" : " and " + Figures.number(gigabytesPerSecond) + " GB/s";
        return Figures.number(gflops) + " GFLOP/s" + memory + " on " + hardware();
    }
}
