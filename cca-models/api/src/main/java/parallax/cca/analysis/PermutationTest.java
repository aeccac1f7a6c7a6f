package parallax.cca.analysis;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.rng.UniformRandomProvider;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.Progress;
import parallax.cca.EmptyFitException;
import parallax.cca.Estimator;
import parallax.cca.FittedModel;
import parallax.cca.LatentModel;
import parallax.cca.Option;
import parallax.cca.Options;
import parallax.cca.SampleTable;
import parallax.cca.Scores;
import parallax.cca.Table;
import parallax.cca.View;
import parallax.cca.ViewLayout;
import parallax.cca.Views;
import parallax.cca.analysis.internal.MissingnessStrata;
import parallax.cca.analysis.internal.Residuals;
import parallax.cca.analysis.internal.Splits;
import parallax.cca.internal.spi.FeatureMapModel;
import parallax.cca.internal.spi.PermutableEstimator;
import parallax.cca.internal.spi.RotationInvariant;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.Heap;
import parallax.numerics.internal.Parallel;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.Grouping;

/**
 * Tests, component by component, whether the views share more than chance gives, after Winkler, Renaud, Smith and Nichols
 * (2020). Each step removes the confounds and the earlier components' scores from all views, and refits the method to what
 * is left, with the rows of all views but the first shuffled. Permutations follow from the estimator's seed. Immutable.
 */
public final class PermutationTest {
    private static final long STREAM = 102;
    /** A permutation that gives the observed correlation again must count, however it rounds. */
    private static final double TIE = 1e-10;

    private final int permutations;
    private final @Nullable SampleTable blocks;

    /**
     * The residuals of one component under one preparation.
     *
     * @param statistics gives the statistic of each estimator, from a row order for each view
     * @param blocks for each view, the sets of rows that are exchangeable
     */
    private record Step(Function<int[][], double[]> statistics, int rowCount, List<List<int[]>> blocks) {}

    /** The estimators that prepare the views alike, and a fit that holds that preparation. */
    private record Family(FittedModel fit, List<Estimator<?>> estimators) {}

    private PermutationTest(int permutations, @Nullable SampleTable blocks) {
        this.permutations = permutations;
        this.blocks = blocks;
    }

    /** Returns a test of 999 free permutations. */
    public static PermutationTest defaults() {
        return new PermutationTest(999, null);
    }

    /** Sets the number of permutations. The smallest p-value is 1 / (count + 1). */
    public PermutationTest permutations(int count) {
        return new PermutationTest(Splits.atLeast(1, count, "permutations"), blocks);
    }

    /** Shuffles only among samples that agree in every column of the table, such as those of one site. */
    public PermutationTest blocks(SampleTable table) {
        return new PermutationTest(permutations, table);
    }

    /** Fits the views, and tests each component. */
    public Significance test(Estimator<?> estimator, Views views) {
        return test(estimator, estimator.fit(views), views, Progress.NONE);
    }

    /** Tests each component of {@code fit}, which is what {@code estimator} gave for {@code views}. */
    public Significance test(Estimator<?> estimator, FittedModel fit, Views views, Progress progress) {
        check(estimator, views);
        return testComponents(List.of(new Family(fit, List.of(estimator))), false, views, progress);
    }

    /** Fits the views at the setting that a search of them chose, and tests each component, allowing for that choice. */
    public Significance test(Tuning<?> tuning, Views views) {
        return test(tuning, tuning.estimator().fit(views), views, Progress.NONE);
    }

    /**
     * Tests each component of {@code fit}, which is what the search's estimator gave for {@code views}. Each permutation is
     * fitted at every setting and counts with its most extreme one (Westfall and Young 1993), so the p-values hold however
     * the setting was chosen.
     */
    public Significance test(Tuning<?> tuning, FittedModel fit, Views views, Progress progress) {
        check(tuning.estimator(), views);
        Map<List<?>, List<Estimator<?>>> byPreparation = new LinkedHashMap<>();
        Stream.<Estimator<?>>concat(Stream.of(tuning.estimator()), tuning.listCandidates().stream())
                .forEach(candidate -> byPreparation
                        .computeIfAbsent(
                                fit instanceof FeatureMapModel
                                        ? List.of(candidate.options())
                                        : candidate.options().listPreparation(),
                                key -> new ArrayList<>())
                        .add(candidate));
        List<Family> families = new ArrayList<>();
        for (List<Estimator<?>> estimators : byPreparation.values()) {
            families.add(new Family(families.isEmpty() ? fit : estimators.get(0).fit(views), estimators));
        }
        return testComponents(families, true, views, progress);
    }

