package parallax.distribution;

import static org.apache.commons.math3.special.Gamma.logGamma;

import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.commons.math3.distribution.FDistribution;
import org.apache.commons.math3.distribution.MultivariateNormalDistribution;
import org.apache.commons.math3.linear.LUDecomposition;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.RealMatrix;
import parallax.distribution.internal.support.LowerTriangle;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.tensor.Dim;

/** Enrols each distribution of vectors or matrices in the tests. */
final class VectorTable {
    static final Dim CELL = Dim.of("cell", 3);
    private static final Dim RANK = Dim.of("rank", 2);
    private static final double[] MEAN = {1, -2, 0.5};

    /** The mean, and then the lower triangle of a factor L, row by row. */
    private static final double[] NUMBERS = {1, -2, 0.5, 1.5, 0.8, 1, -0.6, 0.3, 0.7};

    private static final RealMatrix LOWER = matrix(1.5, 0, 0, 0.8, 1, 0, -0.6, 0.3, 0.7);
    private static final RealMatrix GRAM = LOWER.multiply(LOWER.transpose());

    private VectorTable() {}

    static List<DistributionCase> cases() {
        RealMatrix columns = LOWER.getSubMatrix(0, 2, 0, 1);
        RealMatrix lowRank = columns.multiply(columns.transpose()).add(matrix(0.7, 0, 0, 0, 1.4, 0, 0, 0, 2.1));
        return List.of(
                normal(
                        "MultivariateNormal.meanCholesky",
                        p -> MultivariateNormal.meanCholesky(mean(p), lower(p), CELL),
                        GRAM),
                normal(
                        "MultivariateNormal.meanCovariance",
                        p -> MultivariateNormal.meanCovariance(mean(p), gram(p), CELL),
                        GRAM),
                normal(
                        "MultivariateNormal.meanPrecision",
                        p -> MultivariateNormal.meanPrecision(mean(p), gram(p), CELL),
                        MatrixUtils.inverse(GRAM)),
                normal(
                        "LowRankNormal",
                        p -> LowRankNormal.meanFactorVariances(
                                mean(p),
                                lower(p).slice(CELL.twin(), 0, RANK),
                                Expr.index(CELL).plus(1).times(p[8]),
                                CELL,
                                RANK),
                        lowRank),
                studentT(
                        "MultivariateStudentT.dfLocationScale",
                        p -> MultivariateStudentT.dfLocationScale(p[0].times(4), mean(p), gram(p), CELL)),
                studentT(
                        "MultivariateStudentT.dfLocationCholesky",
                        p -> MultivariateStudentT.dfLocationCholesky(4, mean(p), lower(p), CELL)),
                DistributionCase.of(
                                "Autoregression.memoryShockSd",
                                p -> Autoregression.memoryShockSd(p[0], p[1], CELL),
                                x -> Math.log(normalDensity(x, new double[3], matrix(4, -2, 1, -2, 4, -2, 1, -2, 4))),
                                -0.5,
                                Math.sqrt(3))
                        .with(x -> x[0] + x[2], Table.normal(0, Math.sqrt(10))),
                DistributionCase.of(
                                "Autoregression.walk",
                                p -> Autoregression.walk(p[0], CELL),
                                x -> Math.log(normalDensity(x, new double[3], matrix(4, 4, 4, 4, 8, 8, 4, 8, 12))),
                                2)
                        .with(x -> x[2], Table.normal(0, Math.sqrt(12))),
                markovChain(),
                stateSpace(),
                mixture(),
                dirichlet(),
                multinomial(
                        "Multinomial.trialsProbabilities",
                        p -> Multinomial.trialsProbabilities(50, mean(p).dividedBy(mean(p).sum(CELL)), CELL)),
                multinomial("Multinomial.trialsLogits", p -> Multinomial.trialsLogits(50, mean(p).log(), CELL)),
                lkj(),
                wishart());
    }

