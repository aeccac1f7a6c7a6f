package parallax.inference.internal.conjugacy;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import parallax.graph.Dot;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Gather;
import parallax.graph.Graphs;
import parallax.graph.Leaf;
import parallax.graph.Op;
import parallax.graph.Reduce;
import parallax.graph.Scatter;
import parallax.inference.internal.family.BernoulliFamily;
import parallax.inference.internal.family.CategoricalFamily;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.PoissonFamily;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.WishartFamily;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** Multiplies the expressions of one site out into polynomials in the statistics of the nodes. */
final class Expansion {
    private static final Op LOG_GAMMA =
            Expr.variable("x", Shape.SCALAR).logGamma().op();

    private final Map<Expr, Node> nodes;
    private final Map<Expr, Double> origins;
    private final KnownValues known;
    private final double inflation;
    private final ParametricAtoms parametric;
    private final IndexExpansion indices = new IndexExpansion(this);
    private final MatrixExpansion matrices = new MatrixExpansion(this);
    private final Map<Expr, Polynomial> values = new HashMap<>();

    /** The known value of each variable that {@link #substituteData} introduced. */
    private final Map<Expr, Expr> residuals = new HashMap<>();

    /**
     * @param nodes the node of each variable
     * @param origins what the nodes of some variables measure them from
     * @param parametric tells which values depend on point estimates alone
     * @param present the cells of the site that count
     * @param inflation see {@link LogJoint#ROUNDING}
     */
    Expansion(
            Map<Expr, Node> nodes,
            Map<Expr, Double> origins,
            ParametricAtoms parametric,
            Expr present,
            double inflation) {
        this.parametric = parametric;
        this.nodes = nodes;
        this.origins = origins;
        known = new KnownValues(present, parametric);
        this.inflation = inflation;
    }

    /** Whether a value is the same under every variational factor: it is known, or a function of point estimates. */
    boolean isFixed(Expr x) {
        return x.isConstant() || parametric.accepts(x);
    }

    KnownValues getKnownValues() {
        return known;
    }

    @Nullable
    Node findNode(Expr variable) {
        return nodes.get(variable);
    }

    static boolean isLogGamma(Expr x) {
        return x.op().equals(LOG_GAMMA);
    }

    /** Replaces the variable {@code x} by {@code data}. A known square is not evaluated, so that its term has degree 2 in the data. */
    Expr substituteData(Expr logDensity, Expr x, Expr data) {
        Map<Expr, Expr> replacements = new HashMap<>(Map.of(x, data));
        for (Expr node : Graphs.dependents(List.of(logDensity), Set.of(x))) {
            if (node.is(Functions.POWER)
                    && node.arg(1).isAll(2)
                    && Graphs.variables(List.of(node)).size() == 1) {
                Expr residual = Expr.variable("residual", node.shape());
                residuals.put(residual, Graphs.substitute(node.arg(0), Map.of(x, data)));
                replacements.put(node, residual.square());
            }
        }
        return Graphs.substitute(logDensity, replacements);
    }

    Polynomial getLogBaseMeasure(Expr variable) {
        return Optional.ofNullable(nodes.get(variable))
                .flatMap(node -> node.family().getBaseMeasure())
                .map(statistic -> statistic(variable, statistic).times(-1))
                .orElse(Polynomial.ZERO);
    }

    /** The sum along all free axes, {@code dims}, with each product L L' of Cholesky factors replaced by their matrix. */
    Polynomial sum(Polynomial polynomial, Shape dims) {
        return new Polynomial(polynomial.sum(dims).monomials().stream()
                .flatMap(matrices::multiplyCholeskyFactors)
                .toList());
    }

    /** As {@link #value}, for a log probability, which may be that of an impossible outcome. */
    Polynomial valueOfLog(Expr x) {
        return value(clampLogOfZero(x));
    }

    private Expr clampLogOfZero(Expr x) {
        return isFixed(x)
                        && parametric.evaluateAtInitialValues(x).value().find(cell -> cell == Double.NEGATIVE_INFINITY)
                                >= 0
                ? x.max(LogJoint.LOG_OF_ZERO)
                : x;
    }

    Polynomial value(Expr x) {
        Polynomial value = values.get(x);
        if (value == null) {
            value = x.isConstant() ? known.expand(x) : unknown(x);
            values.put(x, value);
        }
        return value;
    }

