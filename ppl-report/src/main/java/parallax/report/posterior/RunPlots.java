package parallax.report.posterior;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.apache.commons.rng.sampling.ArraySampler;
import parallax.inference.svi.SviRun;
import parallax.numerics.RandomStreams;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.Curve;
import parallax.numerics.internal.statistics.Statistics;
import parallax.posterior.ChainRun;
import parallax.posterior.Diagnostics;
import parallax.posterior.Posterior;
import parallax.posterior.VariationalRun;
import parallax.report.Chart;
import parallax.report.Figure;
import parallax.report.NumberFormats;
import parallax.report.Page;
import parallax.report.TextTable;

/** Convergence diagnostics of a run, as plots. */
public final class RunPlots {
    private static final int ELEMENTS_PER_SCREEN = 4;
    private static final int MAX_TRACE_LENGTH = 1200;
    private static final int RANK_BINS = 20;

    private RunPlots() {}

    /** The headline figures of a fit, for {@link Page#facts}. */
    public static Map<String, String> facts(Posterior posterior) {
        Map<String, String> facts = new LinkedHashMap<>();
        facts.put("Engine", posterior.run().engine());
        facts.put(
                "Draws",
                (posterior.chains() > 1 ? posterior.chains() + " \u00d7 " : "")
                        + NumberFormats.count(posterior.drawCount() / posterior.chains()));
        if (posterior.run() instanceof ChainRun) {
            Diagnostics worst = posterior.diagnostics();
            facts.put("Largest R-hat", NumberFormats.fixed(worst.maxRhat(), 3));
            facts.put("Smallest ESS", NumberFormats.fixed(Math.min(worst.minBulkEss(), worst.minTailEss()), 0));
            facts.put("Divergences", NumberFormats.count(worst.divergences()));
        } else if (posterior.run() instanceof VariationalRun run) {
            facts.put("ELBO", NumberFormats.fixed(run.elbo(), 1));
            facts.put("Steps", NumberFormats.count(run.elboTrace().size()));
            if (run instanceof SviRun stochastic) {
                facts.put("Pareto k-hat", NumberFormats.fixed(stochastic.paretoK(), 2));
            }
        }
        return facts;
    }

    /** The ELBO at each step, and beside it the later steps, whose changes the first ones would hide. */
    public static List<Chart> elbo(double[] trace) {
        Chart whole = trace(Chart.titled("Evidence lower bound").axes("step", "ELBO"), "", trace, 0, MAX_TRACE_LENGTH);
        return trace.length < 8
                ? List.of(whole)
                : List.of(
                        whole,
                        trace(
                                Chart.titled("Its second half").axes("step", "ELBO"),
                                "",
                                trace,
                                trace.length / 2,
                                MAX_TRACE_LENGTH));
    }

    /** Adds trace, rank and density plots of at most so many cells of a posterior from Markov chains, the worst included. */
    public static Page withChains(Page page, Posterior posterior, int cells) {
        return withChains(page, ParameterElement.selectByPriority(posterior, cells));
    }

    static Page withChains(Page page, List<ParameterElement> cells) {
        Map<String, List<Figure>> screens = new LinkedHashMap<>();
        for (int first = 0; first < cells.size(); first += ELEMENTS_PER_SCREEN) {
            StringJoiner names = new StringJoiner(", ");
            List<Figure> plots = new ArrayList<>();
            for (ParameterElement cell : cells.subList(first, Math.min(cells.size(), first + ELEMENTS_PER_SCREEN))) {
                names.add(cell.name());
                plots.addAll(List.of(traces(cell), ranks(cell), densities(cell)));
            }
            screens.put(names.toString(), plots);
        }
        return page.text(
                        "Each chain has a colour. Chains that have mixed overlap without drift, spread their ranks evenly"
                                + " along the dashed line, and agree on the density.")
                .menu("Show", 3, screens);
    }

