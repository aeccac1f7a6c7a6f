package parallax.cca.bayesian;

import java.nio.DoubleBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import parallax.graph.Expr;
import parallax.graph.Leaf;
import parallax.inference.meanfield.MeanFieldRun;
import parallax.internal.rows.ParameterDraws;
import parallax.internal.rows.linear.ConfoundEffects;
import parallax.internal.rows.linear.Estimates;
import parallax.internal.rows.linear.FactorModel;
import parallax.internal.rows.linear.ViewParameters;
import parallax.numerics.internal.statistics.RunningVariance;
import parallax.posterior.Posterior;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Reads the {@link Estimates} out of a posterior. */
final class PosteriorReader {
    private final FittedSites sites;

    private final Posterior posterior;
    private final List<ViewSites> views;
    private final List<Expr> values = new ArrayList<>();
    private final List<Shape> layouts = new ArrayList<>();
    private final double[] means;
    private final double[] variances;

    PosteriorReader(FittedSites sites) {
        this.sites = sites;
        posterior = sites.posterior();
        views = sites.views();
        for (ViewSites view : views) {
            values.addAll(view.values());
            layouts.addAll(view.layouts());
        }
        means = new double[layouts.stream().mapToInt(Shape::size).sum()];
        variances = new double[means.length];
    }

    Estimates readEstimates() {
        if (hasExactMoments()) {
            return Estimates.of(readMoments(), List.of(), sites.scoreSds().toArray());
        }
        Estimates estimates = readDraws(sites.needsDraws());

        return sites.hasClosedForm()
                ? estimates
                : new Estimates(estimates.mean(), List.of(), estimates.varianceExplained());
    }

    /** The posterior means of the effects of confounds. */
    ConfoundEffects readEffects() {
        Map<Integer, DMatrixRMaj> byView = new TreeMap<>();
        for (int index = 0; index < views.size(); index++) {
            Expr effects = views.get(index).table().effects();
            ViewSchema schema = views.get(index).view().schema();
            if (effects != null) {
                Tensor mean = computeMean(effects);
                byView.put(
                        index,
                        schema.scatter(mean.toMatrix(Shape.of(schema.feature())).copy(), schema.unit()));
            }
        }
        return new ConfoundEffects(byView);
    }

    /** For the index of each view with sparse loadings, their inclusion probabilities, with a row for each feature. */
    Map<Integer, DMatrixRMaj> readInclusions() {
        Map<Integer, DMatrixRMaj> byView = new TreeMap<>();
        for (int index = 0; index < views.size(); index++) {
            ViewSites view = views.get(index);
            Expr inclusion = sites.analyzeLoadings(index)
                    .computeInclusion(() -> view.computeLoadingInformation(Expr.of(sites.scoreSds())))
                    .orElse(null);
            if (inclusion != null) {
                Shape layout = Shape.of(view.feature(), view.factor());
                byView.put(
                        index,
                        view.view()
                                .schema()
                                .scatter(
                                        computeMean(inclusion)
                                                .arranged(layout)
                                                .toMatrix(Shape.of(view.feature()))
                                                .copy(),
                                        1));
            }
        }
        return byView;
    }

    private Tensor computeMean(Expr value) {
        return hasExactMoments() ? sites.evaluateAtMeans(value) : posterior.mean(value);
    }

    /** Mean-field knows the moments of its sites, and of a switch times its slab, unless they were aligned. */
    private boolean hasExactMoments() {
        return posterior.run() instanceof MeanFieldRun
                && !sites.needsDraws()
                && IntStream.range(0, views.size())
                        .allMatch(index -> views.get(index).table().loadings().op() instanceof Leaf
                                || sites.analyzeLoadings(index).switches() != null);
    }

    /** Goes through the draws once, and keeps some of them if asked to. */
    private Estimates readDraws(boolean keepsDraws) {

        List<FactorModel> draws = new ArrayList<>();
        int spacing = Math.max(1, posterior.drawCount() / ParameterDraws.COUNT);
        RunningVariance moments = new RunningVariance(means.length);
        posterior.forEachDraw(values, layouts, (draw, cells) -> {
            moments.add(cells);
            if (keepsDraws && draw % spacing == 0) {
                draws.add(read(cells, false));
            }
        });
        Arrays.setAll(means, moments::getMean);
        Arrays.setAll(variances, moments::getVariance);
        return Estimates.of(read(means, true), draws, sites.scoreSds().toArray());
    }

    /** Takes no draws. A value that is neither a site nor the loadings follows from the sites' means. */
    private FactorModel readMoments() {
        for (int i = 0, start = 0; i < values.size(); start += layouts.get(i++).size()) {
            Expr value = values.get(i);
            boolean isExact = value.op() instanceof Leaf.Variable
                    || views.stream().anyMatch(view -> view.table().loadings().equals(value));
            (isExact ? posterior.mean(value) : sites.evaluateAtMeans(value))
                    .arranged(layouts.get(i))
                    .copyTo(means, start);
            if (isExact) {
                posterior.variance(value).arranged(layouts.get(i)).copyTo(variances, start);
            }
        }
        return read(means, true);
    }

    private FactorModel read(double[] cells, boolean withVariances) {
        DoubleBuffer buffer = DoubleBuffer.wrap(cells);
        DoubleBuffer spread = withVariances ? DoubleBuffer.wrap(variances) : null;
        List<ViewParameters> parameters = new ArrayList<>();
        views.forEach(view -> parameters.add(view.read(buffer, spread)));
        return new FactorModel(List.copyOf(parameters), sites.variation());
    }
}
