package parallax.inference.gibbs.internal;

import java.util.List;
import parallax.numerics.internal.Vectors;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * Draws dependent switches one after another, under the log density h's - s'Ps / 2. The inputs are the switches, h less standard logistic
 * noise, and P.
 */
record SwitchScan(Dim dim) implements SamplingOperation {
    @Override
    public List<Shape> inputs() {
        return List.of(output(), output(), Shape.of(dim, dim.twin()));
    }

    @Override
    public Shape output() {
        return Shape.of(dim);
    }

    @Override
    public Runnable bind(double[][] inputs, double[] switches) {
        int size = dim.size();
        return () -> {
            System.arraycopy(inputs[0], 0, switches, 0, size);
            for (int index = 0; index < size; index++) {
                switches[index] = 0.5;
                switches[index] = inputs[1][index] > Vectors.dot(inputs[2], index * size, switches, 0, size) ? 1 : 0;
            }
        };
    }
}
