package parallax.cca.classical.internal.solve;

import org.ejml.data.DMatrixRMaj;
import parallax.cca.internal.spi.RotationInvariant;

/** An estimator with no penalty but a ridge, which needs only each view's {@link RowSpace}. */
public interface RowSpaceEstimator extends RotationInvariant {
    @Override
    default DMatrixRMaj reduceColumns(DMatrixRMaj values) {
        Design coordinates = RowSpace.of(Design.of(values), false).coordinates();
        return coordinates.columns() > 0 && coordinates.columns() < values.numCols ? coordinates.toMatrix() : values;
    }
}
