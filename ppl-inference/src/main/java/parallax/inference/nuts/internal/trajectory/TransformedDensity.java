package parallax.inference.nuts.internal.trajectory;

import java.util.List;
import parallax.density.LogDensity;

/** A density after a {@link PowerTransform} of some of its coordinates. */
public final class TransformedDensity implements LogDensity {
    private final LogDensity original;
    private final List<PowerTransform> transforms;
    private final double[] buffer;

    public TransformedDensity(LogDensity original, List<PowerTransform> transforms) {
        this.original = original;
        this.transforms = List.copyOf(transforms);
        buffer = new double[original.dimension()];
    }

    public LogDensity getOriginal() {
        return original;
    }

    public List<PowerTransform> getTransforms() {
        return transforms;
    }

    @Override
    public int dimension() {
        return original.dimension();
    }

    @Override
    public double evaluate(double[] y, double[] gradient) {
        if (transforms.isEmpty()) {
            return original.evaluate(y, gradient);
        }
        double logDensity = original.evaluate(toOriginal(y, buffer), gradient);
        for (PowerTransform transform : transforms) {
            int i = transform.coordinate();
            gradient[i] = transform.transformGradient(y[i], gradient[i]);
        }
        return logDensity + computeLogJacobian(y);
    }

    @Override
    public double cost() {
        return original.cost() + PowerTransform.COST * transforms.size();
    }

    /** Fills and returns {@code x}. */
    double[] toOriginal(double[] y, double[] x) {
        System.arraycopy(y, 0, x, 0, y.length);
        for (PowerTransform transform : transforms) {
            x[transform.coordinate()] = transform.toOriginal(y[transform.coordinate()]);
        }
        return x;
    }

    double computeLogJacobian(double[] y) {
        double sum = 0;
        for (PowerTransform transform : transforms) {
            sum += transform.computeLogJacobian(y[transform.coordinate()]);
        }
        return sum;
    }
}
