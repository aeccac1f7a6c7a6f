package parallax.graph;

import java.util.ArrayList;
import java.util.List;
import parallax.numerics.Randomness;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * Picks cells by index. The first argument is the source, and each further one gives the position along one of
 * {@code dims}. The result has the indices' dimensions in place of those.
 */
public record Gather(Shape dims) implements Op {
    @Override
    public String name() {
        return "take" + dims;
    }

    @Override
    public Shape actsOn() {
        return dims;
    }

    @Override
    public Expr applyTo(List<Expr> args) {
        Expr source = args.get(0).requiring(dims);
        List<Expr> indices = args.subList(1, args.size());
        Indexing.checkRanges(dims, indices);
        Shape shape = Shape.SCALAR;
        for (Dim dim : source.shape()) {
            shape = dims.contains(dim)
                    ? shape.with(indices.get(dims.dims().indexOf(dim)).shape())
                    : shape.with(dim);
        }
        if (source.op() instanceof Leaf.Fill fill) {
            return Expr.fill(fill.value(), shape);
        }
        return dims.dims().equals(Indexing.plainIndexDims(indices)) ? source : Expr.node(this, args, shape);
    }

    @Override
    public Tensor evaluate(List<Tensor> args, Shape shape, Randomness randomness) {
        Tensor source = args.get(0);
        int[] cells = Indexing.cells(source.shape(), dims, args.subList(1, args.size()), shape);
        return Tensor.generate(shape, cell -> source.cell(cells[cell]));
    }

    @Override
    public Pullback pullback(Expr node, Expr gradient, ChainRule rule) {
        Scatter scatter =
                new Scatter(dims, node.shape().without(node.arg(0).shape().without(dims)));
        List<Expr> args = new ArrayList<>(node.args());
        args.set(0, gradient);
        return argument -> argument == 0 ? scatter.applyTo(args) : null;
    }
}
