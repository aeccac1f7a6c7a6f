package parallax.posterior;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import parallax.graph.Expr;
import parallax.graph.Graphs;
import parallax.internal.serialization.GraphReader;
import parallax.internal.serialization.GraphWriter;
import parallax.internal.serialization.TraceCodec;
import parallax.internal.structure.ModelStructure;
import parallax.internal.structure.Plates;
import parallax.numerics.internal.Heap;
import parallax.numerics.internal.archive.Archive;
import parallax.numerics.internal.archive.ModelState;
import parallax.posterior.Posterior.Exact;
import parallax.posterior.Posterior.Quantity;
import parallax.posterior.Posterior.Subject;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** A {@link Posterior}, less its run, as plain values. */
final class PosteriorCodec {
    private PosteriorCodec() {}

    static ModelState write(Subject subject, Evaluator evaluator, Map<String, Quantity> quantities, GraphWriter graph) {
        ModelStructure structure = subject.structure();
        ModelState trace = TraceCodec.write(structure.trace(), graph);
        List<Expr> defined = sortByName(evaluator.definitions().keySet());
        List<Expr> roots = new ArrayList<>(Graphs.lookUp(defined, evaluator.definitions()));
        quantities.values().forEach(quantity -> roots.add(quantity.value()));

        // The source of the model supplies only its own functions. Those of a guide or a reported quantity are saved as
        // their draws.
        Map<Expr, Expr> precomputed = new LinkedHashMap<>();
        for (Expr node : Graphs.inOrder(roots, node -> graph.isNewUserCode(node) ? List.of() : node.args())) {
            if (graph.isNewUserCode(node)) {
                precomputed.put(node, Expr.variable(node.op().name(), node.shape()));
            }
        }
        DrawSource source = storeDraws(evaluator, precomputed);
        Iterator<Expr> values = Graphs.substitute(roots, precomputed).iterator();

        List<ModelState> definitions = new ArrayList<>();
        for (Expr variable : defined) {
            definitions.add(ModelState.builder()
                    .number("variable", graph.add(variable))
                    .number("value", graph.add(values.next()))
                    .build());
        }
        List<ModelState> namedValues = new ArrayList<>();
        quantities.forEach((name, quantity) -> namedValues.add(ModelState.builder()
                .text("name", name)
                .number("value", graph.add(values.next()))
                .number("shape", graph.add(quantity.shape()))
                .flag("listed", quantity.listed())
                .build()));
        return ModelState.builder()
                .part("trace", trace)
                .parts(
                        "plates",
                        structure.getData().stream()
                                .map(site -> writePlates(structure.getPlates(site), graph))
                                .toList())
                .flag("fitted", subject.fitted())
                .flag("conditioned", subject.conditioned())
                .texts("warnings", subject.warnings())
                .part("draws", source.toState(graph))
                .parts("definitions", definitions)
                .parts("exactMoments", writeExactMoments(evaluator.exact(), graph))
                .parts("quantities", namedValues)
                .build();
    }

    static Posterior read(ModelState state, GraphReader graph, Run run) {
        List<Plates> plates = state.parts("plates").stream()
                .map(own -> readPlates(own, graph))
                .toList();
        ModelStructure structure = ModelStructure.ofPlates(TraceCodec.read(state.part("trace"), graph), plates);
        Map<Expr, Expr> definitions = new HashMap<>();
        for (ModelState definition : state.parts("definitions")) {
            definitions.put(graph.get(definition, "variable", Expr.class), graph.get(definition, "value", Expr.class));
        }
        Map<Expr, Exact> exact = new HashMap<>();
        for (ModelState moments : state.parts("exactMoments")) {
            exact.put(
                    graph.get(moments, "variable", Expr.class),
                    new Exact(graph.get(moments, "mean", Expr.class), graph.get(moments, "variance", Expr.class)));
        }
        Map<String, Quantity> quantities = new LinkedHashMap<>();
        for (ModelState quantity : state.parts("quantities")) {
            quantities.put(
                    quantity.text("name"),
                    new Quantity(
                            graph.get(quantity, "value", Expr.class),
                            graph.get(quantity, "shape", Shape.class),
                            quantity.flag("listed")));
        }
        return new Posterior(
                new Subject(structure, state.flag("fitted"), state.flag("conditioned"), state.texts("warnings")),
                new Evaluator(DrawSource.restore(state.part("draws"), graph), definitions, exact),
                quantities,
                run);
    }

    /** Returns the evaluator's source with the draws of each key of {@code variables} stored under its value. */
    private static DrawSource storeDraws(Evaluator evaluator, Map<Expr, Expr> variables) {
        DrawSource source = evaluator.source();
        List<Expr> nodes = List.copyOf(variables.keySet());
        List<Shape> layouts = nodes.stream().map(Expr::shape).toList();
        double valueCount = source.count()
                * (source.width() + layouts.stream().mapToDouble(Shape::cells).sum());
        Archive.requireSize((long) (valueCount * Double.BYTES));
        Heap.require(2 * valueCount, "Saving " + source.count() + " draws", "Take fewer `draws`.");
        if (nodes.isEmpty()) {
            return source;
        }
        double[][] byDraw = new double[source.count()][];
        evaluator.visit(nodes, layouts, 0, source.count(), 1, (draw, values) -> byDraw[draw] = values.clone());
        return source.storing(List.copyOf(variables.values()), byDraw);
    }

    private static List<ModelState> writeExactMoments(Map<Expr, Exact> exact, GraphWriter graph) {
        List<ModelState> states = new ArrayList<>();
        for (Expr variable : sortByName(exact.keySet())) {
            Exact moments = Objects.requireNonNull(exact.get(variable));
            states.add(ModelState.builder()
                    .number("variable", graph.add(variable))
                    .number("mean", graph.add(moments.mean()))
                    .number("variance", graph.add(moments.variance()))
                    .build());
        }
        return states;
    }

    private static ModelState writePlates(Plates plates, GraphWriter graph) {
        return ModelState.builder()
                .text("site", plates.site())
                .number("rows", graph.add(plates.rows()))
                .number("dims", graph.add(plates.dims()))
                .number("candidates", graph.add(plates.candidates()))
                .flag("undecidable", plates.isUndecidable())
                .build();
    }

    private static Plates readPlates(ModelState state, GraphReader graph) {
        return new Plates(
                state.text("site"),
                graph.get(state, "rows", Shape.class),
                graph.getList(state, "dims", Dim.class),
                graph.getList(state, "candidates", Dim.class),
                state.flag("undecidable"));
    }

    /** Gives the keys of a hash map an order, so that one posterior always gives the same bytes. */
    private static List<Expr> sortByName(Set<Expr> variables) {
        return variables.stream().sorted(Comparator.comparing(Expr::toString)).toList();
    }
}
