package parallax.posterior;

import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import parallax.BadInputException;
import parallax.diagnostics.Convergence;
import parallax.numerics.internal.statistics.Statistics;

/**
 * A table with a row for each cell of some quantities. It prints with the fit's warnings below it.
 *
 * @param rows the rows
 * @param log the warnings, and what was left out
 */
public record Summary(List<Row> rows, List<String> log) {
    /** One cell, named like {@code theta[3]}, with its 5%, 50% and 95% quantiles. */
    public record Row(
            String name, double mean, double sd, double q5, double median, double q95, Convergence convergence) {
        /** Summarises draws that lie chain after chain. */
        public static Row of(String name, double[] draws, int chains) {
            int[] order = Statistics.order(draws);
            // The rounding of the mean would give a constant, such as a point estimate, an sd.
            boolean isConstant = draws.length > 1 && draws[order[0]] == draws[order[order.length - 1]];
            return new Row(
                    name,
                    Statistics.mean(draws),
                    isConstant ? 0 : Math.sqrt(Statistics.variance(draws)),
                    Statistics.quantile(draws, order, 0.05),
                    Statistics.quantile(draws, order, 0.5),
                    Statistics.quantile(draws, order, 0.95),
                    Convergence.of(draws, chains, order));
        }
    }

    /** Copies the lists. */
    public Summary {
        rows = List.copyOf(rows);
        log = List.copyOf(log);
    }

    /** The row with this name. */
    public Row row(String name) {
        return rows.stream()
                .filter(row -> row.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new BadInputException("The summary has no row \"" + name + "\"."));
    }

    @Override
    public String toString() {
        String name = "%-" + rows.stream().mapToInt(row -> row.name().length()).reduce(1, Math::max) + "s";
        StringJoiner text = new StringJoiner("\n");
        text.add(String.format(
                Locale.ROOT,
                name + " %10s".repeat(6) + " %8s %8s %6s",
                "",
                "mean",
                "mcse",
                "sd",
                "5%",
                "50%",
                "95%",
                "bulk ESS",
                "tail ESS",
                "R-hat"));
        for (Row row : rows) {
            Convergence chains = row.convergence();
            text.add(String.format(
                    Locale.ROOT,
                    name + " %10.4g %10.2g" + " %10.4g".repeat(4) + " %8.0f %8.0f %6.3f",
                    row.name(),
                    row.mean(),
                    chains.mcseMean(),
                    row.sd(),
                    row.q5(),
                    row.median(),
                    row.q95(),
                    chains.bulkEss(),
                    chains.tailEss(),
                    chains.rhat()));
        }
        log.forEach(text::add);
        return text.toString();
    }
}
