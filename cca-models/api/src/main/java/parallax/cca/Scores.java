package parallax.cca;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.jspecify.annotations.Nullable;
import parallax.numerics.Moments;
import parallax.numerics.internal.linalg.Matrices;

/** Where samples lie on a model's components. Every table has a row for each sample, NaN if it lacks that view. */
public final class Scores {
    private final Map<String, Table> byView;
    private final @Nullable Table joint;

    Scores(Map<String, Table> byView, @Nullable Table joint) {
        this.byView = Collections.unmodifiableMap(byView);
        this.joint = joint;
    }

    /** Returns the scores in these tables, which are by view and have the same samples and components. */
    public static Scores of(Map<String, Table> byView) {
        return new Scores(new LinkedHashMap<>(byView), null);
    }

    /** Returns the scores from one view. */
    public Table view(String name) {
        return List.copyOf(byView.values()).get(Views.indexOf(name, List.copyOf(byView.keySet())));
    }

    /** Returns the scores from each view, by name. */
    public Map<String, Table> byView() {
        return byView;
    }

    /** Returns the scores from all views together, which a {@link LatentModel} has. */
    public Optional<Table> joint() {
        return Optional.ofNullable(joint);
    }

    /** Returns every table by its name among the {@link Outputs}: scores_VIEW for each view, and scores for the joint one. */
    public Map<String, Table> tables() {
        Map<String, Table> tables = new LinkedHashMap<>();
        byView.forEach((view, table) -> tables.put("scores_" + view, table));
        joint().ifPresent(table -> tables.put("scores", table));
        return tables;
    }

    /** Returns the joint scores if there are any; otherwise each view's side by side, in columns such as gene_component_1. */
    public Table toTable() {
        if (joint != null) {
            return joint;
        }
        List<String> columns = new ArrayList<>();
        byView.forEach((view, own) -> own.columnLabels().forEach(component -> columns.add(view + "_" + component)));
        return Table.of(
                "id",
                byView.values().iterator().next().rowLabels(),
                columns,
                CommonOps_DDRM.concatColumnsMulti(
                        byView.values().stream().map(Table::toMatrix).toArray(DMatrixRMaj[]::new)));
    }

    /**
     * Returns the correlations between the views' scores on one component, counting from zero. Each is over the samples
     * that have both views, and NaN if there are not two of them; a constant score counts as uncorrelated.
     */
    public Table pairwiseCorrelations(int component) {
        List<String> names = List.copyOf(byView.keySet());
        List<double[]> columns =
                byView.values().stream().map(table -> table.column(component)).toList();
        DMatrixRMaj correlations = CommonOps_DDRM.identity(names.size());
        for (int i = 0; i < names.size(); i++) {
            for (int j = 0; j < i; j++) {
                correlations.set(i, j, correlation(columns.get(i), columns.get(j)));
                correlations.set(j, i, correlations.get(i, j));
            }
        }
        return Table.of("view", names, names, correlations);
    }

    /** Returns, for each component, the mean of the pairwise correlations; NaN if there is no pair. */
    public double[] correlations() {
        double[] means =
                new double[byView.values().iterator().next().columnLabels().size()];
        for (int d = 0; d < means.length; d++) {
            Table pairs = pairwiseCorrelations(d);
            int count = 0;
            for (int i = 0; i < byView.size(); i++) {
                for (int j = 0; j < i; j++) {
                    if (!Double.isNaN(pairs.get(i, j))) {
                        means[d] += pairs.get(i, j);
                        count++;
                    }
                }
            }
            means[d] /= count;
        }
        return means;
    }

    /** Returns the correlation over the positions where neither is NaN: NaN if under two, and 0 if one is constant. */
    public static double correlation(double[] a, double[] b) {
        int[] shared = IntStream.range(0, a.length)
                .filter(i -> !Double.isNaN(a[i] + b[i]))
                .toArray();
        if (shared.length < 2) {
            return Double.NaN;
        }
        DMatrixRMaj scatter = Moments.of(Matrices.rows(Matrices.ofColumns(a.length, a, b), shared))
                .scatter();
        double spread = Math.sqrt(scatter.get(0, 0)) * Math.sqrt(scatter.get(1, 1));
        return spread > 0 ? Math.max(-1, Math.min(1, scatter.get(0, 1) / spread)) : 0;
    }

    @Override
    public String toString() {
        return toTable().toString();
    }
}
