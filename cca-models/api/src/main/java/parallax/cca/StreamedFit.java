package parallax.cca;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A fit of rows that were never all in memory.
 *
 * @param model the fitted model
 * @param standIns a few pseudo-rows on which the model's {@code score} and {@code loadings} are those on all the rows
 * @param seconds the time of the fit, without a first pass over the rows
 * @param <F> the kind of model
 */
public record StreamedFit<F extends FittedModel>(F model, Views standIns, double seconds) {
    /** Marks the pseudo-rows as transformed, since their moments are those after any logarithm. */
    public StreamedFit {
        standIns = standIns.map(View::asTransformed);
    }
    /** Returns the model's {@linkplain FittedModel#outputs outputs}, without the tables that have a row for each sample. */
    public Outputs outputs() {
        Outputs all = model.outputs(standIns);
        Map<String, Table> tables = new LinkedHashMap<>(all.tables());
        tables.values().removeIf(table -> table.rowHeader().equals("id"));
        return new Outputs(tables, all.summary()).with("fit_seconds", seconds);
    }
}
