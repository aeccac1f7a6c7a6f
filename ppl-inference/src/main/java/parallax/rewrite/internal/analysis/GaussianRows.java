package parallax.rewrite.internal.analysis;

import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import parallax.distribution.internal.special.Woodbury;
import parallax.graph.Expr;
import parallax.graph.Reduce;
import parallax.tensor.Dim;
import parallax.tensor.Shape;

/**
 * Independent Gaussian rows with covariance W W' + C, evaluated by Woodbury's identity, so that only a k x k matrix is
 * factorised. Each part is one site's share of a row.
 *
 * @param row the dimension of the rows
 * @param count how many rows of data they stand for
 * @param basis the columns of W, or null if there is no W
 * @param parts the sites' shares
 */
public record GaussianRows(Dim row, double count, @Nullable Dim basis, List<Part> parts) {
    /** A site's deviations from its mean, its rows of W and its block of C. */
    public record Part(Expr residual, Expr loadings, GaussianNoise noise) {}

    /** The log density of all the rows. */
    public Expr logDensity() {
        Expr normaliser = logNormaliser();
        Expr normalisers = normaliser.shape().contains(row) ? normaliser.sum(row) : normaliser.times(count);
        return Reduce.total(distances(), Shape.of(row)).plus(normalisers).times(-0.5);
    }

    /** The log density of each row. */
    public Expr rowLogDensities() {
        return distances().plus(logNormaliser()).times(-0.5).expand(Shape.of(row));
    }

    /** Turns standard normal noise into a draw, given each row, of the latents that W multiplies. */
    public Expr latentsFrom(Expr noise) {
        return createWoodbury(Objects.requireNonNull(basis)).drawLatents(noise);
    }

    /** Whether every row has the same covariance. */
    public boolean sharesCovariance() {
        return !logNormaliser().shape().contains(row);
    }

    private Expr distances() {
        return basis == null
                ? sum(part -> part.noise.inner(part.residual, part.residual))
                : createWoodbury(basis).computeDistance();
    }

    private Expr logNormaliser() {
        Expr noise = sum(part -> part.noise.logNormaliser());
        return basis == null ? noise : noise.plus(createWoodbury(basis).computeLogDeterminant());
    }

    private Woodbury createWoodbury(Dim rank) {
        return new Woodbury(
                parts.stream()
                        .map(part -> new Woodbury.Block(part.residual, part.loadings, part.noise::inner))
                        .toList(),
                rank);
    }

    private Expr sum(Function<Part, Expr> ofPart) {
        return parts.stream().map(ofPart).reduce(Expr.of(0), Expr::plus);
    }
}
