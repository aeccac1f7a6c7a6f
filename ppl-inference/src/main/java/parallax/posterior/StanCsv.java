package parallax.posterior;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.graph.Expr;
import parallax.internal.local.LocalPosterior;
import parallax.tensor.Dim;
import parallax.tensor.Layout;
import parallax.tensor.Shape;

/**
 * Writes the draws of any engine in CmdStan's format, which CmdStanPy, cmdstanr and ArviZ read. Independent draws are written as
 * by Stan's {@code fixed_param} sampler, since ArviZ does not read the output of its variational methods.
 */
public final class StanCsv {
    private static final String SAMPLER_COLUMNS =
            "lp__,accept_stat__,stepsize__,treedepth__,n_leapfrog__,divergent__,energy__";

    private static final String FIXED_PARAM_COLUMNS = "lp__,accept_stat__";
    private static final Pattern FORMULA_START = Pattern.compile("['\\s]*[=+@-]");

    static final String LOG_LIKELIHOOD = "log_lik";

    /** About 100 MB of text: 2,500 rows at 4,000 draws. */
    private static final long MAX_DEFAULT_LOG_LIKELIHOOD_VALUES = 10_000_000;

    /** Below this magnitude a float is within 5e-4 of a log-likelihood, in half the characters of a double. */
    private static final double MAX_FLOAT_LOG_LIKELIHOOD = 1e4;

    /** About 20 MB of text at full precision. */
    private static final long MAX_UNROUNDED_VALUES = 1_000_000;

    /** Whether to write {@link Posterior#logLikelihood()} as {@code log_lik}. A listed site of that name takes precedence. */
    public enum LogLikelihood {
        /** Writes it if the fitted rows have one, and rows times draws is at most 10 million, or 1 million where each takes
         * importance sampling. A comment in the header says why not. */
        AUTO,
        /** Writes it at any size, and throws if there is none, as for a fit from moments. */
        ALWAYS,
        /** Omits it. */
        NEVER
    }

    private final Posterior posterior;

    /** The posterior, with any stored log-likelihood. */
    private Posterior source;

    private final List<Expr> values = new ArrayList<>();
    private final List<Shape> layouts = new ArrayList<>();
    private final List<String> columns = new ArrayList<>();
    private final List<String> labels = new ArrayList<>();
    private final List<String> comments = new ArrayList<>();
    private final int siteColumnCount;
    private final @Nullable ColumnRounding rounding;

    private StanCsv(Posterior posterior, LogLikelihood logLikelihood, boolean isCompact) {
        this.posterior = posterior;
        source = posterior;
        Map<String, String> identifiers = StanIdentifiers.assign(posterior.names());
        for (String name : posterior.names()) {
            addVariable(
                    name, Objects.requireNonNull(identifiers.get(name)), posterior.site(name), posterior.shape(name));
        }
        siteColumnCount = columns.size();
        rounding = isCompact && (long) siteColumnCount * posterior.drawCount() > MAX_UNROUNDED_VALUES
                ? new ColumnRounding(posterior, List.copyOf(values), List.copyOf(layouts))
                : null;
        if (rounding != null) {
            comments.add(
                    "# Draws are rounded to 4 or more digits, in steps of at most 1% of their interquartile range.\n");
        }
        if (logLikelihood != LogLikelihood.NEVER && !identifiers.containsKey(LOG_LIKELIHOOD)) {
            addLogLikelihood(logLikelihood == LogLikelihood.ALWAYS);
        }
    }

    /**
     * Writes the listed quantities as {@code chain_1.csv} and so on, with {@code log_lik} as {@link LogLikelihood#AUTO}
     * decides. Names become identifiers and indices start at 1; {@code labels.tsv} beside them gives each column's
     * original name and labels.
     *
     * @return the files of the chains
     * @throws BadInputException if the directory holds a further chain, which readers would take for one of these
     */
    public static List<Path> write(Posterior posterior, Path directory) throws IOException {
        return write(posterior, directory, LogLikelihood.AUTO);
    }

    /** Does what {@link #write(Posterior, Path)} does, with this choice for {@code log_lik}. */
    public static List<Path> write(Posterior posterior, Path directory, LogLikelihood logLikelihood)
            throws IOException {
        return writeFiles(new StanCsv(posterior, logLikelihood, false), directory);
    }

