package parallax.inference.meanfield.internal.move;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import parallax.inference.internal.einsum.BatchedMatrices;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.family.GaussianFactor;
import parallax.inference.internal.family.GaussianFamily;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.CountIntercepts;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.elbo.Term;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;

/**
 * Adds the best vector to all scores of a product, and takes its effect out of the intercepts. Alternating updates are slow along that
 * direction, which centring removes from Gaussian data but not from counts.
 *
 * @param intercepts the intercept of each node of loadings that has one
 */
public record ShiftMove(BilinearProduct product, Map<Integer, Integer> intercepts) implements Move {
    /** A shift costs almost as much as an update of the scores. */
    private static final int SWEEPS_BETWEEN_SHIFTS = 3;

    /** Empty if no intercept can take up a shift. */
    public static Optional<ShiftMove> find(BilinearProduct product, Elbo elbo, VariationalPosterior approximation) {
        Map<Integer, Integer> intercepts = new TreeMap<>();
        for (int loadings : product.loadings()) {
            elbo.nodes(GaussianFamily.class).stream()
                    .filter(node -> node.block().isScalar()
                            && node.plates().equals(elbo.node(loadings).plates()))
                    .filter(node -> isIntercept(node, loadings, product, elbo, approximation))
                    .findFirst()
                    .ifPresent(node -> intercepts.put(loadings, node.id()));
        }
        return intercepts.isEmpty() || !(elbo.node(product.scores()).family() instanceof GaussianFamily)
                ? Optional.empty()
                : Optional.of(new ShiftMove(product, intercepts));
    }

    /** Whether a product of 1 in every cell pulls on the node just as a value of 1 of its own would. */
    private static boolean isIntercept(
            Node node, int loadings, BilinearProduct product, Elbo elbo, VariationalPosterior approximation) {
        Elbo shared = elbo.only(term -> term.positionOf(loadings) >= 0);
        if (shared.termsOf(node.id()).isEmpty()) {
            return false;
        }
        VariationalPosterior ones = approximation;
        for (Node member : List.of(elbo.node(product.scores()), elbo.node(loadings))) {
            double value = 1 / Math.sqrt(member.block().size());
            ones = ones.with(
                    member.id(),
                    GaussianFactor.around(
                            member,
                            DenseArray.zeros(member.sizes(Statistic.VALUE)).map(zero -> value),
                            0));
        }
        double[] pull = shared.message(node.id(), Statistic.VALUE, ones).cells;
        double[] precisions = elbo.only(Term::isLikelihood).computeCellPrecisions(node, ones).cells;
        return IntStream.range(0, pull.length)
                .allMatch(cell -> Math.abs(pull[cell] + precisions[cell]) <= 1e-9 * Math.abs(precisions[cell]));
    }

    @Override
    public List<Proposal> propose(AscentState state, Status status) {
        return product.factor(state.elbo()).size() == 0 || status.sweep() % SWEEPS_BETWEEN_SHIFTS != 0
                ? List.of()
                : List.of(Proposal.of(state, () -> shift(state.elbo(), state.approximation())));
    }

