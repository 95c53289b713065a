package gradus.harness.matmul.bench;

import gradus.core.matmul.Shape;
import java.util.stream.Stream;

/** The lists of shapes that {@code --sizes} knows by name. */
public final class NamedSizes {
    public static final String DEEPBENCH = "deepbench";

    /** Every eighth untransposed GEMM of Baidu's DeepBench, by size. They come from speech and translation models. */
    private static final String DEEPBENCH_SAMPLE = """
            4608x2x1536 1760x16x1760 1760x32x1760 3072x64x1024 7680x16x2560 512x2x500000 35x8457x2560 35x8457x4096
            512x3000x1536 1024x8x500000 5124x700x2048 3072x3000x1024 6144x1500x2048 512x24000x2816 1024x24000x2048
            3072x24000x1024 1024x48000x2560""";

    private NamedSizes() {}

    /** The shapes of a name, or the one that {@code N} or {@code MxNxK} stands for. */
    public static Stream<Shape> parse(String size) {
        return size.equalsIgnoreCase(DEEPBENCH)
                ? Stream.of(DEEPBENCH_SAMPLE.split("\\s+")).map(Shape::parse)
                : Stream.of(Shape.parse(size));
    }
}
