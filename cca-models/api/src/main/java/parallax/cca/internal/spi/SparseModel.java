package parallax.cca.internal.spi;

import parallax.cca.Table;

/** A fitted model that selects features, so that a bootstrap can report selection stability. */
public interface SparseModel {
    /** Returns a view's directions, features by components, with 0 for each feature that is not selected. */
    Table directions(String view);
}
