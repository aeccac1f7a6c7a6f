package parallax.benchmarks.calibration;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.IntToDoubleFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.distribution.ContinuousSampler;
import org.apache.commons.rng.sampling.distribution.ZigguratSampler;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.cca.SampleTable;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.linalg.Matrices;

/**
 * Views that were drawn from a factor model.
 *
 * @param factors the names of the views on which each factor loads
 * @param loadings a matrix for each view, with a column for each factor
 * @param noiseSds a column for each view
 */
public record SimulatedStudy(
        Views views, List<Set<String>> factors, List<DMatrixRMaj> loadings, List<DMatrixRMaj> noiseSds) {
    /** What is planted. */
    public enum Truth {
        /** No factor. */
        NOISE,
        /** Up to five factors that are private to each view, of any strength, so that the views are independent. */
        INDEPENDENT,
        /** Shared and private factors, all of them clear. */
        PLANTED
    }

    private static final double NOISE_SD = 0.5;
    private static final double LOG_NOISE_SPREAD = 0.7;
    private static final int MAX_PLANTED = 8;

    /** A clear factor has this many degrees of freedom to itself. */
    private static final int ROWS_PER_FACTOR = 10;

    /** A clear factor has this many observed features to itself, in each of its views. */
    private static final int FEATURES_PER_FACTOR = 4;

    /** Draws a study with this truth planted. */
    public static SimulatedStudy draw(StudyDesign design, Truth truth) {
        UniformRandomProvider random =
                RandomStreams.of(design.seed(), 1, truth.name().hashCode());
        List<Set<Integer>> patterns =
                switch (truth) {
                    case NOISE -> List.of();
                    case INDEPENDENT ->
                        IntStream.range(0, design.widths().size())
                                .boxed()
                                .flatMap(view -> Collections.nCopies(
                                        1 + random.nextInt(design.widths().size() < 10 ? 5 : 2), Set.of(view))
                                        .stream())
                                .toList();
                    case PLANTED -> drawClearPatterns(design, random);
                };
        ContinuousSampler normal = ZigguratSampler.NormalizedGaussian.of(random);
        double[] strengths =
                random.doubles(patterns.size()).map(u -> Math.pow(10, u - 0.7)).toArray();
        // A clear factor has no loading near zero.
        return draw(
                design,
                patterns,
                random,
                factor -> truth == Truth.PLANTED
                        ? (random.nextBoolean() ? 1 : -1) * random.nextDouble(0.7, 1.5)
                        : strengths[factor] * normal.sample());
    }

    /** Draws a study whose factors load on the given views, with each loading from {@code drawLoading}, given the factor's index. */
    public static SimulatedStudy draw(
            StudyDesign design,
            List<Set<Integer>> patterns,
            UniformRandomProvider random,
            IntToDoubleFunction drawLoading) {
        return draw(design, patterns, random, drawLoading, UnaryOperator.identity());
    }

    /** Draws a study without factors, as the {@code scenarios} change it. */
    static SimulatedStudy drawNoise(StudyDesign design, List<Scenario> scenarios) {
        UniformRandomProvider random = RandomStreams.of(design.seed(), 2);
        SimulatedStudy study = draw(design, List.of(), random, factor -> 0, view -> {
            View redrawn = view;
            for (Scenario scenario : scenarios) {
                redrawn = scenario.redrawNoise(redrawn, random);
            }
            return redrawn;
        });
        Views views = study.views;
        for (Scenario scenario : scenarios) {
            views = scenario.adaptViews(views, random);
        }
        return new SimulatedStudy(views, study.factors, study.loadings, study.noiseSds);
    }

    private static SimulatedStudy draw(
            StudyDesign design,
            List<Set<Integer>> patterns,
            UniformRandomProvider random,
            IntToDoubleFunction drawLoading,
            UnaryOperator<View> adapt) {
        ContinuousSampler normal = ZigguratSampler.NormalizedGaussian.of(random);
        int rowCount = design.rowCount();
        DMatrixRMaj scores = generate(rowCount, patterns.size(), cell -> normal.sample());
        int confoundCount = design.confoundCount();
        DMatrixRMaj confounds = generate(
                rowCount,
                confoundCount,
                cell -> cell % confoundCount == 0
                        ? normal.sample()
                        : cell / confoundCount % confoundCount == cell % confoundCount ? 1 : 0);
        List<View> views = new ArrayList<>();
        List<DMatrixRMaj> loadings = new ArrayList<>();
        List<DMatrixRMaj> noiseSds = new ArrayList<>();
        for (int width : design.widths()) {
            int view = views.size();
            DMatrixRMaj w = generate(
                    width,
                    patterns.size(),
                    cell -> patterns.get(cell % patterns.size()).contains(view)
                            ? drawLoading.applyAsDouble(cell % patterns.size())
                            : 0);
            DMatrixRMaj sds = generate(
                    width,
                    1,
                    cell -> NOISE_SD * Math.exp(design.unequalNoise() ? LOG_NOISE_SPREAD * normal.sample() : 0));
            DMatrixRMaj values = generate(rowCount, width, cell -> 3 + sds.get(cell % width) * normal.sample());
            CommonOps_DDRM.multAddTransB(scores, w, values);
            CommonOps_DDRM.multAddTransB(
                    confounds, generate(width, confoundCount, cell -> 2 * normal.sample()), values);
            hideCells(values, design, random);
            views.add(adapt.apply(View.wrap(getName(view), null, null, values)));
            loadings.add(w);
            noiseSds.add(sds);
        }
        List<Set<String>> factors = patterns.stream()
                .map(pattern -> pattern.stream().map(SimulatedStudy::getName).collect(Collectors.toSet()))
                .toList();
        return new SimulatedStudy(addConfounds(Views.of(views), confounds), factors, loadings, noiseSds);
    }

    private static List<Set<Integer>> drawClearPatterns(StudyDesign design, UniformRandomProvider random) {
        int[] capacities = design.widths().stream()
                .mapToInt(width -> Math.max(1, (int) (width * (1 - design.missingFraction()) / FEATURES_PER_FACTOR)))
                .toArray();
        int count = 1
                + random.nextInt((int) Math.max(1, Math.min(MAX_PLANTED, design.degreesOfFreedom() / ROWS_PER_FACTOR)));
        List<Set<Integer>> patterns = new ArrayList<>();
        for (int factor = 0; factor < count; factor++) {
            int home = random.nextInt(capacities.length);
            double probability = factor == 0 || random.nextBoolean() ? random.nextDouble(0.3, 1) : 0;
            Set<Integer> pattern = IntStream.range(0, capacities.length)
                    .filter(view -> capacities[view] > 0 && (view == home || random.nextDouble() < probability))
                    .boxed()
                    .collect(Collectors.toSet());
            pattern.forEach(view -> capacities[view]--);
            if (!pattern.isEmpty()) {
                patterns.add(pattern);
            }
        }
        return patterns;
    }

    /** Each feature keeps enough cells to vary once its confounds are removed. */
    private static void hideCells(DMatrixRMaj values, StudyDesign design, UniformRandomProvider random) {
        for (int j = 0; design.missingFraction() > 0 && j < values.numCols; j++) {
            int allowed = values.numRows - design.confoundCount() - 4;
            for (int i = 0; i < values.numRows; i++) {
                if (random.nextDouble() < design.missingFraction() && allowed-- > 0) {
                    values.set(i, j, Double.NaN);
                }
            }
        }
    }

    private static Views addConfounds(Views views, DMatrixRMaj confounds) {
        if (confounds.numCols == 0) {
            return views;
        }
        SampleTable table = SampleTable.of(views.ids()).withNumbers("age", Matrices.column(confounds, 0));
        List<String> batches = IntStream.range(0, confounds.numRows)
                .mapToObj(row -> "batch" + row % confounds.numCols)
                .toList();
        return views.withConfounds(confounds.numCols == 1 ? table : table.withCategories("batch", batches));
    }

    private static String getName(int view) {
        return "view" + view;
    }

    private static DMatrixRMaj generate(int rows, int columns, IntToDoubleFunction cell) {
        return DMatrixRMaj.wrap(
                rows,
                columns,
                IntStream.range(0, rows * columns).mapToDouble(cell).toArray());
    }
}
