package parallax.inference.meanfield.internal.subsample;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.einsum.Operand;
import parallax.inference.internal.family.GaussianFactor;
import parallax.inference.internal.family.GaussianFamily;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;
import parallax.tensor.Dim;

/**
 * Extends the fit of some rows to more. The new rows' latents start at the average of the fitted ones, and take Newton steps given the
 * other nodes. A Newton step on an exponential overshoots without bound, so no mean moves further than the sd of its node's means.
 */
public final class WarmStart {
    private static final int MAX_ITERATIONS = 20;
    private static final int BATCH_CELLS = 1 << 24;

    /** A row whose step was shorter than this share of the limit is left to the sweeps. */
    private static final double MAX_CONVERGED_STEP = 0.5;

    private final Elbo elbo;
    private final Dim row;
    private final VariationalPosterior fitted;

    /** The longest step of each Gaussian node that meets a surrogate. */
    private final Map<Integer, Double> stepLimits = new HashMap<>();

    /** @param elbo that of the larger set of rows, along {@code row} */
    public WarmStart(Elbo elbo, Dim row, VariationalPosterior fitted) {
        this.elbo = elbo;
        this.row = row;
        this.fitted = fitted;
        for (Node node : elbo.nodes(GaussianFamily.class)) {
            double[] means = fitted.gaussian(node.id()).mean().cells;
            double average = Vectors.sum(means) / means.length;
            double sd = Vectors.distance(means, Vectors.filled(means.length, average)) / Math.sqrt(means.length);
            if (sd > 0 && elbo.meetsSurrogate(node)) {
                stepLimits.put(
                        node.id(),
                        Math.max(
                                sd,
                                Math.sqrt(Vectors.maxAbs(
                                        averageRows(fitted.gaussian(node.id()).computeVariances()).cells))));
            }
        }
    }