    private Polynomial unknown(Expr x) {
        if (isVariableWith(x, Statistic.VALUE)) {
            return statistic(x, Statistic.VALUE).plus(origins.getOrDefault(x, 0.0));
        } else if (isFixed(x) && !isPolynomialOperation(x)) {
            double origin = origins.getOrDefault(x, 0.0);
            Expr function = known.replaceMissingValues(x).minus(origin);
            return Polynomial.of(new Atom.Parametric(function), function.shape())
                    .plus(origin);
        } else if (x.is(Functions.ADD)) {
            return value(x.arg(0)).plus(value(x.arg(1)));
        } else if (x.is(Functions.SUBTRACT)) {
            // Data is measured from the constant part of its mean, so that a large one does not cancel in the square.
            double level = x.arg(0).isConstant() ? value(x.arg(1)).number() : 0;
            return value(x.arg(0).minus(level)).minus(value(x.arg(1)).plus(-level));
        } else if (x.is(Functions.MULTIPLY)
                && x.arg(0).is(Functions.MASK)
                && x.arg(0).arg(1).equals(x.arg(1))) {
            // A count times a log probability, which is masked where the count is 0.
            return valueOfLog(x.arg(0).arg(0)).times(value(x.arg(1)));
        } else if (x.is(Functions.MULTIPLY) || x.op() instanceof Dot) {
            return value(x.arg(0)).times(value(x.arg(1))).sum(x.op().actsOn());
        } else if (x.is(Functions.DIVIDE)) {
            return value(x.arg(0)).times(power(x.arg(1), -1));
        } else if (x.is(Functions.POWER) && x.arg(1).op() instanceof Leaf.Fill exponent) {
            return power(x.arg(0), exponent.value());
        } else if (x.is(Functions.MASK) && x.arg(1).isConstant()) {
            return value(x.arg(0)).times(value(x.arg(1).equalTo(0).complement()));
        } else if (x.is(Functions.LOG)) {
            return log(x.arg(0));
        } else if (x.is(Functions.LOG1P)
                && x.arg(0).is(Functions.MULTIPLY)
                && x.arg(0).arg(1).isAll(-1)) {
            return logComplement(x.arg(0).arg(0));
        } else if (isLogGamma(x)) {
            return logGamma(x.arg(0));
        } else if (x.op() instanceof Reduce reduce && reduce.kind() == Reduce.Kind.SUM) {
            return matrices.findHalfLogDeterminant(x.arg(0), reduce.over())
                    .orElseGet(() -> value(x.arg(0)).sum(reduce.over()));
        } else if (x.op() instanceof Scatter scatter
                && hasKnownIndices(x)
                && scatter.dims().sharedWith(scatter.over()).isScalar()) {
            Polynomial scattered = value(x.arg(0));
            for (int i = 0; i < scatter.dims().rank(); i++) {
                scattered = scattered.times(
                        value(x.arg(i + 1).equalTo(Expr.index(scatter.dims().get(i)))));
            }
            return scattered.sum(scatter.over());
        }
        return matrices.expandOperation(x).orElseGet(() -> through(x, this::value, "value"));
    }

    /** These are multiplied out among point estimates too, so that the data stay apart from them and can be reduced to moments. */
    private static boolean isPolynomialOperation(Expr x) {
        return x.is(Functions.ADD)
                || x.is(Functions.SUBTRACT)
                || x.is(Functions.MULTIPLY)
                || x.is(Functions.DIVIDE)
                || x.op() instanceof Dot
                || (x.is(Functions.POWER) && x.arg(1).isAll(2));
    }

    Polynomial power(Expr x, double exponent) {
        if (exponent == 1) {
            return value(x);
        } else if (x.isConstant() || (isFixed(x) && exponent != 2)) {
            return value(x.pow(exponent));
        } else if (x.is(Functions.POWER) && x.arg(1).op() instanceof Leaf.Fill inner) {
            return power(x.arg(0), inner.value() * exponent);
        } else if (x.is(Functions.MULTIPLY) || x.is(Functions.DIVIDE)) {
            return power(x.arg(0), exponent).times(power(x.arg(1), x.is(Functions.DIVIDE) ? -exponent : exponent));
        } else if (x.op() instanceof Dot dot && dot.over().cells() == 1) {
            // The Cholesky factor of a 1 x 1 matrix is a square root, which the power must reach.
            return power(x.arg(0), exponent).times(power(x.arg(1), exponent)).sum(dot.over());
        } else if (exponent == 2 && (isFixed(x) || !(x.op() instanceof Gather && hasKnownIndices(x)))) {
            return value(x).square(inflation);
        }
        return through(x, part -> power(part, exponent), "power " + exponent);
    }

