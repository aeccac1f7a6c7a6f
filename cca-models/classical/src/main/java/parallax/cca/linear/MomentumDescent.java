package parallax.cca.linear;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.ArraySampler;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.BadInputException;
import parallax.Progress;
import parallax.cca.FitContext;
import parallax.cca.classical.internal.solve.Design;
import parallax.cca.classical.internal.solve.EckartYoung;
import parallax.cca.classical.internal.solve.Problem;
import parallax.cca.classical.internal.solve.SharedOptions;
import parallax.cca.classical.internal.solve.Solution;
import parallax.cca.internal.data.Whitener;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.Parallel;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;

/** Heavy-ball descent on the Eckart-Young loss of shuffled batches, with steps relative to each feature's curvature. */
final class MomentumDescent {
    /** Steps on exact gradients are stable up to a rate of 0.25. */
    static final double EXACT_RATE = 0.15;

    static final double NOISY_RATE = 0.02;
    static final double DEFAULT_MOMENTUM = 0.9;

    private static final int MAX_STALLED_EPOCHS = 20;
    private static final double START_SIZE = 0.1;

    /** A feature's step shrinks in a batch where it has over this many times its usual variance. */
    private static final double RARE = 4;

    private final FitContext context;
    private final double[][] variances;
    /** The share of the identity in B. */
    private final double c;

    private final Function<Problem, EckartYoung> loss;
    private final UniformRandomProvider random;
    private final List<Double> steps = new ArrayList<>();
    private final List<DMatrixRMaj> weights = new ArrayList<>();
    private final List<DMatrixRMaj> velocities = new ArrayList<>();
    private double lossOfEpoch;
    private int stepsOfEpoch;

    /** Takes the features' variances from {@code all}, which need only have those of all the rows. */
    MomentumDescent(FitContext context, Problem all, boolean whitened) {
        variances = new double[all.size()][];
        Arrays.setAll(
                variances,
                i -> Vectors.scale(
                        1 / all.degrees(), all.design(i).squaredNorms().clone()));
        this.context = context;
        double ridge = context.get(SharedOptions.RIDGE);
        c = whitened ? 1 : ridge;
        loss = batch -> whitened ? EckartYoung.ofWhitened(batch, ridge) : EckartYoung.of(batch, ridge);
        random = RandomStreams.of(context.seed());
    }

    /** Repeats an epoch, which must {@link #take} all the rows. The weights span the solution, but are in no order. */
    Solution solve(Runnable epoch) {
        int maxEpochs = context.get(SharedOptions.MAX_ITER);
        double tolerance = context.get(SharedOptions.TOL);
        double mark = Double.MAX_VALUE;
        int epochs = 0;
        int stalled = 0;
        while (stalled < MAX_STALLED_EPOCHS && epochs < maxEpochs) {
            double before = lossOfEpoch;
            lossOfEpoch = 0;
            stepsOfEpoch = 0;
            epoch.run();
            // An exact loss that rises has overshot, and its swings would pass for a stall (O'Donoghue and Candes
            // 2015).
            if (stepsOfEpoch == 1 && lossOfEpoch > before) {
                velocities.forEach(DMatrixRMaj::zero);
            }
            // Nor has an exact loss stalled while it makes up for a rise.
            double progress = stepsOfEpoch == 1 ? Math.abs(mark - lossOfEpoch) : mark - lossOfEpoch;
            stalled = progress > tolerance * Math.abs(mark) ? 0 : stalled + 1;
            mark = stalled == 0 ? lossOfEpoch : mark;
            context.progress().report(++epochs, maxEpochs);
        }
        return Solution.of(weights).after(epochs, stalled == MAX_STALLED_EPOCHS);
    }

    /** Deals some rows into near-equal batches, and takes a step on each. */
    void take(Problem rows, int batches) {
        int[] order = Matrices.indices(rows.rows());
        if (batches > 1) {
            ArraySampler.shuffle(random, order);
        }
        for (int index = 0; index < batches; index++) {
            int from = Parallel.boundary(order.length, index, batches);
            int to = Parallel.boundary(order.length, index + 1, batches);
            Problem batch = batches == 1 ? rows : rows.select(Arrays.copyOfRange(order, from, to));
            if (weights.isEmpty()) {
                start(rows, batch);
            }
            step(batch);
        }
    }

