package parallax.inference.gibbs;

import java.util.List;
import parallax.inference.internal.ConfiguredChainRun;
import parallax.inference.internal.Settings;
import parallax.posterior.ChainRun;
import parallax.rewrite.Explanation;

/** What the Gibbs engine records about a fit. A transition describes the sites that NUTS moved, and has no energy. */
record GibbsRun(Settings used, Explanation explanation, List<ChainRun.Chain> chains) implements ConfiguredChainRun {
    @Override
    public String engine() {
        return "Gibbs";
    }

    @Override
    public List<String> warnings() {
        return List.of();
    }

    @Override
    public String toString() {
        return engine() + " " + settings();
    }
}