    /** The fit under test is that of the first estimator of the first family. */
    private Significance testComponents(List<Family> families, boolean tuned, Views views, Progress progress) {
        FittedModel fit = families.get(0).fit;
        Views complete = views.completeSamples();
        if (fit instanceof FeatureMapModel mapped) {
            Heap.require(
                    (2.0 * families.size() + 4)
                            * complete.samples()
                            * views.names().stream()
                                    .mapToInt(mapped::countLandmarks)
                                    .sum(),
                    "A permutation test in the kernel's feature space",
                    "Lower `landmarks`.");
        }
        List<List<int[]>> groups = MissingnessStrata.split(listBlocks(complete), complete);
        Scores scores = fit.transform(complete);
        double[] correlations = fit.score(complete);
        List<DMatrixRMaj> removed = new ArrayList<>(Residuals.confounds(fit, complete));
        List<Double> pValues = new ArrayList<>(Collections.nCopies(fit.components(), Double.NaN));
        List<Double> statistics = new ArrayList<>(pValues);

        long testedCount = Math.min(
                Arrays.stream(correlations).filter(Double::isFinite).count(),
                hasExchangeableResiduals(fit, complete) ? fit.components() : 1);
        long total = permutations * testedCount;
        AtomicLong done = new AtomicLong();
        double largest = 0;
        for (int d = 0, tested = 0; tested < testedCount; d++) {
            if (Double.isFinite(correlations[d])) {
                int earlierCount = tested++;
                List<Step> steps = families.stream()
                        .map(family -> step(family, earlierCount, complete, removed, groups))
                        .toList();
                double[] observed = computeStatistics(steps, step -> view -> Matrices.indices(step.rowCount));
                long asLarge = countAtLeast(
                        observed, permute(steps, d, fit.seed(), () -> progress.report(done.incrementAndGet(), total)));
                largest = Math.max(largest, (asLarge + 1.0) / (permutations + 1.0));
                pValues.set(d, largest);
                statistics.set(d, observed[0]);
                for (Table own : scores.byView().values()) {
                    // A row has no score if it lacks every feature that the filter kept.
                    removed.add(DMatrixRMaj.wrap(
                            complete.samples(),
                            1,
                            Arrays.stream(own.column(d))
                                    .map(score -> Double.isNaN(score) ? 0 : score)
                                    .toArray()));
                }
            }
        }
        return new Significance(permutations, pValues, statistics, tuned);
    }

    /**
     * Whether components after the first can be tested. An incomplete row keeps part of an earlier component in its residuals, and in a
     * kernel's feature space their spread depends on it. Either would pass for a further component.
     */
    private static boolean hasExchangeableResiduals(FittedModel fit, Views views) {
        return !(fit instanceof FeatureMapModel) && !MissingnessStrata.isShared(views);
    }

    /** Refuses, without fitting anything, views that cannot be tested. */
    public void check(Estimator<?> estimator, Views views) {
        if (views.findAnnotation(Views.Annotation.OUTCOME).isPresent()) {
            throw new BadInputException(
                    "A permutation test asks what the views share, and an outcome would link their scores even on noise. Test"
                            + " without the outcome, or cross-validate the fit, which tests its prediction against chance.");
        }
        if (views.findAnnotation(Views.Annotation.COORDINATES).isPresent()) {
            throw new BadInputException(
                    "A permutation test needs exchangeable samples, which neighbours in time or space are not."
                            + " Cross-validate the fit instead, or give the coordinates as `confounds`.");
        }
        if (views.size() < 2) {
            throw new BadInputException("A permutation test asks what views share, so it needs at least 2.");
        }
        Set<String> unadjusted = estimator.findUnadjustedViews(ViewLayout.of(views));
        for (View view : views) {
            boolean lacksCells = !estimator.method().imputesCells() && view.hasPartlyMissingRows();
            if (unadjusted.contains(view.name()) || lacksCells) {
                throw new BadInputException(
                        "View \"" + view.name() + "\" "
                                + (lacksCells
                                        ? "has rows with missing values"
                                        : "is not Gaussian, or has covariates in its model")
                                + ", so earlier components cannot be regressed out of it, as a permutation test needs. Use Gaussian views"
                                + " and a method that fills missing cells, such as mcca or pmd, or judge a Bayesian model by its active factors and its intervals.");
            }
        }
        if (blocks != null && listBlocks(views.completeSamples()).stream().allMatch(block -> block.length == 1)) {
            throw new BadInputException("Every sample has a block of its own, so nothing can be permuted.");
        }
    }

    /** Samples change places only within their sample group too, since the groups' variances may differ. */
    private List<int[]> listBlocks(Views views) {
        int[] strata = views.splitBySampleGroup(
                blocks == null
                        ? new int[views.samples()]
                        : Splits.indexGroups(blocks.groups(views.ids()), views.samples()));
        return Grouping.groupByKey(strata.length, row -> strata[row]);
    }

