/** Views, preprocessing, the estimator interfaces, tuning and tests. */
@SuppressWarnings("module") // The targets of the qualified exports are compiled later.
module parallax.cca.api {
    requires transitive parallax.numerics;
    requires org.apache.commons.numbers.gamma;
    requires org.apache.commons.rng.sampling;

    exports parallax.cca;
    exports parallax.cca.analysis;
    exports parallax.cca.internal.data to
            parallax.cca.classical;
    exports parallax.cca.internal.spi to
            parallax.cca.bayesian,
            parallax.cca.classical,
            parallax.cca.io;
}
