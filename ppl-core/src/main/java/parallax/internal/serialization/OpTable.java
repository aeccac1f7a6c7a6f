package parallax.internal.serialization;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import parallax.distribution.internal.special.CauchyIntegral;
import parallax.distribution.internal.special.DrawFunctions;
import parallax.distribution.internal.special.Factorials;
import parallax.distribution.internal.special.IncompleteIntegrals;
import parallax.distribution.internal.special.LogProbabilities;
import parallax.distribution.internal.special.NormalIntegral;
import parallax.distribution.internal.special.SaddlePoint;
import parallax.distribution.internal.special.Sort;
import parallax.distribution.internal.special.StandardSampler;
import parallax.graph.Blockwise;
import parallax.graph.Dot;
import parallax.graph.Draw;
import parallax.graph.Elementwise;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Gather;
import parallax.graph.Gradients;
import parallax.graph.Leaf;
import parallax.graph.LinearAlgebra;
import parallax.graph.Op;
import parallax.graph.Operation;
import parallax.graph.Reduce;
import parallax.graph.ScalarFunction;
import parallax.graph.Scan;
import parallax.graph.Scatter;
import parallax.graph.internal.sparse.SparseFactorization;
import parallax.graph.internal.sparse.SparseOperation;
import parallax.graph.internal.sparse.SparseSubstitution;
import parallax.graph.internal.transform.Speculation;
import parallax.numerics.internal.linalg.SparseLdl;
import parallax.numerics.internal.linalg.SparsePattern;
import parallax.tensor.Dim;
import parallax.tensor.Layout;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * The closed table of built-in operations. Its case labels are the file format: add to them, and never change or remove one. If
 * an operation's {@code name()} changes, keep its old label too.
 */
final class OpTable {
    private static final String ABSORBING_MULTIPLY = "absorbing *";

    private OpTable() {}

    /** Returns the term of a node that is not a variable; null if its function, operation or sampler is not built in. */
    static @Nullable Term describe(Expr node) {
        Op op = node.op();
        Term head = op instanceof Leaf leaf ? describeConstant(leaf) : describeOp(op);
        Term term = head == null ? null : head.with(node.args());
        return term == null || (op instanceof Blockwise && !isRebuiltAs(term, op)) ? null : term;
    }

    private static Term describeConstant(Leaf leaf) {
        Shape shape = leaf.shape();
        if (leaf instanceof Leaf.Fill fill) {
            return Term.of("fill", shape, fill.value());
        } else if (leaf instanceof Leaf.Ramp ramp) {
            List<Integer> strides =
                    shape.dims().stream().map(ramp.steps()::stride).toList();
            return Term.of("ramp", shape, ramp.steps().offset()).with(strides);
        }
        return Term.of(
                "data",
                shape,
                DMatrixRMaj.wrap(shape.size(), 1, ((Leaf.Data) leaf).values().sharedCells()));
    }

    private static @Nullable Term describeOp(Op op) {
        if (op instanceof Elementwise elementwise) {
            ScalarFunction function = elementwise.function();
            String name = function == Functions.ABSORBING_MULTIPLY ? ABSORBING_MULTIPLY : function.name();
            return findFunction(name) == function ? Term.of(name) : null;
        } else if (op instanceof Reduce reduce) {
            return Term.of(reduce.kind() == Reduce.Kind.SUM ? "reduceSum" : "reduceMax", reduce.over());
        } else if (op instanceof Dot dot) {
            return Term.of("dot", dot.over());
        } else if (op instanceof Gather gather) {
            return Term.of("gather", gather.dims());
        } else if (op instanceof Scatter scatter) {
            return Term.of("scatter", scatter.dims(), scatter.over());
        } else if (op instanceof Scan scan) {
            return Term.of(
                    "scan", scan.time(), scan.backwards(), scan.initial(), scan.state(), scan.inputs(), scan.body());
        } else if (op instanceof Draw draw) {
            return draw.sampler() instanceof StandardSampler sampler
                    ? Term.of("draw", draw.key(), sampler.name())
                    : null;
        }
        Operation operation = ((Blockwise) op).operation();
        if (operation instanceof SparseOperation sparse) {
            return describeSparse(op.name(), sparse.ldl().getPattern());
        }
        List<Shape> inputs = operation.inputs();
        return inputs.isEmpty() ? null : Term.of(op.name(), inputs.get(0));
    }

