package parallax.cca.bayesian.submodel;

import java.util.Optional;
import parallax.graph.Expr;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/** What a submodel reads of a view. */
public interface ModelView {
    /** The name of this view's copy of a site, such as {@code W_gene}. */
    String site(String role);

    /** The dimension of the samples, which all views share. */
    Dim row();

    /** The dimension of the features that vary. */
    Dim feature();

    /** The dimension of the sample groups, or no dimension if the samples have none. */
    Shape groups();

    /** The cells of each row's group in a value over the {@link #groups}; without groups, the value itself. */
    Expr selectGroup(Expr value);

    /** The samples' time or position, if they have any. */
    Optional<Coordinates> findCoordinates();
}