    /** The filter and the scaling look at one view at a time, so no permutation would change them. */
    private static Step step(
            Family family, int earlierCount, Views views, List<DMatrixRMaj> removed, List<List<int[]>> groups) {
        FittedModel fit = family.fit;
        Residuals residuals = removed.isEmpty() ? null : new Residuals(views.samples(), removed);
        if (residuals != null && residuals.rows() < 3) {
            throw new BadInputException("Only " + residuals.rows()
                    + " degrees of freedom are left once confounds and earlier" + " components are removed. Lower "
                    + Options.LATENT_DIMENSIONS + ", or remove fewer confounds.");
        }
        List<Estimator<?>> estimators =
                fit instanceof FeatureMapModel mapped ? List.of(mapped.createLinearEstimator()) : family.estimators;
        List<View> left = new ArrayList<>();
        for (View view : views) {
            DMatrixRMaj values = fit.scaling(view.name()).apply(view);
            // A kernel method is linear in these coordinates, so no refit evaluates the kernel.
            values = fit instanceof FeatureMapModel mapped ? mapped.computeCoordinates(view.name(), values) : values;
            values = residuals == null ? values : residuals.of(values);
            // Permuting rows commutes with this decomposition, so no refit of a wide view repeats it.
            if (estimators.get(0) instanceof RotationInvariant estimator) {
                values = estimator.reduceColumns(values);
            }
            left.add(View.wrap(view.name(), null, null, values));
        }
        Map<Options, Estimator<?>> distinct = new LinkedHashMap<>();
        for (Estimator<?> estimator : estimators) {
            // A factor model's first factor need not be a shared one.
            int k = fit instanceof LatentModel
                    ? estimator.options().find(Options.LATENT_DIMENSIONS).orElse(fit.components()) - earlierCount
                    : 1;
            Estimator<?> plain = estimator
                    .with(Options.LATENT_DIMENSIONS.name(), Integer.toString(Math.max(1, k)))
                    .with(Options.STANDARDIZE.name(), "false")
                    .with(Options.SCALE_VIEWS.name(), "none");
            for (Option<?> applied :
                    List.of(Options.STANDARDIZE_VIEWS, Options.LOG_VIEWS, Options.CLR_VIEWS, Options.PSEUDOCOUNT)) {
                plain = plain.with(applied.name(), "auto");
            }
            distinct.putIfAbsent(plain.options(), plain);
        }
        Views remaining = Views.of(left);
        return new Step(
                estimators.get(0) instanceof PermutableEstimator permutable
                        ? permutable.preparePermutations(remaining, List.copyOf(distinct.keySet()))
                        : orders -> refit(List.copyOf(distinct.values()), remaining, orders),
                remaining.samples(),
                residuals == null ? groups : groups.stream().map(residuals::of).toList());
    }

    /** Returns the statistics of each permutation, which is the same one in every step. */
    private double[][] permute(List<Step> steps, int component, long seed, Runnable tick) {
        double[][] statistics = new double[permutations][];
        Parallel.forEach(permutations, permutation -> {
            statistics[permutation] = computeStatistics(steps, step -> {
                UniformRandomProvider random = RandomStreams.of(seed, STREAM, component, permutation);
                return view -> Splits.permutation(step.blocks.get(view), step.rowCount, random);
            });
            tick.run();
        });
        return statistics;
    }

    /** Counts the permutations in which some estimator's z-score reaches the observed one of the first estimator. */
    private static long countAtLeast(double[] observed, double[][] permuted) {
        double[] means = new double[observed.length];
        double[] sds = new double[observed.length];
        for (int index = 0; index < observed.length; index++) {
            int estimator = index;
            // With the observed row among them, all rows are exchangeable, and the test is exact.
            double[] column = Stream.concat(Stream.<double[]>of(observed), Arrays.stream(permuted))
                    .mapToDouble(row -> row[estimator])
                    .toArray();
            means[index] = Vectors.sum(column) / column.length;
            sds[index] = Math.max(TIE, Math.sqrt(FoldStatistics.computeVariance(column)));
        }
        double threshold = (observed[0] - TIE - means[0]) / sds[0];
        return Arrays.stream(permuted)
                .filter(row -> IntStream.range(0, row.length).anyMatch(i -> (row[i] - means[i]) / sds[i] >= threshold))
                .count();
    }

    /** The first view keeps its row order, and each of the others takes the one that {@code orders} gives for its index. */
    private static double[] computeStatistics(List<Step> steps, Function<Step, IntFunction<int[]>> orders) {
        return steps.stream()
                .flatMapToDouble(step -> {
                    IntFunction<int[]> next = orders.apply(step);
                    int[][] rows = new int[step.blocks.size()][];
                    Arrays.setAll(rows, view -> view == 0 ? Matrices.indices(step.rowCount) : next.apply(view));
                    return Arrays.stream(step.statistics.apply(rows));
                })
                .toArray();
    }

    private static double[] refit(List<Estimator<?>> estimators, Views views, int[][] orders) {
        Views permuted = Views.of(IntStream.range(0, views.size())
                        .mapToObj(
                                i -> Views.of(views.get(i)).resample(orders[i]).get(0))
                        .toList())
                .sharingWork();
        return estimators.stream()
                .mapToDouble(estimator -> statistic(estimator, permuted))
                .toArray();
    }

    private static double statistic(Estimator<?> estimator, Views views) {
        try {
            return Arrays.stream(estimator.fit(views).score(views))
                    .filter(Double::isFinite)
                    .max()
                    .orElse(0);
        } catch (EmptyFitException nothingFound) {
            return 0;
        }
    }
}
