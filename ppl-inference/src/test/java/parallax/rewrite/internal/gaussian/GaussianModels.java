package parallax.rewrite.internal.gaussian;

import static parallax.rewrite.Fixtures.noise;

import java.util.List;
import java.util.Random;
import java.util.function.Function;
import parallax.distribution.Autoregression;
import parallax.distribution.Flat;
import parallax.distribution.GaussianStateSpace;
import parallax.distribution.LkjCholesky;
import parallax.distribution.LogNormal;
import parallax.distribution.MultivariateNormal;
import parallax.distribution.Normal;
import parallax.distribution.Uniform;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.graph.States;
import parallax.model.ModelBuilder;
import parallax.tensor.Dim;

/** Linear predictors in Gaussian latents, each written in another way, for any likelihood to use. */
enum GaussianModels {
    CUMULATIVE_SUM(m ->
            m.sample("x", Normal.meanSd(0, sampleScale(m, "s")), Dims.TIME).cumulativeSum(Dims.TIME)),
    AUTOREGRESSION(m -> m.sample(
                    "x",
                    Autoregression.memoryShockSd(
                            m.sample("phi", Uniform.between(-1, 1)), sampleScale(m, "s"), Dims.TIME),
                    Dims.TIME)
            .plus(m.sample("mu", Normal.meanSd(1, 3)))),
    STATE_IN_SCAN(m -> {
        Expr phi = m.sample("phi", Uniform.between(-1, 1));
        Expr sd = sampleScale(m, "s");
        return States.scan(
                        Dims.TIME,
                        Expr.of(2),
                        last -> m.sample("x", Normal.meanSd(last.times(phi).plus(0.1), sd)))
                .after();
    }),
    /** Its level has no noise of its own, so the states have no joint density. */
    SMOOTH_TREND(m -> {
        Expr damping = m.sample("damping", Uniform.between(0, 1));
        Expr shocks = m.sample("x", Normal.standard(), Dims.TIME).times(sampleScale(m, "s"));
        return States.scan(
                        Dims.TIME,
                        List.of(m.sample("start", Normal.meanSd(0, 2)), Expr.of(0.2)),
                        state -> List.of(
                                state.get(0).plus(state.get(1)),
                                state.get(1)
                                        .times(damping)
                                        .minus(state.get(0).times(0.1))
                                        .plus(shocks)))
                .get(0)
                .after();
    }),
    /** Most of its states are copies of earlier ones. */
    SEASON(m -> {
        Expr sd = sampleScale(m, "s");
        return States.scan(
                        Dims.TIME,
                        List.of(m.sample("start", Normal.standard()), Expr.of(1), Expr.of(0)),
                        lags -> List.of(
                                m.sample("x", Normal.meanSd(0, sd))
                                        .minus(lags.get(0))
                                        .minus(lags.get(1))
                                        .minus(lags.get(2)),
                                lags.get(0),
                                lags.get(1)))
                .get(0)
                .after();
    }),
    STATE_SPACE(m -> {
        Expr transition = Expr.of(new double[] {0.9, 0.2, -0.1, 0.7}, Dims.TERM, Dims.TERM.twin());
        MultivariateNormal initial = MultivariateNormal.meanCovariance(1, LinearAlgebra.identity(Dims.TERM), Dims.TERM);
        MultivariateNormal innovation = MultivariateNormal.meanCholesky(0, sampleCholesky(m), Dims.TERM);
        return m.sample("x", GaussianStateSpace.of(initial, transition, innovation, Dims.TIME), Dims.TIME, Dims.TERM)
                .sum(Dims.TERM);
    }),
    NESTED_AND_CROSSED(m -> {
        Dim region = Dim.of("region", 2);
        Expr regions =
                m.sample("regions", Normal.meanSd(m.sample("mu", Normal.meanSd(0, 5)), sampleScale(m, "r")), region);
        Expr mean = regions.take(region, drawIndices(1, Dims.GROUP, region));
        Expr nested = m.sample("x", Normal.meanSd(mean, sampleScale(m, "s")), Dims.GROUP);
        Expr crossed = m.sample("crossed", Normal.meanPrecision(0, sampleScale(m, "c")), Dims.GROUP);
        return nested.take(Dims.GROUP, drawIndices(2, Dims.TIME, Dims.GROUP))
                .minus(crossed.take(Dims.GROUP, drawIndices(3, Dims.TIME, Dims.GROUP)));
    }),
    CORRELATED_SLOPES(m -> {
        Expr mean = m.sample("mu", Normal.meanSd(0, 2), Dims.TERM);
        return m.sample("x", MultivariateNormal.meanCholesky(mean, sampleCholesky(m), Dims.TERM), Dims.GROUP)
                .take(Dims.GROUP, drawIndices(4, Dims.TIME, Dims.GROUP))
                .dot(noise(new Random(5), Dims.TIME, Dims.TERM), Dims.TERM);
    }),
    GAUSSIAN_PROCESS(m -> {
        Expr distance = Expr.index(Dims.TIME).minus(Expr.index(Dims.TIME.twin()));
        Expr kernel = distance.dividedBy(sampleScale(m, "length").plus(1))
                .square()
                .times(-0.5)
                .exp();
        Expr covariance = kernel.times(sampleScale(m, "s"))
                .plus(LinearAlgebra.identity(Dims.TIME).times(1e-3));
        return m.sample(
                "x", MultivariateNormal.meanCovariance(m.sample("mu", Normal.standard()), covariance, Dims.TIME));
    }),
    /** A penalty on the differences along the edges of a graph. */
    MARKOV_FIELD(m -> {
        Dim edge = Dim.of("edge", 60);
        Expr x = m.sample("x", Normal.meanSd(0, 10), Dims.TIME);
        Expr differences = x.take(Dims.TIME, drawIndices(6, edge, Dims.TIME))
                .minus(x.take(Dims.TIME, drawIndices(7, edge, Dims.TIME)));
        m.factor(
                "smoothness",
                differences.times(differences).times(sampleScale(m, "s")).negate());
        return x;
    }),
    SUMS_BY_GROUP(m -> {
        Dim part = Dim.of("part", 25);
        return m.sample("x", Normal.meanSd(0, sampleScale(m, "s")), part)
                .sumByGroup(Dims.TIME, drawIndices(8, part, Dims.TIME));
    });

