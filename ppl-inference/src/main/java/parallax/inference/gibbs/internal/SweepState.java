package parallax.inference.gibbs.internal;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import parallax.density.UnconstrainedParameter;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.graph.Indexing;
import parallax.graph.Scatter;
import parallax.inference.internal.conjugacy.Atom;
import parallax.inference.internal.conjugacy.Monomial;
import parallax.inference.internal.conjugacy.Monomial.Axis;
import parallax.inference.internal.conjugacy.Monomial.Use;
import parallax.inference.internal.einsum.ContractionPlanner;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.model.Site;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * The value of every unknown part of the way through a sweep, as an expression in the sweep's inputs. Updates change it in turn, and ask it
 * for their natural parameters. Equal requests give the same expression, so that updates share their passes over the data.
 */
final class SweepState {
    /** Known indicators of more groups than this are applied by gather and scatter, and not as a matrix. */
    private static final int MAX_DENSE_GROUPS = 16;

    private final ConditionalModel model;
    private final Map<Integer, Expr> auxiliaryValues = new HashMap<>();

    /** By the variables of sites, and of the coordinates of non-conjugate ones. */
    private final Map<Expr, Expr> values = new HashMap<>();

    private final Map<List<Object>, Expr> operands = new HashMap<>();
    private final ContractionPlanner planner = new ContractionPlanner();

    /** Known indicators, as the position along {@code dim} of the 1 in each line. */
    private record Selector(Dim dim, Expr index) {}

    /** The state in which the nodes' sites have these values, by their variables, and the other sites are functions of their coordinates. */
    SweepState(ConditionalModel model, Map<Expr, Expr> initialValues) {
        this.model = model;
        values.putAll(initialValues);
        model.listNonConjugate().forEach(unknown -> setCoordinates(unknown, unknown.coordinates()));
    }

    ConditionalModel getModel() {
        return model;
    }

    /** A function of sites and coordinates, at their current values. */
    Expr evaluate(Expr function) {
        return Graphs.substitute(function, values);
    }

    Expr getValue(Site.Latent site) {
        return evaluate(site.value());
    }

    /** A node's value, measured from its origin. */
    Expr getValue(Node node) {
        return model.isAuxiliary(node)
                ? Objects.requireNonNull(auxiliaryValues.get(node.id()))
                : getValue(model.getSite(node)).minus(model.getOrigin(node));
    }

    void setValue(Node node, Expr value) {
        if (model.isAuxiliary(node)) {
            auxiliaryValues.put(node.id(), value);
        } else {
            values.put(model.getSite(node).value(), value.plus(model.getOrigin(node)));
        }
    }

    void setValue(Site.Latent site, Expr value) {
        values.put(site.value(), value);
        for (UnconstrainedParameter unknown : model.listNonConjugate()) {
            if (unknown.site().equals(site) && site.distribution().support() instanceof Support.Continuous support) {
                values.put(unknown.coordinates(), support.unconstrain(value));
            }
        }
    }

    void setVariable(Expr variable, Expr value) {
        values.put(variable, value);
    }

    void setCoordinates(UnconstrainedParameter unknown, Expr coordinates) {
        values.put(unknown.coordinates(), coordinates);
        values.put(unknown.site().value(), evaluate(unknown.value()));
    }

    Expr contract(List<Expr> factors, Shape kept) {
        return planner.contract(factors, kept);
    }

    /** What multiplies a statistic of a node, in those of the terms that have the node once. */
    Expr computeMessage(List<Term> terms, Node node, Statistic statistic) {
        List<Expr> parts = new ArrayList<>();
        for (Term term : terms) {
            List<Use> uses = term.findUses(node);
            if (uses.size() == 1 && uses.get(0).is(statistic)) {
                parts.add(sumProduct(term.omit(uses), Term.mapAxes(uses.get(0), node.shapeOf(statistic))));
            }
        }
        return sum(parts);
    }

    /** Adds the smaller parts first, so that few additions span every cell. */
    static Expr sum(List<Expr> parts) {
        return parts.stream()
                .sorted(Comparator.comparingDouble(part -> part.shape().cells()))
                .reduce(Expr.of(0), Expr::plus);
    }

    /**
     * A monomial summed along all of its axes but the {@code targets}, which become those dimensions. The result lacks a dimension along which
     * it is constant, and is diagonal in two that have the same axis.
     */
    Expr sumProduct(Monomial monomial, Map<Dim, Axis> targets) {
        Map<Axis, Dim> names = nameAxes(monomial.summed());
        List<Expr> factors = new ArrayList<>();
        List<Selector> selectors = new ArrayList<>();
        for (Use use : monomial.uses()) {
            List<Dim> dims = use.axes().stream().map(names::get).toList();
            if (isSparseSelector(use)) {
                selectors.add(new Selector(
                        dims.get(dims.size() - 1), getOperand(use, dims.subList(0, dims.size() - 1))));
            } else {
                factors.add(getOperand(use, dims));
            }
        }
        Map<Dim, Expr> indices = gather(factors, selectors);
        Shape kept =
                Shape.of(targets.values().stream().distinct().map(names::get).toList());
        Shape scattered =
                Shape.of(kept.dims().stream().filter(indices::containsKey).toList());
        List<Expr> positions = scattered.dims().stream().map(indices::get).toList();
        Shape rows = Expr.spanOf(positions).without(kept);
        Shape repeated = Shape.of(List.copyOf(names.values()))
                .without(Shape.of(List.copyOf(indices.keySet())))
                .without(Expr.spanOf(factors).with(kept).with(rows));
        Expr sum = planner.contract(factors, kept.without(scattered).with(rows));
        if (!scattered.isScalar()) {
            sum = new Scatter(scattered, rows).applyTo(Monomial.joined(List.of(sum.expand(rows)), positions));
        }
        return moveToTargets(sum.times(monomial.coefficient() * repeated.cells()), targets, names);
    }

