package parallax.inference.meanfield.internal.structured;

import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import parallax.distribution.Noise;
import parallax.graph.Expr;
import parallax.graph.Indexing;
import parallax.graph.States;
import parallax.inference.internal.einsum.BatchedMatrices;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.family.GaussianFactor;
import parallax.inference.internal.family.GaussianMomentsFamily;
import parallax.inference.internal.family.NaturalParameters;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalFactor;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.inference.meanfield.internal.elbo.Elbo;
import parallax.inference.meanfield.internal.elbo.JointFamily;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * Gaussian Markov chains along one plate, which are fitted in time linear in their length. The node holds the moments of each step. Its
 * dependent holds those of each window: the step and a few before it, along a first dimension of the block.
 */
public final class ChainFamily implements JointFamily, GaussianMomentsFamily {
    private final int windowId;
    private final Dim time;

    /** That of the latest update, which serves until factors are pruned. */
    private @Nullable BandedPrecision layout;

    /** The family of the dependent. */
    record Window() implements GaussianMomentsFamily {
        @Override
        public VariationalFactor fit(Node node, Messages messages, VariationalFactor before) {
            throw new IllegalStateException("The window of \"" + node.name() + "\" is set by the update of its chain.");
        }

        @Override
        public VariationalFactor start(Node node, Messages prior) {
            return GaussianFactor.around(node, DenseArray.zeros(node.sizes(Statistic.VALUE)), 1);
        }
    }

    ChainFamily(int windowId, Dim time) {
        this.windowId = windowId;
        this.time = time;
    }

    @Override
    public String describe(Node node, Elbo elbo) {
        return "kept \"" + node.name() + "\" as a Markov chain of order "
                + (elbo.node(windowId).block().get(0).size() - 1) + " along \"" + time.name() + '"';
    }

    @Override
    public List<Integer> getDependents() {
        return List.of(windowId);
    }

    private BandedPrecision getLayout(Node node, Elbo elbo) {
        if (layout == null || !layout.getSteps().equals(node)) {
            layout = new BandedPrecision(node, elbo.node(windowId), time);
        }
        return layout;
    }

    @Override
    public VariationalPosterior update(Node node, Elbo elbo, VariationalPosterior approximation, double stepSize) {
        Node window = elbo.node(windowId);
        BandedPrecision band = getLayout(node, elbo);
        int k = node.block().size();
        DenseArray linear = elbo.message(windowId, Statistic.VALUE, approximation);
        double[] ownLinear = elbo.message(node.id(), Statistic.VALUE, approximation).cells;
        for (int cell = 0; cell < ownLinear.length; cell++) {
            linear.cells[cell / k * window.block().size() + cell % k] += ownLinear[cell];
        }
        DenseArray quadratic =
                elbo.message(windowId, Statistic.SQUARE, approximation).broadcast(window.sizes(Statistic.SQUARE));
        double[] ownQuadratic =
                elbo.message(node.id(), Statistic.SQUARE, approximation).broadcast(node.sizes(Statistic.SQUARE)).cells;
        for (int cell = 0; cell < ownQuadratic.length; cell++) {
            quadratic.cells[band.findInWindow(cell)] += ownQuadratic[cell];
        }
        Messages messages = statistic -> statistic == Statistic.VALUE ? linear : quadratic;
        if (stepSize < 1 && k > 0) {
            messages = computeNaturalParameters(approximation.gaussian(windowId), k)
                    .stepTowards(messages, stepSize);
        }
        BandedPrecision.Solution solution = band.solve(messages.to(Statistic.VALUE), messages.to(Statistic.SQUARE));
        return approximation.with(node.id(), solution.steps()).with(windowId, solution.window());
    }

    /** The density of a chain is the product over its steps of that of the window, over that of the window's earlier steps. */
    private static NaturalParameters computeNaturalParameters(GaussianFactor windows, int k) {
        int size = windows.node().block().size();
        int pastSize = size - k;
        DenseArray covariances = windows.covariance().broadcast(windows.node().sizes(Statistic.SQUARE));
        DenseArray precisions = BatchedMatrices.invert(covariances, size);
        double[] ofPast = BatchedMatrices.invert(selectBlocks(covariances, size, k, size, k, size), pastSize).cells;
        for (int cell = 0; cell < ofPast.length; cell++) {
            int row = cell / pastSize;
            precisions.cells[(row / pastSize * size + k + row % pastSize) * size + k + cell % pastSize] -= ofPast[cell];
        }
        return NaturalParameters.of(windows.node(), windows.mean(), precisions);
    }

    /** A range of rows and one of columns of each matrix of this {@code size}. */
    private static DenseArray selectBlocks(
            DenseArray matrices, int size, int firstRow, int endRow, int firstColumn, int endColumn) {
        return DenseArray.wrap(new int[] {matrices.cells.length / (size * size), size, size}, matrices.cells)
                .select(1, IntStream.range(firstRow, endRow).toArray())
                .select(2, IntStream.range(firstColumn, endColumn).toArray());
    }

    @Override
    public VariationalPosterior initialize(Node node, Elbo elbo, VariationalPosterior approximation) {
        return approximation.with(windowId, getLayout(node, elbo).createWindows(approximation.gaussian(node.id())));
    }

    /** Each step is drawn given those before it, with the regression and the residual covariance that its window implies. */
    @Override
    public Optional<VariationalFactor.Marginal> findMarginal(
            int id,
            Node node,
            VariationalPosterior approximation,
            Noise noise,
            IntFunction<VariationalFactor.Marginal> marginals) {
        GaussianFactor windows = approximation.gaussian(windowId);
        int k = node.block().size();
        int size = windows.node().block().size();
        Dim current = Dim.of(node.name() + " step", k);
        Dim past = Dim.of(node.name() + " past", size - k);
        BiFunction<double[], Shape, Expr> wrap =
                (cells, dims) -> Expr.of(Tensor.wrap(node.plates().with(dims), cells));
        DenseArray precisions = BatchedMatrices.invert(windows.covariance(), size);
        DenseArray residual = BatchedMatrices.invert(selectBlocks(precisions, size, 0, k, 0, k), k);
        Expr regression = wrap.apply(residual.cells, Shape.of(current, current.twin()))
                .dot(
                        wrap.apply(selectBlocks(precisions, size, 0, k, k, size).cells, Shape.of(current.twin(), past)),
                        current.twin())
                .negate();
        Expr innovations = wrap.apply(BatchedMatrices.roots(residual, k), Shape.of(current, current.twin()))
                .dot(noise.over(node.plates().with(current.twin())).normal(), current.twin());
        Dim older = Dim.of(node.name() + " older", size - 2 * k);
        Expr deviations = States.scan(
                        time, Expr.fill(0, node.plates().without(time).with(past)), state -> {
                            Expr next = regression.dot(state, past).plus(innovations);
                            return older.size() == 0
                                    ? next.rename(current, past)
                                    : Expr.concatenate(past, next, current, state.slice(past, 0, older), older);
                        })
                .after();
        GaussianFactor steps = approximation.gaussian(id);
        Expr mean = steps.mean().over(node.shape().dims());
        return Optional.of(new VariationalFactor.Marginal(
                mean.plus(deviations.take(past, Indexing.flatIndex(0, node.block()))),
                mean,
                steps.computeVariances().over(node.shape().dims())));
    }
}
