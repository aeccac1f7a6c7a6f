package parallax.cca.sparse.internal;

/**
 * The polynomial c1 x + c2 x<sup>2</sup> + c3 x<sup>3</sup> + c4 x<sup>4</sup>, with c4 positive: the Eckart-Young loss
 * along one coordinate.
 */
record Quartic(double c1, double c2, double c3, double c4) {
    double at(double x) {
        return x * (c1 + x * (c2 + x * (c3 + x * c4)));
    }

    /** Returns the x that minimises this plus l1 |x|; only x of at least zero if {@code positive}. */
    double penalisedMinimum(double l1, boolean positive) {
        Quartic right = new Quartic(c1 + l1, c2, c3, c4);
        Quartic left = new Quartic(l1 - c1, c2, -c3, c4);
        double up = right.minimumFromZeroUp();
        double down = positive ? 0 : left.minimumFromZeroUp();
        return left.at(down) < right.at(up) ? -down : up;
    }

    private double minimumFromZeroUp() {
        if (c1 >= 0 && c2 >= 0 && (c3 >= 0 || c3 * c3 <= 4 * c2 * c4)) {
            return 0; // The polynomial is nowhere negative, which is the usual case for a feature left out.
        }
        // The derivative is y^3 + 3py + 2q for y = x + shift. Its outer roots are the minima.
        double shift = c3 / (4 * c4);
        double p = c2 / (6 * c4) - shift * shift;
        double q = shift * (shift * shift - c2 / (4 * c4)) + c1 / (8 * c4);
        double discriminant = q * q + p * p * p;
        if (discriminant >= 0) {
            double u = Math.cbrt(-q - Math.copySign(Math.sqrt(discriminant), q));
            return lower(0, (u == 0 ? 0 : u - p / u) - shift);
        }
        double radius = Math.sqrt(-p);
        double angle = Math.acos(Math.max(-1, Math.min(1, q / (p * radius)))) / 3;
        double largest = 2 * radius * Math.cos(angle) - shift;
        return lower(lower(0, largest), 2 * radius * Math.cos(angle + 2 * Math.PI / 3) - shift);
    }

    /** Polishes a root by a Newton step, and returns it if it is positive and beats {@code best}. */
    private double lower(double best, double root) {
        double curvature = 2 * c2 + root * (6 * c3 + root * 12 * c4);
        double derivative = c1 + root * (2 * c2 + root * (3 * c3 + root * 4 * c4));
        double x = curvature > 0 ? root - derivative / curvature : root;
        return x > 0 && at(x) < at(best) ? x : best;
    }
}
