package parallax.inference;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Random;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.ejml.data.DMatrixRMaj;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import parallax.BadInputException;
import parallax.density.Target;
import parallax.distribution.Bernoulli;
import parallax.distribution.Gamma;
import parallax.distribution.Laplace;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.inference.meanfield.MeanField;
import parallax.inference.nuts.Nuts;
import parallax.model.Model;
import parallax.model.ModelBuilder;
import parallax.numerics.Moments;
import parallax.posterior.Posterior;
import parallax.posterior.VariationalRun;
import parallax.rewrite.Rewrite;
import parallax.tensor.Dim;

/** A model that observes moments has the posterior of the one that observes the rows, or is refused. */
class ObservedMomentsTest {
    private static final Dim COLUMN = Dim.of("column", 4);
    private static final Dim ROW = Dim.of("row", 300);
    private static final DMatrixRMaj DATA = oneFactor();
    private static final Moments MOMENTS = Moments.of(DATA);

    private static DMatrixRMaj oneFactor() {
        Random random = new Random(1);
        DMatrixRMaj data = new DMatrixRMaj(ROW.size(), COLUMN.size());
        for (int i = 0; i < data.numRows; i++) {
            double z = random.nextGaussian();
            for (int j = 0; j < data.numCols; j++) {
                data.set(i, j, j + (1 + 0.3 * j) * z + random.nextGaussian());
            }
        }
        return data;
    }

    private static void regression(ModelBuilder m, Expr table) {
        Expr mean = m.sample("a", Normal.meanSd(0, 5))
                .plus(m.sample("b", Normal.meanSd(0, 5)).times(table.at(COLUMN, 0)));
        m.observe("y", Normal.meanPrecision(mean, m.sample("tau", Gamma.shapeRate(1, 1))), table.at(COLUMN, 3));
    }

    private static void factorModel(ModelBuilder m, Expr table) {
        Expr z = m.sample("z", Normal.standard(), table.shape().get(0));
        Expr mean =
                z.times(m.sample("w", Normal.meanSd(1, 1), COLUMN)).plus(m.sample("mu", Normal.meanSd(0, 5), COLUMN));
        m.observe("x", Normal.meanPrecision(mean, m.sample("tau", Gamma.shapeRate(1, 1))), table);
    }

    /** Each feature's mean is a latent that a rewrite could integrate out of the few rows, which would be wrong. */
    private static void means(ModelBuilder m, Expr table) {
        Expr mu = m.sample("mu", Normal.meanSd(0, 5), COLUMN);
        m.observe("x", Normal.meanPrecision(mu, m.sample("tau", Gamma.shapeRate(1, 1))), table);
    }

    static Stream<BiConsumer<ModelBuilder, Expr>> stories() {
        return Stream.of(ObservedMomentsTest::regression, ObservedMomentsTest::factorModel, ObservedMomentsTest::means);
    }

    private static Model onRows(BiConsumer<ModelBuilder, Expr> modelFunction) {
        return Model.of(m -> modelFunction.accept(m, Expr.of(DATA.get2DData(), ROW, COLUMN)));
    }

    private static Model onMoments(BiConsumer<ModelBuilder, Expr> modelFunction) {
        return Model.of(m -> modelFunction.accept(m, m.rows("row", MOMENTS, COLUMN)));
    }

    @ParameterizedTest
    @MethodSource("stories")
    void nutsAgreesWithinMonteCarloError(BiConsumer<ModelBuilder, Expr> modelFunction) {
        Nuts nuts = Nuts.defaults().chains(2).warmup(300).draws(1000);
        Posterior rows = nuts.fit(onRows(modelFunction));
        Posterior moments = nuts.fit(onMoments(modelFunction));
        // With 1000 effective draws or more, two means differ by 0.045 sd and two variances by 6%, at one sigma.
        double variance = rows.variance("tau").get();
        assertThat(moments.mean("tau").get()).isCloseTo(rows.mean("tau").get(), within(0.2 * Math.sqrt(variance)));
        assertThat(moments.variance("tau").get()).isCloseTo(variance, withinPercentage(25));
    }

    @ParameterizedTest
    @MethodSource("stories")
    void meanFieldReachesTheSameBound(BiConsumer<ModelBuilder, Expr> modelFunction) {
        MeanField engine = MeanField.defaults().tolerance(1e-13);
        assertThat(((VariationalRun) engine.fit(onMoments(modelFunction)).run()).elbo())
                .isCloseTo(((VariationalRun) engine.fit(onRows(modelFunction)).run()).elbo(), within(1e-6));
    }

    @Test
    void theDensityAsWrittenIsThatOfAllRows() {
        double[] point = {0.3, -0.2, 0.1};
        assertThat(Target.of(onMoments(ObservedMomentsTest::regression))
                        .newDensity()
                        .evaluate(point, new double[3]))
                .isCloseTo(
                        Target.of(onRows(ObservedMomentsTest::regression))
                                .newDensity()
                                .evaluate(point, new double[3]),
                        within(1e-8));
    }

    @Test
    void whatNeedsTheRowsThemselvesIsRefused() {
        assertRefused(
                (m, x) -> m.observe("y", Laplace.locationScale(m.sample("a", Normal.standard()), 1), x),
                "\"y\" depends on more");
        assertRefused(
                (m, x) -> m.observe("y", Normal.meanSd(x.at(COLUMN, 0).square(), 1), x.at(COLUMN, 1)),
                "\"y\" depends on more");
        assertRefused(
                (m, x) -> m.observe("y", Normal.meanSd(0, x.at(COLUMN, 0).exp()), x.at(COLUMN, 1)),
                "\"y\" depends on more");
        assertRefused(
                (m, x) -> m.sample("c", Bernoulli.probability(0.5), x.shape().get(0)),
                "\"c\" has a value for each row");
        assertRefused(
                (m, x) -> m.factor(
                        "f", m.sample("z", Normal.standard(), x.shape().get(0)).sum()),
                "\"f\" ties the rows");
        assertThatThrownBy(() ->
                        Nuts.defaults().without(Rewrite.COLLAPSE).fit(onMoments(ObservedMomentsTest::factorModel)))
                .hasMessageContaining("\"z\" was not integrated out");
        assertThatThrownBy(() -> MeanField.defaults()
                        .fit(onMoments(ObservedMomentsTest::regression))
                        .logLikelihood())
                .hasMessageContaining("only by their moments");
        assertThatThrownBy(() -> Model.of(m -> m.rows("row", MOMENTS, Dim.of("column", 3))))
                .hasMessageContaining("4 features");
    }

    private static void assertRefused(BiConsumer<ModelBuilder, Expr> modelFunction, String cause) {
        assertThatThrownBy(() -> onMoments(modelFunction))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(cause);
    }
}
