package parallax.internal.serialization;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import parallax.distribution.Autoregression;
import parallax.distribution.Categorical;
import parallax.distribution.Distribution;
import parallax.distribution.Flat;
import parallax.distribution.HalfCauchy;
import parallax.distribution.Laplace;
import parallax.distribution.LocationScale;
import parallax.distribution.Mixture;
import parallax.distribution.MultivariateNormal;
import parallax.distribution.Noise;
import parallax.distribution.Normal;
import parallax.distribution.Support;
import parallax.distribution.Tails;
import parallax.distribution.Truncated;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.Indexing;
import parallax.graph.LinearAlgebra;
import parallax.graph.Op;
import parallax.graph.Operation;
import parallax.graph.ScalarFunction;
import parallax.graph.States;
import parallax.internal.serialization.TraceCodec.Decoded;
import parallax.internal.serialization.TraceCodec.Encoded;
import parallax.model.Model;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.model.Units;
import parallax.numerics.Randomness;
import parallax.numerics.internal.archive.ModelState;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

class TraceCodecTest {
    private static final Dim FEATURE = Dim.of("feature", List.of("a", "b"));

    private static ScalarFunction createCubeRoot(double factor) {
        return ScalarFunction.unary("cbrt", x -> factor * Math.cbrt(x), (x, y) -> y.dividedBy(x.times(3)));
    }

    /** Doubles a vector. */
    private record Twice(Dim dim, String name) implements Operation {
        @Override
        public List<Shape> inputs() {
            return List.of(output());
        }

        @Override
        public Shape output() {
            return Shape.of(dim);
        }

        @Override
        public Runnable bind(double[][] inputs, double[] output) {
            return () -> Arrays.setAll(output, i -> 2 * inputs[0][i]);
        }

        @Override
        public Expr gradient(int input, Expr result, Expr resultGradient) {
            return resultGradient.times(2);
        }
    }

    /** The Laplace distribution again, as a user would write it. */
    private static final class OwnLaplace extends LocationScale {
        OwnLaplace(Expr location, Expr scale) {
            super(location, scale);
        }

        @Override
        protected Expr standardLogDensity(Expr z) {
            return z.abs().negate().minus(Math.log(2));
        }

        @Override
        protected Tails standardTails(Expr z) {
            return Laplace.locationScale(0, 1).tails(z);
        }

        @Override
        public OwnLaplace standardForm() {
            return new OwnLaplace(Expr.of(0), Expr.of(1));
        }
    }

    /** Factors in time, whose data is a free variable. */
    private static Trace createSeries(int rowCount, UnaryOperator<Expr> link) {
        return Model.of(m -> {
                    Dim row = m.dim("row", rowCount);
                    m.rowPlate(row);
                    Expr scale = m.sample("scale", HalfCauchy.scale(1));
                    Expr w = m.sample("w", Normal.meanSd(0, scale), FEATURE);
                    Expr z = m.sample("z", Autoregression.memoryShockSd(Expr.of(0.5), 1, row), row);
                    Expr mean = link.apply(z.cumulativeSum(row)).times(w);
                    m.observe("x", new OwnLaplace(mean, Expr.of(2)), Expr.variable("data", Shape.of(row, FEATURE)));
                })
                .trace();
    }

    private static Decoded resizeRows(Encoded encoded, int rowCount) {
        return TraceCodec.decode(
                encoded.state(),
                dim -> dim.name().equals("row") ? Dim.of("row", rowCount) : dim,
                encoded.userCode(),
                Expr::variable);
    }

    /** Evaluates the log joint and each site's draw, with every variable set to numbers that depend only on its name. */
    private static List<Tensor> evaluate(Trace trace) {
        List<Expr> roots = new ArrayList<>(List.of(trace.logJoint()));
        trace.sites(Site.Observed.class).forEach(site -> roots.add(site.draw()));
        Map<Expr, Tensor> point = new HashMap<>();
        for (Expr variable : Graphs.variables(roots)) {
            point.put(
                    variable,
                    Tensor.generate(
                            variable.shape(),
                            cell -> 1.0 / (cell + variable.op().name().length())));
        }
        List<Tensor> values = Graphs.evaluate(roots, point, new Randomness(1));
        assertThat(values.get(0).get()).isFinite();
        return values;
    }

