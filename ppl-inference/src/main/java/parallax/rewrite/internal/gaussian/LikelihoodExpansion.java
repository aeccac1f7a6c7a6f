package parallax.rewrite.internal.gaussian;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import parallax.graph.Expr;
import parallax.graph.Gradients;
import parallax.graph.Graphs;
import parallax.graph.internal.transform.Speculation;
import parallax.rewrite.internal.analysis.RewriteNotApplicableException;
import parallax.rewrite.internal.gaussian.Predictor.Parabola;

/** Approximates the terms of a block that are not quadratic by a parabola in each of their {@link Predictor}s. */
final class LikelihoodExpansion {
    /** A parabola for each predictor, and whether the likelihood is log-concave where they were fitted. */
    record Fit(List<Parabola> parabolas, boolean isConcave) {}

    private final List<Predictor> predictors = new ArrayList<>();

    LikelihoodExpansion(GaussianBlock block) throws RewriteNotApplicableException {
        Expr total = block.getNonQuadraticTerms().stream()
                .map(block.getDensities()::get)
                .flatMap(density -> Speculation.of(List.of(density)).roots().stream())
                .map(density -> Product.removeGuards(density).sum())
                .reduce(Expr.of(0), Expr::plus);
        AffineNodes nodes = new AffineNodes(List.of(total), block.getVariables());
        Map<Expr, Expr> placeholders = new LinkedHashMap<>();
        for (Expr node : nodes.getVarying()) {
            if (nodes.isAffine(node)) {
                continue;
            }
            List<Expr> affine = node.args().stream()
                    .filter(arg -> nodes.varies(arg) && nodes.isAffine(arg))
                    .distinct()
                    .toList();
            if (affine.size() > 1 && Product.isProduct(node)) {
                throw new RewriteNotApplicableException("it is multiplied by another Gaussian latent");
            }
            affine.forEach(arg -> placeholders.putIfAbsent(arg, Expr.variable("predictor", arg.shape())));
        }
        Iterator<Expr> gradients = Gradients.of(
                        Graphs.substitute(total, placeholders), List.copyOf(placeholders.values()))
                .iterator();
        for (Map.Entry<Expr, Expr> entry : placeholders.entrySet()) {
            predictors.add(Predictor.of(entry.getKey(), entry.getValue(), gradients.next()));
        }
    }

    List<Predictor> getPredictors() {
        return Collections.unmodifiableList(predictors);
    }

    List<Expr> getValues() {
        return predictors.stream().map(Predictor::value).toList();
    }

    /** Products with the pattern of any expansion. */
    List<Product> createPattern() {
        return toProducts(predictors.stream().map(Predictor::createPattern).toList());
    }

    List<Product> toProducts(List<Parabola> parabolas) {
        return IntStream.range(0, predictors.size())
                .boxed()
                .flatMap(index -> predictors.get(index).toProducts(parabolas.get(index)))
                .toList();
    }

    /** Parabolas with the likelihood's curvature and their peaks at the point, from which a Newton step might overshoot. */
    Fit fitPeaks(SiteEstimate point) {
        return fit(point, index -> Expr.of(0), 0);
    }

    /** The second-order Taylor expansion. */
    Fit fitTangents(SiteEstimate point) {
        return fit(point, index -> Expr.of(0), 1);
    }

    /** The expansion with the mean gradient and curvature, if the predictors have these sds. */
    Fit fitAverages(SiteEstimate point, List<Expr> sds) {
        return fit(point, sds::get, 1);
    }

    private Fit fit(SiteEstimate point, IntFunction<Expr> getSd, double gradientWeight) {
        SiteEstimate bound = bindPlaceholders(point);
        List<Parabola> parabolas = new ArrayList<>();
        boolean isConcave = true;
        for (Predictor predictor : predictors) {
            Parabola secant = predictor.fitSecant(bound, getSd.apply(parabolas.size()));
            isConcave = isConcave && predictor.isConcave(bound, secant);
            Expr curvature = predictor.tied().isScalar() ? secant.curvature().max(0) : secant.curvature();
            Expr shift = predictor.multiply(curvature, bound.evaluate(predictor.placeholder()));
            parabolas.add(new Parabola(secant.derivative().times(gradientWeight).plus(shift), curvature));
        }
        return new Fit(parabolas, isConcave);
    }

    private SiteEstimate bindPlaceholders(SiteEstimate point) {
        Iterator<Expr> values = point.evaluate(getValues()).iterator();
        Map<Expr, Expr> bindings = new HashMap<>();
        predictors.forEach(predictor -> bindings.put(predictor.placeholder(), values.next()));
        return point.with(bindings);
    }

    /** The squared distance between two values of the predictors, in units of the sds that the parabolas give them. */
    double computeSquaredDistance(List<Parabola> parabolas, List<Expr> from, List<Expr> to) {
        double sum = 0;
        for (int index = 0; index < predictors.size(); index++) {
            Expr step = to.get(index).minus(from.get(index));
            Expr weighted = predictors.get(index).multiply(parabolas.get(index).curvature(), step);
            sum += step.times(weighted).onlyWhere(weighted).sum().value().get();
        }
        return sum;
    }
}
