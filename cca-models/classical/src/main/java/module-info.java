/** The deterministic estimators. */
module parallax.cca.classical {
    requires transitive parallax.cca.api;
    requires org.apache.commons.numbers.gamma;
    requires org.apache.commons.rng.sampling;

    exports parallax.cca.kernel;
    exports parallax.cca.linear;
    exports parallax.cca.ppca;
    exports parallax.cca.robust;
    exports parallax.cca.sparse;

    provides parallax.cca.internal.spi.MethodProvider with
            parallax.cca.classical.internal.ClassicalMethodProvider;
}
