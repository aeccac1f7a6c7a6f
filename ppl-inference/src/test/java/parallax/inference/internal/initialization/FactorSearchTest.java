package parallax.inference.internal.initialization;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import parallax.distribution.Distribution;
import parallax.distribution.LogNormal;
import parallax.distribution.Normal;
import parallax.distribution.StudentT;
import parallax.graph.Expr;
import parallax.inference.Engine;
import parallax.inference.gibbs.Gibbs;
import parallax.inference.mode.LaplaceApproximation;
import parallax.inference.mode.MaximumAPosteriori;
import parallax.inference.nuts.Nuts;
import parallax.inference.svi.Svi;
import parallax.model.Model;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * One factor for two independent groups of features. The first has 7 with a correlation of 0.6, and the larger eigenvalue, 4.6 against 3.9. The
 * second has 4 with a correlation of 0.96, and minus the log determinant of its correlation matrix is 8.3 against 4.0. So explaining the second has the
 * higher likelihood, by about 2 for each row.
 */
class FactorSearchTest {
    private static final Dim ROW = Dim.of("row", 80);
    private static final Dim FEATURE = Dim.of("feature", 11);
    private static final Dim FACTOR = Dim.of("factor", 1);
    private static final int FIRST_GROUP_SIZE = 7;
    private static final Model GAUSSIAN = createModel(Normal::meanSd);

    private static Model createModel(BiFunction<Expr, Expr, Distribution> likelihood) {
        Random random = new Random(3);
        Function<Shape, Expr> noise = shape -> Expr.of(Tensor.generate(shape, cell -> random.nextGaussian()));
        Expr isFirst = Expr.index(FEATURE).lessThan(FIRST_GROUP_SIZE);
        Expr correlation = Expr.where(isFirst, Expr.of(0.6), Expr.of(0.96));
        Expr data = Expr.where(isFirst, noise.apply(Shape.of(ROW)), noise.apply(Shape.of(ROW)))
                .times(correlation.sqrt())
                .plus(noise.apply(Shape.of(ROW, FEATURE))
                        .times(correlation.complement().sqrt()));
        return Model.of(m -> {
            Expr z = m.sample("z", Normal.standard(), ROW, FACTOR);
            Expr w = m.sample("W", Normal.standard(), FEATURE, FACTOR);
            Expr sd = m.sample("sd", LogNormal.logMeanSd(-0.5, 0.5), FEATURE);
            m.observe("y", likelihood.apply(z.dot(w, FACTOR), sd), data);
        });
    }

    /** The noise sd of the second group is 0.2 if the factor explains it, and 1 if not. */
    private static boolean explainsSecondGroup(Tensor sd) {
        return sd.cell(FIRST_GROUP_SIZE) < 0.5;
    }

    @Test
    void everyEngineLeavesTheMinorModeOfTheSvd() {
        for (Engine engine : List.of(
                Nuts.defaults().chains(1).warmup(60).draws(20),
                Gibbs.defaults().chains(1).warmup(20).draws(20),
                Svi.defaults().numSteps(300),
                LaplaceApproximation.defaults())) {
            assertThat(explainsSecondGroup(engine.fit(GAUSSIAN).mean("sd")))
                    .as("%s", engine)
                    .isTrue();
        }
    }

    @Test
    void mapLeavesItWhereScoresAreNotIntegratedOut() {
        Model model = createModel((mean, sd) -> StudentT.dfLocationScale(10, mean, sd));
        assertThat(explainsSecondGroup(MaximumAPosteriori.defaults().fit(model).value("sd")))
                .isTrue();
    }

    @Test
    void givenLoadingsChooseTheMode() {
        Tensor loadings = Tensor.generate(Shape.of(FEATURE, FACTOR), cell -> cell < FIRST_GROUP_SIZE ? 0.8 : 0);
        assertThat(explainsSecondGroup(LaplaceApproximation.defaults()
                        .startingAt(Map.of("W", loadings))
                        .fit(GAUSSIAN)
                        .mean("sd")))
                .isFalse();
    }
}
