package parallax.cca.analysis;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.Progress;
import parallax.cca.Estimator;
import parallax.cca.FittedModel;
import parallax.cca.Options;
import parallax.cca.SampleTable;
import parallax.cca.Scaling;
import parallax.cca.Table;
import parallax.cca.Views;
import parallax.cca.analysis.internal.Replicate;
import parallax.cca.analysis.internal.Splits;
import parallax.cca.internal.spi.SparseModel;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.Heap;
import parallax.numerics.internal.Parallel;
import parallax.numerics.internal.statistics.Statistics;

/**
 * Intervals and selection stability from refits to resampled rows, preparation included. Each refit is first matched to the
 * original fit: by sign and order, or by rotation where that is free. Resamples follow from the estimator's seed. Immutable.
 */
public final class Bootstrap {
    private static final long STREAM = 103;

    private final int resamples;
    private final double level;
    private final @Nullable SampleTable groups;

    private Bootstrap(int resamples, double level, @Nullable SampleTable groups) {
        this.resamples = resamples;
        this.level = level;
        this.groups = groups;
    }

    /** Returns 95% intervals from 200 resamples. */
    public static Bootstrap defaults() {
        return new Bootstrap(200, 0.95, null);
    }

    /** Sets the number of resamples. */
    public Bootstrap resamples(int count) {
        return new Bootstrap(Splits.atLeast(2, count, "resamples"), level, groups);
    }

    /** Sets the share of the resamples that an interval holds. */
    public Bootstrap level(double share) {
        if (!(share > 0 && share < 1)) {
            throw new BadInputException("`level` must be between 0 and 1, not " + share + ".");
        }
        return new Bootstrap(resamples, share, groups);
    }

    /** Draws whole groups: samples that agree in every column of the table, such as those of one family. */
    public Bootstrap groups(SampleTable table) {
        return new Bootstrap(resamples, level, table);
    }

    /** Fits the views, and then each resample. */
    public Intervals run(Estimator<?> estimator, Views views) {
        return run(estimator, estimator.fit(views), views, Progress.NONE);
    }

    /** Returns intervals around {@code fit}, which is what {@code estimator} gave for {@code views}. */
    public Intervals run(Estimator<?> estimator, FittedModel fit, Views views, Progress progress) {
        Views usable = Splits.usable(estimator, views);
        List<List<int[]>> units = Splits.stratify(Splits.groups(groups, usable), usable);
        if (units.stream().allMatch(stratum -> stratum.size() < 2) || fit.components() == 0) {
            throw new BadInputException(
                    "A bootstrap needs at least 2 groups to draw from, within a sample group if there are any, and a fit that has a component.");
        }
        double features = views.names().stream()
                .mapToDouble(view -> fit.scaling(view).featureNames().size())
                .sum();
        Heap.require(3 * features * fit.components() * resamples, "The bootstrap", "Use fewer resamples.");
        DMatrixRMaj scores = Replicate.stackedScores(fit, usable);
        // A resample repeats rows, which an automatic bound would take for ever more factors.
        Estimator<?> bounded = estimator
                .with(
                        Options.LATENT_DIMENSIONS.name(),
                        fit.options().get(Options.LATENT_DIMENSIONS).toString())
                .with(Options.CALIBRATION_FOLDS.name(), "0");
        Replicate[] all = new Replicate[resamples];
        String[] errorMessages = new String[resamples];
        AtomicLong done = new AtomicLong();
        Parallel.forEach(resamples, b -> {
            try {
                all[b] = Replicate.of(
                        bounded, fit, scores, usable, Splits.resample(units, RandomStreams.of(fit.seed(), STREAM, b)));
            } catch (BadInputException exception) {
                errorMessages[b] = exception.getMessage();
            }
            progress.report(done.incrementAndGet(), resamples);
        });
        List<Replicate> fitted = Arrays.stream(all).filter(Objects::nonNull).toList();
        List<String> warnings = Arrays.stream(errorMessages)
                .filter(Objects::nonNull)
                .limit(1)
                .map(first -> (resamples - fitted.size()) + " of " + resamples
                        + " resamples could not be fitted, and were left out. The first: " + first)
                .toList();
        if (2 * fitted.size() <= resamples) {
            throw new BadInputException(warnings.get(0));
        }
        return summarise(fit, views.names(), fitted, warnings);
    }

    private Intervals summarise(
            FittedModel fit, List<String> views, List<Replicate> replicates, List<String> warnings) {
        Map<String, Intervals.Bounds> weights = new LinkedHashMap<>();
        Map<String, Intervals.Bounds> loadings = new LinkedHashMap<>();
        Map<String, Table> stability = new LinkedHashMap<>();
        for (String view : views) {
            int i = views.indexOf(view);
            Scaling scaling = fit.scaling(view);
            weights.put(
                    view,
                    bounds(replicates.stream().map(one -> one.weights().get(i)).toList(), scaling::byFeature));
            loadings.put(
                    view,
                    bounds(replicates.stream().map(one -> one.loadings().get(i)).toList(), scaling::byFeature));
            if (fit instanceof SparseModel
                    || fit.options().find(Options.TOP_FEATURES).isPresent()) {
                DMatrixRMaj shares = new DMatrixRMaj(scaling.featureNames().size(), fit.components());
                Arrays.setAll(
                        shares.data,
                        cell -> (double) replicates.stream()
                                        .filter(one -> one.selected().get(i).get(cell) != 0)
                                        .count()
                                / replicates.size());
                stability.put(view, scaling.byFeature(shares));
            }
        }
        Intervals.Bounds correlations = bounds(
                replicates.stream().map(Replicate::correlations).toList(),
                row -> Table.ofComponents("figure", List.of("correlation"), row));
        return new Intervals(replicates.size(), level, weights, loadings, correlations, stability, warnings);
    }

    private Intervals.Bounds bounds(List<DMatrixRMaj> draws, Function<DMatrixRMaj, Table> labelled) {
        DMatrixRMaj lower = draws.get(0).createLike();
        DMatrixRMaj upper = lower.createLike();
        for (int cell = 0; cell < lower.getNumElements(); cell++) {
            int at = cell;
            double[] sorted = draws.stream()
                    .mapToDouble(draw -> draw.get(at))
                    .filter(Double::isFinite)
                    .sorted()
                    .toArray();
            lower.set(cell, quantile(sorted, (1 - level) / 2));
            upper.set(cell, quantile(sorted, (1 + level) / 2));
        }
        return new Intervals.Bounds(labelled.apply(lower), labelled.apply(upper));
    }

    /** Of n sorted draws, number i has on average i / (n + 1) of the distribution below it: R's type 6. */
    private static double quantile(double[] sorted, double share) {
        double typeSeven = (share * (sorted.length + 1) - 1) / Math.max(1, sorted.length - 1);
        return sorted.length == 0 ? Double.NaN : Statistics.quantile(sorted, Math.max(0, Math.min(1, typeSeven)));
    }
}
