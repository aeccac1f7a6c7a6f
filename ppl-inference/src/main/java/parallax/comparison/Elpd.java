package parallax.comparison;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import parallax.BadInputException;
import parallax.comparison.internal.ParetoSmoothing;
import parallax.graph.Expr;
import parallax.inference.Engine;
import parallax.internal.local.LocalPosterior;
import parallax.internal.structure.ModelStructure;
import parallax.model.Model;
import parallax.model.Site;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.archive.ArchiveFormat;
import parallax.numerics.internal.archive.ModelState;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.Statistics;
import parallax.posterior.Posterior;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * The expected log predictive density of a model for new data like its own, estimated row by row from
 * {@link Posterior#logLikelihood()} (Vehtari, Gelman and Gabry 2017). Higher is better; see {@link Comparison}.
 *
 * <pre>{@code
 * Elpd loo = Elpd.loo(posterior);
 * }</pre>
 */
public final class Elpd {
    /** How an estimate is made. */
    public enum Method {
        /** Leave-one-out cross-validation by Pareto smoothed importance sampling. */
        LOO,
        /** The widely applicable information criterion. */
        WAIC,
        /** The predictive density of rows that the fit has not seen. */
        HELD_OUT,
        /** Leave-future-out cross-validation: each step of a series, given the steps before it. */
        LFO
    }

    /** WAIC is unreliable once a row's log-likelihood has a larger posterior variance. */
    private static final double LARGEST_VARIANCE = 0.4;

    /** Smoothing one row's weights costs about as much as evaluating this many cells. */
    private static final double CELLS_PER_ROW = 100;

    /** The same, where a row's latents are integrated out numerically. */
    private static final double CELLS_PER_ITERATIVE_ROW = 1000;

    private static final int ROWS_NAMED = 3;

    private static final ArchiveFormat FORMAT = new ArchiveFormat("score", 1, "Give a file that Elpd.save wrote.");

    private final Method method;
    private final Shape rows;
    private final List<RowScore> scores;
    private final int draws;
    private final List<String> fitWarnings;
    private final double fingerprint;

    /** The plates of the data that lie within a row. */
    private final Set<Dim> columns;

    Elpd(
            Method method,
            Shape rows,
            List<RowScore> scores,
            int draws,
            List<String> fitWarnings,
            double fingerprint,
            Set<Dim> columns) {
        this.columns = columns;
        this.method = method;
        this.rows = rows;
        this.scores = List.copyOf(scores);
        this.draws = draws;
        this.fitWarnings = fitWarnings;
        this.fingerprint = fingerprint;
    }

    /** Estimates it by PSIS-LOO, which also says for which rows it cannot be trusted. */
    public static Elpd loo(Posterior posterior) {
        return Scoring.of(Method.LOO, posterior, ModelStructure.of(posterior.trace()));
    }

    /** Returns the work of {@link #loo}, in evaluations of a cell's likelihood. It is a count, and so the same on every machine. */
    public static double estimateLooCost(Posterior posterior) {
        double cellCount = posterior.trace().sites(Site.Observed.class).stream()
                .mapToDouble(site -> site.shape().cells())
                .sum();
        Expr byRow = posterior.logLikelihoodByRow();
        double rowCost = LocalPosterior.isIterative(List.of(byRow)) ? CELLS_PER_ITERATIVE_ROW : CELLS_PER_ROW;
        return posterior.drawCount() * (cellCount + rowCost * byRow.shape().cells());
    }

    /** Estimates it by WAIC, which is quicker, and fails sooner on influential rows. */
    public static Elpd waic(Posterior posterior) {
        return Scoring.of(Method.WAIC, posterior, ModelStructure.of(posterior.trace()));
    }

    /** Measures it on rows that the fit has not seen, given the same model of them as for {@link Posterior#predict}. */
    public static Elpd heldOut(Posterior posterior, Model newData) {
        Posterior predicted = posterior.predict(newData);
        return Scoring.of(
                Method.HELD_OUT, predicted, ModelStructure.of(predicted.trace(), ModelStructure.of(posterior.trace())));
    }

    /**
     * Measures it for one-step-ahead forecasts of a series, by PSIS-LFO (Bürkner, Gabry and Vehtari 2020). Each observed step from
     * index {@code firstStep} on is scored given only the data before it. The engine fits the steps before that one, and fits again
     * whenever importance sampling cannot go further.
     *
     * @param time the name of the dimension of the steps
     */
    public static Elpd leaveFutureOut(Engine engine, Model model, String time, int firstStep) {
        return new LeaveFutureOut(engine, model, time).score(firstStep);
    }

    /** Loads what {@link #save} wrote. */
    public static Elpd load(Path file) {
        return FORMAT.load(file, Elpd::fromState);
    }

    /** Saves each row's figures, but none of the data, for a later {@link Comparison}. */
    public void save(Path file) throws IOException {
        FORMAT.save(toState(), file);
    }

    /** How it was estimated. */
    public Method method() {
        return method;
    }

    /** The estimate, summed over the rows. Times -2, it is the information criterion. */
    public double estimate() {
        return Vectors.sum(column(RowScore::elpd));
    }

    /** The standard error that comes from having only these rows. */
    public double standardError() {
        return standardErrorOfSum(column(RowScore::elpd));
    }

    /** How much better the model predicts the rows when it has seen them: the effective number of parameters. It is 0 for held-out rows. */
    public double effectiveParameters() {
        return Vectors.sum(column(RowScore::parameters));
    }

    /** Each row's share of the estimate. */
    public Tensor pointwise() {
        return Tensor.wrap(rows, column(RowScore::elpd));
    }

    /** Each row's Pareto k. Above 0.7, or less with under 2200 draws, its share cannot be trusted. Only LOO and LFO have it; under LFO it is 0 after each fit. */
    public Tensor paretoK() {
        return method == Method.LFO ? Tensor.wrap(rows, column(RowScore::paretoK)) : ofLoo(RowScore::paretoK);
    }

    /** Each row's effective sample size for its likelihood, over the number of draws. Only LOO has it. */
    public Tensor relativeEfficiency() {
        return ofLoo(RowScore::relativeEfficiency);
    }

    /** Every sign that the estimate should not be trusted, in plain words and with what to try. Empty if all is well. */
    public List<String> warnings() {
        List<String> warnings = new ArrayList<>(fitWarnings);
        double limit = method == Method.LOO ? ParetoSmoothing.limit(draws) : LARGEST_VARIANCE;
        double[] statistics = column(method == Method.LOO ? RowScore::paretoK : RowScore::parameters);
        long count =
                Arrays.stream(statistics).filter(statistic -> statistic > limit).count();
        if (count > 0) {
            String worst = Arrays.stream(Matrices.descendingOrder(statistics))
                    .limit(Math.min(count, ROWS_NAMED))
                    .mapToObj(row -> String.format(Locale.ROOT, "%s %.2f", rows.labelOf(row), statistics[row])
                            .strip())
                    .collect(Collectors.joining(", "));
            warnings.add(
                    String.format(
                            Locale.ROOT,
                            "%d of %d rows sway the fit too much for %s to score them, so the estimate is probably too high (%s above %.2f: %s). %s",
                            count,
                            statistics.length,
                            method,
                            method == Method.LOO ? "Pareto k" : "variance of the log-likelihood",
                            limit,
                            worst,
                            method == Method.WAIC
                                    ? "Use LOO."
                                    : Vectors.maxAbs(statistics) <= ParetoSmoothing.LIMIT || draws < 100
                                            ? "Take more draws."
                                            : "Check those rows, use a likelihood with heavier tails, or refit without each of them."));
        }
        return warnings;
    }

    @Override
    public String toString() {
        String head = String.format(
                Locale.ROOT,
                "%s on %d rows: elpd %.1f (standard error %.1f), %.1f effective parameters",
                method,
                scores.size(),
                estimate(),
                standardError(),
                effectiveParameters());
        return head + warnings().stream().map(warning -> "\n" + warning).collect(Collectors.joining());
    }

    /** Whether this score's rows lie along a dimension that the other sums over. */
    boolean isTransposeOf(Elpd other) {
        return rows.dims().stream().anyMatch(other.columns::contains);
    }

    /** Whether the two models observe the same values, without which their estimates cannot be compared. */
    public boolean observesSameValuesAs(Elpd other) {
        return Math.abs(fingerprint - other.fingerprint) <= 1e-11 * fingerprint;
    }

    static double standardErrorOfSum(double[] terms) {
        return Math.sqrt(terms.length * Statistics.variance(terms));
    }

    private ModelState toState() {
        return ModelState.builder()
                .text("method", method.name())
                .parts("rows", rows.dims().stream().map(Elpd::toState).toList())
                .parts(
                        "columns",
                        columns.stream()
                                .sorted(Comparator.comparing(Dim::name))
                                .map(Elpd::toState)
                                .toList())
                .vector("elpd", column(RowScore::elpd))
                .vector("parameters", column(RowScore::parameters))
                .vector("pareto_k", column(RowScore::paretoK))
                .vector("relative_efficiency", column(RowScore::relativeEfficiency))
                .number("draws", draws)
                .texts("warnings", fitWarnings)
                .number("fingerprint", fingerprint)
                .build();
    }

    private static ModelState toState(Dim dim) {
        ModelState.Builder state = ModelState.builder().text("name", dim.name());
        return (dim.isLabelled()
                        ? state.texts(
                                "labels",
                                IntStream.range(0, dim.size())
                                        .mapToObj(dim::label)
                                        .toList())
                        : state.number("size", dim.size()))
                .build();
    }

    private static Elpd fromState(ModelState state) {
        Shape rows = Shape.of(readDims(state, "rows"));
        double[] elpd = state.vector("elpd", rows.size());
        double[] parameters = state.vector("parameters", rows.size());
        double[] paretoK = state.vector("pareto_k", rows.size());
        double[] efficiency = state.vector("relative_efficiency", rows.size());
        return new Elpd(
                Method.valueOf(state.text("method")),
                rows,
                IntStream.range(0, rows.size())
                        .mapToObj(row -> new RowScore(elpd[row], parameters[row], paretoK[row], efficiency[row]))
                        .toList(),
                state.count("draws"),
                state.texts("warnings"),
                state.number("fingerprint"),
                Set.copyOf(readDims(state, "columns")));
    }

    private static List<Dim> readDims(ModelState state, String key) {
        return state.parts(key).stream()
                .map(dim -> dim.has("labels")
                        ? Dim.of(dim.text("name"), dim.texts("labels"))
                        : Dim.of(dim.text("name"), dim.count("size")))
                .toList();
    }

    private Tensor ofLoo(ToDoubleFunction<RowScore> statistic) {
        if (method != Method.LOO) {
            throw new BadInputException(method + (method == Method.LFO ? "" : " does no importance sampling, so it")
                    + " has no such figure. Use Elpd.loo.");
        }
        return Tensor.wrap(rows, column(statistic));
    }

    private double[] column(ToDoubleFunction<RowScore> statistic) {
        return scores.stream().mapToDouble(statistic).toArray();
    }
}
