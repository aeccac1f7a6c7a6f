package parallax.inference.meanfield;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static parallax.inference.meanfield.Examples.assertNeverFalls;
import static parallax.inference.meanfield.Examples.normal;
import static parallax.inference.meanfield.Examples.run;
import static parallax.inference.meanfield.Examples.withMissingCells;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.RandomMatrices_DDRM;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import parallax.distribution.Bernoulli;
import parallax.distribution.Beta;
import parallax.distribution.Gamma;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.inference.internal.einsum.BatchedMatrices;
import parallax.inference.internal.einsum.Contraction;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.einsum.Loops;
import parallax.inference.internal.einsum.Operand;
import parallax.inference.meanfield.internal.move.AscentState;
import parallax.inference.meanfield.internal.move.Initializer;
import parallax.inference.meanfield.internal.move.Proposal;
import parallax.model.Model;
import parallax.model.ModelBuilder;
import parallax.numerics.Moments;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;
import parallax.posterior.Draws;
import parallax.posterior.Posterior;
import parallax.rewrite.Rewrite;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

class ElboTest {
    /** A factor model whose every part is chosen at random. */
    private static Model randomModel(Random random) {
        Dim row = Dim.of("row", 3 + random.nextInt(60));
        Dim factor = Dim.of("factor", 1 + random.nextInt(5));
        Dim truth = Dim.of("truth", 1 + random.nextInt(3));
        Expr scores = normal(random, row, truth);
        double vague = List.of(1e-14, 1e-3, 2.0).get(random.nextInt(3));
        return Model.of(m -> {
            Expr z = m.sample("z", Normal.standard(), row, factor);
            for (int view = random.nextInt(3); view >= 0; view--) {
                ModelBuilder own = m.scope("view" + view);
                Dim column = Dim.of("column" + view, 1 + random.nextInt(9));
                Dim[] relevances = List.of(new Dim[] {factor}, new Dim[0], new Dim[] {column, factor})
                        .get(random.nextInt(3));
                Expr alpha = own.sample("alpha", Gamma.shapeRate(vague, vague), relevances);
                Expr w = own.sample("W", Normal.meanPrecision(0, alpha), column, factor);
                w = random.nextInt(6) == 0
                        ? w.times(own.sample(
                                "on", Bernoulli.probability(own.sample("p", Beta.shapes(1, 1))), column, factor))
                        : w;
                Expr mean = z.dot(w, factor);
                mean = random.nextBoolean() ? mean.plus(own.sample("mu", Normal.standard(), column)) : mean;
                Expr data = Examples.table(random, scores, truth, column, 1);
                Expr missing = withMissingCells(
                        Expr.fill(0, random.nextBoolean() ? data.shape() : Shape.of(row)),
                        random.nextInt(2) * 0.3,
                        random);
                if (random.nextInt(4) == 0) {
                    own.observe("y", Bernoulli.logit(mean), data.greaterThan(0).plus(missing));
                } else {
                    Gamma prior = Gamma.shapeRate(vague, vague);
                    if (random.nextBoolean()) {
                        Expr shape = own.sample("shape", Gamma.shapeRate(0.5, 0.005));
                        prior = Gamma.shapeRate(shape, shape.times(own.sample("variance", prior)));
                    }
                    Expr tau = own.sample("tau", prior, random.nextBoolean() ? new Dim[] {column} : new Dim[0]);
                    own.observe("y", Normal.meanPrecision(mean, tau), data.plus(missing));
                }
            }
        });
    }

    @Property(tries = 80, seed = "1")
    void neverFallsOnRandomModelsAndMasks(@ForAll long seed) {
        assertNeverFalls(MeanField.defaults().maxSweeps(40).seed(seed).fit(randomModel(new Random(seed))));
    }

    /** A fit ignores a sweep that lowers the ELBO, which would hide a wrong update from the test above. */
    @Property(tries = 60, seed = "4")
    void plainSweepsNeverLowerIt(@ForAll long seed) {
        Initializer.Start start = Examples.createStart(randomModel(new Random(seed)), seed);
        AscentState state = new AscentState(start.elbo(), start.approximation(), Double.NEGATIVE_INFINITY, Map.of());
        for (int sweep = 0; sweep <= 10; sweep++) {
            AscentState next = Proposal.of(state, state::approximation).runSweep(1);
            assertThat(next.value()).isGreaterThanOrEqualTo(state.value() - 1e-9 * (1 + Math.abs(state.value())));
            state = next;
        }
    }