    /**
     * The approximation of all rows, after the first sweep in which no step was limited.
     *
     * @param fittedRows the index among all rows of each one that was fitted
     */
    public VariationalPosterior run(int[] fittedRows) {
        VariationalPosterior approximation = elbo.update(listCoefficientNodes(elbo), fitNewRows(fittedRows));
        for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
            double longestStep = 0;
            List<Node> schedule = elbo.schedule();
            for (Node node : schedule) {
                if (isSwept(node)) {
                    VariationalPosterior updated = elbo.update(List.of(node), approximation);
                    double[] steps = measureSteps(node, approximation, updated);
                    longestStep = Math.max(longestStep, Vectors.maxAbs(steps));
                    approximation = limitSteps(node, steps, approximation, updated);
                }
            }
            approximation =
                    elbo.update(schedule.stream().filter(node -> !isSwept(node)).toList(), approximation);
            if (longestStep <= 1) {
                break;
            }
        }
        return approximation;
    }

    private boolean isSwept(Node node) {
        return stepLimits.containsKey(node.id());
    }

    /** The nodes along the rows that are functions of the Gaussian ones: bounds and surrogates. */
    private List<Node> listCoefficientNodes(Elbo part) {
        return part.schedule().stream()
                .filter(node ->
                        elbo.node(node.id()).shape().contains(row) && !(node.family() instanceof GaussianFamily))
                .toList();
    }

    private VariationalPosterior fitNewRows(int[] fittedRows) {
        List<Node> latents = elbo.nodes(GaussianFamily.class).stream()
                .filter(node -> node.shape().contains(row))
                .toList();
        Map<Integer, DMatrixRMaj> means = new HashMap<>();
        Map<Integer, DenseArray> covariances = new HashMap<>();
        for (Node node : latents) {
            GaussianFactor factor = fitted.gaussian(node.id());
            int width = node.shape().without(row).size();
            DMatrixRMaj all = averageRows(factor.mean())
                    .broadcast(node.sizes(Statistic.VALUE))
                    .asMatrix(row.size(), width);
            means.put(node.id(), Matrices.setRows(all, fittedRows, factor.mean().asMatrix(fittedRows.length, width)));
            covariances.put(node.id(), averageRows(factor.covariance()));
        }
        Elbo local = elbo.only(term -> term.uses().stream()
                .anyMatch(
                        use -> use.node() >= 0 && elbo.node(use.node()).shape().contains(row)));
        double width = elbo.nodes().stream()
                        .mapToDouble(node -> node.shape().cells())
                        .max()
                        .orElseThrow()
                / row.size();
        int batchRows = (int) Math.max(1, BATCH_CELLS / width);
        BitSet moving = new BitSet();
        moving.set(0, row.size());
        Arrays.stream(fittedRows).forEach(moving::clear);
        for (int iteration = 0; iteration < MAX_ITERATIONS && !moving.isEmpty(); iteration++) {
            int[] pending = moving.stream().toArray();
            moving.clear();
            for (int first = 0; first < pending.length; first += batchRows) {
                int[] rows = Arrays.copyOfRange(pending, first, Math.min(pending.length, first + batchRows));
                Elbo batch = local.select(row, rows);
                VariationalPosterior approximation = fitted;
                for (Node latent : latents) {
                    approximation = assign(
                            batch.node(latent.id()),
                            Matrices.rows(Objects.requireNonNull(means.get(latent.id())), rows),
                            Objects.requireNonNull(covariances.get(latent.id())),
                            approximation);
                }
                approximation = batch.update(listCoefficientNodes(batch), approximation);
                for (Node latent : latents) {
                    Node node = batch.node(latent.id());
                    VariationalPosterior updated = batch.update(List.of(node), approximation);
                    double[] steps = measureSteps(node, approximation, updated);
                    approximation = limitSteps(node, steps, approximation, updated);
                    DMatrixRMaj all = Objects.requireNonNull(means.get(node.id()));
                    Matrices.setRows(
                            all, rows, approximation.gaussian(node.id()).mean().asMatrix(rows.length, all.numCols));
                    IntStream.range(0, steps.length)
                            .filter(block -> steps[block] > MAX_CONVERGED_STEP)
                            .forEach(block -> moving.set(rows[block / (steps.length / rows.length)]));
                }
            }
        }
        VariationalPosterior approximation = fitted;
        for (Node node : latents) {
            approximation = assign(
                    node,
                    Objects.requireNonNull(means.get(node.id())),
                    Objects.requireNonNull(covariances.get(node.id())),
                    approximation);
        }
        return approximation;
    }

    private static VariationalPosterior assign(
            Node node, DMatrixRMaj means, DenseArray covariance, VariationalPosterior approximation) {
        return approximation.with(
                node.id(),
                new GaussianFactor(
                        node, DenseArray.wrap(node.sizes(Statistic.VALUE), means.data), covariance, Double.NaN));
    }

    /** The average along the first axis, which then has size 1. */
    private static DenseArray averageRows(DenseArray array) {
        int[] labels = Matrices.indices(array.sizes.length);
        int[] sizes = array.sizes.clone();
        Arrays.fill(sizes, 0, Math.min(1, sizes.length), 1);
        return Operand.of(array, labels)
                .times(1.0 / array.span(0, Math.min(1, sizes.length)))
                .arrange(labels, sizes);
    }

    /** The largest change of a mean in each block, as a multiple of the node's limit. */
    private double[] measureSteps(Node node, VariationalPosterior before, VariationalPosterior after) {
        double[] from = before.gaussian(node.id()).mean().cells;
        double[] to = after.gaussian(node.id()).mean().cells;
        double limit = stepLimits.getOrDefault(node.id(), Double.POSITIVE_INFINITY);
        double[] steps = new double[node.plates().size()];
        int blockSize = node.block().size();
        for (int cell = 0; cell < from.length; cell++) {
            steps[cell / blockSize] = Math.max(steps[cell / blockSize], Math.abs(to[cell] - from[cell]) / limit);
        }
        return steps;
    }

    private static VariationalPosterior limitSteps(
            Node node, double[] steps, VariationalPosterior before, VariationalPosterior after) {
        if (Vectors.maxAbs(steps) <= 1) {
            return after;
        }
        double[] from = before.gaussian(node.id()).mean().cells;
        GaussianFactor factor = after.gaussian(node.id());
        double[] to = factor.mean().cells;
        int blockSize = node.block().size();
        return after.with(
                node.id(),
                factor.movedTo(factor.mean()
                        .generate(
                                cell -> from[cell] + (to[cell] - from[cell]) / Math.max(1, steps[cell / blockSize]))));
    }
}
