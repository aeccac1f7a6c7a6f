package parallax.cca.classical.internal.solve;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import parallax.cca.DataShape;

/** The values that tuning tries for each kind of penalty. They follow the data's size and units, and have two digits. */
public final class Candidates {
    private static final int STEP_COUNT = 6;
    private static final MathContext TWO_DIGITS = new MathContext(2);

    private Candidates() {}

    /** Returns one ridge for all views at each step. */
    static List<Double> listCommonRidges(DataShape shape) {
        double variance = Math.exp(shape.views().stream()
                .mapToDouble(view -> Math.log(view.meanVariance()))
                .average()
                .orElseThrow());
        return streamRidgeRatios()
                .mapToObj(ratio -> computeRidge(ratio * variance))
                .toList();
    }

    /** Returns a ridge for each view at each step. */
    static List<List<Double>> listRidges(DataShape shape) {
        return streamRidgeRatios()
                .mapToObj(ratio -> shape.mapViews(view -> computeRidge(ratio * view.meanVariance())))
                .toList();
    }

    /** Returns L1 penalties, where {@code unit} is the penalty that removes a feature of correlation 1 with the target. */
    public static List<List<Double>> listL1Penalties(DataShape shape, ToDoubleFunction<DataShape.ViewShape> unit) {
        return DoubleStream.of(0.02, 0.05, 0.1, 0.2, 0.3, 0.45)
                .mapToObj(correlation -> shape.mapViews(view -> round(correlation * unit.applyAsDouble(view))))
                .toList();
    }

    /** Returns a geometric sequence for each view, from {@code first} to {@code last}. */
    public static List<List<Double>> listGeometric(
            DataShape shape, ToDoubleFunction<DataShape.ViewShape> first, ToDoubleFunction<DataShape.ViewShape> last) {
        return IntStream.range(0, STEP_COUNT)
                .mapToDouble(step -> step / (STEP_COUNT - 1.0))
                .mapToObj(fraction -> shape.mapViews(view -> round(Math.pow(first.applyAsDouble(view), 1 - fraction)
                        * Math.pow(last.applyAsDouble(view), fraction))))
                .toList();
    }

    /** Returns feature counts for each view, from {@code minCount} to {@code maxCount}. */
    public static List<List<Integer>> listCounts(
            DataShape shape, int minCount, ToIntFunction<DataShape.ViewShape> maxCount) {
        return listGeometric(shape, view -> minCount, view -> Math.max(minCount, maxCount.applyAsInt(view))).stream()
                .map(counts -> counts.stream()
                        .map(count -> Math.max(minCount, (int) Math.round(count)))
                        .toList())
                .toList();
    }

    /** Streams c / (1 - c) in units of the mean variance, from almost CCA to almost PLS. */
    private static DoubleStream streamRidgeRatios() {
        return DoubleStream.of(0.001, 0.01, 0.1, 0.4, 1, 4, 10, 100);
    }

    /** Returns the c with this c / (1 - c), rounded to two digits of the smaller of c and 1 - c. */
    public static double computeRidge(double ratio) {
        return ratio <= 1
                ? round(ratio / (1 + ratio))
                : BigDecimal.ONE
                        .subtract(new BigDecimal(1 / (1 + ratio), TWO_DIGITS))
                        .doubleValue();
    }

    /** Rounds to two significant digits. */
    public static double round(double value) {
        return new BigDecimal(value, TWO_DIGITS).doubleValue();
    }
}
