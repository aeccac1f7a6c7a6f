package parallax.inference.svi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static parallax.inference.svi.AutomaticGuideTest.assertSlopes;
import static parallax.inference.svi.AutomaticGuideTest.run;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import parallax.BadInputException;
import parallax.distribution.Autoregression;
import parallax.distribution.Categorical;
import parallax.distribution.Flat;
import parallax.distribution.HalfNormal;
import parallax.distribution.Normal;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.inference.Regression;
import parallax.inference.meanfield.MeanField;
import parallax.model.Model;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.statistics.Statistics;
import parallax.posterior.Draws;
import parallax.posterior.Posterior;
import parallax.rewrite.Fixtures;
import parallax.rewrite.Rewrite;
import parallax.tensor.Dim;

class MinibatchTest {
    /** The rewrites would remove the rows' own latents. */
    private static final Svi SVI = Svi.defaults().without(Rewrite.values()).draws(4000);

    private static final double[] Y = new Random(5).doubles(300).map(u -> 4 * u).toArray();

    private static final Model ROW_LATENTS = Model.of(m -> {
                Dim row = m.dim("row", Y.length);
                Expr centre = m.sample("centre", Flat.real());
                Expr own = m.sample("own", Normal.meanSd(centre, 0.6), row);
                m.observe("y", Normal.meanSd(own, 0.8), Y, row);
            })
            .subsample("row", 50);

    @Test
    void batchesGiveThePosteriorOfAllTheRows() {
        Regression truth = new Regression(5000, 3, 1, 4);
        Model batched = truth.model().subsample("row", 50);
        assertSlopes(SVI.fit(batched), truth, truth::conditionalSd);
        Posterior full = SVI.guide(Guide.fullRank()).fit(batched);
        assertSlopes(full, truth, truth::sd);
        assertThat(run(full).converged()).isTrue();
        assertThat(run(full).elbo()).isCloseTo(truth.logEvidence(), within(0.02));
    }

    @Test
    void subsampleIsHonouredOrRefused() {
        Model regression = new Regression(200, 2, 1, 4).model().subsample("row", 10);
        assertThat(Fixtures.explain(regression).toString()).contains("stay, because they are subsampled");
        assertThatThrownBy(() -> MeanField.defaults().fit(regression)).hasMessageContaining("is subsampled");

        Model changePoint = Model.of(m -> {
            Dim row = m.dim("row", Y.length);
            Expr change = m.sample("change", Categorical.logits(Expr.of(0), Dim.of("position", 5)));
            Expr mean =
                    m.sample("step", Normal.standard()).times(Expr.index(row).greaterThan(change));
            m.observe("y", Normal.meanSd(mean, 1), Y, row);
        });
        Model walk = Model.of(m -> m.observe(
                "y",
                Autoregression.walk(m.sample("sd", HalfNormal.scale(1)), m.dim("row", Y.length)),
                Y,
                m.dim("row", Y.length)));
        for (Model tied : List.of(changePoint, walk)) {
            assertThatThrownBy(() -> Svi.defaults().fit(tied.subsample("row", 10)))
                    .hasMessageContaining("\"y\"")
                    .hasMessageContaining("is not a sum over its positions");
        }
    }

    @Test
    void customGuideSupportsMinibatches() {
        Regression truth = new Regression(2000, 2, 1, 4);
        Guide guide = Guide.of(g -> {
            Dim column = g.dim("column", 2);
            Expr mean = g.parameter("mean", Support.real(), 0, column);
            g.sample("slope", Normal.meanSd(mean, g.parameter("sd", Support.positive(), 1, column)), column);
        });
        assertSlopes(SVI.guide(guide).fit(truth.model().subsample("row", 100)), truth, truth::conditionalSd);
    }

    @Test
    void eachRowsOwnLatentIsFittedFromTheBatchesThatHoldIt() {
        assertRowLatents(SVI.fit(ROW_LATENTS));
    }

    @Test
    void anAmortisedGuideComputesEachRowsLatentFromItsData() {
        Guide guide = Guide.of(g -> {
            Dim row = g.dim("row", Y.length);
            Expr mean = g.parameter("mean", Support.real(), 0);
            g.sample("centre", Normal.meanSd(mean, g.parameter("sd", Support.positive(), 1)));
            Expr guess = g.parameter("slope", Support.real(), 0).times(Expr.of(Y, row));
            Expr spread = g.parameter("spread", Support.positive(), 1);
            g.sample("own", Normal.meanSd(guess.plus(g.parameter("offset", Support.real(), 0)), spread), row);
        });
        Posterior fit = SVI.guide(guide).fit(ROW_LATENTS);
        assertRowLatents(fit);
        assertThat(run(fit).parameters().get("slope").get()).isCloseTo(0.36, within(0.02));
    }

    private static void assertRowLatents(Posterior fit) {
        double centre = Statistics.mean(Y);
        Draws own = fit.draws("own");
        assertThat(fit.mean("centre").get()).isCloseTo(centre, within(0.2 / Math.sqrt(Y.length)));
        assertThat(fit.draws("centre").sd().get()).isCloseTo(0.6 / Math.sqrt(Y.length), withinPercentage(10));
        assertThat(own.mean().toArray())
                .containsExactly(
                        Arrays.stream(Y).map(y -> centre + 0.36 * (y - centre)).toArray(), within(0.05));
        assertThat(own.sd().toArray()).containsExactly(Vectors.filled(Y.length, 0.48), within(0.04));
    }

    @Test
    void aCorrelatedGuideRefusesLatentsAlongTheBatches() {
        assertThatThrownBy(() -> SVI.guide(Guide.lowRank(2)).fit(ROW_LATENTS))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("\"own\"", "subsampled", "Guide.meanField()");
    }
}
