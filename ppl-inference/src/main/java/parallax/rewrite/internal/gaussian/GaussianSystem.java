package parallax.rewrite.internal.gaussian;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import parallax.graph.ChainRule;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Gradients;
import parallax.graph.Graphs;
import parallax.graph.Indexing;
import parallax.graph.internal.sparse.SparseFactorization;
import parallax.graph.internal.sparse.SparseSubstitution;
import parallax.numerics.internal.linalg.SparsePattern;
import parallax.rewrite.internal.analysis.RewriteNotApplicableException;
import parallax.tensor.Dim;

/** The normal distribution of some variables whose log density is a sum of {@link Product}s, as expressions in the other unknowns. */
final class GaussianSystem {
    /** In the log density at an estimate. The tails of a scale make it larger, and it must stay far below 1 there. */
    private static final double MAX_ROUNDING_ERROR = 1e-7;

    private final List<Expr> variables;
    private final Map<Expr, Expr> origin;
    private final List<Expr> nodeValues;
    private final SparseFactorization factorization;
    private final Dim cell;
    private final Expr values;
    private final Expr pivots;
    private final Expr multipliers;

    /** What the dense rows do to the noise of the sparse factorisation. */
    private final LowRankUpdate update;
    /** The mean deviation of each cell where the nodes that are eliminated after it are at the origin. */
    private final Expr offsets;

    /** The origin has a known value for each variable. Rounding errors grow with the distance of the mean from it. */
    GaussianSystem(List<Expr> variables, Map<Expr, Expr> origin, PrecisionAssembler assembler, List<DenseRow> denseRows)
            throws RewriteNotApplicableException {
        this.variables = List.copyOf(variables);
        this.origin = origin;
        nodeValues = assembler.getNodeValues();
        factorization = assembler.getFactorization();
        SparsePattern pattern = factorization.ldl().getPattern();
        cell = Dim.of("Gaussian cell", pattern.getFreeCount());
        Dim value = factorization.getValueDim();
        values = assembler.getValues();
        Expr factor = factorization.apply(values);
        pivots = factor.slice(value, 0, cell);
        multipliers = factor.slice(value, value.size() - pattern.getEntryCount(), factorization.getEntryDim());
        update = new LowRankUpdate(cell);
        Expr gradient = substituteForward(assembler.assembleVector(origin));
        if (denseRows.isEmpty()) {
            offsets = gradient.dividedBy(pivots);
            return;
        }
        Expr noiseGradient = scaleNoise(gradient);
        for (DenseRow row : denseRows) {
            Expr coefficients = scaleNoise(
                    substituteForward(extendToNodes(join(cell, row.computeCoefficients(variables, origin)))));
            update.add(coefficients, row.precision());
            noiseGradient = noiseGradient.minus(
                    coefficients.times(Graphs.substitute(row.value(), origin).times(row.precision())));
        }
        offsets = scaleNoise(update.multiply(update.multiplyTransposed(noiseGradient)));
    }

    private Expr substituteForward(Expr nodes) {
        return new SparseSubstitution(factorization.ldl(), false)
                .apply(multipliers, nodes)
                .slice(factorization.getNodeDim(), 0, cell);
    }

    private Expr extendToNodes(Expr cells) {
        return cells.sumByGroup(factorization.getNodeDim(), Expr.index(cell));
    }

    private Expr scaleNoise(Expr noise) {
        return noise.times(pivots.pow(-0.5));
    }

    /** The cells of all the variables, end to end. */
    Dim getCellDim() {
        return cell;
    }

    /** The log of the Jacobian determinant of {@link #transform}. */
    Expr getLogDeterminant() {
        return pivots.log().sum().times(-0.5).plus(update.getLogDeterminant());
    }

    /** The value of each variable for which standard normal numbers along {@link #getCellDim} stand. */
    List<Expr> transform(Expr standard) {
        return split(substitute(offsets.plus(scaleNoise(update.multiply(standard)))));
    }

    /** The sd of each cell of each variable, given the cells that are eliminated after it. */
    List<Expr> getConditionalSds() {
        return split(pivots.pow(-0.5));
    }

    /** The inverse of {@link #transform}, for each variable in terms of all of them. */
    List<Expr> invertTransform() {
        Dim node = factorization.getNodeDim();
        Dim entry = factorization.getEntryDim();
        SparsePattern pattern = factorization.ldl().getPattern();
        Expr joined = join(node, nodeValues);
        Expr nodes = joined.minus(Graphs.substitute(joined, origin));
        Expr means = multipliers
                .times(nodes.take(node, Expr.of(pattern.getRows(), entry)))
                .sumByGroup(node, Expr.of(pattern.getColumns(), entry));
        return split(update.solve(
                nodes.minus(means).slice(node, 0, cell).minus(offsets).times(pivots.sqrt())));
    }

    /** The mean of each variable, with no gradient. The density is stationary there, so its gradient needs none. */
    List<Expr> getDetachedMeans() {
        return split(Functions.STOP_GRADIENT.apply(substitute(offsets)));
    }

    private Expr substitute(Expr deviations) {
        Dim node = factorization.getNodeDim();
        return new SparseSubstitution(factorization.ldl(), true)
                .apply(multipliers, extendToNodes(deviations))
                .slice(node, 0, cell)
                .plus(Graphs.substitute(join(cell, variables), origin));
    }

    /** The cells of the parts, end to end. */
    static Expr join(Dim whole, List<Expr> parts) {
        return Indexing.join(whole, parts, parts.stream().map(Expr::shape).toList());
    }

    /** A vector along the cells, in the shapes of the variables. */
    private List<Expr> split(Expr vector) {
        List<Expr> parts = new ArrayList<>();
        int first = 0;
        for (Expr variable : variables) {
            parts.add(vector.take(cell, Indexing.flatIndex(first, variable.shape())));
            first += variable.shape().size();
        }
        return parts;
    }

    /** Declines a matrix that is not positive definite at the estimate, or whose determinant there is lost to rounding. */
    void requireAccuracy(SiteEstimate estimate) throws RewriteNotApplicableException {
        Expr known = estimate.evaluate(values);

        Expr variable = Expr.variable("values", values.shape());
        Expr logDeterminant = factorization
                .apply(variable)
                .slice(factorization.getValueDim(), 0, cell)
                .log()
                .sum();
        Expr gradient =
                Gradients.of(logDeterminant, List.of(variable), ChainRule.IEEE).get(0);
        Expr errors = Graphs.substitute(gradient, Map.of(variable, known)).times(known);
        if (!(errors.square().sum().sqrt().value().get() * Math.ulp(1.0) < MAX_ROUNDING_ERROR)) {
            throw new RewriteNotApplicableException("its precision matrix is too nearly singular");
        }
    }
}
