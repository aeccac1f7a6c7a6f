package parallax.inference.internal.initialization;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import parallax.compiler.Program;
import parallax.density.FactorGraph;
import parallax.density.UnconstrainedParameter;
import parallax.graph.Expr;
import parallax.rewrite.Explanation;
import parallax.rewrite.internal.RewritePipeline;
import parallax.rewrite.internal.reparameterize.CurvatureForm;
import parallax.rewrite.internal.reparameterize.DrawMoments;
import parallax.rewrite.internal.reparameterize.Parameterization;
import parallax.tensor.Tensor;

/** One choice of coordinates for a model's Gaussian latents, from which warm-up can derive the others and move its chains to them. */
public final class Standardization {
    /** The rewrites before any latent was standardised. It is only ever copied. */
    private final RewritePipeline base;

    private final RewritePipeline rewrites;
    private final CurvatureForm form;

    Standardization(RewritePipeline base, RewritePipeline rewrites, CurvatureForm form) {
        this.base = base;
        this.rewrites = rewrites;
        this.form = form;
    }

    public CurvatureForm getForm() {
        return form;
    }

    public boolean hasStandardizedSites() {
        return !rewrites.getInverses().isEmpty();
    }

    public FactorGraph getJoint() {
        return rewrites.getJoint();
    }

    public Explanation getExplanation() {
        return rewrites.getExplanation();
    }

    public Parameterization getParameterization() {
        return rewrites.getParameterization();
    }

    /** The standardisation by the prior alone. */
    public Standardization deriveNonCentred() {
        return derive(CurvatureForm.NONE, Map.of(), Map.of());
    }

    /** The one by the diagonal curvature over the range of {@code draws}, which are in these coordinates. */
    public Standardization deriveDiagonal(List<double[]> draws) {
        DrawMoments moments = DrawMoments.of(
                base.getJoint(),
                draws.stream().map(compileMap(rewrites, base).get()).toList());
        return derive(CurvatureForm.DIAGONAL, moments.means(), moments.sds());
    }

    private Standardization derive(CurvatureForm otherForm, Map<Expr, Tensor> means, Map<Expr, Tensor> sds) {
        RewritePipeline other = base.copy();
        return new Standardization(base, other, other.standardize(otherForm, () -> means, sds));
    }

    /** Gives each thread a function from a point in these coordinates to the same values of the sites in those of {@code other}. */
    public Supplier<UnaryOperator<double[]>> compileMapTo(Standardization other) {
        return compileMap(rewrites, other.rewrites);
    }

    /** See {@link RewritePipeline#hasDenseRows}. */
    public boolean hasDenseRows() {
        return rewrites.hasDenseRows();
    }

    private static Supplier<UnaryOperator<double[]>> compileMap(RewritePipeline from, RewritePipeline to) {
        List<UnconstrainedParameter> unknowns = to.getJoint().unknowns();
        List<Expr> blocks = unknowns.stream()
                .map(unknown -> to.getInverses()
                        .getOrDefault(
                                unknown.site(),
                                from.getInverses().containsKey(unknown.site())
                                        ? UnconstrainedParameter.unconstrain(unknown.site())
                                        : unknown.coordinates()))
                .toList();
        Program program = Program.of(
                from.getJoint().unknowns().stream()
                        .map(UnconstrainedParameter::coordinates)
                        .toList(),
                from.getJoint().inCoordinates(blocks),
                unknowns.stream().map(unknown -> unknown.coordinates().shape()).toList());
        return () -> program.newRunner()::evaluate;
    }
}
