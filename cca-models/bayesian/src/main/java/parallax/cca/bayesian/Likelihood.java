package parallax.cca.bayesian;

import java.util.stream.IntStream;
import parallax.BadInputException;
import parallax.cca.Scaling;
import parallax.cca.View;
import parallax.cca.bayesian.submodel.ObservationModel;
import parallax.distribution.Integers;
import parallax.distribution.Support;
import parallax.numerics.SparseRows;
import parallax.numerics.internal.blas.LazyMatrix;

/** How a cell of a view depends on f, its linear function of the factors. These are also the three kinds of data, and {@link ObservationModel} has more likelihoods for them. */
public enum Likelihood {
    /** Any number: normal around f. */
    GAUSSIAN,
    /** 0 or 1, with log odds f. */
    BERNOULLI,
    /** A count, with log rate f. */
    POISSON;

    /** The kind of data that an observation model describes. */
    static Likelihood of(ObservationModel model) {
        return switch (model) {
            case GAUSSIAN, STUDENT_T -> GAUSSIAN;
            case BERNOULLI -> BERNOULLI;
            case POISSON, NEGATIVE_BINOMIAL -> POISSON;
        };
    }

    ObservationModel toObservationModel() {
        return ObservationModel.valueOf(name());
    }

    /** The kind of data that a distribution with this support describes. Anything but whole numbers counts as Gaussian. */
    static Likelihood ofSupport(Support support) {
        if (!(support.withKnownBounds() instanceof Integers integers)
                || integers.smallest().value().find(bound -> bound < 0) >= 0) {
            return GAUSSIAN;
        }
        return integers.largest() != null && integers.largest().isAll(1) ? BERNOULLI : POISSON;
    }

    private boolean allows(double value) {
        return Double.isNaN(value) || (value >= 0 && value == Math.rint(value) && (this == POISSON || value <= 1));
    }

    private boolean allowsEntries(SparseRows matrix) {
        return IntStream.range(0, matrix.getRowStart(matrix.rows())).allMatch(entry -> allows(matrix.getValue(entry)));
    }

    /** Refuses a cell that this kind of data rules out, among the features that {@code unscaled} picks. */
    void requireAllowed(View view, Scaling unscaled) {
        if (this == GAUSSIAN
                || unscaled.findSparseValues(view).filter(this::allowsEntries).isPresent()) {
            return;
        }
        LazyMatrix cells = unscaled.lazily(view);
        for (int i = 0; i < cells.rows(); i++) {
            double[] row = cells.toMatrix(new LazyMatrix.Block(i, 1, 0, cells.columns())).data;
            for (int j = 0; j < row.length; j++) {
                if (!allows(row[j])) {
                    throw new BadInputException(
                            "View \"" + view.name() + "\": the value of sample \""
                                    + view.ids().get(i) + "\" in column \""
                                    + unscaled.featureNames().get(j) + "\" is " + row[j]
                                    + (this == POISSON
                                            ? ", but a view of counts holds only whole numbers from 0 up. Give the raw counts, which need no normalisation, and round any estimated ones. Or fit the view as Gaussian."
                                            : ", but a Bernoulli view holds only 0 and 1. Correct it, or fit the view as Gaussian."));
                }
            }
        }
    }
}
