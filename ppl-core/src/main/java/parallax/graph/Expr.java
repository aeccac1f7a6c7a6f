package parallax.graph;

import java.util.Collections;
import java.util.List;
import parallax.BadInputException;
import parallax.numerics.Randomness;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * An immutable value over named dimensions: data, an unknown, or the result of an operation on other expressions.
 *
 * <p>Arithmetic works cell by cell and lines its operands up by dimension. A condition is 1 where it holds and 0
 * elsewhere. Linear algebra is in {@link LinearAlgebra}, and recurrences are in {@link States}. An expression equals only
 * itself.
 */
public final class Expr {
    private final Op op;
    private final List<Expr> args;
    private final Shape shape;

    Expr(Op op, List<Expr> args, Shape shape) {
        this.op = op;
        this.args = List.copyOf(args);
        this.shape = shape;
    }

    /** A node, or its value if every argument is known. */
    static Expr node(Op op, List<Expr> args, Shape shape) {
        for (Expr arg : args) {
            if (!arg.isConstant()) {
                return new Expr(op, args, shape);
            }
        }
        List<Tensor> values = args.stream().map(Expr::value).toList();
        return of(op.evaluate(values, shape, new Randomness(0)));
    }

    /** A known number. */
    public static Expr of(double value) {
        return fill(value, Shape.SCALAR);
    }

    /** Known numbers. */
    public static Expr of(Tensor values) {
        double first = values.size() == 0 ? 0 : values.cell(0);
        boolean uniform = values.find(value -> Double.compare(value, first) != 0) < 0;
        return uniform ? fill(first, values.shape()) : new Leaf.Data(values).applyTo(List.of());
    }

    /** Known numbers, in which the last dimension runs fastest. */
    public static Expr of(double[] values, Dim... dims) {
        return of(Tensor.of(values, dims));
    }

    /** Known whole numbers, such as counts or group indices. */
    public static Expr of(int[] values, Dim... dims) {
        return of(Tensor.of(values, dims));
    }

    /** A known table, with one array per row. */
    public static Expr of(double[][] rows, Dim row, Dim column) {
        return of(Tensor.of(rows, row, column));
    }

    /** One number in every cell. */
    public static Expr fill(double value, Shape shape) {
        return new Leaf.Fill(value, shape).applyTo(List.of());
    }

    /** 0, 1, 2 and so on along a dimension. */
    public static Expr index(Dim dim) {
        return Indexing.ramp(0, 1, dim);
    }

    /** A new unknown. A model gets its unknowns from {@code sample} instead. */
    public static Expr variable(String name, Shape shape) {
        return new Leaf.Variable(name, shape).applyTo(List.of());
    }

    /** One value where the condition holds and another elsewhere. The branch not taken may be NaN. */
    public static Expr where(Expr condition, Expr ifTrue, Expr ifFalse) {
        return ifTrue.onlyWhere(condition).plus(ifFalse.onlyWhere(condition.equalTo(0)));
    }

    /** The given values, one per position of a new dimension. */
    public static Expr stack(Dim dim, Expr... values) {
        return Indexing.join(dim, List.of(values), Collections.nCopies(values.length, Shape.SCALAR));
    }

    /** Two values end to end: the first along its dimension, then the second along its own. */
    public static Expr concatenate(Dim whole, Expr first, Dim firstDim, Expr second, Dim secondDim) {
        return Indexing.join(whole, List.of(first, second), List.of(Shape.of(firstDim), Shape.of(secondDim)));
    }

    /** All the dimensions that any of the values has. */
    public static Shape spanOf(List<Expr> values) {
        Shape span = Shape.SCALAR;
        for (Expr value : values) {
            span = span.isScalar() ? value.shape : span.with(value.shape);
        }
        return span;
    }

    // Inspection

    /** The dimensions. */
    public Shape shape() {
        return shape;
    }

    /** The operation that gives this value. */
    public Op op() {
        return op;
    }

    /** The operation's arguments. */
    public List<Expr> args() {
        return args;
    }

    /** One of the operation's arguments. */
    public Expr arg(int index) {
        return args.get(index);
    }

    /** Whether this is the result of the given function. */
    public boolean is(ScalarFunction function) {
        return op instanceof Elementwise elementwise && elementwise.function() == function;
    }

    /** Whether every cell is known to equal the number. */
    public boolean isAll(double number) {
        return op instanceof Leaf.Fill fill && fill.value() == number;
    }

    /** Whether the value is known. Operations on known values are carried out at once. */
    public boolean isConstant() {
        return op instanceof Leaf && !(op instanceof Leaf.Variable);
    }

    /** The numbers of a {@linkplain #isConstant() known} value. */
    public Tensor value() {
        if (!isConstant()) {
            throw new BadInputException("The value of " + this + " is not known until the model is fitted.");
        }
        return op.evaluate(List.of(), shape, new Randomness(0));
    }

