package gradus.simd.gemm;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The size of one core's L2 cache. Java has no call for it, so it is asked of Linux, and guessed elsewhere. */
final class Caches {
    private static final int USUAL_L2_BYTES = 2 << 20;

    static final int L2_BYTES = l2Bytes();

    private Caches() {}

    private static int l2Bytes() {
        try {
            String size = Files.readString(Path.of("/sys/devices/system/cpu/cpu0/cache/index2/size"));
            return Integer.parseInt(size.strip().replace("K", "")) * 1024;
        } catch (IOException | NumberFormatException unknown) {
            return USUAL_L2_BYTES;
        }
    }
}
