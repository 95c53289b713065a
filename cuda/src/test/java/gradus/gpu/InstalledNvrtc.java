package gradus.gpu;

import static org.junit.jupiter.api.Assumptions.abort;

/** The compiler for tests. Without one they are skipped, except in CI, which must have installed it. */
public final class InstalledNvrtc {
    private InstalledNvrtc() {}

    public static Nvrtc get() {
        return Nvrtc.find().orElseGet(() -> {
            if ("true".equals(System.getenv("CI"))) {
                throw new AssertionError("CI must run .ci/kernels first. " + Nvrtc.missing());
            }
            return abort(Nvrtc.missing());
        });
    }
}
