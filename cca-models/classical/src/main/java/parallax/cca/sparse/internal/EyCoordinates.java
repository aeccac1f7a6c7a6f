package parallax.cca.sparse.internal;

import java.util.Arrays;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import parallax.cca.classical.internal.solve.Problem;
import parallax.cca.classical.internal.solve.Signs;
import parallax.cca.classical.internal.solve.Solution;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;

/**
 * The unregularised Eckart-Young loss, kept up to date while single weights move. Steps apply to the feature that was
 * last {@linkplain #selectFeature focused} on.
 */
public final class EyCoordinates {
    private final Problem problem;
    private final int k;
    private final double perRow;
    private final List<DMatrixRMaj> weights;
    /** The scores by view and component, and their sum over views. */
    private final double[][][] scores;

    private final double[][] total;
    private final double[][] v;

    private int view;
    private int feature;
    private double[] column = new double[0];
    /** For the selected feature: its diagonal entry of B, and its rows of BW and AW. */
    private double diagonal;

    private final double[] bw;
    private final double[] aw;

    /** Starts from a solution, with scores of unit variance, clipped at zero if {@code positive}. */
    public static EyCoordinates start(Problem problem, Solution initial, boolean positive) {
        int k = initial.components();
        double[] signs = Signs.largestPositive(initial.weights().get(0));
        return new EyCoordinates(
                problem,
                initial.map((i, w) -> {
                            double[] scales = Matrices.diagonal(
                                    Products.gram(problem.design(i).times(w)));
                            Arrays.setAll(
                                    scales,
                                    d -> scales[d] > 0 ? signs[d] * Math.sqrt(problem.degrees() / scales[d]) : 0);
                            DMatrixRMaj scaled = Matrices.scaledColumns(w, scales);
                            double[] norms = problem.design(i).squaredNorms();
                            Arrays.setAll(
                                    scaled.data,
                                    at -> norms[at / k] == 0 || (positive && scaled.data[at] < 0)
                                            ? 0
                                            : scaled.data[at]);
                            return scaled;
                        })
                        .weights());
    }

    EyCoordinates(Problem problem, List<DMatrixRMaj> start) {
        this.problem = problem;
        weights = start.stream().map(DMatrixRMaj::copy).toList();
        k = start.get(0).numCols;
        perRow = 1 / (problem.size() * problem.degrees());
        scores = new double[problem.size()][k][];
        total = new double[k][problem.rows()];
        v = new double[k][k];
        bw = new double[k];
        aw = new double[k];
        for (int i = 0; i < scores.length; i++) {
            for (int d = 0; d < k; d++) {
                scores[i][d] = problem.design(i).times(Matrices.column(start.get(i), d));
                Vectors.addScaled(1, scores[i][d], total[d]);
                for (int e = 0; e <= d; e++) {
                    v[d][e] += perRow * Vectors.dot(scores[i][d], scores[i][e]);
                    v[e][d] = v[d][e];
                }
            }
        }
    }

    public List<DMatrixRMaj> weights() {
        return weights;
    }

    /** Returns V = W'BW. */
    public DMatrixRMaj overlap() {
        return new DMatrixRMaj(v);
    }

    public double loss() {
        double loss = 0;
        for (int d = 0; d < k; d++) {
            loss += Vectors.dot(v[d], v[d]) - 2 * perRow * Vectors.dot(total[d], total[d]);
        }
        return loss;
    }

    /** Returns the squared norm of each row of a view's gradient, up to a common factor. */
    double[] gradientSizes(int i) {
        double[] sizes = new double[problem.design(i).columns()];
        for (int d = 0; d < k; d++) {
            double[] byRow = Vectors.scale(-1, total[d].clone());
            for (int e = 0; e < k; e++) {
                Vectors.addScaled(v[e][d], scores[i][e], byRow);
            }
            double[] gradient = problem.design(i).transposeTimes(byRow);
            Vectors.addScaled(1, Vectors.product(gradient, gradient), sizes);
        }
        return sizes;
    }

    /** Turns to a feature, which must not be constant. */
    public void selectFeature(int i, int j) {
        view = i;
        feature = j;
        column = problem.design(i).column(j);
        diagonal = perRow * problem.design(i).squaredNorms()[j];
        for (int d = 0; d < k; d++) {
            bw[d] = perRow * Vectors.dot(column, scores[i][d]);
            aw[d] = perRow * Vectors.dot(column, total[d]);
        }
    }

    /** Sets each weight of the feature in turn to the exact minimum of the loss plus l1 |w| + l2 w^2/2. */
    public void minimizeEach(double l1, double l2, boolean positive) {
        // Measured in units of the feature's spread, the coefficients neither overflow nor vanish.
        double unit = Math.sqrt(diagonal);
        for (int d = 0; d < k; d++) {
            double u = bw[d] / unit;
            double c1 = gradient(d) / unit;
            double c2 = 2 * (v[d][d] - 1 + Vectors.dot(bw, bw) / diagonal + u * u);
            double c3 = 4 * u;
            double x = weight(d) * unit; // The polynomial is in the step; move its origin to a weight of zero.
            Quartic fromZero = new Quartic(
                    c1 - x * (2 * c2 - x * (3 * c3 - 4 * x)),
                    c2 - x * (3 * c3 - 6 * x) + l2 / (2 * diagonal),
                    c3 - 4 * x,
                    1);
            set(d, fromZero.penalisedMinimum(l1 / unit, positive) / unit);
        }
    }

    /** Takes a proximal step on all weights of the feature, for the penalty l1 |row| + l2 |row|^2/2. */
    public void shrinkRow(double l1, double l2) {
        double[] gradient = new double[k];
        Arrays.setAll(gradient, this::gradient);
        double[] row = Matrices.rows(weights.get(view), feature, 1).data;
        for (double curvature = 4 * diagonal; ; curvature *= 2) {
            double[] next = Vectors.difference(Vectors.scale(curvature, row.clone()), gradient);
            double length = Vectors.norm(next);
            Vectors.scale(length > l1 ? (1 - l1 / length) / (curvature + l2) : 0, next);
            double[] step = Vectors.difference(next, row);
            if (!(computeHigherOrderChange(step) > curvature * Vectors.dot(step, step) / 2)) {
                for (int d = 0; d < k; d++) {
                    set(d, next[d]);
                }
                return;
            }
        }
    }

    /** Returns the loss's change under a step of the row, less its first-order part. */
    private double computeHigherOrderChange(double[] step) {
        double change = -2 * diagonal * Vectors.dot(step, step);
        for (int d = 0; d < k; d++) {
            for (int e = 0; e < k; e++) {
                double second = diagonal * step[d] * step[e];
                double shift = bw[d] * step[e] + step[d] * bw[e] + second;
                change += 2 * v[d][e] * second + shift * shift;
            }
        }
        return change;
    }

    private double weight(int d) {
        return weights.get(view).unsafe_get(feature, d);
    }

    private double gradient(int d) {
        return 4 * (Vectors.dot(bw, v[d]) - aw[d]);
    }

    private void set(int d, double weight) {
        double step = weight - weight(d);
        if (step == 0) {
            return;
        }
        weights.get(view).unsafe_set(feature, d, weight);
        for (int e = 0; e < k; e++) {
            v[d][e] += step * bw[e];
            v[e][d] += step * bw[e];
        }
        v[d][d] += diagonal * step * step;
        bw[d] += diagonal * step;
        aw[d] += diagonal * step;
        Vectors.addScaled(step, column, scores[view][d]);
        Vectors.addScaled(step, column, total[d]);
    }
}
