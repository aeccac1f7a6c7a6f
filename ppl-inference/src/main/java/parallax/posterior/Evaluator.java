package parallax.posterior;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import parallax.compiler.Program;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Graphs;
import parallax.internal.local.LocalPosterior;
import parallax.internal.structure.AffineForm;
import parallax.numerics.internal.Heap;
import parallax.numerics.internal.Vectors;
import parallax.posterior.Posterior.Exact;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * Computes the draws and the moments of expressions over sites.
 *
 * @param definitions each latent site's variable in terms of the source's variables and of random draws
 * @param exact the moments that the engine knows, by variable
 */
record Evaluator(DrawSource source, Map<Expr, Expr> definitions, Map<Expr, Exact> exact) {
    /** Draws are stored so many at a time, since each visit to a cell's array misses the cache. */
    private static final int DRAWS_HELD = 16;

    Evaluator {
        definitions = Map.copyOf(definitions);
        exact = Map.copyOf(exact);
    }

    Evaluator withExactMoments(Map<Expr, Exact> moments) {
        return new Evaluator(source, definitions, moments);
    }

    /** The evaluator in which {@code variable} has the definition of {@code defined}. */
    Evaluator withAlias(Expr variable, Expr defined) {
        Map<Expr, Expr> more = new HashMap<>(definitions);
        more.put(variable, Graphs.substitute(defined, definitions));
        return new Evaluator(source, more, exact);
    }

    /** See {@link Posterior#moving}. */
    Evaluator transformDraws(Expr move, double[][] byDraw, Map<Expr, Expr> moved) {
        Map<Expr, Expr> changed = new HashMap<>(definitions);
        moved.forEach((variable, value) -> changed.put(variable, Graphs.substitute(value, definitions)));
        return new Evaluator(source.storing(List.of(move), byDraw), changed, Map.of());
    }

    void visit(List<Expr> values, List<Shape> layouts, int from, int to, int every, DrawSource.Visitor visitor) {
        List<Expr> resolved = Graphs.substitute(values, definitions);
        Program program = source.compile(resolved, layouts);
        if (LocalPosterior.isIterative(resolved)) {
            source.visitInParallel(program, from, to, every, visitor);
        } else {
            source.visit(program, from, to, every, visitor);
        }
    }

    List<Draws> collect(List<Expr> requested, List<Shape> layouts) {
        double cells = layouts.stream().mapToDouble(Shape::cells).sum();
        Heap.require(
                cells * source.count(),
                "Holding " + source.count() + " draws of " + (long) cells + " cells",
                "Take fewer `draws`. Or ask for their mean, or visit them with `forEachDraw`.");
        double[][] byCell = new double[(int) cells][source.count()];
        double[][] held = new double[Math.min(DRAWS_HELD, source.count())][byCell.length];
        visit(requested, layouts, 0, source.count(), 1, (draw, values) -> {
            int slot = draw % held.length;
            System.arraycopy(values, 0, held[slot], 0, byCell.length);
            if (slot == held.length - 1 || draw == source.count() - 1) {
                for (int cell = 0; cell < byCell.length; cell++) {
                    for (int i = 0; i <= slot; i++) {
                        byCell[cell][draw - slot + i] = held[i][cell];
                    }
                }
            }
        });
        List<Draws> all = new ArrayList<>();
        int start = 0;
        for (Shape layout : layouts) {
            all.add(new Draws(
                    layout, source.chains(), source.count(), Arrays.copyOfRange(byCell, start, start + layout.size())));
            start += layout.size();
        }
        return all;
    }

    Tensor mean(Expr value) {
        Exact known = exactly(value);
        if (known != null) {
            return known.mean().value().arranged(value.shape());
        }
        double[] sum = new double[value.shape().size()];
        visit(
                List.of(value),
                List.of(value.shape()),
                0,
                source.count(),
                1,
                (draw, values) -> Vectors.addScaled(1, values, sum));
        return Tensor.generate(value.shape(), cell -> sum[cell] / source.count());
    }

    Tensor variance(Expr value) {
        Exact known = exactly(value);
        if (known != null) {
            return known.variance().value().arranged(value.shape());
        }
        double unbiased = source.count() / (source.count() - 1.0);
        return mean(value.minus(Expr.of(mean(value))).square().times(unbiased)).arranged(value.shape());
    }

    /** An engine may know the product of two sites that it keeps dependent. */
    private @Nullable Exact findExactProduct(Expr product) {
        return exact.entrySet().stream()
                .filter(known -> known.getKey().is(Functions.MULTIPLY)
                        && Set.copyOf(known.getKey().args()).equals(Set.copyOf(product.args())))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(null);
    }

    /** The moments of a site that the engine knows, also after a change of units or of order; else null. */
    private @Nullable Exact exactly(Expr value) {
        if (exact.isEmpty()) {
            return null;
        }
        AffineForm form = AffineForm.of(value, node -> !node.isConstant());
        Expr site = form.isCellwise() ? form.terms().iterator().next() : value;
        Exact moments = site.is(Functions.MULTIPLY) ? findExactProduct(site) : exact.get(site);
        if (moments == null || site.equals(value)) {
            return moments;
        }
        return new Exact(
                form.rebuild(Map.of(site, moments.mean()), UnaryOperator.identity(), Shape.SCALAR),
                form.rebuild(Map.of(site, moments.variance().sqrt()), offset -> Expr.of(0), Shape.SCALAR)
                        .square());
    }
}