    @Test
    void tableHasEveryBuiltInFunctionAndOperation() throws IllegalAccessException {
        List<Class<?>> classes = new ArrayList<>(SourceClasses.list("parallax/graph"));
        classes.addAll(SourceClasses.list("parallax/distribution"));
        Expr x = Expr.variable("x", Shape.SCALAR);
        int functionCount = 0;
        for (Class<?> type : classes) {
            for (Field field : type.getDeclaredFields()) {
                if (field.getType() == ScalarFunction.class && Modifier.isStatic(field.getModifiers())) {
                    field.setAccessible(true);
                    ScalarFunction function = (ScalarFunction) field.get(null);
                    Expr node = function.arithmetic() instanceof DoubleUnaryOperator
                            ? function.apply(x)
                            : function.apply(x, x);
                    assertThat(OpTable.describe(node)).as(field.toString()).isNotNull();
                    functionCount++;
                }
            }
        }
        assertThat(functionCount).isGreaterThan(50);
        // MatrixProduct, PackedCholesky, GaussianTerms and both Adjoints occur only in compiled programs.
        // SavedGraphTest, SavedDistributionTest and SparseCollapseTest encode the others.
        assertThat(classes.stream()
                        .filter(type -> !type.isInterface()
                                && (Operation.class.isAssignableFrom(type) || Op.class.isAssignableFrom(type)))
                        .map(Class::getSimpleName))
                .containsExactlyInAnyOrder(
                        "Variable",
                        "Data",
                        "Fill",
                        "Ramp",
                        "Elementwise",
                        "Reduce",
                        "Dot",
                        "Gather",
                        "Scatter",
                        "Draw",
                        "Scan",
                        "Blockwise",
                        "Cholesky",
                        "SparseFactorization",
                        "SparseSubstitution",
                        "Adjoint",
                        "Sweep",
                        "TriangularSolve",
                        "LuOperation",
                        "Sort",
                        "BetaLogOdds",
                        "MatrixProduct",
                        "PackedCholesky",
                        "Adjoint",
                        "GaussianTerms");
    }

    @Test
    void savedDistributionOfVectorsStillImputesFromTheKnownCells() {
        Dim pair = Dim.of("pair", 2);
        Shape shape = Shape.of(Dim.of("row", 3), pair);
        Distribution original = MultivariateNormal.meanCovariance(
                0, LinearAlgebra.identity(pair).plus(4), pair);
        Distribution saved = new SavedDistribution(SavedDistribution.describe(original, shape));
        Expr present = Expr.index(pair).complement().expand(shape);
        Function<Distribution, double[]> impute = distribution -> Graphs.evaluate(
                        List.of(distribution.drawMissing(Noise.of("x", shape), present.times(50), present)),
                        Map.of(),
                        new Randomness(1))
                .get(0)
                .arranged(shape)
                .toArray();

        assertThat(impute.apply(saved)).containsExactly(impute.apply(original), within(1e-9));
        // The conditional mean is 50 * 4 / 5, and its sd is 1.3.
        assertThat(impute.apply(saved)[1]).isCloseTo(40, within(6.0));
    }

    @Test
    void savedDistributionOverridesEveryMethodThatAUserMay() {
        assertThat(Distribution.class.getDeclaredMethods())
                .filteredOn(method -> !method.isSynthetic() && !method.getName().equals("restrictedTo"))
                .extracting(Method::getName)
                .isSubsetOf(Stream.of(SavedDistribution.class.getDeclaredMethods())
                        .map(Method::getName)
                        .toList());
    }

    @Test
    void keepsEveryPartOfATrace() {
        Supplier<Model> source = () -> Model.of(m -> {
                    Dim row = m.dim("row", List.of("r1", "r2", "r3"));
                    Expr mean = m.sample("mean", Flat.real(), FEATURE);
                    Expr sd = m.param("sd", Support.positive(), 2);
                    m.deterministic("variance", sd.square());
                    m.scale(Expr.of(0.5)).factor("penalty", mean.abs().negate());
                    m.mask(Expr.of(new int[] {1, 0, 1}, row))
                            .scale(Expr.of(2))
                            .observe(
                                    "y",
                                    Normal.meanSd(mean, sd),
                                    new double[][] {{1, Double.NaN}, {3, 4}, {-0.0, 6}},
                                    row,
                                    FEATURE);
                    m.units("y", new Units(Expr.of(new double[] {1, 2}, FEATURE), Expr.of(3)));
                    m.removeDegreesOfFreedom(row, 1);
                })
                .subsample("row", 2);
        Trace trace = source.get().trace();
        ModelState state = TraceCodec.encode(trace).state();
        Trace decoded = TraceCodec.decode(state).trace();

        assertThat(evaluate(decoded)).isEqualTo(evaluate(trace));
        assertThat(decoded).hasToString(trace.toString());
        assertThat(((Site.Latent) decoded.site("sd")).isPointEstimate()).isTrue();
        assertThat(decoded.rowPlates()).isEqualTo(trace.rowPlates());
        assertThat(decoded.subsamples()).isEqualTo(trace.subsamples());
        assertThat(decoded.residualFractions()).isEqualTo(trace.residualFractions());
        assertThat(decoded.units("y").toData(Expr.of(1)).value().toArray()).containsExactly(4, 5);
        assertThat(((Site.Observed) decoded.site("y")).mask().value().toArray()).containsExactly(1, 0, 1);
        assertThat(TraceCodec.encode(source.get().trace()).state()).isEqualTo(state);
        assertThat(TraceCodec.encode(source.get().scale("y", Expr.of(3)).trace())
                        .state())
                .isNotEqualTo(state);
    }

