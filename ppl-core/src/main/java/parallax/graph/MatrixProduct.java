package parallax.graph;

import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import parallax.numerics.internal.blas.Products;
import parallax.tensor.Shape;

/**
 * A {@link Dot} handed to the linear algebra library: (rows x inner) times (inner x columns). Each matrix has its longer
 * side last, as in a compiled program, so that none is transposed on its way in or out.
 */
public record MatrixProduct(Shape rows, Shape inner, Shape columns, boolean fixedLeft, boolean fixedRight)
        implements Operation {
    /** This product for repeated use on these arguments. One that is constant is fixed, unless it has several blocks. */
    public MatrixProduct repeatedOn(Expr left, Expr right) {
        return new MatrixProduct(
                rows,
                inner,
                columns,
                left.isConstant() && left.shape().hasSameDims(rows.with(inner)),
                right.isConstant() && right.shape().hasSameDims(inner.with(columns)));
    }

    @Override
    public String name() {
        return "product";
    }

    @Override
    public List<Shape> inputs() {
        return List.of(longerLast(rows, inner), longerLast(inner, columns));
    }

    @Override
    public Shape output() {
        return longerLast(rows, columns);
    }

    @Override
    public Runnable bind(double[][] inputs, double[] output) {
        DMatrixRMaj left = wrap(rows, inner, inputs[0], fixedLeft);
        DMatrixRMaj right = wrap(inner, columns, inputs[1], fixedRight);
        DMatrixRMaj product = wrap(rows, columns, output, false);
        boolean leftTransposed = isTransposed(rows, inner);
        boolean rightTransposed = isTransposed(inner, columns);
        return isTransposed(rows, columns)
                ? () -> Products.multiply(right, !rightTransposed, left, !leftTransposed, product)
                : () -> Products.multiply(left, leftTransposed, right, rightTransposed, product);
    }

    @Override
    public @Nullable Expr gradient(int input, Expr result, Expr resultGradient) {
        return new Dot(inner).pullback(result, resultGradient, ChainRule.IEEE).to(input);
    }

    private static boolean isTransposed(Shape down, Shape across) {
        return down.size() > across.size();
    }

    private static Shape longerLast(Shape down, Shape across) {
        return isTransposed(down, across) ? across.with(down) : down.with(across);
    }

    private static DMatrixRMaj wrap(Shape down, Shape across, double[] cells, boolean fixed) {
        DMatrixRMaj matrix =
                DMatrixRMaj.wrap(Math.min(down.size(), across.size()), Math.max(down.size(), across.size()), cells);
        return fixed ? Products.pinned(matrix) : matrix;
    }
}
