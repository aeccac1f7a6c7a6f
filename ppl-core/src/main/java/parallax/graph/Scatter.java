package parallax.graph;

import java.util.List;
import java.util.stream.IntStream;
import parallax.BadInputException;
import parallax.numerics.Randomness;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * Adds cells into zeros at given indices: the transpose of {@link Gather}. The first argument holds the values, and
 * each further one gives the position along one of {@code dims}. The result has those in place of {@code over}.
 */
public record Scatter(Shape dims, Shape over) implements Op {
    @Override
    public String name() {
        return "scatter" + dims;
    }

    @Override
    public Shape actsOn() {
        return dims.with(over);
    }

    @Override
    public Expr applyTo(List<Expr> args) {
        List<Expr> indices = args.subList(1, args.size());
        Indexing.checkRanges(dims, indices);
        Expr values = args.get(0);
        if (onlyRenames(Indexing.plainIndexDims(indices))) {
            List<Expr> inverse = dims.dims().stream().map(Expr::index).toList();
            return Indexing.take(values.expand(over), Expr.spanOf(indices), inverse);
        }
        Shape kept = Expr.spanOf(args).without(over);
        if (!kept.sharedWith(dims).isScalar()) {
            throw new BadInputException("Values over " + kept + " cannot be summed into groups along " + dims + ".");
        }
        return Expr.node(this, args, kept.with(dims));
    }

    private boolean onlyRenames(List<Dim> sources) {
        return sources.size() == dims.rank()
                && over.rank() == dims.rank()
                && sources.containsAll(over.dims())
                && IntStream.range(0, dims.rank())
                        .allMatch(i -> sources.get(i).size() == dims.get(i).size());
    }

    @Override
    public Tensor evaluate(List<Tensor> args, Shape shape, Randomness randomness) {
        Shape domain = shape.without(dims).with(over);
        Tensor values = args.get(0).arranged(domain);
        int[] cells = Indexing.cells(shape, dims, args.subList(1, args.size()), domain);
        double[] result = new double[shape.size()];
        for (int cell = 0; cell < cells.length; cell++) {
            result[cells[cell]] += values.cell(cell);
        }
        return Tensor.wrap(shape, result);
    }

    @Override
    public Pullback pullback(Expr node, Expr gradient, ChainRule rule) {
        Expr picked = Indexing.take(
                gradient.expand(dims), dims, node.args().subList(1, node.args().size()));
        Shape repeated = Expr.spanOf(node.args()).without(node.arg(0).shape());
        return argument -> argument == 0 ? Reduce.total(picked, repeated) : null;
    }
}
