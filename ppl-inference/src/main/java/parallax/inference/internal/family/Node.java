package parallax.inference.internal.family;

import parallax.graph.Expr;
import parallax.graph.LinearAlgebra;
import parallax.inference.internal.einsum.DenseArray;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * One factor of the approximation: a latent site, or a helper variable that makes a site conjugate.
 *
 * @param id its position among the nodes
 * @param plates the dimensions along which it factorises
 * @param block the dimensions along which its cells stay dependent
 * @param multiplicity how many rows of data each of its own rows stands for; its terms count that many times already
 */
public record Node(int id, String name, Family family, Shape plates, Shape block, double multiplicity) {
    /** The dimensions in storage order. */
    public Shape shape() {
        return plates.with(block);
    }

    public int[] sizes(Statistic statistic) {
        int[] own = DenseArray.sizesOf(plates);
        int[] blockSizes = DenseArray.sizesOf(block);
        if (statistic == Statistic.SQUARE) {
            return DenseArray.join(own, DenseArray.join(blockSizes, blockSizes));
        }
        return statistic == Statistic.LOG && family instanceof WishartFamily ? own : DenseArray.join(own, blockSizes);
    }

    /** The dimensions of any statistic but the square. */
    public Shape shapeOf(Statistic statistic) {
        return statistic == Statistic.LOG && family instanceof WishartFamily ? plates : shape();
    }

    /** Any statistic but the square, at the value {@code x}. */
    public Expr computeStatistic(Statistic statistic, Expr x) {
        return switch (statistic) {
            case LOG -> family instanceof WishartFamily ? LinearAlgebra.logDeterminant(x, block.get(0)) : x.log();
            case LOG_COMPLEMENT -> x.complement().log();
            case VALUE_TIMES_LOG -> x.times(x.log());
            case LOG_GAMMA -> x.logGamma();
            default -> family instanceof CategoricalFamily ? x.equalTo(Expr.index(block.get(0))) : x;
        };
    }

    /** The node whose block takes in more dimensions. */
    public Node coupling(Shape dims) {
        Shape wider = plates.sharedWith(dims).with(block);
        return new Node(id, name, family, plates.without(dims), wider, multiplicity);
    }

    public Node withFamily(Family other) {
        return new Node(id, name, other, plates, block, multiplicity);
    }

    public Node resized(Dim from, Dim to, double newMultiplicity) {
        return new Node(id, name, family, replace(plates, from, to), replace(block, from, to), newMultiplicity);
    }

    private static Shape replace(Shape shape, Dim from, Dim to) {
        return Shape.of(
                shape.dims().stream().map(dim -> dim.equals(from) ? to : dim).toList());
    }
}