    Polynomial log(Expr x) {
        if (isFixed(x)) {
            return valueOfLog(x.log());
        } else if (isVariableWith(x, Statistic.LOG) && !(nodeOf(x).family() instanceof WishartFamily)) {
            return statistic(x, Statistic.LOG);
        } else if (isVariableWith(x, Statistic.LOG) && nodeOf(x).block().cells() == 1) {
            return matrices.logDeterminant(x, nodeOf(x).block().get(0));
        } else if (x.is(Functions.POWER) && isFixed(x.arg(1))) {
            return log(x.arg(0)).times(value(x.arg(1)));
        } else if (x.is(Functions.MULTIPLY) || x.is(Functions.DIVIDE)) {
            return log(x.arg(0)).plus(log(x.arg(1)).times(x.is(Functions.DIVIDE) ? -1 : 1));
        } else if (isComplement(x)) {
            return logComplement(x.arg(1));
        }
        return through(x, this::log, "logarithm");
    }

    private Polynomial logGamma(Expr x) {
        if (isFixed(x)) {
            return value(x.logGamma());
        } else if (x.is(Functions.ADD)
                && x.arg(1).isAll(1)
                && nodes.containsKey(x.arg(0))
                && nodeOf(x.arg(0)).family() instanceof PoissonFamily) {
            return statistic(x.arg(0), Statistic.LOG_FACTORIAL);
        }
        return isVariableWith(x, Statistic.LOG_GAMMA)
                ? statistic(x, Statistic.LOG_GAMMA)
                : through(x, this::logGamma, "log gamma function");
    }

    private Polynomial logComplement(Expr x) {
        if (isFixed(x)) {
            return log(x.complement());
        } else if (isVariableWith(x, Statistic.LOG_COMPLEMENT)) {
            return statistic(x, Statistic.LOG_COMPLEMENT);
        }
        return isComplement(x) ? log(x.arg(1)) : through(x, this::logComplement, "log of the complement");
    }

    /** Applies a function to a value that only repeats or picks the cells of others, by applying it to those. */
    Polynomial through(Expr x, Function<Expr, Polynomial> function, String what) {
        if (x.is(Functions.ADD) && x.arg(1).isAll(0)) {
            return function.apply(x.arg(0));
        } else if (x.op() instanceof Gather gather && hasKnownIndices(x)) {
            return indices.gather(function.apply(x.arg(0)), gather.dims(), x);
        }
        Set<Expr> variables = Graphs.variables(List.of(x));
        if (!Collections.disjoint(variables, residuals.keySet())) {
            return function.apply(clampLogOfZero(Graphs.substitute(x, residuals)));
        }
        variables.removeIf(this::isFixed);
        for (Expr variable : variables) {
            Node node = nodeOf(variable);
            Function<Expr, Polynomial> given =
                    value -> function.apply(clampLogOfZero(Graphs.substitute(x, Map.of(variable, value))));
            if (node.family() instanceof CategoricalFamily && keepsCellsApart(x, variable)) {
                Dim outcome = node.block().get(0).named(node.name() + " outcome");
                return indices.pick(given.apply(Expr.index(outcome)), outcome, variable);
            } else if (node.family() instanceof BernoulliFamily && keepsCellsApart(x, variable)) {
                Polynomial on = value(variable);
                return given.apply(Expr.of(1))
                        .times(on)
                        .plus(given.apply(Expr.of(0)).times(Polynomial.ONE.minus(on)));
            }
        }
        throw createRefusal(what, x);
    }

    static NotConjugateException createRefusal(String what, Expr x) {
        String names = Graphs.variables(List.of(x)).stream()
                .map(v -> '"' + v.op().name() + '"')
                .collect(Collectors.joining(", "));
        return new NotConjugateException(
                "it needs the " + what + " of " + x + ", which is not conjugate to the prior of " + names);
    }

    private static boolean keepsCellsApart(Expr x, Expr variable) {
        return Graphs.dependents(List.of(x), Set.of(variable)).stream()
                .allMatch(node -> node.equals(variable)
                        || node.op().actsOn().sharedWith(variable.shape()).isScalar());
    }

    private static boolean hasKnownIndices(Expr x) {
        return x.args().stream().skip(1).allMatch(Expr::isConstant);
    }

    private static boolean isComplement(Expr x) {
        return x.is(Functions.SUBTRACT) && x.arg(0).isAll(1);
    }

    private Node nodeOf(Expr variable) {
        Node node = nodes.get(variable);
        if (node == null) {
            throw new NotConjugateException("it depends on " + variable + ", which is sampled later in a scan");
        }
        return node;
    }

    private boolean isVariableWith(Expr x, Statistic statistic) {
        Node node = nodes.get(x);
        return node != null && node.family().has(statistic) && !(node.family() instanceof CategoricalFamily);
    }

    private Polynomial statistic(Expr variable, Statistic statistic) {
        Node node = nodeOf(variable);
        return Polynomial.of(new Atom.Expected(node.id(), statistic), node.shape());
    }
}
