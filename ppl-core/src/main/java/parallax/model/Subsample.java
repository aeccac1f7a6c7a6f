package parallax.model;

import java.util.List;
import parallax.BadInputException;
import parallax.graph.Expr;
import parallax.graph.internal.transform.Selection;
import parallax.tensor.Dim;

/**
 * A request to estimate the log density from a random batch of positions along a dimension.
 *
 * @param dim the dimension, normally the rows
 * @param size the number of positions in a batch
 */
public record Subsample(Dim dim, int size) {
    /** Checks the size. */
    public Subsample {
        if (size < 1 || size > dim.size()) {
            throw new BadInputException(
                    "A batch of " + dim + " must have 1 to " + dim.size() + " positions, not " + size + ".");
        }
    }

    /** The dimension of a batch. */
    public Dim batch() {
        return Dim.of(dim.name() + " batch", size);
    }

    /** Terms whose sums estimate those of the given ones, without bias if {@code picked} is uniform along the batch. */
    public List<Expr> estimate(List<Expr> terms, Expr picked) {
        List<Expr> estimates = Selection.take(terms, dim, picked);
        estimates.replaceAll(term -> term.shape().contains(batch()) ? term.times((double) dim.size() / size) : term);
        return estimates;
    }
}
