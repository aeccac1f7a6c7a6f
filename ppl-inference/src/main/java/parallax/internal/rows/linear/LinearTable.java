package parallax.internal.rows.linear;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import parallax.distribution.Bernoulli;
import parallax.distribution.Distribution;
import parallax.distribution.MultivariateNormal;
import parallax.distribution.NegativeBinomial;
import parallax.distribution.Normal;
import parallax.distribution.Parameter;
import parallax.distribution.Poisson;
import parallax.distribution.StudentT;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.Leaf;
import parallax.internal.rows.RowTemplate;
import parallax.internal.structure.AffineForm;
import parallax.internal.structure.FactorStructure;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * A table whose likelihood has a closed form in the scores, as expressions over global sites. Its predictor is loadings times
 * scores, plus effects times covariates, plus the intercept, plus any effect of the row. The intercept and diagonal noise may also span the rows' groups.
 *
 * @param effects over features and covariates; null if the covariates do not enter
 * @param noise the noise variance; for a link, what it amounts to (Nakagawa and Schielzeth 2013). Correlated noise has the
 *     features' twin too
 * @param shape the shape of a negative binomial, or the degrees of freedom of Student's t; otherwise 0
 * @param rowEffectSd the prior sd of the row's effect; 0 if there is none
 */
public record LinearTable(
        CellLikelihood likelihood,
        Expr loadings,
        Expr intercept,
        @Nullable Expr effects,
        Expr noise,
        Expr shape,
        Expr rowEffectSd) {
    private record Noise(CellLikelihood likelihood, Expr variance, Expr shape) {}

    /** A Gaussian table with no other term than scores times loadings. */
    public static LinearTable createGaussian(Expr loadings, Expr noise) {
        return new LinearTable(CellLikelihood.GAUSSIAN, loadings, Expr.of(0), null, noise, Expr.of(0), Expr.of(0));
    }

    /** The tables of a model whose rows have no latent but standard normal scores, or {@link LinearScores}, and each table's row effect; empty unless all have a closed form. */
    public static Optional<List<LinearTable>> findAll(RowTemplate template, FactorStructure structure) {
        if (!(structure.hasStandardScores(template.trace())
                        || LinearScores.find(template, structure).isPresent())
                || !template.hasExchangeableRows()) {
            return Optional.empty();
        }
        List<LinearTable> tables = new ArrayList<>();
        for (RowTemplate.Table table : template.tables()) {
            LinearTable linear =
                    find(template, table, structure, structure.tables().get(tables.size()));
            if (linear == null) {
                return Optional.empty();
            }
            tables.add(linear);
        }
        long rowEffectCount = tables.stream().filter(LinearTable::hasRowEffect).count();
        Set<Expr> used = Graphs.variables(structure.tables().stream()
                .map(FactorStructure.Table::predictor)
                .toList());
        boolean coversAllSites = template.findRowSites().size() == 1 + tables.size() + rowEffectCount
                && template.findLocalLatents().stream().allMatch(site -> used.contains(site.value()));
        return coversAllSites ? Optional.of(List.copyOf(tables)) : Optional.empty();
    }

    public boolean hasRowEffect() {
        return !rowEffectSd.isAll(0);
    }

    /** The same table with other loadings. */
    public LinearTable withLoadings(Expr others) {
        return new LinearTable(likelihood, others, intercept, effects, noise, shape, rowEffectSd);
    }

    /** The same table without groups: its intercept and noise are their means over {@code group}, with these weights. */
    public LinearTable pool(Expr weights, Dim group) {
        UnaryOperator<Expr> average = value -> value.shape().contains(group) ? value.dot(weights, group) : value;
        return new LinearTable(
                likelihood, loadings, average.apply(intercept), effects, average.apply(noise), shape, rowEffectSd);
    }

    /** The same table with each expression changed. */
    public LinearTable map(UnaryOperator<Expr> change) {
        return new LinearTable(
                likelihood,
                change.apply(loadings),
                change.apply(intercept),
                effects == null ? null : change.apply(effects),
                change.apply(noise),
                change.apply(shape),
                change.apply(rowEffectSd));
    }

    private static @Nullable LinearTable find(
            RowTemplate template, RowTemplate.Table table, FactorStructure structure, FactorStructure.Table product) {
        Dim row = structure.row();
        Expr predictor = product.predictor();
        Site.Observed site = table.site();
        if (predictor == null || !site.scale().isAll(1) || !isMaskedOnlyByData(table)) {
            return null;
        }
        AffineForm form = AffineForm.of(
                template.replaceRowsByGroups(predictor), node -> node.shape().contains(row) && !node.isConstant());
        Expr covariates =
                table.covariates() != null && form.terms().contains(table.covariates()) ? table.covariates() : null;
        Normal rowEffect = findRowEffect(template.trace(), form, row);
        if (form.terms().size() != 1 + (covariates == null ? 0 : 1) + (rowEffect == null ? 0 : 1)) {
            return null;
        }
        Expr intercept = form.computeOffset(row)
                .plus(LinearScores.find(template, structure)
                        .map(scores -> scores.computeOffset(product.loadings(), structure.factor()))
                        .orElse(Expr.of(0)))
                .expand(Shape.of(table.feature()));
        Expr effects = covariates == null
                ? null
                : FactorStructure.findCoefficients(
                                predictor, covariates, row, covariates.shape().get(1))
                        .expand(Shape.of(table.feature(), covariates.shape().get(1)));
        Noise noise = findNoise(site.distribution(), predictor, intercept);
        if (noise == null) {
            return null;
        }
        Expr variance = site.distribution().eventShape().isScalar()
                ? template.replaceRowsByGroups(noise.variance)
                : noise.variance;
        if (dependsOnRows(List.of(variance, noise.shape, intercept), row)) {
            return null;
        }
        return new LinearTable(
                noise.likelihood,
                product.loadings(),
                intercept,
                effects,
                variance,
                noise.shape,
                rowEffect == null ? Expr.of(0) : rowEffect.sd());
    }

    private static @Nullable Noise findNoise(Distribution distribution, Expr predictor, Expr intercept) {
        Expr none = Expr.of(0);
        if (distribution instanceof Normal normal && normal.mean().equals(predictor)) {
            return new Noise(CellLikelihood.GAUSSIAN, normal.sd().square(), none);
        } else if (distribution instanceof MultivariateNormal normal
                && normal.mean().equals(predictor)) {
            return new Noise(CellLikelihood.GAUSSIAN, normal.covariance(), none);
        } else if (distribution instanceof StudentT t && t.location().equals(predictor)) {
            return new Noise(
                    CellLikelihood.STUDENT_T,
                    t.scale().square().times(t.df().plus(3)).dividedBy(t.df().plus(1)),
                    t.df());
        } else if (distribution instanceof Bernoulli binary && binary.logit().equals(Optional.of(predictor))) {
            return new Noise(CellLikelihood.BERNOULLI, Expr.of(Math.PI * Math.PI / 3), none);
        } else if (distribution instanceof Poisson counts && counts.logRate().equals(predictor)) {
            return new Noise(CellLikelihood.POISSON, intercept.negate().softplus(), none);
        } else if (distribution instanceof NegativeBinomial
                && distribution.parameters().get(0).equals(Parameter.real("log mean", predictor))) {
            Expr shape = distribution.parameters().get(1).value();
            return new Noise(
                    CellLikelihood.NEGATIVE_BINOMIAL,
                    intercept.negate().softplus().plus(shape.pow(-1)),
                    shape);
        }
        return null;
    }

    /** The prior of a latent with one cell for each row, if that is added to the predictor, and is normal with mean 0. */
    private static @Nullable Normal findRowEffect(Trace trace, AffineForm form, Dim row) {
        for (Site.Latent site : trace.sites(Site.Latent.class)) {
            if (form.terms().contains(site.value())
                    && site.shape().equals(Shape.of(row))
                    && site.scale().isAll(1)
                    && site.distribution() instanceof Normal prior
                    && prior.mean().isAll(0)
                    && prior.batchShape().isScalar()
                    && !dependsOnRows(List.of(prior.sd()), row)
                    && form.rebuild(Map.of(site.value(), Expr.of(1)), offset -> Expr.of(0), Shape.of(row))
                            .isAll(1)) {
                return prior;
            }
        }
        return null;
    }

    private static boolean isMaskedOnlyByData(RowTemplate.Table table) {
        return Graphs.inOrder(List.of(table.site().present())).stream()
                .allMatch(node ->
                        !node.args().isEmpty() || node.equals(table.present()) || node.op() instanceof Leaf.Fill);
    }

    static boolean dependsOnRows(List<Expr> values, Dim row) {
        return Graphs.inOrder(values).stream().anyMatch(node -> node.shape().contains(row));
    }
}
