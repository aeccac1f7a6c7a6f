package parallax.compiler.optimize;

import static parallax.graph.Functions.ADD;
import static parallax.graph.Functions.LOG;
import static parallax.graph.Functions.LOG1P;
import static parallax.graph.Functions.MULTIPLY;
import static parallax.graph.Functions.RESTRICT;
import static parallax.graph.Functions.SATURATION;
import static parallax.graph.Functions.SOFTPLUS;
import static parallax.graph.Functions.SUBTRACT;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import parallax.compiler.loop.Task;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Graphs;
import parallax.graph.Reduce;
import parallax.graph.ScalarFunction;

/** Takes a long sum of logarithms as the logarithm of a running product, which is several times faster. */
public final class LogSums {
    /** Logarithms that are only summed. The planner leaves them to that sum. */
    public static final ScalarFunction DEFERRED_LOG = ScalarFunction.unary("deferred log", Math::log, null);

    public static final ScalarFunction DEFERRED_LOG1P = ScalarFunction.unary("deferred log1p", Math::log1p, null);

    public static final ScalarFunction PAST_SATURATION =
            ScalarFunction.unary("past saturation", x -> Math.max(x - SATURATION, 0), null);

    private static final int MIN_TERMS = 16;

    /** A larger weight would amplify the rounding error of a product near 1. */
    private static final double MAX_WEIGHT = 1e3;

    private static final double MIN_PRODUCT = 1e-290;
    private static final double MAX_PRODUCT = 1e290;

    private LogSums() {}

    /** Defers plain logarithms. That keeps the absolute error but not the relative one, so it suits an objective only. */
    public static Expr deferLogs(Expr objective) {
        Map<Expr, Expr> deferred = new HashMap<>();
        Set<Expr> seen = new HashSet<>();
        Deque<Expr> terms = new ArrayDeque<>(List.of(objective));
        while (!terms.isEmpty()) {
            Expr term = terms.pop();
            if (!seen.add(term)) {
                continue;
            }
            if (term.is(ADD)
                    || term.is(RESTRICT)
                    || term.is(SUBTRACT)
                    || (term.is(MULTIPLY) && term.args().stream().anyMatch(LogSums::isSmallConstant))) {
                terms.addAll(term.args());
            } else if (isLongSumOf(LOG, term)) {
                deferred.put(
                        term, term.over(List.of(DEFERRED_LOG.apply(term.arg(0).arg(0)))));
            }
        }
        return Graphs.substitute(objective, deferred);
    }

    /** Defers log(1 + x), which keeps the relative error too, and so suits any node. */
    static Expr deferLog1p(Expr node) {
        if (isLongSumOf(LOG1P, node)) {
            return node.over(List.of(DEFERRED_LOG1P.apply(node.arg(0).arg(0))));
        } else if (isLongSumOf(SOFTPLUS, node)) {
            return node.over(List.of(DEFERRED_LOG1P.apply(node.arg(0).arg(1))))
                    .plus(node.over(List.of(PAST_SATURATION.apply(node.arg(0).arg(0)))));
        }
        return node;
    }

    /** How to add up these terms. */
    public static Task.Mode modeFor(Expr terms) {
        if (terms.is(DEFERRED_LOG)) {
            return Task.Mode.LOG_SUM;
        }
        return terms.is(DEFERRED_LOG1P) ? Task.Mode.LOG1P_SUM : Task.Mode.SUM;
    }

    private static boolean isLongSumOf(ScalarFunction function, Expr node) {
        return node.op() instanceof Reduce sum
                && sum.kind() == Reduce.Kind.SUM
                && sum.over().cells() >= MIN_TERMS
                && node.arg(0).is(function);
    }

    private static boolean isSmallConstant(Expr weight) {
        return weight.isConstant() && Math.abs(weight.value().get()) <= MAX_WEIGHT;
    }

    /** Called by generated code for each factor. A product that would leave the safe range is added to {@code work[total]} as a log, and reset to 1. */
    public static double multiply(double[] work, int total, double product, double factor) {
        double next = product * factor;
        if (next > MIN_PRODUCT && next < MAX_PRODUCT) {
            return next;
        }
        work[total] += Math.log(product) + Math.log(factor);
        return 1;
    }

    /** The same for factors 1 + x. It carries the product less 1, so that tiny terms are not rounded away. */
    public static double compound(double[] work, int total, double productMinusOne, double x) {
        double next = productMinusOne * (1 + x) + x;
        if (next > -0.5 && next < MAX_PRODUCT) {
            return next;
        }
        work[total] += Functions.log1p(productMinusOne) + Functions.log1p(x);
        return 0;
    }
}