    private static Term describeSparse(String name, SparsePattern pattern) {
        return Term.of(name, pattern.getFreeCount())
                .with(Stream.of(pattern.getOrder(), pattern.getColumnStarts(), pattern.getRows())
                        .map(indices -> DMatrixRMaj.wrap(
                                indices.length,
                                1,
                                Arrays.stream(indices).asDoubleStream().toArray()))
                        .toList());
    }

    private static SparseLdl createLdl(Term term) {
        IntFunction<int[]> getIndices = index -> Arrays.stream(term.get(index, DMatrixRMaj.class).data)
                .mapToInt(cell -> (int) cell)
                .toArray();
        return new SparseLdl(
                new SparsePattern(getIndices.apply(1), getIndices.apply(2), getIndices.apply(3), term.integer(0)));
    }

    /** A user's operation may have the name of a built-in one, and then need not even accept the same arguments. */
    private static boolean isRebuiltAs(Term term, Op op) {
        try {
            Expr rebuilt = create(term);
            return rebuilt != null && rebuilt.op().equals(op);
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            return false;
        }
    }

    /** Returns the node of a term; null if its kind is not in this table. */
    static @Nullable Expr create(Term t) {
        return switch (t.kind()) {
            case "fill" -> Expr.fill(t.number(1), t.shape(0));
            case "data" -> createData(t.shape(0), t.get(1, DMatrixRMaj.class));
            case "ramp" -> createRamp(t);
            case "reduceSum" -> t.expr(1).sum(t.shape(0));
            case "reduceMax" -> new Reduce(Reduce.Kind.MAX, t.shape(0)).applyTo(List.of(t.expr(1)));
            case "dot" -> t.expr(1).dot(t.expr(2), t.shape(0));
            case "gather" -> new Gather(t.shape(0)).applyTo(t.getFrom(1, Expr.class));
            case "scatter" -> new Scatter(t.shape(0), t.shape(1)).applyTo(t.getFrom(2, Expr.class));
            case "scan" ->
                new Scan(t.dim(0), t.flag(1), t.shape(2), t.expr(3), t.getList(4, Expr.class), t.expr(5))
                        .applyTo(t.getFrom(6, Expr.class));
            case "draw" -> new Draw(t.text(0), StandardSampler.valueOf(t.text(1))).applyTo(t.getFrom(2, Expr.class));
            case "cholesky" -> LinearAlgebra.cholesky(t.expr(1), getBlockDim(t));
            case "choleskyGradient" -> differentiateCholesky(t.expr(1), t.expr(2), getBlockDim(t));
            case "solveLower" -> LinearAlgebra.solveLower(t.expr(1), t.expr(2), getBlockDim(t));
            case "solveLowerTransposed" -> LinearAlgebra.solveLowerTransposed(t.expr(1), t.expr(2), getBlockDim(t));
            case "inverse" -> LinearAlgebra.inverse(t.expr(1), getBlockDim(t));
            case "logDeterminant" -> LinearAlgebra.logDeterminant(t.expr(1), getBlockDim(t));
            case "sparseFactor" -> new SparseFactorization(createLdl(t)).apply(t.expr(4));
            case "sparseSubstituteForward" -> new SparseSubstitution(createLdl(t), false).apply(t.expr(4), t.expr(5));
            case "sparseSubstituteBackward" -> new SparseSubstitution(createLdl(t), true).apply(t.expr(4), t.expr(5));
            case "sort" -> new Sort(getBlockDim(t)).apply(t.expr(1));
            case "betaLogOdds" -> new IncompleteIntegrals.BetaLogOdds().apply(t.expr(1), t.expr(2), t.expr(3));
            default -> {
                ScalarFunction function = findFunction(t.kind());
                yield function == null
                        ? null
                        : function.apply(t.getFrom(0, Expr.class).toArray(new Expr[0]));
            }
        };
    }

