package parallax.distribution.internal.support;

import java.util.List;
import parallax.graph.Expr;
import parallax.graph.Indexing;
import parallax.graph.LinearAlgebra;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** Moves the lower triangle of a square matrix to and from a vector. */
public record LowerTriangle(Dim dim, boolean withDiagonal) {
    public Shape square() {
        return Shape.of(dim, dim.twin());
    }

    public Shape packed() {
        int side = withDiagonal ? dim.size() : dim.size() - 1;
        return Shape.of(Dim.of(dim.name() + " triangle", side * (side + 1) / 2));
    }

    /** The matrix with these entries in the triangle, and zeros elsewhere. */
    public Expr unpack(Expr entries) {
        return Indexing.scatter(entries, square(), positions());
    }

    public Expr pack(Expr matrix) {
        return Indexing.take(matrix, square(), positions());
    }

    /** 1 where a matrix has only zeros above a positive diagonal. */
    public Expr isCholeskyFactor(Expr matrix) {
        Expr above = matrix.abs().onlyWhere(Expr.index(dim).lessThan(Expr.index(dim.twin())));
        return above.sum(square())
                .equalTo(0)
                .times(LinearAlgebra.diagonal(matrix, dim).min(dim).greaterThan(0));
    }

    private List<Expr> positions() {
        int[] rows = new int[packed().size()];
        int[] columns = new int[rows.length];
        int entry = 0;
        for (int row = 0; row < dim.size(); row++) {
            for (int column = 0; column < (withDiagonal ? row + 1 : row); column++) {
                rows[entry] = row;
                columns[entry++] = column;
            }
        }
        return List.of(Expr.of(rows, packed().get(0)), Expr.of(columns, packed().get(0)));
    }
}
