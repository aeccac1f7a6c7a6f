package parallax.cca.ppca;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.ejml.data.DMatrixRMaj;
import parallax.BadInputException;
import parallax.cca.AbstractEstimator;
import parallax.cca.FitContext;
import parallax.cca.Method;
import parallax.cca.Option;
import parallax.cca.Option.Range;
import parallax.cca.Options;
import parallax.cca.classical.internal.solve.Design;
import parallax.cca.classical.internal.solve.Problem;
import parallax.cca.classical.internal.solve.RowSpace;
import parallax.cca.classical.internal.solve.Signs;
import parallax.numerics.Moments;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.linalg.SymmetricEigen;

/**
 * Probabilistic PCA (Tipping and Bishop 1999): the maximum-likelihood fit of x ~ N(mean, WW' + sigma<sup>2</sup>I) to
 * one view, in closed form. The noise variance is the mean of all p - q smaller eigenvalues of the covariance with
 * divisor n, also when features outnumber samples. Confounds take their rank off n.
 */
public final class ProbabilisticPca extends AbstractEstimator<ProbabilisticPca, PpcaFit> {
    private static final double NOISE_FLOOR = 1e-12;
    private static final Option<Double> MIN_SIGMA2 = Option.number(
                    "minSigma2",
                    NOISE_FLOOR,
                    Range.above(0).to(1e100),
                    "The least noise variance, which keeps the density of noise-free data finite.")
            .automatic("1e-12, times the features' mean variance if that is under 1");
    private static final Method METHOD = Method.named(
                    "ppca", "Probabilistic PCA of one view, with a likelihood and a noise variance.")
            .forViews(1)
            .with(Options.LATENT_DIMENSIONS.withCandidates(
                    shape -> List.of(1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 30, 50)))
            .with(MIN_SIGMA2)
            .takingMoments();

    private ProbabilisticPca(Options options) {
        super(METHOD, options, ProbabilisticPca::new);
    }

    /** Returns the estimator with every option at its default. */
    public static ProbabilisticPca defaults() {
        return new ProbabilisticPca(METHOD.defaults());
    }

    /** Sets the least noise variance. */
    public ProbabilisticPca minSigma2(double value) {
        return with(MIN_SIGMA2, value);
    }

    @Override
    protected PpcaFit train(FitContext context) {
        Problem problem = Problem.of(context);
        Design design = problem.design(0);
        SymmetricEigen top = leadingPairs(problem, components(design.columns()));
        double rowCount = problem.count() - context.confoundRank();
        Vectors.scale(1 / rowCount, top.values());
        double[] variances = Vectors.scale(1 / rowCount, design.squaredNorms().clone());
        double[] mean = context.scaling(0).means();
        double[] scales = context.scaling(0).scales();
        Arrays.setAll(mean, j -> mean[j] / scales[j]);
        PpcaDistribution distribution = distribution(top, variances, mean);
        if (distribution.sigma2() == floor(variances)) {
            context.warn("The noise variance is held at " + MIN_SIGMA2
                    + ", so the likelihood depends on it. If the data have noise, ask for fewer components or lower "
                    + MIN_SIGMA2 + ".");
        }
        return new PpcaFit(context.finish(true), distribution, top.values());
    }

    /** Fits rows that are known by their moments, such as weighted or merged ones, in the data's units. */
    public PpcaDistribution estimate(Moments moments) {
        if (options().get(Options.STANDARDIZE)
                || !options().get(Options.CENTER)
                || Stream.of(Options.STANDARDIZE_VIEWS, Options.LOG_VIEWS, Options.CLR_VIEWS)
                        .anyMatch(options()::isSet)) {
            throw new BadInputException("A fit to moments is centred and in the data's units. Leave " + Options.CENTER
                    + ", " + Options.STANDARDIZE + " and the options that name views at their defaults.");
        }
        if (moments.count() == 0) {
            throw new BadInputException("There are no rows with weight to fit.");
        }
        DMatrixRMaj covariance = moments.scatter();
        Vectors.scale(1 / moments.count(), covariance.data);
        return distribution(
                SymmetricEigen.top(covariance, components(covariance.numRows)),
                Matrices.diagonal(covariance),
                moments.mean());
    }

    private int components(int features) {
        int q = options().get(Options.LATENT_DIMENSIONS);
        if (q >= features) {
            throw new BadInputException(Options.LATENT_DIMENSIONS + " is " + q + ", but must be under the " + features
                    + " features, to leave room for noise.");
        }
        return q;
    }

    /** Returns the leading eigenpairs of X'X: through the smaller Gram matrix, or by passes if both are large. */
    private static SymmetricEigen leadingPairs(Problem problem, int q) {
        if (!problem.suitsClosedForm()) {
            return problem.design(0).topOfGram(q);
        }
        RowSpace space = RowSpace.of(problem.design(0), false);
        SymmetricEigen top = SymmetricEigen.top(Products.gram(space.coordinates()), q);
        return new SymmetricEigen(top.values(), space.lift(top.vectors()));
    }

    private PpcaDistribution distribution(SymmetricEigen top, double[] variances, double[] mean) {
        double rest = (Vectors.sum(variances) - Vectors.sum(top.values())) / (variances.length - top.values().length);
        double sigma2 = Math.max(floor(variances), rest);
        double[] lengths = Signs.largestPositive(top.vectors());
        Arrays.setAll(lengths, d -> lengths[d] * Math.sqrt(Math.max(0, top.values()[d] - sigma2)));
        double[] varies = Arrays.stream(variances).map(Math::signum).toArray();
        return PpcaDistribution.of(Matrices.scaled(varies, top.vectors(), lengths), mean, sigma2);
    }

    /** A fixed floor would drown data that are measured in small units. */
    private double floor(double[] variances) {
        double mean = Vectors.sum(variances) / variances.length;
        return options().find(MIN_SIGMA2).orElse(mean > 0 && mean < 1 ? NOISE_FLOOR * mean : NOISE_FLOOR);
    }
}
