package parallax.numerics;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import parallax.BadInputException;

/**
 * Collects weighted rows one at a time into {@link Moments}, from which a Gaussian model can be fitted. Rows are
 * merged in blocks about their own mean, so a large offset costs no precision. For one thread; give each its own, and
 * add their moments together.
 */
public final class MomentsAccumulator {
    private static final int BLOCK = 256;

    private final int features;
    private final List<double[]> rows = new ArrayList<>();
    private final double[] weights = new double[BLOCK];
    private Moments merged;

    /** Starts with no rows. */
    public MomentsAccumulator(int features) {
        this.features = features;
        merged = Moments.of(new DMatrixRMaj(0, features));
    }

    /** Adds a row with weight one. */
    public MomentsAccumulator add(double[] row) {
        return add(row, 1);
    }

    /** Adds a copy of a row; a weight of two counts as the row twice. */
    public MomentsAccumulator add(double[] row, double weight) {
        if (row.length != features) {
            throw new BadInputException("A row has " + row.length + " values, but " + features + " are expected.");
        }
        for (int j = 0; j < features; j++) {
            if (!Double.isFinite(row[j])) {
                throw new BadInputException("Value " + (j + 1) + " of a row is " + row[j] + ", but must be finite.");
            }
        }
        if (!(weight >= 0 && Double.isFinite(weight))) {
            throw new BadInputException("A row has weight " + weight + "; weights must be finite and not negative.");
        }
        weights[rows.size()] = weight;
        rows.add(row.clone());
        if (rows.size() == BLOCK) {
            flush();
        }
        return this;
    }

    /** Adds rows that were collected elsewhere, or stored with {@link Moments#toArray}. */
    public MomentsAccumulator add(Moments more) {
        merged = merged.merge(more);
        return this;
    }

    /** Returns the moments of everything added so far. */
    public Moments moments() {
        flush();
        return merged;
    }

    private void flush() {
        if (!rows.isEmpty()) {
            add(Moments.of(new DMatrixRMaj(rows.toArray(new double[0][])), Arrays.copyOf(weights, rows.size())));
            rows.clear();
        }
    }
}
