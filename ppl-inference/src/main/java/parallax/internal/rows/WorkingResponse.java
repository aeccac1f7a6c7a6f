package parallax.internal.rows;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import parallax.graph.Expr;
import parallax.graph.Gradients;
import parallax.graph.Graphs;
import parallax.internal.structure.FactorStructure;
import parallax.model.Site;
import parallax.numerics.internal.statistics.RunningVariance;
import parallax.posterior.Posterior;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * The Gaussian table that stands for one with any likelihood, as in iteratively reweighted least squares: scores times loadings, plus the
 * log-likelihood's derivative by the predictor over the Fisher information. Results that need a linear model are those of this table.
 *
 * @param noise for each feature, 1 over its Fisher information about the predictor
 * @param cells the posterior mean of each cell; NaN where the data is missing
 */
public record WorkingResponse(Tensor noise, Tensor cells) {
    /** Estimates the information by the mean square of that derivative, over the rows and {@link ParameterDraws#COUNT} draws. */
    public static WorkingResponse estimate(
            Posterior posterior, FactorStructure structure, FactorStructure.Table table) {
        Site.Observed site = table.site();
        Dim row = structure.row();
        Shape features = site.shape().without(row);
        Expr present = site.present().expand(site.shape());
        Expr predictor = table.predictor();
        if (predictor == null) {
            return new WorkingResponse(
                    Tensor.of(1).arranged(features),
                    Expr.where(present, Expr.of(0), Expr.of(Double.NaN)).value());
        }
        Expr variable = Expr.variable("predictor", site.shape());
        Expr density =
                Graphs.substitute(site.logDensity().dividedBy(site.scale()).sum(), Map.of(predictor, variable));
        Expr derivative =
                Graphs.substitute(Gradients.of(density, List.of(variable)).get(0), Map.of(variable, predictor));
        Expr scores = structure.scores();
        Expr signal = scores.minus(scores.mean(row)).dot(table.loadings(), structure.factor());
        List<Expr> means = estimateMeans(posterior, List.of(derivative.square().sum(row), derivative, signal));
        Expr noise = present.sum(row).dividedBy(means.get(0));
        return new WorkingResponse(
                noise.value().arranged(features),
                Expr.where(present, means.get(2).plus(means.get(1).times(noise)), Expr.of(Double.NaN))
                        .value()
                        .arranged(site.shape()));
    }

    /** The sd over the rows of each factor's scores. */
    public static Tensor estimateScoreSds(Posterior posterior, Expr scores, Dim row) {
        Expr variances = scores.minus(scores.mean(row)).square().mean(row);

        return estimateMeans(posterior, List.of(variances)).get(0).sqrt().value();
    }

    private static List<Expr> estimateMeans(Posterior posterior, List<Expr> values) {
        List<Shape> layouts = values.stream().map(Expr::shape).toList();
        int size = layouts.stream().mapToInt(Shape::size).sum();
        RunningVariance moments = new RunningVariance(size);
        posterior.forEachDraw(
                values,
                layouts,
                Math.max(1, posterior.drawCount() / ParameterDraws.COUNT),
                (draw, cells) -> moments.add(cells));
        double[] means = new double[size];
        Arrays.setAll(means, moments::getMean);
        return Tensor.split(means, layouts).stream().map(Expr::of).toList();
    }
}