    static final class Dims {
        static final Dim TIME = Dim.of("time", 32);
        static final Dim GROUP = Dim.of("group", 5);
        static final Dim TERM = Dim.of("term", 2);

        private Dims() {}
    }

    @SuppressWarnings("ImmutableEnumChecker") // The functions hold no state.
    final Function<ModelBuilder, Expr> predictor;

    GaussianModels(Function<ModelBuilder, Expr> predictor) {
        this.predictor = predictor;
    }

    /** A field on a ring that is too long for a dense factorisation. Two soft constraints, one of an unknown sd, tie all its cells. */
    static Expr sampleConstrainedField(ModelBuilder m, Dim ring) {
        Expr x = m.sample("x", Flat.real(), ring);
        Expr next =
                x.take(ring, Expr.index(ring).plus(1).onlyWhere(Expr.index(ring).lessThan(ring.size() - 1)));
        Expr sd = sampleScale(m, "s");
        m.factor("differences", Normal.meanSd(next, sd).logDensity(x));
        Expr contrasts = Expr.stack(
                Dims.TERM, Expr.fill(1, x.shape()), Expr.index(ring).sin().plus(0.5));
        Expr tolerances = Expr.stack(Dims.TERM, Expr.of(0.05), sd);
        m.factor("constraints", Normal.meanSd(3, tolerances).logDensity(contrasts.dot(x, ring)));
        return x;
    }

    static Expr sampleScale(ModelBuilder m, String name) {
        return m.sample(name, LogNormal.logMeanSd(-0.5, 0.5));
    }

    private static Expr sampleCholesky(ModelBuilder m) {
        return m.sample("L", LkjCholesky.concentration(2, Dims.TERM))
                .times(m.sample("s", LogNormal.logMeanSd(-0.5, 0.5), Dims.TERM));
    }

    static Expr drawIndices(long seed, Dim along, Dim into) {
        return Expr.of(new Random(seed).ints(along.size(), 0, into.size()).toArray(), along);
    }
}