    private static @Nullable ScalarFunction findFunction(String name) {
        Expr x = Expr.variable("x", Shape.SCALAR);
        return switch (name) {
            case "+" -> Functions.ADD;
            case "-" -> Functions.SUBTRACT;
            case "*" -> Functions.MULTIPLY;
            case ABSORBING_MULTIPLY -> Functions.ABSORBING_MULTIPLY;
            case "/" -> Functions.DIVIDE;
            case "^" -> Functions.POWER;
            case "<" -> Functions.LESS;
            case "<=" -> Functions.AT_MOST;
            case "==" -> Functions.EQUAL;
            case "exp" -> Functions.EXP;
            case "log" -> Functions.LOG;
            case "log1p" -> Functions.LOG1P;
            case "where" -> Functions.MASK;
            case "require" -> Functions.REQUIRE;
            case "restrict" -> Functions.RESTRICT;
            case "odds" -> Functions.ODDS;
            case "sigmoid" -> Functions.SIGMOID;
            case "sigmoidDerivative" -> Functions.SIGMOID_DERIVATIVE;
            case "softplus" -> Functions.SOFTPLUS;
            case "stopGradient" -> Functions.STOP_GRADIENT;
            case "shift" -> Functions.SHIFT;
            case "unlikely" -> Speculation.UNLIKELY;
            case "sign" -> getFunction(x.sign());
            case "floor" -> getFunction(x.floor());
            case "abs" -> getFunction(x.abs());
            case "max" -> getFunction(x.max(x));
            case "expm1" -> getFunction(x.expm1());
            case "sin" -> getFunction(x.sin());
            case "cos" -> getFunction(x.cos());
            case "tan" -> getFunction(x.tan());
            case "atan" -> getFunction(x.atan());
            case "tanh" -> getFunction(x.tanh());
            case "erf" -> getFunction(x.erf());
            case "logGamma" -> getFunction(x.logGamma());
            case "digamma" -> getFunction(x.digamma());
            case "trigamma" -> getFunction(Gradients.of(x.digamma(), List.of(x)).get(0));
            case "logRising" -> Factorials.LOG_RISING;
            case "logRisingDerivative" -> Factorials.LOG_RISING_DERIVATIVE;
            case "gammaLogOdds" -> IncompleteIntegrals.GAMMA_LOG_ODDS;
            case "log1mExp" -> LogProbabilities.COMPLEMENT;
            case "logNormalCdf" -> NormalIntegral.LOG_CDF;
            case "logNormalCdfDerivative" -> NormalIntegral.LOG_CDF_DERIVATIVE;
            case "normalQuantile" -> NormalIntegral.QUANTILE;
            case "logCauchyTail" -> CauchyIntegral.LOG_TAIL;
            case "poissonHalfDeviance" -> SaddlePoint.HALF_DEVIANCE;
            case "stirlingRemainder" -> SaddlePoint.STIRLING_REMAINDER;
            case "gammaDraw" -> DrawFunctions.GAMMA_DRAW;
            case "rejectWeightGradient" -> DrawFunctions.REJECT_WEIGHT_GRADIENT;
            case "straightThrough" -> DrawFunctions.STRAIGHT_THROUGH;
            case "advanceUlps" -> DrawFunctions.ADVANCE;
            case "requireAccepted" -> DrawFunctions.REQUIRE_ACCEPTED;
            default -> null;
        };
    }

    private static ScalarFunction getFunction(Expr node) {
        return ((Elementwise) node.op()).function();
    }

    private static Dim getBlockDim(Term term) {
        return term.shape(0).get(0);
    }

    private static Expr createData(Shape shape, DMatrixRMaj cells) {
        if (cells.getNumElements() != shape.cells()) {
            throw new IllegalArgumentException(cells.getNumElements() + " numbers do not fill " + shape);
        }
        return new Leaf.Data(Tensor.wrap(shape, cells.data)).applyTo(List.of());
    }

    private static Expr createRamp(Term term) {
        Shape shape = term.shape(0);
        Map<Dim, Integer> strides = new HashMap<>();
        for (int axis = 0; axis < shape.rank(); axis++) {
            strides.put(shape.get(axis), term.integer(2 + axis));
        }
        return new Leaf.Ramp(new Layout(term.integer(1), strides), shape).applyTo(List.of());
    }

    private static @Nullable Expr differentiateCholesky(Expr factor, Expr factorGradient, Dim dim) {
        Op cholesky = LinearAlgebra.cholesky(Expr.variable("x", Shape.of(dim, dim.twin())), dim)
                .op();
        return cholesky instanceof Blockwise blockwise
                ? blockwise.operation().gradient(0, factor, factorGradient)
                : null;
    }
}
