package parallax.graph;

import java.util.List;
import java.util.Objects;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;

/**
 * A function of one or two numbers, with its derivative. It applies cell by cell and is fused into compiled loops.
 *
 * <pre>{@code
 * ScalarFunction sinh = ScalarFunction.unary("sinh", Math::sinh, (x, y) -> y.square().plus(1).sqrt());
 * Expr wave = sinh.apply(theta);
 * }</pre>
 */
public final class ScalarFunction {
    private final String name;
    private final @Nullable DoubleUnaryOperator unary;
    private final @Nullable DoubleBinaryOperator binary;
    private final @Nullable Derivative derivative;
    private final @Nullable Partial byFirst;
    private final @Nullable Partial bySecond;

    /** The derivative of a function of one number. */
    @FunctionalInterface
    public interface Derivative {
        /** The derivative at {@code x}, where the function's value is {@code result}. */
        Expr at(Expr x, Expr result);
    }

    /** A partial derivative of a function of two numbers. */
    @FunctionalInterface
    public interface Partial {
        /** The derivative at {@code (x, y)}, where the function's value is {@code result}. */
        Expr at(Expr x, Expr y, Expr result);
    }

    private ScalarFunction(String name, DoubleUnaryOperator arithmetic, @Nullable Derivative derivative) {
        this.name = name;
        this.unary = arithmetic;
        this.binary = null;
        this.derivative = derivative;
        this.byFirst = null;
        this.bySecond = null;
    }

    private ScalarFunction(
            String name, DoubleBinaryOperator arithmetic, @Nullable Partial byFirst, @Nullable Partial bySecond) {
        this.name = name;
        this.unary = null;
        this.binary = arithmetic;
        this.derivative = null;
        this.byFirst = byFirst;
        this.bySecond = bySecond;
    }

    /** A pure function of one number. A null derivative is zero. */
    public static ScalarFunction unary(String name, DoubleUnaryOperator arithmetic, @Nullable Derivative derivative) {
        return new ScalarFunction(name, arithmetic, derivative);
    }

    /** A pure function of two numbers. A null partial derivative is zero. */
    public static ScalarFunction binary(
            String name, DoubleBinaryOperator arithmetic, @Nullable Partial byFirst, @Nullable Partial bySecond) {
        return new ScalarFunction(name, arithmetic, byFirst, bySecond);
    }

    /** The function of each cell, with the arguments lined up by dimension. */
    public Expr apply(Expr... args) {
        int arity = unary == null ? 2 : 1;
        if (args.length != arity) {
            throw new BadInputException(name + " takes " + arity + " arguments, not " + args.length + ".");
        }
        return new Elementwise(this).applyTo(List.of(args));
    }

    /** The name for printing. */
    public String name() {
        return name;
    }

    /** The {@link DoubleUnaryOperator} or {@link DoubleBinaryOperator} that generated code calls. */
    public Object arithmetic() {
        return unary == null ? Objects.requireNonNull(binary) : unary;
    }

    double compute(double x, double y) {
        return unary == null ? Objects.requireNonNull(binary).applyAsDouble(x, y) : unary.applyAsDouble(x);
    }

    @Nullable
    Expr derivative(int argument, Expr node) {
        if (unary != null) {
            return derivative == null ? null : derivative.at(node.arg(0), node);
        }
        Partial partial = argument == 0 ? byFirst : bySecond;
        return partial == null ? null : partial.at(node.arg(0), node.arg(1), node);
    }
}
