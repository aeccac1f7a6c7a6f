package parallax.tensor;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.junit.jupiter.api.Test;
import parallax.graph.Expr;
import parallax.numerics.SparseRows;

class SparseCellsTest {
    private static final Dim ROW = Dim.of("row", 4);
    private static final Dim COLUMN = Dim.of("column", 5);

    @Test
    void cellwiseArithmeticStaysSparseAndAgreesWithDenseCells() {
        Random random = new Random(1);
        double[] values = {0, 0, 0, 1, 100, Double.NaN, 0.5};
        UnaryOperator<Expr> function = x -> x.plus(2).times(x.plus(1)).onlyWhere(x.equalTo(x));
        for (int trial = 0; trial < 100; trial++) {
            double[] cells = random.ints(15, 0, values.length - trial % 3)
                    .mapToDouble(index -> values[index])
                    .toArray();
            SparseRows matrix =
                    SparseRows.of(DMatrixRMaj.wrap(3, 5, cells)).selectRows(new int[] {2, trial % 2 - 1, 0, 1});
            Expr sparse = function.apply(Expr.of(Tensor.of(matrix, ROW, COLUMN)));
            Expr dense = function.apply(Expr.of(Tensor.wrap(Shape.of(ROW, COLUMN), matrix.toMatrix().data)));

            assertThat(sparse.value().findSparseCells()).isPresent();
            for (double expected : new double[] {0, 2, 6, 3.75}) {
                assertThat(sparse.value().find(cell -> cell == expected))
                        .isEqualTo(dense.value().find(cell -> cell == expected));
            }
            assertThat(sparse.sum(ROW).value()).isEqualTo(dense.sum(ROW).value());
            assertThat(sparse.value()).isEqualTo(dense.value()).hasSameHashCodeAs(dense.value());
        }
    }
}
