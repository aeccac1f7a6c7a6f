package parallax.rewrite.internal.eliminate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static parallax.rewrite.Fixtures.computeCost;
import static parallax.rewrite.Fixtures.drawIndices;
import static parallax.rewrite.Fixtures.evaluate;
import static parallax.rewrite.Fixtures.explain;
import static parallax.rewrite.Fixtures.noise;
import static parallax.rewrite.Fixtures.withMissing;

import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import parallax.density.Target;
import parallax.distribution.Categorical;
import parallax.distribution.HalfNormal;
import parallax.distribution.MultivariateNormal;
import parallax.distribution.Normal;
import parallax.distribution.StudentT;
import parallax.graph.Blockwise;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.LinearAlgebra;
import parallax.inference.internal.initialization.PreparedModel;
import parallax.inference.nuts.Nuts;
import parallax.model.Model;
import parallax.model.ModelBuilder;
import parallax.posterior.Posterior;
import parallax.rewrite.Rewrite;
import parallax.tensor.Dim;

/** Rows that share a covariance within each group or mixture component. */
class GroupedCovarianceTest {
    private static final Dim FEATURE = Dim.of("feature", 4);
    private static final Dim GROUP = Dim.of("group", 3);
    private static final Set<Rewrite> EXACT = Set.of(Rewrite.COLLAPSE, Rewrite.ENUMERATE, Rewrite.COMPRESS);

    /** Factor analysis with intercepts, noise and factor scales by group: with explicit scores, or as a dense normal. */
    private static Model createModel(
            Expr y, int factorCount, Function<ModelBuilder, Expr> membership, boolean hasScores) {
        return Model.of(m -> {
            Dim factor = m.dim("factor", factorCount);
            Expr group = membership.apply(m);
            Expr w = m.sample("W", Normal.standard(), FEATURE, factor);
            Expr scale = m.sample("scale", HalfNormal.scale(1), GROUP, factor).take(GROUP, group);
            Expr sd = m.sample("sd", HalfNormal.scale(1), GROUP, FEATURE).take(GROUP, group);
            Expr mu = m.sample("mu", StudentT.dfLocationScale(4, 0, 1), GROUP, FEATURE)
                    .take(GROUP, group);
            if (hasScores) {
                m.observe(
                        "y",
                        Normal.meanSd(
                                m.sample("z", Normal.meanSd(0, scale))
                                        .dot(w, factor)
                                        .plus(mu),
                                sd),
                        y);
            } else {
                Expr covariance = LinearAlgebra.gram(w.times(scale), FEATURE, factor)
                        .plus(LinearAlgebra.diagonalMatrix(sd.square(), FEATURE));
                m.observe("y", MultivariateNormal.meanCovariance(mu, covariance, FEATURE), y);
            }
        });
    }

    private static void assertDensityOfDenseNormal(Expr y, int factorCount, Function<ModelBuilder, Expr> membership) {
        assertThat(evaluate(createModel(y, factorCount, membership, true), EXACT, Math::cos))
                .containsExactly(
                        evaluate(createModel(y, factorCount, membership, false), Set.of(Rewrite.ENUMERATE), Math::cos),
                        within(1e-8));
    }

    @ParameterizedTest
    @CsvSource({"2,0", "2,0.05", "13,0"})
    void groupsHaveTheDensityOfTheDenseNormal(int factorCount, double missingShare) {
        Random random = new Random(1);
        Dim row = Dim.of("row", 80);
        // The last group has one row.
        Expr group =
                noise(random, row).greaterThan(0).max(Expr.index(row).equalTo(7).times(2));
        assertDensityOfDenseNormal(
                withMissing(noise(random, row, FEATURE), missingShare, random), factorCount, m -> group);
    }

    @ParameterizedTest
    @CsvSource({"2,0.1", "13,0"})
    void mixtureHasTheDensityOfTheDenseNormals(int factorCount, double missingShare) {
        Random random = new Random(2);
        Dim row = Dim.of("row", 20);
        assertDensityOfDenseNormal(
                withMissing(noise(random, row, FEATURE), missingShare, random), factorCount, m -> sampleLabels(m, row));
    }

    private static Expr sampleLabels(ModelBuilder m, Dim row) {
        return m.sample("label", Categorical.logits(Expr.index(GROUP), GROUP), row);
    }

    @Test
    void costOfGroupsDoesNotGrowWithTheRows() {
        Random random = new Random(3);
        double[] costs = Stream.of(Dim.of("row", 100), Dim.of("row", 1000))
                .mapToDouble(row -> computeCost(
                        createModel(noise(random, row, FEATURE), 2, m -> drawIndices(random, row, GROUP), true), EXACT))
                .toArray();
        assertThat(costs[1]).isEqualTo(costs[0]);
    }

    @Test
    void mixtureFactorisesOnceForEachComponent() {
        Dim row = Dim.of("row", 20);
        Model model = createModel(noise(new Random(4), row, FEATURE), 2, m -> sampleLabels(m, row), true);
        assertThat(Graphs.inOrder(
                        Target.of(PreparedModel.of(model.trace(), EXACT).joint())
                                .terms()))
                .filteredOn(node -> node.op() instanceof Blockwise blockwise && blockwise.isCholesky())
                .isNotEmpty()
                .noneMatch(node -> node.shape().contains(row));
    }

    @Test
    void scoresAreRestoredToTheirOwnRows() {
        Random random = new Random(5);
        Dim row = Dim.of("row", 200);
        Expr y = noise(random, row).times(3);
        Expr sd = Expr.of(new double[] {0.5, 1, 2}, GROUP).take(GROUP, drawIndices(random, row, GROUP));
        Posterior posterior = Nuts.defaults()
                .fit(Model.of(m -> m.observe("y", Normal.meanSd(m.sample("z", Normal.standard(), row), sd), y)));
        assertThat(posterior.mean("z").toArray())
                .containsExactly(y.dividedBy(sd.square().plus(1)).value().toArray(), within(4.5 / Math.sqrt(4000)));
    }

    @Test
    void manyFactorsStayIfEachRowHasItsOwnLoadings() {
        Random random = new Random(6);
        Dim row = Dim.of("row", 40);
        Dim factor = Dim.of("factor", 13);
        Expr y = noise(random, row, FEATURE);
        Expr x = noise(random, row, FEATURE, factor);
        Model model = Model.of(m -> m.observe(
                "y", Normal.meanSd(m.sample("z", Normal.standard(), row, factor).dot(x, factor), 1), y));
        assertThat(explain(model, EXACT).toString()).contains("a factorisation of its own");
    }

    @Test
    void regressionWithNoiseByGroupIsCompressedByGroup() {
        Random random = new Random(7);
        Dim row = Dim.of("row", 200);
        Expr group = drawIndices(random, row, GROUP);
        Expr x = noise(random, row);
        Expr y = withMissing(noise(random, row), 0.1, random);
        Model model = Model.of(m -> {
            Expr mean = m.sample("slope", Normal.standard(), GROUP)
                    .take(GROUP, group)
                    .times(x);
            m.observe(
                    "y",
                    Normal.meanSd(
                            mean, m.sample("sd", HalfNormal.scale(1), GROUP).take(GROUP, group)),
                    y);
        });
        assertThat(explain(model, EXACT).toString()).contains("with the same moments");
        assertThat(evaluate(model, EXACT, Math::cos))
                .containsExactly(evaluate(model, Set.of(), Math::cos), within(1e-9));
    }
}
