package parallax.numerics.internal.linalg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Random;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.junit.jupiter.api.Test;

class SparseLdlTest {
    /** A random positive definite form over free and dependent nodes, with its dense equivalent over the free ones. */
    private static final class RandomForm {
        final int freeCount;
        final SparseLdl ldl;
        final double[] values;
        final DMatrixRMaj reduced;

        RandomForm(Random random) {
            freeCount = 1 + random.nextInt(12);
            int nodeCount = freeCount + random.nextInt(8);
            double density = random.nextDouble() * 0.6;
            MinimumDegree graph = new MinimumDegree(nodeCount, freeCount);
            DMatrixRMaj form = CommonOps_DDRM.identity(nodeCount);
            DMatrixRMaj coefficients = new DMatrixRMaj(nodeCount, nodeCount);
            DMatrixRMaj basis = CommonOps_DDRM.identity(nodeCount, freeCount);
            for (int node = 0; node < nodeCount; node++) {
                for (int other = 0; other < node; other++) {
                    if (random.nextDouble() < density) {
                        double cell = random.nextGaussian();
                        graph.addEdge(node, other);
                        form.set(node, other, cell);
                        form.set(other, node, cell);
                        form.add(node, node, Math.abs(cell));
                        form.add(other, other, Math.abs(cell));
                    }
                    if (node >= freeCount && random.nextDouble() < density) {
                        graph.addParent(node, other);
                        coefficients.set(node, other, random.nextGaussian());
                        for (int free = 0; free < freeCount; free++) {
                            basis.add(node, free, coefficients.get(node, other) * basis.get(other, free));
                        }
                    }
                }
            }
            SparsePattern pattern = graph.findPattern(1e6).orElseThrow();
            ldl = new SparseLdl(pattern);
            values = new double[pattern.getValueCount()];
            for (int node = 0; node < nodeCount; node++) {
                for (int other = 0; other <= node; other++) {
                    if (form.get(node, other) != 0) {
                        values[pattern.findValue(node, other)] = form.get(node, other);
                    }
                    if (coefficients.get(node, other) != 0) {
                        values[pattern.findMultiplier(node, other)] = coefficients.get(node, other);
                    }
                }
            }
            reduced = CommonOps_DDRM.multTransA(basis, CommonOps_DDRM.mult(form, basis, null), null);
        }

        double[] factor(double[] input) {
            double[] factor = input.clone();
            assertThat(ldl.factor(factor)).isTrue();
            return factor;
        }
    }

    @Test
    void pivotsAndSolutionsMatchDenseAlgebra() {
        Random random = new Random(1);
        for (int trial = 0; trial < 200; trial++) {
            RandomForm form = new RandomForm(random);
            SparsePattern pattern = form.ldl.getPattern();
            double[] factor = form.factor(form.values);
            double[] x = new double[pattern.getNodeCount()];
            DMatrixRMaj rightSide = new DMatrixRMaj(form.freeCount, 1);
            double determinant = 1;
            for (int node = 0; node < form.freeCount; node++) {
                x[node] = rightSide.data[node] = random.nextGaussian();
                determinant *= factor[node];
            }
            assertThat(determinant / CommonOps_DDRM.det(form.reduced)).isCloseTo(1, within(1e-8));

            int offset = pattern.getNodeCount() + pattern.getEntryCount();
            form.ldl.substituteForward(factor, offset, x);
            for (int node = 0; node < x.length; node++) {
                x[node] = node < form.freeCount ? x[node] / factor[node] : 0;
            }
            form.ldl.substituteBackward(factor, offset, x);
            DMatrixRMaj expected = new DMatrixRMaj(form.freeCount, 1);
            CommonOps_DDRM.solve(form.reduced, rightSide, expected);
            for (int node = 0; node < form.freeCount; node++) {
                assertThat(x[node]).isCloseTo(expected.get(node), within(1e-8));
            }
        }
    }

    @Test
    void gradientMatchesFiniteDifferences() {
        Random random = new Random(2);
        for (int trial = 0; trial < 100; trial++) {
            RandomForm form = new RandomForm(random);
            double[] weights = random.doubles(form.values.length, -1, 1).toArray();
            double[] direction = random.doubles(form.values.length, -1, 1).toArray();
            double[] gradient = weights.clone();
            form.ldl.differentiate(form.factor(form.values), gradient);

            double step = 1e-7;
            double[] above = form.values.clone();
            double[] below = form.values.clone();
            double derivative = 0;
            for (int i = 0; i < above.length; i++) {
                above[i] += step * direction[i];
                below[i] -= step * direction[i];
                derivative += gradient[i] * direction[i];
            }
            double[] factorAbove = form.factor(above);
            double[] factorBelow = form.factor(below);
            double difference = 0;
            for (int i = 0; i < above.length; i++) {
                difference += weights[i] * (factorAbove[i] - factorBelow[i]) / (2 * step);
            }
            assertThat(derivative).isCloseTo(difference, within(1e-5 * (1 + Math.abs(difference))));
        }
    }

    @Test
    void aChainWithABorderHasNoFill() {
        int length = 20_000;
        MinimumDegree graph = new MinimumDegree(length + 1, length + 1);
        for (int node = 1; node <= length; node++) {
            graph.addEdge(0, node);
            graph.addEdge(node - 1, node);
        }
        assertThat(graph.findPattern(1e6).orElseThrow().getEntryCount()).isEqualTo(2 * length - 1);
    }

    @Test
    void refusesAnIndefiniteFormAndAnOrderOverBudget() {
        MinimumDegree pair = new MinimumDegree(2, 2);
        pair.addEdge(0, 1);
        assertThat(new SparseLdl(pair.findPattern(1).orElseThrow()).factor(new double[] {1, 1, 2, 0}))
                .isFalse();

        MinimumDegree triangle = new MinimumDegree(3, 3);
        triangle.addEdge(0, 1);
        triangle.addEdge(1, 2);
        triangle.addEdge(0, 2);
        assertThat(triangle.findPattern(3)).isEmpty();
    }
}
