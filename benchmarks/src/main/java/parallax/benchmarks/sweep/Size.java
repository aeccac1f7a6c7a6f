package parallax.benchmarks.sweep;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.cca.View;
import parallax.cca.Views;

/** An input of the sweep: a small one, a base one, or the base with ten times as much of one thing. */
record Size(String name, int rows, int features, int factors, int draws) {
    /** The base comes twice, and the second counts, so that the JIT does not hide growth. */
    static final List<Size> ALL = List.of(
            new Size("cold", 80, 6, 2, 250),
            new Size("base", 700, 24, 2, 250),
            new Size("rows", 7000, 24, 2, 250),
            new Size("features", 700, 240, 2, 250),
            new Size("factors", 700, 24, 20, 250),
            new Size("draws", 700, 24, 2, 2500),
            new Size("base", 700, 24, 2, 250),
            new Size("small", 80, 6, 2, 250));

    /** Views of the same heavy-tailed factors, through sparse loadings, with uneven noise and means. */
    Views views(int count) {
        Random random = new Random(rows + features + factors);
        DMatrixRMaj scores = new DMatrixRMaj(rows, factors);
        Arrays.setAll(scores.data, cell -> random.nextGaussian() * Math.exp(0.3 * random.nextGaussian()));
        List<View> views = new ArrayList<>();
        for (int view = 0; view < count; view++) {
            DMatrixRMaj loadings = new DMatrixRMaj(factors, features);
            Arrays.setAll(loadings.data, cell -> random.nextInt(3) == 0 ? 0 : random.nextGaussian());
            DMatrixRMaj values = new DMatrixRMaj(rows, features);
            Arrays.setAll(
                    values.data, cell -> cell % features + (0.5 + cell % features % 3 / 2.0) * random.nextGaussian());
            CommonOps_DDRM.multAdd(scores, loadings, values);
            views.add(View.of("view" + view, values.get2DData()));
        }
        return Views.of(views);
    }
}
