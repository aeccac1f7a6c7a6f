package parallax.cca.bayesian.internal.smooth;

import java.util.Arrays;
import java.util.function.BiFunction;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import parallax.cca.ConfoundCoding;
import parallax.cca.View;
import parallax.cca.bayesian.submodel.Coordinates;
import parallax.graph.Expr;
import parallax.internal.rows.RowTemplate.Input;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/**
 * The samples' groups and coordinates as a model sees them.
 *
 * @param groupIndices over the rows; 0 if there are no groups
 * @param coordinates null if the model has no basis along them
 */
public record SampleInputs(Expr groupIndices, @Nullable Coordinates coordinates) {
    /** Those of the samples of a view, in the coding of training. */
    public static SampleInputs read(View samples, ConfoundCoding coding, @Nullable FourierBasis basis, Dim row) {
        return create(
                basis,
                row,
                (kind, shape) -> Expr.of(Tensor.wrap(shape, readMatrix(kind, samples, coding, basis).data)));
    }

    /** The variables that stand for them in the table at {@code index} of a template. */
    public static SampleInputs createSymbolic(int index, @Nullable FourierBasis basis, Dim row) {
        return create(
                basis,
                row,
                (kind, shape) -> kind.createVariable(index, shape.dims().toArray(Dim[]::new)));
    }

    /** The groups, the coordinates or the basis functions, with a row for each sample. Without a basis, the last two have no columns. */
    public static DMatrixRMaj readMatrix(
            Input kind, View samples, ConfoundCoding coding, @Nullable FourierBasis basis) {
        int[] groups = coding.findGroupIndices(samples);
        if (kind == Input.GROUPS) {
            return DMatrixRMaj.wrap(
                    groups.length, 1, Arrays.stream(groups).asDoubleStream().toArray());
        } else if (basis == null) {
            return new DMatrixRMaj(groups.length, 0);
        }
        return kind == Input.BASIS
                ? basis.evaluate(basis.ranges().normalize(samples), groups)
                : basis.ranges().read(samples);
    }

    private static SampleInputs create(@Nullable FourierBasis basis, Dim row, BiFunction<Input, Shape, Expr> input) {
        Expr groups = input.apply(Input.GROUPS, Shape.of(row));
        if (basis == null) {
            return new SampleInputs(groups, null);
        }
        Dim coordinate = Dim.of("coordinate", basis.ranges().names());
        Dim function = Dim.of("basis function", basis.size());
        return new SampleInputs(
                groups,
                new Coordinates(
                        input.apply(Input.COORDINATES, Shape.of(row, coordinate)),
                        input.apply(Input.BASIS, Shape.of(row, function)),
                        Expr.of(Tensor.wrap(Shape.of(function, coordinate), basis.listFrequencies().data)),
                        Expr.of(Tensor.generate(Shape.of(function), index -> index < basis.countShared() ? 0 : 1))));
    }
}