    /** The same operation on other arguments. */
    public Expr over(List<Expr> newArgs) {
        return newArgs.equals(args) ? this : op.applyTo(newArgs);
    }

    Expr requiring(Shape dims) {
        if (!shape.with(dims).equals(shape)) {
            throw new BadInputException(this + " spans " + shape + ", and lacks " + dims.without(shape) + ".");
        }
        return this;
    }

    // Arithmetic

    /** The sum. */
    public Expr plus(Expr other) {
        return Functions.ADD.apply(this, other);
    }

    /** The sum. */
    public Expr plus(double other) {
        return plus(of(other));
    }

    /** The difference. */
    public Expr minus(Expr other) {
        return Functions.SUBTRACT.apply(this, other);
    }

    /** The difference. */
    public Expr minus(double other) {
        return minus(of(other));
    }

    /** The product. */
    public Expr times(Expr other) {
        return Functions.MULTIPLY.apply(this, other);
    }

    /** The product. */
    public Expr times(double other) {
        return times(of(other));
    }

    /** The quotient. */
    public Expr dividedBy(Expr other) {
        return Functions.DIVIDE.apply(this, other);
    }

    /** The quotient. */
    public Expr dividedBy(double other) {
        return dividedBy(of(other));
    }

    /** This to the power of the other. */
    public Expr pow(Expr other) {
        return Functions.POWER.apply(this, other);
    }

    /** This to the power of the other. */
    public Expr pow(double other) {
        return pow(of(other));
    }

    /** The larger of the two. */
    public Expr max(Expr other) {
        return Functions.MAX.apply(this, other);
    }

    /** The larger of the two. */
    public Expr max(double other) {
        return max(of(other));
    }

    /** The smaller of the two. */
    public Expr min(Expr other) {
        return negate().max(other.negate()).negate();
    }

    /** The smaller of the two. */
    public Expr min(double other) {
        return min(of(other));
    }

    /** -x. */
    public Expr negate() {
        return times(-1);
    }

    /** 1 - x. */
    public Expr complement() {
        return of(1).minus(this);
    }

    /** 1 / x. */
    public Expr reciprocal() {
        return pow(-1);
    }

    /** x * x. */
    public Expr square() {
        return pow(2);
    }

    /** The square root. */
    public Expr sqrt() {
        return pow(0.5);
    }

    // Functions

    /** The exponential. */
    public Expr exp() {
        return Functions.EXP.apply(this);
    }

    /** exp(x) - 1, accurate near 0. */
    public Expr expm1() {
        return Transcendentals.EXPM1.apply(this);
    }

    /** The natural logarithm. */
    public Expr log() {
        return Functions.LOG.apply(this);
    }

    /** log(1 + x), accurate near 0. */
    public Expr log1p() {
        return Functions.LOG1P.apply(this);
    }

    /** The absolute value. */
    public Expr abs() {
        return Functions.ABS.apply(this);
    }

    /** -1, 0 or 1. */
    public Expr sign() {
        return Transcendentals.SIGN.apply(this);
    }

    /** The largest whole number that is not greater. */
    public Expr floor() {
        return Transcendentals.FLOOR.apply(this);
    }

    /** The sine. */
    public Expr sin() {
        return Transcendentals.SIN.apply(this);
    }

    /** The cosine. */
    public Expr cos() {
        return Transcendentals.COS.apply(this);
    }

    /** The tangent. */
    public Expr tan() {
        return Transcendentals.TAN.apply(this);
    }

    /** The inverse tangent. */
    public Expr atan() {
        return Transcendentals.ATAN.apply(this);
    }

    /** The hyperbolic tangent. */
    public Expr tanh() {
        return Transcendentals.TANH.apply(this);
    }

    /** The error function. */
    public Expr erf() {
        return Transcendentals.ERF.apply(this);
    }

    /** The log of the gamma function, for positive x. */
    public Expr logGamma() {
        return Transcendentals.LOG_GAMMA.apply(this);
    }

    /** The derivative of {@link #logGamma}. */
    public Expr digamma() {
        return Transcendentals.DIGAMMA.apply(this);
    }

    /** The inverse logit, 1 / (1 + exp(-x)). */
    public Expr sigmoid() {
        return Functions.SIGMOID.apply(this, Functions.ODDS.apply(this));
    }

    /** log(x / (1 - x)). */
    public Expr logit() {
        return log().minus(complement().log());
    }

    /** log(1 + exp(x)), without overflow. */
    public Expr softplus() {
        return Functions.SOFTPLUS.apply(this, Functions.ODDS.apply(this));
    }

    /** log(exp(x) + exp(y)), without overflow. Either may be minus infinity. */
    public Expr logAddExp(Expr other) {
        Expr shift = Functions.SHIFT.apply(max(other));
        return minus(shift).exp().plus(other.minus(shift).exp()).log().plus(shift);
    }

