package parallax.rewrite.internal.compress;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import parallax.density.FactorGraph;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.internal.structure.ModelStructure;
import parallax.model.Site;
import parallax.rewrite.Rewrite;
import parallax.rewrite.internal.analysis.GaussianNoise;
import parallax.rewrite.internal.analysis.GaussianRows;
import parallax.rewrite.internal.analysis.GraphCost;
import parallax.rewrite.internal.analysis.RewriteLog;
import parallax.rewrite.internal.analysis.RewriteNotApplicableException;
import parallax.rewrite.internal.analysis.RowGroup;
import parallax.tensor.Dim;

/**
 * See {@link Rewrite#COMPRESS}. Where residuals are linear in a row's data, their sum of squares depends on the rows only
 * through their moments, so the same formula can run on a few rows that have those moments. Under any likelihood, repeated
 * rows become weights. Each term takes the cheaper of the two.
 *
 * @param findsEqualRows whether to merge repeated rows, and group rows by covariance; false only to continue an older checkpoint
 */
public record Compress(FactorGraph joint, ModelStructure structure, RewriteLog log, boolean findsEqualRows) {
    /** Compresses every term with data. {@code collapsed} has the rows behind those that are Gaussian marginals. */
    public void apply(Map<FactorGraph.Term, List<GaussianRows>> collapsed) {
        for (FactorGraph.Term term : joint.terms()) {
            List<Site> data = findDataSites(term);
            if (data.stream().anyMatch(this::isSubsampled)) {
                log.recordNotApplied("the rows of " + FactorGraph.quoteNames(data) + " stay, because they are"
                        + " subsampled. Without `subsample`, the fit may be faster");
            } else if (!data.isEmpty()) {
                compress(term, collapsed.get(term));
            }
        }
        log.recordNotAppliedIfEmpty("no data has Gaussian rows, or enough rows that repeat");
    }

    private boolean isSubsampled(Site site) {
        return joint.trace().subsamples().stream()
                .anyMatch(subsample -> site.shape().contains(subsample.dim()));
    }

    /** The rows of a Gaussian site, grouped by their missing cells and by the data that {@code scales} depend on. */
    public static List<GaussianRows> rowsOf(Site.Observed site, Expr mean, Dim row, List<Expr> scales)
            throws RewriteNotApplicableException {
        if (!site.scale().isAll(1) || !site.present().isConstant()) {
            throw new RewriteNotApplicableException("they are scaled, or masked by an unknown");
        }
        List<GaussianRows> groups = new ArrayList<>();
        for (RowGroup group : RowGroup.groupByCovariance(row, List.of(site), scales)) {
            List<GaussianRows.Part> part =
                    group.partOf(site, Expr.of(0), mean).stream().toList();
            groups.add(new GaussianRows(group.own(), group.own().size(), null, part));
        }
        return groups;
    }

    private void compress(FactorGraph.Term term, @Nullable List<GaussianRows> collapsed) {
        List<CompressedDensity> candidates = new ArrayList<>();
        if (findsEqualRows && collapsed == null) {
            RepeatedRowMerger.merge(term.logDensity()).ifPresent(candidates::add);
        }
        String data = FactorGraph.quoteNames(findDataSites(term));
        try {
            List<GaussianRows> groups = collapsed == null ? findGaussianRows(term) : collapsed;
            if (!groups.isEmpty()) {
                candidates.add(compressToMoments(groups));
            }
        } catch (RewriteNotApplicableException notApplicable) {
            if (candidates.isEmpty()) {
                log.recordNotApplied("the rows of " + data + " stay, because " + notApplicable.getReason());
            }
        }
        candidates.stream()
                .min(Comparator.comparingDouble(candidate -> GraphCost.estimate(List.of(candidate.logDensity()))))
                .ifPresent(cheapest -> {
                    joint.replace(List.of(term), cheapest.logDensity());
                    log.recordApplied("replaced the " + cheapest.rowCount() + " rows of " + data + " by "
                            + cheapest.replacement());
                });
    }

    /** The rows of a Gaussian likelihood that is still as written; none for any other term. */
    private List<GaussianRows> findGaussianRows(FactorGraph.Term term) throws RewriteNotApplicableException {
        if (term.sites().size() == 1 && term.sites().get(0) instanceof Site.Observed site) {
            Optional<Expr> mean = GaussianNoise.meanOf(site.distribution());
            Optional<Dim> longest = structure.getPlates(site).findLongest();
            // Pseudo-rows outnumber the cells of a row, so no shorter plate can shrink.
            if (mean.isPresent() && longest.isPresent()) {
                return rowsOf(
                        site, mean.get(), longest.get(), findsEqualRows ? GaussianNoise.findScales(site) : List.of());
            }
        }
        return List.of();
    }

    private static CompressedDensity compressToMoments(List<GaussianRows> groups) throws RewriteNotApplicableException {
        Expr logDensity = Expr.of(0);
        int before = 0;
        int after = 0;
        String firstReason = "there are none";
        for (GaussianRows group : groups) {
            GaussianRows kept = group;
            try {
                kept = group.parts().isEmpty() ? group : compress(group);
            } catch (RewriteNotApplicableException notApplicable) {
                firstReason = before == 0 ? notApplicable.getReason() : firstReason;
            }
            logDensity = logDensity.plus(kept.logDensity());
            before += group.row().size();
            after += kept.row().size();
        }
        if (after == before) {
            throw new RewriteNotApplicableException(firstReason);
        }
        return new CompressedDensity(logDensity, before, after + " with the same moments");
    }

    private static GaussianRows compress(GaussianRows rows) throws RewriteNotApplicableException {
        if (!rows.sharesCovariance()) {
            throw new RewriteNotApplicableException("their covariance or their missing cells differ from row to row");
        }
        DesignMatrixExtractor columns = new DesignMatrixExtractor(rows.row());
        List<Expr> residuals = new ArrayList<>();
        for (GaussianRows.Part part : rows.parts()) {
            residuals.add(columns.rewrite(part.residual()));
        }
        Dim fewer = columns.createPseudoRows();
        Iterator<Expr> compressed =
                Graphs.substitute(residuals, columns.valuesAlong(fewer)).iterator();
        List<GaussianRows.Part> parts = rows.parts().stream()
                .map(part -> new GaussianRows.Part(compressed.next(), part.loadings(), part.noise()))
                .toList();
        return new GaussianRows(fewer, rows.count(), rows.basis(), parts);
    }

    private static List<Site> findDataSites(FactorGraph.Term term) {
        return term.sites().stream()
                .filter(site -> !(site instanceof Site.Latent))
                .toList();
    }
}
