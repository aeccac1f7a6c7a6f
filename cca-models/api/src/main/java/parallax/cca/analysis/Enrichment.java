package parallax.cca.analysis;

import java.util.List;
import org.ejml.data.DMatrixRMaj;
import parallax.cca.Table;

/**
 * The result of a {@link GeneSetTest}.
 *
 * @param results one for each view, component and set that was tested, in ascending order of p-value
 */
public record Enrichment(List<Result> results) {
    private static final List<String> COLUMNS =
            List.of("component", "size", "mean_loading", "residual_correlation", "t", "p_value", "fdr");

    /**
     * The test of one set on one component.
     *
     * @param view the view whose features were tested
     * @param component the component's index, from 0
     * @param set the set's name
     * @param size the number of the view's features in the set
     * @param meanLoading their mean correlation with the component
     * @param residualCorrelation their mean correlation with each other, given the component
     * @param statistic the t statistic, which is positive if their loadings are above those of the other features
     * @param pValue the two-sided p-value
     * @param falseDiscoveryRate the Benjamini-Hochberg adjusted p-value, among all views, components and sets
     */
    public record Result(
            String view,
            int component,
            String set,
            int size,
            double meanLoading,
            double residualCorrelation,
            double statistic,
            double pValue,
            double falseDiscoveryRate) {}

    /** Copies the list. */
    public Enrichment {
        results = List.copyOf(results);
    }

    /** Returns the names of the views in which a set was tested. */
    public List<String> views() {
        return results.stream().map(Result::view).distinct().toList();
    }

    /** Returns a row for each result in {@code view}, with components numbered from 1. */
    public Table toTable(String view) {
        List<Result> rows =
                results.stream().filter(result -> result.view.equals(view)).toList();
        DMatrixRMaj values = new DMatrixRMaj(rows.size(), COLUMNS.size());
        for (int i = 0; i < rows.size(); i++) {
            Result row = rows.get(i);
            double[] cells = {
                row.component + 1,
                row.size,
                row.meanLoading,
                row.residualCorrelation,
                row.statistic,
                row.pValue,
                row.falseDiscoveryRate
            };
            System.arraycopy(cells, 0, values.data, i * cells.length, cells.length);
        }
        return Table.of("set", rows.stream().map(Result::set).toList(), COLUMNS, values);
    }
}
