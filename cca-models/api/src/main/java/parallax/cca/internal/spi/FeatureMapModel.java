package parallax.cca.internal.spi;

import org.ejml.data.DMatrixRMaj;
import parallax.cca.Estimator;

/** A fitted model whose scores are linear in a feature space that some training rows span, and not in the features. */
public interface FeatureMapModel {
    /** Returns the number of training rows that span a view's feature space, which bounds its dimension. */
    int countLandmarks(String view);

    /** Returns the coordinates in a view's feature space of {@code rows}, which are on the fitted scale. */
    DMatrixRMaj computeCoordinates(String view, DMatrixRMaj rows);

    /** Returns the estimator that gives this model's scores from the coordinates of its training rows. */
    Estimator<?> createLinearEstimator();
}
