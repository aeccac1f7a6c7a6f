/** The Bayesian multi-view models. */
module parallax.cca.bayesian {
    requires transitive parallax.cca.api;
    requires transitive parallax.cca.classical;
    requires transitive parallax.inference;
    requires org.apache.commons.numbers.gamma;

    exports parallax.cca.bayesian;
    exports parallax.cca.bayesian.submodel;

    provides parallax.cca.internal.spi.MethodProvider with
            parallax.cca.bayesian.internal.spi.BayesianMethodProvider;
}