    private void step(Problem batch) {
        Progress.stopIfInterrupted();
        EckartYoung.Evaluation evaluation = loss.apply(batch).at(weights);
        lossOfEpoch += evaluation.loss();
        stepsOfEpoch++;
        if (!Double.isFinite(lossOfEpoch)) {
            throw new BadInputException("The descent diverged. Lower " + StochasticEyCca.LEARNING_RATE + ", raise "
                    + StochasticEyCca.BATCH_SIZE + ", or use ccaey.");
        }
        double momentum = context.options().find(StochasticEyCca.MOMENTUM).orElse(DEFAULT_MOMENTUM);
        for (int i = 0; i < weights.size(); i++) {
            DMatrixRMaj gradient = evaluation.gradients().get(i);
            CommonOps_DDRM.multRows(inverseDiagonal(batch, i), gradient);
            CommonOps_DDRM.add(momentum, velocities.get(i), -steps.get(i), gradient, velocities.get(i));
            CommonOps_DDRM.addEquals(weights.get(i), velocities.get(i));
        }
    }

    private void start(Problem rows, Problem batch) {
        boolean exact = context.options().find(StochasticEyCca.BATCH_SIZE).isEmpty();
        double rate = context.options().find(StochasticEyCca.LEARNING_RATE).orElse(exact ? EXACT_RATE : NOISY_RATE);
        double size = c > 0 ? largestEigenvalue(batch) : 1;
        for (int i = 0; i < rows.size(); i++) {
            double[] units =
                    Arrays.stream(inverseDiagonal(batch, i)).map(Math::sqrt).toArray();
            double spread = batch.design(i).scaled(units).squaredSpectralNorm() / batch.degrees();
            // A batch can miss a rare feature altogether, so the unit diagonal is a floor.
            double curvature = Math.max(1, (1 - c) * spread + c * Math.pow(Vectors.maxAbs(units), 2));
            steps.add(rate / (curvature * size));
            weights.add(randomStart(rows.design(i), rows.degrees(), units, START_SIZE * size));
            velocities.add(weights.get(i).createLike());
        }
    }

    /** Roughly what W'BW grows to. Between views it is bounded by the two largest together, however unlike their units. */
    private double largestEigenvalue(Problem batch) {
        double[] own = IntStream.range(0, batch.size())
                .mapToDouble(i ->
                        Math.max(Vectors.maxAbs(variances[i]), batch.design(i).squaredSpectralNorm() / batch.degrees()))
                .map(top -> top / ((1 - c) * top + c))
                .sorted()
                .toArray();
        double largest = own[own.length - 1];
        return Math.max(
                (1 - context.get(SharedOptions.RIDGE)) * largest, Math.sqrt(largest) * Math.sqrt(own[own.length - 2]));
    }

    /** Returns 1/diag(B), which frees the steps of the features' units; less where the batch holds a rare value. */
    private double[] inverseDiagonal(Problem batch, int view) {
        double[] own = batch.design(view).squaredNorms();
        double[] inverse = new double[own.length];
        for (int j = 0; j < inverse.length; j++) {
            double variance = Math.max(variances[view][j], own[j] / (RARE * batch.degrees()));
            inverse[j] = variances[view][j] > 0 ? 1 / ((1 - c) * variance + c) : 0;
        }
        return inverse;
    }

    /** Returns random weights with W'BW = size I. */
    private DMatrixRMaj randomStart(Design rows, double degrees, double[] units, double size) {
        DMatrixRMaj w = new DMatrixRMaj(rows.columns(), context.latentDimensions());
        Arrays.setAll(w.data, at -> (random.nextDouble() - 0.5) * units[at / w.numCols]);
        DMatrixRMaj v = CommonOps_DDRM.add((1 - c) / degrees, Products.gram(rows.times(w)), c, Products.gram(w), null);
        Whitener whitener = Whitener.of(v, 1, 0);
        DMatrixRMaj mix = whitener.weights(CommonOps_DDRM.identity(whitener.rank(), w.numCols));
        Vectors.scale(Math.sqrt(size), mix.data);
        return Products.times(w, mix);
    }
}
