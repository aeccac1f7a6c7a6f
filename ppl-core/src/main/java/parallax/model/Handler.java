package parallax.model;

import java.util.function.Function;
import parallax.graph.Expr;

/** Changes sites on their way from a model function to its trace. */
@FunctionalInterface
public interface Handler {
    /** Passes the site, or any sites that replace it, to {@code next}, and returns the value that the model goes on with. */
    Expr handle(Site site, Function<Site, Expr> next);
}
