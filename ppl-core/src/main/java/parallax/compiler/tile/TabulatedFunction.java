package parallax.compiler.tile;

import java.util.Set;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import parallax.graph.Functions;
import parallax.graph.ScalarFunction;
import parallax.numerics.internal.InlineExp;
import parallax.numerics.internal.VectorLog;

/**
 * A function that is an exponential or a logarithm of its last argument over the range of a table, and so takes several passes of its
 * own. Outside that range a cell gets the function's scalar arithmetic.
 */
record TabulatedFunction(ScalarFunction function, int first, int last, int result) implements Instruction {
    static final Set<ScalarFunction> FUNCTIONS =
            Set.of(Functions.EXP, Functions.ODDS, Functions.LOG, Functions.LOG1P, Functions.SOFTPLUS);

    @Override
    public void run(Tile tile) {
        double[] x = tile.registers[first];
        double[] y = tile.registers[last];
        double[] values = tile.registers[result];
        boolean isComplete = fillFromTable(y, values, tile);
        for (int i = 0; !isComplete && i < tile.length; i++) {
            if (Double.isNaN(values[i])) {
                values[i] = function.arithmetic() instanceof DoubleUnaryOperator unary
                        ? unary.applyAsDouble(x[i])
                        : ((DoubleBinaryOperator) function.arithmetic()).applyAsDouble(x[i], y[i]);
            }
        }
    }

    private boolean fillFromTable(double[] x, double[] values, Tile tile) {
        if (function == Functions.EXP || function == Functions.ODDS) {
            double limit = function == Functions.ODDS ? Functions.SATURATION : Double.POSITIVE_INFINITY;
            return InlineExp.fill(x, values, tile.length, limit);
        }
        return VectorLog.fill(function == Functions.LOG ? 0 : 1, x, values, tile.scratch, tile.length);
    }
}
