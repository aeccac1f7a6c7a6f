package parallax.inference.meanfield.internal.elbo;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.PointEstimateFamily;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalFactor;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.numerics.internal.Vectors;

/** The nodes of an ELBO that are functions of point estimates, which change together. */
public record PointEstimates(Elbo elbo, PointEstimateFamily family, List<Node> nodes) {
    /** Empty if the model has none. */
    public static Optional<PointEstimates> find(Elbo elbo) {
        List<Node> nodes = elbo.nodes(PointEstimateFamily.class);
        return nodes.stream()
                .findFirst()
                .map(first -> new PointEstimates(elbo, (PointEstimateFamily) first.family(), nodes));
    }

    public double[] getCoordinates(VariationalPosterior approximation) {
        return family.getCoordinates(approximation.get(nodes.get(0).id()));
    }

    /** The approximation with the point estimates at these coordinates. */
    public VariationalPosterior moveTo(double[] coordinates, VariationalPosterior approximation) {
        Iterator<VariationalFactor> factors = family.createFactors(coordinates).iterator();
        Map<Node, VariationalFactor> moved = new HashMap<>();
        nodes.forEach(node -> moved.put(node, family.selectLike(factors.next(), approximation.get(node.id()))));
        return approximation.with(moved);
    }

    /** The same, unless the coordinates make a function non-finite, as they do where a parameter is invalid. */
    public VariationalPosterior moveIfValid(double[] coordinates, VariationalPosterior approximation) {
        VariationalPosterior moved = moveTo(coordinates, approximation);
        boolean isValid = nodes.stream()
                .allMatch(node ->
                        Double.isFinite(Vectors.maxAbs(moved.get(node.id()).expected(Statistic.VALUE).cells)));
        return isValid ? moved : approximation;
    }

    /** Raises the ELBO over the sites that the {@code updated} nodes depend on, by {@code stepSize} of the way to its maximum. */
    VariationalPosterior update(List<Node> updated, VariationalPosterior approximation, double stepSize) {
        double[] weights = nodes.stream()
                .flatMapToDouble(node -> Arrays.stream(family.scatterWeights(
                                elbo.message(node.id(), Statistic.VALUE, approximation), approximation.get(node.id())))
                        .map(weight -> weight * node.multiplicity()))
                .toArray();
        IntPredicate isUpdated = index -> updated.contains(nodes.get(index))
                && !elbo.termsOf(nodes.get(index).id()).isEmpty();
        double[] start = getCoordinates(approximation);
        double[] end = family.maximize(start, weights, isUpdated);
        Vectors.addScaled(1 - stepSize, Vectors.difference(start, end), end);
        return moveTo(end, approximation);
    }
}
