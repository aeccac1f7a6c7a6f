package parallax.inference.svi.internal.gradient;

import org.apache.commons.rng.UniformRandomProvider;
import parallax.compiler.Program;
import parallax.density.LogDensity;

/** A density whose rows are not in memory. Evaluating it takes a pass over them, and a batch estimates it. */
public interface StreamedDensity extends LogDensity {
    /** From the coordinates and a batch's cells to the gradient, followed by the estimate. */
    Program getEstimator();

    /** Writes random rows into {@code out}, after the coordinates. */
    void sampleRows(double[] out, UniformRandomProvider random);
}
