package parallax.rewrite.internal.gaussian;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import parallax.graph.Expr;
import parallax.graph.Indexing;
import parallax.rewrite.internal.analysis.RewriteNotApplicableException;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * One summand of a value that is linear in the nodes of a sparse system: a coefficient times the node at {@code column}, summed
 * along {@code summed}. Like any expression, it repeats along the dimensions that it lacks.
 *
 * @param column the known index of a node
 * @param summed dimensions of {@code column} that no other value has
 */
record LinearTerm(Expr column, Coefficient coefficient, Shape summed) {
    private static final int NO_NODE = -1;

    LinearTerm {
        column = Coefficient.shrink(column);
    }

    /** A summand that depends on no node. */
    static LinearTerm ofOffset(Expr value) {
        return new LinearTerm(Expr.of(NO_NODE), Coefficient.of(value), Shape.SCALAR);
    }

    LinearTerm times(Coefficient factor) throws RewriteNotApplicableException {
        return contract(factor, Shape.SCALAR);
    }

    /** The sum along {@code over} of the products with {@code factor}. */
    LinearTerm contract(Coefficient factor, Shape over) throws RewriteNotApplicableException {
        LinearTerm result = new LinearTerm(column, coefficient.contract(factor, over.without(column.shape())), summed);
        for (Dim dim : over.sharedWith(column.shape())) {
            Dim renamed = Dim.of("summed " + result.summed.rank(), dim.size());
            result = result.take(Shape.of(dim), List.of(Expr.index(renamed))).withSummed(result.summed.with(renamed));
        }
        return result;
    }

    /** {@link Indexing#take} at known indices. */
    LinearTerm take(Shape dims, List<Expr> indices) throws RewriteNotApplicableException {
        for (Expr value : List.of(column, coefficient.known())) {
            Coefficient.requireSize(value.shape().without(dims).with(Expr.spanOf(selectIndices(value, dims, indices))));
        }
        UnaryOperator<Expr> take = value -> value.shape().sharedWith(dims).isScalar()
                ? value
                : Indexing.take(value, dims.sharedWith(value.shape()), selectIndices(value, dims, indices));
        return new LinearTerm(take.apply(column), coefficient.map(take), summed);
    }

    private static List<Expr> selectIndices(Expr value, Shape dims, List<Expr> indices) {
        return IntStream.range(0, dims.rank())
                .filter(axis -> value.shape().contains(dims.get(axis)))
                .mapToObj(indices::get)
                .toList();
    }

    /** The same term, summed along the twins of its dimensions, so that it can multiply any other. */
    LinearTerm renameSummed() throws RewriteNotApplicableException {
        Shape twins = Shape.of(summed.dims().stream().map(Dim::twin).toList());
        return take(summed, twins.dims().stream().map(Expr::index).toList()).withSummed(twins);
    }

    private LinearTerm withSummed(Shape dims) {
        return new LinearTerm(column, coefficient, dims);
    }
}
