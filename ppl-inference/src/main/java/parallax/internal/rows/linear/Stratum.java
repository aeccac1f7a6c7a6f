package parallax.internal.rows.linear;

import java.nio.DoubleBuffer;
import java.util.function.IntFunction;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import parallax.internal.rows.RowData;
import parallax.internal.rows.RowTemplate.Input;

/**
 * What decides the parameters of a row under a {@link RowVariation}.
 *
 * @param basis the row's basis functions, which compare by value; null if the prior mean of its scores is to be integrated out
 */
public record Stratum(int group, @Nullable DoubleBuffer basis) {
    /** That of every row of a model without such variation. */
    public static final Stratum ONLY = new Stratum(0, null);

    /** Returns the stratum of each row, by its index. A basis without columns is none. */
    static IntFunction<Stratum> read(RowData data) {
        double[] groups = data.inputs().read(Input.GROUPS, 0).data;
        DMatrixRMaj basis = data.inputs().read(Input.BASIS, 0);
        return row -> new Stratum(
                (int) groups[row],
                basis.numCols == 0
                        ? null
                        : DoubleBuffer.wrap(basis.data, row * basis.numCols, basis.numCols)
                                .slice());
    }
}
