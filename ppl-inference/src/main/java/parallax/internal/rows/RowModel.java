package parallax.internal.rows;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.internal.serialization.MissingUserCodeException;
import parallax.internal.serialization.ResizeException;
import parallax.internal.serialization.TraceCodec;
import parallax.internal.serialization.TraceCodec.Decoded;
import parallax.internal.serialization.TraceCodec.Encoded;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.numerics.internal.archive.ModelState;
import parallax.tensor.Dim;

/**
 * The part of a model that concerns its rows, cut off from the global sites. What it takes from them are its <em>parameters</em>: the
 * largest expressions that do not depend on a row, such as loadings that are a product of sites. It is held as an encoded graph, so it
 * can be saved, and rebuilt for any number of rows.
 */
public final class RowModel {
    /** The row count of the encoded graph. */
    public static final int ROW_COUNT = 3;

    /** A second row count, at which to check that resizing the graph gives what the source does. */
    private static final int OTHER_ROW_COUNT = 5;

    /** The model of some number of rows, with a variable for each parameter. */
    record Instance(RowTemplate template, List<Expr> parameters) {}

    private final Encoded encoded;

    /** The graph of {@link #ROW_COUNT} rows. */
    private final Decoded decoded;

    private final List<String> sites;
    private final List<String> parameterNames;
    private final @Nullable IntFunction<RowTemplate> source;
    private final boolean isResizable;

    private RowModel(
            Encoded encoded,
            Decoded decoded,
            List<String> sites,
            List<String> parameterNames,
            @Nullable IntFunction<RowTemplate> source,
            boolean isResizable) {
        this.encoded = encoded;
        this.decoded = decoded;
        this.sites = sites;
        this.parameterNames = parameterNames;
        this.source = source;
        this.isResizable = isResizable;
    }

    /** Cuts the rows out of a model, whose template of so many rows {@code source} gives. */
    public static RowModel of(IntFunction<RowTemplate> source) {
        RowTemplate template = source.apply(ROW_COUNT);
        Encoded encoded = encode(template);
        Decoded decoded = decode(encoded, UnaryOperator.identity());
        List<String> parameterNames = decoded.freeVariables().entrySet().stream()
                .filter(variable -> !variable.getValue().shape().contains(template.row()))
                .map(Map.Entry::getKey)
                .sorted()
                .toList();
        boolean isResizable;
        try {
            isResizable = normalize(decode(encoded, resizeRows(OTHER_ROW_COUNT)))
                    .equals(normalize(decode(encode(source.apply(OTHER_ROW_COUNT)), UnaryOperator.identity())));
        } catch (ResizeException tiedToSize) {
            isResizable = false;
        }
        List<String> sites =
                template.tables().stream().map(table -> table.site().name()).toList();
        return new RowModel(encoded, decoded, sites, parameterNames, source, isResizable);
    }

    /**
     * Reads what {@link #toState} wrote.
     *
     * @param source null if the model's source was not supplied
     * @param name of the fit, for messages
     * @throws BadInputException if the model needs its source, and has none
     */
    public static RowModel restore(ModelState state, @Nullable IntFunction<RowTemplate> source, String name) {
        try {
            return restore(state, source);
        } catch (MissingUserCodeException missing) {
            throw new BadInputException(
                    "The fit of \"" + name + "\" uses " + missing.names()
                            + ", whose code a file does not hold. Supply the model as `source`.",
                    missing);
        }
    }

    private static RowModel restore(ModelState state, @Nullable IntFunction<RowTemplate> source) {
        Encoded supplied = source == null ? null : encode(source.apply(ROW_COUNT));
        Encoded saved = new Encoded(state.part("graph"), supplied == null ? List.of() : supplied.userCode());
        // Decoding names any code that is missing.
        Decoded decoded = supplied == null ? TraceCodec.decode(saved.state()) : decode(saved, UnaryOperator.identity());
        if (supplied == null && !state.flag("resizable")) {
            throw new MissingUserCodeException("a computation that depends on the number of rows");
        }
        if (supplied != null && !normalize(decoded).equals(normalize(decode(supplied, UnaryOperator.identity())))) {
            throw new BadInputException(
                    "The source does not match the saved fit: it gives the rows another likelihood or prior."
                            + " Supply the source as it was when fitted, or fit again.");
        }
        return new RowModel(
                saved, decoded, state.texts("sites"), state.texts("parameters"), source, state.flag("resizable"));
    }

