/** The report of a multi-view analysis. */
module parallax.cca.report {
    requires transitive parallax.cca.bayesian;
    requires transitive parallax.report;
    requires org.apache.commons.numbers.gamma;
    requires org.apache.commons.rng.sampling;

    exports parallax.cca.report;
}
