package parallax.graph;

import static org.assertj.core.api.Assertions.assertThat;
import static parallax.graph.Numbers.assertClose;

import org.junit.jupiter.api.Test;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

class LinearAlgebraTest {
    private final Dim dim = Dim.of("dim", 2);
    private final Expr general = matrix(0, 2, 3, 4);
    private final Expr lower = matrix(2, 0, 1, 3);
    private final Expr gram = matrix(4, 2, 2, 10);
    private final Expr vector = Expr.of(new double[] {2, 7}, dim);

    private Expr matrix(double... cells) {
        return Expr.of(cells, dim, dim.twin());
    }

    private void assertCells(Expr actual, double... expected) {
        Shape rowsFirst = Shape.of(dim, dim.twin()).sharedWith(actual.shape()).with(actual.shape());
        assertClose(actual.value().arranged(rowsFirst).toArray(), expected, 1e-14);
    }

    @Test
    void matricesAreBuiltAndMultiplied() {
        assertCells(LinearAlgebra.identity(dim), 1, 0, 0, 1);
        assertCells(LinearAlgebra.diagonalMatrix(vector, dim), 2, 0, 0, 7);
        assertCells(LinearAlgebra.diagonal(general, dim), 0, 4);
        assertCells(LinearAlgebra.transpose(general, dim), 0, 3, 2, 4);
        assertCells(LinearAlgebra.multiply(general, vector, dim), 14, 34);
        assertCells(LinearAlgebra.multiply(general, lower, dim), 2, 6, 10, 12);
        assertCells(LinearAlgebra.gram(lower, dim, dim.twin()), 4, 2, 2, 10);
    }

    @Test
    void systemsAreSolved() {
        assertCells(LinearAlgebra.cholesky(gram, dim), 2, 0, 1, 3);
        assertCells(LinearAlgebra.solveLower(lower, vector, dim), 1, 2);
        assertCells(LinearAlgebra.solveLower(lower, gram, dim), 2, 1, 0, 3);
        assertCells(LinearAlgebra.solveLowerTransposed(lower, vector, dim), -1.0 / 6, 7.0 / 3);
        assertCells(LinearAlgebra.solvePositiveDefinite(gram, vector, dim), 1.0 / 6, 2.0 / 3);
        assertCells(LinearAlgebra.solve(general, vector, dim), 1, 1);
        assertCells(LinearAlgebra.inverse(general, dim), -2.0 / 3, 1.0 / 3, 0.5, 0);
    }

    @Test
    void determinantsAreBatched() {
        Expr scales = Expr.index(Dim.of("batch", 2)).plus(1);
        assertCells(LinearAlgebra.logDeterminant(general.times(scales), dim), Math.log(6), Math.log(24));
        assertCells(LinearAlgebra.logDeterminantOfGram(lower.times(scales), dim), Math.log(36), Math.log(576));
    }

    @Test
    void aBadMatrixGivesNan() {
        assertThat(LinearAlgebra.cholesky(matrix(1, 2, 2, 1), dim).value().get(1, 1))
                .isNaN();
        assertThat(LinearAlgebra.inverse(matrix(1, 2, 2, 4), dim).value().get(0, 0))
                .isNaN();
    }

    @Test
    void aMatrixOfOneCellIsANumber() {
        Dim one = Dim.of("one", 1);
        Expr four = Expr.fill(4, Shape.of(one, one.twin()));
        assertCells(LinearAlgebra.solvePositiveDefinite(four, Expr.fill(2, Shape.of(one)), one), 0.5);
    }
}