    private static DistributionCase normal(String name, Function<Expr[], Distribution> family, RealMatrix covariance) {
        return DistributionCase.of(name, family, x -> Math.log(normalDensity(x, MEAN, covariance)), NUMBERS)
                .with(x -> x[2], Table.normal(MEAN[2], Math.sqrt(covariance.getEntry(2, 2))))
                .with(x -> distance(x, covariance), Table.gamma(1.5, 0.5));
    }

    private static DistributionCase studentT(String name, Function<Expr[], Distribution> family) {
        double constant = logGamma(3.5) - logGamma(2) - 1.5 * Math.log(4 * Math.PI) - logDeterminant(GRAM) / 2;
        return DistributionCase.of(name, family, x -> constant - 3.5 * Math.log1p(distance(x, GRAM) / 4), NUMBERS)
                .with(x -> x[0], Table.t(4).stretched(1, 1.5))
                .with(x -> distance(x, GRAM) / 3, ReferenceDistribution.of(new FDistribution(3, 4)));
    }

    /** Two states, which start as 0.4 to 0.6. The second state has probability 0.6 at step 0, 0.54 at step 1 and 0.51 at step 2. */
    private static DistributionCase markovChain() {
        double[][] transition = {{0.76, 0.24}, {0.26, 0.74}};
        return DistributionCase.of(
                        "MarkovChain",
                        p -> {
                            Expr toSecond = Expr.stack(RANK, p[1], p[2]);
                            return MarkovChain.probabilities(
                                    Expr.stack(RANK, p[0].complement(), p[0]),
                                    Expr.stack(RANK.twin(), toSecond.complement(), toSecond),
                                    RANK,
                                    CELL);
                        },
                        x -> Math.log((x[0] == 0 ? 0.4 : 0.6)
                                * transition[(int) x[0]][(int) x[1]]
                                * transition[(int) x[1]][(int) x[2]]),
                        0.6,
                        0.24,
                        0.74)
                .with(x -> x[2], Table.binomial(1, 0.51))
                .with(x -> x[0] * x[1], Table.binomial(1, 0.6 * 0.74));
    }

    /** Two steps. The second state is L / 2 times the first, plus a standard normal vector. */
    private static DistributionCase stateSpace() {
        RealMatrix identity = MatrixUtils.createRealIdentityMatrix(3);
        RealMatrix transition = LOWER.scalarMultiply(0.5);
        RealMatrix second =
                transition.multiply(GRAM).multiply(transition.transpose()).add(identity);
        return DistributionCase.of(
                        "GaussianStateSpace",
                        p -> GaussianStateSpace.of(
                                MultivariateNormal.meanCholesky(mean(p), lower(p), CELL),
                                lower(p).times(0.5),
                                MultivariateNormal.meanCovariance(0, LinearAlgebra.identity(CELL), CELL),
                                RANK),
                        x -> Math.log(normalDensity(Arrays.copyOf(x, 3), MEAN, GRAM)
                                * normalDensity(
                                        Arrays.copyOfRange(x, 3, 6),
                                        transition.operate(Arrays.copyOf(x, 3)),
                                        identity)),
                        NUMBERS)
                .with(x -> x[5], Table.normal(transition.operate(MEAN)[2], Math.sqrt(second.getEntry(2, 2))));
    }

    private static DistributionCase mixture() {
        Categorical weights = Table.weights(Expr.of(0.3));
        return DistributionCase.of(
                        "Mixture of vectors",
                        p -> Mixture.of(
                                weights,
                                MultivariateNormal.meanCholesky(
                                        mean(p).times(Expr.index(weights.category())), lower(p), CELL)),
                        x -> Math.log(0.3 * normalDensity(x, new double[3], GRAM) + 0.7 * normalDensity(x, MEAN, GRAM)),
                        NUMBERS)
                .with(x -> x[0] - x[1], Table.normal(0, Math.sqrt(1.49)).mixed(0.3, Table.normal(3, Math.sqrt(1.49))));
    }

