package parallax.cca.classical.internal.solve;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.commons.rng.UniformRandomProvider;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.Progress;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.Svd;
import parallax.numerics.internal.optimization.Lbfgs;

/**
 * The Eckart-Young loss (Chapman, Wells and Lawry Aguila 2024), L(W) = -2 tr(W'AW) + tr(VV) with V = W'BW, evaluated on
 * the rows without forming a covariance. With D the diagonal blocks of S and M views, B = ((1 - c)D + cI)/M. For the
 * estimators A = (S - cD)/M; with A = (S - D)/M its minimum gives the directions of multiset CCA.
 */
public final class EckartYoung {
    private final Problem problem;
    private final double ridge;
    private final double removedDiagonal;

    /** The loss and its gradient for each view. */
    public record Evaluation(double loss, List<DMatrixRMaj> gradients) {}

    private EckartYoung(Problem problem, double ridge, double removedDiagonal) {
        this.problem = problem;
        this.ridge = ridge;
        this.removedDiagonal = removedDiagonal;
    }

    /** Returns the loss L<sub>c</sub>. */
    public static EckartYoung of(Problem problem, double c) {
        return new EckartYoung(problem, c, c);
    }

    /** Returns L<sub>c</sub> for views in coordinates where their blocks of B are the identity. */
    public static EckartYoung ofWhitened(Problem problem, double c) {
        return new EckartYoung(problem, 1, c);
    }

    /** Returns the loss whose minimum spans the solution of multiset CCA with ridge {@code c}. */
    static EckartYoung ofMultiset(Problem problem, double c) {
        return new EckartYoung(problem, c, 1);
    }

    /** Puts eigenvectors of the scale w'Bw = 1 on the loss's scale, V = diag(mu), where mu = eigenvalue + shift. */
    public static Solution fromMultiset(Solution multiset, double shift) {
        double[] mu = Arrays.stream(multiset.eigenvalues())
                .map(value -> Math.max(0, value + shift))
                .toArray();
        double[] scales = Arrays.stream(mu).map(Math::sqrt).toArray();
        List<DMatrixRMaj> weights =
                multiset.map((i, w) -> Matrices.scaledColumns(w, scales)).weights();
        return new Solution(weights, mu, -Vectors.dot(mu, mu), 0, true);
    }

    /** Returns the loss and its gradient. */
    public Evaluation at(List<DMatrixRMaj> weights) {
        int k = weights.get(0).numCols;
        double perView = 1.0 / problem.size();
        double perRow = perView / problem.degrees();
        List<DMatrixRMaj> scores = problem.scores(weights);
        DMatrixRMaj total = new DMatrixRMaj(problem.rows(), k);
        DMatrixRMaj v = new DMatrixRMaj(k, k);
        double ownSquares = 0;
        for (int i = 0; i < problem.size(); i++) {
            DMatrixRMaj own = Products.gram(scores.get(i));
            ownSquares += CommonOps_DDRM.trace(own);
            CommonOps_DDRM.addEquals(total, scores.get(i));
            CommonOps_DDRM.addEquals(v, (1 - ridge) * perRow, own);
            CommonOps_DDRM.addEquals(v, ridge * perView, Products.gram(weights.get(i)));
        }
        List<DMatrixRMaj> gradients = new ArrayList<>();
        for (int i = 0; i < problem.size(); i++) {
            DMatrixRMaj byRow = Products.times(scores.get(i), v);
            CommonOps_DDRM.add(4 * perRow * (1 - ridge), byRow, -4 * perRow, total, byRow);
            CommonOps_DDRM.addEquals(byRow, 4 * perRow * removedDiagonal, scores.get(i));
            DMatrixRMaj gradient = problem.design(i).transposeTimes(byRow);
            CommonOps_DDRM.addEquals(gradient, 4 * perView * ridge, Products.times(weights.get(i), v));
            gradients.add(gradient);
        }
        double reward = perRow * (Vectors.dot(total.data, total.data) - removedDiagonal * ownSquares);
        return new Evaluation(-2 * reward + Vectors.dot(v.data, v.data), gradients);
    }

    /** Minimises by L-BFGS from small random weights, on variables scaled by the root of B's diagonal. */
    public Solution minimize(int k, int maxIterations, double tolerance, UniformRandomProvider random) {
        Solution span = findSpan(k, maxIterations, tolerance, random, Progress.NONE);
        return ritz(span.weights()).after(span.iterations(), span.converged());
    }

    /** Does what {@link #minimize} does, but leaves the components in no order. */
    public Solution findSpan(
            int k, int maxIterations, double tolerance, UniformRandomProvider random, Progress progress) {
        double[] scales = variableScales(k);
        double[] start = new double[scales.length];
        Arrays.setAll(start, i -> (random.nextDouble() - 0.5) / Math.sqrt(start.length));
        AtomicLong evaluationCount = new AtomicLong();
        Lbfgs.Objective objective = (x, gradient) -> {
            progress.report(Math.min(evaluationCount.incrementAndGet(), maxIterations), maxIterations);
            Evaluation evaluation = at(split(Vectors.product(x, scales), k));
            int at = 0;
            for (DMatrixRMaj part : evaluation.gradients) {
                for (double value : part.data) {
                    gradient[at] = value * scales[at];
                    at++;
                }
            }
            return evaluation.loss;
        };
        Lbfgs.Result result = Lbfgs.minimize(objective, start, maxIterations, tolerance);
        return Solution.of(split(Vectors.product(result.point(), scales), k))
                .after(result.iterations(), result.converged());
    }

    /** Returns the exact minimum within the span of each view's weights, which orders the components. */
    public Solution ritz(List<DMatrixRMaj> weights) {
        List<DMatrixRMaj> bases = computeBases(weights);
        Covariance within = problem.map(i -> Design.of(problem.design(i).times(bases.get(i))))
                .covariance();
        ClosedForm form = new ClosedForm(within, Vectors.filled(problem.size(), ridge), weights.get(0).numCols);
        Solution solution = removedDiagonal == ridge ? form.eckartYoung() : form.multiset();
        return solution.map((i, w) -> Products.times(bases.get(i), w));
    }

    /** Returns the problem whose loss is this one within the span of each view's weights. */
    public Problem restrictTo(List<DMatrixRMaj> weights) {
        List<DMatrixRMaj> bases = computeBases(weights);
        return problem.map(i -> Design.of(Products.times(problem.design(i), bases.get(i))));
    }

    /** A ridge needs orthonormal bases; without one, any basis serves and orthonormalising would bring in units. */
    private List<DMatrixRMaj> computeBases(List<DMatrixRMaj> weights) {
        return weights.stream().map(w -> ridge == 0 ? w : Svd.of(w).u()).toList();
    }

    private double[] variableScales(int k) {
        return IntStream.range(0, problem.size())
                .mapToObj(i -> Arrays.stream(problem.design(i).squaredNorms()))
                .flatMapToDouble(squares -> squares)
                .map(square -> square > 0 ? 1 / Math.sqrt((1 - ridge) * square / problem.degrees() + ridge) : 0)
                .flatMap(scale -> Arrays.stream(Vectors.filled(k, scale)))
                .toArray();
    }

    private List<DMatrixRMaj> split(double[] stacked, int k) {
        return problem.split(DMatrixRMaj.wrap(stacked.length / k, k, stacked));
    }
}