    /**
     * Does what {@link #write(Posterior, Path)} does, but with over a million values it rounds them, far within their Monte Carlo
     * error: to at least 4 significant digits, in steps of at most 1% of the column's interquartile range.
     */
    public static List<Path> writeCompact(Posterior posterior, Path directory) throws IOException {
        return writeFiles(new StanCsv(posterior, LogLikelihood.AUTO, true), directory);
    }

    private static List<Path> writeFiles(StanCsv csv, Path directory) throws IOException {
        Posterior posterior = csv.posterior;
        Path further = chainFile(directory, posterior.chains());
        if (Files.exists(further)) {
            throw new BadInputException(
                    further + " is from a run with more chains. Remove it, or write to another directory.");
        }
        Files.createDirectories(directory);
        List<String> lines = new ArrayList<>(List.of("column\tlabel"));
        for (int i = 0; i < csv.columns.size(); i++) {
            lines.add(csv.columns.get(i) + "\t" + csv.labels.get(i));
        }
        Files.write(directory.resolve("labels.tsv"), lines);
        List<Path> files = IntStream.range(0, posterior.chains())
                .mapToObj(chain -> chainFile(directory, chain))
                .toList();
        try {
            IntStream.range(0, files.size()).parallel().forEach(chain -> csv.writeChain(chain, files.get(chain)));
        } catch (UncheckedIOException e) {
            throw new IOException(e.getMessage(), e);
        }
        return files;
    }

    private static Path chainFile(Path directory, int chain) {
        return directory.resolve("chain_" + (chain + 1) + ".csv");
    }

    private static Shape firstFastest(Shape shape) {
        List<Dim> dims = new ArrayList<>(shape.dims());
        Collections.reverse(dims);
        return Shape.of(dims);
    }

    private void addVariable(String name, String identifier, Expr value, Shape shape) {
        values.add(value);
        layouts.add(firstFastest(shape));
        for (int cell : Layout.packed(0, shape).positions(firstFastest(shape))) {
            columns.add(identifier
                    + Arrays.stream(shape.indexOf(cell))
                            .mapToObj(i -> "." + (i + 1))
                            .collect(Collectors.joining()));
            labels.add(escapeLabel(name + shape.labelOf(cell)));
        }
    }

    private void addLogLikelihood(boolean required) {
        Expr byRow;
        try {
            byRow = posterior.logLikelihoodByRow();
        } catch (BadInputException undefined) {
            if (required) {
                throw undefined;
            }
            noteOmission(String.valueOf(undefined.getMessage()));
            return;
        }
        // Readers need a dimension of observations, even for a single one.
        Shape rows = byRow.shape().isScalar() ? Shape.of(Dim.of("observation", 1)) : byRow.shape();
        boolean isIterative = LocalPosterior.isIterative(List.of(byRow));
        long maxValues = MAX_DEFAULT_LOG_LIKELIHOOD_VALUES / (isIterative ? 10 : 1);
        if (!required && !posterior.hasSeenItsData()) {
            noteOmission(
                    "The draws were not fitted to these rows, so LOO does not apply. Pass LogLikelihood.ALWAYS to write it.");
        } else if (!required && (long) rows.size() * posterior.drawCount() > maxValues) {
            noteOmission(rows.size() + " rows times " + posterior.drawCount() + " draws exceeds " + maxValues
                    + " values. Pass LogLikelihood.ALWAYS to write it.");
        } else {
            addVariable(
                    LOG_LIKELIHOOD, LOG_LIKELIHOOD, isIterative ? storeLogLikelihood(rows) : byRow.expand(rows), rows);
        }
    }

    /** Takes the values that the posterior shares with LOO, and returns the variable that stands for them. */
    private Expr storeLogLikelihood(Shape rows) {
        Draws draws = posterior.logLikelihood();
        Expr variable = Expr.variable(LOG_LIKELIHOOD, rows);
        source = posterior.moving(
                variable,
                IntStream.range(0, draws.count())
                        .mapToObj(draw -> draws.get(draw).toArray())
                        .toArray(double[][]::new),
                Map.of());
        return variable;
    }

    /** Readers parse a comment that holds "=" as a setting. */
    private void noteOmission(String reason) {
        comments.add("# " + LOG_LIKELIHOOD + " is omitted. " + reason.replaceAll("[=\\p{Cntrl}]", " ") + "\n");
    }

    /** Keeps a label in one field, and a leading apostrophe keeps a spreadsheet from evaluating it as a formula. */
    private static String escapeLabel(String label) {
        String field = label.replaceAll("[\\p{Cntrl}\"]", " ");
        return FORMULA_START.matcher(field).lookingAt() ? "'" + field : field;
    }

