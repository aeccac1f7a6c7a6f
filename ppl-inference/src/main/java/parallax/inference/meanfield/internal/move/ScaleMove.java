package parallax.inference.meanfield.internal.move;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import parallax.inference.internal.conjugacy.Monomial.Axis;
import parallax.inference.internal.conjugacy.Monomial.Use;
import parallax.inference.internal.family.GammaFamily;
import parallax.inference.internal.family.GaussianFactor;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.elbo.JointFamily;
import parallax.inference.meanfield.internal.elbo.Term;
import parallax.numerics.internal.Vectors;
import parallax.tensor.Dim;

/**
 * Multiplies each factor by the best constant in one mode of a product, and divides it by that in another. This is what is left of a
 * rotation where the product has three modes or sparse loadings.
 *
 * @param powers the power of the constant by which each node is multiplied, by id
 */
public record ScaleMove(FactorProduct product, Map<Integer, Integer> powers) implements Move {
    /** One move for each mode whose scale trades with that of the scores, and leaves every term but zero-mean priors unchanged. */
    public static List<ScaleMove> findAll(FactorProduct product, Elbo elbo) {
        List<Integer> scores = product.modes().get(0);
        List<ScaleMove> moves = new ArrayList<>();
        for (List<Integer> mode : product.modes().subList(1, product.modes().size())) {
            Map<Integer, Integer> powers = new TreeMap<>();
            for (List<Integer> side : List.of(scores, mode)) {
                int power = side.equals(mode) ? 1 : -1;
                List<Integer> others = product.listMembers().stream()
                        .filter(id -> !side.contains(id))
                        .toList();
                FactorProduct.listGaussianNodes(side, elbo).forEach(node -> powers.put(node.id(), power));
                // A precision that no other mode shares takes up the change.
                product.findRelevances(side, elbo).stream()
                        .filter(node -> !product.findRelevances(others, elbo).contains(node))
                        .forEach(node -> powers.put(node.id(), -2 * power));
            }
            ScaleMove move = new ScaleMove(product, powers);
            if (elbo.terms().stream()
                    .map(term -> move.computeDegrees(term, elbo).values())
                    .allMatch(degrees -> degrees.isEmpty()
                            || (degrees.size() == 1
                                    && Math.abs(degrees.iterator().next()) == 2))) {
                moves.add(move);
            }
        }
        return moves;
    }

    /** The power of each factor's constant in a term, by each axis along the factors where it is not 0. */
    private Map<Axis, Integer> computeDegrees(Term term, Elbo elbo) {
        Map<Axis, Integer> degrees = new HashMap<>();
        for (Use use : term.uses()) {
            Integer power = powers.get(use.node());
            if (power != null && !use.is(Statistic.LOG)) {
                use.listAxes(elbo.node(use.node()), product.getFactor(elbo))
                        .forEach(axis -> degrees.merge(axis, power, Integer::sum));
            }
        }
        degrees.values().removeIf(degree -> degree == 0);
        return degrees;
    }

    @Override
    public List<Proposal> propose(AscentState state, Status status) {
        return List.of(Proposal.of(state, () -> rescale(state.elbo(), state.approximation())));
    }

    /** In the squared constant x, the ELBO of a factor is {@code logWeight} log(x) / 2 - {@code upward} x - {@code downward} / x. */
    VariationalPosterior rescale(Elbo elbo, VariationalPosterior approximation) {
        Dim factor = product.getFactor(elbo);
        if (factor.size() == 0) {
            return approximation;
        }
        double[] upward = new double[factor.size()];
        double[] downward = new double[factor.size()];
        for (Term term : elbo.terms()) {
            computeDegrees(term, elbo)
                    .forEach((axis, degree) -> Vectors.addScaled(
                            -1, term.computeExpectationAlong(axis, approximation), degree > 0 ? upward : downward));
        }
        double[] logWeights = computeLogWeights(elbo, approximation);
        double[] squares = new double[factor.size()];
        Arrays.setAll(squares, index -> {
            double weight = logWeights[index];
            double root = Math.sqrt(weight * weight + 16 * upward[index] * downward[index]);
            double square = weight > 0 ? (weight + root) / (4 * upward[index]) : 4 * downward[index] / (root - weight);
            return square > 0 && Double.isFinite(square) ? square : 1;
        });
        VariationalPosterior scaled = approximation;
        for (Map.Entry<Integer, Integer> entry : powers.entrySet()) {
            if (approximation.get(entry.getKey()) instanceof GaussianFactor gaussian) {
                double[] multipliers = Arrays.stream(squares)
                        .map(square -> Math.pow(square, entry.getValue() / 2.0))
                        .toArray();
                scaled = scaled.with(
                        entry.getKey(),
                        gaussian.scale(gaussian.node().shape().dims().indexOf(factor), multipliers));
            }
        }
        return elbo.update(product.findRelevances(elbo), scaled);
    }

    /** What multiplies the log of each factor's constant: the entropies of the members, and the logs of their precisions. */
    private double[] computeLogWeights(Elbo elbo, VariationalPosterior approximation) {
        Dim factor = product.getFactor(elbo);
        double[] weights = new double[factor.size()];
        powers.forEach((id, power) -> {
            Node node = elbo.node(id);
            if (node.family() instanceof GammaFamily) {
                double[] counts = elbo.message(id, Statistic.LOG, approximation)
                        .sumByIndex(node.shape().dims().indexOf(factor));
                Vectors.addScaled(power * node.multiplicity(), counts, weights);
            } else if (product.listMembers().contains(id)) {
                double[] counts = node.family() instanceof JointFamily joint
                        ? joint.countCells(node, factor, elbo, approximation)
                        : Vectors.filled(
                                factor.size(), node.shape().without(factor).cells());
                Vectors.addScaled(power * node.multiplicity(), counts, weights);
            }
        });
        return weights;
    }
}
