package parallax.report.posterior;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import parallax.diagnostics.Convergence;
import parallax.posterior.Diagnostics;
import parallax.posterior.Posterior;
import parallax.posterior.Summary;
import parallax.report.Bars;
import parallax.report.Chart;
import parallax.report.Figure;
import parallax.report.NumberFormats;
import parallax.report.TextTable;

/** Posterior summaries of each element: a table, and a plot for each site. */
final class Estimates {
    private static final int MAX_INTERVALS = 30;

    private Estimates() {}

    static TextTable table(List<ParameterElement> cells, boolean fromChains) {
        List<String> header =
                List.of("", "mean", "sd", "5%", "median", "95%", "error of mean", "bulk ESS", "tail ESS", "R-hat");
        int columns = fromChains ? header.size() : 6;
        TextTable table = TextTable.of("", header.subList(0, columns));
        for (ParameterElement cell : cells) {
            Summary.Row row = cell.row();
            Convergence chains = row.convergence();
            List<String> text = new ArrayList<>(List.of(row.name()));
            for (double value : new double[] {row.mean(), row.sd(), row.q5(), row.median(), row.q95()}) {
                text.add(NumberFormats.beside(value, row.sd(), 3));
            }
            text.addAll(List.of(
                    NumberFormats.significant(chains.mcseMean(), 2),
                    NumberFormats.fixed(chains.bulkEss(), 0),
                    NumberFormats.fixed(chains.tailEss(), 0),
                    NumberFormats.fixed(chains.rhat(), 3)));
            boolean failsDiagnostics = chains.rhat() > Diagnostics.RHAT_LIMIT
                    || Math.min(chains.bulkEss(), chains.tailEss()) < Diagnostics.ESS_PER_CHAIN * cell.chains();
            table = table.row(text.subList(0, columns), fromChains && failsDiagnostics);
        }
        return table;
    }

    /** The histogram of a site with one cell, or the intervals of one with several. */
    static Figure plot(Posterior posterior, List<ParameterElement> cells) {
        String site = cells.get(0).site();
        if (cells.size() == 1) {
            return Chart.titled(cells.get(0).name()).histogram("", cells.get(0).draws());
        }
        List<Summary.Row> rows =
                cells.stream().limit(MAX_INTERVALS).map(ParameterElement::row).toList();
        int size = posterior.shape(site).size();
        String title = site + ": median and 90% interval"
                + (rows.size() < size ? " (" + rows.size() + " of " + NumberFormats.count(size) + ")" : "");
        return Bars.over(
                        title,
                        rows.stream()
                                .map(row -> row.name()
                                        .substring(site.length() + 1, row.name().length() - 1))
                                .toList())
                .series(
                        "",
                        column(rows, Summary.Row::median),
                        column(rows, Summary.Row::q5),
                        column(rows, Summary.Row::q95))
                .horizontal()
                .asDots();
    }

    private static double[] column(List<Summary.Row> rows, ToDoubleFunction<Summary.Row> figure) {
        return rows.stream().mapToDouble(figure).toArray();
    }
}
