package parallax.inference.nuts;

import java.util.List;
import java.util.Optional;
import parallax.inference.internal.ConfiguredChainRun;
import parallax.inference.internal.Settings;
import parallax.posterior.ChainRun;
import parallax.rewrite.Explanation;

/** What NUTS records about a fit. */
record NutsRun(
        Settings used,
        Explanation explanation,
        List<String> warnings,
        List<ChainRun.Chain> chains,
        Checkpoint end,
        Optional<ChainRun.InvalidValue> invalidValue)
        implements ConfiguredChainRun, Checkpoint.Source {
    @Override
    public String engine() {
        return "NUTS";
    }

    @Override
    public Optional<Checkpoint> checkpoint() {
        return Optional.of(end);
    }

    @Override
    public String toString() {
        return engine() + " " + settings();
    }
}
