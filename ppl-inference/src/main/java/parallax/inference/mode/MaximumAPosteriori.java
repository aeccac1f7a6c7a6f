package parallax.inference.mode;

import static parallax.inference.internal.Setting.DRAWS;
import static parallax.inference.internal.Setting.INIT_STRATEGY;
import static parallax.inference.internal.Setting.SEED;

import java.util.List;
import java.util.Map;
import parallax.BadInputException;
import parallax.Progress;
import parallax.density.FactorGraph;
import parallax.density.Target;
import parallax.inference.InitStrategy;
import parallax.inference.internal.Settings;
import parallax.inference.internal.initialization.PilotFit;
import parallax.inference.internal.initialization.PreparedModel;
import parallax.model.Model;
import parallax.model.Site;
import parallax.rewrite.Rewrite;
import parallax.tensor.Tensor;

/**
 * Finds the mode of the density of the latent sites themselves, with no Jacobian. Under flat priors that is the maximum
 * likelihood estimate.
 *
 * <pre>{@code
 * Tensor slope = MaximumAPosteriori.defaults().fit(model).value("slope");
 * }</pre>
 */
public final class MaximumAPosteriori {
    private final Settings settings;

    private MaximumAPosteriori(Settings settings) {
        this.settings = settings;
    }

    /** Up to 2000 iterations from seed 0, with compress, the one rewrite that leaves the mode where it is. */
    public static MaximumAPosteriori defaults() {
        return new MaximumAPosteriori(ModeFinder.createDefaultSettings(Rewrite.COMPRESS));
    }

    /** Switches on collapse or enumerate, for the mode of the sites that are left when others are integrated out. */
    public MaximumAPosteriori with(Rewrite... rewrites) {
        for (Rewrite rewrite : rewrites) {
            if (List.of(Rewrite.WHITEN, Rewrite.FIX_ROTATION, Rewrite.NON_CENTRE)
                    .contains(rewrite)) {
                throw new BadInputException("MAP does not take " + rewrite
                        + ", which only changes the coordinates that a sampler moves in.");
            }
        }
        return new MaximumAPosteriori(settings.switching(true, rewrites));
    }

    /** Switches rewrites off. */
    public MaximumAPosteriori without(Rewrite... rewrites) {
        return new MaximumAPosteriori(settings.switching(false, rewrites));
    }

    /** Caps the iterations of L-BFGS. A search that reaches the cap is flagged. */
    public MaximumAPosteriori maxIterations(int iterations) {
        return new MaximumAPosteriori(settings.with(ModeFinder.MAX_ITERATIONS, iterations));
    }

    /** Sets the number of draws of {@link Mode#posterior}. */
    public MaximumAPosteriori draws(int draws) {
        return new MaximumAPosteriori(settings.with(DRAWS, draws));
    }

    /** Sets the seed of the starts. */
    public MaximumAPosteriori seed(long seed) {
        return new MaximumAPosteriori(settings.with(SEED, seed));
    }

    /** Sets where the search starts. The default is {@link InitStrategy#pilot}. */
    public MaximumAPosteriori initStrategy(InitStrategy strategy) {
        return new MaximumAPosteriori(settings.with(INIT_STRATEGY, strategy));
    }

    /** Starts the named sites at these values. */
    public MaximumAPosteriori startingAt(Map<String, Tensor> values) {
        return new MaximumAPosteriori(settings.withInitialValues(values));
    }

    /** Finds a mode. */
    public Mode fit(Model model) {
        return fit(model, Progress.NONE);
    }

    /**
     * Finds a mode, and reports how far it has come.
     *
     * @throws BadInputException if the density has no mode, naming the site along which it keeps rising
     */
    public Mode fit(Model model, Progress progress) {
        PreparedModel prepared = PreparedModel.ofMode(new FactorGraph(model.trace()), settings);
        for (Site.Latent site : prepared.joint().discreteSites()) {
            throw new BadInputException(
                    "Site \"" + site.name() + "\" is discrete, so MAP has no gradient to follow, and"
                            + " summing it out would move the mode. Ask for that by with(Rewrite.ENUMERATE), or fit with Nuts.");
        }
        Target target = Target.withoutJacobian(prepared.joint());
        ModeFinder modeFinder = new ModeFinder("MAP", prepared, target, settings, PilotFit::findHighestMode, progress);
        return new Mode(target, modeFinder, settings);
    }

    @Override
    public String toString() {
        return "MaximumAPosteriori " + settings.byName();
    }
}
