package parallax.numerics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Random;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.junit.jupiter.api.Test;
import parallax.BadInputException;
import parallax.numerics.internal.blas.LazyMatrix;
import parallax.numerics.internal.linalg.Matrices;

class SparseRowsTest {
    @Test
    void agreesWithDenseMatrixOnUnsortedAndRepeatedEntries() {
        Random random = new Random(1);
        for (int trial = 0; trial < 100; trial++) {
            DMatrixRMaj expected = new DMatrixRMaj(1 + random.nextInt(6), 2 + random.nextInt(6));
            int rowLength = random.nextInt(5);
            int[] columns = random.ints(expected.numRows * rowLength, 0, expected.numCols)
                    .toArray();
            double unit = trial % 2 == 0 ? 1 : 1 + 0x1p-40;
            double[] values = random.ints(columns.length, -2, 3)
                    .mapToDouble(value -> value * unit)
                    .toArray();
            for (int entry = 0; entry < columns.length; entry++) {
                expected.add(entry / rowLength, columns[entry], values[entry]);
            }
            int[] starts = IntStream.rangeClosed(0, expected.numRows)
                    .map(row -> row * rowLength)
                    .toArray();
            SparseRows matrix = SparseRows.wrap(expected.numCols, starts, columns, values);

            assertThat(matrix.toMatrix().data).isEqualTo(expected.data);
            assertThat(matrix.get(0, 1)).isEqualTo(expected.get(0, 1));
            assertThat(matrix.transpose().toMatrix().data).isEqualTo(CommonOps_DDRM.transpose(expected, null).data);
            int[] rows = random.ints(4, 0, expected.numRows).toArray();
            assertThat(matrix.selectRows(rows).toMatrix().data).isEqualTo(Matrices.rows(expected, rows).data);
            int[] selected = {expected.numCols - 1, 0};
            assertThat(matrix.selectColumns(selected).toMatrix().data)
                    .isEqualTo(Matrices.columns(expected, selected).data);
            LazyMatrix.Block block = new LazyMatrix.Block(0, expected.numRows, 1, 1);
            assertThat(matrix.toMatrix(block).data).isEqualTo(Matrices.column(expected, 1));
        }
    }

    @Test
    void missingRowsTakeNoEntries() {
        SparseRows matrix = SparseRows.wrap(2, new int[] {0, 1}, new int[] {1}, new float[] {3})
                .selectRows(new int[] {-1, 0});

        assertThat(matrix.toMatrix().data).isEqualTo(new double[] {Double.NaN, Double.NaN, 0, 3});
        assertThat(matrix.selectColumns(new int[] {1}).get(0, 0)).isNaN();
        assertThat(matrix.getRowStart(2)).isEqualTo(1);
    }

    @Test
    void refusesInconsistentArrays() {
        assertThatThrownBy(() -> SparseRows.wrap(2, new int[] {0, 1}, new int[] {2}, new float[] {3}))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("index 2");
        assertThatThrownBy(() -> SparseRows.wrap(2, new int[] {0, 2, 1}, new int[] {0}, new float[] {3}))
                .hasMessageContaining("must not decrease");
        assertThatThrownBy(() -> SparseRows.wrap(2, new int[] {0, 2}, new int[] {0}, new float[] {3}))
                .hasMessageContaining("offsets that run from 0 to 1");
    }
}
