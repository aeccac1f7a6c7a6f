package parallax.cca.classical.internal.solve;

import java.util.ArrayList;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import parallax.cca.internal.data.Whitener;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;

/** The first correlation of multiset CCA on permuted rows. No permutation changes a view's own covariance, so each is whitened once. */
final class PermutedMultiset {
    private final List<DMatrixRMaj> rows = new ArrayList<>();
    /** For each setting, each view's whitener. */
    private final List<List<Whitener>> whiteners = new ArrayList<>();

    /** Takes each view's ridge at each of several settings. */
    PermutedMultiset(Problem problem, List<double[]> settings) {
        settings.forEach(ridges -> {
            Ranks.refuseTrivial(problem, ridges, SharedOptions.USE_PENALTY);
            whiteners.add(new ArrayList<>());
        });
        for (int view = 0; view < problem.size(); view++) {
            DMatrixRMaj values = problem.design(view).toMatrix();
            DMatrixRMaj covariance = Products.gram(values);
            Vectors.scale(1 / problem.degrees(), covariance.data);
            for (int setting = 0; setting < settings.size(); setting++) {
                double ridge = settings.get(setting)[view];
                Whitener whitener = Whitener.of(covariance, 1 - ridge, ridge);
                Ranks.require(problem.name(view), whitener.rank(), 1);
                // Several settings share each permutation's cross products, and a single one needs no more than those.
                if (settings.size() == 1) {
                    values = whitener.whitenColumns(values);
                    whitener = Whitener.identity(values.numCols);
                }
                whiteners.get(setting).add(whitener);
            }
            rows.add(values);
        }
    }

    /** Returns, for each setting, the mean pairwise correlation of the first scores with each view's rows in its order. */
    double[] correlate(int[][] orders) {
        int viewCount = rows.size();
        DMatrixRMaj[] permuted = new DMatrixRMaj[viewCount];
        DMatrixRMaj[][] cross = new DMatrixRMaj[viewCount][viewCount];
        for (int j = 0; j < viewCount; j++) {
            permuted[j] = j == 0 ? rows.get(j) : Matrices.rows(rows.get(j), orders[j]);
            for (int i = 0; i < j; i++) {
                cross[i][j] = Products.repeated(permuted[i], true, permuted[j]);
            }
        }
        return whiteners.stream()
                .mapToDouble(setting -> {
                    List<DMatrixRMaj> directions = ClosedForm.findFirstDirections(
                            setting.stream().mapToInt(Whitener::rank).toArray(),
                            (i, j) ->
                                    setting.get(j).whitenColumns(setting.get(i).whiten(cross[i][j])));
                    double[][] scores = new double[viewCount][];
                    for (int i = 0; i < viewCount; i++) {
                        scores[i] = Matrices.times(permuted[i], setting.get(i).weights(directions.get(i)).data);
                        double mean = Vectors.sum(scores[i]) / scores[i].length;
                        Vectors.addScaled(-mean, Vectors.filled(scores[i].length, 1), scores[i]);
                    }
                    return Multiset.summedCorrelation(scores) / (viewCount * (viewCount - 1) / 2.0);
                })
                .toArray();
    }
}
