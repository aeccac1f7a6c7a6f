package parallax.inference.internal.family;

/** A family whose members are known to the other nodes by their means and covariances, as a {@link GaussianFactor}. */
public interface GaussianMomentsFamily extends Family {
    @Override
    default boolean has(Statistic statistic) {
        return statistic == Statistic.VALUE || statistic == Statistic.SQUARE;
    }
}