    @Test
    void keepsAUserDistributionInsideCombinators() {
        Trace trace = Model.of(m -> {
                    Dim row = m.dim("row", 4);
                    Dim component = m.dim("component", 3);
                    Expr data = Expr.of(new double[] {0.5, 1, 2, 3}, row);
                    Expr means = m.sample("means", Normal.standard(), component);
                    Categorical mixing = Categorical.logits(
                            Expr.of(new double[] {0, 1, Double.NEGATIVE_INFINITY}, component), component);
                    m.observe("mixed", Mixture.of(mixing, new OwnLaplace(means, Expr.of(1))), data);
                    m.observe(
                            "truncated",
                            Truncated.atLeast(new OwnLaplace(means.at(component, 0), Expr.of(1)), 0),
                            data);
                })
                .trace();
        assertThat(evaluate(TraceCodec.decode(TraceCodec.encode(trace).state()).trace()))
                .isEqualTo(evaluate(trace));
    }

    @Test
    void cutsLeaveOutWhatOnlyTheyUse() {
        Trace trace = createSeries(3, UnaryOperator.identity());
        Encoded encoded = TraceCodec.encode(
                trace, List.of("z", "x"), Map.of(trace.site("w").value(), "loadings"));
        Decoded decoded = TraceCodec.decode(encoded.state());

        assertThat(decoded.trace().sites()).extracting(Site::name).containsExactly("z", "x");
        assertThat(decoded.freeVariables()).containsOnlyKeys("loadings", "data");
        assertThat(decoded.freeVariables().get("loadings").shape()).isEqualTo(Shape.of(FEATURE));
        assertThat(Graphs.variables(List.of(decoded.trace().logJoint())))
                .containsAll(decoded.freeVariables().values());
        assertThat(TraceCodec.decode(
                                TraceCodec.encode(trace, List.of("w"), Map.of()).state())
                        .freeVariables())
                .containsOnlyKeys("scale");
    }

    @Test
    void resizingEqualsTracingAtTheNewSize() {
        UnaryOperator<Expr> link = createCubeRoot(1)::apply;
        Trace resized = resizeRows(TraceCodec.encode(createSeries(3, link)), 7).trace();
        assertThat(evaluate(resized)).isEqualTo(evaluate(createSeries(7, link)));
        assertThat(resized.rowPlates()).containsExactly(Dim.of("row", 7));
    }

    @Test
    void resizingRejectsWhatIsTiedToTheSavedSize() {
        Dim row = Dim.of("row", 3);
        Dim time = Dim.of("time", 3);
        Map<String, UnaryOperator<Expr>> links = Map.of(
                "a constant spans it",
                z -> z.times(Expr.of(new double[] {1, 2, 4}, row)),
                "takes a mean",
                z -> z.minus(z.mean(row)),
                "fixed indices",
                z -> z.minus(States.scan(row, Expr.of(0), z::plus).last()),
                "ties it to",
                z -> z.plus(Expr.variable("trend", Shape.of(time)).rename(time, row)),
                "computed from its size",
                z -> z.take(row, Indexing.ramp(2, -1, row)),
                "\"twice\" is defined over it",
                z -> new Twice(row, "twice").apply(z));
        links.forEach((cause, link) -> assertThatThrownBy(() -> resizeRows(TraceCodec.encode(createSeries(3, link)), 3))
                .isInstanceOf(ResizeException.class)
                .hasMessageContaining(cause));
    }

    @Test
    void userCodeComesFromAMatchingSource() {
        Dim row = Dim.of("row", 3);
        DoubleFunction<Trace> source = factor -> createSeries(
                3, z -> new Twice(row, "sort").apply(createCubeRoot(factor).apply(z)));
        ModelState state = TraceCodec.encode(source.apply(1)).state();
        Function<Trace, Trace> decode = supplier -> TraceCodec.decode(
                        state,
                        UnaryOperator.identity(),
                        TraceCodec.encode(supplier).userCode(),
                        Expr::variable)
                .trace();

        assertThat(evaluate(decode.apply(source.apply(1)))).isEqualTo(evaluate(source.apply(1)));
        assertThatThrownBy(() -> TraceCodec.decode(state))
                .isInstanceOf(MissingUserCodeException.class)
                .hasMessageContaining("the function \"cbrt\" and the operation \"sort\"");
        assertThatThrownBy(() -> decode.apply(source.apply(2)))
                .hasMessageContainingAll("does not match", "\"cbrt\"", "other values");
        assertThatThrownBy(() -> decode.apply(createSeries(3, Expr::exp)))
                .hasMessageContainingAll("does not match", "does not use the function \"cbrt\"");
    }
}