    /** Refuses a model that would compute from new rows what it computed from all the training rows. */
    public static void requireApplicable(RowTemplate template, Trace fitted) {
        List<Expr> roots = RowTemplate.listExpressions(template.findRowSites());
        Set<Expr> unknown = Graphs.dependents(
                roots,
                template.trace().sites(Site.Latent.class).stream()
                        .map(Site::value)
                        .collect(Collectors.toSet()));
        for (Expr node : Graphs.inOrder(roots)) {
            if (!unknown.contains(node)
                    && !node.args().isEmpty()
                    && node.op().actsOn().contains(template.row())
                    && !node.shape().contains(template.row())) {
                throw new BadInputException(
                        "The likelihood uses a summary of the data over its rows, " + node
                                + ", which would differ for new rows. Make it a site with a prior, or compute it within each row.");
            }
        }
        template.bindSites(List.copyOf(findCuts(template).keySet()), fitted);
    }

    /** Refuses a model whose latents cannot be integrated out of so many rows. */
    public void requireIntegrable(int rowCount) {
        RowTemplate template = instantiate(ROW_COUNT).template();
        new RowQuery(RowQuery.Kind.SCORES, RowQuery.NO_TABLE)
                .buildOutputs(
                        template.hasExchangeableRows()
                                ? template
                                : instantiate(rowCount).template(),
                        Expr.of(0));
    }

    public ModelState toState() {
        return ModelState.builder()
                .texts("sites", sites)
                .texts("parameters", parameterNames)
                .flag("resizable", isResizable)
                .part("graph", encoded.state())
                .build();
    }

    /** The parameters as expressions over the sites of a fit. It needs the source. */
    List<Expr> bindParameters(Trace fitted, UnaryOperator<Expr> adapt) {
        RowTemplate template = Objects.requireNonNull(source).apply(ROW_COUNT);
        Map<String, Expr> byName = new HashMap<>();
        template.trace().sites(Site.Latent.class).forEach(site -> byName.put(site.name(), site.value()));
        findCuts(template).forEach((node, name) -> byName.put(name, node));
        return template.bindSites(
                parameterNames.stream()
                        .map(name -> Objects.requireNonNull(byName.get(name)))
                        .toList(),
                fitted,
                adapt);
    }

    Instance instantiate(int rowCount) {
        Decoded resized = rowCount == ROW_COUNT ? decoded : decodeResized(rowCount);
        List<Expr> parameters = new ArrayList<>();
        for (String name : parameterNames) {
            Expr variable = resized.freeVariables().get(name);
            if (variable == null) {
                throw new BadInputException(
                        "The model of " + rowCount + " rows has another structure than that of " + ROW_COUNT + ".");
            }
            parameters.add(variable);
        }
        return new Instance(RowTemplate.of(resized.trace(), sites), parameters);
    }

    private Decoded decodeResized(int rowCount) {
        return isResizable
                ? decode(encoded, resizeRows(rowCount))
                : decode(encode(Objects.requireNonNull(source).apply(rowCount)), UnaryOperator.identity());
    }

    private static Encoded encode(RowTemplate template) {
        return TraceCodec.encode(
                template.trace(),
                template.findRowSites().stream().map(Site::name).toList(),
                findCuts(template));
    }

    private static Decoded decode(Encoded encoded, UnaryOperator<Dim> resize) {
        return TraceCodec.decode(encoded.state(), resize, encoded.userCode(), Expr::variable);
    }

    /** The state as this release writes it, which two encodings of one model share. */
    private static ModelState normalize(Decoded decoded) {
        return TraceCodec.encode(decoded.trace()).state();
    }

    private static UnaryOperator<Dim> resizeRows(int rowCount) {
        Dim resized = RowTemplate.createRowDim(rowCount);
        return dim -> dim.name().equals(resized.name()) ? resized : dim;
    }

    private static Map<Expr, String> findCuts(RowTemplate template) {
        List<Expr> roots = RowTemplate.listExpressions(template.findRowSites());
        Set<Expr> alongRows = Graphs.dependents(
                roots,
                Graphs.inOrder(roots).stream()
                        .filter(node -> node.shape().contains(template.row()))
                        .collect(Collectors.toSet()));
        Map<Expr, String> cuts = new LinkedHashMap<>();
        for (Expr node : Graphs.inOrder(roots, node -> alongRows.contains(node) ? node.args() : List.of())) {
            if (!alongRows.contains(node) && !node.isConstant()) {
                cuts.put(node, "parameter " + (cuts.size() + 1));
            }
        }
        return cuts;
    }
}