    /** The ELBO is quadratic in the shift, so one Newton step finds it. */
    private VariationalPosterior shift(Elbo elbo, VariationalPosterior approximation) {
        Node scores = elbo.node(product.scores());
        int k = scores.block().size();
        GaussianFactor factor = approximation.gaussian(scores.id());
        DenseArray weights =
                elbo.message(scores.id(), Statistic.SQUARE, approximation).broadcast(scores.sizes(Statistic.SQUARE));
        double[] gradient =
                computeGradient(scores, weights, elbo, approximation).sumByIndex(1);
        DenseArray hessian = DenseArray.wrap(
                new int[] {k, k},
                DenseArray.wrap(new int[] {weights.sizes[0], k * k}, weights.cells)
                        .sumByIndex(1));
        intercepts.forEach((loadings, id) -> {
            Node intercept = elbo.node(id);
            double[] means = approximation.gaussian(loadings).mean().cells;
            DenseArray own =
                    elbo.message(id, Statistic.SQUARE, approximation).broadcast(intercept.sizes(Statistic.SQUARE));
            double[] byIntercept = computeGradient(intercept, own, elbo, approximation).cells;
            double[] fromData = elbo.only(Term::isLikelihood).computeCellPrecisions(intercept, approximation).cells;
            for (int cell = 0; cell < means.length; cell++) {
                int row = cell / k;
                gradient[cell % k] -= means[cell] * byIntercept[row];
                Vectors.addScaled(
                        means[cell] * (own.cells[row] + fromData[row]), means, row * k, hessian.cells, cell % k * k, k);
            }
        });
        if (!Double.isFinite(BatchedMatrices.invertWeights(hessian, k))) {
            return approximation;
        }
        double[] shift = multiply(hessian, gradient);
        VariationalPosterior shifted = approximation.with(
                scores.id(),
                factor.movedTo(factor.mean().generate(cell -> factor.mean().cells[cell] + shift[cell % k])));
        for (Map.Entry<Integer, Integer> entry : intercepts.entrySet()) {
            GaussianFactor intercept = approximation.gaussian(entry.getValue());
            double[] effect = multiply(approximation.gaussian(entry.getKey()).mean(), shift);
            shifted = shifted.with(
                    entry.getValue(),
                    intercept.movedTo(intercept.mean().generate(cell -> intercept.mean().cells[cell] - effect[cell])));
        }
        return shifted;
    }

    /** The derivative of the ELBO by each mean of a node, whose square has these {@code weights}. */
    private static DenseArray computeGradient(
            Node node, DenseArray weights, Elbo elbo, VariationalPosterior approximation) {
        DenseArray gradient = elbo.message(node.id(), Statistic.VALUE, approximation);
        Vectors.addScaled(
                2,
                GaussianFactor.times(
                                node, weights, approximation.gaussian(node.id()).mean())
                        .cells,
                gradient.cells);
        return gradient;
    }

    private static double[] multiply(DenseArray matrix, double[] vector) {
        return Products.times(
                        matrix.asMatrix(matrix.sizes[0], vector.length), DMatrixRMaj.wrap(vector.length, 1, vector))
                .data;
    }

    /** Adds the best number to one intercept of a table of counts, and subtracts it from another. Only their priors see that. */
    record BetweenIntercepts(int raisedId, int loweredId) implements Move {
        static List<Move> findAll(Elbo elbo) {
            List<Node> intercepts = elbo.nodes().stream()
                    .filter(node -> CountIntercepts.isIntercept(node, elbo))
                    .toList();
            List<Move> moves = new ArrayList<>();
            for (int index = 0; index < intercepts.size(); index++) {
                Node node = intercepts.get(index);
                intercepts.subList(0, index).stream()
                        .filter(earlier -> listSites(earlier, elbo).equals(listSites(node, elbo)))
                        .findFirst()
                        .ifPresent(earlier -> moves.add(new BetweenIntercepts(node.id(), earlier.id())));
            }
            return moves;
        }

        private static List<String> listSites(Node node, Elbo elbo) {
            return elbo.termsOf(node.id()).stream()
                    .filter(Term::isLikelihood)
                    .map(term -> term.site().name())
                    .distinct()
                    .toList();
        }

        @Override
        public List<Proposal> propose(AscentState state, Status status) {
            return List.of(Proposal.of(
                    state, () -> shift(state.elbo().only(term -> !term.isLikelihood()), state.approximation())));
        }

        private VariationalPosterior shift(Elbo priors, VariationalPosterior approximation) {
            double gradient = 0;
            double precision = 0;
            for (int id : List.of(raisedId, loweredId)) {
                double[] precisions = priors.computeCellPrecisions(priors.node(id), approximation).cells;
                gradient += (id == raisedId ? 1 : -1)
                        * (Vectors.sum(priors.message(id, Statistic.VALUE, approximation).cells)
                                - Vectors.dot(
                                        precisions, approximation.gaussian(id).mean().cells));
                precision += Vectors.sum(precisions);
            }
            double shift = precision > 0 ? gradient / precision : 0;
            return add(loweredId, -shift, add(raisedId, shift, approximation));
        }

        private static VariationalPosterior add(int id, double shift, VariationalPosterior approximation) {
            GaussianFactor factor = approximation.gaussian(id);
            return approximation.with(id, factor.movedTo(factor.mean().map(mean -> mean + shift)));
        }
    }
}
