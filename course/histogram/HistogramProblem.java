import java.util.Random;

/** A histogram of n values from 0 to 255, such as the grey levels of a picture. The counts arrive as zeros. */
class HistogramProblem {
    static final String[] PATTERNS = {"dark", "uniform", "constant"};

    static Object[] inputs(int n, String pattern, Random random) {
        int[] values = new int[n];
        int level = random.nextInt(256);
        for (int i = 0; i < n; i++) {
            values[i] = switch (pattern) {
                case "constant" -> level;
                case "uniform" -> random.nextInt(256);
                default -> dark(random.nextInt(2048));
            };
        }
        return new Object[] {n, values, new int[256]};
    }

    /** Seven in eight fall into the first four bins, as in a picture taken at night. */
    private static int dark(int draw) {
        return draw < 256 ? draw : draw % 4;
    }

    static void histogram(int n, int[] values, int[] counts) {
        for (int i = 0; i < n; i++) {
            counts[values[i]]++;
        }
    }

    static long work(int n) {
        return n;
    }
}
