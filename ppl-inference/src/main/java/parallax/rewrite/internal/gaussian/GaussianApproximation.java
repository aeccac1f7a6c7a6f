package parallax.rewrite.internal.gaussian;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.commons.rng.sampling.distribution.NormalizedGaussianSampler;
import org.apache.commons.rng.sampling.distribution.ZigguratSampler;
import parallax.density.FactorGraph;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.numerics.RandomStreams;
import parallax.rewrite.internal.analysis.RewriteNotApplicableException;
import parallax.rewrite.internal.gaussian.Predictor.Parabola;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * A block's likelihood as parabolas about an estimate.
 *
 * @param isConcave whether the likelihood is log-concave at the start and at the estimate, which speaks for one mode
 */
record GaussianApproximation(List<Parabola> parabolas, SiteEstimate point, boolean isConcave) {
    private static final int MAX_ROUNDS = 4;
    private static final int SD_DRAWS = 8;

    /** From this many multiply-adds in a factorisation, Newton's steps cost less than the gradients that they save the estimator. */
    private static final double MIN_NEWTON_OPERATIONS = 1e5;

    /** Alternates between an estimate in the coordinates of one approximation, and the approximation about that estimate. */
    static GaussianApproximation fit(
            FactorGraph joint, GaussianBlock block, Function<FactorGraph, Map<Expr, Tensor>> estimator)
            throws RewriteNotApplicableException {
        LikelihoodExpansion expansion = new LikelihoodExpansion(block);
        SiteEstimate start = SiteEstimate.ofStart(joint);
        start = start.with(block.bind(block.getStarts(start)));
        LikelihoodExpansion.Fit peaks = expansion.fitPeaks(start);
        List<Parabola> parabolas = peaks.parabolas();
        boolean usesNewton = block.countOperations() >= MIN_NEWTON_OPERATIONS;
        ConditionalMode mode = new ConditionalMode(block, expansion);
        if (usesNewton) {
            start = mode.find(start);
            parabolas = expansion.fitTangents(start).parabolas();
        }
        List<Expr> origin = start.evaluate(block.getVariables());
        for (int round = 0; round < MAX_ROUNDS; round++) {
            FactorGraph trial = joint.copy();
            List<Expr> variables =
                    block.standardize(trial, block.createSystem(origin, expansion.toProducts(parabolas)));
            SiteEstimate estimate = SiteEstimate.find(trial, estimator);
            SiteEstimate point = estimate.with(block.bind(estimate.evaluate(variables)));
            point = usesNewton ? mode.find(point) : point;
            origin = point.evaluate(block.getVariables());

            LikelihoodExpansion.Fit tangents = expansion.fitTangents(point);
            GaussianSystem system = block.createSystem(origin, expansion.toProducts(tangents.parabolas()));
            system.requireAccuracy(point);
            Expr standard = Expr.variable("standard", Shape.of(system.getCellDim()));
            List<Expr> predictors = point.with(block.bind(point.evaluate(system.transform(standard))))
                    .evaluate(expansion.getValues());
            List<Expr> means = Graphs.substitute(predictors, Map.of(standard, Expr.fill(0, standard.shape())));
            parabolas = expansion
                    .fitAverages(point, estimateSds(predictors, standard, means))
                    .parabolas();
            // The Newton step from the estimate to the means must be under about half an sd in each coordinate.
            double squaredStep = expansion.computeSquaredDistance(
                    tangents.parabolas(), point.evaluate(expansion.getValues()), means);
            if (squaredStep < standard.shape().cells() / 4) {
                return new GaussianApproximation(parabolas, point, peaks.isConcave() && tangents.isConcave());
            }
        }
        throw new RewriteNotApplicableException("a Gaussian approximation of its likelihood does not converge");
    }

    /** The sd of each predictor, from a few draws of {@code standard}. */
    private static List<Expr> estimateSds(List<Expr> predictors, Expr standard, List<Expr> means) {
        NormalizedGaussianSampler gaussian = ZigguratSampler.NormalizedGaussian.of(RandomStreams.of(0));
        List<Expr> squares = new ArrayList<>(Collections.nCopies(means.size(), Expr.of(0)));
        for (int draw = 0; draw < SD_DRAWS; draw++) {
            Expr noise = Expr.of(Tensor.generate(standard.shape(), cell -> gaussian.sample()));
            List<Expr> drawn = Graphs.substitute(predictors, Map.of(standard, noise));
            for (int index = 0; index < means.size(); index++) {
                squares.set(
                        index,
                        squares.get(index)
                                .plus(drawn.get(index).minus(means.get(index)).square()));
            }
        }
        return squares.stream()
                .map(sum -> Coefficient.replaceNaN(sum.dividedBy(SD_DRAWS).sqrt()))
                .toList();
    }
}
