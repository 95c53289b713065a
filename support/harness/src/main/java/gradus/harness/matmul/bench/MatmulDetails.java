package gradus.harness.matmul.bench;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import gradus.harness.results.Measurement;
import gradus.harness.results.Result;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The figures that only a product has. The components are JSON keys.
 *
 * @param error ‖C−R‖/‖R‖ against float64, over the sampled cells
 * @param measuredRows the rows of A and C that were really computed; the times are scaled up from them to m
 * @param repairedCells those of the measured rows that a tensor-core rung made again in FP32; null in an older file
 */
@JsonInclude(Include.NON_EMPTY)
public record MatmulDetails(
        double error, int measuredRows, @Nullable Long repairedCells, Map<String, Double> phases)
        implements Measurement.Details {

    public static MatmulDetails of(Result result) {
        return result.measurement().details(MatmulDetails.class);
    }

    @Override
    public MatmulDetails pooled(List<Measurement> forks) {
        List<MatmulDetails> all =
                forks.stream().map(fork -> fork.details(MatmulDetails.class)).toList();
        return new MatmulDetails(
                all.stream().mapToDouble(MatmulDetails::error).max().orElseThrow(),
                all.stream().mapToInt(MatmulDetails::measuredRows).min().orElseThrow(),
                repairedCells,
                phases);
    }
}
