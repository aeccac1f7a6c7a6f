package parallax.inference.meanfield.internal.quadrature;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import parallax.compiler.Program;
import parallax.graph.ChainRule;
import parallax.graph.Expr;
import parallax.graph.Gradients;
import parallax.graph.Graphs;
import parallax.graph.Leaf;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * A {@link CellExpectation}, summed over a tile that stays in the cache, and compiled with its gradient. Sparse data takes two: one for rows as if
 * they had no entries, and one for what each entry changes.
 *
 * <p>The inputs are the means, the variances, the {@link #getKnownNodes known values}, and last a weight for each index of the tile.
 */
final class TileProgram {
    private static final int TILE_CELLS = 8192;

    /** Enough to share the work on values that only vary by column. */
    private static final int MIN_TILE_ROWS = 4;

    private static final int TILE_ENTRIES = 256;

    private final CellDensity density;
    private final Dim tile;
    private final List<Expr> inputs = new ArrayList<>();
    private final List<Expr> knownNodes = new ArrayList<>();
    private final int[] offsets;
    private final Expr total;
    private final Program program;
    private @Nullable Program primaryProgram;

    /** @param toTile gives the shape in a tile of a value with the given shape */
    private TileProgram(
            CellDensity density,
            CellExpectation expectation,
            KnownCells known,
            Dim tile,
            UnaryOperator<Shape> toTile,
            boolean isOfEntries) {
        this.density = density;
        this.tile = tile;
        UnaryOperator<Expr> addInput = whole -> {
            inputs.add(Expr.variable("input", toTile.apply(density.shape().sharedWith(whole.shape()))));
            return inputs.get(inputs.size() - 1);
        };
        List<Expr> means = density.predictors().stream().map(addInput).toList();
        List<Expr> variances = density.predictors().stream().map(addInput).toList();
        Map<Expr, Expr> background = new HashMap<>();
        for (Expr node : Graphs.inOrder(List.of(density.function(), density.weight()))) {
            Expr value = density.data().getOrDefault(node, node);
            if (value.op() instanceof Leaf.Fill fill) {
                background.put(node, Expr.of(fill.value()));
            } else if (known.dense().containsKey(node)
                    && toTile.apply(node.shape()).contains(tile)) {
                knownNodes.add(node);
                background.put(node, addInput.apply(node));
            } else if (value.isConstant()) {
                background.put(node, value);
            }
        }
        known.sparse().forEach((node, cells) -> background.put(node, Expr.of(cells.apply(0))));
        boolean includesConstant = known.matrix() != null;
        Expr cells = weigh(expectation.integrate(means, variances, background, includesConstant), background);
        if (isOfEntries) {
            Map<Expr, Expr> entries = new HashMap<>(background);
            for (Expr node : known.sparse().keySet()) {
                knownNodes.add(node);
                entries.put(node, addInput.apply(node));
            }
            cells = weigh(expectation.integrate(means, variances, entries, includesConstant), entries)
                    .minus(cells);
        }
        inputs.add(Expr.variable("weight", Shape.of(tile)));
        total = cells.times(inputs.get(inputs.size() - 1))
                .expand(toTile.apply(density.shape()))
                .sum();
        offsets = new int[inputs.size() + 1];
        for (int index = 0; index < inputs.size(); index++) {
            offsets[index + 1] = offsets[index] + inputs.get(index).shape().size();
        }
        int split = 2 * means.size();
        program = Program.withGradient(inputs.subList(0, split), inputs.subList(split, inputs.size()), total);
    }

    /** For a tile of rows, in which a sparse value is that of a cell without an entry. */
    static TileProgram ofRows(CellDensity density, CellExpectation expectation, KnownCells known, Dim row) {
        int rowCount = Math.max(
                MIN_TILE_ROWS,
                TILE_CELLS / Math.max(1, density.shape().without(row).size()));
        Dim tile = Dim.of(row.name() + " in a tile", Math.max(1, Math.min(row.size(), rowCount)));
        UnaryOperator<Shape> toTile =
                shape -> shape.contains(row) ? Shape.of(tile).with(shape.without(row)) : shape;
        return new TileProgram(density, expectation, known, tile, toTile, false);
    }

    /** For a list of entries, with every input gathered for each. */
    static TileProgram ofEntries(CellDensity density, CellExpectation expectation, KnownCells known) {
        Dim tile = Dim.of("entry in a tile", TILE_ENTRIES);
        return new TileProgram(density, expectation, known, tile, shape -> Shape.of(tile), true);
    }

    private Expr weigh(Expr cells, Map<Expr, Expr> known) {
        Expr weight = Graphs.substitute(density.weight(), known);
        return cells.onlyWhere(weight).times(weight);
    }

    int getTileSize() {
        return tile.size();
    }

    /** The nodes of the {@link KnownCells} that are inputs. */
    List<Expr> getKnownNodes() {
        return knownNodes;
    }

    /** The index of the first cell of an input, and of its gradient among the outputs of {@link #getProgram}. */
    int getOffset(int input) {
        return offsets[input];
    }

    int getSize(int input) {
        return offsets[input + 1] - offsets[input];
    }

    boolean variesByTile(int input) {
        return inputs.get(input).shape().contains(tile);
    }

    /** Its outputs are the gradients by all means and variances, and then the value. */
    Program getProgram() {
        return program;
    }

    /** Its outputs are only the gradients by the mean and the variance of the first predictor, which need far fewer special functions. */
    synchronized Program getPrimaryProgram() {
        if (primaryProgram == null) {
            List<Expr> moments =
                    List.of(inputs.get(0), inputs.get(density.predictors().size()));
            primaryProgram = Program.of(
                    inputs,
                    Gradients.of(total, moments, ChainRule.IEEE),
                    moments.stream().map(Expr::shape).toList());
        }
        return primaryProgram;
    }
}
