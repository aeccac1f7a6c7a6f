package parallax.cca.robust.internal;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.distribution.ZigguratSampler;
import org.ejml.data.DMatrixRMaj;
import parallax.Progress;
import parallax.cca.classical.internal.solve.ClosedForm;
import parallax.cca.classical.internal.solve.Multiset;
import parallax.cca.classical.internal.solve.Problem;
import parallax.cca.classical.internal.solve.Solution;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.optimization.Lbfgs;
import parallax.numerics.internal.statistics.Selection;

/**
 * Maximises the mean correlation of {@link SmoothedRanks} by L-BFGS. A step moves all weights of all views for two passes over the
 * rows, where a {@link GridSearch} ranks the rows several times for each weight. CCA of {@link WinsorizedFeatures} gives the start
 * and the preconditioner. Directions are on the views' own columns.
 */
public final class SmoothedSearch {
    private static final double RIDGE = 0.05;

    /** The bins of each stage, over the root of the row count. Fine bins approach the exact index, and its local maxima. */
    private static final int[] RESOLUTIONS = {2, 8};

    /** The change of a score, in its own spreads, for a unit step of the variables, which is the first step of L-BFGS. */
    private static final double VARIABLE_SCALE = 0.02;

    /** Directions, their scores and their exact index. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Iterate(double[][] weights, double[][] scores, double index) {}

    private final Problem problem;
    private final int maxSteps;
    private final double tolerance;
    private final Progress progress;
    private final List<WinsorizedFeatures> features;
    private final ClosedForm winsorizedCca;

    /** The index of each view's first variable, and then the number of variables. */
    private final int[] offsets;

    private long evaluationCount;

    /** Prepares searches with at most {@code maxSteps} steps in each stage. Progress is relative to the steps of one search. */
    public SmoothedSearch(Problem problem, int maxSteps, double tolerance, Progress progress) {
        this.problem = problem;
        this.progress = progress;
        this.maxSteps = maxSteps;
        this.tolerance = tolerance;
        features = IntStream.range(0, problem.size())
                .mapToObj(view -> new WinsorizedFeatures(problem, view))
                .toList();
        winsorizedCca = new ClosedForm(
                WinsorizedFeatures.computeCorrelations(problem, features), Vectors.filled(problem.size(), RIDGE), 1);
        offsets = new int[problem.size() + 1];
        for (int view = 0; view < problem.size(); view++) {
            offsets[view + 1] = offsets[view] + winsorizedCca.whitener(view).rank();
        }
    }

    /** Returns the directions of CCA on the winsorised features. */
    public double[][] computeStart() {
        return winsorizedCca
                .multiset()
                .map((view, w) -> new DMatrixRMaj(applyFactors(view, w.data)))
                .first();
    }

    /** Returns random directions, in which each feature has the same spread. */
    public double[][] drawStart(UniformRandomProvider random) {
        ZigguratSampler.NormalizedGaussian normal = ZigguratSampler.NormalizedGaussian.of(random);
        return features.stream()
                .map(view -> Arrays.stream(view.getFactors())
                        .map(factor -> factor * normal.sample())
                        .toArray())
                .toArray(double[][]::new);
    }

    /** Returns the best unit directions found from {@code start}, with their exact Spearman index. */
    public Solution maximizeIndex(double[][] start) {
        Iterate best = evaluateExactly(start);
        int stepCount = 0;
        boolean converged = true;
        for (int resolution : RESOLUTIONS) {
            Loss loss = new Loss(best, (int) (resolution * Math.sqrt(problem.rows())));
            Lbfgs.Result result = Lbfgs.minimize(loss, new double[offsets[problem.size()]], maxSteps, tolerance);
            Iterate end = evaluateExactly(loss.computeWeights(result.point()));
            best = end.index > best.index ? end : best;
            stepCount += result.iterations();
            converged = result.converged();
        }
        return Solution.ofOne(best.weights)
                .map((view, w) -> new DMatrixRMaj(Vectors.normalize(w.data.clone())))
                .withObjective(best.index)
                .after(stepCount, converged);
    }

    private Iterate evaluateExactly(double[][] weights) {
        double[][] scores = problem.scores(weights);
        return new Iterate(weights, scores, RobustIndex.spearman().mean(scores));
    }

    private double[] applyFactors(int view, double[] values) {
        return Vectors.product(values, features.get(view).getFactors());
    }

    /** Minus the smoothed index, as a function of whitened offsets from an origin. */
    private final class Loss implements Lbfgs.Objective {
        private final int binCount;

        /** Scaled so that each score has unit spread. */
        private final double[][] origin = new double[problem.size()][];

        /** Each score's median at the origin, less the score of the features' medians, which follows it as the weights move. */
        private final double[] shifts = new double[problem.size()];

        Loss(Iterate start, int binCount) {
            this.binCount = binCount;
            for (int view = 0; view < origin.length; view++) {
                double median = Selection.median(start.scores[view]);
                double spread = Selection.spread(start.scores[view], median);
                double factor = spread > 0 ? 1 / spread : 1;
                origin[view] = Vectors.scale(factor, start.weights[view].clone());
                shifts[view] = factor * median
                        - Vectors.dot(origin[view], features.get(view).getMedians());
            }
        }

        double[][] computeWeights(double[] variables) {
            double[][] weights = new double[origin.length][];
            for (int view = 0; view < origin.length; view++) {
                DMatrixRMaj own = new DMatrixRMaj(Arrays.copyOfRange(variables, offsets[view], offsets[view + 1]));
                weights[view] = origin[view].clone();
                Vectors.addScaled(
                        VARIABLE_SCALE,
                        applyFactors(view, winsorizedCca.whitener(view).weights(own).data),
                        weights[view]);
            }
            return weights;
        }

        @Override
        public double evaluate(double[] variables, double[] gradient) {
            long maxCount = (long) RESOLUTIONS.length * maxSteps;
            progress.report(Math.min(++evaluationCount, maxCount), maxCount);
            double[][] weights = computeWeights(variables);
            SmoothedRanks[] ranks = new SmoothedRanks[weights.length];
            double[][] units = new double[weights.length][];
            for (int view = 0; view < weights.length; view++) {
                double centre = shifts[view]
                        + Vectors.dot(weights[view], features.get(view).getMedians());
                ranks[view] = new SmoothedRanks(problem.design(view).times(weights[view]), centre, binCount);
                units[view] = Vectors.normalize(ranks[view].getRanks().clone());
            }
            double pairCount = weights.length * (weights.length - 1) / 2.0;
            for (int view = 0; view < weights.length; view++) {
                double[] byRank = Multiset.sumOfOthers(units, view);
                Vectors.addScaled(-Vectors.dot(byRank, units[view]), units[view], byRank);
                double length = Vectors.norm(ranks[view].getRanks());
                Vectors.scale(length > 0 ? -1 / (pairCount * length) : 0, byRank);
                double[] own = backpropagate(view, ranks[view].backpropagate(byRank));
                System.arraycopy(own, 0, gradient, offsets[view], own.length);
            }
            return -Multiset.summedProduct(units) / pairCount;
        }

        /** Returns the gradient in a view's variables, given that in its centred score. */
        private double[] backpropagate(int view, double[] byScore) {
            double[] byWeight = problem.design(view).transposeTimes(byScore);
            Vectors.addScaled(-Vectors.sum(byScore), features.get(view).getMedians(), byWeight);
            return Vectors.scale(
                    VARIABLE_SCALE,
                    winsorizedCca.whitener(view).whiten(new DMatrixRMaj(applyFactors(view, byWeight))).data);
        }
    }
}