    /** The entropies come from the draws alone, so this also checks that the draws follow the approximation. */
    @ParameterizedTest
    @ValueSource(doubles = {0, 0.3})
    void equalsAMonteCarloEstimate(double missing) {
        Random random = new Random(2);
        Dim truth = Dim.of("truth", 2);
        Expr table = Examples.table(random, normal(random, Dim.of("row", 16), truth), truth, Dim.of("column", 4), 0.5);
        Model model = Examples.pca(withMissingCells(table, missing, random), 2, 2);
        Posterior posterior = MeanField.defaults().prune(false).draws(40_000).fit(model);
        double entropy = gaussianEntropy(posterior.draws("z"), 2)
                + gaussianEntropy(posterior.draws("W"), 2)
                + gaussianEntropy(posterior.draws("mu"), 1)
                + gammaEntropy(posterior.draws("alpha"))
                + gammaEntropy(posterior.draws("tau"));
        // The log joint has an sd of about 6, and 51 variances each add 0.004: a standard error of 0.04.
        assertThat(run(posterior).elbo())
                .isCloseTo(posterior.mean(model.trace().logJoint()).get() + entropy, within(0.16));
        assertThat(posterior.explain().applied(Rewrite.COMPRESS)).isEqualTo(missing == 0);
    }

    private static double gaussianEntropy(Draws draws, int block) {
        double entropy = 0;
        for (int first = 0; first < draws.shape().size(); first += block) {
            double[][] columns =
                    IntStream.range(first, first + block).mapToObj(draws::cell).toArray(double[][]::new);
            DMatrixRMaj scatter =
                    Moments.of(Matrices.ofColumns(draws.count(), columns)).scatter();
            entropy +=
                    Math.log(CommonOps_DDRM.det(scatter)) + block * (1 + Normal.LOG_TWO_PI - Math.log(draws.count()));
        }
        return entropy / 2;
    }

    private static double gammaEntropy(Draws draws) {
        Expr mean = Expr.of(draws.mean());
        Expr rate = mean.dividedBy(Expr.of(draws.sd()).square());
        Expr shape = mean.times(rate);
        return shape.minus(rate.log())
                .plus(shape.logGamma())
                .plus(shape.complement().times(shape.digamma()))
                .sum()
                .value()
                .get();
    }

    @Test
    void theLogisticBoundLiesJustUnderTheEvidence() {
        Dim row = Dim.of("row", 6);
        Expr x = Expr.of(new double[] {-1, -0.5, 0.2, 0.4, 1, Double.NaN}, row);
        Expr y = Expr.of(new double[] {0, 1, 0, 1, 1, Double.NaN}, row);
        Model model = Model.of(m ->
                m.observe("y", Bernoulli.logit(m.sample("b", Normal.standard()).times(x)), y));
        Dim grid = Dim.of("grid", 1601);
        Expr b = model.trace().site("b").value();
        double evidence = IntStream.range(0, grid.size())
                .mapToDouble(i -> Graphs.substitute(model.trace().logJoint(), Map.of(b, Expr.of(i * 0.01 - 8)))
                                .exp()
                                .value()
                                .get()
                        * 0.01)
                .sum();
        assertThat(run(MeanField.defaults().fit(model)).elbo())
                .isBetween(Math.log(evidence) - 0.02, Math.log(evidence));
    }

    @Test
    void momentsGiveWhatTheRowsGive() {
        Random random = new Random(3);
        Dim truth = Dim.of("truth", 2);
        Expr table = Examples.table(random, normal(random, Dim.of("row", 300), truth), truth, Dim.of("column", 8), 0.5);
        Model model = Examples.pca(table.plus(3), 4, 1e-3);
        Posterior moments = MeanField.defaults().tolerance(1e-13).fit(model);
        Posterior rows =
                MeanField.defaults().tolerance(1e-13).without(Rewrite.COMPRESS).fit(model);
        assertThat(moments.explain().applied(Rewrite.COMPRESS)).isTrue();
        assertThat(rows.explain().applied(Rewrite.COMPRESS)).isFalse();
        assertThat(run(moments).elbo()).isCloseTo(run(rows).elbo(), within(1e-4));
        assertThat(fitted(moments)).containsExactly(fitted(rows), within(2e-3));
    }

