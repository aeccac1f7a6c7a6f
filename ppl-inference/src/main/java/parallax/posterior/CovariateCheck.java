package parallax.posterior;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import parallax.BadInputException;
import parallax.graph.Expr;
import parallax.internal.structure.SiteDraws;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.tensor.Tensor;

/** Finds NaN or infinite covariates in the rows that a posterior predicts. */
final class CovariateCheck {
    private CovariateCheck() {}

    /**
     * Returns a warning for each site with such a covariate in a row without data.
     *
     * @throws BadInputException if a row with data has one, as a fit would
     */
    static List<String> check(Trace trace) {
        Map<Expr, Tensor> scannedData = findScannedData(trace);
        Optional<String> cause = trace.findNonFiniteConstant(scannedData);
        if (cause.isPresent()) {
            throw new BadInputException(cause.get());
        }
        return trace.sites(Site.Observed.class).stream()
                .flatMap(site -> trace.findNonFiniteConstantInPrediction(site, scannedData).stream())
                .toList();
    }

    /** Makes a replicate NaN wherever a covariate makes its density so. A draw need not be, since a comparison with NaN gives 0. */
    static Expr propagateNaN(Trace trace, Site.Observed site, Expr replicate) {
        if (trace.findNonFiniteConstantInPrediction(site, findScannedData(trace))
                .isEmpty()) {
            return replicate;
        }
        Expr density =
                site.distribution().logDensity(site.distribution().support().anyMember());
        return Expr.where(density.equalTo(density), replicate, Expr.of(Double.NaN));
    }

    /** The missing cells of data that a scan reads are drawn, so they are no fault. */
    private static Map<Expr, Tensor> findScannedData(Trace trace) {
        return SiteDraws.defineScannedData(trace).keySet().stream()
                .collect(Collectors.toMap(data -> data, Expr::value));
    }
}
