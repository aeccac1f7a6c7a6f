package parallax.internal.rows.linear;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import parallax.distribution.HalfNormal;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.internal.rows.RowTemplate;
import parallax.internal.structure.AffineForm;
import parallax.internal.structure.FactorStructure;
import parallax.model.Site;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * A prior of the scores that differs between rows and keeps their closed form, as expressions over global sites. It is normal, its variance may
 * depend on the row's group, and its mean may be linear in the row's basis functions.
 *
 * @param variances over the factors and any groups
 * @param coefficients those of the mean, over the factors and the basis functions; null if the mean is 0
 * @param isHalfNormal whether the prior is half-normal instead. Its mean then joins the intercept of each {@link LinearTable}
 */
public record LinearScores(Expr variances, @Nullable Expr coefficients, boolean isHalfNormal) {
    /** Empty if the prior has another form, or is normal in a template with neither groups nor basis functions. */
    public static Optional<LinearScores> find(RowTemplate template, FactorStructure structure) {
        List<Expr> bases = template.listInputs(RowTemplate.Input.BASIS);
        boolean hasInputs = !bases.isEmpty()
                || !template.listInputs(RowTemplate.Input.GROUPS).isEmpty();
        Dim row = structure.row();
        for (Site.Latent site : template.findLocalLatents()) {
            if (!site.value().equals(structure.scores()) || !site.scale().isAll(1)) {
                continue;
            }
            if (site.distribution() instanceof HalfNormal prior) {
                Expr variances = template.replaceRowsByGroups(
                        prior.meanAndVariance().orElseThrow().variance());
                return LinearTable.dependsOnRows(List.of(variances), row)
                        ? Optional.empty()
                        : Optional.of(new LinearScores(variances, null, true));
            } else if (hasInputs && site.distribution() instanceof Normal prior) {
                Expr variances = template.replaceRowsByGroups(prior.sd().square());
                AffineForm mean =
                        AffineForm.of(prior.mean(), node -> node.shape().contains(row) && !node.isConstant());
                if (LinearTable.dependsOnRows(List.of(variances), row)
                        || !mean.computeOffset(row).isAll(0)) {
                    return Optional.empty();
                } else if (mean.terms().isEmpty()) {
                    return Optional.of(new LinearScores(variances, null, false));
                } else if (mean.terms().equals(Set.copyOf(bases)) && bases.size() == 1) {
                    Dim function = bases.get(0).shape().get(1);
                    Expr coefficients = FactorStructure.findCoefficients(prior.mean(), bases.get(0), row, function);
                    return Optional.of(new LinearScores(
                            variances, coefficients.expand(Shape.of(structure.factor(), function)), false));
                }
            }
        }
        return Optional.empty();
    }

    /** What the mean of half-normal scores adds to the predictor of a table with these {@code loadings}; otherwise 0. */
    Expr computeOffset(Expr loadings, Dim factor) {
        return isHalfNormal
                ? loadings.dot(variances.sqrt().times(HalfNormalPrior.OFFSET).expand(Shape.of(factor)), factor)
                : Expr.of(0);
    }

    /** The same prior with each expression changed. */
    public LinearScores map(UnaryOperator<Expr> change) {
        return new LinearScores(
                change.apply(variances), coefficients == null ? null : change.apply(coefficients), isHalfNormal);
    }
}
