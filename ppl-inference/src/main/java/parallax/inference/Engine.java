package parallax.inference;

import java.util.concurrent.CancellationException;
import parallax.Progress;
import parallax.model.Model;
import parallax.posterior.Posterior;

/** An immutable, reusable way to fit models. A fit ends with a {@link CancellationException} if its thread is interrupted. */
public interface Engine {
    /**
     * Fits a model, and reports how far it has come.
     *
     * @throws parallax.BadInputException if this engine cannot fit the model, naming the site, the reason and an engine that can
     */
    Posterior fit(Model model, Progress progress);

    /** Fits a model. */
    default Posterior fit(Model model) {
        return fit(model, Progress.NONE);
    }
}
