package parallax.cca.kernel;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import parallax.numerics.internal.InlineExp;
import parallax.numerics.internal.Parallel;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.archive.ModelState;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;

/** A kernel with its parameters. Its arguments are matrices with a sample in each row. */
record KernelFunction(Kernel kernel, double gamma, int degree, double coef0) {
    /** Returns the gamma at which the kernel's argument is of order 1 for features with these variances. */
    static double computeDefaultGamma(Kernel kernel, double[] variances) {
        return 1
                / Arrays.stream(variances)
                        .map(variance -> kernel == Kernel.LAPLACIAN ? Math.sqrt(variance) : variance)
                        .sum();
    }

    static KernelFunction restore(ModelState state) {
        Kernel kernel = Arrays.stream(Kernel.values())
                .filter(candidate -> candidate.name().equals(state.text("kernel")))
                .findFirst()
                .orElseThrow(() -> ModelState.damaged("kernel"));
        return new KernelFunction(kernel, state.number("gamma"), state.count("degree"), state.number("coef0"));
    }

    ModelState.Builder save(ModelState.Builder state) {
        return state.text("kernel", kernel.name())
                .number("gamma", gamma)
                .number("degree", degree)
                .number("coef0", coef0);
    }

    boolean isPositiveSemidefinite() {
        return kernel != Kernel.SIGMOID && (kernel != Kernel.POLY || coef0 >= 0);
    }

    /** Returns k(x, y) for each row x of {@code left} and each row y of {@code right}. */
    DMatrixRMaj evaluate(DMatrixRMaj left, DMatrixRMaj right) {
        DMatrixRMaj values = kernel == Kernel.LAPLACIAN
                ? computeManhattanDistances(left, right)
                : Products.repeated(left, false, right, true);
        double[] leftSquares = computeSquaredNorms(left);
        double[] rightSquares = computeSquaredNorms(right);
        for (int i = 0, cell = 0; i < left.numRows; i++) {
            for (int j = 0; j < right.numRows; j++, cell++) {
                values.data[cell] = evaluate(values.data[cell], leftSquares[i], rightSquares[j]);
            }
        }
        return values;
    }

    /** Returns, for each column a of {@code coefficients}, the gradient of the sum of a_j k(x, landmark_j) at each of the {@code points}. */
    List<DMatrixRMaj> computeGradients(DMatrixRMaj points, DMatrixRMaj landmarks, DMatrixRMaj coefficients) {
        IntStream components = IntStream.range(0, coefficients.numCols);
        if (kernel == Kernel.LAPLACIAN) {
            DMatrixRMaj values = evaluate(points, landmarks);
            return components
                    .mapToObj(d -> computeLaplacianGradients(
                            points, landmarks, Matrices.scaledColumns(values, Matrices.column(coefficients, d))))
                    .toList();
        }
        // The gradient of every other kernel at x is a multiple of y plus a multiple of x.
        DMatrixRMaj landmarkFactors = Products.repeated(points, false, landmarks, true);
        DMatrixRMaj pointFactors = landmarkFactors.createLike();
        double[] pointSquares = computeSquaredNorms(points);
        double[] landmarkSquares = computeSquaredNorms(landmarks);
        for (int i = 0, cell = 0; i < points.numRows; i++) {
            for (int j = 0; j < landmarks.numRows; j++, cell++) {
                double product = landmarkFactors.data[cell];
                double derivative = differentiate(product, pointSquares[i], landmarkSquares[j]);
                landmarkFactors.data[cell] = derivative;
                pointFactors.data[cell] = switch (kernel) {
                    case RBF -> -derivative;
                    case COSINE -> derivative == 0 ? 0 : -derivative * product / pointSquares[i];
                    default -> 0;
                };
            }
        }
        return components
                .mapToObj(d -> {
                    double[] column = Matrices.column(coefficients, d);
                    DMatrixRMaj gradients =
                            Products.repeated(Matrices.scaledColumns(landmarkFactors, column), false, landmarks);
                    Vectors.addScaled(
                            1, Matrices.scaledRows(Matrices.times(pointFactors, column), points).data, gradients.data);
                    return gradients;
                })
                .toList();
    }

    /** Takes x'y, or the distance for the Laplacian kernel, and the squared norms of x and y. */
    private double evaluate(double argument, double leftSquare, double rightSquare) {
        return switch (kernel) {
            case LINEAR -> argument;
            case POLY -> raise(gamma * argument + coef0, degree);
            case RBF -> InlineExp.of(-gamma * Math.abs(leftSquare + rightSquare - 2 * argument));
            case LAPLACIAN -> InlineExp.of(-gamma * argument);
            case SIGMOID -> 1 - 2 / (1 + InlineExp.of(2 * (gamma * argument + coef0)));
            case COSINE -> argument == 0 ? 0 : argument / Math.sqrt(leftSquare * rightSquare);
        };
    }

    /** Returns the derivative of {@link #evaluate(double, double, double)} for its argument. */
    private double differentiate(double argument, double leftSquare, double rightSquare) {
        double value = evaluate(argument, leftSquare, rightSquare);
        return switch (kernel) {
            case LINEAR -> 1;
            case POLY -> gamma * degree * raise(gamma * argument + coef0, degree - 1);
            case RBF -> 2 * gamma * value;
            case LAPLACIAN -> -gamma * value;
            case SIGMOID -> gamma * (1 - value * value);
            case COSINE -> leftSquare * rightSquare == 0 ? 0 : 1 / Math.sqrt(leftSquare * rightSquare);
        };
    }

    /** Takes the {@code terms} a_j k(x_i, landmark_j). */
    private DMatrixRMaj computeLaplacianGradients(DMatrixRMaj points, DMatrixRMaj landmarks, DMatrixRMaj terms) {
        int width = points.numCols;
        DMatrixRMaj gradients = points.createLike();
        Parallel.forEach(points.numRows, i -> {
            for (int j = 0; j < landmarks.numRows; j++) {
                double factor = -gamma * terms.get(i, j);
                for (int f = 0; f < width; f++) {
                    gradients.data[i * width + f] +=
                            factor * Math.signum(points.data[i * width + f] - landmarks.data[j * width + f]);
                }
            }
        });
        return gradients;
    }

    private static DMatrixRMaj computeManhattanDistances(DMatrixRMaj left, DMatrixRMaj right) {
        int width = left.numCols;
        DMatrixRMaj distances = new DMatrixRMaj(left.numRows, right.numRows);
        Parallel.forEach(left.numRows, i -> {
            for (int j = 0; j < right.numRows; j++) {
                double sum = 0;
                for (int f = 0; f < width; f++) {
                    sum += Math.abs(left.data[i * width + f] - right.data[j * width + f]);
                }
                distances.unsafe_set(i, j, sum);
            }
        });
        return distances;
    }

    private static double[] computeSquaredNorms(DMatrixRMaj rows) {
        double[] squares = new double[rows.numRows];
        Arrays.setAll(
                squares, i -> Vectors.dot(rows.data, i * rows.numCols, rows.data, i * rows.numCols, rows.numCols));
        return squares;
    }

    /** Several times faster than {@link Math#pow} for a small exponent. */
    private static double raise(double base, int exponent) {
        double power = 1;
        for (int i = 0; i < exponent; i++) {
            power *= base;
        }
        return power;
    }
}
