package parallax.cca.sparse.internal;

import java.util.Arrays;
import parallax.cca.classical.internal.solve.Design;
import parallax.numerics.internal.Vectors;

/**
 * X't for a target t that changes little between calls. By Cauchy-Schwarz, the last full product bounds every entry,
 * so only those that could reach a threshold are worked out, and a pass over a wide view is saved.
 */
public final class Screen {
    /** Reading single columns beats a pass over the rows while at most one feature in this many is read. */
    private static final int FEW = 16;

    private static final double ROUNDING = 1e-12;

    private final Design design;
    private final double[] lengths;
    private double[] reference;
    private double[] atReference;

    public Screen(Design design) {
        this.design = design;
        lengths = Arrays.stream(design.squaredNorms()).map(Math::sqrt).toArray();
        reference = new double[design.rows()];
        atReference = new double[design.columns()];
    }

    /** Returns the length of a column. */
    double length(int feature) {
        return lengths[feature];
    }

    /** Returns whether this many features are few enough to read one by one. */
    public boolean canSingleOut(int features) {
        return features <= lengths.length / FEW;
    }

    /** Returns X't, in which any entry of magnitude under {@code threshold} may have been replaced by zero. */
    public double[] product(double[] target, double threshold) {
        double along = Vectors.dot(target, reference);
        double[] drift = target.clone();
        Vectors.addScaled(-along, reference, drift);
        double radius = Vectors.norm(drift) + ROUNDING * Math.abs(along);
        int[] candidates = new int[lengths.length / FEW];
        int count = 0;
        for (int j = 0; j < lengths.length; j++) {
            if (Math.abs(along * atReference[j]) + radius * lengths[j] >= threshold) {
                if (count == candidates.length) {
                    return inFull(target);
                }
                candidates[count++] = j;
            }
        }
        double[] product = new double[lengths.length];
        for (int at = 0; at < count; at++) {
            product[candidates[at]] = Vectors.dot(design.column(candidates[at]), target);
        }
        return product;
    }

    private double[] inFull(double[] target) {
        reference = Vectors.normalize(target.clone());
        atReference = design.transposeTimes(reference);
        return Vectors.scale(Vectors.norm(target), atReference.clone());
    }
}
