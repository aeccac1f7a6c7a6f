package parallax.inference.nuts;

import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import parallax.distribution.Binomial;
import parallax.distribution.Exponential;
import parallax.distribution.HalfNormal;
import parallax.distribution.LogNormal;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.model.Model;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** The models whose checkpoints of format 1, written by commit 20af5e7, are among the test resources. Do not change them. */
final class CheckpointModels {
    private static final Dim ROW = Dim.of("row", 40);
    private static final Dim COLUMN = Dim.of("column", 5);
    private static final Dim FACTOR = Dim.of("factor", 2);

    static final Map<String, Model> BY_NAME = Map.of(
            "fix-rotation", createFactorModel(false),
            "fix-rotation-with-scale", createFactorModel(true),
            "non-centre",
                    Model.of(m -> {
                        Dim group = m.dim("group", 8);
                        Expr logit = m.sample(
                                "logit",
                                Normal.meanSd(m.sample("mu", Normal.meanSd(0, 2)), m.sample("sd", HalfNormal.scale(1))),
                                group);
                        m.observe("y", Binomial.trialsLogit(20, logit), new int[] {4, 9, 7, 12, 6, 8, 15, 5}, group);
                    }));

    /** Its rows are its second dimension, but format 1 took the first. */
    static final Model FEATURE_MAJOR = createFeatureMajorModel();

    /** The logarithm of "rate" has a long left tail. Its checkpoint has format 3. */
    static final Model SKEWED = Model.of(m -> {
        m.sample("rate", Exponential.rate(1));
        m.sample("x", Normal.standard(), m.dim("cell", 5));
    });

    private CheckpointModels() {}

    private static Model createFeatureMajorModel() {
        Random random = new Random(2);
        Expr table = Expr.of(Tensor.generate(Shape.of(COLUMN, ROW), cell -> random.nextGaussian()));
        return Model.of(m -> {
            Expr product = m.sample("z", Normal.standard(), ROW, FACTOR)
                    .dot(m.sample("W", Normal.standard(), COLUMN, FACTOR), FACTOR);
            Expr mean = product.plus(m.sample("mu", Normal.meanSd(0, 3), COLUMN));
            m.observe("y", Normal.meanSd(mean, m.sample("sd", LogNormal.logMeanSd(0, 1))), table);
        });
    }

    private static Model createFactorModel(boolean learnsScale) {
        Random random = new Random(1);
        Function<Shape, Expr> normal = shape -> Expr.of(Tensor.generate(shape, cell -> random.nextGaussian()));
        Expr table = normal.apply(Shape.of(ROW, FACTOR))
                .dot(normal.apply(Shape.of(COLUMN, FACTOR)), FACTOR)
                .plus(normal.apply(Shape.of(ROW, COLUMN)).times(0.5));
        return Model.of(m -> {
            Expr z = m.sample("z", Normal.standard(), ROW, FACTOR);
            Expr w = m.sample(
                    "W",
                    Normal.meanSd(0, learnsScale ? m.sample("scale", HalfNormal.scale(1)) : Expr.of(1)),
                    COLUMN,
                    FACTOR);
            m.observe("y", Normal.meanSd(z.dot(w, FACTOR), m.sample("sd", LogNormal.logMeanSd(0, 1))), table);
        });
    }
}
