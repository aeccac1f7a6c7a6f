package parallax.internal.local;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import parallax.graph.Expr;
import parallax.tensor.Tensor;

/**
 * Values that local inference computes, as functions of its inputs.
 *
 * @param failures for each numerical integral or draw behind them, 1 for each row or block in which it is unreliable. Exact
 *     results have none
 */
public record LocalEstimate(List<Expr> values, List<Expr> failures) {
    private static final int ROWS_NAMED = 5;
    private static final int DRAWS_CHECKED = 16;
    /** A row is reported if it fails in at least this fraction of the draws. */
    private static final double MAX_FAILURE_RATE = 0.15;

    /** Evaluates expressions for some posterior draws. */
    @FunctionalInterface
    public interface DrawEvaluator {
        /** Passes the values, laid end to end, to the visitor for the first draw and then for every so many. */
        void visit(List<Expr> values, int every, Consumer<double[]> visitor);
    }

    /** The warnings of {@link #describeFailures}, from a few evenly spaced draws. */
    public static List<String> checkFailures(List<Expr> failures, int drawCount, DrawEvaluator evaluator) {
        List<double[]> draws = new ArrayList<>();
        if (!failures.isEmpty()) {
            evaluator.visit(failures, chooseStride(drawCount), values -> draws.add(values.clone()));
        }
        List<Tensor> rates = new ArrayList<>();
        for (int i = 0, end = 0; i < failures.size(); i++) {
            int start = end;
            rates.add(Tensor.generate(
                    failures.get(i).shape(),
                    cell -> draws.stream()
                            .mapToDouble(draw -> draw[start + cell])
                            .average()
                            .orElse(0)));
            end += failures.get(i).shape().size();
        }
        return describeFailures(rates);
    }

    /** The distance between the draws that are checked for failures. */
    public static int chooseStride(int drawCount) {
        return Math.max(1, drawCount / DRAWS_CHECKED);
    }

    /** The indices of the rows that fail in too many of the checked draws. */
    public static int[] findUnreliableRows(double[] failureRates) {
        return IntStream.range(0, failureRates.length)
                .filter(row -> !(failureRates[row] < MAX_FAILURE_RATE))
                .toArray();
    }

    /** A warning for each of the {@link #failures} that names its rows, given its values or their means over draws. */
    public static List<String> describeFailures(List<Tensor> failureRates) {
        List<String> warnings = new ArrayList<>();
        for (Tensor rates : failureRates) {
            int[] failed = findUnreliableRows(rates.sharedCells());
            String labels = Arrays.stream(failed)
                    .limit(ROWS_NAMED)
                    .mapToObj(rates.shape()::labelOf)
                    .collect(Collectors.joining(", ", "", failed.length > ROWS_NAMED ? " and more" : ""));
            if (failed.length > 0) {
                warnings.add(
                        "The local latents of "
                                + (rates.shape().isScalar()
                                        ? "the rows, which form one block,"
                                        : failed.length + " of " + rates.size() + " rows (" + labels + ")")
                                + " are unreliable: their density is zero, improper, or too far from normal for"
                                + " importance sampling. Check those rows for extreme values, or include them in a fit by `Nuts`.");
            }
        }
        return warnings;
    }
}
