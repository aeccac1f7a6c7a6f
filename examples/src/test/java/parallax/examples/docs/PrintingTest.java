package parallax.examples.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import parallax.distribution.Normal;
import parallax.inference.Engine;
import parallax.inference.meanfield.MeanField;
import parallax.inference.mode.LaplaceApproximation;
import parallax.inference.nuts.Nuts;
import parallax.inference.svi.Svi;
import parallax.model.Model;
import parallax.posterior.Posterior;

/** JShell shows every value that a user makes, so each must say what it is. */
class PrintingTest {
    @Test
    void enginesAndTheirResultsDescribeThemselves() {
        Model model = Model.of(m -> m.observe("y", Normal.meanSd(m.sample("mean", Normal.standard()), 1), 2));
        for (Engine engine : List.of(
                Nuts.defaults().seed(7),
                Svi.defaults().seed(7),
                MeanField.defaults().seed(7),
                LaplaceApproximation.defaults().seed(7))) {
            Posterior posterior = engine.fit(model);
            assertThat(engine.toString()).contains("seed=7");
            assertThat(posterior.run().toString()).contains("seed=7");
            assertThat(posterior.draws("mean").toString()).startsWith(posterior.drawCount() + " draws with the mean ");
        }
    }
}
