package parallax.inference;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Random;
import java.util.Set;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.RandomMatrices_DDRM;
import org.junit.jupiter.api.Test;
import parallax.density.Target;
import parallax.distribution.Gamma;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.inference.internal.initialization.PreparedModel;
import parallax.inference.meanfield.MeanField;
import parallax.inference.mode.MaximumAPosteriori;
import parallax.inference.nuts.Nuts;
import parallax.model.Model;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.posterior.Posterior;
import parallax.posterior.VariationalRun;
import parallax.rewrite.Rewrite;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Residuals with their degrees of freedom removed are the same data as fewer independent rows. */
class RestrictedLikelihoodTest {
    private static final Dim COLUMN = Dim.of("column", 5);
    private static final int REMOVED = 3;

    private final Random random = new Random(1);
    private final DMatrixRMaj independent = Products.times(
            RandomMatrices_DDRM.rectangleGaussian(12, 5, 0, 1, random),
            RandomMatrices_DDRM.rectangleGaussian(5, 5, 0, 1, random));

    /** Orthonormal columns, which take 12 independent rows to 15 residuals. */
    private final DMatrixRMaj basis = RandomMatrices_DDRM.orthogonal(12 + REMOVED, 12, random);

    private final Model plain = createModel(independent, 0);
    private final Model restricted = createModel(Products.times(basis, independent), REMOVED);

    private static Model createModel(DMatrixRMaj rows, int removed) {
        return Model.of(m -> {
            Dim row = m.dim("row", rows.numRows);
            Dim factor = m.dim("factor", 1);
            Expr z = m.sample("z", Normal.standard(), row, factor);
            Expr w = m.sample("W", Normal.meanSd(0.5, 2), COLUMN, factor);
            m.observe(
                    "y",
                    Normal.meanPrecision(z.dot(w, factor), m.sample("tau", Gamma.shapeRate(2, 2), COLUMN)),
                    rows.get2DData(),
                    row,
                    COLUMN);
            if (removed > 0) {
                m.removeDegreesOfFreedom(row, removed);
            }
        });
    }

    @Test
    void meanFieldReachesTheSameApproximation() {
        MeanField engine = MeanField.defaults().tolerance(1e-14);
        Posterior expected = engine.fit(plain);
        Posterior actual = engine.fit(restricted);

        assertThat(((VariationalRun) actual.run()).elbo())
                .isCloseTo(((VariationalRun) expected.run()).elbo(), within(1e-8));
        assertThat(actual.mean("tau").toArray())
                .containsExactly(expected.mean("tau").toArray(), within(1e-4));
        assertThat(actual.mean("z").toArray())
                .containsExactly(Matrices.times(basis, expected.mean("z").toArray()), within(1e-4));
    }

    @Test
    void gradientEnginesSeeTheSameDensity() {
        double[] point = random.doubles(10, -1, 1).toArray();
        for (Set<Rewrite> rewrites : List.of(Set.of(Rewrite.COLLAPSE), Set.of(Rewrite.COLLAPSE, Rewrite.COMPRESS))) {
            assertThat(evaluate(restricted, rewrites, point)).isCloseTo(evaluate(plain, rewrites, point), within(1e-9));
        }
    }

    private static double evaluate(Model model, Set<Rewrite> rewrites, double[] point) {
        return Target.of(PreparedModel.of(model.trace(), rewrites).joint())
                .newDensity()
                .evaluate(point, new double[point.length]);
    }

    @Test
    void aVarianceAloneGetsTheUnbiasedPosterior() {
        Model model = Model.of(m -> {
            Dim row = m.dim("row", 4);
            m.observe(
                    "y",
                    Normal.meanPrecision(0, m.sample("tau", Gamma.shapeRate(1, 1))),
                    new double[] {-3, -1, 1, 3},
                    row);
            m.removeDegreesOfFreedom(row, 1);
        });

        assertThat(MeanField.defaults().fit(model).mean("tau").get()).isCloseTo(2.5 / 11, within(1e-9));
        assertThat(MaximumAPosteriori.defaults().fit(model).value("tau").get()).isCloseTo(1.5 / 11, within(1e-5));
    }

    @Test
    void refusesRowsThatAreNotExchangeableAndGaussian() {
        Dim row = Dim.of("row", 4);
        Model incomplete = Model.of(m -> {
            Expr mean = m.sample("z", Normal.standard(), row).times(m.sample("w", Normal.standard(), COLUMN));
            m.observe(
                    "y",
                    Normal.meanSd(mean, 1),
                    Expr.of(Tensor.generate(Shape.of(row, COLUMN), cell -> cell == 7 ? Double.NaN : Math.sin(cell))));
            m.removeDegreesOfFreedom(row, 1);
        });

        assertThatThrownBy(() -> MeanField.defaults().fit(incomplete)).hasMessageContaining("needs complete");
        assertThatThrownBy(() -> Nuts.defaults().fit(incomplete)).hasMessageContaining("needs complete");
        assertThatThrownBy(() -> Nuts.defaults().without(Rewrite.COLLAPSE).fit(restricted))
                .hasMessageContaining("collapse");
        assertThatThrownBy(() -> Model.of(m -> m.removeDegreesOfFreedom(row, 4)))
                .hasMessageContaining("under the row count 4");
    }
}
