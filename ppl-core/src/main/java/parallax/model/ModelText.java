package parallax.model;

import java.util.StringJoiner;
import parallax.distribution.Parameter;
import parallax.graph.Expr;
import parallax.graph.Reduce;

/** A trace as text, with a line for each site. */
final class ModelText {
    private ModelText() {}

    static String of(Trace trace) {
        Formula formula = new Formula();
        StringJoiner lines = new StringJoiner("\n");
        for (Site site : trace.sites()) {
            String head = site.name() + (site.shape().isScalar() ? "" : site.shape());
            lines.add(
                    site instanceof Site.Random random
                            ? (site instanceof Site.Observed ? "observe " : "") + head + " ~ "
                                    + formatDistribution(random, formula)
                            : (site instanceof Site.Factor ? "factor " : "") + head + " = " + formula.of(site.value()));
            formula.registerSite(site);
        }
        for (Subsample subsample : trace.subsamples()) {
            lines.add("subsample " + subsample.dim().name() + " in batches of " + subsample.size());
        }
        return lines.toString();
    }

    private static String formatDistribution(Site.Random site, Formula formula) {
        StringJoiner text = new StringJoiner(", ", site.distribution().name() + "(", ")");
        for (Parameter parameter : site.distribution().parameters()) {
            text.add(parameter.name() + " = " + formula.of(parameter.value()));
        }
        String weight = site.scale().isAll(1) ? "" : ", weighted by " + formula.of(site.scale());
        if (site instanceof Site.Observed data
                && data.present().isConstant()
                && !data.present().isAll(1)) {
            Expr missing = Reduce.total(data.present().equalTo(0), site.shape());
            return text + weight + ", " + (long) missing.value().get() + " missing";
        }
        return text + weight;
    }
}
