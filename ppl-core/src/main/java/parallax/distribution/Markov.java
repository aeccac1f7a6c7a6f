package parallax.distribution;

import java.util.List;
import java.util.Map;
import parallax.graph.Expr;
import parallax.graph.internal.transform.Recurrences;
import parallax.tensor.Dim;

/**
 * The distribution of a series in which each step depends only on the one before it. Such a site can be forecast, and as data it
 * may have missing steps.
 */
public interface Markov extends Distribution {
    /** The dimension of the steps, which is part of the event. */
    Dim time();

    /** The distribution of every step at once, each given the step before it in {@code x}. */
    Distribution givenPrevious(Expr x);

    /** A forecast: the missing steps must follow all those that are present. */
    @Override
    default Expr drawMissing(Noise noise, Expr x, Expr present) {
        Expr series = Expr.variable("series", noise.shape());
        Expr step = Expr.where(present, x, givenPrevious(series).draw(noise));
        return Recurrences.resolve(List.of(series), Map.of(series, step)).get(0);
    }
}