    @Test
    void theFeaturesOfAWideTableAreCompressedToo() {
        Random random = new Random(4);
        Dim truth = Dim.of("truth", 2);
        Expr table = Examples.table(random, normal(random, Dim.of("row", 12), truth), truth, Dim.of("column", 80), 0.5);
        Model model = Model.of(m -> {
            Dim factor = m.dim("factor", 2);
            Expr z = m.sample("z", Normal.standard(), table.shape().get(0), factor);
            Expr w = m.sample("W", Normal.meanSd(0, 2), table.shape().get(1), factor);
            Expr mu = m.sample("mu", Normal.standard(), table.shape().get(1));
            Expr tau = m.sample("tau", Gamma.shapeRate(1, 1));
            m.observe("y", Normal.meanPrecision(z.dot(w, factor).plus(mu), tau), table);
        });
        MeanField engine = MeanField.defaults().tolerance(1e-14);
        Posterior moments = engine.fit(model);
        Posterior rows = engine.without(Rewrite.COMPRESS).fit(model);
        assertThat(moments.explain().toString()).contains("80 rows along \"column\" by 12");
        assertThat(run(moments).elbo()).isCloseTo(run(rows).elbo(), within(1e-6));
        assertThat(fitted(moments)).containsExactly(fitted(rows), within(1e-3));
    }

    private static double[] fitted(Posterior posterior) {
        return Expr.of(posterior.mean("z"))
                .dot(Expr.of(posterior.mean("W")), posterior.shape("W").get(1))
                .plus(Expr.of(posterior.mean("mu")))
                .value()
                .toArray();
    }

    @Property(tries = 30, seed = "3")
    void matricesAreInvertedAlikeOneByOneAndInLanes(@ForAll long seed) {
        Random random = new Random(seed);
        int k = 1 + random.nextInt(7);
        int count = 1 + random.nextInt(150);
        DenseArray weights = DenseArray.zeros(count, k, k);
        double[] expected = new double[weights.cells.length];
        double logDeterminants = 0;
        for (int block = 0; block < count; block++) {
            DMatrixRMaj matrix = RandomMatrices_DDRM.symmetricPosDef(k, block % 3 == 0 ? new Random(1) : random);
            Vectors.addScaled(-0.5, matrix.data, 0, weights.cells, block * k * k, k * k);
            logDeterminants -= Math.log(CommonOps_DDRM.det(matrix));
            assertThat(CommonOps_DDRM.invert(matrix)).isTrue();
            System.arraycopy(matrix.data, 0, expected, block * k * k, k * k);
        }
        assertThat(BatchedMatrices.invertWeights(weights, k)).isCloseTo(logDeterminants, within(1e-8));
        assertThat(weights.cells).containsExactly(expected, within(1e-8));
    }

    @Property(tries = 300, seed = "2")
    void aContractionIsTheSumOfProducts(@ForAll long seed) {
        Random random = new Random(seed);
        int[] sizes = random.ints(4, 1, 10).toArray();
        List<int[]> labels = new ArrayList<>();
        List<DenseArray> arrays = new ArrayList<>();
        List<Operand> operands = new ArrayList<>();
        for (int count = 1 + random.nextInt(6); count > 0; count--) {
            int[] own = count == 1
                    ? new int[] {3, 1, 0, 2}
                    : random.ints(random.nextInt(4), 0, 4).toArray();
            DenseArray grid = DenseArray.zeros(
                            Arrays.stream(own).map(label -> sizes[label]).toArray())
                    .map(zero -> random.nextGaussian());
            labels.add(own);
            arrays.add(grid);
            operands.add(Operand.of(grid, own));
        }
        int[] kept = IntStream.range(0, 4).filter(label -> random.nextBoolean()).toArray();
        DenseArray found =
                DenseArray.zeros(Arrays.stream(kept).map(label -> sizes[label]).toArray());
        Loops.add(Operand.of(found, kept), Contraction.of(operands, Operand.maskOf(kept)), Operand.ONE);

        double[] expected = new double[found.cells.length];
        Shape all = Shape.of(IntStream.range(0, 4)
                .mapToObj(label -> Dim.of("d" + label, sizes[label]))
                .toList());
        for (int cell = 0; cell < all.size(); cell++) {
            int[] index = all.indexOf(cell);
            ToIntFunction<int[]> position =
                    own -> Arrays.stream(own).reduce(0, (at, label) -> at * sizes[label] + index[label]);
            expected[position.applyAsInt(kept)] += IntStream.range(0, arrays.size())
                    .mapToDouble(i -> arrays.get(i).cells[position.applyAsInt(labels.get(i))])
                    .reduce(1, (a, b) -> a * b);
        }
        assertThat(found.cells).containsExactly(expected, within(1e-8));
    }
}
