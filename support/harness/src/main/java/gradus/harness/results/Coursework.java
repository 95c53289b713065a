package gradus.harness.results;

/**
 * The problem of any assignment, as {@code check --report} times it. The components are JSON keys.
 *
 * @param options the part of the assignment, if its parts solve different problems
 */
public record Coursework(
        String sizes, String options, @Positive double work, String unit) implements Problem {
    /** These results have no installed workload or variants behind them, so only a report knows this id. */
    public static final String WORKLOAD = "coursework";

    @Override
    public double size() {
        return work;
    }
}
