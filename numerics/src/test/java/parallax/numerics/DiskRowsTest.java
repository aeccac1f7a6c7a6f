package parallax.numerics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import parallax.numerics.internal.linalg.Matrices;

class DiskRowsTest {
    @ParameterizedTest
    @CsvSource({"0, 3", "1, 1", "9000, 7", "5, 9001"})
    void everyRowReadsBackAcrossBuffersAndSegments(int count, int columns, @TempDir Path directory) throws IOException {
        int[] written = {0};
        DiskRows rows = new DiskRows(
                directory,
                columns,
                row -> {
                    Arrays.setAll(row, j -> written[0] * columns + j);
                    return written[0]++ < count;
                },
                20_000);
        assertThat(rows.rows()).isEqualTo(count);
        double[] cells = new double[count * columns];
        for (int i = count - 1; i >= 0; i--) {
            rows.read(i, cells, i * columns);
        }
        assertThat(cells)
                .isEqualTo(Arrays.stream(Matrices.indices(cells.length))
                        .asDoubleStream()
                        .toArray());
        assertThatThrownBy(() -> rows.read(count, new double[columns], 0))
                .isInstanceOf(IndexOutOfBoundsException.class);
    }
}
