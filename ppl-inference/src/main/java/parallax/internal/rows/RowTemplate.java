package parallax.internal.rows;

import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.graph.Expr;
import parallax.graph.Gather;
import parallax.graph.Graphs;
import parallax.graph.Leaf;
import parallax.model.Site;
import parallax.model.Trace;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * A model of tables whose cells, masks and covariates are variables, so that one graph serves any rows.
 *
 * @param tables the tables, which share {@code row}
 */
public record RowTemplate(Trace trace, Dim row, List<Table> tables) {
    /** The kinds of variable that stand for a table's data. */
    public enum Input {
        /** The cells, over rows and features; 0 where they are missing. */
        VALUES,
        /** 1 for each cell that is present. */
        PRESENT,
        /** The covariates, over rows and their own dimension. */
        COVARIATES,
        /** The index of each row's group, over rows alone. */
        GROUPS,
        /** The time or position, over rows and its own dimension. */
        COORDINATES,
        /** Basis functions of the coordinates, over rows and their own dimension. */
        BASIS;

        /** A new variable for the table at {@code index}. */
        public Expr createVariable(int index, Dim... dims) {
            return Expr.variable(getName(index), Shape.of(dims));
        }

        private String getName(int index) {
            return name().toLowerCase(Locale.ROOT) + " of table " + index;
        }
    }

    /**
     * A table's site and variables.
     *
     * @param sideInputs the other variables, as far as the model uses them, in the order of {@link Input}
     */
    public record Table(Site.Observed site, Expr values, Expr present, Map<Input, Expr> sideInputs) {
        /** Null if the model does not use them. */
        public @Nullable Expr covariates() {
            return sideInputs.get(Input.COVARIATES);
        }

        public Dim feature() {
            return values.shape().get(1);
        }
    }

    /** The dimension of a template's rows. */
    public static Dim createRowDim(int rowCount) {
        return Dim.of("row", rowCount);
    }

    /** Finds the variables of {@link Input} in a trace, given the name of each table's site. */
    public static RowTemplate of(Trace trace, List<String> sites) {
        Map<String, Expr> variables = new HashMap<>();
        Graphs.variables(listExpressions(trace.sites()))
                .forEach(variable -> variables.put(variable.op().name(), variable));
        List<Table> tables = new ArrayList<>();
        for (String site : sites) {
            Function<Input, @Nullable Expr> find = input -> variables.get(input.getName(tables.size()));
            Map<Input, Expr> sideInputs = new EnumMap<>(Input.class);
            EnumSet.complementOf(EnumSet.of(Input.VALUES, Input.PRESENT))
                    .forEach(input -> sideInputs.computeIfAbsent(input, find));
            tables.add(new Table(
                    (Site.Observed) trace.site(site),
                    Objects.requireNonNull(find.apply(Input.VALUES)),
                    Objects.requireNonNull(find.apply(Input.PRESENT)),
                    sideInputs));
        }
        return new RowTemplate(trace, tables.get(0).values().shape().get(0), List.copyOf(tables));
    }

    /** The values, parameters, weights and masks of some sites. */
    public static List<Expr> listExpressions(Collection<? extends Site> sites) {
        List<Expr> expressions = new ArrayList<>();
        for (Site site : sites) {
            expressions.add(site.value());
            if (site instanceof Site.Random random) {
                random.distribution().parameters().forEach(parameter -> expressions.add(parameter.value()));
                expressions.add(random.scale());
            }
            if (site instanceof Site.Observed observed) {
                expressions.add(observed.present());
            }
        }
        return expressions;
    }

    /** The variables of one kind of side input that the model uses, over all tables. */
    public List<Expr> listInputs(Input kind) {
        return tables.stream()
                .flatMap(table -> Stream.ofNullable(table.sideInputs.get(kind)))
                .toList();
    }

    /** The value over the groups in place of the rows, wherever it takes the cells of each row's group. */
    public Expr replaceRowsByGroups(Expr value) {
        List<Expr> indices = listInputs(Input.GROUPS);
        Map<Expr, Expr> sources = new HashMap<>();
        for (Expr node : Graphs.inOrder(List.of(value))) {
            if (node.op() instanceof Gather && node.args().size() == 2 && indices.contains(node.arg(1))) {
                sources.put(node, node.arg(0));
            }
        }
        return Graphs.substitute(value, sources);
    }

    /** The latents of which each row has its own. */
    public List<Site.Latent> findLocalLatents() {
        return trace.sites(Site.Latent.class).stream()
                .filter(site -> site.shape().contains(row))
                .toList();
    }

    /** The sites whose densities concern the rows: those along them, and any that depends on one. */
    public List<Site> findRowSites() {
        return trace.sites().stream()
                .filter(site -> !(site instanceof Site.Deterministic))
                .filter(site -> site.shape().contains(row) || (!(site instanceof Site.Latent) && dependsOnRows(site)))
                .toList();
    }

    /** Whether each row's density depends on neither another row nor its own index, so that rows can be taken in any batches. */
    public boolean hasExchangeableRows() {
        List<Site> sites = findRowSites();
        return sites.stream()
                        .noneMatch(site -> site instanceof Site.Random random
                                && random.distribution().eventShape().contains(row))
                && Graphs.inOrder(listExpressions(sites)).stream()
                        .filter(node -> !(node.op() instanceof Leaf.Variable || node.op() instanceof Leaf.Fill))
                        .noneMatch(node -> node.op().actsOn().contains(row));
    }

    /** The same expressions over the sites of a posterior of this model, which are matched by name. */
    public List<Expr> bindSites(List<Expr> values, Trace fitted) {
        return bindSites(values, fitted, UnaryOperator.identity());
    }

    /** The same, where {@code adapt} takes a fitted site's value to this model's shape. */
    public List<Expr> bindSites(List<Expr> values, Trace fitted, UnaryOperator<Expr> adapt) {
        Set<Expr> used = Graphs.variables(values);
        Map<Expr, Expr> bindings = new HashMap<>();
        for (Site.Latent site : trace.sites(Site.Latent.class)) {
            if (used.contains(site.value())) {
                Expr match = adapt.apply(fitted.site(site.name()).value());
                if (!match.shape().hasSameDims(site.shape())) {
                    throw new BadInputException(
                            "Site \"" + site.name() + "\" changes its shape with the number of rows,"
                                    + " but does not lie along them, so it has no value for new rows. Declare it along the rows.");
                }
                bindings.put(site.value(), match);
            }
        }
        return Graphs.substitute(values, bindings);
    }

    private boolean dependsOnRows(Site site) {
        return Graphs.variables(listExpressions(List.of(site))).stream()
                .anyMatch(variable -> variable.shape().contains(row));
    }
}
