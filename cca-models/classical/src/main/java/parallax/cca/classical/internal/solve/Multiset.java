package parallax.cca.classical.internal.solve;

import java.util.Arrays;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.SymmetricEigen;

/** Multiset CCA by whichever route costs least: as an estimator, and as the start of the iterative ones. */
public final class Multiset {
    private static final double START_RIDGE = 0.5;
    private static final double ROUGH = 1e-5;
    private static final int ROUGH_ITERATIONS = 200;

    private Multiset() {}

    /** Returns the solution to full precision. */
    public static Solution solve(Problem problem, double[] ridges, int k) {
        boolean unwhitened = Arrays.stream(ridges).allMatch(ridge -> ridge == 1);
        if (!unwhitened) {
            return ClosedForm.solve(problem, ridges, k, ClosedForm::multiset);
        }
        if (!problem.suitsClosedForm()) {
            return byLanczos(problem, k);
        }
        Reduction reduction = problem.reduced();
        return reduction.lift(new ClosedForm(reduction.problem().crossCovariance(), ridges, k).multiset());
    }

    /** Returns the scores of largest covariance: with each other, or with an outcome if there is one. */
    public static double[][] plsScores(Problem problem) {
        if (problem.isOutcome(problem.size() - 1)) {
            return computeOutcomeScores(problem);
        }
        return firstScores(problem, smaller -> solve(smaller, Vectors.filled(problem.size(), 1), 1));
    }

    /** Returns the first scores of {@link #ridgeStart}. */
    public static double[][] ridgeScores(Problem problem) {
        return firstScores(problem, smaller -> ridgeStart(smaller, 1));
    }

    /** The eigenproblem is only as large as the coded outcome is wide, so no view is decomposed. */
    private static double[][] computeOutcomeScores(Problem problem) {
        int last = problem.size() - 1;
        DMatrixRMaj outcome = problem.design(last).toMatrix();
        DMatrixRMaj covariances = CommonOps_DDRM.concatRowsMulti(IntStream.range(0, last)
                .mapToObj(view -> problem.design(view).transposeTimes(outcome))
                .toArray(DMatrixRMaj[]::new));
        double[] target = Matrices.times(
                outcome, SymmetricEigen.top(Products.gram(covariances), 1).vectors().data);
        double[][] weights = new double[problem.size()][];
        Arrays.setAll(weights, view -> Vectors.normalize(problem.design(view).transposeTimes(target)));
        return problem.scores(weights);
    }

    /** Scores are the same in any coordinates, so wide views need no weights on their features. */
    private static double[][] firstScores(Problem problem, Function<Problem, Solution> solver) {
        Problem smaller = problem.suitsClosedForm() ? problem.reduced().problem() : problem;
        return smaller.scores(solver.apply(smaller).first());
    }

    /** Returns the solution with ridge 0.5, only roughly if the problem is large. */
    public static Solution ridgeStart(Problem problem, int k) {
        return problem.suitsClosedForm()
                ? solve(problem, Vectors.filled(problem.size(), START_RIDGE), k)
                : EckartYoung.ofMultiset(problem, START_RIDGE)
                        .minimize(k, ROUGH_ITERATIONS, ROUGH, RandomStreams.of(0));
    }

    /** With every ridge at 1 the problem is a plain symmetric one, whose product is two passes over the rows. */
    static Solution byLanczos(Problem problem, int k) {
        int size = Arrays.stream(problem.widths()).sum();
        UnaryOperator<double[]> crossCovariance = stacked -> {
            double[][] scores = problem.scores(Solution.of(problem.split(DMatrixRMaj.wrap(size, 1, stacked)))
                    .first());
            double[] product = new double[size];
            for (int i = 0, at = 0;
                    i < problem.size();
                    at += problem.design(i++).columns()) {
                double[] part = problem.design(i).transposeTimes(sumOfOthers(scores, i));
                Vectors.addScaled(1 / problem.degrees(), part, 0, product, at, part.length);
            }
            return product;
        };
        SymmetricEigen eigen = SymmetricEigen.top(crossCovariance, size, k);
        Vectors.scale(Math.sqrt(problem.size()), eigen.vectors().data);
        return new Solution(problem.split(eigen.vectors()), eigen.values(), Double.NaN, 0, true);
    }

    /** Returns the sum over pairs of views of the inner product of their scores. */
    public static double summedProduct(double[][] scores) {
        double sum = 0;
        for (int i = 0; i < scores.length; i++) {
            for (int j = 0; j < i; j++) {
                sum += Vectors.dot(scores[i], scores[j]);
            }
        }
        return sum;
    }

    /** Returns the sum over pairs of views of the correlation of their centred scores. */
    public static double summedCorrelation(double[][] scores) {
        return summedProduct(Arrays.stream(scores)
                .map(double[]::clone)
                .map(Vectors::normalize)
                .toArray(double[][]::new));
    }

    /** Returns the sum of all scores but one view's. */
    public static double[] sumOfOthers(double[][] scores, int view) {
        double[] sum = new double[scores[0].length];
        for (int j = 0; j < scores.length; j++) {
            if (j != view) {
                Vectors.addScaled(1, scores[j], sum);
            }
        }
        return sum;
    }
}
