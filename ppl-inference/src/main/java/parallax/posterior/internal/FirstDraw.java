package parallax.posterior.internal;

import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import parallax.graph.Expr;
import parallax.model.Site;
import parallax.posterior.Posterior;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** One point of a posterior at which to evaluate its model. */
public final class FirstDraw {
    private FirstDraw() {}

    /** The value of each latent site in the first draw, by variable. */
    public static Map<Expr, Tensor> read(Posterior posterior) {
        List<Expr> variables = posterior.trace().sites(Site.Latent.class).stream()
                .map(Site::value)
                .toList();
        List<Shape> layouts = variables.stream().map(Expr::shape).toList();
        Map<Expr, Tensor> values = new HashMap<>();
        posterior.forEachDraw(variables, layouts, posterior.drawCount(), (draw, cells) -> {
            Iterator<Tensor> parts = Tensor.split(cells, layouts).iterator();
            variables.forEach(variable -> values.put(variable, parts.next()));
        });
        return values;
    }
}
