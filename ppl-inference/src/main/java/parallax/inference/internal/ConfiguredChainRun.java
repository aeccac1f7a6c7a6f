package parallax.inference.internal;

import java.util.Map;
import parallax.posterior.ChainRun;

/** A run of chains that reads its settings from those of its engine. */
public interface ConfiguredChainRun extends ChainRun {
    Settings used();

    @Override
    default Map<String, Object> settings() {
        return used().describeChains();
    }

    @Override
    default long seed() {
        return used().get(Setting.SEED);
    }

    @Override
    default int warmup() {
        return used().get(Setting.WARMUP);
    }

    @Override
    default int maxDepth() {
        return used().get(Setting.MAX_DEPTH);
    }
}
