package parallax.inference.meanfield;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static parallax.inference.meanfield.Examples.assertClose;
import static parallax.inference.meanfield.Examples.assertNeverFalls;
import static parallax.inference.meanfield.Examples.normal;
import static parallax.inference.meanfield.Examples.run;

import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import parallax.distribution.Bernoulli;
import parallax.distribution.Beta;
import parallax.distribution.Gamma;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.io.PosteriorFile;
import parallax.model.Model;
import parallax.model.ModelBuilder;
import parallax.posterior.Posterior;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

class SpikeAndSlabTest {
    private static final Gamma VAGUE = Gamma.shapeRate(1e-3, 1e-3);
    private static final Dim ROW = Dim.of("row", 120);

    private final Random random = new Random(1);

    /** With one observation for each effect, the posterior is in the family. */
    @Test
    void isExactForIndependentEffects(@TempDir Path directory) throws IOException {
        Dim cell = Dim.of("cell", 4);
        Expr y = Expr.of(new double[] {0.2, -1.5, 2, 4}, cell);
        Model model = Model.of(m -> {
            Expr slab = m.sample("slab", Normal.meanSd(1, 2), cell);
            Expr effect = m.deterministic("effect", slab.times(m.sample("on", Bernoulli.probability(0.3), cell)));
            m.observe("y", Normal.meanSd(effect, 1), y);
        });
        Expr jointOn = Normal.meanVariance(1, 5).logDensity(y).exp().times(0.3);
        Expr evidence = jointOn.plus(Normal.standard().logDensity(y).exp().times(0.7));
        Expr inclusion = jointOn.dividedBy(evidence);
        Expr meanIfOn = y.times(0.8).plus(0.2);
        Expr effect = inclusion.times(meanIfOn);
        Expr variance = inclusion.times(meanIfOn.square().plus(0.8)).minus(effect.square());

        Posterior fitted = MeanField.defaults().draws(20_000).fit(model);
        PosteriorFile.save(fitted, directory.resolve("fit"));
        for (Posterior posterior : List.of(fitted, PosteriorFile.load(directory.resolve("fit")))) {
            assertThat(run(posterior).elbo())
                    .isCloseTo(evidence.log().sum().value().get(), within(1e-9));
            assertClose(posterior.mean("on"), inclusion, 1e-9);
            assertClose(posterior.mean("slab"), effect.plus(inclusion.complement()), 1e-9);
            assertClose(posterior.mean("effect"), effect, 1e-9);
            assertClose(posterior.variance("effect"), variance, 1e-9);
        }
        // Each sd is under 2, so four standard errors are under 0.06.
        assertClose(fitted.draws("effect").mean(), effect, 0.06);
        assertClose(fitted.draws("effect").sd(), variance.sqrt(), 0.06);
        assertClose(fitted.draws("slab").sd(), Expr.of(fitted.variance("slab")).sqrt(), 0.06);
    }

    @Test
    void isExactForOneSwitchOverSeveralSlabs() {
        Dim cell = Dim.of("cell", 3);
        Expr y = Expr.of(new double[] {0.5, -1.5, 2}, cell);
        Posterior posterior = MeanField.defaults().fit(Model.of(m -> {
            Expr on = m.sample("on", Bernoulli.probability(0.5));
            m.observe("y", Normal.meanSd(on.times(m.sample("slab", Normal.meanSd(0, 2), cell)), 1), y);
        }));
        Expr logOdds = Normal.meanVariance(0, 5)
                .logDensity(y)
                .minus(Normal.standard().logDensity(y))
                .sum();
        assertClose(posterior.mean("on"), logOdds.sigmoid(), 1e-9);
    }

    @ParameterizedTest
    @CsvSource({"0.04, 1", "0.04, 1e4", "0, 1"})
    void selectsTheCovariatesOfAWideRegression(double density, double unit) {
        Dim column = Dim.of("column", 150);
        Expr x = normal(random, ROW, column).plus(normal(random, ROW).times(0.5));
        Expr slopes = drawSparse(density, column);
        Expr y = x.dot(slopes, column).plus(normal(random, ROW).times(0.5)).times(unit);
        Posterior posterior = MeanField.defaults().fit(Model.of(m -> {
            Expr on = m.sample("on", Bernoulli.probability(m.sample("theta", Beta.shapes(1, 1))), column);
            Expr slab = m.sample("slab", Normal.meanPrecision(0, m.sample("alpha", VAGUE)), column);
            m.observe("y", Normal.meanPrecision(x.dot(on.times(slab), column), m.sample("tau", VAGUE)), y);
        }));
        assertClose(
                Expr.of(posterior.mean("on")).greaterThan(0.5).value(),
                slopes.abs().sign(),
                0);
    }

    /** Each of two views lacks one of three factors. Without a signal, no factor is left. */
    @ParameterizedTest
    @CsvSource({"1, 0", "1, 0.2", "0, 0"})
    void recoversTheSupportOfSparseLoadings(int signal, double missingShare) {
        Dim planted = Dim.of("planted", 3);
        Expr scores = normal(random, ROW, planted);
        Map<Dim, Expr> loadings = new LinkedHashMap<>();
        for (int view = 0; view < 2; view++) {
            Dim feature = Dim.of("feature" + view, 40);
            loadings.put(
                    feature,
                    drawSparse(0.3 * signal, feature, planted)
                            .onlyWhere(Expr.index(planted).minus(view)));
        }
        Dim factor = Dim.of("factor", 5);
        Posterior posterior = MeanField.defaults().fit(Model.of(m -> {
            Expr z = m.sample("z", Normal.standard(), ROW, factor);
            loadings.forEach((feature, truth) -> {
                ModelBuilder view = m.scope(feature.name());
                Expr on = view.sample(
                        "on", Bernoulli.probability(view.sample("theta", Beta.shapes(1, 1), factor)), feature, factor);
                Expr slab = view.sample(
                        "slab", Normal.meanPrecision(0, view.sample("alpha", VAGUE, factor)), feature, factor);
                Expr y = scores.dot(truth, planted)
                        .plus(normal(random, ROW, feature).times(0.5));
                view.observe(
                        "y",
                        Normal.meanPrecision(z.dot(on.times(slab), factor), view.sample("tau", VAGUE, feature)),
                        Examples.withMissingCells(y, missingShare, random));
            });
        }));
        assertThat(run(posterior).factorsKept().get("factor")).hasSize(3 * signal);
        loadings.forEach((feature, truth) -> {
            Expr selected = Expr.of(posterior.mean(feature.name() + "/on"))
                    .greaterThan(0.5)
                    .sum(factor);
            // Of the 96 zeros in a view, about 1% pass by chance.
            assertThat(selected.minus(truth.abs().sign().sum(planted))
                            .abs()
                            .sum()
                            .value()
                            .get())
                    .isLessThanOrEqualTo(4.0 * signal);
        });
        assertNeverFalls(posterior);
    }

    /** Values from 0.5 to 1.5 in magnitude, and zeros. */
    private Expr drawSparse(double density, Dim... dims) {
        return Expr.of(Tensor.generate(
                Shape.of(dims),
                cell -> random.nextDouble() < density
                        ? Math.copySign(0.5 + random.nextDouble(), random.nextGaussian())
                        : 0));
    }
}