    private void writeChain(int number, Path file) {
        ChainRun.Chain chain =
                posterior.run() instanceof ChainRun run ? run.chains().get(number) : null;
        boolean isHamiltonian = posterior.run() instanceof ChainRun chains && chains.isHamiltonian();
        int draws = posterior.drawCount() / posterior.chains();
        try (PrintWriter out = new PrintWriter(Files.newBufferedWriter(file))) {
            comments.forEach(out::print);
            out.print(formatHeader(number, draws));
            StringBuilder line = new StringBuilder();
            source.forEachDrawOfChain(number, values, layouts, (draw, cells) -> {
                line.setLength(0);
                if (chain == null) {
                    line.append("0,0");
                } else if (!isHamiltonian) {
                    line.append(chain.transitions().get(draw % draws).logDensity())
                            .append(",1");
                } else {
                    append(line, chain.transitions().get(draw % draws));
                }
                for (int i = 0; i < cells.length; i++) {
                    if (i >= siteColumnCount && Math.abs(cells[i]) < MAX_FLOAT_LOG_LIKELIHOOD) {
                        line.append(',').append(NumberOutput.toString((float) cells[i], true));
                    } else {
                        append(
                                line.append(','),
                                rounding != null && i < siteColumnCount ? rounding.roundValue(i, cells[i]) : cells[i]);
                    }
                }
                out.append(line.append('\n'));
            });
            double warmup = chain == null ? 0 : chain.warmupTime().toNanos() / 1e9;
            double sampling = chain == null ? 0 : chain.samplingTime().toNanos() / 1e9;
            out.format(Locale.ROOT, """
                    #  Elapsed Time: %.3f seconds (Warm-up)
                    #                %.3f seconds (Sampling)
                    #                %.3f seconds (Total)
                    """, warmup, sampling, warmup + sampling);
            if (out.checkError()) {
                throw new IOException(file + " could not be written in full. Is the disk full?");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    private String formatHeader(int number, int draws) {
        List<String> lines = new ArrayList<>(List.of(
                "# model = parallax",
                "# method = sample",
                "# num_samples = " + draws,
                // CmdStanPy rejects a file whose num_warmup is 0.
                "# num_warmup = " + Math.max(1, posterior.run() instanceof ChainRun run ? run.warmup() : 0),
                "# save_warmup = 0",
                "# thin = 1"));
        if (posterior.run() instanceof ChainRun run && run.isHamiltonian()) {
            ChainRun.Chain chain = run.chains().get(number);
            String variances = Arrays.stream(chain.variances().toArray())
                    .mapToObj(Double::toString)
                    .collect(Collectors.joining(", "));
            Collections.addAll(
                    lines,
                    "# algorithm = hmc",
                    "# engine = nuts",
                    "# max_depth = " + run.maxDepth(),
                    "# metric = diag_e",
                    "# id = " + (number + 1),
                    "# seed = " + run.seed(),
                    formatColumns(SAMPLER_COLUMNS),
                    "# Adaptation terminated",
                    "# Step size = " + chain.stepSize(),
                    "# Diagonal elements of inverse mass matrix:",
                    "# " + variances);
        } else {
            Collections.addAll(
                    lines,
                    "# algorithm = fixed_param",
                    "# parallax_engine = " + posterior.run().engine(),
                    "# id = " + (number + 1),
                    "# seed = " + posterior.run().settings().getOrDefault("seed", 0),
                    formatColumns(FIXED_PARAM_COLUMNS));
        }
        return String.join("\n", lines) + "\n";
    }

    private String formatColumns(String samplerColumns) {
        return Stream.concat(Stream.of(samplerColumns), columns.stream()).collect(Collectors.joining(","));
    }

    private static void append(StringBuilder line, ChainRun.Transition transition) {
        line.append(transition.logDensity())
                .append(',')
                .append(transition.acceptance())
                .append(',');
        line.append(transition.stepSize())
                .append(',')
                .append(transition.treeDepth())
                .append(',');
        line.append(transition.leapfrogSteps())
                .append(',')
                .append(transition.divergent() ? 1 : 0)
                .append(',');
        line.append(transition.energy());
    }

    private static void append(StringBuilder line, double value) {
        if (Double.isInfinite(value)) {
            line.append(value > 0 ? "inf" : "-inf");
        } else {
            line.append(NumberOutput.toString(value, true));
        }
    }
}
