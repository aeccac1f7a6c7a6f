package parallax.cca.sparse.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static parallax.cca.Fixtures.centred;
import static parallax.cca.Fixtures.simulated;

import java.util.Arrays;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.ejml.data.DMatrixRMaj;
import parallax.cca.classical.internal.solve.Design;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;

/** The exact steps inside the sparse estimators, against their optimality conditions. */
public class StepsTest {
    @Property(tries = 300, seed = "1")
    void regressionsMeetTheirConditionsOnAnyShape(@ForAll @IntRange(max = 1_000_000) int seed) {
        Random random = new Random(seed);
        int width = 1 + random.nextInt(60);
        DMatrixRMaj drawn =
                centred(simulated(seed, 3 + random.nextInt(30), 3, width).get(0));
        DMatrixRMaj x = random.nextBoolean()
                ? drawn
                : Matrices.columns(drawn, random.ints(width, 0, width).toArray());
        double l1 = random.nextInt(5) == 0 ? 0 : Math.pow(10, -random.nextInt(4));
        double l2 = random.nextBoolean() ? 0 : Math.pow(10, 1 - random.nextInt(4));
        Regression regression = new Regression(Design.of(x), l1, l2);
        for (int again = 0; again < 3; again++) {
            double[] target = random.doubles(x.numRows, -1, 1).toArray();
            double[] w = regression.solve(target);
            double[] pull =
                    Products.transposeTimes(x, new DMatrixRMaj(Vectors.difference(target, Matrices.times(x, w)))).data;
            Vectors.addScaled(-l2, w, pull);
            assertStationary(w, pull, l1, 1e-7);
        }
    }

    /** Asserts that {@code pull}, the smooth part's negative gradient, is a subgradient of l1 |w|. */
    public static void assertStationary(double[] w, double[] pull, double l1, double tolerance) {
        for (int j = 0; j < w.length; j++) {
            assertThat(pull[j]).isCloseTo(l1 * Math.signum(w[j]), within(w[j] == 0 ? l1 + tolerance : tolerance));
        }
    }

    @Property(tries = 300, seed = "1")
    void theL1BoundIsMetAndBisectionDoesNoBetter(@ForAll @IntRange(min = 1, max = 40) int size, @ForAll int seed) {
        Random random = new Random(seed);
        boolean ties = random.nextBoolean();
        double[] g = random.doubles(size, -3, 3)
                .map(x -> ties ? Math.floor(x) + 0.5 : x)
                .toArray();
        double bound = 1 + random.nextDouble() * (Math.sqrt(size) - 1);
        double[] w = Thresholds.withinL1(g, bound);
        assertThat(Vectors.norm(w)).isCloseTo(1, within(1e-12));
        assertThat(l1(w)).isCloseTo(Math.min(bound, l1(g) / Vectors.norm(g)), within(1e-9));
        // For any threshold, duality bounds the inner product by |soft(g)| + threshold * bound; the least bound is met.
        double low = 0;
        double high = Vectors.maxAbs(g);
        for (int step = 0; step < 60; step++) {
            double middle = (low + high) / 2;
            boolean tooDense = l1(Vectors.normalize(Thresholds.soft(g, middle))) > bound;
            low = tooDense ? middle : low;
            high = tooDense ? high : middle;
        }
        assertThat(Vectors.dot(w, g)).isCloseTo(Vectors.norm(Thresholds.soft(g, low)) + low * bound, within(1e-8));
    }

    @Property(tries = 300, seed = "1")
    void noPointOnAGridBeatsTheQuarticsMinimum(@ForAll int seed, @ForAll boolean positive) {
        Random random = new Random(seed);
        Quartic quartic =
                new Quartic(3 * random.nextGaussian(), 3 * random.nextGaussian(), 2 * random.nextGaussian(), 1);
        double l1 = 2 * random.nextDouble();
        DoubleUnaryOperator f = x -> quartic.at(x) + l1 * Math.abs(x);
        double best = quartic.penalisedMinimum(l1, positive);
        assertThat(best >= 0 || !positive).isTrue();
        assertThat(f.applyAsDouble(best))
                .isLessThanOrEqualTo(IntStream.rangeClosed(positive ? 0 : -8000, 8000)
                                .mapToDouble(i -> f.applyAsDouble(i / 1000.0))
                                .min()
                                .orElseThrow()
                        + 1e-12);
    }

    public static double l1(double[] x) {
        return Arrays.stream(x).map(Math::abs).sum();
    }
}
