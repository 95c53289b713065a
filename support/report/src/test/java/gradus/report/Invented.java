package gradus.report;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** A results file of round, made-up figures, so that a test can work out what the page must say. */
final class Invented {
    /** Markup for a page, an SVG file, ECharts' own labels, Markdown, LaTeX and a spreadsheet. */
    static final String HOSTILE = "=</script><img src=//127.0.0.1/x onerror=\"document.title='ran'\">{a|&}";

    private static final JsonMapper JSON = new JsonMapper();

    final ObjectNode root = JSON.createObjectNode();
    private final ArrayNode results = root.putArray("results");

    Invented() {
        root.put("schema", 1)
                .put("gradus", "0.1.0")
                .put("date", "2026-01-01T00:00:00Z")
                .put("seed", 7);
        root.putObject("machine")
                .put("cpu", "A test CPU")
                .put("cores", 4)
                .put("memoryBytes", 1e9)
                .put("heapBytes", 1e8)
                .put("os", "Linux")
                .put("java", "25");
        rungs("matmul", "sequential", "naive", "reordered", "blocked");
        rungs("matmul", "vector", "simd", "simd-packed");
        rungs("matmul", "multicore", "threads", "forkjoin", "strassen");
        rungs("matmul", "gpu", "cuda", "cuda-tensor");
        rungs("matmul", "multi-gpu", "multi-gpu");
        rungs("matmul", "mpi", "mpi");
        rungs("ep", "multicore", "threads");
        rungs("ep", "gpu", "cuda");
        rungs("ep", "mpi", "mpi");
    }

    private void rungs(String workload, String tier, String... names) {
        for (String name : names) {
            root.withArray("variants")
                    .addObject()
                    .put("workload", workload)
                    .put("name", name)
                    .put("role", "rung")
                    .put("tier", tier)
                    .put("tensorCores", name.equals("cuda-tensor"));
        }
    }

    /** Something for every chart. */
    static Invented everything() {
        Invented file = new Invented();
        file.product("naive", 1000, 1, 2).put("extrapolated", true);
        file.product("threads", 1000, 1, 0.04);
        file.product("threads", 1000, 4, 0.016);
        file.product("threads", 1000, 2, 0.05).put("m", 2000);
        file.product("threads", 100, 4, 1e-5);
        file.product("openblas", 1000, 4, 0.01);
        over(file.onGpu("cuda", 100, 1e-5, 1e-4), "cublas", 0.5);
        over(file.onGpu("cuda", 1000, 1e-4, 1e-3), "cublas", 0.9)
                .putObject("phases")
                .put("upload", 6e-4)
                .put("compute", 2e-4);
        over(file.onGpu("cuda-tensor", 1000, 2e-5, 2e-3), "cublas", 4.5).put("repairedCells", 312);
        file.product("simd", 1000, 1, 1).put("status", "failed").put("reason", "wrong result");
        file.product("mpi", 1000, 1, 1).put("status", "skipped").put("reason", "no MPI");
        file.root
                .putArray("peaks")
                .addObject()
                .put("threads", 4)
                .put("gflops", 400)
                .put("bytesPerSecond", 20e9);
        file.root.putObject("gpuPeak").put("gflops", 60_000).put("bytesPerSecond", 3e12);

        file.layer("threads", 4, 0.001);
        file.layer("threads", 8, 0.004).put("dispatchCopyRatio", 0.5).put("combineCopyRatio", 0.25);
        file.layer("cuda", 8, 0.002).put("multiprocessors", 8);
        file.layer("cuda", 8, 0.001).put("multiprocessors", 32);
        file.layer("cuda", 16, 0.001)
                .put("expert", "swiglu")
                .put("inner", 8)
                .put("expertFlops", 2e12)
                .put("expertSeconds", 0.006)
                .put("layerSeconds", 0.008)
                .put("layerTflops", 250);
        ObjectNode mpi = file.layer("mpi", 8, 0.01)
                .put("ranksPerNode", 2)
                .put("transport", "mpj")
                .put("hosts", 1);
        links(mpi.putObject("linkBytes"), 1e6);
        links(mpi.putObject("flatLinkBytes"), 3e6);
        sizes(file.root.putArray("loads").addObject(), 8)
                .put("ranksPerCell", 1)
                .putPOJO("tokensPerExpert", List.of(10, 2, 2, 2))
                .putPOJO("rowsBetweenRanks", List.of(List.of(7, 1), List.of(5, 3)));
        return file;
    }

