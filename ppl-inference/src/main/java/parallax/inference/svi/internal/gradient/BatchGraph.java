package parallax.inference.svi.internal.gradient;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.apache.commons.rng.UniformRandomProvider;
import parallax.compiler.Program;
import parallax.density.Target;
import parallax.graph.Expr;
import parallax.graph.Gather;
import parallax.graph.Graphs;
import parallax.graph.Indexing;
import parallax.graph.internal.transform.Selection;
import parallax.model.Subsample;
import parallax.tensor.Shape;

/**
 * A target's terms on one batch, as a graph over the picked positions. A block of coordinates with cells for each row
 * shrinks to the picked rows, so that a step costs nothing for the others.
 */
public final class BatchGraph {
    /** The variable for a block's part in a batch, and the subsamples that cut it down to that. */
    private record Block(Expr whole, Expr part, List<Subsample> subsamples) {}

    private final Map<Subsample, Expr> picks = new LinkedHashMap<>();
    private final List<Block> blocks = new ArrayList<>();
    private List<Expr> terms;

    BatchGraph(Target target) {
        target.coordinates().forEach(block -> blocks.add(new Block(block, block, List.of())));
        terms = target.trace().subsamples().isEmpty() ? List.of() : target.terms();
        for (Subsample subsample : target.trace().subsamples()) {
            if (subsample.size() < subsample.dim().size()) {
                Expr picked = Expr.variable("picked", Shape.of(subsample.batch()));
                picks.put(subsample, picked);
                terms = subsample.estimate(terms, picked);
                blocks.replaceAll(block -> block.part.shape().contains(subsample.dim())
                        ? subsampleBlock(block, subsample, picked)
                        : block);
            }
        }
    }

    /** The block's picked rows, unless some term looks at other rows too. */
    private Block subsampleBlock(Block block, Subsample subsample, Expr picked) {
        Expr part = Expr.variable(
                block.part.op().name(), block.part.take(subsample.dim(), picked).shape());
        Map<Expr, Expr> replacements = new HashMap<>();
        for (Expr node : Graphs.inOrder(terms)) {
            if (node.op() instanceof Gather && node.args().equals(List.of(block.part, picked))) {
                replacements.put(node, part);
            }
        }
        List<Expr> replaced = Graphs.substitute(terms, replacements);
        if (Graphs.variables(replaced).contains(block.part)) {
            return block;
        }
        terms = replaced;
        return new Block(
                block.whole,
                part,
                Stream.concat(block.subsamples.stream(), Stream.of(subsample)).toList());
    }

    /** The variables that hold the picks. */
    public List<Expr> picks() {
        return List.copyOf(picks.values());
    }

    int pickCount() {
        return picks.keySet().stream().mapToInt(Subsample::size).sum();
    }

    /** Writes fresh picks into {@code out}, from {@code start} on. */
    void sampleIndices(double[] out, int start, UniformRandomProvider random) {
        int at = start;
        for (Subsample subsample : picks.keySet()) {
            for (int i = 0; i < subsample.size(); i++) {
                out[at++] = random.nextInt(subsample.dim().size());
            }
        }
    }

    public boolean hasLocalParameters() {
        return blocks.stream().anyMatch(block -> !block.subsamples.isEmpty());
    }

    /** The dimensions of each block in a batch. */
    public List<Shape> layouts() {
        return blocks.stream().map(block -> block.part.shape()).toList();
    }

    /** For each coordinate of a batch, how many of the target's it stands for. */
    double[] weights() {
        return blocks.stream()
                .flatMapToDouble(block -> {
                    Shape part = block.part.shape();
                    return DoubleStream.generate(() -> block.whole.shape().cells() / part.cells())
                            .limit(part.size());
                })
                .toArray();
    }

    /** The part of a value over one block's dimensions that a batch involves. */
    public Expr select(int block, Expr value) {
        Expr part = value;
        for (Subsample subsample : blocks.get(block).subsamples) {
            part = Selection.take(List.of(part), subsample.dim(), Objects.requireNonNull(picks.get(subsample)))
                    .get(0);
        }
        return part;
    }

    /** From a batch's coordinates and the picks to the gradient, followed by the estimate. */
    Program compileDensity() {
        List<Expr> parts = blocks.stream().map(Block::part).toList();
        Expr total = terms.stream().map(Expr::sum).reduce(Expr.of(0), Expr::plus);
        return Program.withGradient(parts, picks(), total);
    }

    /** From the picks to the position of each of a batch's coordinates among the target's. */
    Program compileTargetIndices() {
        List<Expr> positions = new ArrayList<>();
        int start = 0;
        for (Block block : blocks) {
            positions.add(select(positions.size(), Indexing.flatIndex(start, block.whole.shape())));
            start += block.whole.shape().size();
        }
        return Program.of(picks(), positions, layouts());
    }
}
