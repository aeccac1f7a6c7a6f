package parallax.posterior;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static parallax.inference.Regression.logNormal;

import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import org.junit.jupiter.api.Test;
import parallax.BadInputException;
import parallax.distribution.Bernoulli;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.inference.Prior;
import parallax.model.Model;
import parallax.tensor.Dim;
import parallax.tensor.Tensor;

class PointwiseLikelihoodTest {
    private static final double NAN = Double.NaN;

    /** Checks the log-likelihood of each row as a function of the site "centre". */
    private static Draws assertRows(Model model, DoubleUnaryOperator... rows) {
        Posterior draws = Prior.defaults().draws(3).fit(model);
        Draws likelihood = draws.logLikelihood();
        assertThat(likelihood.shape().size()).isEqualTo(rows.length);
        for (int row = 0; row < rows.length; row++) {
            assertThat(likelihood.cell(row))
                    .containsExactly(
                            Arrays.stream(draws.draws("centre").values())
                                    .map(rows[row])
                                    .toArray(),
                            within(1e-10));
        }
        return likelihood;
    }

    @Test
    void sitesThatShareTheirRowsAreAddedAndAnEmptyRowIsLeftOut() {
        Model model = Model.of(m -> {
            Dim row = m.dim("row", List.of("ann", "bo", "cy"));
            Normal around = Normal.meanSd(m.sample("centre", Normal.standard()), 1);
            m.observe("a", around, new double[][] {{1, 2}, {NAN, NAN}, {NAN, 3}}, row, m.dim("column", 2));
            m.observe("b", around, new double[] {4, NAN, NAN}, row);
        });
        Draws likelihood = assertRows(
                model, c -> logNormal(1, c, 1) + logNormal(2, c, 1) + logNormal(4, c, 1), c -> logNormal(3, c, 1));
        assertThat(likelihood.shape().labelOf(1)).isEqualTo("[cy]");
    }

    @Test
    void sitesWithRowsOfTheirOwnFollowEachOther() {
        Model model = Model.of(m -> {
            Normal around = Normal.meanSd(m.sample("centre", Normal.standard()), 1);
            m.observe("a", around, new double[] {1, 2}, m.dim("row", 2));
            m.observe("b", around, 3);
            m.observe("c", around, 4);
        });
        assertRows(
                model,
                c -> logNormal(1, c, 1),
                c -> logNormal(2, c, 1),
                c -> logNormal(3, c, 1),
                c -> logNormal(4, c, 1));
    }

    @Test
    void aRowsGaussianLatentIsIntegratedOut() {
        Model model = Model.of(m -> {
            Dim row = m.dim("row", 2);
            Expr own = m.sample("own", Normal.meanSd(m.sample("centre", Normal.standard()), 1), row);
            m.observe("a", Normal.meanSd(own, 1), new double[] {1, 2}, row);
            m.observe("b", Normal.meanSd(own, 1), new double[] {3, NAN}, row);
        });
        assertRows(model, c -> logNormal(1, c, 2) + logNormal(3, (c + 1) / 2, 1.5), c -> logNormal(2, c, 2));
    }

    @Test
    void aRowsDiscreteLatentIsSummedOut() {
        Model model = Model.of(m -> {
            Dim row = m.dim("row", 2);
            Expr centre = m.sample("centre", Normal.standard());
            Expr shifted = m.sample("shifted", Bernoulli.probability(0.25), row);
            m.observe("y", Normal.meanSd(centre.times(shifted), 1), new double[] {1, 2}, row);
        });
        DoubleBinaryOperator mixed =
                (y, c) -> Math.log(0.25 * Math.exp(logNormal(y, c, 1)) + 0.75 * Math.exp(logNormal(y, 0, 1)));
        assertRows(model, c -> mixed.applyAsDouble(1, c), c -> mixed.applyAsDouble(2, c));
    }

    @Test
    void aLatentThatRowsShareIsKept() {
        Model model = Model.of(m -> {
            Dim row = m.dim("row", 2);
            Dim column = m.dim("column", 2);
            Expr effect = m.sample("effect", Normal.standard(), column);
            m.observe("y", Normal.meanSd(effect, 1), new double[][] {{1, 2}, {3, 4}}, row, column);
        });
        Posterior draws = Prior.defaults().draws(2).fit(model);
        Tensor effect = draws.draws("effect").get(1);
        assertThat(draws.logLikelihood().get(1).get(1))
                .isCloseTo(logNormal(3, effect.get(0), 1) + logNormal(4, effect.get(1), 1), within(1e-10));
    }

    @Test
    void aModelWithoutDataHasNone() {
        Posterior draws = Prior.defaults().fit(Model.of(m -> m.sample("x", Normal.standard())));
        assertThatThrownBy(draws::logLikelihood)
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("observes nothing");
    }
}
