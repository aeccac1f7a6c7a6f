package parallax.cca.bayesian;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Random;
import org.ejml.data.DMatrixRMaj;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.numerics.SparseRows;

class SparseViewsTest {
    /** Counts of one factor. The first feature is all zero. */
    private static DMatrixRMaj simulateCounts() {
        Random random = new Random(1);
        DMatrixRMaj counts = new DMatrixRMaj(120, 12);
        for (int row = 0; row < counts.numRows; row++) {
            double score = random.nextGaussian();
            for (int column = 1; column < counts.numCols; column++) {
                double remaining = Math.exp(-0.8 + (column % 2 == 0 ? score : -score));
                while ((remaining -= random.nextExponential()) > 0) {
                    counts.add(row, column, 1);
                }
            }
        }
        return counts;
    }

    /** The Gaussian view is fitted from its moments, and the counts from their entries. */
    @ParameterizedTest
    @EnumSource(names = {"GAUSSIAN", "POISSON"})
    void aSparseViewGivesTheFitOfTheDenseOne(Likelihood likelihood) {
        DMatrixRMaj counts = simulateCounts();
        Views dense = Views.of(View.wrap("rna", null, null, counts));
        Views sparse = Views.of(View.wrap("rna", null, null, SparseRows.of(counts)));
        Gfa gfa = Gfa.defaults().latentDimensions(1).likelihood("rna", likelihood);

        ArdFit expected = gfa.fit(dense);
        ArdFit actual = gfa.fit(sparse);

        assertThat(actual.samples()).isEqualTo(120);
        assertThat(actual.elbo().orElseThrow()).isCloseTo(expected.elbo().orElseThrow(), within(0.01));
        assertThat(actual.transform(sparse).view("rna").column(0))
                .containsExactly(expected.transform(dense).view("rna").column(0), within(0.01));
        // The first is a by-product of the scores, and the second is computed on its own.
        assertThat(actual.logLikelihood(sparse)).isCloseTo(actual.logLikelihood(dense), within(1e-9));
    }
}
