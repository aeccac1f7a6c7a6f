package parallax.inference;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import parallax.BadInputException;
import parallax.distribution.Bernoulli;
import parallax.distribution.Normal;
import parallax.distribution.Poisson;
import parallax.graph.Expr;
import parallax.inference.mode.LaplaceApproximation;
import parallax.inference.mode.MaximumAPosteriori;
import parallax.inference.nuts.Nuts;
import parallax.inference.svi.Svi;
import parallax.model.Model;
import parallax.rewrite.Rewrite;

/** An engine that cannot fit a model names the site, the reason and an engine that can. */
class RefusalTest {
    private static final Model COIN_FLIP = Model.of(m -> {
        Expr centre = m.sample("centre", Normal.standard());
        m.observe("y", Normal.meanSd(centre.plus(m.sample("shifted", Bernoulli.probability(0.5))), 1), 2);
    });

    static Stream<Engine> gradientEngines() {
        return Stream.of(Nuts.defaults(), Svi.defaults(), LaplaceApproximation.defaults());
    }

    @ParameterizedTest
    @MethodSource("gradientEngines")
    void anUnboundedCountCannotBeSummedOut(Engine engine) {
        Model model = Model.of(m -> m.observe("y", Normal.meanSd(m.sample("count", Poisson.rate(3)), 1), 2));
        assertRefused(() -> engine.fit(model), "\"count\"", "finite set", "Write its marginal");
    }

    @Test
    void aDiscreteSiteHasNoGradient() {
        assertRefused(
                () -> Svi.defaults().without(Rewrite.ENUMERATE).fit(COIN_FLIP), "\"shifted\"", "discrete", "MeanField");
        assertRefused(() -> MaximumAPosteriori.defaults().fit(COIN_FLIP), "\"shifted\"", "discrete", "Nuts");
        assertThat(MaximumAPosteriori.defaults()
                        .with(Rewrite.ENUMERATE)
                        .fit(COIN_FLIP)
                        .value("centre")
                        .get())
                .isBetween(0.5, 1.0);
    }

    @Test
    void onlySviTakesBatches() {
        Model batched = new Regression(20, 2, 1, 1).model().subsample("row", 5);
        assertRefused(() -> Nuts.defaults().fit(batched), "\"row\"", "subsampled", "Svi");
        assertRefused(() -> LaplaceApproximation.defaults().fit(batched), "\"row\"", "subsampled", "Svi");
        assertRefused(() -> MaximumAPosteriori.defaults().fit(batched), "\"row\"", "subsampled", "Svi");
    }

    private static void assertRefused(ThrowingCallable fit, String... words) {
        assertThatThrownBy(fit).isInstanceOf(BadInputException.class).hasMessageContainingAll(words);
    }
}