    // Conditions

    /** Where this is less than the other. */
    public Expr lessThan(Expr other) {
        return Functions.LESS.apply(this, other);
    }

    /** Where this is less than the other. */
    public Expr lessThan(double other) {
        return lessThan(of(other));
    }

    /** Where this is not greater than the other. */
    public Expr atMost(Expr other) {
        return Functions.AT_MOST.apply(this, other);
    }

    /** Where this is not greater than the other. */
    public Expr atMost(double other) {
        return atMost(of(other));
    }

    /** Where this is greater than the other. */
    public Expr greaterThan(Expr other) {
        return Functions.LESS.apply(other, this);
    }

    /** Where this is greater than the other. */
    public Expr greaterThan(double other) {
        return greaterThan(of(other));
    }

    /** Where this is not less than the other. */
    public Expr atLeast(Expr other) {
        return Functions.AT_MOST.apply(other, this);
    }

    /** Where this is not less than the other. */
    public Expr atLeast(double other) {
        return atLeast(of(other));
    }

    /** Where this equals the other. */
    public Expr equalTo(Expr other) {
        return Functions.EQUAL.apply(this, other);
    }

    /** Where this equals the other. */
    public Expr equalTo(double other) {
        return equalTo(of(other));
    }

    /** This where the condition holds, and elsewhere 0, even in place of NaN. */
    public Expr onlyWhere(Expr condition) {
        return Functions.MASK.apply(this, condition);
    }

    // Along dimensions

    /** The sum of all cells. */
    public Expr sum() {
        return sum(shape);
    }

    /** The sum along a dimension. */
    public Expr sum(Dim dim) {
        return sum(Shape.of(dim));
    }

    /** The sum along several dimensions. */
    public Expr sum(Shape dims) {
        return new Reduce(Reduce.Kind.SUM, dims).applyTo(List.of(this));
    }

    /** The mean along a dimension. */
    public Expr mean(Dim dim) {
        return sum(dim).dividedBy(dim.size());
    }

    /** The largest cell along a dimension. */
    public Expr max(Dim dim) {
        return new Reduce(Reduce.Kind.MAX, Shape.of(dim)).applyTo(List.of(this));
    }

    /** The smallest cell along a dimension. */
    public Expr min(Dim dim) {
        return negate().max(dim).negate();
    }

    /** The sum of products along a dimension that both have: an inner, matrix or tensor product. */
    public Expr dot(Expr other, Dim dim) {
        return dot(other, Shape.of(dim));
    }

    /** The sum of products along several dimensions that both have. */
    public Expr dot(Expr other, Shape dims) {
        return new Dot(dims).applyTo(List.of(this, other));
    }

    /** log(sum(exp(x))) along a dimension, without overflow. */
    public Expr logSumExp(Dim dim) {
        Expr shift = Functions.SHIFT.apply(max(dim));
        return minus(shift).exp().sum(dim).log().plus(shift);
    }

    /** The log of {@link #softmax}. */
    public Expr logSoftmax(Dim dim) {
        return minus(logSumExp(dim));
    }

    /** exp(x), scaled to sum to 1 along a dimension. */
    public Expr softmax(Dim dim) {
        return logSoftmax(dim).exp();
    }

    /** The running total along a dimension. */
    public Expr cumulativeSum(Dim dim) {
        return States.scan(dim, of(0), total -> total.plus(requiring(Shape.of(dim))))
                .after();
    }

    // Indexing, from 0

    /** The cells at the given positions of a dimension, such as each row's group effect. */
    public Expr take(Dim dim, Expr positions) {
        return Indexing.take(this, Shape.of(dim), List.of(positions));
    }

    /** The cells at one position of a dimension. */
    public Expr at(Dim dim, int position) {
        return take(dim, of(position));
    }

    /** The cells from {@code start} on that fill {@code part}, which replaces {@code dim}. */
    public Expr slice(Dim dim, int start, Dim part) {
        return take(dim, Indexing.ramp(start, 1, part));
    }

    /** The same cells along another dimension of the same size. */
    public Expr rename(Dim dim, Dim renamed) {
        if (dim.size() != renamed.size()) {
            throw new BadInputException(dim + " cannot be renamed to " + renamed + ": their sizes differ.");
        }
        return slice(dim, 0, renamed);
    }

    /** The sum of the cells in each group, given each cell's position along {@code group}. */
    public Expr sumByGroup(Dim group, Expr positions) {
        return Indexing.scatter(this, Shape.of(group), List.of(positions));
    }

    /** This value, repeated along those of the dimensions that it lacks. */
    public Expr expand(Shape dims) {
        return shape.containsAll(dims) ? this : plus(fill(0, dims));
    }

    @Override
    public String toString() {
        return Graphs.print(this, Graphs.PRINT_DEPTH);
    }
}
