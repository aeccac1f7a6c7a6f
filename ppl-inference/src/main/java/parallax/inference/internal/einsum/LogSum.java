package parallax.inference.internal.einsum;

/** A sum of logarithms that takes one logarithm for many terms.  */
public final class LogSum {
    private double sum;
    private double product = 1;

    public void add(double value) {
        double next = product * value;
        if (next > 1e-150 && next < 1e150) {
            product = next;
        } else {
            sum += Math.log(product) + Math.log(value);
            product = 1;
        }
    }

    public double get() {
        return sum + Math.log(product);
    }
}