    static Chart energy(ChainRun run) {
        double[] energies =
                run.transitions().mapToDouble(ChainRun.Transition::energy).toArray();
        double mean = Statistics.mean(energies);
        int length = energies.length / run.chains().size();
        double[] energyChanges = new double[energies.length];
        Arrays.setAll(energyChanges, i -> i % length == 0 ? Double.NaN : energies[i] - energies[i - 1]);
        Arrays.setAll(energies, i -> energies[i] - mean);
        return Chart.titled("Energy: the two should be about as wide")
                .axes("energy", "")
                .small()
                .density("about its mean", energies)
                .density("change per transition", energyChanges);
    }

    static TextTable chains(ChainRun run) {
        TextTable table = TextTable.of(
                "Sampler", List.of("chain", "metric", "step size", "steps per draw", "divergences", "E-BFMI"));
        for (int i = 0; i < run.chains().size(); i++) {
            ChainRun.Chain chain = run.chains().get(i);
            double steps = chain.transitions().stream()
                    .mapToInt(ChainRun.Transition::leapfrogSteps)
                    .average()
                    .orElse(0);
            long divergences = chain.transitions().stream()
                    .filter(ChainRun.Transition::divergent)
                    .count();
            table = table.row(
                    List.of(
                            Integer.toString(i + 1),
                            chain.metric(),
                            NumberFormats.significant(chain.stepSize(), 2),
                            NumberFormats.fixed(steps, 1),
                            NumberFormats.count(divergences),
                            NumberFormats.fixed(chain.energyBfmi(), 2)),
                    divergences > 0);
        }
        return table;
    }

    private static Chart traces(ParameterElement cell) {
        Chart chart = Chart.titled(cell.name()).small();
        for (int chain = 0; chain < cell.chains(); chain++) {
            chart = trace(
                    chart, chainName(chain), cell.chain(chain), 0, Math.max(160, MAX_TRACE_LENGTH / cell.chains()));
        }
        return chart;
    }

    private static Chart trace(Chart chart, String name, double[] values, int from, int maxPoints) {
        int count = Math.min(maxPoints, values.length - from);
        double[] x = new double[count];
        double[] y = new double[count];
        for (int i = 0; i < count; i++) {
            int step = from + (int) ((long) i * (values.length - from - 1) / Math.max(1, count - 1));
            x[i] = step + 1;
            y[i] = values[step];
        }
        return chart.line(name, x, y);
    }

    /** The share of each chain in each twentieth of the pooled draws. Ties, as of a discrete site, fall at random. */
    private static Chart ranks(ParameterElement cell) {
        double[] draws = cell.draws();
        int[] shuffled = Matrices.indices(draws.length);
        ArraySampler.shuffle(RandomStreams.of(0), shuffled);
        int[] order = Statistics.order(Matrices.entries(draws, shuffled));
        double[][] counts = new double[cell.chains()][2 * RANK_BINS];
        for (int rank = 0; rank < order.length; rank++) {
            int bin = (int) ((long) rank * RANK_BINS / order.length);
            double[] own = counts[shuffled[order[rank]] / (draws.length / cell.chains())];
            own[2 * bin]++;
            own[2 * bin + 1]++;
        }
        double[] edges = new double[2 * RANK_BINS];
        for (int i = 0; i < edges.length; i++) {
            edges[i] = (i + i % 2) * 0.5 * draws.length / RANK_BINS;
        }
        Chart chart = Chart.titled("Ranks (R-hat "
                        + NumberFormats.fixed(cell.row().convergence().rhat(), 3) + ")")
                .axes("rank of " + cell.name(), "")
                .small();
        for (int chain = 0; chain < cell.chains(); chain++) {
            chart = chart.line(chainName(chain), edges, counts[chain]);
        }
        return chart.markY("", 0).markY("", (double) draws.length / cell.chains() / RANK_BINS);
    }

    private static Chart densities(ParameterElement cell) {
        Chart chart = Chart.titled("Density").axes(cell.name(), "").small();
        boolean whole = Curve.areWhole(cell.draws());
        for (int chain = 0; chain < cell.chains(); chain++) {
            Curve curve = Curve.density(cell.chain(chain), cell.draws());
            chart = whole
                    ? chart.histogram(chainName(chain), cell.chain(chain))
                    : chart.line(chainName(chain), curve.x(), curve.y());
        }
        return chart;
    }

    static String chainName(int chain) {
        return "chain " + (chain + 1);
    }
}
