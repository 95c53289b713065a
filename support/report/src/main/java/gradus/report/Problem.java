package gradus.report;

import gradus.core.Workload;

/**
 * What a result computed. Two results can be compared only if theirs are equal.
 *
 * @param options of a layer; empty for a product
 * @param size for an axis: the side of a cube of as much work, or the tokens of a rank
 * @param work billions of operations, or of bytes read and written
 */
record Problem(Workload workload, String sizes, String options, double size, double work) {

    static Problem of(Workload workload, Fields json) {
        return workload == Workload.MATMUL ? product(json) : layer(json);
    }

    private static Problem product(Fields json) {
        int m = json.get("m").count(),
                n = json.get("n").count(),
                k = json.get("k").count();
        double terms = (double) m * n * k;
        return new Problem(Workload.MATMUL, m + "x" + n + "x" + k, "", Math.cbrt(terms), 2 * terms / 1e9);
    }

    private static Problem layer(Fields json) {
        double tokens = json.get("tokens").number();
        String sizes = json.get("ranks").count() + " x " + (long) tokens + " tokens, hidden "
                + json.get("hidden").count() + ", top-" + json.get("topK").count() + " of "
                + json.get("experts").count();
        String options = json.get("mode").text() + ", " + json.get("dtype").text()
                + json.find("path").map(path -> ", " + path.text() + " path").orElse("")
                + (json.get("logFmt").flag() ? ", LogFMT" : "")
                + ", " + json.get("expert").text() + " experts, routing: "
                + json.get("routing").text();
        double bytes =
                json.get("dispatchBytes").number() + json.get("combineBytes").number();
        return new Problem(Workload.EP, sizes, options, tokens, bytes / 1e9);
    }

    String unit() {
        return workload == Workload.MATMUL ? "GFLOP/s" : "GB/s";
    }

    @Override
    public String toString() {
        return options.isEmpty() ? sizes : sizes + "; " + options;
    }
}
