package parallax.rewrite.internal.reparameterize;

import static org.assertj.core.api.Assertions.assertThat;
import static parallax.rewrite.Fixtures.assertSamePosterior;
import static parallax.rewrite.Fixtures.explain;
import static parallax.rewrite.Fixtures.noise;
import static parallax.rewrite.Fixtures.withMissing;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.distribution.Bernoulli;
import parallax.distribution.Gamma;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.inference.nuts.Nuts;
import parallax.model.Model;
import parallax.posterior.Posterior;
import parallax.rewrite.Rewrite;
import parallax.tensor.Dim;

class WhitenTest {
    private static final Dim ROW = Dim.of("row", 30);
    private static final Dim FEATURE = Dim.of("feature", 4);
    private static final Dim FACTOR = Dim.of("factor", 2);

    private static Model supervised(double missingFraction, int outcomes) {
        Random random = new Random(1);
        Expr truth = noise(random, ROW);
        Expr x = withMissing(
                truth.times(noise(random, FEATURE)).plus(noise(random, ROW, FEATURE)), missingFraction, random);
        Expr outcome =
                truth.plus(noise(random, ROW, Dim.of("outcome", outcomes))).greaterThan(0);
        return Model.of(m -> {
            Expr z = m.sample("z", Normal.meanSd(0, 2), ROW, FACTOR);
            Expr mean = z.dot(m.sample("W", Normal.meanSd(0, 0.5), FEATURE, FACTOR), FACTOR);
            m.observe("x", Normal.meanSd(mean, m.sample("sd", Gamma.shapeRate(9, 9))), x);
            Expr logit = z.dot(m.sample("slope", Normal.meanSd(0, 0.5), FACTOR), FACTOR);
            m.observe("y", Bernoulli.logit(logit), outcome);
            m.deterministic("fitted", mean.at(ROW, 0));
            m.deterministic("odds", logit);
        });
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, 0.2})
    void thePosteriorIsThatOfTheModelAsWritten(double missingFraction) {
        Model model = supervised(missingFraction, 1);
        Posterior whitened = Nuts.defaults().chains(2).fit(model);
        assertThat(whitened.explain().applied(Rewrite.WHITEN)).isTrue();
        assertThat(whitened.explain().applied(Rewrite.FIX_ROTATION)).isTrue();
        assertSamePosterior(
                whitened, Nuts.defaults().chains(2).without(Rewrite.values()).fit(model), "fitted", "odds", "sd");
    }

    @Test
    void aLatentThatOtherDataSeeMoreOfStays() {
        assertThat(explain(supervised(0, 5)).applied(Rewrite.WHITEN)).isFalse();
    }
}