    /** An axis has its own dimension where it can, so that equal products in different terms are the same expression. */
    static Map<Axis, Dim> nameAxes(List<Axis> axes) {
        Map<Axis, Dim> names = new LinkedHashMap<>();
        Set<String> taken = new HashSet<>();
        for (Axis axis : axes) {
            Dim dim = axis.dim();
            while (!taken.add(dim.name())) {
                dim = dim.twin();
            }
            names.put(axis, dim);
        }
        return names;
    }

    private static boolean isSparseSelector(Use use) {
        return use.atom() instanceof Atom.Known known
                && known.selects()
                && use.last().dim().size() > MAX_DENSE_GROUPS
                && Collections.frequency(use.axes(), use.last()) == 1;
    }

    /** Replaces each selector's dimension by its index in all {@code factors}, and returns those indices. */
    private static Map<Dim, Expr> gather(List<Expr> factors, List<Selector> selectors) {
        Map<Dim, Expr> indices = new LinkedHashMap<>();
        for (Selector selector : selectors) {
            Expr index = selector.index;
            for (Map.Entry<Dim, Expr> earlier : indices.entrySet()) {
                index = takeIfPresent(index, earlier.getKey(), earlier.getValue());
            }
            Expr position = index;
            if (indices.containsKey(selector.dim) || position.shape().contains(selector.dim)) {
                factors.add(position.equalTo(indices.getOrDefault(selector.dim, Expr.index(selector.dim))));
            } else {
                factors.replaceAll(factor -> takeIfPresent(factor, selector.dim, position));
                indices.replaceAll((dim, earlier) -> takeIfPresent(earlier, selector.dim, position));
                indices.put(selector.dim, position);
            }
        }
        return indices;
    }

    private static Expr takeIfPresent(Expr value, Dim dim, Expr index) {
        return value.shape().contains(dim) ? value.take(dim, index) : value;
    }

    private static Expr moveToTargets(Expr value, Map<Dim, Axis> targets, Map<Axis, Dim> names) {
        Map<Dim, Dim> renamed = new HashMap<>();
        Expr diagonal = Expr.of(1);
        for (Map.Entry<Dim, Axis> target : targets.entrySet()) {
            Dim first = renamed.putIfAbsent(names.get(target.getValue()), target.getKey());
            if (first != null) {
                diagonal = diagonal.times(Expr.index(first).equalTo(Expr.index(target.getKey())));
            }
        }
        return rename(
                        value,
                        value.shape(),
                        value.shape().dims().stream().map(renamed::get).toList())
                .onlyWhere(diagonal)
                .expand(diagonal.shape());
    }

    private static Expr rename(Expr value, Shape from, List<Dim> to) {
        return from.dims().equals(to)
                ? value
                : Indexing.take(
                        value.expand(from), from, to.stream().map(Expr::index).toList());
    }

    /** The current value of a use along {@code dims}; for a sparse selector, its index. */
    private Expr getOperand(Use use, List<Dim> dims) {
        if (use.atom() instanceof Atom.Known known) {
            return operands.computeIfAbsent(
                    List.of(known.array().cells, dims), key -> createConstant(known.array(), dims));
        } else if (use.atom() instanceof Atom.Expected expected) {
            Node node = model.nodes().get(expected.node());
            Expr current = model.isAuxiliary(node) ? getValue(node) : getValue(model.getSite(node));
            return operands.computeIfAbsent(
                    List.of(expected, current, dims),
                    key -> rename(
                            node.computeStatistic(expected.statistic(), getValue(node)),
                            node.shapeOf(expected.statistic()),
                            dims));
        }
        Expr function = ((Atom.Parametric) use.atom()).function();
        List<Expr> arguments =
                Graphs.variables(List.of(function)).stream().map(this::evaluate).toList();
        return operands.computeIfAbsent(
                List.of(function, arguments, dims), key -> rename(evaluate(function), function.shape(), dims));
    }

    /** The cells of {@code array}, or if it has one more axis than {@code dims}, the position of the 1 along that. */
    private static Expr createConstant(DenseArray array, List<Dim> dims) {
        Shape shape = Shape.SCALAR;
        for (Dim dim : dims) {
            shape = shape.with(shape.contains(dim) ? dim.named(dim.name() + " " + shape.rank()) : dim);
        }
        if (array.sizes.length == dims.size()) {
            return rename(Expr.of(Tensor.wrap(shape, array.cells)), shape, dims);
        }
        int width = array.sizes[dims.size()];
        Tensor positions = Tensor.generate(shape, line -> {
            int position = 0;
            while (array.cells[line * width + position] == 0) {
                position++;
            }
            return position;
        });
        return rename(Expr.of(positions), shape, dims);
    }
}