    /** A Dirichlet vector breaks a stick at beta-distributed points. */
    private static DistributionCase dirichlet() {
        return DistributionCase.of(
                        "Dirichlet",
                        p -> Dirichlet.concentration(mean(p), CELL),
                        x -> Math.log(Table.beta(2, 1.6).density(x[0])
                                * Table.beta(1, 0.6).density(x[1] / (1 - x[0]))
                                / (1 - x[0])),
                        2,
                        1,
                        0.6)
                .with(x -> x[0], Table.beta(2, 1.6))
                .with(x -> x[1] / (1 - x[0]), Table.beta(1, 0.6));
    }

    private static DistributionCase multinomial(String name, Function<Expr[], Distribution> family) {
        return DistributionCase.of(
                        name,
                        family,
                        x -> Math.log(Table.binomial(50, 0.2).density(x[0])
                                * Table.binomial(50 - (int) x[0], 0.625).density(x[1])),
                        2,
                        5,
                        3)
                .with(x -> x[1], Table.binomial(50, 0.5))
                .with(x -> x[2], Table.binomial(50, 0.3))
                .at(0, 50, 0);
    }

    /** In the vine, each partial correlation is a stretched beta variable; the last term is the Jacobian for L_21. */
    private static DistributionCase lkj() {
        ReferenceDistribution first = Table.beta(2.5, 2.5).stretched(-1, 2);
        ReferenceDistribution partial = Table.beta(2, 2).stretched(-1, 2);
        return DistributionCase.of(
                        "LkjCholesky",
                        p -> LkjCholesky.concentration(p[0], CELL),
                        x -> {
                            double left = Math.sqrt(1 - x[6] * x[6]);
                            return Math.log(
                                    first.density(x[3]) * first.density(x[6]) * partial.density(x[7] / left) / left);
                        },
                        2)
                .with(x -> x[3], first)
                .with(x -> x[3] * x[6] + x[4] * x[7], first);
    }

    private static DistributionCase wishart() {
        double df = 4.5;
        double constant = df / 2 * (3 * Math.log(2) + logDeterminant(GRAM))
                + 1.5 * Math.log(Math.PI)
                + logGamma(df / 2)
                + logGamma((df - 1) / 2)
                + logGamma((df - 2) / 2);
        RealMatrix inverse = MatrixUtils.inverse(GRAM);
        return DistributionCase.of(
                        "Wishart",
                        p -> Wishart.dfScale(p[0].times(df), gram(p), CELL),
                        x -> (df - 4) / 2 * logDeterminant(matrix(x))
                                - inverse.multiply(matrix(x)).getTrace() / 2
                                - constant,
                        NUMBERS)
                .with(x -> x[8] / GRAM.getEntry(2, 2), Table.gamma(df / 2, 0.5))
                .with(x -> inverse.multiply(matrix(x)).getTrace(), Table.gamma(3 * df / 2, 0.5));
    }

    private static Expr mean(Expr[] p) {
        return Expr.stack(CELL, p[0], p[1], p[2]);
    }

    private static Expr lower(Expr[] p) {
        return new LowerTriangle(CELL, true)
                .unpack(Expr.stack(new LowerTriangle(CELL, true).packed().get(0), Arrays.copyOfRange(p, 3, 9)));
    }

    private static Expr gram(Expr[] p) {
        return LinearAlgebra.gram(lower(p), CELL, CELL.twin());
    }

    private static RealMatrix matrix(double... cells) {
        return MatrixUtils.createRealMatrix(IntStream.range(0, 3)
                .mapToObj(i -> Arrays.copyOfRange(cells, 3 * i, 3 * i + 3))
                .toArray(double[][]::new));
    }

    private static double normalDensity(double[] x, double[] mean, RealMatrix covariance) {
        return new MultivariateNormalDistribution(null, mean, covariance.getData()).density(x);
    }

    private static double distance(double[] x, RealMatrix covariance) {
        var deviation = MatrixUtils.createRealVector(x).subtract(MatrixUtils.createRealVector(MEAN));
        return new LUDecomposition(covariance).getSolver().solve(deviation).dotProduct(deviation);
    }

    private static double logDeterminant(RealMatrix matrix) {
        return Math.log(new LUDecomposition(matrix).getDeterminant());
    }
}
