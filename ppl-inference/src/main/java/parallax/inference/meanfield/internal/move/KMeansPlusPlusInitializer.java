package parallax.inference.meanfield.internal.move;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.commons.rng.UniformRandomProvider;
import parallax.inference.internal.Heuristic;
import parallax.inference.internal.conjugacy.Monomial;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.family.CategoricalFamily;
import parallax.inference.internal.family.Expectations;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.PointEstimateFamily;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.structured.ConditionalGaussianFamily;
import parallax.numerics.internal.Vectors;

/**
 * Breaks the symmetry between the components of a mixture, as k-means++ does: each in turn is given one row, picked among those that the
 * components so far explain worst. Then every row goes to its best component.
 */
final class KMeansPlusPlusInitializer {
    private static final int CANDIDATES = 3;

    private final Elbo elbo;
    private final Node node;
    private final UniformRandomProvider random;
    private final List<Node> others;
    private final int components;
    private final int rows;

    /** Only the {@code updated} nodes are fitted to the assignments. */
    KMeansPlusPlusInitializer(Elbo elbo, Node node, Predicate<Node> updated, UniformRandomProvider random) {
        this.elbo = elbo;
        this.node = node;
        this.random = random;
        List<Node> schedule = elbo.schedule().stream()
                .filter(other -> updated.test(other) && !(other.family() instanceof CategoricalFamily))
                .toList();
        // A row's score under a component needs the row's latents given that component's latest parameters.
        others = Monomial.joined(
                schedule,
                schedule.stream()
                        .filter(other -> other.family() instanceof ConditionalGaussianFamily)
                        .toList());
        components = node.block().size();
        rows = node.plates().size();
    }

    /** The approximation with the rows assigned, and reassigned {@code iterationCount} times; empty if {@code start} tells the components apart already. */
    Optional<VariationalPosterior> assignRows(VariationalPosterior start, int iterationCount) {
        DenseArray unseeded = elbo.message(node.id(), Statistic.VALUE, start);
        if (rows == 0 || !areAlike(unseeded.cells)) {
            return Optional.empty();
        } else if (!Heuristic.KMEANS_START.isEnabled()) {
            // All scores tie, so the assignment is random.
            return Optional.of(given(assignments(unseeded.createLike()), others, start));
        }
        // A component's single row would give a point estimate of its scale the value 0.
        List<Node> withPriors = others.stream()
                .filter(other -> !(other.family() instanceof PointEstimateFamily))
                .toList();
        DenseArray seeds = unseeded.createLike();
        DenseArray scores = unseeded;
        for (int component = 0; component < components; component++) {
            double[] distances = distances(scores, component);
            DenseArray before = seeds;
            double least = Double.POSITIVE_INFINITY;
            for (int candidate = 0; candidate < (component == 0 ? 1 : CANDIDATES); candidate++) {
                DenseArray tried = before.map(share -> share);
                tried.cells[pick(distances) * components + component] = 1;
                DenseArray scored = elbo.message(node.id(), Statistic.VALUE, given(tried, withPriors, start));
                double left = -Vectors.sum(best(scored, component + 1));
                if (candidate == 0 || left < least) {
                    least = left;
                    seeds = tried;
                    scores = scored;
                }
            }
        }
        VariationalPosterior assigned = given(assignments(scores), others, start);
        for (int iteration = 0; iteration < iterationCount; iteration++) {
            assigned = given(assignments(elbo.message(node.id(), Statistic.VALUE, assigned)), others, assigned);
        }
        return Optional.of(assigned);
    }

    /** Whether nothing yet tells the components apart: each is ahead of the first by as much in every row. */
    private boolean areAlike(double[] scores) {
        return IntStream.range(0, scores.length).allMatch(cell -> {
            double first = scores[cell - cell % components];
            double lead = scores[cell % components] - scores[0];
            return Math.abs(scores[cell] - first - lead)
                    <= 1e-9 * (Math.abs(first) + Math.abs(scores[0]) + Math.abs(lead));
        });
    }

    private VariationalPosterior given(DenseArray shares, List<Node> updated, VariationalPosterior start) {
        return elbo.update(updated, start.with(node.id(), Expectations.provisional(Map.of(Statistic.VALUE, shares))));
    }

    /** Each row's highest score among the first components. */
    private double[] best(DenseArray scores, int seeded) {
        double[] best = new double[rows];
        Arrays.setAll(
                best,
                row -> Arrays.stream(scores.cells, row * components, row * components + seeded)
                        .max()
                        .orElse(0));
        return best;
    }

    private double[] distances(DenseArray scores, int seeded) {
        double[] best = best(scores, seeded);
        double top = Arrays.stream(best).max().orElseThrow();
        return Arrays.stream(best).map(score -> top - score).toArray();
    }

    private int pick(double[] weights) {
        double total = Vectors.sum(weights);
        double left = total * random.nextDouble();
        for (int row = 0; total > 0 && row < rows; row++) {
            left -= weights[row];
            if (left < 0) {
                return row;
            }
        }
        return random.nextInt(rows);
    }

    private DenseArray assignments(DenseArray scores) {
        DenseArray shares = scores.createLike();
        double[] best = best(scores, components);
        for (int row = 0; row < rows; row++) {
            // Ties go to a random one of the best.
            int component = random.nextInt(components);
            for (int step = 0; step < components && scores.cells[row * components + component] != best[row]; step++) {
                component = (component + 1) % components;
            }
            shares.cells[row * components + component] = 1;
        }
        return shares;
    }
}
