/** Self-contained pages of charts, and the report of any posterior. */
// The jar of ECharts has no module descriptor.
@SuppressWarnings("requires-automatic")
module parallax.report {
    requires transitive parallax.inference;
    requires com.fasterxml.jackson.core;
    requires echarts;
    requires org.apache.commons.rng.sampling;

    exports parallax.report;
    exports parallax.report.posterior;

    // Page reads its scripts and those of ECharts through the class loader, which sees only open packages.
    opens parallax.report;
}
