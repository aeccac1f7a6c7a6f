package parallax.rewrite.internal.eliminate;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import parallax.density.FactorGraph;
import parallax.distribution.NonCentrable;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.Indexing;
import parallax.internal.structure.AffineForm;
import parallax.model.Site;
import parallax.rewrite.internal.analysis.GaussianNoise;
import parallax.rewrite.internal.analysis.GaussianRows;
import parallax.rewrite.internal.analysis.RewriteNotApplicableException;
import parallax.rewrite.internal.analysis.RowGroup;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * Gaussian data with some latents integrated out, and those latents' posterior given it.
 *
 * @param noiseShape the rows, and the entries of all the latents in one row
 * @param rows the data of each group
 */
public record Marginal(
        List<GaussianLatent> latents,
        List<Site.Observed> children,
        Shape noiseShape,
        List<RowGroup> groups,
        List<GaussianRows> rows) {
    /** With more latents per row than this, a factorisation for every row costs more than sampling them does. */
    private static final int MAX_LATENTS_IF_COVARIANCE_VARIES = 12;

    /** The mean of a site, as loadings on the latents' standard normal noise plus an offset. */
    private record Mean(Expr loadings, Expr offset) {}

    /** With {@code findsEqualRows}, rows whose loadings and noise depend on equal data share one factorisation. */
    public static Marginal of(FactorGraph joint, List<GaussianLatent> latents, boolean findsEqualRows)
            throws RewriteNotApplicableException {
        Dim row = latents.get(0).row();
        List<Shape> blocks =
                latents.stream().map(latent -> Shape.of(latent.basis())).toList();
        Dim basis = latents.size() == 1
                ? latents.get(0).basis()
                : Dim.of(
                        latents.get(0).basis().name() + " and others",
                        blocks.stream().mapToInt(Shape::size).sum());
        List<Site.Observed> children = latents.stream()
                .flatMap(latent -> latent.children().stream())
                .distinct()
                .toList();
        refuseTyingDiscreteCells(joint, latents, children);
        List<Mean> means = new ArrayList<>();
        List<Expr> parameters = new ArrayList<>();
        for (Site.Observed child : children) {
            Mean mean = splitMean(child, latents, basis, blocks);
            means.add(mean);
            parameters.add(mean.loadings());
            parameters.addAll(GaussianNoise.findScales(child));
        }
        List<RowGroup> groups = mustKeepRows(joint, latents)
                ? List.of(RowGroup.whole(row))
                : RowGroup.groupByCovariance(row, children, findsEqualRows ? parameters : List.of());

        List<GaussianRows> allRows = new ArrayList<>();
        for (RowGroup group : groups) {
            List<GaussianRows.Part> parts = new ArrayList<>();
            for (int i = 0; i < children.size(); i++) {
                group.partOf(
                                children.get(i),
                                means.get(i).loadings(),
                                means.get(i).offset())
                        .ifPresent(parts::add);
            }
            allRows.add(new GaussianRows(group.own(), group.own().size(), basis, parts));
        }
        if (basis.size() > MAX_LATENTS_IF_COVARIANCE_VARIES
                && means.stream().anyMatch(mean -> mean.loadings().shape().contains(row))
                && (!findsEqualRows || 2 * countRowsWithOwnLoadings(joint, allRows) > row.size())) {
            throw new RewriteNotApplicableException(
                    "each row would need a factorisation of its own, of size " + basis.size());
        }

        return new Marginal(latents, children, Shape.of(row, basis), groups, allRows);
    }

    /** A discrete site does not count, since enumeration gives it one outcome at a time for all rows. */
    private static int countRowsWithOwnLoadings(FactorGraph joint, List<GaussianRows> groups) {
        int count = 0;
        for (GaussianRows group : groups) {
            Map<Expr, Expr> outcomes = new HashMap<>();
            joint.discreteSites()
                    .forEach(site -> outcomes.put(
                            site.value(),
                            Expr.variable(site.name(), site.shape().without(group.row()))));
            List<Expr> loadings =
                    group.parts().stream().map(GaussianRows.Part::loadings).toList();
            count += Expr.spanOf(Graphs.substitute(loadings, outcomes)).contains(group.row())
                    ? group.row().size()
                    : 0;
        }
        return count;
    }

    /** The log density of each row. */
    public Expr logDensity() {
        return scatterGroups(i -> rows.get(i).rowLogDensities());
    }

    /** The values of the latents that standard normal noise stands for, under their posterior. */
    public List<Expr> latentsFrom(Expr noise) {
        Expr standard = scatterGroups(i -> rows.get(i).latentsFrom(groups.get(i).select(noise)));
        List<Expr> values = new ArrayList<>();
        int start = 0;
        for (GaussianLatent latent : latents) {
            Expr positions = Indexing.flatIndex(start, latent.site().shape().without(latent.row()));
            values.add(latent.prior().fromStandard(standard.take(noiseShape.get(1), positions)));
            start += latent.basis().size();
        }
        return values;
    }

    private Expr scatterGroups(IntFunction<Expr> ofGroup) {
        return IntStream.range(0, groups.size())
                .mapToObj(i -> groups.get(i).scatter(ofGroup.apply(i)))
                .reduce(Expr.of(0), Expr::plus);
    }

    /** A discrete site can be summed out only cell by cell, and a row's marginal depends on all of the row's cells at once. */
    private static void refuseTyingDiscreteCells(
            FactorGraph joint, List<GaussianLatent> latents, List<Site.Observed> children)
            throws RewriteNotApplicableException {
        for (Site.Latent discrete : joint.discreteSites()) {
            Shape withinRow = discrete.shape().without(latents.get(0).row());
            if (!joint.keeps(discrete)
                    && children.stream()
                            .anyMatch(child ->
                                    !child.shape().sharedWith(withinRow).isScalar())
                    && sharesTerm(joint, discrete, latents)) {
                throw new RewriteNotApplicableException(
                        "that would tie the cells of the discrete \"" + discrete.name() + "\" together");
            }
        }
    }

    private static boolean sharesTerm(FactorGraph joint, Site.Latent site, List<GaussianLatent> latents) {
        return latents.stream().anyMatch(latent -> !Collections.disjoint(joint.termsUsing(site), latent.terms()));
    }

    private static Mean splitMean(Site.Observed child, List<GaussianLatent> latents, Dim basis, List<Shape> blocks)
            throws RewriteNotApplicableException {
        Expr offset = GaussianNoise.meanOf(child.distribution()).orElseThrow();
        List<Expr> loadings = new ArrayList<>();
        for (GaussianLatent latent : latents) {
            Expr standard = Expr.variable("standard", latent.site().shape());
            Expr value = withValidScale(latent.prior()).fromStandard(standard);
            AffineForm form =
                    AffineForm.of(Graphs.substitute(offset, Map.of(latent.site().value(), value)), standard);
            requireAffineByRow(form, standard, latent.row());
            loadings.add(form.computeCoefficients(latent.row(), latent.basis()));
            offset = form.computeOffset(latent.row());
        }
        Set<Expr> inLoadings = Graphs.variables(loadings);
        if (latents.stream()
                .anyMatch(latent -> inLoadings.contains(latent.site().value()))) {
            throw new RewriteNotApplicableException("it is multiplied by another per-row latent");
        }
        return new Mean(loadings.size() == 1 ? loadings.get(0) : Indexing.join(basis, loadings, blocks), offset);
    }

    private static void requireAffineByRow(AffineForm form, Expr x, Dim row) throws RewriteNotApplicableException {
        for (Expr node : form.nodes()) {
            if (!node.equals(x) && node.op().actsOn().contains(row)) {
                throw new RewriteNotApplicableException(
                        "it is used across rows, by " + node.op().name());
            } else if (!node.equals(x) && form.terms().contains(node)) {
                throw new RewriteNotApplicableException(
                        "it enters a mean through " + node.op().name() + ", which is not linear in it");
            }
        }
    }

    /** Squaring would hide a negative sd, which the model as written rejects. This makes it NaN. */
    private static NonCentrable withValidScale(NonCentrable prior) {
        return prior instanceof Normal normal && !normal.sd().isConstant()
                ? Normal.meanSd(normal.mean(), normal.sd().log().exp())
                : prior;
    }

    /** Subsampling and enumeration work row by row, and cannot see through a split into groups. */
    public static boolean mustKeepRows(FactorGraph joint, List<GaussianLatent> latents) {
        return joint.trace().subsamples().stream()
                        .anyMatch(subsample ->
                                subsample.dim().equals(latents.get(0).row()))
                || joint.discreteSites().stream().anyMatch(site -> sharesTerm(joint, site, latents));
    }
}