    /** A run as large as a real one on a GPU host: every rung at three sizes, and both kinds of scaling. It was interrupted. */
    static Invented fullLadder() {
        Invented file = everything();
        file.root
                .put("complete", false)
                .put("command", "gradus bench matmul --sizes 100,1000,4000 --threads 1,2,4")
                .remove("variants");
        file.results.removeIf(result -> result.get("workload").asText().equals("matmul"));
        file.rungs("matmul", "sequential", "naive", "reordered", "blocked");
        file.rungs("matmul", "vector", "simd", "simd-packed");
        file.rungs("matmul", "multicore", "threads", "forkjoin", "strassen");
        file.rungs(
                "matmul",
                "gpu",
                "cuda-naive",
                "cuda-coalesced",
                "cuda-shared",
                "cuda-registers",
                "cuda-vectorized",
                "cuda-warptile",
                "cuda",
                "cuda-mma",
                "cuda-tensor");
        for (int size : List.of(100, 1000, 4000)) {
            double gigaflops = 2e-9 * size * size * size, speed = 1;
            for (JsonNode rung : file.root.get("variants")) {
                String name = rung.get("name").asText(), tier = rung.get("tier").asText();
                speed *= name.equals("cuda-naive") ? 9 : 1.8;
                double seconds = gigaflops / speed + 1e-5;
                ObjectNode result = tier.equals("gpu")
                        ? over(
                                file.onGpu(name, size, seconds, seconds + 1e-9 * size * size + 3e-4),
                                "cublas",
                                speed / 30_000 * Math.log10(size))
                        : file.product(name, size, tier.equals("multicore") ? 4 : 1, seconds);
                result.put("idea", "pack operands in the order the kernel reads them")
                        .put("extrapolated", name.equals("naive"))
                        .put("error", 1e-7 * Math.log(speed + 1));
                result.put("speedupOverNaive", (gigaflops / 1.8 + 1e-5) / seconds)
                        .put("speedupOverSequential", speed / 5.8)
                        .put("shareOfPeak", 0.5);
                if (name.equals("cuda") || name.equals("cuda-tensor")) {
                    result.putObject("phases")
                            .put("upload", 6e-10 * size * size)
                            .put("compute", seconds)
                            .put("download", 4e-10 * size * size);
                } else if (name.equals("cuda-shared")) {
                    result.put("status", "failed")
                            .put("reason", "wrong result: on small integers, C(0, 1) is 3.0, but should be 4.0");
                }
            }
        }
        file.product("threads", 1000, 1, 0.17);
        file.product("threads", 1000, 2, 0.1).put("busyCores", 2.5);
        file.product("threads", 1000, 2, 0.19).put("m", 2000);
        file.product("threads", 1000, 4, 0.24).put("m", 4000);
        file.rungs("ep", "multicore", "threads");
        file.rungs("ep", "gpu", "cuda");
        file.rungs("ep", "mpi", "mpi");
        return file;
    }

    static ObjectNode over(ObjectNode result, String vendor, double ratio) {
        return result.put("vendor", vendor).put("vendorRatio", ratio);
    }

    /** A square product, with an interval of 1% either way. */
    ObjectNode product(String variant, int size, int threads, double seconds) {
        return result("matmul", variant, threads)
                .put("m", size)
                .put("n", size)
                .put("k", size)
                .put("error", 1e-6)
                .put("measuredRows", size)
                .put("medianSeconds", seconds)
                .putPOJO("samples", List.of(seconds))
                .putPOJO("intervalSeconds", List.of(0.99 * seconds, 1.01 * seconds));
    }

    ObjectNode onGpu(String variant, int size, double resident, double endToEnd) {
        return product(variant, size, 1, resident)
                .put("endToEndSeconds", endToEnd)
                .putPOJO("endToEndIntervalSeconds", List.of(endToEnd, endToEnd))
                .putPOJO("endToEndSamples", List.of(endToEnd));
    }

    /** Each step has 200 rounds, evenly spread up to twice its median. */
    ObjectNode layer(String variant, int tokens, double stepSeconds) {
        ObjectNode result = sizes(result("ep", variant, 2), tokens).putPOJO("samples", List.of(2 * stepSeconds));
        result.put("expertSeconds", 0).put("wallSeconds", 3 * stepSeconds).put("measuredTokens", tokens);
        for (String step : List.of("dispatch", "combine")) {
            result.put(step + "Seconds", stepSeconds)
                    .put(step + "P99Seconds", 1.98 * stepSeconds)
                    .putPOJO(step + "IntervalSeconds", List.of(stepSeconds / 2, 2 * stepSeconds))
                    .putPOJO(
                            step + "Samples",
                            IntStream.rangeClosed(1, 200)
                                    .mapToObj(i -> stepSeconds * i / 100)
                                    .toList());
        }
        return result;
    }

    Path writeTo(Path file) {
        try {
            return Files.writeString(file, JSON.writeValueAsString(root));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private ObjectNode result(String workload, String variant, int threads) {
        return results.addObject()
                .put("workload", workload)
                .put("variant", variant)
                .put("status", "ok")
                .put("threads", threads)
                .put("idea", "the idea of " + variant);
    }

    private static ObjectNode sizes(ObjectNode layer, int tokens) {
        return layer.put("ranks", 2)
                .put("tokens", tokens)
                .put("hidden", 16)
                .put("topK", 1)
                .put("experts", 4)
                .put("routing", "zipf")
                .put("mode", "normal")
                .put("dtype", "bf16")
                .put("logFmt", false)
                .put("expert", "identity")
                .put("dispatchBytes", tokens * 1e6)
                .put("combineBytes", tokens * 1e6);
    }

    private static void links(ObjectNode sent, double network) {
        sent.put("dispatchNetwork", network)
                .put("combineNetwork", network)
                .put("dispatchNode", 0)
                .put("combineNode", 5e5);
    }
}
