package parallax.rewrite;

import java.util.Locale;

/** A change that leaves the posterior exactly as it was. Whatever it removes is restored when asked for. */
public enum Rewrite {
    /** Integrates out Gaussian latents that enter Gaussian means linearly: per-row ones, chains, and nested or crossed effects. */
    COLLAPSE,
    /** Where other data use such latents too, samples them as deviations from their posterior given the Gaussian data. */
    WHITEN,
    /** Sums out discrete latents that have finitely many values, cell by cell or along a Markov chain. */
    ENUMERATE,
    /** Replaces the rows of a Gaussian likelihood by a few that have the same moments, and repeated rows under any likelihood by weights. */
    COMPRESS,
    /** Samples one orientation of loadings whose density no rotation changes. */
    FIX_ROTATION,
    /** Standardises the Gaussian latents that stay by their prior precision plus the curvature of their likelihood. */
    NON_CENTRE;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace("non_", "non-").replace('_', ' ');
    }
}
