package parallax.inference.gibbs.internal;

import java.util.List;
import java.util.function.Function;
import parallax.distribution.Beta;
import parallax.distribution.Categorical;
import parallax.distribution.Dirichlet;
import parallax.distribution.Gamma;
import parallax.distribution.Noise;
import parallax.distribution.Wishart;
import parallax.distribution.internal.special.PolyaGammaSampler;
import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.inference.internal.family.BetaFamily;
import parallax.inference.internal.family.CategoricalFamily;
import parallax.inference.internal.family.DirichletFamily;
import parallax.inference.internal.family.Family;
import parallax.inference.internal.family.GammaFamily;
import parallax.inference.internal.family.LogisticBound;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.PoissonFamily;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.WishartFamily;
import parallax.tensor.Dim;

/** Draws a node of any family but the Gaussian from its conditional. */
record ConjugateUpdate(Node node) implements Update {
    /** A vague prior without data gives far smaller draws, whose reciprocals would overflow when squared. */
    private static final double MIN_GAMMA_DRAW = 1e-150;

    @Override
    public void apply(SweepState state) {
        List<Term> terms = state.getModel().findTerms(node);
        Function<Statistic, Expr> message = statistic -> state.computeMessage(terms, node, statistic);
        Noise noise = Noise.of(node.name() + " conditional", node.shape());
        Family family = node.family();
        Expr draw;
        if (family instanceof GammaFamily) {
            draw = Gamma.shapeRate(
                            message.apply(Statistic.LOG),
                            message.apply(Statistic.VALUE).negate())
                    .draw(noise)
                    .max(MIN_GAMMA_DRAW);
        } else if (family instanceof BetaFamily) {
            draw = Beta.shapes(
                            message.apply(Statistic.LOG).plus(1),
                            message.apply(Statistic.LOG_COMPLEMENT).plus(1))
                    .draw(noise);
        } else if (family instanceof DirichletFamily) {
            draw = Dirichlet.concentration(
                            message.apply(Statistic.LOG).plus(1).expand(node.block()),
                            node.block().get(0))
                    .draw(noise);
        } else if (family instanceof WishartFamily) {
            draw = drawWishart(message.apply(Statistic.LOG), message.apply(Statistic.VALUE), noise);
        } else if (family instanceof CategoricalFamily) {
            draw = Categorical.logits(
                            message.apply(Statistic.VALUE), node.block().get(0))
                    .draw(noise.over(node.plates()));
        } else if (family instanceof PoissonFamily) {
            draw = noise.poisson(message.apply(Statistic.VALUE).exp());
        } else if (family instanceof LogisticBound bound) {
            // The message is minus half the squared logit.
            Expr logit = message.apply(Statistic.VALUE).times(-2).max(0).sqrt();
            draw = noise.from(
                    PolyaGammaSampler.INSTANCE, bound.trials().over(node.shape().dims()), logit);
        } else {
            draw = drawSwitches(state, terms, noise);
        }
        state.setValue(node, draw);
    }

    private Expr drawWishart(Expr logWeight, Expr weights, Noise noise) {
        Dim dim = node.block().get(0);
        Expr square = weights.expand(node.block());
        Expr rate = square.plus(LinearAlgebra.transpose(square, dim)).negate();
        Expr root = LinearAlgebra.solveLower(LinearAlgebra.cholesky(rate, dim), LinearAlgebra.identity(dim), dim);
        Expr scale = LinearAlgebra.gram(LinearAlgebra.transpose(root, dim), dim, dim.twin());
        return Wishart.dfScale(logWeight.times(2).plus(dim.size() + 1), scale, dim)
                .draw(noise);
    }

    private Expr drawSwitches(SweepState state, List<Term> terms, Noise noise) {
        Expr excess = state.computeMessage(terms, node, Statistic.VALUE).minus(noise.logistic());
        if (node.block().isScalar()) {
            return excess.greaterThan(0);
        }
        NodeVector vector = NodeVector.of(node, node.plates());
        return vector.unflatten(new SwitchScan(vector.dim())
                .apply(
                        vector.flatten(state.getValue(node)),
                        vector.flatten(excess),
                        vector.computePrecision(state, terms)));
    }

    @Override
    public String describe() {
        String family = node.family().getClass().getSimpleName().replace("Family", "");
        return node.family() instanceof LogisticBound
                ? "Polya-gamma variables for \"" + node.name().replaceFirst("^the bound on ", "") + "\""
                : "\"" + node.name() + "\" from a " + family + " conditional";
    }
}
