package parallax.inference.meanfield.internal.quadrature;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ObjIntConsumer;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Graphs;
import parallax.internal.structure.AffineForm;

/**
 * The expectation of a {@link CellDensity} under normal predictors, as a graph. A summand that is linear in the predictors, or the exponential
 * of their sum, has a closed form. The others go by quadrature.
 */
final class CellExpectation {
    /** A larger table gets three points, which are exact to degree 5. */
    private static final int MAX_CELLS_OF_FINE_RULE = 20_000;

    private static final int FINE_POINT_COUNT = 9;
    private static final int COARSE_POINT_COUNT = 3;

    private final List<Expr> predictors;
    private final Set<Expr> varying;
    private final int pointCount;
    private final GaussHermiteRule rule;
    private final Map<Kind, Expr> parts = new HashMap<>();

    private enum Kind {
        CONSTANT,
        LINEAR,
        EXPONENTIAL,
        GENERAL
    }

    CellExpectation(CellDensity density) {
        predictors = density.predictors();
        varying = Graphs.dependents(List.of(density.function()), Set.copyOf(predictors));
        pointCount = density.shape().cells() > MAX_CELLS_OF_FINE_RULE ? COARSE_POINT_COUNT : FINE_POINT_COUNT;
        rule = GaussHermiteRule.of(pointCount);
        splitSum(
                density.function(),
                1,
                (summand, sign) -> parts.merge(classify(summand), summand.times(sign), Expr::plus));
    }

    private void splitSum(Expr sum, int sign, ObjIntConsumer<Expr> action) {
        if (AffineForm.isSum(sum) && varying.contains(sum)) {
            splitSum(sum.arg(0), sign, action);
            splitSum(sum.arg(1), sum.is(Functions.ADD) ? sign : -sign, action);
        } else {
            action.accept(sum, sign);
        }
    }

    private Kind classify(Expr summand) {
        if (!varying.contains(summand)) {
            return Kind.CONSTANT;
        } else if (predictors.containsAll(
                AffineForm.of(summand, varying::contains).terms())) {
            return Kind.LINEAR;
        } else if (!summand.is(Functions.EXP)) {
            return Kind.GENERAL;
        }
        List<Expr> exponents = new ArrayList<>();
        splitSum(summand.arg(0), 1, (exponent, sign) -> exponents.add(sign > 0 ? exponent : exponent.negate()));
        exponents.removeIf(exponent -> Collections.disjoint(Graphs.variables(List.of(exponent)), predictors));
        return exponents.stream()
                        .allMatch(exponent ->
                                predictors.contains(exponent) && Collections.frequency(exponents, exponent) == 1)
                ? Kind.EXPONENTIAL
                : Kind.GENERAL;
    }

    private Expr getPart(Kind kind) {
        return parts.getOrDefault(kind, Expr.of(0));
    }

    /** How the expectation is computed, for the fit's explanation. */
    String describe() {
        return parts.containsKey(Kind.GENERAL)
                ? "by Gauss-Hermite quadrature with " + pointCount + " points"
                : "whose expectation has a closed form";
    }

    /** The summands that depend on no predictor. */
    Expr getConstantPart() {
        return getPart(Kind.CONSTANT);
    }

    /**
     * The expectation, with or without the {@link #getConstantPart constant part}.
     *
     * @param known replaces the density's data and constants
     */
    Expr integrate(List<Expr> means, List<Expr> variances, Map<Expr, Expr> known, boolean includesConstant) {
        List<Expr> tilted = new ArrayList<>();
        for (int index = 0; index < means.size(); index++) {
            tilted.add(means.get(index).plus(variances.get(index).times(0.5)));
        }
        Expr closedForm = evaluate(Kind.LINEAR, means, known)
                .plus(evaluate(Kind.EXPONENTIAL, tilted, known))
                .plus(includesConstant ? evaluate(Kind.CONSTANT, means, known) : Expr.of(0));
        return parts.containsKey(Kind.GENERAL)
                ? closedForm.plus(rule.integrate(
                        arguments -> evaluate(Kind.GENERAL, arguments, known),
                        means,
                        variances.stream().map(Expr::sqrt).toList()))
                : closedForm;
    }

    private Expr evaluate(Kind kind, List<Expr> arguments, Map<Expr, Expr> known) {
        Map<Expr, Expr> replacements = new HashMap<>(known);
        for (int index = 0; index < arguments.size(); index++) {
            replacements.put(predictors.get(index), arguments.get(index));
        }
        return Graphs.substitute(getPart(kind), replacements);
    }
}
